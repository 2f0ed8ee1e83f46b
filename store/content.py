"""Sources and results: immutable bytes, stored by their digest."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from .blobs import Blobs, Corrupt


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=256)
def _remembered_digest(path: Path, _inode: int, _modified: int) -> str:
    return digest_of(path)


class ContentStore:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, prefix

    def adopt(self, scratch: Path, before: Callable[[str], object] | None = None) -> str:
        """Bytes that are there already are replaced, which mends a rotted copy and tells a prune that it is in use.

        `before` is given the digest, to note where the bytes came from before they are there.
        """
        digest = digest_of(scratch)
        if before:
            before(digest)
        self._blobs.adopt(self.key(digest), scratch)
        return digest

    def write(self, chunks: Iterable[bytes], before: Callable[[str], object] | None = None) -> str:
        with self._blobs.scratch() as scratch:
            with scratch.open("wb") as file:
                file.writelines(chunks)
            return self.adopt(scratch, before)

    def erase(self, digest: str) -> None:
        self._blobs.erase(self.key(digest))

    def read(self, digest: str) -> bytes:
        data = self._blobs.get(self.key(digest))
        if hashlib.sha256(data).hexdigest() != digest:
            raise Corrupt(digest)
        return data

    def has(self, digest: str) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._blobs.stat(self.key(digest)))
        return False

    def is_sound(self, digest: str) -> bool:
        found = hashlib.sha256()
        try:
            for chunk in self._blobs.stream(self.key(digest)):
                found.update(chunk)
        except FileNotFoundError:
            return False
        return found.hexdigest() == digest

    def path(self, digest: str) -> Path:
        """A local file, checked once for each version of it that this process sees."""
        for fresh in (False, True):
            path = self._blobs.local_path(self.key(digest), fresh=fresh)
            status = path.stat()
            if _remembered_digest(path, status.st_ino, status.st_mtime_ns) == digest:
                return path
        raise Corrupt(digest)

    def key(self, digest: str) -> str:
        return f"{self._prefix}/{digest[:2]}/{digest}"
