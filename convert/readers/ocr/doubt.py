"""When a reading cannot be trusted, and when a picture is empty."""

import cv2
import numpy as np

from . import preprocess
from .attempt import Attempt
from .preprocess import Pixels

LEAST_CONFIDENCE = 0.75
A_FEW = 12
A_PARAGRAPH = 150
"""Both in characters."""
TOO_DARK = "the scan is black nearly all over, so any text on it cannot be seen; scan it again"
_MOST_UNREAD, _MOST_UNREAD_OF_A_LONG_PAGE = 0.2, 0.05
_BLACK = 40


def doubt_of(attempt: Attempt, *, figure: bool = False) -> str | None:
    """Charts and logos always have labels that OCR cannot read, so a figure is doubted only for a paragraph's worth."""
    read, unread = attempt.read, attempt.unread
    illustration = attempt.art or attempt.ink.rules
    if figure and unread < (max(2 * A_PARAGRAPH, read) if illustration else max(A_PARAGRAPH, read / 3)):
        return None
    allowed = _MOST_UNREAD_OF_A_LONG_PAGE if unread >= A_PARAGRAPH else _MOST_UNREAD
    if unread >= A_FEW and unread > allowed * (read + unread):
        return (
            f"OCR could not read about {unread / (read + unread):.0%} of its writing, which may be handwriting, "
            "a poor scan, or a language that needs --lang"
        )
    if read + unread >= A_FEW and attempt.lines and attempt.confidence < LEAST_CONFIDENCE:
        return f"OCR's confidence is only {attempt.confidence:.0%}; try a better scan, or --lang for another language"
    return None


def doubt_of_wordless(grey: Pixels) -> str | None:
    """A photograph may well have no text. A failed scan only seems to."""
    if np.mean(grey[::4, ::4] < _BLACK) > 0.8:
        return TOO_DARK
    # Noise has much contrast from grain to grain, and little from one part of the picture to another.
    parts = cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA)[2:-2, 2:-2]
    grain = float(cv2.absdiff(grey[::3, 2:], grey[::3, :-2]).std()) if grey.shape[1] > 2 else 0
    if grain > 20 and float(parts.std()) < 0.2 * grain:
        return "the scan shows only noise, which may hide text; scan it again"
    return None


def is_empty(page: Pixels) -> bool:
    """Nothing but dust and the shadow of the paper's edge: no blot as large as the smallest legible letter."""
    ink = (page <= preprocess.FAINTEST_INK).view(np.uint8)
    if cv2.countNonZero(ink) > 0.005 * ink.size:
        return False
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    at_edge = (left == 0) | (top == 0) | (left + width == ink.shape[1]) | (top + height == len(ink))
    return not (~at_edge & (np.maximum(width, height) >= np.clip(max(page.shape) / 250, 5, 12))).any()
