"""A folder of one-page files through the command, beside an earlier checkout if one is named."""

import argparse
import asyncio
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Generator
from pathlib import Path

import psutil
import pymupdf
from temporalio.client import Client

PROGRAM = "import sys; from unabridged.client.cli.main import main; sys.exit(main())"
_ROLES = {"start-dev": "Temporal", "local_worker": "worker", "child_main": "children"}


def one_page(text: str) -> bytes:
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 100), f"Notice {text}\n\n" + "The ferry leaves the north quay at nine.\n" * 20)
        return pdf.tobytes()


def stack_of(home: Path) -> list[psutil.Process]:
    supervisor = psutil.Process(json.loads((home / "stack.json").read_text())["pid"])
    return [supervisor, *supervisor.children(recursive=True)]


def _cpu(home: Path) -> Counter[str]:
    seconds: Counter[str] = Counter({"machine": sum(psutil.cpu_times()[:3])})
    for process in stack_of(home):
        seconds[role_of(process)] += sum(process.cpu_times()[:2])
    return seconds


async def _events(home: Path, out: Path) -> int:
    client = await Client.connect(f"127.0.0.1:{json.loads((home / 'stack.json').read_text())['port']}")
    jobs = [json.loads(line)["job"] for line in (out / "manifest.jsonl").read_text().splitlines()]
    return max([len((await client.get_workflow_handle(job).fetch_history()).events) for job in jobs])


def role_of(process: psutil.Process) -> str:
    return next((role for word, role in _ROLES.items() if word in " ".join(process.cmdline())), "other")


@contextlib.contextmanager
def own_stack(folder: Path, checkout: Path | None) -> Generator[Callable[..., object]]:
    """Gives a way to run the command, of this checkout or another, with its home in the folder."""
    environment = os.environ | {"UNABRIDGED_HOME": str(folder / "home")}
    # An installed package has its bytecode, so a checkout is let to keep its own.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    (folder / "path").mkdir(parents=True)
    if checkout:
        (folder / "path/unabridged").symlink_to(checkout.resolve())
        environment["PYTHONPATH"] = str(folder / "path")

    def run(*arguments: object, check: bool = True) -> None:
        command = [sys.executable, "-P", "-c", PROGRAM, *map(str, arguments)]
        subprocess.run(command, env=environment, check=check, capture_output=True)

    try:
        yield run
    finally:
        run("down")


def measure(folder: Path, name: str, checkout: Path | None, count: int) -> float:
    home, out = folder / name / "home", folder / name / "out"
    with own_stack(folder / name, checkout) as run:
        run("extract", folder / "warm", "-o", folder / name / "warm")
        before, start = _cpu(home), time.monotonic()
        run("extract", folder / "in", "-o", out)
        wall, cpu = time.monotonic() - start, _cpu(home) - before
        shares = ", ".join(f"{role} {1000 * seconds / count:.0f}" for role, seconds in cpu.most_common())
        print(f"{name}: {wall:.1f} s, at most {asyncio.run(_events(home, out))} events. CPU ms a file: {shares}")
        return wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?", type=Path)
    parser.add_argument("--count", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, count in (("in", arguments.count), ("warm", 8)):
            Path(scratch, name).mkdir()
            for number in range(count):
                Path(scratch, name, f"{number:05}.pdf").write_bytes(one_page(f"{name} {number}"))
        ours = measure(Path(scratch), "now", None, arguments.count)
        if arguments.checkout:
            print(f"{measure(Path(scratch), 'earlier', arguments.checkout, arguments.count) / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
