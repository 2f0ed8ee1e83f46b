"""A document without fixed pages. Its units are its slides, its sheets, or the whole file."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ....contract.page.blocks import Block
from ....contract.page.ranges import PageSet
from ....contract.page.records import PageClass, PageRecord, PageState
from ....contract.page.survey import Shape, Survey
from ....contract.request.profile import Fallback, Reading
from . import cost, stops
from .content import UNREAD_ONLY, Content, Noted
from .detection import open_reader
from .pictures import PictureReader

_SYMBOL_CODE = re.compile("[\uf021-\uf0ff]")
"""Where Office keeps the characters of symbol fonts."""
_UNREAD = (Noted.OBJECT, Noted.DRAWING, Noted.OUTSIDE)


class OfficeDocument:
    def __init__(self, path: Path, media_type: str, reading: Reading) -> None:
        self._file = path.open("rb")
        self._pictures = PictureReader(reading)
        try:
            self._reader = open_reader(self._file, media_type, reading.encoding)
            if not self._reader.total:
                raise stops.empty()
        except BaseException as error:
            self.close()
            if isinstance(error, stops.Unreadable):
                raise stops.malformed() from None
            raise
        self.shape = Shape(media_type=self._reader.media_type, unit=self._reader.unit, total=self._reader.total)

    def survey(self, pages: PageSet) -> Survey:
        try:
            seconds = cost.FILE * len(pages) / self.shape.total + sum(map(self._reader.work, pages))
        except stops.Unreadable:
            raise stops.malformed() from None
        return Survey(classes={PageClass.OFFICE: pages}, work={PageClass.OFFICE: seconds})

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        try:
            with _uncollected():
                found = self._reader.read(number)
        except stops.Unreadable:
            if self.shape.unit == "file":
                raise stops.malformed() from None
            found = Content(damage="it is missing from the file, or damaged")
        # A reader may keep what it found, and be asked again.
        content = replace(found, seen=found.seen.copy())
        pictured, skipped = self._pictures.replace(content, quick=quick)
        blocks = tuple(item for item in content.items if isinstance(item, Block))
        content.seen[Noted.SYMBOL] += sum(len(_SYMBOL_CODE.findall(block.text)) for block in blocks)
        fallback = Fallback.QUICK_TEXT if skipped else next((each.fallback for each in pictured if each.fallback), None)
        state, reason = _judge(content, blocks, fallback)
        if self.shape.unit == "file" and all(block.kind == "margin" for block in blocks):
            # Margins leave the Markdown, which would then be complete and empty.
            blocks = tuple(block.but(kind="paragraph") for block in blocks)
        return PageRecord(
            number=number,
            state=state,
            reason=reason,
            route="office+ocr" if pictured else "office",
            fallback=fallback,
            confidence=min((each.confidence for each in pictured if each.confidence is not None), default=None),
            notes=tuple(f"{what}: {content.seen[what]}" for what in Noted if content.seen[what]),
            blocks=blocks,
        )

    def close(self) -> None:
        self._file.close()


@contextmanager
def _uncollected() -> Iterator[None]:
    """A large unit is a million objects that all live on, and searching them for cycles would double its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _judge(content: Content, blocks: tuple[Block, ...], fallback: Fallback | None) -> tuple[PageState, str | None]:
    if content.damage:
        return PageState.DAMAGED, content.damage
    if content.doubt:
        return PageState.DOUBTFUL, content.doubt
    if fallback is Fallback.QUICK_TEXT:
        return PageState.FALLBACK, "its pictures were not read, to meet the deadline"
    if fallback:
        return PageState.FALLBACK, "one of its pictures was read by a lesser route"
    if any(block.kind != "margin" for block in blocks):
        return PageState.ACCEPTED, None
    if any(content.seen[what] for what in _UNREAD):
        return PageState.DOUBTFUL, UNREAD_ONLY
    if blocks or content.seen[Noted.PICTURE] or content.seen[Noted.MEDIA]:
        return PageState.ACCEPTED, None
    return PageState.BLANK, None
