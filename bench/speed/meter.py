"""Wall time, CPU and peak memory of a command, and of the processes that work for it."""

import contextlib
import math
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

import psutil

_SAMPLE_SECONDS = 0.25
_IDLE_SHARE = 0.2


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory: float
    """The peak of all the processes' resident bytes together."""
    child_memory: float = 0.0
    """The peak of any one of our children, with its Tesseract."""


def medians(costs: Sequence[Cost]) -> Cost:
    return replace(costs[0], **{name: median(vars(cost)[name] for cost in costs) for name in vars(costs[0])})


def measure(
    command: Sequence[str | os.PathLike[str]], environment: Mapping[str, str], *, stack: psutil.Process | None = None
) -> tuple[Cost, subprocess.CompletedProcess[str]]:
    """What `stack` and its descendants spend meanwhile is counted too."""
    roots, peaks, ended = [stack] if stack else [], [(0, 0)], threading.Event()

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            peaks.append(_memory(roots))

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        cpu, start = _cpu(roots), time.monotonic()
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        roots = [*roots, psutil.Process(process.pid)]
        sampler = threading.Thread(target=sample)
        sampler.start()
        try:
            code = process.wait()
            wall, cpu = time.monotonic() - start, _cpu(roots[:-1]) - cpu
        finally:
            ended.set()
            sampler.join()
        out.seek(0)
        err.seek(0)
        done = subprocess.CompletedProcess(command, code, out.read(), err.read())
    return Cost(wall, cpu, *map(max, zip(*peaks, strict=True))), done


def wait_until_idle(stack: psutil.Process) -> None:
    before = -math.inf
    while (now := _cpu([stack])) - before > _IDLE_SHARE * _SAMPLE_SECONDS:
        before = now
        time.sleep(_SAMPLE_SECONDS)


def _family(roots: Sequence[psutil.Process]) -> Iterator[psutil.Process]:
    for root in roots:
        with contextlib.suppress(psutil.NoSuchProcess):
            yield from (root, *root.children(recursive=True))


def _cpu(roots: Sequence[psutil.Process]) -> float:
    """Of this process's finished children, and of the roots with their descendants, living or ended."""
    seconds = sum(os.times()[2:4])
    for process in _family(roots):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _memory(roots: Sequence[psutil.Process]) -> tuple[int, int]:
    groups: dict[int, int] = {}
    children: set[int] = set()
    for process in _family(roots):
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
            group = os.getpgid(process.pid)
            groups[group] = groups.get(group, 0) + process.memory_info().rss
            if group == process.pid and any(word.endswith(".child_main") for word in process.cmdline()):
                children.add(group)
    return sum(groups.values()), max((groups[group] for group in children), default=0)
