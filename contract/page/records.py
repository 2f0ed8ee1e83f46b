"""The page record: one page's content, and the evidence for it."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import model_validator

from ..model import Frozen
from ..request.profile import Fallback
from .about import About
from .blocks import Block, FigureFrame
from .findings import Finding
from .words import PlacedWord

Unit = Literal["page", "slide", "sheet", "file"]


class PageClass(StrEnum):
    DIGITAL = "digital"
    SCANNED = "scanned"
    MIXED = "mixed"
    OFFICE = "office"


class PageState(StrEnum):
    ACCEPTED = "accepted"
    BLANK = "blank"
    FALLBACK = "fallback"
    DOUBTFUL = "doubtful"
    DAMAGED = "damaged"
    MISSING = "missing"


class PageStatus(Frozen):
    """What became of a page. It holds no content, so it may travel through Temporal."""

    number: int
    state: PageState
    route: str | None = None
    """How the page was read, such as `text`, `layout` or `ocr`."""
    fallback: Fallback | None = None
    reason: str | None = None
    """Why the page is not accepted, as a clause that can follow `Page 7:`. It quotes no document text."""
    confidence: float | None = None
    """OCR's confidence, from 0 to 1."""
    notes: tuple[str, ...] = ()
    """What was seen and not read, such as an attachment. They quote no document text."""

    @model_validator(mode="after")
    def _fallback_is_named(self) -> Self:
        if self.state is PageState.FALLBACK and self.fallback is None:
            raise ValueError("a fallback page names its fallback")
        if self.state in (PageState.ACCEPTED, PageState.BLANK) and self.fallback is not None:
            raise ValueError("a page that took a fallback is not accepted")
        return self

    @property
    def clock_shaped(self) -> bool:
        return self.fallback is not None and self.fallback.cause == "deadline"


class PageRecord(PageStatus):
    """It depends on its own page alone, never on what its converter read before."""

    seconds: float = 0.0
    width: float = 0.0
    height: float = 0.0
    blocks: tuple[Block, ...] = ()
    findings: tuple[Finding, ...] = ()
    figures: tuple[FigureFrame, ...] = ()
    to_shown: tuple[float, ...] = ()
    """A projective matrix, by rows, from its boxes to the page as a viewer shows it. Empty where they are that."""
    words: tuple[PlacedWord, ...] = ()
    """Those that were read from its picture, placed as its boxes are."""
    layer_words: tuple[PlacedWord, ...] = ()
    """Those of the file's own text. They are kept only for a page in doubt."""
    replaces_layer: bool = False
    """`words` are all that it says, whatever text the file has for it."""
    sheet: str | None = None
    about: About | None = None
    """The same on every page, since any may be the only one that is asked for."""
    ocr_asked: bool = True
    """False if no OCR reader was asked, so that the record is the same whichever OCR engines are installed."""
