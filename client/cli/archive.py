"""Many documents in one command: a few jobs open at a time, one bar, one manifest."""

import asyncio
import contextlib
from pathlib import Path

from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import ExitCode
from ...contract.request.identity import job_id
from ...contract.request.request import Source
from ...render.output.formats import Form
from ...store.blobs import is_full
from ...store.content import digest_of
from ...worker.settings import WorkerSettings
from ..client import Client
from ..intake.intake import media_type_of
from ..options import Options, read_options
from . import summary
from .deliver import Deadline
from .journal import Journal, JournalEntry
from .manifest import Manifest, ManifestRow
from .outputs import Outputs
from .progress import Bar
from .sources import Listing, SourceItem
from .terminal import emit_receipt, say

_JOBS_PER_CHILD = 4
_AGAIN = "Run the same command again."


class Archive:
    def __init__(
        self,
        client: Client,
        journal: Journal,
        folder: Path,
        options: Options,
        form: Form,
        deadline: Deadline,
        *,
        print_receipts: bool,
    ) -> None:
        self._client, self._journal, self._folder, self._form = client, journal, folder, form
        self._options, self._asked = options, read_options(options)
        self._deadline, self._print_receipts = deadline, print_receipts
        self._manifest = Manifest(folder)
        self._rows: dict[str, ManifestRow] = {}
        self._open: dict[str, str] = {}
        self._unchanged = 0
        self._futile = False
        # Until a receipt tells how many the workers have, they are taken to be this machine's.
        self._children = WorkerSettings.from_environment().children

    async def convert(self, listing: Listing) -> ExitCode:
        self._rows = {
            item.name: ManifestRow(path=item.name, reason="not_started", next=_AGAIN) for item in listing.items
        }
        for name in listing.unreadable:
            self._rows[name] = ManifestRow(
                path=name, reason="denied", next="You may not list this folder. Check its mode."
            )
        self._manifest.begin(
            [*self._rows.values(), *(ManifestRow(path=name, reason="skipped") for name in listing.skipped)]
        )
        try:
            with Bar("converting", len(listing.items)) as bar:
                async with asyncio.TaskGroup() as jobs:
                    await self._feed(listing.items, jobs, bar)
        except asyncio.CancelledError:
            self._say_how_to_return()
            raise
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            self._close()
        rows = sorted(self._rows.values(), key=lambda row: row.path)
        say(*summary.of_archive(rows, self._unchanged, listing.skipped), f"The manifest is {self._manifest.path}")
        reasons = {row.reason for row in rows} - {None}
        if self._deadline.left == 0 and reasons & {"processing_continues", "not_started"}:
            return ExitCode.RUNNING
        return ExitCode.FAILED if reasons else ExitCode.COMPLETE

    async def _feed(self, items: list[SourceItem], jobs: asyncio.TaskGroup, bar: Bar) -> None:
        under_way: set[asyncio.Task[None]] = set()
        for item in items:
            while len(under_way) >= _JOBS_PER_CHILD * self._children:
                _, under_way = await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
                if self._futile or self._deadline.left == 0:
                    return
            under_way.add(jobs.create_task(self._convert(item, bar)))

    async def _convert(self, item: SourceItem, bar: Bar) -> None:
        self._note(await self._one(item, bar))
        bar.file_done()

    async def _one(self, item: SourceItem, bar: Bar) -> ManifestRow:
        outputs = Outputs(self._folder, item.name, self._asked.pages, self._form)
        if receipt := await asyncio.to_thread(self._done_before, item, outputs):
            self._unchanged += 1
        else:
            job = await self._client.submit(item.source, resume=self._deadline.policy, **self._options)
            if job.id:
                self._journal.record(JournalEntry(job.id, item.name, item.label, self._folder, self._form))
                self._open[item.name] = job.id
            result = await self._deadline.result_of(job, bar.warn)
            self._open.pop(item.name, None)
            self._children = result.receipt.estimate.children or self._children
            # With the server gone or the disk full, each further file would only fail in its turn.
            state, stop = result.receipt.continuation, result.receipt.stop
            self._futile |= state.state == "unknown" and state.server_state != "closed"
            self._futile |= stop is not None and stop.reason == "storage_full"
            try:
                receipt, _ = await asyncio.to_thread(outputs.write, result)
            except OSError as error:
                self._futile |= is_full(error)
                step = f"Its output could not be written: {error.strerror}."
                return ManifestRow(path=item.name, job=job.id, reason="output_failed", next=step)
        if self._print_receipts:
            emit_receipt(receipt, one_line=True)
        return ManifestRow.of(item.name, receipt)

    def _done_before(self, item: SourceItem, outputs: Outputs) -> Receipt | None:
        """The file's bytes decide whether it has changed, not its date."""
        if not (item.found and isinstance(item.source, Path)) or self._asked.caller.refresh:
            return None
        with contextlib.suppress(OSError):
            if receipt := outputs.finished():
                path = item.source
                source = Source(digest=digest_of(path), media_type=media_type_of(path, path.suffix), size=0)
                if receipt.ids.job == job_id(self._asked.request(self._client.tenant, source)):
                    return receipt
        return None

    def _note(self, row: ManifestRow) -> None:
        self._rows[row.path] = row
        self._manifest.add(row)

    def _close(self) -> None:
        for name, job in self._open.items():
            self._note(ManifestRow(path=name, job=job, reason="processing_continues", next=_AGAIN))
        self._manifest.compact()

    def _say_how_to_return(self) -> None:
        say(f"Interrupted; {summary.count(len(self._open), 'open job')} will go on. To come back: {_AGAIN.lower()}")
        say(*(f"  To cancel {name}: unabridged cancel {job}" for name, job in self._open.items()))
