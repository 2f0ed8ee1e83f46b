"""This user's record of which file each job was, and where its output goes. Temporal never sees either."""

import contextlib
import json
import logging
import sqlite3
import time
from collections.abc import Collection, Generator
from dataclasses import dataclass
from pathlib import Path

from ..render.output.formats import Form
from ..worker.local.home import Home

JOURNAL_FORMAT = 2
"""In format 1 a place lacked its source's path, so a file that had moved lost its earlier one."""

_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS entries (job TEXT, place TEXT, details TEXT, submitted REAL, PRIMARY KEY (job, place));
    CREATE INDEX IF NOT EXISTS latest ON entries (submitted);
    PRAGMA user_version = {JOURNAL_FORMAT};
"""


@dataclass(frozen=True)
class JournalEntry:
    job: str
    name: str
    label: str
    folder: Path | None
    form: Form
    submitted: float = 0.0


class Journal:
    """It is a convenience: a job runs, and can be resumed by its id, without it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._database: sqlite3.Connection | None = None
        self._warned = False

    def record(self, entry: JournalEntry) -> None:
        # As JSON, which can hold a name that is not valid UTF-8.
        place = json.dumps([entry.folder and str(entry.folder.absolute()), entry.name, entry.label])
        details = json.dumps([entry.label, entry.form.model_dump()])
        self._run("REPLACE INTO entries VALUES (?, ?, ?, ?)", entry.job, place, details, time.time())

    def forget(self, jobs: Collection[str]) -> None:
        """The file is written anew, since a row that was deleted or replaced stays in its free pages."""
        if jobs:
            self._run("DELETE FROM entries WHERE job IN (SELECT value FROM json_each(?))", json.dumps([*jobs]))
            self._run("VACUUM")
            self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    def all(self) -> list[JournalEntry]:
        return self._run("SELECT * FROM entries ORDER BY submitted")

    def of_job(self, job: str) -> list[JournalEntry]:
        """Latest first. Identical files share a job, so there may be several."""
        return self._run("SELECT * FROM entries WHERE job = ? ORDER BY submitted DESC", job)

    def latest(self, limit: int) -> list[JournalEntry]:
        return self._run("SELECT * FROM entries ORDER BY submitted DESC LIMIT ?", limit)

    def _run(self, statement: str, *values: str | float) -> list[JournalEntry]:
        try:
            database = self._database = self._database or self._open()
            return [_entry(*row) for row in database.execute(statement, values) if statement.startswith("SELECT")]
        except (sqlite3.Error, OSError) as error:
            if not self._warned:
                self._warned = True
                notice = (
                    f"The journal in {self._home.path} cannot be used ({error}), so `jobs` and `resume` may lack names."
                )
                logging.getLogger("unabridged.client").warning("journal.unusable", extra={"notice": notice})
            return []

    def _open(self) -> sqlite3.Connection:
        self._home.create()
        database = sqlite3.connect(self._home.path / "journal.db", timeout=30, isolation_level=None)
        database.execute("PRAGMA synchronous = NORMAL")
        while not database.execute("PRAGMA user_version").fetchone()[0]:
            try:
                database.executescript(_SCHEMA)
            except sqlite3.OperationalError as error:
                # Changing the journal mode does not wait for another command that is doing the same.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.05)
        return database

    def close(self) -> None:
        if self._database:
            self._database.close()


@contextlib.contextmanager
def open_journal() -> Generator[Journal]:
    with contextlib.closing(Journal(Home.from_environment())) as journal:
        yield journal


def _entry(job: str, place: str, details: str, submitted: float) -> JournalEntry:
    (folder, name, *_), (label, form) = json.loads(place), json.loads(details)
    return JournalEntry(job, name, label, Path(folder) if folder else None, Form(**form), submitted)
