"""One timed run, of ours or of a peer."""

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

import psutil
from meter import Cost, measure, wait_until_idle
from peers import WARM_UP

COMMAND = [sys.executable, "-P", "-c", "from unabridged.client.cli.main import main; raise SystemExit(main())"]


@contextlib.contextmanager
def new_home() -> Generator[Path]:
    """Nothing of an earlier run is left: no cache entry, checkpoint, learnt cost, open file or remembered glyph."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["UNABRIDGED_HOME"] = home
        try:
            yield Path(home)
        finally:
            subprocess.run([*COMMAND, "down"], check=True, capture_output=True)


def warm_up(home: Path) -> psutil.Process:
    """Start the stack, convert the example, and give the supervisor once its children have all started."""
    subprocess.run([*COMMAND, "extract", WARM_UP], check=True, capture_output=True)
    stack = psutil.Process(json.loads((home / "stack.json").read_text())["pid"])
    wait_until_idle(stack)
    return stack


def ours(source: Path, out: Path, profile: str = "standard") -> Cost:
    """The whole command, from the start of Python to the written files."""
    with new_home() as home:
        command = [*COMMAND, "extract", source, "-o", out, "--profile", profile]
        cost, done = measure(command, os.environ, stack=warm_up(home))
    receipts = [json.loads(path.read_text()) for path in out.glob("*.receipt.json")]
    if not receipts or any(each["pages"]["done"] != each["pages"]["total"] for each in receipts):
        raise SystemExit(f"Not every page of {source} was read, so its time would mean nothing.\n{done.stderr}")
    return cost


def peer(name: str, source: Path, out: Path) -> Cost:
    cost, done = measure([sys.executable, Path(__file__).with_name("peers.py"), name, source, out], os.environ)
    if done.returncode:
        raise SystemExit(f"{name} failed on {source}.\n{done.stderr}")
    return replace(cost, **json.loads(done.stdout.splitlines()[-1]))


def first_result(page: Path) -> float:
    """The seconds that the command takes from a stopped stack."""
    with new_home():
        start = time.monotonic()
        subprocess.run([*COMMAND, "extract", page], check=True, capture_output=True)
        return time.monotonic() - start
