"""The small interface that a store stands on."""

import errno
import uuid
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

SCRATCH = ".scratch"
"""No tenant's name starts with a dot."""


class Blob(NamedTuple):
    key: str
    size: int
    modified: float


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
    path = root / SCRATCH / uuid.uuid4().hex
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)
