"""A document without fixed pages. Its units are its slides, its sheets, or the whole file."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from ....contract.page.ranges import PageSet
from ....contract.page.records import PageClass, Unit
from ....contract.page.survey import Shape, Survey
from ....contract.request.profile import Reading
from ...interfaces import Enclosure, Format, SourcePage
from . import cost, properties, stops
from .content import Content
from .detection import MEDIA_TYPES, open_reader


class OfficeFormat(Format):
    def recognises(self, media_type: str, head: bytes) -> bool:
        return media_type in MEDIA_TYPES

    def open(self, path: Path, media_type: str, reading: Reading) -> "OfficeDocument":
        return OfficeDocument(path, media_type, reading)


@dataclass
class OfficePage(SourcePage):
    number: int
    unit: Unit
    content: Content

    def sheet_name(self) -> str | None:
        return self.content.sheet


class OfficeDocument:
    def __init__(self, path: Path, media_type: str, reading: Reading) -> None:
        self._file = path.open("rb")
        try:
            self._parser = open_reader(self._file, media_type, reading.encoding)
            if not self._parser.total:
                raise stops.empty()
            self.about = getattr(self._parser, "about", None) or properties.about(
                self._file, media_type, reading.encoding
            )
        except BaseException as error:
            self.close()
            if isinstance(error, stops.Unreadable):
                raise stops.malformed() from None
            raise
        self.shape = Shape(media_type=self._parser.media_type, unit=self._parser.unit, total=self._parser.total)

    def survey(self, pages: PageSet) -> Survey:
        try:
            seconds = sum(map(self._parser.work, pages))
        except stops.Unreadable:
            raise stops.malformed() from None
        opening = cost.TEXT_FILE if self.shape.media_type.startswith("text/") else cost.PACKAGE
        return Survey(classes={PageClass.OFFICE: pages}, work={PageClass.OFFICE: seconds}, opening_seconds=opening)

    def page(self, number: int) -> AbstractContextManager[SourcePage]:
        try:
            with _uncollected():
                found = self._parser.read(number)
        except stops.Unreadable:
            if self.shape.unit == "file":
                raise stops.malformed() from None
            found = Content(damage="it is missing from the file, or damaged")
        # A parser may keep what it found, and be asked again.
        return nullcontext(OfficePage(number, self.shape.unit, replace(found, seen=found.seen.copy())))

    def members(self) -> Sequence[Enclosure]:
        try:
            return getattr(self._parser, "members", tuple)()
        except stops.Unreadable:
            raise stops.malformed() from None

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
