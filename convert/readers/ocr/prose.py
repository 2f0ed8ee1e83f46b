"""Clean English prose reads as well from fewer pixels, and sooner. Tables, accents and poor print need them all."""

import cv2

from . import hocr, tesseract
from .hocr import SeenPage, confidence_of
from .ink import Ink
from .proofread import has_digits, proofread

LANGUAGE = "eng"
_MOST_NEEDED = 0.67
"""Of the source's width. With less to spare, little time is saved and thin strokes are lost."""
_WORTH_SHRINKING = 0.9
_RULES_OF_A_TABLE = 3
_MOST_NUMBERS = 0.15
_NONSENSE, _CLEAN = 0.5, 0.87
"""Confidences. Under the first the turn or the script is at fault, and more pixels do not help."""


def read_as_prose(ink: Ink, needs: tuple[float, float], zoom: float) -> SeenPage | None:
    """None where the picture must be read as it is. `needs` and `zoom` are both from the source's pixels."""
    across, down = (min(1, need / zoom) for need in needs)
    if needs[0] > _MOST_NEEDED or across > _WORTH_SHRINKING or len(ink.rules) >= _RULES_OF_A_TABLE:
        return None
    small = cv2.resize(ink.grey, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    seen = hocr.parse(tesseract.hocr(small, LANGUAGE), 1 / across, 1 / down)
    words = [word for line in seen.lines for word in line.words]
    if words and confidence_of(words) < _NONSENSE:
        return seen
    if confidence_of(words) < _CLEAN or sum(has_digits([word]) for word in words) > _MOST_NUMBERS * len(words):
        return None
    proofread(seen.lines, ink.grey, ink.letter, LANGUAGE)
    return seen
