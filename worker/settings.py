"""What a worker is made of."""

from dataclasses import dataclass, field

from ..activities.endpoint import VisionEndpoint
from ..contract.job.pacing import Pacing
from ..store.location import count_setting
from . import resources

_MISSED_BEATS = 3


@dataclass(frozen=True)
class WorkerSettings:
    children: int
    child_memory_bytes: int
    engine: str = "unabridged.convert.engine:Engine"
    pacing: Pacing = field(default_factory=Pacing)
    vision: VisionEndpoint | None = None
    between_heartbeats: float = 0.5
    """An activity hears of a cancel only when a heartbeat is really sent, and each one costs the server a write."""

    @classmethod
    def from_environment(cls) -> "WorkerSettings":
        memory = resources.usable_memory()
        children = count_setting("UNABRIDGED_CHILDREN") or resources.pool_size(resources.usable_cores(), memory)
        cap = count_setting("UNABRIDGED_CHILD_MEMORY_MB") * 1024**2 or resources.memory_cap(children, memory)
        beat = count_setting("UNABRIDGED_HEARTBEAT_SECONDS") or cls.between_heartbeats
        pacing = Pacing(
            batch_pages=count_setting("UNABRIDGED_BATCH_PAGES") or None,
            heartbeat_seconds=max(Pacing().heartbeat_seconds, _MISSED_BEATS * beat),
        )
        return cls(children, cap, pacing=pacing, vision=VisionEndpoint.from_environment(), between_heartbeats=beat)
