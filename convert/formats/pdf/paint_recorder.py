"""The MuPDF device that records what a page paints."""

# pyright: reportIncompatibleMethodOverride=false
# The bindings name their parameters arg_0, arg_2 and so on, and pass them by position.

import ctypes
import struct
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from ....contract.page.blocks import Box
from .colours import BLACK, Colour, Colours
from .painted import Face, Fill, GlyphRun, PaintedPicture

# MuPDF's fz_text, fz_text_span, fz_text_item and fz_matrix. Reading them whole is many times as fast as asking the
# bindings for each field.
_TEXT, _SPAN, _MATRIX = struct.Struct("iP"), struct.Struct("P6fIiiPP"), struct.Struct("6f")
_RECT = struct.Struct("4f")
GLYPH_ITEM = np.dtype([("x", "f4"), ("y", "f4"), ("advance", "f4"), ("glyph", "i4"), ("code", "i4"), ("cid", "i4")])
_at = (ctypes.c_char * _SPAN.size).from_address
_LETTER_POINTS = (2, 150)
_A_WORD = 3
_MIN_COVER_POINTS = 3
"""A thinner shape is a rule, and hides no letter."""
_BAR_POINTS, _MOST_BARS = 1.5, 2_000
_PLAIN_PATH_BYTES = 500
_UNPACKED_PATH_BYTES = 40
"""What MuPDF gives as the packed size of a path that has too many points to be packed."""


