"""`up`, `down` and `worker`."""

import asyncio
import logging
import os
import signal
from argparse import Namespace
from collections.abc import Awaitable

from ...contract.errors import StackError, UsageError
from ...contract.receipt.verdict import ExitCode
from ...contract.request.request import DEFAULT_TENANT
from ...store.location import open_blobs
from ...telemetry.logs import event, log_to_stderr, place_of
from ...worker import models, programs
from ...worker.local import stack
from ...worker.local.home import Home
from ..connection import UNREACHABLE, Connection, configured, dial
from .terminal import emit_json, say, show

_CONNECT_SECONDS = 60.0
_START_TRIES = 3


def up(arguments: Namespace) -> ExitCode:
    home = Home.from_environment()
    record = stack.ensure(home, pin=True)
    if arguments.json:
        emit_json({"address": record.address, "ui": record.ui, "home": str(home.path), "pid": record.pid})
    else:
        show(f"Temporal: {record.address}", f"UI:       {record.ui}", f"Home:     {home.path}")
    if settings := configured():
        say(f"Note: Temporal's settings name {settings['target_host']}, which other commands will use.")
    return ExitCode.COMPLETE


def down(_: Namespace) -> ExitCode:
    say("The local stack is stopped." if stack.stop(Home.from_environment()) else "The local stack was not running.")
    return ExitCode.COMPLETE


async def worker(arguments: Namespace) -> ExitCode:
    from ...worker import handover
    from ...worker.serve import serving
    from ...worker.settings import WorkerSettings

    draining = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, draining.set)
    if (server := configured()) is None:
        raise UsageError("set TEMPORAL_ADDRESS to the server to work for; the local stack has a worker of its own")
    settings, blobs = WorkerSettings.from_environment(), open_blobs(Home.from_environment().store)
    os.environ["PATH"] = await asyncio.to_thread(programs.search_path, {"tesseract": programs.PACKAGES["tesseract"]})
    connection = Connection(await dial(server))
    if not await connection.answers(_CONNECT_SECONDS):
        raise StackError(f"Temporal does not answer at {connection.address}.")
    try:
        await asyncio.to_thread(blobs.names, DEFAULT_TENANT)
    except OSError as error:
        raise StackError(f"The store {blobs.location} cannot be read: {error.strerror}.") from None
    await asyncio.to_thread(models.hand_to, os.environ)
    log_to_stderr()
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    for _try in range(_START_TRIES):
        try:
            temporal = await dial(server, lazy=False)
            async with serving(temporal, blobs, settings) as running:
                drained = handover.serve_until_drained(temporal, running, draining, adopting=arguments.adopt)
                await _first_of(stopping.wait(), drained)
            return ExitCode.COMPLETE
        except UNREACHABLE as error:
            # A running worker rides out a restart of the server by itself. One that is just starting does not.
            event("worker.did_not_start", logging.WARNING, error=place_of(error))
            await connection.answers(_CONNECT_SECONDS)
    raise StackError(f"The worker cannot start on Temporal at {connection.address}.")


async def _first_of(*waits: Awaitable[object]) -> None:
    done, pending = await asyncio.wait(map(asyncio.ensure_future, waits), return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    done.pop().result()
