"""A folder goes on after its command, and a second run is a sync."""

import asyncio
import json
import os

import psutil
import pytest
from support import documents
from support.commands import finish
from support.containers import zip_of
from support.waiting import eventually, having

from unabridged.client.batch import releasing
from unabridged.client.batch.rows import change_of
from unabridged.client.outputs.manifest import ManifestRow


def manifest(rig, field="change", folder="out"):
    path = rig.folder / folder / "manifest.jsonl"
    rows = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    assert len({row["path"] for row in rows}) == len(rows)
    return {row["path"]: row[field] for row in rows}


async def test_a_half_copied_container_takes_no_members_text_with_it(rig):
    whole = zip_of({"a.txt": "words"})
    for data, change in ((whole, "added"), (whole[:-30], "unchanged"), (whole, "unchanged")):
        rig.shell.write("in/z.zip", data)
        await rig.command("extract", "in", "-o", "out", "--delete")
        assert (manifest(rig)["z.zip/a.txt"], rig.shell.read("out/z.zip/a.txt.md")) == (change, "words\n")


async def test_a_second_run_says_what_changed_and_deletes_only_what_we_wrote(rig):
    shell = rig.shell
    files = {"same.txt": b"a", "edit.txt": b"b", "old/gone.csv": b"a,b\n1,2\n", "kept.txt": b"d", "bad.pdf": b"%PDF-"}
    for name, data in (files | {"z.zip": zip_of({"stays.txt": "e", "goes.txt": "f"}), "._same.txt": b"x"}).items():
        shell.write(f"in/{name}", data)
    assert (await rig.command("extract", "in", "-o", "out", "--tables")).code == 1
    assert set(manifest(rig).values()) == {"added"}
    runs = len(await rig.runs(bad := manifest(rig, "job")["bad.pdf"]))

    times = (rig.folder / "in/edit.txt").stat()
    os.utime(rig.folder / shell.write("in/edit.txt", b"B"), ns=(times.st_atime_ns, times.st_mtime_ns))
    shell.write("in/same.txt", b"a")
    shell.write("in/z.zip", zip_of({"stays.txt": "e"}))
    shell.write("in/new.txt", b"g")
    shell.write("out/kept.txt.md", b"edited by me")
    for name in ("old/gone.csv", "kept.txt"):
        (rig.folder / "in" / name).unlink()
    ran = await rig.command("extract", "in", "-o", "out", "--tables", "--json")

    gone = dict.fromkeys(("old/gone.csv", "kept.txt", "z.zip/goes.txt"), "removed")
    same = dict.fromkeys(("same.txt", "bad.pdf", "z.zip/stays.txt", "._same.txt"), "unchanged")
    assert manifest(rig) == gone | same | {"edit.txt": "changed", "z.zip": "changed", "new.txt": "added"}
    assert (len(ran.out.splitlines()), len(await rig.runs(bad))) == (6, runs)
    assert "old/gone.csv.tables/1.csv" in shell.files("out")

    await rig.command("extract", "in", "-o", "out", "--tables", "--delete")
    assert {path for path, change in manifest(rig).items() if change != "unchanged"} == gone.keys()
    assert [name for name in shell.files("out") if name.startswith(tuple(gone))] == ["kept.txt.md"]
    assert not (rig.folder / "out/old").exists()

    shell.write("other/x.txt", b"h")
    await rig.command("extract", "other", "-o", "out", "--delete")
    assert {path: change for path, change in manifest(rig).items() if change != "unchanged"} == {"x.txt": "added"}
    assert (manifest(rig)["same.txt"], shell.read("out/same.txt.md")) == ("unchanged", "a\n")


async def test_outputs_beside_their_sources_are_never_taken_for_sources(rig):
    rig.shell.write("in/a.csv", b"a,b\n1,2\n")
    rig.shell.write("in/z.zip", zip_of({"b.md": "mine"}))
    for change in ("added", "unchanged"):
        assert (await rig.command("extract", "in", "-o", "in", "--tables")).code == 0
        assert manifest(rig, folder="in") == dict.fromkeys(("a.csv", "z.zip", "z.zip.members/b.md"), change)


