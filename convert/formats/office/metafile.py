"""The text in an enhanced metafile (EMF), which is how Office stores a pasted table or an embedded object's face."""

from struct import error, unpack_from

_SIGNATURE, _SIGNATURE_OFFSET = b" EMF", 40
_END, _COMMENT, _WIDE_TEXT = 14, 70, 84
_OPAQUE = frozenset([80, 81, 83, 96, 97, 108])
"""Records that draw a bitmap, or text in another way."""
_GLYPH_NUMBERS = 0x10
_PLUS_HEADER, _DUAL = b"EMF+\x01\x40", 1
_GAPS_PER_CHARACTER = 4


def lines(data: bytes) -> list[str] | None:
    """The lines in the order they are drawn. None for another format, or where the text may not be all of it."""
    if not data.startswith(_SIGNATURE, _SIGNATURE_OFFSET):
        return None
    found: list[list[str]] = []
    offset, baseline, reach = 0, None, 0
    try:
        while (record := unpack_from("<2I", data, offset))[0] != _END:
            kind, size = record
            plus_only = (
                kind == _COMMENT and data.startswith(_PLUS_HEADER, offset + 12) and not data[offset + 18] & _DUAL
            )
            if kind in _OPAQUE or plus_only or size < 8:
                return None
            if kind == _WIDE_TEXT:
                x, y, count, start, options, advances = unpack_from("<2i3I16xI", data, offset + 36)
                if options & _GLYPH_NUMBERS or start + 2 * count > size:
                    return None
                text = data[offset + start : offset + start + 2 * count].decode("utf-16-le", "replace")
                width = sum(unpack_from(f"<{count}i", data, offset + advances)) if advances else 0
                if y != baseline:
                    found.append([])
                # A word can be drawn in pieces, each starting where the last one ended.
                found[-1].append(text if count and abs(x - reach) < width / count / _GAPS_PER_CHARACTER else f" {text}")
                baseline, reach = y, x + width
            offset += size
    except (error, IndexError):
        return None
    return [" ".join("".join(pieces).split()) for pieces in found]
