"""Read again, at full size, the words that a smaller picture may have spoiled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels
from .hocr import SeenLine, SeenWord, confidence_of
from .preprocess import WHITE
from .strips import read_strips

_SURE_CONFIDENCE, _GAPPED_CONFIDENCE = 0.8, 0.93
_SPLIT_CONFIDENCE, _CONFIDENCE_GAIN = 0.85, 0.03
_PAD_PIXELS = 4
_WORD_GAP_LETTERS, _WIDENING_LETTERS = 0.42, 0.3
_HEAD_LETTERS, _TAIL_LETTERS, _TAIL_SIGN_LETTERS = 0.3, 0.6, 1.5
_WORD = re.compile(r"(?:\w|(?<=\d)[.,](?=\d))+")
_DIGIT, _POINT, _BREAK = re.compile(r"\d"), re.compile(r"\d[.,](?=\d)"), re.compile(r"\d[.,]? (?=[.,/:]?\d)")


@dataclass(frozen=True, slots=True)
class _Cutting:
    line: SeenLine
    run: slice
    top: int
    columns: NDArray[np.intp]
    """The picture's column for each of the strip's."""
    strip: Pixels

    def placed(self, word: SeenWord) -> SeenWord:
        left, right = self.columns.take((int(word.box[0]), int(word.box[2])), mode="clip").tolist()
        return SeenWord(word.text, (left, word.box[1] + self.top, right, word.box[3] + self.top), word.confidence)


def proofread(lines: list[SeenLine], grey: Pixels, letter: float, lang: str) -> None:
    """Replaces the suspect words of `lines`, in place, wherever a second reading is better."""
    cuttings = [each for line in lines if line.upright for each in _cuttings(line, grey, letter)]
    readings = read_strips([each.strip for each in cuttings], lang)
    # From the end, so that a run that changes its number of words moves no other.
    for cutting, words in reversed(list(zip(cuttings, readings, strict=True))):
        if _is_better(words, cutting.line.words[cutting.run]):
            cutting.line.words[cutting.run] = map(cutting.placed, words)


def has_digits(words: list[SeenWord]) -> bool:
    return any(_DIGIT.search(word.text) for word in words)


def _is_better(new: list[SeenWord], old: list[SeenWord]) -> bool:
    """Whether the new words should replace the old. Case and punctuation do not count: a whole line shows them better.

    Tesseract is no less sure of a word for a decimal point or a space that it missed, so finding one settles it.
    """
    if _breaks_in_numbers(new) > _breaks_in_numbers(old) and confidence_of(old) >= _SURE_CONFIDENCE:
        return False
    spelt, was = (_WORD.findall(" ".join(word.text for word in words).casefold()) for words in (new, old))
    if found := len(_POINT.findall(" ".join(spelt))) - len(_POINT.findall(" ".join(was))):
        return found > 0 and confidence_of(new) >= _SURE_CONFIDENCE
    if "".join(spelt) == "".join(was) and len(spelt) > len(was):
        kept = {word.text for word in old}
        # Capitals stand far apart within a word too.
        return all(
            word.confidence >= _SPLIT_CONFIDENCE and not word.text[1:].isupper()
            for word in new
            if word.text not in kept
        )
    return spelt != was and confidence_of(new) > confidence_of(old) + _CONFIDENCE_GAIN


def _breaks_in_numbers(words: list[SeenWord]) -> int:
    """How many spaces stand inside numbers. They are suspect, since a narrow 1 leaves a gap as wide as a space."""
    return len(_BREAK.findall(" ".join(word.text for word in words)))


def _cuttings(line: SeenLine, grey: Pixels, letter: float) -> Iterator[_Cutting]:
    """Each run of suspect words, with its gaps widened: tight print runs words together."""
    _, top, _, bottom = map(int, line.box)
    inked = np.flatnonzero(grey[top:bottom].min(axis=0, initial=WHITE) < WHITE // 2)
    steps = np.diff(inked)
    gaps: list[int] = (inked[:-1] + steps // 2)[steps > _WORD_GAP_LETTERS * letter].tolist()
    top, start = max(0, top - _PAD_PIXELS), 0
    for suspect, words in groupby(line.words, lambda word: _is_suspect(word, gaps, letter)):
        run = slice(start, start := start + len(list(words)))
        if suspect:
            columns = np.arange(max(0, _edge(line.words, run.start)), min(grey.shape[1], _edge(line.words, run.stop)))
            numbers = [
                word.box for word in line.words[run] if has_digits([word]) and word.confidence >= _SURE_CONFIDENCE
            ]
            widened = [gap for gap in gaps if not any(left < gap < right for left, _, right, _ in numbers)]
            columns = np.repeat(columns, 1 + int(_WIDENING_LETTERS * letter) * np.isin(columns, widened))
            if len(columns):
                yield _Cutting(line, run, top, columns, grey[top : bottom + _PAD_PIXELS, columns])


def _is_suspect(word: SeenWord, gaps: list[int], letter: float) -> bool:
    if word.confidence < _SURE_CONFIDENCE or has_digits([word]):
        return True
    start = word.box[0] + _HEAD_LETTERS * letter
    end = word.box[2] - (_TAIL_LETTERS if word.text[-1].isalpha() else _TAIL_SIGN_LETTERS) * letter
    return word.confidence < _GAPPED_CONFIDENCE and any(start < gap < end for gap in gaps)


def _edge(words: list[SeenWord], index: int) -> int:
    """The column before this word."""
    if index == 0:
        return int(words[0].box[0]) - _PAD_PIXELS
    if index == len(words):
        return int(words[-1].box[2]) + _PAD_PIXELS
    return int(words[index - 1].box[2] + words[index].box[0]) // 2
