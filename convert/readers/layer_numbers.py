"""A text layer's numbers, held against what OCR read in the same places of the page's picture."""

import re

from ...contract.page.blocks import Box
from ...contract.page.findings import MOST_FINDINGS, Finding, Weight
from ..ocr.proposal import UNCONFIRMED
from ..page.geometry import Turn, holds_centre, rounded
from ..page.page_text import PageText, Word

_REASON = "a number in its text layer is not what OCR reads in its picture"
_DIGIT = re.compile(r"\d")
_PLAIN = str.maketrans("−–—’", "---'")


def disputed_numbers(layer: PageText, seen: PageText | None, *, everywhere: bool = False) -> list[Finding]:
    """A doubt for each number that stands over another reading, or with `everywhere` over none too."""
    if not (everywhere or (seen and seen.lines)):
        return []
    shown_size = Turn(layer.turn, layer.width, layer.height).size
    upright = Turn(seen.turn if seen else 0, *shown_size)
    ours, theirs = (
        [Word(word.text, upright(text.region_of([word.box]))) for word in _words(text)] if text else []
        for text in (seen, layer)
    )
    return [
        Finding(
            kind=UNCONFIRMED,
            reason=_REASON,
            weight=Weight.MATERIAL,
            region=rounded(layer.region_of([word.box])),
            readings=(word.text, under) if under else (word.text,),
        )
        for word, placed in zip(_words(layer), theirs, strict=True)
        if (under := _other_reading(placed, ours)) or (everywhere and under is not None)
    ][:MOST_FINDINGS]


def _other_reading(word: Word, ours: list[Word]) -> str | None:
    """What OCR has in its place, if either is a number and they differ."""
    near = [each for each in ours if _meets(word.box, each.box)]
    under = " ".join(each.text for each in near if holds_centre(word.box, each.box) or holds_centre(each.box, word.box))
    is_number = _DIGIT.search(word.text) or (len(under) == len(word.text) and len(_DIGIT.findall(under)) > 1)
    return under if is_number and not _is_in(word.text, " ".join(each.text for each in near)) else None


def _words(text: PageText) -> list[Word]:
    return [word for line in text.lines if not line.overlay for word in line.words]


def _meets(one: Box, other: Box) -> bool:
    """Whether the other is on its line and close to it. An old layer's boxes are often a letter or two off."""
    reach = one[3] - one[1]
    return one[1] < (other[1] + other[3]) / 2 < one[3] and one[0] - reach < other[2] and other[0] < one[2] + reach


def _is_in(number: str, text: str) -> bool:
    """As a whole, with its sign, and however it is spaced."""
    body = r"\s*".join(map(re.escape, number.translate(_PLAIN).rstrip(".,;:")))
    unsigned = r"(?<![\d(])(?<![\d\s][.,])(?<![\s$€£]-)(?<!\s-[$€£])"
    return bool(re.search(rf"{unsigned}{body}(?![.,]?\d|-\s)", f" {text} ".translate(_PLAIN)))
