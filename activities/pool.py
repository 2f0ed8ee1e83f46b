"""A bounded pool of warm children, which is also Temporal's supply of activity slots."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager

from temporalio.worker import (
    CustomSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
)

from ..contract.errors import StackError, UnabridgedError
from ..contract.request.plan import Inventory
from ..telemetry.logs import event
from .child import Child, ChildRole, Template

_RESPAWN_PAUSE_SECONDS = 2.0


@asynccontextmanager
async def task_group() -> AsyncGenerator[asyncio.TaskGroup]:
    """A task group that raises its first error as itself, so that the error keeps its message."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


class Pool(CustomSlotSupplier):
    """The worker polls only while it has more warm children than slots out, so no task waits inside it."""

    def __init__(self, template: Template, role: ChildRole, size: int) -> None:
        self._template, self.settings, self.size = template, template.settings, size
        self._role: ChildRole = role
        self._inventory: Inventory | None = None
        self._warm: list[Child] = []
        self._busy: set[Child] = set()
        self._slots = 0
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()

    async def keep(self) -> None:
        """Keep the children alive until cancelled."""
        async with task_group() as keepers:
            for _ in range(self.size):
                keepers.create_task(self._keep_one())

    async def inventory(self) -> Inventory:
        await self._until(lambda: self._inventory is not None)
        return self._inventory or Inventory()

    @asynccontextmanager
    async def child(self, *, fresh: bool = False, preferred: Child | None = None) -> AsyncGenerator[Child]:
        while not (free := [child for child in self._idle() if not (fresh and child.used)]):
            if (idle := self._idle()) and len(self._alive()) == self.size:
                idle[0].kill()
            await self._change()
        child = max(free, key=lambda child: (child is preferred, child.used))
        self._busy.add(child)
        try:
            yield child
        except BaseException:
            child.kill()
            raise
        finally:
            self._busy.discard(child)
            self._announce()

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        await self._until(lambda: self._slots < len(self._alive()))
        self._slots += 1
        return SlotPermit()

    def try_reserve_slot(self, ctx: SlotReserveContext) -> None:
        return None

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        pass

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        # Temporal calls this from a thread of its own.
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._release)

    def _release(self) -> None:
        self._slots -= 1
        self._announce()

    async def _keep_one(self) -> None:
        while True:
            try:
                await self._one_life()
            except (StackError, OSError):
                if self._inventory is None:
                    raise
                event("child.did_not_start", logging.WARNING, role=self._role)
                await asyncio.sleep(_RESPAWN_PAUSE_SECONDS)

    async def _one_life(self) -> None:
        child = await self._template.fork(self._role)
        try:
            await child.warm_up()
            if self._inventory not in (None, child.inventory):
                raise UnabridgedError("The engines were upgraded under this worker. Start it again.")
            self._inventory = child.inventory
            self._warm.append(child)
            self._announce()
            await child.exited()
        finally:
            self._warm = [other for other in self._warm if other is not child]
            await child.close()

    def _alive(self) -> list[Child]:
        return [child for child in self._warm if not child.killed]

    def _idle(self) -> list[Child]:
        return [child for child in self._alive() if child not in self._busy]

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _change(self) -> None:
        await self._changed.wait()

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            await self._change()
