"""Find the sheet in a photo, and square it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.pixels import Pixels
from .preprocess import square
from .sheet_edges import SheetEdge, marks_of, outline, straight_edges
from .text_rows import TextRows, bunching, margins_of, rows_of, sharpened, turning
from .vanishing import Fan, Floats, fan_of, view_of

_GLANCE_PIXELS, _MIN_SIDE_PIXELS = 600_000, 64
"""The sheet is found in a copy of about this size. Lengths in pixels below are that copy's."""
_STROKE_PIXELS = 11
_INK_SHARE, _INK_GREYS = 0.8, 12
"""Ink is darker than this share of the paper around it, and by at least this much."""
_ALONG_FRAME_SLOPE = 0.006
_CLOSED_SIDES, _LONE_EDGE_SHARE = 3, 0.35
"""With fewer sides, each must run this share of the picture's shorter side. Uneven light makes short ones."""
_CLEAN_SHARE, _CLEAN_CELLS, _CLEAN_POWER = 0.96, 7, 4
_EDGE_ERROR_SLOPE, _EDGE_ERROR_PIXELS = 0.001, 0.5
_MIN_ROW_INK_SHARE, _MIN_ROWS = 0.35, 6
_MIN_AGREEING_SHARE, _ASTRAY_SLOPE = 0.8, 0.025
"""One flat page is in view if this share of the rows, by length, keep within this slope of one fan."""
_ROW_DEVIATION_SLOPE, _SHEAR_DEVIATION_SLOPE = 0.3, 0.03
_FANNED_ROWS_SLOPE, _FANNED_ROWS_LETTERS = 0.012, 0.6
"""Rows are in perspective if they differ by this slope, and drift by this much across the page."""
_CLEARLY_FANNED_RATIO, _SHARPER_RATIO = 3, 1.04
"""Short of this many times that, squaring must also bunch their ink this much better than a turn does."""
_LEANING_COLUMNS_SLOPE, _MIN_MARGIN_SHARE = 0.025, 0.5
"""Columns are, if margins or edges along this share of the writing's height lean against the rows by this slope."""
_ASKEW_LETTERS = 1
_TURNED_SLOPE, _MAX_SHEET_SHARE = 0.015, 0.7
"""Without perspective, a sheet is cut out if it is turned or whole, and leaves more ground than a scan has."""
_OWN_MARKS_SHARE = 0.8
_FRINGE_PIXELS, _RIM_PIXELS, _GROUND_SHARE = 2, 12, 0.85
_MAX_GROWTH_RATIO, _MAX_DEPTH_RATIO = 2.5, 3
_MAX_WARPED_PIXELS = 32_000
"""The longest side that OpenCV can warp."""


@dataclass(frozen=True, slots=True)
class Sheet:
    grey: Pixels
    """The squared picture, at about the source's resolution and the sheet's true proportions."""
    back: tuple[float, ...]
    """The homography from its pixels to the source's, row by row."""

    def in_source(self, box: Box, pixels: float) -> Box:
        """The box around this one in the source. Both are in a unit of so many pixels."""
        corners = np.array([[(x, y) for x in box[::2] for y in box[1::2]]]) * pixels
        shown = cv2.perspectiveTransform(corners, np.reshape(self.back, (3, 3)))[0] / pixels
        (left, top), (right, bottom) = shown.min(axis=0).tolist(), shown.max(axis=0).tolist()
        return left, top, right, bottom


