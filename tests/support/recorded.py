"""Play a worker over raw gRPC, to bring a real run to the history that other code would have left."""

import uuid

from temporalio.api.command.v1 import Command
from temporalio.api.enums.v1 import CommandType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice import v1 as service

from unabridged.contract import names

_COMMANDS = {
    "activity_task_scheduled": "schedule_activity_task",
    "workflow_properties_modified": "modify_workflow_properties",
}


class StandIn:
    def __init__(self, temporal):
        self._service, self._namespace = temporal.workflow_service, temporal.namespace

    async def workflow_task(self, commands, **completion):
        poll = service.PollWorkflowTaskQueueRequest(
            namespace=self._namespace, task_queue=TaskQueue(name=names.CONTROL_QUEUE)
        )
        task = await self._service.poll_workflow_task_queue(poll)
        await self._service.respond_workflow_task_completed(
            service.RespondWorkflowTaskCompletedRequest(
                namespace=self._namespace, task_token=task.task_token, commands=commands, **completion
            )
        )

    async def activity(self, queue, result, activity_id="1"):
        """Any task ahead of that one is taken and dropped, as by a worker that dies."""
        poll = service.PollActivityTaskQueueRequest(namespace=self._namespace, task_queue=TaskQueue(name=queue))
        while (task := await self._service.poll_activity_task_queue(poll)).activity_id != activity_id:
            assert task.task_token, "the activity was never scheduled"
        await self._service.respond_activity_task_completed(
            service.RespondActivityTaskCompletedRequest(
                namespace=self._namespace, task_token=task.task_token, result=result
            )
        )

    async def repeat(self, job, events):
        """Start the job as the first two events did, and answer each task as the others record."""
        started = events[0].workflow_execution_started_event_attributes
        signal = events[1].workflow_execution_signaled_event_attributes
        await self._service.signal_with_start_workflow_execution(
            service.SignalWithStartWorkflowExecutionRequest(
                namespace=self._namespace,
                workflow_id=job,
                request_id=uuid.uuid4().hex,
                workflow_type=started.workflow_type,
                task_queue=started.task_queue,
                input=started.input,
                signal_name=signal.signal_name,
                signal_input=signal.input,
            )
        )
        for event in events:
            if event.HasField("workflow_task_completed_event_attributes"):
                metadata = event.workflow_task_completed_event_attributes.sdk_metadata
                await self.workflow_task(list(_commands_of(event.event_id, events)), sdk_metadata=metadata)
            elif event.HasField("activity_task_completed_event_attributes"):
                completed = event.activity_task_completed_event_attributes
                scheduled = events[completed.scheduled_event_id - 1].activity_task_scheduled_event_attributes
                await self.activity(scheduled.task_queue.name, completed.result, scheduled.activity_id)


def command(kind, **attributes):
    number = CommandType.Value(f"COMMAND_TYPE_{kind.upper()}")
    return Command(command_type=number, **{f"{kind}_command_attributes": attributes})


def _commands_of(task, events):
    for event in events:
        name = event.WhichOneof("attributes")
        recorded, kind = getattr(event, name), _COMMANDS.get(name.removesuffix("_event_attributes"))
        if kind and recorded.workflow_task_completed_event_id == task:
            known = Command.DESCRIPTOR.fields_by_name[f"{kind}_command_attributes"].message_type.fields_by_name
            given = command(
                kind, **{field.name: value for field, value in recorded.ListFields() if field.name in known}
            )
            given.user_metadata.CopyFrom(event.user_metadata)
            yield given
