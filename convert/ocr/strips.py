"""Read small cuttings, each as one line."""

from collections.abc import Sequence

import numpy as np

from ..page.pixels import Pixels
from . import hocr, tesseract
from .hocr import SeenWord
from .preprocess import WHITE

_MARGIN_PIXELS = 12


def read_strips(strips: Sequence[Pixels], lang: str) -> list[list[SeenWord]]:
    """The words of each strip, in reading order, with boxes in the strip's own pixels."""
    framed = (np.pad(strip, _MARGIN_PIXELS, constant_values=WHITE) for strip in strips)
    pages = (hocr.parse(tesseract.hocr(each, lang, tesseract.ONE_LINE)) for each in framed)
    return [
        [word.moved(1, -_MARGIN_PIXELS, -_MARGIN_PIXELS) for line in page.lines for word in line.words]
        for page in pages
    ]
