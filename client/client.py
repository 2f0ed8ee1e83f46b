"""The SDK's front door."""

import asyncio
import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Self, Unpack, cast

from temporalio.client import WorkflowFailureError
from temporalio.common import Priority
from temporalio.exceptions import WorkflowAlreadyStartedError

from ..contract import names
from ..contract.errors import JobNotFound, NewerRelease, StackError
from ..contract.job import labels
from ..contract.job.callers import unknown
from ..contract.job.report import bare_receipt, stop_receipt
from ..contract.job.state import Start
from ..contract.receipt.incomplete import IncompleteResult
from ..contract.receipt.receipt import NewerProfile, Receipt
from ..contract.receipt.stop import Stop, Stopped, storage_stop
from ..contract.request import identity
from ..contract.request.request import Request
from ..render.output.formats import Form
from ..store.blobs import is_full
from ..store.location import open_blobs
from ..store.tenant import Store
from ..telemetry import traces
from ..telemetry.export import export_if_asked
from .connection import UNREACHABLE, Connection
from .continuation import Resume
from .forms import SyncOptions, read_form
from .intake.addresses import rule_for_others
from .intake.intake import Intake, SourceLike, label_of
from .job import Job, OnProgress, warn_of_outage
from .options import Asked, BudgetOptions, Options, password_or_default, read_budgets, read_options, tenant_name
from .result import Result
from .tracing import traced

if TYPE_CHECKING:
    from .batch.batch import Batch
    from .batch.submitting import Sources
    from .forgetting import Forgotten

_SUBMIT_TIMEOUT = timedelta(seconds=30)
_CONNECT_SECONDS = 5.0
_ESTIMATE_SECONDS = 600.0


