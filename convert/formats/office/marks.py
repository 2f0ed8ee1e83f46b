"""Marks planted in text, to carry what anydoc or a plain string would lose.

They are Unicode noncharacters, which no document may contain. One pair encloses text that has a `Look`, one the number
of a slot of ready items, and one the label of the paragraph in which it stands.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntFlag
from functools import cache
from typing import Any

from ....contract.page.blocks import Run

_FIRST_LOOK = 0xFDE0
_STYLED = re.compile("([\ufde0-\ufdef])([^\ufdd1\ufde0-\ufdef]*)\ufdd1?")
_LOOK_MARK = re.compile("[\ufdd1\ufde0-\ufdef]")
PLANTED = re.compile("(\ufdd2\\d+\ufdd3|\ufdd5[^\ufdd6]*\ufdd6)")
"""A slot or a label."""
LABEL = re.compile("\ufdd5(\\d):([^\ufdd6]*)\ufdd6")
TITLE = "\ufdd5title\ufdd6"
"""The label of a slide's title."""

_RAISABLE = "0123456789+-−=()n "
_RAISED = str.maketrans(_RAISABLE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ ")
LEAST_SHIFT_POINTS = 1.5
_LONGEST_SHIFTED_CHARACTERS = 16
"""Text that is moved less, or is longer, was only nudged into line with something."""


class Look(IntFlag):
    PLAIN = 0
    RAISED = 1
    LOWERED = 2
    STRUCK = 4
    HIDDEN = 8


def marked(text: str, look: Look) -> str:
    """The text with this look added to any that its parts have."""
    if not look or not text:
        return text
    return "".join(f"{chr(_FIRST_LOOK + (look | own))}{piece}\ufdd1" for piece, own in _pieces(text))


def slot(number: int) -> str:
    return f"\ufdd2{number}\ufdd3"


def label(marker: str, depth: int) -> str:
    """Makes its paragraph a list item, or numbers its heading. With no marker it continues the item before."""
    return f"\ufdd5{min(depth, 9)}:{marker}\ufdd6"


def shifted(points: float, text: str) -> Look:
    """The look of text that stands so far above the line of the text around it."""
    if abs(points) < LEAST_SHIFT_POINTS or len(text.strip()) > _LONGEST_SHIFTED_CHARACTERS:
        return Look.PLAIN
    return Look.RAISED if points > 0 else Look.LOWERED


def has_look(text: str) -> bool:
    return "\ufdd1" in text


def unmarked(text: str) -> str:
    return text if text.isascii() else _LOOK_MARK.sub("", PLANTED.sub("", text))


def runs_of(text: str, **style: Any) -> Iterator[Run]:
    """Marked text as runs, each with this style and its own look. A label becomes the text of its marker."""
    for piece, look in _pieces(PLANTED.sub("", LABEL.sub(r"\2 ", text)) if "\ufdd5" in text else text):
        yield run_of(piece, look, **style)


def run_of(text: str, look: Look, **style: Any) -> Run:
    if not look:
        return Run(text=text, **style)
    if Look.RAISED in look and (exponent := superscript(text)) != text:
        # Left as a raised run, it would cite the footnote of that number.
        text, look = exponent, look & ~Look.RAISED
    return Run(text=text, **style | fields(look))


@cache
def fields(look: Look) -> dict[str, Any]:
    """What gives a `Run` this look."""
    return {_field(each): True for each in look}


def of_runs(runs: Iterable[Run]) -> str:
    return "".join(marked(run.text, Look(sum(each for each in Look if getattr(run, _field(each))))) for run in runs)


def superscript(text: str) -> str:
    """Raised text in a form that plain text keeps, or 10 to the 6th would read as 106."""
    return text if text.strip(_RAISABLE) else text.translate(_RAISED)


def _field(look: Look) -> str:
    return str(look.name).lower()


def _pieces(text: str) -> list[tuple[str, Look]]:
    if text.isascii():
        return [(text, Look.PLAIN)] if text else []
    first, *rest = _STYLED.split(text)
    pieces = [(first, Look.PLAIN)]
    for code, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [(inside, Look(ord(code) - _FIRST_LOOK)), (after, Look.PLAIN)]
    return [(kept, look) for piece, look in pieces if (kept := piece.replace("\ufdd1", ""))]
