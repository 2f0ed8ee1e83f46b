"""The small interface that a store stands on."""

import errno
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol


class Blobs(Protocol):
    """A write is whole or absent. Every failure is an `OSError`, and an absent key a `FileNotFoundError`."""

    @property
    def location(self) -> str:
        """What another process needs to open the same blobs."""
        ...

    def get(self, key: str) -> bytes: ...

    def put(self, key: str, data: bytes) -> None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Write only if the key is absent, and say whether it was."""
        ...

    def names(self, prefix: str) -> list[str]:
        """The sorted names directly under `prefix/`."""
        ...

    def scratch(self) -> AbstractContextManager[Path]:
        """A file to fill and then `adopt`. It is removed if it is left."""
        ...

    def adopt(self, key: str, scratch: Path) -> None: ...

    def local_path(self, key: str) -> Path:
        """The blob as a file on this machine, to be read only."""
        ...


class Corrupt(Exception):
    """Stored bytes are not those that their digest names."""


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)