def squared(grey: Pixels) -> Sheet | None:
    """The page as if seen from straight above, without its ground. None for a flat page, or where no page is found.

    Rows come out level or upright, whichever is the smaller turn. The light is left as it is.
    """
    step = max(1, round((grey.size / _GLANCE_PIXELS) ** 0.5))
    if min(grey.shape) < _MIN_SIDE_PIXELS * step or max(grey.shape) > _MAX_WARPED_PIXELS:
        return None
    small = _shrunk(grey, step)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(_STROKE_PIXELS))
    ink = (small < cv2.min(cv2.convertScaleAbs(paper, alpha=_INK_SHARE), _less(paper, _INK_GREYS))).view(np.uint8)
    edges = _sheet_edges(small, paper, ink)
    within = _within(edges, small.shape, _FRINGE_PIXELS)
    found = _view(ink & within, edges, float(within.mean()))
    if edges and found:
        marks = marks_of(small)
        stray = marks & ~_within(edges, small.shape, -_RIM_PIXELS)
        if stray.sum() > (1 - _OWN_MARKS_SHARE) * marks.sum():
            # A panel or a label, or one sheet among several: it does not speak for the rest.
            edges, found = [], _view(ink, [], 1)
        else:
            y, x = np.nonzero(stray)
            edges = [edge for edge in edges if not (edge.line @ (x, y, np.ones(len(x))) < 0).any()]
    if found is None:
        return None
    view, writing = found
    if _is_light_on_dark(small, paper, writing):
        return None
    return _warped(grey, step, view, paper, _kept(edges, paper, ink, writing))


def _shrunk(grey: Pixels, step: int) -> Pixels:
    height, width = (side // step for side in grey.shape)
    grey = grey[: height * step, : width * step]
    # OpenCV halves a picture several times faster than it shrinks it by any other step.
    while step % 2 == 0:
        step //= 2
        grey = cv2.resize(grey, (width * step, height * step), interpolation=cv2.INTER_AREA)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def _less(grey: Pixels, greys: int) -> Pixels:
    return cv2.subtract(grey, np.full_like(grey, greys))


def _sheet_edges(small: Pixels, paper: Pixels, ink: Pixels) -> list[SheetEdge]:
    """The outline around the writing. Edges that all run along the picture's frame are a scan's, or a window's."""
    edges = straight_edges(paper)
    slanted = sum(2 * len(points) for line, points in edges if abs(line[:2]).min() > _ALONG_FRAME_SLOPE)
    if slanted < _LONE_EDGE_SHARE * min(paper.shape):
        return []
    # Writing has corners, and clean paper all around it. A ground's grain lacks the one or the other.
    clean = _shrunk(cv2.compare(small, cv2.convertScaleAbs(paper, alpha=_CLEAN_SHARE), cv2.CMP_GE), 4)
    clean = cv2.erode(cv2.blur(clean, (_CLEAN_CELLS, _CLEAN_CELLS)), square(3))
    weights = (
        _shrunk(cv2.cornerMinEigenVal(_shrunk(ink * np.uint8(255), 2), 3), 2).clip(0) * (clean / 255) ** _CLEAN_POWER
    )
    y, x = np.nonzero(weights)
    writing = np.column_stack((4 * x, 4 * y, weights[y, x])).astype(float)
    sides = outline(edges, writing, paper.shape) if len(writing) else []
    least = _LONE_EDGE_SHARE * min(paper.shape) if len(sides) < _CLOSED_SIDES else 0
    return [side for side in sides if np.linalg.norm(side.ends[1] - side.ends[0]) >= least]


def _within(edges: list[SheetEdge], shape: tuple[int, ...], depth: float) -> Pixels:
    """1 for the pixels that lie at least this far inside every edge."""
    inside = np.ones(shape, bool)
    x, y = np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)[:, None]
    for across, down, offset in (edge.line.tolist() for edge in edges):
        inside &= across * x >= depth - offset - down * y
    return inside.view(np.uint8)


