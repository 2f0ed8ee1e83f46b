"""The local stack's worker process."""

import asyncio
import contextlib
import gc
import logging
import signal
import sys
from collections.abc import Awaitable
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError

from ...contract import names
from ...store.location import open_blobs
from ...telemetry.logs import event, log_to_stderr, place_of
from ...telemetry.runtime import temporal_runtime
from ..handover import adopt
from ..serve import serving
from ..settings import WorkerSettings
from .config import StackConfig
from .home import Home
from .housekeeping import keep_awake, keep_house, set_retention, trim_histories


async def _connect(address: str) -> Client:
    """The server starts beside us. The supervisor ends us if it never does."""
    while True:
        with contextlib.suppress(RuntimeError, RPCError):
            client = await Client.connect(address, identity="unabridged-stack", runtime=temporal_runtime())
            await client.count_workflows(names.OPEN_JOBS)
            return client
        await asyncio.sleep(0.05)


async def main(address: str, path: str, store: str) -> None:
    log_to_stderr()
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    client, home, blobs = await _connect(address), Home(Path(path), store), open_blobs(store)
    config = StackConfig.load(home)
    await set_retention(client, config)
    async with serving(client, blobs, WorkerSettings.from_environment(), token="local") as worker:
        await adopt(client, worker.fingerprint)
        gc.freeze()
        home.worker_started.touch()
        chores = (
            keep_awake(client, home, config),
            keep_house(client, blobs, home, config),
            trim_histories(client, config.closed_runs),
        )
        tasks = [asyncio.create_task(_logging_failure(chore)) for chore in chores]
        await stopping.wait()
        for task in tasks:
            task.cancel()


async def _logging_failure(chore: Awaitable[None]) -> None:
    """Jobs go on without it."""
    try:
        await chore
    except Exception as error:
        event("chore.failed", logging.ERROR, error=place_of(error))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
