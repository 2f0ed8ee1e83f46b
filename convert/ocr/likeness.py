"""Whether two readings of a word say the same."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from ...contract.page.findings import UNREADABLE

FAIR, TRUSTED, _SURE_OF_A_SPACE = 0.65, 0.9, 0.95
"""Confidences."""
_UNIT_LETTERS = 3
_SAME = str.maketrans("−–—‐‑~{[}]‘’“”，．：（）％￥", "------(())''\"\",.:()%¥", " ")
_LIKE_DIGITS = str.maketrans("OoθØ@Il|", "00000111")
_AMONG_DIGITS = re.compile(r"[\dOoθØIl|][\dOoθØ@Il|]*(?:[.,:/][\dOoθØ@Il|]+)*")
_LIKE_LETTERS, _EDGES = str.maketrans("01I’", "oll'", " "), re.compile(r"^\W+|\W+$")
_WORDS, _SPACE_IN_A_WORD = re.compile(r"(?:[^\W\d]|[ '’])+"), re.compile("(?<![a-z]) | (?![A-Z])")
_WITH_FOOTNOTE = re.compile(r"\W?[^\W\d]{3,}\W{0,2}[⁰¹²³⁴-⁹]+\W?")
CURRENCY = "$¢£¤¥₠-₿"
_NUMBER = re.compile(
    rf"[-+±<>≤≥(]?[{CURRENCY}]?-?(?:(?<![\w.])\.(?=\d))?[\d¼-¾](?:[-.,:/']?[\d¼-¾])*[⁰¹²³⁴-⁹]*[%‰°{CURRENCY}]?[-)]?"
)
_AMOUNT = re.compile(rf"[.,{CURRENCY}]")
_CENTS = re.compile(r",(?=\d\d?(?!\d))")
_UNKNOWN_TO_TESSERACT = re.compile(r"(?<=\d)(?:st|nd|rd|th)|(?<=[^\W\d]{3})\(\d\)|(?:(?![€£¥≤≥±°])[^ -~])+")
_TO_TESSERACT = {"1": "[1Ili|!]", "0": "[0Oo@]", "5": "[5S]", "c": "[c¢]", "O": "[O0]", "I": "[I1l|!]"}
_TO_TESSERACT |= {"l": "(?-i:[lL1I|])", **dict.fromkeys(".,_", "[.,_]{0,2}")}
"""What it may give for a character that it has seen well."""
_THOUSANDS = re.compile(r"\D*\d{1,3}([.,])\d{3}\D*")
_MOST_UNKNOWN = 4


@dataclass(frozen=True, slots=True)
class WordReading:
    text: str
    confidence: float
    by_tesseract: bool


def has_number(text: str) -> bool:
    return bool(_NUMBER.search(text)) or (any(map(str.isdigit, text)) and not _WITH_FOOTNOTE.fullmatch(text))


def spelling(text: str) -> str:
    """The word without what the engines write differently for the same print."""
    return _CENTS.sub(".", with_digits(text.translate(_SAME)))


def with_digits(text: str) -> str:
    """With a figure for each letter that looks like one and stands among figures."""
    return _AMONG_DIGITS.sub(_as_digits, text)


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
    return text.replace(own, theirs) if other.confidence >= FAIR else text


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
    text, seen = re.sub(r"([.,_])[.,_]+", r"\1", spelling(own.text)), spelling(theirs)
    known, unknown = _UNKNOWN_TO_TESSERACT.split(text), _UNKNOWN_TO_TESSERACT.findall(text)
    points = [match[1] for each in (text, seen) if (match := _THOUSANDS.fullmatch(each))]
    if own.confidence < TRUSTED or not any(known) or len(unknown) > _MOST_UNKNOWN or len(set(points)) > 1:
        return False
    parts = ["".join(_TO_TESSERACT.get(each, re.escape(each)) for each in part) for part in known]
    pattern = "".join(part + _any_guess_at(each) for part, each in zip(parts, unknown, strict=False)) + parts[-1]
    return bool(re.fullmatch(f"{pattern}[.,:;]?", seen, re.IGNORECASE))


def _any_guess_at(unknown: str) -> str:
    """A pattern for anything about as long that adds no sign, and no other figure."""
    figures = "".join(filter(str.isdecimal, unicodedata.normalize("NFKD", unknown)))
    others = "".join(each for each in "0123456789" if each not in figures)
    return f"[^-$€£¥{others}]{{0,{len(unknown) + 1}}}"
