"""A handle on one batch."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from datetime import timedelta

from temporalio.client import WorkflowFailureError, WorkflowHandle, WorkflowQueryFailedError
from temporalio.common import Priority, WorkflowIDConflictPolicy

from ...contract import names
from ...contract.errors import StackError, UnabridgedError
from ...contract.job.batch import BatchStart
from ...contract.job.webhook import Subscription, Webhook
from ...contract.receipt.batch import BatchReceipt
from ..connection import UNREACHABLE, receipt_by_query
from ..continuation import Resume, Silence
from ..result import Result, results_of
from ..webhooks import NOT_SUBSCRIBED, subscribe
from .submitter import Submitter

_QUERY_TIMEOUT, _SERVER_TIMEOUT = timedelta(seconds=8), timedelta(seconds=10)
_LOOK_SECONDS, _CANCEL_SECONDS = 2.0, 40.0


class Batch:
    """From `Client.submit_batch` or `Client.batch`. Dropping it leaves the batch running."""

    def __init__(self, client: Submitter, batch: str) -> None:
        self._client, self._stored, self.id = client, client.store.batch(batch), batch
        self._last: BatchReceipt | None = None

    async def receipt(self) -> BatchReceipt:
        """The state now. It answers with no worker alive, and after Temporal has forgotten the batch."""
        try:
            if not await self._client.connection.is_open(self.id):
                return await self._final()
            self._last = found = await receipt_by_query(self._handle, BatchReceipt, _QUERY_TIMEOUT)
        except (*UNREACHABLE, WorkflowQueryFailedError) as error:
            with contextlib.suppress(*UNREACHABLE):
                if isinstance(error, UNREACHABLE) and await self._client.connection.pulses[names.BATCH_QUEUE].beats():
                    return (await self._last_known()).but(state="running")
            return await self._unknown("Temporal or its workers do not answer.")
        return found

    async def wait(self, *, caller_budget: float | None = None) -> BatchReceipt:
        """Until it ends, the budget does, or Temporal has been away for too long."""
        clock = asyncio.get_running_loop().time
        closing, start = asyncio.create_task(self.closed()), clock()
        silence = Silence()
        try:
            while True:
                left = _LOOK_SECONDS if caller_budget is None else start + caller_budget - clock()
                if (await asyncio.wait([closing], timeout=max(min(left, _LOOK_SECONDS), 0)))[0]:
                    return closing.result()
                if problem := self._client.connection.lack_of_room():
                    return await self._unknown(problem)
                silence.note(answered=await self._client.connection.answers())
                if silence.seconds is not None:
                    with contextlib.suppress(StackError):
                        await self._client.connection.revive()
                if left <= 0 or silence.outlasts(Resume().outage_seconds):
                    return await self.receipt()
        finally:
            closing.cancel()

    async def results(self) -> AsyncIterator[Result]:
        """Waits for the end, and gives each document's result in the order of the list, one at a time."""
        await self.wait()
        results = results_of(self._client.store, self.id)
        try:
            while result := await asyncio.to_thread(next, results, None):
                yield result
        except FileNotFoundError:
            raise UnabridgedError("The batch has no list in the store: it wrote outputs, or was pruned.") from None

    async def cancel(self) -> BatchReceipt:
        """No more documents are started, and those that it started are cancelled. Finished pages are kept."""
        # The request is lost on a run that has just continued as new, so it is repeated until the batch has it.
        while (receipt := await self.receipt()).state == "running" and not receipt.cancelled:
            with contextlib.suppress(*UNREACHABLE):
                await self._handle.cancel(rpc_timeout=_SERVER_TIMEOUT)
        if receipt.state == "unknown":
            with contextlib.suppress(*UNREACHABLE):
                await self._handle.cancel(rpc_timeout=_SERVER_TIMEOUT)
        return await self.wait(caller_budget=_CANCEL_SECONDS) if receipt.state == "running" else receipt

    async def notify(self, webhook: Webhook) -> str:
        """Have a worker post to it at the batch's end. Gives the message's id."""
        client = self._client
        try:
            run = await client.connection.open_run(self.id)
        except UNREACHABLE:
            raise StackError(NOT_SUBSCRIBED) from None
        occasion = run.raw_info.first_run_id if run else str((await self._final()).finished)
        to = Subscription(tenant=client.tenant, subject=self.id, run=run.run_id if run else None)
        return await subscribe(client.connection, client.store, webhook, to, occasion, public_only=client.public_only)

    async def closed(self) -> BatchReceipt:
        """Wait, through any outage, for the final receipt."""
        while True:
            with contextlib.suppress(*UNREACHABLE):
                with contextlib.suppress(WorkflowFailureError):
                    if await self._client.connection.is_open(self.id):
                        return await self._handle.result()
                return await self._final()
            await asyncio.sleep(0.5)

    @property
    def _handle(self) -> WorkflowHandle[None, BatchReceipt]:
        return self._client.connection.temporal.get_workflow_handle(self.id, result_type=BatchReceipt)

    async def _final(self) -> BatchReceipt:
        stored = await asyncio.to_thread(self._stored.receipt)
        return (stored if stored and stored.state == "finished" else await self._last_known()).once_closed()

    async def _last_known(self) -> BatchReceipt:
        return self._last or await asyncio.to_thread(self._stored.receipt) or BatchReceipt(batch=self.id)

    async def _unknown(self, problem: str) -> BatchReceipt:
        return (await self._last_known()).but(state="unknown", problem=problem)


async def start_batch(client: Submitter, start: BatchStart, if_open: WorkflowIDConflictPolicy) -> None:
    receipt = start.receipt
    await asyncio.to_thread(client.store.batch(receipt.batch).save_receipt, receipt)
    await client.connection.revive(even_if_stopped=True)
    try:
        await client.connection.temporal.start_workflow(
            names.BATCH_WORKFLOW,
            start,
            id=receipt.batch,
            task_queue=names.BATCH_QUEUE,
            id_conflict_policy=if_open,
            static_summary=f"{receipt.total:,} documents",
            priority=Priority(fairness_key=start.tenant),
            rpc_timeout=_SERVER_TIMEOUT,
        )
    except UNREACHABLE:
        raise StackError(
            "Temporal did not confirm the batch. Submit it again: that attaches, if it has begun."
        ) from None
