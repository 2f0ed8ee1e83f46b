"""A folder of different one-page PDFs through the command line: its rate and memory, and those of running it again."""

import argparse
import asyncio
import contextlib
import json
import os
import subprocess
import time

import psutil
from fleet import COMMAND, Fleet, documents, running_fleet


async def extract(fleet: Fleet, count: int) -> dict[str, float]:
    environment, start, peak = os.environ | fleet.rig.environment, time.monotonic(), 0
    command = [*COMMAND, "extract", "in", "-o", "out"]
    with subprocess.Popen(command, cwd=fleet.rig.folder, env=environment, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            await asyncio.sleep(0.1)
    seconds = time.monotonic() - start
    assert process.returncode == 0
    assert len((fleet.rig.folder / "out/manifest.jsonl").read_text().splitlines()) == count
    return {"seconds": round(seconds, 1), "files_a_second": round(count / seconds, 1), "client_mb": peak // 10**6}


async def main(count: int) -> None:
    async with running_fleet(workers=1, children=psutil.cpu_count() or 1, bucket=False) as fleet:
        page = documents.pdf(1, lines=40)
        for number in range(count):
            path = fleet.rig.folder / f"in/{number // 100}/{number}.pdf"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(page + b"%% copy %d\n" % number)
        print(json.dumps({"files": count, "first": await extract(fleet, count), "again": await extract(fleet, count)}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    asyncio.run(main(parser.parse_args().files))
