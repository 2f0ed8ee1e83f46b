from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import jobs

from unabridged import PageSet, Receipt, Resume, Verdict
from unabridged.client.continuation import resume_delay
from unabridged.contract.job import callers
from unabridged.contract.job.admission import admit, backlog_for
from unabridged.contract.job.callers import unknown
from unabridged.contract.job.tasks import Backlog, Ending, Outcome
from unabridged.contract.job.timeline import Timeline
from unabridged.contract.page.coverage import Coverage
from unabridged.contract.page.records import PageState, PageStatus
from unabridged.contract.receipt.receipt import Continuation, Standing
from unabridged.contract.request.budgets import Budgets
from unabridged.contract.request.profile import Profile
from unabridged.contract.request.request import Caller
from unabridged.workflows.decisions import progress
from unabridged.workflows.decisions.batches import MAX_LOSSES, next_batch

HANG = 1e9


def at(seconds):
    return jobs.NOW + timedelta(seconds=seconds)


def simulate(job, seconds_of):
    """Carry out the job's batches, each page taking the seconds given, until none is left to send."""
    out = []
    while True:
        while batch := next_batch(job, out):
            assert not any(batch.pages & other.pages for other in out)
            job = job.but(degrading=job.degrading or batch.quick)
            out.append(batch)
        if not out:
            return progress.giving_up(job) if job.pending else job
        batch, used, done, stuck = out.pop(0), 0.0, [], None
        for number in batch.pages:
            used += 0.1 if batch.quick else seconds_of(number)
            if used > batch.lease_seconds:
                used, stuck = batch.lease_seconds, number
                break
            state = {"state": "fallback", "fallback": "quick_ocr"} if batch.quick else {"state": "accepted"}
            done.append(PageStatus(number=number, **state))
        ending = Ending.LEASE if stuck else Ending.DONE
        outcome = Outcome(ending=ending, claimed=jobs.NOW, seconds=used, at_page=stuck, coverage=Coverage.of(done))
        job = progress.after_batch(progress.after_task(job, job, outcome, jobs.NOW, jobs.NOW), batch, outcome)


@given(
    st.lists(st.sampled_from([0.01, 1, 1, 3, 40, HANG]), min_size=1, max_size=30), st.floats(1, 500), st.integers(1, 8)
)
def test_conversion_ends_within_its_budget_with_every_page_accounted_for(costs, budget, children):
    job = simulate(jobs.job(len(costs), processing_seconds=budget, children=children), lambda number: costs[number - 1])

    assert job.spent <= budget + 1e-6
    assert job.coverage.pages == job.requested
    assert not job.coverage.clock_shaped
    assert (job.timeout is not None) == bool(job.coverage.having(PageState.MISSING))


@given(st.sets(st.integers(1, 60), max_size=3), st.sampled_from([0.1, 1, 10]))
def test_with_default_budgets_only_the_pages_that_hang_are_left(hanging, pace):
    job = simulate(jobs.job(60), lambda number: HANG if number in hanging else pace)

    assert set(job.coverage.having(PageState.MISSING)) == hanging


@pytest.mark.parametrize(("budget", "degraded"), [(60, False), (30, True), (1, True)])
def test_degrading_starts_only_when_the_budget_cannot_cover_the_rest(budget, degraded):
    job = simulate(jobs.job(40, processing_seconds=budget, profile=Profile(degrade_on_deadline=True)), lambda _: 1)
    quick = job.coverage.clock_shaped

    assert job.coverage.read == job.requested
    assert quick == (PageSet.span(quick.first, 40) if degraded else PageSet())


def test_lost_tasks_are_free_and_capped_apart():
    job = jobs.job(processing_seconds=20)
    for _ in range(MAX_LOSSES):
        batch = next_batch(job, [])
        lost = Outcome(ending=Ending.LOST)
        job = progress.after_batch(progress.after_task(job, job, lost, jobs.NOW, at(60)), batch, lost)

    assert (job.spent, batch.recheck, next_batch(job, [])) == (0, True, None)
    assert progress.giving_up(job).timeout is None


def test_queue_time_is_the_wait_during_which_nothing_of_the_job_ran():
    timeline = Timeline().noting(at(0), at(7), at(8)).noting(at(0), at(5), at(10))
    assert timeline.queue_seconds == 5

    later = timeline.folded().noting(at(20), None, at(23)).noting(at(23), at(24), at(30))
    assert (later.queue_seconds, later.queued, later.claimed) == (9, at(0), at(5))


