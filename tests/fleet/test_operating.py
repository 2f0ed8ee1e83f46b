import asyncio
import os

import pymupdf
import pytest
from support import documents
from support.browser import firefox
from support.rig import receipt_where

from unabridged import Verdict

HOSTILE = [
    "</pre></section><script>document.title = 'taken'</script>",
    "<img src=x onerror=\"document.title = 'taken'\"> <style>body { display: none }</style>",
]


async def causes(rig, receipt):
    return [finding.cause for finding in (await (await rig.client.job(receipt.ids.job)).explain()).findings]


async def test_explain_names_the_first_clock_or_verdict_that_changed_the_text(rig):
    extract = rig.client.extract
    assert await causes(rig, (await extract(documents.pdf(2))).receipt) == ["none"]
    assert await causes(rig, (await extract(documents.locked())).receipt) == ["boundary"]
    assert await causes(rig, (await extract(documents.pdf(4, damaged=[2]), pages="2-3")).receipt) == [
        "content",
        "range",
    ]
    hurried = await extract(documents.pdf(5), processing_budget=0.001, degrade_on_deadline=True)
    assert await causes(rig, hurried.receipt) == ["processing"]

    stuck = rig.scripted(3, faults={1: "fallback", 3: "hang"})
    job = await rig.client.submit(stuck.data)
    await stuck.reached(3)
    assert await causes(rig, await job.receipt()) == ["none"]
    assert await causes(rig, await job.cancel()) == ["content", "cancel"]

    release = await rig.occupy()
    starved = (await extract(documents.pdf(3), queue_budget=1)).receipt
    await release()
    printed = (await rig.command("explain", starved.ids.job)).out
    assert "First cause: queue\n" in printed
    assert "a larger processing budget will not help" in printed


async def test_the_explanation_page_shows_hostile_text_as_text_in_a_real_browser(rig):
    with pymupdf.open(stream=rig.scripted(5, faults={2: "doubtful", 4: "raise"}).data) as document:
        document[1].insert_text((40, 400), "\n\n".join(HOSTILE))
        receipt = (await rig.client.extract(document.tobytes())).receipt
    assert (await rig.command("explain", receipt.ids.job, "--html", "page.html")).code == 0
    metadata = await rig.temporal.get_workflow_handle(receipt.ids.job).query("__temporal_workflow_metadata")
    assert "; damaged: page 4; doubtful: page 2" in metadata.current_details

    def look():
        with firefox() as browser:
            browser.get((rig.folder / "page.html").as_uri())
            return browser.execute_script("""
                const all = (selector) => [...document.querySelectorAll(selector)];
                return {
                    title: document.title,
                    foreign: all("script, body style, [src], image:not([href^='data:image/png']), link").length,
                    pictures: all("section image").map((picture) => picture.getBoundingClientRect().width > 300),
                    loaded: performance.getEntriesByType("resource").length,
                    strip: all("#strip a").map((cell) => [cell.title, getComputedStyle(cell).backgroundColor]),
                    bars: all("#timeline i").map((bar) => [bar.className, bar.getBoundingClientRect().width]),
                    sections: Object.fromEntries(all("section").map((section) => [section.id, section.innerText])),
                };
            """)

    page = await asyncio.to_thread(look)
    assert (page["title"], page["foreign"], page["loaded"]) == (f"{receipt.ids.job}: failed", 0, 0)
    assert page["pictures"] == [True, True]
    assert [title for title, _ in page["strip"]] == [
        "1: accepted",
        "2: doubtful",
        "3: accepted",
        "4: damaged",
        "5: accepted",
    ]
    assert len({colour for _, colour in page["strip"]}) == 3
    assert {name for name, width in page["bars"] if width >= 1} == {"queue", "processing", "cut"}
    assert page["sections"].keys() == {"page-2", "page-4"}
    assert "it reads badly" in page["sections"]["page-2"]
    assert "document.title = 'taken'" in page["sections"]["page-2"]


