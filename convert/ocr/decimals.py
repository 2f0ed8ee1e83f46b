"""The decimal point, the smallest mark on a page: what the page's other amounts say of one that is lost or blurred."""

import re
from collections import Counter
from collections.abc import Iterable

from ..page.geometry import union
from .hocr import SeenLine, SeenWord

LOST_POINT = "\u2423"
"""It stands where a point may have been, so that no reading without one can confirm the word."""
_AMOUNT_END = re.compile(r"\d([.,])\d\d[-)]?$")
_UNITS, _CENTS = re.compile(r"\W{0,2}\d+(?:[.,']\d{3})*"), re.compile(r"\d\d[-)]?")
_POINT_LETTERS, _ALIGNED_LETTERS, _USUAL_SHARE, _PARTED_CONFIDENCE = 1.3, 1, 0.75, 0.6


def join_parted_amounts(lines: list[SeenLine], letter: float) -> None:
    """Makes one word of each "21 20" in a column of amounts. Both engines may read it so, where the point is faint."""
    ends = [word.box[2] for line in lines for word in line.words if _AMOUNT_END.search(word.text)]
    for line in lines:
        for index in reversed(range(1, len(line.words))):
            units, cents = line.words[index - 1 : index + 1]
            if (
                _UNITS.fullmatch(units.text)
                and _CENTS.fullmatch(cents.text)
                and cents.box[0] - units.box[2] < _POINT_LETTERS * letter
                and sum(abs(end - cents.box[2]) < _ALIGNED_LETTERS * letter for end in ends) > 1
            ):
                text, box = units.text + LOST_POINT + cents.text, union((units.box, cents.box))
                line.words[index - 1 : index + 1] = [SeenWord(text, box, _PARTED_CONFIDENCE, units.weight)]


def usual_point(texts: Iterable[str]) -> str | None:
    """The point or the comma, if most of these words' amounts have it."""
    points = Counter(match[1] for text in texts if (match := _AMOUNT_END.search(text)))
    return next((point for point, count in points.items() if count >= _USUAL_SHARE * points.total()), None)


def with_point(text: str, point: str | None, readings: Iterable[str]) -> str:
    """The amount with the page's usual point, if any reading saw that."""
    if point and (match := _AMOUNT_END.search(text)) and usual_point([text]) != point:
        seen = any(usual_point([reading]) == point for reading in readings)
        return text[: match.start(1)] + point + text[match.end(1) :] if seen else text
    return text
