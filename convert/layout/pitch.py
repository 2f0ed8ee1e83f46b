"""Rows that stand far apart, and belong together because they keep an even distance."""

from collections.abc import Sequence
from itertools import pairwise

from ..page.pieces import Piece

MAX_PADDED_GAP_EMS = 4.5
"""The most white space between two rows of one table, however evenly they are spaced."""
_SAME_GAP_SHARE, _NEAR_LINES = 0.15, 4


def is_padding(lines: Sequence[Sequence[Piece]], index: int) -> bool:
    """Whether the gap above this line recurs above a nearby line of several cells, as a table's padding does."""
    start = max(index - _NEAR_LINES, 1)
    near = lines[start - 1 : index + _NEAR_LINES + 1]
    gaps = {at: lower[0].y0 - upper[0].y1 for at, (upper, lower) in enumerate(pairwise(near), start)}
    gap = gaps.pop(index)
    return gap < MAX_PADDED_GAP_EMS * lines[index][0].size and any(
        abs(other - gap) < _SAME_GAP_SHARE * gap and any(len(line) > 1 for line in lines[at : at + 2])
        for at, other in gaps.items()
    )