class PaintRecorder(mupdf.FzDevice2):
    """Runs a page, and keeps lists of what it is asked to paint."""

    _CALLS: tuple[str, ...] = (
        *("fill_text", "stroke_text", "clip_text", "ignore_text", "fill_image", "fill_image_mask", "clip_image_mask"),
        *("fill_path", "stroke_path", "fill_shade", "begin_group", "end_group"),
        *("clip_path", "begin_metatext", "end_metatext"),
    )

    def __init__(self, page: pymupdf.Page, *, all_layers: bool = False) -> None:
        """With `all_layers` it logs the page's contents alone, and the layers that are switched off too."""
        super().__init__()
        self.fills: list[Fill] = []
        self.faces: list[Face] = []
        self.pictures: list[PaintedPicture] = []
        self.outlines: list[Box] = []
        """The shapes that could be letters or lines of them: not rectangles, and not too large or too simple."""
        self.letters_drawn = 0
        """At least about how many letters the outlines would be."""
        self.shapes = 0
        self.bars: list[Box] = []
        """The thin, straight strokes that could be part of a formula."""
        self._device = self.m_internal
        self.glyph_runs: list[GlyphRun] = []
        self._count, self._colours = 0, Colours()
        self._actual: list[tuple[int, str] | None] = [None]
        self._face_numbers: dict[tuple[int, bool], int] = {}
        shown = mupdf.fz_bound_page(page.this)
        self.box: Box = (0, 0, shown.x1 - shown.x0, shown.y1 - shown.y0)
        self._blended: list[bool] = []
        self._alphas = [1.0]
        for call in self._CALLS:
            getattr(self, f"use_virtual_{call}")()
        how = self, mupdf.FzMatrix(), mupdf.FzCookie()
        if all_layers:
            mupdf.pdf_run_page_contents_with_usage(mupdf.pdf_page_from_fz_page(page.this), *how[:2], None, how[2])
        else:
            mupdf.fz_run_page_contents(page.this, *how)
        self.first_of_annotations = self._count
        """The glyphs of the page's contents come first, then those of its annotations, then those of its fields."""
        if not all_layers:
            mupdf.fz_run_page_annots(page.this, *how)
        self.first_of_fields = self._count
        if not all_layers:
            mupdf.fz_run_page_widgets(page.this, *how)
        mupdf.fz_close_device(self)

    def _text(self, text: Any, ctm: Any, colour: Colour, alpha: float) -> None:
        place = _MATRIX.unpack_from(_at(int(ctm.this)))
        clip, alpha = self._clip(), alpha * self._alphas[-1]
        sense, order = place[0] * place[3] - place[1] * place[2], len(self.pictures) - 1
        _, span = _TEXT.unpack_from(_at(int(text.this)))
        handle, behind = None, 0
        while span:
            font, a, b, c, d, _, _, writing, length, _, items, span = _SPAN.unpack_from(_at(span))
            key = (font, (a * d - b * c) * sense > 0)
            if key not in self._face_numbers:
                # Only the bindings can hand out a font, so their own walk of the spans catches up for a new one.
                handle = handle or text.head
                for _ in range(behind):
                    handle = handle.next
                behind = 0
                self._face_numbers[key] = len(self.faces)
                self.faces.append(Face(mupdf.FzFont(mupdf.ll_fz_keep_font(handle.font)), *key))
            behind += 1
            if length:
                glyphs = ctypes.string_at(items, length * GLYPH_ITEM.itemsize)
                how = (a, b, c, d), place, clip, colour, alpha, writing, self._actual[-1]
                self.glyph_runs.append(GlyphRun(glyphs, self._face_numbers[key], alpha > 0, order, *how))
                self._count += length

    def _clip(self) -> Box:
        scissor = mupdf.ll_fz_device_current_scissor(self._device)
        return _RECT.unpack_from(_at(int(scissor.this)))

    def _shown(self, rect: Any) -> Box | None:
        own, clip = _RECT.unpack_from(_at(int(rect.this))), self._clip()
        left, top, right, bottom = zip(own, clip, self.box, strict=True)
        box = max(left), max(top), min(right), min(bottom)
        return box if box[0] < box[2] and box[1] < box[3] else None

    def _fill(self, rect: Any, *paint: Any, solid: bool = False) -> None:
        left, top, right, bottom = _RECT.unpack_from(_at(int(rect.this)))
        if min(right - left, bottom - top) >= _MIN_COVER_POINTS and (box := self._shown(rect)):
            colour = self._colours.of(*paint) if paint else None
            self.fills.append(Fill(box, self._count, colour, solid and not any(self._blended)))

    def _bar(self, rect: Any) -> None:
        box = _RECT.unpack_from(_at(int(rect.this)))
        if len(self.bars) < _MOST_BARS and (box[2] - box[0] < _BAR_POINTS) != (box[3] - box[1] < _BAR_POINTS):
            self.bars.append(box)

    def _picture(self, image: Any, ctm: Any, opaque: bool) -> None:
        self._bar(bounds := mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, ctm))
        box = self._shown(bounds)
        square_inches = abs(ctm.a * ctm.d - ctm.b * ctm.c) / 72**2
        if box and square_inches:
            self.fills.append(Fill(box, self._count, None, opaque))
            pixels = image.w * image.h
            self.pictures.append(
                PaintedPicture(box, pixels, (pixels / square_inches) ** 0.5, opaque, len(self.pictures))
            )

    def _shape(self, path: Any, ctm: Any, *, filled: bool) -> bool:
        """Logs a shape, and tells whether it is a rectangle."""
        self.shapes += 1
        if mupdf.ll_fz_path_is_rect(path, ctm):
            return True
        bounds = mupdf.ll_fz_bound_path(path, None, ctm)
        short, long = sorted((bounds.x1 - bounds.x0, bounds.y1 - bounds.y0))
        small = short > _LETTER_POINTS[0] / 2 and _LETTER_POINTS[0] < long < _LETTER_POINTS[1]
        if (small or (filled and short > _LETTER_POINTS[0] and _is_intricate(path))) and (box := self._shown(bounds)):
            self.outlines.append(box)
            self.letters_drawn += 1 if small and not (filled and _is_intricate(path)) else _A_WORD
        return False

    def fill_text(self, _: Any, text: Any, ctm: Any, space: Any, colour: Any, alpha: float, how: Any) -> None:
        self._text(text, ctm, self._colours.of(space, colour, how), alpha)

    def stroke_text(self, _: Any, text: Any, _pen: Any, ctm: Any, *paint: Any) -> None:
        self.fill_text(_, text, ctm, *paint)

    def clip_text(self, _: Any, text: Any, ctm: Any, _scissor: Any) -> None:
        self._text(text, ctm, BLACK, 1)

    def ignore_text(self, _: Any, text: Any, ctm: Any) -> None:
        self._text(text, ctm, BLACK, 0)

    def begin_metatext(self, _: Any, kind: int, text: str | None) -> None:
        is_actual = kind == mupdf.FZ_METATEXT_ACTUALTEXT and text is not None
        self._actual.append((self._count, text or "") if is_actual else self._actual[-1])

    def end_metatext(self, _: Any) -> None:
        self._actual[1:] = self._actual[1:-1]

    def fill_image(self, _: Any, image: Any, ctm: Any, alpha: float, _how: Any) -> None:
        self._picture(image, ctm, alpha == 1 and not image.mask and not image.use_colorkey and not any(self._blended))

    def fill_image_mask(self, _: Any, image: Any, ctm: Any, *_paint: Any) -> None:
        self._picture(image, ctm, False)

    def clip_image_mask(self, _: Any, image: Any, ctm: Any, _scissor: Any) -> None:
        self._picture(image, ctm, False)

    def fill_path(
        self, _: Any, path: Any, _odd: int, ctm: Any, space: Any, colour: Any, alpha: float, how: Any
    ) -> None:
        is_rect = self._shape(path, ctm, filled=True)
        bounds = mupdf.ll_fz_bound_path(path, None, ctm)
        self._bar(bounds)
        self._fill(bounds, space, colour, how, solid=is_rect and alpha == 1)

    def stroke_path(self, _: Any, path: Any, pen: Any, ctm: Any, space: Any, colour: Any, _a: float, how: Any) -> None:
        self._shape(path, ctm, filled=False)
        self._bar(mupdf.ll_fz_bound_path(path, None, ctm))
        a, b, c, d, _, _ = _MATRIX.unpack_from(_at(int(ctm.this)))
        if pen.linewidth * abs(a * d - b * c) ** 0.5 >= _MIN_COVER_POINTS:
            self._fill(mupdf.ll_fz_bound_path(path, pen, ctm), space, colour, how)

    def clip_path(self, _: Any, path: Any, _even_odd: int, ctm: Any, _scissor: Any) -> None:
        if not mupdf.ll_fz_path_is_rect(path, ctm):
            self._fill(mupdf.ll_fz_bound_path(path, None, ctm))

    def fill_shade(self, _: Any, shade: Any, ctm: Any, *_paint: Any) -> None:
        self.shapes += 1
        self._fill(mupdf.ll_fz_bound_shade(shade, ctm))

    def begin_group(self, _: Any, _area: Any, _space: Any, _apart: int, _knock: int, blend: int, alpha: float) -> None:
        self._blended.append(blend != mupdf.FZ_BLEND_NORMAL or alpha < 1)
        self._alphas.append(self._alphas[-1] * alpha)

    def end_group(self, _: Any) -> None:
        self._blended.pop()
        self._alphas.pop()


def glyphs_in(text: Any) -> int:
    """How many glyphs the log makes of one of MuPDF's texts."""
    count, span = 0, _TEXT.unpack_from(_at(int(text.this)))[1]
    while span:
        *_, length, _, _, span = _SPAN.unpack_from(_at(span))
        count += length
    return count


def _is_intricate(path: Any) -> bool:
    size = mupdf.ll_fz_packed_path_size(path)
    return size > _PLAIN_PATH_BYTES or size == _UNPACKED_PATH_BYTES
