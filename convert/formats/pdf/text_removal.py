"""Takes text out of a PDF's page, and leaves the page looking as it did."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from ...page.pixels import Pixels

_INVISIBLE_MODE = 3
_FIRST_CLIPPING_MODE = 4
_COMPARED_PIXELS = 1200

_GlyphTest = Callable[[pymupdf.Rect, int], bool]
"""Of a glyph's box on the page as shown, and its rendering mode."""


def remove_text(pdf: pymupdf.Document, index: int, *, shown_too: bool) -> None:
    """Text that leaves no ink goes, however it is hidden. With `shown_too` the rest becomes outlines."""
    if not _has_text(pdf[index]):
        return
    _remove(pdf[index], lambda _, mode: mode == _INVISIBLE_MODE)
    if not _has_text(pdf[index]):
        return
    with pymupdf.open() as bare:
        bare.insert_pdf(pdf, from_page=index, to_page=index, annots=False, links=False, widgets=False)
        before, zoom = _drawn(bare[0]), _zoom(bare[0])
        _remove(bare[0], lambda *_: True)
        inked = before != _drawn(bare[0])

    def is_inkless(box: pymupdf.Rect, mode: int) -> bool:
        # So far around it, that a space between shown words stays.
        reach = max(box.width, box.height) / 2
        left, top, right, bottom = (max(round(side * zoom), 0) for side in box + (-reach, -reach, reach, reach))  # noqa: RUF005
        return mode < _FIRST_CLIPPING_MODE and not inked[top : bottom + 1, left : right + 1].any()

    _remove(pdf[index], is_inkless)
    if shown_too and inked.any():
        mupdf.pdf_vectorize_page(mupdf.pdf_page_from_fz_page(pdf[index].this))


def _has_text(page: pymupdf.Page) -> bool:
    return any(kind.endswith("text") for kind, *_ in page.get_bboxlog())


def _zoom(page: pymupdf.Page) -> float:
    return _COMPARED_PIXELS / max(page.rect.width, page.rect.height)


def _drawn(page: pymupdf.Page) -> Pixels:
    drawn = page.get_pixmap(matrix=pymupdf.Matrix(_zoom(page), _zoom(page)), colorspace=pymupdf.csGRAY)
    return np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)


def _remove(page: pymupdf.Page, goes: _GlyphTest) -> None:
    """By a filter and not by redaction, which would take links and annotations with the text."""
    to_shown = shown_matrix(page)

    class Options(mupdf.PdfSanitizeFilterOptions2):
        def text_filter(self, *given: Any) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
            _, _, _, own, outer, box, mode, *_ = given
            placed = pymupdf.Rect(box.x0, box.y0, box.x1, box.y1) * _matrix(own) * _matrix(outer) * to_shown
            return int(goes(placed, mode))

    (options := Options()).use_virtual_text_filter()
    # Each form gets a copy of its own, since other pages may draw it too.
    chain = pymupdf._make_PdfFilterOptions(recurse=0, instance_forms=1, sanitize=1, sopts=options)
    own = mupdf.pdf_page_from_fz_page(page.this)
    mupdf.pdf_filter_page_contents(own.doc(), own, chain)


def shown_matrix(page: pymupdf.Page) -> pymupdf.Matrix:
    """From the page's own space to the page as a viewer shows it."""
    mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), matrix := mupdf.FzMatrix())
    return _matrix(matrix)


def _matrix(given: Any) -> pymupdf.Matrix:
    return pymupdf.Matrix(given.a, given.b, given.c, given.d, given.e, given.f)
