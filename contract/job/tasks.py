"""The workflow's activities: what each is given and what it answers. They carry digests, counts and ranges."""

from datetime import datetime
from enum import StrEnum

from ..model import Frozen
from ..page.coverage import Coverage
from ..page.ranges import NO_PAGES, PageSet
from ..page.records import PageClass
from ..page.survey import Shape, Survey
from ..receipt.cache import Assembled, CacheEntry, LookupOutcome
from ..receipt.receipt import Receipt
from ..receipt.stop import Stop
from ..request.request import Request
from .estimate import Costs, Lesson
from .pacing import Pacing


class Setup(Frozen):
    """What only a worker knows."""

    engines: dict[str, str]
    fingerprint: str
    pacing: Pacing
    costs: Costs
    searchable: bool = False
    """The namespace has our search attributes."""
    conversion_with_ocr: str | None = None
    conversion_without_ocr: str | None = None

    def conversion(self, *, ocr_asked: bool) -> str:
        """What the cache key knows of the engines. An older history holds only the fingerprint."""
        return (self.conversion_with_ocr if ocr_asked else self.conversion_without_ocr) or self.fingerprint


class Asker(Frozen):
    tenant: str
    fingerprint: str


class Backlog(Frozen):
    children: int = 1
    jobs: tuple[float, ...] = ()
    """The estimated seconds left in each of the tenant's other jobs, and in all the jobs of each other tenant."""


class Lookup(Frozen):
    setup: Setup
    outcome: LookupOutcome
    candidate: CacheEntry | None = None
    checkpoints: Coverage = Coverage()
    backlog: Backlog | None = None
    """A figure that the worker had at hand, which spares a small job the asking."""


class Task(Frozen):
    """Work for one child, under one lease."""

    request: Request
    fingerprint: str
    epoch: str
    """The job's first run, which labels the checkpoints that the job writes."""
    lease_seconds: float


class Inspect(Task):
    surveyed: PageSet
    """The task surveys the next `count` requested pages after these."""
    count: int
    finishing: Setup | None = None
    """With this, a job that proves short is converted and assembled in the same claim."""


class PageBatch(Frozen):
    pages: PageSet
    page_class: PageClass
    lease_seconds: float
    quick: bool = False
    fresh: bool = False
    """Needs a child that has read nothing, so that a crash can only be this page's."""
    recheck: bool = False
    """A lost worker may have checkpointed some of these pages without saying so."""


class Assemble(Task):
    shape: Shape
    requested: PageSet
    gaps: Coverage
    """The state and reason of each page that has no record."""


class Convert(Task):
    batch: PageBatch
    checkpoint_seconds: float
    assembly: Assemble | None = None
    """Carried out in the same claim if the batch ends well, which spares a small job a trip through the queue."""


class Unpacking(Task):
    """Store a container's members, and their list as that of a batch."""

    batch: str


class Unpacked(Frozen):
    documents: int
    skipped: int


class VisionQuestion(Frozen):
    request: Request
    page: int


class Publish(Frozen):
    tenant: str
    receipt: Receipt
    trace: str | None = None
    repeated: bool = False
    """An earlier form of this receipt was published, and counted."""
    key: str | None = None
    entry: CacheEntry | None = None
    fingerprint: str | None = None
    lessons: dict[PageClass, Lesson] = {}
    served: tuple[str, ...] = ()
    """For an unlocked source, the operations that no longer need it."""


class Ending(StrEnum):
    DONE = "done"
    STOPPED = "stopped"
    LEASE = "lease"
    """The lease ran out."""
    CRASH = "crash"
    """The child died in a way that content can cause."""
    MEMORY = "memory"
    KILLED = "killed"
    """The machine ended the child, or failed it."""
    CANCELLED = "cancelled"
    QUEUE = "queue"
    """No child took the task within the queue budget."""
    LOST = "lost"
    """The worker or the store failed, or a reader was unavailable. The document is not at fault."""


class Outcome(Frozen):
    """How a task ended, and what it got done. A running task's heartbeat is its outcome so far."""

    ending: Ending
    claimed: datetime | None = None
    seconds: float = 0.0
    """The child's seconds, which are all that a job is charged."""
    assembly_seconds: float = 0.0
    """Charged too, where a batch went on to assemble its job."""
    inspection_seconds: float = 0.0
    """And where an inspection went on to convert `batch`. The ending and the seconds are then the batch's."""
    batch: PageBatch | None = None
    unpacked: Unpacked | None = None
    stop: Stop | None = None
    crash: str | None = None
    """The signal or the type of exception."""
    at_page: int | None = None
    coverage: Coverage = Coverage()
    """The pages whose records are in the store."""
    unavailable: PageSet = NO_PAGES
    """The pages that were passed over, because a reader that they need was busy or away."""
    shape: Shape | None = None
    survey: Survey | None = None
    result: Assembled | None = None
