"""Read many small cuttings as the lines of one picture."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from ..page.pixels import Pixels
from . import hocr, tesseract
from .hocr import SeenWord
from .preprocess import WHITE

_GAP_PIXELS = 24
_MAX_STACK_PIXELS = tesseract.LONGEST_SIDE // 4


def read_strips(strips: Sequence[Pixels], lang: str) -> list[list[SeenWord]]:
    """The words of each strip, in reading order, with boxes in the strip's own pixels."""
    words: list[list[SeenWord]] = []
    while len(words) < len(strips):
        tops = [_GAP_PIXELS]
        for strip in strips[len(words) :]:
            if len(tops) > 1 and tops[-1] + len(strip) > _MAX_STACK_PIXELS:
                break
            tops.append(tops[-1] + len(strip) + _GAP_PIXELS)
        words += _read_stack(strips[len(words) : len(words) + len(tops) - 1], tops, lang)
    return words


def _read_stack(strips: Sequence[Pixels], tops: list[int], lang: str) -> list[list[SeenWord]]:
    stack = np.full((tops[-1], max(strip.shape[1] for strip in strips) + 2 * _GAP_PIXELS), WHITE, np.uint8)
    for strip, top in zip(strips, tops, strict=False):
        stack[top : top + len(strip), _GAP_PIXELS : _GAP_PIXELS + strip.shape[1]] = strip
    words: list[list[SeenWord]] = [[] for _ in strips]
    for line in hocr.parse(tesseract.hocr(stack, lang, tesseract.ONE_BLOCK)).lines:
        index = min(max(bisect_right(tops, (line.box[1] + line.box[3] + _GAP_PIXELS) / 2) - 1, 0), len(strips) - 1)
        words[index] += [word.moved(1, -_GAP_PIXELS, -tops[index]) for word in line.words]
    return words
