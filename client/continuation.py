"""The caller's budget, and when a caller whose budget ran out may wait again."""

import time

from pydantic import ConfigDict, Field

from ..contract.model import Frozen
from ..contract.receipt.receipt import Receipt, Timeout

_LONGEST_QUESTION_SECONDS = 10.0
_EAGER_SECONDS, _MOST_SLOWING = 15.0, 8


class Resume(Frozen):
    """The bounds on waiting again. `Resume(attempts=0)` waits for the caller budget and no longer."""

    model_config = ConfigDict(extra="forbid")

    attempts: int = Field(default=5, ge=0)
    total_wait_seconds: float = Field(default=1200.0, ge=0)
    min_delay_seconds: float = Field(default=1.0, ge=0)
    max_delay_seconds: float = Field(default=600.0, ge=0)
    outage_seconds: float = Field(default=75.0, ge=0)
    """How long a dead server or a missing worker is waited for. A restart of a minute fits."""


class Silence:
    """How long an outage has lasted. A gap between two questions, as when a laptop sleeps, is no part of it."""

    def __init__(self) -> None:
        self.seconds: float | None = None
        self._asked = time.monotonic()

    def note(self, *, answered: bool) -> None:
        before, self._asked = self._asked, time.monotonic()
        self.seconds = (
            None if answered else (self.seconds or 0.0) + min(self._asked - before, _LONGEST_QUESTION_SECONDS)
        )

    def outlasts(self, seconds: float) -> bool:
        return self.seconds is not None and self.seconds >= seconds


def pause_between_looks(least: float, waited: float) -> float:
    """Some servers bill each query, so a long wait asks less often."""
    return least * min(max(waited / _EAGER_SECONDS, 1), _MOST_SLOWING)


def resume_delay(receipt: Receipt, policy: Resume, *, resumes: int, waited: float) -> float | None:
    """How long to hold off before attaching again, or None to stop. Only `processing_continues` allows it."""
    left = policy.total_wait_seconds - waited
    if receipt.continuation.state != "processing_continues" or resumes >= policy.attempts or left <= 0:
        return None
    asked = receipt.continuation.retry_after_seconds or 0.0
    return min(max(asked, policy.min_delay_seconds), policy.max_delay_seconds, left)


def after_waiting(receipt: Receipt, budget: float | None, policy: Resume, *, resumes: int, waited: float) -> Receipt:
    """The caller's own lines of the receipt. A job that is still open has outlasted the caller's budget."""
    continuation = receipt.continuation.but(
        resume_ordinal=resumes,
        cumulative_wait_seconds=round(waited, 3),
        max_resumes=policy.attempts,
        max_wait_seconds=policy.total_wait_seconds,
        min_delay_seconds=policy.min_delay_seconds,
        max_delay_seconds=policy.max_delay_seconds,
    )
    outlasted = budget is not None and waited >= budget and continuation.server_state != "closed"
    return receipt.but(
        continuation=continuation,
        budgets=receipt.budgets.but(caller_seconds=budget),
        timeout=Timeout(source="caller", stage=continuation.stage) if outlasted else receipt.timeout,
    )
