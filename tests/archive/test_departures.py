"""Files that have gone, or only seem to have, and runs that were cut short."""

import asyncio
import os
import shutil

import psutil
from support import documents
from support.commands import COMMAND, finish
from support.containers import zip_of
from support.waiting import eventually

from unabridged import changes

DENYING = """if True:
    import os
    listing = os.scandir
    def scandir(path="."):
        if str(path) == os.environ["DENIED"]:
            raise PermissionError(13, "Permission denied")
        return listing(path)
    os.scandir = scandir
"""


def texts(place):
    return [name for name in place.names() if name.endswith(".md")]


def feeder_of(rig):
    def is_ours(process):
        return "batch.feeder" in " ".join(process.cmdline()) and process.cwd() == str(rig.folder)

    found = []
    for process in psutil.process_iter():
        try:
            found += [process] * is_ours(process)
        except psutil.Error:
            continue
    (feeder,) = found
    return feeder


async def test_delete_refuses_a_source_that_is_absent_empty_or_mostly_gone_until_it_is_confirmed(archive):
    for name in "abc":
        archive.sources.put(f"{name}.txt", name)
    await archive.sync()
    before = archive.out.contents()

    async def refused(why):
        ran = await archive.sync("--delete")
        assert (ran.code, why in ran.err, "--force-delete" in ran.err) == (1, True, True), ran.err
        assert archive.out.contents() == before

    for name in "ab":
        archive.sources.delete(f"{name}.txt")
    await refused("2 of its 3 files")
    archive.sources.empty()
    await refused("is not there" if "://" in archive.sources.location else "lost all its files")
    shutil.rmtree(archive.rig.folder / "in", ignore_errors=True)
    await refused("is not there")

    assert ((await archive.sync("--force-delete")).code, archive.out.names()) == (0, ["manifest.jsonl"])
    assert set(archive.out.rows("change").values()) == {"removed"}


async def test_delete_concerns_only_the_sources_that_are_named(archive):
    other = archive.place("local")
    other.put("x.txt", "x")
    for name in "abc":
        archive.sources.put(f"{name}.txt", name)
    await archive.sync()
    archive.sources.empty()

    ran = await archive.rig.command("extract", other.location, "-o", archive.out.location, "--delete")
    assert (ran.code, ran.err.startswith("1 document:"), len(texts(archive.out))) == (0, True, 4)
    for name in "ab":
        archive.sources.put(f"{name}.txt", name)
    await archive.sync("--delete")
    assert texts(archive.out) == ["a.txt.md", "b.txt.md", "x.txt.md"]


async def test_an_output_folder_that_has_moved_still_knows_whose_each_output_is(local):
    rig, moved = local.rig, local.place("elsewhere/out")
    local.place("local").put("x.txt", "x")
    for name in "abc":
        local.sources.put(f"{name}.txt", name)
    await local.sync()
    shutil.move(local.out.path, moved.path)

    await rig.command("extract", "local", "-o", moved.location, "--delete")
    assert len(texts(moved)) == 4
    local.sources.delete("c.txt")
    await rig.command("extract", "in", "-o", moved.location, "--delete")
    assert texts(moved) == ["a.txt.md", "b.txt.md", "x.txt.md"]


async def test_a_run_ends_on_the_folder_as_it_is_now_whether_or_not_its_feeder_lived(archive):
    rig, out = archive.rig, archive.out
    for turn, killed in enumerate((True, False)):
        slow = rig.scripted(1, faults={1: "hang"})
        archive.sources.put("slow.pdf", slow.data)
        archive.sources.put("quick.txt", f"old {turn}")
        assert (await archive.sync("--wait", "0")).code == 5
        await eventually(lambda turn=turn: "quick.txt.md" in out.names() and out.rows("reason")["quick.txt"] is None)
        if killed:
            feeder_of(rig).kill()
        archive.sources.put("quick.txt", f"new {turn}")
        archive.sources.put(f"added-{turn}.txt", "added")
        again = rig.shell.start("extract", archive.sources.location, "-o", out.location, **rig.environment)
        assert b"Attached" in await asyncio.to_thread(again.stderr.readline)
        slow.open_gate()
        ran = await asyncio.to_thread(finish, again)

        assert (ran.code, f"{3 + turn} documents" in ran.err, slow.reads) == (0, True, [1])
        assert (out.get("quick.txt.md"), out.get(f"added-{turn}.txt.md")) == (f"new {turn}\n".encode(), b"added\n")


