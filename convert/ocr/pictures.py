"""TIFF, PNG and JPEG files as documents: one page for each frame."""

import io
from pathlib import Path

from PIL import Image

from ...contract.profile import Reading
from ...contract.ranges import PageSet
from ...contract.records import PageClass, PageRecord
from ...contract.survey import Shape, Survey
from . import tesseract
from .scan import read_scan


class PictureDocument:
    def __init__(self, path: Path, media_type: str, reading: Reading) -> None:
        tesseract.require(reading.lang)
        self._reading = reading
        self._file = Image.open(path)
        self.shape = Shape(media_type=media_type, total=getattr(self._file, "n_frames", 1))

    def survey(self, pages: PageSet) -> Survey:
        return Survey(classes={PageClass.SCANNED: pages}, work={PageClass.SCANNED: 1.5 * len(pages)})

    def read(self, number: int, *, quick: bool = False) -> PageRecord:
        self._file.seek(number - 1)
        return read_scan(number, self._file.convert("L"), 300, self._reading)

    def close(self) -> None:
        self._file.close()


def read_embedded(data: bytes, reading: Reading) -> PageRecord | None:
    """A picture inside an office file. None if it is too small to hold text, or in a format that cannot be read."""
    try:
        picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")).convert("L")
    except OSError:
        return None
    return read_scan(1, picture, 300, reading) if min(picture.size) >= 16 else None
