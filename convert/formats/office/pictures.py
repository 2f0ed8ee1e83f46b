"""The pictures in a unit: the large ones are read with OCR, and all the others are counted."""

import hashlib
import io
import warnings
from typing import IO

from PIL import Image

from ....contract.page.blocks import Block
from ....contract.page.records import PageRecord, PageState
from ....contract.request.profile import Reading
from ..picture.document import read_embedded
from . import metafile
from .content import UNREAD_ONLY, Content, EmbeddedPicture, Noted, paragraphs, text_of

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
_SHORTEST_SIDE = 32
_FEWEST_PIXELS = 40_000
_PAGE_OF_WORDS = 100
"""A picture with this many words is a page of the document, and no illustration."""


def size_of(stream: IO[bytes]) -> tuple[int, int] | None:
    """None for what is no bitmap, or is too large to decode."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return Image.open(stream, formats=_FORMATS).size
        except (OSError, ValueError, Image.DecompressionBombError):
            return None


def may_hold_text(size: tuple[int, int]) -> bool:
    return min(size) >= _SHORTEST_SIDE and size[0] * size[1] >= _FEWEST_PIXELS


class PictureReader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._records: dict[bytes, PageRecord | None] = {}

    def replace(self, content: Content, *, quick: bool) -> tuple[list[PageRecord], int]:
        """Put each picture's text in its place. Gives the records that had text, and how many `quick` skipped."""
        own_words = len(text_of(content.items).split())
        if content.seen[Noted.OBJECT] and not own_words:
            # Its picture may show only an icon, or the first of many pages.
            content.doubt = content.doubt or UNREAD_ONLY
        items, content.items = content.items, []
        digests: set[bytes] = set()
        records, skipped = [], 0
        for item in items:
            if not isinstance(item, EmbeddedPicture):
                content.items.append(item)
                continue
            with content.part():
                data = item.load()
                if (digest := hashlib.sha256(data).digest()) in digests:
                    continue
                digests.add(digest)
                if (lines := metafile.lines(data)) is not None:
                    content.items += (drawn := paragraphs(["\n".join(filter(None, lines))]))
                    content.seen[Noted.PICTURE] += not drawn
                elif (size := size_of(io.BytesIO(data))) is None:
                    content.seen[Noted.DRAWING] += 1
                elif not may_hold_text(size) and (own_words or min(size) < _SHORTEST_SIDE):
                    content.seen[Noted.PICTURE] += 1
                elif quick:
                    skipped += 1
                else:
                    if digest not in self._records:
                        self._records[digest] = read_embedded(data, self._reading)
                    records += _admit(self._records[digest], content, own_words)
        return records, skipped


def _admit(record: PageRecord | None, content: Content, own_words: int) -> list[PageRecord]:
    """An unclear illustration is left out and noted. An unclear picture that carries the unit puts it in doubt."""
    if record is None or record.state is PageState.DAMAGED:
        content.seen[Noted.DRAWING] += 1
        return []
    words = sum(len(block.text.split()) for block in record.blocks)
    if record.state is PageState.DOUBTFUL:
        if own_words and words < _PAGE_OF_WORDS and words <= own_words:
            content.seen[Noted.UNCLEAR] += 1
            return []
        content.doubt = content.doubt or f"in one of its pictures, {record.reason}"
    content.seen[Noted.PICTURE] += not words
    content.items += map(_unplaced, record.blocks)
    return [record] if words else []


def _unplaced(block: Block) -> Block:
    """A picture's largest line is no heading of the document, and its edges are not the document's margins."""
    kind = "paragraph" if block.kind in ("heading", "margin") else block.kind
    return block.but(kind=kind, level=block.level if kind == "list_item" else None, box=None, font="", size=0.0)
