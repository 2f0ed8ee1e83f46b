import asyncio
import errno
import signal
from datetime import timedelta

import pytest
from support import documents
from support.rig import receipt_where
from support.waiting import eventually
from temporalio.client import Client as Temporal
from temporalio.worker import Replayer

from unabridged import Receipt, Verdict
from unabridged.client.connection import receipt_by_query
from unabridged.contract import names
from unabridged.contract.job.pacing import Pacing
from unabridged.store.folder import FolderBlobs
from unabridged.store.location import open_blobs
from unabridged.worker.failures import DATA_CONVERTER
from unabridged.worker.serve import WORKFLOW_RUNNER, serving
from unabridged.worker.settings import WorkerSettings
from unabridged.workflows.document import DocumentWorkflow


@pytest.mark.parametrize(("fault", "named"), [("segfault", "SIGSEGV"), ("raise", "ValueError")])
async def test_a_page_that_crashes_two_fresh_children_is_damaged_and_the_rest_finish(rig, fault, named):
    document = rig.scripted(5, faults={3: fault})
    result = await rig.client.extract(document.data)

    pages = result.receipt.pages
    assert (result.receipt.verdict, str(pages.damaged), pages.accepted) == (Verdict.FAILED, "3", 4)
    assert named in pages.faults[0].reason
    assert "CONFIDENTIAL" not in result.receipt.model_dump_json()
    assert document.reads == [1, 2, 3, 3, 3, 4, 5]
    assert len(set(document.readers(3))) == 3
    assert documents.marker(5) in result.partial_markdown


async def test_a_page_that_exhausts_memory_is_missing_and_never_damaged(rig):
    receipt = (await rig.client.extract(rig.scripted(4, faults={2: "hog"}).data)).receipt

    assert (receipt.verdict, str(receipt.pages.missing), receipt.pages.accepted) == (Verdict.PARTIAL_RESUMABLE, "2", 3)
    assert "memory" in receipt.pages.faults[0].reason


async def test_a_page_that_hangs_is_killed_with_its_helper_and_named(bare_rig):
    document = bare_rig.scripted(6, faults={2: "hang"})
    async with bare_rig.worker(lease_floor_seconds=1.5):
        receipt = (await bare_rig.client.extract(document.data, processing_budget=8)).receipt
        assert document.hung()
        assert document.still_hanging() == []

    assert (receipt.verdict, receipt.timeout.source) == (Verdict.PARTIAL_RESUMABLE, "processing")
    assert (str(receipt.pages.missing), receipt.pages.accepted) == ("2", 5)
    assert "outran every lease" in receipt.pages.faults[0].reason


async def test_a_slow_page_gets_a_longer_lease_and_the_same_text(bare_rig):
    document = bare_rig.scripted(3, faults={2: "hang"})
    async with bare_rig.worker(lease_floor_seconds=1.5):
        job = await bare_rig.client.submit(document.data)
        await document.reached(2, times=2)
        document.open_gate()
        result = await job.result()
        assert result.markdown == (await bare_rig.client.extract(documents.pdf(3))).markdown

    assert result.receipt.budgets.longest_lease_seconds > 3 * 1.5


@pytest.mark.parametrize("fault", ["segfault", "kill"])
async def test_a_death_in_the_survey_costs_only_the_estimate(rig, fault):
    assert (await rig.client.extract(rig.scripted(3, faults={"survey": fault}).data)).complete


async def test_a_file_that_crashes_the_parser_as_it_opens_is_malformed(rig):
    receipt = (await rig.client.extract(rig.scripted(3, faults={"open": "segfault"}).data)).receipt

    assert (receipt.verdict, receipt.stop.reason) == (Verdict.FAILED, "malformed")


async def test_attempts_that_a_frozen_worker_steals_are_not_charged(bare_rig):
    document = bare_rig.scripted(4, faults={"survey": "hang"})
    async with bare_rig.worker(children=1, batch_pages=1, heartbeat_seconds=4, lease_floor_seconds=90) as fingerprint:
        release = await bare_rig.occupy(1)
        job = await bare_rig.client.submit(document.data, processing_budget=300)
        await receipt_where(
            job, lambda r: (r.continuation.stage, r.continuation.server_state) == ("inspect", "running")
        )

        async def both_poll():
            return len(await bare_rig.pollers(names.conversion_queue(fingerprint))) == 2

        async def stolen():
            events = [event for history in await bare_rig.histories(job.id) for event in history.events]
            return [event for event in events if event.HasField("activity_task_timed_out_event_attributes")]

        async with bare_rig.worker_process() as frozen:
            await eventually(both_poll)
            frozen.send_signal(signal.SIGSTOP)
            document.open_gate()
            inspected = await receipt_where(job, lambda receipt: receipt.continuation.stage == "convert")
            await eventually(stolen)
            assert (await job.receipt()).times.processing_seconds == inspected.times.processing_seconds
        await release()
        receipt = (await job.result()).receipt

    assert receipt.verdict is Verdict.COMPLETE_DECLARED_QUALITY
    assert receipt.times.queue_seconds >= 4
    assert document.reads == [1, 2, 3, 4]


