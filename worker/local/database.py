"""What we do to the development server's own SQLite file."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

_INDEXES = "SELECT name FROM sqlite_master WHERE tbl_name = 'executions_visibility' AND name GLOB 'by_*'"
_USED = {"by_status", "by_workflow_id", "by_workflow_type"}


def fault_of(path: Path) -> str | None:
    """The cause and the cure, if it is damaged."""
    if not path.exists():
        return None
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as database:
        if database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            return None
    return (
        f"Temporal's database is damaged. Delete {path}*, and run your command again. "
        "Results and finished pages are in the store, and are kept."
    )


def drop_spare_indexes(path: Path) -> None:
    """Temporal indexes every search attribute that could be registered, at a fifth of its cost for a short job.

    Every search gives the same answer without, and a local stack keeps few runs to look through.
    """
    if not path.exists():
        return
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
        if spare := {name for (name,) in database.execute(_INDEXES)} - _USED:
            drops = "".join(f'DROP INDEX "{name}";' for name in spare)
            database.executescript(f"BEGIN IMMEDIATE; {drops} COMMIT;")
