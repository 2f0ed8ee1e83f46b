"""Takes the sources and checkpoints of complete documents out of the local store, once they are delivered."""

import asyncio
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress

from ...contract import names
from ...contract.errors import StackError
from ...store.tenant import Store
from ..connection import Connection

_KEPT_BYTES, _KEPT_COUNT = 64 * 1024**2, 500
"""The latest stay, so a small folder's documents can all be resumed and drawn."""
_LISTING_LAG_SECONDS = 2.0


class SourceRelease:
    def __init__(self, store: Store) -> None:
        self._store, self._size = store, 0
        self._delivered: deque[tuple[str, int, float]] = deque()

    def delivered(self, digest: str) -> None:
        with suppress(OSError):
            size = self._store.blobs.stat(self._store.sources.key(digest)).size
            self._delivered.append((digest, size, time.time()))
            self._size += size

    async def release(self, connection: Connection, staged: Collection[str]) -> None:
        """None goes that an open job needs, or that anyone has stored again since it was delivered."""
        if not self._is_due():
            return
        with suppress(StackError, OSError):
            work = await connection.listed(names.OPEN_WORK)
            busy = await asyncio.to_thread(self._store.sources_of, work) | set(staged)
            while self._is_due():
                digest, size, when = self._delivered.popleft()
                self._size, key = self._size - size, self._store.sources.key(digest)
                with suppress(FileNotFoundError):
                    if digest not in busy and self._store.blobs.stat(key).modified < when:
                        await asyncio.to_thread(self._remove, digest)

    def _remove(self, digest: str) -> None:
        for key in [self._store.sources.key(digest), *(key for key, *_ in self._store.checkpoint_packs(digest))]:
            self._store.blobs.delete(key)

    def _is_due(self) -> bool:
        over = self._size > _KEPT_BYTES or len(self._delivered) > _KEPT_COUNT
        return over and time.time() - self._delivered[0][2] > _LISTING_LAG_SECONDS