async def test_a_worker_that_shuts_down_hands_its_batch_back_with_the_finished_pages(bare_rig):
    document = bare_rig.scripted(5, faults={4: "hang"})
    async with bare_rig.worker():
        job = await bare_rig.client.submit(document.data)
        await document.reached(4)
    document.open_gate()
    async with bare_rig.worker():
        assert (await job.result()).complete

    assert document.reads == [1, 2, 3, 4, 4, 5]


async def test_a_query_that_overtakes_a_task_leaves_a_history_that_replays(bare_rig):
    document, temporal = bare_rig.scripted(2, faults={2: "hang"}), bare_rig.temporal
    own = await Temporal.connect(bare_rig.address, namespace=temporal.namespace)
    settings = WorkerSettings(1, 600 * 1024**2, "support.faulty:Engine", Pacing())
    async with serving(own, open_blobs(str(bare_rig.root)), settings) as first:
        job = await bare_rig.client.submit(document.data)
        await document.reached(2)
        await asyncio.gather(*(worker.shutdown() for worker in first.control))
        handle = temporal.get_workflow_handle(job.id)
        asking = asyncio.create_task(receipt_by_query(handle, Receipt, timedelta(seconds=60)))
        # Until a report of the job's standing is due, which the time of the last task would not show.
        await asyncio.sleep(4)
        document.open_gate()

        async def task_is_waiting():
            return (await handle.describe()).raw_description.HasField("pending_workflow_task")

        await eventually(task_is_waiting)
        async with bare_rig.worker():
            assert (await asking).pages.done == 2
            assert (await job.result()).complete

    replayer = Replayer(workflows=[DocumentWorkflow], data_converter=DATA_CONVERTER, workflow_runner=WORKFLOW_RUNNER)
    await replayer.replay_workflow(await handle.fetch_history())


async def test_after_an_upgrade_an_open_job_starts_again_and_mixes_no_pages(bare_rig):
    document = bare_rig.scripted(3, faults={3: "hang"})
    async with bare_rig.worker(children=1, batch_pages=1) as old:
        job = await bare_rig.client.submit(document.data)
        await receipt_where(job, lambda receipt: receipt.pages.done == 2)
        await document.reached(3)
    document.open_gate()
    async with bare_rig.worker(engine="Upgraded") as new:
        await bare_rig.temporal.get_workflow_handle(job.id).signal(names.ENGINES_CHANGED, new)
        receipt = (await job.result()).receipt

    assert receipt.complete
    assert (receipt.engines["fingerprint"], receipt.pages.reused) == (new, 0) != (old, 0)
    assert document.reads == [1, 1, 2, 2, 3, 3]


class _Failing(FolderBlobs):
    """A folder whose disk fails in the middle of writing any key that holds `part`."""

    part, code, times = None, errno.ENOSPC, 0

    def _write(self, key, data):
        if self.part and self.part in key and self.times:
            self.times -= 1
            with self.scratch() as scratch:
                scratch.write_bytes(data[: len(data) // 2])
                raise OSError(self.code, "the disk failed")

    def put(self, key, data):
        self._write(key, data)
        super().put(key, data)

    def create(self, key, data):
        self._write(key, data)
        return super().create(key, data)


async def test_a_full_disk_is_a_clear_stop_and_a_passing_fault_is_ridden_out(bare_rig):
    blobs = _Failing(bare_rig.root)
    async with bare_rig.worker(blobs=blobs):
        for pages, part in enumerate(("/pages/", "/cache/"), 2):
            blobs.part, blobs.code, blobs.times = part, errno.ENOSPC, 99
            receipt = (await bare_rig.client.extract(documents.pdf(pages))).receipt
            assert (receipt.verdict, receipt.stop.reason) == (Verdict.FAILED, "storage_full")
            assert "disk is full" in receipt.stop.message
            assert bare_rig.store.cache.latest(receipt.cache.key) is None
            assert bare_rig.store.receipt(receipt.ids.job).stop == receipt.stop

            blobs.code, blobs.times = errno.EIO, 2
            assert documents.marker(pages) in (await bare_rig.client.extract(documents.pdf(pages))).markdown
            assert blobs.times == 0


async def test_a_batch_names_a_full_disk_without_trying_again(bare_rig):
    blobs = _Failing(bare_rig.root)
    blobs.part, blobs.code, blobs.times = "/jobs/batch-", errno.ENOSPC, 99
    async with bare_rig.worker(blobs=blobs):
        receipt = await (await bare_rig.client.submit_batch([documents.pdf(1)])).wait()

    assert ("disk is full" in receipt.problem, blobs.times) == (True, 97)
