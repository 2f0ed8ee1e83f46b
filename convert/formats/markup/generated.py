"""The text that CSS sets before or after an element, and the counters that it may show."""

import re
from collections.abc import Mapping

from ..office.content import Content, Noted
from ..office.numbering import written
from .css import Declarations, unescaped

NUMBERINGS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerAlpha"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperAlpha"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    **dict.fromkeys(("1", "decimal"), "decimal"),
    **dict.fromkeys(("disc", "circle", "square"), "bullet"),
    "decimal-leading-zero": "decimalZero",
    "lower-greek": "greekLower",
}
"""By a list's `type`, or its `list-style-type`."""

NOT_UNDERSTOOD = "its styles set text by a rule that is not understood, so print it to a PDF from a browser"

_CHARACTERS_OF_A_PIECE = 16
_OF_AN_ICON = re.compile("--(?:fa|tw|bs)\\b|icon")
_TERM = re.compile(r""""([^"]*)"|'([^']*)'|(attr|counters?|url|var)\(((?:"[^"]*"|[^)"])*+)\)|(/)""")
_CHANGE = re.compile(r"([a-z_][\w-]*)(?:\s+(-?\d{1,9}))?")
_ORNAMENT = re.compile("[\\s·•|/›»‹«▸▾▼►▶◆■❯\u200b\ue000-\uf8ff]*")
"""Separators, pointers and the glyphs of icon fonts."""


class Generator:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._counters: dict[str, list[list[int]]] = {}
        """For each name, the depth and the value of each counter that is in scope."""
        self._opened: list[str] = []

    def count(self, tag: str, style: Declarations, depth: int) -> None:
        """A list counts its items without being told."""
        for name, value in _CHANGE.findall(f"{style.get('counter-reset', '')} {'list-item' * (tag in ('ol', 'ul'))}"):
            own = self._counters.setdefault(name, [])
            if own and own[-1][0] >= depth:
                own[-1][1] = int(value or 0)
            else:
                self._open(name, depth, int(value or 0))
        increments = style.get("counter-increment", "")
        for name, value in _CHANGE.findall(increments + " list-item" * (tag == "li" and "list-item" not in increments)):
            self._innermost(name, depth)[1] += int(value or 1)
        for name, value in _CHANGE.findall(style.get("counter-set", "")):
            self._innermost(name, depth)[1] = int(value or 0)

    def leave(self, depth: int) -> None:
        """A counter lasts until the parent of its element ends."""
        while self._opened and self._counters[self._opened[-1]][-1][0] > depth:
            self._counters[self._opened.pop()].pop()

    def _open(self, name: str, depth: int, value: int) -> None:
        self._counters[name].append([depth, value])
        self._opened.append(name)

    def text(self, style: Declarations, attributes: Mapping[str, str], depth: int) -> str:
        if style.get("display") == "none" or style.get("visibility") == "hidden":
            return ""
        self.count("", style, depth + 1)
        text = ""
        for double, single, function, arguments, alternative in _TERM.findall(style.get("content", "")):
            if alternative:
                break
            text += self._called(function, arguments, attributes, depth) if function else unescaped(double + single)
        self._content.charge(len(text) // _CHARACTERS_OF_A_PIECE)
        return "" if _ORNAMENT.fullmatch(text) else text

    def _called(self, function: str, arguments: str, attributes: Mapping[str, str], depth: int) -> str:
        name, *rest = (each.strip() for each in arguments.split(","))
        if not function.startswith("counter"):
            self._content.seen[Noted.OUTSIDE] += function == "url"
            if function == "var" and not _OF_AN_ICON.search(name):
                self._content.doubt = NOT_UNDERSTOOD
            return attributes.get(name, "") if function == "attr" else ""
        self._innermost(name := name.lower(), depth)
        numbers = [written(value, NUMBERINGS.get((rest or [""])[-1], "decimal")) for _, value in self._counters[name]]
        return numbers[-1] if function == "counter" else (rest or [""])[0].strip("\"'").join(numbers)

    def _innermost(self, name: str, depth: int) -> list[int]:
        if not (own := self._counters.setdefault(name, [])):
            self._open(name, depth, 0)
        return own[-1]
