"""Find the sheet in a photo, and square it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.pixels import Pixels
from .preprocess import square
from .text_rows import TextRows, margins_of, rows_of, turning
from .vanishing import Fan, Floats, fan_of, lengths_of, view_of

_GLANCE_PIXELS = 600_000
"""The sheet is found in a copy of about this size. Lengths in pixels below are that copy's."""
_LOG_GREYS = (80 * np.log1p(np.arange(256) / 12)).astype(np.uint8)
"""On this scale a step is as high in a shadow as in the light."""
_ASTRAY_SLOPE = 0.025
_TURNED_SLOPE = 0.015
_MIN_AGREEING_SHARE = 0.8
_MAX_SHEET_SHARE = 0.7
_FRINGE_PIXELS = 3.5
_RIM_PIXELS = 8
_OUTWARD = np.array([-1, -1, 1, 1])


@dataclass(frozen=True, slots=True)
class Sheet:
    grey: Pixels
    """The squared picture, at about the source's resolution and the sheet's true proportions."""
    back: tuple[float, ...]
    """The homography from its pixels to the source's, row by row."""

    def in_source(self, box: Box, pixels: float) -> Box:
        """The box around this one in the source. Both are in a unit of so many pixels."""
        shown = _mapped(np.reshape(self.back, (3, 3)), _corners(np.array(box)) * pixels) / pixels
        (left, top), (right, bottom) = shown.min(axis=0).tolist(), shown.max(axis=0).tolist()
        return left, top, right, bottom


def squared(grey: Pixels) -> Sheet | None:
    """The page as if seen from straight above, without its ground. None for a flat page, or where no page is found."""
    step = max(1, round((grey.size / _GLANCE_PIXELS) ** 0.5))
    if min(grey.shape) < 64 * step or max(grey.shape) > np.iinfo(np.int16).max - 1:
        return None
    small = _shrunk(grey, step)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(11))
    ink = small < cv2.min(cv2.convertScaleAbs(paper, alpha=0.8), cv2.subtract(paper, np.full_like(paper, 12)))
    shade = cv2.LUT(_shrunk(paper, 2), _LOG_GREYS)
    # Paper is mostly even between its letters. The grain of wood or cloth is not, and would pass for writing.
    even = cv2.blur((cv2.morphologyEx(shade, cv2.MORPH_GRADIENT, square(11)) < 6).view(np.uint8), (31, 31))
    middle, unit = (np.array(small.shape[::-1]) - 1) / 2, float(np.hypot(*small.shape)) / 2
    if (text := rows_of(ink & cv2.resize(even, small.shape[::-1]).view(bool), middle, unit)) is None:
        return None
    placed = np.array([[unit, 0, middle[0]], [0, unit, middle[1]], [0, 0, 1]]) @ turning(-text.angle)
    edges = _mapped(np.linalg.inv(placed), _edges(shade, even)).reshape(-1, 4)
    if (found := _view(text, np.insert(edges, 4, 0.7 / unit, axis=1), middle / unit)) is None:
        return None
    view, sides, in_perspective = found
    # A page that lies sideways stays sideways.
    view = placed @ view @ turning(round(text.angle / (np.pi / 2)) * np.pi / 2) @ np.diag([1 / unit, 1 / unit, 1])
    # A page that is only turned is cut out if it leaves more ground than a scan has.
    runs = np.ptp((sides := _mapped(placed, sides).reshape(-1, 2, 2)), axis=1)
    is_turned = (runs.min(axis=1) > _TURNED_SLOPE * runs.max(axis=1)).sum() > 1
    if not in_perspective and (not is_turned or np.mean(shade > shade.max() - 3.0) > _MAX_SHEET_SHARE):
        return None
    box = _cut(small, ink, np.linalg.inv(view), sides)
    if not in_perspective and _area(view, box) > _MAX_SHEET_SHARE * small.size:
        return None
    return _warped(grey, step, paper, view, box)


def _corners(box: Floats) -> Floats:
    return box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)


def _mapped(matrix: Floats, points: Floats) -> Floats:
    """Points beyond the horizon become NaN."""
    seen = points.reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
    return seen[:, :2] / np.where(seen[:, 2:] > 0, seen[:, 2:], np.nan)


def _area(view: Floats, box: Floats) -> float:
    return cv2.contourArea(_mapped(view, _corners(box)).astype(np.float32))


