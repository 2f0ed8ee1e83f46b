"""The eight ways in which a timing decision could become damaged text, one test a row."""

import asyncio
import io

import openpyxl
import psutil
import pymupdf
import pytest
from support import documents, web
from support.rig import LONG_WAY, receipt_where
from support.waiting import eventually, warm_converters

from unabridged import IncompleteResult, Resume, Verdict
from unabridged.contract.job.pacing import Pacing


async def test_row_1_queue_time_is_never_charged_to_processing(rig):
    budget = 12
    release = await rig.occupy()
    sources = (documents.pdf(3), documents.scan(3))
    jobs = [await rig.client.submit(source, processing_budget=budget) for source in sources]
    for job in jobs:
        await receipt_where(job, lambda r: (r.continuation.stage, r.continuation.server_state) == ("convert", "queued"))
    await asyncio.sleep(budget + 1)
    await release()

    for job, route in zip(jobs, ("text", "ocr"), strict=True):
        result = await job.result()
        times = result.receipt.times
        assert result.receipt.verdict is Verdict.COMPLETE_DECLARED_QUALITY
        assert times.queue_seconds > budget > times.processing_seconds > 0
        assert times.submitted <= times.queued <= times.claimed <= times.processing_started <= times.finished
        assert str(result.receipt.pages.routes[route]) == "1-3"
        assert documents.marker(3) in result.markdown


async def test_row_2_equal_page_counts_get_estimates_and_leases_that_follow_their_costs(rig):
    digital, scanned = [
        (await rig.client.extract(draw(4, lines=25), **LONG_WAY)).receipt for draw in (documents.pdf, documents.scan)
    ]

    assert (digital.classification, scanned.classification) == ("digital", "scanned")
    assert scanned.times.processing_seconds > 3 * digital.times.processing_seconds
    assert scanned.estimate.seconds > 10 * digital.estimate.seconds
    assert scanned.budgets.processing_seconds > digital.budgets.processing_seconds
    allowed = {}
    for receipt in (digital, scanned):
        batches = await rig.scheduled(receipt.ids.job)
        assert not any(batch.schedule_to_close_timeout.seconds for batch in batches)
        assert {batch.schedule_to_start_timeout.seconds for batch in batches} == {900}
        fixed = Pacing().staging_seconds + Pacing().lease_floor_seconds
        allowed[receipt.classification] = sum(b.start_to_close_timeout.ToMilliseconds() / 1000 - fixed for b in batches)
    assert allowed["scanned"] > 10 * allowed["digital"] > 0


async def test_row_3_a_deadline_fallback_is_named_by_range_and_kept_out_of_the_cache(bare_rig):
    document = bare_rig.scripted(12, faults={5: "hang"})
    async with bare_rig.worker(children=1, batch_pages=12):
        job = await bare_rig.client.submit(document.data, processing_budget=3, degrade_on_deadline=True)
        await receipt_where(job, lambda receipt: receipt.pages.done >= 11)
        document.open_gate()
        result = await job.result()

    receipt = result.receipt
    (fallback,) = receipt.fallbacks
    assert receipt.verdict is Verdict.DEADLINE_DEGRADED
    assert (fallback.reason, fallback.cause) == ("quick_text", "deadline")
    assert fallback.pages.first == 5
    assert receipt.pages.accepted == 12 - fallback.count
    assert (receipt.cache.admission, receipt.cache.reason) == ("refused", "deadline_degraded")
    assert bare_rig.cache_entries() == []
    with pytest.raises(IncompleteResult):
        _ = result.markdown


