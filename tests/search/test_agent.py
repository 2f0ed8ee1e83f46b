"""An agent's tools through MCP's own client, in this process."""

import asyncio
import contextlib

import mcp
import pytest
from search_files import workbook
from support import documents
from support.archive import holding
from support.containers import mail, zip_of
from support.waiting import eventually

from unabridged.client.integrations import searching
from unabridged.client.integrations.mcp_server import server
from unabridged.client.job import Job


@pytest.fixture
def shelf(rig, monkeypatch):
    for name, value in rig.environment.items():
        monkeypatch.setenv(name, value)
    (folder := rig.folder / "shelf").mkdir()
    return folder


@contextlib.asynccontextmanager
async def agent(rig, shelf, on_progress=None):
    async with mcp.Client(server([shelf], rig.store)) as client:

        async def call(tool, **arguments):
            answer = await client.call_tool(tool, arguments, progress_callback=on_progress)
            return ("error: " if answer.is_error else "") + answer.content[0].text

        yield call


async def test_members_are_listed_found_and_read_by_their_paths_and_sheets_by_their_names(rig, shelf):
    letter = mail(attached={"fees.xlsx": workbook(), "note.txt": b"Bring the ladder."})
    (shelf / "post.zip").write_bytes(zip_of({"in/offer.eml": letter.as_bytes()}))
    book, note = "post.zip/in/offer.eml/fees.xlsx", "post.zip/in/offer.eml/note.txt"
    async with agent(rig, shelf) as call:
        assert f'"{book}": 1 sheet(s), converted' in await call("list_files", path="post.zip", wait=120)
        assert "It holds 2 document(s)" in await call("extract", path="post.zip/in/offer.eml")
        assert 'sheet 1: "Fees"' in await call("outline", path=book)
        assert "Fees of the season" in await call("read_pages", path=book, sheet="fees")
        assert f'<!-- "{book}", sheet 1' in await call("search", query="season")
        assert "Nothing was found" in await call("search", query="season", path=note)
        wrong = {
            "no sheet": await call("read_pages", path=book, sheet="Dues"),
            "no such document": await call("extract", path="post.zip/in/other.eml"),
            "no argument 'page'": await call("read_pages", path=book, page=1),
            "not a page range": await call("read_pages", path=book, pages="x"),
        }
        assert [why for why, answer in wrong.items() if not (answer.startswith("error") and why in answer)] == []

        members = (await rig.client.extract(shelf / "post.zip")).walk()
        assert "Bring the ladder." in await call("search", query="ladder")
        await rig.client.forget(next(each for each in members if each.name == "note.txt").receipt.ids.job)
        after = await call("search", query="ladder")
        assert "Bring" not in after and f'INCOMPLETE TEXT was searched, in "{note}"' in after


async def test_a_search_of_everything_has_what_is_converted_and_nothing_changed_or_forgotten(rig, shelf, monkeypatch):
    for name in "abc":
        (shelf / f"{name}.txt").write_text(f"The walrus is called {name * 7}.")
    await asyncio.gather(*(rig.client.extract(shelf / name) for name in ("a.txt", "b.txt")))
    async with agent(rig, shelf) as call:
        hasty = await call("search", query="walrus", wait=0)
        with monkeypatch.context() as patch:
            patch.setattr(searching, "MOST_INDEX_BYTES", 0)
            full = await call("search", query="walrus")
        before = await call("search", query="walrus")
        (shelf / "a.txt").write_text("The walrus is called ddddddd.")
        await rig.client.forget(shelf / "b.txt")
        after, anew = await call("search", query="walrus"), await call("search", query="walrus", path="a.txt")

    assert "aaaaaaa" in hasty and 'Call this tool again: "b.txt", "c.txt"' in hasty and "index is full" in full
    assert "aaaaaaa" in before and "bbbbbbb" in before and 'convert and search it: "c.txt".' in before
    assert "walrus" not in after and "ddddddd" in anew
    assert holding("bbbbbbb", rig.store, rig.folder / "home") == []


async def test_a_text_that_has_left_the_store_is_not_given_from_memory(rig, shelf):
    (shelf / "a.txt").write_text("The walrus is asleep.")
    digest = (await rig.client.extract(shelf / "a.txt")).receipt.ids.result
    async with agent(rig, shelf) as call:
        assert "asleep" in await call("extract", path="a.txt")
        assert "asleep" in await call("read_pages", path="a.txt")
        rig.store.results.erase(digest)
        assert "pruned or quarantined" in await call("read_pages", path="a.txt")


async def test_progress_only_rises(rig, shelf, monkeypatch):
    (shelf / "a.pdf").write_bytes(documents.pdf(2))
    real, heard = Job.result, []

    async def stuttering(job, *, on_progress, **how):
        receipt = (result := await real(job, **how)).receipt
        for done in (0, 0, 1, 0, 1, 2):
            on_progress(receipt.but(pages=receipt.pages.but(done=done)))
        return result

    async def hear(done, total, message):
        heard.append((done, total))

    monkeypatch.setattr(Job, "result", stuttering)
    async with agent(rig, shelf, hear) as call:
        await call("extract", path="a.pdf", wait=120)
        await eventually(lambda: (2, 2) in heard)
    assert heard == [(0, 2), (1, 2), (2, 2)]
