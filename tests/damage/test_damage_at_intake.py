"""What a site sends in place of a document is not the document."""

import pytest
from support import documents, web

TABLE = "<table><tr><th>Date<th>Entry<tr><td>4 May<td>Fee to sign in<tr><td>5 May<td>tide</table>"
STAND_INS = [
    ("report.xls", "<html><body><p>Please sign in to download.</p></body></html>"),
    ("report.xls", "<html><body><h1>Something went wrong</h1></body></html>"),
    ("report.xls", "<html><table><tr><td>Name<td><input><tr><td>Key<td><input type=password></table></html>"),
    ("report.XLS", "<html><table><tr><td>Your session has expired.</table></html>"),
    ("letter.doc", "<html><body><p>Please log in to continue.</p></body></html>"),
]
DOCUMENTS = [
    ("report.xls", f"<html><title>Login history</title><body>{TABLE}</body></html>"),
    ("report.xls", f"<html><style>{'td {color: red} ' * 900}</style>{TABLE}</html>"),
    ("letter.doc", "<html><body><p>The tide turns at noon.</p></body></html>"),
    ("page.html", "<html><body><p>Please sign in to see the tide.</p></body></html>"),
]


@pytest.mark.parametrize(("name", "page"), STAND_INS)
async def test_a_sign_in_page_saved_under_a_documents_name_stops(rig, name, page):
    (path := rig.folder / name).write_text(page)
    assert (await rig.client.extract(path)).receipt.stop.reason == "login_required"


async def test_html_that_a_site_exports_under_such_a_name_is_read(rig):
    for name, page in DOCUMENTS:
        (path := rig.folder / name).write_text(page)
        assert "tide" in (await rig.client.extract(path)).markdown


async def test_a_second_host_gets_back_its_own_cookie_and_not_the_firsts(rig):
    with web.site() as first, web.site() as second:
        check = second.serve("/check", documents.pdf(1))
        issue = second.serve("/issue", status=302, Location=check, Set_Cookie="second=2")
        result = await rig.client.extract(first.serve("/start", status=302, Location=issue, Set_Cookie="first=1"))

    assert result.complete
    assert {path: headers["Cookie"] for path, headers in second.asked} == {"/issue": None, "/check": "second=2"}
