"""One document, from request to receipt."""

import asyncio
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ActivityError, WorkflowAlreadyStartedError

from ..contract import names
from ..contract.job import callers, labels, report
from ..contract.job.admission import admit, rough_backlog_will_do
from ..contract.job.batch import BatchStart
from ..contract.job.short import SHORT_JOB_BYTES, SHORT_JOB_LEASES
from ..contract.job.state import JobState, Start
from ..contract.job.tasks import Asker, Backlog, Convert, Ending, Inspect, Lookup, Outcome, PageBatch
from ..contract.page.records import PageState
from ..contract.receipt.batch import MemberLines
from ..contract.receipt.receipt import Receipt, Stage, Timeout
from ..contract.request.request import Caller
from . import display
from .bugs import bugs_fail_the_run
from .calls import Sent, ask, ask_here, ask_vision, send, stop_for
from .child import run_members
from .decisions import members, progress
from .decisions.assembly import assembly_after, assembly_is_heavy, assembly_task
from .decisions.batches import halted, next_batch, pause_after_losses, task_fields
from .decisions.inspection import inspection_lease, may_finish
from .waiting import Waiter

_STANDING_SECONDS = 3.0
_INSTANT_SECONDS = 0.25
_RECHECK_SECONDS = (2.0, 60.0)
_VISION_WINDOW = 32
_NO_VISION = "the vision model was busy, failing or silent, or no worker has its endpoint"
_UNCLAIMED = (Ending.QUEUE, Ending.LOST, Ending.CANCELLED)


