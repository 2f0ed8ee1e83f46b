"""Outputs as the objects under a prefix."""

import hashlib
import json
import tempfile
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast

from ...contract.errors import UsageError
from ...store.bucket import Bucket, split_url
from .naming import HIDDEN
from .place import Occupied, OutputPlace

_LOCK = f"{HIDDEN}lock"
_RENEW_SECONDS, _LAPSE_SECONDS = 20, 180
_HELD_IN_MEMORY_BYTES = 16 * 1024**2


class BucketPlace(OutputPlace):
    def __init__(self, location: str) -> None:
        super().__init__(location)
        name, prefix = split_url(location)
        self._bucket, self._prefix = Bucket(name, patient=True), prefix and f"{prefix}/"
        self._listed: dict[str, str] | None = None

    def check(self) -> None:
        try:
            trial = Bucket(split_url(self.location)[0])
            trial.put(key := self._key(f"{HIDDEN}trial"), b"")
            trial.delete(key)
        except OSError as error:
            raise UsageError(f"the output {self.location} cannot be written: {error.strerror}") from None

    @contextmanager
    def held(self, holder: str) -> Generator[None]:
        """A lease, since no process can hold an object. One that its holder has stopped renewing is taken over."""
        key, mark, released = self._key(_LOCK), json.dumps({"format": 1, "holder": holder}).encode(), threading.Event()
        while not self._bucket.put(key, mark, only_if_absent=True):
            with suppress(FileNotFoundError):
                if self.read(_LOCK) != mark and time.time() - self.modified(_LOCK) < _LAPSE_SECONDS:
                    raise Occupied(self.location)
                self._bucket.delete(key)

        def renew() -> None:
            while not released.wait(_RENEW_SECONDS):
                with suppress(OSError):
                    self._bucket.put(key, mark)

        (renewing := threading.Thread(target=renew, daemon=True)).start()
        try:
            yield
        finally:
            released.set()
            renewing.join()
            with suppress(OSError):
                self._bucket.delete(key)

    @contextmanager
    def turn(self, log: str) -> Generator[None]:
        """It keeps nobody out. Two writers of one document leave files that look edited, and so lose nothing."""
        yield
        self.delete(log)

    def append(self, log: str, line: bytes) -> None:
        self._bucket.put(self._key(log), self.read(log) + line)

    def state(self, path: str) -> str | None:
        if self._listed is not None:
            return self._listed.get(self._key(path))
        with suppress(FileNotFoundError):
            return self._bucket.stat(self._key(path)).tag
        return None

    def modified(self, path: str) -> float:
        return self._bucket.stat(self._key(path)).modified

    def digest(self, path: str) -> str | None:
        digest = hashlib.sha256()
        with suppress(FileNotFoundError):
            for chunk in self._bucket.stream(self._key(path)):
                digest.update(chunk)
            return digest.hexdigest()
        return None

    @contextmanager
    def opened(self, path: str) -> Generator[BinaryIO]:
        with _spool() as copy:
            with suppress(FileNotFoundError):
                copy.writelines(self._bucket.stream(self._key(path)))
            copy.seek(0)
            yield copy

    def put(self, path: str, chunks: Iterable[bytes], draft: str) -> None:
        with _spool() as copy:
            copy.writelines(chunks)
            self._bucket.upload(self._key(path), copy)

    def delete(self, path: str) -> None:
        self._bucket.delete(self._key(path))
        (self._listed or {}).pop(self._key(path), None)

    def starting_with(self, start: str) -> list[str]:
        return [
            start + blob.key[len(self._key(start)) :] for blob in self._bucket.list(self._key(start), recursive=False)
        ]

    def walk(self, folder: str = "") -> Iterator[str]:
        below = folder and f"{folder}/"
        start = self._key(below)
        return (below + blob.key[len(start) :] for blob in self._bucket.list(start, recursive=True))

    @contextmanager
    def surveyed(self) -> Generator[None]:
        """From one listing, since asking for each object would cost a second run more than all else."""
        self._listed = {blob.key: blob.tag for blob in self._bucket.list(self._prefix, recursive=True)}
        try:
            yield
        finally:
            self._listed = None

    def _key(self, path: str) -> str:
        return self._prefix + path.encode(errors="backslashreplace").decode()


def _spool() -> BinaryIO:
    return cast(BinaryIO, tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY_BYTES))
