"""How open jobs outlive a change of engines: the old worker drains, or the new one adopts them."""

import asyncio
import contextlib
from datetime import timedelta

from temporalio.client import Client, WorkflowQueryFailedError, WorkflowQueryRejectedError
from temporalio.common import QueryRejectCondition
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..telemetry.logs import event
from .serve import Serving

_VISIBILITY_LAG_SECONDS = 5.0
"""How long a job that has started may be absent from Temporal's list."""
_POLL_SECONDS = 2.0
_QUERY_TIMEOUT = timedelta(seconds=10)


async def adopt(client: Client, fingerprint: str) -> None:
    """Have every open job that is bound to other engines start again, since nobody serves their queues."""
    for job in await _open_jobs(client):
        with contextlib.suppress(RPCError):
            await client.get_workflow_handle(job).signal(names.ENGINES_CHANGED, fingerprint)


async def serve_until_drained(client: Client, worker: Serving, draining: asyncio.Event, *, adopting: bool) -> None:
    """A fleet worker's life. It returns only after `draining` is set."""
    if adopting:
        await adopt(client, worker.fingerprint)
    await draining.wait()
    await _drain(client, worker)


async def _drain(client: Client, worker: Serving) -> None:
    """Bind no new job to this worker's engines, and return once the jobs that were bound to them have ended."""
    await asyncio.gather(*(control.shutdown() for control in worker.control))
    event("worker.draining", fingerprint=worker.fingerprint)
    # Listed twice, since a job that continues as new can drop out of one list.
    jobs = await _open_jobs(client)
    await asyncio.sleep(_VISIBILITY_LAG_SECONDS)
    for job in jobs | await _open_jobs(client):
        while await _may_need(client, job, worker.fingerprint):
            await asyncio.sleep(_POLL_SECONDS)


async def _open_jobs(client: Client) -> set[str]:
    while True:
        with contextlib.suppress(RPCError):
            return {execution.id async for execution in client.list_workflows(names.OPEN_JOBS)}
        await asyncio.sleep(_POLL_SECONDS)


async def _may_need(client: Client, job: str, fingerprint: str) -> bool:
    """False only once the job is known to be closed, or bound to other engines."""
    try:
        # As plain JSON, since the worker that answers may be of a newer release.
        receipt = await client.get_workflow_handle(job).query(
            names.RECEIPT, reject_condition=QueryRejectCondition.NOT_OPEN, rpc_timeout=_QUERY_TIMEOUT
        )
    except WorkflowQueryRejectedError:
        return False
    except WorkflowQueryFailedError:
        return True
    except RPCError as error:
        return error.status is not RPCStatusCode.NOT_FOUND
    return receipt["engines"].get("fingerprint", fingerprint) == fingerprint
