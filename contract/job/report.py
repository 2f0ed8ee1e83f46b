"""From a job to what is said and kept of it: the receipt, the standing and the cache entry."""

from datetime import datetime

from ..page.coverage import Coverage
from ..page.findings import PRESERVED_NOTE
from ..page.ranges import NO_PAGES, PageSet
from ..page.records import PageClass, PageState
from ..receipt.batch import MemberLines
from ..receipt.cache import CacheEntry, gate
from ..receipt.receipt import (
    BudgetLines,
    CacheLines,
    Continuation,
    EstimateLines,
    FallbackLine,
    Fault,
    Ids,
    Objective,
    PageLines,
    Receipt,
    Standing,
    Timeout,
    Times,
)
from ..receipt.stop import Stop
from ..receipt.verdict import COMPLETE, Verdict, decide, verdict_of_stop
from ..request import identity
from ..request.budgets import BUDGET_POLICY_VERSION
from ..request.profile import Profile
from ..request.request import Request
from .admission import admit
from .callers import unserved
from .estimate import lessons_of
from .state import JobState
from .tasks import Backlog, Publish

_ACCEPTED = (PageState.ACCEPTED, PageState.BLANK)


def verdict_of(job: JobState) -> Verdict | None:
    if job.finished is None:
        return None
    own = _own_verdict(job)
    return (job.members or MemberLines()).over(own) if job.holds_members and job.stop is None else own


def _own_verdict(job: JobState) -> Verdict:
    return decide(job.requested, job.coverage, job.request.profile, stop=job.stop, assembled=job.result is not None)


def bare_receipt(request: Request) -> Receipt:
    """All that the request alone shows."""
    budgets = request.caller.budgets
    return Receipt(
        scope="document" if request.pages is None else "range",
        ids=Ids(
            operation=request.caller.operation,
            job=identity.job_id(request),
            source=identity.source_id(request.source),
            locked=request.source.locked,
        ),
        media_type=request.source.media_type,
        profile=request.profile,
        budgets=BudgetLines(queue_seconds=budgets.queue_seconds, processing_seconds=budgets.processing_seconds),
        objective=Objective(seconds=budgets.objective_seconds, if_busy=budgets.if_busy),
        pages=PageLines(asked=request.pages),
    )


def stop_receipt(stop: Stop, operation: str, profile: Profile, pages: PageSet | None, now: datetime) -> Receipt:
    """For a stop that came before any bytes were stored, and so before there was a job."""
    return Receipt(
        verdict=verdict_of_stop(stop),
        scope="document" if pages is None else "range",
        stop=stop,
        ids=Ids(operation=operation),
        profile=profile,
        times=Times(submitted=now, finished=now),
        pages=PageLines(asked=pages),
        cache=CacheLines(admission="refused", reason="page_range_unknown"),
    )


def receipt_of(job: JobState, run: str) -> Receipt:
    bare, verdict, requested = bare_receipt(job.request), verdict_of(job), job.requested
    coverage = job.coverage.closed(requested or NO_PAGES)
    hit = job.candidate if job.lookup == "hit" else None
    key, maker = _cache_key(job), hit or job.setup
    classification: PageClass | None = hit.classification if hit else job.survey.classification
    ids = bare.ids.but(run=run)
    if key and job.result and job.stop is None:
        artifact = identity.artifact_id(key, classification, coverage, job.result.settled)
        ids = ids.but(artifact=artifact, artifact_run=hit.run if hit else run, result=job.result.digest)
    estimate = _estimate(job)
    return bare.but(
        verdict=verdict,
        stop=job.stop,
        ids=ids,
        media_type=job.shape.media_type if job.shape else bare.media_type,
        engines={**maker.engines, "fingerprint": maker.fingerprint} if maker else {},
        classification=classification,
        budgets=_budgets(job),
        objective=bare.objective.but(met=_objective_met(job)),
        times=_times(job),
        timeout=job.timeout or (Timeout(source="processing", stage="convert") if coverage.clock_shaped else None),
        estimate=estimate,
        continuation=_continuation(job, verdict, estimate),
        pages=_pages(job, coverage),
        fallbacks=tuple(
            FallbackLine(reason=name, cause=name.cause, pages=pages, count=len(pages))
            for name, pages in coverage.fallbacks.items()
        ),
        reviews=job.result.reviews if job.result else (),
        members=job.members,
        cache=_cache(job, verdict, key),
    )


def _cache_key(job: JobState) -> str | None:
    ocr_asked = job.result is None or job.result.ocr_asked
    return identity.cache_key(job.request, job.setup.conversion(ocr_asked=ocr_asked)) if job.setup else None


def _cache(job: JobState, verdict: Verdict | None, key: str | None) -> CacheLines:
    cache = CacheLines(lookup=job.lookup, candidate_verdict=job.candidate.verdict if job.candidate else None, key=key)
    if verdict is None:
        return cache
    decision = gate(_own_verdict(job) if verdict in COMPLETE else verdict, pages_counted=bool(job.requested))
    return cache.but(admission=decision.admission, reason=decision.reason)


def estimate_receipt(job: JobState, backlog: Backlog, now: datetime) -> Receipt:
    """What a job would be told at admission. It has a verdict only if the job could not run."""
    if job.estimate is not None:
        decision = admit(job, backlog, now)
        job = job.but(children=backlog.children, stop=job.stop or decision.refusal, scheduled_for=decision.start_at)
    receipt = receipt_of(job.but(finished=now if job.stop or job.estimate is None else None), run="")
    return receipt.but(
        ids=receipt.ids.but(run=None),
        continuation=Continuation(),
        cache=CacheLines(key=receipt.cache.key),
        pages=receipt.pages.but(missing=NO_PAGES, faults=()),
    )


