"""What each kind of part gives to the pipeline. Ours and other packages' alike subclass one of the five."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..contract.page.blocks import Block
from ..contract.page.findings import Finding, Weight
from ..contract.page.ranges import PageSet
from ..contract.page.records import PageRecord
from ..contract.page.survey import Shape, Survey
from ..contract.request.profile import Reading
from .page.page_text import PageText

if TYPE_CHECKING:
    from .page.pixels import Pixels


class Unavailable(Exception):
    """A reader's engine is busy or away. The page waits and is tried again, so that load never shapes its text."""


class Damaged(Exception):
    """The file has lost so much of a page that reading cannot go on. The message is the finding's reason."""


@dataclass(frozen=True, slots=True)
class PagePicture:
    grey: Pixels
    size: tuple[float, float]
    """The page's width and height, in points."""
    capped: bool = False
    """The source has more detail than the limit on pixels allows."""
    pixels: tuple[int, int] | None = None
    """The width and height of a picture file, upright."""


@dataclass(frozen=True, slots=True)
class Enclosure:
    """A file inside a document. Its name is as the document gives it, and may be anything."""

    name: str
    load: Callable[[], Iterable[bytes]]
    """Raises `Stopped` if its bytes cannot be had."""


class SourcePage:
    """A page, slide or sheet as its format opens it. A format's subclass holds what its own readers need."""

    def __init__(self, number: int) -> None:
        self.number = number

    def picture(self) -> PagePicture | None:
        """The page as a viewer shows it, if the format can draw it."""
        return None

    def shown_scale(self) -> tuple[float, float]:
        """The units in which its regions are given to a point, across and down."""
        return 1, 1

    def sheet_name(self) -> str | None:
        return None

    def hidden_blocks(self) -> tuple[Block, ...]:
        """Text that a viewer does not show and no reader gives. It ends the page, if the reading keeps such text."""
        return ()

    def closing_blocks(self) -> tuple[Block, ...]:
        """What the file adds after the page's own text, such as the names of the files in a portfolio."""
        return ()

    def findings(self) -> Iterable[Finding]:
        """What the file shows against any reading of the page, such as damage. It is asked after the readers."""
        return ()


class Document(Protocol):
    """An open source. `MemoryError` and `OSError` blame the machine, and any other stray exception the page.

    It may also have an `about`: the `About` with its title, author, dates and language. One that holds other
    files has `members()`, which gives each as an `Enclosure`, and says so in a finding of the kind `attached`.
    """

    @property
    def shape(self) -> Shape: ...

    def survey(self, pages: PageSet) -> Survey:
        """Class each of these pages, and weigh their work, at a small fraction of the cost of reading them."""
        ...

    def page(self, number: int) -> AbstractContextManager[SourcePage]: ...

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Candidate:
    """A reader's proposal for a page: words with their places, or finished blocks. It has no state."""

    route: str
    """How the page was read, as the receipt will name it."""
    text: PageText | None = None
    blocks: tuple[Block, ...] | None = None
    """None asks for `text` to be laid out."""
    findings: tuple[Finding, ...] = ()
    confidence: float | None = None
    blank: bool = False
    """The page was seen to hold nothing at all."""
    evidence: object = None
    """Whatever the reader keeps for the checks and later readers that know it."""
    pictured: tuple[PageText, ...] = ()
    """What was read in the pictures of a page that has `text` of its own. It is among the blocks."""

    def but(self, **changes: Any) -> Candidate:
        return replace(self, **changes)

    def plus(self, findings: Iterable[Finding]) -> Candidate:
        return replace(self, findings=tuple(dict.fromkeys((*self.findings, *findings))))

    def answered(self, kind: str) -> Candidate:
        """Without the doubts of this kind."""
        return replace(self, findings=tuple(each for each in self.findings if each not in self.doubts(kind)))

    def doubts(self, kind: str | None = None) -> list[Finding]:
        """The material findings, or those of one kind."""
        return [each for each in self.findings if each.weight is Weight.MATERIAL and kind in (None, each.kind)]


class Context(Protocol):
    """What a reader may know of the request, and ask of the pipeline."""

    @property
    def reading(self) -> Reading: ...

    @property
    def quick(self) -> bool:
        """The deadline is near. A reader that cuts its work short says so, in a finding with a deadline's fallback."""
        ...

    def lay_out(self, page: SourcePage, candidate: Candidate) -> Candidate:
        """For a reader that puts its blocks together from several texts."""
        ...

    def read_picture(self, data: bytes) -> PageRecord | None:
        """A picture file inside the page, sent the way of a page. None if it cannot be decoded, or is tiny."""
        ...


class PipelinePart:
    """One is made for each child process, with no arguments. Nothing that it keeps may shape a later page's text."""

    def versions(self) -> dict[str, str]:
        """The programs and data that only this part depends on. A plugin counts by its package's version alone."""
        return {}


class Format(PipelinePart, ABC):
    @abstractmethod
    def recognises(self, media_type: str, head: bytes) -> bool:
        """`media_type` is the client's guess from the same first bytes, and from the file's suffix."""

    @abstractmethod
    def open(self, path: Path, media_type: str, reading: Reading) -> Document:
        """Raises `Stopped` for a source that cannot be converted."""


class Reader(PipelinePart, ABC):
    @abstractmethod
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        """A candidate to take the place of `earlier`, which is in doubt, or None to leave the page as it is."""


class Layout(PipelinePart, ABC):
    @abstractmethod
    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        """The blocks in reading order, with every character of the text in exactly one. None passes the page by."""


class Enricher(PipelinePart, ABC):
    @abstractmethod
    def enrich(self, page: SourcePage, block: Block) -> Block:
        """The block with more in it, and none of its own characters lost."""


class Check(PipelinePart, ABC):
    of_layout = False
    """A doubt that it raises goes to the next layout, and not to the next reader."""

    @abstractmethod
    def examine(self, page: SourcePage, candidate: Candidate) -> Iterable[Finding]:
        """What is wrong with a candidate that has its blocks. A check mends nothing."""
