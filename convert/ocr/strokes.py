"""Strokes through words, and blots on numbers. Both engines read past them, and agree on what is left."""

import re

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.pixels import Pixels
from .attempt import Attempt
from .hocr import SeenWord
from .preprocess import WHITE

_WITHOUT_A_BAR = re.compile(r"\W?[A-Za-z\d][A-Za-z\d.,]{2,}\W?")
"""Other scripts join their letters."""
_INSET_LETTERS, _LEAST_LETTERS = 0.35, 1.5
_HEIGHTS = np.linspace(0.35, 0.65, 9)
"""Where in its box the stroke may start and end."""
_INKED_SHARE, _LETTERS_SHARE, _BESIDE_LETTERS = 0.98, (0.15, 0.6), 0.25
_SOLID_GREY, _BLOT_EMS, _BLOT_RATIO = 80, 0.2, 2.2
"""How deep the middle of a blot is in solid ink: by itself, and against the strokes around it."""
_BLOT_REACH_EMS = 0.45


def blotted(attempt: Attempt) -> list[SeenWord]:
    words = ((word, line.size) for line in attempt.lines if line.upright and not line.overlay for word in line.words)
    return [word for word, size in words if re.search(r"\d", word.text) and _has_a_blot(attempt.clean, word.box, size)]


def _has_a_blot(grey: Pixels, box: Box, size: float) -> bool:
    left, top, right, bottom = (max(round(side), 0) for side in box)
    reach = round(_BLOT_REACH_EMS * size)
    solid = grey[top:bottom, max(left - reach, 0) : right + reach] < _SOLID_GREY
    depths = cv2.distanceTransform(np.pad(solid.view(np.uint8), 1), cv2.DIST_L2, 3).max(axis=0)
    return bool(depths.max() > _BLOT_EMS * size and depths.max() > _BLOT_RATIO * np.median(depths[depths > 0]))


def struck_out(attempt: Attempt) -> list[Box]:
    lines = (line for line in attempt.lines if line.upright and not line.overlay and not _is_ruled(line.box, attempt))
    spelt = (word.box for line in lines for word in line.words if _WITHOUT_A_BAR.fullmatch(word.text))
    return [box for box in spelt if _has_a_stroke(attempt.whitened, box, attempt.ink.letter)]


def _is_ruled(line: Box, attempt: Attempt) -> bool:
    """What is typed on a form often sits across its line, which runs on past the words."""
    reach = _LEAST_LETTERS * attempt.ink.letter
    level = (rule for rule in attempt.rules if line[1] < rule[1] < line[3] and rule[0] < line[2] and line[0] < rule[2])
    return any(left < line[0] - reach or line[2] + reach < right for left, _, right, _ in level)


def _has_a_stroke(grey: Pixels, box: Box, letter: float) -> bool:
    """A straight way through its middle is all ink, with strokes and paper on both sides, unlike a rule or a blot."""
    inset = _INSET_LETTERS * letter
    xs = np.arange(max(int(box[0] + inset), 0), min(int(box[2] - inset), grey.shape[1]))
    if len(xs) < _LEAST_LETTERS * letter:
        return False
    ends = box[1] + (box[3] - box[1]) * _HEIGHTS
    if (grey[max(int(ends[0]), 0) : int(ends[-1]) + 2, xs] < WHITE // 2).any(axis=0).mean() < _INKED_SHARE:
        return False
    ys = np.linspace(ends.repeat(len(ends)), np.tile(ends, len(ends)), len(xs), axis=1)

    def inked(ways: np.ndarray) -> np.ndarray:
        return (grey[ways.round().astype(int).clip(0, len(grey) - 1), xs] < WHITE // 2).mean(axis=1)

    whole, beside = ys[inked(ys) >= _INKED_SHARE], _BESIDE_LETTERS * letter
    sides = np.array([inked(whole - beside), inked(whole + beside)])
    return bool(((sides > _LETTERS_SHARE[0]) & (sides < _LETTERS_SHARE[1])).all(axis=0).any())
