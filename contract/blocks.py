"""The content of a page before it is Markdown: what a page can say of itself without the others."""

from typing import Literal

from .model import Frozen

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the upright page."""


class Run(Frozen):
    """Text in one style. It is the document's own text, unescaped."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    raised: bool = False
    link: str | None = None


class Cell(Frozen):
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


class Block(Frozen):
    kind: Literal["paragraph", "heading", "list_item", "code", "table", "footnote", "margin"]
    runs: tuple[Run, ...] = ()
    cells: tuple[Cell, ...] = ()
    level: int | None = None
    """A heading's level where the document declares it, or a list item's depth from 0."""
    marker: str | None = None
    """A list item's bullet or number, or a footnote's label."""
    box: Box | None = None
    font: str = ""
    size: float = 0.0
