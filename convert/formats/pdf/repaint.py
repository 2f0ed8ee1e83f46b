"""A page painted again with only some of its glyphs, as text or as pixels."""

# pyright: reportIncompatibleMethodOverride=false
# The bindings name their parameters arg_0, arg_2 and so on, and pass them by position.

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from .colours import BLACK, Colour, Colours
from .paint_log import PaintLog
from .paint_recorder import glyphs_in
from .raster import own_pictures

Glyphs = NDArray[np.intp]
"""Places in a paint log's arrays."""
Mask = NDArray[np.bool_]
"""A truth for each glyph of a paint log."""

_BREAK_EMS = 1.2
"""MuPDF starts a new line, but no new paragraph, for a glyph this far from the baseline."""
FIRST_STAND_IN, STAND_IN_END = 0xF0000, "\x82"
"""A stand-in's text is a private character that counts it, and then this, since MuPDF puts no space after the first."""


class StandIn(NamedTuple):
    """One glyph that is painted in the place of several, and is a span of its own."""

    glyphs: Glyphs
    start: tuple[float, float]
    width: float
    size: float


def as_text(
    page: pymupdf.Page, paint: PaintLog, glyphs: Glyphs, breaks: Collection[int] = (), stand_ins: Sequence[StandIn] = ()
) -> pymupdf.TextPage:
    """The text that MuPDF makes of these glyphs, in this order. A new line starts at each glyph in `breaks`."""
    corner = pymupdf.Rect(paint.box) * pymupdf.Matrix(-page.rotation)
    unturned = mupdf.FzMatrix(*(pymupdf.Matrix(-page.rotation) * pymupdf.Matrix(1, 0, 0, 1, -corner.x0, -corner.y0)))
    text = mupdf.FzStextPage(mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE))
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(0))
    owners = np.full(len(paint.glyph), -1)
    for number, stand_in in enumerate(stand_ins):
        owners[stand_in.glyphs] = number
    painted = set[int]()
    for part in np.split(glyphs, np.flatnonzero(np.diff(owners[glyphs])) + 1) if len(glyphs) else ():
        if (number := int(owners[part[0]])) < 0:
            _paint_text(device, paint, part, breaks, unturned)
        elif number not in painted:
            painted.add(number)
            _paint_stand_in(device, paint, stand_ins[number], number, unturned)
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text)


def _paint_stand_in(device: mupdf.FzDevice, paint: PaintLog, own: StandIn, number: int, to: mupdf.FzMatrix) -> None:
    axes = paint.axes[paint.run[own.glyphs]]
    sizes = np.hypot(*axes[:, 1].T)
    model = int(np.argmin(np.abs(sizes - own.size) + paint.blank[own.glyphs] * own.size))
    across, down = map(float, axes[model, 0] / np.hypot(*axes[model, 0]) * own.size)
    place = mupdf.ll_fz_make_matrix(across, down, down, -across, *own.start)
    text, font = mupdf.FzText(), paint.faces[paint.face[own.glyphs[model]]].font.m_internal
    for advance, glyph, code in (
        (own.width / own.size, int(paint.glyph[own.glyphs[model]]), FIRST_STAND_IN + number),
        (0, -1, ord(STAND_IN_END)),
    ):
        mupdf.ll_fz_show_glyph_aux(text.m_internal, font, place, advance, glyph, code, 0, 0, 0, 0, 0)
    _fill(device, text, to, (1.0, float(number % 2), 0.0))


def _paint_text(
    device: mupdf.FzDevice, paint: PaintLog, glyphs: Glyphs, breaks: Collection[int], unturned: mupdf.FzMatrix
) -> None:
    for actual, runs in groupby(_by_run(paint, glyphs), key=lambda each: paint.glyph_runs[each[0]].actual):
        if actual:
            mupdf.fz_begin_metatext(device, mupdf.FZ_METATEXT_ACTUALTEXT, actual[1])
        for run, own in runs:
            place = mupdf.fz_concat(mupdf.FzMatrix(*paint.glyph_runs[run].place), unturned)
            _fill(device, _text_of(paint, own, () if actual else breaks), place)
        if actual:
            mupdf.fz_end_metatext(device)


