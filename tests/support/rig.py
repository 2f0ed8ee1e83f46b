"""A real Temporal server, with workers that run in the test's own event loop."""

import asyncio
import contextlib
import os
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil
from google.protobuf.duration_pb2 import Duration
from temporalio.api.enums.v1 import IndexedValueType, TaskQueueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import (
    CountWorkflowExecutionsRequest,
    DescribeNamespaceRequest,
    DescribeTaskQueueRequest,
    RegisterNamespaceRequest,
)
from temporalio.client import Client as Temporal
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.service import RPCError

from unabridged import Client
from unabridged.activities.guard import Guard
from unabridged.contract import names
from unabridged.contract.job.pacing import Pacing
from unabridged.store.location import open_blobs
from unabridged.store.tenant import Store
from unabridged.telemetry.runtime import temporal_runtime
from unabridged.tests.support import documents
from unabridged.tests.support.commands import COMMAND, Shell
from unabridged.tests.support.waiting import alive, eventually
from unabridged.worker.local.config import StackConfig
from unabridged.worker.local.home import Home
from unabridged.worker.local.server import free_ports, start_server
from unabridged.worker.serve import serving
from unabridged.worker.settings import WorkerSettings

HISTORY_EVENTS = 400
LONG_WAY = {"objective": 3600}
"""A budget that limits nothing, and takes a small file off the short path."""


class Server:
    def __init__(self, folder, history_events):
        shipped = StackConfig.load(Home(folder, ""))
        quicker = {
            "system.namespaceCacheRefreshInterval": "200ms",
            # Deleting a run would otherwise wait for a checkpoint that the server takes twice a minute.
            "history.transferProcessorEnsureCloseBeforeDelete": False,
        }
        if history_events:
            quicker["limit.historyCount.suggestContinueAsNew"] = history_events
        self._config = shipped.model_copy(update={"dynamic_config": shipped.dynamic_config | quicker})
        self._database, self._ports = folder / "temporal.db", free_ports(None, None)
        self.address, self.ui = f"127.0.0.1:{self._ports[0]}", f"http://127.0.0.1:{self._ports[1]}"

    @classmethod
    @contextlib.asynccontextmanager
    async def running(cls, folder, history_events=HISTORY_EVENTS):
        server = cls(folder, history_events)
        await server.start()
        try:
            yield server
        finally:
            server.kill()

    async def start(self, dynamic_config=()):
        config = self._config.model_copy(update={"dynamic_config": self._config.dynamic_config | dict(dynamic_config)})
        self.process = start_server(config, self._database, *self._ports)
        self._guard = Guard(self.process.pid)
        self._admin = await eventually(self._connected)

    async def _connected(self):
        assert self.process.poll() is None, "Temporal's development server did not start"
        with contextlib.suppress(RuntimeError, RPCError):
            client = await Temporal.connect(self.address, runtime=temporal_runtime())
            await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=client.namespace))
            return client

    async def register_search_attributes(self, namespace):
        kinds = dict.fromkeys(names.SEARCH_ATTRIBUTES, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD)
        request = AddSearchAttributesRequest(namespace=namespace, search_attributes=kinds)
        await self._admin.operator_service.add_search_attributes(request)

        async def known():
            query = " AND ".join(f"{name} = ''" for name in names.SEARCH_ATTRIBUTES)
            with contextlib.suppress(RPCError):
                request = CountWorkflowExecutionsRequest(namespace=namespace, query=query)
                return await self._admin.workflow_service.count_workflow_executions(request) is not None

        await eventually(known)

    def kill(self):
        if self.process.poll() is None:
            self._guard.close()
            self.process.wait()

    async def rig(self, folder, store=None):
        namespace = f"test-{uuid.uuid4().hex[:8]}"
        await self._admin.workflow_service.register_namespace(
            RegisterNamespaceRequest(namespace=namespace, workflow_execution_retention_period=Duration(seconds=86400))
        )
        temporal = await Temporal.connect(self.address, namespace=namespace, data_converter=pydantic_data_converter)

        async def known():
            with contextlib.suppress(RPCError):
                return await temporal.count_workflows() is not None

        await eventually(known)
        return await Rig(self.address, temporal, store or folder / "store", folder).for_new_tenant(folder)


