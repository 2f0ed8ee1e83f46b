"""A worker's view of the open jobs. Servers allow few listings a second, so its jobs share each one."""

import asyncio
import math
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.service import RPCError

from ..contract import names
from ..contract.job.admission import backlog_for
from ..contract.job.tasks import Backlog
from ..contract.receipt.receipt import Standing

# Temporal lists a stopped worker for five minutes. A live one polls at least once a minute unless it is busy.
_POLLER_LIFE = timedelta(seconds=90)
_LONG_LIST = 20
_RECENT_SECONDS, _BETWEEN_LISTINGS_SECONDS = 2.0, 1.0


class OpenJobs:
    def __init__(self, client: Client, children: int) -> None:
        self._client, self._children, self._fleet = client, children, 0
        self._standings: dict[str, Standing] = {}
        self._asked = self._listed = -math.inf
        self._turn = asyncio.Lock()

    @property
    def is_recent(self) -> bool:
        return time.monotonic() - self._listed < _RECENT_SECONDS

    def backlog(self, tenant: str, job: str | None) -> Backlog:
        others = [standing for other, standing in self._standings.items() if other != job]
        return backlog_for(tenant, others, max(self._children, self._fleet))

    async def refresh(self, fingerprint: str) -> None:
        """Among a few jobs each one counts, so the list must be from after now. Among many, a recent one will do."""
        arrived = time.monotonic()
        async with self._turn:
            if self._asked >= arrived or (self.is_recent and len(self._standings) >= _LONG_LIST):
                return
            await asyncio.sleep(max(0.0, self._asked + _BETWEEN_LISTINGS_SECONDS - time.monotonic()))
            self._asked = time.monotonic()
            # A job is better run on a stale figure than failed for the want of a fresh one.
            with suppress(RPCError):
                self._standings = await self._list()
                self._fleet = await self._fleet_children(fingerprint)
                self._listed = time.monotonic()

    async def _list(self) -> dict[str, Standing]:
        standings = {}
        async for execution in self._client.list_workflows(names.OPEN_JOBS):
            if standing := await execution.memo_value(names.STANDING, None, type_hint=Standing):
                standings[execution.id] = standing
        return standings

    async def _fleet_children(self, fingerprint: str) -> int:
        described = await self._client.workflow_service.describe_task_queue(
            DescribeTaskQueueRequest(
                namespace=self._client.namespace,
                task_queue=TaskQueue(name=names.conversion_queue(fingerprint)),
                task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
            )
        )
        since = datetime.now(UTC) - _POLLER_LIFE
        live = {poller.identity for poller in described.pollers if poller.last_access_time.ToDatetime(UTC) > since}
        return sum(map(names.children_of, live))
