"""200 HTTP callers offer four times the documents that the workers can take.

Prints a JSON report. Exits 1 if a worker was called missing, a job was lost, or a refusal gave no time to return.
"""

import argparse
import asyncio
import json
import os
import subprocess
import time
from collections import Counter

import httpx
import psutil
from fleet import COMMAND, documents, running_fleet

CALLERS, OVERLOAD = 200, 4
_CALM_CALLERS, _CALM_DOCUMENTS = 8, 80


class Callers:
    def __init__(self, url: str) -> None:
        self._url, self._pdf, self._sent = url, documents.pdf(5), 0
        self.answers: Counter[str] = Counter()
        self.accepted: list[str] = []
        self.untold = 0

    def session(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(base_url=self._url, timeout=600, trust_env=False, verify=False)

    async def submit(self, http: httpx.AsyncClient, wait: int) -> None:
        self._sent += 1
        # A comment after the file's end makes it another source, with no pages to share.
        file = self._pdf + b"\n%%%d\n" % self._sent
        answer = await http.post("/v1/jobs", files={"file": file}, data={"wait": str(wait)})
        self.answers[f"{answer.status_code} {answer.json().get('code', '')}".strip()] += 1
        self.untold += answer.status_code != httpx.codes.OK and "Retry-After" not in answer.headers
        self.accepted += [answer.headers["Location"]] if answer.is_success else []

    async def capacity(self) -> float:
        """Documents a second, with callers who each wait for their last."""

        async def caller() -> None:
            async with self.session() as http:
                for _ in range(_CALM_DOCUMENTS // _CALM_CALLERS):
                    await self.submit(http, 600)

        start = time.monotonic()
        await asyncio.gather(*(caller() for _ in range(_CALM_CALLERS)))
        self.answers.clear()
        self.accepted.clear()
        return _CALM_DOCUMENTS / (time.monotonic() - start)

    async def flood(self, rate: float, seconds: float) -> None:
        """Each caller submits at its own times, whatever became of its last."""

        async def caller(number: int) -> None:
            async with self.session() as http, asyncio.TaskGroup() as group:
                for turn in range(number, int(rate * seconds), CALLERS):
                    await asyncio.sleep(start + turn / rate - time.monotonic())
                    group.create_task(self.submit(http, 0))

        start = time.monotonic()
        await asyncio.gather(*map(caller, range(CALLERS)))

    async def complete(self) -> int:
        async with self.session() as http:
            texts = [await http.get(f"{job}/result?wait=600") for job in self.accepted]
        return sum(documents.marker(5) in text.text for text in texts if text.is_success)


async def main(seconds: float) -> int:
    async with running_fleet(workers=1, children=psutil.cpu_count() or 1, bucket=False) as fleet:
        command, environment = [*COMMAND, "serve", "--port", "0"], os.environ | fleet.rig.environment
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as serve:
            try:
                callers = Callers(serve.stdout.readline().decode().split()[-1])
                capacity = await callers.capacity()
                await callers.flood(OVERLOAD * capacity, seconds)
                complete = await callers.complete()
            finally:
                serve.kill()
    report = {
        "capacity_a_second": round(capacity, 1),
        "answers": callers.answers,
        "without_retry_after": callers.untold,
        "accepted": len(callers.accepted),
        "complete": complete,
    }
    print(json.dumps(report, indent=2))
    return int(bool(callers.answers["503 no_worker"] or callers.untold or complete < len(callers.accepted)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    raise SystemExit(asyncio.run(main(parser.parse_args().seconds)))
