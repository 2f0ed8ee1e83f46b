"""A feeder's activities: store the next files as the window reaches them, write what has ended, and list again."""

import asyncio
from collections.abc import Awaitable
from itertools import accumulate, takewhile

from temporalio import activity
from temporalio.exceptions import ApplicationError

from ...contract import names
from ...contract.errors import UnabridgedError
from ...contract.job.batch import WINDOW_BYTES, Collect, EndedJob, Fed, Feed, Ticket
from ...contract.receipt.batch import Tally
from ...contract.receipt.incomplete import IncompleteResult
from ...contract.receipt.stop import StopReason, storage_stop
from ...contract.request import identity
from ...telemetry.heartbeat import beating
from ...telemetry.logs import event, place_of
from ...worker.settings import WorkerSettings
from ..client import Client
from ..intake.intake import is_url
from ..journal import Journal
from ..outputs.manifest import NOT_OURS, OUTPUT_KEPT
from ..result import Result, stored_result
from ..tracing import submitted
from .ledger import Ledger
from .listing import SourceItem
from .order import SyncOrder
from .releasing import SourceRelease
from .survey import SyncSurvey
from .sync import OUTPUT_FAILED, Sync

_NOT_LISTED = "Its sources have changed in a way that needs a look. Run the command again to see how."


class Feeding:
    def __init__(self, order: SyncOrder, client: Client, ledger: Ledger, sync: Sync, journal: Journal) -> None:
        self._order, self._client, self._ledger, self._sync, self._journal = order, client, ledger, sync, journal
        self._staged: dict[int, str] = {}
        self._looks: dict[object, asyncio.Future[Fed]] = {}
        # A fleet's store is shared with others, and its workers tell in their receipts how many they are.
        local = client.connection.is_local and not is_url(order.store)
        self._sources = SourceRelease(client.store) if local else None
        self._children = WorkerSettings.from_environment().children

    @activity.defn(name=names.FEED)
    async def feed(self, task: Feed) -> Fed:
        return await _once(self._feed(task))

    @activity.defn(name=names.COLLECT)
    async def collect(self, task: Collect) -> Fed:
        return await _once(self._collect(task))

    @activity.defn(name=names.LOOK_AGAIN)
    async def look_again(self, _: Feed) -> Fed:
        """A repeated attempt gets the first one's answer, since that has replaced the list."""
        key = activity.info().workflow_run_id, activity.info().activity_id
        if key not in self._looks:
            self._looks[key] = asyncio.ensure_future(asyncio.to_thread(self._look_again))
        return await _once(asyncio.shield(self._looks[key]))

    async def release_sources(self) -> None:
        if self._sources:
            await self._sources.release(self._client.connection, self._staged.values())

    def _look_again(self) -> Fed:
        if self._ledger.may_close():
            manifest = self._sync.manifest
            # So that whoever waits for the batch finds its manifest as it ends.
            return Fed(cursor=0, problem=None if manifest.save(self._ledger.lines()) else NOT_OURS)
        self._ledger.asked_again.unlink(missing_ok=True)
        self._sync.unreported = True
        try:
            listed, length = SyncSurvey(self._sync, again=True).take()
        except UnabridgedError:
            return Fed(cursor=0, problem=_NOT_LISTED)
        return Fed(cursor=0, listed=listed, length=length)

    async def _feed(self, task: Feed) -> Fed:
        items = self._ledger.items(task.cursor, task.room)
        sizes = accumulate((item.size for item in items), initial=0)
        items = items[: len([*takewhile(lambda size: size < WINDOW_BYTES, sizes)])]
        staged = await asyncio.gather(*(self._stage(index, item) for index, item in enumerate(items, task.cursor)))
        return self._answer(task.cursor + len(items), [each for each in staged if isinstance(each, str)]).but(
            tickets=tuple(each for each in staged if isinstance(each, Ticket))
        )

    async def _stage(self, index: int, item: SourceItem) -> Ticket | str:
        """Or the outcome of a file that cannot be had."""
        order = self._order
        try:
            request = (await self._client.stage(item.source, **order.options)).request
        except IncompleteResult as stopped:
            return await asyncio.to_thread(self._deliver, item, Result(stopped.receipt))
        self._journal.record(order.journal_entry(job := identity.job_id(request), item))
        self._sync.pending(item, job)
        self._staged[index] = request.source.digest
        return Ticket(index=index, request=submitted(request))

    async def _collect(self, task: Collect) -> Fed:
        return self._answer(0, await asyncio.gather(*(asyncio.to_thread(self._ended, each) for each in task.ended)))

    def _ended(self, ended: EndedJob) -> str:
        (item,) = self._ledger.items(ended.index)
        outcome = self._deliver(item, stored_result(self._client.store, ended.receipt, self._sync.asked.password))
        self._staged.pop(ended.index, None)
        return outcome

    def _deliver(self, item: SourceItem, result: Result) -> str:
        written, stop = self._sync.deliver(item, result), result.receipt.stop
        self._sync.disk_is_full |= stop is not None and stop.reason == StopReason.STORAGE_FULL
        for receipt in (each.receipt for each in written if each.receipt and each.receipt.complete):
            if self._sources and receipt.ids.source:
                self._sources.delivered(identity.digest_in(receipt.ids.source))
        if any(each.withheld for each in written):
            return OUTPUT_KEPT
        return str(result.receipt.verdict) if written else OUTPUT_FAILED

    def _answer(self, cursor: int, outcomes: list[str]) -> Fed:
        problem = storage_stop(full=True).message if self._sync.disk_is_full else None
        return Fed(cursor=cursor, tally=Tally.of(outcomes), children=self._children, problem=problem)


async def _once(work: Awaitable[Fed]) -> Fed:
    """Temporal asks again if the feeder dies. An error of the feeder's own would only come again."""
    try:
        return await beating(work)
    except Exception as error:
        event("feeder.failed", error=place_of(error))
        raise ApplicationError("the feeder failed", type=type(error).__name__, non_retryable=True) from None
