import asyncio
import gzip
import os
import socket
import zlib
from datetime import UTC, datetime, timedelta

import pytest
from support import documents, web

from unabridged import Verdict
from unabridged.contract.limits import MAX_SOURCE_BYTES

LOGIN = b"<!DOCTYPE html><html><title>Journal</title><body><form><input type='password'></form></body></html>"
CREDENTIALS = {"Authorization": "Bearer secret", "X-Api-Key": "secret", "Cookie": "session=secret"}


@pytest.fixture
def site():
    with web.site() as server:
        yield server


async def test_a_url_a_path_bytes_and_a_stream_are_one_job(rig, site):
    data, path = documents.pdf(1), rig.folder / "a.pdf"
    path.write_bytes(data)
    zipped = site.serve("/get?id=1", gzip.compress(data), Content_Encoding="gzip")
    with path.open("rb") as stream:
        jobs = [await rig.client.submit(source) for source in (site.serve("/a.pdf", data), zipped, path, data, stream)]

    assert len({job.id for job in jobs}) == 1
    assert documents.marker(1) in (await jobs[0].result()).markdown


async def test_headers_follow_a_redirect_only_within_their_origin(rig, site):
    with web.site() as other:
        back = site.serve("/back", documents.pdf(1))
        away = other.serve("/away", status=302, Location=back)
        near = site.serve("/near", status=307, Location=away, Set_Cookie="issued=secret")
        result = await rig.client.extract(site.serve("/start", status=301, Location=near), headers=CREDENTIALS)

    assert result.complete
    carried = {path: "secret" in str(headers) for path, headers in site.asked + other.asked}
    assert carried == {"/start": True, "/near": True, "/away": False, "/back": False}


@pytest.mark.parametrize(
    ("status", "reason"),
    [(401, "login_required"), (402, "payment_required"), (403, "denied"), (404, "not_found"), (503, "unreachable")],
)
async def test_each_refusal_is_its_own_stop_after_one_request(rig, site, status, reason):
    receipt = (await rig.client.extract(site.serve("/a.pdf?token=secret", documents.pdf(1), status))).receipt

    assert (receipt.verdict, receipt.stop.reason, receipt.ids.job, len(site.asked)) == (Verdict.FAILED, reason, None, 1)
    assert "secret" not in receipt.model_dump_json()


@pytest.mark.parametrize("status", [429, 503])
async def test_a_rate_limited_origin_is_not_asked_again_before_its_time(rig, site, status):
    urls = [site.serve(f"/{number}.pdf", status=status, Retry_After=2) for number in range(4)]
    stops = [result.receipt.stop for result in await asyncio.gather(*map(rig.client.extract, urls))]

    assert {stop.reason for stop in stops} == {"rate_limited"}
    assert len(site.asked) == 1
    wait = stops[0].retry_at - datetime.now(UTC)
    assert wait <= timedelta(seconds=2)
    await asyncio.sleep(wait.total_seconds() + 0.05)
    assert (await rig.client.extract(site.serve("/0.pdf", documents.pdf(1)))).complete


@pytest.mark.parametrize(
    ("path", "page", "served_as"),
    [
        ("/paper.pdf", b"<html><body>Subscribers only</body></html>", "text/html"),
        ("/paper.pdf", b"<div>Subscribers only</div>", "text/html; charset=utf-8"),
        ("/download?id=7", b"<html><body>Subscribers only</body></html>", "application/pdf"),
        ("/download?id=7", LOGIN, "text/html"),
    ],
)
async def test_a_web_page_in_place_of_a_document_is_a_stop(rig, site, path, page, served_as):
    receipt = (await rig.client.extract(site.serve(path, page, Content_Type=served_as))).receipt

    assert receipt.stop.reason == "login_required"


async def test_a_web_page_that_was_asked_for_is_a_document(rig, site):
    page = b"<!DOCTYPE html><html><body><h1>Harbour</h1><p>The tide comes in.</p></body></html>"
    result = await rig.client.extract(site.serve("/harbour", page, Content_Type="text/html"))

    assert "The tide comes in." in result.markdown