def _view(ink: Pixels, edges: list[SheetEdge], sheet_share: float) -> tuple[Floats, Floats] | None:
    """The homography from the flat page to the picture, and the pixels of its rows. None if it needs no squaring."""
    unit, middle = float(np.hypot(*ink.shape)) / 2, (np.array(ink.shape[::-1]) - 1) / 2
    text = rows_of(ink, unit)
    if text is None or (
        len(edges) < _CLOSED_SIDES and (text.share < _MIN_ROW_INK_SHARE or len(text.guides) < _MIN_ROWS)
    ):
        return None
    turn = turning(text.angle)
    level, upright = _guides([(edge.ends - middle) @ turn.T / unit for edge in edges], unit)
    rows, _ = fan_of(np.vstack((text.guides, level)), 0, _ROW_DEVIATION_SLOPE)
    x, y, slopes, errors, lengths = text.guides.T
    rows = rows if len(level) else _or_parallel(text, rows)
    if (
        np.average(abs(slopes - rows.slope_at(x, y)) < _ASTRAY_SLOPE + 2 * errors, weights=lengths)
        < _MIN_AGREEING_SHARE
    ):
        return None
    columns, upright = _columns(text, rows, np.vstack((margins_of(text, middle / unit), upright)))
    leaning = (abs(np.arctan(upright[:, 2]) + np.arctan(rows.slope)) > _LEANING_COLUMNS_SLOPE) @ upright[:, 4]
    off_frame = abs(np.sin(2 * (text.angle + np.arctan(rows.slope)))) / 2
    on_ground = len(edges) > 1 and sheet_share < _MAX_SHEET_SHARE
    needed = leaning > _MIN_MARGIN_SHARE * np.ptp(text.ink[1]) or (
        on_ground and (off_frame > _TURNED_SLOPE or len(edges) > _CLOSED_SIDES)
    )
    if (fanned := _fanned(text, rows)) < 1 and not needed:
        return None
    rows = sharpened(text, rows) if len(level) else _or_parallel(text, sharpened(text, rows))
    if not needed and fanned < _CLEARLY_FANNED_RATIO:
        turned = Fan(float(np.median(rows.slope_at(x, y))), 0)
        if bunching(text, rows) < _SHARPER_RATIO * bunching(text, sharpened(text, turned, parallel=True)):
            return None
    if len(level) == 2:
        # Two edges are more exact than the rows, unless the sheet is torn or printed askew.
        between, _ = fan_of(level, 0, _ROW_DEVIATION_SLOPE)
        drift = abs(between.slope_at(x, y) - rows.slope_at(x, y)).max() * np.ptp(text.ink[0])
        if drift < _ASKEW_LETTERS * text.letter or _SHARPER_RATIO * bunching(text, between) > bunching(text, rows):
            rows = between
    placed = np.vstack((np.column_stack((turn.T * unit, middle)), (0, 0, 1)))
    view = placed @ view_of(rows, columns)
    if abs(text.angle) > np.pi / 4:
        view = view @ np.array([[0, np.sign(text.angle), 0], [-np.sign(text.angle), 0, 0], [0, 0, 1]])
    return view, turn.T @ text.ink * unit + middle[:, None]


def _guides(edges: list[Floats], unit: float) -> tuple[Floats, Floats]:
    """The edges that run with the rows and those that run with the columns, as `fan_of` takes them."""
    found: tuple[list[tuple[float, ...]], ...] = ([], [])
    for ends in edges:
        upright = int(np.ptp(ends, axis=0).argmax())
        start, end = ends[:, ::-1] if upright else ends
        along, aside = end - start
        error = np.hypot(_EDGE_ERROR_SLOPE, _EDGE_ERROR_PIXELS / unit / along)
        found[upright].append((*start, aside / along, error, abs(along)))
    return np.array(found[0], float).reshape(-1, 5), np.array(found[1], float).reshape(-1, 5)


def _columns(text: TextRows, rows: Fan, guides: Floats) -> tuple[Fan, Floats]:
    """The columns' fan and the guides in it. Short margins alone may be chance, and leave the columns square."""
    columns, agreeing = fan_of(guides, -rows.slope, _SHEAR_DEVIATION_SLOPE)
    if guides[agreeing, 4].sum() < _MIN_MARGIN_SHARE * np.ptp(text.ink[1]):
        return Fan(-rows.slope, 0), guides[:0]
    return columns, guides[agreeing]


def _or_parallel(text: TextRows, rows: Fan) -> Fan:
    """The fan, unless more rows run parallel. One long line at its own slant, as a stamp's, can outweigh short ones."""
    x, y, slopes, errors, _ = text.guides.T

    def misses(fan: Fan) -> float:
        return float(np.minimum(((slopes - fan.slope_at(x, y)) / errors / 2) ** 2, 1).sum())

    return min(rows, Fan(float(np.median(slopes)), 0), key=misses)


