"""What the model is shown of a page, and how far its tables are believed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ....contract.page.blocks import Box
from ....text.markers import has_leader, is_value
from ...page.geometry import merged
from ...page.pieces import Piece, baselines
from ..tables.entries import FoundTable


@dataclass(frozen=True, slots=True)
class Doubts:
    """The most that a table may be doubted: in its rows and columns, and in its extent."""

    of_grid: float
    of_extent: float

    def allow(self, table: FoundTable) -> bool:
        return table.doubt < self.of_grid and table.doubt_of_extent < self.of_extent


@dataclass(frozen=True, slots=True)
class Trust:
    to_prove: Doubts = Doubts(0.95, 0.8)
    to_settle: Doubts = Doubts(0.5, 0.7)
    """Beneath these, the proof's suspicions of another reading are answered."""
    to_overrule: Doubts = Doubts(0.1, 0.3)
    """Beneath these, its table may take the place of blocks that were proved."""
    one_cell: float = 0.8
    no_table: float = 0.3
    """Above the one chance and beneath the other, a gap within a line is a mere space."""
    fewest_snippets: int = 4
    fewest_cells: int = 6
    crowded_snippets: int = 600
    parting_ems: float = 1.5
    """The least white space at which a crowded page is cut."""
    most_leaders_to_a_value: float = 0.7


TRUST = Trust()


def may_be_a_table(phrases: Sequence[Piece]) -> bool:
    """Contents and indexes, with a leader to each number, are the longest regions of a manual, and never tables."""
    leaders = sum(each.text == "." or has_leader(each.text) for each in phrases)
    values = sum(is_value(each.text) for each in phrases)
    return len(baselines(phrases)) > 1 and leaders <= TRUST.most_leaders_to_a_value * values + 1


def views_of(phrases: Sequence[Piece], whole: Sequence[Box]) -> list[Sequence[Piece]]:
    """A crowded page is shown in parts. It is cut at its widest white space that none of the `whole` boxes crosses."""
    if sum(1 + sum(not word[0].islower() for word in e.text.split()[1:]) for e in phrases) <= TRUST.crowded_snippets:
        return [phrases]
    lines = [(each.y0 + each.size / 4, each.y1 - each.size / 4) for each in phrases if each.line.upright]
    bands = merged([*lines, *((box[1], box[3]) for box in whole)])
    middles = sorted(each.middle for each in phrases)
    low, high = middles[len(middles) // 20], middles[-1 - len(middles) // 20]
    gaps = [(lower[0] - upper[1], lower[0]) for upper, lower in pairwise(bands) if low < lower[0] < high]
    gap, y = max(gaps, default=(0, 0))
    if gap < TRUST.parting_ems * median(each.size for each in phrases):
        return [phrases]
    halves = [each for each in phrases if each.middle <= y], [each for each in phrases if each.middle > y]
    return [view for half in halves for view in views_of(half, whole)]


def is_worth_proving(table: FoundTable) -> bool:
    return TRUST.to_prove.allow(table) and len(table.block.cells) >= TRUST.fewest_cells


def sides(table: FoundTable, phrases: Sequence[Piece]) -> list[list[Piece]]:
    """Those above it, on its left, on its right and beneath it."""
    left, top, _, bottom = table.block.box or (0, 0, 0, 0)
    found: list[list[Piece]] = [[], [], [], []]
    for each in phrases:
        found[0 if each.middle < top else 3 if each.middle > bottom else 1 + (each.x0 > left)].append(each)
    return found
