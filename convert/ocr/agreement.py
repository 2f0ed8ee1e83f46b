"""Whether two readings of a word say the same, and which of several to believe."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ...contract.page.findings import UNREADABLE
from .lexicon import is_ordinary, is_rare

_SAME = str.maketrans("−–—‐‑~{[}]‘’“”，．：（）％￥", "------(())''\"\",.:()%¥", " ")
_LIKE_DIGITS = str.maketrans("OoθØ@Il|", "00000111")
_AMONG_DIGITS = re.compile(r"[\dOoθØIl|][\dOoθØ@Il|]*(?:[.,:/][\dOoθØ@Il|]+)*")
_LIKE_LETTERS, _EDGES = str.maketrans("01I’", "oll'", " "), re.compile(r"^\W+|\W+$")
_WORDS, _SPACE_IN_A_WORD = re.compile(r"(?:[^\W\d]|[ '’])+"), re.compile("(?<![a-z]) | (?![A-Z])")
_WITH_FOOTNOTE = re.compile(r"\W?[^\W\d]{3,}\W{0,2}[⁰¹²³⁴-⁹]+\W?")
_RAISED = re.compile("[⁰¹²³⁴-⁹]")
_CURRENCY = "$¢£¤¥₠-₿"
_NUMBER = re.compile(
    rf"[-+±<>≤≥(]?[{_CURRENCY}]?-?(?:(?<![\w.])\.(?=\d))?[\d¼-¾](?:[-.,:/']?[\d¼-¾])*[⁰¹²³⁴-⁹]*[%‰°{_CURRENCY}]?[-)]?"
)
_AMOUNT = re.compile(rf"[.,{_CURRENCY}]")
_CENTS = re.compile(r",(?=\d\d?(?!\d))")
_SIGN = re.compile(rf"[-.({_CURRENCY}]0|0[-%]")
_UNKNOWN_TO_TESSERACT = re.compile(r"(?<=\d)(?:st|nd|rd|th)|(?<=[^\W\d]{3})\(\d\)|[^ -~€£¥]")
_TO_TESSERACT = {"1": "[1Ili|!]", "0": "[0Oo@]", "5": "[5S]", "c": "[c¢]", "O": "[O0]", "I": "[I1l|!]"}
_TO_TESSERACT["l"] = "(?-i:[lL1I|])"
_TO_TESSERACT |= dict.fromkeys(".,_", "[.,_]{0,2}")
"""What it may give for a character that it has seen well."""
_FAIR, _SURE, _TRUSTED, _CERTAIN, _LEAD = 0.65, 0.85, 0.9, 0.95, 0.1
"""Confidences, and by how much one must pass another to overrule it."""
_SURE_OF_A_SPACE, _UNIT_LETTERS, _SLIP, _ECHO_PERCENT = 0.95, 3, 2, 65
_TESSERACTS_WEIGHT = 0.7
_LONGEST_WORD = 200


@dataclass(frozen=True, slots=True)
class WordReading:
    text: str
    confidence: float
    by_tesseract: bool


def has_number(text: str) -> bool:
    return bool(_NUMBER.search(text)) or (any(map(str.isdigit, text)) and not _WITH_FOOTNOTE.fullmatch(text))


def spelling(text: str) -> str:
    """The word without what the engines write differently for the same print."""
    text = _AMONG_DIGITS.sub(_as_digits, text.translate(_SAME))
    return _CENTS.sub(".", text)


def _as_digits(run: re.Match[str]) -> str:
    return run[0].translate(_LIKE_DIGITS) if any(map(str.isdecimal, run[0])) else run[0]


def meaning(text: str) -> tuple[str, ...]:
    """What two readings must share: a word's numbers with their signs, and its letters."""
    spelt = spelling(text)
    # Brackets make an amount negative. Round any other number they are punctuation.
    numbers = tuple(each if _AMOUNT.search(each) else each.strip("()") for each in _NUMBER.findall(spelt))
    rest = unicodedata.normalize("NFKD", _NUMBER.sub("", spelt).replace("µ", "u"))
    letters = "".join(filter(str.isalnum, rest.translate(_LIKE_LETTERS) if numbers else rest))
    return *numbers, letters.casefold()


