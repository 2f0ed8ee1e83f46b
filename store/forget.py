"""Remove all that the store holds of a document."""

from collections import defaultdict
from dataclasses import dataclass, field

from ..contract.request import identity
from .tenant import Store


@dataclass
class Traces:
    """Of a source, and of all the sources inside it."""

    sources: set[str] = field(default_factory=set[str])
    jobs: set[str] = field(default_factory=set[str])
    keys: list[str] = field(default_factory=list[str])
    """In the order of removal. What leads to the others goes last, so a removal that is cut short can be repeated."""


def traces_of(store: Store, source: str) -> Traces:
    jobs_of: dict[str, list[str]] = defaultdict(list)
    for job in filter(identity.is_job_id, store.jobs()):
        if request := store.request(job):
            jobs_of[request.source.digest].append(job)
    found, waiting, folders, results = Traces(), [source], list[str](), set[str]()
    while waiting:
        if (digest := waiting.pop()) in found.sources:
            continue
        found.sources.add(digest)
        folders += [store.pages_of(digest), store.settlements(digest).prefix]
        for job in jobs_of[digest]:
            found.jobs.add(job)
            members = store.batch(identity.members_id(job))
            waiting += members.sources()
            folders += [members.prefix, store.records_of(job)]
            results.update(receipt.ids.result for receipt in store.receipts(job) if receipt.ids.result)
    entries: list[str] = []
    for area, _, blob in store.prunable():
        if area == "cache" and (entry := store.cache.entry_at(blob.key)) and entry.source in found.sources:
            entries.append(blob.key)
            results.add(entry.result.digest)
    contents = [store.sources.key(digest) for digest in found.sources]
    contents += [kept.key(digest) for digest in results for kept in (store.results, store.quarantined)]
    found.keys = [key for key in contents if _exists(store, key)] + entries
    found.keys += [blob.key for folder in reversed(folders) for blob in store.blobs.walk(folder)]
    return found


def _exists(store: Store, key: str) -> bool:
    try:
        store.blobs.stat(key)
    except FileNotFoundError:
        return False
    return True
