"""Text that a page does not show: the layer that an earlier OCR left over a scan."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from ..layout.geometry import Turn, holds_centre
from ..layout.sheet import Line, Sheet
from ..ocr.attempt import SURE, Attempt
from .figures import Figure
from .marks import Marks

_WORD = re.compile(r"[^\W\d_]{3,}")
_FEWEST_WORDS = 10


def take_hidden(sheet: Sheet, marks: Marks, inkless: NDArray[np.bool_], figures: Sequence[Figure]) -> list[Line]:
    """Removes the hidden lines that lie on a figure, and gives them. Those that repeat shown text are dropped."""
    spaces = np.isin(marks.code, (9, 10, 13, 32, 160, 0x3000)) | (marks.glyph < 0)
    unseen = (marks.hidden | inkless) & ~spaces
    if not unseen.any():
        return []
    shown = ~unseen & ~spaces
    names = [mupdf.fz_font_name(face.font) for face in marks.faces]
    shown_fonts = {names[face].rpartition("+")[2] for face in np.unique(marks.face[shown]).tolist()}
    to_page = Turn(-sheet.turn % 360, sheet.width, sheet.height)
    kept: list[Line] = []
    hidden: list[Line] = []
    for line in sheet.lines:
        glyphs = marks.within(box := to_page(line.box))
        half = len("".join(line.text.split())) / 2
        overlaid = shown[glyphs].sum() > half
        font = line.spans[0].font
        if unseen[glyphs].sum() <= half or (overlaid and any(name.startswith(font) for name in shown_fonts)):
            kept.append(line)
        elif not overlaid:
            (hidden if any(holds_centre(figure.box, box) for figure in figures) else kept).append(line)
    sheet.lines = kept
    return hidden


def is_plausible(hidden: Sequence[Line], ours: Attempt | None) -> bool:
    """It holds nearly all the words of which our OCR is sure, and our OCR bears out a good part of it."""
    if ours is None:
        return False
    theirs = _words(line.text for line in hidden)
    sure = _words(word.text for word in ours.words if word.confidence >= SURE)
    seen = _words(word.text for word in ours.words)
    return (
        sure.total() >= _FEWEST_WORDS
        and (theirs & sure).total() >= 0.9 * sure.total()
        and (theirs & seen).total() >= 0.4 * theirs.total()
        and theirs.total() >= 0.85 * seen.total()
    )


def _words(texts: Iterable[str]) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(texts).casefold()))
