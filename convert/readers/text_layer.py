"""The route of one page, and its state."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...contract.page.records import PageRecord, PageState
from ...contract.request.profile import Fallback
from ..evidence.glyph_check import GlyphExaminer, is_unmapped
from ..evidence.letter_count import lay_out, noted, settled
from ..formats.pdf.figures import DRAWING_ZOOM, zoom_for
from ..formats.pdf.page import PdfPage
from ..formats.pdf.paint_log import PaintLog
from ..formats.pdf.plain_paint_log import PlainPaintLog
from ..formats.pdf.plain_text_layer import plain_text_layer_of
from ..formats.pdf.raster import Raster, largest_zoom
from ..formats.pdf.second_parser import SecondParser
from ..formats.pdf.text_layer import read_text_layer
from ..layout.page_text import Line, PageText
from . import embedded_ocr
from .figure_ocr import with_figures
from .line_ocr import LayerFaults, verify
from .ocr.attempt import CREDIBLE
from .ocr.doubt import TOO_DARK
from .ocr.proposal import to_record
from .ocr.recognise import Recognition, recognise

_LEAST_ACCOUNTED = 0.65
_SMALLEST_DRAWN_PAGE = 1500
"""In pixels along the long side."""


def read_page(scene: PdfPage, glyphs: GlyphExaminer, witness: SecondParser) -> PageRecord:
    paint, lang = scene.paint, scene.reading.lang
    page_text = plain_text_layer_of(scene.page, paint) if isinstance(paint, PlainPaintLog) else None
    page_text = page_text or read_text_layer(scene.page, sound_heights=paint.heights_are_sound)
    overlooked = witness.overlooked(scene.page, page_text)
    if not (page_text.lines or overlooked or paint.pictures or paint.shapes or len(paint.glyph)):
        return PageRecord(
            number=scene.number, state=PageState.BLANK, route="text", width=page_text.width, height=page_text.height
        )
    suspicion = glyphs.examine(paint)
    embedded = embedded_ocr.take_hidden(page_text, paint, suspicion.inkless, scene.figures)
    if scene.reading.name == "ocr" or not (page_text.lines or overlooked):
        return embedded_ocr.or_embedded(scene, *_from_picture(scene, lang), page_text, embedded)

    finding = verify(scene, page_text, suspicion.suspect) if suspicion.suspect.any() else LayerFaults(lang)
    if finding.wrong:
        record, _ = _from_picture(scene, finding.lang)
        if (record.confidence or 0) >= CREDIBLE and _accounts_for(record, paint, suspicion.inkless):
            return noted(record, "its text layer does not match what the page shows, and was not used")
    record = with_figures(scene, _from_text(scene, page_text, overlooked), page_text, embedded)
    if finding.mended:
        record = noted(record, f"{finding.mended} line(s) with a wrong text layer were read from the picture")
    if finding.doubt:
        return record.but(state=PageState.DOUBTFUL, reason=finding.doubt)
    if finding.unconfirmed:
        return noted(record, f"{finding.unconfirmed} character(s) do not look like the text given for them")
    return record


def _accounts_for(record: PageRecord, paint: PaintLog, inkless: NDArray[np.bool_]) -> bool:
    """A wrong layer still tells how much text there is. A leader's dots count once."""
    painted = paint.glyph[~paint.hidden & ~inkless & (paint.glyph >= 0)]
    read = sum(len("".join(block.text.split())) for block in record.blocks)
    return read >= _LEAST_ACCOUNTED * int(np.count_nonzero(np.diff(painted)))


def _from_text(scene: PdfPage, page_text: PageText, overlooked: list[Line] | None) -> PageRecord:
    record = PageRecord(
        number=scene.number, state=PageState.ACCEPTED, route="text", width=page_text.width, height=page_text.height
    )
    if overlooked is None:
        record = noted(record, "the second parser could not read it")
    elif overlooked:
        record = noted(record, f"{len(overlooked)} piece(s) of its text were found only by the second parser")
        page_text.lines += overlooked
    laid = lay_out(page_text, scene.outline, quick=scene.quick)
    text = "".join([line.text for line in page_text.lines])
    if not text.isprintable() or "\ufffd" in text:
        kept = "".join(block.text for block in laid.blocks)
        if unmapped := sum(kept.count(sign) for sign in set(kept) if is_unmapped(sign)):
            record = noted(record, f"{unmapped} symbol(s) have no text in the file")
    return settled(record, laid, Fallback.QUICK_TEXT if scene.quick else None)


def _from_picture(scene: PdfPage, lang: str) -> tuple[PageRecord, Recognition]:
    """The whole page, with whatever text it shows."""
    zoom = zoom_for(scene.figures) if scene.figures else 0
    if not scene.paint.pictures or not scene.paint.hidden.all() or not zoom:
        zoom = max(zoom, DRAWING_ZOOM, _SMALLEST_DRAWN_PAGE / max(scene.box))
    allowed = min(zoom, largest_zoom(scene.box))
    recognition = recognise(Raster(scene.page).draw(scene.box, allowed), lang, capped=allowed < zoom, quick=scene.quick)
    if recognition.doubt == TOO_DARK and not scene.paint.pictures:
        recognition = replace(recognition, doubt=None)
    record = to_record(
        scene.number, recognition, scene.box[2:], scene.reading, outline=scene.outline, quick=scene.quick
    )
    return record, recognition
