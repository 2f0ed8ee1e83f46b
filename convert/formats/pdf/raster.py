"""A page, or a part of it, as grey pixels."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager

import numpy as np
import pymupdf
from pymupdf import mupdf

from ....contract.limits import MAX_OCR_PIXELS
from ....contract.page.blocks import Box
from ...ocr import tesseract
from ...ocr.preprocess import WHITE
from ...page.pixels import Pixels


class Raster:
    """Draws parts of a page, less the text in the boxes `without`. What lies under it, such as a scan, still shows."""

    def __init__(self, page: pymupdf.Page, without: Sequence[Box] = ()) -> None:
        with own_pictures(page):
            self._drawing = mupdf.fz_new_display_list_from_page(page.this)
        self._without = mupdf.vector_fz_rect([mupdf.ll_fz_make_rect(*box) for box in without])

    def draw(self, box: Box, zoom: float) -> Pixels:
        matrix = mupdf.FzMatrix(zoom, 0, 0, zoom, 0, 0)
        left, top, right, bottom = (round(side * zoom) for side in box)
        area = mupdf.FzIrect(left, top, max(right, left + 1), max(bottom, top + 1))
        pixmap = mupdf.fz_new_pixmap_with_bbox(mupdf.fz_device_gray(), area, mupdf.FzSeparations(), 0)
        mupdf.fz_clear_pixmap_with_value(pixmap, WHITE)
        painter = mupdf.fz_new_draw_device(matrix, pixmap)
        device = mupdf.fz_new_culling_device_with_rects2(painter, self._without) if self._without else painter
        mupdf.fz_run_display_list(self._drawing, device, mupdf.FzMatrix(), mupdf.FzRect(*box), mupdf.FzCookie())
        mupdf.fz_close_device(device)
        return np.array(pixmap.fz_pixmap_samples_memoryview(), np.uint8).reshape(pixmap.h(), pixmap.w())


@contextmanager
def own_pictures(page: pymupdf.Page) -> Generator[None]:
    """A drawing that is recorded within shares no picture, and its decoded pixels are freed with it.

    MuPDF would draw from a picture that it decoded earlier at another size, and the pixels would differ. Only what it
    holds of this file goes, since its links between colour spaces are slow to make.
    """
    pdf = mupdf.pdf_page_from_fz_page(page.this).doc()
    mupdf.pdf_empty_store(pdf)
    yield
    mupdf.pdf_empty_store(pdf)


def largest_zoom(box: Box) -> float:
    """The most pixels for each point at which OCR may be handed this box."""
    width, height = max(box[2] - box[0], 1), max(box[3] - box[1], 1)
    return min((MAX_OCR_PIXELS / (width * height)) ** 0.5, tesseract.LONGEST_SIDE / max(width, height))
