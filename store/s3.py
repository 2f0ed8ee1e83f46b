"""Blobs as the objects of a bucket, with a bounded folder of local copies."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock

from .blobs import SCRATCH, Blob, scratch_in
from .bucket import Bucket, split_url

# A copy that was asked for this recently may be on its way to a child, which has yet to open it.
_IN_USE_SECONDS = 10.0
_ABANDONED_SECONDS = 24 * 3600.0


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

    def names(self, prefix: str) -> list[str]:
        folder = self._prefix + (prefix and f"{prefix}/")
        return sorted(blob.key[len(folder) :].rstrip("/") for blob in self._bucket.list(folder, recursive=False))

    def walk(self, prefix: str) -> Iterator[Blob]:
        for blob in self._bucket.list(f"{self._prefix}{prefix}/", recursive=True):
            yield blob._replace(key=blob.key[len(self._prefix) :])

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_in(self._copies)

    def adopt(self, key: str, scratch: Path) -> None:
        self._bucket.upload(self._prefix + key, scratch)

    def local_path(self, key: str, *, fresh: bool = False) -> Path:
        """Only for keys whose bytes never change. The workers of one machine share a copy, and fetch it once."""
        name = hashlib.sha256(f"{self._location}/{key}".encode()).hexdigest()
        path = self._copies / name
        with self.scratch() as scratch, FileLock(self._copies / f".{name[:2]}.lock"):
            if not fresh:
                with contextlib.suppress(FileNotFoundError):
                    os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
                    return path
            with scratch.open("wb") as file:
                file.writelines(self.stream(key))
            scratch.replace(path)
        self._evict(keep=path)
        return path

    def _evict(self, keep: Path) -> None:
        copies, now = _by_last_use(self._copies), time.time()
        excess = sum(size for _, size, _ in copies) - self._copies_bytes
        for used, size, path in copies:
            if excess > 0 and path != keep and now - used > _IN_USE_SECONDS:
                path.unlink(missing_ok=True)
                excess -= size
        for used, _, path in _by_last_use(self._copies / SCRATCH):
            if now - used > _ABANDONED_SECONDS:
                path.unlink(missing_ok=True)


def _by_last_use(folder: Path) -> list[tuple[float, int, Path]]:
    found: list[tuple[float, int, Path]] = []
    for path in folder.glob("[!.]*"):
        with contextlib.suppress(FileNotFoundError):
            status = path.stat()
            found.append((status.st_atime, status.st_size, path))
    return sorted(found)
