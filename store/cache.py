"""Cache entries. Each key has numbered generations, each written once; the highest one counts."""

from pydantic import ValidationError

from ..contract.cache import CacheEntry
from .blobs import Blobs, Corrupt


class Cache:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, prefix

    def latest(self, key: str) -> CacheEntry | None:
        return self._read(key, self._generation(key))

    def publish(self, key: str, entry: CacheEntry) -> None:
        """Publishing the same entry again, as a retried activity does, adds nothing."""
        while True:
            generation = self._generation(key)
            try:
                if self._read(key, generation) == entry:
                    return
            except Corrupt:
                pass
            if self._blobs.create(self._key(key, generation + 1), entry.model_dump_json().encode()):
                return

    def _generation(self, key: str) -> int:
        return max((int(name) for name in self._blobs.names(self._folder(key)) if name.isdecimal()), default=0)

    def _read(self, key: str, generation: int) -> CacheEntry | None:
        if not generation:
            return None
        try:
            return CacheEntry.model_validate_json(self._blobs.get(self._key(key, generation)))
        except ValidationError:
            raise Corrupt(key) from None

    def _folder(self, key: str) -> str:
        return f"{self._prefix}/{key[:2]}/{key}"

    def _key(self, key: str, generation: int) -> str:
        return f"{self._folder(key)}/{generation:06}"
