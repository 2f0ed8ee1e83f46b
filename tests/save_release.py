"""Save what this release stores, for every later one to open: `python tests/save_release.py NAME`."""

import asyncio
import base64
import contextlib
import io
import json
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

import conftest
import pymupdf
from PIL import Image
from support import documents, web
from support.containers import mail, zip_of
from support.reviewing import Reviewer
from support.rig import Server, receipt_where
from support.waiting import eventually

from unabridged import Client, Webhook
from unabridged.activities.endpoint import VisionEndpoint
from unabridged.contract import names
from unabridged.store.tenant import Store

SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes of a test's key").decode()
ANSWER = {"choices": [{"message": {"content": "What the model read."}, "finish_reason": "stop"}]}


def doubtful(title):
    return documents.pdf(2, script={"faults": {2: "doubtful"}}, title=title)


def hanging(title):
    return documents.pdf(1, script={"faults": {1: "hang"}}, title=title)


def illustrated():
    Image.effect_mandelbrot((120, 90), (-2, -1, 1, 1), 20).save(picture := io.BytesIO(), "png")
    with pymupdf.open(stream=documents.pdf(1)) as pdf:
        pdf[0].insert_image((100, 350, 400, 575), stream=picture.getvalue())
        return pdf.tobytes(deflate=True)


async def lives(rig, site):
    """One job for each way in which a run can go. Returns their ids by name."""
    client, jobs = rig.client, {}
    stuck = documents.pdf(3, script={"work": 4, "faults": {2: "hang", 3: "hang"}})
    job = await client.submit(stuck)
    await receipt_where(job, lambda receipt: receipt.pages.done == 1)
    await client.submit(stuck, processing_budget=9000)
    jobs["scheduled-and-starved"] = (await client.extract(documents.pdf(2), queue_budget=1)).receipt.ids.job
    jobs["attached-and-cancelled"] = (await job.cancel()).ids.job

    rig.shell.write("report.pdf", documents.pdf(3, scanned=[3]))
    ran = await rig.command("extract", "report.pdf", "-o", "out", "--format", "chunks", "--json")
    jobs["complete-then-cached"] = ran.json["ids"]["job"]
    await client.extract(rig.folder / "report.pdf")
    for name, source, options in [
        ("stopped", documents.locked(), {}),
        ("unlocked", documents.locked(pages=1), {"password": "sesame"}),
        ("refused", documents.pdf(9), {"processing_budget": 1e-6}),
        ("degraded", documents.pdf(4), {"processing_budget": 1e-6, "degrade_on_deadline": True}),
        ("range", documents.pdf(5), {"pages": "2-3"}),
        ("crashed", documents.pdf(3, script={"faults": {2: "segfault"}}), {}),
        ("continued", documents.pdf(14, script={"work": 4000}), {}),
        ("container", zip_of({"post.eml": mail(attached={"bill.txt": b"Slates, 140."}).as_bytes()}), {}),
        ("vision", doubtful("shown to a model"), {"vision": "seer", "max_fallback": 1}),
    ]:
        jobs[name] = (await client.extract(source, **options)).receipt.ids.job
    notified = await client.submit(documents.pdf(1, title="notified"))
    jobs["notified"] = (await notified.result()).receipt.ids.job
    await rig.temporal.get_workflow_handle(await notified.notify(Webhook(site.serve("/hook"), SECRET))).result()
    batch = await client.submit_batch([documents.pdf(1, title="listed"), b"", zip_of({"a.txt": "Listed words."})])
    jobs["short-path"] = next(iter([each async for each in batch.results()])).receipt.ids.job
    return jobs


