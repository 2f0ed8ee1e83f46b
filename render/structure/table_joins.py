"""Tables that run over a page break: the rows overleaf take the columns and the head of the page before."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from ...contract.page.blocks import Block, Box, Cell, Run
from . import tables

_CONTINUED = re.compile(r"\bcontinu|\bcont['.’]d?|overleaf|\bsuite\b|fortsetzung|续|続", re.IGNORECASE)
_YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d\D{0,3}")
_MAX_NOTICE_CHARACTERS, _MAX_LEADING_BLOCKS, _MAX_LEADING_CHARACTERS = 80, 8, 120
_FOOT_SHARE = 0.6
"""Of the page's height. Past other text at the top of the next page, only a table that came this far down runs on."""
_ALIGNED_POINTS, _MIN_FITTING_SHARE, _MAX_ROW_GAP_LINES, _WRAP_GAP_LINES = 3.0, 0.8, 3.0, 0.9

_Cells = list[Cell]
"""One row, from the left."""


@dataclass(slots=True)
class _TableColumn:
    boxes: list[Box]
    kinds: set[str]
    """Of its cells under the head."""

    @property
    def extent(self) -> tuple[float, float]:
        return min(box[0] for box in self.boxes), max(box[2] for box in self.boxes)


@dataclass(frozen=True, slots=True)
class OpenTable:
    """What a table at the end of a page hands on to the next."""

    opening: list[_Cells]
    """The rows of its head, which a later page may repeat."""
    head: tuple[Cell, ...]
    columns: dict[int, _TableColumn]
    width: int
    html: bool

    @property
    def head_rows(self) -> int:
        return len({cell.row for cell in self.head}) or 1

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "OpenTable":
        rows = _rows(cells)
        depth = max(cell.row + cell.rows for cell in rows[0])
        columns: dict[int, _TableColumn] = defaultdict(lambda: _TableColumn([], set()))
        for cell in cells:
            if cell.box and cell.columns == 1:
                columns[cell.column].boxes.append(cell.box)
                columns[cell.column].kinds.update([_kind(cell.text)] * (cell.row >= depth))
        width = max(cell.column + cell.columns for cell in cells)
        is_data = any(_kind(cell.text) == "number" and "number" in columns[cell.column].kinds for cell in rows[0][1:])
        head = () if is_data else tuple(cell for cell in cells if cell.row < depth)
        known = {number: column for number, column in columns.items() if column.boxes}
        return cls(_rows(head), head, known, width, tables.is_html(cells))


def last_table(blocks: Sequence[Block]) -> int | None:
    """The place of the table that ends a page, but for footnotes, margins, hidden text and a notice that it goes on."""
    for index in reversed(range(len(blocks))):
        block = blocks[index]
        if block.cells:
            return index if block.box else None
        hidden = all(run.hidden for run in block.runs)
        if not (block.kind == "footnote" or block.edge or hidden or _is_notice(block)):
            break
    return None


def _is_notice(block: Block) -> bool:
    return len(block.text) < _MAX_NOTICE_CHARACTERS and _CONTINUED.search(block.text) is not None


def run_on(table: OpenTable, reach: float, blocks: Sequence[Block]) -> tuple[list[Block], int] | None:
    """The next page's blocks with their opening rows made one table under this one's head, and that table's place.

    `reach` is the share of its page's height at which the table ended. None if the page does not go on with it.
    """
    bands = _bands(blocks)
    passed: list[int] = []
    for start, band in enumerate(bands):
        rows, taken = _continuation(table, bands[start:], blocks)
        if rows and passed and any(len(blocks[index].cells) > sum(map(len, rows)) for index in taken):
            break  # It has a head of its own, and other text stands before it.
        if rows:
            place = sum(index < min(taken) or index in passed for index in range(len(blocks)) if index not in taken)
            rest = [
                blocks[index]
                for index in sorted(
                    set(range(len(blocks))) - taken, key=lambda i: (i not in passed and i > min(taken), i)
                )
            ]
            return [*rest[:place], _under_head(table, rows), *rest[place:]], place
        passed += band
        long = any(len(blocks[index].text) > _MAX_LEADING_CHARACTERS for index in band)
        if reach < _FOOT_SHARE or long or len(passed) > _MAX_LEADING_BLOCKS:
            break
    return None


