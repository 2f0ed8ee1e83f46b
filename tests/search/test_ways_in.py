"""The command line's files, the loader, the reader and the server, each through its own client."""

import asyncio
import contextlib
import io
import json
import os
import re

import docx
import mcp
import pytest
from evidence_pages import encoded, photograph
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.schema import MetadataMode
from office_files import saved
from PIL import Image
from search_files import chart, tokenizer_file, workbook
from support import documents
from support.commands import COMMAND

from unabridged import IncompleteResult, UnabridgedLoader, UnabridgedReader
from unabridged.client.integrations.answers import MOST_CHARACTERS


@pytest.fixture
def shelf(rig, monkeypatch):
    """A folder with a whole document and, after it, a damaged one."""
    for name, value in rig.environment.items():
        monkeypatch.setenv(name, value)
    (folder := rig.folder / "shelf").mkdir()
    (folder / "a.pdf").write_bytes(documents.pdf(3))
    (folder / "b.pdf").write_bytes(documents.pdf(3, damaged=[2]))
    return folder


async def test_figures_and_tables_are_files_beside_the_text_and_nothing_is_converted_again(rig):
    document = docx.Document()
    document.add_paragraph("A view of the quay.")
    document.add_picture(io.BytesIO(encoded(photograph())))
    (rig.folder / "in").mkdir()
    for name, data in (("a (1).pdf", chart().parent.tobytes()), ("b.docx", saved(document)), ("c.xlsx", workbook())):
        (rig.folder / "in" / name).write_bytes(data)
    await rig.command("extract", "in", "-o", "out", "--figures", "--tables")
    (rig.folder / "out/b.docx.figures/1-1.png").unlink()
    (rig.folder / "out/c.xlsx.tables/1.csv").unlink()
    (rig.folder / "out/a (1).pdf.figures/1-1.png").unlink()
    ran, out = await rig.command("extract", "in", "-o", "out", "--figures", "--tables", "--json"), rig.folder / "out"

    assert {json.loads(line)["cache"]["lookup"] for line in ran.out.splitlines()} == {"hit"}
    assert "![Figure 1: Landings at each quay.](a%20%281%29.pdf.figures/1-1.png)" in (out / "a (1).pdf.md").read_text()
    assert (out / "b.docx.md").read_text() == "A view of the quay.\n\n![Figure](b.docx.figures/1-1.png)\n"
    with Image.open(out / "a (1).pdf.figures/1-1.png") as drawn, Image.open(out / "b.docx.figures/1-1.png") as pasted:
        red, green, _ = drawn.getpixel((drawn.width // 2, drawn.height * 2 // 3))
        assert red > 4 * green and pasted.tobytes() == photograph().tobytes()
    assert (out / "c.xlsx.tables/1.csv").read_text("utf-8-sig").startswith("Name,Sum\n'@home,-4.5\n")


async def test_json_has_blocks_and_chunks_keep_to_a_named_tokenizer(rig, shelf):
    page = (await rig.command("extract", "shelf/a.pdf", "--format", "json")).json["pages"][1]
    flags = "--format", "chunks", "--tokenizer", str(tokenizer_file(rig.folder)), "--max-tokens", "60"
    found = [json.loads(line) for line in (await rig.command("extract", "shelf/a.pdf", *flags)).out.splitlines()]
    wrong = await rig.command("extract", "shelf/a.pdf", "--format", "chunks", "--max-tokens", "60")

    assert "\n\n".join(block["markdown"] for block in page["blocks"]) == page["markdown"]
    assert [sorted(region) for region in page["blocks"][0]["regions"]] == [["box", "page"]]
    assert 40 < max(chunk["tokens"] for chunk in found) <= 60 and {chunk["source"] for chunk in found} == {"a.pdf"}
    assert (wrong.code, "needs a tokenizer" in wrong.err) == (2, True)


async def test_the_langchain_loader_is_lazy_and_refuses_incomplete_text_unless_asked(rig, shelf):
    found = []
    with pytest.raises(IncompleteResult):
        async for document in UnabridgedLoader(shelf).alazy_load():
            found.append(document)
    store = InMemoryVectorStore.from_documents(found, DeterministicFakeEmbedding(size=8))
    (best,) = store.similarity_search(found[1].page_content, 1)
    partial = await asyncio.to_thread(UnabridgedLoader(shelf / "b.pdf", partial=True).load)

    assert (best.id, best.metadata["source"], best.metadata["page"]) == (found[1].id, str(shelf / "a.pdf"), 2)
    assert partial[0].page_content.startswith("> [unabridged] INCOMPLETE TEXT")
    assert found[0].metadata["verdict"] not in {document.metadata["verdict"] for document in partial}


async def test_the_llama_index_reader_serves_a_directory_reader_and_an_index(rig, shelf):
    directory = SimpleDirectoryReader(input_files=[shelf / "a.pdf"], file_extractor={".pdf": UnabridgedReader()})
    found, lazy = await asyncio.to_thread(directory.load_data), UnabridgedReader().lazy_load_data(shelf)
    index = VectorStoreIndex(found, embed_model=MockEmbedding(embed_dim=4))

    assert {each.node.metadata["page"] for each in index.as_retriever(similarity_top_k=9).retrieve("x")} == {1, 2, 3}
    assert [each.get_content(MetadataMode.EMBED) for each in found] == [each.text for each in found]
    assert documents.marker(1) in (await asyncio.to_thread(lazy.__next__)).text
    with pytest.raises(IncompleteResult):
        await asyncio.to_thread(lambda: list(lazy))


@contextlib.asynccontextmanager
async def agent(folder):
    server = mcp.StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(folder)], env={**os.environ})
    async with mcp.Client(server) as client:

        async def call(tool, **arguments):
            answer = await client.call_tool(tool, arguments)
            return ("error: " if answer.is_error else "") + answer.content[0].text

        yield call


