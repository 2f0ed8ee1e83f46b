"""Withdraw cache entries, with their results and checkpoints, for good."""

import contextlib
from collections.abc import Callable, Iterator

from ..contract.receipt.cache import CacheEntry, Quarantine, QuarantineTarget
from .blobs import Corrupt
from .tenant import Store

_Tainted = Callable[[str, str], bool]
"""Asked with a source and an engine fingerprint."""


def quarantine(store: Store, suspicion: QuarantineTarget, mark: Quarantine) -> tuple[list[CacheEntry], int]:
    """Give the entries withdrawn, and the number of checkpoint packs removed.

    The checkpoints go first, so that a job which misses the cache a moment later cannot be rebuilt from them.
    """
    cached = [(key, entry) for key, entry in store.cache.entries() if entry]
    tainted = _taint(suspicion, cached)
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
    for digest in {*(entry.result.digest for _, entry in withdrawn), *_results_of_jobs(store, tainted)}:
        _set_aside(store, digest)
    if packs or withdrawn:
        store.note_quarantine(suspicion, mark)
    return [entry for _, entry in withdrawn], len(packs)


def _taint(suspicion: QuarantineTarget, cached: list[tuple[str, CacheEntry]]) -> _Tainted:
    """Other ranges and other jobs of a source were built from the same checkpoints."""
    matched = [entry for _, entry in cached if suspicion.covers(entry)]
    made_with = {(entry.source, entry.fingerprint) for entry in matched}
    fingerprints = {suspicion.engine, *(entry.fingerprint for entry in matched)} if suspicion.engine else set[str]()

    def tainted(source: str, fingerprint: str) -> bool:
        return source == suspicion.source or fingerprint in fingerprints or (source, fingerprint) in made_with

    return tainted


def _results_of_jobs(store: Store, tainted: _Tainted) -> Iterator[str]:
    """Incomplete text has no entry, and is known only by its job's receipt."""
    for job in store.jobs():
        request, receipt = store.request(job), store.receipt(job)
        if not (request and receipt and receipt.ids.result):
            continue
        if tainted(request.source.digest, receipt.engines["fingerprint"]):
            yield receipt.ids.result


def _set_aside(store: Store, digest: str) -> None:
    """The text is moved and not destroyed, since it is the evidence of what went wrong."""
    with contextlib.suppress(FileNotFoundError, Corrupt):
        store.quarantined.write([store.results.read(digest)])
    store.blobs.delete(store.results.key(digest))