def _bands(blocks: Sequence[Block]) -> list[list[int]]:
    """The blocks' places from the top, with those together that stand level with one another."""
    bands: list[list[int]] = []
    floor = 0.0
    for box, index in sorted(
        ((b.box, i) for i, b in enumerate(blocks) if b.box and b.edge != "side"), key=lambda pair: pair[0][1]
    ):
        if not bands or box[1] >= floor - 1:
            bands.append([])
        bands[-1].append(index)
        floor = max(floor, box[3])
    return bands


def _continuation(table: OpenTable, bands: list[list[int]], blocks: Sequence[Block]) -> tuple[list[_Cells], set[int]]:
    """The rows of as many bands as keep to the table's columns, less a repeated head, and the blocks that held them."""
    rows: list[_Cells] = []
    wrapped: list[bool] = []
    taken: list[tuple[int, list[int]]] = []
    floor, shift, repeated = None, 0.0, 0
    for band in bands:
        members = [blocks[index] for index in band]
        is_table = len(members) == 1 and bool(members[0].cells)
        if not (is_table or all(block.phrases for block in members)):
            break
        found = _rows(members[0].cells) if is_table else _lines([each for block in members for each in block.phrases])
        top = _box(found[0][0])[1]
        line = min(_box(cell)[3] - _box(cell)[1] for cell in found[0])
        starts_again = bool(rows and table.opening) and _words(found[0]) == _words(table.opening[0])
        if starts_again or (floor is not None and top - floor > _MAX_ROW_GAP_LINES * line):
            break
        floor = max(_box(cell)[3] for cell in found[-1])
        if not rows:
            same = sum(
                1
                for _ in takewhile(
                    lambda pair: _words(pair[0]) == _words(pair[1]), zip(found, table.opening[repeated:], strict=False)
                )
            )
            # Facing pages have different margins.
            shift = _box(table.opening[repeated][0])[0] - _box(found[0][0])[0] if same else shift
            found, repeated = found[same:], repeated + same
        if (
            repeated
            and not rows
            and is_table
            and max(cell.column + cell.columns for cell in members[0].cells) == table.width
        ):
            placed = found
        else:
            placed = _in_columns(table, found, shift, sure=bool(repeated and not rows)) if found else []
        if placed is None:
            break
        rows, wrapped = rows + placed, wrapped + [not is_table] * len(placed)
        taken.append((len(rows), band))
    # A heading or a sentence under the table also keeps to its first column.
    while taken and not any(len(row) > 1 for row in rows[taken[-2][0] if len(taken) > 1 else 0 : taken[-1][0]]):
        if len(rows) > 1 and _gap(rows[-2], rows[-1]) < _WRAP_GAP_LINES / 2:
            break
        taken.pop()
        rows = rows[: taken[-1][0] if taken else 0]
    return _unwrapped(rows, wrapped), {index for _, band in taken for index in band}


def _in_columns(table: OpenTable, rows: list[_Cells], shift: float, *, sure: bool) -> list[_Cells] | None:
    """Each cell in the column that it stands under. None if they stand elsewhere, or open with a head of their own."""
    extents = {number: column.extent for number, column in table.columns.items()}
    placed: list[_Cells] = []
    fits: list[bool] = []
    for row in rows:
        placed.append([])
        for cell in row:
            left, right = _box(cell)[0] + shift, _box(cell)[2] + shift
            overlaps = {number: min(right, end) - max(left, start) for number, (start, end) in extents.items()}
            under = sorted(number for number, overlap in overlaps.items() if overlap > 0)
            free = [number for number in under if all(number != other.column for other in placed[-1])]
            if not free:
                return None
            # Text runs on to the right of its column, and a number to the left of its own.
            number = (
                free[-1]
                if _kind(cell.text) == "number" and abs(right - extents[free[-1]][1]) < _ALIGNED_POINTS
                else free[0]
                if len(row) == 1 or abs(left - extents[free[0]][0]) < _ALIGNED_POINTS
                else max(free, key=overlaps.__getitem__)
            )
            column = table.columns[number]
            fits.append(
                any(_is_aligned(left, right, box) for box in column.boxes)
                and (not column.kinds or _kind(cell.text) in column.kinds or len(row) == 1)
            )
            placed[-1].append(cell.but(column=number, rows=1, columns=1))
    first = fits[: len(rows[0])]
    fitting = sum(fits) >= _MIN_FITTING_SHARE * len(fits) and sum(first) >= _MIN_FITTING_SHARE * len(first)
    return placed if sure or fitting else None


