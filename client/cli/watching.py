"""`extract --watch`. It polls, since shares and containers' mounts send no events."""

import asyncio
import os
import time
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

import psutil

from ...contract.errors import UnabridgedError, UsageError
from ...contract.job.webhook import Webhook
from ..batch.ledger import is_fed
from ..batch.listing import is_folder, items_of
from ..batch.order import SyncOrder
from ..batch.resting import QUIET_SECONDS, RestingFiles
from ..intake.intake import is_url, label_of
from ..options import read_options
from ..outputs.manifest import NOT_OURS
from . import archive
from .deliver import Deadline
from .terminal import say

_LOOK_SECONDS = 0.7
_LOOKING_SHARE = 0.02
_RETRY_SECONDS = 60.0


def check(arguments: Namespace) -> None:
    if others := [source for source in arguments.sources if is_url(source) or not is_folder(source)]:
        raise UsageError(f"--watch is for folders on this machine, and {label_of(others[0])} is none")
    if arguments.wait is not None or arguments.refresh or arguments.json:
        raise UsageError("--watch has no end, so it takes none of --wait, --refresh and --json")


async def watch(order: SyncOrder, arguments: Namespace, webhook: Webhook | None) -> NoReturn:
    files, told, retry_at = RestingFiles(), None, None
    say(f"Watching {', '.join(arguments.sources)}. Ctrl-C stops.")
    try:
        files.look(await asyncio.to_thread(_states, order), time.monotonic(), _open_among)
        await asyncio.sleep(QUIET_SECONDS)
        while True:
            start, problem = time.monotonic(), None
            if away := [source for source in order.sources if not is_folder(source)]:
                problem, due = f"{away[0]} is not there. Waiting for it.", False
            else:
                states = await asyncio.to_thread(_states, order)
                due = files.look(states, time.monotonic(), _open_among) or bool(retry_at and retry_at < start)
            pause = max(_LOOK_SECONDS, (time.monotonic() - start) / _LOOKING_SHARE)
            if due:
                problem, again = await _sync(replace(order, at_rest=[*files.at_rest.values()]), arguments, webhook)
                retry_at = None if again is None else time.monotonic() + again
                files.note_sync()
            if problem and problem != told:
                say(problem)
            told = problem or (told if retry_at else None)
            await asyncio.sleep(pause)
    except asyncio.CancelledError:
        say("Stopped watching.")
        raise


async def _sync(order: SyncOrder, arguments: Namespace, webhook: Webhook | None) -> tuple[str | None, float | None]:
    """Any problem, and after how many seconds to sync again though nothing changes."""
    # An earlier watch's feeder knows only the files that were at rest then.
    attached = is_fed(order.folder)
    try:
        receipt = await archive.sync(order, arguments, Deadline(None), webhook)
    except (UnabridgedError, OSError) as error:
        return f"unabridged: {error}", _RETRY_SECONDS
    if attached:
        return None, 0.0
    return None, None if receipt.state == "finished" and receipt.problem in (None, NOT_OURS) else _RETRY_SECONDS


def _states(order: SyncOrder) -> dict[str, str]:
    items = items_of(order.sources, order.output, read_options(order.options).profile.plugins)
    return {item.source: item.state or item.kind for item in items if item.kind != "skipped"}


def _open_among(paths: set[str]) -> list[str]:
    """Only Linux says for what a file is open, and only of the processes that we may see."""
    written: set[str] = set()
    for process in psutil.process_iter() if psutil.LINUX else ():
        with suppress(psutil.Error, OSError):
            written.update(file.path for file in process.open_files() if file.flags & os.O_ACCMODE != os.O_RDONLY)
    return [path for path in paths if os.path.realpath(path) in written]
