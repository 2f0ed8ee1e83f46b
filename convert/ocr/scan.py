"""One picture of a page to a page record."""

from PIL import Image

from ...contract.profile import Reading
from ...contract.records import PageRecord, PageState
from ..layout.arrange import arrange
from ..layout.sheet import Line, Sheet, Span, Word
from . import hocr, tesseract


def to_sheet(picture: Image.Image, dpi: float, reading: Reading) -> tuple[Sheet, float]:
    seen = hocr.parse(tesseract.hocr(picture, reading.lang, dpi))
    k = 72 / dpi
    lines = []
    for line in seen.lines:
        box = tuple(v * k for v in line.box)
        words = [Word(w.text, tuple(v * k for v in w.box)) for w in line.words]
        lines.append(Line(box, [Span(" ".join(w.text for w in words), box, line.size * k)], words, line.paragraph))
    found = [w.confidence for line in seen.lines for w in line.words]
    return Sheet(picture.width * k, picture.height * k, lines, scanned=True), sum(found) / max(len(found), 1)


def read_scan(number: int, picture: Image.Image, dpi: float, reading: Reading) -> PageRecord:
    sheet, confidence = to_sheet(picture, dpi, reading)
    blocks = arrange(sheet, picture=picture, use_model=reading.name != "fast").blocks
    state = PageState.ACCEPTED if confidence > 0.75 else PageState.DOUBTFUL
    return PageRecord(
        number=number,
        state=state,
        route="ocr",
        confidence=confidence,
        blocks=tuple(blocks),
        width=sheet.width,
        height=sheet.height,
    )
