"""The whole page by OCR: a scan, a picture, outlined letters, or a page whose text layer is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import median

import numpy as np

from ...contract.page.blocks import Box
from ...contract.page.findings import FORMULA, UNREAD_FORMULA, Finding, Weight
from ..formats.pdf.page import PdfPage
from ..formats.picture.document import PicturePage
from ..interfaces import Candidate, Context, SourcePage
from ..layout.formulas.scanned import without_formulas
from ..ocr import tesseract
from ..ocr.attempt import CREDIBLE, Attempt
from ..ocr.doubt import TOO_DARK
from ..ocr.placement import placing, to_page_text
from ..ocr.proposal import UNREAD_WRITING, OcrEvidence, TesseractReader, findings_of
from ..ocr.recognise import Recognition, recognise
from ..ocr.sheet import Sheet, squared
from ..page.geometry import rounded
from ..page.page_text import PageText
from .line_ocr import LayerFaults

_LEAST_ACCOUNTED_SHARE, _LATIN_SHARE = 0.65, 0.95
_TYPE_POINTS, _USUAL_TYPE_POINTS = (6.5, 14), 10
_UNREAD_FORMULA = f"OCR cannot read formulas, so one is marked {UNREAD_FORMULA}"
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
        if read and read.text and faults.lang != context.reading.lang and _is_latin(read.text):
            # Only the wrong layer was in another script.
            read = _from_picture(page, context.reading.lang, context, (_LAYER_NOT_USED,))
        if read is None or (read.confidence or 0) < CREDIBLE or not _accounts_for(read.text, page):
            return None
        return read


def _from_picture(page: SourcePage, lang: str, context: Context, known: tuple[Finding, ...] = ()) -> Candidate | None:
    if (picture := page.picture()) is None:
        return None
    figure = isinstance(page, PicturePage) and page.is_figure
    tesseract.require(context.reading.lang)
    sheet = None if figure else squared(picture.grey)
    grey = sheet.grey if sheet else picture.grey
    recognition = recognise(grey, lang, capped=picture.capped, quick=context.quick, figure=figure)
    if recognition.doubt == TOO_DARK and isinstance(page, PdfPage) and not page.paint.pictures:
        # The page is painted black, and no scan of it has failed.
        recognition = replace(recognition, doubt=None)
    outline = page.outline if isinstance(page, PdfPage) else ()
    scale = picture.size[0] / picture.grey.shape[1]
    size = (grey.shape[1] * scale, len(grey) * scale) if sheet else picture.size
    return _PictureText(size, scale, sheet, outline, context.reading.lang, known).propose(recognition)


@dataclass(frozen=True, slots=True)
class _PictureText:
    """Makes a reading of the whole picture the page's candidate."""

    size: tuple[float, float]
    scale: float
    """The points to a pixel of the source."""
    sheet: Sheet | None
    outline: Sequence[tuple[int, str]]
    lang: str
    known: tuple[Finding, ...]

    def propose(self, recognition: Recognition) -> Candidate:
        evidence, empty = OcrEvidence(recognition, self.propose), PageText(*self.size, [], scanned=True)
        if (attempt := recognition.attempt) is None:
            why = recognition.doubt
            doubts = (Finding(kind=UNREAD_WRITING, reason=why, weight=Weight.MATERIAL),) if why else ()
            return Candidate("ocr", empty, (), doubts, blank=True, evidence=evidence)
        zoom = self._to_usual_type(attempt)
        size = self.size[0] * zoom, self.size[1] * zoom
        text = to_page_text(attempt, (0, 0, *size), size) if attempt.lines else empty
        text.outline, text.to_shown = self.outline, partial(self._shown, zoom=zoom)
        placed, _ = placing(attempt, (0, 0, *size), size)
        found = findings_of(recognition, self.lang, None, lambda box: text.region_of([placed(box)]))
        text.lines, formulas = without_formulas(text.lines, [placed(box) for box, _ in attempt.unclaimed()])
        unread = (
            Finding(kind=FORMULA, reason=_UNREAD_FORMULA, weight=Weight.MATERIAL, region=rounded(text.region_of([box])))
            for box in formulas
        )
        confidence = round(attempt.confidence, 3) if attempt.lines else None
        return Candidate("ocr", text, findings=(*unread, *found, *self.known), confidence=confidence, evidence=evidence)

    def _to_usual_type(self, attempt: Attempt) -> float:
        """A photo has no true size, and layout measures some things in points. So odd type is made of a usual size."""
        sizes = [line.size for line in attempt.lines if line.measured]
        points = median(sizes) * self.scale / attempt.setting.zoom if sizes else _USUAL_TYPE_POINTS
        return 1 if _TYPE_POINTS[0] < points < _TYPE_POINTS[1] else _USUAL_TYPE_POINTS / points

    def _shown(self, box: Box, zoom: float) -> Box:
        box = box[0] / zoom, box[1] / zoom, box[2] / zoom, box[3] / zoom
        return self.sheet.in_source(box, 1 / self.scale) if self.sheet else box


def _is_latin(text: PageText) -> bool:
    letters = [each for line in text.lines for each in line.text if each.isalpha()]
    return sum(map(str.isascii, letters)) > _LATIN_SHARE * len(letters)


def _accounts_for(text: PageText | None, page: PdfPage) -> bool:
    """A wrong layer still tells how much text there is. A leader's dots count once."""
    paint = page.paint
    painted = paint.glyph[~paint.hidden & ~page.layer.glyphs.inkless & (paint.glyph >= 0)]
    read = sum(len("".join(line.text.split())) for line in text.lines) if text else 0
    return read >= _LEAST_ACCOUNTED_SHARE * int(np.count_nonzero(np.diff(painted)))
