"""Jobs that are open while the workers change."""

import asyncio
import shutil
import signal
import sys

import pytest
from support import documents, released
from support.jobs import job as inspected_job
from support.recorded import StandIn, command
from support.waiting import eventually
from temporalio.api.common.v1 import Payloads
from temporalio.api.enums.v1 import EventType, WorkflowTaskFailedCause
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import WorkflowExecutionStatus, WorkflowFailureError, WorkflowHistory

from unabridged import Client, Start
from unabridged.contract import names
from unabridged.contract.request import identity
from unabridged.store.tenant import Store

# `unabridged worker`, with the engine that follows a document's script.
SCRIPTED_WORKER = """if True:
    from unabridged.client.cli.main import main
    from unabridged.contract.job.pacing import Pacing
    from unabridged.worker.settings import WorkerSettings
    pacing = Pacing(batch_pages=1, lease_floor_seconds=600)
    WorkerSettings.from_environment = lambda: WorkerSettings(1, 2**30, "support.faulty:Engine", pacing)
    raise SystemExit(main())
"""
FIRST_BATCH_DONE = 30
"""That many events of the saved history. No decision in them depends on the clock."""


@pytest.fixture
async def half_done(bare_rig):
    """The release's job of 14 pages, in batches of one, with page 4 done and three others out."""
    store = Store(bare_rig.store.blobs, "default")
    shutil.copytree(released.SAVED / "store", bare_rig.root, dirs_exist_ok=True)
    saved = store.request(released.JOB["job"])
    # Sources are not saved, and another PyMuPDF draws other bytes, so the job moves to the digest of these.
    digest = store.sources.write([documents.pdf(14, script={"work": 4000})])
    request = saved.but(source=saved.source.but(digest=digest))
    store.save_request(request)
    for key, *_ in list(store.checkpoint_packs(saved.source.digest)):
        *_, settings, name = key.split("/")
        pack = store.blobs.get(key)
        store.blobs.delete(key)
        if name.startswith("4.4."):
            store.blobs.put(f"default/pages/{digest[:2]}/{digest}/{settings}/{name}", pack)
    shutil.rmtree(bare_rig.root / "default/cache")
    history = WorkflowHistory.from_json("saved", (released.SAVED / "histories/continued-1.json").read_text())
    events = [
        HistoryEvent.FromString(event.SerializeToString().replace(saved.source.digest.encode(), digest.encode()))
        for event in history.events[:FIRST_BATCH_DONE]
    ]
    await StandIn(bare_rig.temporal).repeat(identity.job_id(request), events)
    client = await Client.connect(bare_rig.address, namespace=bare_rig.temporal.namespace, store=bare_rig.root)
    return await client.job(identity.job_id(request))


def pages_of(result):
    return [[page.number, page.state, page.markdown] for page in result.pages]


async def finished(rig, job):
    """Without a query, whose timeouts would only slow a worker that is starting."""
    await asyncio.wait_for(rig.temporal.get_workflow_handle(job.id).result(), 120)
    return await job.result()


async def test_the_releases_half_done_job_goes_on_from_its_checkpoints_under_the_same_engines(bare_rig, half_done):
    async with bare_rig.worker(engine="support.released:Engine"):
        result = await finished(bare_rig, half_done)

    assert (result.complete, result.receipt.engines["fingerprint"]) == (True, released.FINGERPRINT)
    assert pages_of(result) == released.JOB["pages"]
    store = Store(bare_rig.store.blobs, "default")
    packs = store.checkpoint_packs(store.request(half_done.id).source.digest)
    assert sorted(int(key.rpartition("/")[2].partition(".")[0]) for key, *_ in packs) == list(range(1, 15))


async def test_the_releases_half_done_job_is_adopted_and_converted_again_under_new_engines(bare_rig, half_done):
    program = [sys.executable, "-P", "-c", SCRIPTED_WORKER.replace("faulty:Engine", "faulty:Upgraded")]
    async with bare_rig.worker_process("--adopt", program=program):
        result = await finished(bare_rig, half_done)

    assert (result.complete, result.receipt.pages.reused, result.receipt.pages.attempted) == (True, 0, 14)
    assert result.receipt.engines["fingerprint"] != released.FINGERPRINT
    assert pages_of(result) == released.JOB["pages"]


