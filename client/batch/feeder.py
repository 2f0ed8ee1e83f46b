"""The process that outlives a command: it lists an archive, feeds its batch, and writes its outputs and manifest."""

import asyncio
import atexit
import contextlib
import gc
import json
import logging
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from filelock import Timeout
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client as Temporal
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.worker import Worker

from ...contract import names
from ...contract.conversion import CONVERSION_VERSION
from ...contract.errors import StackError, UnabridgedError, UsageError
from ...contract.job.batch import BatchStart
from ...contract.receipt.batch import BatchReceipt
from ...store.location import open_blobs
from ...store.tenant import Store
from ...telemetry.logs import event, log_to_stderr, place_of
from ...worker.failures import DATA_CONVERTER
from ..client import Client
from ..connection import UNREACHABLE, Connection, configured, dial
from ..continuation import Resume, Silence
from ..journal import Journal
from ..options import read_options
from ..outputs.manifest import FILE_NAME, NOT_OURS
from .batch import Batch, start_batch
from .feeding import Feeding
from .ledger import Ledger
from .order import SyncOrder
from .survey import SyncSurvey
from .sync import Sync

_LOOK_SECONDS, _LOCK_SECONDS = 1.0, 1.0
_MANIFEST_TIME_SHARE = 0.01
_ASKING = timedelta(seconds=3)
_SILENT = "Temporal does not answer."
_DOWN = "The local stack was stopped."


class _Feeder:
    def __init__(self, order: SyncOrder, ledger: Ledger, conversion: int) -> None:
        self._order, self._ledger = order, ledger
        self._store = Store(open_blobs(order.store, patient=True), order.tenant)
        self.sync = Sync(order, ledger, self._store, conversion)
        self._manifest_due = 0.0
        self._tasks: list[asyncio.Task[object]] = []

    async def run(self) -> None:
        ledger, standing, client = self._ledger, self._ledger.standing(), None
        # If another command has written here since, the ledger knows the folder as it no longer is.
        untouched = ledger.manifest_state() == self.sync.destination.place.state(FILE_NAME)
        if standing and standing.receipt.state != "finished" and untouched:
            client = await self._connect()
        going_on = client is not None and await client.connection.is_open(self._order.batch)
        if not going_on:
            receipt, length = await asyncio.to_thread(self._survey)
            if not length:
                now = datetime.now(UTC)
                self._store.batch(receipt.batch).save_receipt(
                    self._end(receipt.but(state="finished", submitted=now, finished=now))
                )
                return
            ledger.stand(receipt)
            self._save_manifest()
            client = client or await self._connect()
            feeder = names.feeder_queue(receipt.batch)
            start = BatchStart(tenant=client.tenant, receipt=receipt, length=length, feeder=feeder, looks_again=True)
            # One that is open now belongs to a ledger that was lost.
            await start_batch(client, start, WorkflowIDConflictPolicy.TERMINATE_EXISTING)
        assert client
        _reply(attached=going_on)
        self._end(await self._serve(client))

    def _survey(self) -> tuple[BatchReceipt, int]:
        while True:
            self._ledger.asked_again.unlink(missing_ok=True)
            receipt, length = SyncSurvey(self.sync).take()
            if length or self._ledger.may_close():
                return receipt, length

    async def _connect(self) -> Client:
        order = self._order
        client = await Client.connect(
            order.address, namespace=order.namespace, store=order.store, tenant=order.tenant, lazy=True
        )
        client.connection.require(read_options(order.options).profile)
        if not await client.connection.answers(order.patience):
            raise StackError(f"Temporal does not answer at {client.connection.address}. Run `unabridged doctor`.")
        return client

    async def _serve(self, client: Client) -> BatchReceipt:
        with contextlib.closing(Journal(self._order.home)) as journal:
            feeding = Feeding(self._order, client, self._ledger, self.sync, journal)
            activities = feeding.feed, feeding.collect, feeding.look_again
            # The worker is left to end with the process, since its own shutdown waits for a server that may be gone.
            self._tasks.append(asyncio.create_task(work_for(self._order.batch, client.connection, activities)))
            return await self._watch(client, feeding)

    async def _watch(self, client: Client, feeding: Feeding) -> BatchReceipt:
        batch, silence, address = Batch(client, self._order.batch), Silence(), client.connection.address
        closing = asyncio.create_task(batch.closed())
        self._tasks.append(closing)
        while not (await asyncio.wait([closing], timeout=_LOOK_SECONDS))[0]:
            receipt = await batch.receipt()
            if problem := client.connection.lack_of_room():
                return receipt.but(state="unknown", problem=problem)
            lost = receipt.problem if receipt.state == "unknown" else None
            self._ledger.stand(
                receipt.but(state="running", problem=None) if lost else receipt.but(state="running"), lost
            )
            silence.note(answered=not lost)
            if lost and not await client.connection.answers():
                with contextlib.suppress(StackError):
                    await client.connection.revive()
                stopped = client.connection.is_local and self._order.home.stopped.exists()
                moved = client.connection.address != address
                if stopped or moved or silence.outlasts(Resume().outage_seconds):
                    return receipt.but(problem=_DOWN if stopped else _SILENT)
            if time.monotonic() > self._manifest_due:
                with contextlib.suppress(OSError):
                    await asyncio.to_thread(self._save_manifest)
            await feeding.release_sources()
        return closing.result()

    def _save_manifest(self) -> bool:
        start, manifest = time.monotonic(), self.sync.manifest
        # Whoever waited for the batch may be reading the folder by now, and must meet no draft.
        saved = manifest.holds(self._ledger.lines()) or manifest.save(self._ledger.lines())
        self._ledger.note_manifest(self.sync.destination.place.state(FILE_NAME))
        self._manifest_due = start + (time.monotonic() - start) / _MANIFEST_TIME_SHARE
        return saved

    def _end(self, receipt: BatchReceipt) -> BatchReceipt:
        self._ledger.closing.touch()
        try:
            if not self._save_manifest():
                receipt = receipt.but(problem=receipt.problem or NOT_OURS)
        except OSError as error:
            receipt = receipt.but(problem=f"The manifest could not be written: {error.strerror}.")
        self._ledger.stand(receipt)
        if receipt.state == "finished":
            self._ledger.forget_list()
            self._order.home.drop_spools(self._order.sources)
        return receipt


