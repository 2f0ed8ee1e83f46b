"""The cores and memory that this process may really use, which in a container is less than the machine has."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

GIB = 1024**3

# What a child and its Tesseract usually hold, and what the worker, its inspection lane and Temporal hold together.
_CHILD_BYTES = GIB
_OVERHEAD_BYTES = GIB
_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores(root: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> int:
    cores: list[float] = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _groups("cpu", root, membership):
        quota = _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        if len(quota) == 2:
            cores.append(quota[0] / quota[1])
    return max(1, math.ceil(min(cores)))


def usable_memory(root: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> int:
    limits = [psutil.virtual_memory().total]
    for group in _groups("memory", root, membership):
        limits += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    return min(limits)


def pool_size(cores: int, memory: int) -> int:
    return max(1, min(cores, (memory - _OVERHEAD_BYTES) // _CHILD_BYTES))


def memory_cap(children: int, memory: int) -> int:
    """A child's share of the memory, between 1 and 4 GiB."""
    return max(_CHILD_BYTES, min(4 * GIB, (memory - _OVERHEAD_BYTES) // children))


def _groups(controller: str, root: Path, membership: Path) -> Iterator[Path]:
    """This process's control groups and their ancestors, in either version of the interface."""
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (root / controllers / ancestor for ancestor in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """No limit is written as `max` or -1, and gives no number."""
    words = [word for file in files if os.access(file, os.R_OK) for word in file.read_text().split()]
    return [int(word) for word in words if word.isdecimal()]
