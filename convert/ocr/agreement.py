"""Whether two readings of a word say the same, and which of several to believe."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

_SAME = str.maketrans("−–—‐‑~{[}]‘’“”，．：（）％￥", "------(())''\"\",.:()%¥", " ")
_LIKE_DIGITS = str.maketrans("OoθØ@Il|", "00000111")
_AMONG_DIGITS = re.compile(r"[\dOoθØIl|][\dOoθØ@Il|]*(?:[.,:/][\dOoθØ@Il|]+)*")
_LIKE_LETTERS, _EDGES = str.maketrans("01I’", "oll'", " "), re.compile(r"^\W+|\W+$")
_WORDS, _SPACE_IN_A_WORD = re.compile(r"(?:[^\W\d]|[ '’])+"), re.compile("(?<![a-z]) | (?![A-Z])")
_WITH_FOOTNOTE = re.compile(r"\W?[^\W\d]{3,}\W{0,2}[⁰¹²³⁴-⁹]+\W?")
_ONE_SHAPE = re.compile(r"[copsvwxyz]{2,}\W?", re.IGNORECASE)
_RAISED = re.compile("[⁰¹²³⁴-⁹]")
_CURRENCY = "$¢£¤¥₠-₿"
_NUMBER = re.compile(
    rf"[-+±<>≤≥(]?[{_CURRENCY}]?-?(?:(?<![\w.])\.(?=\d))?[\d¼-¾](?:[-.,:/']?[\d¼-¾])*[⁰¹²³⁴-⁹]*[%‰°{_CURRENCY}]?[-)]?"
)
_AMOUNT = re.compile(rf"[.,{_CURRENCY}]")
_POINT = re.compile(r"(?<![^\W\d])(?<![.,])\.(?=\d)")
_CENTS = re.compile(r",(?=\d\d?(?!\d))")
_FAIR, _SURE, _CERTAIN, _LEAD = 0.65, 0.85, 0.95, 0.1
"""Confidences, and by how much one must pass another to overrule it."""
_SURE_OF_A_SPACE, _UNIT_LETTERS, _SLIP, _ECHO_PERCENT = 0.95, 3, 2, 65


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


def with_small_signs(lead: WordReading, other: WordReading, *, in_prose: bool) -> str:
    """PP-OCR's word with what Tesseract sees better: a degree sign, a stop, and the case of letters like s."""
    own, theirs = lead.text, other.text
    if theirs == f"°{own}" and own in ("C", "F"):
        return theirs
    if in_prose and _ONE_SHAPE.fullmatch(own) and own.lower() == theirs and other.confidence >= _FAIR:
        return theirs
    if _ONE_SHAPE.fullmatch(own[1:]) and own.title() == theirs and not _ONE_SHAPE.fullmatch(own):
        return theirs
    stem = theirs[:-1]
    stops = stem.isalpha() and theirs[-1] in ".," and own.rstrip(".,") == stem and other.confidence >= _SURE
    return theirs if stops and (own == stem or other.confidence >= lead.confidence + _LEAD) else own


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


def agreed(readings: Sequence[WordReading]) -> WordReading | None:
    """The leading reading, if the other engine bears it out. Or else one that both gave, and that may replace it."""
    lead = readings[0]
    for said in dict.fromkeys(meaning(each.text) for each in readings if each.text):
        alike = [each for each in readings if meaning(each.text) == said]
        if len({each.by_tesseract for each in alike}) == 2 and not _lacks_a_point(alike[0], readings):
            best = max((each for each in alike if not each.by_tesseract), key=_confidence)
            if lead in alike:
                return lead if lead.by_tesseract else best
            sure = best.confidence >= max(
                _FAIR if lead.text else _SURE, 0 if lead.by_tesseract else lead.confidence - _LEAD
            )
            # A cutting that is too short loses the same characters for both engines.
            if sure and not (lead.confidence >= _SURE and spelling(best.text) in spelling(lead.text)):
                return best
    return None


def _lacks_a_point(one: WordReading, readings: Sequence[WordReading]) -> bool:
    """Both engines miss a faint decimal point, and are no less sure. So one sure reading of it outweighs them."""
    sure = (spelling(each.text) for each in readings if each.confidence >= _SURE)
    return any(text != spelling(one.text) == _POINT.sub("", text, count=1) for text in sure)


