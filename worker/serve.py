"""One worker: the workflow and its control activities, and a lane of children each for inspection and conversion."""

import asyncio
import uuid
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, closing
from datetime import timedelta
from typing import Any, NamedTuple

from temporalio.client import Client
from temporalio.worker import (
    FixedSizeSlotSupplier,
    PollerBehaviorSimpleMaximum,
    UnsandboxedWorkflowRunner,
    Worker,
    WorkerTuner,
)

from ..activities.batches import BatchActivities
from ..activities.child import ChildSettings, Template
from ..activities.control import ControlActivities
from ..activities.conversion import ChildActivities
from ..activities.endpoint import VisionEndpoint
from ..activities.pool import Pool, task_group
from ..activities.webhooks import WebhookActivities
from ..contract import names
from ..contract.conversion import version_in
from ..contract.request import identity
from ..store.blobs import Blobs
from ..telemetry import metrics
from ..telemetry.export import export_if_asked
from ..telemetry.logs import event
from ..workflows.batch import BatchWorkflow
from ..workflows.document import DocumentWorkflow
from ..workflows.probe import ProbeWorkflow
from ..workflows.webhook import WebhookWorkflow
from . import chores
from .failures import DATA_CONVERTER
from .settings import WorkerSettings

_CONTROL_THREADS, _MOST_WAITING = 16, 1000
_GRACE = timedelta(seconds=4)
_RECHECK_SECONDS = 60.0

# The sandbox would load the workflow's modules again for every run, which is 40% of a one-page job's cost here.
# The import rules keep clocks and I/O out of the workflow instead.
WORKFLOW_RUNNER = UnsandboxedWorkflowRunner()


class Serving(NamedTuple):
    fingerprint: str
    control: Sequence[Worker]
    """They run the workflows and bind jobs to these engines. The lanes work on without them."""


@asynccontextmanager
async def serving(client: Client, blobs: Blobs, settings: WorkerSettings, token: str = "") -> AsyncGenerator[Serving]:
    """Run a worker for the length of the block.

    Workers with the same `token` count as one in the fleet's capacity.
    """
    export_if_asked("unabridged-worker")
    client = Client(**{**client.config(), "data_converter": DATA_CONVERTER})
    template = Template(ChildSettings(settings.engine, settings.child_memory_bytes))
    # Two at least, so that a file that hangs as it opens holds up no other.
    inspection = Pool(template, "inspect", max(2, settings.children // 4))
    conversion = Pool(template, "convert", settings.children)
    async with _closing(template), task_group() as group, AsyncExitStack() as stack:
        for pool in (inspection, conversion):
            stack.callback(group.create_task(pool.keep()).cancel)
        inventory = await inspection.inventory()
        fingerprint = identity.fingerprint(inventory.versions)
        name = names.worker_identity(token or uuid.uuid4().hex[:8], version_in(inventory.versions), settings.children)
        control = ControlActivities(client, blobs, inventory, settings.pacing, settings.children)
        light, heavy = ChildActivities(inspection, blobs), ChildActivities(conversion, blobs)
        batches = BatchActivities(client, blobs, settings.children)
        of_a_job = [control.look_up, control.measure_backlog, control.publish]
        of_a_batch = [*of_a_job, batches.feed, batches.collect, batches.publish_batch, batches.attend]
        controls = (
            _control(client, name, names.CONTROL_QUEUE, of_a_job, _CONTROL_THREADS, stack),
            _control(client, name, names.BATCH_QUEUE, of_a_batch, _MOST_WAITING, stack),
        )
        in_any_lane = [light.inspect, light.assemble, light.unpack], [heavy.inspect, heavy.assemble, heavy.unpack]
        beat = timedelta(seconds=settings.between_heartbeats)
        workers = [
            _lane(client, name, names.inspection_queue(fingerprint), inspection, in_any_lane[0], beat),
            _lane(
                client, name, names.conversion_queue(fingerprint), conversion, [heavy.convert, *in_any_lane[1]], beat
            ),
            *controls,
            _webhooks(client, name, blobs),
            *([_vision(client, name, blobs, settings.vision)] if settings.vision else []),
        ]
        await control.check_search_attributes()
        for chore in (metrics.watch_worker(), _keep_checking(control), *chores.of(client, blobs)):
            stack.callback(group.create_task(chore).cancel)
        for worker in workers:
            group.create_task(worker.run())
        stack.push_async_callback(_stop, workers)
        event("worker.started", fingerprint=fingerprint, children=settings.children)
        yield Serving(fingerprint, control=controls)


@asynccontextmanager
async def _closing(template: Template) -> AsyncGenerator[None]:
    with closing(template):
        yield


async def _keep_checking(control: ControlActivities) -> None:
    while True:
        await asyncio.sleep(_RECHECK_SECONDS)
        await control.check_search_attributes()


async def _stop(workers: Sequence[Worker]) -> None:
    """Take nothing new. A task that outlasts the grace is handed back with its finished pages, and is not charged."""
    await asyncio.gather(*(worker.shutdown() for worker in workers))
    event("worker.drained")


def _control(
    client: Client, name: str, queue: str, activities: Sequence[Callable[..., Any]], slots: int, stack: AsyncExitStack
) -> Worker:
    return Worker(
        client,
        identity=name,
        task_queue=queue,
        workflows=[DocumentWorkflow, BatchWorkflow, WebhookWorkflow, ProbeWorkflow],
        workflow_runner=WORKFLOW_RUNNER,
        activities=activities,
        # Threads are made as they are needed, and an activity that only waits needs none.
        activity_executor=stack.enter_context(ThreadPoolExecutor(slots)),
        max_concurrent_activities=slots,
        graceful_shutdown_timeout=_GRACE,
        # How long a dead worker's workflows wait for it before another may take them.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1.5),
    )


def _webhooks(client: Client, name: str, blobs: Blobs) -> Worker:
    """Its activities only wait or post, so they get no grace at a shutdown: another worker takes them up."""
    webhooks = WebhookActivities(client, blobs)
    return Worker(
        client,
        identity=name,
        task_queue=names.WEBHOOK_QUEUE,
        activities=[webhooks.await_end, webhooks.deliver],
        max_concurrent_activities=_MOST_WAITING,
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
    )


def _vision(client: Client, name: str, blobs: Blobs, endpoint: VisionEndpoint) -> Worker:
    from ..activities.vision import VisionActivities

    return Worker(
        client,
        identity=name,
        task_queue=names.VISION_QUEUE,
        activities=[VisionActivities(blobs, endpoint).ask],
        max_concurrent_activities=endpoint.concurrency,
        graceful_shutdown_timeout=_GRACE,
    )


def _lane(
    client: Client, name: str, queue: str, pool: Pool, activities: Sequence[Callable[..., Any]], beat: timedelta
) -> Worker:
    unused = FixedSizeSlotSupplier(2)
    return Worker(
        client,
        identity=name,
        task_queue=queue,
        activities=activities,
        tuner=WorkerTuner.create_composite(
            activity_supplier=pool, workflow_supplier=unused, local_activity_supplier=unused, nexus_supplier=unused
        ),
        graceful_shutdown_timeout=_GRACE,
        max_heartbeat_throttle_interval=beat,
    )
