"""What a worker is made of."""

from dataclasses import dataclass, field

from ..activities.endpoint import VisionEndpoint
from ..contract.job.pacing import Pacing
from ..store.location import count_setting
from . import resources


@dataclass(frozen=True)
class WorkerSettings:
    children: int
    child_memory_bytes: int
    engine: str = "unabridged.convert.engine:Engine"
    pacing: Pacing = field(default_factory=Pacing)
    vision: VisionEndpoint | None = None

    @classmethod
    def from_environment(cls) -> "WorkerSettings":
        memory = resources.usable_memory()
        children = count_setting("UNABRIDGED_CHILDREN") or resources.pool_size(resources.usable_cores(), memory)
        cap = count_setting("UNABRIDGED_CHILD_MEMORY_MB") * 1024**2 or resources.memory_cap(children, memory)
        pacing = Pacing(batch_pages=count_setting("UNABRIDGED_BATCH_PAGES") or None)
        return cls(children, cap, pacing=pacing, vision=VisionEndpoint.from_environment())
