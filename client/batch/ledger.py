"""A feeder's own record of its run, on disk, so that an archive of any size takes the same memory."""

import json
import os
import sqlite3
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...contract.model import Frozen
from ...contract.receipt.batch import BatchReceipt
from .listing import SourceItem
from .manifest import ManifestRow, rows_in

LEDGER_FORMAT = 1

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS earlier (path BLOB PRIMARY KEY, top BLOB, line TEXT);
    CREATE TABLE IF NOT EXISTS rows (path BLOB PRIMARY KEY, top BLOB, line TEXT, ended INTEGER, receipt TEXT);
    CREATE TABLE IF NOT EXISTS items (place INTEGER PRIMARY KEY, item TEXT);
    CREATE TABLE IF NOT EXISTS standing (one INTEGER PRIMARY KEY, standing TEXT);
    CREATE INDEX IF NOT EXISTS earlier_top ON earlier (top);
    CREATE INDEX IF NOT EXISTS rows_top ON rows (top);
    CREATE INDEX IF NOT EXISTS rows_ended ON rows (ended);
"""
_ROWS_AT_ONCE = 1000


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
        """Held by the feeder for life."""
        return FileLock(self._folder / "feeder.lock", thread_local=False)

    def is_fed(self) -> bool:
        try:
            with self.feeder_lock().acquire(blocking=False):
                return False
        except Timeout:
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
        for table in ("earlier", "rows", "items", "standing"):
            self._run(f"DELETE FROM {table}")
        self._database.executemany("REPLACE INTO earlier VALUES (?, ?, ?)", map(_columns, earlier))

    def earlier(self, top: str) -> list[ManifestRow]:
        """The rows that a file and its members had."""
        return [*rows_in(line for (line,) in self._run("SELECT line FROM earlier WHERE top = ?", os.fsencode(top)))]

    def unlisted(self) -> Iterator[ManifestRow]:
        """The files that had a row, and have none yet."""
        return rows_in(self._paged("earlier", "path = top AND path NOT IN (SELECT path FROM rows)"))

    def has(self, path: str) -> bool:
        return bool(self._run("SELECT 1 FROM rows WHERE path = ? AND top = path", os.fsencode(path)))

    def put(self, row: ManifestRow, *, ended: bool = False, receipt: str | None = None) -> None:
        """`receipt` is for one that ended and left none among the outputs."""
        turn = "(SELECT coalesce(max(ended), 0) + 1 FROM rows)" if ended else "NULL"
        self._run(f"REPLACE INTO rows VALUES (?, ?, ?, {turn}, ?)", *_columns(row), receipt)

    def ended_since(self, turn: int) -> list[tuple[int, str, str | None]]:
        statement = "SELECT ended, path, receipt FROM rows WHERE ended > ? ORDER BY ended LIMIT ?"
        return [(at, os.fsdecode(path), own) for at, path, own in self._run(statement, turn, _ROWS_AT_ONCE)]

    def lines(self) -> Iterator[str]:
        return self._paged("rows", "1")

    def add_item(self, place: int, item: SourceItem) -> None:
        self._run("INSERT INTO items VALUES (?, ?)", place, json.dumps(asdict(item)))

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


def _columns(row: ManifestRow) -> tuple[bytes, bytes, str]:
    return os.fsencode(row.path), os.fsencode(row.container or row.path), row.line
