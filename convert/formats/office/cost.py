"""The seconds that reading takes on the reference machine, foretold from sizes alone."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from . import pictures
from .package import Package
from .stops import Unreadable

TEXT_FILE, PACKAGE = 0.0018, 0.0045
SLIDE = 0.001
DOCUMENT = 0.0014

_MB = 1e6
# Seconds for each byte, or for each of what the name says.
WORD = 0.085 / _MB
SLIDES = 0.15 / _MB
SHEET = 0.28 / _MB
OPEN_DOCUMENT = 0.12 / _MB
HTML = 0.6 / _MB
LEGACY_WORD = 0.28 / _MB
LEGACY_SLIDES = 0.036 / _MB
LEGACY_SHEET = 0.22 / _MB
_TEXT_BYTE_SECONDS = 0.05 / _MB
_LINE_SECONDS = 4e-6
_CELL_SECONDS = 3.6e-6
_TAG_SECONDS = 14e-6
_CONTROL_WORD_SECONDS = 1.1e-6

PICTURE = 0.45
"""The mean of a wide spread: a photograph is dismissed in a tenth of this, and a diagram can take twice as long."""
PIXEL = 0.2 / _MB

_RTF_BITMAP = re.compile(rb"\\(?:png|jpeg)blip")
_HEX = re.compile(rb"(?:89504e47|ffd8ff)(?:\s*[0-9a-f]{2})++", re.IGNORECASE)
_RTF_HEAD_BYTES = 1 << 17
_TEMPLATES = ("slideLayout", "header", "footer")
"""Parts whose text is read, and whose pictures are not."""
_STORIES = ("styles", "numbering", "footnotes", "endnotes", "comments", "aFChunk", "notesSlide")
_GRAPHICS = ("drawing", "chart", "diagramData")


def of_csv(data: bytes) -> float:
    return sum(map(data.count, (b",", b";", b"\t", b"\n"))) * _CELL_SECONDS + len(data) * _TEXT_BYTE_SECONDS


def of_text(data: bytes) -> float:
    return data.count(b"\n") * _LINE_SECONDS + len(data) * _TEXT_BYTE_SECONDS


def of_html(data: bytes) -> float:
    return data.count(b"<") * _TAG_SECONDS + len(data) * _TEXT_BYTE_SECONDS + data.count(b"data:image/") * PICTURE


def of_rtf(data: bytes) -> float:
    heads = (_HEX.search(data, blip.end(), blip.end() + _RTF_HEAD_BYTES) for blip in _RTF_BITMAP.finditer(data))
    bitmaps = (memoryview(bytes.fromhex(head[0].decode())) for head in heads if head)
    return data.count(b"\\") * _CONTROL_WORD_SECONDS + len(data) * _TEXT_BYTE_SECONDS + of_bitmaps(bitmaps)


def of_part(package: Package, part: str, rate: float) -> float:
    """The seconds for a part of an Office Open XML package, with the parts and pictures that are read with it."""
    parts, images = {part}, set()
    waiting = [part]
    with suppress(Unreadable):
        for name in waiting:
            waiting += (found := set(package.related(name, *_STORIES, *_GRAPHICS)) - parts)
            templates = package.related(name, *_TEMPLATES)
            parts |= {
                *found,
                *templates,
                *(each for name in templates for each in package.related(name, "slideMaster")),
            }
            images.update(package.related(name, "image"))
    return sum(map(package.size, parts)) * rate + of_members(package, sorted(images))


def of_members(package: Package, names: Iterable[str]) -> float:
    seconds = 0.0
    for name in names:
        with suppress(Unreadable), package.open(name) as stream:
            seconds += _of_picture(stream)
    return seconds


def of_bitmaps(bitmaps: Iterable[memoryview]) -> float:
    return sum(_of_picture(io.BytesIO(bitmap)) for bitmap in bitmaps)


def _of_picture(stream: IO[bytes]) -> float:
    size = pictures.size_of(stream)
    return PICTURE + PIXEL * size[0] * size[1] if size and pictures.may_hold_text(size) else 0.0
