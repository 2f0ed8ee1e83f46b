"""What a reader finds in one slide, sheet or file, before its pictures are read and its state is decided."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from ....contract import limits
from ....contract.page.blocks import Block, BlockKind, Run
from ....contract.page.records import Unit
from . import marks
from .runs import tidy
from .stops import Unreadable, too_large

BULLET = "•"
PART_LOST = "a part of it is missing from the file, or damaged"
UNREAD_ONLY = "it holds only objects or drawings that cannot be read, so save it as a PDF"

_PICTURE_FILE = re.compile(r"\.(png|jpe?g|gif|bmp|webp|avif|hei[cf]|tiff?|emf|wmf|svg)$", re.IGNORECASE)


class Noted(StrEnum):
    """What a record's notes count."""

    ATTACHED = "files in it, each given apart if it is a document"
    OBJECT = "embedded objects not read"
    MEDIA = "sounds or videos not read"
    DRAWING = "pictures or drawings that could not be read"
    OUTSIDE = "linked pictures or frames not fetched"
    PICTURE = "pictures in which no text was read"
    UNCLEAR = "pictures whose text was too unclear to keep"
    PARTLY = "pictures with some writing that was not read"
    SYMBOL = "symbol-font characters with no known meaning"
    RECOVERED = "passages recovered without their formatting"
    HIDDEN = "hidden slides or sheets included"
    FOLDED = "hidden rows, columns or panels included"
    UNSHOWN = "hidden text passages left out"
    MARKED = "hidden text passages kept and marked"
    DELETION = "tracked deletions left out"
    LOWERED = "superscripts given as ordinary text"
    FORMULA = "cells with no saved value, given as their formula"


@dataclass(frozen=True)
class EmbeddedPicture:
    load: Callable[[], bytes]


Item = Block | EmbeddedPicture


@dataclass
class Content:
    items: list[Item] = field(default_factory=list)
    seen: Counter[Noted] = field(default_factory=Counter)
    damage: str | None = None
    doubt: str | None = None
    pieces: int = 0
    hidden_doubt: str | None = None
    """A doubt that stands only if hidden text is left out."""
    sheet: str | None = None
    """The name of the sheet that it is."""

    def charge(self, pieces: int) -> None:
        """Count runs, blocks and cells as they are made: each takes far more memory than its markup."""
        self.pieces += pieces
        if self.pieces > limits.MAX_UNIT_PIECES:
            raise too_large(f"has more than the limit of {limits.MAX_UNIT_PIECES:,} paragraphs, runs and cells")

    @contextmanager
    def part(self) -> Iterator[None]:
        """Read one part of the unit. If it is lost the unit is damaged, and the rest is still read."""
        try:
            yield
        except Unreadable:
            self.damage = PART_LOST

    def add_margins(self, texts: Iterable[str]) -> None:
        self.items.extend(plain("margin", text) for text in dict.fromkeys(map(str.strip, texts)) if text)


class OfficeFile(Protocol):
    """One format. Making one costs little more than counting the units."""

    media_type: str
    unit: Unit
    total: int

    def work(self, number: int) -> float:
        """The seconds that a unit takes on the reference machine, its pictures included."""
        ...

    def read(self, number: int) -> Content: ...


def plain(kind: BlockKind, text: str, *, level: int | None = None) -> Block:
    """A block with no style but that which the text's marks give."""
    return Block(
        kind=kind, runs=(Run(text=text),) if marks.unmarked(text) == text else tidy(marks.runs_of(text)), level=level
    )


def paragraphs(texts: Iterable[str]) -> list[Block]:
    return [plain("paragraph", text.strip()) for text in texts if marks.unmarked(text).strip()]


def descriptions(texts: Iterable[str]) -> list[Block]:
    """A picture's alternative texts. Programs fill them with its file's name, which says nothing."""
    return paragraphs(text for text in texts if not _PICTURE_FILE.search(text))


def comment(texts: Iterable[str], about: str | None = None) -> list[Block]:
    """`about` is the comment's author or its cell."""
    text = "\n".join(filter(None, map(str.strip, texts)))
    return [plain("quote", f"Comment ({about}): {text}" if about else f"Comment: {text}")] if text else []


def text_of(items: Iterable[Item]) -> str:
    return "\n".join(item.text for item in items if isinstance(item, Block) and item.kind != "margin")


class Placed(NamedTuple):
    """A table's cell that holds blocks."""

    row: int
    column: int
    rows: int
    columns: int
    items: list[Item]
