"""A batch's activities, where its list is in the store."""

import asyncio
from itertools import islice

from temporalio import activity
from temporalio.client import Client, WorkflowContinuedAsNewError, WorkflowFailureError
from temporalio.common import Priority
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..contract.job import callers, labels
from ..contract.job.batch import Attend, BatchNotice, Collect, Fed, Feed, Ticket
from ..contract.job.report import bare_receipt
from ..contract.job.state import Start
from ..contract.receipt.batch import Tally
from ..contract.receipt.receipt import Receipt
from ..contract.request import identity
from ..contract.request.request import Request
from ..store.blobs import Blobs
from ..store.tenant import Store
from ..telemetry.heartbeat import beating
from ..telemetry.logs import event
from .full_disk import no_retry_when_full


class BatchActivities:
    def __init__(self, client: Client, blobs: Blobs, children: int) -> None:
        self._client, self._blobs, self._children = client, blobs, children

    @activity.defn(name=names.FEED)
    def feed(self, task: Feed) -> Fed:
        try:
            entries = list(islice(Store(self._blobs, task.tenant).batch(task.batch).entries(task.cursor), task.room))
        except FileNotFoundError:
            return Fed(cursor=task.cursor, problem="Its list is no longer in the store. Submit it again.")
        return Fed(
            cursor=task.cursor + task.room,
            tickets=tuple(Ticket(index=index, request=entry.request) for index, entry in entries if entry.request),
            tally=Tally.of(entry.stopped.verdict for _, entry in entries if entry.stopped),
            children=self._children,
        )

    @activity.defn(name=names.COLLECT)
    def collect(self, task: Collect) -> Fed:
        batch = Store(self._blobs, task.tenant).batch(task.batch)
        with no_retry_when_full():
            for ended in task.ended:
                batch.save_outcome(ended.index, ended.receipt)
        return Fed(cursor=0, tally=Tally.of(ended.receipt.verdict for ended in task.ended))

    @activity.defn(name=names.PUBLISH_BATCH)
    def publish_batch(self, notice: BatchNotice) -> None:
        receipt = notice.receipt
        with no_retry_when_full():
            Store(self._blobs, notice.tenant).batch(receipt.batch).save_receipt(receipt)
        event("batch.finished", batch=receipt.batch, total=receipt.total, complete=receipt.whole)

    @activity.defn(name=names.ATTEND)
    async def attend(self, task: Attend) -> Receipt:
        """A workflow cannot wait for a run that it did not start, so this waits for it, as any caller does."""
        request, (run, *_) = task.request, (*activity.info().heartbeat_details, task.run)
        if run is None:
            handle = await self._client.start_workflow(
                names.WORKFLOW,
                Start(request=request, short_path=True),
                id=identity.job_id(request),
                task_queue=names.CONTROL_QUEUE,
                start_signal=names.ATTACH,
                start_signal_args=[request.caller],
                static_summary=labels.of_request(request),
                priority=Priority(fairness_key=request.tenant),
            )
            run = handle.result_run_id
        return await beating(final_receipt(self._client, self._blobs, request, run), run)


async def final_receipt(client: Client, blobs: Blobs, request: Request, run: str | None) -> Receipt:
    """Waits for that run, and for each later one in which the job goes on for this caller."""
    job, operation, store = identity.job_id(request), request.caller.operation, Store(blobs, request.tenant)
    while True:
        try:
            handle = client.get_workflow_handle(job, run_id=run, result_type=Receipt)
            return callers.addressed(await handle.result(follow_runs=False), operation)
        except WorkflowContinuedAsNewError as continued:
            receipt = await asyncio.to_thread(store.receipt, job, run)
            if receipt and operation not in receipt.continuation.handed_on:
                return callers.addressed(receipt, operation)
            run = continued.new_execution_run_id
        except (WorkflowFailureError, RPCError) as error:
            if isinstance(error, RPCError) and error.status is not RPCStatusCode.NOT_FOUND:
                raise
            receipt = await asyncio.to_thread(store.receipt, job, run)
            return callers.addressed(receipt, operation) if receipt else callers.terminated(bare_receipt(request))
