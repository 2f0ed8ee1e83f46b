"""A PDF as a document."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from ....contract.page.ranges import PageSet
from ....contract.page.records import PageRecord, PageState
from ....contract.page.survey import Shape, Survey
from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request import media
from ....contract.request.profile import Reading
from ...evidence.glyph_check import GlyphExaminer
from ...evidence.letter_count import noted
from ...readers.ocr import tesseract
from ...readers.text_layer import read_page
from . import damage
from .inspection import survey
from .opening import entry, open_pdf, reopen_pdf, root_of
from .page import PdfPage
from .second_parser import SecondParser

_PAGES_FOR_ONE_OPENING = 1500
"""Both parsers keep every object that they have parsed, about 20 kB for each page."""
_UNSHOWN = {
    mupdf.PDF_ANNOT_FILE_ATTACHMENT: "an attached file was not read",
    mupdf.PDF_ANNOT_TEXT: "a comment in a sticky note was not read",
}


class PdfDocument:
    def __init__(self, path: Path, reading: Reading) -> None:
        tesseract.require(reading.lang)
        self._path, self._reading = path, reading
        self._pdf = open_pdf(path)
        self._repaired = bool(self._pdf.is_repaired)
        self._glyphs, self._witness, self._pages_read = GlyphExaminer(), SecondParser(path), 0
        self.shape = Shape(media_type=media.PDF, total=entry(root_of(self._pdf), "Pages/Count").pdf_to_int())
        if self._witness.total not in (None, self.shape.total):
            counts = f"{self.shape.total} and {self._witness.total}"
            self.close()
            message = f"Two parsers count {counts} pages in the PDF, so it is damaged. Fetch or export it again."
            raise Stopped(StopReason.PAGE_COUNT_UNKNOWN, message)

    def survey(self, pages: PageSet) -> Survey:
        damage.take_warnings()
        found = survey(self._pdf, pages, self._reading)
        self._forget(damage.take_warnings())
        return found

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        outline = self._outline.get(number, ())
        self._pages_read += 1
        if self._pages_read > _PAGES_FOR_ONE_OPENING:
            self._reopen()
        damage.take_warnings()
        record = PageRecord(number=number, state=PageState.DAMAGED)
        warnings = ""
        try:
            with damage.parsing():
                page = self._pdf[number - 1]
                if damage.is_held(page):
                    record = read_page(PdfPage(page, self._reading, outline, quick), self._glyphs, self._witness)
                    record = reduce(noted, self._unread_parts(page), record)
                warnings = damage.take_warnings()
                loss = damage.lost_parts(page) or damage.reported(page, warnings)
        except damage.Unparsable:
            loss = "the file's data for it cannot be parsed"
        warnings += damage.take_warnings()
        if loss or damage.was_repaired(warnings):
            self._forget(warnings)
        return record.but(state=PageState.DAMAGED, reason=loss) if loss else record

    def close(self) -> None:
        self._witness.close()
        self._pdf.close()

    @cached_property
    def _outline(self) -> dict[int, list[tuple[int, str]]]:
        by_page: dict[int, list[tuple[int, str]]] = defaultdict(list)
        damage.take_warnings()
        with suppress(damage.Unparsable), damage.parsing():
            for level, title, number in self._pdf.get_toc():
                by_page[number].append((level, title))
        self._forget(damage.take_warnings())
        return by_page

    def _unread_parts(self, page: pymupdf.Page) -> Iterator[str]:
        if page.number == 0 and (attached := self._pdf.embfile_count()):
            yield f"{attached} file(s) attached to the document were not read"
        annotation = mupdf.pdf_first_annot(mupdf.pdf_page_from_fz_page(page.this))
        while annotation.m_internal:
            if note := _UNSHOWN.get(mupdf.pdf_annot_type(annotation)):
                yield note
            annotation = mupdf.pdf_next_annot(annotation)

    def _forget(self, warnings: str) -> None:
        """Opens the file afresh after damage, so that every page meets it as the first page did."""
        if damage.leaves_a_trace(warnings):
            self._reopen()

    def _reopen(self) -> None:
        self._witness.close()
        self._pdf = reopen_pdf(self._path, self._pdf, self._repaired)
        self._glyphs, self._witness, self._pages_read = GlyphExaminer(), SecondParser(self._path), 0
