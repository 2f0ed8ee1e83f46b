"""Read clean English prose from fewer pixels, which is sooner and as good. Tables and poor print need them all."""

import cv2

from . import hocr, tesseract
from .hocr import SeenPage, confidence_of
from .ink import Ink
from .proofread import has_digits, proofread

LANGUAGE = "eng"
_MAX_NEEDED_ZOOM = 0.67
"""Print that needs more is not shrunk: little time would be saved, and thin strokes would be lost."""
_MAX_SHRUNK_SHARE = 0.9
TABLE_RULES = 3
_MAX_NUMBERS_SHARE = 0.15
_NONSENSE_CONFIDENCE, _CLEAN_CONFIDENCE = 0.5, 0.87
"""Under the first, the turn or the script is at fault, and more pixels do not help."""


def read_as_prose(ink: Ink, needs: tuple[float, float], zoom: float) -> SeenPage | None:
    """The reading of a shrunk picture, or None if it needs its full size. `needs` and `zoom` scale the source."""
    across, down = (min(1, need / zoom) for need in needs)
    if needs[0] > _MAX_NEEDED_ZOOM or across > _MAX_SHRUNK_SHARE or len(ink.rules) >= TABLE_RULES:
        return None
    small = cv2.resize(ink.grey, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    seen = hocr.parse(tesseract.hocr(small, LANGUAGE), 1 / across, 1 / down)
    words = [word for line in seen.lines for word in line.words]
    if words and confidence_of(words) < _NONSENSE_CONFIDENCE:
        return seen
    numbers = sum(has_digits([word]) for word in words)
    if confidence_of(words) < _CLEAN_CONFIDENCE or numbers > _MAX_NUMBERS_SHARE * len(words):
        return None
    proofread(seen.lines, ink.grey, ink.letter, LANGUAGE)
    return seen
