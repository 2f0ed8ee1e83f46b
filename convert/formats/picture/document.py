"""Picture files as documents, with a page for each frame that counts, and the pictures inside office files."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from ....contract.limits import MAX_OCR_PIXELS
from ....contract.page.findings import Finding
from ....contract.page.ranges import PageSet
from ....contract.page.records import PageClass
from ....contract.page.survey import Shape, Survey
from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request.profile import Reading
from ...interfaces import Damaged, Format, PagePicture, SourcePage
from ...ocr import cost, tesseract
from .frames import ANIMATED, FORMATS, CorruptPicture, decoding, grey_of, opened, pages_of
from .panels import without_panels

_SHORTEST_SIDE_PIXELS, _SHORTEST_WORD_PIXELS = 10, 24


class PictureFormat(Format):
    def recognises(self, media_type: str, head: bytes) -> bool:
        return media_type in FORMATS

    def open(self, path: Path, media_type: str, reading: Reading) -> "PictureDocument":
        tesseract.require(reading.lang)
        return PictureDocument(path, media_type, reading)


class PicturePage(SourcePage):
    def __init__(
        self, number: int, picture: PagePicture, *, is_figure: bool = False, said: tuple[Finding, ...] = ()
    ) -> None:
        """A figure stands beside other text, as a picture in an office file does. `said` is of frames left out."""
        super().__init__(number)
        self.drawn, self.is_figure, self._said = picture, is_figure, said

    def picture(self) -> PagePicture:
        return self.drawn

    def shown_scale(self) -> tuple[float, float]:
        (width, height), (across, down) = self.drawn.size, self.drawn.pixels or self.drawn.size
        return across / width, down / height

    def findings(self) -> tuple[Finding, ...]:
        return self._said


class PictureDocument:
    def __init__(self, path: Path, media_type: str, reading: Reading) -> None:
        self._path, self._format, self._reading = path, FORMATS[media_type], reading
        self._held = ExitStack()
        self._file: Image.Image | None = None
        try:
            with decoding(), self._open() as file:
                self._pages = pages_of(file)
        except CorruptPicture:
            message = "The picture is damaged or cut short. Fetch or save it again."
            raise Stopped(StopReason.MALFORMED, message) from None
        self.shape = Shape(media_type=media_type, total=len(self._pages.frames))

    def survey(self, pages: PageSet) -> Survey:
        seconds: list[float] = []
        for number in cost.sample_of(pages, cost.SAMPLES):
            try:
                seconds.append(cost.seconds_for(self._frame(number, cost.GLANCE_PIXELS * 2).grey, self._reading))
            except CorruptPicture:
                seconds.append(0.1)
        return Survey(classes={PageClass.SCANNED: pages}, work={PageClass.SCANNED: len(pages) * fmean(seconds or [0])})

    def page(self, number: int) -> AbstractContextManager[SourcePage]:
        said = self._pages.findings if number == self.shape.total else ()
        try:
            return nullcontext(PicturePage(number, self._frame(number, MAX_OCR_PIXELS), said=said))
        except CorruptPicture:
            raise Damaged("its picture is corrupt or cut short") from None

    def close(self) -> None:
        self._held.close()
        self._file = None

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        # Given a path, Pillow maps a raw TIFF into memory, and then turns it wrongly.
        with self._path.open("rb") as data, opened(data, [self._format]) as file:
            yield file

    def _frame(self, number: int, most: int) -> PagePicture:
        """A TIFF stays open while its frames are read in order, as finding one means walking all those before it."""
        index = self._pages.frames[number - 1]
        try:
            with decoding():
                if self._file is None or self._file.tell() >= index or self._format != "TIFF":
                    self.close()
                    self._file = self._held.enter_context(self._open())
                if index and self._format == "TIFF":
                    # Pillow would give a frame without a resolution that of the frame before.
                    self._file.info.clear()
                self._file.seek(index)
                picture = grey_of(self._file, number, most)
        except CorruptPicture:
            self.close()
            raise
        if self._file.width * self._file.height > MAX_OCR_PIXELS:
            self.close()
        return picture


def embedded_page(data: bytes) -> PicturePage | None:
    """A picture inside an office file. None if it is too small to hold text, or in a format that cannot be read.

    The different frames of an animation stand one below the other.
    """
    try:
        with decoding(), opened(io.BytesIO(data), [*FORMATS.values()]) as file:
            if min(file.size) < _SHORTEST_SIDE_PIXELS or max(file.size) < _SHORTEST_WORD_PIXELS:
                return None
            if file.format not in ANIMATED or not getattr(file, "is_animated", False):
                still = grey_of(file, 1, MAX_OCR_PIXELS)
                return PicturePage(1, replace(still, grey=without_panels(still.grey)), is_figure=True)
            stills, frames = pages_of(file), []
            for index in stills.frames:
                file.seek(index)
                frames.append(grey_of(file, 1, MAX_OCR_PIXELS // len(stills.frames)))
            size = frames[0].size[0], sum(frame.size[1] for frame in frames)
            stacked = PagePicture(np.vstack([frame.grey for frame in frames]), size, frames[0].capped)
            return PicturePage(1, stacked, is_figure=True, said=stills.findings)
    except (CorruptPicture, Stopped):
        return None
