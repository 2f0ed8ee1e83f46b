"""Forgetting documents: in the store, in the home, and on the workers."""

import asyncio
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from ..contract import names
from ..contract.errors import StillOpen
from ..contract.model import Frozen
from ..contract.receipt.stop import Stopped
from ..contract.request import identity
from ..store.blobs import COPIES_CHECKED_SECONDS
from ..store.content import digest_of
from ..store.forget import Census, Traces, remove
from ..store.lineage import ForgetScope, Lineage
from ..store.links import NAMELESS, Link, place_named
from ..store.tenant import Store
from ..worker.local.home import Home
from .batch import ledger
from .connection import Connection
from .intake.intake import is_url, media_type_of
from .intake.unlocking import LOCKABLE, unlock
from .journal import Journal, JournalEntry

_DIGEST = re.compile(r"(?:sha256:)?([0-9a-f]{64})(?:;.*)?")


class Forgotten(Frozen):
    sources: list[str] = []
    """The SHA-256 of each document, version and member that has gone."""
    jobs: list[str] = []
    removed: int = 0
    """How many files left the store."""
    unknown: list[str] = []
    """What was named and is not stored."""
    containers: list[str] = []
    """The stored containers that still hold one of them, each by its path or a job's id."""
    shared_with: list[str] = []
    """The other files for whose sake an earlier version or a member stays."""

    @property
    def whole(self) -> bool:
        return not (self.unknown or self.containers)


async def forget(
    connection: Connection, store: Store, documents: Sequence[str], password: str | None, *, confined: bool = False
) -> Forgotten:
    """A `confined` caller learns no name from the home, and removes nothing there that may be another tenant's."""
    home = Home.from_environment(store.blobs.location)
    search = await asyncio.to_thread(_Search, store, home, confined)
    scopes = {named: await asyncio.to_thread(search.scope, named, password) for named in documents}
    whole = search.lineage.together(scopes.values())
    traces = await asyncio.to_thread(search.census.traces, whole.sources)
    ledgers = await asyncio.to_thread(ledger.folders_naming, home, traces.jobs)
    await _refuse_while_open(connection, store, traces, ledgers)
    await asyncio.to_thread(remove, store, traces)
    pruned = [] if confined else search.entries_at(whole.places)
    await asyncio.to_thread(_clear_home, home, traces, ledgers, pruned, spools=bool(ledgers) or not confined)
    if traces.keys and is_url(store.blobs.location):
        await asyncio.sleep(1.5 * COPIES_CHECKED_SECONDS)
    return Forgotten(
        sources=sorted(whole.sources & search.known),
        jobs=sorted(traces.jobs),
        removed=len(traces.keys),
        unknown=[named for named, scope in scopes.items() if not scope.sources & search.known],
        containers=search.names_of(whole.containers),
        shared_with=search.names_of(whole.others),
    )


class _Search:
    """The store knows places by their digests. The journal has their names, and the versions of earlier releases."""

    def __init__(self, store: Store, home: Home, confined: bool) -> None:
        self._store, self.census = store, Census(store)
        self._entries: dict[str, list[JournalEntry]] = defaultdict(list)
        self._names = {request.source.digest: job for job, request in self.census.requests.items()}
        self._names[NAMELESS] = "a file that was given without a name"
        links = [*self.census.links]
        with closing(Journal(home)) as journal:
            for entry in journal.all():
                # A web address is there without its query, which may be all that tells two documents apart.
                named = entry.label.startswith(("/", "s3://"))
                self._entries[place := place_named(entry.label) if named else NAMELESS].append(entry)
                if request := self.census.requests.get(entry.job):
                    if not confined:
                        self._names |= {request.source.digest: entry.label} | ({place: entry.label} if named else {})
                    links.append(Link(place, "version", request.source.digest, entry.submitted))
        self.lineage = Lineage(links)
        self.known = {*self._names, *(each for link in links for each in (link.holder, link.target))}

    def scope(self, named: str, password: str | None) -> ForgetScope:
        if identity.is_job_id(named):
            request = self.census.requests.get(named)
            return self.lineage.scope([request.source.digest] if request else [], None, self._is_vacated)
        if digest := _DIGEST.fullmatch(named):
            sources, place = [digest[1]], None
        else:
            sources, place = [*self._digests_of(Path(named), password)], place_named(named)
        self.known.update(each for each in sources if self.census.holds(each))
        return self.lineage.scope(sources, place, self._is_vacated)

    def names_of(self, holders: set[str]) -> list[str]:
        def name(holder: str) -> str:
            jobs = (self._names[each] for each in self.lineage.targets([holder], "version") if each in self._names)
            return self._names.get(holder) or min(jobs, default=holder)

        return sorted(set(map(name, holders)))

    def entries_at(self, places: set[str]) -> list[JournalEntry]:
        """Those whose jobs have been pruned, and so can be found only by their paths."""
        return [
            each for place in places for each in self._entries.get(place, ()) if each.job not in self.census.requests
        ]

    def _is_vacated(self, place: str) -> bool:
        labels = [entry.label for entry in self._entries.get(place, ())]
        if place == NAMELESS or not labels or is_url(labels[0]) or os.path.lexists(labels[0]):
            return False
        # The nearest folder that is left is empty if a share is not mounted.
        with suppress(OSError):
            return any(next(filter(Path.exists, Path(labels[0]).parents)).iterdir())
        return False

    def _digests_of(self, path: Path, password: str | None) -> Iterator[str]:
        if not os.path.isfile(path):  # noqa: PTH113 - never raises
            return
        yield digest_of(path)
        if password and media_type_of(path, path.suffix) in LOCKABLE:
            with self._store.blobs.scratch() as copy, suppress(Stopped):
                if unlock(path, copy, password):
                    yield digest_of(copy)


async def _refuse_while_open(connection: Connection, store: Store, traces: Traces, ledgers: Sequence[Path]) -> None:
    """Whatever is running would put it back."""
    running = [folder.name for folder in ledgers if ledger.is_fed(folder)]
    running += [job for job in sorted(traces.jobs) if await connection.is_open(job)]
    for batch in await connection.listed(names.OPEN_BATCHES):
        if traces.sources & await asyncio.to_thread(store.sources_of, [batch]) and await connection.is_open(batch):
            running.append(batch)
    if running:
        raise StillOpen(running[0])


def _clear_home(
    home: Home, traces: Traces, ledgers: Sequence[Path], pruned: Sequence[JournalEntry], *, spools: bool
) -> None:
    jobs = traces.jobs | {entry.job for entry in pruned}
    for folder in ledgers:
        ledger.discard(folder)
    for folder in (
        *(home.partial_texts / job for job in jobs),
        *(each for one in traces.sources if spools for each in home.spools(one)),
    ):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    with closing(Journal(home)) as journal:
        journal.forget(jobs)
