"""Status and health over HTTP with 50 clients polling: on idle cores, and while every core converts."""

import asyncio
import contextlib
import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Generator

import httpx
import psutil
from fleet import COMMAND, Fleet, documents, running_fleet
from lanes import in_lane

CLIENTS = 50
JOBS = 5
INTERVAL_SECONDS = 0.5
PHASE_SECONDS = 7.0
ROUNDS = 2
TARGET_MS = 100
TARGET_MULTIPLE = 5


class Samples:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = {"status": [], "health": []}
        self.errors = 0
        self.busy: list[float] = []

    def figures(self, route: str) -> dict[str, float]:
        cuts = statistics.quantiles(self.seconds[route], n=100, method="inclusive")
        return {
            "requests": len(self.seconds[route]),
            "p50_ms": round(1000 * cuts[49], 1),
            "p99_ms": round(1000 * cuts[98], 1),
        }


async def poll(port: int, job: str, samples: Samples, phase: float) -> None:
    """On a bare socket, since an HTTP library's own work would be a large part of what is measured."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    first = time.perf_counter() + phase * INTERVAL_SECONDS
    for turn in range(int(PHASE_SECONDS / INTERVAL_SECONDS)):
        await asyncio.sleep(first + turn * INTERVAL_SECONDS - time.perf_counter())
        for route, path, sign in (("status", job, b'"processing_continues"'), ("health", "/healthz", b'"ok"')):
            start = time.perf_counter()
            writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            samples.seconds[route].append(time.perf_counter() - start)
            samples.errors += not (head.startswith(b"http/1.1 200") and sign in body)
    writer.close()


async def measure(port: int, jobs: list[str], samples: Samples) -> None:
    phases = random.Random(0)
    psutil.cpu_percent()
    polls = (poll(port, jobs[number % len(jobs)], samples, phases.random()) for number in range(CLIENTS))
    samples.errors += sum(ended is not None for ended in await asyncio.gather(*polls, return_exceptions=True))
    samples.busy.append(psutil.cpu_percent())


@contextlib.contextmanager
def converters_frozen(fleet: Fleet) -> Generator[None]:
    """The same open jobs on idle cores. A closed job would be no peer: it answers without a worker."""
    children = in_lane(psutil.Process(fleet.workers[0].pid), "convert")
    for child in children:
        child.suspend()
    try:
        yield
    finally:
        for child in children:
            child.resume()


async def open_jobs(url: str, pages: int) -> list[str]:
    async with httpx.AsyncClient(base_url=url, timeout=60, trust_env=False) as http:
        scan = documents.scan(pages, lines=40)
        # A comment after the file's end makes it another source, with no pages to share.
        posted = [await http.post("/v1/jobs", files={"file": scan + b"\n%%%d\n" % number}) for number in range(JOBS)]
        jobs = [response.raise_for_status().headers["Location"] for response in posted]
        async with asyncio.timeout(30):
            for job in jobs:
                while (await http.get(job)).json()["continuation"]["stage"] != "convert":
                    await asyncio.sleep(0.1)
    return jobs


async def main() -> None:
    cores, idle, loaded = psutil.cpu_count() or 1, Samples(), Samples()
    async with running_fleet(workers=1, children=cores, bucket=False) as fleet:
        command, environment = [*COMMAND, "serve", "--port", "0"], os.environ | fleet.rig.environment
        with (
            (fleet.rig.folder / "serve.log").open("wb") as log,
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as serve,
        ):
            try:
                url = serve.stdout.readline().split()[-1]
                jobs, port = await open_jobs(url, pages=25 * cores), httpx.URL(url).port
                for _ in range(ROUNDS):
                    await measure(port, jobs, loaded)
                    with converters_frozen(fleet):
                        # A Tesseract that is under way finishes its page.
                        await asyncio.sleep(2)
                        await measure(port, jobs, idle)
            finally:
                serve.kill()
    report: dict[str, object] = {"cores": cores, "clients": CLIENTS, "errors": idle.errors + loaded.errors}
    report["cpu_percent"] = {"idle": round(statistics.mean(idle.busy)), "loaded": round(statistics.mean(loaded.busy))}
    for route in ("status", "health"):
        calm, busy = idle.figures(route), loaded.figures(route)
        met = busy["p99_ms"] < TARGET_MS or busy["p99_ms"] <= TARGET_MULTIPLE * calm["p99_ms"]
        report[route] = {"idle": calm, "loaded": busy, "target_met": met and not report["errors"]}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    asyncio.run(main())
