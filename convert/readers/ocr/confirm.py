"""Read again each number, and each word of which the leading engine is unsure, until two readings agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ....contract.page.blocks import Box
from ...layout.geometry import union
from .agreement import WordReading, agreed, counterparts, has_number, meaning, respelt, steady, unanimous
from .attempt import Attempt
from .hocr import SeenLine, SeenWord
from .paddle import Paddle
from .preprocess import Pixels, stretched
from .spotting import Spot
from .strips import read_strips
from .transcribe import words_in

_SURE_OF_A_WORD = {True: 0.8, False: 0.9}
"""By whether Tesseract leads. A word that is less sure is read again."""
_SHORT_CHARACTERS, _DISPUTING = 2, 0.8
_PAD_LINES, _REACH_LINES = 0.14, 0.45


@dataclass(frozen=True, slots=True)
class _Look:
    """One way of reading a word again."""

    by_tesseract: bool
    plain: bool
    """From the source itself, and not from the picture that was cleaned for the first reading."""
    height: int = 48
    stretch: float = 1.0
    blur: float = 0.0
    neighbours: int = 0
    """How many words on each side are read with it."""


_TESSERACT = _Look(True, False, 44), _Look(True, True, 36, 1.25, 1.2)
_PADDLE = _Look(False, True, neighbours=1), _Look(False, True, stretch=1.35, blur=1.2, neighbours=1)
_AFTER_PADDLE = _TESSERACT[0], _PADDLE[0], _PADDLE[1], _TESSERACT[1]
_AFTER_TESSERACT = _Look(False, False), _TESSERACT[0], _PADDLE[0], _TESSERACT[1]


@dataclass(slots=True)
class Claim:
    line: SeenLine
    index: int
    word: SeenWord
    readings: list[WordReading]
    """The first is the leading engine's."""
    believed: WordReading | None = None

    @property
    def is_number(self) -> bool:
        return has_number(self.word.text)


def confirm(
    attempt: Attempt, engine: Paddle | None, witness: Sequence[SeenLine] | None = None, *, figure: bool
) -> list[Claim]:
    """Corrects the attempt's words in place, and gives those that stay unconfirmed.

    `witness` is Tesseract's reading of the page, where PP-OCR has led.
    """
    lines = [line for line in attempt.lines if not line.overlay]
    claims = [claim for line in lines for claim in _claims(line, witness, numbers_only=figure or not engine)]
    for look in _TESSERACT if engine is None else _AFTER_TESSERACT if witness is None else _AFTER_PADDLE:
        left = [claim for claim in claims if not agreed(claim.readings)]
        contexts = [_context(claim, attempt.lines, look.neighbours) for claim in left]
        cuttings = [np.hstack([_cutting(attempt, *part, look) for part in parts]) for parts in contexts]
        if engine and not look.by_tesseract:
            seen = [words_in(engine, cutting) for cutting in cuttings]
        else:
            seen = read_strips(cuttings, attempt.setting.lang)
        for claim, parts, words in zip(left, contexts, seen, strict=True):
            asked = [word for line, run in parts for word in line.words[run]]
            claim.readings.append(_readings(asked, words, look.by_tesseract)[asked.index(claim.word)])
    for claim in claims:
        claim.believed = believed = agreed(claim.readings) or (steady if engine else unanimous)(claim.readings)
        if believed and (meaning(believed.text) != meaning(claim.word.text) or _has_other_accents(believed.text, claim.word.text)):
            claim.word.text = believed.text
        elif not believed and engine and not claim.is_number and witness is not None:
            claim.word.text = max(claim.readings, key=lambda each: each.confidence * (not each.by_tesseract)).text
        for other in claim.readings if witness is not None else ():
            claim.word.text = respelt(claim.word.text, other)
        if believed:
            claim.word.confidence = max(claim.word.confidence, _SURE_OF_A_WORD[False])
    DEBUG.extend(claims)
    return [claim for claim in claims if not claim.believed]

DEBUG = []


def _has_other_accents(one: str, other: str) -> bool:
    return len(one) == len(other) and any(a != b and (a + b).isalpha() and not (a + b).isascii() for a, b in zip(one, other, strict=True))


