"""One page, what it paints, and how it was asked to be read."""

from collections.abc import Sequence

import pymupdf

from ....contract.limits import MAX_PICTURE_PIXELS
from ....contract.page.blocks import Box
from ....contract.request.profile import Reading
from ..picture.frames import too_many_pixels
from .figures import find_figures
from .paint_log import Marks
from .plain_paint_log import PlainMarks


class Scene:
    """Decodes no picture, so that one that is too large is refused before it costs anything."""

    def __init__(
        self, page: pymupdf.Page, reading: Reading, outline: Sequence[tuple[int, str]] = (), quick: bool = False
    ) -> None:
        self.page, self.reading, self.outline, self.quick = page, reading, outline, quick
        self.number: int = (page.number or 0) + 1
        self.marks = PlainMarks(page) if reading.name == "fast" else Marks(page)
        self.box: Box = self.marks.box
        if any(picture.pixels > MAX_PICTURE_PIXELS for picture in self.marks.pictures):
            raise too_many_pixels(self.number)
        self.figures = find_figures(self.marks, self.box)
