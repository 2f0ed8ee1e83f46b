"""What the structure of a GIF, WebP, BMP, HEIF or AVIF file tells without decoding it. None of them has a checksum."""

import io
import re
from collections.abc import Iterator

_SECTOR_BYTES = 512
_ZEROS = re.compile(bytes(_SECTOR_BYTES) + b"\0*")
_CHANCE_ZERO_BYTES = 2
"""The sound bytes on either side of a wiped sector may be zeros too."""
_WIPED_VIDEO = bytes(128)
_CODED_ITEMS = (b"hvc1", b"av01")
_GIF_IMAGE, _GIF_EXTENSION, _GIF_TRAILER, _GIF_LOOP = b",", b"!", b";", b"NETSCAPE2.0"
_GIF_STRAY_BYTES = 8
"""Some programs leave a zero or two between a GIF's blocks."""


def has_wiped_sectors(data: bytes) -> bool:
    """For BMP and WebP. Their pixels may be long runs of zeros, but hardly ones that just fill a disk's sectors."""
    runs = [run.span() for run in _ZEROS.finditer(data)]
    # A BMP's rows are padded with zeros, and a WebP's end with one at most.
    if data.startswith(b"RIFF") and 1 < len(data) - (last := len(data.rstrip(b"\0"))) < _SECTOR_BYTES:
        runs.append((last, len(data)))
    wiped = sum(
        start % _SECTOR_BYTES == 0
        if end == len(data)
        else max(-start % _SECTOR_BYTES, end % _SECTOR_BYTES) <= _CHANCE_ZERO_BYTES
        for start, end in runs
    )
    return wiped > 0 and 2 * wiped >= len(runs)


def is_broken_gif(gif: bytes) -> bool:
    """Whether its chain of blocks breaks. A still picture may lack the trailer, as no frame can then be missing."""
    at, images = 13 + _palette_bytes(gif[10:11]), 0
    while True:
        at += min(_GIF_STRAY_BYTES, len(stray := gif[at : at + _GIF_STRAY_BYTES]) - len(stray.lstrip(b"\0")))
        if (kind := gif[at : at + 1]) == _GIF_IMAGE:
            at, images = at + 11 + _palette_bytes(gif[at + 9 : at + 10]), images + 1
        elif kind == _GIF_EXTENSION:
            at += 2
        else:
            return kind != _GIF_TRAILER and not (at == len(gif) and images == 1 and _GIF_LOOP not in gif)
        while at < len(gif) and gif[at]:
            at += 1 + gif[at]
        at += 1


def _palette_bytes(flags: bytes) -> int:
    return 6 << (flags[0] & 7) if flags and flags[0] & 0x80 else 0


def webp_size(head: bytes) -> tuple[int, int]:
    """Pillow sets memory aside for a WebP's canvas as it opens the file, before its size can be asked."""
    kind, fields = head[12:16], int.from_bytes(head[20:30], "little")
    if kind == b"VP8X":
        return (fields >> 32 & 0xFFFFFF) + 1, (fields >> 56) + 1
    if kind == b"VP8L":
        return (fields >> 8 & 0x3FFF) + 1, (fields >> 22 & 0x3FFF) + 1
    return fields >> 48 & 0x3FFF, fields >> 64 & 0x3FFF


def has_track(heif: bytes) -> bool:
    """Whether the file holds a film, beside its still pictures."""
    return any(kind == b"moov" for kind, _, _ in _boxes(heif, 0, len(heif)))


def is_broken_heif(heif: bytes) -> bool:
    """Whether a HEIF's or an AVIF's coded data is cut or has a run of zeros, which neither codec writes."""
    boxes = list(_boxes(heif, 0, len(heif)))
    items = [item for kind, start, end in boxes if kind == b"meta" for item in _items(heif, start + 4, end)]
    stores = [(start, end) for kind, start, end in boxes if kind == b"mdat"]
    coded = [(start, end) for is_coded, start, end in items if is_coded]
    if has_track(heif):
        # A film's frames are no items. They follow those, which may be Exif or XMP, padded with zeros.
        after = max((end for _, _, end in items), default=0)
        coded += [(after if start < after < end else start, end) for start, end in stores]
    return any(end > len(heif) or heif.find(_WIPED_VIDEO, start, end) >= 0 for start, end in set(coded))


def _boxes(data: bytes, at: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each box's type, and where its content starts and ends."""
    while at + 8 <= min(end, len(data)):
        size, head = int.from_bytes(data[at : at + 4]) or end - at, 8
        if size == 1:
            size, head = int.from_bytes(data[at + 8 : at + 16]), 16
        yield data[at + 4 : at + 8], at + head, at + size
        at += max(size, head)


def _items(heif: bytes, start: int, end: int) -> Iterator[tuple[bool, int, int]]:
    """Each piece of each item of a `meta` box: whether it is a coded picture, and where it starts and ends."""
    inside = {kind: heif[first:last] for kind, first, last in _boxes(heif, start, end)}
    names, coded = inside.get(b"iinf", b"\0"), set[int]()
    for _, first, last in _boxes(names, 8 if names[:1] != b"\0" else 6, len(names)):
        width = 4 if names[first : first + 1] == b"\3" else 2
        if (entry := names[first + 4 : last])[width + 2 : width + 6] in _CODED_ITEMS:
            coded.add(int.from_bytes(entry[:width]))
    places = io.BytesIO(table := inside.get(b"iloc", b""))

    def number(length: int) -> int:
        return int.from_bytes(places.read(length))

    version = number(4) >> 24
    (offset_bytes, length_bytes), (base_bytes, index_bytes) = divmod(number(1), 16), divmod(number(1), 16)
    number(width := 4 if version == 2 else 2)
    while places.tell() < len(table) and length_bytes:
        item, _, base = number(width), number(4 if version else 2), number(base_bytes)
        for _ in range(min(number(2), len(table) - places.tell())):
            number(index_bytes if version else 0)
            first = base + number(offset_bytes)
            yield item in coded, first, first + number(length_bytes)
