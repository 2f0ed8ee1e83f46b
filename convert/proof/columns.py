"""The check that values which stand in a column on a scan stand in one in the blocks."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from ...contract.page.blocks import Block, Box
from ...contract.page.findings import Finding
from ..interfaces import Candidate, Check, SourcePage
from ..page.geometry import holds_centre, union
from ..page.page_text import Line, PageText
from .loose_marks import loose_marks
from .structure import in_a_figure, structure_finding

_AMOUNT = re.compile(
    r"[-–−+(]? ?(?:[$€£¥₹]|[A-Z]{3})? ?[-–−]?"
    r"(?:\d{1,3}(?:[,.' \u00a0\u202f]\d{3})+|\d+)[.,]\d+ ?[$€£%]?\)?(?:-| ?[CD][Rr])?"
)
"""A number with a fraction or with thousands. Whole numbers also count pages, lines, items and equations."""
_ALIGNED_POINTS = 1.5
_MAX_AMOUNT_CHARACTERS, _MOST_COLUMNS, _LABEL_LETTERS = 24, 40, 3
_MAX_ROW_GAP_EMS = 12
"""Down one column, which may be empty in most rows."""
_MIN_ROWS, _MIN_COLUMN_GAP_EMS = 3, 1.0
_NO_TABLE = "values in columns are not in a table, so they may lose their labels"


@dataclass(slots=True, eq=False)
class _Amount:
    box: Box
    text: str
    block: int = -1
    """The place of the block that holds it."""
    cell: tuple[int, int] | None = None
    """Its first and last column, if that block is a table."""

    @property
    def row(self) -> int:
        return round(self.box[3] / 2)


class ColumnsKept(Check):
    of_layout = True

    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        text, blocks = candidate.text, candidate.blocks or ()
        if text is None or not text.scanned:
            return
        if marks := loose_marks(text, blocks):
            yield structure_finding("columns", _NO_TABLE, text, marks)
            return
        if len(values := _values(text)) < _MIN_ROWS:
            return
        _place(values, blocks)
        placed = [value for value in values if value.block >= 0]
        columns = [kept for column in _columns(placed) if (kept := _without_axes(column))]
        for fault, what in (
            (_parted(columns), "the values of one column stand in several"),
            (_merged(columns), "values from two columns share one"),
            (_loose(columns, text.lines, blocks), _NO_TABLE),
        ):
            if fault:
                yield structure_finding("columns", what, text, [value.box for value in fault])
                return


def _values(text: PageText) -> list[_Amount]:
    """The amounts that stand by themselves, outside figures."""
    found = (_Amount(line.box, line.text.strip()) for line in text.lines if is_amount(line))
    return [value for value in found if not in_a_figure(value.box, text)]


def is_amount(line: Line) -> bool:
    return line.upright and len(words := line.text.strip()) < _MAX_AMOUNT_CHARACTERS and bool(_AMOUNT.fullmatch(words))


def _place(values: list[_Amount], blocks: Sequence[Block]) -> None:
    """Give each value the smallest block or cell that holds it. Code keeps its columns by itself, and gives none."""
    values.sort(key=lambda value: value.box[1] + value.box[3])
    middles = [(value.box[1] + value.box[3]) / 2 for value in values]
    places: list[tuple[Box, int, tuple[int, int] | None, str]] = []
    for index, block in enumerate(blocks):
        places += [(c.box, index, (c.column, c.column + c.columns - 1), c.text) for c in block.cells if c.box]
        if block.box and not block.cells and block.kind != "code" and block.edge != "side":
            places.append((block.box, index, None, block.text))
    for box, index, cell, words in sorted(
        places, key=lambda place: (place[0][0] - place[0][2]) * (place[0][3] - place[0][1])
    ):
        for value in values[bisect_left(middles, box[1]) : bisect_right(middles, box[3])]:
            if holds_centre(box, value.box) and value.text.split()[-1] in words:
                value.block, value.cell = index, cell


def _columns(values: list[_Amount]) -> list[list[_Amount]]:
    """Values that end at one place, each not far below the last. A sign after the number hangs past that place."""
    columns: list[list[_Amount]] = []
    open_at: dict[int, list[_Amount]] = {}
    for value in values:
        _, top, right, bottom = value.box
        step = round(right / _ALIGNED_POINTS)
        near = (open_at.get(step + offset) for offset in (0, -1, 1))
        column = next((c for c in near if c and 0 <= top - c[-1].box[3] + 2 < _MAX_ROW_GAP_EMS * (bottom - top)), None)
        if column is None:
            columns.append(column := [])
        column.append(value)
        open_at[step] = column
    return columns


def _without_axes(column: list[_Amount]) -> list[_Amount]:
    """Without the loose values that count down a chart's side: in equal steps, at equal distances."""
    numbers = [float(re.sub(r"\D", "", value.text)) * (-1 if value.text[0] in "-–−(" else 1) for value in column]
    steps = [upper - lower for upper, lower in pairwise(numbers)]
    ticks = {
        value
        for index, (step, following) in enumerate(pairwise(steps))
        if step == following > 0
        for value in column[index : index + _MIN_ROWS]
    }
    return [value for value in column if value.cell or value not in ticks]