async def test_a_batch_outlives_its_command_and_its_feeder_and_keeps_others_out(rig):
    slow = rig.scripted(1, faults={1: "hang"})
    rig.shell.write("in/a.pdf", slow.data)
    rig.shell.write("in/b.txt", b"quick")
    command = rig.shell.start("extract", "in", "-o", "out", **rig.environment)
    await eventually(lambda: manifest(rig, "reason") == {"a.pdf": "processing_continues", "b.txt": None})
    (feeder,) = having(psutil.Process(command.pid).children(), "feeder")
    command.kill()
    await asyncio.to_thread(finish, command)

    (batch,) = await rig.client.open_batches()
    status, other = await asyncio.gather(
        rig.command("status", batch), rig.command("extract", "in", "-o", "out", "--page-markers")
    )
    assert (status.code, "1 of 2 documents done" in status.out) == (5, True)
    assert (other.code, "Another command is writing" in other.err) == (1, True)

    feeder.kill()
    again = await rig.command("extract", "in", "-o", "out", "--wait", "0")
    assert (again.code, f"Attached to {batch}" in again.err) == (5, True)
    slow.open_gate()
    await eventually(lambda: manifest(rig, "reason") == {"a.pdf": None, "b.txt": None})
    assert (documents.marker(1) in rig.shell.read("out/a.pdf.md"), slow.reads) == (True, [1])


async def test_a_programs_batch_writes_outputs_and_the_command_cancels_it(rig, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_HOME", str(rig.folder / "home"))
    slow = rig.scripted(1, faults={1: "hang"})
    rig.shell.write("in/a.pdf", slow.data)
    batch = await rig.client.submit_batch(rig.folder / "in", output=rig.folder / "out")
    await slow.reached(1)

    ran = await rig.command("cancel", batch.id, "--json")
    assert (ran.code, ran.json["cancelled"], ran.json["verdicts"]) == (0, True, {"partial_resumable": 1})
    await eventually(lambda: manifest(rig, "reason") == {"a.pdf": "cancelled"})


async def test_delivered_sources_leave_the_store_unless_something_needs_them(rig, monkeypatch):
    monkeypatch.setattr(releasing, "_KEPT_COUNT", 0)
    monkeypatch.setattr(releasing, "_LISTING_LAG_SECONDS", 0)
    busy, release = rig.scripted(1, faults={1: "hang"}), releasing.SourceRelease(rig.store)
    await rig.client.submit(busy.data)
    await eventually(rig.client.open_jobs)
    digests = [rig.store.sources.write([data]) for data in (b"done", b"staged", b"stored again", busy.data)]
    for digest in digests:
        release.delivered(digest)
    os.utime(rig.store.sources.path(digests[2]), (2**31, 2**31))
    await release.release(rig.client.connection, [digests[1]])

    assert [rig.store.sources.is_sound(digest) for digest in digests] == [False, True, True, True]
    busy.open_gate()


DONE = ManifestRow(path="a", job="j", text="t", change="unchanged")


@pytest.mark.parametrize(
    ("before", "unreported", "change"),
    [
        (DONE.but(change="added"), False, "unchanged"),
        (DONE.but(change="added"), True, "added"),
        (DONE.but(change="changed"), True, "changed"),
        (DONE.but(change="removed"), False, "added"),
        (DONE.but(reason="not_started", job=None, text=None), False, "added"),
        (DONE.but(reason="not_started", job=None, text="old"), False, "changed"),
        (DONE.but(change=None, text=None), False, "unchanged"),
    ],
)
def test_a_change_is_measured_from_the_last_run_that_anyone_saw(before, unreported, change):
    assert change_of(before, DONE, unreported=unreported) == change