class Canvas:
    """Draws one part of a page in several ways, each with the same pixels in the same places."""

    def __init__(self, page: pymupdf.Page, paint: PaintLog, pixels: list[int], zoom: float) -> None:
        self._page, self._paint, self._pixels, self._zoom = page, paint, pixels, zoom

    def without(self, dropped: Mask) -> NDArray[np.uint8]:
        """All that the page shows but these glyphs, in colour."""
        drawing = mupdf.FzDisplayList(mupdf.FzRect(*self._paint.box))
        recorder = mupdf.fz_new_list_device(drawing)
        sieve = _Sieve(self._paint, dropped, recorder)
        with own_pictures(self._page) if self._paint.pictures else nullcontext():
            mupdf.fz_run_page(self._page.this, sieve, mupdf.FzMatrix(), mupdf.FzCookie())
        mupdf.fz_close_device(sieve)
        mupdf.fz_close_device(recorder)
        area = mupdf.FzRect(*(side / self._zoom for side in self._pixels))
        with self._painter(mupdf.fz_device_rgb()) as (device, pixels):
            mupdf.fz_run_display_list(drawing, device, mupdf.FzMatrix(), area, mupdf.FzCookie())
        return pixels.copy()

    def only(self, glyphs: Glyphs) -> NDArray[np.uint8]:
        """These glyphs in black on white, with nothing to clip or cover them."""
        with self._painter(mupdf.fz_device_gray()) as (device, pixels):
            for run, own in _by_run(self._paint, glyphs):
                _fill(device, _text_of(self._paint, own), mupdf.FzMatrix(*self._paint.glyph_runs[run].place))
        return pixels[..., 0].copy()

    @contextmanager
    def _painter(self, space: mupdf.FzColorspace) -> Iterator[tuple[mupdf.FzDevice, NDArray[np.uint8]]]:
        self._pixmap = mupdf.fz_new_pixmap_with_bbox(space, mupdf.FzIrect(*self._pixels), mupdf.FzSeparations(), 0)
        mupdf.fz_clear_pixmap_with_value(self._pixmap, 255)
        device = mupdf.fz_new_draw_device(mupdf.FzMatrix(self._zoom, 0, 0, self._zoom, 0, 0), self._pixmap)
        pixels = np.asarray(self._pixmap.fz_pixmap_samples_memoryview())
        yield device, pixels.reshape(self._pixmap.h(), self._pixmap.w(), -1)
        mupdf.fz_close_device(device)


def _by_run(paint: PaintLog, glyphs: Glyphs) -> list[tuple[int, Glyphs]]:
    parts = np.split(glyphs, np.flatnonzero(np.diff(paint.run[glyphs])) + 1)
    return [(int(paint.run[part[0]]), part) for part in parts if len(part)]


def _text_of(paint: PaintLog, glyphs: Glyphs, breaks: Collection[int] = ()) -> mupdf.FzText:
    text = mupdf.FzText()
    show, target = mupdf.ll_fz_show_glyph_aux, text.m_internal
    for number, own in _by_run(paint, glyphs):
        run = paint.glyph_runs[number]
        font, place = paint.faces[run.face].font.m_internal, mupdf.ll_fz_make_matrix(*run.scale, 0, 0)
        writing = run.writing & 1, run.writing >> 1 & 0x7F, run.writing >> 8 & 3, 0
        for index, (x, y, advance, glyph, code, cid) in zip(own.tolist(), paint.items[own].tolist(), strict=True):
            if index in breaks:
                place.e, place.f = x - _BREAK_EMS * run.scale[2], y - _BREAK_EMS * run.scale[3]
                show(target, font, place, 0, max(glyph, 0), ord(" "), cid, *writing)
            place.e, place.f = x, y
            show(target, font, place, advance, glyph, code, cid, *writing)
    return text


def _fill(device: mupdf.FzDevice, text: mupdf.FzText, place: mupdf.FzMatrix, colour: Colour = BLACK) -> None:
    mupdf.fz_fill_text(device, text, place, mupdf.fz_device_rgb(), colour, 1, mupdf.FzColorParams())


class _Sieve(mupdf.FzDevice2):
    """A MuPDF device that passes on all but some glyphs. It counts them as the paint log did."""

    _UNCHANGED = (
        *("fill_path", "stroke_path", "clip_path", "clip_stroke_path", "clip_stroke_text", "pop_clip", "fill_shade"),
        *("fill_image", "fill_image_mask", "clip_image_mask", "begin_mask", "begin_group", "end_group", "end_tile"),
    )

    def __init__(self, paint: PaintLog, dropped: Mask, target: mupdf.FzDevice) -> None:
        super().__init__()
        self._paint, self._dropped, self._target = paint, dropped, target.m_internal
        self._count, self._colours = 0, Colours()
        for call in self._UNCHANGED:
            setattr(self, call, _passing(getattr(mupdf, f"ll_fz_{call}"), self._target))
        self.end_mask = _passing(mupdf.ll_fz_end_mask_tr, self._target)
        self.begin_tile = _passing(mupdf.ll_fz_begin_tile_tid, self._target)
        for call in (
            *self._UNCHANGED,
            "end_mask",
            "begin_tile",
            "fill_text",
            "stroke_text",
            "clip_text",
            "ignore_text",
        ):
            getattr(self, f"use_virtual_{call}")()

    def _sifted(self, text: Any) -> Any:
        start = self._count
        self._count += glyphs_in(text)
        if not (dropped := self._dropped[start : self._count]).any():
            return text
        self._held = _text_of(self._paint, start + np.flatnonzero(~dropped))
        return self._held.m_internal

    def fill_text(self, _: Any, text: Any, ctm: Any, space: Any, colour: Any, alpha: float, how: Any) -> None:
        colour = self._colours.of(space, colour, how)
        mupdf.ll_fz_fill_text(self._target, self._sifted(text), ctm, mupdf.ll_fz_device_rgb(), colour, alpha, how)

    def stroke_text(self, _: Any, text: Any, *rest: Any) -> None:
        mupdf.ll_fz_stroke_text(self._target, self._sifted(text), *rest)

    def clip_text(self, _: Any, text: Any, *rest: Any) -> None:
        mupdf.ll_fz_clip_text(self._target, self._sifted(text), *rest)

    def ignore_text(self, _: Any, text: Any, _ctm: Any) -> None:
        self._count += glyphs_in(text)


def _passing(call: Callable[..., Any], target: Any) -> Callable[..., Any]:
    return lambda _context, *arguments: call(target, *arguments)
