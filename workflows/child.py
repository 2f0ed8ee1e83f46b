"""A document as a child of another workflow: a batch, or the user's own."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from ..contract import names
from ..contract.job import labels
from ..contract.job.batch import Attend, BatchStart
from ..contract.job.callers import addressed
from ..contract.job.state import Start
from ..contract.receipt.batch import BatchReceipt
from ..contract.receipt.receipt import Receipt
from ..contract.request import identity
from ..contract.request.request import Request

_FIRST_PAUSE = timedelta(seconds=1)
_LONGEST_PAUSE = timedelta(minutes=1)
_LONGEST_JOB = timedelta(days=365)
_SILENCE = timedelta(seconds=20)


async def run_document(start: Start) -> Receipt:
    """Call it from workflow code, with what `Client.stage` gave an activity. It attaches to a job that is running."""
    pause = _FIRST_PAUSE
    while True:
        try:
            return await own_receipt(await start_child(start, names.CONTROL_QUEUE), start.request)
        except WorkflowAlreadyStartedError:
            if workflow.patched("unabridged-attach"):
                return await attend(Attend(request=start.request))
            # Only to replay a history from before that patch.
            await workflow.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)


async def start_child(start: Start, queue: str) -> "workflow.ChildWorkflowHandle[None, Receipt]":
    return await workflow.start_child_workflow(
        names.WORKFLOW,
        start.but(short_path=True),
        id=identity.job_id(start.request),
        task_queue=queue,
        result_type=Receipt,
        static_summary=labels.of_request(start.request),
        priority=Priority(fairness_key=start.request.tenant),
        # Other callers may have attached, so the job outlives its parent.
        parent_close_policy=workflow.ParentClosePolicy.ABANDON,
        cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
    )


async def own_receipt(child: "workflow.ChildWorkflowHandle[None, Receipt]", request: Request) -> Receipt:
    """A child's result is that of its last run, which may have been for a caller who attached and was handed on."""
    receipt, operation = await child, request.caller.operation
    if receipt.ids.operation != operation and workflow.patched("unabridged-own-run"):
        return await attend(Attend(request=request, run=child.first_execution_run_id))
    return addressed(receipt, operation)


async def run_members(start: BatchStart) -> BatchReceipt:
    return await workflow.execute_child_workflow(
        names.BATCH_WORKFLOW,
        start,
        id=start.receipt.batch,
        task_queue=names.BATCH_QUEUE,
        result_type=BatchReceipt,
        static_summary=f"{start.receipt.total:,} documents in a container",
        parent_close_policy=workflow.ParentClosePolicy.REQUEST_CANCEL,
    )


async def attend(task: Attend) -> Receipt:
    return await workflow.execute_activity(
        names.ATTEND,
        task,
        result_type=Receipt,
        task_queue=names.BATCH_QUEUE,
        start_to_close_timeout=_LONGEST_JOB,
        heartbeat_timeout=_SILENCE,
        retry_policy=RetryPolicy(maximum_interval=_SILENCE),
        summary=f"wait for {identity.job_id(task.request)}",
    )
