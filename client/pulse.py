"""Whether a task queue's workers are slow or dead. A query that times out cannot tell the two apart."""

import asyncio
import time
from collections.abc import Callable
from datetime import timedelta

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client as Temporal

_LOOKS, _PAUSE_SECONDS = 4, 0.5
_FRESH_SECONDS = 2.0
_TIMEOUT = timedelta(seconds=10)
_KINDS = (TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW, TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY)


class Pulse:
    """A worker that is behind polls again each time that it ends a task. A dead one stays listed, and never does."""

    def __init__(self, temporal: Callable[[], Temporal], queue: str) -> None:
        self._temporal, self._queue = temporal, queue
        self._felt: float | None = None
        self._feeling: asyncio.Task[bool] | None = None

    async def beats(self) -> bool:
        """Those who ask at one time share the looking."""
        if self._felt is not None and time.monotonic() - self._felt < _FRESH_SECONDS:
            return True
        if self._feeling is None or self._feeling.done():
            self._feeling = asyncio.create_task(self._feel())
            self._feeling.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._feeling)

    async def _feel(self) -> bool:
        """Both times are the server's, so our own clock has no say."""
        first = await self._last_poll()
        for _ in range(_LOOKS if first else 0):
            await asyncio.sleep(_PAUSE_SECONDS)
            if await self._last_poll() > first:
                self._felt = time.monotonic()
                return True
        return False

    async def _last_poll(self) -> int:
        temporal, queue = self._temporal(), TaskQueue(name=self._queue)
        polls = [0]
        for kind in _KINDS:
            request = DescribeTaskQueueRequest(namespace=temporal.namespace, task_queue=queue, task_queue_type=kind)
            described = await temporal.workflow_service.describe_task_queue(request, timeout=_TIMEOUT)
            polls += [poller.last_access_time.ToNanoseconds() for poller in described.pollers]
        return max(polls)
