"""The local stack's background process. It keeps the server and the worker alive, and ends them when it is idle.

It does without Temporal's SDK, which would double its memory.
"""

import contextlib
import logging
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from filelock import Timeout

from ...activities.guard import Guard
from ...contract.errors import StackError
from ...contract.models import FOLDER_VARIABLE
from ...telemetry.logs import event, log_to_stderr
from .config import StackConfig
from .database import fault_of
from .home import Home, StackRecord, build_id, vision_id
from .server import free_ports, start_server

_LOOK_SECONDS = 0.1
_RESTART_PAUSE_SECONDS = 1.0
_STOP_SECONDS = _USUAL_START_SECONDS = 10.0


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
        self._stopping = False
        self._changing = home.changing_lock()
        self._last_use, self._idle_looks = 0.0, 0

    def run(self) -> None:
        signal.signal(signal.SIGTERM, self._stop)
        self._home.save(self._record)
        with contextlib.ExitStack() as stack:
            try:
                kept = self._start(stack)
            except StackError as error:
                self._home.save(self._record.but(error=fault_of(self._home.database) or str(error)))
                return
            self._home.save(self._record.but(ready=True))
            while not self._stopping and self._home.path.exists() and not self._is_idle():
                for process in kept:
                    process.revive()
                with contextlib.suppress(OSError):
                    if not self._home.record_file.exists():
                        self._home.save(self._record.but(ready=True))
                time.sleep(_LOOK_SECONDS)

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _start(self, stack: contextlib.ExitStack) -> list[_Kept]:
        if self._taken:
            raise StackError(f"Port {self._taken[0]}, which temporal-dev.yaml names, is in use.")
        record, home = self._record, self._home
        server = _Kept("server", lambda: start_server(self._config, home.database, record.port, record.ui_port))
        stack.callback(server.stop)
        home.worker_started.unlink(missing_ok=True)
        command = [sys.executable, "-P", "-m", f"{__package__}.local_worker", record.address, home.path, record.store]
        worker = _Kept("worker", lambda: subprocess.Popen(command, process_group=0))
        stack.callback(worker.stop)
        doubt_at = time.monotonic() + _USUAL_START_SECONDS
        while not home.worker_started.exists():
            # The server starts on some damaged databases, and then fails each call.
            if time.monotonic() > doubt_at:
                doubt_at = math.inf
                if fault := fault_of(home.database):
                    raise StackError(fault)
            if server.process.poll() is not None:
                raise StackError("Temporal's development server did not start.")
            if worker.process.poll() is not None or self._stopping:
                raise StackError("The worker did not start.")
            time.sleep(0.02)
        return [server, worker]

    def _is_idle(self) -> bool:
        """Commands renew the time of the last use, and so does the worker while a job is open.

        Looks are counted and not seconds, since the worker cannot renew it while the machine sleeps.
        """
        with contextlib.suppress(Timeout, FileNotFoundError):
            used = self._home.last_use.stat().st_mtime
            self._last_use, self._idle_looks = used, self._idle_looks + 1 if used == self._last_use else 0
            if self._idle_looks * _LOOK_SECONDS > self._config.idle_minutes * 60 and not self._home.pin.exists():
                # Held to the end, so that a command arriving now starts a new stack and does not join this one.
                self._changing.acquire(blocking=False)
                event("stack.idle")
                return True
        return False


def main(path: str, store: str) -> None:
    log_to_stderr()
    home = Home(Path(path), store)
    # A short wait, because a command may be probing the lock at this instant.
    with home.running_lock().acquire(timeout=2):
        _Supervisor(home).run()


if __name__ == "__main__":
    main(*sys.argv[1:3])
