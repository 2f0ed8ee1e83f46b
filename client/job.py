"""A handle on one job."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Callable
from datetime import timedelta

from ..contract.errors import StackError
from ..contract.job.callers import unknown
from ..contract.job.webhook import Subscription, Webhook
from ..contract.receipt.explain import Explanation, findings
from ..contract.receipt.receipt import Receipt
from ..store.tenant import Store
from .connection import UNREACHABLE, Connection
from .continuation import Resume, Silence, after_waiting, pause_between_looks, resume_delay
from .history import tasks_of
from .result import Result, stored_result
from .watch import Watch
from .webhooks import subscribe

OnProgress = Callable[[Receipt], object]

_PROGRESS_SECONDS = 1.0
_LIVENESS_SECONDS = 2.0
_CANCEL_TIMEOUT = timedelta(seconds=10)
_CANCEL_WAIT_SECONDS = 30.0


def warn_of_outage(job: str | None, problem: str | None) -> None:
    logging.getLogger("unabridged.client").warning("%s: %s", job, problem, extra={"problem": problem})


class Job:
    """From `Client.submit`, `Client.resume` or `Client.job`. Dropping it leaves the job running."""

    def __init__(
        self,
        connection: Connection,
        store: Store,
        known: Receipt,
        *,
        public_only: bool = False,
        password: str | None = None,
    ) -> None:
        self._connection, self._store, self._public_only, self._password = connection, store, public_only, password
        self._watch = Watch(connection, store, known)
        self._by_id = known.ids.operation is None
        self._settled = known if known.verdict else None

    @property
    def id(self) -> str | None:
        """None for a source that was stopped before any of it was stored."""
        return self._watch.last.ids.job

    async def receipt(self) -> Receipt:
        """The state now. It answers with no worker alive, and after Temporal has forgotten the run."""
        return self._settled or await self._unless_withdrawn(await self._watch.now())

    async def result(
        self, *, caller_budget: float | None = None, resume: Resume | None = None, on_progress: OnProgress | None = None
    ) -> Result:
        """Wait for the job. When the caller budget ends and the job provably goes on, wait again within `resume`."""
        policy, start, resumes = resume or Resume(), time.monotonic(), 0
        receipt = self._settled or await self._wait(_seconds(caller_budget), policy, on_progress)
        while (delay := resume_delay(receipt, policy, resumes=resumes, waited=time.monotonic() - start)) is not None:
            resumes += 1
            left = policy.total_wait_seconds - (time.monotonic() - start)
            # The watch stays on through the delay, so that a job which ends early is not kept from its caller.
            receipt = await self._wait(min(delay + _seconds(caller_budget), left), policy, on_progress)
        receipt = after_waiting(receipt, caller_budget, policy, resumes=resumes, waited=time.monotonic() - start)
        return await asyncio.to_thread(
            stored_result, self._store, await self._unless_withdrawn(receipt), self._password
        )

    async def explain(self) -> Explanation:
        """What changed the text and what to do about it, with the times of each batch."""
        receipt = await self.receipt()
        silent = receipt.continuation.server_state == "unknown"
        tasks = (
            []
            if silent
            else await tasks_of(self._connection.temporal, self.id or "", receipt.ids.run or self._watch.run)
        )
        return Explanation(findings=findings(receipt), receipt=receipt, tasks=tuple(tasks))

    async def notify(self, webhook: Webhook) -> str | None:
        """Have a worker post to it at the job's end. Gives the message's id, or None where no job was started."""
        request = await asyncio.to_thread(self._store.request, self.id) if self.id else None
        if self._settled or request is None or self.id is None:
            return None
        if self._watch.run is None:
            await self._watch.now()
        caller = request.caller.but(operation=self._watch.last.ids.operation or request.caller.operation)
        to = Subscription(
            tenant=request.tenant, subject=self.id, run=self._watch.run, request=request.but(caller=caller)
        )
        return await subscribe(self._connection, self._store, webhook, to, to.run, public_only=self._public_only)

    async def cancel(self) -> Receipt:
        """Cancel the whole job, for every caller, and give its receipt. Finished pages are kept."""
        if self._settled:
            return self._settled
        while True:
            with contextlib.suppress(*UNREACHABLE):
                await self._watch.handle.cancel(rpc_timeout=_CANCEL_TIMEOUT)
            receipt = await self._wait(_LIVENESS_SECONDS, Resume(outage_seconds=0), None)
            # The request is lost on a run that has just continued as new, so it is repeated until the job has it.
            if receipt.verdict is not None:
                return receipt
            if receipt.continuation.cancelled:
                return await self._wait(_CANCEL_WAIT_SECONDS, Resume(outage_seconds=0), None)

    async def _wait(self, seconds: float, policy: Resume, on_progress: OnProgress | None) -> Receipt:
        start, silence = time.monotonic(), Silence()
        deadline, least = start + seconds, _PROGRESS_SECONDS if on_progress else _LIVENESS_SECONDS
        closing = asyncio.create_task(self._watch.closed())
        try:
            while True:
                pause = pause_between_looks(least, time.monotonic() - start) if silence.seconds is None else least
                await asyncio.wait([closing], timeout=max(min(pause, deadline - time.monotonic()), 0))
                receipt = await self._first_answer(closing)
                if receipt.continuation.server_state == "closed":
                    return receipt
                if problem := self._connection.lack_of_room():
                    return unknown(receipt, problem)
                if on_progress:
                    on_progress(receipt)
                answered = receipt.continuation.state != "unknown"
                if not answered and silence.seconds is None:
                    warn_of_outage(self.id, receipt.continuation.problem)
                silence.note(answered=answered)
                if time.monotonic() >= deadline or silence.outlasts(policy.outage_seconds):
                    return receipt
                if not answered:
                    with contextlib.suppress(StackError):
                        await self._connection.revive()
        finally:
            closing.cancel()

    async def _first_answer(self, closing: "asyncio.Task[Receipt]") -> Receipt:
        if closing.done():
            return closing.result()
        asking = asyncio.create_task(self._watch.now())
        try:
            await asyncio.wait([closing, asking], return_when=asyncio.FIRST_COMPLETED)
            return (closing if closing.done() else asking).result()
        finally:
            asking.cancel()

    async def _unless_withdrawn(self, receipt: Receipt) -> Receipt:
        """A receipt is never rewritten, so a quarantine since it was given is looked up. A new one needs no look."""
        key, run = receipt.cache.key, receipt.ids.artifact_run
        if self._by_id and receipt.complete and key and run:
            with contextlib.suppress(OSError):
                if mark := await asyncio.to_thread(self._store.cache.quarantine_of, key, run):
                    return unknown(
                        receipt, f"Its result was quarantined on {mark.at:%Y-%m-%d}: {mark.reason}", "closed"
                    )
        return receipt


def _seconds(caller_budget: float | None) -> float:
    return math.inf if caller_budget is None else caller_budget
