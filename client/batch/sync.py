"""A run over an archive as a sync: each file's outputs, and its rows."""

from collections.abc import Collection, Iterator
from functools import cached_property

from ...contract.conversion import version_in
from ...contract.errors import UnabridgedError
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from ...contract.request import identity
from ...store.blobs import is_full
from ...store.links import place_named
from ...store.tenant import Store
from ...worker.local.home import build_id
from ..options import read_options
from ..outputs.destination import Destination, Written, shows_its_members
from ..outputs.manifest import Manifest, ManifestRow, origin_of
from ..outputs.naming import stem_of
from ..outputs.opening import open_place
from ..outputs.record import record_at, stems_under
from ..result import Result
from . import rows
from .ledger import Ledger
from .listing import SourceItem, prefix_of, root_of
from .order import SyncOrder

OUTPUT_FAILED = "output_failed"

_MAY_BE_REVIEWED = (Verdict.UNKNOWN, Verdict.COMPLETE_WITH_DECLARED_FALLBACK)


class Sync:
    def __init__(self, order: SyncOrder, ledger: Ledger, store: Store, conversion: int) -> None:
        """Outputs of a lower version of `conversion` are made again."""
        self.order, self.ledger, self.store, self._conversion = order, ledger, store, conversion
        self.asked, self._settings = read_options(order.options), order.settings
        self._roots = {source: root_of(source, several=len(order.sources) > 1) for source in order.sources}
        place, overwrite = open_place(order.output), order.leave.overwrite
        self.destination = Destination(place, store, self.asked.pages, order.form, overwrite=overwrite)
        self.manifest = Manifest(place, overwrite=overwrite)
        self.unreported = ledger.unreported.exists()
        self.disk_is_full = False

    def earlier_rows(self) -> Iterator[ManifestRow]:
        """The manifest's, and one for each output that lacks a row and whose receipt names a file of these sources."""
        known: set[str] = set()
        for row in self.manifest.rows():
            known.add(stem_of(row.path, None))
            yield row
        prefixes = {source: prefix_of(source, several=len(self._roots) > 1) for source in self._roots}
        for name in set(stems_under(self.destination.place)) - known:
            receipt = record_at(self.destination.place, name).receipt
            for source, prefix in prefixes.items():
                label = f"{source.removesuffix('/')}/{name.removeprefix(prefix)}"
                if receipt and receipt.files and name.startswith(prefix) and receipt.files.origin == place_named(label):
                    yield self.row(SourceItem(label, name, label, root=source)).but(reason="not_started")

    def pending(self, item: SourceItem, job: str | None) -> None:
        before = {row.path: row for row in self.ledger.earlier(item.name)}
        own = before.pop(item.name, None)
        text = own and own.change != "removed" and own.text
        reason, scope = "processing_continues" if job else "not_started", "range" if self.asked.pages else "document"
        self.put(own, self.row(item).but(job=job, reason=reason, scope=scope, next=rows.AGAIN, text=text or None))
        for member in () if job else before.values():
            self.ledger.put(member)

    def deliver(self, item: SourceItem, result: Result) -> list[Written]:
        """Writes its outputs and its members'. Gives those that were written, the file's own last."""
        before = {row.path: row for row in self.ledger.earlier(item.name)}
        written: list[Written] = []
        try:
            if result.receipt.members or len(before) > 1:
                before |= {row.path: row for row in self.strays(item.name, before.values())}
            for each in self.destination.write_all(item.name, result, item.label):
                self._record(item, each, before.pop(each.name, None))
                written.append(each)
            for row in before.values():
                if shows_its_members(result.receipt) or row.change == "removed":
                    self.remove(row.but(next=None))
                else:
                    self.put(row, row)
        except (OSError, UnabridgedError) as error:
            self.disk_is_full |= isinstance(error, OSError) and is_full(error)
            why = (
                f"{error.filename} is in the way"
                if isinstance(error, FileExistsError)
                else getattr(error, "strerror", error)
            )
            step = f"Its output could not be written: {str(why).rstrip('.')}."
            row = self.row(item).but(job=result.receipt.ids.job, reason=OUTPUT_FAILED, next=step)
            self.put(before.get(item.name), row)
            return []
        return written

    def strays(self, name: str, known: Collection[ManifestRow]) -> list[ManifestRow]:
        """A container's members that have outputs and no row, as when a run died before it saved its manifest."""
        names = self.destination.members_here(name) - {self.destination.stem(row.path) for row in known}
        return [ManifestRow(path=each, container=name) for each in sorted(names) if not self.ledger.knows(each)]

    def remove(self, row: ManifestRow) -> None:
        """A row stays as `removed` for as long as its outputs do, and for one run in any case."""
        delete = self.order.leave.delete
        has_outputs = row.reason != "skipped" and self.destination.has_outputs(row.path)
        kept = self.destination.remove(row.path) if delete and has_outputs else ()
        if has_outputs or row.change != "removed" or self.unreported:
            self.ledger.put(rows.removed(row, deleted=delete or not has_outputs).but(kept=kept))
        else:
            self.ledger.drop(row.path)

    def carry(self, row: ManifestRow, *, listed: bool) -> None:
        """For a file that this run does not look at. Unless it is `listed`, the run's summary leaves it out."""
        change = "removed" if row.change == "removed" else rows.change_of(row, row, unreported=self.unreported)
        self.ledger.put(row.but(change=change), own=listed)

    def put(
        self, before: ManifestRow | None, row: ManifestRow, *, ended: bool = False, receipt: str | None = None
    ) -> None:
        change = rows.change_of(before, row, unreported=self.unreported)
        self.ledger.put(row if change == row.change else row.but(change=change))
        if ended:
            self.ledger.end(row.path, receipt)

    def row(self, item: SourceItem) -> ManifestRow:
        return self.placed(ManifestRow(path=item.name), item)

    def placed(self, row: ManifestRow, item: SourceItem) -> ManifestRow:
        origin, root = origin_of(item.label, self.order.output), self._roots[item.root]
        return row if (row.origin, row.root) == (origin, root) else row.but(origin=origin, root=root)

    def is_current(self, receipt: Receipt) -> bool:
        source = identity.digest_in(receipt.ids.source or "")
        if receipt.reviews and self.store.settlements(source).revised_since(receipt.times.finished):
            return False
        return not receipt.engines or (version_in(receipt.engines) or self._conversion) >= self._conversion

    def stamp(self, item: SourceItem, row: ManifestRow) -> str:
        """An incomplete outcome holds only until the code changes, a page is settled, or the store drops it."""
        settled = self._settled(row.job) if row.job and row.verdict in _MAY_BE_REVIEWED else 0
        settled = settled if row.verdict == Verdict.UNKNOWN else settled or 0
        outputs, code = self.destination.state(row.path, row.endings), self._build if row.reason else None
        return identity.digest_of(item.state, self._settings, outputs, self._conversion, code, settled)[:24]

    def _settled(self, job: str) -> int | None:
        """How many of its pages are settled. None if no more can be, since the store has lost its source."""
        source = (request := self.store.request(job)) and request.source
        held = source and self.store.sources.has(source.locked or source.digest)
        return self.store.settlements(source.digest).count() if source and held else None

    def _record(self, item: SourceItem, written: Written, before: ManifestRow | None) -> None:
        own = written.name == item.name
        row = (self.row(item) if own else ManifestRow(path=written.name, container=item.name)).with_outcome(written)
        if (receipt := written.receipt) is None:
            self.put(before, row)
            return
        row = row.but(stamp=self.stamp(item, row) if written.stands and self.is_current(receipt) else None)
        self.put(before, row, ended=True, receipt=None if written.stands else receipt.model_dump_json())

    @cached_property
    def _build(self) -> str:
        return build_id()
