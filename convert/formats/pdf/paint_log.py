"""All that a page paints, whatever its text layer claims: glyphs, pictures and shapes, on the page as displayed."""

# pyright: reportIncompatibleMethodOverride=false
# The bindings name their parameters arg_0, arg_2 and so on, and pass them by position.

import ctypes
import struct
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from ....contract.errors import StackError
from ....contract.page.blocks import Box
from .colours import BLACK, Colour, Colours
from .painted import Face, Fill, GlyphRun, PaintedPicture

# MuPDF's fz_text, fz_text_span, fz_text_item and fz_matrix. Reading them whole is many times as fast as asking the
# bindings for each field.
_TEXT, _SPAN, _MATRIX = struct.Struct("iP"), struct.Struct("P6fIiiPP"), struct.Struct("6f")
_RECT = struct.Struct("4f")
_ITEM = np.dtype([("x", "f4"), ("y", "f4"), ("advance", "f4"), ("glyph", "i4"), ("code", "i4"), ("cid", "i4")])
_at = (ctypes.c_char * _SPAN.size).from_address
_MIDDLE_OF_A_LETTER = 0.3
_LETTER_POINTS = (2, 150)
_LEAST_ASCENT, _LEAST_HEIGHT = 0.5, 0.7
_A_WORD = 3
_SPACES = [ord(space) for space in "\t\n\r \u00a0\u3000"]
_REPLACEMENT, _SPACED_REPLACEMENT = 0xFFFD, 0x81
"""MuPDF never puts a space after the first, however wide the gap. The second is no character either."""
_MOST_COVERS = 100
_MIN_COVER_POINTS = 3
"""A thinner shape is a rule, and hides no letter."""
_PLAIN_PATH_BYTES = 500
_UNPACKED_PATH_BYTES = 40
"""What MuPDF gives as the packed size of a path that has too many points to be packed."""