@workflow.defn(name=names.WORKFLOW)
class DocumentWorkflow:
    @workflow.init
    def __init__(self, start: Start) -> None:
        info = workflow.info()
        self._run = info.run_id
        self._job = start.carried or JobState.new(start.request, info.run_id, info.workflow_start_time)
        self._new_engines = False
        self._closed = False
        self._estimate_only = start.estimate_only
        self._delivering = False
        self._standing_at: float | None = None
        self._known_backlog: Backlog | None = None
        self._short_path = start.short_path
        self._until = Waiter(self._note_cancel).until
        for caller in start.attached:
            self.attach(caller)

    @workflow.run
    async def run(self, start: Start) -> Receipt:
        with bugs_fail_the_run():
            return await self._process(start)

    async def _process(self, start: Start) -> Receipt:
        if self._job.setup is None:
            await self._look_up()
        if self._has_work():
            await self._inspect()
        if start.estimate_only:
            return report.estimate_receipt(self._job, await self._backlog(), workflow.now())
        if self._has_work() and self._job.stage != "convert":
            await self._admit()
        # Assembly sends the job back to conversion if it finds checkpoints gone.
        while True:
            if self._has_work():
                await self._convert()
            await self._assemble()
            if self._job.stage != "convert":
                await self._consult_vision()
            if self._job.stage != "convert":
                break
        if self._job.holds_members:
            await self._convert_members()
        receipt = await self._publish()
        if receipt.verdict and (unserved := callers.unserved(self._job, receipt.verdict)):
            following = callers.next_start(self._job, unserved)
            workflow.continue_as_new(
                following, memo=display.memo_of(JobState.new(following.request, "", workflow.now()))
            )
        return receipt

    @workflow.signal(name=names.ATTACH)
    def attach(self, caller: Caller) -> None:
        with bugs_fail_the_run():
            self._job = callers.attach(self._job, caller)

    @workflow.signal(name=names.ENGINES_CHANGED)
    def engines_changed(self, fingerprint: str) -> None:
        """Every worker now has these engines, so no other queue will be served."""
        self._new_engines = self._job.setup is not None and self._job.setup.fingerprint != fingerprint

    @workflow.query(name=names.RECEIPT)
    def receipt(self) -> Receipt:
        return report.receipt_of(self._job if self._closed else self._job.but(finished=None), self._run)

    async def _look_up(self) -> None:
        if found := await self._ask(names.LOOK_UP, self._job.request, Lookup):
            self._job = progress.after_lookup(self._job, found)
            self._known_backlog = found.backlog

    async def _inspect(self) -> None:
        failures: list[Outcome] = []
        while not halted(self._job) and not self._job.surveyed:
            self._enter("inspect")
            job, pacing = self._job, self._job.ready.pacing
            lease = inspection_lease(job, failures)
            if lease is None:
                break
            task = Inspect(**task_fields(job, lease), surveyed=job.survey.pages, count=pacing.inspection_pages)
            if finishing := self._short_path and may_finish(job):
                whole = task.but(finishing=job.ready.but(engines={}))
                sent = send(job, names.INSPECT, whole, "and convert, if short", heavy=True, leases=SHORT_JOB_LEASES)
            else:
                sent = send(job, names.INSPECT, task, heavy=False)
            outcome = await self._alone(sent)
            self._job = progress.after_inspection(self._job, outcome, task.count, failures)
            if finishing:
                self._job = progress.after_finishing(self._job, outcome)
            if outcome.shape is None and outcome.ending not in _UNCLAIMED:
                failures.append(outcome)
            self._continue_if_due()
        if not self._job.surveyed or (halted(self._job) and not self._job.result):
            self._job = progress.giving_up(self._job).but(stage="assemble")
        elif self._job.estimate is None:
            self._job = self._job.but(estimate=self._job.seconds_for(self._job.pending))

    async def _admit(self) -> None:
        self._enter("admit")
        while not halted(self._job):
            backlog = await self._backlog()
            decision = admit(self._job, backlog, workflow.now())
            start_at = decision.start_at and (self._job.scheduled_for or decision.start_at)
            self._job = self._job.but(
                children=backlog.children,
                stop=self._job.stop or decision.refusal,
                scheduled_for=self._job.scheduled_for or start_at,
            )
            since = workflow.now()
            if start_at is None or start_at <= since:
                return
            # The backlog may drain early, so it is measured again on the way.
            pause = (start_at - since).total_seconds()
            await self._until(self._interrupted, min(pause, max(_RECHECK_SECONDS[0], pause / 20), _RECHECK_SECONDS[1]))
            self._job = self._job.but(timeline=self._job.timeline.noting(since, None, workflow.now()))
            self._continue_if_due()

    async def _convert(self) -> None:
        self._enter("convert")
        out: list[tuple[Sent, PageBatch]] = []
        while True:
            while not self._due() and (batch := next_batch(self._job, [batch for _, batch in out])):
                out.append((self._send_batch(batch), batch))
            self._show_standing()
            if not out:
                break
            await self._first_of([sent for sent, _ in out])
            for sent, batch in [pair for pair in out if pair[0].handle.done()]:
                out.remove((sent, batch))
                outcome = self._settle(sent)
                self._job = progress.after_batch(self._job, batch, outcome)
            await self._back_off()
        self._continue_if_due()
        if self._job.pending:
            self._job = progress.giving_up(self._job)

    def _send_batch(self, batch: PageBatch) -> Sent:
        job = self._job.but(longest_lease=max(self._job.longest_lease or 0.0, batch.lease_seconds))
        self._job = job.but(degrading=job.degrading or batch.quick)
        task = Convert(
            **task_fields(job, batch.lease_seconds),
            batch=batch,
            checkpoint_seconds=job.ready.pacing.checkpoint_seconds,
            assembly=assembly_after(job, batch),
        )
        return send(job, names.CONVERT, task, labels.of_batch(job, batch), heavy=True)

    async def _assemble(self) -> None:
        """Whatever was finished is joined, after a cancel or a timeout too."""
        self._enter("assemble")
        failures, heavy = 0, self._job.setup is not None and assembly_is_heavy(self._job)
        self._job = self._job.but(starved=False, losses=0)
        while task := assembly_task(self._job, failures):
            # A cancel calls a heavy assembly back, so that it does not wait among other jobs' batches.
            self._delivering = not heavy
            outcome = await self._alone(send(self._job, names.ASSEMBLE, task, heavy=heavy))
            self._delivering = False
            failures += outcome.ending not in _UNCLAIMED
            self._job = progress.after_assembly(self._job, outcome, failures)
            if self._new_engines and not self._job.result:
                self._continue_if_due()
                return
            if heavy and (self._job.starved or self._job.cancelled):
                heavy, self._job = False, self._job.but(starved=False)
        if self._job.starved:
            self._job = self._job.but(timeout=self._job.timeout or Timeout(source="queue", stage="assemble"))

    async def _consult_vision(self) -> None:
        """The answers go to the store, where assembly finds them. No child is held meanwhile."""
        while (pages := progress.for_vision(self._job).take(_VISION_WINDOW)) and not halted(self._job):
            await self._ask_vision({page: ask_vision(self._job, page) for page in pages})
            self._continue_if_due()
        if self._job.shown_to_vision & self._job.coverage.having(PageState.DOUBTFUL):
            self._job = self._job.but(result=None)
            await self._assemble()

    async def _ask_vision(self, asked: "dict[int, workflow.ActivityHandle[str | None]]") -> None:
        await self._until(lambda: self._interrupted() or all(handle.done() for handle in asked.values()))
        for page, handle in asked.items():
            if not handle.done():
                handle.cancel()
            else:
                objection = _NO_VISION if handle.exception() else handle.result()
                self._job = progress.after_vision(self._job, page, objection)

    async def _convert_members(self) -> None:
        """Also after a cache hit, since the container's entry is of its own text alone."""
        failures = 0
        while self._job.members is None and not halted(self._job):
            task, heavy = members.unpacking_task(self._job, failures), self._job.request.source.size > SHORT_JOB_BYTES
            outcome = await self._alone(send(self._job, names.UNPACK, task, heavy=heavy))
            failures += outcome.ending not in _UNCLAIMED
            if found := outcome.unpacked:
                verdicts = await self._batch(members.batch_of(self._job, task.batch, found)) if found.documents else {}
                lines = MemberLines(batch=task.batch, total=found.documents, skipped=found.skipped, verdicts=verdicts)
                self._job = self._job.but(members=lines)
            elif failures >= members.MOST_UNPACKINGS:
                self._job = self._job.but(stop=self._job.stop or members.NOT_UNPACKED)
            else:
                self._continue_if_due()
        if self._job.starved:
            self._job = self._job.but(timeout=self._job.timeout or Timeout(source="queue", stage="assemble"))

    async def _batch(self, start: BatchStart) -> dict[str, int]:
        while not self._job.cancelled:
            running = asyncio.ensure_future(run_members(start))
            await self._until(lambda running=running: running.done() or self._job.cancelled)
            running.cancel()
            await self._until(running.done)
            if running.cancelled() or not isinstance(running.exception(), WorkflowAlreadyStartedError):
                return {} if running.cancelled() or running.exception() else running.result().verdicts
            # It is that of a run that was terminated, and has been told to end.
            await self._until(lambda: self._job.cancelled, _RECHECK_SECONDS[0])
        return {}

    async def _publish(self) -> Receipt:
        self._enter("publish")
        self._job = self._job.but(finished=workflow.now())
        published, task = None, report.publication(self._job, self._run)
        # Storing the receipt may change it: the store may fail, or a caller may attach meanwhile and be handed on.
        while task.receipt != published:
            job, published, repeated = self._job, task.receipt, published is not None
            await self._ask(names.PUBLISH, task.but(repeated=repeated), None)
            task = task if self._job is job else report.publication(self._job, self._run)
        self._closed = True
        display.show_progress(self._job)
        display.show_standing(self._job, task.receipt)
        return task.receipt

    def _has_work(self) -> bool:
        return self._job.setup is not None and self._job.result is None and self._job.stage != "assemble"

    def _enter(self, stage: Stage) -> None:
        self._job = self._job.but(stage=stage)
        display.show_progress(self._job)

    async def _backlog(self) -> Backlog:
        if halted(self._job):
            return Backlog()
        known, self._known_backlog = self._known_backlog, None
        if known and rough_backlog_will_do(self._job, workflow.now()):
            return known
        asker = Asker(tenant=self._job.request.tenant, fingerprint=self._job.ready.fingerprint)
        return await self._ask(names.MEASURE_BACKLOG, asker, Backlog) or Backlog()

    async def _ask(self, name: str, argument: Any, result_type: type | None) -> Any:
        if self._short_path and name != names.MEASURE_BACKLOG:
            handle = ask_here(name, argument, result_type)
            await self._until(handle.done)
            if not handle.exception():
                return handle.result()
        handle = ask(name, argument, result_type)
        await self._until(handle.done)
        try:
            return handle.result()
        except ActivityError as error:
            self._job = self._job.but(stop=self._job.stop or stop_for(error))
            return None

    async def _alone(self, sent: Sent) -> Outcome:
        await self._first_of([sent])
        outcome = self._settle(sent)
        await self._back_off()
        return outcome

    def _settle(self, sent: Sent) -> Outcome:
        outcome = sent.outcome()
        self._job = progress.after_task(self._job, sent.job, outcome, sent.scheduled, workflow.now())
        return outcome

    async def _first_of(self, out: list[Sent]) -> None:
        """Wait for one task to come back. If the job is interrupted, call them all back."""
        await self._until(lambda: self._interrupted() or any(sent.handle.done() for sent in out))
        if self._interrupted():
            for sent in out:
                sent.handle.cancel()
            await self._until(lambda: all(sent.handle.done() for sent in out))

    async def _back_off(self) -> None:
        if pause := pause_after_losses(self._job):
            await self._until(self._interrupted, pause)

    def _interrupted(self) -> bool:
        cancelled = self._job.cancelled and not self._delivering
        return cancelled or self._new_engines or self._job.stop is not None

    def _note_cancel(self) -> None:
        self._job = self._job.but(cancelled=True)

    def _due(self) -> bool:
        return self._new_engines or workflow.info().is_continue_as_new_suggested()

    def _continue_if_due(self) -> None:
        """Only while no task is out."""
        if self._due() and not halted(self._job):
            job = self._job.but(timeline=self._job.timeline.folded())
            carried = progress.on_new_engines(job) if self._new_engines else job
            workflow.continue_as_new(Start(request=job.request, carried=carried, estimate_only=self._estimate_only))

    def _show_standing(self) -> None:
        display.show_progress(self._job)
        # A job that is over in an instant is no backlog, and is spared the writing.
        weighty = self._standing_at is None and (self._job.estimate or 0.0) > _INSTANT_SECONDS
        since = workflow.time() - (self._standing_at or self._job.submitted.timestamp())
        if weighty or since > _STANDING_SECONDS:
            self._standing_at = workflow.time()
            display.show_standing(self._job, self.receipt())
