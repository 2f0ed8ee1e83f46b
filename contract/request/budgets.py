"""The time budgets that a job carries. The caller's own is in `continuation`, and the quality budget in `profile`."""

from typing import Annotated, Literal

from pydantic import Field

from ..model import Frozen

BUDGET_POLICY_VERSION = 1

_YEAR = 365 * 24 * 3600.0
_DEFAULT_PROCESSING_FLOOR = 600.0
_DEFAULT_PROCESSING_MULTIPLE = 20

Seconds = Annotated[float, Field(gt=0, le=_YEAR, allow_inf_nan=False)]
IfBusy = Literal["schedule", "reject"]


class Budgets(Frozen):
    queue_seconds: Seconds = 900.0
    """How long one piece of work may wait for a free child."""
    processing_seconds: Seconds | None = None
    """The children's seconds that the job may use in all. The default follows the estimate."""
    objective_seconds: Seconds | None = None
    """When the result is wanted, from submission. It informs admission and is never a timer."""
    if_busy: IfBusy = "schedule"


def default_processing_seconds(estimate: float) -> float:
    return _DEFAULT_PROCESSING_FLOOR + _DEFAULT_PROCESSING_MULTIPLE * estimate


class Allowance(Frozen):
    """The largest budgets that any of a job's callers gave it."""

    queue_seconds: float = 0.0
    stated_processing_seconds: float = 0.0
    default_processing: bool = False

    def raised_by(self, budgets: Budgets) -> "Allowance":
        return Allowance(
            queue_seconds=max(self.queue_seconds, budgets.queue_seconds),
            stated_processing_seconds=max(self.stated_processing_seconds, budgets.processing_seconds or 0.0),
            default_processing=self.default_processing or budgets.processing_seconds is None,
        )

    def processing_seconds(self, estimate: float) -> float:
        default = default_processing_seconds(estimate) if self.default_processing else 0.0
        return max(self.stated_processing_seconds, default)
