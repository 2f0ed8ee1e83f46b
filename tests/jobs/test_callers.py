import asyncio
import threading

from support import documents
from support.rig import HISTORY_EVENTS, Server, receipt_where
from support.waiting import eventually
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest

from unabridged import Resume, Verdict
from unabridged.store.folder import FolderBlobs


async def test_a_hundred_identical_submissions_convert_each_page_once(rig):
    document = rig.scripted(12, delay=0.2)
    results = await asyncio.gather(*(rig.client.extract(document.data) for _ in range(100)))

    assert document.reads == list(range(1, 13))
    assert sum(result.receipt.continuation.new_compute for result in results) == 1
    assert len({result.receipt.ids.operation for result in results}) == 100
    assert len({result.markdown for result in results}) == 1


async def test_cancel_ends_the_child_keeps_its_pages_and_tells_every_caller(rig):
    document = rig.scripted(6, faults={4: "hang"})
    first, second = [await rig.client.submit(document.data) for _ in range(2)]
    await eventually(document.hung)
    assert len(document.still_hanging()) == 2

    cancelled = await second.cancel()

    assert document.still_hanging() == []
    for receipt in (cancelled, (await first.result()).receipt):
        assert (receipt.verdict, receipt.continuation.cancelled) == (Verdict.PARTIAL_RESUMABLE, True)
        assert (receipt.pages.missing.first, receipt.timeout) == (4, None)
    assert documents.marker(3) in (await first.result()).partial_markdown

    document.open_gate()
    resumed = await (await rig.client.resume(first.id)).result()
    assert document.reads == [1, 2, 3, 4, 4, 5, 6]
    assert resumed.markdown == (await rig.client.extract(documents.pdf(6))).markdown


async def test_cancelling_a_finished_job_changes_nothing(rig):
    job = await rig.client.submit(documents.pdf(1))
    await job.result()
    receipt = await job.cancel()

    assert (receipt.complete, receipt.continuation.cancelled) == (True, False)


async def test_a_refresh_waits_for_the_open_run_and_then_starts_its_own(rig):
    document = rig.scripted(2, faults={1: "hang"})
    first = await rig.client.submit(document.data)
    await document.reached(1)
    second = await rig.client.submit(document.data, refresh=True)
    document.open_gate()

    one, two = (await first.result()).receipt, (await second.result()).receipt
    assert (one.cache.lookup, two.cache.lookup) == ("miss", "bypassed")
    assert one.complete and two.complete and one.continuation.new_compute and two.continuation.new_compute
    assert document.reads == [1, 1, 2, 2]


class _SlowToPublish(FolderBlobs):
    def __init__(self, root):
        super().__init__(root)
        self.publishing, self.go_on = threading.Event(), threading.Event()

    def put(self, key, data):
        if key.endswith(".receipt.json"):
            self.publishing.set()
            self.go_on.wait(20)
        super().put(key, data)


async def test_a_caller_who_arrives_as_the_job_gives_up_gets_a_run_of_their_own(bare_rig):
    blobs, document = _SlowToPublish(bare_rig.root), bare_rig.scripted(8, delay=0.3, work=0.01)
    async with bare_rig.worker(blobs=blobs):
        early = await bare_rig.client.submit(document.data, processing_budget=1.2)
        await eventually(blobs.publishing.is_set)
        late = await bare_rig.client.submit(document.data)
        blobs.go_on.set()
        one, two = (await early.result()).receipt, (await late.result()).receipt

    assert (one.verdict, two.verdict) == (Verdict.PARTIAL_RESUMABLE, Verdict.COMPLETE_DECLARED_QUALITY)
    assert one.continuation.handed_on == (two.ids.operation,)
    assert two.pages.reused == one.pages.accepted


async def test_status_answers_with_no_worker_and_after_temporal_has_forgotten(bare_rig):
    stuck = bare_rig.scripted(5, work=1, faults={5: "hang"})
    async with bare_rig.worker(children=1, batch_pages=1):
        done = (await bare_rig.client.extract(documents.pdf(2))).receipt
        running = await bare_rig.client.submit(stuck.data)
        await stuck.reached(5)

    unattended = await (await bare_rig.client.job(running.id)).receipt()
    assert (unattended.verdict, unattended.continuation.state, unattended.pages.total) == (
        Verdict.UNKNOWN,
        "unknown",
        5,
    )
    assert "no worker" in unattended.continuation.problem
    assert (await (await bare_rig.client.job(done.ids.job)).receipt()).complete

    assert await bare_rig.runs(done.ids.job)
    await bare_rig.temporal.workflow_service.delete_workflow_execution(
        DeleteWorkflowExecutionRequest(
            namespace=bare_rig.temporal.namespace, workflow_execution=WorkflowExecution(workflow_id=done.ids.job)
        )
    )

    async def forgotten():
        return not await bare_rig.listed(f"WorkflowId = '{done.ids.job}'")

    await eventually(forgotten)
    assert documents.marker(2) in (await (await bare_rig.client.job(done.ids.job)).result()).markdown


async def test_a_caller_is_told_of_a_dead_server_and_rides_out_its_restart(tmp_path):
    async with Server.running(tmp_path) as server:
        rig = await server.rig(tmp_path)
        document, told = rig.scripted(4, faults={3: "hang"}), []
        async with rig.worker():
            job = await rig.client.submit(document.data)
            await receipt_where(job, lambda receipt: receipt.continuation.stage == "convert")
            patient = asyncio.create_task(job.result(on_progress=lambda r: told.append(r.continuation.problem)))
            server.kill()
            await eventually(lambda: "Temporal does not answer." in told)

            gave_up = await (await rig.client.job(job.id)).result(resume=Resume(outage_seconds=1))
            assert (gave_up.receipt.verdict, gave_up.receipt.ids.job) == (Verdict.UNKNOWN, job.id)

            await server.start()
            document.open_gate()
            assert documents.marker(4) in (await patient).markdown


async def test_a_handle_by_id_follows_the_open_job_and_not_an_earlier_runs_receipt(rig):
    # Each page is a batch of three events, and at most four batches share the three of a workflow task.
    document = rig.scripted(int(HISTORY_EVENTS / (3 + 3 / 4)), work=400, faults={1: "hang"})
    refused = (await rig.client.extract(document.data, processing_budget=1)).receipt
    await rig.client.resume(refused.ids.job)
    await document.reached(1)
    waiting = asyncio.create_task((await rig.client.job(refused.ids.job)).result())
    document.open_gate()

    assert (refused.verdict, (await waiting).complete) == (Verdict.REJECTED_LIMIT, True)
    assert len(await rig.runs(refused.ids.job)) > 2, "the job was to continue as new on the way"
