"""The service on a free loopback port: in the test's own event loop, or as the real command."""

import asyncio
import contextlib
import os
import subprocess

import httpx
import uvicorn
from firecrawl import Firecrawl
from support.commands import COMMAND
from support.waiting import PATIENCE, eventually

from unabridged.client.http.app import application
from unabridged.client.http.connections import ImpatientProtocol
from unabridged.client.http.service import Service


class Served(httpx.AsyncClient):
    def __init__(self, url):
        super().__init__(base_url=url, timeout=PATIENCE, trust_env=False)
        self.url = url

    async def upload(self, data, name="report.pdf", headers=None, **fields):
        return await self.post("/v1/jobs", files={"file": (name, data)}, data=fields, headers=headers)

    async def scrape(self, url, **options):
        return await self.post("/v2/scrape", json={"url": url, **options})

    async def firecrawl(self, method, *arguments, **options):
        client = Firecrawl(api_key="fc-anything", api_url=self.url)
        return await asyncio.to_thread(getattr(client, method), *arguments, **options)


def error_of(response):
    assert response.json()["success"] is False, response.text
    return response.status_code, response.json()["code"]


@contextlib.asynccontextmanager
async def served(client, *, keys=None, private_urls=True, max_requests=8, idle=PATIENCE, tokenizers=()):
    tenants = keys.tenants if keys else [client.tenant]
    service = Service(client, tenants, private_urls=private_urls, max_requests=max_requests, tokenizers=tokenizers)
    app = application(service, keys, client.tenant)
    # By default uvicorn closes an idle connection at the very age up to which httpx uses it again.
    config = uvicorn.Config(
        app, port=0, log_config=None, access_log=False, ws="none", timeout_keep_alive=idle, http=ImpatientProtocol
    )
    server = uvicorn.Server(config)
    running = asyncio.create_task(server.serve())
    await eventually(lambda: server.started)
    try:
        async with Served(f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}") as http:
            yield http
    finally:
        server.should_exit = True
        await running


@contextlib.asynccontextmanager
async def serve_process(rig, *flags, **settings):
    """What it logs goes to `serve.log`."""
    command, environment = [*COMMAND, "serve", "--port", "0", *flags], os.environ | rig.environment | settings
    with (
        (rig.folder / "serve.log").open("ab") as log,
        subprocess.Popen(command, env=environment, cwd=rig.folder, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            announced = await asyncio.to_thread(process.stdout.readline)
            assert announced, (rig.folder / "serve.log").read_text()
            async with Served(announced.decode().split()[-1]) as http:
                http.process = process
                yield http
        finally:
            process.kill()
