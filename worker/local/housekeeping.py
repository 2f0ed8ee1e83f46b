"""The local worker's chores: keep the stack's disk use within its bound, and the stack up while it has work."""

import asyncio
import contextlib
import logging
import shutil
import time
from datetime import timedelta
from pathlib import Path

from google.protobuf.duration_pb2 import Duration
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from ...contract import names
from ...contract.errors import NewerRelease
from ...store.blobs import Blobs
from ...store.prune import Stock, prune_links
from ...store.pruning import to_remove
from ...store.tenant import Store
from ...telemetry.logs import event, place_of
from .config import StackConfig
from .home import Home

_DAY = 24 * 3600
_PARTIAL_TEXT_SECONDS = 30 * _DAY
# Pruning to a little under the bound spares a full stock-taking at every later look.
_LOW_WATER = 0.9
_TRIM_SECONDS, _IDLE_CHECK_SECONDS = 60, 5


async def set_retention(client: Client, config: StackConfig) -> None:
    retention = NamespaceConfig(workflow_execution_retention_ttl=Duration(seconds=int(config.retention_hours * 3600)))
    request = UpdateNamespaceRequest(namespace=client.namespace, config=retention)
    await client.workflow_service.update_namespace(request, retry=True)


async def keep_awake(client: Client, home: Home, config: StackConfig) -> None:
    """A server that does not answer may have open jobs too."""
    while True:
        busy = True
        with contextlib.suppress(RPCError):
            busy = (await client.count_workflows(names.OPEN_JOBS, rpc_timeout=timedelta(seconds=5))).count > 0
        if busy:
            with contextlib.suppress(OSError):
                home.last_use.touch()
        await asyncio.sleep(min(_IDLE_CHECK_SECONDS, config.idle_minutes * 60 / 4))


async def keep_house(client: Client, blobs: Blobs, home: Home, config: StackConfig) -> None:
    while True:
        try:
            await asyncio.to_thread(_sweep, home.partial_texts, "job-*", _PARTIAL_TEXT_SECONDS)
            await asyncio.to_thread(_sweep, home.batches, "batch-*", _PARTIAL_TEXT_SECONDS)
            # A bucket is shared with others, and is not the local stack's to prune.
            if "://" not in home.store:
                await asyncio.to_thread(blobs.clear_scratch)
                await _bound(client, blobs, config.store_gigabytes)
        except (OSError, RPCError, NewerRelease) as error:
            event("prune.failed", logging.WARNING, error=place_of(error))
        await asyncio.sleep(config.prune_minutes * 60)


async def trim_histories(client: Client, kept: int | None) -> None:
    """Temporal's database would otherwise grow with an archive. A run's receipt stays in the store."""
    while kept:
        await asyncio.sleep(_TRIM_SECONDS)
        with contextlib.suppress(RPCError):
            if (await client.count_workflows(names.CLOSED_WORK)).count > kept / _LOW_WATER:
                closed = [
                    WorkflowExecution(workflow_id=run.id, run_id=run.run_id)
                    async for run in client.list_workflows(names.CLOSED_WORK)
                ]
                # The list starts with those that closed last.
                for run in closed[kept:]:
                    with contextlib.suppress(RPCError):
                        await client.workflow_service.delete_workflow_execution(
                            DeleteWorkflowExecutionRequest(namespace=client.namespace, workflow_execution=run)
                        )


async def _bound(client: Client, blobs: Blobs, gigabytes: float | None) -> None:
    def size() -> int:
        return sum(blob.size for tenant in blobs.names("") for *_, blob in Store(blobs, tenant).prunable())

    if gigabytes is None or await asyncio.to_thread(size) <= gigabytes * 1e9:
        return
    stocks = await asyncio.to_thread(lambda: [Stock(Store(blobs, tenant)) for tenant in blobs.names("")])
    jobs = [execution.id async for execution in client.list_workflows(names.OPEN_WORK)]

    def prune() -> int:
        busy = {source for stock in stocks for source in stock.store.sources_of(jobs)}
        owners = {holding: stock for stock in stocks for holding in stock.holdings()}
        chosen = to_remove(owners, busy, time.time(), older_than=None, max_bytes=int(gigabytes * 1e9 * _LOW_WATER))
        freed = sum(owners[holding].remove([holding]).total() for holding in chosen)
        for stock in stocks:
            prune_links(stock.store, time.time())
        return freed

    event("store.pruned", bytes=await asyncio.to_thread(prune))


def _sweep(folder: Path, pattern: str, older_than: float) -> None:
    for path in folder.glob(pattern):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > older_than:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
