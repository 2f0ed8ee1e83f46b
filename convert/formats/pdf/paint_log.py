"""All that a page paints, whatever its text layer claims: glyphs, pictures and shapes, on the page as displayed."""

import re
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
from ...page.geometry import area
from .paint_recorder import GLYPH_ITEM, PaintRecorder

_MIDDLE_OF_A_LETTER = 0.3
_LEAST_ASCENT, _LEAST_HEIGHT = 0.5, 0.7
_SPACES = [ord(space) for space in "\t\n\r \u00a0\u3000"]
_REPLACEMENT, _SPACED_REPLACEMENT = 0xFFFD, 0x81
"""MuPDF never puts a space after the first, however wide the gap. The second is no character either."""
_MOST_COVERS = 100
_TRACED_FONT = re.compile(r"([A-Z]{6}\+)?(Fd\d{3,}|\*.+-\d+)(-Identity-[HV])?")
"""The names that Acrobat gives to the fonts which it makes of a scan's own letters."""


class PaintLog(PaintRecorder):
    """What was recorded, with the glyphs as arrays that run in parallel."""

    def __init__(self, page: pymupdf.Page, *, all_layers: bool = False) -> None:
        super().__init__(page, all_layers=all_layers)
        self.items = np.frombuffer(b"".join(run.items for run in self.glyph_runs), GLYPH_ITEM)
        self._lengths = [len(run.items) // GLYPH_ITEM.itemsize for run in self.glyph_runs]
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

    def origins(self, glyphs: NDArray[np.intp]) -> NDArray[np.float64]:
        """Where these glyphs start on their baselines."""
        along, up = self.axes[self.run[glyphs]].transpose(1, 0, 2)
        return self.centres[glyphs] - self.advance[glyphs, None] / 2 * along - _MIDDLE_OF_A_LETTER * up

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

    @cached_property
    def traced(self) -> NDArray[np.bool_]:
        """Glyphs that were traced from a scan. They look like type, and their characters are an earlier OCR's guess."""
        return np.array([bool(_TRACED_FONT.fullmatch(mupdf.fz_font_name(f.font))) for f in self.faces], bool)[self.face]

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


def _is_of_sound_height(font: mupdf.FzFont) -> bool:
    ascent = mupdf.fz_font_ascender(font)
    return ascent > _LEAST_ASCENT and ascent - mupdf.fz_font_descender(font) > _LEAST_HEIGHT


def inside(points: NDArray[np.float64], box: Box) -> NDArray[np.bool_]:
    x, y = points.T
    return (x >= box[0]) & (x <= box[2]) & (y >= box[1]) & (y <= box[3])
