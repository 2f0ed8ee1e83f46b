"""Have the workers post a message when a job or a batch has ended."""

import asyncio
from datetime import timedelta

from temporalio.common import Priority, WorkflowIDConflictPolicy

from ..contract import names
from ..contract.errors import StackError
from ..contract.job.webhook import Subscription, Webhook
from ..contract.request import identity
from ..store.tenant import Store
from .connection import UNREACHABLE, Connection

_TIMEOUT = timedelta(seconds=30)
NOT_SUBSCRIBED = "Temporal did not confirm the webhook. Submit it again."


async def subscribe(
    connection: Connection, store: Store, webhook: Webhook, to: Subscription, occasion: object, *, public_only: bool
) -> str:
    """Gives the message's id. All who name one webhook for the same `occasion` share one message."""
    named = to.tenant, to.subject, occasion, webhook.url, webhook.secret
    message, key = "msg_" + identity.digest_of(*named)[:24], identity.digest_of("key", *named)
    await asyncio.to_thread(store.webhooks.add, message, webhook, key, public_only=public_only)
    try:
        await connection.temporal.start_workflow(
            names.WEBHOOK_WORKFLOW,
            to.but(key=key),
            id=message,
            task_queue=names.BATCH_QUEUE,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            static_summary=f"webhook for {to.subject}",
            priority=Priority(fairness_key=to.tenant),
            rpc_timeout=_TIMEOUT,
        )
    except UNREACHABLE:
        raise StackError(NOT_SUBSCRIBED) from None
    return message
