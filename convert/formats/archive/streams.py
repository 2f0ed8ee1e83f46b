"""A tar archive, and a file that is compressed with gzip, bzip2 or xz, which may be one."""

import bz2
import gzip
import lzma
import re
import tarfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from ....contract import limits
from ....contract.request import media
from ...interfaces import Enclosure
from ..office import stops
from .listing import CHUNK_BYTES, MemberListing, too_many
from .names import Names

_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    media.TAR: lambda file: file,
    media.GZIP: gzip.open,
    media.BZIP2: bz2.open,
    media.XZ: lzma.open,
}
_EXTENDING, _LONGEST_HEADER_BYTES = (b"L", b"K", b"x", b"g", b"X"), 1 << 20
_GZIP_NAME = re.compile(rb"\x1f\x8b\x08[\x08-\x0b\x18-\x1b].{6}([^\0]+)\0", re.DOTALL)


class _CheckedEntry(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_CheckedEntry":
        """The library reads a long name or an extended header whole."""
        header = super().frombuf(buf, encoding, errors)
        if header.type in _EXTENDING and header.size > _LONGEST_HEADER_BYTES:
            raise stops.malformed()
        return header


def listing(file: IO[bytes], media_type: str, encoding: str | None) -> MemberListing:
    names, named = Names(encoding, "latin-1"), _GZIP_NAME.match(file.read(media.HEAD_BYTES))
    file.seek(0)
    with stops.by_a_library():
        stream: IO[bytes] = _OPENERS[media_type](file)
        is_tar = media.sniff(stream.read(media.HEAD_BYTES)) == media.TAR
        stream.seek(0)
        if is_tar:
            members = [*_in_tar(stream, names)]
        else:
            members = [Enclosure(names.of(named[1]) if named else "contents", partial(_chunks, lambda: stream))]
    return MemberListing(media_type, members, names.doubt)


def _in_tar(stream: IO[bytes], names: Names) -> Iterator[Enclosure]:
    """A link is no member. The others are loaded in this order, so the stream is unpacked only once more."""
    archive = tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", tarinfo=_CheckedEntry)  # noqa: SIM115 - it closes nothing
    for count, member in enumerate(archive):
        if count >= 2 * limits.MAX_MEMBERS:
            raise too_many()
        if archive.offset > limits.MAX_UNPACKED_BYTES:
            raise stops.too_many_bytes("unpacks to", limits.MAX_UNPACKED_BYTES)
        if member.isfile():
            name = names.of(member.name.encode(errors="surrogateescape")).removeprefix("./")
            yield Enclosure(name, partial(_chunks, partial(archive.extractfile, member)))
    # The library takes a cut or a broken header for the end. Reading on also checks the stream's sum.
    if stream.tell() < archive.offset + tarfile.BLOCKSIZE or stream.read(CHUNK_BYTES * 16).strip(b"\0"):
        raise stops.malformed()


def _chunks(opened: Callable[[], Any]) -> Iterator[bytes]:
    with stops.by_a_library():
        (stream := opened()).seek(0)
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")
