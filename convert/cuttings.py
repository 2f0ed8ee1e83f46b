"""Figures and whole pages cut from their source as PNG files. It runs as a process of its own, and reads no text."""

import hashlib
import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pymupdf
from PIL import Image, ImageDraw, ImageOps
from PIL.PngImagePlugin import PngInfo

from ..contract.page.blocks import Box
from ..contract.request import media
from ..contract.request.profile import Reading
from .formats.office.content import EmbeddedPicture
from .formats.office.document import OfficeDocument, OfficePage
from .formats.office.stops import Unreadable
from .formats.pdf.opening import open_pdf
from .formats.picture.frames import FORMATS, CorruptPicture, decoding, opened, pages_of

_ZOOM, _MOST_PIXELS, _PAD_POINTS = 200 / 72, 16_000_000, 2
_PAGE_ZOOM = 300 / 72
_MARK_PIXELS = 4
_MARK_COLOUR = (230, 20, 90)


class Wanted(NamedTuple):
    name: str
    page: int
    box: Box | None
    digest: str | None
    """Of a picture inside an office file. With neither this nor a box, the whole page is wanted."""
    marks: Sequence[Box]
    """The regions to frame on a whole page."""
    pixels: int
    """The most that the longer side of a whole page may have."""


def _of_pdf(source: Path, wanted: list[Wanted]) -> Iterator[tuple[str, Image.Image]]:
    with open_pdf(source) as pdf:
        for name, number, box, _, marks, pixels in wanted:
            page, pad = pdf[number - 1], _PAD_POINTS
            clip = (pymupdf.Rect(box or page.rect) + (-pad, -pad, pad, pad)) & page.rect  # noqa: RUF005 - it adds to each side
            zoom = min(_ZOOM, (_MOST_PIXELS / max(clip.width * clip.height, 1)) ** 0.5)
            if not clip.is_empty:
                zoom = zoom if box else min(_PAGE_ZOOM, pixels / max(clip.width, clip.height))
                picture = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=clip).pil_image()
                yield name, picture if box else _as_a_page(picture, (clip.width, clip.height), marks, pixels)


def _of_picture(source: Path, wanted: list[Wanted], kind: str) -> Iterator[tuple[str, Image.Image]]:
    with source.open("rb") as data, decoding(), opened(data, [kind]) as file:
        frames = pages_of(file).frames
        for name, number, box, _, marks, pixels in wanted:
            file.seek(frames[number - 1])
            picture = ImageOps.exif_transpose(file)
            yield name, picture.crop(box) if box else _as_a_page(picture, picture.size, marks, pixels)


def _as_a_page(picture: Image.Image, size: tuple[float, float], marks: Sequence[Box], pixels: int) -> Image.Image:
    """On white, at a size for a screen or a model. `size` is the page's, in the unit of the marks."""
    deep = picture.mode.startswith("I")
    shown = (picture.convert("I").point(lambda value: value / 256) if deep else picture).convert("RGBA")
    shown.thumbnail((pixels, pixels))
    page = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown).convert("RGB")
    page.info["page_size"] = size
    pen, scale, pad = ImageDraw.Draw(page), page.width / size[0], 2 * _MARK_PIXELS
    for left, top, right, bottom in ([each * scale for each in box] for box in marks):
        frame = left - pad, top - pad, max(left, right) + pad, max(top, bottom) + pad
        pen.rectangle(frame, outline=_MARK_COLOUR, width=_MARK_PIXELS)
    return page


def _of_office(source: Path, wanted: list[Wanted], media_type: str) -> Iterator[tuple[str, Image.Image]]:
    with closing(OfficeDocument(source, media_type, Reading())) as document:
        for number, own in groupby(wanted, key=lambda each: each.page):
            names = {each.digest: each.name for each in own}
            with document.page(number) as page:
                items = page.content.items if isinstance(page, OfficePage) else []
            for item in (item for item in items if isinstance(item, EmbeddedPicture)):
                with suppress(Unreadable, CorruptPicture), decoding():
                    if name := names.pop(hashlib.sha256(data := item.load()).hexdigest(), None):
                        with opened(io.BytesIO(data), [*FORMATS.values()]) as file:
                            yield name, ImageOps.exif_transpose(file)


def main(source: str, media_type: str, folder: str) -> None:
    pymupdf.TOOLS.mupdf_display_errors(False)
    wanted = [Wanted(*each) for each in json.load(sys.stdin)]
    if media_type == media.PDF:
        pictures = _of_pdf(Path(source), wanted)
    elif media_type in FORMATS:
        pictures = _of_picture(Path(source), wanted, FORMATS[media_type])
    else:
        pictures = _of_office(Path(source), wanted, media_type)
    for name, picture in pictures:
        plain = picture if picture.mode in ("1", "L", "P", "RGB", "RGBA") else picture.convert("RGB")
        notes = PngInfo()
        for side, length in zip(("width", "height"), picture.info.get("page_size", ()), strict=False):
            notes.add_text(side, str(length))
        plain.save(draft := Path(folder, "draft"), "PNG", pnginfo=notes)
        draft.replace(Path(folder, f"{name}.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