@pytest.mark.parametrize(
    ("budgets", "backlog", "decision"),
    [
        ({}, [10_000], "run"),
        ({"processing_seconds": 99}, [], "over_budget"),
        ({"objective_seconds": 60, "if_busy": "reject"}, [], "run"),
        ({"objective_seconds": 60, "if_busy": "reject"}, [500], "over_capacity"),
        ({"objective_seconds": 60}, [500], "schedule"),
        ({"objective_seconds": 10}, [500], "run"),
        ({"objective_seconds": 10, "if_busy": "reject"}, [], "over_capacity"),
        ({"queue_seconds": 20}, [500] * 10, "schedule"),
        ({"queue_seconds": 20, "if_busy": "reject"}, [500] * 10, "over_capacity"),
    ],
)
def test_admission(budgets, backlog, decision):
    job, others = jobs.job(100, **budgets), Backlog(children=2, jobs=backlog)
    admission = admit(job, others, jobs.NOW)

    assert (admission.refusal.reason if admission.refusal else "schedule" if admission.start_at else "run") == decision
    if admission.refusal and (fit := admission.refusal.pages_that_fit):
        assert admit(job.but(request=job.request.but(pages=fit)), others, jobs.NOW).refusal is None


def test_one_tenants_crowd_of_jobs_holds_back_only_its_own():
    crowd = [Standing(tenant="crowd", remaining_seconds=500)] * 400

    assert admit(jobs.job(), backlog_for("crowd", crowd, 2), jobs.NOW).start_at
    assert not admit(jobs.job(), backlog_for("modest", crowd, 2), jobs.NOW).start_at


def test_a_caller_never_lowers_a_budget_and_is_not_refused_for_anothers():
    job = jobs.job(processing_seconds=50, queue_seconds=9, objective_seconds=1, if_busy="reject")
    modest = Caller(operation="modest", budgets=Budgets(processing_seconds=1, queue_seconds=1))
    assert callers.attach(job, modest).allowance == job.allowance

    joined = callers.attach(job, plain := Caller(operation="plain"))
    assert (joined.processing_budget, joined.allowance.queue_seconds) == (pytest.approx(800), 900)
    assert callers.unserved(joined, Verdict.REJECTED_LIMIT) == (plain,)
    assert callers.unserved(joined, Verdict.COMPLETE_DECLARED_QUALITY) == ()


def test_a_caller_who_comes_after_a_cancel_is_not_cancelled():
    before, after = Caller(operation="before", refresh=True), Caller(operation="after")
    job = callers.attach(callers.attach(jobs.job(), before).but(cancelled=True), after)

    assert callers.unserved(job, Verdict.PARTIAL_RESUMABLE) == (after,)


@pytest.mark.parametrize(
    ("asked", "resumes", "waited", "delay"),
    [(30, 0, 0, 30), (0, 0, 0, 1), (9999, 4, 0, 600), (30, 5, 0, None), (30, 1, 1190, 10), (30, 1, 1200, None)],
)
def test_resuming_is_bounded_and_needs_processing_continues(asked, resumes, waited, delay):
    receipt = Receipt(continuation=Continuation(state="processing_continues", retry_after_seconds=asked))

    assert resume_delay(receipt, Resume(), resumes=resumes, waited=waited) == delay
    assert resume_delay(unknown(receipt, "silence"), Resume(), resumes=resumes, waited=waited) is None


@given(st.integers(300, 1500), st.integers(2, 4))
def test_the_last_batches_are_small_so_that_the_children_finish_together(pages, children):
    job, busy_until, out = jobs.job(pages, page_seconds=0.02, children=children), [0.0] * children, {}
    while job.pending:
        while batch := next_batch(job, list(out)):
            child = busy_until.index(min(busy_until))
            busy_until[child] += len(batch.pages) * (0.03 if child else 0.02)
            out[batch] = busy_until[child]
        del out[batch := min(out, key=out.get)]
        done = Coverage.of(PageStatus(number=number, state="accepted") for number in batch.pages)
        job = progress.after_batch(job, batch, Outcome(ending=Ending.DONE, seconds=len(done.pages) / 50, coverage=done))

    assert max(busy_until) - min(busy_until) < 0.45
