"""Tables that run over a page break: the rows overleaf take the columns and the head of the page before."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ...contract.page.blocks import Block, Box, Cell, Run
from .cell_rows import WRAP_GAP_LINES, CellRow, box_of, gap_between, lines_of, rows_of, unspanned, unwrapped, words_of
from .open_table import Offset, OpenTable

_CONTINUED = re.compile(r"\bcontinu|\bcont['.’]d?|overleaf|\bsuite\b|fortsetzung|続", re.IGNORECASE)
_MOST_BLOCKS_BETWEEN, _MAX_CHARACTERS_BETWEEN = 8, 120
"""Short lines, on either page, that may stand between the two parts of a table."""
_FOOT_SHARE = 0.6
"""Of the page's height. Past such lines, only a table that came this far down runs on."""
_MAX_ROW_GAP_LINES, _LINE_OVERLAP_POINTS = 3.0, 3.5


def last_table(blocks: Sequence[Block]) -> int | None:
    """The place of a page's last table, if no more than a few short lines follow it."""
    between = 0
    for index in reversed(range(len(blocks))):
        block = blocks[index]
        if block.cells:
            return index if block.box and rows_of(block.cells) else None
        between += not is_aside(block)
        if between > _MOST_BLOCKS_BETWEEN or not (is_aside(block) or _is_short(block)):
            break
    return None


def is_aside(block: Block) -> bool:
    """Whether it is a footnote, a line at the edge, hidden text, a comment, or a notice that the table goes on."""
    added = all(run.hidden for run in block.runs) or (block.kind == "quote" and not block.box)
    return bool(block.kind == "footnote" or block.edge or added or (_is_short(block) and _CONTINUED.search(block.text)))


def _is_short(block: Block) -> bool:
    return len(block.text) <= _MAX_CHARACTERS_BETWEEN


@dataclass
class _Overleaf:
    """The rows found so far."""

    rows: list[CellRow] = field(default_factory=list[CellRow])
    loose: list[bool] = field(default_factory=list[bool])
    """For each, whether it is only a line of print, which may be a part of a row."""
    taken: set[int] = field(default_factory=set[int])
    """The places of the blocks that held them."""
    left: list[Block] = field(default_factory=list[Block])
    """What else the last of those held."""
    head_rows: int = 0
    """Of the repeated head, which is dropped."""
    shift: Offset = field(default_factory=Offset)

    def add(self, rows: list[CellRow], loose: list[bool], taken: Iterable[int]) -> None:
        self.rows += rows
        self.loose += loose
        self.taken.update(taken)


def run_on(
    table: OpenTable, blocks: Sequence[Block], *, reach: float, parted: bool, scanned: bool
) -> tuple[list[Block], int] | None:
    """The next page's blocks with their opening rows made one table under this one's head, and that table's place.

    `reach` is the share of its page's height at which the table ended, and `parted` whether other text followed it.
    None if the page does not go on with it.
    """
    bands = _bands(blocks)
    passed: list[int] = []
    for start, band in enumerate(bands):
        apart = parted or bool(passed)
        if apart and reach < _FOOT_SHARE:
            break
        found = _overleaf(table, bands[start:], blocks, scanned=scanned)
        if found.rows:
            return None if apart and not _goes_on_apart(table, found, blocks) else _joined(table, found, blocks, passed)
        passed += band
        if len(passed) > _MOST_BLOCKS_BETWEEN or not all(_is_short(blocks[index]) for index in band):
            break
    return None


def _goes_on_apart(table: OpenTable, found: _Overleaf, blocks: Sequence[Block]) -> bool:
    """Whether the rows go on with the table though other text parts them. A table with a head stands well by itself."""
    if found.head_rows:
        return not any(blocks[index].cells for index in found.taken)
    return table.is_filled_by(found.rows, found.shift)


def _joined(table: OpenTable, found: _Overleaf, blocks: Sequence[Block], passed: list[int]) -> tuple[list[Block], int]:
    first, gone = min(found.taken), found.taken.union(passed)
    before = [block for index, block in enumerate(blocks) if index in passed or index < first]
    after = [block for index, block in enumerate(blocks) if index > first and index not in gone]
    return [*before, _under_head(table, unwrapped(found.rows, found.loose)), *found.left, *after], len(before)


def _bands(blocks: Sequence[Block]) -> list[list[int]]:
    """The blocks' places from the top, with those together that stand level with one another."""
    bands: list[list[int]] = []
    floor = 0.0
    for box, index in sorted(
        ((b.box, i) for i, b in enumerate(blocks) if b.box and b.edge != "side"), key=lambda pair: pair[0][1]
    ):
        if not bands or box[1] >= floor - _LINE_OVERLAP_POINTS:
            bands.append([])
        bands[-1].append(index)
        floor = max(floor, box[3])
    return bands


