"""Status, cancel and a small job while every core converts, each beside its figure on idle workers."""

import asyncio
import contextlib
import io
import json
import statistics
import time
from collections.abc import Awaitable

import openpyxl
import psutil
from fleet import Fleet, documents, running_fleet
from lanes import in_lane

from unabridged import Job

ROUNDS = 5


async def timed(call: Awaitable[object]) -> float:
    start = time.perf_counter()
    await call
    return time.perf_counter() - start


def workbook(name: str) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(name)
    for row in range(50_000):
        sheet.append([f"entry {row}", *range(row, row + 9)])
    book.save(data := io.BytesIO())
    return data.getvalue()


async def converting(job: Job) -> None:
    while (now := (await job.receipt()).continuation).stage != "convert" or now.server_state != "running":
        await asyncio.sleep(0.05)


def busy_converters(fleet: Fleet) -> list[psutil.Process]:
    return in_lane(psutil.Process(fleet.workers[0].pid), "convert")


async def until_ended(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(0.005)


def spread(samples: list[float]) -> dict[str, int]:
    return {"median_ms": round(1000 * statistics.median(samples)), "max_ms": round(1000 * max(samples))}


async def main() -> None:
    cores = psutil.cpu_count() or 1
    books = [workbook(f"Ledger {number}") for number in range(cores)]
    names = (
        "status_idle",
        "status_office",
        "cores_free_after_cancel",
        "cancel_receipt",
        "one_page_idle",
        "one_page_behind_scan",
    )
    samples: dict[str, list[float]] = {name: [] for name in names}
    async with running_fleet(workers=1, children=cores, bucket=False) as fleet:
        client = fleet.rig.client
        for number in range(ROUNDS):
            await asyncio.sleep(3)
            samples["one_page_idle"].append(await timed(client.extract(documents.pdf(1, title=f"idle {number}"))))
            jobs = [await client.submit(book) for book in books]
            await asyncio.gather(*map(converting, jobs))
            samples["status_office"] += [await timed(jobs[0].receipt()) for _ in range(20)]

            # The same open job, with its converters frozen, is the idle figure's peer.
            for child in (children := busy_converters(fleet)):
                child.suspend()
            samples["status_idle"] += [await timed(jobs[0].receipt()) for _ in range(20)]
            for child in children:
                child.resume()
            freed, answered = await asyncio.gather(
                timed(until_ended(children)), timed(asyncio.gather(*(job.cancel() for job in jobs)))
            )
            samples["cores_free_after_cancel"].append(freed)
            samples["cancel_receipt"].append(answered)

        scan = await client.submit(documents.scan(300, lines=40))
        await converting(scan)
        for number in range(2 * ROUNDS):
            await asyncio.sleep(1.3)
            samples["one_page_behind_scan"].append(
                await timed(client.extract(documents.pdf(1, title=f"busy {number}")))
            )
        await scan.cancel()
        tasks = (await scan.explain()).tasks
        samples["scan_batch"] = [
            (t.ended - t.claimed).total_seconds() for t in tasks if "ocr" in t.label and t.ending == "done"
        ]
    print(json.dumps({name: spread(values) for name, values in samples.items()}, indent=2))


if __name__ == "__main__":
    asyncio.run(main())