def respelt(text: str, other: WordReading, *, opening: bool = False) -> str:
    """PP-OCR's word as Tesseract spells it, where only a sense of words tells them apart: k0hm, MHZ and ofwinter.

    Where they differ on a first capital, as between O and o, the word has one if it is the `opening` of a cell.
    """
    if text in ("C", "F") and other.text == f"°{text}":
        return other.text
    own, theirs = (_EDGES.sub("", each) for each in (text, other.text))
    theirs = theirs if other.confidence >= _SURE_OF_A_SPACE else _SPACE_IN_A_WORD.sub("", theirs)
    alike = own.translate(_LIKE_LETTERS).casefold() == theirs.translate(_LIKE_LETTERS).casefold()
    wordlike = len(own) > 2 - own.isalpha() and _WORDS.fullmatch(theirs) and any(map(str.isalpha, own))
    if not (other.by_tesseract and alike and wordlike):
        return text
    if len(own) <= _UNIT_LETTERS and own.lower() == theirs.lower():
        return text.replace(own, theirs) if _is_mixed(theirs) and not _is_mixed(own) else text
    if own[0] != theirs[0] and own[0].lower() == theirs[0].lower():
        theirs = (own[0].upper() if opening else own[0]) + (own if theirs.isupper() else theirs)[1:]
    return text.replace(own, theirs) if other.confidence >= _FAIR else text


def _is_mixed(word: str) -> bool:
    """Whether it is spelt as mW, kHz and other units are."""
    return not (word.islower() or word.isupper() or word.istitle())


def counterparts(words: Sequence[str], other: str) -> list[list[int]]:
    """For each word of a line, the places of the characters that stand for it in another reading of that line."""
    line = " ".join(words)
    owners = [-1, *(owner for index, word in enumerate(words) for owner in (*[index] * len(word), -1))]
    parts: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for edit in Levenshtein.opcodes(line, other):
        tag, start, first, last = edit.tag, edit.src_start, edit.dest_start, edit.dest_end
        for place in range(first, last):
            at = start + 1 + (place - first) * (tag != "insert")
            if tag == "insert":
                # What is added belongs to each word that it touches.
                own = {owners[at - 1]} if " " not in other[first:place] else set[int]()
                own |= {owners[at]} if " " not in other[place:last] else set[int]()
            else:
                own = {owners[at]} if owners[at] >= 0 else {owners[at - 1], owners[at + 1]}
            for index in own if other[place] != " " else ():
                parts[index].append(place)
    return parts[:-1]


def bears_out(theirs: str, own: WordReading) -> bool:
    """Whether Tesseract's reading is PP-OCR's. Where that is certain, Tesseract need not show what it is blind to.

    It drops small points, has no raised figures and few foreign signs, and cannot tell l from 1 or S from 5.
    """
    if not (theirs and own.text) or UNREADABLE in own.text:
        return False
    if meaning(theirs) == meaning(own.text) or theirs.translate(_LIKE_DIGITS) == own.text:
        return True
    known = _UNKNOWN_TO_TESSERACT.split(spelling(own.text))
    pattern = ".{0,3}".join("".join(_TO_TESSERACT.get(each, re.escape(each)) for each in part) for part in known)
    certain = own.confidence >= _TRUSTED and any(known) and len(own.text) <= _LONGEST_WORD
    return bool(certain and re.fullmatch(f"{pattern}[.,:;]?", spelling(theirs), re.IGNORECASE))


