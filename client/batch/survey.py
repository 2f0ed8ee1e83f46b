"""The start of a sync: which files need converting, whose outputs stand, and which have gone."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from ...contract.errors import UnabridgedError, UsageError
from ...contract.receipt.batch import BatchReceipt
from ...contract.request import identity
from ...contract.request.request import Source
from ...store.content import digest_of
from ...store.links import places_of
from ..intake.intake import is_url, media_type_of
from ..journal import Journal
from ..outputs.destination import Written
from ..outputs.manifest import OUTPUT_KEPT, ManifestRow
from . import rows
from .departures import Departures
from .listing import SourceItem, is_absent, items_of
from .sync import Sync

_DENIED = "You may not list this folder. Check its mode."


class SyncSurvey:
    """With `again`, the run has been through its list once, and this one holds what has changed meanwhile."""

    def __init__(self, sync: Sync, *, again: bool = False) -> None:
        self._sync, self._again = sync, again
        self._order, self._ledger, self._destination = sync.order, sync.ledger, sync.destination
        self._departures = Departures(sync.order.sources, sync.order.output)
        self._journal = Journal(sync.order.home)

    def take(self) -> tuple[BatchReceipt, int]:
        """Gives each file a row. Returns the receipt so far, and how many files are left in the list to convert."""
        order, ledger = self._order, self._ledger
        absent = [source for source in order.sources if order.leave.delete and is_absent(source)]
        with closing(self._journal), ledger.together(), self._destination.place.surveyed():
            ledger.begin_again() if self._again else ledger.begin(self._sync.earlier_rows())
            tally, length = self._list(absent)
            self._follow_the_unlisted()
            refusal = self._departures.refusal(absent, deleting=order.leave.delete)
            if refusal and not order.leave.force_delete:
                raise UnabridgedError(refusal)
            for row in ledger.leaving():
                self._sync.remove(row)
        done = tally.total()
        return BatchReceipt(
            batch=order.batch, total=done + length, verdicts=tally, unchanged=done - tally["denied"]
        ), length

    def _list(self, absent: list[str]) -> tuple[Counter[str], int]:
        order, ledger, tally, length = self._order, self._ledger, Counter[str](), 0
        at_rest = None if order.at_rest is None else set(order.at_rest)
        for item in items_of(order.sources, order.output, self._sync.asked.profile.plugins):
            if item.root in absent:
                continue
            if ledger.has(item.name):
                raise UsageError(f"two sources would both be written as {item.name}; convert them to different folders")
            before = {row.path: row for row in ledger.earlier(item.name)}
            self._departures.listed(item, own := before.get(item.name))
            if _is_being_written(item, at_rest):
                for row in before.values():
                    self._sync.carry(row, listed=False)
                continue
            if self._was_a_document(item, own):
                continue  # It leaves as one that has gone does.
            if (outcome := self._without_converting(item, before)) is None:
                self._sync.pending(item, None)
                ledger.add_item(length, item)
                length += 1
            elif outcome != "skipped":
                tally[outcome] += 1
        return tally, length

    def _was_a_document(self, item: SourceItem, own: ManifestRow | None) -> bool:
        newly_skipped = item.kind == "skipped" and own is not None and own.reason != "skipped"
        return newly_skipped and self._destination.has_outputs(item.name)

    def _without_converting(self, item: SourceItem, before: dict[str, ManifestRow]) -> str | None:
        """Its outcome, if it has one already."""
        sync, own = self._sync, before.get(item.name)
        if item.kind != "document":
            sync.put(own, sync.row(item).but(reason=item.kind, next=_DENIED if item.kind == "denied" else None))
            return item.kind
        # A later look is at files, and leaves alone what has only just been fetched or refreshed.
        if not self._again and (sync.asked.caller.refresh or item.state is None):
            return None
        current = [row for row in before.values() if row.change != "removed"]
        if own and own in current and all(self._stands(item, row) for row in current):
            self._keep(item, own, before.values())
            return _outcome_of(own, current)
        if len(before) <= 1 and (written := self._same_bytes(item)):
            row = sync.row(item).with_outcome(written)
            self._note_path(item, row.job)
            sync.put(own or row, row.but(stamp=sync.stamp(item, row)), ended=self._is_news(row))
            return str(row.verdict)
        return None

    def _keep(self, item: SourceItem, own: ManifestRow, family: Iterable[ManifestRow]) -> None:
        """The rows of a file whose outputs stand, and of its members."""
        for row in family:
            if row.change == "removed":
                self._ledger.leave(row)
                continue
            placed = self._sync.placed(row, item) if row is own else row
            if placed is not row:
                self._note_path(item, row.job)
            self._sync.put(row, placed, ended=self._is_news(row))

    def _note_path(self, item: SourceItem, job: str | None) -> None:
        """As intake would have, so that `forget` finds the document by the path that it has now."""
        store, order = self._sync.store, self._order
        if job and (request := store.request(job)):
            for place in places_of(item.source):
                store.links.add(place, "version", request.source.digest)
            self._journal.record(order.journal_entry(job, item))

    def _is_news(self, row: ManifestRow) -> bool:
        return row.reason != "skipped" and not self._again

    def _stands(self, item: SourceItem, row: ManifestRow) -> bool:
        if row.reason == "skipped":
            return row.container is not None
        asked = self._sync.asked
        recurs = rows.would_recur(row, password=bool(asked.password), vision=bool(asked.profile.vision))
        return recurs and not (row.kept and self._order.leave.overwrite) and row.stamp == self._sync.stamp(item, row)

    def _same_bytes(self, item: SourceItem) -> Written | None:
        """For a file that was touched or copied, the bytes decide."""
        with suppress(OSError):
            written = None if is_url(item.source) else self._destination.finished(item.name)
            if written and (receipt := written.receipt) and not receipt.members and self._sync.is_current(receipt):
                path = Path(item.source)
                digest, media_type = digest_of(path), media_type_of(path, path.suffix)
                if digest == receipt.ids.locked:
                    digest, _, media_type = (receipt.ids.source or "").removeprefix("sha256:").partition(";")
                request = self._sync.asked.request(
                    self._order.tenant, Source(digest=digest, media_type=media_type, size=0)
                )
                return written if receipt.ids.job == identity.job_id(request) else None
        return None

    def _follow_the_unlisted(self) -> None:
        for row in self._ledger.unlisted():
            self._departures.unlisted(row)
        for row in self._ledger.unlisted():
            (fate, source), family = self._departures.fate_of(row), self._ledger.earlier(row.path)
            if fate in ("gone", "unread"):
                if len(family) > 1 or row.reason in rows.WITHOUT_OUTCOME:
                    family += self._sync.strays(row.path, family)
                if any(self._destination.has_outputs(each.path) for each in family):
                    self._departures.leaving(source)
                for each in (each for each in family if not rows.is_folder_row(each)):
                    self._ledger.leave(each.but(next=rows.UNREAD if fate == "unread" else None))
            else:
                for each in family:
                    if each.reason in rows.WITHOUT_OUTCOME or self._destination.has_outputs(each.path):
                        self._sync.carry(each, listed=fate == "denied")


def _is_being_written(item: SourceItem, at_rest: set[str] | None) -> bool:
    """Only a watch knows which files are at rest."""
    return at_rest is not None and item.kind == "document" and bool(item.state) and item.state not in at_rest


def _outcome_of(own: ManifestRow, family: Iterable[ManifestRow]) -> str:
    return OUTPUT_KEPT if any(row.reason == OUTPUT_KEPT for row in family) else str(own.verdict or own.reason)
