"""All that another package needs to add a format, a reader or any other part. `docs/plugins.md` shows how."""

from .contract.page.blocks import Block, Cell, Run
from .contract.page.findings import Finding, Weight
from .contract.page.ranges import PageSet
from .contract.page.records import PageClass
from .contract.page.survey import Shape, Survey
from .contract.receipt.stop import Stopped, StopReason
from .contract.request.profile import Fallback, Reading
from .convert.interfaces import (
    Candidate,
    Check,
    Context,
    Damaged,
    Document,
    Enclosure,
    Enricher,
    Format,
    Layout,
    PagePicture,
    Reader,
    SourcePage,
    Unavailable,
)
from .convert.page.page_text import Line, PageText, Span, Word

__all__ = [
    "Block",
    "Candidate",
    "Cell",
    "Check",
    "Context",
    "Damaged",
    "Document",
    "Enclosure",
    "Enricher",
    "Fallback",
    "Finding",
    "Format",
    "Layout",
    "Line",
    "PageClass",
    "PagePicture",
    "PageSet",
    "PageText",
    "Reader",
    "Reading",
    "Run",
    "Shape",
    "SourcePage",
    "Span",
    "StopReason",
    "Stopped",
    "Survey",
    "Unavailable",
    "Weight",
    "Word",
]
