"""Read again each number, each rare word and each that the leading engine doubts, until two readings agree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np
from rapidfuzz import fuzz

from ...contract.page.blocks import Box
from ...contract.page.findings import UNREADABLE
from ..page.pixels import Pixels
from . import agreement
from .attempt import Attempt
from .cuttings import Preparation, cut_out
from .decimals import LOST_POINT, join_parted_amounts, usual_point, with_point
from .fractions import set_out
from .hocr import SeenLine, SeenWord, join, letters_in
from .lexicon import is_ordinary, is_rare
from .likeness import WordReading, counterparts, has_number, meaning, respelt
from .paddle import Paddle
from .preprocess import resized
from .strips import read_strips
from .transcribe import words_in
from .witness import words_level_with

_SURE_OF_A_WORD, _DISPUTING_CONFIDENCE = 0.9, 0.8
_SURE_OF_TESSERACTS_WORD, GUESS_CONFIDENCE = 0.8, 0.55
_TESSERACT = Preparation(True, height=44), Preparation(True, plain=True, height=60, stretch=1.3)
_PADDLE = Preparation(False, plain=True, neighbours=1), Preparation(False, True, stretch=1.35, blur=1.2, neighbours=1)
_LAST = Preparation(True, plain=True, height=36, stretch=1.25, blur=1.2), Preparation(True, True, neighbours=1)
_AFTER_PADDLE = _TESSERACT[1], _PADDLE[0], _TESSERACT[0], _PADDLE[1], *_LAST
_AFTER_TESSERACT = Preparation(False), _TESSERACT[1], _PADDLE[0], _TESSERACT[0], *_LAST
_LIKELY_CONFIDENCE, _READINGS_OF_A_WORD = 0.8, 3
_CELL_WORDS, _SAMPLED_WORDS, _BORNE_OUT_SHARE, _ALIKE_PERCENT = 3, 24, 0.3, 75
_FOR_FRACTIONS, _FRACTION_CHARACTERS = Preparation(False, height=72), 5
_SLASH, _OLD_STYLE_ONES = re.compile(" ?/ ?"), str.maketrans("IJTl|", "11111")
_TAIL_LETTERS = 0.25
_HOPELESS_WORDS = 12
"""With more unconfirmed than this and than half of its words, more readings would not save a page."""
_STAMP_RATIO = 2
_CAPITAL_LETTERS = 1.7
_BAR = "|"
"""What Tesseract makes of the word I in a sans face."""
_TRACES = re.compile(r"^[|_]+|[|_—]+$")
"""What it makes of the rules around a word."""
_BROKEN = re.compile(r"[a-z]+-")
_FIGURES = re.compile(r"\d(?:.*\d)?")
_NO_PLAIN_WORD = re.compile(r"[\d%¥/¼-¾]")
_FRACTION = re.compile(r"\W?(?:\d+ )?([1-9]\d?)/([1-9]\d?)\W{0,2}")


@dataclass(slots=True, eq=False)
class Claim:
    line: SeenLine
    index: int
    word: SeenWord
    readings: list[WordReading]
    """The first is the leading engine's."""
    lang: str
    underlined: bool
    """The cleaned picture has lost the tails of its letters with the line, and both engines would read a for g."""

    @property
    def is_a_value(self) -> bool:
        """A number, a name, a code or a unit: no sense of words would show that it was misread."""
        text, first = self.word.text, self.readings[0].text
        named = first.istitle() and is_rare(first, self.lang)
        return has_number(text) or is_rare(text, self.lang) or named or UNREADABLE in first


def confirm(
    attempt: Attempt, engine: Paddle | None, witness: Sequence[SeenLine] | None = None, *, figure: bool
) -> list[Claim]:
    """Corrects the attempt's words in place, and gives those that stay unconfirmed.

    `witness` is Tesseract's reading of the page, where PP-OCR has led.
    """
    join_parted_amounts(attempt.lines, attempt.ink.letter)
    point = usual_point(word.text for word in attempt.words)
    halves = _halves_of_ordinary_words(attempt)
    claims = [
        claim
        for line in attempt.lines
        for claim in _claims(line, witness, attempt)
        if claim.word not in halves and (not line.overlay or has_number(claim.word.text))
    ]
    fractions = _read_fractions(attempt, claims, engine)
    claims = [
        each for each in claims if each not in fractions and _is_open(each, figure=figure, two_engines=bool(engine))
    ]
    ways = _TESSERACT if engine is None else _AFTER_TESSERACT if witness is None else _AFTER_PADDLE
    for done, how in enumerate(ways):
        left = [claim for claim in claims if _is_worth_reading(claim)]
        if done > 1 and len(left) > max(_HOPELESS_WORDS, len(attempt.words) / 2):
            break
        plain = replace(how, plain=True)
        cuttings = [cut_out(attempt, each.line, each.index, plain if each.underlined else how) for each in left]
        seen = _read([picture for picture, _ in cuttings], None if how.by_tesseract else engine, attempt)
        for claim, (_, shown), words in zip(left, cuttings, seen, strict=True):
            claim.readings.append(_readings(shown, words, how.by_tesseract)[shown.index(claim.word)])
    for claim in claims:
        if engine and has_number(claim.word.text) and len(claim.readings) > len(ways) and _is_worth_reading(claim):
            claim.readings += _figures_alone(attempt, claim, engine)
    unconfirmed = [claim for claim, confirmed in fractions.items() if not confirmed]
    for claim in claims:
        text, confirmed = agreement.settled(claim.readings, claim.lang)
        if LOST_POINT in claim.word.text and not usual_point([text]):
            text, confirmed = claim.word.text, False
        text = with_point(text, point, (each.text for each in claim.readings))
        if text in (_BAR, "1", "l") and _is_the_word_i(claim, attempt.ink.letter):
            text, confirmed = "I", True
        claim.word.text = text.replace(LOST_POINT, " ") or UNREADABLE
        if confirmed:
            claim.word.confidence = max(claim.word.confidence, _SURE_OF_A_WORD)
        else:
            unconfirmed.append(claim)
    return unconfirmed


