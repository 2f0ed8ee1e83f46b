"""What every worker does so that nothing outlasts its use: unlocked sources, and its own copies of sources."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..store import pins
from ..store.blobs import COPIES_CHECKED_SECONDS, Blobs
from ..store.pruning import UNSETTLED_SECONDS
from ..store.tenant import Store
from ..telemetry.logs import event, place_of

_PINS_CHECKED_SECONDS = 30.0


def of(client: Client, blobs: Blobs) -> list[Coroutine[Any, Any, None]]:
    return [
        _every(COPIES_CHECKED_SECONDS, lambda: asyncio.to_thread(blobs.clear_copies)),
        _every(_PINS_CHECKED_SECONDS, lambda: clear_pins(client, blobs)),
    ]


async def clear_pins(client: Client, blobs: Blobs) -> None:
    """A job takes its pins out as it ends. These are of one that was terminated, or was never started."""
    if not (found := await asyncio.to_thread(lambda: [*pins.all_pins(blobs)])):
        return
    work = [each.id async for each in client.list_workflows(names.OPEN_WORK)]
    for store in (Store(blobs, tenant) for tenant in {pin.tenant for pin, _ in found}):
        busy = await asyncio.to_thread(store.sources_of, work)
        for pin, made in found:
            if pin.tenant == store.tenant and pin.source not in busy and await _has_lapsed(client, pin.job, made):
                await asyncio.to_thread(store.release, [pin])


async def _has_lapsed(client: Client, job: str, made: float) -> bool:
    try:
        if (closed := (await client.get_workflow_handle(job).describe()).close_time) is None:
            return False
        if closed.timestamp() > made:
            return True
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
    return time.time() - made > UNSETTLED_SECONDS


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            with suppress(OSError, RPCError):
                await chore()
        except Exception as error:
            event("chore.failed", logging.ERROR, error=place_of(error))
        await asyncio.sleep(seconds)
