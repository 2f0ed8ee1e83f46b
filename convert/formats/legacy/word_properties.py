"""Tracked deletions, hidden text and superscripts in a Word 97-2003 document, which anydoc would give as ordinary text.

They are rewritten in place, so that no offset moves: deleted and hidden characters become soft hyphens, which are
dropped, and the superscript property becomes strike-through, which anydoc reports.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from struct import pack, unpack_from
from typing import NamedTuple

from ....text import symbols
from ..office.marks import superscript
from .stand_ins import StandIns

_PAGE_BYTES = 512
_DELETED, _HIDDEN, _STRUCK, _POSITION, _SYMBOL, _FONT = 0x0800, 0x083C, 0x0837, 0x2A48, 0x6A09, 0x4A4F
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
"""By the top three bits of a property's code. The seventh kind starts with its own length."""
_PLACE_IN_DATA, _DATA_HEADER_BYTES, _AS_USUAL = 0x6A03, 68, 25
_FORMAT_PAGES, _FONT_TABLE, _FONT_NAME = 0xFA, 0x112, 40


class TextRange(NamedTuple):
    """Offsets in the text stream: of some characters, and of the code of a property that they have."""

    start: int
    end: int
    code: int


class WordProperties:
    def __init__(self, text: bytes, table: bytes, data: bytes) -> None:
        self._data, self._places = data, dict[int, int]()
        """Where the stream of data has what a character stands for."""
        found: dict[int, list[TextRange]] = {_DELETED: [], _HIDDEN: [], _STRUCK: [], _POSITION: []}
        fonts, self._symbols = dict(enumerate(_fonts(text, table))), dict[TextRange, tuple[str, int | None]]()
        for code, span in _properties(text, table):
            if code == _PLACE_IN_DATA:
                self._places[span.start] = unpack_from("<I", text, span.code + 2)[0]
            if code in (_SYMBOL, _FONT):
                font, sign = unpack_from("<2H", text, span.code + 2)
                if code == _SYMBOL or symbols.table_of(fonts.get(font, "")):
                    self._symbols[span._replace(code=0)] = fonts.get(font, ""), sign if code == _SYMBOL else None
            if code in found and text[span.code + 2] & 1:
                found[code].append(span)
        self.deleted, self.struck, self.raised = sorted(found[_DELETED]), found[_STRUCK], sorted(found[_POSITION])
        self._hidden, self._in_symbols = sorted(found[_HIDDEN]), sorted(self._symbols)
        self.hidden_text: list[str] = []
        """What was erased as hidden, with a paragraph mark wherever shown text came between."""

    def strike_raised(self, text: bytearray) -> None:
        for span in self.raised:
            text[span.code : span.code + 2] = pack("<H", _STRUCK)

    def spell_out(self, text: bytearray, start: int, end: int, width: int, stand_ins: StandIns) -> None:
        """Writes stand-ins for the symbols and the fields in a piece."""
        codec = "utf-16-le" if width == 2 else "latin-1"
        for first, last in _within(self._in_symbols, start, min(end, len(text))):
            font, sign = self._symbols[self._in_symbols[bisect(self._in_symbols, first, key=lambda span: span.end)]]
            codes = (int.from_bytes(text[at : at + width], "little") for at in range(first, last - width + 1, width))
            for at, code in enumerate([*codes]):
                if code > ord(" ") and (glyph := symbols.inserted(sign or code, font)) != chr(code):
                    text[first + at * width : first + (at + 1) * width] = stand_ins.of(glyph).encode(codec)
        # Where struck text cannot carry them, at least a power keeps apart from its number.
        for first, last in _within(self.raised, start, min(end, len(text))) if self.struck else ():
            if (power := superscript(own := text[first:last].decode(codec, "replace"))) != own:
                text[first:last] = "".join(map(stand_ins.of, power)).encode(codec)
        if b"\x13" in (piece := text[start:end]):
            written = stand_ins.for_fields(
                piece.decode(codec, "surrogatepass"), lambda at: self._answer(start + at * width)
            )
            text[start:end] = written.encode(codec, "surrogatepass")

    def _answer(self, offset: int) -> str | None:
        """What the box or the menu of a form shows, whose data the character at this offset stands for."""
        if offset not in self._places:
            return None
        start = self._places[offset] + _DATA_HEADER_BYTES
        bits, name = unpack_from("<4xH4xH", self._data, start)
        (usual,) = unpack_from("<H", self._data, start := start + 14 + 2 * name)
        chosen = usual if (own := bits >> 2 & 31) == _AS_USUAL else own
        if bits & 3 == 1:
            return "☒" if chosen else "☐"
        start = self._data.index(b"\xff\xff", start) + 6
        for _ in range(chosen):
            start += 2 + 2 * unpack_from("<H", self._data, start)[0]
        return self._data[start + 2 : start + 2 + 2 * unpack_from("<H", self._data, start)[0]].decode(
            "utf-16-le", "replace"
        )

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


def _fonts(text: bytes, table: bytes) -> Iterator[str]:
    start, length = unpack_from("<2I", text, _FONT_TABLE)
    position = start + 4
    while position < min(start + length, len(table)):
        entry = table[position : (position := position + 1 + table[position])]
        yield entry[_FONT_NAME:].decode("utf-16-le", "replace").partition("\0")[0]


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