async def work_for(batch: str, connection: Connection, activities: Sequence[Callable[..., object]]) -> None:
    """A running worker rides out a restart of the server by itself. One that is just starting does not."""
    while True:
        try:
            eager = await connection.dial_now()
            return await Worker(
                Temporal(**{**eager.config(), "data_converter": DATA_CONVERTER}),
                identity="unabridged-feeder",
                task_queue=names.feeder_queue(batch),
                activities=activities,
                max_heartbeat_throttle_interval=timedelta(seconds=2),
            ).run()
        except UNREACHABLE as error:
            event("worker.did_not_start", logging.WARNING, error=place_of(error))
            await asyncio.sleep(_LOOK_SECONDS)


async def _conversion(order: SyncOrder) -> int:
    """The latest that the workers have. The local stack's are of this very code."""
    if (settings := configured(order.address)) is None:
        return CONVERSION_VERSION
    with contextlib.suppress(*UNREACHABLE):
        temporal = await dial(settings | ({"namespace": order.namespace} if order.namespace else {}))
        request = DescribeTaskQueueRequest(namespace=temporal.namespace, task_queue=TaskQueue(name=names.BATCH_QUEUE))
        described = await temporal.workflow_service.describe_task_queue(request, timeout=_ASKING)
        return max((names.conversion_of(each.identity) for each in described.pollers), default=0) or CONVERSION_VERSION
    return CONVERSION_VERSION


def _reply(**answer: object) -> None:
    """The first is all that the command reads, if it is still there."""
    with contextlib.suppress(OSError):
        os.write(1, json.dumps(answer).encode() + b"\n")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


async def main() -> None:
    log_to_stderr()
    order = SyncOrder.loads(sys.stdin.buffer.read())
    try:
        with contextlib.closing(Ledger(order.folder)) as ledger, ledger.feeder_lock().acquire(timeout=_LOCK_SECONDS):
            ledger.closing.unlink(missing_ok=True)
            feeder = _Feeder(order, ledger, await _conversion(order))
            with feeder.sync.destination.place.held(order.batch):
                await feeder.run()
        _reply(attached=False)
    except Timeout:
        _reply(attached=True)
    except UnabridgedError as error:
        _reply(error=str(error), usage=isinstance(error, UsageError))
    except (OSError, sqlite3.Error) as error:
        what, why = getattr(error, "filename", None), getattr(error, "strerror", error)
        _reply(error=f"{what or 'The batch cannot go on'}: {why}.")
    # Temporal's threads may be waiting for a server that has gone, and the interpreter would wait for them.
    atexit._run_exitfuncs()
    os._exit(0)


if __name__ == "__main__":
    gc.freeze()
    asyncio.run(main())
