"""Text that a page does not show: the layer that an earlier OCR left over a scan."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from ...contract.page.records import PageRecord, PageState
from ...contract.request.profile import Fallback
from ..evidence.letter_count import fallen_back, lay_out
from ..formats.pdf.figures import Figure
from ..formats.pdf.page import PdfPage
from ..formats.pdf.paint_log import PaintLog
from ..layout.geometry import Turn, holds_centre
from ..layout.page_text import Line, PageText
from .ocr.attempt import SURE, Attempt
from .ocr.doubt import A_PARAGRAPH
from .ocr.recognise import Recognition

_WORD = re.compile(r"[^\W\d_]{3,}")
_FEWEST_WORDS = 10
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


def or_embedded(
    scene: PdfPage, record: PageRecord, ours: Recognition, page_text: PageText, embedded: list[Line]
) -> PageRecord:
    """Where our OCR fails, the scan's own text layer is the better text, and good enough if ours bears it out."""
    if not embedded:
        return record
    theirs = sum(map(len, _words(line.text for line in embedded).elements()))
    read = ours.attempt.read if ours.attempt else 0
    if record.state is not PageState.DOUBTFUL:
        if theirs - read < max(A_PARAGRAPH, read):
            return record
        record = record.but(
            state=PageState.DOUBTFUL, reason="OCR found far less text than the scan's own text layer holds"
        )
    plausible = _is_plausible(embedded, ours.attempt)
    if not plausible and read > 2 * ours.unread and 2 * read > theirs:
        return record
    blocks = lay_out(replace(page_text, lines=[*embedded, *page_text.lines], scanned=True), scene.outline).blocks
    record = record.but(blocks=blocks, route="text", width=page_text.width, height=page_text.height)
    if not plausible or scene.quick:
        return record
    reason = "OCR was doubtful, so the scan's own text layer is given"
    return fallen_back(record.but(state=PageState.ACCEPTED), Fallback.EMBEDDED_OCR, reason)


def _is_plausible(hidden: Sequence[Line], ours: Attempt | None) -> bool:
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
