"""The formulas among glyphs, each held against the glyphs that it was built from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....contract.page.blocks import Box
from ...page.geometry import holds_centre
from ...page.page_text import BuiltFormula
from .bars import with_bars
from .extent import is_formula, stretches
from .latex import pieces_of, shows
from .node import AXIS_EMS, Node, around
from .rows import NodeRow, is_sound, rows_of
from .signs import accented, composed, worded
from .symbols import OPERATORS, Role

_NEXT_LINE_EMS = 2.6


class FoundFormula(NamedTuple):
    formula: BuiltFormula
    """Its LaTeX is empty if it could not be built."""
    first: int
    last: int
    baseline: float
    size: float


def find(glyphs: Sequence[Node], bars: Sequence[Box], *, typeset: bool) -> Iterator[FoundFormula]:
    """`glyphs` are in the order of painting, and `bars` are the thin horizontal rules among them."""
    signs = composed(glyphs)
    nodes, idle = with_bars(worded(accented(signs)), bars)
    for broken in _over_line_ends(rows_of(nodes)):
        if is_formula([node for part in broken for node in part], typeset=typeset):
            yield from (_found(part, signs, idle) for part in broken)


def _over_line_ends(rows: list[NodeRow]) -> Iterator[list[NodeRow]]:
    """Each stretch, with the start of the next line if it ends its own in an operator."""
    held: list[NodeRow] = []
    for row in rows:
        for part in stretches(row):
            if held and not (part[0].first == row[0].first and _goes_on(held[-1][-1], part[0])):
                yield held
                held = []
            held.append(part)
            if not (part[-1].last == row[-1].last and part[-1].role in OPERATORS):
                yield held
                held = []
    if held:
        yield held


def _goes_on(last: Node, node: Node) -> bool:
    is_prose = node.role is Role.WORD and not node.scripted and node.sign.islower() and not node.variable
    return not is_prose and node.x0 < last.x0 and 0 < node.axis - last.axis < _NEXT_LINE_EMS * last.size


def _found(row: NodeRow, signs: Sequence[Node], idle: Sequence[Box]) -> FoundFormula:
    whole = around(max(row, key=lambda node: (node.role is not Role.LARGE, node.size)), row)
    start, end = bisect_left(signs, whole.first, key=_first), bisect_right(signs, whole.last, key=_first)
    own = [node.sign for node in signs[start:end]]
    latex, relations = "", []
    for node, piece in pieces_of(row):
        if node.role is Role.RELATION or (not latex and node.role is Role.BINARY):
            relations.append((node.x0 - whole.x0, len(latex)))
        latex += piece
    strays = (node.box for node in (*signs[max(start - 1, 0) : start], *signs[end : end + 1]))
    sound = is_sound(row) and shows(latex, own) and not any(holds_centre(whole.box, box) for box in (*strays, *idle))
    open_ended = row[-1].role in OPERATORS or row[-1].sign == ","
    formula = BuiltFormula(latex if sound else "", "".join(own), whole.box, tuple(relations), whole.stacked, open_ended)
    return FoundFormula(formula, whole.first, whole.last, whole.axis + AXIS_EMS * whole.size, whole.size)


def _first(node: Node) -> int:
    return node.first