class Client:
    """Make one with `Client.connect`. It holds nothing that must be closed, and may serve many jobs at once."""

    def __init__(self, connection: Connection, store: Store, intake: Intake | None = None) -> None:
        self._connection, self._store, self._intake = connection, store, intake or Intake(store)

    @classmethod
    async def connect(
        cls,
        address: str | None = None,
        *,
        namespace: str | None = None,
        store: str | os.PathLike[str] | None = None,
        tenant: str | None = None,
        lazy: bool = False,
    ) -> Self:
        """Connect to the server that `address` or Temporal's standard settings name, or else to the local stack.

        With `lazy`, a server that does not answer is no error here; it shows in the receipts.
        """
        from ..worker.local.home import Home

        home, tenant = Home.from_environment(store), tenant_name(tenant)
        blobs = open_blobs(home.store, patient=True)
        export_if_asked("unabridged-client")
        connection = await Connection.open(address, namespace, home)
        if not lazy and not await connection.answers(_CONNECT_SECONDS):
            raise StackError(f"Temporal does not answer at {connection.address}. Run `unabridged doctor`.")
        return cls(connection, Store(blobs, tenant))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Jobs go on, and so does the local stack."""

    @property
    def tenant(self) -> str:
        return self._store.tenant

    @property
    def store(self) -> Store:
        return self._store

    @property
    def connection(self) -> Connection:
        return self._connection

    @property
    def public_only(self) -> bool:
        """Whether its downloads and webhooks keep to public addresses."""
        return self._intake.rule is not None

    def confined(self, tenant: str, *, private_urls: bool = False) -> Self:
        """A client on the same connection for sources that other people name.

        It takes bytes, open files and public web addresses, and never a path or an `s3://` URL.
        """
        store = Store(self._store.blobs, tenant_name(tenant))
        intake = Intake(store, confined=True, rule=rule_for_others(private_urls=private_urls))
        return type(self)(self._connection, store, intake)

    async def extract(
        self,
        source: SourceLike,
        *,
        caller_budget: float | None = None,
        resume: Resume | None = None,
        on_progress: OnProgress | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Submit a path, a URL, bytes or a binary file, and wait for its result."""
        with traces.span("extract"):
            policy = resume or Resume()
            if caller_budget is not None:
                policy = policy.but(outage_seconds=min(policy.outage_seconds, max(0.0, caller_budget)))
            job = await self._submit(source, read_options(options), policy)
            result = await job.result(caller_budget=caller_budget, resume=resume, on_progress=on_progress)
            traces.describe(job=job.id, verdict=result.receipt.verdict)
            result.source = label_of(source)
            return result

    async def submit(self, source: SourceLike, *, resume: Resume | None = None, **options: Unpack[Options]) -> Job:
        """Start the job, or attach to it if it is running."""
        return await self._submit(source, read_options(options), resume or Resume())

    async def stage(self, source: SourceLike, **options: Unpack[Options]) -> Start:
        """Store the source and start nothing. A workflow of your own passes what this gives to `run_document`.

        Raises `IncompleteResult`, with the receipt, for a source that cannot be had.
        """
        asked = read_options(options)
        try:
            with traces.span("intake"):
                request = await self._intake.take(source, asked)
            await asyncio.to_thread(self._store.save_request, request := traced(request))
        except (Stopped, OSError) as error:
            stop = error.stop if isinstance(error, Stopped) else storage_stop(full=is_full(error))
            raise IncompleteResult(stop.message, _stopped(stop, asked)) from None
        return Start(request=request)

    async def start(self, staged: Start, *, resume: Resume | None = None) -> Job:
        """Start the job that `stage` prepared, or attach to it if it is running."""
        return await self._start(staged.request, resume or Resume())

    async def submit_batch(
        self,
        sources: "Sources",
        *,
        output: str | os.PathLike[str] | None = None,
        delete: bool = False,
        force_delete: bool = False,
        overwrite: bool = False,
        **options: Unpack[SyncOptions],
    ) -> "Batch":
        """Start a batch for a folder, a prefix or a list of sources, or attach to it if it is running.

        With `output` it writes and syncs that folder or prefix, as the command does. Else all is stored first.
        """
        from .batch import submitting
        from .batch.order import Leave

        reading = cast(Options, {name: value for name, value in options.items() if name not in Form.model_fields})
        asked, form = read_options(reading), await asyncio.to_thread(read_form, options)
        leave = Leave(delete=delete or force_delete, force_delete=force_delete, overwrite=overwrite)
        if output is None and (form, leave) != (Form(), Leave()):
            raise TypeError("the options that shape, replace or delete files need an output")
        self._connection.require(asked.profile)
        if self._intake.confined:
            if output is not None:
                raise TypeError("a confined client writes no output")
            return await submitting.submit_staged(self, submitting.each_of(sources), reading)
        if output is not None:
            return await submitting.submit_fed(self, sources, os.fspath(output), reading, form, leave)
        return await submitting.submit_staged(self, submitting.documents_in(sources, asked.profile.plugins), reading)

    async def batch(self, batch_id: str) -> "Batch":
        """A handle on an earlier batch. It starts nothing."""
        from .batch.batch import Batch

        if not (identity.is_batch_id(batch_id) and await asyncio.to_thread(self._store.batch(batch_id).receipt)):
            raise JobNotFound(f"There is no batch {batch_id!r}. `unabridged jobs` lists the open ones.")
        return Batch(self, batch_id)

    async def job(self, job_id: str) -> Job:
        """A handle on an earlier job. It starts nothing."""
        known = bare_receipt(await self._request(job_id))
        return self._job(known.but(ids=known.ids.but(operation=None)))

    async def resume(
        self,
        job_id: str,
        *,
        resume: Resume | None = None,
        password: str | None = None,
        **options: Unpack[BudgetOptions],
    ) -> Job:
        """Submit an earlier job again from its stored source, with new budgets. Only what it lacks is converted.

        A locked file needs its password again, unless its job is open or its text is cached.
        """
        request = await self._request(job_id)
        if isinstance(request.profile, NewerProfile):
            raise NewerRelease(f"a job with the profile {request.profile.name!r}")
        request = request.but(caller=read_budgets(options))
        await asyncio.to_thread(self._intake.restore, request, password_or_default(password))
        return await self._start(request, resume or Resume(), password)

    async def forget(self, *documents: str | os.PathLike[str], password: str | None = None) -> "Forgotten":
        """Remove these files, URLs, jobs or digests from the store and the home, with their earlier versions."""
        from .forgetting import forget

        named, confined = [os.fspath(each) for each in documents], self._intake.confined
        if confined and not all(map(identity.is_job_id, named)):
            raise TypeError("a confined client names only jobs")
        return await forget(self._connection, self._store, named, password_or_default(password), confined=confined)

    async def estimate(self, source: SourceLike, **options: Unpack[Options]) -> Receipt:
        """Inspect the source and convert nothing. The receipt has a verdict only if the job could not run."""
        asked = read_options(options)
        try:
            request = await self._intake.take(source, asked)
        except Stopped as stopped:
            return _stopped(stopped.stop, asked)
        await self._connection.revive(even_if_stopped=True)
        try:
            async with asyncio.timeout(_ESTIMATE_SECONDS):
                return await self._connection.temporal.execute_workflow(
                    names.WORKFLOW,
                    Start(request=request.but(caller=request.caller.but(refresh=True)), estimate_only=True),
                    id=f"estimate-{request.caller.operation}",
                    task_queue=names.CONTROL_QUEUE,
                    result_type=Receipt,
                )
        except (*UNREACHABLE, TimeoutError, WorkflowFailureError):
            return unknown(bare_receipt(request), "Temporal or its workers did not answer.")
        finally:
            if request.source.locked:
                await asyncio.to_thread(self._store.release, [self._store.pin_of(request)])

    async def open_jobs(self) -> list[str]:
        """The ids of this tenant's jobs that are running."""
        ids = filter(identity.is_job_id, await self._connection.listed(names.OPEN_JOBS))
        return await asyncio.to_thread(lambda: [job for job in ids if self._store.request(job)])

    async def open_batches(self) -> list[str]:
        """The ids of the batches that this tenant submitted and that are running."""
        ids = filter(identity.is_batch_id, await self._connection.listed(names.OPEN_BATCHES))
        return await asyncio.to_thread(lambda: [batch for batch in ids if self._store.batch(batch).receipt()])

    async def _submit(self, source: SourceLike, asked: Asked, policy: Resume) -> Job:
        try:
            with traces.span("intake"):
                request = await self._intake.take(source, asked)
        except Stopped as stopped:
            return self._job(_stopped(stopped.stop, asked))
        return await self._start(request, policy, asked.password)

    async def _start(self, request: Request, policy: Resume, password: str | None = None) -> Job:
        with traces.span("submit", job=identity.job_id(request)):
            return self._job(await self._signal_with_start(traced(request), policy), password)

    def _job(self, known: Receipt, password: str | None = None) -> Job:
        # None would try the operator's UNABRIDGED_PASSWORD on another's file.
        password = "" if password is None and self._intake.confined else password
        return Job(self._connection, self._store, known, public_only=self.public_only, password=password)

    async def _signal_with_start(self, request: Request, policy: Resume) -> Receipt:
        known = bare_receipt(request)
        self._connection.require(request.profile)
        try:
            await asyncio.to_thread(self._store.save_request, request)
        except OSError as error:
            stop = storage_stop(full=is_full(error))
            return stop_receipt(stop, request.caller.operation, request.profile, request.pages, datetime.now(UTC))
        await self._connection.revive(even_if_stopped=True)
        if not await self._connection.answers():
            warn_of_outage(known.ids.job, "Temporal does not answer.")
            if not await self._connection.answers(policy.outage_seconds):
                return unknown(known, "Temporal does not answer, so the job was not submitted.")
        try:
            run = await self._run_for(request)
        except UNREACHABLE:
            return unknown(known, "Temporal did not confirm the submission, which was not sent again.")
        return known.but(ids=known.ids.but(run=run))

    async def _run_for(self, request: Request) -> str | None:
        """A new run, or the open one, which the caller joins by a signal."""
        start = partial(
            self._connection.temporal.start_workflow,
            names.WORKFLOW,
            Start(request=request, short_path=True),
            id=identity.job_id(request),
            task_queue=names.CONTROL_QUEUE,
            static_summary=labels.of_request(request),
            priority=Priority(fairness_key=request.tenant),
            rpc_timeout=_SUBMIT_TIMEOUT,
        )
        with suppress(WorkflowAlreadyStartedError):
            return (await start()).result_run_id
        return (await start(start_signal=names.ATTACH, start_signal_args=[request.caller])).result_run_id

    async def _request(self, job_id: str) -> Request:
        request = await asyncio.to_thread(self._store.request, job_id) if identity.is_job_id(job_id) else None
        if request is None:
            raise JobNotFound(f"There is no job {job_id!r}. `unabridged jobs` lists the recent ones.")
        return request


def _stopped(stop: Stop, asked: Asked) -> Receipt:
    return stop_receipt(stop, asked.caller.operation, asked.profile, asked.pages, datetime.now(UTC))
