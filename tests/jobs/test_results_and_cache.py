import hashlib
import io
import json
import random
import re

import docx
import pymupdf
import pytest
from office_files import saved
from PIL import Image
from support import documents

from unabridged import IncompleteResult, JobNotFound, PageState, Verdict
from unabridged.convert.ocr import tesseract
from unabridged.render.output.formats import Form


async def test_a_mixed_document_is_read_by_each_pages_own_route(rig):
    result = await rig.client.extract(documents.pdf(3, scanned=[2]))

    assert result.receipt.classification == "mixed"
    assert [(page.number, page.state, page.route) for page in result.pages] == [
        (1, PageState.ACCEPTED, "text"),
        (2, PageState.ACCEPTED, "ocr"),
        (3, PageState.ACCEPTED, "text"),
    ]
    places = [result.markdown.index(documents.marker(number)) for number in (1, 2, 3)]
    assert places == sorted(places)
    assert result.markdown.startswith("# Section lantern 1\n")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
async def test_a_picture_is_known_by_its_bytes(rig, kind):
    Image.open(io.BytesIO(documents.picture())).save(data := io.BytesIO(), kind)
    result = await rig.client.extract(data.getvalue())

    assert result.receipt.media_type == f"image/{kind.lower()}"
    assert documents.marker(1) in result.markdown


async def test_a_second_run_is_a_cache_hit_with_the_same_bytes_and_no_work(rig):
    document = rig.scripted(4)
    first, second = [await rig.client.extract(document.data) for _ in range(2)]

    assert (first.receipt.cache.lookup, first.receipt.cache.admission) == ("miss", "canonical")
    assert (second.receipt.cache.lookup, second.receipt.continuation.new_compute) == ("hit", False)
    assert second.markdown == first.markdown
    assert (second.receipt.ids.artifact, second.receipt.ids.artifact_run) == (
        first.receipt.ids.artifact,
        first.receipt.ids.run,
    )
    assert second.receipt.times.processing_seconds == 0
    assert document.reads == [1, 2, 3, 4]


async def test_the_query_the_workflows_result_and_the_store_give_one_receipt(rig):
    receipt = (await rig.client.extract(documents.pdf(2))).receipt
    handle = rig.temporal.get_workflow_handle(receipt.ids.job)

    stored = json.loads(rig.store.receipt(receipt.ids.job).model_dump_json())
    assert await handle.query("receipt") == await handle.result() == stored
    assert stored["verdict"] == "complete_declared_quality"


async def test_refresh_converts_again_and_adds_a_generation(rig):
    document = rig.scripted(2)
    await rig.client.extract(document.data)
    receipt = (await rig.client.extract(document.data, refresh=True)).receipt

    assert (receipt.cache.lookup, receipt.pages.reused, receipt.pages.duplicates) == ("bypassed", 0, 0)
    assert document.reads == [1, 1, 2, 2]
    assert len(rig.cache_entries()) == 2


async def test_a_rotted_result_is_never_served(rig):
    first = await rig.client.extract(documents.pdf(2))
    path = rig.store.results.path(first.receipt.ids.result)
    path.write_bytes(path.read_bytes().replace(b"opening", b"closing"))

    assert (await (await rig.client.job(first.receipt.ids.job)).result()).receipt.verdict is Verdict.UNKNOWN
    second = await rig.client.extract(documents.pdf(2))
    assert (second.receipt.cache.lookup, second.markdown) == ("corrupt", first.markdown)


async def test_a_doubtful_page_is_marked_in_the_text_and_keeps_its_state_when_reused(rig):
    document = rig.scripted(3, faults={2: "doubtful"})
    for _ in range(2):
        result = await rig.client.extract(document.data)
        assert (result.receipt.verdict, str(result.receipt.pages.doubtful)) == (Verdict.UNKNOWN, "2")
    assert document.reads == [1, 2, 3]

    text = result.partial_markdown
    assert text.startswith("> [unabridged] INCOMPLETE TEXT (unknown).")
    notice = text.rindex("\n> [unabridged] Page 2 is doubtful: it reads badly.\n")
    assert text.index(documents.marker(1)) < notice < text.index(documents.marker(2))
    for whole in (result.to_markdown, result.chunks):
        with pytest.raises(IncompleteResult, match="Page 2 is doubtful"):
            whole()
    assert {chunk.verdict for chunk in result.chunks(partial=True)} == {Verdict.UNKNOWN}


async def test_every_format_is_cut_from_one_conversion(rig):
    document = rig.scripted(3)
    result = await rig.client.extract(document.data)

    assert result.to_markdown(page_markers=True).startswith("<!-- page 1 -->\n\n# Section lantern 1")
    pages = json.loads("".join(result.stream(Form(format="json"))))["pages"]
    assert [(page["number"], page["state"], page["route"]) for page in pages] == [
        (n, "accepted", "text") for n in (1, 2, 3)
    ]
    assert documents.marker(2) in pages[1]["markdown"]
    last = result.chunks()[-1]
    assert (last.headings, last.pages) == (("Section lantern 1", "Section meadow 3"), (3,))
    assert last.artifact == result.receipt.ids.artifact
    assert document.reads == [1, 2, 3]


