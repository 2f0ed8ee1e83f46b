"""The local stack's worker process."""

import asyncio
import contextlib
import gc
import signal
import sys
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError

from ...contract import names
from ...store.location import open_blobs
from ...telemetry.logs import log_to_stderr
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
        housekeeping = asyncio.gather(
            keep_awake(client, home, config),
            keep_house(client, blobs, home, config),
            trim_histories(client, config.closed_runs),
        )
        await stopping.wait()
        housekeeping.cancel()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
