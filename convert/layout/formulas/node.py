"""A glyph, or something built of glyphs, with its place and its LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from ....contract.page.blocks import Box
from .symbols import Role

AXIS_EMS = 0.25
"""How far above the baseline a minus sign and a fraction's bar stand."""
SMALLER = 0.9
_TALL_EMS = 1.13


class Variable(IntEnum):
    NO = 0
    PERHAPS = 1
    """A lone letter in italic or bold type, which prose has too."""
    YES = 2


@dataclass(slots=True, eq=False)
class Node:
    """Places are in points, with y downwards. Across, a node has the room that it takes. Down, it has its ink."""

    sign: str
    """Its characters. Empty for what is built."""
    role: Role
    x0: float
    x1: float
    top: float
    bottom: float
    axis: float
    size: float
    first: int
    last: int
    """Its first and last glyph, in the order of painting."""
    ink: tuple[float, float] = (0, 0)
    """From where to where a glyph's ink reaches across."""
    style: str = ""
    """The LaTeX command for a letter's type."""
    latex: str = ""
    """Empty while its sign and style say it all."""
    variable: Variable = Variable.NO
    in_math_font: bool = False
    """It holds a sign, other than a letter or a stop, from a font for mathematics."""
    stacked: bool = False
    """It holds a fraction, a root, limits or a matrix."""
    scripted: bool = False
    sound: bool = True

    @property
    def centre(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def box(self) -> Box:
        return self.x0, self.top, self.x1, self.bottom

    @property
    def is_tall(self) -> bool:
        return self.bottom - self.top > _TALL_EMS * self.size

    def but(self, **changes: Any) -> "Node":
        return replace(self, **changes)


def around(base: Node, others: Sequence[Node], **changes: Any) -> Node:
    """The base, grown to hold the others too."""
    node = replace(base)
    for other in others:
        node.x0, node.x1 = min(node.x0, other.x0), max(node.x1, other.x1)
        node.top, node.bottom = min(node.top, other.top), max(node.bottom, other.bottom)
        node.first, node.last = min(node.first, other.first), max(node.last, other.last)
        node.variable = max(node.variable, other.variable)
        node.in_math_font |= other.in_math_font
        node.stacked |= other.stacked
        node.scripted |= other.scripted
        node.sound &= other.sound
    for name, value in changes.items():
        setattr(node, name, value)
    return node


def gap(before: Node, after: Node) -> float:
    """In ems. A slanted letter is given room for the ink that leans out of it."""
    end = max(before.x1, before.ink[1]) if before.role is Role.LETTER else before.x1
    start = min(after.x0, after.ink[0]) if after.role is Role.LETTER else after.x0
    return (start - end) / max(before.size, after.size)
