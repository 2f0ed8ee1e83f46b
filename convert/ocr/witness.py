"""What Tesseract's reading adds to PP-OCR's: the lines that the detector lost, and the spaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise

from ...contract.page.blocks import Box
from ...text.wording import UNSPACED_SCRIPT
from ..page.geometry import holds_centre, union
from .agreement import spelling
from .attempt import Attempt
from .hocr import SeenLine, SeenWord, letters_in
from .paddle import Paddle
from .spotting import Spot
from .transcribe import transcribe

_SURE_CONFIDENCE, _GOOD_CONFIDENCE, _FEWEST_LETTERS = 0.9, 0.85, 3
_WHOLE_CONFIDENCE, _JOIN_EMS, _SPACE_EMS = 0.93, 0.45, 0.2
_IN_A_NUMBER = re.compile(r"(?<=\d[.,])(?:\d{1,3}(?!\d))|[.,:;)]|(?<=[$€£¥(])")
"""Where a narrow sign leaves a gap that is no space."""
_PAD_LETTERS, _MOST_PLACES = 0.3, 200


def with_lost_lines(attempt: Attempt, witness: Sequence[SeenLine], engine: Paddle, posts: list[Box]) -> list[SeenLine]:
    """The attempt's lines, with what Tesseract was sure of read in Tesseract's own places wherever they lack it."""
    lines, pad = list(attempt.lines), _PAD_LETTERS * attempt.ink.letter
    for run in list(_poorly_read(witness, lines))[:_MOST_PLACES]:
        left, top, right, bottom = area = union(word.box for word in run)
        again = transcribe(engine, attempt.plain, Spot.around(left - pad, top - pad, right + pad, bottom + pad), posts)
        if again and again.confidence >= _GOOD_CONFIDENCE:
            poor = (line for line in lines if line.upright and line.confidence < _GOOD_CONFIDENCE)
            gone = {word for line in poor for word in line.words if _overlaps(word.box, area)}
            kept = ((line, [word for word in line.words if word not in gone]) for line in lines)
            lines = [
                *(line.with_words(own) if len(own) < len(line.words) else line for line, own in kept if own),
                again,
            ]
    return lines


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
    if len(own) > 1 and spelling("".join(each.text for each in own)).lower() == spelling(word.text).lower():
        for before, after in pairwise(own):
            at += len(before.text)
            sure = max(before.confidence, after.confidence) >= _GOOD_CONFIDENCE and not UNSPACED_SCRIPT.search(
                word.text
            )
            if sure and after.box[0] - before.box[2] > _SPACE_EMS * size and not _IN_A_NUMBER.match(word.text, at):
                yield replace(word, text=word.text[start:at], box=(left, word.box[1], before.box[2], word.box[3]))
                start, left = at, after.box[0]
    yield replace(word, text=word.text[start:], box=(left, *word.box[1:]))


def _poorly_read(witness: Sequence[SeenLine], lines: Sequence[SeenLine]) -> Iterator[list[SeenWord]]:
    """Each run of the witness's sure words that no good line touches."""
    good = [line.box for line in lines if line.confidence >= _GOOD_CONFIDENCE and not line.overlay]
    for line in witness:
        near = [box for box in good if box[1] < line.box[3] and line.box[1] < box[3]]
        for lost, words in groupby(line.words if line.upright else (), partial(_is_lost, good=near)):
            if lost and letters_in(run := list(words)) >= _FEWEST_LETTERS:
                yield run


def _is_lost(word: SeenWord, good: Sequence[Box]) -> bool:
    return word.confidence >= _SURE_CONFIDENCE and not any(_overlaps(word.box, box) for box in good)


def _overlaps(one: Box, other: Box) -> bool:
    """Whether they share some width in one row."""
    level = holds_centre((one[0], other[1], one[2], other[3]), one) or holds_centre(
        (other[0], one[1], other[2], one[3]), other
    )
    return level and one[0] < other[2] and other[0] < one[2]