async def archive(rig):
    """A folder that was synced in two formats, changed, synced again and reviewed."""
    files = {
        "note.txt": b"The first draft names Orlanda.",
        "gone.txt": b"Soon withdrawn.",
        "deep/prices.csv": b"item,sum\nrope,12\n",
        "illustrated.pdf": illustrated(),
        "accepted.pdf": doubtful("accepted"),
        "corrected.pdf": doubtful("corrected"),
        "doubted.pdf": doubtful("doubted"),
        "cut.pdf": b"%PDF-",
        "tool.ini": b"x",
        "post.zip": zip_of({"offer.eml": mail(attached={"terms.txt": b"Thirty days."}).as_bytes(), "a.exe": "MZ"}),
    }
    for name, data in files.items():
        rig.shell.write(f"in/{name}", data)
    sync = ("extract", "in", "-o", "synced", "--tables", "--figures")
    await rig.command(*sync, "--format", "json")
    await rig.command(*sync)
    rig.shell.write("in/note.txt", b"The second draft names nobody.")
    (rig.folder / "in/gone.txt").unlink()
    await rig.command(*sync)
    async with Reviewer.of(rig, "synced") as reviewer:
        await reviewer.settle("accepted.pdf")
        await reviewer.settle("corrected.pdf", "Paid 41.50 in full.")


async def left_open(rig, site):
    """Work of every kind that is still running. Returns the pending webhooks' ids."""
    client, hook = rig.client, Webhook(site.serve("/busy", status=503), SECRET)
    refused = await (await client.submit(documents.pdf(1, title="unheard"))).notify(hook)
    await eventually(lambda: any(path == "/busy" for path, *_ in site.posted))
    await client.submit(zip_of({"slow.pdf": hanging("member")}))
    rig.shell.write("slow/a.pdf", hanging("fed"))
    await rig.command("extract", "slow", "-o", "slow-out", "--wait", "4")
    waiting = await (await client.submit(hanging("alone"))).notify(hook)
    await client.submit_batch([hanging("listed")])
    await asyncio.sleep(3)
    return [refused, waiting]


async def save_histories(rig, folder, labels):
    folder.mkdir(parents=True)
    counts = {}
    for run in sorted(await rig.listed(""), key=lambda run: run.start_time):
        history = await rig.temporal.get_workflow_handle(run.id, run_id=run.run_id).fetch_history()
        kind = run.workflow_type.removesuffix("Workflow").lower()
        label = labels.get(run.id) or (kind if run.close_time else f"open-{kind}")
        counts[label] = counts.get(label, 0) + 1
        compact = json.dumps(json.loads(history.to_json()), separators=(",", ":"))
        (folder / f"{label}-{counts[label]}.json").write_text(compact + "\n")


def save_journal(home, saved):
    """With its paths moved to `/archive`."""
    (saved / "home").mkdir()
    with contextlib.closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as journal:
        moved = "UPDATE entries SET place = replace(place, ?1, '/archive'), details = replace(details, ?1, '/archive')"
        journal.execute(moved, [str(home.parent)])
        journal.execute("VACUUM INTO ?", [str(saved / "home/journal.db")])


async def main(name):
    saved = Path(__file__).parent / "saved" / name
    with tempfile.TemporaryDirectory() as scratch, web.site() as site:
        async with Server.running(Path(scratch), history_events=90) as server:
            rig = await server.rig(Path(scratch))
            rig.client = await Client.connect(rig.address, namespace=rig.temporal.namespace, store=rig.root)
            rig.store = Store(rig.store.blobs, "default")
            chat = site.serve("/v1/chat/completions", json.dumps(ANSWER).encode())
            async with rig.worker(vision=VisionEndpoint(chat.removesuffix("/chat/completions"))):
                jobs = await lives(rig, site)
                await archive(rig)
                expected = {}
                for label, job in jobs.items():
                    result = await (await rig.client.job(job)).result()
                    pages = [[page.number, page.state, page.markdown] for page in result.pages]
                    expected[label] = {"job": job, "verdict": result.receipt.verdict, "pages": pages}
                pending = await left_open(rig, site)
                await save_histories(rig, saved / "histories", {job: label for label, job in jobs.items()})
                shutil.copytree(rig.root / "default", saved / "store/default")
                for run in await rig.listed(names.OPEN_WORK):
                    await rig.temporal.get_workflow_handle(run.id).terminate()
                await asyncio.sleep(3)
        assert sorted(path.stem for path in (saved / "store/default/webhooks").iterdir()) == sorted(pending)
        (saved / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        for folder in ("in", "synced"):
            shutil.copytree(rig.folder / folder, saved / folder)
        save_journal(rig.folder / "home", saved)


if __name__ == "__main__":
    conftest.pytest_configure()
    asyncio.run(main(sys.argv[1]))
