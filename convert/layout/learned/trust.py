"""What the model is shown of a page, and how far its tables are believed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from statistics import median

from ....contract.page.blocks import Box
from ....text.markers import has_leader, is_value
from ...page.geometry import merged
from ...page.pieces import Piece, baselines
from ..tables.entries import FoundTable
from .opinion import Opinion


@dataclass(frozen=True, slots=True)
class Doubts:
    """The most that a table may be doubted: in its rows and columns, and in its extent."""

    of_grid: float
    of_extent: float

    def allow(self, table: FoundTable) -> bool:
        return table.doubt < self.of_grid and table.doubt_of_extent < self.of_extent


@dataclass(frozen=True, slots=True)
class Trust:
    views_ems: tuple[float, ...] = (6.0, inf)
    """How much it sees above and beneath a region, in turn. Some tables are plainer alone, and some in their page."""
    to_prove: Doubts = Doubts(0.95, 0.8)
    to_settle: Doubts = Doubts(0.5, 0.7)
    """Beneath these, the proof's suspicions of another reading are answered."""
    to_overrule: Doubts = Doubts(0.3, 0.3)
    """Beneath these, its table may take the place of blocks that were proved."""
    most_chance_across_a_gutter: float = 0.05
    fewest_cells: int = 6
    most_leaders_to_a_value: float = 0.7


TRUST = Trust()


def may_be_a_table(phrases: Sequence[Piece]) -> bool:
    """Contents and indexes, with a leader to each number, are the longest regions of a manual, and never tables."""
    leaders = sum(each.text == "." or has_leader(each.text) for each in phrases)
    values = sum(is_value(each.text) for each in phrases)
    return len(baselines(phrases)) > 1 and leaders <= TRUST.most_leaders_to_a_value * values + 1


def bands_around(boxes: Sequence[Box], phrases: Sequence[Piece], ems: float) -> list[tuple[Piece, ...]]:
    reach = ems * median(each.size for each in phrases) if boxes and phrases else 0
    bands = merged((box[1] - reach, box[3] + reach) for box in boxes)
    return [tuple(each for each in phrases if top <= each.middle <= bottom) for top, bottom in bands]


def is_worth_proving(table: FoundTable) -> bool:
    return TRUST.to_prove.allow(table) and len(table.block.cells) >= TRUST.fewest_cells


def are_apart(opinion: Opinion, left: Piece, right: Piece) -> bool:
    return opinion.together(left, right) < TRUST.most_chance_across_a_gutter


def sides(table: FoundTable, phrases: Sequence[Piece]) -> list[list[Piece]]:
    """Those above it, on its left, on its right and beneath it."""
    left, top, _, bottom = table.block.box or (0, 0, 0, 0)
    found: list[list[Piece]] = [[], [], [], []]
    for each in phrases:
        found[0 if each.middle < top else 3 if each.middle > bottom else 1 + (each.x0 > left)].append(each)
    return found
