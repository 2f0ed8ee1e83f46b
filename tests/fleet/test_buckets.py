import asyncio
import json
import os
import tempfile

import pytest
from support import documents
from support.rig import receipt_where
from support.waiting import eventually

from unabridged.client.batch.listing import items_of
from unabridged.client.outputs.opening import open_place
from unabridged.contract.errors import StackError
from unabridged.store.bucket import Bucket
from unabridged.store.location import open_blobs
from unabridged.store.s3 import S3Blobs


@pytest.fixture
async def fleet(server, minio, tmp_path):
    rig = await server.rig(tmp_path, f"s3://{minio.new_bucket()}/jobs")
    yield rig
    await rig.end_open_jobs()


async def test_objects_and_prefixes_are_sources_and_a_bucket_is_the_store(fleet, minio):
    name = minio.new_bucket()
    objects = {
        "in/a b?#.pdf": documents.pdf(1),
        "in/deep/c.pdf": documents.pdf(2),
        "in/notes.ini": b"x",
        "in/tune.mp3": b"ID3\3\0\0\0\0\0\0\xff\xfb",
        "inn.pdf": b"",
    }
    for key, data in objects.items():
        Bucket(name).put(key, data)
    async with fleet.worker_process():
        ran = await fleet.command("extract", f"s3://{name}/in", "-o", "out")
        again = await fleet.client.extract(f"s3://{name}/in/deep/c.pdf")
        assert (await fleet.command("doctor")).code == 0

    assert ran.code == 0, ran.err
    written = sorted(str(path.relative_to(fleet.folder / "out")) for path in (fleet.folder / "out").rglob("*.md"))
    assert written == ["a b?#.pdf.md", "deep/c.pdf.md", "notes.ini.md"]
    assert (again.receipt.cache.lookup, again.markdown) == ("hit", (fleet.folder / "out/deep/c.pdf.md").read_text())
    for absent in (f"s3://{name}/in/absent.pdf", "s3://no-such-bucket/a.pdf", "s3://!/a.pdf"):
        assert (await fleet.client.extract(absent)).receipt.stop.reason == "not_found"
    refused = await fleet.command(
        "extract",
        f"s3://{name}/inn.pdf",
        "--json",
        AWS_SECRET_ACCESS_KEY="wrong",
        UNABRIDGED_STORE=str(fleet.folder / "s"),
    )
    assert refused.json["stop"]["reason"] == "denied"


def test_an_object_that_is_replaced_at_the_same_length_has_another_state(minio):
    name, states = minio.new_bucket(), set()
    for data in (b"Paid 41.50", b"Paid 47.50", b"Paid 41.50"):
        Bucket(name).put("in/a.txt", data)
        states |= {item.state for item in items_of([f"s3://{name}/in/"])}
    assert len(states) == 2


def test_a_bucket_is_a_store_where_the_home_cannot_be_written(minio, monkeypatch, tmp_path):
    location, nowhere = f"s3://{minio.new_bucket()}", tmp_path / "no folder"
    nowhere.touch()
    monkeypatch.setenv("UNABRIDGED_CACHE", str(nowhere))
    with pytest.raises(StackError, match="no folder cannot be written"):
        open_blobs(location)

    monkeypatch.delenv("UNABRIDGED_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(nowhere))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    blobs = open_blobs(location)
    with blobs.scratch() as scratch:
        scratch.write_bytes(b"text")
        blobs.adopt("a", scratch)
    assert blobs.local_path("a").read_bytes() == b"text"

    next(tmp_path.glob("unabridged-cache-*")).chmod(0o777)
    with pytest.raises(StackError, match="UNABRIDGED_CACHE"):
        open_blobs(location)


async def test_a_store_outage_is_retried_and_charged_to_no_lease(fleet, minio, caplog):
    # The first two batches go out together and may be claimed in either order, so it is the third that hangs.
    document = fleet.scripted(8, faults={5: "hang"})
    async with fleet.worker(children=1, batch_pages=2):
        job = await fleet.client.submit(document.data, processing_budget=60)
        await receipt_where(job, lambda receipt: receipt.pages.done == 4)
        await document.reached(5)
        minio.kill()
        try:
            document.open_gate()
            await eventually(lambda: caplog.messages.count("store.failed") >= 2)
            during = (await job.receipt()).times.processing_seconds
            await eventually(lambda: caplog.messages.count("store.failed") >= 5)
            assert (await job.receipt()).times.processing_seconds == during
        finally:
            await asyncio.to_thread(minio.start)
        result = await job.result()
        assert result.markdown == (await fleet.client.extract(documents.pdf(8))).markdown

    assert document.reads[:5] == [1, 2, 3, 4, 5]


def test_a_source_is_fetched_once_and_the_least_recently_used_copy_gives_way(minio, tmp_path):
    blobs = S3Blobs(f"s3://{minio.new_bucket()}", tmp_path / "copies", 2500)
    for key in "abc":
        blobs.put(key, key.encode() * 1000)
    first, second = blobs.local_path("a"), blobs.local_path("b")
    blobs.delete("a")
    for age, path in enumerate((first, second)):
        os.utime(path, (1000 + age, 1000))

    assert blobs.local_path("a").read_bytes() == b"a" * 1000
    third = blobs.local_path("c")
    assert [path.exists() for path in (first, second, third)] == [True, False, True]


async def test_outputs_go_to_a_prefix_which_is_synced_and_never_taken_for_sources(rig, minio):
    bucket = Bucket(name := minio.new_bucket())
    for key, pages in (("in/a.pdf", 1), ("in/b.pdf", 2)):
        bucket.put(key, documents.pdf(pages))

    async def synced(*flags):
        ran = await rig.command("extract", f"s3://{name}/in", "-o", f"s3://{name}/in/out", *flags)
        assert ran.code == 0, ran.err
        rows = map(json.loads, b"".join(bucket.stream("in/out/manifest.jsonl")).splitlines())
        return {row["path"]: row["change"] for row in rows}

    assert await synced() == {"a.pdf": "added", "b.pdf": "added"}
    assert documents.marker(2).encode() in b"".join(bucket.stream("in/out/b.pdf.md"))
    bucket.delete("in/b.pdf")
    assert await synced("--delete") == {"a.pdf": "unchanged", "b.pdf": "removed"}
    left = [blob.key.removeprefix("in/out/") for blob in bucket.list("in/out/", recursive=True)]
    assert left == ["a.pdf.md", "a.pdf.receipt.json", "manifest.jsonl"]

    with open_place(f"s3://{name}/in/out").held("another"):
        assert "Another command" in (await rig.command("extract", f"s3://{name}/in", "-o", f"s3://{name}/in/out")).err
