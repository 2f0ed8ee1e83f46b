"""Withdraw cache entries, with their results and checkpoints, for good."""

import contextlib

from ..contract.cache import CacheEntry, Quarantine, Suspicion
from .blobs import Corrupt
from .tenant import Store


def quarantine(store: Store, suspicion: Suspicion, mark: Quarantine) -> tuple[list[CacheEntry], int]:
    """Give the entries withdrawn, and the number of checkpoint packs removed.

    The checkpoints go first, so that a job which misses the cache a moment later cannot be rebuilt from them.
    """
    entries = [(key, entry) for key, entry in store.cache.entries() if entry and suspicion.covers(entry)]
    made_with = {(entry.source, entry.fingerprint) for _, entry in entries}
    fingerprints = {suspicion.engine, *(entry.fingerprint for _, entry in entries)} if suspicion.engine else set[str]()
    packs = [
        key
        for key, source, fingerprint in store.checkpoint_packs(suspicion.source)
        if source == suspicion.source or fingerprint in fingerprints or (source, fingerprint) in made_with
    ]
    for key in packs:
        store.blobs.delete(key)
    withdrawn = [(key, entry.but(quarantine=mark)) for key, entry in entries if entry.quarantine is None]
    for key, entry in withdrawn:
        store.cache.publish(key, entry)
        # The text is moved and not destroyed, since it is the evidence of what went wrong.
        with contextlib.suppress(FileNotFoundError, Corrupt):
            store.quarantined.write([store.results.read(entry.result.digest)])
        store.blobs.delete(store.results.key(entry.result.digest))
    if packs or withdrawn:
        store.note_quarantine(suspicion, mark)
    return [entry for _, entry in withdrawn], len(packs)
