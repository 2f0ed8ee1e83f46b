"""The OLE compound file that holds a legacy Office document, and the drawing records that its three kinds share."""

import io
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO

import olefile

from ...contract import limits
from . import stops

_BITMAP = re.compile(rb".[\x46\x6e][\x1d\x1e]\xf0(.{4}).{17}(?:.{16})?(?=\xff\xd8\xff|\x89PNG)", re.DOTALL)
"""An OfficeArt record's header and one or two digests, in front of a JPEG or a PNG."""
_RECORD_HEADER = 8


class Compound:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        with strictly():
            self._ole = olefile.OleFileIO(file)

    def __contains__(self, name: str) -> bool:
        return self._ole.get_type(name) == olefile.STGTY_STREAM

    def stream(self, name: str) -> bytes:
        if name not in self:
            raise stops.Unreadable
        if (size := self._ole.get_size(name)) > limits.MAX_PART_BYTES:
            raise stops.too_many_bytes("has a part of", limits.MAX_PART_BYTES)
        with strictly():
            data = self._ole.openstream(name).read()
        if len(data) < size:
            raise stops.Unreadable
        return data

    def objects(self) -> int:
        """The files that Word has embedded."""
        return len({path[1] for path in self._ole.listdir() if len(path) > 2 and path[0] == "ObjectPool"})

    def whole(self, changed: Mapping[str, bytes] = {}) -> bytes:
        """The file's bytes, with some streams replaced by others of the same length."""
        if self._file.seek(0, io.SEEK_END) > 2 * limits.MAX_PART_BYTES:
            raise stops.too_many_bytes("is a legacy Office file of", 2 * limits.MAX_PART_BYTES)
        self._file.seek(0)
        copy = io.BytesIO(self._file.read())
        with strictly():
            for name, data in changed.items():
                olefile.OleFileIO(copy, write_mode=True).write_stream(name, data)
        return copy.getvalue()


def bitmaps(data: bytes) -> dict[int, memoryview]:
    """The JPEG and PNG pictures in a stream, by the offset of their record."""
    found, position = {}, 0
    while match := _BITMAP.search(data, position):
        position = max(match.end(), match.start() + _RECORD_HEADER + int.from_bytes(match[1], "little"))
        found[match.start()] = memoryview(data)[match.end() : position]
    return found


@contextmanager
def strictly() -> Iterator[None]:
    """Offsets and lengths come from the file, so a failed look-up means that it is damaged."""
    try:
        yield
    except (olefile.olefile.OleFileError, struct.error, LookupError, ValueError, OverflowError, RecursionError):
        raise stops.Unreadable from None
