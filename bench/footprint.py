"""What a page costs the shared parts: Temporal's events and CPU, and the store's calls and bytes."""

import asyncio
import json

import psutil
from fleet import Fleet, documents, running_fleet

WORKLOADS = {
    "one-page digital files": lambda: [documents.pdf(1, lines=40, title=str(n)) for n in range(60)],
    "20-page digital files": lambda: [documents.pdf(20, lines=40, title=str(n)) for n in range(20)],
    "a 1,000-page digital file": lambda: [documents.pdf(1000, lines=40)],
    "a 30-page scan": lambda: [documents.scan(30, lines=40)],
}


def readings(fleet: Fleet) -> dict[str, float]:
    assert fleet.minio
    worker = psutil.Process(fleet.workers[0].pid)
    return {
        "store_calls": sum(fleet.minio.requests().values()),
        "temporal_cpu_ms": 1000 * sum(psutil.Process(fleet.server.process.pid).cpu_times()[:2]),
        "minio_cpu_ms": 1000 * sum(psutil.Process(fleet.minio.process.pid).cpu_times()[:2]),
        "worker_cpu_ms": 1000 * sum(worker.cpu_times()[:2]),
        "children_cpu_ms": 1000 * sum(sum(child.cpu_times()[:4]) for child in worker.children(recursive=True)),
    }


async def measure(fleet: Fleet, sources: list[bytes]) -> dict[str, float]:
    rig, turns = await fleet.rig.for_new_tenant(fleet.rig.folder), asyncio.Semaphore(8)

    async def convert(source: bytes) -> tuple[str, int]:
        async with turns:
            result = await rig.client.extract(source)
        assert result.complete, result.receipt
        return result.receipt.ids.job, result.receipt.pages.total

    before = readings(fleet)
    jobs = dict(await asyncio.gather(*map(convert, sources)))
    used = {name: value - before[name] for name, value in readings(fleet).items()}
    used["temporal_events"] = sum([len(history.events) for job in jobs for history in await rig.histories(job)])
    made = [blob for blob in rig.store.blobs.walk(rig.store.tenant) if "/sources/" not in blob.key]
    used["stored_kb_less_sources"] = sum(blob.size for blob in made) / 1000
    return {name: round(value / sum(jobs.values()), 2) for name, value in used.items()}


async def main() -> None:
    async with running_fleet(workers=1, children=2, bucket=True) as fleet:
        print(json.dumps({name: await measure(fleet, draw()) for name, draw in WORKLOADS.items()}, indent=2))


if __name__ == "__main__":
    asyncio.run(main())
