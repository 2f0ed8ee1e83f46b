"""Small groups of drawn paths, and the marks that they show.

Paths only say where to look. What stands there is told from its picture, however it was drawn.
"""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from ....contract.page.blocks import Box
from ...ocr import preprocess
from ...page.geometry import Turn, union
from ...page.mark_shapes import Mark, mark_in
from .drawings import MAX_RULE_THICKNESS, Vector
from .raster import Raster

MIN_SIDE_POINTS, MAX_SIDE_POINTS = 4.5, 24
_MAX_ASPECT, _MAX_FRAME_ASPECT = 2, 1.3
_NEARBY = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1)]
_MITRE_POINTS = 130
"""The most by which the text page pads the box of a mark's stroke."""
_MOST_PATHS, _MOST_CLUSTERS = 2000, 600
"""With more small paths, or more clusters of them, the page is a chart or is written in outlines."""
_TOUCH_POINTS, _HAIRLINE_POINTS, _SPECK_POINTS = 0.15, 0.6, 1.4
_CLEAR_SIDES = 0.45
"""The gap to the next small shape, in sides. A comb's boxes, and outlined letters, stand closer."""
_MARK_PIXELS, _PEN_PIXELS, _RIM_POINTS, _PLAIN_RIM_SHARE, _PLAIN_GREYS = 48, 3, 0.7, 0.96, 45


@dataclass(frozen=True, slots=True)
class PathCluster:
    box: Box
    """On the page turned upright."""
    paths: list[Vector]
    turn: Turn


def sides_of(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def bounds_of(path: Vector) -> Box:
    left, top, right, bottom = path["rect"]
    pen = max(path.get("width") or 0, _HAIRLINE_POINTS) / 2
    return left - pen, top - pen, right + pen, bottom + pen


def may_hold_marks(vectors: list[Vector]) -> bool:
    """Whether there is a small shape, or two short rules that make a corner. Most pages are spared the search."""
    corners: set[tuple[int, int, bool]] = set()
    for vector in vectors:
        width, height = sides_of(box := vector["bbox"])
        short, long = sorted((width, height))
        if MIN_SIDE_POINTS <= long <= MAX_SIDE_POINTS + _MITRE_POINTS * vector["stroked"]:
            if short > MAX_RULE_THICKNESS and long <= _MAX_ASPECT * short:
                return True
            if long - short <= MAX_SIDE_POINTS:
                corners.add((round(box[0]), round(box[1]), width > height))
    return any((x + a, y + b, True) in corners for x, y, level in corners if not level for a, b in _NEARBY)


def path_clusters(paths: list[Vector], turn: Turn) -> list[PathCluster]:
    """Each group of touching paths that has a mark's size, and stands clear of the others."""
    groups = [[path] for path in paths if max(sides_of(path["rect"])) <= MAX_SIDE_POINTS]
    if not 0 < len(groups) <= _MOST_PATHS:
        return []
    # The first round makes a frame of its sides, and the second puts in what the frame holds.
    groups = _joined(_joined(groups))
    if len(groups) > _MOST_CLUSTERS:
        return []
    boxes = [turn(union(map(bounds_of, group))) for group in groups]
    lefts, tops, rights, bottoms = np.array([box for box in boxes if min(sides_of(box)) > _SPECK_POINTS] or boxes).T
    found = []
    for box, group in zip(boxes, groups, strict=True):
        short, long = sorted(sides_of(box))
        if short >= MIN_SIDE_POINTS and long <= min(MAX_SIDE_POINTS, _MAX_ASPECT * short):
            gap = _CLEAR_SIDES * long
            level = (tops < box[3] - gap / 2) & (bottoms > box[1] + gap / 2)
            if (level & (lefts < box[2] + gap) & (rights > box[0] - gap)).sum() == 1:
                found.append(PathCluster(box, group, turn))
    return found


def _joined(groups: list[list[Vector]]) -> list[list[Vector]]:
    boxes = np.array([union(path["rect"] for path in group) for group in groups])
    lefts, tops, rights, bottoms = boxes.T + np.array([[-1], [-1], [1], [1]]) * _TOUCH_POINTS
    labels = np.arange(len(groups))
    for left, top, right, bottom in boxes.tolist():
        touching = labels[(lefts <= right) & (rights >= left) & (tops <= bottom) & (bottoms >= top)]
        if len(touching) > 1 and np.ptp(touching):
            labels[np.isin(labels, touching)] = touching[0]
    joined: dict[int, list[Vector]] = defaultdict(list)
    for group, label in zip(groups, labels.tolist(), strict=True):
        joined[label] += group
    return list(joined.values())


def mark_of(cluster: PathCluster, raster: Raster, to_shown: Turn) -> tuple[Box, Mark] | None:
    """The cluster's mark and its place, if it stands on plain paper: one that a line runs into is part of a chart."""
    left, top, right, bottom = box = cluster.box
    around = to_shown((left - _RIM_POINTS, top, right + _RIM_POINTS, bottom))
    grey = preprocess.turned(raster.draw(around, _MARK_PIXELS / max(sides_of(box))), -to_shown.degrees % 360)
    rim = np.concatenate((grey[:, 0], grey[:, -1])).astype(int)
    paper = int(np.median(rim))
    if (abs(rim - paper) < _PLAIN_GREYS).mean() < _PLAIN_RIM_SHARE:
        return None
    mark = mark_in(grey, paper)
    return (box, mark) if mark else _ticked_past_its_frame(cluster)


def _ticked_past_its_frame(cluster: PathCluster) -> tuple[Box, Mark] | None:
    """A tick that runs out of its box makes one blot with it, so its strokes are drawn again alone."""
    frames = [path for path in cluster.paths if path["items"][0][0] in ("re", "qu")]
    if not frames or max(sides := sides_of(frames[0]["rect"])) > _MAX_FRAME_ASPECT * min(sides):
        return None
    canvas, zoom = np.zeros((2 * _MARK_PIXELS,) * 2, np.uint8), _MARK_PIXELS / max(sides_of(cluster.box))
    for kind, *points in (item for path in cluster.paths if path not in frames for item in path["items"]):
        if kind in ("l", "c"):
            places = (np.array([cluster.turn((*point, *point))[:2] for point in points]) - cluster.box[:2]) * zoom
            cv2.polylines(canvas, [places.astype(np.int32) + _PEN_PIXELS], False, 255, _PEN_PIXELS)
    ticked = mark_in(canvas, 0) in (Mark.TICK, Mark.CROSS)
    return (cluster.turn(bounds_of(frames[0])), Mark.TICKED_BOX) if ticked else None
