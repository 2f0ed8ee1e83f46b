"""Firecrawl's routes, through its own client wherever that can show the behaviour."""

import asyncio
import io
import socket
import zipfile
from datetime import UTC, datetime, timedelta

import openpyxl
import pymupdf
import pytest
from firecrawl.v2.types import ParseOptions, PDFParser
from firecrawl.v2.utils.error_handler import FirecrawlError
from service_rig import error_of, served
from support import documents
from support.waiting import eventually

from unabridged.client.http.resuming import sweep
from unabridged.contract.receipt import resumption


async def told_to_come_back(http, url, **options):
    """The first request has time to download, even on a busy machine."""
    response = await http.scrape(url, **{"timeout": 1000} | options)
    assert error_of(response) == (408, "SCRAPE_TIMEOUT")
    assert response.json()["details"]["state"] == "processing_continues"
    assert int(response.headers["Retry-After"]) == response.json()["details"]["retryAfterSeconds"]
    return response.json()["receipt"]


async def test_the_real_client_parses_an_upload(http, rig):
    data = documents.pdf(3)
    options = ParseOptions(formats=["markdown"], parsers=[PDFParser(pages=True)])
    first = await http.firecrawl("parse", data, filename="report.pdf", options=options)
    second = await http.firecrawl("parse", data, filename="report.pdf")

    assert first.markdown == second.markdown == (await rig.client.extract(data)).markdown
    assert [documents.marker(page.page_number) in page.markdown for page in first.pages] == [True] * 3
    assert (first.warning, first.metadata.num_pages, first.metadata.content_type) == (None, 3, "application/pdf")
    assert (first.metadata.cache_state, second.metadata.cache_state) == ("miss", "hit")
    assert first.metadata.extras["receipt"]["verdict"] == "complete_declared_quality"


async def test_the_real_client_resumes_a_scan_with_one_job_one_download_and_each_page_once(http, rig, site):
    scan = rig.scripted(3, scanned=(1, 2, 3), faults={2: "hang"})
    scraping = asyncio.create_task(http.firecrawl("scrape", site.serve("/scan.pdf", scan.data), timeout=1500))
    await eventually(rig.store.resumptions.names)
    scan.open_gate()
    document = await scraping
    receipt = document.metadata.extras["receipt"]

    assert all(documents.marker(number) in document.markdown for number in (1, 2, 3))
    assert (len(await rig.runs(receipt["ids"]["job"])), len(site.asked), scan.reads) == (1, 1, [1, 2, 3])
    assert receipt["continuation"]["resume_ordinal"] >= 1
    assert (receipt["continuation"]["adoption"], receipt["continuation"]["new_compute"]) == ("attached", False)


async def test_max_pages_gives_a_declared_range(http, site):
    url = site.serve("/a.pdf", documents.pdf(5))
    document = await http.firecrawl("scrape", url, parsers=[PDFParser(max_pages=2, page_markers=True)])
    first, second = document.markdown.split("\n\n---\n\n<!-- page 2 -->\n\n")

    assert (document.metadata.num_pages, document.metadata.total_pages, document.metadata.source_url) == (2, 5, url)
    assert "pages 1-2 of 5" in document.warning
    assert document.metadata.extras["receipt"]["scope"] == "range"
    assert first.startswith("> [unabridged] A range")
    assert [documents.marker(number) in second for number in (1, 2, 3)] == [False, True, False]


async def test_options_are_read_from_a_field_or_from_a_part_with_a_type(http):
    file = ("a.pdf", documents.pdf(2))
    typed = ("blob", b'{"parsers": [{"type": "pdf", "maxPages": 1}]}', "application/json")
    answer = await http.post("/v2/parse", files={"file": file, "options": typed})
    refused = await http.post("/v2/parse", files={"file": file}, data={"options": "{"})

    assert answer.json()["data"]["metadata"]["numPages"] == 1
    assert (refused.status_code, refused.json()["error"][:21]) == (400, "options: Invalid JSON")


async def test_running_headers_are_kept_on_request(http):
    with pymupdf.open(stream=documents.pdf(5)) as drawn:
        for page in drawn:
            page.insert_text((72, 36), "Harbour Board Annual Report", fontsize=9)
        data = drawn.tobytes()
    whole = await http.firecrawl("parse", data, filename="a.pdf", options=ParseOptions(only_main_content=False))
    result = f"/v1/jobs/{whole.metadata.scrape_id}/result"

    assert whole.markdown.count("Harbour Board") == 5 > (await http.get(result)).text.count("Harbour Board")
    assert (await http.get(f"{result}?keep_margins=true")).text == whole.markdown


async def test_only_a_complete_verdict_is_a_success(http, rig):
    with pytest.raises(FirecrawlError) as raised:
        await http.firecrawl("parse", rig.scripted(2, faults={2: "doubtful"}).data, filename="a.pdf")
    assert (raised.value.status_code, raised.value.code) == (422, "doubtful_pages")
    assert documents.marker(1) not in raised.value.response.text

    lesser = await http.firecrawl("parse", rig.scripted(2, faults={2: "fallback"}).data, filename="a.pdf")
    assert "Page 2 is read by a lesser route" in lesser.warning


