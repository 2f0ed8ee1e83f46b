"""Large pale writing behind a scan's print: it is read by itself, and lifted from under the text."""

from dataclasses import replace

import cv2
import numpy as np

from ..page.geometry import holds_centre
from ..page.pixels import Pixels
from .hocr import SeenLine, letters_in
from .paddle import Paddle
from .preprocess import WHITE, square, stretched
from .spotting import spot_lines
from .transcribe import transcribe

_BROAD_LETTERS, _USUAL_LETTERS, _MIN_LETTERS = 0.7, 8, 4
"""The width of its strokes and its height, in heights of the page's letters."""
_PALE_GREYS = (150, 238)
_MIN_PAGE_SHARE, _SURE_CONFIDENCE = 0.002, 0.9


def lift_watermarks(engine: Paddle, clean: Pixels, plain: Pixels, letter: float) -> list[SeenLine]:
    """Reads them in `plain`, where no light has been evened out, and erases them from `clean` in place."""
    pale = _pale_ground(clean, letter)
    if np.mean(pale[::4, ::4] < WHITE) <= _MIN_PAGE_SHARE:
        return []
    dark = stretched(_broad(plain, letter))
    lines = (transcribe(engine, dark, spot, []) for spot in spot_lines(engine, dark, _USUAL_LETTERS * letter))
    sure = (line for line in lines if line and line.confidence > _SURE_CONFIDENCE)
    read = [line for line in sure if letters_in(line.words) > 2 and line.size > _MIN_LETTERS * letter]
    # Only what was read is lifted, since smeared print is broad and pale too.
    for left, top, right, bottom in np.array([line.box for line in read], int).clip(min=0).tolist():
        area = np.s_[top:bottom, left:right]
        clean[area] = cv2.divide(clean[area], pale[area], scale=WHITE)
    return [replace(line, upright=False, overlay=True) for line in read]


def is_a_remnant(line: SeenLine, watermarks: list[SeenLine], letter: float) -> bool:
    """Whether a line was read from what lifting left of a watermark."""
    return line.size > _MIN_LETTERS * letter and any(holds_centre(mark.box, line.box) for mark in watermarks)


def _broad(grey: Pixels, letter: float) -> Pixels:
    """The picture without its print."""
    return cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, square(_BROAD_LETTERS * letter))


def _pale_ground(grey: Pixels, letter: float) -> Pixels:
    """What is broad and pale behind the print, and white elsewhere."""
    broad = _broad(grey, letter)
    near_dark = cv2.erode(broad, square(letter / 2)) < _PALE_GREYS[0]
    return np.where(near_dark | (broad > _PALE_GREYS[1]), np.uint8(WHITE), broad)
