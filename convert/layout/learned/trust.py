"""What the model is shown of a page, and how far its tables are believed."""

from collections.abc import Sequence
from math import inf
from statistics import median

from ....contract.page.blocks import Box
from ....text.markers import has_leader, is_value
from ...page.geometry import merged
from ...page.pieces import Piece, baselines
from .tables import FoundTable

VIEWS_EMS = (6.0, inf)
"""How much it sees above and beneath a region, in turn. Some tables are plainer alone, and some in their page."""
_MOST_DOUBT = 0.6
_FEWEST_CELLS = 6
_MOST_LEADERS_TO_A_VALUE = 0.7


def may_be_a_table(phrases: Sequence[Piece]) -> bool:
    """Contents and indexes, with a leader to each number, are the longest regions of a manual, and never tables."""
    leaders = sum(each.text == "." or has_leader(each.text) for each in phrases)
    values = sum(is_value(each.text) for each in phrases)
    return len(baselines(phrases)) > 1 and leaders <= _MOST_LEADERS_TO_A_VALUE * values + 1


def bands_around(boxes: Sequence[Box], phrases: Sequence[Piece], ems: float) -> list[tuple[Piece, ...]]:
    reach = ems * median(each.size for each in phrases) if boxes and phrases else 0
    bands = merged((box[1] - reach, box[3] + reach) for box in boxes)
    return [tuple(each for each in phrases if top <= each.middle <= bottom) for top, bottom in bands]


def is_worth_proving(table: FoundTable) -> bool:
    return max(table.doubt, table.doubt_of_extent) < _MOST_DOUBT and len(table.block.cells) >= _FEWEST_CELLS


def is_settled(table: FoundTable) -> bool:
    """No other reading of any of its cells, or of its extent, is as likely as this one."""
    return max(table.doubt, table.doubt_of_extent) < 0.5


def sides(table: FoundTable, phrases: Sequence[Piece]) -> list[list[Piece]]:
    """Those above it, on its left, on its right and beneath it."""
    left, top, _, bottom = table.block.box or (0, 0, 0, 0)
    found: list[list[Piece]] = [[], [], [], []]
    for each in phrases:
        found[0 if each.middle < top else 3 if each.middle > bottom else 1 + (each.x0 > left)].append(each)
    return found
