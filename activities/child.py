"""The worker's hold on its children, and on the template that they are forked from."""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Literal

import psutil

from ..contract.errors import StackError
from ..contract.models import VISION_KEY_VARIABLE
from ..contract.request.plan import Inventory
from .forking import REQUEST_BYTES
from .guard import Guard
from .wire import Message, Order, frame, read_message

ChildRole = Literal["inspect", "convert"]

# One child is one core. Left alone, these libraries start a spinning thread for each core of the machine.
_ONE_THREAD = dict.fromkeys(("OMP_THREAD_LIMIT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# Without these, glibc hands each page's large buffers back to the system and has them zeroed anew for the next.
_KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_NO_START = "A converter process ended as it started. Run `unabridged doctor`."
_CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)


@dataclass(frozen=True)
class ChildSettings:
    engine: str
    """The engine's class, as `module:name`."""
    memory_bytes: int


_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Template:
    """A process that has loaded the engine and read nothing. Children are forks of it, and share its memory."""

    def __init__(self, settings: ChildSettings) -> None:
        self.settings = settings
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    async def fork(self, role: ChildRole) -> Child:
        scratch = tempfile.mkdtemp(prefix="unabridged-")
        (channel, theirs), (report, reporting) = socket.socketpair(), socket.socketpair()
        with theirs, reporting, suppress(ConnectionError):
            request = json.dumps([role, scratch]).encode().ljust(REQUEST_BYTES)
            socket.send_fds(self._requests(), [request], [theirs.fileno(), reporting.fileno()])
        streams: list[_Streams] = []
        try:
            for each in (channel, report):
                streams += [await asyncio.open_unix_connection(sock=each, limit=1 << 20)]
            if pid := await streams[1][0].readline():
                return Child(int(pid), streams[0], streams[1], Guard(int(pid), scratch))
            raise StackError(_NO_START)
        except BaseException:
            for _, writer in streams:
                writer.close()
            for each in (channel, report)[len(streams) :]:
                each.close()
            shutil.rmtree(scratch, ignore_errors=True)
            raise

    def close(self) -> None:
        if self._running:
            (process, requests), self._running = self._running, None
            requests.close()
            process.kill()
            process.wait()

    def _requests(self) -> socket.socket:
        if self._running is None or self._running[0].poll() is not None:
            self.close()
            ours, theirs = socket.socketpair()
            inherited = {name: value for name, value in os.environ.items() if name != VISION_KEY_VARIABLE}
            with theirs:
                process = subprocess.Popen(
                    (sys.executable, "-P", "-m", f"{__package__}.child_main", self.settings.engine),
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    # A fixed hash seed keeps the order of a library's sets from shaping the text.
                    env=inherited | _ONE_THREAD | _KEPT_MEMORY | {"PYTHONHASHSEED": "0"},
                    process_group=0,
                )
            self._running = process, ours
        return self._running[1]


class Child:
    def __init__(self, pid: int, channel: _Streams, report: _Streams, guard: Guard) -> None:
        self._pid, (self._replies, self._orders), self._guard = pid, channel, guard
        self._exit = asyncio.create_task(self._exit_code(*report))
        self.inventory: Inventory | None = None
        self.used = False
        self.killed = False

    async def _exit_code(self, report: asyncio.StreamReader, writer: asyncio.StreamWriter) -> int:
        """From its template. If that has gone, nothing could tell how the child ends, so it is ended."""
        with closing(writer):
            if code := await report.readline():
                return int(code)
        self.kill()
        return -signal.SIGKILL

    async def warm_up(self) -> None:
        message, _ = await self.receive()
        if message.kind != "ready":
            raise StackError(_NO_START)
        self.inventory = message.inventory

    def send(self, order: Order) -> None:
        self.used = True
        self._orders.write(frame(order))

    async def receive(self) -> tuple[Message, bytes]:
        """A child's death is its last message."""
        try:
            return await read_message(self._replies)
        except (asyncio.IncompleteReadError, ConnectionError):
            code = await asyncio.shield(self._exit)
        if -code in _CRASH_SIGNALS:
            return Message(kind="crash", error=signal.Signals(-code).name), b""
        return Message(kind="machine" if code < 0 else "crash", error=f"exit {code}"), b""

    def memory(self) -> int:
        """Resident bytes, Tesseract's included."""
        total = 0
        # Asking each process for its group is one system call. Walking the tree would read a file for each.
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == self._pid:
                    total += psutil.Process(pid).memory_info().rss
            except (psutil.Error, ProcessLookupError, PermissionError):
                continue
        return total

    def kill(self) -> None:
        self.killed = True
        self._guard.kill()

    async def exited(self) -> None:
        await asyncio.shield(self._exit)

    async def close(self) -> None:
        """A worker that shuts down may cancel this while it waits."""
        self.kill()
        with closing(self._orders):
            await asyncio.to_thread(self._guard.close)
            await self._exit
