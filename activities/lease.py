"""One task's time with one child: the lease, the memory cap, the heartbeat and the cancel."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Generator
from contextlib import contextmanager
from typing import Any

from temporalio import activity

from ..contract import names
from ..contract.job.tasks import Ending, Outcome, Task
from ..contract.receipt.stop import Stopped, storage_stop
from ..store.blobs import is_full
from ..telemetry import metrics, traces
from ..telemetry.logs import event, place_of
from .child import Child
from .pool import Pool
from .wire import Message, Order

TICK_SECONDS = 0.2

# A child that has grown past this share of its cap is replaced between tasks, so that no page pays for another.
_RETIRING_SHARE = 0.6
_ENDINGS = {
    "done": Ending.DONE,
    "stopped": Ending.STOPPED,
    "crash": Ending.CRASH,
    "memory": Ending.MEMORY,
    "machine": Ending.KILLED,
    "store": Ending.LOST,
}


class Lease:
    def __init__(self, pool: Pool, task: Task) -> None:
        self._pool, self._task = pool, task
        self._child: Child | None = None
        self._last_child: Child | None = None
        """It has the document open, so a short job's next step goes to it."""
        self._start = 0.0
        self._cut_short: Ending | None = None
        self._memory = 0
        # Until a task says otherwise it counts as lost, which is what its last heartbeat means if the worker dies.
        self.outcome = Outcome(ending=Ending.LOST, claimed=activity.info().started_time)

    def note(self, **found: Any) -> None:
        self.outcome = self.outcome.but(**found)

    async def watch(self, work: Coroutine[Any, Any, None], **attributes: str) -> Outcome:
        """Run the activity's body, and account for it."""
        info, request = activity.info(), self._task.request
        waited = max(0.0, (info.started_time - info.current_attempt_scheduled_time).total_seconds())
        metrics.task_claimed(request.tenant, info.activity_type, waited)
        with self.span(info.activity_type, **attributes):
            traces.describe(queue_seconds=waited)
            return await self._watch(work)

    @contextmanager
    def span(self, name: str, **attributes: str) -> Generator[None]:
        with traces.span(name, self._task.request.caller.trace, job=activity.info().workflow_id, **attributes):
            yield
            traces.describe(
                ending=self.outcome.ending, seconds=self.outcome.seconds, lease_seconds=self._task.lease_seconds
            )

    async def _watch(self, work: Coroutine[Any, Any, None]) -> Outcome:
        """A cancel ends the child and not the body, which still saves what was finished."""
        body = asyncio.create_task(work)
        while not body.done():
            activity.heartbeat(self.outcome.but(ending=Ending.LOST))
            try:
                await asyncio.wait([body], timeout=TICK_SECONDS)
            except asyncio.CancelledError:
                why = activity.cancellation_details()
                self.cut_short(Ending.CANCELLED if why and why.cancel_requested else Ending.LOST)
            self._check()
        try:
            body.result()
        except Stopped as stopped:
            self.note(ending=Ending.STOPPED, stop=stopped.stop)
        except OSError as error:
            event("store.failed", logging.WARNING, error=place_of(error))
            full = is_full(error)
            self.note(ending=Ending.STOPPED if full else Ending.LOST, stop=storage_stop(full=True) if full else None)
        if self.outcome.ending is Ending.LOST:
            self.note(seconds=0.0)
        if self.outcome.ending is not Ending.DONE:
            event("task.ended", job=activity.info().workflow_id, ending=self.outcome.ending, error=self.outcome.crash)
        return self.outcome

    async def run(self, order: Order, on_message: Callable[[Message, bytes], None], *, fresh: bool = False) -> None:
        """The lease starts here, when a warm child has the order."""
        async with self._pool.child(fresh=fresh, preferred=self._last_child) as child:
            if self._cut_short:
                self.note(ending=self._cut_short)
                return
            self._child, self._last_child, self._start = child, child, time.monotonic()
            timer = asyncio.get_running_loop().call_later(
                (order.assemble or self._task).lease_seconds, self.cut_short, Ending.LEASE
            )
            try:
                child.send(order)
                while (reply := await child.receive())[0].kind not in _ENDINGS:
                    on_message(*reply)
            finally:
                timer.cancel()
                self._child = None
            last, ending = reply[0], _ENDINGS[reply[0].kind]
            if ending is Ending.KILLED and self._cut_short:
                ending = self._cut_short
            crash = last.error if ending is Ending.CRASH else None
            self.note(ending=ending, stop=last.stop, crash=crash, seconds=time.monotonic() - self._start)
            grown = self._memory > _RETIRING_SHARE * self._pool.settings.memory_bytes
            if grown or ending not in (Ending.DONE, Ending.STOPPED, Ending.LOST):
                child.kill()

    async def then_assemble(self, order: Order) -> None:
        """However this ends, the batch before it has ended well, and the job can still be assembled on its own."""
        converted, results = self.outcome, []
        job = activity.info().workflow_id
        self.note(seconds=0.0)
        try:
            with self.span(names.ASSEMBLE):
                await self.run(order, lambda message, _: results.append(message.result))
            if self.outcome.ending is not Ending.DONE:
                event("task.ended", job=job, ending=self.outcome.ending, error=self.outcome.crash)
        finally:
            self.outcome = converted.but(result=next(iter(results), None), assembly_seconds=self.outcome.seconds)

    def cut_short(self, ending: Ending) -> None:
        self._cut_short = self._cut_short or ending
        if self._child:
            self._child.kill()

    def _check(self) -> None:
        if self._child:
            self.note(seconds=time.monotonic() - self._start)
            self._memory = self._child.memory()
            if self._memory > self._pool.settings.memory_bytes:
                self.cut_short(Ending.MEMORY)