def agreed(readings: Sequence[WordReading]) -> WordReading | None:
    """The leading reading, if the other engine bears it out. Or else one that both gave, and that may replace it."""
    lead, theirs = readings[0], [each.text for each in readings if each.by_tesseract]
    borne = [own for own in readings if not own.by_tesseract and any(bears_out(text, own) for text in theirs)]
    borne = [own for own in borne if not any(_disputes(each, own) for each in readings)] or borne
    if alike := [each for each in borne if meaning(each.text) == meaning(lead.text)]:
        return replace(lead, confidence=max(map(_confidence, alike)))
    best = max(borne, key=_confidence, default=None)
    least = max(_FAIR if lead.text else _SURE, 0 if lead.by_tesseract else lead.confidence - _LEAD)
    # A cutting that is too short loses the same characters for both engines.
    short = best and lead.confidence >= _SURE and spelling(best.text) in spelling(lead.text)
    return best if best and best.confidence >= least and not short else None


def _disputes(other: WordReading, believed: WordReading) -> bool:
    """Whether a reading is sure of something else. One that shows less or more has had another cutting."""
    if other.confidence < (_TRUSTED if other.by_tesseract else _CERTAIN) or meaning(other.text) == meaning(
        believed.text
    ):
        return False
    if other.by_tesseract and bears_out(other.text, believed):
        return False
    theirs, own = (spelling(each.text).lower() for each in (other, believed))
    if own == theirs.replace(".", "", 1):
        return has_number(own) and not theirs.endswith(".")
    if own in theirs:
        more = _SIGN.match(theirs.replace(own, "0"))
        return has_number(own) and bool(more or (not other.by_tesseract and has_number(theirs.replace(own, ""))))
    # Both engines miss a faint point, and are no less sure.
    return theirs.rstrip(".,:;") not in own and theirs != own.replace(".", "", 1)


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
            return None if any(each.confidence >= _FAIR or each is readings[0] for each in others) else sure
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
        # The list of a language's words is a second reader too.
        if not has_number(best.text) and (listed := _nearest(best.text, readings, lang)):
            best = believed = listed
    plain = is_ordinary(best.text, lang) and (best.text.islower() or agreed(readings))
    confirmed = believed is not None and bool(plain or not any(_disputes(each, best) for each in readings))
    text = best.text
    # The whole line showed the word's punctuation better than a cutting does.
    if meaning(text) == meaning(lead.text) and lead.text and not _has_other_accents(text, lead.text):
        text = lead.text
    # PP-OCR knows no words, so it makes accents of specks and misses true ones.
    if is_rare(text, lang) and (lang != "eng" or lead.confidence < _CERTAIN):
        alike = (each.text for each in readings if each.by_tesseract and meaning(each.text) == meaning(text))
        text = next((each for each in alike if is_ordinary(each, lang)), text)
    for other in () if lead.by_tesseract else readings:
        text = respelt(text, other)
    # Among figures alone, a letter that looks like one is one if any reading says so.
    figures = _AMONG_DIGITS.sub(_as_digits, text)
    if not any(map(str.isalpha, figures)) and any(figures == each.text for each in readings):
        text = figures
    return text, confirmed


def _has_other_accents(one: str, other: str) -> bool:
    pairs = (a + b for a, b in zip(one, other, strict=False) if a != b)
    return len(one) == len(other) and any(pair.isalpha() and not pair.isascii() for pair in pairs)


def _nearest(text: str, readings: Sequence[WordReading], lang: str) -> WordReading | None:
    """The surest of the readings that are ordinary words and this text, or nearly."""
    fair = (each for each in readings if each.confidence >= _FAIR and each.text[:1].isupper() == text[:1].isupper())
    near = [each for each in fair if Levenshtein.distance(text.lower(), each.text.lower()) <= _SLIP]
    listed = [each for each in near if is_ordinary(each.text, lang)]
    return max(listed, key=lambda each: (each.text == text, each.confidence), default=None)


def echoes(text: str, readings: Sequence[WordReading]) -> int:
    """How many of the readings are much like this text."""
    return sum(fuzz.ratio(text, each.text) >= _ECHO_PERCENT for each in readings)