def standing_of(job: JobState) -> Standing:
    return Standing(
        tenant=job.request.tenant,
        verdict=verdict_of(job),
        pages_done=len(job.coverage.read),
        pages_total=job.shape.total if job.shape else None,
        remaining_seconds=round(job.seconds_for(job.pending), 2) if job.stage == "convert" else 0.0,
    )


def publication(job: JobState, run: str) -> Publish:
    """The receipt is always kept. The result enters the cache only through the gate."""
    receipt = receipt_of(job, run)
    publish = Publish(
        tenant=job.request.tenant,
        trace=job.request.caller.trace,
        receipt=receipt,
        fingerprint=job.setup.fingerprint if job.setup else None,
        lessons=lessons_of(job.survey, job.measured),
        served=_served(job, receipt) if job.request.source.locked else (),
    )
    admission = receipt.cache.admission
    if admission not in ("canonical", "fallback") or job.lookup == "hit":
        return publish
    assert receipt.verdict and receipt.ids.artifact and job.shape and job.result
    entry = CacheEntry(
        cache_class=admission,
        verdict=_own_verdict(job),
        artifact=receipt.ids.artifact,
        run=run,
        source=job.request.source.digest,
        fingerprint=job.ready.fingerprint,
        engines=job.ready.engines,
        shape=job.shape,
        classification=receipt.classification,
        requested=receipt.pages.requested,
        result=job.result,
    )
    return publish.but(key=receipt.cache.key, entry=entry)


def _served(job: JobState, receipt: Receipt) -> tuple[str, ...]:
    operations = (caller.operation for caller in (job.request.caller, *job.others))
    return tuple(each for each in operations if each not in receipt.continuation.handed_on)


def _budgets(job: JobState) -> BudgetLines:
    settled = job.estimate is not None or not job.allowance.default_processing
    return BudgetLines(
        queue_seconds=job.allowance.queue_seconds,
        processing_seconds=round(job.processing_budget, 3) if settled else None,
        longest_lease_seconds=job.longest_lease and round(job.longest_lease, 3),
        fallback_pages=job.request.profile.fallback_allowance(len(job.requested)) if job.requested else None,
        policy_version=BUDGET_POLICY_VERSION,
    )


def _objective_met(job: JobState) -> bool | None:
    objective = job.request.caller.budgets.objective_seconds
    if objective is None or job.finished is None:
        return None
    return job.result is not None and (job.finished - job.submitted).total_seconds() <= objective


def _times(job: JobState) -> Times:
    return Times(
        submitted=job.submitted,
        scheduled_for=job.scheduled_for,
        queued=job.timeline.queued,
        claimed=job.timeline.claimed,
        processing_started=job.timeline.processing_started,
        finished=job.finished,
        queue_seconds=round(job.timeline.queue_seconds, 3),
        processing_seconds=round(job.spent, 3),
        conversion_seconds=round(job.spent_converting, 4),
    )


def _estimate(job: JobState) -> EstimateLines:
    if job.estimate is None:
        return EstimateLines()
    left = (job.requested or NO_PAGES) - job.coverage.read
    seconds = job.seconds_for(left)
    return EstimateLines(
        seconds=round(job.estimate, 4),
        remaining_seconds=round(seconds, 3),
        remaining_wall_seconds=round(seconds / max(1, min(job.children, len(left))), 3),
        children=job.children if job.attempted or job.finished is None else None,
        version=job.ready.costs.version,
    )


def _continuation(job: JobState, verdict: Verdict | None, estimate: EstimateLines) -> Continuation:
    hit = job.lookup == "hit"
    common = Continuation(
        adoption="cache" if hit else "none", new_compute=job.lookup is not None and not hit, cancelled=job.cancelled
    )
    if verdict is not None:
        return common.but(handed_on=tuple(caller.operation for caller in unserved(job, verdict)))
    scheduled = job.stage == "admit" and job.scheduled_for is not None
    return common.but(
        state="processing_continues",
        server_state="scheduled" if scheduled else "running",
        stage=job.stage,
        retry_after_seconds=max(1.0, estimate.remaining_wall_seconds or 0.0),
    )


def _pages(job: JobState, coverage: Coverage) -> PageLines:
    faults = [group for group in coverage.groups if group.state not in _ACCEPTED]
    return PageLines(
        unit=job.shape.unit if job.shape else "page",
        total=job.shape.total if job.shape else None,
        asked=job.request.pages,
        requested=job.requested or NO_PAGES,
        attempted=len(job.attempted),
        done=len(coverage.read),
        accepted=len(coverage.having(*_ACCEPTED)),
        reused=len(job.reused & coverage.read),
        duplicates=job.result.duplicates if job.result and job.lookup != "hit" else 0,
        blank=coverage.having(PageState.BLANK),
        preserved=job.result.notes.get(PRESERVED_NOTE, NO_PAGES) if job.result else NO_PAGES,
        missing=coverage.having(PageState.MISSING),
        doubtful=coverage.having(PageState.DOUBTFUL),
        damaged=coverage.having(PageState.DAMAGED),
        classes=job.survey.classes,
        routes=coverage.routes,
        faults=tuple(Fault(pages=group.pages, state=group.state, reason=group.reason) for group in faults),
        notes=job.result.notes | job.vision_notes if job.result else {},
    )
