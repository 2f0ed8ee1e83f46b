"""Wait for a state, never for a time."""

import asyncio
import contextlib
import inspect
import os
import time

import psutil

from unabridged.bench.lanes import in_lane

PATIENCE = 90

_NICEST = 19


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
    """Each process with its answer. Some come and go in a moment, so one that has ended is left out."""
    answers = []
    for process in processes:
        try:
            answers.append((process, getattr(process, question)()))
        except (psutil.Error, OSError):
            if not _is_ending(process):
                raise
    return answers


def _is_ending(process):
    """On its way out a process loses its command line, and refuses some questions as if it were another user's."""
    with contextlib.suppress(psutil.Error, OSError):
        return not (process.is_running() and process.cmdline())
    return True


def having(processes, word):
    return [process for process, command in survey(processes, "cmdline") if word in " ".join(command)]


def alive(processes):
    states = survey(processes, "status")
    return [process for process, state in states if state != psutil.STATUS_ZOMBIE and process.is_running()]


def warm_converters(worker, count=2):
    """The worker's converters once all of them wait for an order, and until then nothing.

    One that was killed is replaced in its own time. A child lowers its priority as the last step of warming up.
    """
    converters = in_lane(worker, "convert")
    warm = [child for child, nice in survey(converters, "nice") if nice >= min(os.nice(0) + 1, _NICEST)]
    idle = [child for child, state in survey(warm, "status") if state == psutil.STATUS_SLEEPING]
    return idle if len(idle) == count else []


@contextlib.contextmanager
def frozen(processes):
    """A job with a batch in a frozen converter stays open, however quick its pages are."""
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        survey(processes, "resume")
