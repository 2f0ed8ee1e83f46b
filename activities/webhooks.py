"""A webhook's two activities. The id of its workflow is that of its message, and names its record in the store."""

import asyncio
import contextlib
import logging
from datetime import UTC, datetime, timedelta

from temporalio import activity
from temporalio.client import Client, WorkflowFailureError
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..contract.job.webhook import Delivery, Subscription, Webhook, message_of, pause_after
from ..contract.receipt.batch import BatchReceipt
from ..network.retry_after import seconds_asked
from ..store.blobs import Blobs
from ..store.tenant import Store
from ..telemetry.logs import event
from .batches import final_receipt

_WAIT_SECONDS, _ANSWER_SECONDS = 30, 20
_DELIVERED, _GONE, _PRIVATE = "delivered", "HTTP 410", "a private address"


class WebhookActivities:
    def __init__(self, client: Client, blobs: Blobs) -> None:
        self._client, self._blobs = client, blobs

    @activity.defn(name=names.AWAIT_END)
    async def await_end(self, task: Subscription) -> str:
        """Gives the message. It gives up its place now and then, so that any number of webhooks take turns."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WAIT_SECONDS):
                if task.request:
                    receipt = await final_receipt(self._client, self._blobs, task.request, task.run)
                else:
                    receipt = await self._end_of_batch(task)
                return message_of(receipt, datetime.now(UTC))
        raise _again("still open", 0.1)

    @activity.defn(name=names.DELIVER)
    async def deliver(self, task: Delivery) -> str:
        info, store = activity.info(), Store(self._blobs, task.tenant)
        message = info.workflow_id or ""
        if (stored := await asyncio.to_thread(store.webhooks.get, message, task.key)) is None:
            return "its record has left the store"
        outcome, retry_after = await _post(*stored, message, task.body.encode())
        level = logging.INFO if outcome == _DELIVERED else logging.WARNING
        event("webhook.posted", level, webhook=message, outcome=outcome, attempt=info.attempt)
        pause = pause_after(info.attempt, seconds_asked(retry_after, datetime.now(UTC)))
        if outcome not in (_DELIVERED, _GONE, _PRIVATE) and pause:
            raise _again(outcome, pause)
        await asyncio.to_thread(store.webhooks.drop, message)
        return outcome

    async def _end_of_batch(self, task: Subscription) -> BatchReceipt:
        if task.run:
            try:
                handle = self._client.get_workflow_handle(task.subject, run_id=task.run, result_type=BatchReceipt)
                return await handle.result()
            except (WorkflowFailureError, RPCError) as error:
                if isinstance(error, RPCError) and error.status is not RPCStatusCode.NOT_FOUND:
                    raise
        stored = await asyncio.to_thread(Store(self._blobs, task.tenant).batch(task.subject).receipt)
        return (stored or BatchReceipt(batch=task.subject)).once_closed()


async def _post(webhook: Webhook, public_only: bool, message: str, body: bytes) -> tuple[str, str]:
    """The outcome, and the answer's `Retry-After`. No redirect is followed, and no answer's body is read."""
    # Most workers never post one, and so are spared these.
    import httpx

    from ..network.addresses import is_public
    from ..network.pinned import UNREACHABLE, PrivateAddress, session_under

    headers = webhook.headers(message, body, datetime.now(UTC))
    try:
        async with (
            asyncio.timeout(_ANSWER_SECONDS),
            session_under(is_public if public_only else None, httpx.Timeout(None)) as session,
            session.stream("POST", webhook.url, content=body, headers=headers) as response,
        ):
            outcome = _DELIVERED if response.is_success else f"HTTP {response.status_code}"
            return outcome, response.headers.get("Retry-After", "")
    except PrivateAddress:
        return _PRIVATE, ""
    except (*UNREACHABLE, TimeoutError, ExceptionGroup, OverflowError):
        return "no answer", ""


def _again(why: str, seconds: float) -> ApplicationError:
    return ApplicationError(
        why, type=why, next_retry_delay=timedelta(seconds=seconds), category=ApplicationErrorCategory.BENIGN
    )
