"""A feeder's own record of its run, on disk, so that an archive of any size takes the same memory."""

import json
import mmap
import os
import re
import sqlite3
import threading
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...contract.model import Frozen
from ...contract.receipt.batch import BatchReceipt
from ...worker.local.home import Home
from ..outputs.manifest import ManifestRow, rows_in
from .listing import SourceItem

LEDGER_FORMAT = 2
"""A run whose ledger is of another format begins anew, from its outputs."""

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS earlier (path BLOB PRIMARY KEY, top BLOB, line TEXT);
    CREATE TABLE IF NOT EXISTS rows (path BLOB PRIMARY KEY, top BLOB, line TEXT, part TEXT);
    CREATE TABLE IF NOT EXISTS ended (turn INTEGER PRIMARY KEY, path BLOB, receipt TEXT);
    CREATE TABLE IF NOT EXISTS items (place INTEGER PRIMARY KEY, item TEXT);
    CREATE TABLE IF NOT EXISTS standing (one INTEGER PRIMARY KEY, standing TEXT);
    CREATE TABLE IF NOT EXISTS manifest (one INTEGER PRIMARY KEY, state TEXT);
    CREATE INDEX IF NOT EXISTS earlier_top ON earlier (top);
"""
_ROWS_AT_ONCE = 1000
_JOB = re.compile(rb"job-[0-9a-f]{24}")


class FeederStanding(Frozen):
    format: int = LEDGER_FORMAT
    receipt: BatchReceipt
    waiting: str | None = None
    """What keeps it from going on, for now."""


class Ledger:
    """The feeder's threads write it, and the commands that follow the batch read it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._turn = folder, threading.RLock()
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "opening.lock"):
            path = folder / f"ledger.{LEDGER_FORMAT}.db"
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            self._database.executescript(_SCHEMA)

    def feeder_lock(self) -> FileLock:
        return _feeder_lock(self._folder)

    def is_fed(self) -> bool:
        return is_fed(self._folder)

    @property
    def asked_again(self) -> Path:
        """While it exists, a command has come that the feeder's latest listing may be too old for."""
        return self._folder / "again"

    @property
    def closing(self) -> Path:
        """While it exists, the feeder takes no more such wishes."""
        return self._folder / "closing"

    def may_close(self) -> bool:
        """A command leaves its mark and then looks for ours, so one of us sees the other's."""
        self.closing.touch()
        if self.asked_again.exists():
            self.closing.unlink()
            return False
        return True

    @property
    def unreported(self) -> Path:
        """While it exists, no command has come back to say what the latest run changed."""
        return self._folder / "unreported"

    @contextmanager
    def together(self) -> Generator[None]:
        with self._turn, self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def standing(self) -> FeederStanding | None:
        return next(
            (FeederStanding.model_validate_json(row) for (row,) in self._run("SELECT standing FROM standing")), None
        )

    def stand(self, receipt: BatchReceipt, waiting: str | None = None) -> None:
        self._run(
            "REPLACE INTO standing VALUES (1, ?)", FeederStanding(receipt=receipt, waiting=waiting).model_dump_json()
        )

    def begin(self, earlier: Iterable[ManifestRow]) -> None:
        for table in ("earlier", "rows", "items", "standing", "ended"):
            self._run(f"DELETE FROM {table}")
        self._database.executemany("REPLACE INTO earlier VALUES (?, ?, ?)", map(_columns, earlier))

    def begin_again(self) -> None:
        for statement in ("DELETE FROM earlier", "INSERT INTO earlier SELECT path, top, line FROM rows"):
            self._run(statement)
        for table in ("rows", "items"):
            self._run(f"DELETE FROM {table}")

    def manifest_state(self) -> str | None:
        """As this run last left it."""
        return next((state for (state,) in self._run("SELECT state FROM manifest")), None)

    def note_manifest(self, state: str | None) -> None:
        self._run("REPLACE INTO manifest VALUES (1, ?)", state)

    def earlier(self, top: str) -> list[ManifestRow]:
        """The rows that a file and its members had."""
        return [*rows_in(line for (line,) in self._run("SELECT line FROM earlier WHERE top = ?", os.fsencode(top)))]

    def unlisted(self) -> Iterator[ManifestRow]:
        """The files that had a row, and have none yet."""
        return rows_in(self._paged("earlier", "path = top AND path NOT IN (SELECT path FROM rows)"))

    def has(self, path: str) -> bool:
        return bool(self._run("SELECT 1 FROM rows WHERE path = ? AND top = path", os.fsencode(path)))

    def knows(self, path: str) -> bool:
        statement = "SELECT 1 FROM earlier WHERE path = ?1 UNION ALL SELECT 1 FROM rows WHERE path = ?1"
        return bool(self._run(statement, os.fsencode(path)))

    def put(self, row: ManifestRow, *, own: bool = True) -> None:
        """A row that is not this run's `own` is only carried over to the next manifest."""
        self._run("REPLACE INTO rows VALUES (?, ?, ?, ?)", *_columns(row), "own" if own else "carried")

    def drop(self, path: str) -> None:
        self._run("DELETE FROM rows WHERE path = ?", os.fsencode(path))

    def leave(self, row: ManifestRow) -> None:
        """Its source has gone. Nothing is done about that until all such rows are known."""
        self._run("INSERT OR IGNORE INTO rows VALUES (?, ?, ?, 'leaving')", *_columns(row))

    def leaving(self) -> Iterator[ManifestRow]:
        return rows_in(self._paged("rows", "part = 'leaving'"))

    def end(self, path: str, receipt: str | None) -> None:
        """`receipt` is for one that left none among the outputs."""
        self._run("INSERT INTO ended VALUES (NULL, ?, ?)", os.fsencode(path), receipt)

    def ended_since(self, turn: int) -> list[tuple[int, str, str | None]]:
        statement = "SELECT * FROM ended WHERE turn > ? ORDER BY turn LIMIT ?"
        return [(at, os.fsdecode(path), own) for at, path, own in self._run(statement, turn, _ROWS_AT_ONCE)]

    def lines(self) -> Iterator[str]:
        return self._paged("rows", "1")

    def own_rows(self) -> Iterator[ManifestRow]:
        return rows_in(self._paged("rows", "part = 'own'"))

    def add_item(self, place: int, item: SourceItem) -> None:
        self._run("INSERT INTO items VALUES (?, ?)", place, json.dumps(vars(item)))

    def items(self, start: int, count: int = 1) -> list[SourceItem]:
        found = self._run("SELECT item FROM items WHERE place >= ? ORDER BY place LIMIT ?", start, count)
        return [SourceItem(**json.loads(item)) for (item,) in found]

    def forget_list(self) -> None:
        """It may hold signed URLs."""
        self._run("PRAGMA secure_delete = ON")
        for table in ("items", "earlier"):
            self._run(f"DELETE FROM {table}")

    def close(self) -> None:
        self._database.close()

    def _paged(self, table: str, condition: str) -> Iterator[str]:
        last, statement = b"", f"SELECT path, line FROM {table} WHERE path > ? AND {condition} ORDER BY path LIMIT ?"
        while found := self._run(statement, last, _ROWS_AT_ONCE):
            yield from (line for _, line in found)
            last = found[-1][0]

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._turn:
            return self._database.execute(statement, values).fetchall()


def is_fed(folder: Path) -> bool:
    try:
        with _feeder_lock(folder).acquire(blocking=False):
            return False
    except Timeout:
        return True


def folders_naming(home: Home, jobs: Collection[str]) -> list[Path]:
    """By their bytes, so that any release's ledger is found, and so is a row that has been replaced."""
    found: set[Path] = set()
    for path in home.batches.glob("*/ledger.*") if jobs else ():
        with (
            suppress(FileNotFoundError, ValueError),
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            if any(job.decode() in jobs for job in _JOB.findall(data)):
                found.add(path.parent)
    return sorted(found)


def discard(folder: Path) -> None:
    """The next run makes it again from the outputs."""
    for path in folder.glob("ledger.*"):
        path.unlink(missing_ok=True)


def _feeder_lock(folder: Path) -> FileLock:
    """Held by the feeder for life."""
    return FileLock(folder / "feeder.lock", thread_local=False)


def _columns(row: ManifestRow) -> tuple[bytes, bytes, str]:
    return os.fsencode(row.path), os.fsencode(row.container or row.path), row.line
