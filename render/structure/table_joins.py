"""Tables that run over a page break: the rows overleaf take the columns and the head of the page before."""

import re
from collections.abc import Sequence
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
            if apart and found.head_rows and any(blocks[index].cells for index in found.taken):
                break  # It stands well by itself.
            if apart and not (found.head_rows or table.is_filled_by(found.rows, found.shift)):
                break
            first = min(found.taken)
            before = [block for index, block in enumerate(blocks) if index in passed or index < first]
            after = [
                b
                for index, b in enumerate(blocks)
                if index > first and index not in found.taken and index not in passed
            ]
            return [*before, _under_head(table, unwrapped(found.rows, found.loose)), *found.left, *after], len(before)
        passed += band
        if len(passed) > _MOST_BLOCKS_BETWEEN or not all(_is_short(blocks[index]) for index in band):
            break
    return None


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
    found, head = _Overleaf(), rows_of(table.head)
    last: CellRow = []
    waiting = _Overleaf()
    for band in bands:
        members = [blocks[index] for index in band]
        cells = members[0].cells if len(members) == 1 else ()
        if not (cells or all(block.phrases for block in members)):
            break
        rows = rows_of(cells) if cells else lines_of([phrase for block in members for phrase in block.phrases])
        gap, last = gap_between(last, rows[0]) if last else 0.0, rows[-1]
        if gap > _MAX_ROW_GAP_LINES:
            break
        if scanned and not (found.rows or found.head_rows):
            found.shift = table.offset_of(rows)
        while (
            rows
            and not (found.rows or waiting.rows)
            and found.head_rows < len(head)
            and words_of(rows[0]) == words_of(head[found.head_rows])
        ):
            # Facing pages have different margins.
            if not scanned:
                found.shift = Offset(box_of(head[found.head_rows][0])[0] - box_of(rows[0][0])[0])
            rows, found.head_rows = rows[1:], found.head_rows + 1
        under_head = bool(found.head_rows) and not found.rows
        keeps_grid = under_head and bool(cells) and max(cell.column + cell.columns for cell in cells) == table.width
        # A pipe table, once begun, has no way to span.
        rows = rows if keeps_grid and table.html else unspanned(rows)
        placed = rows if keeps_grid else _fitting(table, rows, found.shift, sure=under_head)
        if not (scanned or keeps_grid or all(table.proves(row, found.shift) for row in placed)):
            break
        if len(placed) < len(rows) and not (cells and placed):
            break
        waiting.rows += placed
        waiting.loose += [not cells] * len(placed)
        waiting.taken.update(band)
        # A heading or a sentence under the table keeps to a column too. It is a row only if rows follow it.
        if any(len(row) > 1 for row in placed) or (found.rows and gap < WRAP_GAP_LINES / 2):
            found.rows, found.loose, found.taken = (
                found.rows + waiting.rows,
                found.loose + waiting.loose,
                found.taken | waiting.taken,
            )
            waiting = _Overleaf()
        if len(placed) < len(rows):
            found.left = _as_blocks(rows[len(placed) :], members[0])
            break
    return found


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
