"""A PDF as a document."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ....contract.page.about import About
from ....contract.page.ranges import PageSet
from ....contract.page.survey import Shape, Survey
from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request import media
from ....contract.request.profile import Reading
from ...interfaces import Damaged, Enclosure, Format
from ...ocr import tesseract
from . import attachments, damage, properties
from .glyph_check import GlyphExaminer
from .inspection import survey
from .losses import Losses
from .opening import entry, open_pdf, reopen_pdf, root_of
from .page import PdfPage
from .paint_log import check_bindings
from .second_parser import SecondParser

_PAGES_FOR_ONE_OPENING = 1500
"""Both parsers keep every object that they have parsed, about 20 kB for each page."""


class PdfFormat(Format):
    def __init__(self) -> None:
        check_bindings()

    def recognises(self, media_type: str, head: bytes) -> bool:
        return media_type == media.PDF

    def open(self, path: Path, media_type: str, reading: Reading) -> "PdfDocument":
        return PdfDocument(path, reading)


class PdfDocument:
    def __init__(self, path: Path, reading: Reading) -> None:
        tesseract.require(reading.lang)
        self._path, self._reading = path, reading
        self._pdf = open_pdf(path)
        self._repaired = bool(self._pdf.is_repaired)
        self._glyphs, self._second_parser, self._pages_read = GlyphExaminer(), SecondParser(path), 0
        self.shape = Shape(media_type=media.PDF, total=entry(root_of(self._pdf), "Pages/Count").pdf_to_int())
        if self._second_parser.total not in (None, self.shape.total):
            counts = f"{self.shape.total} and {self._second_parser.total}"
            self.close()
            message = f"Two parsers count {counts} pages in the PDF, so it is damaged. Fetch or export it again."
            raise Stopped(StopReason.PAGE_COUNT_UNKNOWN, message)

    def survey(self, pages: PageSet) -> Survey:
        damage.take_warnings()
        found = survey(self._pdf, pages, self._reading)
        self._forget(damage.take_warnings())
        return found

    @contextmanager
    def page(self, number: int) -> Iterator[PdfPage]:
        outline = self._outline.get(number, ())
        self._pages_read += 1
        if self._pages_read > _PAGES_FOR_ONE_OPENING:
            self._reopen()
        damage.take_warnings()
        page, sound = None, False
        try:
            with damage.parsing():
                source = self._pdf[number - 1]
                if not damage.is_held(source):
                    raise Damaged(damage.lost_parts(source))
                yield (page := PdfPage(source, outline, self._glyphs, self._second_parser, self._losses))
                sound = not page.damaged
        except damage.Unparsable:
            raise Damaged("the file's data for it cannot be parsed") from None
        finally:
            warnings = (page.warnings if page else "") + damage.take_warnings()
            if not sound or damage.was_repaired(warnings):
                self._forget(warnings)

    def members(self) -> list[Enclosure]:
        try:
            with damage.parsing():
                return attachments.with_those_of_pages(self._pdf)
        except damage.Unparsable:
            raise Stopped(
                StopReason.MALFORMED, "The list of the PDF's attachments is damaged. Get a new copy."
            ) from None

    def close(self) -> None:
        self._second_parser.close()
        self._pdf.close()

    @cached_property
    def about(self) -> About:
        damage.take_warnings()
        found = About()
        with suppress(damage.Unparsable), damage.parsing():
            found = properties.about(self._pdf)
        self._forget(damage.take_warnings())
        return found

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self._path)

    @cached_property
    def _outline(self) -> dict[int, list[tuple[int, str]]]:
        by_page: dict[int, list[tuple[int, str]]] = defaultdict(list)
        damage.take_warnings()
        with suppress(damage.Unparsable), damage.parsing():
            for level, title, number in self._pdf.get_toc():
                by_page[number].append((level, title))
        self._forget(damage.take_warnings())
        return by_page

    def _forget(self, warnings: str) -> None:
        """Opens the file afresh after damage, so that every page meets it as the first page did."""
        if damage.leaves_a_trace(warnings):
            self._reopen()

    def _reopen(self) -> None:
        self._second_parser.close()
        self._pdf = reopen_pdf(self._path, self._pdf, self._repaired)
        self._glyphs, self._second_parser, self._pages_read = GlyphExaminer(), SecondParser(self._path), 0
