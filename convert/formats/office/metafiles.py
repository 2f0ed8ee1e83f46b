"""The text and the bitmaps in a Windows metafile, which is how Office stores a pasted table or an object's face."""

from collections.abc import Iterator
from heapq import heappop, heappush
from struct import error, pack, unpack_from
from typing import NamedTuple

from ....text import symbols
from ..markup.code_pages import OF_CHARSETS

_ENHANCED, _ENHANCED_AT = b" EMF", 40
_PLACEABLE, _PLACEABLE_BYTES = b"\xd7\xcd\xc6\x9a", 22
_OLD = (b"\x01\0\x09\0", b"\x02\0\x09\0")
_GAPS_PER_CHARACTER = 4


class _Emf:
    END, SELECT, COMMENT, FONT, TEXT = 14, 37, 70, 82, 84
    BITMAP_AT = {76: 84, 77: 84, 78: 96, 79: 108, 80: 48, 81: 48, 114: 84, 116: 84}
    """Where each record that may draw a bitmap locates it."""
    OTHER_TEXT = (83, 96, 97, 108)
    GLYPH_NUMBERS = 0x10
    PLUS_HEADER, DUAL = b"EMF+\x01\x40", 1


class _Wmf:
    SELECT, DELETE, FONT, TEXT, EXTENDED_TEXT, MOVE = 0x012D, 0x01F0, 0x02FB, 0x0521, 0x0A32, 0x0214
    CREATE = (0x00F7, 0x0142, 0x01F9, 0x02FA, FONT, 0x02FC, 0x06FF)
    BITMAP_AT = {0x0940: 22, 0x0B41: 26, 0x0D33: 24, 0x0F43: 28}
    HAS_BOX = 0x6


class _Drawn(NamedTuple):
    text: str
    x: int
    y: int
    width: int


def is_metafile(data: bytes) -> bool:
    return data.startswith(_ENHANCED, _ENHANCED_AT) or data.startswith((_PLACEABLE, *_OLD))


def contents(data: bytes) -> tuple[list[str], list[bytes]] | None:
    """The lines in the order they are drawn, and the bitmaps. None where those may not be all that it shows."""
    lines: list[list[str]] = []
    bitmaps: list[bytes] = []
    last = None
    try:
        for each in _enhanced(data) if data.startswith(_ENHANCED, _ENHANCED_AT) else _old(data):
            if isinstance(each, bytes):
                bitmaps.append(each)
            elif each.text:
                lines += [[]] * (last is None or last.y != each.y)
                # A word can be drawn in pieces, each starting where the last one ended.
                joins = last and abs(each.x - last.x - last.width) < each.width / len(each.text) / _GAPS_PER_CHARACTER
                lines[-1].append(each.text if joins else f" {each.text}")
                last = each
    except (error, IndexError, ValueError):
        return None
    return [line for pieces in lines if (line := " ".join("".join(pieces).split()))], bitmaps


def _enhanced(data: bytes) -> Iterator[_Drawn | bytes]:
    offset, fonts, font = 0, dict[int, str](), ""
    while (record := unpack_from("<2I", data, offset))[0] != _Emf.END:
        (kind, size), (first,) = record, unpack_from("<I", data, offset + 8)
        plus = kind == _Emf.COMMENT and data.startswith(_Emf.PLUS_HEADER, offset + 12)
        if kind in _Emf.OTHER_TEXT or (plus and not data[offset + 18] & _Emf.DUAL) or size < 8:
            raise ValueError
        if kind == _Emf.FONT:
            fonts[first] = data[offset + 40 : offset + 104].decode("utf-16-le", "replace").partition("\0")[0]
        elif kind == _Emf.SELECT:
            font = fonts.get(first, font)
        elif kind == _Emf.TEXT:
            x, y, count, start, options, advances = unpack_from("<2i3I16xI", data, offset + 36)
            if options & _Emf.GLYPH_NUMBERS or start + 2 * count > size:
                raise ValueError
            text = data[offset + start : offset + start + 2 * count].decode("utf-16-le", "replace")
            width = sum(unpack_from(f"<{count}i", data, offset + advances)) if advances else 0
            yield _Drawn(symbols.spelled(text, font), x, y, width)
        elif kind in _Emf.BITMAP_AT:
            head, head_bytes, bits, bits_bytes = unpack_from("<4I", data, offset + _Emf.BITMAP_AT[kind])
            if max(head + head_bytes, bits + bits_bytes) > size:
                raise ValueError
            if head_bytes:
                own = data[offset : offset + size]
                yield as_bitmap(own[head : head + head_bytes] + own[bits : bits + bits_bytes])
        offset += size


def _old(data: bytes) -> Iterator[_Drawn | bytes]:
    offset, font, pen = 18 + _PLACEABLE_BYTES * data.startswith(_PLACEABLE), ("", "cp1252"), (0, 0)
    objects: list[tuple[str, str] | bool] = []
    unused: list[int] = []
    while (record := unpack_from("<IH", data, offset))[1]:
        kind, body = record[1], data[offset : (offset := offset + 2 * record[0])]
        if len(body) < 6:
            raise ValueError
        if kind in _Wmf.CREATE:
            made = kind != _Wmf.FONT or (
                body[24:].partition(b"\0")[0].decode("latin-1"),
                f"cp{OF_CHARSETS.get(body[19], 1252)}",
            )
            free = heappop(unused) if unused else len(objects)
            objects[free : free + 1] = [made]
        elif kind in (_Wmf.SELECT, _Wmf.DELETE) and (number := unpack_from("<H", body, 6)[0]) < len(objects):
            if kind == _Wmf.DELETE:
                heappush(unused, number)
            elif isinstance(chosen := objects[number], tuple):
                font = chosen
        elif kind == _Wmf.MOVE:
            pen = unpack_from("<2h", body, 6)
        elif kind in (_Wmf.TEXT, _Wmf.EXTENDED_TEXT):
            raw, y, x, width = _old_text(kind, body)
            y, x = (y, x) if x or y else pen
            yield _Drawn(symbols.spelled(raw.decode(font[1], "replace"), font[0]), x, y, width)
        elif kind in _Wmf.BITMAP_AT and len(body) > _Wmf.BITMAP_AT[kind] + 12:
            yield as_bitmap(body[_Wmf.BITMAP_AT[kind] :])


def _old_text(kind: int, body: bytes) -> tuple[bytes, int, int, int]:
    if kind == _Wmf.TEXT:
        (count,) = unpack_from("<H", body, 6)
        y, x = unpack_from("<2h", body, 8 + count + count % 2)
        return body[8 : 8 + count], y, x, 0
    y, x, count, options = unpack_from("<2h2H", body, 6)
    start = 22 if options & _Wmf.HAS_BOX else 14
    advances = start + count + count % 2
    width = sum(unpack_from(f"<{count}h", body, advances)) if len(body) >= advances + 2 * count else 0
    return body[start : start + count], y, x, width


def as_bitmap(bare: bytes) -> bytes:
    """With the file header that Office leaves off. Where it names no offset for the pixels, Pillow works that out."""
    return b"BM" + pack("<I8x", len(bare) + 14) + bare
