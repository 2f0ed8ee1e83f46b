"""Cache entries. Each key has numbered generations, each written once; the highest one counts."""

from collections.abc import Iterator

from pydantic import ValidationError

from ..contract.errors import NewerRelease
from ..contract.receipt.cache import CacheEntry, Quarantine
from .blobs import Blobs, Corrupt


class Cache:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self.prefix = blobs, prefix

    def latest(self, key: str) -> CacheEntry | None:
        return self._read(key, self._generation(key))

    def entries(self) -> Iterator[tuple[str, CacheEntry | None]]:
        """Each key, with its latest entry or None if that cannot be read."""
        latest = {blob.key.split("/")[-2]: blob.key for blob in sorted(self._blobs.walk(self.prefix))}
        return ((key, self.entry_at(blob)) for key, blob in latest.items())

    def entry_at(self, blob: str) -> CacheEntry | None:
        try:
            return CacheEntry.model_validate_json(self._blobs.get(blob))
        except (FileNotFoundError, ValidationError, NewerRelease):
            return None

    def quarantine_of(self, key: str, run: str) -> Quarantine | None:
        """The mark on the entry that this run made, whatever has been published since."""
        entries = (self.entry_at(f"{self._folder(key)}/{name}") for name in self._blobs.names(self._folder(key)))
        return next((entry.quarantine for entry in entries if entry and entry.run == run and entry.quarantine), None)

    def publish(self, key: str, entry: CacheEntry) -> None:
        """Publishing the same entry again, as a retried activity does, adds nothing and lifts no quarantine."""
        while True:
            generation = self._generation(key)
            try:
                if (latest := self._read(key, generation)) and entry in (latest, latest.but(quarantine=None)):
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
        if entry := self.entry_at(self._key(key, generation)):
            return entry
        raise Corrupt(key)

    def _folder(self, key: str) -> str:
        return f"{self.prefix}/{key[:2]}/{key}"

    def _key(self, key: str, generation: int) -> str:
        return f"{self._folder(key)}/{generation:06}"
