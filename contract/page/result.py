"""The result: every requested page as Markdown, from which each output format is cut."""

from typing import Literal

from ..model import Frozen, Open
from ..request.profile import Fallback
from .about import About
from .blocks import Box, LabelledValue
from .findings import Finding
from .ranges import PageSet
from .records import PageState, PageStatus, Unit

RESULT_FORMAT = 1

Scope = Literal["document", "range"]
PlainCell = tuple[int, int, int, int, str]
"""Its row and column, how many of each it covers, and its text."""


class Part(Frozen):
    """One block of finished Markdown."""

    markdown: str
    heading: str | None = None
    """A heading's plain text."""
    level: int | None = None
    glue: str = "\n\n"
    """What stands between the part before and this one: less than a blank line inside a list or a paragraph."""
    repeats: int = 0
    """If it goes on with the table before, how many of its first characters only repeat that table's head."""
    kind: str | None = None
    """None, as all that follows, in the result of a release that kept no places."""
    continues: bool = False
    """It is the rest of the last block of the page before."""
    boxes: tuple[Box, ...] = ()
    """On the page as a viewer shows it."""
    range: str | None = None
    cells: tuple[PlainCell, ...] = ()
    cell_boxes: tuple[Box | None, ...] = ()
    """In the order of `cells`, if they have any."""
    fields: tuple[LabelledValue, ...] = ()
    unproved: str | None = None
    more_rows: tuple[str, ...] = ()
    """As in a `Block`."""
    head_rows: int = 0
    """How many rows repeat the head of the table that it continues."""
    figure: str | None = None
    """A figure's name: its page, and its count on that page."""
    caption: str | None = None
    picture: str | None = None
    """The SHA-256 of a figure's picture inside an office file."""

    @property
    def form(self) -> str:
        """How it was written, and for a preserved region the question that it failed."""
        return f"layout: {self.unproved}" if self.unproved else self.kind or "text"


class Page(PageStatus):
    state: Open[PageState]
    fallback: Open[Fallback] | None = None
    parts: tuple[Part, ...] = ()
    margins: tuple[str, ...] = ()
    """The running headers, footers and page numbers that left the body."""
    headers: int = 0
    """How many of the margins stood above the body."""
    findings: tuple[Finding, ...] = ()
    wordless: tuple[tuple[int, Part], ...] = ()
    """The figures that have no Markdown, each with how many parts stand before it."""
    sheet: str | None = None
    """The name of the sheet that it is."""
    words: str = ""
    """Those that the file has no right text for, on the page as a viewer shows it, for `unpack_words`."""
    replaces_layer: bool = False
    turn: int = 0
    """The degrees clockwise that set it upright."""

    @property
    def markdown(self) -> str:
        parts = (part for part in self.parts if part.markdown)
        return "".join((part.glue if index else "") + part.markdown for index, part in enumerate(parts))


class ResultHeader(Frozen):
    format: int = RESULT_FORMAT
    scope: Open[Scope]
    unit: Open[Unit]
    total: int
    requested: PageSet
    about: About = About()
