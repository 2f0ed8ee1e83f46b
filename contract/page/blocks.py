"""The content of a page before it is Markdown: what a page can say of itself without the others."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Literal

from ..model import Frozen, Open

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the upright page."""

BlockKind = Literal[
    "paragraph",
    "heading",
    "list_item",
    "code",
    "quote",
    "formula",
    "table",
    "footnote",
    "margin",
    "figure",
    "caption",
    "layout",
]
Question = Literal["explained", "neighbours", "paragraph", "table", "ambiguous"]
"""The questions of the proof, as `docs/evidence.md` puts them."""
Edge = Literal["top", "bottom", "side"]

LINE_END_HYPHEN = "\u00ad"
"""In a block with a box, a hyphen that ended a line. Only the whole document can tell if it is part of the word."""


class Run(Frozen):
    """Text in one style. It is the document's own text, unescaped. A line feed in it is a line break."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    raised: bool = False
    """A superscript. It cites a footnote if one on its page has this text for a marker."""
    lowered: bool = False
    """A subscript."""
    struck: bool = False
    hidden: bool = False
    """A viewer does not show it. It is in a record only if the reading keeps hidden text."""
    math: bool = False
    """The text is LaTeX."""
    link: str | None = None
    printed: str = ""
    """The characters on the page from which that LaTeX, or a preserved region's lines, were built."""
    unbuilt: bool = False
    """The text is the characters of a formula whose structure could not be worked out."""

    @property
    def changes_meaning(self) -> bool:
        """Whether its plain text would say something else, or less."""
        return bool(self.raised or self.lowered or self.link or self.struck or self.math or self.unbuilt)


def plain_text(runs: Iterable[Run]) -> str:
    """With marks where the bare text would mislead: 10 cubed is not 103."""
    alike = groupby(runs, key=attrgetter("math", "unbuilt", "raised", "lowered", "struck", "hidden"))
    return "".join([_marked([*group]) for _, group in alike])


def _marked(runs: list[Run]) -> str:
    run, whole = runs[0], "".join([each.text for each in runs])
    if not (text := whole.strip()):
        return whole
    marked = f"${text}$" if run.math else f"[formula: {text}]" if run.unbuilt else text
    if run.raised or run.lowered:
        marked = "_^"[run.raised] + (marked if len(marked) == 1 else f"({marked})")
    marked = f"~~{marked}~~" if run.struck else marked
    return whole.replace(text, f"[hidden: {marked}]" if run.hidden else marked, 1)


class Cell(Frozen):
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    runs: tuple[Run, ...] = ()
    """The same text with its styles, where they matter: without them a footnote mark would read as a digit."""
    box: Box | None = None
    """Where its text stands, in a table that was found by its place on a page."""


def packed(rows: list[list[str]]) -> str:
    """Rows of plain cells that span nothing. Each has the table's width."""
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":"))


def unpacked(packs: Iterable[str]) -> Iterator[list[list[str]]]:
    return map(json.loads, packs)


class LabelledValue(Frozen):
    label: str
    value: str
    box: Box | None = None


class FigureFrame(Frozen):
    """A picture or a drawing on a page. Its labels and its caption are among the page's blocks."""

    box: Box
    caption: Box | None = None


class Block(Frozen):
    """One with a box was found by its place on a page. One without was declared by its file, and is taken as given."""

    kind: BlockKind
    runs: tuple[Run, ...] = ()
    cells: tuple[Cell, ...] = ()
    """Empty cells are left out."""
    more_rows: tuple[str, ...] = ()
    """The rest of a long sheet's table, for `unpacked`. A `Cell` takes fifty times the memory of its text."""
    level: int | None = None
    """A heading's level where the document declares it, or the depth of a list item or a quote, from 0."""
    marker: str | None = None
    """A list item's bullet or number, or a footnote's label. An item without one continues the item before."""
    box: Box | None = None
    font: str = ""
    """Empty for text from OCR, whose size is a rough measure."""
    size: float = 0.0
    lines: int = 0
    edge: Edge | None = None
    """Where it stands apart from the body, as a running header would."""
    phrases: tuple[Cell, ...] = ()
    """Its text again, cut at wide gaps, if it may be a row of a table on the page before."""
    indented: bool = False
    """Its first line is set in, so it does not continue the paragraph before."""
    full: bool = False
    """Its last line fills the column, so it may go on in the next."""
    in_figure: bool = False
    """It stands inside a picture or a drawing."""
    tabbed: bool = False
    """A wide gap parts its first line, as between the cells of a row."""
    lead: int = 0
    """How many of its first characters are set off from the rest of their line, as a run-in heading is."""
    boxes: tuple[Box, ...] = ()
    """Where its text stands, if `box` does not tell that: it was joined from several, or read at another turn."""
    range: str | None = None
    """Its cells in a sheet, such as `A3:D20`."""
    picture: str | None = None
    """The SHA-256 of a figure's picture inside an office file."""
    caption: str = ""
    fields: tuple[LabelledValue, ...] = ()
    unproved: Open[Question] | None = None
    """For a block of the kind `layout`, the question of the proof that its region failed."""
    verbatim: bool = False
    """Its text is Markdown already, and may be many blocks of it."""

    @property
    def places(self) -> tuple[Box, ...]:
        return self.boxes or ((self.box,) if self.box else ())

    @property
    def text(self) -> str:
        """Every word of the block as it was printed, its marker and its cells included."""
        text = "".join([run.printed or run.text for run in self.runs])
        if self.marker or self.cells:
            text = " ".join(filter(None, (self.marker, text, *[cell.text for cell in self.cells])))
        if self.more_rows:
            rest = (" ".join([each for row in rows for each in row if each]) for rows in unpacked(self.more_rows))
            text = " ".join([text, *rest])
        return text.replace(LINE_END_HYPHEN, "- " if self.box else "")
