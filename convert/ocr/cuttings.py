"""Cut a word out of its picture, and prepare it in one of several ways for an engine to read again."""

from dataclasses import dataclass
from math import cos, radians, sin

import cv2
import numpy as np

from ..page.geometry import union
from ..page.pixels import Pixels
from .attempt import Attempt
from .hocr import SeenLine, SeenWord
from .preprocess import stretched
from .spotting import Spot

_SHORT_CHARACTERS, _WIDEST_PIXELS = 2, 6000
_PAD_LINES, _REACH_LINES = 0.14, 0.45


@dataclass(frozen=True, slots=True)
class Preparation:
    by_tesseract: bool
    plain: bool = False
    """From the source itself, and not from the picture that was cleaned for the first reading."""
    height: int = 48
    stretch: float = 1.0
    blur: float = 0.0
    neighbours: int = 0
    """How many words on each side are read with it."""


def cut_out(attempt: Attempt, line: SeenLine, index: int, how: Preparation) -> tuple[Pixels, list[SeenWord]]:
    """The word's picture, black on white, and all the words that it shows."""
    parts = _context(attempt.lines, line, index, how.neighbours)
    cuttings = [_prepared(_spot(*part).cut(attempt.plain if how.plain else attempt.clean), how) for part in parts]
    return np.hstack(cuttings), [word for own, run in parts for word in own.words[run]]


def _context(lines: list[SeenLine], line: SeenLine, index: int, reach: int) -> list[tuple[SeenLine, slice]]:
    """A figure that stands alone in its cell borrows the nearest words in its row, since it is hard to read alone."""
    own = [(line, slice(max(index - reach, 0), index + reach + 1))]
    if not reach or len(line.words) > 1 or len(line.words[0].text) > _SHORT_CHARACTERS or not line.upright:
        return own
    row = sorted((each for each in lines if each.upright and each.is_level_with(line.box)), key=lambda each: each.box)
    before = [(each, slice(len(each.words) - 1, len(each.words))) for each in row if each.box[2] <= line.box[0]]
    after = [(each, slice(0, 1)) for each in row if each.box[0] >= line.box[2]]
    return [*before[-1:], *own, *after[:1]]


def _spot(line: SeenLine, run: slice) -> Spot:
    """These words with the paper around them, where a sign may stand that the leading engine missed."""
    left, top, right, bottom = union(word.box for word in line.words[run])
    if line.overlay:
        # The box is that around a slanted rectangle.
        slant = radians(line.degrees)
        length = (right - left + bottom - top) / (abs(cos(slant)) + abs(sin(slant))) - line.size
        return Spot((left + right) / 2, (top + bottom) / 2, length + line.size / 4, line.size * 1.25, line.degrees)
    if not line.upright:
        pad, x, y = 2 * _PAD_LINES * (right - left), (left + right) / 2, (top + bottom) / 2
        return Spot(x, y, bottom - top + pad, right - left + pad, line.degrees or -90)
    if not line.measured:
        top, bottom = line.box[1], line.box[3]
    reach, pad = _REACH_LINES * (bottom - top), _PAD_LINES * (bottom - top)
    others = [word.box for word in (*line.words[: run.start], *line.words[run.stop :])]
    start = max([left - reach, *((box[2] + left) / 2 for box in others if box[0] < left and box[2] < right)])
    end = min([right + reach, *((box[0] + right) / 2 for box in others if box[0] > left and box[2] > right)])
    return Spot.around(start, top - pad, max(end, start + 2), bottom + pad)


def _prepared(cutting: Pixels, how: Preparation) -> Pixels:
    width = min(max(2, round(cutting.shape[1] * how.stretch * how.height / len(cutting))), _WIDEST_PIXELS)
    scaling = cv2.INTER_AREA if len(cutting) > how.height else cv2.INTER_CUBIC
    scaled = cv2.resize(cutting, (width, how.height), interpolation=scaling)
    return stretched(cv2.GaussianBlur(scaled, (0, 0), how.blur) if how.blur else scaled)
