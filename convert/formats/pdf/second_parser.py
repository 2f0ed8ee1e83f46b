"""PDFium as the second parser: it counts the pages, and finds text that MuPDF passed over."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pymupdf
import pypdfium2 as pdfium
from pymupdf import mupdf

from ....contract.page.blocks import Box
from ...page.geometry import Turn
from ...page.page_text import Line, PageText, Span, Word
from ...proof.letter_count import letters

_DIFFERENT_LETTERS = 3
"""The parsers name a few symbols differently on many pages."""
_CHECKED_PIXELS = 1500
_LEAST_CONTRAST = 40


class SecondParser:
    def __init__(self, path: Path) -> None:
        try:
            self._pdf: pdfium.PdfDocument | None = pdfium.PdfDocument(path)
        except pdfium.PdfiumError:
            self._pdf = None

    @property
    def total(self) -> int | None:
        return None if self._pdf is None else len(self._pdf)

    def overlooked(self, page: pymupdf.Page, page_text: PageText) -> list[Line] | None:
        """The lines that PDFium finds and paints where the sheet has none. None if it cannot read the page."""
        if self._pdf is None:
            return None
        try:
            with closing(self._pdf[page.number]) as theirs, closing(theirs.get_textpage()) as text:
                missed = letters([text.get_text_range()]) - letters([line.text for line in page_text.lines])
                return list(_elsewhere(page, page_text, theirs, text)) if missed.total() > _DIFFERENT_LETTERS else []
        except pdfium.PdfiumError:
            return None

    def close(self) -> None:
        if self._pdf is not None:
            self._pdf.close()


def _elsewhere(
    page: pymupdf.Page, page_text: PageText, theirs: pdfium.PdfPage, text: pdfium.PdfTextPage
) -> Iterator[Line]:
    to_shown = mupdf.FzMatrix()
    mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), to_shown)
    width, height = page.rect.width, page.rect.height
    zoom = _CHECKED_PIXELS / max(width, height)
    to_page_text, from_page_text = (
        Turn(page_text.turn, width, height),
        Turn(-page_text.turn % 360, page_text.width, page_text.height),
    )
    known = np.zeros((round(height * zoom) + 1, round(width * zoom) + 1), bool)
    for line in page_text.lines:
        for box in (line.box, *(span.formula.box for span in line.spans if span.formula)):
            left, top, right, bottom = from_page_text(box)
            known[_pixels((left - 1, top - 1, right + 1, bottom + 1), zoom)] = True
    painted = None
    for index in range(text.count_rects()):
        rect = text.get_rect(index)
        shown = mupdf.fz_transform_rect(mupdf.FzRect(*rect), to_shown)
        box = (shown.x0, shown.y0, shown.x1, shown.y1)
        area = known[_pixels(box, zoom)]
        if not area.size or area.mean() > 0.2 or not letters([found := " ".join(text.get_text_bounded(*rect).split())]):
            continue
        if painted is None:
            with closing(theirs.render(scale=zoom * width / theirs.get_width(), grayscale=True)) as bitmap:
                painted = bitmap.to_numpy().copy()
        ink = painted[_pixels(box, zoom)][: area.shape[0], : area.shape[1]]
        ink = ink[~area[: ink.shape[0], : ink.shape[1]]]
        if ink.size and np.ptp(ink) > _LEAST_CONTRAST:
            box = to_page_text(box)
            yield Line(box, [Span(found, box, box[3] - box[1], "?")], [Word(found, box)], -1)


def _pixels(box: Box, zoom: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(side * zoom)) for side in box)
    return slice(top, bottom), slice(left, right)
