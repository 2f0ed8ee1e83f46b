"""Nodes as LaTeX, and LaTeX back as the signs that it shows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ....contract.page.findings import UNREADABLE
from .node import Node, gap
from .symbols import COMMANDS, FUNCTIONS, MATRICES, OPERATORS, UNKNOWN, Role

_IN_TEXT = {each: f"\\{each}" for each in "{}$%#&_"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_TEXT_STYLES = {"mathbf": "textbf", "mathit": "textit", "mathtt": "texttt", "mathsf": "textsf"}
_OPERATOR_NAMES = {"argmax": r"\operatorname*{arg\,max}", "argmin": r"\operatorname*{arg\,min}"}
_QUAD_EMS, _SPACE_EMS, _THIN_EMS = 0.8, 0.21, 0.14
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_LONGEST_COMMAND, _LETTERS_OF_A_PRODUCT = 24, 3
_UNREAD = rf"\text{{{UNREADABLE}}}"


def as_text(words: str, style: str = "") -> str:
    return rf"\{_TEXT_STYLES.get(style, 'text')}{{{''.join(_IN_TEXT.get(each, each) for each in words)}}}"


def latex_of(node: Node) -> str:
    sign, style = node.sign, node.style
    if node.latex or not sign:
        return node.latex
    if sign == UNKNOWN:
        return _UNREAD
    if node.role is Role.FUNCTION:
        return _OPERATOR_NAMES.get(sign) or (f"\\{sign}" if sign in FUNCTIONS else rf"\operatorname{{{sign}}}")
    if node.role is Role.TEXT or (node.role is Role.WORD and not sign.isascii()):
        return as_text(sign, style)
    written = COMMANDS.get(sign, sign)
    if style == "mathit" and (len(sign) <= _LETTERS_OF_A_PRODUCT or sign.isupper()):
        return written
    return rf"\{style}{{{written}}}" if style else written


def pieces_of(row: Sequence[Node], *, tight: bool = False) -> Iterator[tuple[Node, str]]:
    """Each node's LaTeX, with the space that goes before it. Words that stand apart are text."""
    start, before, written = 0, None, ""
    while start < len(row):
        node, end = row[start], _end_of_words(row, start)
        last, after = row[end - 1], row[end] if end < len(row) else None
        lead, trail = _is_spaced(before, node), _is_spaced(last, after)
        space = _space(before, node, row[start - 2] if start > 1 else None, tight=tight) if before else ""
        if _is_word(node) and (end - start > 1 or (len(node.sign) > 1 and (lead or trail))):
            words = "".join(" " * _is_spaced(a, b) + b.sign for a, b in pairwise(row[start:end]))
            own = as_text(" " * lead + node.sign + words + " " * trail, node.style)
            space = "" if space == r"\," else space
        else:
            own = "-" if tight and node.sign == "-" else latex_of(node)
        yield node, (space or " " * _would_run_into(written, own)) + own
        start, before, written = end, last, own


def _end_of_words(row: Sequence[Node], start: int) -> int:
    end = start + 1
    while _is_word(row[start]) and end < len(row) and _is_word(row[end]) and gap(row[end - 1], row[end]) < _QUAD_EMS:
        end += 1
    return end


def _would_run_into(written: str, following: str) -> bool:
    return following[:1].isalnum() and _ENDS_IN_COMMAND.search(written[-_LONGEST_COMMAND:]) is not None


def row_of(row: Sequence[Node], *, tight: bool = False) -> str:
    """`tight` is for scripts, in which operators get no spaces."""
    return "".join(piece for _, piece in pieces_of(row, tight=tight))


def _is_word(node: Node) -> bool:
    return node.role in (Role.WORD, Role.TEXT) and not (node.latex or node.variable) and node.sign != UNKNOWN


def _is_spaced(before: Node | None, after: Node | None) -> bool:
    if before is None or after is None or before.role in OPERATORS or after.role in OPERATORS:
        return False
    return _SPACE_EMS < gap(before, after) < _QUAD_EMS


def _space(before: Node, node: Node, earlier: Node | None, *, tight: bool) -> str:
    apart = gap(before, node)
    if apart > _QUAD_EMS:
        return r" \quad "
    if before.role in (Role.NUMBER, Role.LETTER) and node.role in (Role.NUMBER, Role.WORD) and apart > _THIN_EMS:
        return r"\,"
    if tight or (node.role in (Role.CLOSE, Role.PUNCTUATION) and apart < _SPACE_EMS):
        return ""
    return " " if _takes_a_space(before, node, earlier, apart) else ""


def _takes_a_space(before: Node, node: Node, earlier: Node | None, apart: float) -> bool:
    if before.role is Role.BINARY:
        return earlier is not None and earlier.role not in (*OPERATORS, Role.OPEN, Role.PUNCTUATION)
    if node.role in OPERATORS:
        return before.role is not Role.OPEN and not (before.sign == ":" and apart < _THIN_EMS)
    return before.role in (Role.RELATION, Role.LARGE) or apart > _THIN_EMS


_TOKEN = re.compile(r"\\text\{\[unreadable\]\}|\\(?:begin|end)\{\w+\}|\\left\.|\\right\.|\\[A-Za-z]+\*?|\\.|[^\s{}^_&]")
_SIGNS = {command: sign for sign, command in COMMANDS.items() if command[0] == "\\"}
_SIGNS |= {rf"\begin{{{name}}}": fences for fences, name in MATRICES.items()}
_SIGNS |= {f"\\{name}": name for name in FUNCTIONS} | {code.removesuffix("{}"): each for each, code in _IN_TEXT.items()}
_SIGNS |= {r"\sqrt": "√", r"\binom": "()", r"\widehat": "ˆ", r"\widetilde": "˜", _UNREAD: UNKNOWN}
_ALIKE = str.maketrans({"−": "-", "′": "'", "∣": "|", "[": None, "]": None})
"""A root's index stands in square brackets of LaTeX's own."""


def shows(latex: str, signs: Iterable[str]) -> bool:
    """Whether the LaTeX, read again from its characters alone, has each of these signs once and no other."""
    tokens = (_SIGNS.get(token, "" if token[0] == "\\" else token) for token in _TOKEN.findall(latex))
    return Counter("".join(tokens).translate(_ALIKE)) == Counter("".join(signs).translate(_ALIKE))
