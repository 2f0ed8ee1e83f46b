"""How each answer from a worker changes the job."""

from datetime import datetime

from ...contract.job.admission import check_shape
from ...contract.job.estimate import Measured, blind_survey
from ...contract.job.short import SHORT_JOB_PAGES
from ...contract.job.state import JobState, Suspect
from ...contract.job.tasks import Ending, Lookup, Outcome, PageBatch
from ...contract.job.timeline import earliest
from ...contract.page.coverage import Coverage
from ...contract.page.ranges import NO_PAGES, PageSet
from ...contract.page.records import PageState
from ...contract.receipt.receipt import Timeout
from ...contract.receipt.stop import Stop, StopReason
from .batches import MAX_LOSSES

_MAX_MEMORY_KILLS = 2
_MAX_KILLS = 4
_MAX_ASSEMBLY_FAILURES = 3
_UNOPENABLE = Stop(
    reason=StopReason.MALFORMED,
    message="Opening the file crashes the parser. Get a new copy, or save it again from a program that opens it.",
)
_TOO_HEAVY = Stop(
    reason=StopReason.TOO_LARGE,
    message="Opening the file takes more memory than a converter may use. Split it, or raise the memory cap.",
)


def after_lookup(job: JobState, found: Lookup) -> JobState:
    job = job.but(setup=found.setup, lookup=found.outcome, candidate=found.candidate)
    if found.outcome == "hit" and found.candidate is not None:
        entry = found.candidate
        return job.but(shape=entry.shape, coverage=entry.result.coverage, reused=entry.requested, result=entry.result)
    return job.but(coverage=found.checkpoints, reused=found.checkpoints.pages)


def after_task(job: JobState, before: JobState, outcome: Outcome, scheduled: datetime, now: datetime) -> JobState:
    """The clocks' account of any task. `before` is the job as it stood when the task went out."""
    job = job.but(
        timeline=job.timeline.noting(scheduled, outcome.claimed, now),
        spent=job.spent + outcome.seconds + outcome.assembly_seconds + outcome.inspection_seconds,
        stop=job.stop or outcome.stop,
    )
    if outcome.ending is Ending.QUEUE:
        excused = job.claims > before.claims or job.allowance.queue_seconds > before.allowance.queue_seconds
        return job if excused else job.but(starved=True)
    job = _deferring(job, outcome, now)
    fruitless = outcome.ending is Ending.LOST and not (outcome.coverage.pages or outcome.unavailable)
    job = job.but(losses=job.losses + 1 if fruitless else 0)
    return job if outcome.claimed is None else job.but(claims=job.claims + 1, starved=False)


def _deferring(job: JobState, outcome: Outcome, now: datetime) -> JobState:
    """Pages wait for an unavailable reader as they would for a child: uncharged, and within the queue budget."""
    if outcome.coverage.pages & job.deferred:
        job = job.but(deferrals=0, deferred_since=None)
    if not outcome.unavailable:
        return job
    if outcome.unavailable - job.deferred:
        # The wait starts only once the other pages are done, which is when these go out again.
        return job.but(deferred=job.deferred | outcome.unavailable)
    since = job.deferred_since or now
    job = job.but(deferrals=job.deferrals + 1, deferred_since=since)
    if (now - since).total_seconds() < job.allowance.queue_seconds:
        return job
    gap = Coverage.gap(job.deferred & job.pending, "a reader that it needs was unavailable for all of the queue budget")
    return job.but(coverage=job.coverage.plus(gap), timeout=job.timeout or Timeout(source="queue", stage="convert"))


def after_inspection(job: JobState, outcome: Outcome, count: int, earlier: list[Outcome]) -> JobState:
    """`earlier` holds the tries that failed to open the file before this one."""
    if outcome.shape is None:
        alike = sum((other.ending, other.crash) == (outcome.ending, outcome.crash) for other in earlier)
        stops = {Ending.CRASH: _UNOPENABLE, Ending.MEMORY: _TOO_HEAVY}
        return job.but(stop=job.stop or stops.get(outcome.ending)) if alike else job
    job = job.but(shape=outcome.shape)
    requested = job.requested or NO_PAGES
    job = job.but(
        stop=job.stop or check_shape(outcome.shape, requested),
        coverage=job.coverage.within(requested),
        reused=job.reused & requested,
    )
    if outcome.survey is not None:
        return job.but(survey=job.survey.plus(outcome.survey))
    if outcome.ending in (Ending.CRASH, Ending.MEMORY, Ending.LEASE, Ending.KILLED):
        return job.but(survey=job.survey.plus(blind_survey((requested - job.survey.pages).take(count))))
    return job


def after_finishing(job: JobState, outcome: Outcome) -> JobState:
    """For an inspection that could go on to convert. What it left undone goes the usual way, admission included."""
    if outcome.batch:
        job = job.but(estimate=job.seconds_for(job.pending), longest_lease=outcome.batch.lease_seconds)
        return after_batch(job, outcome.batch, outcome)
    return job.but(starved=False, unsure=SHORT_JOB_PAGES if outcome.ending is Ending.LOST else job.unsure)


def after_vision(job: JobState, page: int, objection: str | None) -> JobState:
    this, notes = PageSet.of([page]), job.vision_notes
    notes = notes | {objection: notes.get(objection, NO_PAGES) | this} if objection else notes
    return job.but(shown_to_vision=job.shown_to_vision | this, vision_notes=notes)


