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
from ..contract.job.tasks import Ending, Outcome, Task, VisionQuestion
from ..contract.receipt.stop import Stop, StopReason, storage_stop
from .decisions.batches import fairness

_ONE_ATTEMPT = RetryPolicy(maximum_attempts=1)
_CONTROL_TIMEOUT = timedelta(seconds=30)
_CONTROL_RETRIES = RetryPolicy(
    initial_interval=timedelta(seconds=0.2), maximum_interval=timedelta(seconds=10), maximum_attempts=20
)
_LOCAL_TIMEOUT = timedelta(seconds=3)
_LONGEST_ANSWER, _LEAST_VISION_SILENCE_SECONDS = timedelta(hours=2), 8
_VISION_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=1), backoff_coefficient=3, maximum_attempts=5)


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


def send(job: JobState, name: str, task: Task, summary: str | None = None, *, heavy: bool, leases: int = 1) -> Sent:
    """There is no schedule-to-close timeout, since that would charge the queue's time to the lease."""
    setup, (key, weight) = job.ready, fairness(job)
    handle = workflow.start_activity(
        name,
        task,
        result_type=Outcome,
        task_queue=(names.conversion_queue if heavy else names.inspection_queue)(setup.fingerprint),
        schedule_to_start_timeout=timedelta(seconds=job.allowance.queue_seconds),
        start_to_close_timeout=timedelta(seconds=leases * task.lease_seconds + setup.pacing.staging_seconds),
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


def ask_here(name: str, argument: Any, result_type: type | None) -> "workflow.ActivityHandle[Any]":
    """A control activity within the workflow's own task: one event, for six. Queries wait for it, so it is brief."""
    return workflow.start_local_activity(
        name, argument, result_type=result_type, schedule_to_close_timeout=_LOCAL_TIMEOUT, retry_policy=_ONE_ATTEMPT
    )


def ask_vision(job: JobState, page: int) -> "workflow.ActivityHandle[str | None]":
    return workflow.start_activity(
        names.ASK_VISION,
        VisionQuestion(request=job.request, page=page),
        task_queue=names.VISION_QUEUE,
        schedule_to_start_timeout=timedelta(seconds=job.allowance.queue_seconds),
        start_to_close_timeout=_LONGEST_ANSWER,
        heartbeat_timeout=timedelta(seconds=max(job.ready.pacing.heartbeat_seconds, _LEAST_VISION_SILENCE_SECONDS)),
        retry_policy=_VISION_RETRIES,
        priority=Priority(fairness_key=job.request.tenant),
        summary=f"page {page}",
    )


def stop_for(error: ActivityError) -> Stop:
    return storage_stop(full=isinstance(error.cause, ApplicationError) and error.cause.type == StopReason.STORAGE_FULL)
