"""Sources and results: immutable bytes, stored by their digest."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from .blobs import Blobs, Corrupt


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Content:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, prefix

    def adopt(self, scratch: Path) -> str:
        """Bytes that are there already are replaced, which mends a copy that has rotted."""
        digest = digest_of(scratch)
        self._blobs.adopt(self._key(digest), scratch)
        return digest

    def write(self, chunks: Iterable[bytes]) -> str:
        with self._blobs.scratch() as scratch:
            with scratch.open("wb") as file:
                file.writelines(chunks)
            return self.adopt(scratch)

    def read(self, digest: str) -> bytes:
        data = self._blobs.get(self._key(digest))
        if hashlib.sha256(data).hexdigest() != digest:
            raise Corrupt(digest)
        return data

    def is_sound(self, digest: str) -> bool:
        try:
            return digest_of(self.path(digest)) == digest
        except FileNotFoundError:
            return False

    def path(self, digest: str) -> Path:
        return self._blobs.local_path(self._key(digest))

    def _key(self, digest: str) -> str:
        return f"{self._prefix}/{digest[:2]}/{digest}"
