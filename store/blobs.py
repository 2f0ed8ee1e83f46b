"""The small interface that a store stands on."""

import errno
import os
import socket
import time
import uuid
import zlib
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

SCRATCH = ".scratch"
"""No tenant's name starts with a dot."""
COPIES_CHECKED_SECONDS = 2.0
"""How often a worker looks whether the blobs that it has copies of have been erased."""

_MACHINE = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_ABANDONED_SECONDS = 3600.0


class Blob(NamedTuple):
    key: str
    size: int
    modified: float
    tag: str = ""
    """An object's ETag, which changes with its bytes."""


class Blobs(Protocol):
    """A write is whole or absent. Every failure is an `OSError`, and an absent key a `FileNotFoundError`."""

    @property
    def location(self) -> str:
        """What another process needs to open the same blobs."""
        ...

    def get(self, key: str) -> bytes: ...

    def stream(self, key: str) -> Iterator[bytes]: ...

    def stat(self, key: str) -> Blob: ...

    def put(self, key: str, data: bytes) -> None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Write only if the key is absent, and say whether it was."""
        ...

    def delete(self, key: str) -> None:
        """An absent key is no error."""
        ...

    def erase(self, key: str) -> None:
        """Delete it, and have every machine's copy of it go."""
        ...

    def clear_copies(self) -> None:
        """Those on this machine whose blobs have been erased."""
        ...

    def clear_scratch(self) -> None:
        """What processes that have died left there."""
        ...

    def names(self, prefix: str) -> list[str]:
        """The sorted names directly under `prefix/`, or at the top if it is empty."""
        ...

    def walk(self, prefix: str) -> Iterator[Blob]:
        """Every blob under `prefix/`."""
        ...

    def scratch(self) -> AbstractContextManager[Path]:
        """A local file to fill and then `adopt`. It is removed if it is left."""
        ...

    def adopt(self, key: str, scratch: Path) -> None: ...

    def local_path(self, key: str, *, fresh: bool = False) -> Path:
        """The blob as a file on this machine, to be read only. `fresh` distrusts any earlier copy."""
        ...


class Corrupt(Exception):
    """Stored bytes are not those that their digest names."""


class StoreUnavailable(OSError):
    """The store does not answer, or refuses us. No document is at fault."""


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def scratch_in(root: Path) -> Generator[Path]:
    """Inside `root`, so that the file can be moved into place by a rename."""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / SCRATCH).mkdir(exist_ok=True)
    path = root / SCRATCH / f"{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def clear_scratch_in(root: Path) -> None:
    import psutil

    for path in (root / SCRATCH).glob("*" + "[0-9a-f]" * 32):
        machine, _, process = path.name.rpartition("-")[0].partition("-")
        with suppress(FileNotFoundError):
            orphaned = machine == _MACHINE and not psutil.pid_exists(int(process))
            if orphaned or time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
