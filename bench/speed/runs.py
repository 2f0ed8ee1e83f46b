"""One timed run, of ours or of a peer."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from statistics import median

import psutil
from meter import Cost, measure
from peers import WARM_UP

from unabridged import Client

_COMMAND = [sys.executable, "-P", "-c", "from unabridged.client.cli.main import main; raise SystemExit(main())"]


@contextlib.contextmanager
def _new_home() -> Generator[Path]:
    """Nothing of an earlier run is left: no cache entry, checkpoint, learnt cost, open file or remembered glyph."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["UNABRIDGED_HOME"] = home
        try:
            yield Path(home)
        finally:
            subprocess.run([*_COMMAND, "down"], check=True, capture_output=True)


def _warm_up(home: Path) -> psutil.Process:
    """Start the stack, convert the example, and give the supervisor once its children have all started."""
    subprocess.run([*_COMMAND, "extract", WARM_UP], check=True, capture_output=True)
    while psutil.cpu_percent(0.3) > 25:
        pass
    return psutil.Process(json.loads((home / "stack.json").read_text())["pid"])


def ours(source: Path, out: Path, profile: str = "standard") -> Cost:
    """The whole command, from the start of Python to the written files."""
    with _new_home() as home:
        command = [*_COMMAND, "extract", source, "-o", out, "--profile", profile]
        cost, done = measure(command, os.environ, stack=_warm_up(home))
    receipts = [json.loads(path.read_text()) for path in out.glob("*.receipt.json")]
    if not receipts or any(each["pages"]["done"] != each["pages"]["total"] for each in receipts):
        raise SystemExit(f"Not every page of {source} was read, so its time would mean nothing.\n{done.stderr}")
    return cost


def peer(name: str, source: Path, out: Path) -> Cost:
    cost, done = measure([sys.executable, Path(__file__).with_name("peers.py"), name, source, out], os.environ)
    if done.returncode:
        raise SystemExit(f"{name} failed on {source}.\n{done.stderr}")
    return replace(cost, **json.loads(done.stdout.splitlines()[-1]))


def latencies(pages: list[Path]) -> dict[str, float]:
    """In seconds. Each of `pages` is a different one-page file."""

    async def each_alone() -> float:
        client, seconds = await Client.connect(), []
        for page in pages[1:]:
            start = time.monotonic()
            assert (await client.extract(page)).markdown
            seconds.append(time.monotonic() - start)
        return median(seconds)

    with _new_home() as home:
        start = time.monotonic()
        subprocess.run([*_COMMAND, "extract", pages[0]], check=True, capture_output=True)
        cold = time.monotonic() - start
        _warm_up(home)
        return {
            "a one-page file from a stopped stack, by the command": cold,
            "a one-page file on a warm stack, through the SDK": asyncio.run(each_alone()),
            "a cache hit, through the SDK": asyncio.run(each_alone()),
        }
