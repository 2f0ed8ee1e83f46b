"""Which pages go out next, by which route, and under how long a lease."""

from collections.abc import Sequence
from typing import Any

from ...contract.job.state import JobState, Suspect
from ...contract.job.tasks import PageBatch
from ...contract.page.ranges import NO_PAGES, PageSet
from ...contract.page.records import PageClass
from ...contract.request.request import account_of

MAX_LOSSES = 30

_WINDOW_PER_CHILD = 2
_MAX_WINDOW = 200
_LEAST_BATCH_SECONDS = 0.25
LEAST_LEASE_SECONDS = 0.2
LEASE_GROWTH = 3
_QUICK_COST = 0.5
_SHORT_JOB_BATCHES = 3
_SHORT_JOB_WEIGHT = 8.0
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 10.0
_LONGEST_DEFERRAL_SECONDS = 60.0
"""Each try repeats the work of the readers before the one that is away."""


def halted(job: JobState) -> bool:
    return job.cancelled or job.stop is not None or job.starved or job.losses >= MAX_LOSSES


def fairness(job: JobState) -> tuple[str, float]:
    """The key and its weight. Tenants take turns at the children, and so do short and long jobs.

    With equal weights, a short job would stand behind a long one's batch that was already waiting.
    """
    long = (job.estimate or 0.0) > _SHORT_JOB_BATCHES * job.ready.pacing.batch_seconds
    tenant = account_of(job.request.tenant)
    return (f"{tenant}:long", 1.0) if long else (f"{tenant}:short", _SHORT_JOB_WEIGHT)


def pause_after_losses(job: JobState) -> float:
    """A lost worker's tasks go out again at once. A failing store and an unavailable reader are given time."""
    if job.losses > _WINDOW_PER_CHILD:
        return min(_FIRST_PAUSE_SECONDS * 2**job.losses, _LONGEST_PAUSE_SECONDS)
    if job.deferrals and job.pending and not job.pending - job.deferred:
        return min(_FIRST_PAUSE_SECONDS * 2 ** min(job.deferrals, MAX_LOSSES), _LONGEST_DEFERRAL_SECONDS)
    return 0.0


def next_batch(job: JobState, out: Sequence[PageBatch]) -> PageBatch | None:
    """None means that nothing can go out until a batch comes back; with none out, conversion is over."""
    waiting = job.pending - job.deferred or job.pending
    for batch in out:
        waiting -= batch.pages
    if halted(job) or not waiting or len(out) >= min(_WINDOW_PER_CHILD * job.children, _MAX_WINDOW):
        return None
    batch = _affordable(job, waiting, out, quick=job.degrading)
    if batch is None and not out and job.request.profile.degrade_on_deadline:
        return _affordable(job, waiting, out, quick=True)
    return batch


def _affordable(job: JobState, waiting: PageSet, out: Sequence[PageBatch], *, quick: bool) -> PageBatch | None:
    unspent = _budget(job, quick=quick) - job.spent
    room = unspent - sum(batch.lease_seconds for batch in out)
    suspects = job.pending & PageSet.of(job.suspects)
    if waiting - suspects:
        batch = _ordinary(job, waiting - suspects, unspent)
    elif any(batch.pages - suspects for batch in out):
        return None  # A page that hangs must not take the budget that the others may still need.
    else:
        batch = _isolated(job, waiting, unspent / len(suspects))

    if job.request.profile.degrade_on_deadline and not quick and job.seconds_for(job.pending) > unspent:
        room -= _QUICK_COST * job.seconds_for(waiting - batch.pages)
        affordable = int(room / (2 * job.page_seconds(batch.page_class)))
        if affordable < 1:
            return None
        batch = batch.but(pages=batch.pages.take(affordable))
    cost = job.seconds_for(batch.pages)
    lease = min(batch.lease_seconds, room)
    if lease < LEAST_LEASE_SECONDS or (out and lease < min(batch.lease_seconds, 2 * cost)):
        return None
    return batch.but(lease_seconds=lease, quick=quick, recheck=bool(batch.pages & job.unsure))


def _budget(job: JobState, *, quick: bool) -> float:
    """The quick routes get one lease of their own, since they start when the budget has failed."""
    extra = job.ready.pacing.lease(_QUICK_COST * (job.estimate or 0.0)) if quick else 0.0
    return job.processing_budget + extra


def _ordinary(job: JobState, waiting: PageSet, unspent: float) -> PageBatch:
    pacing, page_class = job.ready.pacing, _class_of(job, waiting.first)
    page_seconds, left = job.page_seconds(page_class), job.seconds_for(job.pending)
    # Batches shrink with what is still to go out, so that every child is busy to the last second.
    unsent = job.seconds_for(waiting)
    seconds = min(pacing.batch_seconds, max(unsent / (_WINDOW_PER_CHILD * job.children), _LEAST_BATCH_SECONDS))
    count = pacing.batch_pages or max(1, round(seconds / page_seconds))
    lease = pacing.lease(count * page_seconds)
    if waiting.first in job.cut:
        count, lease = max(1, count // 2), 2 * lease
    pages = (waiting & job.survey.classes.get(page_class, NO_PAGES)).take(count)
    cost = len(pages) * page_seconds
    # Leases out never add up to more than the budget, so a tight one is shared in proportion to the work.
    share = max(unspent * cost / left, 2 * cost + 1)
    return PageBatch(pages=pages, page_class=page_class, lease_seconds=min(lease, share))


def _isolated(job: JobState, waiting: PageSet, share: float) -> PageBatch:
    number = min(waiting, key=lambda page: job.suspects[page].leases)
    suspect: Suspect = job.suspects[number]
    page_class = _class_of(job, number)
    lease = job.ready.pacing.lease(job.page_seconds(page_class)) * LEASE_GROWTH ** min(suspect.leases, 20)
    return PageBatch(pages=PageSet.of([number]), page_class=page_class, lease_seconds=min(lease, share), fresh=True)


def _class_of(job: JobState, number: int) -> PageClass:
    return next(name for name, members in job.survey.classes.items() if number in members)


def task_fields(job: JobState, lease: float) -> dict[str, Any]:
    return {"request": job.request, "fingerprint": job.ready.fingerprint, "epoch": job.epoch, "lease_seconds": lease}
