"""Which engine leads on a picture, by what Tesseract's first reading shows of it."""

import re
from itertools import pairwise
from math import inf

import numpy as np

from ...contract.page.blocks import Box
from ..page.geometry import holds_centre, merged
from .attempt import CREDIBLE, SURE, Attempt
from .hocr import SeenLine
from .ink import Ink
from .loose_ink import bullets
from .paddle import Paddle
from .recognise import Recognition
from .tick_boxes import tick_boxes

_PROSE_CONFIDENCE, _PROSE_SHARE, _PROSE_LINE_WORDS = 0.85, 0.7, 5
_LONE_AMOUNTS, _CAPTION_LINES, _CELL_GAP_LETTERS, _MAX_SPACE_LETTERS = 4, 6, 3, 4
_SIDE_PERCENTILE, _GUTTER_SHARE = 20, 0.3
_LABEL_LETTERS = 2.5
_BOX_LETTERS = 1.2
_WORDS_BESIDE = 12
_MARKED_LINES, _MARKER_CHARACTERS, _MARKER_GAP_RATIO = 2, 3, 1.3
_KNOWN_LETTERS_SHARE = 0.98
_AMOUNT = re.compile(r"\d[\d.,]\d[)%]?$")
_FOR_TESSERACT_ALONE = ("frk", "frak", "_vert")


def paddle_leads(first: Recognition, attempt: Attempt, engine: Paddle) -> bool:
    """It is the better on all but clean prose, where it knows the script."""
    if first.language or any(name in attempt.setting.lang for name in _FOR_TESSERACT_ALONE):
        return False
    letters = [each for word in attempt.words for each in word.text if each.isalpha() and not each.isascii()]
    if sum(each not in engine.letters for each in letters) > (1 - _KNOWN_LETTERS_SHARE) * attempt.read:
        return False
    if first.doubt or _has_amounts(attempt):
        return True
    if first.figure:
        return False
    if attempt.confidence < _PROSE_CONFIDENCE or attempt.setting.lang.startswith(("chi", "jpn")):
        return True
    if not (long := _prose_of(attempt)):
        return not attempt.art or len(attempt.lines) > _CAPTION_LINES
    return _has_gutter(long, attempt.ink) or _has_more_than_prose(attempt, long)


def _has_more_than_prose(attempt: Attempt, prose: list[SeenLine]) -> bool:
    """Whether it has a list, tick boxes, blanks or cells. A drawing's strokes and labels are none of these."""
    ink, drawings = attempt.ink, [*attempt.art, *drawings_among_prose(attempt)]
    lines = [line for line in attempt.lines if not any(holds_centre(area, line.box) for area in drawings)]
    pieces = ink.boxes[ink.owners(drawings) < 0]
    large = pieces[pieces[:, 3] - pieces[:, 1] > _BOX_LETTERS * ink.letter]
    marks = max(_lines_with_marks(attempt, lines), len(bullets(ink.grey, pieces, ink.letter)))
    boxes = tick_boxes(ink.grey, large, ink.letter)
    return marks >= _MARKED_LINES or bool(boxes) or _beside_prose(lines, prose) >= _WORDS_BESIDE


def _beside_prose(lines: list[SeenLine], prose: list[SeenLine]) -> int:
    """How many sure words stand apart from a line of prose and level with it, as in a table with one wordy column."""
    others = (line for line in lines if line not in prose and any(each.is_level_with(line.box) for each in prose))
    return sum(word.confidence >= SURE and len(word.text) > 2 for line in others for word in line.words)


def _lines_with_marks(attempt: Attempt, lines: list[SeenLine]) -> int:
    """How many have a bullet, a list's number or a blank to fill in. Tesseract makes letters of these, or nothing."""
    letter, loose = attempt.ink.letter, [box for box, _ in attempt.unclaimed()]

    def is_marked(line: SeenLine) -> bool:
        left, _, right, bottom = line.box
        first, *gaps = (after.box[0] - before.box[2] for before, after in pairwise(line.words))
        apart = len(line.words[0].text) <= _MARKER_CHARACTERS and first > _MARKER_GAP_RATIO * max(gaps)
        before = (box for box in loose if letter / 2 < left - box[2] < _MAX_SPACE_LETTERS * letter)
        under = (rule for rule in attempt.rules if rule[1] == rule[3] and abs(rule[1] - bottom) < letter / 2)
        return apart or any(map(line.is_level_with, before)) or any(a < right and left < b for a, _, b, _ in under)

    # The first line may be a running head.
    return sum(is_marked(line) for line in lines[1:] if len(line.words) > 2 and line.confidence >= CREDIBLE)


def _prose_of(attempt: Attempt) -> list[SeenLine]:
    """Its lines of prose, if they are most of it."""
    long = [line for line in attempt.lines if _is_prose(line, attempt.ink.letter)]
    return long if sum(len(line.words) for line in long) >= _PROSE_SHARE * len(attempt.words) else []


def drawings_among_prose(attempt: Attempt) -> list[Box]:
    """Each group of lines and outlines on a page of prose, with its labels' room, unless it holds prose or amounts."""
    ink, prose = attempt.ink, _prose_of(attempt)
    strokes = np.array([*ink.rules, *ink.drawings]).reshape(-1, 4) + _LABEL_LETTERS * ink.letter * np.array(
        (-1, -1, 1, 1)
    )
    if not prose or not len(strokes) or _has_amounts(attempt):
        return []
    areas = []
    for top, bottom in merged(strokes[:, 1::2].tolist()):
        own = strokes[(strokes[:, 1] >= top) & (strokes[:, 3] <= bottom)]
        area = (own[:, 0].min(), top, own[:, 2].max(), bottom)
        if len(own) > 1 and sum(holds_centre(area, line.box) for line in prose) <= _CAPTION_LINES:
            areas.append(area)
    return areas


def _has_amounts(attempt: Attempt) -> bool:
    return sum(_lone_amounts(line, attempt.ink.letter) for line in attempt.lines) >= _LONE_AMOUNTS


def _is_prose(line: SeenLine, letter: float) -> bool:
    gaps = (after.box[0] - before.box[2] for before, after in pairwise(line.words))
    return len(line.words) >= _PROSE_LINE_WORDS and max(gaps) < _MAX_SPACE_LETTERS * letter


def _has_gutter(lines: list[SeenLine], ink: Ink) -> bool:
    """Whether the writing stands in columns, which Tesseract may read across."""
    boxes = ink.boxes[ink.writing & (ink.owners(line.box for line in lines) >= 0)]
    if len(lines) <= _CAPTION_LINES or not len(boxes):
        return False
    starts, ends = (np.bincount(boxes[:, side], minlength=ink.grey.shape[1] + 1) for side in (0, 2))
    left, right = np.percentile(boxes[:, 0], (_SIDE_PERCENTILE, 100 - _SIDE_PERCENTILE)).astype(int)
    crossed = np.convolve(np.cumsum(starts - ends), np.ones(int(ink.letter) | 1), "same")[left : right + 1]
    return bool(crossed.min() < _GUTTER_SHARE * np.median(crossed))


def _lone_amounts(line: SeenLine, letter: float) -> int:
    """How many numbers of several figures stand as a table's do: at the end of a line, or before a wide gap."""
    starts = [*(word.box[0] for word in line.words[1:]), inf]
    amounts = ((word, start) for word, start in zip(line.words, starts, strict=True) if _AMOUNT.search(word.text))
    return sum(start - word.box[2] > _CELL_GAP_LETTERS * letter for word, start in amounts)
