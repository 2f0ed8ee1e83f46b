"""The activities that parse nothing, and so need no child."""

from temporalio import activity
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..contract.job.pacing import Pacing
from ..contract.job.tasks import Asker, Backlog, Lookup, Publish, Setup
from ..contract.page.ranges import LAST_NUMBER, PageSet
from ..contract.receipt.cache import may_serve
from ..contract.request import identity
from ..contract.request.plan import Inventory
from ..contract.request.request import Request
from ..store.blobs import Blobs, Corrupt
from ..store.pins import Pin
from ..store.settlements import revisions_in
from ..store.tenant import Store
from ..telemetry import metrics, traces
from ..telemetry.logs import event
from .backlog import OpenJobs
from .full_disk import no_retry_when_full


class ControlActivities:
    def __init__(self, client: Client, blobs: Blobs, inventory: Inventory, pacing: Pacing, children: int) -> None:
        self._client, self._blobs, self._pacing = client, blobs, pacing
        self._inventory, self._fingerprint = inventory, identity.fingerprint(inventory.versions)
        self._open_jobs = OpenJobs(client, children)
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
            open_jobs, job = self._open_jobs, activity.info().workflow_id
            return found.but(
                setup=found.setup.but(searchable=self._searchable),
                backlog=open_jobs.backlog(request.tenant, job) if open_jobs.is_recent else None,
            )

    def _look_up(self, request: Request) -> Lookup:
        store, fingerprint = Store(self._blobs, request.tenant), self._fingerprint
        setup = Setup(
            engines=self._inventory.versions,
            fingerprint=fingerprint,
            pacing=self._pacing,
            costs=store.costs(fingerprint).current(),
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
        if entry.result.revisions != revisions_in(store.settlements(request.source.digest).reviewed()):
            return Lookup(setup=setup, outcome="miss")
        sound = store.results.is_sound(entry.result.digest)
        return Lookup(setup=setup, outcome="hit" if sound else "corrupt", candidate=entry)

    @activity.defn(name=names.MEASURE_BACKLOG)
    async def measure_backlog(self, asker: Asker) -> Backlog:
        """From the jobs' own estimates. A task queue's figures show only each job's window of batches."""
        await self._open_jobs.refresh(asker.fingerprint)
        return self._open_jobs.backlog(asker.tenant, activity.info().workflow_id)

    @activity.defn(name=names.PUBLISH)
    def publish(self, task: Publish) -> None:
        store, receipt = Store(self._blobs, task.tenant), task.receipt
        with (
            traces.span(names.PUBLISH, task.trace, job=receipt.ids.job, verdict=receipt.verdict),
            no_retry_when_full(),
        ):
            if task.served:
                source, job = identity.digest_in(receipt.ids.source or ""), receipt.ids.job or ""
                store.release([Pin(task.tenant, source, job, operation) for operation in task.served])
            if task.key and task.entry:
                store.cache.publish(task.key, task.entry)
            if task.fingerprint and task.lessons and not task.repeated:
                store.save_costs(task.fingerprint, store.costs(task.fingerprint).current().learning(task.lessons))
            store.save_receipt(receipt)
        if not task.repeated:
            metrics.job_finished(task.tenant, receipt)
        event("job.finished", job=receipt.ids.job, verdict=receipt.verdict, cache=receipt.cache.lookup)