async def test_an_agent_reads_from_its_folder_alone_and_gets_every_notice(rig, shelf):
    (outside := rig.folder / "shelf-private.pdf").write_bytes(documents.pdf(1))
    for name, target in {"link.pdf": outside, "dir": rig.folder, "loop": "loop"}.items():
        (shelf / name).symlink_to(target)
    ways_out = (str(outside), "../shelf-private.pdf", "link.pdf", "no", "loop/../dir/shelf-private.pdf")
    async with agent(shelf) as call:
        second, whole = await call("read_pages", path="a.pdf", pages="2"), await call("extract", path="a.pdf")
        damaged, its_last = await call("extract", path="b.pdf"), await call("read_pages", path="b.pdf", pages="3")
        receipt = json.loads(await call("receipt", path=str(shelf / "b.pdf")))
        refused = {await call("extract", path=path) for path in ways_out}
        listed, found = await call("list_files"), await call("search", query=documents.marker(3))
        not_listed = {await call("list_files", path=path) for path in (*ways_out, "dir", "..", "link.pdf/a", "a\0")}

    assert [documents.marker(number) in second for number in (1, 2, 3)] == [False, True, False]
    assert all(documents.marker(number) in whole for number in (1, 2, 3)) and "[unabridged]" not in whole
    assert damaged.startswith("> [unabridged] INCOMPLETE TEXT") and its_last.startswith("> [unabridged] INCOMPLETE")
    assert receipt["pages"]["damaged"] == "2"
    assert len(refused) == 1 and "no such file in the allowed folders" in refused.pop()
    assert len(not_listed) == 1 and re.findall('^"(.+)"', listed, re.MULTILINE) == ["a.pdf", "b.pdf"]
    assert found.startswith('> [unabridged] INCOMPLETE TEXT was searched, in "b.pdf".') and '"a.pdf", page 3' in found


async def test_an_agent_gets_the_new_text_of_a_file_that_has_kept_its_size_and_time(shelf):
    (path := shelf / "sum.txt").write_text("owes 100")
    async with agent(shelf) as call:
        before, times = await call("extract", path="sum.txt"), path.stat()
        path.write_text("owes 900")
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
        assert ("100" in before, "900" in await call("extract", path="sum.txt")) == (True, True)


async def test_a_long_job_answers_with_its_progress_and_a_long_text_comes_in_parts(rig, shelf):
    (shelf / "slow.pdf").write_bytes((slow := rig.scripted(2, faults={2: "hang"})).data)
    (shelf / "long.csv").write_text("name,sum\n" + "".join(f"row{number},{number}\n" for number in range(5000)))
    async with agent(shelf) as call:
        waiting = await call("extract", path="slow.pdf", wait=0)
        slow.open_gate()
        finished, parts = await call("extract", path="slow.pdf", wait=120), [await call("extract", path="long.csv")]
        while more := re.search(r'pages="(\d+)" and offset=(\d+)', parts[-1]):
            parts.append(await call("read_pages", path="long.csv", pages=more[1], offset=int(more[2])))

    assert "Still converting" in waiting and documents.marker(2) in finished
    assert len(parts) > 1 and max(map(len, parts)) < MOST_CHARACTERS + 200
    assert re.findall(r"row(\d+)", "".join(parts)) == [str(number) for number in range(5000)]
    assert all("| name | sum |" in part for part in parts)
