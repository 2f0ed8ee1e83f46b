"""Save what this release stores, for every later one to open: `python tests/save_release.py NAME`."""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

import conftest
from support import documents
from support.rig import Server, receipt_where

from unabridged import Client
from unabridged.client.journal import Journal, JournalEntry
from unabridged.render.output.formats import Form
from unabridged.store.tenant import Store
from unabridged.worker.local.home import Home


async def lives(rig):
    """One job for each way in which a run can go. Returns their ids by name."""
    client, jobs = rig.client, {}
    stuck = documents.pdf(3, script={"work": 4, "faults": {2: "hang", 3: "hang"}})
    job = await client.submit(stuck)
    await receipt_where(job, lambda receipt: receipt.pages.done == 1)
    await client.submit(stuck, processing_budget=9000)
    jobs["scheduled-and-starved"] = (await client.extract(documents.pdf(2), queue_budget=1)).receipt.ids.job
    jobs["attached-and-cancelled"] = (await job.cancel()).ids.job

    (rig.folder / "report.pdf").write_bytes(documents.pdf(3, scanned=[3]))
    jobs["complete-then-cached"] = (await rig.command("extract", "report.pdf", "--json")).json["ids"]["job"]
    await client.extract(rig.folder / "report.pdf")
    for name, source, options in [
        ("stopped", documents.locked(), {}),
        ("refused", documents.pdf(9), {"processing_budget": 1e-6}),
        ("degraded", documents.pdf(4), {"processing_budget": 1e-6, "degrade_on_deadline": True}),
        ("range", documents.pdf(5), {"pages": "2-3"}),
        ("crashed", documents.pdf(3, script={"faults": {2: "segfault"}}), {}),
        ("continued", documents.pdf(14, script={"work": 4000}), {}),
    ]:
        jobs[name] = (await client.extract(source, **options)).receipt.ids.job
    return jobs


async def main(name):
    saved = Path(__file__).parent / "saved" / name
    (saved / "histories").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        async with Server.running(Path(scratch), history_events=90) as server:
            rig = await server.rig(Path(scratch))
            rig.client = await Client.connect(rig.address, namespace=rig.temporal.namespace, store=rig.root)
            rig.store = Store(rig.store.blobs, "default")
            async with rig.worker():
                jobs = await lives(rig)
            expected = {}
            for label, job in jobs.items():
                for number, history in enumerate(await rig.histories(job), 1):
                    compact = json.dumps(json.loads(history.to_json()), separators=(",", ":"))
                    (saved / "histories" / f"{label}-{number}.json").write_text(compact + "\n")
                result = await (await rig.client.job(job)).result()
                pages = [[page.number, page.state, page.markdown] for page in result.pages]
                expected[label] = {"job": job, "verdict": result.receipt.verdict, "pages": pages}
        (saved / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        shutil.copytree(rig.root / "default", saved / "store/default", ignore=shutil.ignore_patterns("sources"))
        save_journal(saved, jobs["complete-then-cached"])


def save_journal(saved, job):
    journal = Journal(Home(saved / "home", ""))
    journal.record(JournalEntry(job, "report.pdf", "/archive/report.pdf", Path("/archive/out"), Form(format="chunks")))
    journal.close()


if __name__ == "__main__":
    conftest.pytest_configure()
    asyncio.run(main(sys.argv[1]))
