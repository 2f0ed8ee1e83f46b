"""The whole page by OCR: a scan, a picture, outlined letters, or a page whose text layer is wrong."""

from dataclasses import replace

import numpy as np

from ...contract.page.findings import Finding, Weight
from ..formats.pdf.page import PdfPage
from ..formats.picture.document import PicturePage
from ..interfaces import Candidate, Context, SourcePage
from ..layout.page_text import PageText
from .line_ocr import LayerFaults
from .ocr import tesseract
from .ocr.attempt import CREDIBLE
from .ocr.doubt import TOO_DARK
from .ocr.placement import placing, to_page_text
from .ocr.proposal import FIGURE, UNREAD_PICTURE, UNREAD_WRITING, OcrEvidence, TesseractReader, findings_of
from .ocr.recognise import Recognition, holds_writing, recognise

_LEAST_ACCOUNTED_SHARE = 0.65
_LAYER_NOT_USED = Finding(
    kind="wrong_layer", reason="its text layer does not match what the page shows, and was not used"
)


class PageOcrReader(TesseractReader):
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if earlier is None:
            return _from_picture(page, context.reading.lang, context)
        faults = earlier.evidence
        if not (isinstance(faults, LayerFaults) and faults.wrong and isinstance(page, PdfPage)):
            return None
        read = _from_picture(page, faults.lang, context, (_LAYER_NOT_USED,))
        if read is None or (read.confidence or 0) < CREDIBLE or not _accounts_for(read.text, page):
            return None
        return read


def _from_picture(page: SourcePage, lang: str, context: Context, known: tuple[Finding, ...] = ()) -> Candidate | None:
    if (picture := page.picture()) is None:
        return None
    figure = isinstance(page, PicturePage) and page.is_figure
    if figure and not holds_writing(picture.grey):
        return Candidate("ocr", findings=(Finding(kind=FIGURE, reason=UNREAD_PICTURE),))
    tesseract.require(context.reading.lang)
    recognition = recognise(picture.grey, lang, capped=picture.capped, quick=context.quick, figure=figure)
    if recognition.doubt == TOO_DARK and isinstance(page, PdfPage) and not page.paint.pictures:
        # The page is painted black, and no scan of it has failed.
        recognition = replace(recognition, doubt=None)
    empty, frame = PageText(*picture.size, [], scanned=True), (0, 0, *picture.size)

    def propose(recognition: Recognition) -> Candidate:
        evidence = OcrEvidence(recognition, propose)
        if (attempt := recognition.attempt) is None:
            why = recognition.doubt
            doubts = (Finding(kind=UNREAD_WRITING, reason=why, weight=Weight.MATERIAL),) if why else ()
            return Candidate("ocr", empty, (), doubts, blank=True, evidence=evidence)
        text = to_page_text(attempt, frame, picture.size) if attempt.lines else empty
        text.outline = page.outline if isinstance(page, PdfPage) else ()
        placed, _ = placing(attempt, frame, picture.size)
        found = findings_of(recognition, context.reading.lang, None, lambda box: text.region_of([placed(box)]))
        confidence = round(attempt.confidence, 3) if attempt.lines else None
        return Candidate("ocr", text, findings=(*found, *known), confidence=confidence, evidence=evidence)

    return propose(recognition)


def _accounts_for(text: PageText | None, page: PdfPage) -> bool:
    """A wrong layer still tells how much text there is. A leader's dots count once."""
    paint = page.paint
    painted = paint.glyph[~paint.hidden & ~page.layer.glyphs.inkless & (paint.glyph >= 0)]
    read = sum(len("".join(line.text.split())) for line in text.lines) if text else 0
    return read >= _LEAST_ACCOUNTED_SHARE * int(np.count_nonzero(np.diff(painted)))
