"""What a field of Word's shows when the file has saved no result for it."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from ....text import symbols
from ..office.numbering import written

CHOICE = re.compile("FORM(?:CHECKBOX|DROPDOWN)")
"""A form's box or menu, whose state each format keeps in a way of its own."""
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_UNSHOWN = frozenset(
    ["XE", "TC", "TA", "RD", "SET", "ASK", "PRIVATE", "ADDIN", "ADVANCE", "PRINT", "NEXT", "NEXTIF", "SKIPIF", ""]
)
_FURNITURE = frozenset(["PAGE", "NUMPAGES", "SECTIONPAGES", "SECTION", "TOC", "INDEX", "TOA", "HYPERLINK"])
"""Page numbers, and lists that repeat what the text has."""
_FORMS = frozenset(["FORMTEXT", "FORMCHECKBOX", "FORMDROPDOWN"])
_FORMATS = {"roman": "lowerRoman", "Roman": "upperRoman", "ROMAN": "upperRoman", "alphabetic": "lowerLetter"}
_FORMATS |= dict.fromkeys(("Alphabetic", "ALPHABETIC"), "upperLetter")
_FRACTION = re.compile(r"\\f\s*\(([^(),;\\]*)[,;]([^(),;\\]*)\)", re.IGNORECASE)
_ROOT = re.compile(r"\\r\s*\([,;]?([^(),;\\]*)\)", re.IGNORECASE)
_RUBY = re.compile(r".*\\o\s*\\a\w\s*\(\\s\s*\\up\s*\d+\s*\(([^()]*)\)[,;]([^()]*)\)", re.IGNORECASE)


def words_of(instruction: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(instruction)] or [""]


def link_of(instruction: str) -> str | None:
    name, *rest = words_of(instruction)
    return rest[0] if name.upper() == "HYPERLINK" and rest and not rest[0].startswith("\\") else None


class Fields:
    """It keeps the counts of one document's numbering fields."""

    def __init__(self) -> None:
        self._counts = Counter[str]()

    def pass_over(self, instruction: str) -> None:
        """One with a saved result counts too."""
        if "SEQ" in instruction:
            self.shown(instruction)

    def shown(self, instruction: str) -> str | None:
        """None if it shows something that cannot be worked out."""
        name, *rest = words_of(instruction)
        name, switches = name.upper(), dict(pairwise(rest))
        if name in _UNSHOWN | _FURNITURE | _FORMS:
            return ""
        if name == "SYMBOL" and rest and re.fullmatch(r"\d{1,5}|0[xX][0-9a-fA-F]{1,4}", rest[0]):
            return symbols.inserted(int(rest[0], 16 if "x" in rest[0].lower() else 10), switches.get("\\f", ""))
        plain = [*takewhile(lambda word: not word.startswith("\\"), rest)]
        if name == "AUTONUM" or (name == "SEQ" and plain and {word for word in rest if word[:1] == "\\"} <= {"\\*"}):
            self._counts[series := rest[0] if name == "SEQ" else ""] += 1
            number = written(self._counts[series], _FORMATS.get(switches.get("\\*", ""), "decimal"))
            return number if series else number + switches.get("\\s", ".")
        if name in ("MACROBUTTON", "GOTOBUTTON", "QUOTE"):
            return " ".join(plain[name != "QUOTE" :])
        return _equation(instruction.strip()[2:].strip()) if name == "EQ" else None


def _equation(source: str) -> str | None:
    if ruby := _RUBY.fullmatch(source):
        return f"{ruby[2]}({ruby[1]})"
    text = _ROOT.sub(lambda root: f"√{_grouped(root[1])} ", source)
    text = _FRACTION.sub(lambda parts: f" {_grouped(parts[1])}/{_grouped(parts[2])} ", text)
    return None if "\\" in text else " " * text.startswith(" ") + " ".join(text.split())


def _grouped(term: str) -> str:
    return term.strip() if re.fullmatch(r"√?[\w.]+", term.strip()) else f"({term.strip()})"
