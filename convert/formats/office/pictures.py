"""Which of an office file's pictures are worth reading."""

from typing import IO

from ....contract.receipt.stop import Stopped
from ..picture.frames import FORMATS, CorruptPicture, decoding, opened

SHORTEST_SIDE_PIXELS = 32
_FEWEST_PIXELS = 40_000


def size_of(stream: IO[bytes]) -> tuple[int, int] | None:
    """None for what is no bitmap, or is too large to decode."""
    try:
        with decoding():
            return opened(stream, [*FORMATS.values()]).size
    except (CorruptPicture, Stopped):
        return None


def may_hold_text(size: tuple[int, int]) -> bool:
    return min(size) >= SHORTEST_SIDE_PIXELS and size[0] * size[1] >= _FEWEST_PIXELS
