"""Slow is not dead, and a crowd shares its questions to Temporal."""

import asyncio
import time
from datetime import timedelta

from support import documents
from support.rig import receipt_where
from temporalio import activity
from temporalio.worker import Worker

from unabridged.activities.backlog import OpenJobs
from unabridged.client import continuation, watch
from unabridged.contract import names


async def test_a_job_goes_on_while_its_workers_take_tasks_and_are_too_late_for_a_query(rig, monkeypatch):
    document = rig.scripted(1, faults={1: "hang"})
    job = await rig.client.submit(document.data)
    await receipt_where(job, lambda receipt: receipt.continuation.stage == "convert")

    async def crowd():
        while True:
            await (await rig.client.submit(documents.pdf(1))).result()

    others = asyncio.create_task(crowd())
    with monkeypatch.context() as patched:
        patched.setattr(watch, "_QUERY_TIMEOUT", timedelta(microseconds=1))
        receipt = await job.receipt()
    others.cancel()
    document.open_gate()

    assert (receipt.verdict, receipt.continuation.state) == (None, "processing_continues")
    assert (await job.result()).complete


async def test_a_worker_that_is_listed_and_takes_nothing_has_no_pulse(bare_rig):
    @activity.defn
    async def nothing():
        pass

    async with Worker(bare_rig.temporal, task_queue=names.CONTROL_QUEUE, activities=[nothing]):
        while not await bare_rig.pollers(names.CONTROL_QUEUE):
            await asyncio.sleep(0.05)

    assert not await bare_rig.client.connection.pulses[names.CONTROL_QUEUE].beats()


async def test_jobs_that_are_admitted_together_share_a_listing(rig):
    listings = []

    class Counted:
        namespace, workflow_service = rig.temporal.namespace, rig.temporal.workflow_service

        def list_workflows(self, query):
            listings.append(time.monotonic())
            return rig.temporal.list_workflows(query)

    open_jobs = OpenJobs(Counted(), 1)
    for _ in range(2):
        await asyncio.gather(*(open_jobs.refresh("engines") for _ in range(25)))

    assert len(listings) == 2
    assert listings[1] - listings[0] >= 0.99


def test_a_sleep_is_no_outage(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(continuation, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    silence = continuation.Silence()

    def fails_after(seconds):
        now[0] += seconds
        silence.note(answered=False)
        return silence.outlasts(75)

    assert not fails_after(3600)
    silence.note(answered=True)
    assert [fails_after(5) for _ in range(15)] == [False] * 14 + [True]