async def test_files_behind_a_link_to_a_folder_are_said_to_be_no_longer_read(local):
    for name in ("a.txt", "b.txt", "sub/c.txt"):
        local.sources.put(name, "old")
    await local.sync()
    (local.sources.path / "sub").symlink_to((local.sources.path / "sub").rename(local.rig.folder / "away"))
    local.sources.put("sub/c.txt", "new")
    ran = await local.sync()

    assert (local.out.rows("verdict")["sub/c.txt"], local.out.rows("change")["sub/c.txt"]) == (None, "removed")
    assert "no longer read" in local.out.rows("next")["sub/c.txt"]
    assert "behind a link to a folder:\n  sub/c.txt" in ran.err


async def test_a_folder_that_cannot_be_listed_for_one_run_loses_nothing_and_is_then_forgotten(local, tmp_path):
    """Root may list any folder, so the refusal is put into the command's processes."""
    local.sources.put("a.txt", "a")
    await local.sync()
    local.place("site").put("sitecustomize.py", DENYING)
    denying = {"PYTHONPATH": str(tmp_path / "site"), "DENIED": local.sources.location}
    ran = await local.sync("--delete", **denying)
    assert (ran.code, ".: denied" in ran.err, texts(local.out)) == (1, True, ["a.txt.md"])

    ran = await local.sync("--delete")
    assert (ran.code, "denied" in ran.err, local.out.rows("change")) == (0, False, {"a.txt": "unchanged"})


async def test_text_that_is_cut_short_on_its_way_to_a_file_is_an_error(local):
    local.sources.put("a.txt", "word " * 2000)
    await local.rig.client.extract(local.sources.path / "a.txt")
    limited = (
        "import os, resource; os.lseek(1, 2**30 - 4000, 0); resource.setrlimit(resource.RLIMIT_FSIZE, (2**30,) * 2)\n"
    )
    with (local.rig.folder / "a.md").open("wb") as file:
        process = await asyncio.create_subprocess_exec(
            *(*COMMAND[:-1], limited + COMMAND[-1], "extract", local.sources.path / "a.txt"),
            env=os.environ | local.rig.environment | {"PYTHONUNBUFFERED": "1"},
            stdout=file,
            stderr=asyncio.subprocess.PIPE,
        )
        _, said = await process.communicate()

    assert (process.returncode, said) == (1, b"unabridged: cannot write: File too large.\n")


async def test_an_empty_source_is_refused_without_delete_too_so_that_no_index_is_emptied(archive):
    archive.sources.put("a.txt", "a")
    await archive.sync()
    known = {each.path: each.version for each in changes(archive.out.location)}
    archive.sources.empty()

    assert ((await archive.sync()).code, [*changes(archive.out.location, known)]) == (1, [])


async def test_outputs_without_a_row_leave_with_their_own_source_and_no_other(archive):
    other = archive.place("other")
    other.put("theirs.txt", "theirs")
    for name in "abc":
        archive.sources.put(f"{name}.txt", name)
    await archive.extract("a.txt")
    await archive.rig.command("extract", f"{other.location}/theirs.txt", "-o", archive.out.location)
    archive.sources.delete("a.txt")

    assert (await archive.sync("--force-delete")).code == 0
    assert texts(archive.out) == ["b.txt.md", "c.txt.md", "theirs.txt.md"]


async def test_a_range_says_nothing_of_a_containers_members_and_goes_with_a_file_of_any_name(local):
    name = f"{'n' * 241}.pdf"
    local.sources.put("z.zip", zip_of({"m.txt": "member"}))
    local.sources.put(name, documents.pdf(2))
    await local.sync()
    await local.sync("--pages", "1", "--delete")
    assert len(texts(local.out)) == 4 + ("z.zip.p1.md" in local.out.names())

    local.sources.delete(name)
    await local.sync("--delete")
    assert ("z.zip/m.txt.md" in texts(local.out), [each for each in local.out.names() if "nnn" in each]) == (True, [])


async def test_a_users_document_beside_a_file_with_a_receipts_name_is_converted(archive):
    archive.sources.put("notes.md", "my notes")
    archive.sources.put("notes.receipt.json", "{}")
    await archive.sync()

    assert texts(archive.out) == ["notes.md.md", "notes.receipt.json.md"]
