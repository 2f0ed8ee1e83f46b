"""A proposed table, with the page's own phrases in each of its cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ...contract.page.blocks import Box, Cell
from ...text.markers import is_figure
from ..page.geometry import area
from ..page.phrases import cut
from ..page.pieces import Piece, baselines
from .proposal import Proposal


class Limits:
    """Distances are in ems."""

    head_rows = 4
    gap_in_a_cell = 1.5
    rows_of_a_gap = 3
    """A narrower gap parts columns if it runs down so many rows."""
    overlap = 0.3
    sign_to_its_number = 0.5
    word = 4.0
    """A line that ends no further short than this may have been broken for want of room."""
    closer = 0.15
    """By how much a line must be nearer to one row than to another."""
    most = 0.75
    other_size = 1.35
    """By this ratio print is of another kind."""
    blank_line = 1.0
    break_between_rows = 0.7


@dataclass(eq=False, slots=True)
class PlacedCell:
    cell: Cell
    box: Box
    is_figure: bool
    phrases: list[Piece] = field(default_factory=list)
    lines: list[list[Piece]] = field(default_factory=list)

    @property
    def columns(self) -> range:
        return range(self.cell.column, self.cell.column + self.cell.columns)

    @property
    def size(self) -> float:
        return self.phrases[0].size

    def overlap(self, start: float, end: float) -> float:
        return min(end, self.box[2]) - max(start, self.box[0])


class PlacedTable:
    def __init__(self, proposal: Proposal, at: int) -> None:
        self.near, self.box = proposal.near, proposal.box(at)
        self.cell_of: dict[Piece, PlacedCell] = {}
        """By whole phrases. One that runs through several cells counts to the first."""
        self.loose: list[Piece] = []
        """The words that are in none."""
        self.cuts: list[tuple[tuple[PlacedCell, Piece], tuple[PlacedCell, Piece]]] = []
        """Where a phrase runs from one cell into another."""
        cells = [PlacedCell(cell, cell.box, is_figure(cell.text)) for cell in proposal.blocks[at].cells if cell.box]
        waiting, level = sorted(cells, key=lambda each: -each.box[1]), list[PlacedCell]()
        for line in proposal.rows(at):
            top, bottom = min(each.middle for each in line), max(each.middle for each in line)
            while waiting and waiting[-1].box[1] <= bottom:
                level.append(waiting.pop())
            level = [each for each in level if top <= each.box[3]]
            for phrase in line:
                over = [each for each in level if each.box[0] < phrase.x1 and phrase.x0 < each.box[2]]
                self._place(phrase, [each for each in over if each.box[1] <= phrase.middle <= each.box[3]])
        self.cells = sorted(
            (each for each in cells if each.phrases), key=lambda each: (each.cell.row, each.cell.column)
        )
        self.rows: dict[int, list[PlacedCell]] = defaultdict(list)
        for each in self.cells:
            each.lines = baselines(each.phrases) if len(each.phrases) > 1 else [each.phrases]
            self.rows[each.cell.row].append(each)
        first = next((each.cell.row for each in self.cells if each.cell.column and each.is_figure), None)
        self.headless = sum(each.is_figure for each in next(iter(self.rows.values()), ())) > 1 + (first is None)
        self.body_from = 1 if first is None or first > Limits.head_rows else first
        self.body = [row for number, row in self.rows.items() if number >= self.body_from]
        self.columns: dict[int, list[PlacedCell]] = defaultdict(list)
        """The cells of the body that span nothing, and are not alone in their row."""
        for each in (each for row in self.body if len(row) > 1 for each in row if each.cell.columns == 1):
            self.columns[each.cell.column].append(each)

    def level_cells(self) -> Iterator[tuple[Piece, PlacedCell, Piece, PlacedCell]]:
        """Each phrase whose neighbour on the right is in another cell, and that neighbour, with their cells."""
        for phrase, own in self.cell_of.items():
            if (after := self.near.right.get(phrase)) and (other := self.cell_of.get(after, own)) is not own:
                yield phrase, own, after, other

    def is_walled_in(self, own: PlacedCell) -> bool:
        """Rules part it from the other cells of its row, so what they leave together is one cell."""
        row = self.rows[own.cell.row]
        at = min(max(row.index(own), 1), len(row) - 2)
        return len(row) > 2 and self.is_parted_by_walls(row[at - 1 : at + 2], own)

    def is_parted_by_walls(self, row: Sequence[PlacedCell], at: PlacedCell | None = None) -> bool:
        y, walls = (at or row[0]).phrases[0].middle, self.near.walls
        return len(row) > 1 and all(walls.between(a.box[2] - 1, b.box[0] + 1, y) for a, b in pairwise(row))

    def _place(self, phrase: Piece, over: list[PlacedCell]) -> None:
        whole = [each for each in over if each.box[0] <= phrase.x0 + 1 and phrase.x1 - 1 <= each.box[2]]
        parts = [phrase] if whole else cut(phrase, lambda a, b: _at(over, a.x0, a.x1) is not _at(over, b.x0, b.x1))
        placed = []
        for part in parts:
            if cell := _at(whole or over, part.x0, part.x1):
                cell.phrases.append(part)
                self.cell_of.setdefault(phrase, cell)
                placed.append((cell, part))
            elif any(map(str.isalnum, part.text)):
                self.loose.append(part)
        self.cuts += pairwise(placed)


def _at(cells: Sequence[PlacedCell], start: float, end: float) -> PlacedCell | None:
    holding = [each for each in cells if each.box[0] <= (start + end) / 2 <= each.box[2]]
    return holding[0] if len(holding) == 1 else min(holding, key=lambda each: area(each.box), default=None)
