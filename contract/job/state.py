"""All that a workflow knows of its job, as one value. It is stored in history when a run continues as new."""

from __future__ import annotations

from datetime import datetime

from pydantic import ConfigDict, Field

from ..model import Frozen
from ..page.coverage import Coverage
from ..page.ranges import LAST_NUMBER, NO_PAGES, PageSet
from ..page.records import PageClass
from ..page.survey import Shape, Survey
from ..receipt.batch import MemberLines
from ..receipt.cache import Assembled, CacheEntry, LookupOutcome
from ..receipt.receipt import Stage, Timeout
from ..receipt.stop import Stop
from ..request.budgets import Allowance
from ..request.request import Caller, Request
from .estimate import Measured
from .tasks import Setup
from .timeline import Timeline

# How many measured pages it takes for a job's own pace to count as much as the estimate.
_PRIOR_PAGES = 3


class Suspect(Frozen):
    """A page that was being read when a child ended. From then on it is converted alone, after the others."""

    leases: int = 0
    memory_kills: int = 0
    kills: int = 0
    fresh_crashes: tuple[str, ...] = ()


class JobState(Frozen):
    format: int = 1
    request: Request
    epoch: str
    submitted: datetime
    allowance: Allowance
    stage: Stage = "lookup"

    setup: Setup | None = None
    lookup: LookupOutcome | None = None
    candidate: CacheEntry | None = None
    shape: Shape | None = None
    survey: Survey = Survey()
    estimate: float | None = None
    children: int = 1
    scheduled_for: datetime | None = None

    coverage: Coverage = Coverage()
    reused: PageSet = NO_PAGES
    attempted: PageSet = NO_PAGES
    measured: dict[PageClass, Measured] = {}
    spent: float = 0.0
    spent_converting: float = 0.0
    longest_lease: float | None = None
    timeline: Timeline = Timeline()

    suspects: dict[int, Suspect] = {}
    cut: PageSet = NO_PAGES
    """Pages whose batch ran out of its lease before it came to them."""
    unsure: PageSet = NO_PAGES
    """Pages whose batch was lost with its worker."""
    deferred: PageSet = NO_PAGES
    """Pages that a reader was unavailable for. They go out again after the others."""
    deferrals: int = 0
    """How often in a row such pages have come back unread, and since when."""
    deferred_since: datetime | None = None
    claims: int = 0
    losses: int = 0
    """Tasks lost in a row."""
    starved: bool = False
    """A task used up the queue budget, and nothing else of the job has been claimed since."""
    degrading: bool = False
    vanishings: int = 0
    """How often assembly has found checkpoints gone, as it does after a quarantine."""

    shown_to_vision: PageSet = NO_PAGES
    vision_notes: dict[str, PageSet] = {}
    """Why the model gave no text for some of those."""
    members: MemberLines | None = None

    cancelled: bool = False
    stop: Stop | None = None
    timeout: Timeout | None = None
    result: Assembled | None = None
    finished: datetime | None = None
    others: tuple[Caller, ...] = ()
    """Attached callers whom this run's outcome may not serve."""
    late: tuple[str, ...] = ()
    """The operations among them that came after the run had given up."""

    @classmethod
    def new(cls, request: Request, run: str, now: datetime) -> JobState:
        return cls(request=request, epoch=run, submitted=now, allowance=Allowance().raised_by(request.caller.budgets))

    @property
    def ready(self) -> Setup:
        if self.setup is None:
            raise RuntimeError("the job has not looked up its engines")
        return self.setup

    @property
    def requested(self) -> PageSet | None:
        return None if self.shape is None else requested_pages(self.request, self.shape)

    @property
    def holds_members(self) -> bool:
        """A range of pages is not the container, and has none."""
        return bool(self.result and self.result.attached and self.request.pages is None)

    @property
    def surveyed(self) -> bool:
        return self.requested is not None and not self.requested - self.survey.pages

    @property
    def pending(self) -> PageSet:
        return (self.requested or NO_PAGES) - self.coverage.pages

    @property
    def processing_budget(self) -> float:
        return self.allowance.processing_seconds(self.estimate or 0.0)

    def page_seconds(self, page_class: PageClass) -> float:
        """The estimate for one page, corrected by this job's own pace."""
        prior = self.ready.costs.page_seconds(self.survey, page_class)
        measured = self.measured.get(page_class, Measured())
        return (prior * _PRIOR_PAGES + measured.seconds) / (_PRIOR_PAGES + measured.pages)

    def seconds_for(self, pages: PageSet) -> float:
        return sum(len(pages & members) * self.page_seconds(name) for name, members in self.survey.classes.items())


class Start(Frozen):
    """The workflow's input. A caller gives only the request."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    request: Request
    attached: tuple[Caller, ...] = ()
    carried: JobState | None = None
    estimate_only: bool = False
    short_path: bool = Field(default=False, validation_alias="brief", serialization_alias="brief")
    """Set for every job's first run but an estimate. Stored histories hold the alias, or lack it and replay without."""


def requested_pages(request: Request, shape: Shape) -> PageSet:
    every = PageSet.span(1, min(shape.total, LAST_NUMBER - 1))
    return every if request.pages is None else every & request.pages
