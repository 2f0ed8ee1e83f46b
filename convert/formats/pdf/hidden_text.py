"""Text that a page does not show: the layer that an earlier OCR left over a scan."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from ...layout.geometry import Turn, holds_centre
from ...layout.page_text import Line, PageText
from .figures import Figure
from .paint_log import PaintLog

_SPACES = [ord(space) for space in "\t\n\r \u00a0\u3000"]


def take_hidden(
    page_text: PageText, paint: PaintLog, inkless: NDArray[np.bool_], figures: Sequence[Figure]
) -> list[Line]:
    """Removes the hidden lines that lie on a figure, and gives them. Those that repeat shown text are dropped."""
    if not paint.hidden.any() and not figures:
        return []
    spaces = np.isin(paint.code, _SPACES) | (paint.glyph < 0)
    unseen = (paint.hidden | inkless) & ~spaces
    if not unseen.any():
        return []
    shown = ~unseen & ~spaces
    names = [mupdf.fz_font_name(face.font) for face in paint.faces]
    shown_fonts = {names[face].rpartition("+")[2] for face in np.unique(paint.face[shown]).tolist()}
    to_page = Turn(-page_text.turn % 360, page_text.width, page_text.height)
    kept: list[Line] = []
    hidden: list[Line] = []
    for line in page_text.lines:
        glyphs = paint.within(box := to_page(line.box))
        half = len("".join(line.text.split())) / 2
        overlaid = shown[glyphs].sum() > half
        font = line.spans[0].font
        if unseen[glyphs].sum() <= half or (overlaid and any(name.startswith(font) for name in shown_fonts)):
            kept.append(line)
        elif not overlaid:
            (hidden if any(holds_centre(figure.box, box) for figure in figures) else kept).append(line)
    page_text.lines = kept
    return hidden
