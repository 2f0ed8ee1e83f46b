"""Keeping the map from a scrape to its job: reading it, writing it, and clearing it."""

import asyncio
from datetime import UTC, datetime, timedelta

from ...contract.errors import JobNotFound
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.resumption import Resumption, resumption_key
from ..client import Client
from ..job import Job
from .failures import retry_delay
from .firecrawl_options import ScrapeOptions


class Scrape:
    """One scrape, through all the requests that it takes."""

    def __init__(self, client: Client, options: ScrapeOptions) -> None:
        self._client, self._options, self._map = client, options, client.store.resumptions
        self._key, self._earlier = "", None
        self.started, self.resumes = datetime.now(UTC), 0
        self.awaited = False
        """Its caller has been told to come back."""

    @property
    def tenant(self) -> str | None:
        """The passing one that has the earlier job."""
        return self._earlier and self._earlier.tenant

    async def earlier_job(self) -> Job | None:
        """The job that an earlier request of this scrape was told to come back for."""
        earlier = await asyncio.to_thread(self._read)
        max_age = None if self._options.max_age is None else self._options.max_age / 1000
        if earlier is None or not earlier.fresh_enough(max_age, self.started):
            return None
        if job := await _job_of(self._client, earlier):
            self._earlier, self.started, self.resumes = earlier, earlier.started, earlier.resumes + 1
        return job

    async def note(self, receipt: Receipt, now: datetime, tenant: str | None) -> None:
        """An outcome that is not complete is told once, so that the next request tries afresh."""
        if receipt.continuation.state == "processing_continues":
            expected = now + timedelta(seconds=retry_delay(receipt, now))
            entry = Resumption(job=receipt.ids.job or "", started=self.started, expected=expected, resumes=self.resumes)
            await asyncio.to_thread(self._map.put, self._key, entry.but(tenant=tenant))
            self.awaited = True
        elif self._earlier and receipt.complete and not tenant:
            await asyncio.to_thread(self._map.put, self._key, self._earlier.but(delivered=True))
        elif self._earlier and receipt.continuation.server_state == "closed":
            await asyncio.to_thread(self._map.delete, self._key)

    def _read(self) -> Resumption | None:
        options, tenant = self._options, self._client.tenant
        reading = f"{options.pdf.profile} {options.pdf.range} {options.max_age == 0}" + " unkept" * (
            options.store_in_cache is False
        )
        self._key = resumption_key(self._map.secret(), tenant, options.url, options.headers or {}, reading)
        return self._map.get(self._key)


async def sweep(client: Client) -> set[str | None]:
    """Remove the entries that no longer hold. Gives the passing tenants of the others."""
    entries, awaited = client.store.resumptions, set[str | None]()
    for key in await asyncio.to_thread(entries.names):
        entry = await asyncio.to_thread(entries.get, key)
        if entry is None or not (entry.awaited(datetime.now(UTC)) or await _job_of(client, entry)):
            await asyncio.to_thread(entries.delete, key)
        else:
            awaited.add(entry.tenant)
    return awaited


async def _job_of(client: Client, entry: Resumption) -> Job | None:
    try:
        job = await (client.confined(entry.tenant) if entry.tenant else client).job(entry.job)
    except JobNotFound:
        return None
    now = datetime.now(UTC)
    return job if entry.awaited(now) or entry.holds(await job.receipt(), now) else None
