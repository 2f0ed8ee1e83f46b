"""`forget` is whole, and takes nothing of another's. An unlocked copy does not outlast its use."""

import asyncio
import hashlib
import io
import os
import time

import pymupdf
import pytest
from PIL import Image
from support import documents
from support.archive import Archive, holding
from support.containers import zip_of
from support.reviewing import Reviewer
from support.waiting import eventually

from unabridged.contract.request import identity
from unabridged.store import pins
from unabridged.store.lineage import Lineage
from unabridged.store.links import Link
from unabridged.store.prune import prune_links
from unabridged.worker.chores import clear_pins


def keys(store):
    return {
        blob.key
        for blob in store.blobs.walk(store.tenant)
        if "/costs/" not in blob.key and "batch.json" not in blob.key
    }


def is_stored(rig, receipt):
    return rig.store.sources.is_sound(identity.digest_in(receipt.ids.source))


async def test_nothing_is_left_of_a_document_or_its_members_and_all_of_the_others(rig):
    await rig.client.extract(documents.pdf(1))
    before = keys(rig.store)
    name = rig.shell.write(
        "a.zip", zip_of({"secret.txt": "the code is 4711", "b.pdf": rig.scripted(1, faults={1: "doubtful"}).data})
    )
    await rig.client.extract(rig.folder / name)
    await rig.client.extract(rig.folder / name, refresh=True, keep_hidden=True)

    assert (await rig.command("forget", name)).code == 0
    assert keys(rig.store) == before
    assert (await rig.command("forget", name)).code == 1


async def test_earlier_versions_go_too_across_a_rename_and_so_do_their_names(local):
    rig, sources = local.rig, local.sources
    sources.put("other.txt", "another's words")
    sources.put("Orlanda-draft.txt", "Orlanda owes 100")
    await local.sync()
    await (await rig.client.submit_batch(sources.path)).wait()
    sources.put("Orlanda-draft.txt", "Orlanda owes 200")
    await local.sync()
    (sources.path / "Orlanda-draft.txt").rename(sources.path / "Orlanda.txt")
    await local.sync()
    sources.put("Orlanda.txt", "Someone owes 200")
    await local.sync()
    ran = await rig.command("forget", "in/Orlanda.txt")

    assert (ran.code, ran.out.startswith("Forgot 3 documents")) == (0, True)
    assert holding("Orlanda", rig.store, rig.folder / "home") + holding("owes", rig.store, rig.folder / "home") == []
    assert (await rig.client.extract(sources.path / "other.txt")).receipt.cache.lookup == "hit"


async def test_no_worker_keeps_a_copy_of_what_is_forgotten_in_a_bucket(server, minio, tmp_path):
    fleet = await server.rig(tmp_path, f"s3://{minio.new_bucket()}/jobs")
    archive, copies = Archive(fleet, minio.new_bucket()), tmp_path / "another-machine/sources"
    async with fleet.worker_process(UNABRIDGED_CACHE=str(copies.parent)):
        for words in ("Orlanda owes 100", "Someone owes 100"):
            archive.sources.put("a.txt", words)
            await archive.sync()
        assert len(holding("owes", copies)) == 2
        assert (await fleet.command("forget", f"{archive.sources.location}/a.txt")).code == 0
        await eventually(lambda: not holding("owes", copies))

    assert holding("owes", fleet.store, tmp_path / "home") == []


async def test_stdin_is_not_left_in_the_home(rig):
    piped = b"<html><body><p>Orlanda owes 100</p>"
    command = ("extract", "-", rig.shell.write("x.txt", b"x"), "-o", "out", "--json")
    await asyncio.to_thread(rig.shell, *command, stdin=piped, **rig.environment)
    assert (holding("owes", rig.folder / "home"), "owes" in rig.shell.read("out/stdin.md")) == ([], True)

    # As an earlier release left it, or a feeder that died.
    rig.shell.write(f"home/batches/batch-stdin-{hashlib.sha256(piped).hexdigest()[:16]}/stdin", piped)
    job = Archive(rig).out.rows("job")["stdin"]
    assert ((await rig.command("forget", job)).code, holding("owes", rig.store, rig.folder / "home")) == (0, [])


