"""What becomes of Tesseract's reading: PP-OCR takes the lead where it reads better, and each confirms the other."""

import copy
from dataclasses import replace

import numpy as np

from . import preprocess
from .agreement import has_number
from .attempt import Attempt
from .confirm import confirm
from .doubt import doubt_of
from .gaps import mark_gaps
from .hocr import SeenLine
from .ink import Ink
from .paddle import Paddle
from .prose import TABLE_RULES
from .recognise import Recognition
from .survey import surveyed

_PROSE_CONFIDENCE, _PROSE_SHARE, _PROSE_LINE_WORDS = 0.88, 0.6, 5
_LONE_NUMBERS, _FEW_LINES, _CELL_GAP_LETTERS = 4, 6, 3
_SIDE_PERCENTILE, _GUTTER_SHARE = 10, 0.35
_KNOWN_LETTERS_SHARE = 0.98
_LEADING_CONFIDENCE, _LEADING_READ_SHARE = 0.75, 0.8
_FOR_TESSERACT_ALONE = ("frk", "frak", "_vert")


@preprocess.memory_errors()
def second_opinion(first: Recognition, engine: Paddle | None) -> Recognition:
    """The reading with its numbers confirmed, and a mark wherever writing was seen and not read."""
    assert first.attempt
    if engine and _paddle_may_lead(first, first.attempt, engine):
        attempt = surveyed(first.attempt, engine)
        if attempt.confidence >= _LEADING_CONFIDENCE and attempt.read >= _LEADING_READ_SHARE * first.attempt.read:
            claims = confirm(attempt, engine, first.attempt.lines, figure=first.figure)
            attempt.revise(attempt.lines)
            read = replace(first, attempt=attempt, doubt=doubt_of(attempt, figure=first.figure), unread=attempt.unread)
            return replace(read, gaps=mark_gaps(attempt, claims, figure=first.figure))
    attempt = copy.copy(first.attempt)
    attempt.lines = copy.deepcopy(attempt.lines)
    claims = [] if first.doubt else confirm(attempt, engine, figure=first.figure)
    return replace(first, attempt=attempt, gaps=mark_gaps(attempt, claims, figure=first.figure))


def _paddle_may_lead(first: Recognition, attempt: Attempt, engine: Paddle) -> bool:
    """It is the better on all but clean prose, where it knows the script."""
    if any(name in attempt.setting.lang for name in _FOR_TESSERACT_ALONE) or first.language:
        return False
    letters = [each for word in attempt.words for each in word.text if each.isalpha() and not each.isascii()]
    if sum(each not in engine.letters for each in letters) > (1 - _KNOWN_LETTERS_SHARE) * attempt.read:
        return False
    if first.doubt or sum(_lone_numbers(line, attempt.ink.letter) for line in attempt.lines) >= _LONE_NUMBERS:
        return True
    if first.figure:
        return False
    if attempt.confidence < _PROSE_CONFIDENCE or attempt.setting.lang.startswith(("chi", "jpn")):
        return True
    prose = sum(len(line.words) >= _PROSE_LINE_WORDS for line in attempt.lines)
    return prose < _PROSE_SHARE * len(attempt.lines) or len(attempt.rules) > TABLE_RULES or _has_gutter(attempt.ink)


def _has_gutter(ink: Ink) -> bool:
    """Whether the writing stands in columns, which Tesseract may read across."""
    boxes = ink.boxes[ink.writing]
    if not len(boxes):
        return False
    starts, ends = (np.bincount(boxes[:, side], minlength=ink.grey.shape[1] + 1) for side in (0, 2))
    left, right = np.percentile(boxes[:, 0], (_SIDE_PERCENTILE, 100 - _SIDE_PERCENTILE)).astype(int)
    crossed = np.convolve(np.cumsum(starts - ends), np.ones(int(ink.letter) | 1), "same")[left : right + 1]
    return bool(crossed.min() < _GUTTER_SHARE * np.median(crossed))


def _lone_numbers(line: SeenLine, letter: float) -> int:
    """How many numbers stand as a table's do: at the end of a line, or before a wide gap."""
    starts = [*(word.box[0] for word in line.words[1:]), None]
    return sum(
        has_number(word.text) and (start - word.box[2] > _CELL_GAP_LETTERS * letter if start else len(line.words) < _PROSE_LINE_WORDS or word.text[-1].isdigit())
        for word, start in zip(line.words, starts, strict=True)
    )
