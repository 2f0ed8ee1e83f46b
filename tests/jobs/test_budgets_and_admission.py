import asyncio

import pytest
from support import documents
from support.rig import receipt_where
from support.waiting import eventually

from unabridged import Verdict
from unabridged.contract import names
from unabridged.contract.limits import MAX_PAGES, MAX_SOURCE_BYTES


async def test_a_queue_budget_that_runs_out_is_resumable_and_caches_nothing(rig):
    release = await rig.occupy()
    result = await rig.client.extract(documents.pdf(3), queue_budget=1.5)

    receipt = result.receipt
    assert receipt.verdict is Verdict.PARTIAL_RESUMABLE
    assert (receipt.timeout.source, receipt.timeout.stage, str(receipt.pages.missing)) == ("queue", "convert", "1-3")
    assert (receipt.cache.admission, receipt.cache.reason, rig.cache_entries()) == ("refused", "partial", [])
    assert receipt.times.queue_seconds >= 1.5
    assert "no converter was free within the queue budget" in result.partial_markdown

    await release()
    assert (await (await rig.client.resume(receipt.ids.job)).result()).complete


async def test_waiting_behind_its_own_batches_is_not_congestion(bare_rig):
    document = bare_rig.scripted(3, delay=2)
    async with bare_rig.worker(children=1, batch_pages=1):
        assert (await bare_rig.client.extract(documents.pdf(1))).complete
        receipt = (await bare_rig.client.extract(document.data, queue_budget=1)).receipt

    assert receipt.verdict is Verdict.COMPLETE_DECLARED_QUALITY
    assert len(await bare_rig.scheduled(receipt.ids.job)) > 3
    assert receipt.times.queue_seconds < 2


async def test_a_processing_budget_that_runs_out_keeps_its_pages_for_the_next_run(rig):
    document = rig.scripted(20, delay=0.3, work=0.01)
    first = await rig.client.extract(document.data, processing_budget=2)

    receipt = first.receipt
    assert (receipt.verdict, receipt.timeout.source) == (Verdict.PARTIAL_RESUMABLE, "processing")
    assert 0 < receipt.pages.accepted == 20 - len(receipt.pages.missing) < 20
    assert receipt.fallbacks == ()
    assert "missing: the processing budget ran out." in first.partial_markdown
    before = document.reads

    second = await rig.client.extract(document.data)
    assert (second.complete, second.receipt.pages.reused) == (True, receipt.pages.accepted)
    assert document.reads == sorted([*before, *receipt.pages.missing])


async def test_a_job_past_its_budget_is_refused_with_a_range_that_is_then_admitted(rig):
    document = rig.scripted(40, work=1)
    refused = (await rig.client.extract(document.data, processing_budget=10)).receipt

    assert (refused.verdict, refused.stop.reason, document.reads) == (Verdict.REJECTED_LIMIT, "over_budget", [])
    assert str(refused.stop.pages_that_fit) == "1-7"
    assert "--pages 1-7" in refused.stop.message
    assert (await rig.client.extract(document.data, processing_budget=10, pages=refused.stop.pages_that_fit)).complete


async def test_the_backlog_and_the_objective_decide_between_run_schedule_and_reject(rig):
    long, short = rig.scripted(30, work=10, faults={1: "hang", 2: "hang"}), rig.scripted(4, work=40)
    hurried = {"objective": 140, "if_busy": "reject"}
    assert (await rig.client.estimate(short.data, **hurried)).stop is None
    blocker = await rig.client.submit(long.data)
    await long.reached(2)

    async def in_the_backlog():
        standings = [await run.memo_value(names.STANDING, {}) for run in await rig.runs(blocker.id)]
        return any(standing.get("remaining_seconds") for standing in standings)

    await eventually(in_the_backlog)
    refused = (await rig.client.extract(short.data, **hurried)).receipt
    assert (refused.verdict, refused.stop.reason) == (Verdict.REJECTED_LIMIT, "over_capacity")
    assert refused.stop.retry_at > refused.times.finished
    assert refused.stop.pages_that_fit.first == 1

    job = await rig.client.submit(short.data, objective=140)
    waiting = await receipt_where(job, lambda receipt: receipt.continuation.server_state == "scheduled")
    assert (waiting.verdict, short.reads) == (None, [])
    await blocker.cancel()
    finished = (await job.result()).receipt
    assert finished.verdict is Verdict.COMPLETE_DECLARED_QUALITY
    assert finished.times.finished < finished.times.scheduled_for == waiting.times.scheduled_for


async def test_a_short_job_takes_its_turn_among_long_jobs_batches(bare_rig):
    longs, short = [bare_rig.scripted(300, delay=0.5) for _ in range(3)], bare_rig.scripted(1)
    async with bare_rig.worker(children=1, batch_pages=4):
        ahead = [await bare_rig.client.submit(long.data) for long in longs]
        for each in ahead:
            await receipt_where(each, lambda receipt: receipt.continuation.stage == "convert")
        job = await bare_rig.client.submit(short.data)
        assert (await job.result()).complete
        (own,) = (await job.explain()).tasks
        await asyncio.gather(*(each.cancel() for each in ahead))
        batches = [task for each in ahead for task in (await each.explain()).tasks if task.label.endswith("by text")]

    waiting = [task for task in batches if task.scheduled < own.scheduled < (task.claimed or task.ended)]
    assert len(waiting) >= 4
    assert sum(task.claimed is not None and own.scheduled < task.claimed < own.claimed for task in batches) <= 1


async def test_an_estimate_converts_nothing_and_learns_from_what_was_converted(rig):
    taught, other = rig.scripted(18, delay=0.2, work=0.05), rig.scripted(10, delay=0.2, work=0.05)
    before = await rig.client.estimate(other.data)
    measured = (await rig.client.extract(taught.data)).receipt.times.conversion_seconds
    after = await rig.client.estimate(other.data)

    assert (before.verdict, before.pages.total, other.reads) == (None, 10, [])
    assert before.estimate.seconds == pytest.approx(0.5, rel=0.01)
    assert after.estimate.seconds == pytest.approx(measured * 10 / 18, rel=0.3)
    assert after.estimate.version != before.estimate.version


async def test_a_file_past_the_byte_limit_is_refused_unread(rig):
    with (rig.folder / "huge.pdf").open("wb") as file:
        file.truncate(MAX_SOURCE_BYTES + 1)
    receipt = (await rig.client.extract(rig.folder / "huge.pdf")).receipt

    assert (receipt.verdict, receipt.stop.reason, receipt.ids.job) == (Verdict.REJECTED_LIMIT, "too_large", None)


async def test_a_document_past_the_page_limit_is_refused_and_a_range_of_it_is_not(rig):
    data = documents.long_pdf(MAX_PAGES + 1)
    receipt = (await rig.client.extract(data)).receipt

    assert (receipt.stop.reason, str(receipt.stop.pages_that_fit)) == ("too_large", f"1-{MAX_PAGES}")
    assert documents.marker(MAX_PAGES + 1) in (await rig.client.extract(data, pages=f"{MAX_PAGES}-")).markdown