@pytest.mark.parametrize("by", ["artifact", "source", "engine"])
async def test_a_quarantined_entry_and_its_checkpoints_are_never_served_again(rig, by):
    document, other = rig.scripted(2), rig.scripted(3)
    first, _ = [(await rig.client.extract(each.data)).receipt for each in (document, other)]
    part = (await rig.client.extract(document.data, pages="1")).receipt
    named = {
        "artifact": first.ids.artifact,
        "source": first.ids.source,
        "engine": f"pymupdf={first.engines['pymupdf']}",
    }

    assert (await rig.command("cache", "quarantine", f"--{by}", named[by], "--reason", "wrong tables")).code == 0

    listed = {row["artifact"]: row for row in (await rig.command("cache", "list", "--json")).json}
    assert listed[first.ids.artifact]["quarantine"]["reason"] == "wrong tables"
    assert not (await (await rig.client.job(first.ids.job)).result()).complete
    (finding,) = (await (await rig.client.job(first.ids.job)).explain()).findings
    assert finding.what.endswith("wrong tables")
    assert finding.action.startswith("Do not publish")
    assert listed[part.ids.artifact]["class"] == "quarantined"
    again = (await rig.client.extract(document.data)).receipt
    assert (again.cache.lookup, again.pages.reused, document.reads) == ("quarantined", 0, [1, 1, 2, 2])
    assert (await rig.client.extract(document.data)).receipt.ids.artifact_run == again.ids.run
    assert (await rig.client.extract(other.data)).receipt.cache.lookup == ("quarantined" if by == "engine" else "hit")


async def test_a_job_whose_checkpoints_are_quarantined_under_it_converts_them_again(rig):
    document = rig.scripted(3, work=4, faults={3: "hang"})
    job = await rig.client.submit(document.data)
    source = (await receipt_where(job, lambda receipt: receipt.pages.done == 2)).ids.source
    await rig.command("cache", "quarantine", "--source", source, "--reason", "doubt")
    document.open_gate()

    assert documents.marker(1) in (await job.result()).markdown
    assert document.reads == [1, 1, 2, 2, 3]


async def test_verify_finds_what_has_rotted_and_the_next_request_mends_it(rig):
    receipts = [(await rig.client.extract(documents.pdf(pages))).receipt for pages in (1, 2, 3)]
    rig.store.blobs.put(rig.store.results.key(receipts[0].ids.result), b"rot")
    rig.store.blobs.put(next(blob.key for blob in rig.cache_entries() if receipts[1].cache.key in blob.key), b"{")
    ran = await rig.command("cache", "verify", "--json")

    assert (ran.code, ran.json["checked"]) == (1, 3)
    assert {row["key"] for row in ran.json["corrupt"]} == {receipts[0].cache.key, receipts[1].cache.key}
    for pages in (1, 2):
        mended = (await rig.client.extract(documents.pdf(pages))).receipt
        assert (mended.cache.lookup, mended.verdict) == ("corrupt", Verdict.COMPLETE_DECLARED_QUALITY)
    assert (await rig.command("cache", "verify")).code == 0


async def test_prune_takes_finished_sources_first_and_leaves_a_running_job_whole(rig):
    def held():
        return {name: len(list(rig.store.blobs.walk(f"{rig.store.tenant}/{name}"))) for name in ("sources", "results")}

    finished = (await rig.client.extract(documents.pdf(2))).receipt
    running = rig.scripted(3, work=4, faults={3: "hang"})
    job = await rig.client.submit(running.data)
    await receipt_where(job, lambda receipt: receipt.pages.done == 2)

    freed = (await rig.command("cache", "prune", "--max-size", "0", "--json")).json["freed"]
    assert (freed["sources"], held()) == (len(documents.pdf(2)), {"sources": 1, "results": 1})
    assert (await (await rig.client.resume(finished.ids.job)).result()).receipt.cache.lookup == "hit"

    for blob in rig.store.blobs.walk(rig.store.tenant):
        os.utime(rig.root / blob.key, (blob.modified - 3 * 86400,) * 2)
    assert not any((await rig.command("cache", "prune", "--older-than", "4d", "--json")).json["freed"].values())
    await rig.command("cache", "prune", "--older-than", "2d")
    assert (held(), rig.cache_entries(), rig.store.receipt(finished.ids.job)) == (
        {"sources": 1, "results": 0},
        [],
        None,
    )

    running.open_gate()
    assert (await job.result()).complete
    assert running.reads == [1, 2, 3]
