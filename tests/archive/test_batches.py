"""A batch is a workflow over its documents' own."""

import asyncio
import uuid

import pytest
from service_rig import error_of, served
from support import documents
from support.rig import HISTORY_EVENTS, Server
from support.waiting import eventually
from temporalio import activity, workflow
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner, Worker

from unabridged import JobNotFound, Receipt, Start, run_document
from unabridged.client.batch.feeder import work_for
from unabridged.contract import names
from unabridged.worker.failures import DATA_CONVERTER
from unabridged.workflows.batch import BatchWorkflow
from unabridged.workflows.document import DocumentWorkflow


async def test_a_long_list_goes_through_a_window_and_runs_of_bounded_history_past_a_slow_document(rig):
    slow = rig.scripted(1, faults={1: "hang"})
    for number in range(90):
        rig.shell.write(f"in/CONFIDENTIAL-{number:02}.txt", f"note {number % 80}".encode())
    batch = await rig.client.submit_batch([slow.data, rig.folder / "in", rig.folder / "absent.pdf"])

    async def nearly_done():
        receipt = await batch.receipt()
        assert receipt.open <= 24
        return receipt.done == 91 and receipt

    assert (await eventually(nearly_done)).state == "running"
    assert (await rig.client.submit_batch([slow.data, rig.folder / "in", rig.folder / "absent.pdf"])).id == batch.id
    metadata = await rig.temporal.get_workflow_handle(batch.id).query("__temporal_workflow_metadata")
    assert metadata.current_details.startswith("**running: 91 of 92 documents done, 1 open**")
    slow.open_gate()
    first, *notes, absent = [result async for result in batch.results()]

    assert (first.complete, slow.reads, absent.receipt.stop.reason) == (True, [1], "not_found")
    assert [each.markdown for each in notes] == [f"note {number % 80}\n" for number in range(90)]
    receipt = await (await rig.client.batch(batch.id)).receipt()
    assert (receipt.state, receipt.complete, receipt.verdicts) == (
        "finished",
        False,
        {"complete_declared_quality": 91, "failed": 1},
    )
    histories, (short,) = await rig.histories(batch.id), await rig.histories(notes[40].receipt.ids.job)
    assert (len(histories) > 1, len(short.events) <= 15) == (True, True)
    replayer = Replayer(
        workflows=[BatchWorkflow, DocumentWorkflow],
        data_converter=DATA_CONVERTER,
        workflow_runner=UnsandboxedWorkflowRunner(),
    )
    for history in (*histories, short):
        assert len(history.events) < 2 * HISTORY_EVENTS
        assert not any(b"CONFIDENTIAL" in event.SerializeToString() for event in history.events)
        await replayer.replay_workflow(history)
    with pytest.raises(JobNotFound):
        await (await rig.for_new_tenant(rig.folder)).client.batch(batch.id)


async def test_a_cancel_starts_no_more_and_ends_only_the_jobs_that_the_batch_started(rig):
    theirs, ours = (rig.scripted(1, faults={1: "hang"}) for _ in range(2))
    other = await rig.client.submit(theirs.data)
    await theirs.reached(1)
    batch = await rig.client.submit_batch(
        [theirs.data, ours.data, *(rig.scripted(1, faults={1: "hang"}).data for _ in range(30))]
    )
    await eventually(lambda: batch_is_full(batch))
    receipt = await batch.cancel()

    assert (receipt.state, receipt.cancelled, receipt.complete, receipt.done < 31) == ("finished", True, False, True)
    theirs.open_gate()
    assert (await other.result()).complete
    assert not any([result.complete async for result in batch.results()])


async def batch_is_full(batch):
    return (await batch.receipt()).open > 12


async def test_a_short_job_that_crashes_in_its_one_claim_goes_on_the_usual_way(rig):
    document = rig.scripted(3, faults={2: "segfault"})
    (result,) = [each async for each in (await rig.client.submit_batch([document.data])).results()]

    assert (str(result.receipt.pages.damaged), result.receipt.pages.accepted, result.receipt.pages.duplicates) == (
        "2",
        2,
        0,
    )
    assert document.reads.count(1) == 1


@workflow.defn
class Theirs:
    @workflow.run
    async def run(self, start: Start) -> Receipt:
        return await run_document(start)


async def test_another_teams_workflow_attaches_to_running_work(rig):
    document = rig.scripted(2, faults={2: "hang"})
    job = await rig.client.submit(document.data)
    await document.reached(2)
    start = await rig.client.stage(document.data, queue_budget=5000)
    async with Worker(
        rig.temporal, task_queue="theirs", workflows=[Theirs], workflow_runner=UnsandboxedWorkflowRunner()
    ):
        handle = await rig.temporal.start_workflow(Theirs.run, start, id=str(uuid.uuid4()), task_queue="theirs")

        async def attached():
            return (await job.receipt()).budgets.queue_seconds == 5000

        await eventually(attached)
        document.open_gate()
        receipt = await asyncio.wait_for(handle.result(), 60)

    assert (receipt.complete, receipt.continuation.adoption, receipt.ids.operation) == (
        True,
        "attached",
        start.request.caller.operation,
    )
    assert (len(await rig.runs(job.id)), document.reads) == (1, [1, 2])


async def test_the_service_takes_a_batch_and_lists_its_documents_and_no_path(rig):
    files = [("file", ("a.pdf", documents.pdf(1))), ("file", ("b.txt", b"words")), ("file", ("c.pdf", b""))]
    async with served(rig.client) as http:
        answer = await http.post("/v1/batches", files=files, data={"wait": "60"})
        place = answer.headers["Location"]
        assert (answer.status_code, (await http.get(place)).json()["verdicts"]) == (
            200,
            {"complete_declared_quality": 2, "failed": 1},
        )
        listed = (await http.get(f"{place}/documents", params={"start": 1, "limit": 1})).json()
        assert ([each["name"] for each in listed["documents"]], listed["next"]) == (["b.txt"], 2)
        assert (await http.get(f"/v1/jobs/{listed['documents'][0]['job']}/result")).text == "words\n"

        rig.shell.write("in/a.txt", b"private")
        local = (await http.post("/v1/batches", json={"urls": [str(rig.folder / "in")], "wait": 60})).json()
        assert (local["total"], local["verdicts"]) == (1, {"failed": 1})
        assert error_of(await http.post("/v1/batches/batch-0/cancel")) == (404, "job_not_found")


async def test_a_feeder_that_starts_while_temporal_is_away_works_once_it_is_back(tmp_path, caplog):
    @activity.defn
    async def feed():
        pass

    async with Server.running(tmp_path) as server:
        rig = await server.rig(tmp_path)
        server.kill()
        working = asyncio.create_task(work_for("batch", rig.client.connection, [feed]))
        await eventually(lambda: "worker.did_not_start" in caplog.text)
        await server.start()
        await eventually(lambda: rig.pollers(names.feeder_queue("batch")))
        working.cancel()
        await asyncio.wait([working])
