"""The same documents through each interface, from the caller's request to the Markdown in the caller's hands."""

import asyncio
import contextlib
import json
import subprocess
import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from runs import COMMAND, new_home, warm_up

from unabridged import Client

Convert = Callable[[Path], str]
Interface = Callable[[Sequence[Path]], contextlib.AbstractContextManager[Convert]]
"""It is given the files that it will be asked for."""

_WAIT_SECONDS = 60


@contextlib.contextmanager
def _command(_: Sequence[Path]) -> Generator[Convert]:
    yield lambda file: subprocess.run([*COMMAND, "extract", file], check=True, capture_output=True, text=True).stdout


@contextlib.contextmanager
def _sdk(_: Sequence[Path]) -> Generator[Convert]:
    with asyncio.Runner() as runner:
        client = runner.run(Client.connect())
        yield lambda file: runner.run(client.extract(file)).markdown


@contextlib.contextmanager
def _http(_: Sequence[Path]) -> Generator[Convert]:
    def convert(file: Path) -> str:
        sent = web.post("/v1/jobs", files={"file": (file.name, file.read_bytes())}, data={"wait": _WAIT_SECONDS})
        return web.get(f"{sent.raise_for_status().headers['Location']}/result").raise_for_status().text

    with _running("serve", "--port", "0") as server:
        address = server.stdout.readline().split()[-1]
        with httpx.Client(base_url=address, timeout=2 * _WAIT_SECONDS, trust_env=False) as web:
            web.get("/healthz").raise_for_status()
            yield convert


@contextlib.contextmanager
def _mcp(files: Sequence[Path]) -> Generator[Convert]:
    """By bare messages, since the library's client would be a large part of what is measured."""

    def send(**message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def ask(method: str, **parameters: Any) -> dict[str, Any]:
        send(id=method, method=method, params=parameters)
        return json.loads(server.stdout.readline())["result"]

    def convert(file: Path) -> str:
        answer = ask("tools/call", name="extract", arguments={"path": str(file), "wait": _WAIT_SECONDS})
        return "" if answer.get("isError") else answer["content"][0]["text"]

    with _running("mcp", *{file.parent for file in files}) as server:
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        send(method="notifications/initialized")
        yield convert


@contextlib.contextmanager
def _running(*arguments: str | Path) -> Generator[Any]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, *arguments], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


INTERFACES: dict[str, Interface] = {"the command": _command, "the SDK": _sdk, "HTTP": _http, "MCP": _mcp}


def seconds_through(interface: Interface, pages: Sequence[Path], manual: Path) -> dict[str, float]:
    """On a warm stack with an empty store. Each of `pages` is a different one-page file."""

    def each_alone(*files: Path) -> float:
        seconds = []
        for file in files:
            start = time.monotonic()
            assert convert(file)
            seconds.append(time.monotonic() - start)
        return median(seconds)

    with new_home() as home:
        warm_up(home)
        start = time.monotonic()
        with interface([*pages, manual]) as convert:
            return {
                "its start": time.monotonic() - start,
                "a page": each_alone(*pages),
                "that page, cached": each_alone(*pages),
                "a manual": each_alone(manual),
                "that manual, cached": each_alone(manual),
            }