async def test_row_3_a_content_fallback_is_named_by_range_and_is_never_canonical(rig):
    document = rig.scripted(10, faults=dict.fromkeys(range(7, 11), "fallback"))

    refused = (await rig.client.extract(document.data)).receipt
    assert (refused.verdict, refused.cache.reason) == (Verdict.UNKNOWN, "quality_unknown")
    assert rig.cache_entries() == []

    allowed = (await rig.client.extract(document.data, max_fallback=0.4)).receipt
    assert allowed.verdict is Verdict.COMPLETE_WITH_DECLARED_FALLBACK
    assert [(f.reason, f.cause, str(f.pages), f.count) for f in allowed.fallbacks] == [
        ("plain_text", "content", "7-10", 4)
    ]
    assert allowed.cache.admission == rig.store.cache.latest(allowed.cache.key).cache_class == "fallback"

    assert (await rig.client.extract(document.data, max_fallback=0.4)).receipt.cache.lookup == "hit"
    strict = (await rig.client.extract(document.data, max_fallback=0)).receipt
    assert (strict.cache.lookup, strict.verdict) == ("miss", Verdict.UNKNOWN)


async def test_row_4_a_larger_budget_never_adopts_degraded_text(rig):
    document = rig.scripted(12, delay=0.4)
    degraded = (await rig.client.extract(document.data, processing_budget=3.5, degrade_on_deadline=True)).receipt
    assert degraded.verdict is Verdict.DEADLINE_DEGRADED
    (fallback,) = degraded.fallbacks
    before = document.reads

    again = await rig.client.extract(document.data, processing_budget=600, degrade_on_deadline=True)

    assert again.receipt.verdict is Verdict.COMPLETE_DECLARED_QUALITY
    assert again.receipt.cache.lookup == "miss"
    assert again.receipt.ids.job == degraded.ids.job
    assert again.receipt.ids.artifact != degraded.ids.artifact
    assert again.receipt.pages.reused == degraded.pages.accepted > 0
    assert document.reads == sorted([*before, *fallback.pages])
    assert again.markdown == (await rig.client.extract(documents.pdf(12))).markdown


async def test_row_4_a_larger_budget_joins_running_work_and_raises_its_budget(rig):
    document = rig.scripted(6, faults={2: "hang"})
    first = await rig.client.submit(document.data, processing_budget=30)
    await document.reached(2)
    second = await rig.client.submit(document.data, processing_budget=500)
    assert (await second.receipt()).budgets.processing_seconds == 500
    document.open_gate()

    one, two = (await first.result()).receipt, (await second.result()).receipt
    assert (one.continuation.new_compute, one.continuation.adoption) == (True, "none")
    assert (two.continuation.new_compute, two.continuation.adoption) == (False, "attached")
    assert one.ids.operation != two.ids.operation
    assert (one.ids.run, one.ids.artifact, one.profile, one.pages) == (
        two.ids.run,
        two.ids.artifact,
        two.profile,
        two.pages,
    )
    assert document.reads == [1, 2, 3, 4, 5, 6]


async def test_row_5_processing_continues_is_resumed_within_bounds_on_the_same_job(rig):
    document = rig.scripted(3, faults={2: "hang"})
    job = await rig.client.submit(document.data)
    await document.reached(2)

    by_attempts = (await job.result(caller_budget=0.2, resume=Resume(attempts=2, max_delay_seconds=0.3))).receipt
    continuation = by_attempts.continuation
    assert (by_attempts.verdict, by_attempts.timeout.source) == (None, "caller")
    assert (continuation.state, continuation.server_state) == ("processing_continues", "running")
    assert (continuation.resume_ordinal, continuation.max_resumes, continuation.max_delay_seconds) == (2, 2, 0.3)
    assert continuation.cumulative_wait_seconds >= 0.2 + 2 * (0.3 + 0.2)

    by_total = (await job.result(caller_budget=0.1, resume=Resume(attempts=999, total_wait_seconds=2))).receipt
    assert 0 < by_total.continuation.resume_ordinal <= 2 <= by_total.continuation.cumulative_wait_seconds

    # Progress is first told as the first caller budget ends.
    last = await job.result(caller_budget=0.1, resume=Resume(attempts=99), on_progress=lambda _: document.open_gate())
    final = last.receipt
    assert final.complete
    assert final.continuation.resume_ordinal >= 1
    assert final.ids.run == by_attempts.ids.run
    assert document.reads == [1, 2, 3]


