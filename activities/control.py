"""The activities that parse nothing, and so need no child."""

import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from temporalio import activity
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..contract.job.admission import backlog_for
from ..contract.job.pacing import Pacing
from ..contract.job.tasks import Asker, Backlog, Lookup, Publish, Setup
from ..contract.page.ranges import LAST_NUMBER, PageSet
from ..contract.receipt.cache import may_serve
from ..contract.receipt.receipt import Standing
from ..contract.receipt.stop import StopReason
from ..contract.request import identity
from ..contract.request.plan import Inventory
from ..contract.request.request import Request
from ..store.blobs import Blobs, Corrupt, is_full
from ..store.tenant import Store
from ..telemetry import metrics, traces
from ..telemetry.logs import event

# Temporal lists a stopped worker for five minutes. A live one polls at least once a minute unless it is busy.
_POLLER_LIFE = timedelta(seconds=90)
_LONG_LIST = 20
_RECENT_SECONDS = 2.0


class ControlActivities:
    def __init__(self, client: Client, blobs: Blobs, inventory: Inventory, pacing: Pacing, children: int) -> None:
        self._client, self._blobs, self._pacing, self._children = client, blobs, pacing, children
        self._inventory, self._fingerprint = inventory, identity.fingerprint(inventory.versions)
        self._open_jobs: dict[str, Standing] = {}
        self._listed, self._fleet = 0.0, 0
        self._searchable = False

    async def check_search_attributes(self) -> None:
        """By a query, which unlike the operator service needs no administrator's rights."""
        query = " AND ".join(f"{name} = ''" for name in names.SEARCH_ATTRIBUTES)
        try:
            await self._client.count_workflows(query)
            self._searchable = True
        except RPCError as error:
            self._searchable &= error.status is not RPCStatusCode.INVALID_ARGUMENT

    @activity.defn(name=names.LOOK_UP)
    def look_up(self, request: Request) -> Lookup:
        with traces.span(names.LOOK_UP, request.caller.trace, job=activity.info().workflow_id):
            found = self._look_up(request)
            traces.describe(cache=found.outcome)
            recent = time.monotonic() - self._listed < _RECENT_SECONDS
            return found.but(
                setup=found.setup.but(searchable=self._searchable),
                backlog=self._backlog(request.tenant) if recent else None,
            )

    def _look_up(self, request: Request) -> Lookup:
        store, fingerprint = Store(self._blobs, request.tenant), self._fingerprint
        setup = Setup(
            engines=self._inventory.versions,
            fingerprint=fingerprint,
            pacing=self._pacing,
            costs=store.costs(fingerprint),
            conversion_with_ocr=identity.conversion(request.profile, self._inventory, ocr_asked=True),
            conversion_without_ocr=identity.conversion(request.profile, self._inventory, ocr_asked=False),
        )
        if request.caller.refresh:
            return Lookup(setup=setup, outcome="bypassed")
        found = self._cached(store, request, setup)
        if found.outcome == "hit":
            return found
        checkpoints = store.checkpoints(request, fingerprint, epoch="")
        return found.but(checkpoints=checkpoints.select(request.pages or PageSet.span(1, LAST_NUMBER)).coverage)

    def _cached(self, store: Store, request: Request, setup: Setup) -> Lookup:
        """Only converting a source shows whether it needs OCR, so its entry may be under either key."""
        keys = (identity.cache_key(request, setup.conversion(ocr_asked=asked)) for asked in (False, True))
        try:
            entry = next(filter(None, map(store.cache.latest, keys)), None)
        except Corrupt:
            return Lookup(setup=setup, outcome="corrupt")
        if entry is None:
            return Lookup(setup=setup, outcome="miss")
        if not may_serve(entry, request.profile):
            return Lookup(setup=setup, outcome="quarantined" if entry.quarantine else "refused", candidate=entry)
        sound = store.results.is_sound(entry.result.digest)
        return Lookup(setup=setup, outcome="hit" if sound else "corrupt", candidate=entry)

    @activity.defn(name=names.MEASURE_BACKLOG)
    async def measure_backlog(self, asker: Asker) -> Backlog:
        """From the jobs' own estimates. A task queue's figures show only each job's window of batches."""
        # A job is better run on a stale figure than failed for the want of a fresh one.
        with suppress(RPCError):
            if len(self._open_jobs) < _LONG_LIST or time.monotonic() - self._listed > _RECENT_SECONDS:
                self._open_jobs = await self._list_open_jobs()
                self._fleet = await self._fleet_children(asker.fingerprint)
                self._listed = time.monotonic()
        return self._backlog(asker.tenant)

    def _backlog(self, tenant: str) -> Backlog:
        others = [standing for job, standing in self._open_jobs.items() if job != activity.info().workflow_id]
        return backlog_for(tenant, others, max(self._children, self._fleet))

    async def _list_open_jobs(self) -> dict[str, Standing]:
        open_jobs = {}
        async for execution in self._client.list_workflows(names.OPEN_JOBS):
            if standing := await execution.memo_value(names.STANDING, None, type_hint=Standing):
                open_jobs[execution.id] = standing
        return open_jobs

    async def _fleet_children(self, fingerprint: str) -> int:
        described = await self._client.workflow_service.describe_task_queue(
            DescribeTaskQueueRequest(
                namespace=self._client.namespace,
                task_queue=TaskQueue(name=names.conversion_queue(fingerprint)),
                task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
            )
        )
        since = datetime.now(UTC) - _POLLER_LIFE
        live = {poller.identity for poller in described.pollers if poller.last_access_time.ToDatetime(UTC) > since}
        return sum(map(names.children_of, live))

    @activity.defn(name=names.PUBLISH)
    def publish(self, task: Publish) -> None:
        store, receipt = Store(self._blobs, task.tenant), task.receipt
        with (
            traces.span(names.PUBLISH, task.trace, job=receipt.ids.job, verdict=receipt.verdict),
            _no_retry_when_full(),
        ):
            if task.key and task.entry:
                store.cache.publish(task.key, task.entry)
            if task.fingerprint and task.lessons and not task.repeated:
                store.save_costs(task.fingerprint, store.costs(task.fingerprint).learning(task.lessons))
            store.save_receipt(receipt)
        if not task.repeated:
            metrics.job_finished(task.tenant, receipt)
        event("job.finished", job=receipt.ids.job, verdict=receipt.verdict, cache=receipt.cache.lookup)


@contextmanager
def _no_retry_when_full() -> Generator[None]:
    try:
        yield
    except OSError as error:
        if is_full(error):
            raise ApplicationError("the disk is full", type=StopReason.STORAGE_FULL, non_retryable=True) from None
        raise
