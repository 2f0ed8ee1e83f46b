"""The rows and margins of the writing in a small picture, as guides to its perspective."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels
from .vanishing import Fan, Floats

_MIN_INK_PIXELS, _MIN_LETTER_PIXELS, _MIN_BLOB_PIXELS = 60, 3.0, 6
_LETTER_CELLS, _RULE_LETTERS = 4, 25
_SMEAR_CELLS, _CORE_CELLS, _AROUND_CELLS = 17, 3, 11
_MIN_SMEAR_SHARE, _RIDGE_RATIO = 0.1, 1.1
_MIN_ROW_LETTERS, _MAX_THICK_LETTERS, _MIN_ROW_ASPECT = 3, 3.5, 3
_SURE_ROW_LETTERS = 8
_ROW_ERROR_LETTERS, _LEAST_ERROR_SLOPE = 0.2, 0.002
_MARGIN_SLOPES = np.arange(-0.4, 0.401, 0.004)
_MARGIN_SLACK_LETTERS, _MIN_MARGIN_ROWS, _MOST_MARGINS, _MOST_ENDS = 0.3, 6, 4, 200
_BESIDE_LETTERS, _ROW_PITCH_LETTERS, _FRAME_LETTERS = 4, 4, 1
_MOST_PROFILED_POINTS = 8000
_PROFILE_BLUR, _LONG_ROW_LETTERS = (1, 2, 3, 4, 3, 2, 1), 22
_LONG_ROW_CLIMBS = ((0.3, 4, 4), (0.1, 1, 1))
_SHORT_ROW_CLIMBS = ((0.8, 4, 8), (0.3, 1, 6), (0.1, 1, 2))
"""Each stage's step, in letters across the page's width; the strips that it judges apart; and its most steps."""


@dataclass(frozen=True, slots=True)
class TextRows:
    """In coordinates that are turned by `angle`, so that the rows run roughly along x."""

    angle: float
    letter: float
    """About the height of a small letter."""
    ink: Floats
    """The x and the y of the rows' pixels."""
    ruled: NDArray[np.bool_]
    """Which of those pixels belong to rules. A row that ran on into the rule under it would seem to slope."""
    share: float
    """Of all the ink, how much is in rows."""
    guides: Floats
    """One for each row or rule, as `fan_of` takes them. The weight is the length."""
    ends: Floats
    """The left ends and the right ends of the rows."""
    rules: NDArray[np.bool_]
    """Which of the rows are rules."""


def turning(angle: float) -> Floats:
    """The matrix that brings a line at this angle level."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def rows_of(ink: Pixels, unit: float) -> TextRows | None:
    """The rows, whichever way they run. The origin is the picture's middle, and lengths are in `unit` pixels."""
    at = np.flatnonzero(ink.view(bool))
    if len(at) < _MIN_INK_PIXELS:
        return None
    points = np.array(np.divmod(at, ink.shape[1])[::-1], float) - (np.array(ink.shape[::-1])[:, None] - 1) / 2
    labels = cv2.connectedComponents(ink)[1].ravel()[at].astype(np.intp)
    area, _, _, long, thick = _shapes(labels, points)
    if not (area >= _MIN_BLOB_PIXELS).any():
        return None
    letter = max(_MIN_LETTER_PIXELS, float(np.percentile(thick[area >= _MIN_BLOB_PIXELS], 60)))
    angle = _direction(ink, letter)
    along = partial(_rows_along, points / unit, (long > _RULE_LETTERS * letter)[labels])
    tried = [along(angle, letter / unit)]
    if _reach(tried[0]) < _SURE_ROW_LETTERS:
        # Faint or dotted print falls into pieces that are smaller than its letters, and columns make stripes too.
        tried.append(along(_direction(ink, 2 * letter), 2 * letter / unit))
        tried.append(along(angle - np.copysign(np.pi / 2, angle), letter / unit))
    best = max(tried, key=_reach)
    return best if _reach(best) > _MIN_ROW_LETTERS else None


def _reach(rows: TextRows) -> float:
    """The length in letters of the row that a pixel of ink is in, on average. Ink in no row counts as 0."""
    lengths = rows.guides[:, 4]
    return rows.share * float(lengths @ lengths / lengths.sum()) / rows.letter if len(lengths) else 0.0