async def test_a_container_that_still_holds_it_is_named(local):
    rig = local.rig
    local.sources.put("a.txt", "Orlanda owes 100")
    local.sources.put("outer.zip", zip_of({"inner.zip": zip_of({"copy.txt": "Orlanda owes 100"})}))
    await local.sync()

    for _ in range(2):
        ran = await rig.command("forget", "in/a.txt")
        assert (ran.code, f"still inside {local.sources.location}/outer.zip." in ran.err) == (1, True)
    assert (await rig.command("forget", "in/outer.zip")).code == 0
    assert keys(rig.store) == set()


async def test_a_members_copy_that_is_a_file_of_its_own_keeps_its_correction(local):
    rig, data = local.rig, documents.pdf(1, script={"faults": {1: "doubtful"}})
    local.sources.put("own.pdf", data)
    local.sources.put("z.zip", zip_of({"copy.pdf": data, "b.txt": "Orlanda owes 100"}))
    await local.sync()
    async with Reviewer.of(rig, "out") as reviewer:
        await reviewer.settle("own.pdf", "Paid 41.50")
    ran = await rig.command("forget", "in/z.zip")

    assert (ran.code, f"belongs to {local.sources.location}/own.pdf" in ran.err, holding("owes", rig.store)) == (
        0,
        True,
        [],
    )
    assert (await rig.client.extract(data, refresh=True)).markdown == "Paid 41.50\n"


async def test_a_result_that_two_files_share_stays_for_the_other(rig):
    for name, words in (("a.txt", b"same words"), ("b.txt", b"same words\n")):
        first = await rig.client.extract(rig.folder / rig.shell.write(name, words))
    await rig.command("forget", "a.txt")

    assert (await (await rig.client.job(first.receipt.ids.job)).result()).markdown == "same words\n"


async def test_nothing_is_removed_while_a_job_is_open(rig):
    slow = rig.scripted(1, faults={1: "hang"})
    job = await rig.client.submit(rig.folder / rig.shell.write("a.pdf", slow.data))
    ran = await rig.command("forget", "a.pdf")
    slow.open_gate()

    assert (ran.code, f"unabridged cancel {job.id}" in ran.err, (await job.result()).complete) == (1, True, True)


def lock(data):
    with pymupdf.open(stream=data) as pdf:
        Image.effect_mandelbrot((120, 90), (-2, -1, 1, 1), 20).save(picture := io.BytesIO(), "png")
        pdf[0].insert_image((100, 350, 400, 575), stream=picture.getvalue())
        return pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="keeper", user_pw="sesame")


async def test_an_unlocked_copy_goes_with_the_last_job_that_needs_it(rig):
    slow = rig.scripted(2, faults={2: "hang"})
    path = rig.folder / rig.shell.write("a.pdf", lock(slow.data))
    whole = [await rig.client.submit(path, password="sesame") for _ in range(2)]
    await slow.reached(2)
    part = await rig.client.extract(path, password="sesame", pages="1")
    assert (part.complete, is_stored(rig, part.receipt)) == (True, True)
    slow.open_gate()

    assert [(await job.result()).complete for job in whole] == [True, True]
    assert not is_stored(rig, part.receipt)
    await rig.client.estimate(path, password="sesame")
    assert not is_stored(rig, part.receipt)
    assert [*part.write_figures(rig.folder / "figures")] == ["1-1"]
    assert ((await rig.command("forget", "a.pdf")).code, keys(rig.store)) == (0, set())


async def test_a_locked_file_is_resumed_and_reviewed_with_its_password_and_not_without(local):
    rig, password = local.rig, {"UNABRIDGED_PASSWORD": "sesame"}
    local.sources.put("a.pdf", lock(documents.pdf(1, script={"faults": {1: "doubtful"}})))
    await local.sync("--figures", **password)
    before, job = local.out.contents(), local.out.rows("job")["a.pdf"]
    ran = await rig.command("resume", job)
    assert ("Give its password again" in ran.err, local.out.contents()) == (True, before)

    async with Reviewer.of(rig, "out") as without, Reviewer.of(rig, "out", **password) as reviewer:
        assert "--ask-password" in (await without.settle("a.pdf"))["error"]
        assert (await reviewer.picture("a.pdf")).status_code == 200
        assert (await reviewer.settle("a.pdf"))["complete"]
    assert {"a.pdf.md", "a.pdf.figures/1-1.png"} < set(local.out.names())
    assert not is_stored(rig, rig.store.receipt(job))


