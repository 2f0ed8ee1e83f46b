"""What a page's vector graphics say about its text: the rules of tables, and bullets that are drawn."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...contract.blocks import Box
from .geometry import Interval, Turn, holds_centre, merged

Vector = dict[str, Any]

MAX_RULE_THICKNESS = 4.5
MIN_RULE_LENGTH = 3.0
_WHITE = 0xFFFFFF
_RECENT_FILLS = 40
"""A word processor shades a cell and then each line in it, so the fill that hides another is never far back."""


def rules(vectors: list[Vector], turn: Turn) -> list[Box]:
    """Thin rectangles, the sides of outlined ones, and the visible edges of shaded ones."""
    found: list[Box] = []
    fills: dict[int, list[Box]] = defaultdict(list)
    for vector in vectors:
        if not vector["isrect"] or not vector["alpha"]:
            continue
        x0, y0, x1, y1 = box = turn(vector["bbox"])
        thickness, length = sorted((x1 - x0, y1 - y0))
        if thickness <= MAX_RULE_THICKNESS and (vector["stroked"] or thickness <= MIN_RULE_LENGTH):
            if length >= max(MIN_RULE_LENGTH, 2 * thickness):
                found.append(box)
        elif vector["stroked"]:
            found += [(x0, y0, x1, y0 + 1), (x0, y1 - 1, x1, y1), (x0, y0, x0 + 1, y1), (x1 - 1, y0, x1, y1)]
        elif vector["color"] != _WHITE:
            same = fills[vector["color"]]
            if not any(_hides(other, box) for other in same[-_RECENT_FILLS:]):
                same.append(box)
    for same in fills.values():
        found += [(start, y, end, y) for y, (start, end) in _outline(same)]
        found += [(x, start, x, end) for x, (start, end) in _outline([(b[1], b[0], b[3], b[2]) for b in same])]
    return found


def dots(vectors: list[Vector], turn: Turn) -> list[Box]:
    """Small round or square marks. Browsers draw their bullets so."""
    boxes = (turn(vector["bbox"]) for vector in vectors)
    return [b for b in boxes if 2 <= b[2] - b[0] <= 7 and abs((b[2] - b[0]) - (b[3] - b[1])) < 0.3]


def _hides(outer: Box, inner: Box) -> bool:
    return holds_centre(outer, inner) and all(
        outer[i] - 1 <= inner[i] and inner[i + 2] <= outer[i + 2] + 1 for i in (0, 1)
    )


def _outline(boxes: list[Box]) -> Iterator[tuple[float, Interval]]:
    """The tops and bottoms of boxes of one colour, less the stretches where two of them meet."""
    edges = sorted((box[side], side, box[0], box[2]) for box in boxes for side in (1, 3))
    start = 0
    for end in range(1, len(edges) + 1):
        if end == len(edges) or edges[end][0] - edges[start][0] > 0.3:
            tops, bottoms = (merged((e[2:] for e in edges[start:end] if e[1] == side), 0.3) for side in (1, 3))
            # Each list is disjoint, so their sorted ends pair up into the stretches that only one of them covers.
            ends = sorted(x for interval in tops + bottoms for x in interval)
            for stretch in zip(ends[::2], ends[1::2], strict=True):
                if stretch[1] - stretch[0] >= MIN_RULE_LENGTH:
                    yield edges[start][0], stretch
            start = end
