"""The tests' state machine of an archive, for many steps. It ends with an error at the first thing lost or stale."""

import argparse
import asyncio
import os
import pkgutil
import sys
import tempfile
import time
from pathlib import Path


async def run(seed: int, steps: int) -> None:
    server, machine = map(pkgutil.resolve_name, ("support.rig:Server", "support.sync_machine:SyncMachine"))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UNABRIDGED_HOME"] = str(Path(scratch, "home"))
        async with server.running(Path(scratch)) as running:
            rig, start = await running.rig(Path(scratch)), time.monotonic()
            async with rig.worker():
                await (archive := machine(rig, seed)).run(steps)
    print(f"Nothing lost in {steps:,} steps and {time.monotonic() - start:.0f} s: {dict(archive.done.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--steps", type=int, default=2000)
    arguments = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    pkgutil.resolve_name("conftest:pytest_configure")()
    asyncio.run(run(arguments.seed, arguments.steps))


if __name__ == "__main__":
    main()
