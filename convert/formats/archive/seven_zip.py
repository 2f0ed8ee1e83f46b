"""A 7z archive. Its members are compressed together, so all are unpacked at once, when the first is asked for."""

import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property, partial
from typing import IO, Any

import py7zr
from py7zr.io import Py7zIO, WriterFactory

from ....contract import limits
from ....contract.receipt.stop import Stopped
from ....contract.request import media
from ...interfaces import Enclosure
from ..office import stops
from .listing import CHUNK_BYTES, MemberListing


def listing(file: IO[bytes]) -> MemberListing:
    archive = _Archive(file)
    return MemberListing(media.SEVEN_ZIP, [Enclosure(name, partial(archive.chunks, at)) for at, name in archive.files])


class _Archive:
    def __init__(self, file: Any) -> None:
        with stops.by_a_library({py7zr.PasswordRequired: stops.sealed}):
            self._archive = py7zr.SevenZipFile(file)
            if self._archive.needs_password():
                raise stops.sealed()
            entries = [each for each in self._archive.files if not each.is_directory]
        if sum(each.uncompressed or 0 for each in entries) > limits.MAX_UNPACKED_BYTES:
            raise stops.too_many_bytes("unpacks to", limits.MAX_UNPACKED_BYTES)
        self.files = [(str(at), each.filename) for at, each in enumerate(entries) if not each.is_symlink]
        # By these names the library tells them apart, whatever their own are.
        for at, each in enumerate(entries):
            each.file_properties()["filename"] = str(at)

    def chunks(self, key: str) -> Iterator[bytes]:
        if (spool := self._spool) is None:
            raise stops.malformed()
        start, end = spool.places.get(key, (0, 0))
        for place in range(start, end, CHUNK_BYTES):
            spool.file.seek(place)
            yield spool.file.read(min(CHUNK_BYTES, end - place))

    @cached_property
    def _spool(self) -> "_Spool | None":
        try:
            with stops.by_a_library():
                self._archive.extract(targets=[key for key, _ in self.files], factory=(spool := _Spool()))
        except Stopped:
            return None
        return spool


class _Spool(WriterFactory, Py7zIO):
    """One nameless file, which nothing can leave behind, takes each member in turn."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 - it is closed with the spool
        weakref.finalize(self, self.file.close)
        self.places: dict[str, tuple[int, int]] = {}
        self._key = ""

    def create(self, filename: str) -> Py7zIO:
        self._key = filename.rpartition("/")[2]
        self.places[self._key] = self.file.tell(), self.file.tell()
        return self

    def write(self, s: bytes | bytearray) -> int:
        written = self.file.write(s)
        self.places[self._key] = self.places[self._key][0], self.file.tell()
        return written

    def read(self, size: int | None = None) -> bytes:
        return b""

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def flush(self) -> None:
        self.file.flush()

    def size(self) -> int:
        return self.file.tell()
