"""Our own routes."""

import asyncio
import json
import re
import socket

import pytest
from service_rig import error_of, served
from support import documents
from support.waiting import eventually

from unabridged import Client
from unabridged.client.http import bodies
from unabridged.client.http.keys import Keys
from unabridged.client.http.service import Service
from unabridged.client.job import Job
from unabridged.contract.limits import MAX_SOURCE_BYTES


async def test_an_upload_gives_the_sdks_text_in_every_format(http, rig):
    data = documents.pdf(4)
    submitted = await http.upload(data, pages="2-3", processing_budget="500", wait="60")
    job, receipt = submitted.headers["Location"], submitted.json()
    expected = await rig.client.extract(data, pages="2-3")

    assert (submitted.status_code, receipt["scope"], receipt["budgets"]["processing_seconds"]) == (200, "range", 500)
    assert (await http.get(job)).json()["ids"]["artifact"] == expected.receipt.ids.artifact
    text = await http.get(f"{job}/result")
    assert (text.text, text.headers["Content-Type"]) == (expected.markdown, "text/markdown; charset=utf-8")
    assert [page["number"] for page in (await http.get(f"{job}/result?format=json")).json()["pages"]] == [2, 3]
    chunks = (await http.get(f"{job}/result?format=chunks&chunk_size=200")).text.splitlines()
    assert [json.loads(line)["text"] for line in chunks] == [chunk.text for chunk in expected.chunks(200)]


async def test_a_url_is_fetched_with_the_callers_headers(http, site):
    url = site.serve("/a.pdf", documents.pdf(1))
    submitted = await http.post("/v1/jobs", json={"url": url, "headers": {"Cookie": "pass=1"}})

    assert documents.marker(1) in (await http.get(f"{submitted.headers['Location']}/result?wait=60")).text
    assert [headers["Cookie"] for _, headers in site.asked] == ["pass=1"]


async def test_an_uploads_name_or_type_tells_a_text_format(http):
    for part in (("prices.CSV", b"fruit,price\npear,3\n"), ("blob", b"fruit,price\nplum,4\n", "text/csv")):
        response = await http.post("/v1/jobs", files={"file": part}, data={"wait": "60"})
        assert (response.status_code, response.json()["media_type"]) == (200, "text/csv")


async def test_a_cancelled_job_gives_partial_text_only_on_request_and_resumes(http, rig):
    document = rig.scripted(3, faults={3: "hang"})
    submitted = await http.upload(document.data)
    job = submitted.headers["Location"]
    await document.reached(3)

    assert (submitted.status_code, submitted.json()["verdict"]) == (202, None)
    assert error_of(await http.get(f"{job}/result?partial=true")) == (409, "processing_continues")
    assert (await http.post(f"{job}/cancel")).json()["verdict"] == "partial_resumable"
    refused, partial = await http.get(f"{job}/result"), await http.get(f"{job}/result?partial=true")
    assert error_of(refused) == (409, "cancelled")
    assert documents.marker(1) not in refused.text
    assert partial.text.startswith("> [unabridged] INCOMPLETE")
    assert partial.headers["Unabridged-Verdict"] == "partial_resumable"
    assert "partial_resumable</h1>" in (await http.get(f"{job}/explain")).text
    assert (await http.get(f"{job}/explain?format=json")).json()["findings"]

    document.open_gate()
    assert (await http.post(f"{job}/resume", json={"wait": 60})).json()["verdict"] == "complete_declared_quality"
    assert documents.marker(3) in (await http.get(f"{job}/result")).text


