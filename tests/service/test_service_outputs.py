"""The command's outputs over HTTP and in the SDK, and forgetting over HTTP."""

import io
import json
import zipfile

import pytest
from search_files import chart, tokenizer_file
from service_rig import error_of, served
from support.archive import holding
from support.containers import zip_of

from unabridged import Resume
from unabridged.client.forms import SyncOptions, read_form
from unabridged.client.options import BadOption
from unabridged.render.output.formats import Form


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"chunk_size": 500}, "chunk_size"),
        ({"overlap": 10}, "overlap"),
        ({"format": "json", "page_markers": True}, "page_markers"),
        ({"format": "chunks", "max_tokens": 99}, "max_tokens"),
        ({"format": "chunks", "overlap": 1500}, "overlap"),
        ({"format": "chunks", "chunk_size": 500, "tokenizer": "any"}, "chunk_size"),
        ({"format": "html"}, "format"),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(options, named):
    with pytest.raises(BadOption, match=f"^{named}:"):
        read_form(options)


async def test_the_sdk_takes_every_output_option_and_no_other(rig):
    assert Form.model_fields.keys() <= SyncOptions.__annotations__.keys()
    with pytest.raises(ValueError, match="atempts"):
        Resume(atempts=1)
    for options in ({"tables": True}, {"delete": True}, {"tabels": True}):
        with pytest.raises(TypeError):
            await rig.client.submit_batch([b"words"], **options)


async def test_a_container_comes_whole_in_every_format_and_as_the_files_that_a_batch_writes(rig, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_HOME", str(rig.folder / "home"))
    data, tokenizer = (
        zip_of({"a.pdf": chart().parent.tobytes(), "b.csv": "fruit,sum\npear,3\n"}),
        str(tokenizer_file(rig.folder)),
    )
    (source := rig.folder / "document").write_bytes(data)
    await (await rig.client.submit_batch(source, output=rig.folder / "out", tables=True, page_markers=True)).wait()
    async with served(rig.client, tokenizers=[tokenizer]) as http:
        job = (await http.upload(data, "post.zip", wait="60")).headers["Location"]
        chunking = {"format": "chunks", "tokenizer": tokenizer, "max_tokens": 40, "overlap": 10}
        chunks = (await http.get(f"{job}/result", params=chunking)).text
        whole, own = (await http.get(f"{job}/result")).text, (await http.get(f"{job}/result?members=false")).text
        value = (await http.get(f"{job}/result?format=json")).json()
        files = zipfile.ZipFile(io.BytesIO((await http.get(f"{job}/files?tables=1&figures=1&page_markers=1")).content))
        for query in ("max_token=9", "max_tokens=99", "tables=true", "format=chunks&tokenizer=a/b", "wait=1&wait=2"):
            assert error_of(await http.get(f"{job}/result?{query}")) == (400, "bad_request")
        assert error_of(await http.post("/v1/jobs?wait=60")) == (400, "bad_request")
        result = await (await rig.client.job(job.rpartition("/")[2])).result()

    assert whole.startswith(own) and "# b.csv" in whole and "pear" in whole and "pear" not in own
    assert [member["path"] for member in value.pop("members")] == ["a.pdf", "b.csv"]
    assert value == json.loads(result.export(format="json"))
    assert chunks == "".join(each.export(**chunking) for each in result.walk())
    assert max(json.loads(line)["tokens"] for line in chunks.splitlines()) <= 40
    assert files.read("document/a.pdf.figures/1-1.png").startswith(b"\x89PNG")
    for name in ("document.md", "document/b.csv.md", "document/b.csv.tables/1.csv"):
        assert files.read(name) == (rig.folder / "out" / name).read_bytes()

    async with served(rig.client) as http:
        member = (await http.delete(f"/v1/jobs/{[*result.members()][1].receipt.ids.job}")).json()
        assert member["containers"] == [result.receipt.ids.job]
        assert error_of(await http.get(f"{job}/result")) == (410, "result_lost")
        assert (await http.delete(job)).json()["containers"] == []
        assert error_of(await http.delete(job)) == (404, "job_not_found")
    assert holding("pear", rig.store) == holding("Landings", rig.store) == []
