"""The worker's hold on one child process."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import tempfile
from dataclasses import dataclass
from typing import Literal

import psutil

from ..contract.errors import StackError
from ..contract.models import VISION_KEY_VARIABLE
from ..contract.request.plan import Inventory
from .guard import Guard
from .wire import Message, Order, frame, read_message

ChildRole = Literal["inspect", "convert"]

# One child is one core. Left alone, these libraries start a spinning thread for each core of the machine.
_ONE_THREAD = dict.fromkeys(("OMP_THREAD_LIMIT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# Without these, glibc hands each page's large buffers back to the system and has them zeroed anew for the next.
_KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)


@dataclass(frozen=True)
class ChildSettings:
    engine: str
    """The engine's class, as `module:name`."""
    memory_bytes: int


class Child:
    def __init__(self, process: asyncio.subprocess.Process, guard: Guard) -> None:
        self._process, self._guard = process, guard
        self.inventory: Inventory | None = None
        self.used = False
        self.killed = False

    @classmethod
    async def spawn(cls, settings: ChildSettings, role: ChildRole) -> Child:
        scratch = tempfile.mkdtemp(prefix="unabridged-")
        inherited = {name: value for name, value in os.environ.items() if name != VISION_KEY_VARIABLE}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.child_main", settings.engine, role),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # A fixed hash seed keeps the order of a library's sets from shaping the text.
            env=inherited | _ONE_THREAD | _KEPT_MEMORY | {"TMPDIR": scratch, "PYTHONHASHSEED": "0"},
            process_group=0,
            limit=1 << 20,
        )
        return cls(process, Guard(process.pid, scratch))

    async def warm_up(self) -> None:
        message, _ = await self.receive()
        if message.kind != "ready":
            raise StackError("A converter process ended as it started. Run `unabridged doctor`.")
        self.inventory = message.inventory

    def send(self, order: Order) -> None:
        assert self._process.stdin
        self.used = True
        self._process.stdin.write(frame(order))

    async def receive(self) -> tuple[Message, bytes]:
        """A child's death is its last message."""
        assert self._process.stdout
        try:
            return await read_message(self._process.stdout)
        except asyncio.IncompleteReadError:
            code = await self._process.wait()
        if -code in _CRASH_SIGNALS:
            return Message(kind="crash", error=signal.Signals(-code).name), b""
        return Message(kind="machine" if code < 0 else "crash", error=f"exit {code}"), b""

    def memory(self) -> int:
        """Resident bytes, Tesseract's included."""
        total = 0
        # Asking each process for its group is one system call. Walking the tree would read a file for each.
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == self._process.pid:
                    total += psutil.Process(pid).memory_info().rss
            except (psutil.Error, ProcessLookupError, PermissionError):
                continue
        return total

    def kill(self) -> None:
        self.killed = True
        self._guard.kill()

    async def exited(self) -> None:
        await self._process.wait()

    async def close(self) -> None:
        self.kill()
        await asyncio.to_thread(self._guard.close)
        await self._process.wait()