async def test_row_5_a_plain_timeout_is_unknown_and_is_not_submitted_again(bare_rig):
    receipt = (await bare_rig.client.extract(documents.pdf(1), caller_budget=0.2)).receipt

    assert (receipt.verdict, receipt.continuation.state) == (Verdict.UNKNOWN, "unknown")
    assert (receipt.continuation.resume_ordinal, receipt.continuation.retry_after_seconds) == (0, None)
    (history,) = await bare_rig.histories(receipt.ids.job)
    assert not any(event.HasField("workflow_execution_signaled_event_attributes") for event in history.events)


async def test_row_6_a_subset_has_its_own_identity_and_is_never_the_document(rig):
    document = rig.scripted(9)
    part, other, whole = [await rig.client.extract(document.data, pages=pages) for pages in ("3-5,8", "3-5", None)]

    assert [result.receipt.scope for result in (part, other, whole)] == ["range", "range", "document"]
    for name in ("job", "artifact"):
        assert len({getattr(result.receipt.ids, name) for result in (part, other, whole)}) == 3
    assert whole.receipt.cache.lookup == other.receipt.cache.lookup == "miss"
    assert (str(part.receipt.pages.requested), part.receipt.pages.total) == ("3-5,8", 9)
    assert part.markdown.startswith("> [unabridged] A range: pages 3-5,8 of 9.")
    assert "> [unabridged] The range leaves out pages 6-7." in part.markdown
    assert [n for n in range(1, 10) if documents.marker(n) in part.markdown] == [3, 4, 5, 8]
    assert "[unabridged]" not in whole.markdown
    assert document.reads == list(range(1, 10))


async def test_row_7_status_and_cancel_answer_while_an_office_file_converts(rig):
    """The worker shares this test's process and event loop, and the process that converts is frozen.

    Were conversion on the event loop or in a thread, no child would be holding the file, or nothing could answer.
    """
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Ledger")
    for row in range(15_000):
        sheet.append([f"entry {row}", *range(row, row + 9)])
    book.save(data := io.BytesIO())
    converters = await eventually(lambda: warm_converters(psutil.Process()))
    idle = {child: child.cpu_times().user for child in converters}
    job = await rig.client.submit(data.getvalue(), **LONG_WAY)

    def converting():
        return next((child for child in converters if child.cpu_times().user > idle[child] + 0.2), None)

    child = await eventually(converting)
    child.suspend()
    for _ in range(10):
        receipt = await job.receipt()
        assert (receipt.continuation.state, receipt.continuation.stage) == ("processing_continues", "convert")
    assert (await rig.client.extract(documents.pdf(1))).complete
    cancelled = await job.cancel()

    assert (cancelled.verdict, cancelled.continuation.cancelled) == (Verdict.PARTIAL_RESUMABLE, True)
    assert (cancelled.pages.unit, cancelled.pages.done) == ("sheet", 0)
    assert not child.is_running()


def _without_pages():
    with pymupdf.open(stream=documents.pdf(3)) as document:
        tree = int(document.xref_get_key(document.pdf_catalog(), "Pages")[1].split()[0])
        document.xref_set_key(tree, "Count", "7")
        document.xref_set_key(tree, "Kids", "[900 0 R]")
        return document.tobytes()


@pytest.mark.parametrize(
    ("status", "body", "verdict", "reason"),
    [
        (200, documents.locked, "failed", "encrypted"),
        (403, bytes, "failed", "denied"),
        (402, bytes, "failed", "payment_required"),
        (429, bytes, "rejected_limit", "rate_limited"),
        (200, lambda: b"%PDF-1.7\n%%EOF\n", "failed", "malformed"),
        (200, _without_pages, "unknown", "page_count_unknown"),
    ],
)
async def test_row_8_each_boundary_keeps_its_own_outcome(rig, status, body, verdict, reason):
    with web.site() as site:
        result = await rig.client.extract(site.serve("/report.pdf", body(), status))

    assert (result.receipt.verdict, result.receipt.stop.reason) == (verdict, reason)
    assert len(site.asked) == 1
    assert result.pages == ()
    assert rig.cache_entries() == []
    with pytest.raises(IncompleteResult, match=result.receipt.stop.message[:20]):
        _ = result.markdown
