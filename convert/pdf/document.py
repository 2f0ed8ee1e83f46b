"""A PDF as a document."""

from pathlib import Path

import pymupdf
from PIL import Image

from ...contract import media
from ...contract.profile import Reading
from ...contract.ranges import PageSet
from ...contract.records import PageClass, PageRecord, PageState
from ...contract.stop import Stopped, StopReason
from ...contract.survey import Shape, Survey
from ..layout.arrange import arrange
from ..layout.textlayer import read_sheet
from ..ocr import tesseract
from ..ocr.scan import read_scan


class PdfDocument:
    def __init__(self, path: Path, reading: Reading) -> None:
        tesseract.require(reading.lang)
        pymupdf.TOOLS.mupdf_display_errors(False)
        self._reading = reading
        try:
            self._pdf = pymupdf.open(path, filetype="pdf")
        except pymupdf.FileDataError:
            raise Stopped(StopReason.MALFORMED, "The PDF is damaged. Fetch or export it again.") from None
        if self._pdf.needs_pass:
            raise Stopped(StopReason.ENCRYPTED, "The PDF needs a password. Use --ask-password or UNABRIDGED_PASSWORD.")
        self.shape = Shape(media_type=media.PDF, total=self._pdf.page_count)
        self._outline = self._pdf.get_toc()

    def survey(self, pages: PageSet) -> Survey:
        scanned = PageSet.of(number for number in pages if not self._pdf.get_page_fonts(number - 1))
        classes = {PageClass.SCANNED: scanned, PageClass.DIGITAL: pages - scanned}
        work = {PageClass.SCANNED: 1.5 * len(scanned), PageClass.DIGITAL: 0.02 * len(pages - scanned)}
        return Survey(classes={k: v for k, v in classes.items() if v}, work={k: v for k, v in work.items() if v})

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        page = self._pdf[number - 1]
        sheet = read_sheet(page)
        if not sheet.lines:
            zoom = min(300 / 72, 6000 / max(page.rect.width, page.rect.height))
            pixels = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY)
            return read_scan(
                number, Image.frombytes("L", (pixels.width, pixels.height), pixels.samples), zoom * 72, self._reading
            )
        outline = [(level, title) for level, title, target in self._outline if target == number]
        arranged = arrange(sheet, page=page, outline=outline, use_model=self._reading.name != "fast")
        route = "layout" if arranged.used_model else "text"
        return PageRecord(
            number=number,
            state=PageState.ACCEPTED,
            route=route,
            blocks=tuple(arranged.blocks),
            width=sheet.width,
            height=sheet.height,
        )

    def close(self) -> None:
        self._pdf.close()
