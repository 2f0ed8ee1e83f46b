"""What a page's vector graphics say about its text: the rules of tables, and bullets that are drawn."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf

from ....contract.page.blocks import Box
from ...page.geometry import Interval, Turn, holds_centre, merged, union

Vector = dict[str, Any]

MAX_RULE_THICKNESS = 3.2
MIN_RULE_LENGTH = 3.0
_MITRED_POINTS = (1.6, 10)
_WHITE = 0xFFFFFF
_RECENT_FILLS = 40
"""How many earlier fills are searched for one that hides a new one. A cell is shaded just before its lines."""
_MIN_DOT_POINTS, _MAX_DOT_POINTS, _TOUCH_POINTS = 2, 7, 0.3
_STRAIGHT_POINTS, _SLACK_POINTS = 0.7, 1
_MAX_SLOPE, _MAX_WAVER_POINTS = 0.35, 2.5


class Stroke(NamedTuple):
    """A line that runs across the page, from its left end to its right."""

    x0: float
    y0: float
    x1: float
    y1: float

    def y_at(self, x: float) -> float:
        return self.y0 + (self.y1 - self.y0) * (x - self.x0) / (self.x1 - self.x0)


def rules(page: pymupdf.Page, vectors: list[Vector], turn: Turn) -> tuple[list[Box], list[Stroke]]:
    """Straight strokes, thin rectangles, and the visible edges of shaded ones. Then the strokes that are not level."""
    strokes = [vector for vector in vectors if vector["stroked"] and vector["alpha"]]
    # The text page pads a stroke's box for its mitres, so a thick box may be a frame or only a line.
    exact = all(vector["isrect"] and _thickness(vector["bbox"]) <= MAX_RULE_THICKNESS for vector in strokes)
    boxes, slanted = ([vector["bbox"] for vector in strokes], []) if exact else _drawn_strokes(page, turn)
    found = [turn(box) for box in boxes]
    fills: dict[int, list[Box]] = defaultdict(list)
    for vector in vectors:
        if vector["alpha"] and not vector["stroked"] and (vector["isrect"] or _is_mitred(vector["bbox"])):
            box = turn(vector["bbox"])
            if _thickness(box) <= MAX_RULE_THICKNESS:
                found.append(box)
            elif vector["color"] != _WHITE:
                same = fills[vector["color"]]
                if not any(_hides(other, box) for other in same[-_RECENT_FILLS:]):
                    same.append(box)
    for same in fills.values():
        found += [(start, y, end, y) for y, (start, end) in _outline(same)]
        found += [(x, start, x, end) for x, (start, end) in _outline([(b[1], b[0], b[3], b[2]) for b in same])]
    return found, slanted


def dots(vectors: list[Vector], turn: Turn) -> list[Box]:
    """Small round or square marks. Browsers draw their bullets so."""
    boxes = (turn(vector["bbox"]) for vector in vectors)
    return [
        b
        for b in boxes
        if _MIN_DOT_POINTS <= b[2] - b[0] <= _MAX_DOT_POINTS and abs((b[2] - b[0]) - (b[3] - b[1])) < _TOUCH_POINTS
    ]


def _thickness(box: Box) -> float:
    return min(box[2] - box[0], box[3] - box[1])


def _is_mitred(box: Box) -> bool:
    """A browser draws a border whose sides differ in colour as thin shapes with slanted ends."""
    return _thickness(box) <= _MITRED_POINTS[0] and max(box[2] - box[0], box[3] - box[1]) >= _MITRED_POINTS[1]


def _slanted(path: Vector, turn: Turn) -> Iterator[Stroke]:
    """The path as one stroke, if it is nearly level and nearly straight, as one drawn by hand is."""
    left, top, right, bottom = turn(path["rect"])
    kinds = {item[0] for item in path["items"]}
    is_rule = kinds == {"l"} and bottom - top < _STRAIGHT_POINTS
    if kinds and kinds <= {"l", "c"} and not is_rule and bottom - top <= _MAX_SLOPE * (right - left):
        points = [turn((*point, *point))[:2] for item in path["items"] for point in item[1:]]
        start, end = sorted((points[0], points[-1]))
        stroke = Stroke(*start, *end)
        spans = stroke.x1 - stroke.x0 > max(right - left - _MAX_WAVER_POINTS, 0)
        if spans and all(abs(y - stroke.y_at(x)) < _MAX_WAVER_POINTS for x, y in points):
            yield stroke


def _drawn_strokes(page: pymupdf.Page, turn: Turn) -> tuple[list[Box], list[Stroke]]:
    found: list[Box] = []
    slanted: list[Stroke] = []

    def keep(path: dict[str, Any]) -> None:
        slanted.extend(_slanted(path, turn) if path["type"] == "s" else ())
        for kind, *shape in path["items"] if "s" in path["type"] else ():
            if kind == "c":
                continue
            corners = shape if kind == "l" else shape[0] if kind == "qu" else (shape[0][:2], shape[0][2:])
            x0, y0, x1, y1 = box = union((x, y, x, y) for x, y in corners)
            if _thickness(box) < _STRAIGHT_POINTS:
                found.append(box)
            elif kind != "l" and all(min(x - x0, x1 - x) + min(y - y0, y1 - y) < _SLACK_POINTS for x, y in corners):
                found.extend([(x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)])

    page.get_cdrawings(callback=keep)
    return found, slanted


def _hides(outer: Box, inner: Box) -> bool:
    return holds_centre(outer, inner) and all(
        outer[i] - _SLACK_POINTS <= inner[i] and inner[i + 2] <= outer[i + 2] + _SLACK_POINTS for i in (0, 1)
    )


def _outline(boxes: list[Box]) -> Iterator[tuple[float, Interval]]:
    """The tops and bottoms of boxes of one colour, less the stretches where two of them meet."""
    edges = sorted((box[side], side, box[0], box[2]) for box in boxes for side in (1, 3))
    start = 0
    for end in range(1, len(edges) + 1):
        if end == len(edges) or edges[end][0] - edges[start][0] > _TOUCH_POINTS:
            tops, bottoms = (
                merged((e[2:] for e in edges[start:end] if e[1] == side), _TOUCH_POINTS) for side in (1, 3)
            )
            # Each list is disjoint, so their sorted ends pair up into the stretches that only one of them covers.
            ends = sorted(x for interval in tops + bottoms for x in interval)
            for stretch in zip(ends[::2], ends[1::2], strict=True):
                if stretch[1] - stretch[0] >= MIN_RULE_LENGTH:
                    yield edges[start][0], stretch
            start = end
