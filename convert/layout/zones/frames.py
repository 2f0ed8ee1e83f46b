"""The smallest frame that a page's rules draw around a zone."""

from ....contract.page.blocks import Box
from ...page.neighbours import Neighbours

_SLACK_POINTS = 3
"""By so much print may run into a rule, and two rules miss each other at a corner."""


def frame_around(box: Box, near: Neighbours) -> Box | None:
    """Between the nearest rules above and beneath. On each side a wall joins them, or they end together."""
    left, top, right, foot = box
    inset = min(_SLACK_POINTS, (foot - top) / 3, (right - left) / 4)
    # An underline is no longer than its words.
    floors = [
        own for own in near.floors_under(left + inset, right - 2 * inset) if own[2] - own[1] > right - left + inset
    ]
    upper = next((each for each in reversed(floors) if each[0] <= top + inset), None)
    lower = next((each for each in floors if each[0] >= foot - inset), None)
    if not (upper and lower):
        return None
    start, end = max(upper[1], lower[1]), min(upper[2], lower[2])
    walls = near.walls.through((start - _SLACK_POINTS, upper[0], end + _SLACK_POINTS, lower[0]))
    lefts = [start] * (abs(upper[1] - lower[1]) < _SLACK_POINTS) + [x for x in walls if x < left + inset]
    rights = [x for x in walls if x > right - 2 * inset] + [end] * (abs(upper[2] - lower[2]) < _SLACK_POINTS)
    return (max(lefts), upper[0], min(rights), lower[0]) if lefts and rights else None
