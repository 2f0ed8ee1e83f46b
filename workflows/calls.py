"""How each activity is scheduled: its queue, its clocks, and what each of Temporal's failures means."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError, TimeoutError, TimeoutType

from ..contract import names
from ..contract.errors import NewerRelease
from ..contract.job.state import JobState
from ..contract.job.tasks import Ending, Outcome, Task
from ..contract.receipt.stop import Stop, StopReason, storage_stop
from .decisions.batches import fairness

_ONE_ATTEMPT = RetryPolicy(maximum_attempts=1)
_CONTROL_TIMEOUT = timedelta(seconds=30)
_CONTROL_RETRIES = RetryPolicy(
    initial_interval=timedelta(seconds=0.2), maximum_interval=timedelta(seconds=10), maximum_attempts=20
)


@dataclass(frozen=True)
class Sent:
    """A task that is out."""

    handle: "workflow.ActivityHandle[Outcome]"
    job: JobState
    scheduled: datetime

    def outcome(self) -> Outcome:
        error = self.handle.exception() if not self.handle.cancelled() else CancelledError()
        if error is None:
            return self.handle.result()
        cause = error.cause if isinstance(error, ActivityError) else error
        if isinstance(cause, CancelledError):
            return Outcome(ending=Ending.CANCELLED)
        if isinstance(cause, TimeoutError):
            if cause.type is TimeoutType.SCHEDULE_TO_START:
                return Outcome(ending=Ending.QUEUE)
            # With no heartbeat, a frozen worker took the task and no child ever had it: nothing is charged.
            if cause.last_heartbeat_details:
                try:
                    return Outcome.model_validate(cause.last_heartbeat_details[0])
                except ValidationError:
                    raise NewerRelease("a task's heartbeat") from None
        return Outcome(ending=Ending.LOST)


def send(job: JobState, name: str, task: Task, summary: str, *, heavy: bool) -> Sent:
    """There is no schedule-to-close timeout, since that would charge the queue's time to the lease."""
    setup, (key, weight) = job.ready, fairness(job)
    handle = workflow.start_activity(
        name,
        task,
        result_type=Outcome,
        task_queue=(names.conversion_queue if heavy else names.inspection_queue)(setup.fingerprint),
        schedule_to_start_timeout=timedelta(seconds=job.allowance.queue_seconds),
        start_to_close_timeout=timedelta(seconds=task.lease_seconds + setup.pacing.staging_seconds),
        heartbeat_timeout=timedelta(seconds=setup.pacing.heartbeat_seconds),
        retry_policy=_ONE_ATTEMPT,
        cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        priority=Priority(fairness_key=key, fairness_weight=weight),
        summary=summary,
    )
    return Sent(handle, job, workflow.now())


def ask(name: str, argument: Any, result_type: type | None) -> "workflow.ActivityHandle[Any]":
    """A control activity. These are safe to repeat, so Temporal retries them."""
    return workflow.start_activity(
        name,
        argument,
        result_type=result_type,
        start_to_close_timeout=_CONTROL_TIMEOUT,
        retry_policy=_CONTROL_RETRIES,
    )


def stop_for(error: ActivityError) -> Stop:
    return storage_stop(full=isinstance(error.cause, ApplicationError) and error.cause.type == StopReason.STORAGE_FULL)
