"""When a reading cannot be trusted, and when a picture is empty."""

import cv2
import numpy as np

from ..page.pixels import Pixels
from . import preprocess
from .attempt import Attempt

LEAST_CONFIDENCE = 0.75
A_FEW = 12
A_PARAGRAPH = 150
"""`A_FEW` and `A_PARAGRAPH` are counts of characters."""
TOO_DARK = "the scan is black nearly all over, so any text on it cannot be seen; scan it again"
_MAX_UNREAD_SHARE, _MAX_UNREAD_PARAGRAPH_SHARE = 0.2, 0.05
_BLACK_GREY = 40
_LEAST_SCAN_PIXELS = 32
"""A smaller picture is a spacer or a dot."""
ILLUSTRATION_CHARACTERS = 2 * A_PARAGRAPH
_FIGURE_READ_PER_UNREAD = 3
_MAX_BLACK_SHARE, _NOISE_GREYS, _NOISE_CONTRAST_SHARE = 0.8, 20, 0.2
_MAX_DUST_SHARE, _MAX_LINES_PER_PAGE, _MIN_DUST_PIXELS = 0.005, 250, 5
_MAX_DUST_PIXELS = 12


def doubt_of(attempt: Attempt, *, figure: bool = False) -> str | None:
    """Why the reading cannot be trusted, or None.

    Charts and logos always have labels that OCR cannot read, so a figure is doubted only for a paragraph's worth.
    """
    read, unread = attempt.read, attempt.unread
    illustration = attempt.art or attempt.ink.rules
    labels = max(ILLUSTRATION_CHARACTERS, read) if illustration else max(A_PARAGRAPH, read / _FIGURE_READ_PER_UNREAD)
    if figure and unread < labels:
        return None
    allowed = _MAX_UNREAD_PARAGRAPH_SHARE if unread >= A_PARAGRAPH else _MAX_UNREAD_SHARE
    if unread >= A_FEW and unread > allowed * (read + unread):
        return (
            f"OCR could not read about {unread / (read + unread):.0%} of its writing, which may be handwriting, "
            "a poor scan, or a language that needs --lang"
        )
    if read + unread >= A_FEW and attempt.lines and attempt.confidence < LEAST_CONFIDENCE:
        return f"OCR's confidence is only {attempt.confidence:.0%}; try a better scan, or --lang for another language"
    return None


def doubt_of_wordless(grey: Pixels) -> str | None:
    """Why a picture without words may be a failed scan, black or all noise. None for one like a photograph."""
    if max(grey.shape) < _LEAST_SCAN_PIXELS:
        return None
    if np.mean(grey[::4, ::4] < _BLACK_GREY) > _MAX_BLACK_SHARE:
        return TOO_DARK
    # Noise has much contrast from grain to grain, and little from one part of the picture to another.
    parts = cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA)[2:-2, 2:-2]
    grain = float(cv2.absdiff(grey[::3, 2:], grey[::3, :-2]).std()) if grey.shape[1] > 2 else 0
    if grain > _NOISE_GREYS and float(parts.std()) < _NOISE_CONTRAST_SHARE * grain:
        return "the scan shows only noise, which may hide text; scan it again"
    return None


def is_empty(page: Pixels) -> bool:
    """Whether the page has only dust and the shadow of its edge: no component as large as a legible letter."""
    ink = (page <= preprocess.FAINTEST_INK).view(np.uint8)
    if cv2.countNonZero(ink) > _MAX_DUST_SHARE * ink.size:
        return False
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    at_edge = (left == 0) | (top == 0) | (left + width == ink.shape[1]) | (top + height == len(ink))
    legible = np.clip(max(page.shape) / _MAX_LINES_PER_PAGE, _MIN_DUST_PIXELS, _MAX_DUST_PIXELS)
    return not (~at_edge & (np.maximum(width, height) >= legible)).any()