@pytest.mark.parametrize("announced", [True, False])
async def test_a_download_cut_short_is_a_stop(rig, site, announced):
    data = documents.pdf(30)
    url = site.serve("/a.pdf", data[: len(data) // 2], Content_Length=len(data) if announced else None)

    assert (await rig.client.extract(url)).receipt.stop.reason == "download_incomplete"


async def test_a_download_past_the_limit_and_a_redirect_loop_are_refused(rig, site):
    huge = await rig.client.extract(site.serve("/a.pdf", b"%PDF-", Content_Length=MAX_SOURCE_BYTES + 1))
    loop = await rig.client.extract(site.serve("/loop", status=302, Location="/loop"))

    assert (huge.receipt.stop.reason, loop.receipt.stop.reason) == ("too_large", "unreachable")


async def test_a_password_opens_the_file_for_its_holder_alone(rig, monkeypatch):
    locked = documents.locked("open sesame")
    first = await rig.client.extract(locked, password="open sesame")
    assert documents.marker(2) in first.markdown

    for password in (None, "wrong"):
        assert (await rig.client.extract(locked, password=password)).receipt.stop.reason == "encrypted"
    monkeypatch.setenv("UNABRIDGED_PASSWORD", "open sesame")
    again = await rig.client.extract(locked)
    assert (again.receipt.cache.lookup, again.receipt.ids.source) == ("hit", first.receipt.ids.source)
    stored = [path.read_bytes() for path in (rig.root / rig.store.tenant).rglob("*") if path.is_file()]
    assert not any(b"open sesame" in data for data in stored)


async def test_only_the_owners_password_lifts_a_ban_on_copying(rig):
    locked = documents.locked("reader", may_copy=False)

    assert (await rig.client.extract(locked, password="reader")).receipt.stop.reason == "copy_restricted"
    assert (await rig.client.extract(locked, password="keeper")).complete


@pytest.mark.parametrize("compressed", [True, False])
async def test_a_table_cut_short_with_no_announced_length_is_a_stop(rig, site, compressed):
    table = "".join(f"berth {number},{number * 7919}\n" for number in range(2000)).encode()
    body, encoding = (gzip.compress(table), "gzip") if compressed else (table, None)
    whole, cut = (
        site.serve(f"/{size}.csv", body[:size], Content_Length=None, Content_Encoding=encoding)
        for size in (len(body), 5003)
    )

    assert (await rig.client.extract(cut)).receipt.stop.reason == "download_incomplete"
    assert "berth 1999" in (await rig.client.extract(whole)).markdown


async def test_a_web_page_that_redirects_to_a_login_is_a_stop(rig, site):
    url = site.serve("/report.html", status=302, Location=site.serve("/login", LOGIN, Content_Type="text/html"))

    assert (await rig.client.extract(url)).receipt.stop.reason == "login_required"


@pytest.mark.parametrize(("encoding", "declared"), [("cp1251", "windows-1251"), ("utf-8", "iso-8859-1")])
async def test_the_servers_charset_outranks_a_stale_tag_but_not_utf_8_itself(rig, site, encoding, declared):
    tag = "<meta charset=iso-8859-1>" if encoding != "utf-8" else ""
    page = f"<html><head>{tag}</head><body><p>Привет, мир</p></body></html>".encode(encoding)

    assert (
        await rig.client.extract(site.serve("/a", page, Content_Type=f"text/html; charset={declared}"))
    ).markdown == ("Привет, мир\n")


async def test_ordinary_downloads_are_not_taken_for_logins(rig, site):
    article = b"<html><body><input type=password><p>" + b"The tide comes in. " * 60 + b"</p></body></html>"
    export = b"<html><body><table><tr><td>tide</td><td>4</td></tr></table></body></html>"
    for url in (
        site.serve("/article", article, Content_Type="text/html"),
        site.serve("/report.xls", export, Content_Type="application/vnd.ms-excel"),
        site.serve("/get", b"name,height\ntide,4\n", Content_Disposition='attachment; filename="tides.csv"'),
    ):
        assert "tide" in (await rig.client.extract(url)).markdown


async def test_old_names_for_compression_and_a_proxys_own_status_give_the_document(rig, site):
    data = documents.pdf(1)
    urls = [
        site.serve("/1", gzip.compress(data), Content_Encoding="x-gzip"),
        site.serve("/2", zlib.compress(data), Content_Encoding="deflate"),
        site.serve("/3", zlib.compress(data, wbits=-15), Content_Encoding="deflate"),
        site.serve("/4", data, status=203),
    ]

    assert len({(await rig.client.stage(source)).request.source for source in (data, *urls)}) == 1


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
async def test_a_proxy_that_cannot_be_used_is_a_stop(rig, site, monkeypatch, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        receipt = (await rig.client.extract(site.serve("/a.pdf", documents.pdf(1)))).receipt

    assert (receipt.stop.reason, site.asked) == ("unreachable", [])