def _shrunk(grey: Pixels, step: int) -> Pixels:
    # OpenCV halves a picture faster than it shrinks it by any other step.
    if step > 2 and step % 2 == 0:
        return _shrunk(_shrunk(grey, 2), step // 2)
    height, width = (side // step for side in grey.shape)
    return cv2.resize(grey[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA)


def _edges(shade: Pixels, even: Pixels) -> Floats:
    """The ends of the long straight steps beside even paper, in a picture of twice the size of these two."""
    found = cv2.createLineSegmentDetector(scale=0.5, quant=0.6).detect(shade)[0]
    ends = np.reshape([] if found is None else found, (-1, 2, 2)) + 0.5
    x, y = ends.mean(axis=1).clip(0, np.array(even.shape[::-1]) - 1).astype(int).T
    is_long = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) > 0.08 * min(shade.shape)
    return 2 * ends[is_long & (cv2.dilate(even, square(21))[y, x] > 0)] + 0.5


def _view(text: TextRows, edges: Floats, corner: Floats) -> tuple[Floats, Floats, bool] | None:
    """The homography, the edges that fit it, and whether a turn would not do. None unless one flat page is in view."""
    (x0, y0, x1, y1), (x, y) = edges.T[:4], text.lines[:, :4].reshape(-1, 2).T[..., None]
    # An edge with much writing on both sides is a shadow's, or a label's.
    outer = abs(np.sign((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)).mean(axis=0)) > 0.7
    steep = abs(y1 - y0) > abs(x1 - x0)
    level, upright = edges[outer & ~steep], edges[outer & steep][:, [1, 0, 3, 2, 4]]
    rows = fan_of(np.vstack((text.lines, level)), 0, 0.3)
    # One long line at its own slant, as a stamp's, can outweigh many short ones.
    parallel = Fan(float(np.median((text.lines[:, 3] - text.lines[:, 1]) / lengths_of(text.lines))), 0)
    rows = rows if len(level) else max(rows, parallel, key=lambda fan: fan.agrees(text.lines).sum())
    own, level = text.lines[rows.agrees(text.lines, _ASTRAY_SLOPE)], level[rows.agrees(level)]
    if lengths_of(own).sum() < _MIN_AGREEING_SHARE * lengths_of(text.lines).sum():
        return None
    guides = np.vstack((margins_of(text._replace(lines=own), corner), upright))
    # The steeper the view, the further from a right angle the columns may seem.
    columns = fan_of(guides, -rows.slope, 0.03 + abs(rows.spread) / 2)
    down, aside = (guides[:, 2:4] - guides[:, :2])[columns.agrees(guides)].T
    (wide, tall), lines = np.ptp(text.ink, axis=1), np.vstack((own, level))
    leaning = (abs(aside / down + rows.slope) > _ASTRAY_SLOPE) @ abs(down) > tall / 2
    depth = (12 * np.cov(rows.crossing(*lines.T[:2]), aweights=lengths_of(lines), ddof=0)) ** 0.5
    fanned = abs(rows.spread) * depth > max(_TURNED_SLOPE, 1.2 * text.letter / wide)
    sides = np.vstack((level[:, :4], upright[columns.agrees(upright)][:, [1, 0, 3, 2]]))
    return view_of(rows, columns), sides, bool(leaning or fanned)


def _cut(small: Pixels, ink: Pixels, flat: Floats, sides: Floats) -> Floats:
    """The box to keep, on the flat page. Each side is the longest edge with no mark beyond it, or else the frame."""
    frame = _mapped(flat, _corners(np.array([0, 0, *small.shape[::-1]]) - 0.5))
    ends = _mapped(flat, sides).reshape(-1, 2, 2)
    marks, strokes = (_mapped(flat, np.argwhere(each)[:, ::-1]) for each in (_marks(small), ink))
    runs, box = np.ptp(ends, axis=1), np.hstack((frame.min(axis=0), frame.max(axis=0)))
    for side, sign in enumerate(_OUTWARD):
        at, last = sign * ends[..., side % 2].mean(axis=1), (sign * marks[:, side % 2]).max() if marks.size else np.inf
        if (clear := (runs.argmin(axis=1) == side % 2) & (at + _RIM_PIXELS > last)).any():
            box[side] = sign * (at[(runs.max(axis=1) * clear).argmax()] - _FRINGE_PIXELS)
    # Where strokes run up to the cut, a rim of the ground stays.
    depths = (box - np.tile(strokes, 2)) * _OUTWARD
    touched = (depths[(depths > 0).all(axis=1)] < 1).any(axis=0)
    return box + touched * _OUTWARD * (_FRINGE_PIXELS + _RIM_PIXELS)


def _marks(grey: Pixels) -> Pixels:
    """Whatever might be writing, dark or light: it stands out from the texture around it, and is not straight."""
    ground = cv2.medianBlur(grey, 15)
    contrast = cv2.absdiff(grey, ground)
    roughness = cv2.dilate(cv2.medianBlur(contrast, 31), square(7)) + 0.5
    # Beside a shadow's edge or a step in the ground, the median is off and the texture seems to stand out.
    steps = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, square(15))
    bends = cv2.cornerEigenValsAndVecs(contrast, 7, 3)
    least = np.max([0.08 * ground, 7 * roughness, 0.6 * steps], axis=0).clip(12)
    marks = (contrast > least) & (bends[..., 1] > 0.12 * bends[..., 0])
    count, labels = cv2.connectedComponents(cv2.dilate(marks.view(np.uint8), square(3)))
    return marks & (np.bincount(labels[marks], minlength=count) >= 5)[labels.astype(np.intp)]


def _warped(grey: Pixels, step: int, paper: Pixels, view: Floats, box: Floats) -> Sheet | None:
    """None if the box reaches so far towards the horizon that it would swell out of all proportion."""
    zoom = step * (_area(view, box) / abs(np.prod(box[2:] - box[:2]))) ** 0.5
    if not ((size := np.ceil((box[2:] - box[:2]) * zoom)).min() > 0 and size.prod() < 2.5 * grey.size):
        return None
    to_small = view @ np.array([[1 / zoom, 0, box[0]], [0, 1 / zoom, box[1]], [0, 0, 1]])
    back = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2], [0, 0, 1]]) @ to_small
    shape, flags = size.astype(int).tolist(), cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
    # Beyond the frame the paper goes on, so that no edge shows.
    sheet = cv2.warpPerspective(paper, to_small, shape, None, flags, cv2.BORDER_REPLICATE)
    cv2.warpPerspective(grey, back, shape, sheet, flags, cv2.BORDER_TRANSPARENT)
    return Sheet(sheet, tuple((back / back[2, 2]).ravel().tolist()))
