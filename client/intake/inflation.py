"""Undo a body's `Content-Encoding`. httpx and urllib3 would each pass a stream that is cut short as whole."""

import zlib
from collections.abc import Iterator

from ...contract.job.admission import TOO_MANY_BYTES
from ...contract.limits import MAX_SOURCE_BYTES
from ...contract.receipt.stop import Stopped, StopReason
from . import responses

_PIECE_BYTES = 1 << 20
_GZIP_START = 0x1F
_COMPRESSIONS = frozenset(("gzip", "deflate", "br", "zstd", "compress"))


class Inflation:
    def __init__(self, header: str | None) -> None:
        """Any other word compresses nothing: people put a charset there, and S3 leaves `aws-chunked`."""
        words = (word.strip().removeprefix("x-") for word in (header or "").lower().split(","))
        self._coding = ",".join(word for word in words if word in _COMPRESSIONS)
        if self._coding not in ("", "gzip", "deflate"):
            raise Stopped(
                StopReason.UNSUPPORTED, "The server compresses in a way not asked for. Download the file first."
            )
        self._inflater: zlib._Decompress | None = None
        self._size = 0

    def pieces(self, chunk: bytes) -> Iterator[bytes]:
        for piece in self._inflated(chunk) if self._coding else [chunk]:
            self._size += len(piece)
            if self._size > MAX_SOURCE_BYTES:
                raise Stopped.of(TOO_MANY_BYTES)
            yield piece

    def end(self) -> None:
        if self._coding and not (self._inflater and self._inflater.eof):
            raise Stopped.of(responses.CUT_SHORT)

    def _inflated(self, chunk: bytes) -> Iterator[bytes]:
        full = False
        while chunk or full:
            if self._inflater is None or self._inflater.eof:
                # Some servers leave zlib's header off their `deflate`.
                bare = self._coding == "deflate" and chunk[0] & 0x0F != zlib.DEFLATED and chunk[0] != _GZIP_START
                self._inflater = zlib.decompressobj(-zlib.MAX_WBITS if bare else zlib.MAX_WBITS | 32)
            try:
                piece = self._inflater.decompress(chunk, _PIECE_BYTES)
            except zlib.error:
                raise Stopped.of(responses.CUT_SHORT) from None
            yield piece
            chunk = self._inflater.unused_data if self._inflater.eof else self._inflater.unconsumed_tail
            full = len(piece) == _PIECE_BYTES and not self._inflater.eof
