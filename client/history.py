"""A job's tasks and their times, read from its histories."""

from datetime import UTC

from temporalio.client import Client as Temporal
from temporalio.client import WorkflowHistory

from ..contract import names
from ..contract.receipt.explain import TaskTimes
from .connection import UNREACHABLE

_IN_CHILDREN = (names.INSPECT, names.CONVERT, names.ASSEMBLE, names.UNPACK)


async def tasks_of(temporal: Temporal, job: str, run: str | None) -> list[TaskTimes]:
    """Back through each run that this one continues, as far as Temporal still has them."""
    tasks: list[TaskTimes] = []
    while run:
        try:
            history = await temporal.get_workflow_handle(job, run_id=run).fetch_history()
        except UNREACHABLE:
            break
        tasks[:0] = await _tasks_in(temporal, history)
        started = history.events[0].workflow_execution_started_event_attributes
        # Payloads are read as plain JSON, since a newer release may have written them.
        (start,) = await temporal.data_converter.decode(started.input.payloads)
        run = started.continued_execution_run_id if start.get("carried") else None
    return tasks


async def _tasks_in(temporal: Temporal, history: WorkflowHistory) -> list[TaskTimes]:
    tasks: dict[int, TaskTimes] = {}
    for event in history.events:
        kind, when = event.WhichOneof("attributes") or "", event.event_time.ToDatetime(UTC)
        if not kind.startswith("activity_task_"):
            continue
        step, details = kind.removeprefix("activity_task_").removesuffix("_event_attributes"), getattr(event, kind)
        if step == "scheduled":
            if details.activity_type.name in _IN_CHILDREN:
                name, summary = details.activity_type.name, event.user_metadata.summary
                (label,) = await temporal.data_converter.decode([summary], [str]) if summary.data else [name]
                label = f"{name} {label}" if name == names.INSPECT != label else label
                tasks[event.event_id] = TaskTimes(label=label, scheduled=when)
        elif (task := tasks.get(details.scheduled_event_id)) and step != "cancel_requested":
            if step == "started":
                task = task.but(claimed=when)
            elif step == "completed":
                (outcome,) = await temporal.data_converter.decode(details.result.payloads)
                task = task.but(ended=when, ending=outcome["ending"])
            else:
                unclaimed = "queue" if step == "timed_out" else "cancelled"
                task = task.but(ended=when, ending="lost" if task.claimed else unclaimed)
            tasks[details.scheduled_event_id] = task
    return list(tasks.values())