class PaintLog(mupdf.FzDevice2):
    """A MuPDF device that keeps a list of what it is asked to paint. The glyph arrays run in parallel."""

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
        self.items = np.frombuffer(b"".join(run.items for run in self.glyph_runs), _ITEM)
        self._lengths = [len(run.items) // _ITEM.itemsize for run in self.glyph_runs]
        self.glyph: NDArray[np.int32] = self.items["glyph"]
        self.code: NDArray[np.int32] = self.items["code"]
        """The character that the text layer gives for each glyph."""
        self.corrected = False
        self.advance: NDArray[np.float32] = self.items["advance"]
        """In ems."""
        self.runs = len(self.glyph_runs)
        self.run: NDArray[np.intp] = np.repeat(np.arange(self.runs), self._lengths)
        self.face = self._for_each_glyph([run.face for run in self.glyph_runs]).astype(np.int64)

    @cached_property
    def axes(self) -> NDArray[np.float64]:
        """For each run, one em along its baseline and one em up from it, as two vectors on the page."""
        return np.array([run.scale for run in self.glyph_runs]).reshape(-1, 2, 2) @ self._places[:, :2]

    @cached_property
    def _places(self) -> NDArray[np.float64]:
        return np.array([run.place for run in self.glyph_runs]).reshape(-1, 3, 2)

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        table = np.hstack((self._places.reshape(-1, 6), self.axes.reshape(-1, 4))).T
        a, b, c, d, e, f, along_x, along_y, up_x, up_y = np.repeat(table, self._lengths, axis=1)
        x, y, half = self.items["x"], self.items["y"], self.items["advance"] / 2
        return np.array(
            (
                x * a + y * c + e + half * along_x + _MIDDLE_OF_A_LETTER * up_x,
                x * b + y * d + f + half * along_y + _MIDDLE_OF_A_LETTER * up_y,
            )
        ).T

    @cached_property
    def blank(self) -> NDArray[np.bool_]:
        """Spaces, and the later letters of ligatures, which have no glyph."""
        return np.isin(self.items["code"], _SPACES) | (self.glyph < 0)

    @cached_property
    def hidden(self) -> NDArray[np.bool_]:
        """Glyphs that are not painted, and all those under a later picture if that is most of them."""
        unpainted = ~self._for_each_glyph([run.visible for run in self.glyph_runs]).astype(bool)
        covers = sorted((picture for picture in self.pictures if picture.opaque), key=lambda p: -area(p.box))
        if not covers:
            return unpainted
        order = self._for_each_glyph([run.order for run in self.glyph_runs])
        covered = np.zeros(len(order), bool)
        for picture in covers[:_MOST_COVERS]:
            covered |= (order < picture.order) & inside(self.centres, picture.box)
        return unpainted | covered if 2 * covered.sum() > len(covered) else unpainted

    @property
    def heights_are_sound(self) -> bool:
        """The fonts of hidden OCR layers, and Type 3 fonts, often declare none."""
        return all(_is_of_sound_height(face.font) for face in self.faces)

    def correct(self, code: NDArray[np.int32]) -> None:
        """Gives the glyphs their true characters, for the text that is made of them. `self.code` stays the map's."""
        code = np.where(code == _REPLACEMENT, _SPACED_REPLACEMENT, code)
        if (code != self.code).any():
            self.items, self.corrected = self.items.copy(), True
            self.items["code"] = code

    def within(self, box: Box) -> NDArray[np.intp]:
        """The glyphs whose middles lie in the box."""
        order, heights = self._from_the_top
        band = order[np.searchsorted(heights, box[1]) : np.searchsorted(heights, box[3], "right")]
        return band[inside(self.centres[band], box)]

    @cached_property
    def _from_the_top(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        order = np.argsort(self.centres[:, 1], kind="stable")
        return order, self.centres[order, 1]

    def _for_each_glyph(self, values: list[Any]) -> NDArray[Any]:
        return np.repeat(np.array(values), self._lengths, axis=0) if values else np.empty(0)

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
                glyphs = ctypes.string_at(items, length * _ITEM.itemsize)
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

    def _picture(self, image: Any, ctm: Any, opaque: bool) -> None:
        box = self._shown(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, ctm))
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
        self._fill(bounds, space, colour, how, solid=is_rect and alpha == 1)

    def stroke_path(self, _: Any, path: Any, pen: Any, ctm: Any, space: Any, colour: Any, _a: float, how: Any) -> None:
        self._shape(path, ctm, filled=False)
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


def check_bindings() -> None:
    """Refuse to start on a MuPDF whose structs are not those read here. Every page would look damaged, or wrong."""
    with pymupdf.open() as document:
        page = document.new_page()
        for top, font in ((72, "helv"), (144, "tibo")):
            page.insert_text((72, top), "Quay 7", fontname=font)
        traced = [char for span in page.get_texttrace() for char in span["chars"]]
        with suppress(RuntimeError, ValueError, struct.error):
            paint = PaintLog(page)
            logged = zip(paint.code.tolist(), paint.glyph.tolist(), paint.centres.tolist(), traced, strict=True)
            if all(
                (code, glyph) == char[:2] and pymupdf.Rect(char[3]).contains(at) for code, glyph, at, char in logged
            ):
                return
    raise StackError(
        f"MuPDF {pymupdf.mupdf_version} does not keep its glyphs as unabridged expects. "
        "Install the PyMuPDF version that requirements.txt names."
    )


def glyphs_in(text: Any) -> int:
    """How many glyphs the log makes of one of MuPDF's texts."""
    count, span = 0, _TEXT.unpack_from(_at(int(text.this)))[1]
    while span:
        *_, length, _, _, span = _SPAN.unpack_from(_at(span))
        count += length
    return count


def _is_of_sound_height(font: mupdf.FzFont) -> bool:
    ascent = mupdf.fz_font_ascender(font)
    return ascent > _LEAST_ASCENT and ascent - mupdf.fz_font_descender(font) > _LEAST_HEIGHT


def _is_intricate(path: Any) -> bool:
    size = mupdf.ll_fz_packed_path_size(path)
    return size > _PLAIN_PATH_BYTES or size == _UNPACKED_PATH_BYTES


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def inside(points: NDArray[np.float64], box: Box) -> NDArray[np.bool_]:
    x, y = points.T
    return (x >= box[0]) & (x <= box[2]) & (y >= box[1]) & (y <= box[3])
