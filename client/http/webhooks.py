"""A submission's webhook, checked before anything is started."""

import contextlib

import httpx

from ...contract.job.webhook import Webhook
from ...contract.receipt.stop import StopReason
from ...network.addresses import is_public
from ...network.pinned import UNREACHABLE, PrivateAddress, allowed_addresses
from ..client import Client
from .failures import Failure
from .schemas import BudgetBody

_PRIVATE = "The webhook leads to a private, loopback or link-local address, which needs --allow-private-urls."


async def webhook_in(body: BudgetBody, client: Client) -> Webhook | None:
    """The worker holds each attempt to the address rule. This only tells the caller while it still listens."""
    if body.webhook is None and body.webhook_secret is None:
        return None
    webhook = Webhook(body.webhook or "", body.webhook_secret or "")
    if client.public_only:
        try:
            with contextlib.suppress(*UNREACHABLE):
                await allowed_addresses(httpx.URL(webhook.url), is_public)
        except PrivateAddress:
            raise Failure(403, StopReason.PRIVATE_ADDRESS, _PRIVATE) from None
    return webhook
