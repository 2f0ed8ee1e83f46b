"""Where the formulas of a line start and end, and whether a stretch of signs is a formula at all."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ....text.wording import CONNECTIVES
from .latex import row_of
from .node import Node, Variable, gap
from .rows import NodeRow
from .symbols import OPERATORS, Role

_SMALL_WORDS = frozenset(
    (
        *CONNECTIVES.split("|"),
        *[
            "a",
            "an",
            "as",
            "be",
            "if",
            "is",
            "it",
            "no",
            "so",
            "we",
            "all",
            "are",
            "any",
            "can",
            "has",
            "its",
            "let",
            "not",
        ],
    )
)
_PLAIN_FRACTION = re.compile(r"\d* ?\\frac\{\d+\}\{\d+\}")
_RECURRING = re.compile(r"\d[.,]\d*\\(?:overline|bar|dot)\{\d")
_SUFFIXES = frozenset(("s", "th", "st", "nd", "rd"))
_BULLETS = ("∗", "⋆", "•")
_TOUCH_EMS, _TOUCH_SPACE_SHARE, _THICK_EMS, _WIDEST_EMS, _WIDEST_IN_BRACKETS_EMS = (0.12, 0.22), 0.75, 0.32, 0.75, 1.3
_QUAD_EMS = (0.95, 1.35)
_SHORT_LETTERS = 3


def stretches(row: NodeRow) -> Iterator[NodeRow]:
    """The row cut between words, but for the places where mathematics leaves a space."""
    spaces = [gap(a, b) for a, b in pairwise(row) if _is_prose(a) and _is_prose(b)]
    touch = min(max(_TOUCH_SPACE_SHARE * median(spaces or [1]), _TOUCH_EMS[0]), _TOUCH_EMS[1])
    row = _with_spaced_relations(_without_units(row, touch), touch)
    bracketed = _bracketed(row, touch)
    start = 0
    for at in range(1, len(row) + 1):
        if at == len(row) or not (at in bracketed or _is_bound(row, at, touch)):
            if own := _trimmed(row[start:at], at == len(row)):
                yield own
            start = at


def is_formula(nodes: Sequence[Node], *, typeset: bool) -> bool:
    """`typeset`: the page is from a program that sets formulas itself, and takes their letters from any font.

    A number with its sign, its power of ten or its unit is no formula, and neither is a sign between words.
    """
    variable = max(node.variable for node in nodes)
    signs = any(node.in_math_font and node.sign not in _BULLETS for node in nodes)
    if variable is Variable.YES:
        return True
    if _PLAIN_FRACTION.fullmatch(latex := row_of(nodes, tight=True)):
        return False
    if _RECURRING.search(latex):
        return True
    if any(node.stacked or node.role is Role.LARGE for node in nodes) and len(nodes) + nodes[0].stacked > 1:
        return bool(variable) or signs or typeset
    if variable:
        return _is_expression(nodes, signs=signs, typeset=typeset)
    return _is_equation(nodes, signs=signs, typeset=typeset)


def _is_expression(nodes: Sequence[Node], *, signs: bool, typeset: bool) -> bool:
    """Whether letters that may be variables are used as such."""
    operated = any(node.role in (Role.RELATION, Role.BINARY) for node in nodes[1:-1])
    if not typeset:
        return signs and operated
    applied = (
        a.role in (Role.LETTER, Role.FUNCTION) and b.role in (Role.OPEN, Role.LETTER) for a, b in pairwise(nodes)
    )
    return signs or operated or any(node.scripted for node in nodes) or any(applied)


def _is_equation(nodes: Sequence[Node], *, signs: bool, typeset: bool) -> bool:
    related = any(node.role is Role.RELATION for node in nodes[1:-1])
    operators = sum(node.role in (*OPERATORS, Role.FUNCTION) for node in nodes)
    return typeset and related and (operators > 1 or (signs and any(node.scripted for node in nodes)))


def _is_prose(node: Node) -> bool:
    return node.role is Role.WORD and not node.latex


def _without_units(row: NodeRow, touch: float) -> NodeRow:
    """The μ of μm and the Ω of 5 kΩ are no variables."""
    row = list(row)
    for at, node in enumerate(row):
        before, after = row[at - 1] if at else None, row[at + 1] if at + 1 < len(row) else None
        micro = node.sign == "μ" and after and after.role is Role.WORD and gap(node, after) < touch
        ohm = node.sign == "Ω" and before and (before.role is Role.NUMBER or before.sign in ("k", "M", "m", "G"))
        if (micro or ohm) and not node.scripted:
            row[at] = node.but(variable=Variable.NO)
    return row


def _with_spaced_relations(row: NodeRow, touch: float) -> NodeRow:
    """A colon or a bar with room on both sides is a relation."""
    for at in range(1, len(row) - 1):
        node = row[at]
        is_bar = node.role is Role.BAR and node.in_math_font and gap(node, row[at + 1]) > touch
        if (node.sign == ":" or is_bar) and gap(row[at - 1], node) > touch and not _is_prose(row[at - 1]):
            row[at] = node.but(role=Role.RELATION, sign="∣" if node.sign == "|" else node.sign)
    return row


def _bracketed(row: NodeRow, touch: float) -> set[int]:
    """The places inside brackets that are a formula's own. Words may stand in them too."""
    opened: list[int] = []
    inside: set[int] = set()
    for end, node in enumerate(row):
        if node.role is Role.OPEN:
            opened.append(end)
        elif node.role is Role.CLOSE and opened:
            start = opened.pop()
            if _is_own_bracket(row[start - 1] if start else None, row[start : end + 1], touch):
                inside.update(range(start + 1, end + 1))
    return inside