def _fanned(text: TextRows, rows: Fan) -> float:
    """How far a mere turn would leave the top and the bottom row out of level. Below 1, it is not worth mending."""
    spread = np.ptp(rows.slope_at(*text.guides[:, :2].T))
    return float(
        min(spread / _FANNED_ROWS_SLOPE, spread / 2 * np.ptp(text.ink[0]) / (_FANNED_ROWS_LETTERS * text.letter))
    )


def _is_light_on_dark(small: Pixels, paper: Pixels, writing: Floats) -> bool:
    """Whether the supposed ink is the ground between light letters, and so no darker than what lies around it."""
    x, y = np.rint(writing).astype(np.intp)
    around = cv2.medianBlur(small, 4 * _STROKE_PIXELS + 1)[y, x].astype(int)
    return bool(np.median(around - small[y, x]) < np.median(paper[y, x] - around) / 4)


def _kept(edges: list[SheetEdge], paper: Pixels, ink: Pixels, writing: Floats) -> Pixels:
    """1 for the sheet and 0 for its ground. Paper is not quite straight, so near an edge the pixels decide."""
    kept = _within(edges, paper.shape, _FRINGE_PIXELS)
    if not edges:
        return kept
    written = np.zeros_like(kept)
    x, y = np.rint(writing).astype(np.intp)
    written[y, x] = 1
    written = cv2.dilate(written, square(2 * _RIM_PIXELS))
    kept |= written
    dark = (paper < _GROUND_SHARE * cv2.dilate(paper * kept, square(2 * _RIM_PIXELS))).view(np.uint8)
    dark = cv2.dilate(dark, square(2 * _FRINGE_PIXELS)) & ~_within(edges, paper.shape, _RIM_PIXELS)
    on_paper = _within(edges, paper.shape, 1)
    return (kept & ~dark) | (cv2.dilate(ink & written & on_paper, square(3)) & on_paper)


def _warped(grey: Pixels, step: int, view: Floats, paper: Pixels, kept: Pixels) -> Sheet | None:
    """None if what is kept reaches so far towards the horizon that it would swell out of all proportion."""
    if (points := cv2.findNonZero(kept)) is None:
        return None
    hull = cv2.convexHull(points).reshape(-1, 2)
    corners = (hull[:, None] + np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])).reshape(-1, 2)
    flat = np.column_stack((corners, np.ones(len(corners)))) @ np.linalg.inv(view).T
    if flat[:, 2].max() > _MAX_DEPTH_RATIO * flat[:, 2].min():
        return None
    flat = flat[:, :2] / flat[:, 2:]
    seen, true = (cv2.contourArea(cv2.convexHull(each.astype(np.float32))) for each in (corners, flat))
    zoom = step * (seen / true) ** 0.5
    (left, top), (width, height) = flat.min(axis=0), np.ceil(np.ptp(flat, axis=0) * zoom).astype(int).tolist()
    if width * height > _MAX_GROWTH_RATIO * grey.size:
        return None
    to_small = view @ np.array([[1 / zoom, 0, left], [0, 1 / zoom, top], [0, 0, 1]])
    back = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2], [0, 0, 1]]) @ to_small

    def seen_flat(picture: Pixels, matrix: Floats, how: int, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        return cv2.warpPerspective(
            picture, matrix, (width, height), flags=how | cv2.WARP_INVERSE_MAP, borderMode=border
        )

    sheet = seen_flat(grey, back, cv2.INTER_CUBIC)
    ground = seen_flat(kept, to_small, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT) == 0
    np.copyto(sheet, seen_flat(_spread(paper, kept), to_small, cv2.INTER_LINEAR), where=ground)
    return Sheet(sheet, tuple((back / back[2, 2]).ravel().tolist()))


def _spread(paper: Pixels, kept: Pixels) -> Pixels:
    """Everywhere, the shade of the nearest paper that is kept, so that no edge shows where the ground was."""
    _, nearest = cv2.distanceTransformWithLabels(1 - kept, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return cv2.blur(paper[kept > 0][nearest - 1], (3, 3))