def _context(claim: Claim, lines: list[SeenLine], reach: int) -> list[tuple[SeenLine, slice]]:
    """The words to read with the claim's. One that stands alone in its cell borrows the nearest in its row."""
    line = claim.line
    own = [(line, slice(max(claim.index - reach, 0), claim.index + reach + 1))]
    if not reach or len(line.words) > 1 or len(claim.word.text) > _SHORT_CHARACTERS or not line.upright:
        return own
    row = sorted((each for each in lines if each.upright and each.is_level_with(line.box)), key=lambda each: each.box)
    before = [(each, slice(len(each.words) - 1, len(each.words))) for each in row if each.box[2] <= line.box[0]]
    after = [(each, slice(0, 1)) for each in row if each.box[0] >= line.box[2]]
    return [*before[-1:], *own, *after[:1]]


def _claims(line: SeenLine, witness: Sequence[SeenLine] | None, *, numbers_only: bool) -> Iterator[Claim]:
    led = witness is None
    theirs = _readings(line.words, _level_with(line.box, witness), True) if witness else []
    for index, word in enumerate(line.words):
        others = theirs[index : index + 1]
        word.text = respelt(word.text, others[0]) if others else word.text
        disputed = any(each.confidence >= _DISPUTING and meaning(each.text) != meaning(word.text) for each in others)
        unsure = (disputed or word.confidence < _SURE_OF_A_WORD[led]) and any(map(str.isalpha, word.text))
        if has_number(word.text) or (unsure and not numbers_only):
            yield Claim(line, index, word, [WordReading(word.text, word.confidence, led), *others])


def _readings(words: list[SeenWord], seen: list[SeenWord], by_tesseract: bool) -> list[WordReading]:
    """What another reading of the same stretch has for each of these words."""
    text = " ".join(word.text for word in seen)
    sureness = [word.confidence for word in seen for _ in f"{word.text} "]
    places = counterparts([word.text for word in words], text)
    if len(words) == 1 and not words[0].text.isalpha():
        places = [[place for place, each in enumerate(text) if each != " "]]
    return [
        WordReading("".join(text[at] for at in own), min((sureness[at] for at in own), default=0), by_tesseract)
        for own in places
    ]


def _level_with(box: Box, lines: Sequence[SeenLine]) -> list[SeenWord]:
    near = (word for line in lines if line.box[1] < box[3] and box[1] < line.box[3] for word in line.words)
    inside = (w for w in near if box[1] < (w.box[1] + w.box[3]) / 2 < box[3] and w.box[0] < box[2] and box[0] < w.box[2])
    return sorted(inside, key=lambda word: word.box[0])


def _spot(line: SeenLine, run: slice) -> Spot:
    """These words with the paper around them, where a sign may stand that the leading engine missed."""
    left, top, right, bottom = union(word.box for word in line.words[run])
    if not line.upright:
        pad = _PAD_LINES * (right - left)
        return Spot((left + right) / 2, (top + bottom) / 2, bottom - top + 2 * pad, right - left + 2 * pad, line.degrees or -90)
    if not line.measured:
        top, bottom = line.box[1], line.box[3]
    reach, pad = _REACH_LINES * (bottom - top), _PAD_LINES * (bottom - top)
    others = [word.box for word in (*line.words[: run.start], *line.words[run.stop :])]
    start = max([left - reach, *((box[2] + left) / 2 for box in others if box[0] < left and box[2] < right)])
    end = min([right + reach, *((box[0] + right) / 2 for box in others if box[0] > left and box[2] > right)])
    return Spot.around(start, top - pad, max(end, start + 2), bottom + pad)


def _cutting(attempt: Attempt, line: SeenLine, run: slice, look: _Look) -> Pixels:
    cutting = _spot(line, run).cut(attempt.plain if look.plain else attempt.clean)
    size = max(2, round(cutting.shape[1] * look.stretch * look.height / len(cutting))), look.height
    scaled = cv2.resize(cutting, size, interpolation=cv2.INTER_AREA if len(cutting) > look.height else cv2.INTER_CUBIC)
    return stretched(cv2.GaussianBlur(scaled, (0, 0), look.blur) if look.blur else scaled)