def _is_own_bracket(before: Node | None, held: Sequence[Node], touch: float) -> bool:
    if not all(gap(a, b) < _WIDEST_IN_BRACKETS_EMS for a, b in pairwise(held)):
        return False
    applied = before and ((before.variable and gap(before, held[0]) < touch) or before.role in (*OPERATORS, Role.LARGE))
    return bool(not _is_wordy(held) or applied or (held[0].sign == "{" and held[1].variable))


def _is_wordy(nodes: Sequence[Node]) -> bool:
    words = any(each.role is Role.TEXT or (_is_prose(each) and not _is_symbolic(each)) for each in nodes)
    return words or any(_is_prose(a) and not a.variable and b.sign == "." for a, b in pairwise(nodes))


def _is_symbolic(word: Node) -> bool:
    """Whether a word may be the name of a quantity."""
    sign = word.sign
    short = len(sign) <= _SHORT_LETTERS and sign.lower() not in _SMALL_WORDS
    return word.scripted or short or len(sign) == 1 or not (sign.islower() or sign.istitle())


def _is_bound(row: NodeRow, at: int, touch: float) -> bool:
    before, node = row[at - 1], row[at]
    apart, after = gap(before, node), row[at + 1] if at + 1 < len(row) else None
    if Role.TEXT in (before.role, node.role):
        return False
    if apart > _WIDEST_EMS:
        quad = before.sign == "," and _QUAD_EMS[0] < apart < _QUAD_EMS[1]
        return quad and _is_listed(row, at - 1) and not _is_prose(node)
    if _breaks_into_prose(before, node, after):
        return False
    if apart < touch:
        return not _is_ending(before, node, after, touch)
    if node.role is Role.WORD:
        return _takes_word(row, at, after, touch)
    if before.role is Role.WORD:
        return node.role in OPERATORS and _is_named_operand(row, at - 1, touch)
    return _is_bound_by_sign(row, at, after, apart)


def _breaks_into_prose(before: Node, node: Node, after: Node | None) -> bool:
    """A plain word stands beside a stack, or a full stop between two words."""
    sides = (before, node), (node, before)
    if any(_is_prose(word) and not _is_symbolic(word) and other.stacked for word, other in sides):
        return True
    return after is not None and _is_prose(before) and node.sign == "." and _is_prose(after)


