"""A document as a child of the user's own workflow."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import Priority
from temporalio.exceptions import WorkflowAlreadyStartedError

from ..contract import names
from ..contract.job import labels
from ..contract.job.state import Start
from ..contract.receipt.receipt import Receipt
from ..contract.request import identity

_FIRST_PAUSE = timedelta(seconds=1)
_LONGEST_PAUSE = timedelta(minutes=1)


async def run_document(start: Start) -> Receipt:
    """Call it from workflow code, with what `Client.stage` gave an activity.

    A workflow cannot adopt a run that another caller started. So it waits for that run to end, and its own then
    finds the result in the cache.
    """
    pause = _FIRST_PAUSE
    while True:
        try:
            return await workflow.execute_child_workflow(
                names.WORKFLOW,
                start,
                id=identity.job_id(start.request),
                task_queue=names.CONTROL_QUEUE,
                result_type=Receipt,
                static_summary=labels.of_request(start.request),
                priority=Priority(fairness_key=start.request.tenant),
                # Other callers may have attached, so the job outlives its parent.
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
            )
        except WorkflowAlreadyStartedError:
            await workflow.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
