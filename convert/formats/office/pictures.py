"""Which of an office file's pictures are worth reading."""

import warnings
from typing import IO

from PIL import Image

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
SHORTEST_SIDE_PIXELS = 32
_FEWEST_PIXELS = 40_000


def size_of(stream: IO[bytes]) -> tuple[int, int] | None:
    """None for what is no bitmap, or is too large to decode."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return Image.open(stream, formats=_FORMATS).size
        except (OSError, ValueError, Image.DecompressionBombError):
            return None


def may_hold_text(size: tuple[int, int]) -> bool:
    return min(size) >= SHORTEST_SIDE_PIXELS and size[0] * size[1] >= _FEWEST_PIXELS