def _is_aligned(left: float, right: float, box: Box) -> bool:
    return min(abs(left - box[0]), abs(right - box[2]), abs(left + right - box[0] - box[2]) / 2) < _ALIGNED_POINTS


def _unwrapped(rows: list[_Cells], loose: list[bool]) -> list[_Cells]:
    """The rows, with each loose line that holds no number joined to the nearer of the rows that it touches."""
    joined: list[_Cells] = []
    waiting: _Cells = []
    for index, row in enumerate(rows):
        above = _gap(rows[index - 1], row) if index else _WRAP_GAP_LINES
        below = _gap(row, rows[index + 1]) if index + 1 < len(rows) else _WRAP_GAP_LINES
        wordy = all(_kind(cell.text) == "text" for cell in row[1:]) and (len(row) <= 2 or _kind(row[0].text) == "text")
        if not (loose[index] and wordy and min(above, below) < _WRAP_GAP_LINES) or len(row) >= max(map(len, rows)):
            joined.append(_one_row([*waiting, *row]))
            waiting = []
        elif joined and not waiting and above <= below + _SAME_GAP_LINES:
            joined[-1] = _one_row([*joined[-1], *row])
        else:
            waiting += row
    return joined + [_one_row(waiting)] * bool(waiting)


_SAME_GAP_LINES = 0.05


def _one_row(cells: _Cells) -> _Cells:
    by_column: dict[int, Cell] = {}
    for cell in cells:
        if above := by_column.get(cell.column):
            runs = [*(above.runs or [Run(text=above.text)]), Run(text=" "), *(cell.runs or [Run(text=cell.text)])]
            cell = above.but(text=f"{above.text} {cell.text}", runs=runs if above.runs or cell.runs else ())
        by_column[cell.column] = cell
    return [by_column[number] for number in sorted(by_column)]


def _under_head(table: OpenTable, rows: list[_Cells]) -> Block:
    depth = max((cell.row + cell.rows for cell in table.head), default=1)
    head = table.head or (Cell(text="", row=0, column=0),)
    cells = [
        *head,
        *(
            cell.but(row=depth + index) if table.html else cell.but(row=depth + index, rows=1, columns=1)
            for index, row in enumerate(rows)
            for cell in row
        ),
    ]
    boxes = [_box(cell) for row in rows for cell in row]
    box = (min(b[0] for b in boxes), min(b[1] for b in boxes), max(b[2] for b in boxes), max(b[3] for b in boxes))
    return Block(kind="table", cells=tuple(cells), box=box)


def _rows(cells: Sequence[Cell]) -> list[_Cells]:
    rows: dict[int, _Cells] = defaultdict(list)
    for cell in cells:
        rows[cell.row] += [cell] * bool(cell.text)
    return [sorted(rows[number], key=lambda cell: cell.column) for number in sorted(rows) if rows[number]]


def _lines(phrases: list[Cell]) -> list[_Cells]:
    lines: list[_Cells] = []
    for phrase in sorted(phrases, key=lambda phrase: _box(phrase)[1]):
        _, top, _, bottom = _box(phrase)
        if not lines or (top + bottom) / 2 > _box(lines[-1][0])[3]:
            lines.append([])
        lines[-1].append(phrase)
    return [sorted(line, key=_box) for line in lines]


def _gap(upper: _Cells, lower: _Cells) -> float:
    """In heights of a line."""
    _, top, _, bottom = _box(lower[0])
    return (top - max(_box(cell)[3] for cell in upper)) / max(bottom - top, 1)


def _box(cell: Cell) -> Box:
    return cell.box or (0, 0, 0, 0)


def _words(row: _Cells) -> list[str]:
    return " ".join(cell.text for cell in row).split()


def _kind(text: str) -> str:
    if _YEAR.fullmatch(text):
        return "year"
    return "number" if sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) else "text"
