"""Words with their places, by which a review points at a value and a searchable copy lays its text."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

from .blocks import Box


class PlacedWord(NamedTuple):
    """It runs along the line through its middle, from its left end to its right as it is read, at any slant."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    height: float

    @classmethod
    def filling(cls, text: str, box: Box) -> "PlacedWord":
        middle = (box[1] + box[3]) / 2
        return cls(text, box[0], middle, box[2], middle, box[3] - box[1])

    @property
    def start(self) -> complex:
        return complex(self.x0, self.y0)

    @property
    def end(self) -> complex:
        return complex(self.x1, self.y1)

    @property
    def centre(self) -> complex:
        return (self.start + self.end) / 2

    @property
    def down(self) -> complex:
        """From its middle line to its foot."""
        return direction_of([self]) * 0.5j * self.height

    @property
    def box(self) -> Box:
        across, down = abs(self.down.real), abs(self.down.imag)
        (left, right), (top, bottom) = sorted((self.x0, self.x1)), sorted((self.y0, self.y1))
        return left - across, top - down, right + across, bottom + down

    def is_in(self, box: Box) -> bool:
        return box[0] <= (self.x0 + self.x1) / 2 <= box[2] and box[1] <= (self.y0 + self.y1) / 2 <= box[3]

    def moved(self, start: complex, end: complex, height: float) -> "PlacedWord":
        return PlacedWord(self.text, *(round(each, 1) for each in (start.real, start.imag, end.real, end.imag, height)))


class TextOverlay(NamedTuple):
    """What a searchable copy lays over one page, as a viewer shows it."""

    page: int
    words: Sequence[PlacedWord] = ()
    passages: Sequence[tuple[str, Box | None]] = ()
    """Text whose words have no places of their own."""
    replaces: bool = False
    """No text of the file's own may stay on the page. Otherwise what it shows does."""


def direction_of(words: Sequence[PlacedWord]) -> complex:
    """The way in which most of their length runs, of length 1."""
    whole = sum(word.end - word.start for word in words)
    return whole / abs(whole) if whole else 1


def pack_words(words: Sequence[PlacedWord]) -> str:
    """A result is held whole and parsed often, and as JSON a scan's words would be most of it."""
    columns = json.dumps([*zip(*words, strict=True)], separators=(",", ":"))
    return b64encode(zlib.compress(columns.encode())).decode() if words else ""


def unpack_words(packed: str) -> tuple[PlacedWord, ...]:
    return tuple(map(PlacedWord, *json.loads(zlib.decompress(b64decode(packed))))) if packed else ()