def _apart(one: list[_Amount], other: list[_Amount]) -> bool:
    """Whether two columns stand side by side, with clear paper between them."""
    (a, top, b, _), (c, _, d, _) = union(value.box for value in one), union(value.box for value in other)
    return max(a, c) - min(b, d) > _MIN_COLUMN_GAP_EMS * (one[0].box[3] - top)


def _merged(columns: list[list[_Amount]]) -> list[_Amount]:
    by_place: dict[tuple[int, tuple[int, int]], list[list[_Amount]]] = defaultdict(list)
    for column in columns:
        own: dict[tuple[int, tuple[int, int]], list[_Amount]] = defaultdict(list)
        for value in column:
            if value.cell and value.cell[0] == value.cell[1]:
                own[value.block, value.cell].append(value)
        for place, members in own.items():
            by_place[place].append(members)
    for sharing in by_place.values():
        longest = max(sharing, key=len)
        for other in sharing:
            if len(longest) > 1 and _apart(longest, other):
                return longest + other
    return []


def _parted(columns: list[list[_Amount]]) -> list[_Amount]:
    for column in columns:
        for upper, lower in pairwise(column):
            if (
                upper.block == lower.block
                and upper.cell
                and lower.cell
                and max(upper.cell[0], lower.cell[0]) > min(upper.cell[1], lower.cell[1])
            ):
                return [upper, lower]
    return []


def _loose(columns: list[list[_Amount]], lines: Sequence[Line], blocks: Sequence[Block]) -> list[_Amount]:
    """Values with labels beside them, outside any table. A line for each row will do if no row lacks a value."""
    loose = [free for column in columns if len(free := [value for value in column if value.cell is None]) > 1]
    if not loose:
        return []
    labels = {round(line.box[3] / 2) for line in lines if sum(map(str.isalpha, line.text)) >= _LABEL_LETTERS}
    loose = [column for column in loose if 2 * sum(value.row in labels for value in column) > len(column)]
    for column in loose:
        if sum(not any(map(str.isalpha, blocks[value.block].text)) for value in column) >= max(
            _MIN_ROWS, len(column) / 2
        ):
            return column
    for one, other in combinations(loose[:_MOST_COLUMNS], 2):
        level = max(one[0].box[1], other[0].box[1]) < min(one[-1].box[3], other[-1].box[3])
        uneven = {value.row for value in one} != {value.row for value in other}
        run_together = len({value.block for value in one}) < len(one)
        if level and max(len(one), len(other)) >= _MIN_ROWS and _apart(one, other) and (uneven or run_together):
            return one + other
    return []
