"""How a repeated scrape, which names no job, finds the one that its first request started."""

import hmac
import json
from collections.abc import Mapping
from datetime import datetime, timedelta

from ..model import Frozen
from .receipt import Receipt

GRACE = timedelta(seconds=60)


class Resumption(Frozen):
    """Written when a caller is told to come back. It holds nothing of the URL or the headers."""

    format: int = 1
    job: str
    tenant: str | None = None
    """The passing tenant whose job it is, where nothing may be kept."""
    started: datetime
    expected: datetime
    """When the last caller was told to come back."""
    resumes: int = 0
    delivered: bool = False

    def awaited(self, now: datetime) -> bool:
        return now <= self.expected + GRACE

    def holds(self, receipt: Receipt, now: datetime) -> bool:
        """While the job is open, and briefly after it closed or its caller was due."""
        if receipt.continuation.server_state != "closed" or self.awaited(now):
            return True
        return receipt.times.finished is not None and now <= receipt.times.finished + GRACE

    def fresh_enough(self, max_age_seconds: float | None, now: datetime) -> bool:
        """Once the text was delivered, the same request may be a new one, and so its `maxAge` counts."""
        return not self.delivered or max_age_seconds is None or (now - self.started).total_seconds() < max_age_seconds


def resumption_key(secret: bytes, tenant: str, url: str, headers: Mapping[str, str], reading: str) -> str:
    """Keyed, so that a guess at a URL or a credential cannot be tested against a list of the store's names.

    `reading` keeps apart requests for one URL that need different jobs.
    """
    named = [tenant, url, sorted((name.lower(), value) for name, value in headers.items()), reading]
    return hmac.new(secret, json.dumps(named).encode(), "sha256").hexdigest()
