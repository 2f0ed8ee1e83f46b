"""What the service answers when it has no complete text. Never 502: Firecrawl's clients post again on that."""

import math
import re
from datetime import datetime
from typing import Any, Literal

from ...contract.model import Frozen
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.stop import StopReason

LEAST_DELAY_SECONDS = 5
MOST_DELAY_SECONDS = 240
"""Firecrawl's clients resume five times and sleep for 20 minutes in all, so this lets them use every attempt."""

_BUSY_SECONDS = 30
_STATUSES: dict[str, int] = {
    # The source's own 401 and 402 are not passed on: a client would read them as being about its key and its account.
    StopReason.LOGIN_REQUIRED: 403,
    StopReason.PAYMENT_REQUIRED: 403,
    StopReason.DENIED: 403,
    StopReason.ENCRYPTED: 403,
    StopReason.COPY_RESTRICTED: 403,
    StopReason.PRIVATE_ADDRESS: 403,
    "cancelled": 409,
    StopReason.TOO_LARGE: 413,
    StopReason.UNSUPPORTED: 415,
    StopReason.NOT_FOUND: 424,
    StopReason.UNREACHABLE: 424,
    StopReason.DOWNLOAD_INCOMPLETE: 424,
    StopReason.RATE_LIMITED: 429,
    StopReason.OVER_CAPACITY: 429,
    "queue_budget": 429,
    StopReason.STORE_UNAVAILABLE: 503,
    StopReason.STORAGE_FULL: 507,
}
_OF_THE_DOCUMENT = 422
_PASSWORD_FLAG = re.compile("--ask-password(?:,? or in UNABRIDGED_PASSWORD)?")
_FLAG = re.compile(r"--(header|pages|lang|encoding|keep-hidden|objective|(?:queue|processing)-budget)\b")


class ErrorBody(Frozen):
    """Every error of every route."""

    success: Literal[False] = False
    code: str
    error: str
    details: dict[str, Any] | None = None
    receipt: Receipt | None = None


class Failure(Exception):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        retry_after: int | None = None,
        receipt: Receipt | None = None,
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(code)
        if receipt:
            details = {"jobId": receipt.ids.job, "verdict": receipt.verdict, **(details or {})}
        self.status, self.body = status, ErrorBody(code=code, error=message, details=details, receipt=receipt)
        self.retry_after = retry_after or {429: _BUSY_SECONDS, 503: LEAST_DELAY_SECONDS}.get(status)


def temporal_is_lost(receipt: Receipt) -> bool:
    return receipt.continuation.state == "unknown" and receipt.continuation.server_state == "unknown"


def failure_of(receipt: Receipt, now: datetime) -> Failure:
    """For a receipt that is not complete. The code is the stop's own reason wherever there is a stop."""
    if receipt.stop:
        receipt = receipt.but(stop=receipt.stop.but(message=_with_fields(receipt.stop.message)))
    continuation, message = receipt.continuation, _with_fields(" ".join(account.faults(receipt)[:3]))
    if continuation.state == "processing_continues":
        return _continuing(409, "processing_continues", receipt, now)
    if temporal_is_lost(receipt):
        return Failure(503, "temporal_unavailable", message, receipt=receipt)
    if continuation.state == "unknown":
        status, code = (410, "result_lost") if continuation.server_state == "closed" else (503, "no_worker")
        return Failure(status, code, message, receipt=receipt)
    code = str(account.reason(receipt))
    retry_at = receipt.stop.retry_at if receipt.stop else None
    retry_after = max(1, math.ceil((retry_at - now).total_seconds())) if retry_at else None
    return Failure(_STATUSES.get(code, _OF_THE_DOCUMENT), code, message, retry_after=retry_after, receipt=receipt)


def firecrawl_failure_of(receipt: Receipt, now: datetime) -> Failure:
    """Only a job that provably goes on gets the state on which Firecrawl's clients resume."""
    if receipt.continuation.state == "processing_continues":
        return _continuing(408, "SCRAPE_TIMEOUT", receipt, now)
    if receipt.timeout and receipt.timeout.source == "caller" and not temporal_is_lost(receipt):
        return plain_timeout(" ".join(account.faults(receipt)), receipt)
    return failure_of(receipt, now)


def plain_timeout(why: str, receipt: Receipt | None = None) -> Failure:
    return Failure(408, "SCRAPE_TIMEOUT", f"The timeout ended. {why}", receipt=receipt)


def remaining_seconds(receipt: Receipt, now: datetime) -> int:
    start = receipt.times.scheduled_for if receipt.continuation.server_state == "scheduled" else None
    until_start = max(0.0, (start - now).total_seconds()) if start else 0.0
    return math.ceil(until_start + (receipt.estimate.remaining_wall_seconds or 0.0))


def retry_delay(receipt: Receipt, now: datetime) -> int:
    return min(max(remaining_seconds(receipt, now), LEAST_DELAY_SECONDS), MOST_DELAY_SECONDS)


def _with_fields(message: str) -> str:
    """The workers' messages name the command's flags."""
    message = _PASSWORD_FLAG.sub("the field `password` of /v1/jobs", message)
    return _FLAG.sub(lambda flag: "`headers`" if flag[1] == "header" else f"`{flag[1].replace('-', '_')}`", message)


def _continuing(status: int, code: str, receipt: Receipt, now: datetime) -> Failure:
    delay = retry_delay(receipt, now)
    details = {
        "state": "processing_continues",
        "jobStatus": "running" if receipt.continuation.server_state == "running" else "queued",
        "estimatedRemainingSeconds": remaining_seconds(receipt, now),
        "retryAfterSeconds": delay,
    }
    message = f"The job goes on. Send the same request again in {delay} s."
    receipt = receipt.but(continuation=receipt.continuation.but(retry_after_seconds=float(delay)))
    return Failure(status, code, message, retry_after=delay, receipt=receipt, details=details)
