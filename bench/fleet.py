"""What the benchmarks stand on: a real Temporal server, a real MinIO, and worker processes, all on loopback."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import documents
from support.commands import COMMAND
from support.minio import Minio
from support.rig import Rig, Server

from unabridged.worker import programs

__all__ = ["COMMAND", "Fleet", "documents", "running_fleet"]


@dataclass
class Fleet:
    server: Server
    minio: Minio | None
    rig: Rig
    workers: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def add_worker(self, children: int) -> None:
        environment = os.environ | self.rig.environment | {"UNABRIDGED_CHILDREN": str(children)}
        with (self.rig.folder / "workers.log").open("ab") as log:
            self.workers.append(subprocess.Popen([*COMMAND, "worker"], env=environment, stdout=log, stderr=log))


@contextlib.asynccontextmanager
async def running_fleet(*, workers: int, children: int, bucket: bool) -> AsyncGenerator[Fleet]:
    os.environ["PATH"] = programs.search_path(programs.PACKAGES | ({"minio": "minio-server 2025.*"} if bucket else {}))
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        server = await stack.enter_async_context(Server.running(folder, history_events=None))
        minio = stack.enter_context(Minio.running(folder)) if bucket else None
        if minio:
            os.environ.update(minio.environment, UNABRIDGED_CACHE=str(folder / "cache"))
        fleet = Fleet(server, minio, await server.rig(folder, f"s3://{minio.new_bucket()}" if minio else None))
        try:
            for _ in range(workers):
                fleet.add_worker(children)
            await fleet.rig.client.extract(documents.pdf(1, title="warm-up"))
            yield fleet
        finally:
            for worker in fleet.workers:
                worker.kill()
                worker.wait()
