"""The rows and margins of the writing in a small picture, as lines for `fan_of`."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels
from .vanishing import Floats

_LETTER_CELLS = 4
_SMEAR_CELLS = 17
_RULE_LETTERS = 25
_MIN_ROW_LETTERS = 3
_MIN_ROWS = 6
_MARGIN_SLOPES = np.arange(-0.4, 0.401, 0.004)


class TextRows(NamedTuple):
    """In coordinates that are turned by `angle`, so that the rows run roughly along x."""

    angle: float
    letter: float
    ink: Floats
    lines: Floats


def turning(angle: float) -> Floats:
    return np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def rows_of(ink: Pixels, middle: Floats, unit: float) -> TextRows | None:
    """The rows, whichever way they run."""
    at = np.flatnonzero(ink)
    points = (np.array(np.divmod(at, ink.shape[1])[::-1]) - middle[:, None]) / unit
    blobs = cv2.connectedComponents(ink.view(np.uint8))[1].ravel()[at].astype(np.intp)
    *_, long, thick = _shapes(blobs, points)
    if not (sizes := thick[np.bincount(blobs) > 5]).size:
        return None
    letter = max(3 / unit, float(np.percentile(sizes, 60)))
    # A row that ran on into the rule under it would seem to slope.
    if not (points := points[:, long[blobs] < _RULE_LETTERS * letter]).size:
        return None
    # Blurred until its letters run together, writing makes stripes along its rows.
    blurred = cv2.GaussianBlur(cv2.pyrDown(ink * np.uint8(255)), (0, 0), letter * unit / 4)
    dx, dy = (cv2.Scharr(blurred, cv2.CV_32F, *way) for way in ((1, 0), (0, 1)))
    stripes = float(np.arctan2(-2 * (dx * dy).sum(), (dy * dy).sum() - (dx * dx).sum()) / 2)
    rows = _rows_along(points, stripes, letter)
    return rows if len(rows.lines) >= _MIN_ROWS and rows.ink.size > 0.35 * points.size else None


def _shapes(labels: NDArray[np.intp], points: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each label's middle, slope, length and thickness, from the moments of its points."""
    (x, y), area = points, np.maximum(np.bincount(labels), 1)
    mx, my, xx, yy, xy = (np.bincount(labels, each) / area for each in (x, y, x * x, y * y, x * y))
    xx, yy, xy = xx - mx * mx, yy - my * my, xy - mx * my
    long, thick = (np.sqrt(6 * abs(xx + yy + sign * np.hypot(xx - yy, 2 * xy))) for sign in (1, -1))
    return np.array([mx, my]), np.tan(np.arctan2(2 * xy, xx - yy) / 2), long, thick


def _rows_along(points: Floats, angle: float, letter: float) -> TextRows:
    """Smears the ink along the angle. The ridges that result are rows, if they are slender."""
    points = turning(angle)[:2, :2] @ points
    x, y = ((points - points.min(axis=1)[:, None]) * (_LETTER_CELLS / letter) + _SMEAR_CELLS).astype(np.intp)
    cells = np.zeros((y.max() + _SMEAR_CELLS, x.max() + _SMEAR_CELLS), np.uint8)
    cells[y, x] = 255
    core, around = (cv2.blur(cells, (_SMEAR_CELLS, letters * _LETTER_CELLS - 1)) for letters in (1, 3))
    ridges = core > cv2.convertScaleAbs(around, alpha=1.1).clip(25)
    labels = cv2.connectedComponents(ridges.view(np.uint8), connectivity=4)[1][y, x].astype(np.intp)
    (mx, my), slopes, long, thick = _shapes(labels, points)
    thick = np.maximum(thick, letter)
    is_row = (long > _MIN_ROW_LETTERS * thick) & (thick < _MIN_ROW_LETTERS * letter) & (abs(slopes) < 0.6)
    is_row[0] = False
    left, right = mx.copy(), mx.copy()
    np.minimum.at(left, labels, points[0])
    np.maximum.at(right, labels, points[0])
    lines = np.column_stack((left, my + slopes * (left - mx), right, my + slopes * (right - mx), thick / 5))
    return TextRows(angle, letter, points[:, is_row[labels]], lines[is_row])


def margins_of(rows: TextRows, corner: Floats) -> Floats:
    """The lines on which many rows start or end, with x and y exchanged. The frame, up to `corner`, is no margin."""
    slack, found = 0.3 * rows.letter, []
    for x, y in (rows.lines.T[:2], rows.lines.T[2:4]):
        free = (abs(np.column_stack((x, y)) @ turning(rows.angle)[:2, :2]) < corner - rows.letter).all(axis=1)
        cells = ((x - _MARGIN_SLOPES[:, None] * y + 2) / slack).astype(np.intp)
        cells += (width := np.ptp(cells) + 2) * np.arange(len(cells))[:, None] - cells.min()
        for _ in range(4):
            votes = np.bincount(cells[:, free].ravel(), minlength=2)
            best = (votes[1:] + votes[:-1]).argmax()
            on = free & (abs(cells[best // width] - best - 0.5) < 1)
            if (count := on.sum()) < _MIN_ROWS:
                break
            fit = np.polyfit(y[on], x[on], 1)
            near = (y >= y[on].min()) & (y <= y[on].max()) & (abs(x - np.polyval(fit, y)) < 4 * rows.letter)
            # The ends of ragged rows also fall in line by chance, but then others lie beside the line.
            if count - _MIN_ROWS >= (near & ~on).sum():
                top, bottom = y[on].mean() + np.array([-1, 1]) * min(y[on].std() * 3**0.5, 2 * rows.letter * count)
                found.append((top, np.polyval(fit, top), bottom, np.polyval(fit, bottom), 2 * slack / count**0.5))
            free &= ~near
    return np.array(found, float).reshape(-1, 5)
