"""The door through which a child process reaches the converters."""

from importlib.metadata import version
from pathlib import Path

from ..contract.receipt.stop import Stopped, StopReason
from ..contract.request import media
from ..contract.request.profile import Reading
from .formats.office.document import OfficeDocument
from .formats.pdf.document import PdfDocument
from .formats.picture.document import PictureDocument
from .interfaces import Document
from .readers.ocr import tesseract

CONVERSION_VERSION = 1
"""Raise it with any change to `convert/` or `render/` that can change a page's text or state."""

_LIBRARIES = (
    "pymupdf",
    "pypdfium2",
    "pillow",
    "firecrawl-anydoc",
    "lxml",
    "w3lib",
    "xlrd",
    "opencv-python-headless",
    "py3langid",
)


class Engine:
    def versions(self) -> dict[str, str]:
        """Everything that can shape the text. Its digest is the engine fingerprint."""
        libraries = {name: version(name) for name in _LIBRARIES}
        return {"conversion": str(CONVERSION_VERSION), **libraries, **tesseract.versions()}

    def open(self, path: Path, media_type: str, reading: Reading) -> Document:
        if media_type == media.PDF:
            return PdfDocument(path, reading)
        if media_type in media.PICTURES:
            return PictureDocument(path, media_type, reading)
        if media_type != media.UNKNOWN:
            return OfficeDocument(path, media_type, reading)
        raise Stopped(
            StopReason.UNSUPPORTED,
            "The content is not a PDF, a TIFF, PNG or JPEG picture, or an office file, whatever its name says. "
            "Check that it is the document itself, or save it as a PDF.",
        )
