"""What the routes share: a client for each tenant, and the ways in which a request waits."""

import asyncio
import contextlib
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Generator, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from ...contract.receipt.receipt import Receipt
from ...contract.request.request import passing_tenants_of
from ..client import Client
from ..continuation import Resume
from ..job import Job
from ..probe import a_worker_answers
from ..result import Result
from .failures import LEAST_DELAY_SECONDS, Failure

_Value = TypeVar("_Value")

SUBMITTING = Resume(attempts=0, outage_seconds=1)
WAITING = Resume(attempts=0, outage_seconds=20)
"""An HTTP caller does its own resuming, and is told of an outage sooner than the SDK's callers are."""

_STORE_SECONDS = 3.0


class Service:
    def __init__(
        self,
        client: Client,
        tenants: Iterable[str],
        *,
        private_urls: bool,
        max_requests: int,
        tokenizers: Sequence[str] = (),
    ) -> None:
        self.connection, self._store, self._max_requests = client.connection, client.store, max_requests
        self.clients = {tenant: client.confined(tenant, private_urls=private_urls) for tenant in tenants}
        self._private_urls, self.tokenizers = private_urls, tokenizers
        self._submitting: Counter[str] = Counter()
        self._asking: dict[Hashable, asyncio.Task[Any]] = {}

    @contextlib.contextmanager
    def place(self, client: Client) -> Generator[None]:
        """Counted by tenant, so that one cannot use up the disk and the sockets of the others."""
        if self._submitting[client.tenant] >= self._max_requests:
            message = f"You have {self._max_requests} submissions open, which is the limit. Wait for one to end."
            raise Failure(429, "too_many_requests", message, retry_after=LEAST_DELAY_SECONDS)
        self._submitting[client.tenant] += 1
        try:
            yield
        finally:
            self._submitting[client.tenant] -= 1

    def passing(self, client: Client, tenant: str | None = None) -> Client:
        """A client for one request of which nothing may be kept."""
        tenant = tenant or passing_tenants_of(client.tenant) + secrets.token_hex(12)
        return client.confined(tenant, private_urls=self._private_urls)

    async def receipt(self, client: Client, job_id: str) -> Receipt:
        async def ask() -> Receipt:
            return await (await client.job(job_id)).receipt()

        return await self._shared((client.tenant, job_id), ask)

    async def temporal_answers(self) -> bool:
        return await self._shared("temporal", self.connection.answers)

    async def a_worker_answers(self) -> bool:
        return await self._shared("worker", lambda: a_worker_answers(self.connection))

    async def store_answers(self) -> bool:
        try:
            async with asyncio.timeout(_STORE_SECONDS):
                await self._shared("store", lambda: asyncio.to_thread(self._store.blobs.names, self._store.tenant))
        except OSError:
            return False
        return True

    async def _shared(self, question: Hashable, ask: Callable[[], Coroutine[Any, Any, _Value]]) -> _Value:
        """Those who ask while the question is out get its answer. Nothing is kept after that."""
        if question not in self._asking:
            self._asking[question] = asyncio.create_task(ask())
            self._asking[question].add_done_callback(lambda _: self._asking.pop(question))
        return await asyncio.shield(self._asking[question])


def service_of(request: Request) -> Service:
    return request.app.state.service


def client_of(request: Request) -> Client:
    return service_of(request).clients[request.scope["tenant"]]


async def outcome(request: Request, job: Job, seconds: float | None) -> Result:
    request.scope["job"] = job.id
    return await while_connected(request, job.result(caller_budget=seconds, resume=WAITING))


async def while_connected(request: Request, work: Awaitable[_Value]) -> _Value:
    """A caller who leaves ends its download or its wait, and never the job. The body must have been read."""

    async def left() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.ensure_future(work), asyncio.create_task(left())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        raise ClientDisconnect
    finally:
        working.cancel()
        leaving.cancel()
