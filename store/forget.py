"""Find and remove all that the store holds of some sources."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from ..contract.job.batch import ListEntry
from ..contract.job.report import stop_receipt
from ..contract.receipt.stop import Stop, StopReason
from ..contract.request import identity
from . import pins
from .lineage import Lineage
from .links import Link
from .tenant import Store

_Found = TypeVar("_Found")
_READ_AT_ONCE = 16
_FORGOTTEN = Stop(reason=StopReason.NOT_FOUND, message="It has been forgotten. Submit it again.")


@dataclass(frozen=True)
class Traces:
    sources: set[str]
    jobs: set[str]
    keys: list[str]
    """In the order of removal. What leads to the others goes last, so a removal that is cut short can be repeated."""
    lists: set[str]
    """The batches that stay, and name one of the sources."""


class Census:
    """Every job, list, cache entry and link of a tenant. Where a release made no links, the rest gives them."""

    def __init__(self, store: Store) -> None:
        self._store, names = store, store.jobs()
        self.requests = {job: found for job, found in _each(store.request, filter(identity.is_job_id, names)) if found}
        self._lists = dict(_each(lambda batch: store.batch(batch).sources(), filter(identity.is_batch_id, names)))
        cached = _each(store.cache.entry_at, (blob.key for blob in store.blobs.walk(store.cache.prefix)))
        self._entries = {key: (entry.source, entry.result.digest) for key, entry in cached if entry}
        self._stored = [*store.links.all()]
        self.links = [*self._stored, *(Link(source, "result", result) for source, result in self._entries.values())]
        for request in self.requests.values():
            if (batch := identity.batch_id(identity.job_id(request))) in self._lists:
                self.links.append(Link(request.source.digest, "list", batch))
                self.links += (Link(request.source.digest, "member", member) for member in self._lists[batch])

    def holds(self, source: str) -> bool:
        """Whether any of it is left that no job and no link leads to."""
        store = self._store
        return self._exists(store.sources.key(source)) or any(
            map(self._keys_under, (store.pages_of(source), store.settlements(source).prefix))
        )

    def traces(self, sources: set[str]) -> Traces:
        lineage = Lineage(self.links)
        jobs = {job for job, request in self.requests.items() if request.source.digest in sources}
        own_lists = lineage.targets(sources, "list")
        keys = [
            *(key for key, (source, _) in self._entries.items() if source in sources),
            *self._content_keys(sources, jobs, lineage),
            *self._folder_keys(sources, (*jobs, *own_lists)),
            *self._pin_keys(sources),
            *self._link_keys(sources),
        ]
        containers = lineage.targets((request.source.digest for request in self.requests.values()), "list")
        lists = {batch for batch, listed in self._lists.items() if listed & sources} - own_lists - containers
        return Traces(sources, jobs, keys, lists)

    def _content_keys(self, sources: set[str], jobs: set[str], lineage: Lineage) -> list[str]:
        store = self._store
        results = lineage.targets(sources, "result") | self._results_of(jobs) | self._strays(jobs, lineage)
        # Two files may give the same text, and so share a result.
        results = {each for each in results if lineage.holders([each], "result") <= sources}
        contents = [store.sources.key(digest) for digest in sources]
        contents += [kept.key(digest) for digest in results for kept in (store.results, store.quarantined)]
        return [key for key, exists in _each(self._exists, contents) if exists]

    def _folder_keys(self, sources: set[str], jobs_and_batches: Iterable[str]) -> list[str]:
        store = self._store
        folders = [folder for each in sources for folder in (store.pages_of(each), store.settlements(each).prefix)]
        folders += map(store.records_of, jobs_and_batches)
        return [key for _, found in _each(self._keys_under, folders) for key in found]

    def _pin_keys(self, sources: set[str]) -> list[str]:
        held = pins.all_pins(self._store.blobs)
        return [each.key for each, _ in held if each.tenant == self._store.tenant and each.source in sources]

    def _link_keys(self, sources: set[str]) -> list[str]:
        """A container that stays keeps its link to the document, so that it can be named again."""
        return [
            self._store.links.key(link)
            for link in self._stored
            if link.holder in sources or (link.target in sources and link.kind != "member")
        ]

    def _results_of(self, jobs: Iterable[str]) -> set[str]:
        found = _each(lambda job: [receipt.ids.result for receipt in self._store.receipts(job)], jobs)
        return {result for _, results in found for result in results if result}

    def _strays(self, jobs: set[str], lineage: Lineage) -> set[str]:
        """Before there were links, nothing led to the text that a job had before a vision model answered."""
        if not any(self.requests[job].profile.vision for job in jobs):
            return set()
        stored = {digest for area, digest, _ in self._store.prunable() if area == "results"}
        strays = (each for each in stored - self._results_of(self.requests) if not lineage.holders([each], "result"))
        return {each for each in strays if b'"doubtful"' in self._store.blobs.get(self._store.results.key(each))}

    def _exists(self, key: str) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._store.blobs.stat(key))
        return False

    def _keys_under(self, folder: str) -> list[str]:
        return [blob.key for blob in self._store.blobs.walk(folder)]


def remove(store: Store, traces: Traces) -> None:
    for batch in map(store.batch, traces.lists):
        entries = [*batch.entries()]
        for index, entry in entries:
            if (request := entry.request) and request.source.digest in traces.sources:
                stopped = stop_receipt(_FORGOTTEN, request.caller.operation, request.profile, None, datetime.now(UTC))
                entries[index] = index, ListEntry(name=str(index), stopped=stopped)
                batch.drop_outcome(index)
        batch.save_list(entry for _, entry in entries)
    for digest in traces.sources:
        store.sources.erase(digest)
    for key in traces.keys:
        store.blobs.delete(key)
    store.blobs.clear_scratch()


def _each(read: Callable[[str], _Found], names: Iterable[str]) -> Iterator[tuple[str, _Found]]:
    """A bucket takes as long to give one small object as to give many."""
    asked = [*names]
    with ThreadPoolExecutor(_READ_AT_ONCE) as threads:
        yield from zip(asked, threads.map(read, asked), strict=True)
