"""Many documents, each a workflow of its own, in a sliding window."""

import asyncio
import contextlib
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ChildWorkflowError, FailureError, WorkflowAlreadyStartedError

from ..contract import names
from ..contract.job import callers, labels
from ..contract.job.batch import Attend, BatchNotice, BatchStart, Collect, EndedJob, Fed, Feed, Ticket
from ..contract.job.report import bare_receipt
from ..contract.job.state import Start
from ..contract.receipt.batch import BatchReceipt
from ..contract.receipt.receipt import Receipt
from ..contract.receipt.stop import StopReason
from ..contract.request import identity
from .bugs import bugs_fail_the_run
from .calls import ask, stop_for
from .child import attend, own_receipt, start_child
from .decisions.window import after_answer, after_looking, goes_on, looks_again, room_for, window_of
from .waiting import Waiter

_FEEDER_SILENCE, _LONGEST_FEEDING = timedelta(seconds=8), timedelta(days=7)
_FEEDER_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=0.2), maximum_interval=timedelta(seconds=5))
_LINGER_SECONDS, _CANCEL_SECONDS = 1.0, 20.0
_MOST_COLLECTED = 32
_LIST_FAILED = "Its list or its outputs could not be read or written. Check the store and the disk, and start it again."


@workflow.defn(name=names.BATCH_WORKFLOW)
class BatchWorkflow:
    @workflow.init
    def __init__(self, start: BatchStart) -> None:
        receipt = start.receipt.but(submitted=start.receipt.submitted or workflow.info().workflow_start_time)
        self._batch = start.but(receipt=receipt, open=())
        self._running: dict[int, Ticket] = {}
        self._starting: set[int] = set()
        self._ended: list[EndedJob] = []
        self._feeding = self._collecting = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._until = Waiter(self._note_cancel).until

    @workflow.run
    async def run(self, start: BatchStart) -> BatchReceipt:
        with bugs_fail_the_run():
            for ticket in start.open:
                self._open(ticket)
            keepers = [asyncio.create_task(keeper) for keeper in (self._keep_feeding(), self._keep_collecting())]
            ends = self._is_over, self._may_continue, lambda: self._batch.receipt.cancelled
            await self._until(lambda: any(end() for end in (*ends, *(keeper.done for keeper in keepers))))
            for keeper in filter(asyncio.Task[None].done, keepers):
                keeper.result()
            if self._batch.receipt.cancelled:
                await self._call_back()
            elif not self._is_over():
                workflow.continue_as_new(self._batch.but(open=tuple(self._running.values())))
            return await self._publish()

    @workflow.query(name=names.RECEIPT)
    def receipt(self) -> BatchReceipt:
        return self._batch.receipt.but(open=len(self._running))

    async def _keep_feeding(self) -> None:
        while True:
            await workflow.wait_condition(lambda: self._room() > 0 or (self._is_idle() and looks_again(self._batch)))
            batch, self._feeding = self._batch, True
            task = Feed(tenant=batch.tenant, batch=batch.receipt.batch, cursor=batch.cursor, room=self._room())
            fed = await self._exchange(names.LOOK_AGAIN if looks_again(batch) else names.FEED, task)
            if looks_again(batch):
                self._batch = after_looking(self._batch, fed)
            for ticket in () if self._batch.receipt.cancelled else fed.tickets:
                self._open(ticket)
            self._feeding = False

    async def _keep_collecting(self) -> None:
        """Several receipts go together, unless that would keep the first of them waiting."""

        def enough() -> bool:
            return 3 * len(self._ended) >= window_of(self._batch) or not self._running

        while True:
            await workflow.wait_condition(lambda: bool(self._ended))
            if not enough():
                with contextlib.suppress(TimeoutError):
                    await workflow.wait_condition(enough, timeout=_LINGER_SECONDS)
            ended, self._ended, self._collecting = self._ended[:_MOST_COLLECTED], self._ended[_MOST_COLLECTED:], True
            await self._exchange(
                names.COLLECT, Collect(tenant=self._batch.tenant, batch=self._batch.receipt.batch, ended=tuple(ended))
            )
            self._collecting = False

    async def _exchange(self, name: str, task: Feed | Collect) -> Fed:
        """A feeder that is away is waited for, since its command starts it again."""
        if self._batch.feeder is None:
            answer = ask(name, task, Fed)
        else:
            answer = workflow.start_activity(
                name,
                task,
                result_type=Fed,
                task_queue=self._batch.feeder,
                start_to_close_timeout=_LONGEST_FEEDING,
                heartbeat_timeout=_FEEDER_SILENCE,
                retry_policy=_FEEDER_RETRIES,
            )
        try:
            fed = await answer
        except ActivityError as error:
            full = (stop := stop_for(error)).reason == StopReason.STORAGE_FULL
            fed = Fed(cursor=0, problem=stop.message if full else _LIST_FAILED)
        self._batch = after_answer(self._batch, fed)
        workflow.set_current_details(labels.of_many(self.receipt()))
        return fed

    def _open(self, ticket: Ticket) -> None:
        self._running[ticket.index] = ticket
        self._tasks.add(task := asyncio.create_task(self._follow(ticket)))
        task.add_done_callback(self._tasks.discard)

    async def _follow(self, ticket: Ticket) -> None:
        try:
            receipt = await self._receipt_of(ticket)
        except (ChildWorkflowError, ActivityError):
            receipt = callers.terminated(bare_receipt(ticket.request))
        del self._running[ticket.index]
        self._ended.append(EndedJob(index=ticket.index, receipt=receipt))
        self._batch = self._batch.but(children=max(self._batch.children, receipt.estimate.children or 1))

    async def _receipt_of(self, ticket: Ticket) -> Receipt:
        if ticket.run is None:
            self._starting.add(ticket.index)
            try:
                child = await start_child(Start(request=ticket.request), names.BATCH_QUEUE)
            except WorkflowAlreadyStartedError:
                child = None
            finally:
                self._starting.remove(ticket.index)
            if child:
                self._running[ticket.index] = ticket.but(run=child.first_execution_run_id)
                return await own_receipt(child, ticket.request)
        return await attend(Attend(request=ticket.request, run=ticket.run))

    async def _call_back(self) -> None:
        """The jobs that it started are cancelled, and keep their finished pages. Those that it attached to go on."""
        await self._until(lambda: not self._starting)
        own = [identity.job_id(ticket.request) for ticket in self._running.values() if ticket.run]
        with contextlib.suppress(FailureError, asyncio.CancelledError):
            await asyncio.gather(
                *(workflow.get_external_workflow_handle(job).cancel() for job in own), return_exceptions=True
            )
        await self._until(
            lambda: not (any(each.run for each in self._running.values()) or self._ended or self._collecting),
            _CANCEL_SECONDS,
        )

    async def _publish(self) -> BatchReceipt:
        receipt = self._batch.receipt.but(state="finished", finished=workflow.now())
        storing = ask(names.PUBLISH_BATCH, BatchNotice(tenant=self._batch.tenant, receipt=receipt), None)
        await self._until(storing.done)
        with contextlib.suppress(ActivityError):
            storing.result()
        self._batch, self._running = self._batch.but(receipt=receipt), {}
        workflow.set_current_details(labels.of_many(receipt))
        workflow.upsert_memo({"summary": labels.of_many(receipt)})
        return receipt

    def _room(self) -> int:
        due = workflow.info().is_continue_as_new_suggested()
        return 0 if due else room_for(self._batch, self._running.values(), len(self._ended))

    def _is_quiet(self) -> bool:
        return not (self._feeding or self._collecting or self._ended or self._starting)

    def _is_idle(self) -> bool:
        return self._is_quiet() and not self._running

    def _is_over(self) -> bool:
        return self._is_idle() and not (goes_on(self._batch) or looks_again(self._batch))

    def _may_continue(self) -> bool:
        return self._is_quiet() and workflow.info().is_continue_as_new_suggested()

    def _note_cancel(self) -> None:
        self._batch = self._batch.but(receipt=self._batch.receipt.but(cancelled=True))
