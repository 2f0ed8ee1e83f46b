"""A reader that is busy or away delays a page, and never changes its text."""

from support import documents
from support.rig import receipt_where

from unabridged import PageSet


async def test_a_page_waits_for_its_reader_while_the_others_go_on(bare_rig):
    document = bare_rig.scripted(5, faults=dict.fromkeys((1, 2, 3), "unavailable"))
    async with bare_rig.worker(children=1, batch_pages=1):
        job = await bare_rig.client.submit(document.data)
        await receipt_where(job, lambda receipt: receipt.pages.done == 2)
        await document.reached(1, times=3)
        document.open_gate()
        result, undisturbed = await job.result(), await bare_rig.client.extract(documents.pdf(5))

    assert result.markdown == undisturbed.markdown
    assert (document.reads.count(4), document.reads.count(5), result.receipt.timeout) == (1, 1, None)


async def test_a_page_whose_reader_stays_away_is_missing_and_is_resumed_later(rig):
    document = rig.scripted(3, faults={2: "unavailable"})
    receipt = (await rig.client.extract(document.data, queue_budget=3)).receipt

    assert (receipt.verdict, receipt.pages.missing, receipt.timeout.source) == (
        "partial_resumable",
        PageSet.of([2]),
        "queue",
    )
    assert "unavailable" in receipt.pages.faults[0].reason
    assert (receipt.cache.admission, document.reads.count(2) < 10) == ("refused", True)
    document.open_gate()
    resumed = (await rig.client.extract(document.data)).receipt
    assert (resumed.complete, resumed.pages.reused) == (True, 2)