@dataclass
class Rig:
    address: str
    temporal: Temporal
    root: Path | str
    folder: Path
    client: Client = None
    store: Store = None

    async def for_new_tenant(self, folder):
        tenant = f"t{uuid.uuid4().hex[:8]}"
        client = await Client.connect(self.address, namespace=self.temporal.namespace, store=self.root, tenant=tenant)
        return Rig(self.address, self.temporal, self.root, folder, client, Store(open_blobs(str(self.root)), tenant))

    @contextlib.asynccontextmanager
    async def worker(self, *, children=2, memory_mb=600, engine="Engine", blobs=None, vision=None, **pacing):
        engine = engine if ":" in engine else f"support.faulty:{engine}"
        settings = WorkerSettings(children, memory_mb * 1024**2, engine, Pacing(**pacing), vision)
        own = await Temporal.connect(self.address, namespace=self.temporal.namespace)
        async with serving(own, blobs or open_blobs(str(self.root)), settings) as worker:
            yield worker.fingerprint

    @property
    def environment(self):
        """What makes a command use this rig."""
        return {
            "TEMPORAL_ADDRESS": self.address,
            "TEMPORAL_NAMESPACE": self.temporal.namespace,
            "UNABRIDGED_STORE": str(self.root),
            "UNABRIDGED_TENANT": self.store.tenant,
            "UNABRIDGED_HOME": str(self.folder / "home"),
        }

    async def command(self, *arguments, **settings):
        return await asyncio.to_thread(self.shell.quickly, *arguments, **self.environment | settings)

    @property
    def shell(self):
        return Shell(self.folder, self.folder / "home")

    @contextlib.asynccontextmanager
    async def worker_process(self, *flags, program=COMMAND, **settings):
        """`unabridged worker`, with the real engine. What it prints goes to `worker.log`."""
        environment = os.environ | self.environment | {"UNABRIDGED_CHILDREN": "1"} | settings
        with (self.folder / "worker.log").open("ab") as log:
            process = subprocess.Popen(
                [*program, "worker", *flags], env=environment, cwd=self.folder, stdout=log, stderr=log
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def scripted(self, pages, *, scanned=(), **script):
        return Scripted(self.folder / uuid.uuid4().hex[:8], pages, scanned, script)

    async def occupy(self, children=2):
        """Fill every child with a job that hangs until its `release`."""
        blockers = [self.scripted(1, faults={1: "hang"}) for _ in range(children)]
        jobs = [await self.client.submit(blocker.data) for blocker in blockers]
        for blocker in blockers:
            await blocker.reached(1)

        async def release():
            for blocker in blockers:
                blocker.open_gate()
            await asyncio.gather(*(job.result() for job in jobs))

        return release

    def cache_entries(self):
        return list(self.store.blobs.walk(f"{self.store.tenant}/cache"))

    async def listed(self, query):
        """Temporal's list lags behind its runs, so a caller waits for what it expects there."""
        return [run async for run in self.temporal.list_workflows(query)]

    async def runs(self, job):
        latest = (await self.temporal.get_workflow_handle(job).describe()).run_id
        await eventually(lambda: self.listed(f"WorkflowId = '{job}' AND RunId = '{latest}'"))
        return await self.listed(f"WorkflowId = '{job}'")

    async def histories(self, job):
        runs = sorted(await self.runs(job), key=lambda run: run.start_time)
        return [await self.temporal.get_workflow_handle(job, run_id=run.run_id).fetch_history() for run in runs]

    async def scheduled(self, job, activity=names.CONVERT):
        """The attributes with which the job scheduled each such activity."""
        events = [event for history in await self.histories(job) for event in history.events]
        found = (event.activity_task_scheduled_event_attributes for event in events)
        return [attributes for attributes in found if attributes.activity_type.name == activity]

    async def pollers(self, queue):
        request = DescribeTaskQueueRequest(
            namespace=self.temporal.namespace,
            task_queue=TaskQueue(name=queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        return (await self.temporal.workflow_service.describe_task_queue(request)).pollers

    async def end_open_jobs(self):
        async for run in self.temporal.list_workflows(names.OPEN_WORK):
            with contextlib.suppress(RPCError):
                await self.temporal.get_workflow_handle(run.id).terminate()


class Scripted:
    """A document with a script for the faulty engine, and the log of what was done to it."""

    def __init__(self, stem, pages, scanned, script):
        files = {name: stem.with_suffix(f".{name}") for name in ("log", "hangs", "gate")}
        self._log, self._hangs, self._gate = files.values()
        self._log.touch()
        self._hangs.touch()
        self.data = documents.pdf(pages, scanned=scanned, script=script | {n: str(path) for n, path in files.items()})

    def _lines(self):
        return [tuple(map(int, line.split())) for line in self._log.read_text().splitlines()]

    @property
    def reads(self):
        return sorted(number for _, number in self._lines())

    def readers(self, number):
        return [pid for pid, page in self._lines() if page == number]

    def hung(self):
        """The pids of each child that has hung on it, and of that child's helper."""
        return [int(pid) for pid in self._hangs.read_text().split()]

    def still_hanging(self):
        found = []
        for pid in self.hung():
            with contextlib.suppress(psutil.NoSuchProcess):
                found.append(psutil.Process(pid))
        return alive(found)

    async def reached(self, number, times=1):
        await eventually(lambda: self.reads.count(number) >= times)

    def open_gate(self):
        self._gate.touch()


async def receipt_where(job, holds):
    async def look():
        receipt = await job.receipt()
        return receipt if holds(receipt) else None

    return await eventually(look)
