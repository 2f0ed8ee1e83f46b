"""`worker`."""

import asyncio
import logging
import os
import signal
from argparse import Namespace
from collections.abc import Awaitable
from contextlib import ExitStack
from typing import Any

from ...contract.errors import StackError, UsageError
from ...contract.receipt.verdict import ExitCode
from ...contract.request.request import DEFAULT_TENANT
from ...store.location import open_blobs
from ...telemetry.export import export_if_asked
from ...telemetry.logs import event, log_to_stderr, place_of
from ...worker import handover, models, programs
from ...worker.local.home import Home
from ...worker.probes import answering
from ...worker.serve import serving
from ...worker.settings import WorkerSettings
from ..connection import UNREACHABLE, Connection, configured, dial
from .listener import announce, listener_on

_CONNECT_SECONDS = 60.0
_START_TRIES = 3


async def worker(arguments: Namespace) -> ExitCode:
    draining = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, draining.set)
    if (server := configured()) is None:
        raise UsageError("set TEMPORAL_ADDRESS to the server to work for; the local stack has a worker of its own")
    if arguments.host and arguments.port is None:
        raise UsageError("--host needs --port")
    process = _WorkerProcess(server, Connection(await dial(server)), draining)
    with ExitStack() as stack:
        if arguments.port is not None:
            listener = stack.enter_context(listener_on(arguments.host or "127.0.0.1", arguments.port))
            export_if_asked("unabridged-worker", scraped=True)
            stack.enter_context(answering(listener, process.why_not_ready))
            announce(listener)
        await process.prepare()
        await process.run(adopting=arguments.adopt)
    return ExitCode.COMPLETE


class _WorkerProcess:
    def __init__(self, server: dict[str, Any], connection: Connection, draining: asyncio.Event) -> None:
        self._server, self._connection, self._draining = server, connection, draining
        self._settings, self._blobs = WorkerSettings.from_environment(), open_blobs(Home.from_environment().store)
        self._stopping, self._polling = asyncio.Event(), False

    async def why_not_ready(self) -> str | None:
        if self._draining.is_set() or self._stopping.is_set():
            return "draining"
        if not self._polling:
            return "starting"
        try:
            await asyncio.to_thread(self._blobs.names, DEFAULT_TENANT)
            return None if await self._connection.answers() else "temporal_unavailable"
        except OSError:
            return "store_unavailable"
        except StackError:
            return "temporal_unavailable"

    async def prepare(self) -> None:
        tesseract = {"tesseract": programs.PACKAGES["tesseract"]}
        os.environ["PATH"] = await asyncio.to_thread(programs.search_path, tesseract)
        if not await self._connection.answers(_CONNECT_SECONDS):
            raise StackError(f"Temporal does not answer at {self._connection.address}.")
        try:
            await asyncio.to_thread(self._blobs.names, DEFAULT_TENANT)
        except OSError as error:
            raise StackError(f"The store {self._blobs.location} cannot be read: {error.strerror}.") from None
        await asyncio.to_thread(models.hand_to, os.environ)

    async def run(self, *, adopting: bool) -> None:
        log_to_stderr()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        for _ in range(_START_TRIES):
            try:
                return await self._serve(adopting=adopting)
            except UNREACHABLE as error:
                # A running worker rides out a restart of the server by itself. One that is just starting does not.
                self._polling = False
                event("worker.did_not_start", logging.WARNING, error=place_of(error))
                await self._connection.answers(_CONNECT_SECONDS)
        raise StackError(f"The worker cannot start on Temporal at {self._connection.address}.")

    async def _serve(self, *, adopting: bool) -> None:
        temporal = await dial(self._server, lazy=False)
        async with serving(temporal, self._blobs, self._settings) as running:
            self._polling = True
            drained = handover.serve_until_drained(temporal, running, self._draining, adopting=adopting)
            await _first_of(self._stopping.wait(), drained)


async def _first_of(*waits: Awaitable[object]) -> None:
    done, pending = await asyncio.wait(map(asyncio.ensure_future, waits), return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    done.pop().result()
