"""The OLE compound file that holds a legacy Office document, and the drawing records that its three kinds share."""

import io
import mmap
import re
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, cast

import olefile

from ....contract import limits
from ..office import stops
from ..office.content import EmbeddedPicture
from ..picture import integrity

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_BITMAP = re.compile(rb".[\x46\x6e][\x1d\x1e]\xf0(.{4}).{17}(?:.{16})?(?=\xff\xd8\xff|\x89PNG)", re.DOTALL)
"""An OfficeArt record's header and one or two digests, in front of a JPEG or a PNG."""
_METAFILE = re.compile(rb"(?:[\x40\x50]\x3d\x1a|[\x60\x70]\x21\x1b)\xf0(.{4})", re.DOTALL)
_METAFILE_HEADER_BYTES, _DIGEST_BYTES = 34, 16
_RECORD_HEADER_BYTES = 8
_HEADER = "<30x2H10xI16xI4xI"
"""The sizes of a sector and a short sector, as powers of two, and the sectors in each of three allocation tables."""
_SECTOR_SHIFTS = ((9, 6), (12, 6))
_MAX_SECTOR_BYTES = 4096
_MAX_FILE_PARTS = 2
"""How many times the limit on one part a whole file may take."""


class Compound:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        # olefile allocates and loops by whatever sizes the file claims.
        with strictly():
            shift, short_shift, *counts = struct.unpack(_HEADER, file.read(struct.calcsize(_HEADER)))
            if (shift, short_shift) not in _SECTOR_SHIFTS or max(counts) << shift > self._size:
                raise stops.Unreadable
            self._ole: Any = olefile.OleFileIO(file)
            if self._ole.root.size > self._size or any(map(_is_zeroed, self._ole.direntries)):
                raise stops.Unreadable

    @property
    def is_irregular(self) -> bool:
        """Whether the container has faults that can hide a stream. Some programs write them into readable files."""
        return bool(self._ole.parsing_issues) or not self._ole.listdir()

    def __contains__(self, name: str) -> bool:
        return self._ole.get_type(name) == olefile.STGTY_STREAM

    def stream(self, name: str) -> bytes:
        if name not in self or self._ole.get_size(name) > self._size:
            raise stops.Unreadable
        if (size := self._ole.get_size(name)) > limits.MAX_PART_BYTES:
            raise stops.too_many_bytes("has a part of", limits.MAX_PART_BYTES)
        with strictly():
            data = self._ole.openstream(name).read()
        if len(data) < size or self._goes_astray(name):
            raise stops.Unreadable
        return data

    def _goes_astray(self, name: str) -> bool:
        """Whether a stream's chain of sectors comes to one twice. A zeroed table sends every chain to sector 0."""
        ole, entry = self._ole, self._ole.direntries[self._ole._find(name)]
        chains = [(ole.fat, entry, ole.sectorsize)]
        if entry.size < ole.minisectorcutoff:
            chains = [(ole.minifat, entry, ole.minisectorsize), (ole.fat, ole.root, ole.sectorsize)]
        for table, owner, sector_bytes in chains:
            sector, seen = owner.isectStart, set[int]()
            while len(seen) * sector_bytes < owner.size and sector < len(table):
                if sector in seen:
                    return True
                seen.add(sector)
                sector = table[sector]
        return False

    def storages(self, path: str) -> list[str]:
        """Those directly under a path, which is empty or ends with a slash."""
        return self._under(path, olefile.STGTY_STORAGE)

    def streams(self, path: str) -> list[str]:
        return self._under(path, olefile.STGTY_STREAM)

    def _under(self, path: str, kind: int) -> list[str]:
        if path and not self._ole.exists(path[:-1]):
            return []
        parent = self._ole.direntries[self._ole._find(path[:-1])] if path else self._ole.root
        return sorted(entry.name for entry in parent.kids if entry.entry_type == kind)

    def as_file(self, path: str) -> bytes:
        """A storage as a compound file of its own."""
        from extract_msg import OleWriter

        writer, file = OleWriter(), io.BytesIO()
        with strictly():
            for name in self.streams(path):
                writer.addEntry([name], self.stream(path + name))
            writer.write(file)
        return file.getvalue()

    def whole(self, changed: Mapping[str, bytes] = {}) -> bytes:
        """The file's bytes, with some streams replaced by others of the same length."""
        if self._size > _MAX_FILE_PARTS * limits.MAX_PART_BYTES:
            raise stops.too_many_bytes("is a legacy Office file of", _MAX_FILE_PARTS * limits.MAX_PART_BYTES)
        self._file.seek(0)
        # A map cannot grow, so a wild sector number fails where a BytesIO would swell to reach it.
        with mmap.mmap(-1, self._size + _MAX_SECTOR_BYTES) as copy, strictly():
            copy.write(self._file.read())
            try:
                for name, data in changed.items():
                    olefile.OleFileIO(cast(IO[bytes], copy), write_mode=True).write_stream(name, data)
            except OSError:
                raise stops.Unreadable from None
            return copy[: self._size]


def _is_zeroed(entry: Any) -> bool:
    """olefile loads only the entries that the directory's tree leads to, and each of those has a name."""
    return entry is not None and not entry.name and entry.entry_type == olefile.STGTY_EMPTY


def picture(bitmap: memoryview | None) -> EmbeddedPicture:
    """One of `bitmaps`, or None for a picture of another kind. The container has no checksum, so its own must do."""

    def load() -> bytes:
        if integrity.is_corrupt(data := bytes(bitmap or b"")):
            raise stops.Unreadable
        return data

    return EmbeddedPicture(load)


def bitmaps(data: bytes) -> dict[int, memoryview]:
    """The JPEG and PNG pictures and the metafiles in a stream, by the offset of their record."""
    found, position = {}, 0
    while match := _BITMAP.search(data, position):
        position = max(match.end(), match.start() + _RECORD_HEADER_BYTES + int.from_bytes(match[1], "little"))
        found[match.start()] = memoryview(data)[match.end() : position]
    room = _MAX_FILE_PARTS * limits.MAX_PART_BYTES
    for match in _METAFILE.finditer(data):
        start = match.end() + _DIGEST_BYTES * (1 + (match[0][0] >> 4 & 1)) + _METAFILE_HEADER_BYTES
        body = memoryview(data)[start : match.end() + int.from_bytes(match[1], "little")]
        if data[start - 2 : start] == b"\xfe\xfe":
            found[match.start()] = body
        elif data[start - 2 : start] == b"\0\xfe":
            found[match.start()] = memoryview(inflated(body))
            if (room := room - len(found[match.start()])) < 0:
                raise stops.too_many_bytes("has drawings that unpack to", _MAX_FILE_PARTS * limits.MAX_PART_BYTES)
    return dict(sorted(found.items()))


def inflated(data: memoryview) -> bytes:
    """Nothing, if it is damaged."""
    try:
        return zlib.decompressobj().decompress(data, limits.MAX_PART_BYTES)
    except zlib.error:
        return b""


@contextmanager
def strictly() -> Iterator[None]:
    """Treats a failed look-up as damage, since offsets and lengths come from the file."""
    try:
        yield
    except (olefile.olefile.OleFileError, struct.error, LookupError, ValueError, OverflowError, RecursionError):
        raise stops.Unreadable from None
