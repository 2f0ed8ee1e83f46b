"""Blobs as the objects of a bucket, with a bounded folder of local copies."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock

from .blobs import Blob, clear_scratch_in, scratch_in
from .bucket import Bucket, split_url

# A copy that was asked for this recently may be on its way to a child, which has yet to open it.
_IN_USE_SECONDS = 10.0
_ERASED = ".erased/1"
"""An empty blob here, under an erased one's key, tells the machines that may have a copy."""
_UNUSED_SECONDS = 3600.0
"""A copy goes after this, so a notice need not last much longer to reach a machine that was off."""


class S3Blobs:
    def __init__(self, location: str, copies: Path, copies_bytes: int, *, patient: bool = False) -> None:
        name, prefix = split_url(location)
        self._location, self._prefix = location, prefix.strip("/") + "/" if prefix.strip("/") else ""
        self._bucket, self._copies, self._copies_bytes = Bucket(name, patient=patient), copies, copies_bytes

    @property
    def location(self) -> str:
        return self._location

    def get(self, key: str) -> bytes:
        return b"".join(self.stream(key))

    def stream(self, key: str) -> Iterator[bytes]:
        return self._bucket.stream(self._prefix + key)

    def stat(self, key: str) -> Blob:
        return self._bucket.stat(self._prefix + key)._replace(key=key)

    def put(self, key: str, data: bytes) -> None:
        self._bucket.put(self._prefix + key, data)

    def create(self, key: str, data: bytes) -> bool:
        return self._bucket.put(self._prefix + key, data, only_if_absent=True)

    def delete(self, key: str) -> None:
        self._bucket.delete(self._prefix + key)

    def erase(self, key: str) -> None:
        self.delete(key)
        self.put(f"{_ERASED}/{key}", b"")
        self._copy_of(key).unlink(missing_ok=True)

    def clear_copies(self) -> None:
        now, copies = time.time(), _by_last_use(self._copies)
        for used, _, path in copies:
            if now - used > _UNUSED_SECONDS:
                path.unlink(missing_ok=True)
        for notice in self.walk(_ERASED) if copies else ():
            key = notice.key.removeprefix(f"{_ERASED}/")
            try:
                # It may have been stored again since.
                if self._copy_of(key).exists():
                    self.stat(key)
            except FileNotFoundError:
                self._copy_of(key).unlink(missing_ok=True)
            if now - notice.modified > 2 * _UNUSED_SECONDS:
                self.delete(notice.key)
        self.clear_scratch()

    def clear_scratch(self) -> None:
        clear_scratch_in(self._copies)

    def names(self, prefix: str) -> list[str]:
        folder = self._prefix + (prefix and f"{prefix}/")
        names = (blob.key[len(folder) :].rstrip("/") for blob in self._bucket.list(folder, recursive=False))
        return sorted(name for name in names if not name.startswith("."))

    def walk(self, prefix: str) -> Iterator[Blob]:
        for blob in self._bucket.list(f"{self._prefix}{prefix}/", recursive=True):
            yield blob._replace(key=blob.key[len(self._prefix) :])

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_in(self._copies)

    def adopt(self, key: str, scratch: Path) -> None:
        with scratch.open("rb") as file:
            self._bucket.upload(self._prefix + key, file)

    def local_path(self, key: str, *, fresh: bool = False) -> Path:
        """Only for keys whose bytes never change. The workers of one machine share a copy, and fetch it once."""
        path = self._copy_of(key)
        with self.scratch() as scratch, FileLock(self._copies / f".{path.name[:2]}.lock"):
            if not fresh:
                with contextlib.suppress(FileNotFoundError):
                    os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
                    return path
            with scratch.open("wb") as file:
                file.writelines(self.stream(key))
            scratch.replace(path)
        self._evict(keep=path)
        return path

    def _copy_of(self, key: str) -> Path:
        return self._copies / hashlib.sha256(f"{self._location}/{key}".encode()).hexdigest()

    def _evict(self, keep: Path) -> None:
        copies, now = _by_last_use(self._copies), time.time()
        excess = sum(size for _, size, _ in copies) - self._copies_bytes
        for used, size, path in copies:
            if excess > 0 and path != keep and now - used > _IN_USE_SECONDS:
                path.unlink(missing_ok=True)
                excess -= size


def _by_last_use(folder: Path) -> list[tuple[float, int, Path]]:
    found: list[tuple[float, int, Path]] = []
    for path in folder.glob("[!.]*"):
        with contextlib.suppress(FileNotFoundError):
            status = path.stat()
            found.append((status.st_atime, status.st_size, path))
    return sorted(found)
