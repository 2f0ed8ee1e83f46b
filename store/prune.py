"""Take stock of a tenant's blobs, and remove what `pruning` chooses."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from .blobs import Blob
from .lineage import Lineage
from .pruning import UNSETTLED_SECONDS, Holding, HoldingKind
from .tenant import Store, StoreArea, is_receipt

_BY_SOURCE: dict[HoldingKind, StoreArea] = {HoldingKind.SOURCES: "sources", HoldingKind.CHECKPOINTS: "pages"}


class Stock:
    """What a tenant holds at one moment. Quarantined entries, costs and rate limits are not in it, and so stay."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._blobs: dict[StoreArea, dict[str, list[Blob]]] = defaultdict(lambda: defaultdict(list))
        for area, owner, blob in store.prunable():
            self._blobs[area][owner].append(blob)
        self._source_of_job: dict[str, str] = {}
        self._sources_of_result: dict[str, set[str]] = defaultdict(set)
        self._entries_of_result: dict[str, list[Blob]] = defaultdict(list)
        self._finished: dict[str, float] = defaultdict(float)
        self._used: dict[str, float] = defaultdict(float)
        self._read_jobs()
        self._read_cache()

    def holdings(self) -> Iterator[Holding]:
        for kind, area in _BY_SOURCE.items():
            for source, blobs in self._blobs[area].items():
                yield self._holding(kind, blobs, {source})
        for result in self._blobs["results"].keys() | self._entries_of_result.keys():
            # The entries go first, so that none is ever left pointing at nothing.
            blobs = [*self._entries_of_result[result], *self._blobs["results"].get(result, [])]
            yield self._holding(HoldingKind.RESULTS, blobs, self._sources_of_result[result])
        for job, blobs in self._blobs["jobs"].items():
            yield self._holding(HoldingKind.RECEIPTS, blobs, {self._source_of_job.get(job, "")})

    def remove(self, holdings: Iterable[Holding]) -> Counter[HoldingKind]:
        """The bytes freed, by kind."""
        freed: Counter[HoldingKind] = Counter()
        for holding in holdings:
            if not any(map(self._submitted_again, holding.sources)):
                for key in holding.keys:
                    self.store.blobs.delete(key)
                freed[holding.kind] += holding.size
        return freed

    def _submitted_again(self, source: str) -> bool:
        known = max((blob.modified for blob in self._blobs["sources"].get(source, [])), default=0.0)
        with contextlib.suppress(FileNotFoundError):
            return bool(source) and self.store.blobs.stat(self.store.sources.key(source)).modified > known
        return False

    def _holding(self, kind: HoldingKind, blobs: list[Blob], sources: set[str]) -> Holding:
        written = max(blob.modified for blob in blobs)
        uploaded = [blob.modified for source in sources for blob in self._blobs["sources"].get(source, [])]
        finished = max((self._finished[source] for source in sources), default=0.0)
        return Holding(
            kind=kind,
            keys=tuple(blob.key for blob in blobs),
            size=sum(blob.size for blob in blobs),
            last_used=max([written, *uploaded, *(self._used[source] for source in sources)]),
            sources=frozenset(sources),
            settled=finished >= max([written, *uploaded]),
        )

    def _read_jobs(self) -> None:
        for job, blobs in self._blobs["jobs"].items():
            if request := self.store.request(job):
                source = self._source_of_job[job] = request.source.digest
                receipts = [blob.modified for blob in blobs if is_receipt(blob)]
                self._finished[source] = max([self._finished[source], *receipts])
                self._used[source] = max([self._used[source], *(blob.modified for blob in blobs)])
                if (receipt := self.store.receipt(job)) and receipt.ids.result:
                    self._sources_of_result[receipt.ids.result].add(source)

    def _read_cache(self) -> None:
        for key, blobs in self._blobs["cache"].items():
            generations = {blob: self.store.cache.entry_at(blob.key) for blob in sorted(blobs)}
            latest = generations[max(blobs)]
            # Oldest first, and never what a quarantine covers: the generation below it would be served again.
            last_quarantine = max(
                (blob for blob, entry in generations.items() if entry and entry.quarantine), default=None
            )
            removable = [blob for blob in generations if last_quarantine is None or blob > last_quarantine]
            if removable:
                result = latest.result.digest if latest else key
                self._entries_of_result[result] += removable
                self._sources_of_result[result].update([latest.source] if latest else [])


def prune_links(store: Store, now: float) -> None:
    """Those that no longer lead to anything."""
    links = [*store.links.all()]
    lineage, alive = Lineage(links), {owner for _, owner, _ in store.prunable()} | store.never_pruned()
    alive |= {request.source.digest for job in alive if job.startswith("job-") and (request := store.request(job))}
    fresh = set(alive)
    while (
        fresh := {each for kind in ("member", "locked", "result", "list") for each in lineage.holders(fresh, kind)}
        - alive
    ):
        alive |= fresh
    for link in links:
        if link.target not in alive and now - link.at > UNSETTLED_SECONDS:
            store.blobs.delete(store.links.key(link))
