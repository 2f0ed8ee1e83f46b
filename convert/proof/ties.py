"""Rows that follow one another down the same columns, and are in different blocks."""

from collections.abc import Iterator
from itertools import pairwise

from ...text.markers import is_caption, is_figure
from ..page.channels import Geometry
from ..page.geometry import is_flush
from ..page.gutters import Evidence
from ..page.neighbours import Pair
from ..page.pieces import Piece
from .proposal import Proposal

SMALL_PRINT_RATIO = 0.92
"""Smaller type under a table is its notes, or the page's footer."""


def ties(proposal: Proposal) -> Iterator[tuple[int, int]]:
    """Each block with the one above it, whose heads it may need."""
    near, owner = proposal.near, proposal.owner
    for channel in (each for each in near.channels if not each.is_gutter):
        for upper, lower in pairwise(channel.pairs):
            one, other = owner.get(upper[1]), owner.get(lower[1])
            if one is None or other is None or one == other or not all(map(proposal.claims, (one, other))):
                continue
            if not proposal.blocks[other].edge or any(is_figure(each.text) for each in lower):
                yield from [(one, other)] * _goes_on(proposal, upper, lower)


def _goes_on(proposal: Proposal, upper: Pair, lower: Pair) -> bool:
    near, size = proposal.near, lower[0].size
    above = [each for row in proposal.rows(proposal.owner[upper[1]])[-12:] for each in row]
    gap = lower[0].y0 - max(each.y1 for each in above)
    if not -size / 2 < gap < Evidence.longest_blank * size or not near.are_bound(*lower):
        return False
    row = _row_of(lower, near)
    if 2 * sum(any(is_flush(each.box, other.box, size / 2) for other in above) for each in row) <= len(row):
        return False
    left, right = row[0].x0, row[-1].x1
    between = [each for each in near.between(upper[0].y1, lower[0].y0) if each.x0 < right and left < each.x1]
    between = [
        each for each in between if proposal.owner.get(each) not in (proposal.owner[upper[1]], proposal.owner[lower[1]])
    ]
    if any(is_caption(each.text) or each.size > 1.15 * size for each in between):
        return False
    if lower[1].size < SMALL_PRINT_RATIO * upper[1].size:
        return False
    if sum(is_figure(each.text) for each in row[1:]) * 2 >= len(row) - 1 and any(is_figure(each.text) for each in row):
        return True
    alike = all((a.main.font, round(a.size)) == (b.main.font, round(b.size)) for a, b in zip(upper, lower, strict=True))
    return alike and not between and gap < 2 * size


def _row_of(pair: Pair, near: Geometry) -> list[Piece]:
    row = [*pair]
    while (before := near.left.get(row[0])) and near.are_bound(before, row[0]):
        row.insert(0, before)
    while (after := near.right.get(row[-1])) and near.are_bound(row[-1], after):
        row.append(after)
    return row
