"""What each release stored still opens whole. The histories are replayed in `jobs/test_history.py`."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest

from unabridged import Client, PageSet
from unabridged.client.journal import Journal
from unabridged.contract.receipt.cache import may_serve
from unabridged.contract.request import identity
from unabridged.render.structure.pages import render_pages
from unabridged.store.location import open_blobs
from unabridged.store.tenant import Store
from unabridged.worker.local.home import Home

RELEASES = sorted((Path(__file__).parent.parent / "saved").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def saved(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "saved")


@pytest.fixture
def expected(saved):
    return json.loads((saved / "expected.json").read_text())


def holds(now, then):
    """Later releases may add fields, and change nothing else."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


async def test_receipts_and_results_open_after_temporal_has_forgotten_them(saved, expected, server):
    client = await Client.connect(server.address, store=saved / "store")
    for job in expected.values():
        handle = await client.job(job["job"])
        result, written = await handle.result(), saved / f"store/default/jobs/{job['job']}/latest.receipt.json"

        assert result.receipt.verdict == job["verdict"]
        assert [[page.number, page.state, page.markdown] for page in result.pages] == job["pages"]
        assert holds((await handle.receipt()).model_dump(mode="json"), json.loads(written.read_text()))


def test_job_ids_cache_entries_checkpoints_and_costs_still_mean_the_same(saved, expected):
    store, job = Store(open_blobs(str(saved / "store")), "default"), expected["complete-then-cached"]
    request, fingerprint = store.request(job["job"]), store.receipt(job["job"]).engines["fingerprint"]
    checkpoints = store.checkpoints(request, fingerprint, "a later run")
    records = list(checkpoints.records(checkpoints.select(PageSet.span(1, 3))))

    assert [identity.job_id(store.request(each["job"])) for each in expected.values()] == [
        e["job"] for e in expected.values()
    ]
    assert may_serve(store.cache.latest(store.receipt(job["job"]).cache.key), request.profile)
    assert ["opening of leaf" in page.markdown for page in render_pages(lambda: records)] == [True] * 3
    assert store.costs(fingerprint).jobs > 0


def test_the_journal_still_names_its_files(saved, expected):
    with contextlib.closing(Journal(Home(saved / "home", ""))) as journal:
        (entry,) = journal.of_job(expected["complete-then-cached"]["job"])

    assert (entry.name, entry.folder, entry.form.format) == ("report.pdf", Path("/archive/out"), "chunks")
