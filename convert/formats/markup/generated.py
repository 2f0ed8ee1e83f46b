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

_TERM = re.compile(r""""([^"]*)"|'([^']*)'|(attr|counters?|url|var)\(((?:"[^"]*"|[^)])*)\)|(/)""")
_CHANGE = re.compile(r"([a-z_][\w-]*)(?:\s+(-?\d{1,9}))?")
_ORNAMENT = re.compile("[\\s·•|/›»‹«▸▾▼►▶◆■❯\u200b\ue000-\uf8ff]*")
"""Separators, pointers and the glyphs of icon fonts."""


class Generator:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._counters: dict[str, list[list[int]]] = {}
        """For each name, the depth and the value of each counter that is in scope."""

    def count(self, style: Declarations, depth: int) -> None:
        for name, value in _CHANGE.findall(style.get("counter-reset", "")):
            own = self._counters.setdefault(name, [])
            own[:] = [*(each for each in own if each[0] < depth), [depth, int(value or 0)]]
        for name, value in _CHANGE.findall(style.get("counter-increment", "")):
            self._innermost(name, depth)[1] += int(value or 1)

    def leave(self, depth: int) -> None:
        """A counter lasts until the parent of its element ends."""
        for own in self._counters.values():
            while own and own[-1][0] > depth:
                own.pop()

    def text(self, style: Declarations, attributes: Mapping[str, str], depth: int) -> str:
        if style.get("display") == "none" or style.get("visibility") == "hidden":
            return ""
        self.count(style, depth + 1)
        text = ""
        for double, single, function, arguments, alternative in _TERM.findall(style.get("content", "")):
            if alternative:
                break
            text += self._called(function, arguments, attributes, depth) if function else unescaped(double + single)
        return "" if _ORNAMENT.fullmatch(text) else text

    def _called(self, function: str, arguments: str, attributes: Mapping[str, str], depth: int) -> str:
        name, *rest = (each.strip() for each in arguments.split(","))
        if not function.startswith("counter"):
            self._content.seen[Noted.OUTSIDE] += function == "url"
            return attributes.get(name, "") if function == "attr" else ""
        self._innermost(name := name.lower(), depth)
        numbers = [written(value, NUMBERINGS.get((rest or [""])[-1], "decimal")) for _, value in self._counters[name]]
        return numbers[-1] if function == "counter" else (rest or [""])[0].strip("\"'").join(numbers)

    def _innermost(self, name: str, depth: int) -> list[int]:
        if not (own := self._counters.setdefault(name, [])):
            own.append([depth, 0])
        return own[-1]