async def test_an_option_that_would_change_the_answer_is_refused_by_name(http, site):
    url = site.serve("/a.pdf", documents.pdf(1))
    for name, value in [
        ("formats", ["markdown", "html"]),
        ("formats", [{"type": "json", "prompt": "the totals"}]),
        ("parsers", []),
        ("parsers", [{"type": "pdf", "blocks": True}]),
        ("parsers", [{"type": "pdf", "maxPages": 0}]),
        ("actions", [{"type": "click"}]),
        ("redactPII", True),
        ("proxy", "stealth"),
        ("timeout", -1),
    ]:
        response = await http.scrape(url, **{name: value})
        assert (response.status_code, response.json()["error"][: len(name)]) == (400, name)
    assert site.asked == []
    harmless = {"formats": [{"type": "markdown"}], "parsers": ["pdf"], "actions": [], "mobile": False, "origin": "js"}
    assert (await http.scrape(url, **harmless)).json()["success"]
    assert (await http.scrape(url, maxAge=0)).json()["data"]["metadata"]["receipt"]["cache"]["lookup"] == "bypassed"


async def test_a_boundary_keeps_its_identity_and_is_asked_once(http, site):
    boundaries = {401: "login_required", 402: "payment_required", 403: "denied", 404: "not_found", 502: "unreachable"}
    for status, code in (boundaries | {429: "rate_limited"}).items():
        with pytest.raises(FirecrawlError) as raised:
            await http.firecrawl("scrape", site.serve(f"/{status}.pdf", status=status, Retry_After=600))
        assert raised.value.code == code
    assert raised.value.status_code == 429
    assert 0 < int(raised.value.response.headers["Retry-After"]) <= 600
    assert len(site.asked) == 6


async def test_a_caller_without_the_credentials_gains_nothing_from_an_open_scrape(http, rig, site):
    document, credentials = rig.scripted(2, faults={1: "hang"}), {"Authorization": "Bearer SECRET"}
    url = site.serve("/a.pdf?signature=SECRET", document.data)
    await told_to_come_back(http, url, headers=credentials)
    site.serve("/a.pdf?signature=SECRET", status=401)

    assert error_of(await http.scrape(url)) == (403, "login_required")
    assert error_of(await http.scrape(url, headers=credentials, parsers=[{"type": "pdf", "maxPages": 1}]))[0] == 403
    assert (await told_to_come_back(http, url, headers=credentials, timeout=1))["continuation"]["resume_ordinal"] == 1
    document.open_gate()
    done = (await http.scrape(url, headers=credentials)).json()
    assert (done["data"]["metadata"]["receipt"]["continuation"]["resume_ordinal"], len(site.asked)) == (2, 3)
    assert error_of(await http.scrape(url, headers=credentials, maxAge=1)) == (403, "login_required")
    assert not any(b"SECRET" in rig.store.blobs.get(blob.key) for blob in rig.store.blobs.walk(rig.store.tenant))


async def test_a_scrape_is_forgotten_soon_after_its_job_closes_and_not_before(http, rig, site, monkeypatch):
    document, entries = rig.scripted(1, faults={1: "hang"}), rig.store.resumptions
    url = site.serve("/a.pdf", document.data)
    job = await rig.client.job((await told_to_come_back(http, url))["ids"]["job"])
    (key,) = entries.names()
    entries.put(key, entries.get(key).but(expected=datetime.now(UTC) - timedelta(hours=1)))
    monkeypatch.setattr(resumption, "GRACE", timedelta(0))

    await sweep(rig.client)
    assert entries.names() == [key]
    document.open_gate()
    await job.result()
    assert ((await http.scrape(url)).status_code, len(site.asked)) == (200, 2)
    await sweep(rig.client)
    assert entries.names() == []


async def test_a_cancel_is_told_to_the_returning_caller_and_the_next_scrape_starts_afresh(http, rig, site):
    document = rig.scripted(1, faults={1: "hang"})
    url = site.serve("/a.pdf", document.data)
    await http.post(f"/v1/jobs/{(await told_to_come_back(http, url))['ids']['job']}/cancel")
    document.open_gate()

    assert error_of(await http.scrape(url)) == (409, "cancelled")
    assert (await http.scrape(url)).json()["success"]


async def test_a_timeout_in_the_download_or_with_no_worker_carries_no_state(bare_rig, site):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        urls = (f"http://127.0.0.1:{silent.getsockname()[1]}/a.pdf", site.serve("/a.pdf", documents.pdf(1)))
        async with served(bare_rig.client) as http:
            for response in await asyncio.gather(*(http.scrape(url, timeout=500) for url in urls)):
                assert error_of(response) == (408, "SCRAPE_TIMEOUT")
                assert "processing_continues" not in response.text
                assert "Retry-After" not in response.headers
    assert bare_rig.store.resumptions.names() == []


async def test_max_pages_cuts_only_a_pdf_that_is_longer(http, site):
    book = openpyxl.Workbook()
    book.active["A1"], book.create_sheet()["A1"] = "north quay", "south quay"
    book.save(saved := io.BytesIO())
    options = ParseOptions(parsers=[PDFParser(max_pages=1)])
    sheets = await http.firecrawl("parse", saved.getvalue(), filename="a.xlsx", options=options)
    url = site.serve("/a.pdf", documents.pdf(2))
    parsers = [{"type": "pdf", "maxPages": 9, "pageMarkdown": True}]
    data = (await http.scrape(url.removeprefix("http://"), parsers=parsers)).json()["data"]

    assert ("south quay" in sheets.markdown, sheets.warning) == (True, None)
    assert ("[unabridged]" in data["markdown"], "warning" in data) == (False, False)
    assert (len(data["pages"]), data["metadata"]["url"]) == (2, url)


async def test_a_containers_members_follow_its_text_and_the_formats_are_listed(http):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("inner.pdf", documents.pdf(1))
    parsed = await http.firecrawl("parse", saved.getvalue(), filename="a.zip")
    kinds = {each.format: each.kind for each in await http.firecrawl("get_parse_formats")}

    assert documents.marker(1) in parsed.markdown.partition("# inner.pdf")[2]
    assert (kinds["pdf"], kinds["docx"], kinds["png"], kinds["heic"]) == ("document", "document", "image", "image")
