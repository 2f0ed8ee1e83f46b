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


def survey(processes, question):
    """Each process with its answer. A Tesseract comes and goes in a moment, so one that has ended is left out."""
    answers = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
            answers.append((process, getattr(process, question)()))
    return answers


def alive(processes):
    states = survey(processes, "status")
    return [process for process, state in states if state != psutil.STATUS_ZOMBIE and process.is_running()]
