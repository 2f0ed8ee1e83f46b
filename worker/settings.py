"""What a worker is made of."""

import os
from dataclasses import dataclass, field

from ..contract.errors import StackError
from ..contract.pacing import Pacing
from . import resources


@dataclass(frozen=True)
class WorkerSettings:
    children: int
    child_memory_bytes: int
    engine: str = "unabridged.convert.engine:Engine"
    pacing: Pacing = field(default_factory=Pacing)

    @classmethod
    def from_environment(cls) -> "WorkerSettings":
        memory = resources.usable_memory()
        children = _count("UNABRIDGED_CHILDREN") or resources.pool_size(resources.usable_cores(), memory)
        cap = _count("UNABRIDGED_CHILD_MEMORY_MB") * 1024**2 or resources.memory_cap(children, memory)
        return cls(children, cap, pacing=Pacing(batch_pages=_count("UNABRIDGED_BATCH_PAGES") or None))


def _count(name: str) -> int:
    text = os.environ.get(name, "")
    if text and not (text.isdecimal() and int(text)):
        raise StackError(f"{name} must be a whole number above 0.")
    return int(text or 0)
