"""Requests of which nothing may be kept. Each runs as a tenant of its own, whose part of the store is then removed."""

import asyncio
import time
from collections.abc import Collection

from ...contract.receipt.resumption import GRACE
from ...contract.request import identity
from ...contract.request.request import passing_tenants_of
from ...store.tenant import Store
from ..client import Client


async def discard(client: Client) -> None:
    """A job that is still open is cancelled, since nobody can come back for it."""
    for job in await _open_jobs(client):
        await (await client.job(job)).cancel()
    await asyncio.to_thread(_wipe, client.store)


async def sweep(owner: Client, awaited: Collection[str | None]) -> None:
    """What a caller never came back for, or a service that died left behind."""
    blobs = owner.store.blobs
    for tenant in await asyncio.to_thread(blobs.names, ""):
        if tenant.startswith(passing_tenants_of(owner.tenant)) and tenant not in awaited:
            client = owner.confined(tenant)
            if not await _open_jobs(client) and await asyncio.to_thread(_is_stale, client.store):
                await asyncio.to_thread(_wipe, client.store)


async def _open_jobs(client: Client) -> list[str]:
    jobs = filter(identity.is_job_id, await asyncio.to_thread(client.store.jobs))
    return [job for job in jobs if await client.connection.is_open(job)]


def _is_stale(store: Store) -> bool:
    return all(time.time() - blob.modified > GRACE.total_seconds() for blob in store.blobs.walk(store.tenant))


def _wipe(store: Store) -> None:
    for digest in [digest for area, digest, _ in store.prunable() if area == "sources"]:
        store.sources.erase(digest)
    for blob in [*store.blobs.walk(store.tenant)]:
        store.blobs.delete(blob.key)
