"""The colours that MuPDF paints with, in red, green and blue."""

import ctypes
from functools import lru_cache
from typing import Any

import numpy as np
from pymupdf import mupdf

Colour = tuple[float, float, float]
"""Each from 0 to 1."""

BLACK: Colour = (0.0, 0.0, 0.0)
_FLOAT_BYTES = 4
_DEVICE_SPACES = {
    int(space.m_internal.this): space
    for space in (mupdf.fz_device_gray(), mupdf.fz_device_rgb(), mupdf.fz_device_cmyk())
}


class Colours:
    """Converts the colours of one page, each only once."""

    def __init__(self) -> None:
        self._spaces: dict[int, tuple[int, mupdf.FzColorspace]] = {}
        """The bytes in a colour of each space. The space is held, so that no other can take its address."""
        self._known: dict[tuple[int, bytes], Colour] = {}

    def of(self, space: Any, colour: Any, how: Any) -> Colour:
        if space is None or colour is None:
            return BLACK
        if (address := int(space.this)) not in self._spaces:
            self._spaces[address] = _FLOAT_BYTES * space.n, mupdf.FzColorspace(mupdf.ll_fz_keep_colorspace(space))
        key = address, ctypes.string_at(int(colour), self._spaces[address][0])
        if key not in self._known:
            self._known[key] = _converted(space, colour, how) if address not in _DEVICE_SPACES else _of_device(*key)
        return self._known[key]


def _converted(space: Any, colour: Any, how: Any) -> Colour:
    red, green, blue, _ = mupdf.ll_fz_convert_color(space, colour, mupdf.ll_fz_device_rgb(), None, how)
    return red, green, blue


@lru_cache(maxsize=4096)
def _of_device(address: int, colour: bytes) -> Colour:
    """Whenever its store was emptied, MuPDF takes many milliseconds to link two spaces again."""
    space, parts = _DEVICE_SPACES[address], np.frombuffer(colour, np.float32).tolist()
    red, green, blue, _ = mupdf.fz_convert_color(
        space, parts, mupdf.fz_device_rgb(), mupdf.FzColorspace(), mupdf.FzColorParams()
    )
    return red, green, blue
