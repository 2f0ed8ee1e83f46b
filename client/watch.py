"""Learn a job's state from whoever can still tell it: a worker, the server alone, or the store."""

import asyncio
import contextlib
from datetime import timedelta

from temporalio.api.enums.v1 import PendingActivityState
from temporalio.client import (
    WorkflowContinuedAsNewError,
    WorkflowExecutionDescription,
    WorkflowExecutionStatus,
    WorkflowFailureError,
    WorkflowHandle,
    WorkflowQueryFailedError,
)
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..contract.job.callers import addressed, going_on, terminated, unknown
from ..contract.receipt.receipt import Receipt, ServerState, Standing
from ..store.tenant import Store
from .connection import UNREACHABLE, Connection, receipt_by_query

# With no worker a query would hang for 30 s.
_QUERY_TIMEOUT = timedelta(seconds=4)
_SERVER_TIMEOUT = timedelta(seconds=3)


class Watch:
    """One caller's view of a job. It stays with the run that serves that caller."""

    def __init__(self, connection: Connection, store: Store, last: Receipt) -> None:
        self._connection, self._store, self.last = connection, store, last
        self._job, self._run, self._operation = last.ids.job or "", last.ids.run, last.ids.operation

    @property
    def run(self) -> str | None:
        return self._run

    @property
    def handle(self) -> WorkflowHandle[None, Receipt]:
        return self._connection.temporal.get_workflow_handle(self._job, run_id=self._run, result_type=Receipt)

    async def now(self) -> Receipt:
        try:
            receipt = None
            while receipt is None:
                described = await self.handle.describe(rpc_timeout=_SERVER_TIMEOUT)
                self._run = described.run_id
                running = described.status is WorkflowExecutionStatus.RUNNING
                receipt = await (self._ask_worker(described) if running else self._end_of_run())
        except UNREACHABLE as error:
            receipt = await self._from_store(forgotten=_not_found(error))
        return self._mine(receipt)

    async def closed(self) -> Receipt:
        """Wait, through any outage, for the final receipt."""
        while True:
            try:
                if self._run is None:
                    latest = await self.handle.describe(rpc_timeout=_SERVER_TIMEOUT)
                    self._run = self._run or latest.run_id
                if receipt := await self._end_of_run():
                    return self._mine(receipt)
            except UNREACHABLE as error:
                if _not_found(error):
                    return self._mine(await self._from_store(forgotten=True))
                await asyncio.sleep(0.5)

    async def _ask_worker(self, described: WorkflowExecutionDescription) -> Receipt | None:
        pending = described.raw_description.pending_activities
        claimed = any(task.state != PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED for task in pending)
        state: ServerState = "running" if claimed else "queued"
        try:
            receipt = await receipt_by_query(self.handle, Receipt, _QUERY_TIMEOUT)
        except (RPCError, WorkflowQueryFailedError) as error:
            last = self.last.but(ids=self.last.ids.but(run=self._run))
            if standing := await described.memo_value(names.STANDING, None, type_hint=Standing):
                done = max(last.pages.done, standing.pages_done)
                last = last.but(pages=last.pages.but(done=done, total=last.pages.total or standing.pages_total))
            pulse = self._connection.pulses.get(described.task_queue)
            if isinstance(error, RPCError) and pulse and await pulse.beats():
                return going_on(last, state)
            return unknown(last, "The job is open, but no worker answers for it.", state)
        if receipt.verdict is not None:
            return await self._end_of_run()
        if receipt.continuation.server_state == "scheduled":
            return receipt
        return receipt.but(continuation=receipt.continuation.but(server_state=state))

    async def _end_of_run(self) -> Receipt | None:
        """None if this caller's job goes on in a next run, to which the watch then moves."""
        run = self._run
        try:
            return await self.handle.result(follow_runs=False)
        except WorkflowContinuedAsNewError as continued:
            receipt = await self._stored(run)
            if receipt and self._operation not in receipt.continuation.handed_on:
                return receipt
            if self._run == run:
                self._run = continued.new_execution_run_id
            return None
        except WorkflowFailureError:
            return terminated(self.last)

    async def _from_store(self, *, forgotten: bool) -> Receipt:
        # While Temporal is merely silent, the job's latest receipt may be that of a run before the open one.
        receipt = await self._stored(self._run) if self._run or forgotten else None
        if receipt and self._operation not in receipt.continuation.handed_on:
            return receipt
        if forgotten:
            return unknown(self.last, "Temporal has no run of this job, and none left a receipt.", "closed")
        return unknown(self.last, "Temporal does not answer.")

    async def _stored(self, run: str | None) -> Receipt | None:
        with contextlib.suppress(OSError):
            return await asyncio.to_thread(self._store.receipt, self._job, run)
        return None

    def _mine(self, receipt: Receipt) -> Receipt:
        receipt = addressed(receipt, self._operation) if self._operation else receipt
        if receipt.continuation.state != "unknown":
            self.last = receipt
        return receipt


def _not_found(error: Exception) -> bool:
    return isinstance(error, RPCError) and error.status is RPCStatusCode.NOT_FOUND
