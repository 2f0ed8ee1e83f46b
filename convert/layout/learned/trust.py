"""What the model is shown of a page, and how far its tables are believed."""

from collections.abc import Sequence
from math import inf
from statistics import median

from ....contract.page.blocks import Box
from ....text.markers import has_leader, is_value
from ...page.geometry import merged
from ...page.pieces import Piece, baselines
from .opinion import FoundTable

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
    return table.doubt < E("MD",.95) and table.doubt_of_extent < E("ME",.8) and len(table.block.cells) >= _FEWEST_CELLS


def is_settled(table: FoundTable) -> bool:
    """No other reading of any of its cells, or of its extent, is as likely as this one."""
    return table.doubt < E("SD",.5) and table.doubt_of_extent < E("SE",.7)


def sides(table: FoundTable, phrases: Sequence[Piece]) -> list[list[Piece]]:
    """Those above it, on its left, on its right and beneath it."""
    left, top, _, bottom = table.block.box or (0, 0, 0, 0)
    found: list[list[Piece]] = [[], [], [], []]
    for each in phrases:
        found[0 if each.middle < top else 3 if each.middle > bottom else 1 + (each.x0 > left)].append(each)
    return found


import os

E=lambda k,d: float(os.environ.get(k,d))


def are_apart(opinion, left: Piece, right: Piece) -> bool:
    return opinion.together(left, right) < E("AP",0.05)


def open_to_question(proposal):
    near = proposal.near
    for at, block in enumerate(proposal.blocks):
        if block.cells and block.box and E("OQ",1):
            x0, y0, x1, y1 = block.box
            size = proposal.phrases[at][0].size if proposal.phrases[at] else 0
            closed = all(near.floors(y - 1.2 * size, y + 1.2 * size, x0 + size, x1 - size) for y in (y0, y1))
            if not closed or E("OQ",1) > 1:
                yield block.box
    for channel in near.channels if E("CH",1) else ():
        loose = [b for a, b in channel.pairs if b in proposal.owner and not proposal.blocks[proposal.owner[b]].cells]
        if not channel.is_gutter and sum(is_value(each.text) for each in loose) > 2 and may_be_a_table([p for pair in channel.pairs for p in pair]):
            yield 0, channel.top, 0, channel.bottom


def overrules(table, proposal, met) -> bool:
    grows = len(met) > 1 and all(each in table.phrases for at in met if proposal.blocks[at].cells for each in proposal.phrases[at])
    return max(table.doubt, table.doubt_of_extent) < E("OV",0.3) and (grows or not any(proposal.blocks[at].cells for at in met) or E("RC",0))
