"""Wait for a state, never for a time."""

import asyncio
import contextlib
import inspect
import time

import psutil

PATIENCE = 90


async def eventually(look):
    """The first true value that `look` gives."""
    async with asyncio.timeout(PATIENCE):
        while True:
            seen = look()
            if seen := await seen if inspect.isawaitable(seen) else seen:
                return seen
            await asyncio.sleep(0.05)


def until(look, what=""):
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, f"never saw {what or look}"
        time.sleep(0.05)
    return seen


def alive(processes):
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living
