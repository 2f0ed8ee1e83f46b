"""Whether the development server's SQLite file is sound."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path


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
