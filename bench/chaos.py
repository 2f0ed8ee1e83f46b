"""Convert mixed documents on MinIO and three workers while killing every part, and compare with an undisturbed run.

Documents are submitted alone and in batches, while a folder that keeps changing is synced. Prints a JSON report.
Exits 1 unless every document and every sync has the undisturbed bytes, and the cache holds nothing else.
"""

import argparse
import asyncio
import contextlib
import json
import logging
import random
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import psutil
from fleet import Fleet, documents, running_fleet
from lanes import in_lane

from unabridged import Client, Receipt, Result, UnabridgedError

WORKERS = 3
OPEN_JOBS = 8
MOST_RESUMES = 10
RESUMABLE = ("partial_resumable", "unknown")
# A real server allows 10 listings a second. The other limit is low enough for these few jobs to meet it.
RATE_LIMITS = {"frontend.namespaceRPS.visibility": 10, "frontend.namespaceRPS": 50}


def mixed_documents(count: int, chance: random.Random) -> list[bytes]:
    """One page, digital, long, scanned, mixed, damaged, picture and web page, each unlike the others."""

    def web_page(name: str, pages: int) -> bytes:
        rows = "".join(f"<tr><td>{name}</td><td>{number}</td></tr>" for number in range(20 * pages))
        return f"<html><body><h1>{name}</h1><table>{rows}</table></body></html>".encode()

    kinds = [
        lambda name, _: documents.pdf(1, title=name),
        lambda name, pages: documents.pdf(pages, title=name),
        lambda name, pages: documents.pdf(15 * pages, lines=30, title=name),
        lambda name, pages: documents.scan(1 + pages // 3, title=name),
        lambda name, pages: documents.pdf(pages + 1, scanned=[pages], title=name),
        lambda name, pages: documents.pdf(pages + 1, damaged=[pages], title=name),
        lambda name, pages: documents.picture(pages) + name.encode(),
        web_page,
    ]
    return [kinds[number % len(kinds)](f"document {number}", chance.randint(1, 8)) for number in range(count)]


def folder_states(count: int, chance: random.Random) -> list[dict[str, bytes]]:
    """What a folder holds before each sync. Between two, three files come, one changes, one moves and one goes."""
    states: list[dict[str, bytes]] = []
    for turn in range(count):
        files = dict(states[-1]) if states else {}
        if files:
            changed, moved, gone = chance.sample(sorted(files), 3)
            files[changed] = documents.pdf(1, title=f"change {turn}")
            files[f"moved/{turn}.pdf"] = files.pop(moved)
            del files[gone]
        for number in range(3 if files else 6):
            pages = chance.choice((1, 1, 2, 40))
            files[f"{turn}/{number}.pdf"] = documents.pdf(pages, title=f"file {turn} {number}")
        states.append(files)
    return states


class Saboteur:
    def __init__(self, fleet: Fleet, chance: random.Random) -> None:
        self._fleet, self._chance = fleet, chance
        self.done: Counter[str] = Counter()

    async def strike(self) -> None:
        """The kinds come in turn, so that a short run has each of them."""
        faults = [
            self.kill_child,
            self.kill_worker,
            self.restart_minio,
            self.drain_worker,
            self.restart_temporal,
            self.limit_rates,
        ]
        fault = faults[self.done.total() % len(faults)]
        await fault()
        # A worker that starts while the store is away exits, and a fleet's supervisor would start it again.
        for ended in [worker for worker in self._fleet.workers if worker.poll() is not None]:
            self._fleet.workers.remove(ended)
            self._fleet.add_worker(1)
        self.done[fault.__name__.replace("_", " ")] += 1

    async def kill_child(self) -> None:
        while True:
            with contextlib.suppress(psutil.Error, IndexError):
                workers = [psutil.Process(worker.pid) for worker in self._fleet.workers]
                converters = [child for worker in workers for child in in_lane(worker, "convert", "inspect")]
                busy = [
                    child
                    for child in converters
                    if any(each.status() == "running" for each in (child, *child.children()))
                ]
                return self._chance.choice(busy or converters).kill()
            await asyncio.sleep(0.1)

    async def kill_worker(self, *, gently: bool = False) -> None:
        worker = self._chance.choice(self._fleet.workers)
        worker.terminate() if gently else worker.kill()
        await asyncio.to_thread(worker.wait)
        self._fleet.workers.remove(worker)
        self._fleet.add_worker(1)

    async def drain_worker(self) -> None:
        await self.kill_worker(gently=True)

    async def restart_minio(self) -> None:
        assert self._fleet.minio
        self._fleet.minio.kill()
        await asyncio.sleep(self._chance.uniform(0, 2))
        await asyncio.to_thread(self._fleet.minio.start)

    async def restart_temporal(self, limits: dict[str, int] | None = None) -> None:
        self._fleet.server.kill()
        await asyncio.sleep(self._chance.uniform(0, 2))
        await self._fleet.server.start(limits or {})

    async def limit_rates(self) -> None:
        """They hold until the next restart, and so through the other faults."""
        await self.restart_temporal(RATE_LIMITS)


async def in_a_batch(client: Client, sources: list[bytes]) -> Result:
    """The first one's result. The others have callers of their own, whose jobs the batch may have to attach to."""
    with contextlib.suppress(UnabridgedError):
        return [result async for result in (await client.submit_batch(sources)).results()][0]  # noqa: RUF015
    return await client.extract(sources[0])


async def convert_all(
    client: Client, sources: list[bytes], saboteur: Saboteur | None, faults: int
) -> tuple[list[Result], int]:
    """Submissions are paced by the faults, so that each fault falls among open jobs."""
    turns, resumes, started = asyncio.Semaphore(OPEN_JOBS), 0, 0

    async def convert(index: int, source: bytes) -> Result:
        nonlocal resumes, started
        async with turns:
            while saboteur and index >= (saboteur.done.total() + 1) * len(sources) / faults:
                await asyncio.sleep(0.05)
            started += 1
            result = await (
                in_a_batch(client, sources[index : index + 3]) if index % 3 == 1 else client.extract(source)
            )
            for _ in range(MOST_RESUMES):
                if result.receipt.verdict not in RESUMABLE:
                    break
                resumes += 1
                result = await client.extract(source)
            return result

    async def sabotage(saboteur: Saboteur) -> None:
        for fault in range(faults):
            while started < min(len(sources), (fault + 0.5) * len(sources) / faults):
                await asyncio.sleep(0.05)
            await asyncio.sleep(0.4)
            await saboteur.strike()

    work = asyncio.gather(*(convert(index, source) for index, source in enumerate(sources)))
    if saboteur:
        await sabotage(saboteur)
    return await work, resumes


class Synced(NamedTuple):
    files: dict[str, object]
    """Each text's bytes, each receipt's verdict and result, and the manifest's verdict for each file that is there."""
    receipts: list[Receipt]
    tries: int


async def sync(client: Client, folder: Path, state: dict[str, bytes]) -> Synced:
    """One that does not end whole is run again, as its user would."""
    sources, out = folder / "in", folder / "out"
    for path in [path for path in sources.rglob("*.pdf") if str(path.relative_to(sources)) not in state]:
        path.unlink()
    for name, data in state.items():
        if not (path := sources / name).exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    tries = 0
    while (tries := tries + 1) <= MOST_RESUMES:
        with contextlib.suppress(UnabridgedError):
            if (await (await client.submit_batch(sources, output=out, delete=True)).wait()).complete:
                break
        await asyncio.sleep(1)
    return Synced(*outputs_in(out), tries)


def outputs_in(out: Path) -> tuple[dict[str, object], list[Receipt]]:
    files: dict[str, object] = {}
    receipts = []
    for path in (path for path in out.rglob("*") if path.is_file()):
        name = str(path.relative_to(out))
        if name.endswith(".receipt.json"):
            receipts.append(receipt := Receipt.model_validate_json(path.read_bytes()))
            files[name] = receipt.verdict, receipt.ids.result
        elif name == "manifest.jsonl":
            rows = map(json.loads, path.read_text().splitlines())
            files[name] = {row["path"]: row["verdict"] for row in rows if row["verdict"]}
        else:
            files[name] = path.read_bytes()
    return files, receipts


async def sync_all(
    client: Client, folder: Path, states: list[dict[str, bytes]], saboteur: Saboteur | None, faults: int
) -> list[Synced]:
    synced = []
    for turn, state in enumerate(states):
        while saboteur and saboteur.done.total() < turn * faults // len(states):
            await asyncio.sleep(0.05)
        synced.append(await sync(client, folder / client.tenant, state))
    return synced


def sync_differences(expected: Synced, found: Synced, state: dict[str, bytes]) -> dict[str, str]:
    pairs = {name: (expected.files.get(name), found.files.get(name)) for name in expected.files | found.files}
    pairs["receipts"] = len(state), len(found.receipts)
    return {name: f"{b!r:.300} in place of {a!r:.300}" for name, (a, b) in pairs.items() if a != b}


async def took_one_claim(client: Client, result: Result) -> bool:
    return len((await (await client.job(result.receipt.ids.job or "")).explain()).tasks) == 1


async def main(count: int, faults: int, syncs: int, seed: int) -> int:
    chance = random.Random(seed)
    sources, states = mixed_documents(count, chance), folder_states(syncs, chance)
    async with running_fleet(workers=WORKERS, children=1, bucket=True) as fleet:
        calm, stormy = [await fleet.rig.for_new_tenant(fleet.rig.folder) for _ in range(2)]
        (expected, _), expected_syncs = await asyncio.gather(
            convert_all(calm.client, sources, None, 0), sync_all(calm.client, calm.folder, states, None, 0)
        )
        short_jobs = sum([await took_one_claim(calm.client, result) for result in expected])
        saboteur, start = Saboteur(fleet, chance), time.monotonic()
        (found, resumes), found_syncs = await asyncio.gather(
            convert_all(stormy.client, sources, saboteur, faults),
            sync_all(stormy.client, stormy.folder, states, saboteur, faults),
        )
        seconds = time.monotonic() - start

        receipts = [result.receipt for result in expected] + [r for each in expected_syncs for r in each.receipts]
        allowed = {receipt.ids.source: receipt.ids.result for receipt in receipts if receipt.complete}
        entries = [stormy.store.cache.entry_at(blob.key) for blob in stormy.cache_entries()]
        cached = {(entry.source, entry.result.digest) if entry else None for entry in entries}
        wanted = {(source.split(":")[1].split(";")[0], digest) for source, digest in allowed.items()}
        sound = all(stormy.store.results.is_sound(digest) for _, digest in wanted)
    identical = sum(
        (a.receipt.verdict, a.partial_markdown) == (b.receipt.verdict, b.partial_markdown)
        for a, b in zip(expected, found, strict=True)
    )
    differences = [sync_differences(*each) for each in zip(expected_syncs, found_syncs, states, strict=True)]
    identical_syncs = differences.count({})
    report = {
        "documents": count,
        "short_jobs": short_jobs,
        "pages": sum(len(result.pages) for result in found),
        "verdicts": Counter(result.receipt.verdict for result in found),
        "faults": saboteur.done,
        "resumes": resumes,
        "identical": identical,
        "syncs": syncs,
        "syncs_run_again": sum(each.tries - 1 for each in found_syncs),
        "identical_syncs": identical_syncs,
        "sync_differences": {turn: each for turn, each in enumerate(differences) if each},
        "cache_entries": len(cached),
        "cache_is_exactly_the_complete_results": cached == wanted and sound,
        "seconds": round(seconds),
    }
    print(json.dumps(report, indent=2))
    return 0 if (identical, identical_syncs) == (count, syncs) and cached == wanted and sound else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in (("--documents", 200), ("--faults", 50), ("--syncs", 12), ("--seed", 1)):
        parser.add_argument(flag, type=int, default=default)
    arguments = parser.parse_args()
    logging.disable(logging.ERROR)
    raise SystemExit(asyncio.run(main(arguments.documents, arguments.faults, arguments.syncs, arguments.seed)))
