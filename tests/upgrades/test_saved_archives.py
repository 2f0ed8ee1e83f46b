"""The output folders and stores of both releases are taken up."""

import contextlib
import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from support import documents, web
from support.archive import Archive, holding

from unabridged import Client, changes
from unabridged.client.batch.listing import items_of
from unabridged.client.intake.unlocking import unlock
from unabridged.client.review.desk import Desk
from unabridged.contract import names
from unabridged.render.settling.answering import Decision
from unabridged.store.tenant import Store

SAVED = Path(__file__).parents[1] / "saved/2"


async def taken_up(rig, saved):
    """Git keeps no times, so the files are given one, as if they had just been written."""
    for name in ("in", "synced", "store", "home"):
        if (saved / name).exists():
            shutil.copytree(saved / name, rig.folder / name, dirs_exist_ok=True)
    for path in (rig.folder / "synced").rglob("*"):
        os.utime(path, (1e9, 1e9))
    rig.client = await Client.connect(rig.address, namespace=rig.temporal.namespace, store=rig.root)
    rig.store, archive = Store(rig.store.blobs, "default"), Archive(rig)
    archive.out = archive.place("synced")
    return archive


@pytest.mark.parametrize("saved", [SAVED / "first-release", SAVED], ids=["first", "second"])
async def test_a_releases_outputs_are_known_as_ours_and_brought_up_to_date(bare_rig, saved):
    archive = await taken_up(bare_rig, saved)
    out = archive.out
    assert {"illustrated.pdf", "deep/prices.csv"} < {each.path for each in changes(out.path) if each.complete}
    (gone,) = {name.partition(".md")[0] for name in out.names() if name.startswith("gone") and name.endswith(".md")}
    (archive.sources.path / gone).unlink(missing_ok=True)
    archive.sources.put("deep/prices.csv", "item,sum\nrope,99\n")
    async with bare_rig.worker(engine="Mended"):
        ran = await archive.sync("--delete")

    assert ("not ours" in ran.err, "yours" in ran.err) == (False, False)
    assert {path: reason for path, reason in out.rows("reason").items() if reason not in (None, "skipped")} == {
        "cut.pdf": "malformed",
        gone: "removed",
    }
    # The zip's text is the same as before, so its other format stays.
    others = [name for name in out.names() if not name.endswith((".md", ".receipt.json")) and "post.zip" not in name]
    assert others == ["manifest.jsonl"]
    assert [name for name in out.names() if name.startswith(gone)] == []
    assert (b"folio" in out.get("illustrated.pdf.md"), b"99" in out.get("deep/prices.csv.md")) == (True, True)


@pytest.mark.parametrize("pruned", ["", "pages"])
async def test_the_releases_reviews_and_the_users_edits_outlast_a_new_conversion(bare_rig, pruned):
    archive = await taken_up(bare_rig, SAVED)
    edits = {
        "deep/prices.csv.tables/1.csv": b"mine",
        "illustrated.pdf.figures/1-1.png": b"mine",
        "note.txt.md": b"mine",
    }
    for name, data in edits.items():
        archive.out.put(name, data)
    if pruned:
        shutil.rmtree(bare_rig.root / "default" / pruned)
    async with bare_rig.worker(engine="Mended"):
        await archive.sync()
        accepted, corrected = (archive.out.get(f"{name}.pdf.md").decode() for name in ("accepted", "corrected"))
        if not pruned:
            client = await Client.connect(
                bare_rig.address, namespace=bare_rig.temporal.namespace, store=bare_rig.root, tenant="default"
            )
            desk = Desk(client, archive.out.location, "Bo")
            place = [file.places[0][0] for file, _ in desk.queue].index("corrected.pdf")
            await desk.answer(place, Decision(version=(await desk.page(place)).version, undo=True))
            await desk.outputs.catch_up()
            assert b"Paid 41.50" not in archive.out.get("corrected.pdf.md")

    assert ("folio number 1" in accepted, documents.marker(2) in accepted) == (True, True)
    assert ("folio number 1" in corrected, corrected.endswith("Paid 41.50 in full.\n")) == (True, True)
    assert {name: archive.out.get(name) for name in edits} == edits


async def test_forget_finds_the_releases_versions_members_and_answers(bare_rig):
    archive, expected = await taken_up(bare_rig, SAVED), json.loads((SAVED / "expected.json").read_text())
    with contextlib.closing(sqlite3.connect(bare_rig.folder / "home/journal.db")) as journal, journal:
        journal.execute("UPDATE entries SET details = replace(details, '/archive', ?)", [str(bare_rig.folder)])
    words = ("Orlanda", "second draft", "Thirty days", "What the model read", "note.txt")
    results = len([*bare_rig.store.blobs.walk("default/results")])
    assert all(holding(word, bare_rig.store, bare_rig.folder / "home") for word in words)
    ran = await bare_rig.command("forget", "in/note.txt", "in/post.zip", expected["vision"]["job"], "--json")

    assert (ran.code, len(ran.json["sources"])) == (0, 6)
    assert [holding(word, bare_rig.store, bare_rig.folder / "home") for word in words] == [[]] * len(words)
    assert len([*bare_rig.store.blobs.walk("default/results")]) == results - 7
    assert (archive.out.get("note.txt.md"), bool(holding("Paid 41.50", bare_rig.store))) == (
        b"The second draft names nobody.\n",
        True,
    )


async def test_forget_finds_the_unlocked_copy_that_the_release_kept_by_the_password(bare_rig):
    locked = bare_rig.shell.write("a.pdf", documents.locked())
    with bare_rig.store.blobs.scratch() as copy:
        assert unlock(bare_rig.folder / locked, copy, "sesame")
        digest = bare_rig.store.sources.adopt(copy)

    assert (await bare_rig.command("forget", locked)).code == 1
    assert (await bare_rig.command("forget", locked, UNABRIDGED_PASSWORD="sesame")).code == 0
    assert not bare_rig.store.sources.is_sound(digest)


async def test_the_releases_pending_webhook_is_still_sent(bare_rig):
    await taken_up(bare_rig, SAVED)
    record, job = (
        min((bare_rig.root / "default/webhooks").iterdir()),
        json.loads((SAVED / "expected.json").read_text())["notified"]["job"],
    )
    with web.site() as site:
        # The port that it was saved with is nobody's now.
        record.write_text(json.dumps(json.loads(record.read_text()) | {"url": site.serve("/hook")}))
        subscription = {"format": 1, "tenant": "default", "subject": job, "request": bare_rig.store.request(job)}
        async with bare_rig.worker():
            ended = await bare_rig.temporal.execute_workflow(
                names.WEBHOOK_WORKFLOW, subscription, id=record.stem, task_queue=names.BATCH_QUEUE
            )

    assert (ended, json.loads(site.posted[0][2])["data"]["job"], record.exists()) == ("delivered", job, False)


def test_a_users_searchable_pdf_beside_a_releases_outputs_is_a_source(tmp_path):
    shutil.copy(SAVED / "synced/illustrated.pdf.receipt.json", tmp_path)
    for ending in ("", ".md", ".searchable.pdf"):
        (tmp_path / f"illustrated.pdf{ending}").touch()
    assert [item.name for item in items_of([str(tmp_path)])] == ["illustrated.pdf", "illustrated.pdf.searchable.pdf"]
