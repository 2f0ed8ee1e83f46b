"""The local stack's background process. It keeps the server and the worker alive, and ends them when it is idle."""

import asyncio
import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from filelock import Timeout
from google.protobuf.duration_pb2 import Duration
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice.v1 import UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from ...activities.guard import Guard
from ...contract import names
from ...contract.errors import StackError
from ...contract.models import FOLDER_VARIABLE
from ...telemetry.logs import event, log_to_stderr
from .config import StackConfig
from .home import Home, StackRecord, build_id, vision_id
from .server import connect_when_up, free_ports, start_server

_LOOK_SECONDS = 0.1
_RESTART_PAUSE_SECONDS = 1.0
_IDLE_CHECK_SECONDS = 5.0
_STOP_SECONDS = 10.0


class _Kept:
    """A process that is started again when it dies, and that dies with the supervisor."""

    def __init__(self, name: str, start: Callable[[], "subprocess.Popen[bytes]"]) -> None:
        self._name, self._start = name, start
        self._launch()

    def _launch(self) -> None:
        self.process, self._started = self._start(), time.monotonic()
        self._guard = Guard(self.process.pid)

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() - self._started > _RESTART_PAUSE_SECONDS:
            event("stack.restarting", logging.WARNING, process=self._name, code=self.process.returncode)
            self._guard.close()
            self._launch()

    def stop(self) -> None:
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        self._guard.close()
        self.process.wait()


class _Supervisor:
    def __init__(self, home: Home) -> None:
        self._home, self._config = home, StackConfig.load(home)
        earlier = home.record()
        wanted = (self._config.port, self._config.ui_port)
        kept = (earlier.port, earlier.ui_port) if earlier else (None, None)
        port, ui_port = free_ports(*(asked or last for asked, last in zip(wanted, kept, strict=True)))
        models = os.environ.get(FOLDER_VARIABLE)
        self._record = StackRecord(
            pid=os.getpid(),
            port=port,
            ui_port=ui_port,
            build=build_id(),
            store=home.store,
            models=models,
            vision=vision_id(),
        )
        self._taken = [asked for asked, got in zip(wanted, (port, ui_port), strict=True) if asked not in (None, got)]
        self._stopping = asyncio.Event()
        self._changing = home.changing_lock()
        self._busy_at = time.time()

    async def run(self) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stopping.set)
        self._home.save(self._record)
        with contextlib.ExitStack() as stack:
            try:
                client, kept = await self._start(stack)
            except StackError as error:
                self._home.save(self._record.but(error=self._home.database_fault() or str(error)))
                return
            self._home.save(self._record.but(ready=True))
            idleness = asyncio.create_task(self._exit_when_idle(client))
            while not self._stopping.is_set() and self._home.path.exists():
                for process in kept:
                    process.revive()
                with contextlib.suppress(OSError):
                    if not self._home.record_file.exists():
                        self._home.save(self._record.but(ready=True))
                await asyncio.sleep(_LOOK_SECONDS)
            idleness.cancel()

    async def _start(self, stack: contextlib.ExitStack) -> tuple[Client, list[_Kept]]:
        if self._taken:
            raise StackError(f"Port {self._taken[0]}, which temporal-dev.yaml names, is in use.")
        record = self._record
        server = _Kept("server", lambda: start_server(self._config, self._home.database, record.port, record.ui_port))
        stack.callback(server.stop)
        started = self._home.worker_started
        started.unlink(missing_ok=True)
        command = [
            sys.executable,
            "-P",
            "-m",
            f"{__package__}.local_worker",
            record.address,
            self._home.path,
            record.store,
        ]
        worker = _Kept("worker", lambda: subprocess.Popen(command, process_group=0))
        stack.callback(worker.stop)
        client = await connect_when_up(server.process, record.address)
        retention = NamespaceConfig(
            workflow_execution_retention_ttl=Duration(seconds=int(self._config.retention_hours * 3600))
        )
        await client.workflow_service.update_namespace(
            UpdateNamespaceRequest(namespace=client.namespace, config=retention), retry=True
        )
        while not started.exists():
            if worker.process.poll() is not None or self._stopping.is_set():
                raise StackError("The worker did not start.")
            await asyncio.sleep(0.02)
        return client, [server, worker]

    async def _exit_when_idle(self, client: Client) -> None:
        idle_seconds = self._config.idle_minutes * 60
        while True:
            await asyncio.sleep(min(_IDLE_CHECK_SECONDS, idle_seconds / 3))
            with contextlib.suppress(RPCError, Timeout, FileNotFoundError):
                if (await client.count_workflows(names.OPEN_JOBS, rpc_timeout=timedelta(seconds=5))).count:
                    self._busy_at = time.time()
                if not self._home.pin.exists() and self._idle_for() > idle_seconds:
                    # Held to the end, so that a command arriving now starts a new stack and does not join this one.
                    self._changing.acquire(blocking=False)
                    event("stack.idle")
                    self._stopping.set()
                    return

    def _idle_for(self) -> float:
        return time.time() - max(self._busy_at, self._home.last_use.stat().st_mtime)


def main(path: str, store: str) -> None:
    log_to_stderr()
    home = Home(Path(path), store)
    # A short wait, because a command may be probing the lock at this instant.
    with home.running_lock().acquire(timeout=2):
        asyncio.run(_Supervisor(home).run())


if __name__ == "__main__":
    main(*sys.argv[1:3])
