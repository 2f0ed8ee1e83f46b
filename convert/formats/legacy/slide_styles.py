"""Which characters of a PowerPoint 97-2003 text are raised. Their runs follow those of its paragraphs."""

from collections.abc import Iterator
from struct import unpack_from

_OF_A_PARAGRAPH = [(0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2)]
_OF_A_PARAGRAPH += [(0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2)]
_TAB_STOPS, _AFTER_TAB_STOPS = 0x100000, [(0x10000, 2), (0xE0000, 2), (0x200000, 2)]
_OF_CHARACTERS = [(0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2), (0x20000, 2), (0x40000, 4)]
_POSITION = 0x80000
"""Each list has, in order, the bits that say that a property is there, and its bytes."""


def raised(styles: memoryview, length: int) -> Iterator[range]:
    offset = done = 0
    while done <= length and offset < len(styles):
        count, _, mask = unpack_from("<IHI", styles, offset)
        offset += 10 + _size(mask, _OF_A_PARAGRAPH)
        offset += 2 + 4 * unpack_from("<H", styles, offset)[0] if mask & _TAB_STOPS else 0
        offset, done = offset + _size(mask, _AFTER_TAB_STOPS), done + count
    done = 0
    while done < length and offset < len(styles):
        count, mask = unpack_from("<2I", styles, offset)
        offset += 8 + _size(mask, _OF_CHARACTERS)
        if mask & _POSITION and unpack_from("<h", styles, offset)[0] > 0:
            yield range(done, done + count)
        offset, done = offset + 2 * bool(mask & _POSITION), done + count


def _size(mask: int, properties: list[tuple[int, int]]) -> int:
    return sum(size for bits, size in properties if mask & bits)
