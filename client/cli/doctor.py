"""`doctor`: what a conversion needs, checked without installing anything or starting a process."""

import asyncio
import os
import shutil
import subprocess
import sys
import uuid
from argparse import Namespace
from collections.abc import Callable
from importlib.metadata import version

from ...contract.errors import StackError
from ...contract.receipt.verdict import ExitCode
from ...store.location import open_blobs
from ...worker import models, programs, resources
from ...worker.local import stack
from ...worker.local.config import StackConfig
from ...worker.local.database import fault_of
from ...worker.local.home import Home
from ...worker.settings import WorkerSettings
from ..connection import Connection, configured, dial
from ..options import tenant_name
from ..probe import NO_WORKER, a_worker_answers
from .terminal import emit_json, show

_LOW_DISK_BYTES = 200 * 1024**2


def doctor(arguments: Namespace) -> ExitCode:
    home = Home.from_environment()
    checks: dict[str, Callable[[], str]] = {
        "unabridged": lambda: f"{version('unabridged')} on Python {sys.version.split()[0]}",
        "engines": _engines,
        "temporal": lambda: _program("temporal"),
        "tesseract": lambda: _program("tesseract"),
        "languages": _languages,
        "models": lambda: _models(home),
        "pool": _pool,
        "settings": lambda: f"valid; an idle stack exits after {StackConfig.load(home).idle_minutes:g} min",
        "store": lambda: _store(home),
        "server": lambda: _server(home),
        "workers": lambda: _workers(home),
    }
    results = [(name, *_outcome(check)) for name, check in checks.items()]
    if arguments.json:
        emit_json([{"check": name, "ok": ok, "detail": detail} for name, ok, detail in results])
    else:
        show(*(f"{'ok  ' if ok else 'FAIL'}  {name:11} {detail}" for name, ok, detail in results))
    return ExitCode.COMPLETE if all(ok for _, ok, _ in results) else ExitCode.FAILED


def _outcome(check: Callable[[], str]) -> tuple[bool, str]:
    try:
        return True, check()
    except (StackError, OSError, subprocess.TimeoutExpired) as error:
        return False, getattr(error, "strerror", None) or str(error)


def _output(*command: str | os.PathLike[str]) -> list[str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120, check=False)
    lines = (done.stdout or done.stderr).strip().splitlines() or ["no output"]
    if done.returncode:
        raise StackError(f"{command[0]} fails: {(done.stderr.strip().splitlines() or lines)[-1]}")
    return lines


def _engines() -> str:
    _output(sys.executable, "-P", "-c", "from unabridged.convert.engine import Engine; Engine()")
    return ", ".join(f"{name} {version(name)}" for name in ("pymupdf", "pypdfium2", "firecrawl-anydoc"))


def _program(name: str) -> str:
    unfit = programs.objection(name)
    if path := programs.find(name):
        return f"{_output(path, '--version')[0]} ({path})" + (f"; ours is used, since {unfit}" if unfit else "")
    programs.check_install_allowed(name)
    return f"{unfit or 'not here yet'}; the first conversion installs ours from conda-forge"


def _languages() -> str:
    if (path := programs.find("tesseract")) is None:
        return "they come with tesseract"
    languages = _output(path, "--list-langs")[1:]
    if lacking := [name for name in ("eng", "osd") if name not in languages]:
        raise StackError(f"Tesseract has no {' or '.join(lacking)} data. Install it, or set TESSDATA_PREFIX.")
    return " ".join(languages) if len(languages) <= 12 else f"{len(languages)} installed"


def _models(home: Home) -> str:
    found = models.describe()
    if configured() is None and (record := stack.running(home)) and (other := stack.other_models(record)):
        return f"{found}. The local stack runs {other} until `unabridged down`"
    return found


def _pool() -> str:
    settings, memory = WorkerSettings.from_environment(), resources.usable_memory() / resources.GIB
    cap = settings.child_memory_bytes / resources.GIB
    machine = f"{resources.usable_cores()} cores and {memory:.1f} GiB usable"
    return f"{settings.children} converters of up to {cap:.1f} GiB each ({machine})"


def _store(home: Home) -> str:
    home.create()
    blobs, trial = open_blobs(home.store), f"{tenant_name()}/trial-{uuid.uuid4().hex}"
    conditional = [blobs.create(trial, b"trial") for _ in range(2)] == [True, False]
    blobs.delete(trial)
    if not conditional:
        raise StackError(f"{home.store} ignores If-None-Match, so the cache cannot be written safely.")
    if "://" in home.store:
        return f"{home.store} takes conditional writes"
    free = shutil.disk_usage(home.store).free
    if free < _LOW_DISK_BYTES:
        raise StackError(f"{home.store} has only {free / 1024**2:.0f} MiB free.")
    return f"{home.store}, {free / resources.GIB:.1f} GiB free"


def _server(home: Home) -> str:
    settings, record = configured(), None
    if settings is None:
        if (record := stack.running(home)) is None:
            if fault := fault_of(home.database):
                raise StackError(fault)
            return "the local stack is not running; the next command starts it"
        settings = {"target_host": record.address}

    async def answers() -> bool:
        return await Connection(await dial(settings)).answers()

    if not asyncio.run(answers()):
        raise StackError(
            f"Temporal does not answer at {settings['target_host']}." + (f" See {home.log}." if record else "")
        )
    return f"Temporal answers at {settings['target_host']}" + (f"; its UI is {record.ui}" if record else "")


def _workers(home: Home) -> str:
    settings, problem = configured(), NO_WORKER
    if settings is None:
        if (record := stack.running(home)) is None:
            return "the local stack brings its own"
        settings, problem = {"target_host": record.address}, f"The local stack's does not answer. See {home.log}."

    async def ask() -> None:
        connection = Connection(await dial(settings))
        if not await connection.answers():
            raise StackError("They cannot be asked while Temporal does not answer.")
        if not await a_worker_answers(connection):
            raise StackError(problem)

    asyncio.run(ask())
    return "at least one answers"
