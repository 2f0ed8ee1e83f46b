"""A webhook, its message, and how Standard Webhooks has it signed and retried."""

import base64
import binascii
import hmac
import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..errors import UsageError
from ..model import Frozen
from ..receipt import account
from ..receipt.batch import BatchReceipt
from ..receipt.receipt import Receipt
from ..request.request import Request

_PREFIX, _KEY_BYTES = "whsec_", range(24, 65)
_URL = re.compile(r"https?://(?:[^\s/?#@]*@)?(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?(?:[/?#][^\s\0-\x1f]*)?", re.I)
_LONGEST_URL = 2000
_PAUSES_SECONDS = (5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)


class BadWebhook(UsageError, ValueError):
    pass


@dataclass(frozen=True)
class Webhook:
    """Where to post once a job or a batch has ended, and the secret that signs the message."""

    url: str = field(repr=False)
    secret: str = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.url) > _LONGEST_URL or not _URL.fullmatch(self.url):
            raise BadWebhook(f"a webhook is an http or https URL of up to {_LONGEST_URL} characters")
        if len(_key_of(self.secret)) not in _KEY_BYTES:
            raise BadWebhook(f"a webhook's secret is {_PREFIX} and then 24 to 64 random bytes in Base64")

    def headers(self, message: str, body: bytes, now: datetime) -> dict[str, str]:
        timestamp = int(now.timestamp())
        signature = hmac.digest(_key_of(self.secret), f"{message}.{timestamp}.".encode() + body, "sha256")
        return {
            "Content-Type": "application/json",
            "webhook-id": message,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }


class StoredWebhook(Frozen):
    format: int = 2
    sealed: str | None = None
    """The URL, which may hold a token too, and the secret. Version 1 has them in the two plain fields."""
    url: str | None = None
    secret: str | None = None
    public_only: bool


class Subscription(Frozen):
    """The input of a webhook's workflow."""

    format: int = 2
    key: str | None = None
    """It opens the webhook's record in the store."""
    tenant: str
    subject: str
    """The id of the job or the batch."""
    run: str | None = None
    request: Request | None = None
    """The caller's, for a job."""


class Delivery(Frozen):
    tenant: str
    body: str
    key: str | None = None


def message_of(receipt: Receipt | BatchReceipt, now: datetime) -> str:
    if isinstance(receipt, BatchReceipt):
        kind, ended, data = "batch.finished", receipt.finished, receipt.model_dump(mode="json")
    else:
        kind, ended = "job.finished", receipt.times.finished
        data: dict[str, Any] = {"job": receipt.ids.job, "run": receipt.ids.run, "verdict": receipt.verdict}
        data |= {"scope": receipt.scope, "reason": account.reason(receipt)}
    return json.dumps(
        {"type": kind, "timestamp": (ended or now).isoformat(), "data": data | {"complete": receipt.complete}}
    )


def pause_after(attempt: int, asked_seconds: float | None) -> float | None:
    """The seconds until the next attempt, or None after the last."""
    if attempt > len(_PAUSES_SECONDS):
        return None
    return min(max(asked_seconds or 0, _PAUSES_SECONDS[attempt - 1]), _PAUSES_SECONDS[-1])


def _key_of(secret: str) -> bytes:
    try:
        return base64.b64decode(secret.removeprefix(_PREFIX), validate=True)
    except (binascii.Error, ValueError):
        return b""
