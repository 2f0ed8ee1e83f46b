"""Withdraw cache entries, with their results and checkpoints, for good."""

import contextlib

from ..contract.receipt.cache import CacheEntry, Quarantine, QuarantineTarget
from .blobs import Corrupt
from .tenant import Store


def quarantine(store: Store, suspicion: QuarantineTarget, mark: Quarantine) -> tuple[list[CacheEntry], int]:
    """Give the entries withdrawn, and the number of checkpoint packs removed.

    The checkpoints go first, so that a job which misses the cache a moment later cannot be rebuilt from them.
    """
    cached = [(key, entry) for key, entry in store.cache.entries() if entry]
    matched = [entry for _, entry in cached if suspicion.covers(entry)]
    made_with = {(entry.source, entry.fingerprint) for entry in matched}
    fingerprints = {suspicion.engine, *(entry.fingerprint for entry in matched)} if suspicion.engine else set[str]()

    def tainted(source: str, fingerprint: str) -> bool:
        """Other ranges and other jobs of a source were built from the same checkpoints."""
        return source == suspicion.source or fingerprint in fingerprints or (source, fingerprint) in made_with

    packs = [key for key, *maker in store.checkpoint_packs(suspicion.source) if tainted(*maker)]
    for key in packs:
        store.blobs.delete(key)
    withdrawn = [
        (key, entry.but(quarantine=mark))
        for key, entry in cached
        if entry.quarantine is None and tainted(entry.source, entry.fingerprint)
    ]
    for key, entry in withdrawn:
        store.cache.publish(key, entry)
    results = {entry.result.digest for _, entry in withdrawn}
    # Incomplete text has no entry, and is known only by its job's receipt.
    for job in store.jobs():
        request, receipt = store.request(job), store.receipt(job)
        if (
            request
            and receipt
            and receipt.ids.result
            and tainted(request.source.digest, receipt.engines["fingerprint"])
        ):
            results.add(receipt.ids.result)
    for digest in results:
        # The text is moved and not destroyed, since it is the evidence of what went wrong.
        with contextlib.suppress(FileNotFoundError, Corrupt):
            store.quarantined.write([store.results.read(digest)])
        store.blobs.delete(store.results.key(digest))
    if packs or withdrawn:
        store.note_quarantine(suspicion, mark)
    return [entry for _, entry in withdrawn], len(packs)
