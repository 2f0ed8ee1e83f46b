"""The content of a page before it is Markdown: what a page can say of itself without the others."""

from typing import Literal

from .model import Frozen

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the upright page."""

Kind = Literal["paragraph", "heading", "list_item", "code", "quote", "formula", "table", "footnote", "margin"]


class Run(Frozen):
    """Text in one style. It is the document's own text, unescaped. A line feed in it is a line break."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    raised: bool = False
    link: str | None = None
    note: bool = False
    """The text is the label of a footnote, cited here."""
    formula: bool = False
    """The text is LaTeX."""


class Cell(Frozen):
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


class Block(Frozen):
    kind: Kind
    runs: tuple[Run, ...] = ()
    cells: tuple[Cell, ...] = ()
    level: int | None = None
    """A heading's level where the document declares it, or a list item's depth from 0."""
    marker: str | None = None
    """A list item's bullet or number, or a footnote's label."""
    box: Box | None = None
    font: str = ""
    size: float = 0.0

    @property
    def text(self) -> str:
        """Every word of the block, its marker and its cells included."""
        runs = "".join(f" {run.text} " if run.note else run.text for run in self.runs)
        return " ".join(filter(None, (self.marker, runs, *(cell.text for cell in self.cells))))
