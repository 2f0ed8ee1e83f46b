"""Blobs as the files of a local folder."""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from .blobs import Blob, clear_scratch_in, scratch_in

_CHUNK_BYTES = 1 << 20
_PLACING_TRIES = 5


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root.absolute()

    @property
    def location(self) -> str:
        return str(self._root)

    def get(self, key: str) -> bytes:
        return (self._root / key).read_bytes()

    def stream(self, key: str) -> Iterator[bytes]:
        with (self._root / key).open("rb") as file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    def stat(self, key: str) -> Blob:
        status = (self._root / key).stat()
        return Blob(key, status.st_size, status.st_mtime)

    def put(self, key: str, data: bytes) -> None:
        with self.scratch() as scratch:
            scratch.write_bytes(data)
            self.adopt(key, scratch)

    def create(self, key: str, data: bytes) -> bool:
        with self.scratch() as scratch:
            scratch.write_bytes(data)
            try:
                self._place(key, lambda path: os.link(scratch, path))
            except FileExistsError:
                return False
        return True

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in Path(key).parents[:-1]:
                (self._root / folder).rmdir()

    def erase(self, key: str) -> None:
        self.delete(key)

    def clear_copies(self) -> None:
        """Its files are read where they are."""

    def clear_scratch(self) -> None:
        clear_scratch_in(self._root)

    def names(self, prefix: str) -> list[str]:
        try:
            return sorted(path.name for path in (self._root / prefix).iterdir() if path.name[0] != ".")
        except FileNotFoundError:
            return []

    def walk(self, prefix: str) -> Iterator[Blob]:
        for parent, _, files in os.walk(self._root / prefix):
            folder = Path(parent).relative_to(self._root)
            for name in files:
                with contextlib.suppress(FileNotFoundError):
                    yield self.stat(f"{folder}/{name}")

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_in(self._root)

    def adopt(self, key: str, scratch: Path) -> None:
        self._place(key, scratch.replace)

    def local_path(self, key: str, *, fresh: bool = False) -> Path:
        self.stat(key)
        return self._root / key

    def _place(self, key: str, move: Callable[[Path], object]) -> None:
        """A prune may remove the empty folder between its making and the move."""
        path = self._root / key
        for _ in range(_PLACING_TRIES - 1):
            with contextlib.suppress(FileNotFoundError):
                path.parent.mkdir(parents=True, exist_ok=True)
                move(path)
                return
        move(path)
