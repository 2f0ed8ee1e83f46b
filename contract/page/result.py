"""The result: every requested page as Markdown, from which each output format is cut."""

from typing import Literal

from ..model import Frozen, Open
from ..request.profile import Fallback
from .findings import Finding
from .ranges import PageSet
from .records import PageState, PageStatus, Unit

RESULT_FORMAT = 1

Scope = Literal["document", "range"]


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


class Page(PageStatus):
    state: Open[PageState]
    fallback: Open[Fallback] | None = None
    parts: tuple[Part, ...] = ()
    margins: tuple[str, ...] = ()
    """The running headers, footers and page numbers that left the body."""
    headers: int = 0
    """How many of the margins stood above the body."""
    findings: tuple[Finding, ...] = ()

    @property
    def markdown(self) -> str:
        return "".join((part.glue if index else "") + part.markdown for index, part in enumerate(self.parts))


class ResultHeader(Frozen):
    format: int = RESULT_FORMAT
    scope: Open[Scope]
    unit: Open[Unit]
    total: int
    requested: PageSet
