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
QUOTED_CHARACTERS = 120
"""A comment quotes only the two ends of a longer passage."""
PART_LOST = "a part of it is missing from the file, or damaged"
UNREAD_ONLY = "it holds only links to pictures or frames, so save it as a PDF"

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
    POWER = "powers whose digits have joined their number"
    FORMULA = "cells whose value was never calculated, given as their formula"
    FIELD = "fields with no saved value"
    PART = "parts of a kind that is not known"
    UNCLOSED = "mails whose last part is whole but has no closing line"
    UNFORMATTED = "sheets whose numbers are given as stored, without their formats"


MARKS = {
    Noted.OBJECT: "[object not read]",
    Noted.DRAWING: "[drawing not read]",
    Noted.FIELD: "[field not read]",
    Noted.PART: "[part not read]",
}
"""What stands in the text for something that the file shows."""
MATERIAL = frozenset([*MARKS, Noted.SYMBOL, Noted.FORMULA, Noted.POWER])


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

    def mark(self, what: Noted) -> str:
        """Count something that is shown and not read, and give the words for its place."""
        self.seen[what] += 1
        return MARKS[what]

    def unread(self, what: Noted) -> Block:
        return Block(kind="paragraph", runs=(Run(text=self.mark(what)),))

    def without_members(self) -> "Content":
        """For a file within another's text, whose own attachments no one gives apart."""
        self.items += [self.unread(Noted.OBJECT) for _ in range(self.seen.pop(Noted.ATTACHED, 0))]
        return self

    def absorb(self, inner: "Content") -> list[Item]:
        """Take on what was found in a file within this one, and give its items."""
        self.seen += inner.seen
        self.charge(inner.pieces)
        self.damage, self.doubt = self.damage or inner.damage, self.doubt or inner.doubt
        self.hidden_doubt = self.hidden_doubt or inner.hidden_doubt
        return inner.items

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


def comment(texts: Iterable[str], about: str | None = None, on: str = "") -> list[Block]:
    """`about` is the comment's author or its cell, and `on` the words that it marks."""
    text, on = "\n".join(filter(None, map(str.strip, texts))), " ".join(on.split())
    if len(on) > QUOTED_CHARACTERS:
        on = f"{on[: QUOTED_CHARACTERS // 2]} … {on[-QUOTED_CHARACTERS // 2 :]}"
    opening = "Comment" + f" ({about})" * bool(about) + f' on "{on}"' * bool(on)
    return [plain("quote", f"{opening}: {text}")] if text else []


def pictures_among(items: Iterable[Item]) -> list[EmbeddedPicture]:
    return [item for item in items if isinstance(item, EmbeddedPicture)]


def text_of(items: Iterable[Item]) -> str:
    return "\n".join(item.text for item in items if isinstance(item, Block) and item.kind != "margin")


class Placed(NamedTuple):
    """A table's cell that holds blocks."""

    row: int
    column: int
    rows: int
    columns: int
    items: list[Item]
