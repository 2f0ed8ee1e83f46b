"""Temporal would try an activity for minutes, and a full disk does not pass by itself."""

from collections.abc import Generator
from contextlib import contextmanager

from temporalio.exceptions import ApplicationError

from ..contract.receipt.stop import StopReason
from ..store.blobs import is_full


@contextmanager
def no_retry_when_full() -> Generator[None]:
    try:
        yield
    except OSError as error:
        if is_full(error):
            raise ApplicationError("the disk is full", type=StopReason.STORAGE_FULL, non_retryable=True) from None
        raise
