"""One page, what it paints, and how it was asked to be read."""

from collections.abc import Sequence

import pymupdf

from ....contract.limits import MAX_PICTURE_PIXELS
from ....contract.page.blocks import Box
from ....contract.request.profile import Reading
from ..picture.frames import too_many_pixels
from .figures import find_figures
from .paint_log import PaintLog
from .plain_paint_log import PlainPaintLog


class PdfPage:
    """Decodes no picture, so that one that is too large is refused before it costs anything."""

    def __init__(
        self, page: pymupdf.Page, reading: Reading, outline: Sequence[tuple[int, str]] = (), quick: bool = False
    ) -> None:
        self.page, self.reading, self.outline, self.quick = page, reading, outline, quick
        self.number: int = (page.number or 0) + 1
        self.paint = PlainPaintLog(page) if reading.name == "fast" else PaintLog(page)
        self.box: Box = self.paint.box
        if any(picture.pixels > MAX_PICTURE_PIXELS for picture in self.paint.pictures):
            raise too_many_pixels(self.number)
        self.figures = find_figures(self.paint, self.box)
