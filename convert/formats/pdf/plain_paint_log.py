"""Whether a page is plain: it paints only upright, visible text and level rules, so its glyphs say all there is."""

# pyright: reportIncompatibleMethodOverride=false

from typing import Any, NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from ....contract.page.blocks import Box
from .drawings import MAX_RULE_THICKNESS
from .paint_log import PaintLog

_MOST_SLANT, _MOST_STRETCH = 0.4, 0.025
_OVERHANG = 3
_SMALLEST_TYPE = 3


class Places(NamedTuple):
    """Of each glyph, in points."""

    left: NDArray[np.float64]
    right: NDArray[np.float64]
    baseline: NDArray[np.float64]
    size: NDArray[np.float64]


class PlainPaintLog(PaintLog):
    _CALLS = (*PaintLog._CALLS, "begin_metatext")

    def __init__(self, page: pymupdf.Page) -> None:
        self.rules: list[Box] = []
        self._plain = page.first_widget is None
        super().__init__(page)

    def places(self) -> Places | None:
        """None for a page that is not plain."""
        if not (self._plain and self.runs) or self.pictures or self.hidden.any() or not self.heights_are_sound:
            return None
        a, b, c, d = np.array([run.scale for run in self._runs]).T
        across, tilt, lean, down, x, y = np.array([run.place for run in self._runs]).T
        wide, tall = a * across, -d * down
        if b.any() or tilt.any() or lean.any() or tall.min() < _SMALLEST_TYPE:
            return None
        if np.abs(wide / tall - 1).max() > _MOST_STRETCH:
            return None
        if np.abs(c / d).max() > _MOST_SLANT or self.code.min() < 0 or self._items["advance"].min() < 0:
            return None
        across, x, down, y, wide, tall = np.repeat([across, x, down, y, wide, tall], self._lengths, axis=1)
        left, baseline = self._items["x"] * across + x, self._items["y"] * down + y
        right = left + self._items["advance"] * wide
        on_page = min(left.min(), baseline.min()) > 0 and right.max() < self.box[2] and baseline.max() < self.box[3]
        return Places(left, right, baseline, tall) if on_page else None

    def fill_text(self, _: Any, text: Any, ctm: Any, _space: Any, _colour: Any, alpha: float, _how: Any) -> None:
        self._text(text, ctm, alpha > 0)
        if self._plain and self._device.container_len:
            clip = mupdf.ll_fz_expand_rect(mupdf.ll_fz_device_current_scissor(self._device), _OVERHANG)
            self._plain = bool(mupdf.ll_fz_contains_rect(clip, mupdf.ll_fz_bound_text(text, None, ctm)))

    def stroke_text(self, *arguments: Any) -> None:
        self._plain = False
        super().stroke_text(*arguments)

    def clip_text(self, *arguments: Any) -> None:
        self._plain = False
        super().clip_text(*arguments)

    def begin_metatext(self, _: Any, kind: int, _text: Any) -> None:
        """The file may give other words for glyphs than their own."""
        self._plain &= kind != mupdf.FZ_METATEXT_ACTUALTEXT

    def _shape(self, path: Any, ctm: Any, *, filled: bool) -> None:
        super()._shape(path, ctm, filled=filled)
        if self._plain:
            bounds = mupdf.ll_fz_bound_path(path, None, ctm)
            left, top, right, bottom = box = (bounds.x0, bounds.y0, bounds.x1, bounds.y1)
            self._plain = bottom - top <= min(MAX_RULE_THICKNESS, (right - left) / 2)
            self.rules.append(box)
