"""Whether a job runs now, runs later or is refused. The output class never changes to buy time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from ..limits import MAX_PAGES, MAX_SOURCE_BYTES
from ..model import Frozen
from ..page.ranges import LAST_NUMBER, NO_PAGES, PageSet
from ..page.survey import Shape
from ..receipt.receipt import Standing
from ..receipt.stop import Stop, StopReason
from ..request.budgets import Budgets
from .state import JobState
from .tasks import Backlog

# A range that is said to fit leaves room for the estimate's error.
_HEADROOM = 0.75
_ROUGH_BACKLOG_AGE = timedelta(seconds=5)

TOO_MANY_BYTES = Stop(
    reason=StopReason.TOO_LARGE,
    message=f"The file is larger than the limit of {MAX_SOURCE_BYTES // 1024**3} GiB. Split it into smaller files.",
)


class Admission(Frozen):
    """With neither field, the job runs now."""

    refusal: Stop | None = None
    start_at: datetime | None = None


def check_shape(shape: Shape, requested: PageSet) -> Stop | None:
    """The refusals that need no more than the page count."""
    if shape.total < 1:
        message = "The file opens, but no page can be found in it. Get a new copy of it."
        return Stop(reason=StopReason.PAGE_COUNT_UNKNOWN, message=message)
    if not requested:
        message = f"The document ends at {shape.unit} {shape.total}. Choose --pages within 1-{shape.total}."
        return Stop(reason=StopReason.NO_SUCH_PAGES, message=message)
    if len(requested) > MAX_PAGES or shape.total >= LAST_NUMBER:
        fit = requested.take(MAX_PAGES) if shape.total < LAST_NUMBER else None
        message = f"One job takes at most {MAX_PAGES:,} pages, and the document has {shape.total:,}."
        return _refusal(StopReason.TOO_LARGE, f"{message} Split the file", fit)
    return None


def backlog_for(tenant: str, open_jobs: Iterable[Standing], children: int) -> Backlog:
    """Another tenant takes one turn at the children however many jobs it has, so it counts as one job."""
    own: list[float] = []
    foreign: defaultdict[str, float] = defaultdict(float)
    for standing in open_jobs:
        if standing.tenant == tenant:
            own.append(standing.remaining_seconds)
        else:
            foreign[standing.tenant] += standing.remaining_seconds
    return Backlog(children=children, jobs=tuple(filter(None, [*own, *foreign.values()])))


def rough_backlog_will_do(job: JobState, now: datetime) -> bool:
    """A figure from the job's lookup serves a caller who set no bound on waiting, while it is seconds old."""
    asked = job.request.caller.budgets
    return asked.but(processing_seconds=None) == Budgets() and now - job.submitted < _ROUGH_BACKLOG_AGE


def admit(job: JobState, backlog: Backlog, now: datetime) -> Admission:
    own, budget, asked = job.seconds_for(job.pending), job.processing_budget, job.request.caller.budgets
    if own > budget and not job.request.profile.degrade_on_deadline:
        message = f"The estimate of {own:.1f} s does not fit the processing budget of {budget:g} s."
        fit = _longest_start(job, lambda pages: job.seconds_for(pages) <= _HEADROOM * budget)
        return Admission(refusal=_refusal(StopReason.OVER_BUDGET, f"{message} Raise --processing-budget", fit))

    objective = asked.objective_seconds
    time_left = None if objective is None else objective - (now - job.submitted).total_seconds()
    queue_fits = _first_wait(job, backlog) <= job.allowance.queue_seconds

    def in_time(pages: PageSet, share: float = 1.0) -> bool:
        return time_left is None or _wall_seconds(job, pages, backlog) <= share * time_left

    if not job.pending or (queue_fits and in_time(job.pending)):
        return Admission()
    drained = now + timedelta(seconds=sum(backlog.jobs) / backlog.children) if backlog.jobs else None
    if asked.if_busy == "schedule":
        if not queue_fits:
            return Admission(start_at=drained)
        # It is held for as long as the backlog would have delayed it, unless idle workers would be too late as well.
        idle = _wall_seconds(job, job.pending, Backlog(children=backlog.children))
        delay = _wall_seconds(job, job.pending, backlog) - idle
        return Admission(start_at=now + timedelta(seconds=delay) if delay and idle <= (objective or 0.0) else None)
    if not queue_fits:
        message = "The workers' backlog is longer than the queue budget. Try again later, or raise --queue-budget"
        return Admission(refusal=_refusal(StopReason.OVER_CAPACITY, message, None, drained))
    message = (
        f"The workers need about {_wall_seconds(job, job.pending, backlog):.1f} s, "
        f"which is past the objective of {objective:g} s. Raise --objective"
    )
    fit = _longest_start(job, lambda pages: in_time(pages, _HEADROOM))
    return Admission(refusal=_refusal(StopReason.OVER_CAPACITY, message, fit, drained))


def _first_wait(job: JobState, backlog: Backlog) -> float:
    """Jobs take turns, so a new batch waits for one round of each other job's batches, not for those jobs' ends."""
    turn = job.ready.pacing.batch_seconds * backlog.children
    return sum(min(seconds, turn) for seconds in backlog.jobs) / backlog.children


def _wall_seconds(job: JobState, pages: PageSet, backlog: Backlog) -> float:
    own = job.seconds_for(pages)
    shared = sum(min(seconds, own) for seconds in backlog.jobs) / backlog.children
    return max(shared, _first_wait(job, backlog)) + own / max(1, min(backlog.children, len(pages)))


def _longest_start(job: JobState, fits: Callable[[PageSet], bool]) -> PageSet | None:
    """The longest start of the requested pages whose unfinished part fits."""
    requested, pending = job.requested or NO_PAGES, job.pending
    lasts = range(1, requested.last + 1)
    last = bisect_right(lasts, False, key=lambda number: not fits(pending & PageSet.span(1, number)))
    return requested & PageSet.span(1, last) or None


def _refusal(reason: StopReason, message: str, fit: PageSet | None, retry_at: datetime | None = None) -> Stop:
    ending = f", or convert a range that fits: --pages {fit}." if fit else "."
    return Stop(reason=reason, message=message + ending, pages_that_fit=fit, retry_at=retry_at)