def _shapes(labels: NDArray[np.intp], points: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Each label's area, middle, angle, length and thickness, from the moments of its points."""
    x, y = points
    area = np.bincount(labels).astype(float)
    mx, my, xx, yy, xy = (np.bincount(labels, each) / np.maximum(area, 1) for each in (x, y, x * x, y * y, x * y))
    xx, yy, xy = xx - mx * mx, yy - my * my, xy - mx * my
    mean, apart = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    long, thick = (np.sqrt(12 * np.maximum(mean + sign * apart, 0)) for sign in (1, -1))
    return area, np.array([mx, my]), np.arctan2(2 * xy, xx - yy) / 2, long, thick


def _direction(ink: Pixels, letter: float) -> float:
    """The angle of the stripes that writing makes when it is blurred until its letters run together."""
    step = max(1, round(letter / 2))
    coarse = cv2.resize(ink * np.uint8(255), None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    blurred = cv2.GaussianBlur(coarse.astype(np.float32), (0, 0), 0.5 * letter / step)
    dx, dy = (cv2.Scharr(blurred, cv2.CV_32F, *way) for way in ((1, 0), (0, 1)))
    return float(np.arctan2(-2 * (dx * dy).sum(), (dy * dy).sum() - (dx * dx).sum()) / 2)


def _rows_along(points: Floats, ruled: NDArray[np.bool_], angle: float, letter: float) -> TextRows:
    """Smears the ink along the angle. The ridges that result are rows, if they are slender."""
    points = turning(angle) @ points
    x, y = ((points - points.min(axis=1)[:, None]) * (_LETTER_CELLS / letter) + _SMEAR_CELLS).astype(np.intp)
    if ruled.any():
        y[ruled] += y.max() + _SMEAR_CELLS - y[ruled].min()
    cells = np.zeros((y.max() + _SMEAR_CELLS, x.max() + _SMEAR_CELLS), np.uint8)
    cells[y, x] = 255
    core, around = (cv2.blur(cells, (_SMEAR_CELLS, tall)) for tall in (_CORE_CELLS, _AROUND_CELLS))
    ridges = core > cv2.max(cv2.convertScaleAbs(around, alpha=_RIDGE_RATIO), np.full_like(core, 255 * _MIN_SMEAR_SHARE))
    labels = cv2.connectedComponents(ridges.view(np.uint8), connectivity=4)[1][y, x].astype(np.intp)
    _, middles, angles, long, thick = _shapes(labels, points)
    is_row = (long > np.maximum(_MIN_ROW_LETTERS * letter, _MIN_ROW_ASPECT * thick)) & (abs(angles) < np.pi / 6)
    is_row &= thick < _MAX_THICK_LETTERS * letter
    is_row[0] = False
    reach = np.array([np.full(len(long), np.inf), np.full(len(long), -np.inf)])
    np.minimum.at(reach[0], labels, points[0])
    np.maximum.at(reach[1], labels, points[0])
    reach, middles, slopes, long = reach[:, is_row], middles[:, is_row], np.tan(angles[is_row]), long[is_row]
    errors = np.hypot(_ROW_ERROR_LETTERS * np.maximum(thick[is_row], letter) / long, _LEAST_ERROR_SLOPE)
    ends = np.stack((reach, middles[1] + slopes * (reach - middles[0])), axis=1)
    kept, rules = is_row[labels], np.bincount(labels, ruled)[is_row] > 0
    guides = np.column_stack((*middles, slopes, errors, long))
    return TextRows(angle, letter, points[:, kept], ruled[kept], float(kept.mean()), guides, ends, rules)


def margins_of(rows: TextRows, frame: Floats) -> Floats:
    """The lines on which many rows start or end, as guides with x and y exchanged.

    `frame` is half the picture's width and height. Rows that it cuts off end in line too, and make no margin.
    """
    slack, found = _MARGIN_SLACK_LETTERS * rows.letter, []
    longest = np.argsort(-rows.guides[:, 4], kind="stable")[:_MOST_ENDS]
    kinds = [rows.ends[:, :, longest[rows.rules[longest] == rules]] for rules in (False, True)]
    for ends, (x, y) in ((kind, side) for kind in kinds for side in kind):
        free = (frame - _FRAME_LETTERS * rows.letter > abs(turning(rows.angle).T @ (x, y)).T).all(axis=1)
        for _ in range(_MOST_MARGINS):
            if free.sum() < _MIN_MARGIN_ROWS:
                break
            on = np.flatnonzero(free)[_most_in_line(x[free], y[free], slack)]
            if len(on) < _MIN_MARGIN_ROWS or (span := float(y[on].std()) * 12**0.5) < _MIN_MARGIN_ROWS * rows.letter:
                break
            lean, offset = np.polyfit(y[on], x[on], 1)
            line, alongside = lean * y + offset, (y >= y[on].min()) & (y <= y[on].max())
            near = alongside & (abs(x - line) < _BESIDE_LETTERS * rows.letter)
            crossing = alongside & (ends[0, 0] < line - 2 * slack) & (ends[1, 0] > line + 2 * slack)
            # The ends of ragged rows also fall in line by chance, but then others lie beside the line or cross it.
            if len(on) - _MIN_MARGIN_ROWS >= (near | crossing).sum() - len(on):
                error = np.hypot(2 * slack / span / len(on) ** 0.5, _LEAST_ERROR_SLOPE)
                found.append((0, offset, lean, error, min(span, _ROW_PITCH_LETTERS * rows.letter * len(on))))
            free &= ~near
    return np.array(found, float).reshape(-1, 5)


def _most_in_line(x: Floats, y: Floats, slack: float) -> NDArray[np.bool_]:
    """The largest set of the points that lie within `slack` of one nearly upright line."""
    offsets = (x - _MARGIN_SLOPES[:, None] * y) / slack
    cells = (offsets - offsets.min()).astype(np.intp)
    width = int(cells.max()) + 2
    votes = np.bincount((cells + width * np.arange(len(cells))[:, None]).ravel(), minlength=width * len(cells))
    slope, cell = divmod(int((votes[1:] + votes[:-1]).argmax()), width)
    return (cells[slope] == cell) | (cells[slope] == cell + 1)


def bunching(rows: TextRows, fan: Fan, strips: int = 1) -> float:
    """How tightly the ink bunches along the fan's lines, in upright strips of the page that are judged apart."""
    every = len(rows.ruled) // _MOST_PROFILED_POINTS + 1
    (x, y), ruled = rows.ink[:, ::every], rows.ruled[::every]
    strip = ((x - x.min()) * (0.999 * strips / np.ptp(x))).astype(np.intp) + strips * ruled
    # Measured at the ink's own middle, so that no fan gains by shrinking the page.
    crossing = fan.crossing(x, y) * (1 + fan.spread * x.mean()) * (2 * _LETTER_CELLS / rows.letter)
    cells = (crossing - crossing.min()).astype(np.intp)
    counts = np.convolve(np.bincount(cells + strip * (cells.max() + len(_PROFILE_BLUR))), _PROFILE_BLUR)
    return float(counts @ counts)


def sharpened(rows: TextRows, fan: Fan, *, parallel: bool = False) -> Fan:
    """The fan near this one along which the ink bunches most tightly.

    A short row's own slope is too rough to lead across the page, from a label to its amount. Long rows need no such
    help, and with it the unrelated lines of two columns would be brought level.
    """
    wide, tall = np.maximum(np.ptp(rows.ink, axis=1), _MIN_ROW_LETTERS * rows.letter).tolist()
    middle, short = float(rows.ink[1].mean()), np.median(rows.guides[:, 4]) < _LONG_ROW_LETTERS * rows.letter
    for letters, strips, most in _SHORT_ROW_CLIMBS if short else _LONG_ROW_CLIMBS:
        turn, best = letters * rows.letter / wide, bunching(rows, fan, strips)
        moves = [(turn, 0.0)] if parallel else [(turn, 0.0), (-2 * turn * middle / tall, 2 * turn / tall)]
        for _ in range(most):
            tried = [Fan(fan.slope + way * by, fan.spread + way * wider) for by, wider in moves for way in (1, -1)]
            scores = [bunching(rows, each, strips) for each in tried]
            if max(scores) <= best:
                break
            fan, best = tried[int(np.argmax(scores))], max(scores)
    return fan
