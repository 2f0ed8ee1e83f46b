"""Which of a word's readings to believe, and whether that is confirmed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ...contract.page.findings import UNREADABLE
from .lexicon import is_ordinary, is_rare
from .likeness import (
    CURRENCY,
    FAIR,
    TRUSTED,
    WordReading,
    bears_out,
    has_number,
    meaning,
    respelt,
    spelling,
    with_digits,
)

_SIGN = re.compile(rf"[-.({CURRENCY}]0|0[-%]")
_SURE, _CERTAIN, _LEAD = 0.85, 0.95, 0.1
"""Confidences, and by how much one must pass another to overrule it."""
_TESSERACTS_WEIGHT = 0.7
_SLIP_LETTERS = 2
_ECHO_PERCENT = 65


def agreed(readings: Sequence[WordReading]) -> WordReading | None:
    """The leading reading, if the other engine bears it out. Or else one that both gave, and that may replace it."""
    lead, theirs = readings[0], [each.text for each in readings if each.by_tesseract]
    borne = [own for own in readings if not own.by_tesseract and any(bears_out(text, own) for text in theirs)]
    borne = [own for own in borne if not any(_disputes(each, own) for each in readings)] or borne
    if alike := [each for each in borne if meaning(each.text) == meaning(lead.text)]:
        return replace(lead, confidence=max(map(_confidence, alike)))
    best = max(borne, key=_confidence, default=None)
    least = max(FAIR if lead.text else _SURE, 0 if lead.by_tesseract else lead.confidence - _LEAD)
    # A cutting that is too short loses the same characters for both engines.
    short = best and lead.confidence >= _SURE and spelling(best.text) in spelling(lead.text)
    return best if best and best.confidence >= least and not short else None


def _disputes(other: WordReading, believed: WordReading) -> bool:
    """Whether a reading is sure of something else. One that shows less or more has had another cutting."""
    if other.confidence < _SURE or meaning(other.text) == meaning(believed.text):
        return False
    if other.by_tesseract and bears_out(other.text, believed):
        return False
    theirs, own = (spelling(each.text).lower() for each in (other, believed))
    if own == theirs.replace(".", "", 1):
        return has_number(own) and not theirs.endswith(".")
    if own in theirs:
        more = other.confidence >= _CERTAIN and has_number(theirs.replace(own, ""))
        return has_number(own) and bool(more or _SIGN.match(theirs.replace(own, "0")))
    sure = other.confidence >= (TRUSTED if other.by_tesseract else _CERTAIN)
    # Both engines miss a faint point, and are no less sure.
    return sure and theirs.rstrip(".,:;") not in own and theirs != own.replace(".", "", 1)


def is_in_doubt(text: str, readings: Sequence[WordReading]) -> bool:
    """Whether an unconfirmed word has figures or unread ink, or some reading is sure that it is another word."""
    own = max((each for each in readings if meaning(each.text) == meaning(text)), key=_confidence, default=readings[0])
    disputed = any(_disputes(each, own) for each in readings) and not agreed(readings)
    return has_number(text) or UNREADABLE in text or disputed


def _likeliest(readings: Sequence[WordReading]) -> WordReading:
    """The best guess at a word that nothing confirms."""

    def support(one: WordReading) -> float:
        alike = (each for each in readings if meaning(each.text) == meaning(one.text))
        return sum(each.confidence**2 * (_TESSERACTS_WEIGHT if each.by_tesseract else 1) for each in alike)

    return (
        max((each for each in readings if each.text), key=support, default=readings[0])
        if readings[0].text
        else readings[0]
    )


def _confidence(reading: WordReading) -> float:
    return reading.confidence


def _repeated(readings: Sequence[WordReading]) -> WordReading | None:
    """Where Tesseract is the only engine: what it read twice and once surely, unless it ever read something else."""
    for sure in (each for each in readings if each.text and each.confidence >= _SURE):
        others = [each for each in readings if each.text and meaning(each.text) != meaning(sure.text)]
        if sum(bool(each.text) for each in readings) - len(others) > 1:
            return None if any(each.confidence >= FAIR or each is readings[0] for each in others) else sure
    return None


def settled(readings: Sequence[WordReading], lang: str = "eng") -> tuple[str, bool]:
    """The word's text, and whether that is confirmed: both engines gave it, and neither was ever sure of another."""
    lead = readings[0]
    if all(each.by_tesseract for each in readings):
        believed = _repeated(readings)
        return lead.text or (believed or lead).text, believed is not None
    best = believed = agreed(readings)
    if best is None:
        best = lead if lead.confidence >= _CERTAIN and not lead.by_tesseract else _likeliest(readings)
        # The list of a language's words is a second reader too, though not of a name or a number.
        numbered = has_number(best.text) or (has_number(lead.text) and not lead.by_tesseract)
        if not numbered and (listed := _nearest(best.text, readings, lang)):
            best, believed = listed, None if listed.text.istitle() else listed
        elif numbered and not has_number(best.text):
            best = lead
    plain = is_ordinary(best.text, lang) and (best.text.islower() or agreed(readings))
    confirmed = believed is not None and bool(plain or not any(_disputes(each, best) for each in readings))
    return _spelt(best.text, readings, lang), confirmed


def _spelt(text: str, readings: Sequence[WordReading], lang: str) -> str:
    """The word with the punctuation, accents, spaces and look-alikes of the readings that show each best."""
    lead = readings[0]
    # The whole line showed the word's punctuation better than a cutting does.
    if meaning(text) == meaning(lead.text) and lead.text and not _has_other_accents(text, lead.text):
        text = lead.text
    # PP-OCR knows no words, so it makes accents of specks and misses true ones.
    if is_rare(text, lang) and (lang != "eng" or lead.confidence < _CERTAIN):
        alike = (each.text for each in readings if each.by_tesseract and meaning(each.text) == meaning(text))
        text = next((each for each in alike if is_ordinary(each, lang)), text)
    if text.islower() and is_rare(text, lang):
        spaced = (each.text for each in readings if " " in each.text and each.text.replace(" ", "") == text)
        text = next((each for each in spaced if is_ordinary(each, lang)), text)
    for other in () if lead.by_tesseract else readings:
        text = respelt(text, other)
    # Among figures alone, a letter that looks like one is one if any reading says so.
    figures = with_digits(text)
    if not any(map(str.isalpha, figures)) and any(figures == each.text for each in readings):
        text = figures
    return text


def _has_other_accents(one: str, other: str) -> bool:
    pairs = (a + b for a, b in zip(one, other, strict=False) if a != b)
    return len(one) == len(other) and any(pair.isalpha() and not pair.isascii() for pair in pairs)


def _nearest(text: str, readings: Sequence[WordReading], lang: str) -> WordReading | None:
    """The surest of the readings that are ordinary words and this text, or nearly."""
    fair = (each for each in readings if each.confidence >= FAIR and each.text[:1].isupper() == text[:1].isupper())
    near = [each for each in fair if Levenshtein.distance(text.lower(), each.text.lower()) <= _SLIP_LETTERS]
    listed = [each for each in near if is_ordinary(each.text, lang)]
    return max(listed, key=lambda each: (each.text == text, each.confidence), default=None)


def echoes(text: str, readings: Sequence[WordReading]) -> int:
    """How many of the readings are much like this text."""
    return sum(fuzz.ratio(text, each.text) >= _ECHO_PERCENT for each in readings)
