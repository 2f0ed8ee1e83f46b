"""The activities that run in a child. Each has one attempt and always answers with an outcome."""

import asyncio
import contextlib

from temporalio import activity

from ..contract import names
from ..contract.job.short import conversion_after
from ..contract.job.tasks import Assemble, Convert, Ending, Inspect, Outcome, PageBatch, Task, Unpacking
from ..contract.page.ranges import PageSet
from ..contract.page.records import PageStatus
from ..contract.receipt.stop import Stopped, StopReason
from ..store.blobs import Blobs, Corrupt
from ..store.checkpoints import Checkpoints
from ..store.tenant import Store
from ..telemetry import metrics
from .lease import TICK_SECONDS, Lease
from .pool import Pool
from .wire import Message, Order

_FAULTS = (Ending.LEASE, Ending.CRASH, Ending.MEMORY, Ending.KILLED)
_LOCKED = "The file is locked, and no unlocked copy is kept. Give its password again, as with --ask-password."


class ChildActivities:
    def __init__(self, pool: Pool, blobs: Blobs) -> None:
        self._pool, self._blobs = pool, blobs

    @activity.defn(name=names.INSPECT)
    async def inspect(self, task: Inspect) -> Outcome:
        lease = Lease(self._pool, task)

        def found(message: Message, _: bytes) -> None:
            lease.note(shape=message.shape or lease.outcome.shape, survey=message.survey)

        async def work() -> None:
            await lease.run(Order(store=self._blobs.location, source=await self._stage(task), inspect=task), found)
            if lease.outcome.ending is Ending.DONE and (conversion := conversion_after(task, lease.outcome)):
                lease.note(
                    ending=Ending.LOST, batch=conversion.batch, inspection_seconds=lease.outcome.seconds, seconds=0
                )
                with lease.span(names.CONVERT, **_described(conversion.batch)):
                    await self._convert(conversion, lease)

        outcome = await lease.watch(work())
        if outcome.batch:
            metrics.batch_ended(task.request.tenant, outcome.batch, outcome)
        return outcome

    @activity.defn(name=names.UNPACK)
    async def unpack(self, task: Unpacking) -> Outcome:
        lease = Lease(self._pool, task)

        async def work() -> None:
            order = Order(store=self._blobs.location, source=await self._stage(task), unpack=task)
            await lease.run(order, lambda message, _: lease.note(unpacked=message.unpacked))

        return await lease.watch(work())

    @activity.defn(name=names.CONVERT)
    async def convert(self, task: Convert) -> Outcome:
        lease = Lease(self._pool, task)
        outcome = await lease.watch(self._convert(task, lease), **_described(task.batch))
        metrics.batch_ended(task.request.tenant, task.batch, outcome)
        return outcome

    @activity.defn(name=names.ASSEMBLE)
    async def assemble(self, task: Assemble) -> Outcome:
        lease = Lease(self._pool, task)
        order = Order(store=self._blobs.location, assemble=task)
        return await lease.watch(lease.run(order, lambda message, _: lease.note(result=message.result)))

    async def _convert(self, task: Convert, lease: Lease) -> None:
        checkpoints = Store(self._blobs, task.request.tenant).checkpoints(task.request, task.fingerprint, task.epoch)
        batch = task.batch
        if batch.recheck:
            lease.note(coverage=(await asyncio.to_thread(checkpoints.select, batch.pages)).coverage)
            task = task.but(batch=batch.but(pages=batch.pages - lease.outcome.coverage.pages))
        order = Order(store=self._blobs.location, source=await self._stage(task), convert=task)
        saver = _Saver(checkpoints, lease)
        saving = asyncio.create_task(saver.run(max(task.checkpoint_seconds, TICK_SECONDS)))
        try:
            await lease.run(order, saver.take, fresh=batch.fresh)
        finally:
            saver.finished.set()
            await saving
        left = batch.pages - lease.outcome.coverage.pages - lease.outcome.unavailable
        if left and lease.outcome.ending in _FAULTS:
            lease.note(at_page=left.first)
        elif lease.outcome.unavailable and lease.outcome.ending is Ending.DONE:
            lease.note(ending=Ending.LOST)
        elif task.assembly and lease.outcome.ending is Ending.DONE:
            await lease.then_assemble(Order(store=self._blobs.location, assemble=task.assembly))

    async def _stage(self, task: Task) -> str:
        sources = Store(self._blobs, task.request.tenant).sources
        try:
            return str(await asyncio.to_thread(sources.path, task.request.source.digest))
        except (FileNotFoundError, Corrupt):
            message = "The store no longer has a sound copy of the source. Run `unabridged extract` on the file again."
            raise Stopped(StopReason.NOT_FOUND, _LOCKED if task.request.source.locked else message) from None


def _described(batch: PageBatch) -> dict[str, str]:
    return {"pages": str(batch.pages), "page_class": batch.page_class}


class _Saver:
    """Checkpoints pages beside the child, which never waits for the store."""

    def __init__(self, checkpoints: Checkpoints, lease: Lease) -> None:
        self._checkpoints, self._lease = checkpoints, lease
        self._unsaved: list[tuple[PageStatus, bytes]] = []
        self.finished = asyncio.Event()

    def take(self, message: Message, record: bytes) -> None:
        if message.unavailable:
            self._lease.note(unavailable=self._lease.outcome.unavailable | PageSet.of([message.unavailable]))
        elif message.page:
            self._unsaved.append((message.page, record))

    async def run(self, every: float) -> None:
        while self._unsaved or not self.finished.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.finished.wait(), every)
            if records := self._unsaved:
                self._unsaved = []
                try:
                    saved = await asyncio.to_thread(self._checkpoints.save, records)
                except OSError:
                    self._lease.cut_short(Ending.LOST)
                    raise
                self._lease.note(coverage=self._lease.outcome.coverage.plus(saved))
