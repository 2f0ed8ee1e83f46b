"""The reasons for which a job ends without converting, each with what to do next."""

from datetime import datetime
from enum import StrEnum

from ..model import Frozen, Open
from ..page.ranges import PageSet


class StopReason(StrEnum):
    ENCRYPTED = "encrypted"
    COPY_RESTRICTED = "copy_restricted"
    LOGIN_REQUIRED = "login_required"
    DENIED = "denied"
    PAYMENT_REQUIRED = "payment_required"
    RATE_LIMITED = "rate_limited"
    NOT_FOUND = "not_found"
    UNREACHABLE = "unreachable"
    PRIVATE_ADDRESS = "private_address"
    DOWNLOAD_INCOMPLETE = "download_incomplete"
    EMPTY = "empty"
    MALFORMED = "malformed"
    UNSUPPORTED = "unsupported"
    UNKNOWN_ENCODING = "unknown_encoding"
    LANGUAGE_MISSING = "language_missing"
    NO_SUCH_PAGES = "no_such_pages"
    PAGE_COUNT_UNKNOWN = "page_count_unknown"
    TOO_LARGE = "too_large"
    OVER_BUDGET = "over_budget"
    OVER_CAPACITY = "over_capacity"
    ASSEMBLY_FAILED = "assembly_failed"
    STORAGE_FULL = "storage_full"
    STORE_UNAVAILABLE = "store_unavailable"


class Stop(Frozen):
    reason: Open[StopReason]
    message: str
    """What happened and what to do. It enters workflow history, so it holds no document text, name or path."""
    retry_at: datetime | None = None
    pages_that_fit: PageSet | None = None


class Stopped(Exception):
    """Carries a stop out of the code that met it, to the code that puts it in a receipt."""

    def __init__(self, reason: StopReason, message: str, *, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        self.stop = Stop(reason=reason, message=message, retry_at=retry_at)

    @classmethod
    def of(cls, stop: Stop) -> "Stopped":
        return cls(stop.reason, stop.message, retry_at=stop.retry_at)


def storage_stop(*, full: bool) -> Stop:
    if full:
        message = "The disk is full. Free some space and run the command again; finished pages are kept."
        return Stop(reason=StopReason.STORAGE_FULL, message=message)
    message = "The store cannot be read or written. Check it with `unabridged doctor`, then run the command again."
    return Stop(reason=StopReason.STORE_UNAVAILABLE, message=message)
