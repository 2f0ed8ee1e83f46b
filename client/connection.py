"""The way to Temporal: a configured server, or the local stack, which is started again when it has gone."""

import asyncio
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client as Temporal
from temporalio.client import (
    WorkflowExecutionDescription,
    WorkflowExecutionStatus,
    WorkflowHandle,
    WorkflowQueryFailedError,
)
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from ..contract import names
from ..contract.errors import StackError, UsageError
from ..contract.models import VISION_URL_VARIABLE
from ..contract.request.profile import Profile
from ..telemetry.runtime import temporal_runtime
from .pulse import Pulse

if TYPE_CHECKING:
    from ..worker.local.home import Home

UNREACHABLE = (RPCError, RuntimeError)
"""A lazy connection that cannot be made raises the second."""

_Receipt = TypeVar("_Receipt")
_PROBE, _DESCRIBE = timedelta(seconds=2), timedelta(seconds=10)
_NOT_ALLOWED = "Temporal refuses access to the namespace {namespace}. Check TEMPORAL_API_KEY and the TLS settings."
_REFUSALS = {
    RPCStatusCode.NOT_FOUND: "Temporal has no namespace {namespace}. Create it, or correct TEMPORAL_NAMESPACE.",
    RPCStatusCode.PERMISSION_DENIED: _NOT_ALLOWED,
    RPCStatusCode.UNAUTHENTICATED: _NOT_ALLOWED,
}


async def receipt_by_query(
    handle: WorkflowHandle[None, _Receipt], kind: type[_Receipt], timeout: timedelta
) -> _Receipt:
    """A workflow refuses a query that has overtaken one of its tasks. The next query waits for that task."""
    try:
        return await handle.query(names.RECEIPT, result_type=kind, rpc_timeout=timeout)
    except WorkflowQueryFailedError:
        return await handle.query(names.RECEIPT, result_type=kind, rpc_timeout=timeout)


def configured(address: str | None = None) -> dict[str, Any] | None:
    """Temporal's standard settings, or None if they name no server."""
    try:
        settings: dict[str, Any] = dict(ClientConfig.load_client_connect_config())
    except RuntimeError as error:
        raise StackError(f"Temporal's settings cannot be read: {error}") from None
    settings["target_host"] = address or settings.get("target_host")
    return settings if settings["target_host"] else None


async def dial(settings: dict[str, Any], *, lazy: bool = True) -> Temporal:
    # The default identity would write this machine's name into every history.
    try:
        return await Temporal.connect(
            **settings,
            data_converter=pydantic_data_converter,
            identity="unabridged-client",
            lazy=lazy,
            runtime=temporal_runtime(),
        )
    except (RuntimeError, ValueError):
        if not lazy:
            raise
        raise StackError(
            "Temporal's settings are not valid. The address is a host and a port: localhost:7233."
        ) from None


class Connection:
    def __init__(self, temporal: Temporal, local: "Home | None" = None) -> None:
        self.temporal, self._local = temporal, local
        self.pulses = {queue: Pulse(lambda: self.temporal, queue) for queue in (names.CONTROL_QUEUE, names.BATCH_QUEUE)}

    @classmethod
    async def open(cls, address: str | None, namespace: str | None, home: "Home") -> "Connection":
        if settings := configured(address):
            return cls(await dial(settings | {"namespace": namespace} if namespace else settings))
        from ..worker.local import stack

        record = await asyncio.to_thread(stack.ensure, home)
        return cls(await dial({"target_host": record.address}), home)

    @property
    def address(self) -> str:
        return self.temporal.service_client.config.target_host

    @property
    def is_local(self) -> bool:
        return self._local is not None

    def lack_of_room(self) -> str | None:
        return self._local and self._local.lack_of_room()

    def require(self, profile: Profile) -> None:
        """A job would otherwise wait for room, or for a worker, that the local stack does not have."""
        if problem := self.lack_of_room():
            raise StackError(problem)
        if profile.vision and self._local and (record := self._local.record()) and not record.vision:
            raise UsageError(
                f"a vision model needs an endpoint: set {VISION_URL_VARIABLE}, as in http://localhost:8000/v1"
            )

    async def dial_now(self) -> Temporal:
        """A connection that is already made, as a worker needs."""
        settings = {"target_host": self.address} if self._local else configured(self.address) or {}
        return await dial(settings | {"namespace": self.temporal.namespace}, lazy=False)

    async def listed(self, query: str) -> list[str]:
        """The ids of these workflows. The list lags a little behind them."""
        try:
            return [execution.id async for execution in self.temporal.list_workflows(query)]
        except UNREACHABLE:
            raise StackError("Temporal does not answer. Run `unabridged doctor`.") from None

    async def is_open(self, workflow: str) -> bool:
        return await self.open_run(workflow) is not None

    async def open_run(self, workflow: str) -> WorkflowExecutionDescription | None:
        try:
            described = await self.temporal.get_workflow_handle(workflow).describe(rpc_timeout=_DESCRIBE)
        except RPCError as error:
            if error.status is RPCStatusCode.NOT_FOUND:
                return None
            raise
        return described if described.status is WorkflowExecutionStatus.RUNNING else None

    async def revive(self, *, even_if_stopped: bool = False) -> None:
        """A caller who is only waiting leaves a stack alone that `unabridged down` stopped."""
        home = self._local
        if home is None or not (even_if_stopped or (home.path.exists() and not home.stopped.exists())):
            return
        from ..worker.local import stack

        record = await asyncio.to_thread(stack.ensure, home, any_build=True)
        if record.address != self.address:
            self.temporal = await dial({"target_host": record.address})

    async def answers(self, within: float = 0.0) -> bool:
        """Raises `StackError` if it answers with a refusal, which no wait would change."""
        deadline, namespace = time.monotonic() + within, self.temporal.namespace
        while True:
            try:
                request = DescribeNamespaceRequest(namespace=namespace)
                await self.temporal.workflow_service.describe_namespace(request, timeout=_PROBE)
                return True
            except UNREACHABLE as error:
                if isinstance(error, RPCError) and error.status in _REFUSALS:
                    raise StackError(_REFUSALS[error.status].format(namespace=namespace)) from None
            if time.monotonic() >= deadline:
                return False
            await asyncio.sleep(0.5)