async def test_the_operators_password_is_never_tried_for_a_caller(http, site, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_PASSWORD", "sesame")
    locked = documents.locked("sesame")

    assert error_of(refused := await http.upload(locked, wait="60")) == (403, "encrypted")
    assert "the field `password`" in refused.json()["error"] and "--ask" not in refused.text
    assert error_of(await http.scrape(site.serve("/a.pdf", locked))) == (403, "encrypted")
    assert (await http.upload(locked, wait="60", password="sesame")).status_code == 200


async def test_a_bad_request_is_named_and_starts_nothing(http, rig, site):
    url, part = site.serve("/a.pdf"), {"file": ("a.pdf", b"%PDF-")}
    cases = {
        "pages": {"json": {"url": url, "pages": "3-1"}},
        "profile": {"json": {"url": url, "profile": "best"}},
        "queue_budget": {"files": part, "data": {"queue_budget": "nan"}},
        "paegs": {"files": part, "data": {"paegs": "1"}},
        "headers": {"json": {"url": url, "headers": {"Content-Length": "5"}}},
        "url": {"json": {}},
        "Invalid JSON": {"content": b"%PDF-\xff"},
        "`file`": {"files": {"document": ("a.pdf", b"%PDF-")}},
        "one document": {"files": [*part.items(), *part.items()]},
        "boundary": {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}},
    }
    for named, request in cases.items():
        response = await http.post("/v1/jobs", **request)
        assert error_of(response) == (400, "bad_request")
        assert named in response.json()["error"]
    assert error_of(await http.get("/v1/jobs/job-1/result?chunk_size=1")) == (400, "bad_request")
    assert error_of(await http.get("/v1/jobs/job-1")) == (404, "job_not_found")
    assert error_of(await http.get("/v2/crawl")) == (404, "not_found")
    assert (site.asked, await rig.client.open_jobs()) == ([], [])


async def test_an_upload_that_announces_too_many_bytes_is_refused_unread(http):
    reader, writer = await asyncio.open_connection("127.0.0.1", http.base_url.port)
    head = "POST /v2/parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    writer.write(f"{head}Content-Length: {2 * MAX_SOURCE_BYTES}\r\n\r\n".encode())
    status = await reader.readline()
    writer.close()
    assert status.startswith(b"HTTP/1.1 413")


