"""Whether a namespace has a worker that takes jobs. Temporal's list of pollers would also name the dead ones."""

from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client as Temporal
from temporalio.client import WorkflowQueryFailedError
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from .connection import UNREACHABLE, Connection

NO_WORKER = "No worker answers. Start one with `unabridged worker`, on this namespace."

_TIMEOUT = timedelta(seconds=2)
_TRIES = 2
"""A worker that is frozen or stopping may take a query that another would have answered."""


async def a_worker_answers(connection: Connection) -> bool:
    for _ in range(_TRIES):
        with suppress(*UNREACHABLE, WorkflowQueryFailedError):
            return await _ask(connection.temporal)
    # Workers that are behind miss a query too.
    with suppress(*UNREACHABLE):
        return await connection.pulses[names.CONTROL_QUEUE].beats()
    return False


async def _ask(temporal: Temporal) -> bool:
    try:
        return await temporal.get_workflow_handle(names.PROBE_ID).query(names.ALIVE, rpc_timeout=_TIMEOUT)
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
    probe = await temporal.start_workflow(
        names.PROBE_WORKFLOW,
        id=names.PROBE_ID,
        task_queue=names.CONTROL_QUEUE,
        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        rpc_timeout=_TIMEOUT,
    )
    return await probe.query(names.ALIVE, rpc_timeout=_TIMEOUT)
