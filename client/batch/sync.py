"""A run over an archive as a sync: what needs converting, and each file's outputs and rows."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...contract.errors import UnabridgedError, UsageError
from ...contract.receipt.batch import BatchReceipt, Tally
from ...contract.receipt.receipt import Receipt
from ...contract.request import identity
from ...contract.request.request import Source
from ...store.blobs import is_full
from ...store.content import digest_of
from ...store.tenant import Store
from ...worker.local.home import build_id
from ..intake.intake import is_url, media_type_of
from ..options import read_options
from ..result import Result
from . import changes
from .destination import Written
from .ledger import Ledger
from .listing import SourceItem, items_of
from .manifest import ManifestRow, rows_in
from .order import SyncOrder

OUTPUT_FAILED = "output_failed"
_DENIED = "You may not list this folder. Check its mode."


class Sync:
    def __init__(self, order: SyncOrder, ledger: Ledger, store: Store) -> None:
        self._order, self._ledger, self._store = order, ledger, store
        self._asked, self._settings = read_options(order.options), order.settings
        self._unreported = ledger.unreported.exists()
        self.destination = order.destination()
        self.disk_is_full = False

    def survey(self) -> tuple[BatchReceipt, int]:
        """Gives each file a row. Returns the receipt so far, and how many files are left in the list to convert."""
        order, ledger, length = self._order, self._ledger, 0
        tally: dict[str, int] = {}
        with ledger.together():
            ledger.begin(row for row in rows_in(self.destination.manifest_lines()) if changes.stays_inside(row.path))
            for item in items_of(order.sources, order.output, self._asked.profile.plugins):
                if ledger.has(item.name):
                    raise UsageError(
                        f"two sources would both be written as {item.name}; convert them to different folders"
                    )
                if (row := self._without_converting(item)) is None:
                    self.pending(item, None)
                    ledger.add_item(length, item)
                    length += 1
                elif row.reason != "skipped":
                    tally[outcome] = tally.get(outcome := str(row.verdict or row.reason), 0) + 1
            for row in ledger.unlisted():
                if self._has_gone(row):
                    self._remove(ledger.earlier(row.path))
                elif row.origin and self._is_within_reach(row.origin):
                    # It is in a folder that cannot be listed just now.
                    for each in ledger.earlier(row.path):
                        ledger.put(each.but(change="unchanged"))
        done = Tally(verdicts=tally).done
        return BatchReceipt(
            batch=order.batch, total=done + length, verdicts=tally, unchanged=done - tally.get("denied", 0)
        ), length

    def pending(self, item: SourceItem, job: str | None) -> None:
        before = {row.path: row for row in self._ledger.earlier(item.name)}
        own = before.pop(item.name, None)
        text = own and own.change != "removed" and own.text
        reason, scope = "processing_continues" if job else "not_started", "range" if self._asked.pages else "document"
        row = self._row(item).but(job=job, reason=reason, scope=scope, next=changes.AGAIN, text=text or None)
        self._put(own, row)
        for member in () if job else before.values():
            self._ledger.put(member)

    def deliver(self, item: SourceItem, result: Result) -> list[Written]:
        """Writes its outputs and its members'. Gives those that were written, the file's own last."""
        before = {row.path: row for row in self._ledger.earlier(item.name)}
        written: list[Written] = []
        try:
            for each in self.destination.write_all(item.name, result):
                self._record(item, each, before.pop(each.name, None))
                written.append(each)
            # A container that could not be opened, as when it is half copied, has not shown that any member has gone.
            opened = result.receipt.members or result.receipt.complete
            for row in before.values():
                if opened or row.change == "removed":
                    self._remove([row])
                else:
                    self._put(row, row)
        except (OSError, UnabridgedError) as error:
            self.disk_is_full |= isinstance(error, OSError) and is_full(error)
            step = f"Its output could not be written: {getattr(error, 'strerror', error)}."
            row = self._row(item).but(job=result.receipt.ids.job, reason=OUTPUT_FAILED, next=step)
            self._put(before.get(item.name), row)
            return []
        return written

    def _record(self, item: SourceItem, written: Written, before: ManifestRow | None) -> None:
        own = written.name == item.name
        row = self._row(item) if own else ManifestRow(path=written.name, container=item.name)
        if (receipt := written.receipt) is None:
            self._put(before, row.but(reason="skipped"))
            return
        row = row.with_outcome(receipt)
        standing = receipt if receipt.output else self.destination.receipt(written.name)
        text = standing.output.sha256 if standing and standing.output else None
        row = row.but(text=text, stamp=self._stamp(item, row) if standing == receipt else None)
        self._put(before, row, ended=True, receipt=None if standing == receipt else receipt.model_dump_json())

    def _without_converting(self, item: SourceItem) -> ManifestRow | None:
        before = {row.path: row for row in self._ledger.earlier(item.name)}
        own = before.get(item.name)
        if item.kind != "document":
            row = self._row(item).but(reason=item.kind, next=_DENIED if item.kind == "denied" else None)
            return self._put(own, row)
        if self._asked.caller.refresh or item.state is None:
            return None
        current = [row for row in before.values() if row.change != "removed"]
        if own in current and all(self._stands(item, row) for row in current):
            rows = {row.path: self._put(row, row, ended=row.reason != "skipped") for row in current}
            self._remove(row for row in before.values() if row.change == "removed")
            return rows[item.name]
        if receipt := self._same_bytes(item):
            row = self._row(item).with_outcome(receipt)
            return self._put(own or row, row.but(stamp=self._stamp(item, row)), ended=True)
        return None

    def _stands(self, item: SourceItem, row: ManifestRow) -> bool:
        if row.reason == "skipped":
            return row.container is not None
        recurs = changes.would_recur(row, password=bool(self._asked.password), vision=bool(self._asked.profile.vision))
        return recurs and row.stamp == self._stamp(item, row)

    def _same_bytes(self, item: SourceItem) -> Receipt | None:
        """For a file that was touched or copied, the bytes decide."""
        with suppress(OSError):
            if not is_url(item.source) and (receipt := self.destination.finished(item.name)) and not receipt.members:
                path = Path(item.source)
                source = Source(digest=digest_of(path), media_type=media_type_of(path, path.suffix), size=0)
                if receipt.ids.job == identity.job_id(self._asked.request(self._store.tenant, source)):
                    return receipt
        return None

    def _stamp(self, item: SourceItem, row: ManifestRow) -> str:
        """An outcome that is not complete holds only until the code changes, or one of its pages is settled."""
        request = self._store.request(row.job) if row.job and row.reason == "doubtful_pages" else None
        settled = self._store.settlements(request.source.digest).count() if request else 0
        code = self._build if row.reason else None
        return identity.digest_of(item.state, self._settings, self.destination.state(row.path), code, settled)[:24]

    @cached_property
    def _build(self) -> str:
        return build_id()

    def _row(self, item: SourceItem) -> ManifestRow:
        local = not (is_url(item.label) or is_url(self._order.output))
        return ManifestRow(
            path=item.name, origin=os.path.relpath(item.label, self._order.output) if local else item.label
        )

    def _put(
        self, before: ManifestRow | None, row: ManifestRow, *, ended: bool = False, receipt: str | None = None
    ) -> ManifestRow:
        row = row.but(change=changes.change_of(before, row, unreported=self._unreported))
        self._ledger.put(row, ended=ended, receipt=receipt)
        return row

    def _absolute(self, origin: str) -> str:
        return origin if is_url(origin) else os.path.normpath(Path(self._order.output, origin))

    def _is_within_reach(self, origin: str) -> bool:
        return any(f"{self._absolute(origin)}/".startswith(f"{source.rstrip('/')}/") for source in self._order.sources)

    def _has_gone(self, row: ManifestRow) -> bool:
        """A file that this command was merely not given has not, and neither has one that cannot be looked for."""
        if row.origin is None or is_url(row.origin):
            return row.origin is None or (row.origin.startswith("s3://") and self._is_within_reach(row.origin))
        try:
            os.lstat(self._absolute(row.origin))
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False
        return False

    def _remove(self, rows: Iterable[ManifestRow]) -> None:
        """A row stays as `removed` for as long as its outputs do, and for one run in any case."""
        for row in rows:
            has_outputs = row.reason not in ("skipped", "denied") and self.destination.state(row.path)[0] is not None
            if self._order.delete and has_outputs:
                self.destination.remove(row.path)
            if has_outputs or row.change != "removed" or self._unreported:
                self._ledger.put(changes.removed(row, deleted=self._order.delete or not has_outputs))