def _is_ending(before: Node, node: Node, after: Node | None, touch: float) -> bool:
    """Whether the node is prose that touches a formula, as in "n-th"."""
    ends_word = after is None or (gap(node, after) > touch and after.role is Role.WORD)
    is_suffix = node.sign in _SUFFIXES and bool(before.variable)
    return _is_prose(node) and ends_word and (is_suffix or before.sign in ("…", "⋯"))


def _takes_word(row: NodeRow, at: int, after: Node | None, touch: float) -> bool:
    before, node, apart = row[at - 1], row[at], gap(row[at - 1], row[at])
    wanted = before.role in (*OPERATORS, Role.LARGE) or (before.role is Role.FUNCTION and len(node.sign) <= 2)
    listed = before.sign == "," and bool(node.variable or node.scripted)
    return (wanted and _is_a_name(row, at, after, touch)) or (apart < _THICK_EMS and listed)


def _is_a_name(row: NodeRow, at: int, after: Node | None, touch: float) -> bool:
    node = row[at]
    called = after is not None and after.role is Role.OPEN and gap(node, after) < touch / 2
    follows_variable = node.sign not in _SMALL_WORDS and at > 1 and bool(row[at - 2].variable)
    return called or _is_symbolic(node) or node.style == "mathit" or follows_variable


def _is_named_operand(row: NodeRow, at: int, touch: float) -> bool:
    word = row[at]
    touched = at > 0 and gap(row[at - 1], word) < touch and row[at - 1].role is not Role.WORD
    return _is_symbolic(word) or touched or word.style == "mathit"


def _is_bound_by_sign(row: NodeRow, at: int, after: Node | None, apart: float) -> bool:
    before, node = row[at - 1], row[at]
    if before.role in OPERATORS or node.role in OPERATORS:
        return before.sign not in (".", ";")
    if before.sign in ("…", "⋯", ":") and (node.role in (Role.PUNCTUATION, Role.CLOSE) or node.variable):
        return before.sign != ":" or bool(row[at - 2].variable)
    if before.role is Role.PUNCTUATION:
        return before.sign != "." and ((apart < _THICK_EMS and _is_listed(row, at - 1)) or node.sign in ("…", "⋯"))
    is_modulus = node.role is Role.OPEN and after is not None and after.sign == "mod"
    return is_modulus or _are_one_term(before, node, close=apart < _THICK_EMS)


def _are_one_term(before: Node, node: Node, *, close: bool) -> bool:
    for applied, other in ((before, node), (node, before)):
        if applied.role in (Role.FUNCTION, Role.LARGE):
            return other.role is not Role.NUMBER or close
    operands = [each.variable or each.stacked or each.in_math_font for each in (before, node)]
    enclosed = before.role in (Role.OPEN, Role.CLOSE) or node.role in (Role.CLOSE, Role.PUNCTUATION)
    return all(operands) or (close and any(operands) and enclosed)


def _is_listed(row: NodeRow, comma: int) -> bool:
    return comma > 0 and row[comma - 1].role is not Role.WORD


def _trimmed(nodes: NodeRow, ends_line: bool) -> NodeRow:
    """Without the stops and brackets that belong to the sentence around it."""
    while nodes:
        depth = sum((node.role is Role.OPEN) - (node.role is Role.CLOSE) for node in nodes)
        first, last = nodes[0], nodes[-1]
        unopened = last.sign in (")", "]") and depth < 0 and not (last.is_tall or _has_bars(nodes))
        if last.role is Role.TEXT or ((unopened or last.role is Role.PUNCTUATION) and not last.scripted):
            nodes = nodes[:-1]
        elif first.role is Role.PUNCTUATION or (
            first.sign in ("(", "[") and depth > 0 and not (ends_line and last.role in OPERATORS)
        ):
            nodes = nodes[1:]
        else:
            break
    return nodes


def _has_bars(nodes: NodeRow) -> bool:
    return sum(node.role is Role.BAR for node in nodes) % 2 == 1
