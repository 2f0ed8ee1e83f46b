"""The colours that MuPDF paints with, in red, green and blue."""

import ctypes
from typing import Any

from pymupdf import mupdf

Colour = tuple[float, float, float]
"""Each from 0 to 1."""

BLACK: Colour = (0.0, 0.0, 0.0)
_FLOAT_BYTES = 4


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
            red, green, blue, _ = mupdf.ll_fz_convert_color(space, colour, mupdf.ll_fz_device_rgb(), None, how)
            self._known[key] = red, green, blue
        return self._known[key]
