"""One webhook: wait for the end of a job or a batch, and post until the receiver has the message."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from ..contract import names
from ..contract.job.webhook import Delivery, Subscription

_ATTEMPT = timedelta(seconds=45)
# Each activity says itself when it is to be tried again, and attempts add nothing to the history.
_UNTIL_DONE = RetryPolicy(maximum_interval=timedelta(minutes=5))


@workflow.defn(name=names.WEBHOOK_WORKFLOW)
class WebhookWorkflow:
    @workflow.run
    async def run(self, subscription: Subscription) -> str:
        """Says how the delivery ended."""
        body = await _until_done(names.AWAIT_END, subscription)
        return await _until_done(names.DELIVER, Delivery(tenant=subscription.tenant, body=body, key=subscription.key))


async def _until_done(name: str, task: Subscription | Delivery) -> str:
    return await workflow.execute_activity(
        name,
        task,
        result_type=str,
        task_queue=names.WEBHOOK_QUEUE,
        start_to_close_timeout=_ATTEMPT,
        retry_policy=_UNTIL_DONE,
    )
