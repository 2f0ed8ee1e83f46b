"""Where PP-OCR's detector has lost a line or run two together, Tesseract's reading shows where to look again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from ...contract.page.blocks import Box
from ..page.geometry import holds_centre, union
from .attempt import Attempt
from .hocr import SeenLine, SeenWord, letters_in
from .paddle import Paddle
from .spotting import Spot
from .transcribe import transcribe

_SURE_CONFIDENCE, _GOOD_CONFIDENCE, _FEWEST_LETTERS = 0.9, 0.85, 3
_WHOLE_CONFIDENCE, _JOIN_EMS = 0.93, 0.45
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


def join_parted_words(lines: Sequence[SeenLine], witness: Sequence[SeenLine]) -> None:
    """Makes one word of two that stand close, where the witness is sure of it. A narrow letter leaves a gap."""
    sure = {word.text: word for line in witness for word in line.words if word.confidence >= _WHOLE_CONFIDENCE}
    for line in lines:
        for at in reversed(range(1, len(line.words))):
            before, word = line.words[at - 1 : at + 1]
            close = word.box[0] - before.box[2] < _JOIN_EMS * line.size
            whole = sure.get(before.text + word.text)
            if close and whole and whole.text.isalpha() and _overlaps(whole.box, word.box):
                line.words[at - 1 : at + 1] = [replace(before, text=whole.text, box=union((before.box, word.box)))]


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
