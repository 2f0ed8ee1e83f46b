"""The entries of a paint log."""

from dataclasses import dataclass
from typing import NamedTuple

from pymupdf import mupdf

from ....contract.page.blocks import Box
from .colours import Colour


@dataclass(frozen=True, slots=True)
class PaintedPicture:
    box: Box
    pixels: int
    dpi: float
    opaque: bool
    order: int


@dataclass(frozen=True, slots=True)
class Face:
    """A font, and whether the page draws it mirrored, as it must for a Type 3 font that was stored upside down."""

    font: mupdf.FzFont
    address: int
    mirrored: bool


class Fill(NamedTuple):
    """Paint that may lie over or behind text."""

    box: Box
    after: int
    """How many glyphs were painted before it."""
    colour: Colour | None
    """None if it has several, or is not known."""
    solid: bool
    """Nothing shows through any part of its box."""


class GlyphRun(NamedTuple):
    """Glyphs that were painted together, in one font and size."""

    items: bytes
    face: int
    visible: bool
    order: int
    scale: tuple[float, float, float, float]
    place: tuple[float, ...]
    clip: Box
    colour: Colour
    alpha: float
    writing: int
    """MuPDF's bits for the writing mode and the direction."""
    actual: tuple[int, str] | None
    """The text that the file gives in place of the glyphs, after a number that all the runs which share it have."""