def for_vision(job: JobState) -> PageSet:
    """The doubtful pages that the model has yet to see. Slides and sheets cannot be drawn."""
    wanted = job.request.profile.vision and job.result and job.shape and job.shape.unit == "page"
    pages = job.coverage.having(PageState.DOUBTFUL) - job.coverage.clock_shaped if wanted else NO_PAGES
    return pages - job.shown_to_vision


def after_batch(job: JobState, batch: PageBatch, outcome: Outcome) -> JobState:
    done, number = outcome.coverage.pages, outcome.at_page
    job = job.but(
        coverage=job.coverage.plus(outcome.coverage),
        spent_converting=job.spent_converting + outcome.seconds,
        attempted=job.attempted | done | PageSet.of([number] if number else []),
        timeline=job.timeline.but(processing_started=earliest(job.timeline.processing_started, outcome.claimed)),
    )
    match outcome.ending:
        case Ending.DONE if not (batch.quick or batch.recheck):
            so_far = job.measured.get(batch.page_class, Measured())
            measured = Measured(pages=so_far.pages + len(done), seconds=so_far.seconds + outcome.seconds)
            job = job.but(measured=job.measured | {batch.page_class: measured})
            # If its assembly missed a page, the job's own assembly finds out why.
            whole = outcome.result is not None and outcome.result.coverage.read == job.requested
            return after_assembly(job, outcome, failures=0) if whole else job
        case Ending.LOST:
            return job.but(unsure=job.unsure | batch.pages - done)
        case Ending.LEASE if number:
            return _suspecting(job.but(cut=job.cut | batch.pages - done), number, batch, outcome)
        case Ending.CRASH | Ending.MEMORY | Ending.KILLED if number:
            return _suspecting(job, number, batch, outcome)
        case _:
            return job


def _suspecting(job: JobState, number: int, batch: PageBatch, outcome: Outcome) -> JobState:
    was, ending = job.suspects.get(number, Suspect()), outcome.ending
    crash = (outcome.crash or "",) if ending is Ending.CRASH and batch.fresh else ()
    suspect = Suspect(
        leases=was.leases + (ending is Ending.LEASE),
        memory_kills=was.memory_kills + (ending is Ending.MEMORY),
        kills=was.kills + (ending is Ending.KILLED),
        fresh_crashes=was.fresh_crashes + crash,
    )
    page, gap = PageSet.of([number]), Coverage()
    if crash and crash[0] in was.fresh_crashes:
        gap = Coverage.gap(page, f"it crashed two fresh converters the same way ({crash[0]})", PageState.DAMAGED)
    elif suspect.memory_kills >= _MAX_MEMORY_KILLS:
        gap = Coverage.gap(page, "it needs more memory than a converter may use")
    elif suspect.kills + len(suspect.fresh_crashes) >= _MAX_KILLS:
        gap = Coverage.gap(page, "its converter was ended each time that it was tried")
    others = {other: record for other, record in job.suspects.items() if other not in job.coverage.pages}
    return job.but(suspects=others | {number: suspect}, coverage=job.coverage.plus(gap))


def giving_up(job: JobState) -> JobState:
    """Name the clock that ended this stage, and give each page that is left its reason."""
    reason, source = "the processing budget ran out", "processing"
    if job.cancelled:
        reason, source = "the job was cancelled", None
    elif job.stop is not None:
        reason, source = f"the job stopped ({job.stop.reason})", None
    elif job.starved:
        reason, source = "no converter was free within the queue budget", "queue"
    elif job.losses >= MAX_LOSSES:
        reason, source = "the workers or the store kept failing", None
    gaps = Coverage.gap(job.pending, reason)
    if source == "processing":
        hung = job.pending & PageSet.of(number for number, suspect in job.suspects.items() if suspect.leases > 1)
        gaps = gaps.plus(Coverage.gap(hung, "it outran every lease until the processing budget ran out"))
    timeout = Timeout(source=source, stage=job.stage) if source else None
    return job.but(coverage=job.coverage.plus(gaps), timeout=job.timeout or timeout)


def after_assembly(job: JobState, outcome: Outcome, failures: int) -> JobState:
    """From here on, the pages' states are those of the records that assembly really read.

    Pages whose checkpoints have gone send the job back to conversion.
    """
    if outcome.result is not None:
        gone = job.coverage.read - outcome.result.coverage.read
        if gone and not (job.cancelled or job.timeout) and job.vanishings < _MAX_ASSEMBLY_FAILURES:
            kept = job.coverage.within(job.coverage.pages - gone)
            return job.but(stage="convert", coverage=kept, reused=job.reused - gone, vanishings=job.vanishings + 1)
        return job.but(result=outcome.result, coverage=outcome.result.coverage)
    if failures < _MAX_ASSEMBLY_FAILURES:
        return job
    message = (
        f"The pages were converted and are kept, but joining them failed ({outcome.crash or outcome.ending}). "
        "Try a part of the document with --pages, or a higher memory cap."
    )
    return job.but(stop=Stop(reason=StopReason.ASSEMBLY_FAILED, message=message))


def on_new_engines(job: JobState) -> JobState:
    """Pages from different engines never mix, so the job starts again with only its callers and its clocks."""
    kept = {name: getattr(job, name) for name in ("allowance", "timeline", "others", "late")}
    return JobState.new(job.request, job.epoch, job.submitted).but(**kept)
