"""A page's text as MuPDF would extract it if its fonts' maps were right."""

# pyright: reportIncompatibleMethodOverride=false, reportAssignmentType=false
# The bindings name their parameters arg_0, arg_2 and so on, and pass them by position.

from collections.abc import Mapping
from typing import Any

import pymupdf
from pymupdf import mupdf

Corrections = Mapping[tuple[int, int, int], str]
"""The true character for a font's address, a glyph, and the code that the map gives for it."""


def text_page(page: pymupdf.Page, flags: int, corrections: Corrections | None) -> pymupdf.TextPage:
    """The characters are corrected before lines and words are made of them, so a sign mapped to a space stays."""
    if not corrections:
        return page.get_textpage(flags=flags)
    # A display list holds its own copy of the page's text, which can be changed and then played again.
    drawing = mupdf.fz_new_display_list_from_page(page.this)
    bounds, unturned = page.rect * page.derotation_matrix, mupdf.FzMatrix(*page.derotation_matrix)
    text = mupdf.FzStextPage(mupdf.FzRect(*bounds))
    for device in (_Corrector(corrections), mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags))):
        mupdf.fz_run_display_list(drawing, device, unturned, mupdf.FzRect(mupdf.fz_infinite_rect), mupdf.FzCookie())
        mupdf.fz_close_device(device)
    return pymupdf.TextPage(text)


class _Corrector(mupdf.FzDevice2):
    def __init__(self, corrections: Corrections) -> None:
        super().__init__()
        self._corrections, self._fonts = corrections, {font for font, _, _ in corrections}
        for call in ("fill_text", "stroke_text", "clip_text", "ignore_text"):
            getattr(self, f"use_virtual_{call}")()

    def fill_text(self, _: Any, text: Any, *_paint: Any) -> None:
        span = text.head
        while span:
            if (font := int(span.font.this)) in self._fonts:
                for item in map(mupdf.FzTextSpan(span).items, range(span.len)):
                    if character := self._corrections.get((font, item.gid, item.ucs)):
                        item.ucs = ord(character)
            span = span.next

    stroke_text = clip_text = ignore_text = fill_text
