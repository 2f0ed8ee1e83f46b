"""The seconds that reading takes on the reference machine, foretold from sizes alone."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from . import pictures
from .package import Package
from .stops import Unreadable

FILE = 0.0005
SLIDE = 0.003

_MB = 1e6
WORD = 0.25 / _MB
SLIDES = 0.25 / _MB
SHEET = 0.25 / _MB
OPEN_DOCUMENT = 0.1 / _MB
HTML = 0.3 / _MB
_TEXT = 0.02 / _MB
_CELL = 4e-6
_TAG = 6e-6
_CONTROL_WORD = 0.5e-6
LEGACY_WORD = 0.3 / _MB
LEGACY_SLIDES = 0.1 / _MB
LEGACY_SHEET = 0.5 / _MB

PICTURE = 0.25
PIXEL = 0.2 / _MB

_RTF_BITMAP = re.compile(rb"\\(?:png|jpeg)blip")
_HEX = re.compile(rb"(?:89504e47|ffd8ff)(?:\s*[0-9a-f]{2})++", re.IGNORECASE)
_RTF_HEAD_BYTES = 1 << 17
_READ_WITH = frozenset(["styles", "numbering", "footnotes", "endnotes", "header", "footer", "comments", "aFChunk"]) | {
    *("drawing", "chart", "diagramData", "notesSlide", "slideLayout", "slideMaster")
}


def of_csv(data: bytes) -> float:
    return sum(map(data.count, (b",", b";", b"\t", b"\n"))) * _CELL + len(data) * _TEXT


def of_html(data: bytes) -> float:
    return data.count(b"<") * _TAG + len(data) * _TEXT + data.count(b"data:image/") * PICTURE


def of_rtf(data: bytes) -> float:
    heads = (_HEX.search(data, blip.end(), blip.end() + _RTF_HEAD_BYTES) for blip in _RTF_BITMAP.finditer(data))
    bitmaps = (memoryview(bytes.fromhex(head[0].decode())) for head in heads if head)
    return data.count(b"\\") * _CONTROL_WORD + len(data) * _TEXT + of_bitmaps(bitmaps)


def of_part(package: Package, part: str, rate: float) -> float:
    """A part of an Office Open XML package, with the parts and pictures that are read with it."""
    parts, images = [part], set()
    with suppress(Unreadable):
        for name in parts:
            parts += [target for target in package.related(name, *_READ_WITH) if target not in parts]
            if not any(kind in name for kind in ("slideLayout", "slideMaster", "header", "footer")):
                images.update(package.related(name, "image"))
    return sum(map(package.size, parts)) * rate + of_members(package, images)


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
