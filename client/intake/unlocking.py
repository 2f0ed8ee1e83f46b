"""A locked file's unlocked copy. The store keeps the locked one, so whoever has the password can make it again."""

import json
import subprocess
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...contract.receipt.receipt import Ids
from ...contract.receipt.stop import Stop, Stopped, StopReason
from ...contract.request import identity, media
from ...store.blobs import Corrupt
from ...store.content import digest_of
from ...store.tenant import Store
from ..options import password_or_default

LOCKABLE = (media.PDF, media.OLE)

_UNLOCK_SECONDS = 600
_MODULE = f"{__name__.partition('.')[0]}.convert.unlock"


def unlock(locked: Path, into: Path, password: str) -> bool:
    """False if it needs no password. In a process of its own, so that a hostile file cannot take the caller down."""
    command, secret = (sys.executable, "-P", "-m", _MODULE, locked, into), password.encode(errors="surrogateescape")
    try:
        done = subprocess.run(command, input=secret, capture_output=True, timeout=_UNLOCK_SECONDS, check=True)
        answer = json.loads(done.stdout.splitlines()[-1])
    except (subprocess.SubprocessError, IndexError):
        raise Stopped(StopReason.MALFORMED, "The file could not be unlocked. Get a new copy of it.") from None
    if "stop" in answer:
        raise Stopped.of(Stop.model_validate(answer["stop"]))
    return answer["unlocked"]


def unlock_again(store: Store, locked: str, source: str, into: Path, password: str) -> bool:
    """False for a wrong password, a locked file that has left the store, or an upgrade that makes other bytes of it."""
    with suppress(FileNotFoundError, Corrupt, Stopped):
        return unlock(store.sources.path(locked), into, password) and digest_of(into) == source
    return False


@contextmanager
def source_file(store: Store, ids: Ids, password: str | None) -> Generator[Path | None]:
    """A job's source for the length of the block, or None if it cannot be had."""
    source, path = identity.digest_in(ids.source or ""), None
    if not (ids.locked and (password := password_or_default(password))):
        with suppress(OSError, Corrupt):
            path = store.sources.path(source)
        yield path
        return
    with store.blobs.scratch() as copy:
        with suppress(OSError):
            path = copy if unlock_again(store, ids.locked, source, copy, password) else None
        yield path