async def test_batch_size_and_order_never_shape_the_text(bare_rig):
    data, results = documents.pdf(16, scanned=[11], damaged=[6], script={"jitter": 0.05}), []
    for batch_pages in (1, 7, 16):
        async with bare_rig.worker(batch_pages=batch_pages):
            in_order, shuffled = [await bare_rig.for_new_tenant(bare_rig.folder) for _ in range(2)]
            results.append(await in_order.client.extract(data))
            batches = await in_order.scheduled(results[-1].receipt.ids.job)
            assert len(batches) == {1: 16, 7: 4, 16: 2}[batch_pages]
            starts = list(range(1, 17, max(batch_pages // 2, 3)))
            random.Random(batch_pages).shuffle(starts)
            for start in starts:
                await shuffled.client.extract(data, pages=f"{start}-{start + 1}")
            results.append(await shuffled.client.extract(data))

    assert len({(result.partial_markdown, result.receipt.ids.result) for result in results}) == 1
    assert (results[0].receipt.verdict, str(results[0].receipt.pages.damaged)) == (Verdict.FAILED, "6")
    levels = {line.split()[0] for line in results[0].partial_markdown.splitlines() if line.startswith("#")}
    assert levels == {"#", "##", "###"}


@pytest.mark.parametrize(
    ("source", "options", "reason", "advice"),
    [
        (bytes, {}, "empty", "new copy"),
        (lambda: b"just some words", {}, "unsupported", "such as .txt"),
        (lambda: documents.locked("", may_copy=False), {}, "copy_restricted", "password"),
        (lambda: documents.pdf(2), {"pages": "5-9"}, "no_such_pages", "within 1-2"),
        (lambda: documents.scan(1), {"lang": "xyz"}, "language_missing", "--list-langs"),
        (lambda: "no/such/file.pdf", {}, "not_found", "Check the path"),
    ],
)
async def test_a_source_that_cannot_be_read_is_a_stop_that_says_what_to_do(rig, source, options, reason, advice):
    receipt = (await rig.client.extract(source(), **options)).receipt

    assert (receipt.verdict, receipt.stop.reason) == (Verdict.FAILED, reason)
    assert advice in receipt.stop.message
    assert receipt.ids.operation


async def test_tenants_share_no_job_and_no_cache(rig):
    document, other = rig.scripted(1), await rig.for_new_tenant(rig.folder)
    mine, theirs = [(await each.client.extract(document.data)).receipt for each in (rig, other)]

    assert (theirs.cache.lookup, document.reads) == ("miss", [1, 1])
    with pytest.raises(JobNotFound):
        await other.client.job(mine.ids.job)


@pytest.mark.parametrize(
    "options",
    [
        {"pages": "9-3"},
        {"pages": [0]},
        {"pages": 5},
        {"lang": "eng;rm"},
        {"queue_budget": float("nan")},
        {"profile": "best"},
    ],
)
async def test_a_wrong_option_raises_and_names_itself(rig, options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))}: "):
        await rig.client.submit(b"%PDF-", **options)


async def test_a_rotted_source_is_never_converted(rig):
    table = "".join(f"berth {number},{number}\n" for number in range(50)).encode()
    (rig.folder / "a.csv").write_bytes(table)
    refused = (await rig.client.extract(rig.folder / "a.csv", processing_budget=1e-6)).receipt
    rig.store.sources.path(hashlib.sha256(table).hexdigest()).write_bytes(table[:40])

    assert (await (await rig.client.resume(refused.ids.job)).result()).receipt.stop.reason == "not_found"
    assert "berth 49" in (await rig.client.extract(rig.folder / "a.csv")).markdown


async def test_running_headers_leave_the_text_and_can_be_asked_back(rig):
    with pymupdf.open(stream=documents.pdf(4)) as document:
        for page in document:
            page.insert_text((72, 40), "# Harbour almanac", fontsize=9)
            page.insert_text((290, 810), str(page.number + 1), fontsize=9)
        result = await rig.client.extract(document.tobytes())

    assert (result.markdown.count("almanac"), result.pages[1].margins) == (1, ("# Harbour almanac", "2"))
    assert re.search(r"\n\n1\n\n\\# Harbour almanac\n\n#+ Section orchard 2\n", result.to_markdown(keep_margins=True))


async def test_new_language_data_outdates_only_the_results_for_which_ocr_was_asked(bare_rig, monkeypatch):
    word = docx.Document()
    word.add_paragraph("The ferry leaves at noon.")
    sources, data = [saved(word), documents.pdf(1), documents.scan(1)], bare_rig.folder / "tessdata"
    installed, receipts = tesseract.installed(), []
    data.mkdir()
    monkeypatch.setenv("TESSDATA_PREFIX", str(data))
    for added in (("eng", "osd"), ("deu",)):
        for code in added:
            (data / f"{code}.traineddata").symlink_to(installed[code] if code in installed else installed["eng"])
        async with bare_rig.worker(children=1):
            receipts.append([(await bare_rig.client.extract(source)).receipt for source in sources])

    assert [receipt.cache.lookup for receipt in receipts[1]] == ["hit", "hit", "miss"]
    assert [old.engines == new.engines for old, new in zip(*receipts, strict=True)] == [True, True, False]