def _overleaf(table: OpenTable, bands: list[list[int]], blocks: Sequence[Block], *, scanned: bool) -> _Overleaf:
    """The rows of as many bands as keep to the table's columns."""
    found, waiting = _Overleaf(), _Overleaf()
    for band, rows, cells, gap in _rows_by_band(bands, blocks):
        rows = rows if found.rows else _past_the_head(table, rows, found, scanned=scanned, expected=not waiting.rows)
        rows, placed = _placed(table, rows, cells, found, scanned=scanned)
        if placed is None:
            break
        waiting.add(placed, [not cells] * len(placed), band)
        # A heading or a sentence under the table keeps to a column too. It is a row only if rows follow it.
        if any(len(row) > 1 for row in placed) or (found.rows and gap < WRAP_GAP_LINES / 2):
            found.add(waiting.rows, waiting.loose, waiting.taken)
            waiting = _Overleaf()
        if len(placed) < len(rows):
            found.left = _as_blocks(rows[len(placed) :], blocks[band[0]])
            break
    return found


def _rows_by_band(
    bands: list[list[int]], blocks: Sequence[Block]
) -> Iterator[tuple[list[int], list[CellRow], Sequence[Cell], float]]:
    """Each band with its rows, its cells if it is a table, and the gap above, until one has no rows or is far off."""
    last: CellRow = []
    for band in bands:
        members = [blocks[index] for index in band]
        cells = members[0].cells if len(members) == 1 else ()
        if not (cells or all(block.phrases for block in members)):
            return
        rows = rows_of(cells) if cells else lines_of([phrase for block in members for phrase in block.phrases])
        gap, last = gap_between(last, rows[0]) if last else 0.0, rows[-1]
        if gap > _MAX_ROW_GAP_LINES:
            return
        yield band, rows, cells, gap


def _past_the_head(
    table: OpenTable, rows: list[CellRow], found: _Overleaf, *, scanned: bool, expected: bool
) -> list[CellRow]:
    """The rows without those that repeat the head, if that is still `expected`. Notes in `found` how they lie."""
    if scanned and not found.head_rows:
        found.shift = table.offset_of(rows)
    for heading in rows_of(table.head)[found.head_rows :] if expected else ():
        if not rows or words_of(rows[0]) != words_of(heading):
            break
        # Facing pages have different margins.
        if not scanned:
            found.shift = Offset(box_of(heading[0])[0] - box_of(rows[0][0])[0])
        rows, found.head_rows = rows[1:], found.head_rows + 1
    return rows


def _placed(
    table: OpenTable, rows: list[CellRow], cells: Sequence[Cell], found: _Overleaf, *, scanned: bool
) -> tuple[list[CellRow], list[CellRow] | None]:
    """The rows as the table can hold them, and as many as fit put in its columns: None if the band is not its own."""
    under_head = bool(found.head_rows) and not found.rows
    if under_head and cells and max(cell.column + cell.columns for cell in cells) == table.width:
        # A pipe table, once begun, has no way to span.
        rows = rows if table.html else unspanned(rows)
        return rows, rows
    placed = _fitting(table, rows := unspanned(rows), found.shift, sure=under_head)
    proved = scanned or all(table.proves(row, found.shift) for row in placed)
    return rows, placed if proved and (len(placed) >= len(rows) or (cells and placed)) else None


def _fitting(table: OpenTable, rows: list[CellRow], shift: Offset, *, sure: bool) -> list[CellRow]:
    """The rows in the table's columns, up to one that is not the table's. Empty unless the first full one fits."""
    placed: list[CellRow] = []
    for row in rows:
        if (cells := table.placed(row, shift)) is None:
            while placed and len(placed[-1]) == 1:
                placed.pop()
            break
        placed.append(cells)
    telling = next((row for row in placed if len(row) > 1), placed[0] if placed else [])
    return placed if sure or table.fits(telling, shift) else []


def _as_blocks(rows: list[CellRow], whole: Block) -> list[Block]:
    """The rest of a table whose first rows belonged to the page before: any title, and a table of its own."""
    titles = next((index for index, row in enumerate(rows) if len(row) > 1), len(rows))
    blocks = [
        Block(kind="paragraph", runs=cell.runs or (Run(text=cell.text),), box=cell.box) for (cell,) in rows[:titles]
    ]
    cells = tuple(cell for row in rows[titles:] for cell in row)
    return [*blocks, whole.but(cells=cells, boxes=(_around(cells),))] if cells else blocks


def _under_head(table: OpenTable, rows: list[CellRow]) -> Block:
    head = table.head or (Cell(text="", row=0, column=0),)
    depth = max(cell.row + cell.rows for cell in head)
    body = [cell.but(row=depth + index) for index, row in enumerate(rows) for cell in row]
    return Block(kind="table", cells=(*head, *body), box=_around(body))


def _around(cells: Sequence[Cell]) -> Box:
    lefts, tops, rights, bottoms = zip(*map(box_of, cells), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
