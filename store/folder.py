"""Blobs as the files of a local folder."""

import os
import uuid
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root.absolute()

    @property
    def location(self) -> str:
        return str(self._root)

    def get(self, key: str) -> bytes:
        return (self._root / key).read_bytes()

    def put(self, key: str, data: bytes) -> None:
        with self.scratch() as scratch:
            scratch.write_bytes(data)
            self.adopt(key, scratch)

    def create(self, key: str, data: bytes) -> bool:
        with self.scratch() as scratch:
            scratch.write_bytes(data)
            try:
                os.link(scratch, self._place(key))
            except FileExistsError:
                return False
        return True

    def names(self, prefix: str) -> list[str]:
        try:
            return sorted(path.name for path in (self._root / prefix).iterdir())
        except FileNotFoundError:
            return []

    @contextmanager
    def scratch(self) -> Generator[Path]:
        # Inside the root, so that adopting is a rename. No tenant's name starts with a dot.
        path = self._place(f".scratch/{uuid.uuid4().hex}")
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def adopt(self, key: str, scratch: Path) -> None:
        scratch.replace(self._place(key))

    def local_path(self, key: str) -> Path:
        path = self._root / key
        path.stat()
        return path

    def _place(self, key: str) -> Path:
        path = self._root / key
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
