"""Tesseract's words beside PP-OCR's, and the spaces that it sees better."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ...contract.page.blocks import Box
from ...text.wording import UNSPACED_SCRIPT
from ..page.geometry import union
from .hocr import SeenLine, SeenWord
from .likeness import spelling

_GOOD_CONFIDENCE = 0.85
_WHOLE_CONFIDENCE, _JOIN_EMS, _SPACE_EMS = 0.93, 0.45, 0.2
_ONE_NUMBER = re.compile(r"\W*\d+(?:[.,]\d{1,3}(?!\d)|\.\d+)*\W*")
_IN_A_NUMBER = re.compile(r"(?<=\d[.,])(?:\d{1,3}(?!\d))|[.,:;)]|(?<=[$€£¥(])")
"""Where a narrow sign leaves a gap that is no space."""


def respace(lines: Sequence[SeenLine], witness: Sequence[SeenLine]) -> None:
    """Parts and joins words as the witness does, where it read the same characters. PP-OCR loses narrow spaces."""
    for line in lines:
        theirs = words_level_with(line.box, witness) if line.upright else []
        line.words = [part for word in line.words for part in _parted(word, theirs, line.size)]
        whole = {word.text: word for word in theirs if word.confidence >= _WHOLE_CONFIDENCE and word.text.isalpha()}
        for at in reversed(range(1, len(line.words))):
            before, word = line.words[at - 1 : at + 1]
            if (text := before.text + word.text) in whole and word.box[0] - before.box[2] < _JOIN_EMS * line.size:
                line.words[at - 1 : at + 1] = [replace(before, text=text, box=union((before.box, word.box)))]


def words_level_with(box: Box, lines: Sequence[SeenLine]) -> list[SeenWord]:
    near = (word for line in lines if line.box[1] < box[3] and box[1] < line.box[3] for word in line.words)
    inside = (word for word in near if word.box[0] < box[2] and box[0] < word.box[2])
    return sorted(
        (word for word in inside if box[1] <= (word.box[1] + word.box[3]) / 2 <= box[3]), key=lambda w: w.box[0]
    )


def _parted(word: SeenWord, theirs: Sequence[SeenWord], size: float) -> Iterator[SeenWord]:
    own = [each for each in theirs if word.box[0] < (each.box[0] + each.box[2]) / 2 < word.box[2]]
    start, left, at = 0, word.box[0], 0
    if (
        len(own) > 1
        and not _ONE_NUMBER.fullmatch(word.text)
        and spelling("".join(each.text for each in own)).lower() == spelling(word.text).lower()
    ):
        for before, after in pairwise(own):
            at += len(before.text)
            sure = max(before.confidence, after.confidence) >= _GOOD_CONFIDENCE and not UNSPACED_SCRIPT.search(
                word.text
            )
            if sure and after.box[0] - before.box[2] > _SPACE_EMS * size and not _IN_A_NUMBER.match(word.text, at):
                yield replace(word, text=word.text[start:at], box=(left, word.box[1], before.box[2], word.box[3]))
                start, left = at, after.box[0]
    yield replace(word, text=word.text[start:], box=(left, *word.box[1:]))