async def test_an_old_worker_drains_in_mid_job_and_ends_by_itself_while_new_jobs_go_on(bare_rig):
    before, during, after = (bare_rig.scripted(4, faults={2: "hang"}) for _ in range(3))
    async with bare_rig.worker_process(program=[sys.executable, "-P", "-c", SCRIPTED_WORKER]) as old:
        jobs = [await bare_rig.client.submit(before.data)]
        await before.reached(2)
        old.send_signal(signal.SIGUSR1)
        await eventually(lambda: "worker.draining" in (bare_rig.folder / "worker.log").read_text())
        jobs.append(await bare_rig.client.submit(during.data))
        async with bare_rig.worker(engine="Upgraded", batch_pages=1, lease_floor_seconds=600) as new:
            jobs.append(await bare_rig.client.submit(after.data))
            await asyncio.gather(during.reached(2), after.reached(2))
            # Longer than a drain with nothing to wait for takes.
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(eventually(lambda: old.poll() is not None), 7)
            before.open_gate()
            await eventually(lambda: old.poll() is not None)
            assert [(await job.receipt()).complete for job in jobs] == [True, False, False]
            during.open_gate()
            after.open_gate()
            receipts = [(await job.result()).receipt for job in jobs]

    assert old.returncode == 0
    assert [(each.complete, each.engines["fingerprint"] == new) for each in receipts] == [
        (True, False),
        (True, True),
        (True, True),
    ]
    assert before.reads == [1, 2, 3, 4]
    for job, receipt in zip(jobs, receipts, strict=True):
        queues = {batch.task_queue.name for batch in await bare_rig.scheduled(job.id)}
        assert queues == {names.conversion_queue(receipt.engines["fingerprint"])}


async def started(rig, start):
    return await rig.temporal.start_workflow(names.WORKFLOW, start, id="job", task_queue=names.CONTROL_QUEUE)


async def task_failure(rig, handle):
    """The cause of the first workflow task that our worker fails. The run must survive it."""

    async def failures():
        assert (await handle.describe()).status is WorkflowExecutionStatus.RUNNING
        events = (await handle.fetch_history()).events
        return [each for each in events if each.event_type == EventType.EVENT_TYPE_WORKFLOW_TASK_FAILED]

    async with rig.worker():
        return (await eventually(failures))[0].workflow_task_failed_event_attributes.cause


def payloads(rig, value):
    return Payloads(payloads=rig.temporal.data_converter.payload_converter.to_payloads([value]))


@pytest.mark.parametrize("patched", [True, False], ids=["patch marker", "activity result"])
async def test_what_a_newer_worker_recorded_fails_the_task_and_not_the_run(bare_rig, patched):
    handle, newer = await started(bare_rig, await bare_rig.client.stage(documents.pdf(1))), StandIn(bare_rig.temporal)
    patch = {"patch-data": payloads(bare_rig, {"id": "novel", "deprecated": False})}
    look_up = command(
        "schedule_activity_task",
        activity_id="1",
        activity_type={"name": names.LOOK_UP},
        task_queue={"name": names.CONTROL_QUEUE},
        start_to_close_timeout={"seconds": 90},
    )
    await newer.workflow_task([command("record_marker", marker_name="core_patch", details=patch)] * patched + [look_up])
    await newer.activity(names.CONTROL_QUEUE, payloads(bare_rig, {"outcome": "novel"}))

    cause = await task_failure(bare_rig, handle)
    assert (cause == WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR) == patched


@pytest.mark.parametrize("changes", [{"format": 99}, {"profile": {"name": "novel"}}], ids=["format", "profile"])
async def test_a_newer_request_is_left_for_a_newer_worker(bare_rig, changes):
    request = (await bare_rig.client.stage(documents.pdf(1))).request.model_dump(mode="json")

    assert await task_failure(bare_rig, await started(bare_rig, {"request": request | changes}))


async def test_a_bug_fails_the_run_and_says_where(bare_rig):
    job = inspected_job()
    # No run of ours carries a survey of pages without their work.
    broken = job.but(survey=job.survey.but(work={}))
    async with bare_rig.worker():
        with pytest.raises(WorkflowFailureError) as failed:
            await asyncio.wait_for((await started(bare_rig, Start(request=job.request, carried=broken))).result(), 60)

    assert (failed.value.cause.type, "estimate.py" in failed.value.cause.message) == ("KeyError", True)