def _steady(readings: Sequence[WordReading]) -> WordReading | None:
    """What PP-OCR read in two different pictures of a word that Tesseract cannot confirm.

    Tesseract knows few of the faces that tills print in. Where it twice reads another number, PP-OCR must be certain.
    """
    own = sorted((each for each in readings if not each.by_tesseract and each.text), key=_confidence, reverse=True)
    alike = max(([each for each in own if meaning(each.text) == meaning(one.text)] for one in own), key=len, default=[])
    others = [each.confidence for each in own if each not in alike]
    if len(alike) < 2 or len(alike) <= len(others) or _lacks_a_point(alike[0], readings):
        return None
    sureness = fmean(map(_confidence, alike[:2]))
    theirs = (each for each in readings if each.by_tesseract and each.confidence >= _FAIR)
    rivals = [each for each in theirs if _is_rival(each.text, alike[0].text)]
    if max(Counter(meaning(each.text) for each in rivals).values(), default=0) > 1:
        return alike[0] if sureness >= _CERTAIN and not others else None
    if any(each.confidence > sureness for each in rivals):
        return None
    # Tesseract may bear out the figures, and fail only at the letters that go with them.
    numbers = meaning(alike[0].text)[:-1]
    if numbers and any(each.by_tesseract and meaning(each.text)[:-1] == numbers for each in readings):
        return alike[0]
    least = max(_FAIR if readings[0] in alike else _SURE, *(other + _LEAD * (len(alike) == 2) for other in others), 0)
    return alike[0] if sureness >= least else None


def _is_rival(text: str, other: str) -> bool:
    """Whether a reading could be the word. One that turns digits into letters, or loses some, has merely failed."""
    # Tesseract has no raised figures, and reads one as ° or a quotation mark.
    alike = text.translate(_LIKE_LETTERS) == other.translate(_LIKE_LETTERS) or (
        bool(raised := _RAISED.search(other)) and meaning(text[: raised.start()]) == meaning(other[: raised.start()])
    )
    return sum(map(str.isdecimal, text)) >= sum(map(str.isdecimal, other)) and not alike


def _likeliest(readings: Sequence[WordReading]) -> WordReading:
    """The best guess at a word on which no two readings agree. In prose, a digit that few of them saw is a blot."""
    lead, words = readings[0], [each for each in readings if each.text and not has_number(each.text)]
    if not lead.by_tesseract and lead in words:
        return max((each for each in words if not each.by_tesseract), key=_confidence)
    wordlike = lead.by_tesseract or (sum(map(str.isdigit, lead.text)) == 1 and sum(map(str.isalpha, lead.text)) > 2)
    blot = wordlike and has_number(lead.text) and 2 * len(words) > len(readings)
    return max(words, key=_confidence) if blot else lead


def _confidence(reading: WordReading) -> float:
    return reading.confidence


def _repeated(readings: Sequence[WordReading]) -> WordReading | None:
    """Where Tesseract is the only engine: what it read twice and once surely, unless it ever read something else."""
    for sure in (each for each in readings if each.text and each.confidence >= _SURE):
        others = [each for each in readings if each.text and meaning(each.text) != meaning(sure.text)]
        if sum(bool(each.text) for each in readings) - len(others) > 1:
            return None if any(each.confidence >= _FAIR or each is readings[0] for each in others) else sure
    return None


def settled(readings: Sequence[WordReading]) -> tuple[str, bool]:
    """The word's text, and whether that is confirmed."""
    lead = readings[0]
    if all(each.by_tesseract for each in readings):
        believed = _repeated(readings)
        return lead.text or (believed or lead).text, believed is not None
    believed = agreed(readings) or _steady(readings)
    text = (believed or _likeliest(readings)).text
    # The whole line showed the word's punctuation better than a cutting does.
    if meaning(text) == meaning(lead.text) and lead.text and not _has_other_accents(text, lead.text):
        text = lead.text
    for other in () if lead.by_tesseract else readings:
        text = respelt(text, other)
    # Among figures alone, a letter that looks like one is one if any reading says so.
    figures = _AMONG_DIGITS.sub(_as_digits, text)
    if not any(map(str.isalpha, figures)) and any(figures == each.text for each in readings):
        text = figures
    return text, believed is not None


def _has_other_accents(one: str, other: str) -> bool:
    pairs = (a + b for a, b in zip(one, other, strict=False) if a != b)
    return len(one) == len(other) and any(pair.isalpha() and not pair.isascii() for pair in pairs)


def nearest(text: str, ordinary: Sequence[WordReading]) -> str:
    """The surest of the readings that are ordinary words and nearly this text, which is none. Or else the text."""
    fair = (each for each in ordinary if each.confidence >= _FAIR and each.text[0].isupper() == text[0].isupper())
    near = [each for each in fair if Levenshtein.distance(text.lower(), each.text.lower()) <= _SLIP]
    return max(near, key=_confidence).text if near else text


def echoes(text: str, readings: Sequence[WordReading]) -> int:
    """How many of the readings are much like this text."""
    return sum(fuzz.ratio(text, each.text) >= _ECHO_PERCENT for each in readings)


def is_contradicted(text: str, readings: Sequence[WordReading]) -> bool:
    """A cutting that is too short or too long has other letters, and says nothing against these."""
    own, others = meaning(text)[-1], (meaning(each.text)[-1] for each in readings if each.confidence >= _SURE)
    return any(other not in own and own not in other for other in others)