async def test_the_unlocked_copy_of_a_terminated_job_is_cleared_by_any_worker(rig):
    slow = rig.scripted(1, faults={1: "hang"})
    job = await rig.client.submit(lock(slow.data), password="sesame")
    receipt = await job.receipt()
    await slow.reached(1)
    await clear_pins(rig.temporal, rig.store.blobs)
    assert is_stored(rig, receipt)
    await rig.temporal.get_workflow_handle(job.id).terminate()

    async def cleared():
        await clear_pins(rig.temporal, rig.store.blobs)
        return not is_stored(rig, receipt)

    await eventually(cleared)
    assert not pins.is_pinned(rig.store.blobs, rig.store.tenant, identity.digest_in(receipt.ids.source))


async def test_a_prune_keeps_the_links_that_lead_to_anything(rig):
    path = rig.folder / rig.shell.write("z.zip", zip_of({"a.txt": "Orlanda owes 100"}))
    (member,) = (await rig.client.extract(path)).members()
    kept = rig.store.results.key(member.receipt.ids.result)
    for *_, blob in [*rig.store.prunable()]:
        if blob.key != kept:
            rig.store.blobs.delete(blob.key)
    prune_links(rig.store, time.time() + 86400)
    assert sorted(link.kind for link in rig.store.links.all()) == ["member", "result", "version"]

    assert ((await rig.command("forget", "z.zip")).code, keys(rig.store)) == (0, set())


def test_what_a_killed_process_left_in_the_scratch_folder_is_cleared_and_a_living_ones_is_not(rig):
    with rig.store.blobs.scratch() as own:
        own.write_bytes(b"in use")
        (left := own.with_name(own.name.replace(f"-{os.getpid()}-", "-99999999-"))).write_bytes(b"left")
        rig.store.blobs.clear_scratch()
        assert (own.exists(), left.exists()) == (True, False)


@pytest.mark.parametrize(
    ("links", "named", "place", "gone", "others"),
    [
        ("a>1 a>2 a>3", "2", None, "1 2", ""),
        ("a>1 a>2 a>3", "2", "a", "1 2 3", ""),
        ("a>1 b>1 a>2", "2", "a", "2", "b"),
        ("a>1 b>1 a>2 b>3", "2", "a", "1 2", ""),
        ("b>1 b>2 a>2", "2", "a", "2", ""),
        ("moved>1 moved>2 a>2", "2", "a", "1 2", ""),
        ("a>1 1:2 2:3 b>4 4:2", "1", "a", "1", "4"),
        ("a>1 1:2 2:3 nameless>3", "1", "a", "1 2", "nameless"),
    ],
)
def test_a_version_or_a_member_stays_only_for_another_that_has_it(links, named, place, gone, others):
    """`a>1` is a version at a place, and `1:2` a member of a container."""
    made = [
        Link(each.replace(":", ">").split(">")[0], "member" if ":" in each else "version", each[-1], at)
        for at, each in enumerate(links.split())
    ]
    scope = Lineage(made).scope([named], place, lambda each: each == "moved")

    assert (sorted(scope.sources), sorted(scope.others)) == (gone.split(), others.split())


@pytest.mark.parametrize("way", ["moved", "linked"])
async def test_earlier_versions_go_by_whichever_path_the_file_has_now(rig, way):
    local, real = Archive(rig), rig.folder / "moved/a.txt"
    local.sources.put("a.txt", "the code is 4711")
    if way == "linked":
        real.parent.mkdir()
        (local.sources.path / "a.txt").rename(real)
        (local.sources.path / "a.txt").symlink_to(real)
    await local.sync()
    if way == "moved":
        local.sources.path.rename(real.parent)
        local.sources = local.place("moved")
        await local.sync()
    real.write_text("the code is gone")
    await local.sync()

    assert ((await rig.command("forget", real)).code, holding("is 4711", rig.store)) == (0, [])


def test_a_file_that_has_gone_was_not_renamed_to_this_one_for_having_once_had_its_bytes():
    made = [Link(place, "version", each, at) for at, (place, each) in enumerate(["b1", "a2", "b2", "a3", "b4"])]

    assert Lineage(made).scope(["3"], "a", lambda place: place == "b").sources == {"2", "3"}
