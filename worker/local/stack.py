"""Start, find and stop the local stack, from any number of commands at once. Every call here blocks."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

import psutil

from ...contract.errors import StackError
from ...contract.models import FOLDER_VARIABLE
from .. import models, programs
from ..settings import WorkerSettings
from .home import Home, StackRecord, build_id, vision_id

_START_SECONDS = 180
_STOP_SECONDS = 30
_RECORD_SECONDS = 3
_LOG_BYTES = 5 * 1024**2
_SUPERVISOR = f"{__package__}.supervisor"
_MARK = "unabridged.worker.supervisor"
"""Every release knows a supervisor by this word in its command line, so that any one can replace another's stack."""
_PRIVATE = ("UNABRIDGED_PASSWORD", "UNABRIDGED_API_KEYS", "UNABRIDGED_WEBHOOK_SECRET")


def ensure(home: Home, *, pin: bool = False, any_build: bool = False) -> StackRecord:
    """The running stack. One is started if there is none, or if the one there has other code or another endpoint."""
    try:
        home.create()
        with home.changing_lock():
            home.last_use.touch()
            record = _running(home)
            if record and record.store != home.store:
                advice = "Run `unabridged down` first, or give this store a UNABRIDGED_HOME of its own."
                raise StackError(f"The local stack is running on another store, {record.store}. {advice}")
            if record is None or not (
                any_build or (record.build == build_id() and vision_id() in (None, record.vision))
            ):
                _stop(home)
                record = _start(home)
            elif not any_build and models.is_named() and (other := other_models(record)):
                advice = "Run `unabridged down` first, or give these models a UNABRIDGED_HOME of their own."
                raise StackError(f"The local stack is running {other}, unlike what {FOLDER_VARIABLE} names. {advice}")
            if pin:
                home.pin.touch()
            return record
    except OSError as error:
        advice = "Free some space there, or set UNABRIDGED_HOME to another folder."
        raise StackError(f"The local stack cannot use {home.path}: {error.strerror}. {advice}") from None


def other_models(record: StackRecord) -> str | None:
    """What the running stack has, such as "with the models in /x", if one that started now would differ."""
    if record.models == models.usable_folder():
        return None
    return f"with the models in {record.models}" if record.models else "without the second OCR engine"


def running(home: Home) -> StackRecord | None:
    if not home.path.exists():
        return None
    with home.changing_lock():
        return _running(home)


def _running(home: Home) -> StackRecord | None:
    """Only under the changing lock, since two probes at once would each take the other for the supervisor."""
    record = _record(home)
    return record if record and record.ready else None


def _record(home: Home) -> StackRecord | None:
    """That of the stack that runs. A supervisor writes its record again if it is lost."""
    if not home.is_running():
        return None
    _wait(lambda: home.record() is not None, _RECORD_SECONDS)
    return home.record()


def stop(home: Home) -> bool:
    """Say whether a stack was running. Its open jobs go on when it next starts."""
    if not home.path.exists():
        return False
    with home.changing_lock():
        home.pin.unlink(missing_ok=True)
        home.stopped.touch()
        return _stop(home)


def _stop(home: Home) -> bool:
    if (record := _record(home)) is None:
        return False
    for how in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(psutil.Error):
            if _MARK in (process := psutil.Process(record.pid)).cmdline():
                process.send_signal(how)
        if _wait(lambda: not home.is_running(), _STOP_SECONDS):
            return True
    raise StackError(f"The local stack (process {record.pid}) does not stop.")


def _start(home: Home) -> StackRecord:
    from .config import StackConfig  # A command that finds the stack running does not pay for YAML's parser.

    # Wrong settings are reported here, where someone is looking, and not in the log.
    StackConfig.load(home)
    WorkerSettings.from_environment()
    environment = {name: value for name, value in os.environ.items() if name not in _PRIVATE}
    environment["PATH"] = programs.search_path()
    models.hand_to(environment)
    home.stopped.unlink(missing_ok=True)
    if home.log.exists() and home.log.stat().st_size > _LOG_BYTES:
        home.log.replace(home.log.with_suffix(".log.1"))
    with home.log.open("ab") as log:
        supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", _SUPERVISOR, home.path, home.store, _MARK],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.path,
            env=environment,
            start_new_session=True,
        )
    # So that a long-lived program is not left with a zombie when the stack exits.
    threading.Thread(target=supervisor.wait, daemon=True).start()

    def ours() -> StackRecord | None:
        record = home.record()
        return record if record and record.pid == supervisor.pid else None

    _wait(lambda: supervisor.returncode is not None or bool((found := ours()) and found.ready), _START_SECONDS)
    if (record := ours()) and record.ready:
        return record
    supervisor.terminate()
    raise StackError(
        home.lack_of_room() or f"{(record and record.error) or 'The local stack did not start.'} See {home.log}."
    )


def _wait(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
