"""A document as every maker receives it. All lengths are in points."""

from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import pymupdf

Align = Literal["left", "center", "right"]
Valign = Literal["top", "middle", "bottom"]
RULE_PT = 0.75
SMALL_SCALE = 0.8


@dataclass(frozen=True)
class Face:
    """A font family, with the built-in font that measures it and how much wider the family runs."""

    family: str
    generic: str
    regular: str
    bold: str
    stretch: float = 1.0


@cache
def font(name: str) -> pymupdf.Font:
    return pymupdf.Font(name)


@cache
def _advance(name: str, character: str) -> float:
    return font(name).glyph_advance(ord(character))


@dataclass(frozen=True)
class Look:
    face: Face
    size: float
    leading: float
    paper: tuple[float, float]
    margin_x: float
    margin_y: float
    pad_x: float
    pad_y: float
    gap: float
    """The space under each block."""
    ink: str
    """The colour of rules."""
    accent: str
    """The colour behind a dark head."""
    ticks: Literal["glyph", "cross", "check", "control"]

    @property
    def width(self) -> float:
        return self.paper[0] - 2 * self.margin_x

    @property
    def height(self) -> float:
        return self.paper[1] - 2 * self.margin_y

    def measure(self, text: str, bold: bool = False) -> float:
        name = self.face.bold if bold else self.face.regular
        return sum(_advance(name, character) for character in text) * self.size * self.face.stretch

    def wrap(self, text: str, width: float, bold: bool = False) -> list[str]:
        lines: list[str] = []
        for given in text.splitlines():
            first, *words = given.split(" ")
            lines.append(first)
            for word in words:
                if self.measure(f"{lines[-1]} {word}", bold) <= width:
                    lines[-1] += f" {word}"
                else:
                    lines.append(word)
        return lines


@dataclass(frozen=True)
class Cell:
    text: str = ""
    """Already broken into lines that fit."""
    align: Align = "left"
    bold: bool = False
    span: int = 1
    borders: str = ""
    """The ruled sides, out of "tblr"."""
    fill: str = ""
    colour: str = "#000000"
    small: bool = False
    valign: Valign = "top"
    tick: bool | None = None
    """The cell holds a tick box in this state, and no text."""


@dataclass(frozen=True)
class Grid:
    """Anything set in rows and columns, whether or not a reader would call it a table."""

    widths: list[float]
    rows: list[list[Cell]]
    indent: float = 0
    repeats_head: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    scale: float = 1
    bold: bool = False
    align: Align = "left"


@dataclass(frozen=True)
class Beside:
    """Two grids side by side, the second starting at `split`."""

    left: Grid
    right: Grid
    split: float


@dataclass(frozen=True)
class Columns:
    """Paragraphs that flow through two columns."""

    paragraphs: list[Text]
    gutter: float
    justified: bool
    indented: bool
    """Paragraphs are marked by an indent, not by a space."""
    ruled: bool


Block = Grid | Text | Beside | Columns


@dataclass
class Document:
    look: Look
    blocks: list[Block] = field(default_factory=list)
    header: str = ""
    footer: str = ""
    """The page number follows it."""
    watermark: str = ""
    watermark_degrees: int = 0


def row_height(look: Look, row: list[Cell]) -> float:
    return max(cell.text.count("\n") + 1 for cell in row) * look.leading + 2 * look.pad_y


def height(look: Look, block: Grid | Text | Beside) -> float:
    """The room that a block takes, with the space under it."""
    if isinstance(block, Beside):
        return max(height(look, block.left), height(look, block.right))
    if isinstance(block, Grid):
        return sum(row_height(look, row) for row in block.rows) + look.gap
    return len(look.wrap(block.text, look.width / block.scale, block.bold)) * look.leading * block.scale + look.gap