async def test_a_body_of_unannounced_length_is_cut_off_at_the_limit(http, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_SOURCE_BYTES", 1 << 20)

    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
        yield b" " * (2 << 20)

    for kind in ("multipart/form-data; boundary=b", "application/json"):
        response = await http.post("/v1/jobs", content=body(), headers={"Content-Type": kind})
        assert error_of(response) == (413, "too_large")


async def test_a_body_that_stops_arriving_does_not_hold_its_place(http, monkeypatch):
    monkeypatch.setattr(bodies, "_SILENCE_SECONDS", 0.05)
    reader, writer = await asyncio.open_connection("127.0.0.1", http.base_url.port)
    writer.write(b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
    answer = await asyncio.wait_for(reader.read(), 30)
    writer.close()
    assert answer.startswith(b"HTTP/1.1 408")


async def test_a_tenant_can_neither_see_nor_touch_anothers_job(rig, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_HOME", str(rig.folder / "home"))
    own, other = ({"Authorization": f"Bearer {letter * 16}"} for letter in "ab")
    document = rig.scripted(1, faults={1: "hang"})
    async with served(rig.client, keys=Keys(f"{rig.client.tenant}:{'a' * 16},other:{'b' * 16}")) as http:
        job = (await http.upload(document.data, headers=own)).headers["Location"]
        for route in ("GET ", "DELETE ", "GET /result", "GET /files", "GET /explain", "POST /cancel", "POST /resume"):
            method, path = route.split(" ")
            assert error_of(await http.request(method, job + path, headers=other)) == (404, "job_not_found")
            assert error_of(await http.request(method, job + path)) == (401, "unauthorized")
        assert error_of(await http.delete(job, headers=own)) == (409, "still_open")
        polls = await asyncio.gather(http.get(job, headers=own), http.get(job, headers=other))
        assert [poll.status_code for poll in polls] == [200, 404]
        assert error_of(await http.post("/v2/parse", headers={"Authorization": "Bearer no"})) == (401, "unauthorized")
        assert (await http.get("/readyz")).status_code == 200

        document.open_gate()
        assert (await http.get(f"{job}/result?wait=60", headers=own)).status_code == 200
        theirs = (await http.upload(document.data, headers=other, wait="60")).json()
        assert (theirs["ids"]["job"] in job, theirs["cache"]["lookup"]) == (False, "miss")

        assert (await http.delete(f"/v1/jobs/{theirs['ids']['job']}", headers=other)).status_code == 200
        assert error_of(await http.get(f"/v1/jobs/{theirs['ids']['job']}", headers=other)) == (404, "job_not_found")
        assert documents.marker(1) in (await http.get(f"{job}/result", headers=own)).text


@pytest.mark.parametrize("headers", [{"Origin": "https://page.example"}, {"Host": "rebound.example"}])
async def test_a_web_page_cannot_drive_the_loopback_service(http, rig, headers):
    assert error_of(await http.upload(documents.pdf(1), headers=headers)) == (403, "cross_site")
    assert list(rig.store.blobs.walk(f"{rig.store.tenant}/sources")) == []


async def test_too_many_submissions_are_refused_until_a_caller_leaves(rig):
    document = rig.scripted(1, faults={1: "hang"})
    async with served(rig.client, max_requests=1) as http:
        waiting = asyncio.create_task(http.upload(document.data, wait="600"))
        await document.reached(1)
        refused = await http.upload(document.data)
        assert (*error_of(refused), refused.headers["Retry-After"]) == (429, "too_many_requests", "5")
        (job,) = await eventually(rig.client.open_jobs)
        assert (await http.get(f"/v1/jobs/{job}")).status_code == 200

        async def admitted():
            return (await http.upload(document.data)).status_code == 202

        waiting.cancel()
        await eventually(admitted)
        document.open_gate()
        assert (await http.get(f"/v1/jobs/{job}/result?wait=60")).status_code == 200
    assert document.reads == [1]


async def test_polls_that_overlap_share_one_question_and_a_later_one_asks_again(rig, monkeypatch):
    job = (await rig.client.extract(documents.pdf(1))).receipt.ids.job
    service, asked, real = Service(rig.client, [], private_urls=False, max_requests=1), [], Job.receipt
    monkeypatch.setattr(Job, "receipt", lambda handle: asked.append(handle) or real(handle))

    assert all(found.complete for found in await asyncio.gather(*(service.receipt(rig.client, job) for _ in range(50))))
    assert len(asked) == 1
    await service.receipt(rig.client, job)
    assert len(asked) == 2


async def test_a_job_that_admission_refuses_is_overload(http, rig):
    refused = await http.upload(rig.scripted(4, work=40).data, objective="5", if_busy="reject")
    assert error_of(refused) == (429, "over_capacity")
    assert int(refused.headers["Retry-After"]) > 0


async def test_a_lost_temporal_is_503_while_the_process_stays_healthy(rig, site):
    data = documents.pdf(1)
    job = f"/v1/jobs/{(await rig.client.extract(data)).receipt.ids.job}"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        async with served(await Client.connect(address, store=rig.root, tenant=rig.client.tenant, lazy=True)) as http:
            asked = [http.get(path) for path in ("/readyz", job, f"{job}/result", f"{job}/explain")]
            asked += [http.upload(data), http.scrape(site.serve("/a.pdf", data)), http.post(f"{job}/cancel")]
            for response in await asyncio.gather(*asked):
                assert (*error_of(response), response.headers["Retry-After"]) == (503, "temporal_unavailable", "5")
            assert (await http.get("/healthz")).status_code == 200


async def test_a_fault_of_our_own_is_answered_without_its_message(http, monkeypatch):
    job = (await http.upload(documents.pdf(1), wait="60")).headers["Location"]
    monkeypatch.setattr(Job, "explain", lambda _: int("CONFIDENTIAL"))
    response = await http.get(f"{job}/explain")

    assert error_of(response) == (500, "internal_error")
    assert "CONFIDENTIAL" not in response.text


async def test_the_documentation_is_whole_and_loads_nothing_from_elsewhere(http):
    page, described = await http.get("/docs"), await http.get("/openapi.json")
    files = re.findall(r'(?:src|href)="([^"]+)"', page.text)

    assert files
    assert "://" not in page.text
    assert {(await http.get(file)).status_code for file in files} == {200}
    assert {"/v1/jobs", "/v1/jobs/{job_id}/result", "/v2/scrape", "/v2/parse"} < described.json()["paths"].keys()
    named = set(re.findall(r'"\$ref":"(?:#/components/schemas/)?([^"]+)"', described.text))
    assert {"Receipt", "ScrapeOptions"} < named <= described.json()["components"]["schemas"].keys()


async def test_a_connection_without_a_whole_request_is_closed_and_a_waiting_one_is_not(rig):
    document = rig.scripted(1, faults={1: "hang"})
    async with served(rig.client, idle=0.3) as http:
        waiting = asyncio.create_task(http.upload(document.data, wait="60"))
        await document.reached(1)
        for sent in (b"", b"GET /healthz HTTP/1.1\r\nHo"):
            reader, writer = await asyncio.open_connection("127.0.0.1", http.base_url.port)
            writer.write(sent)
            assert await asyncio.wait_for(reader.read(), 30) == b""
            writer.close()
        document.open_gate()
        assert (await waiting).status_code == 200