def _halves_of_ordinary_words(attempt: Attempt) -> set[SeenWord]:
    """Of those that a hyphen breaks at a line's end. Each half alone would be a rare word."""
    ends = ((line.words[-1], following.words[0]) for line, following in pairwise(attempt.lines))
    broken = (
        (head, tail)
        for head, tail in ends
        if _BROKEN.fullmatch(head.text) and min(head.confidence, tail.confidence) >= _SURE_OF_TESSERACTS_WORD
    )
    whole = (pair for pair in broken if is_ordinary(pair[0].text[:-1] + pair[1].text, attempt.setting.lang))
    return {half for pair in whole for half in pair}


def is_borne_out(attempt: Attempt) -> bool:
    """Whether Tesseract reads a fair part of PP-OCR's words alike. That engine makes sure words of any scribble."""
    places = [
        (line, index) for line in attempt.lines for index, word in enumerate(line.words) if letters_in([word]) > 1
    ]
    sample = places[:: len(places) // _SAMPLED_WORDS + 1]
    seen = _read([cut_out(attempt, *place, _TESSERACT[0])[0] for place in sample], None, attempt)
    pairs = ((line.words[index].text, join(words)) for (line, index), words in zip(sample, seen, strict=True))
    return sum(fuzz.ratio(*pair) >= _ALIKE_PERCENT for pair in pairs) >= _BORNE_OUT_SHARE * max(len(sample), 1)


def _claims(line: SeenLine, witness: Sequence[SeenLine] | None, attempt: Attempt) -> list[Claim]:
    lang = attempt.setting.lang
    theirs = _readings(line.words, words_level_with(line.box, witness), True) if witness else []
    claims = []
    for index, word in enumerate(line.words):
        others = theirs[index : index + 1]
        opening = not index and len(line.words) <= _CELL_WORDS
        for other in others:
            word.text = respelt(word.text, other, opening=opening)
        lead = WordReading("" if word.text == UNREADABLE else word.text, word.confidence, witness is None)
        underlined = any(map(str.islower, word.text)) and _is_on_a_rule(word.box, attempt)
        claims.append(Claim(line, index, word, [lead, *([] if underlined else others)], lang, underlined))
    return claims


def _is_on_a_rule(box: Box, attempt: Attempt) -> bool:
    x, y, foot = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[3] + _TAIL_LETTERS * attempt.ink.letter
    return any(left < x < right and y < top <= foot for left, top, right, _ in attempt.rules)


def _is_the_word_i(claim: Claim, letter: float) -> bool:
    """A bar reaches below the line, PP-OCR is sure of a 1, and after a number it is a litre."""
    beside, readings = claim.line.words[claim.index + 1 :][:1] or claim.line.words[-2:-1], claim.readings
    one = any(each.text == "1" and each.confidence >= _SURE_OF_A_WORD for each in readings if not each.by_tesseract)
    short = claim.line.measured or claim.word.box[3] - claim.word.box[1] < _CAPITAL_LETTERS * letter
    barred = short and any(each.by_tesseract and each.text == _BAR for each in readings)
    read = any(each.text == "I" for each in readings) or (
        barred and not (claim.line.measured and claim.word.text == _BAR)
    )
    in_prose = "eng" in claim.lang and any(each.text.islower() and len(each.text) > 1 for each in beside)
    unit = claim.index and claim.line.words[claim.index - 1].text[-1].isdigit()
    return read and in_prose and not (one or unit)


def _is_open(claim: Claim, *, figure: bool, two_engines: bool) -> bool:
    lead, *others = claim.readings
    if not lead.text or has_number(lead.text) or UNREADABLE in lead.text or (lead.text == _BAR and two_engines):
        return True
    unsure = lead.confidence < (_SURE_OF_TESSERACTS_WORD if lead.by_tesseract else _SURE_OF_A_WORD)
    disputed = any(
        each.confidence >= _DISPUTING_CONFIDENCE and meaning(each.text) != meaning(lead.text) for each in others
    )
    doubted = unsure or disputed or claim.is_a_value or claim.underlined
    doubted = doubted if two_engines else lead.confidence < GUESS_CONFIDENCE
    return doubted and not figure and any(map(str.isalpha, lead.text))


def _is_worth_reading(claim: Claim) -> bool:
    lead, *others = claim.readings
    if agreement.agreed(claim.readings) or _is_overprinted(claim):
        return False
    # An ordinary word is worth more time only while PP-OCR has a likely one to put in its place.
    hopeful = all(each.confidence >= _LIKELY_CONFIDENCE for each in others if not each.by_tesseract)
    return (
        not lead.text or claim.is_a_value or (len(others) < _READINGS_OF_A_WORD and (hopeful or not lead.by_tesseract))
    )


def _is_overprinted(claim: Claim) -> bool:
    """Whether a guess is far taller than its line. The engines would agree on the stamp, and lose what it hides."""
    heights = [word.box[3] - word.box[1] for word in claim.line.words]
    return claim.word.confidence < GUESS_CONFIDENCE and heights[claim.index] > _STAMP_RATIO * median(heights)


def _figures_alone(attempt: Attempt, claim: Claim, engine: Paddle) -> list[WordReading]:
    """Tesseract's reading of the figures without the dashes, brackets or words around them, at which it often fails."""
    picture = cut_out(attempt, claim.line, claim.index, _TESSERACT[1])[0]
    characters = [each for each in engine.read(picture) if not each.text.isspace()]
    text = "".join(each.text for each in characters)
    figures = _FIGURES.search(text) if all(len(each.text) == 1 for each in characters) else None
    if not figures or figures[0] == text or min(each.confidence for each in characters) < _SURE_OF_A_WORD:
        return []
    if meaning(text)[:-1] != meaning(figures[0])[:-1] and "--" not in text:
        return []  # It has a sign, which must be read twice too.
    xs = [-characters[0].x, *(each.x for each in characters), 2 * picture.shape[1] - characters[-1].x]
    left, right = (int(xs[at] + xs[at + 1]) // 2 for at in figures.span())
    seen = _read([np.ascontiguousarray(picture[:, left : right + 1])], None, attempt)[0]
    read = _readings([claim.word], seen, True)[0]
    return [replace(read, text=text[: figures.start()] + read.text + text[figures.end() :])] if read.text else []


def _read_fractions(attempt: Attempt, claims: list[Claim], engine: Paddle | None) -> dict[Claim, bool]:
    """Corrects the words that are fractions. Gives them, each with whether two readings agree."""
    short = (each for each in claims if len(each.readings[0].text) <= _FRACTION_CHARACTERS and each.line.upright)
    odd = (
        each
        for each in short
        if _NO_PLAIN_WORD.search(each.word.text) or each.word.confidence < _SURE_OF_TESSERACTS_WORD
    )
    laid = ((each, set_out(cut_out(attempt, each.line, each.index, _FOR_FRACTIONS)[0])) for each in odd)
    found = {claim: picture for claim, picture in laid if picture is not None}
    sizes = [[resized(picture, how.height / len(picture)) for picture in found.values()] for how in _TESSERACT]
    seen = [_read(sizes[0], engine, attempt), *(_read(pictures, None, attempt) for pictures in sizes[not engine :])]
    fractions: dict[Claim, bool] = {}
    for claim, *readings in zip(found, *seen, strict=True):
        texts = [_SLASH.sub("/", join(words)).translate(_OLD_STYLE_ONES) for words in readings]
        if valid := [text for text in texts if (match := _FRACTION.fullmatch(text)) and int(match[1]) < int(match[2])]:
            fractions[claim] = sum(meaning(text) == meaning(valid[0]) for text in valid) > 1
            claim.word.text, claim.word.confidence = valid[0], _SURE_OF_A_WORD
            claim.readings[0] = WordReading(valid[0], _SURE_OF_A_WORD, not engine)
    return fractions


def _read(pictures: list[Pixels], engine: Paddle | None, attempt: Attempt) -> list[list[SeenWord]]:
    return [words_in(engine, each) for each in pictures] if engine else read_strips(pictures, attempt.setting.lang)


def _readings(words: list[SeenWord], seen: list[SeenWord], by_tesseract: bool) -> list[WordReading]:
    """What another reading of the same stretch has for each of these words."""
    if by_tesseract:
        seen = [replace(word, text=text) for word in seen if (text := _TRACES.sub("", word.text))] or seen
    if len(words) == 1:
        text = "".join(word.text for word in seen) if has_number(words[0].text) else join(seen)
        return [WordReading(text, min((word.confidence for word in seen), default=0), by_tesseract)]
    text = " ".join(word.text for word in seen)
    sureness = [word.confidence for word in seen for _ in f"{word.text} "]
    return [
        WordReading(
            text[own[0] : own[-1] + 1] if own else "", min((sureness[at] for at in own), default=0), by_tesseract
        )
        for own in counterparts([word.text for word in words], text)
    ]
