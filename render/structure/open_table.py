"""A table at the end of a page, and where the cells of the next page stand among its columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...contract.page.blocks import Box, Cell
from . import tables
from .cell_rows import CellRow, box_of, kind_of, one_row, rows_of

_ALIGNED_POINTS, _MIN_FITTING_SHARE = 3.0, 0.75
_MAX_WORD_GAP_LINES, _MAX_HEAD_ROWS = 0.8, 4
_SAMPLED_ROWS, _MAX_SCALE_SHARE, _MAX_SHIFT_POINTS, _SCALE_STEPS = 8, 0.2, 60, (0, -0.006, 0.006, -0.012, 0.012)
_HEAD_CELLS = 2
"""So many words over columns of numbers make a row the head of another table."""


@dataclass
class _TableColumn:
    boxes: list[Box]
    kinds: set[str]
    """Of its cells under the head."""

    @cached_property
    def extent(self) -> tuple[float, float]:
        return min(box[0] for box in self.boxes), max(box[2] for box in self.boxes)

    def aligns(self, left: float, right: float) -> bool:
        return any(_misalignment(box, left, right) < _ALIGNED_POINTS for box in self.boxes)

    def distance(self, left: float, right: float) -> float:
        """From lining up with its last cells, which are nearest to the next page."""
        return min((_misalignment(box, left, right) for box in self.boxes[-3:]), default=_ALIGNED_POINTS)

    def takes(self, text: str) -> bool:
        return not self.kinds - {"mark"} or kind_of(text) in {*self.kinds, "mark"}


def _misalignment(box: Box, left: float, right: float) -> float:
    return min(abs(left - box[0]), abs(right - box[2]), abs(left + right - box[0] - box[2]) / 2)


class Offset(NamedTuple):
    """From a place across the next page to the same place on the table's own."""

    shift: float = 0.0
    scale: float = 1.0

    def ends(self, cell: Cell) -> tuple[float, float]:
        left, _, right, _ = box_of(cell)
        return left * self.scale + self.shift, right * self.scale + self.shift


class OpenTable:
    def __init__(self, cells: Sequence[Cell]) -> None:
        first = rows_of(cells)[0]
        depth = max(cell.row + cell.rows for cell in first)
        columns: dict[int, _TableColumn] = defaultdict(lambda: _TableColumn([], set()))
        for cell in cells:
            if cell.box and cell.text and cell.columns == 1:
                columns[cell.column].boxes.append(cell.box)
                columns[cell.column].kinds.update([kind_of(cell.text)] * (cell.row >= depth))
        self._columns = dict(sorted(columns.items()))
        is_data = any(kind_of(cell.text) == "number" and "number" in columns[cell.column].kinds for cell in first[1:])
        self.head = () if is_data or depth > _MAX_HEAD_ROWS else tuple(cell for cell in cells if cell.row < depth)
        self.head_rows = len({cell.row for cell in self.head}) or 1
        self.width, self.html = max(cell.column + cell.columns for cell in cells), tables.is_html(cells)

    def offset_of(self, rows: list[CellRow]) -> Offset:
        """Where scanned rows line up best. No two sheets lie alike in a scanner, or at one distance from a camera."""
        cells = [cell for row in rows[:_SAMPLED_ROWS] if len(row) > 1 for cell in row]
        if not (cells and self._columns):
            return Offset()
        left, right = min(box_of(cell)[0] for cell in cells), max(box_of(cell)[2] for cell in cells)
        near = _offsets(left, right, [column.extent for column in self._columns.values()])
        return max([Offset(), *near], key=lambda offset: sum(self._closeness(*offset.ends(cell)) for cell in cells))

    def _closeness(self, left: float, right: float) -> float:
        return max(0, _ALIGNED_POINTS - min(column.distance(left, right) for column in self._columns.values()))

    def placed(self, row: CellRow, shift: Offset) -> CellRow | None:
        """Each cell in the column that it stands under. None if one stands under none, or the row is a head."""
        placed: CellRow = []
        for cell in row:
            left, top, _, bottom = box_of(cell)
            if (
                placed
                and left - box_of(placed[-1])[2] < _MAX_WORD_GAP_LINES * (bottom - top)
                and self._column_of(cell, shift, -1) == placed[-1].column
            ):
                number = placed[-1].column
            else:
                number = self._column_of(cell, shift, placed[-1].column if placed else -1, alone=len(row) == 1)
            if number is None:
                return None
            placed.append(cell.but(column=number, rows=1, columns=1))
        heads = sum(
            "number" in (kinds := self._columns[c.column].kinds) and kind_of(c.text) not in {*kinds, "mark"}
            for c in placed
        )
        return None if heads >= _HEAD_CELLS else one_row(placed)

    def fits(self, row: CellRow, shift: Offset) -> bool:
        """Whether a placed row's cells line up with those above, and are of their kinds."""
        columns = ((self._columns[cell.column], cell) for cell in row)
        fitting = sum(
            column.aligns(*shift.ends(cell)) and (len(row) == 1 or column.takes(cell.text)) for column, cell in columns
        )
        return fitting >= _MIN_FITTING_SHARE * len(row)

    def proves(self, row: CellRow, shift: Offset) -> bool:
        """Whether each figure of a placed row stands under its own column alone, and is alone in its cell."""
        for cell in (
            cell
            for cell in row
            if kind_of(cell.text.partition(" ")[0]) == "number" and "number" in self._columns[cell.column].kinds
        ):
            left, right = shift.ends(cell)
            others = (
                column.extent
                for number, column in self._columns.items()
                if number != cell.column and "number" in column.kinds
            )
            if any(min(right, end) - max(left, start) > _ALIGNED_POINTS for start, end in others):
                return False
        return True

    def is_filled_by(self, rows: list[CellRow], shift: Offset) -> bool:
        """Whether placed rows use most of the columns, and nearly all their cells line up with those above."""
        cells = [cell for row in rows for cell in row]
        return 2 * len({cell.column for cell in cells}) > self.width and self.fits(cells, shift)

    def _column_of(self, cell: Cell, shift: Offset, after: int, *, alone: bool = False) -> int | None:
        left, right = shift.ends(cell)
        extents = {number: column.extent for number, column in self._columns.items() if number > after}
        overlaps = {
            number: width
            for number, (start, end) in extents.items()
            if (width := min(right, end) - max(left, start)) > 0
        }
        if not overlaps:
            return None
        # A number runs out to the left of its column, and text to the right.
        if kind_of(cell.text) == "number" and abs(right - extents[max(overlaps)][1]) < _ALIGNED_POINTS:
            return max(overlaps)
        if alone or abs(left - extents[min(overlaps)][0]) < _ALIGNED_POINTS:
            return min(overlaps)
        return max(overlaps, key=overlaps.__getitem__)


def _offsets(left: float, right: float, extents: list[tuple[float, float]]) -> list[Offset]:
    """The likely ways to lay rows that reach from `left` to `right` over the columns."""
    scales = [(start, (end - start) / (right - left)) for start, _ in extents[:2] for _, end in extents[-3:]]
    ways = [(start, scale + step) for start, own in scales for scale in (1, own) for step in _SCALE_STEPS]
    offsets = [Offset(start - left * scale, scale) for start, scale in ways if abs(scale - 1) < _MAX_SCALE_SHARE]
    return [each for each in offsets if abs(each.shift) < _MAX_SHIFT_POINTS]
