"""Tracked deletions, hidden text and superscripts in a Word 97-2003 document, which anydoc would give as ordinary text.

They are rewritten in place, so that no offset moves: deleted and hidden characters become soft hyphens, which are
dropped, and the superscript property becomes strike-through, which anydoc reports.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from struct import pack, unpack_from
from typing import NamedTuple

_PAGE_BYTES = 512
_DELETED, _HIDDEN, _STRUCK, _POSITION, _SYMBOL = 0x0800, 0x083C, 0x0837, 0x2A48, 0x6A09
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
"""By the top three bits of a property's code. The seventh kind starts with its own length."""
_FORMAT_PAGES = 0xFA


class TextRange(NamedTuple):
    """Offsets in the text stream: of some characters, and of the code of a property that they have."""

    start: int
    end: int
    code: int


class WordProperties:
    def __init__(self, text: bytes, table: bytes) -> None:
        found: dict[int, list[TextRange]] = {_DELETED: [], _HIDDEN: [], _STRUCK: [], _POSITION: []}
        self.symbols = 0
        for code, span in _properties(text, table):
            self.symbols += code == _SYMBOL
            if code in found and text[span.code + 2] & 1:
                found[code].append(span)
        self.deleted, self.struck, self.raised = sorted(found[_DELETED]), found[_STRUCK], found[_POSITION]
        self._hidden = sorted(found[_HIDDEN])
        self.hidden_text: list[str] = []
        """What was erased as hidden, with a paragraph mark wherever shown text came between."""

    def strike_raised(self, text: bytearray) -> None:
        for span in self.raised:
            text[span.code : span.code + 2] = pack("<H", _STRUCK)

    def erase_deleted(self, text: bytearray, start: int, end: int, width: int) -> None:
        """Erases the deleted and the hidden text in a piece whose characters take `width` bytes.

        Marks of cells and fields stay. A deleted paragraph mark goes, which joins its paragraph to the next.
        """
        for first, last in _within(self.deleted, start, min(end, len(text))):
            _erase(text, first, last, width, also=ord("\r"))
        reached = None
        for first, last in _within(self._hidden, start, min(end, len(text))):
            words = text[first:last].decode("utf-16-le" if width == 2 else "cp1252", "replace")
            self.hidden_text.append(words if first == reached else f"\r{words}")
            _erase(text, first, reached := last, width)


def _within(spans: list[TextRange], start: int, end: int) -> Iterator[tuple[int, int]]:
    for index in range(bisect(spans, start, key=lambda span: span.end), len(spans)):
        if spans[index].start >= end:
            return
        yield max(start, spans[index].start), min(end, spans[index].end)


def _erase(text: bytearray, start: int, end: int, width: int, also: int | None = None) -> None:
    for offset in range(start, end, width):
        if (code := int.from_bytes(text[offset : offset + width], "little")) >= ord(" ") or code == also:
            text[offset : offset + width] = b"\xad\0"[:width]


def _properties(text: bytes, table: bytes) -> Iterator[tuple[int, TextRange]]:
    position, length = unpack_from("<2I", text, _FORMAT_PAGES)
    count = max(0, length - 4) // 8
    for number in dict.fromkeys(unpack_from(f"<{count}I", table, position + 4 * (count + 1))):
        page = number * _PAGE_BYTES
        runs = text[page + _PAGE_BYTES - 1]
        for index, (start, end) in enumerate(pairwise(unpack_from(f"<{runs + 1}I", text, page))):
            if half := text[page + 4 * (runs + 1) + index]:
                offset = page + 2 * half + 1
                last = offset + text[offset - 1]
                while offset + 3 <= last:
                    (code,) = unpack_from("<H", text, offset)
                    yield code, TextRange(start, end, offset)
                    offset += 2 + (_OPERAND_BYTES[code >> 13] or 1 + text[offset + 2])
