"""Keep a SQLite full-text index in step with an output folder, and search it.

    unabridged extract archive -o out
    python examples/keep_an_index.py out index.db "harbour dues"

It may run after every sync or once a month: it is told all that has changed since it last looked.
"""

import sqlite3
import sys
from collections import Counter
from contextlib import closing

import unabridged

SCHEMA = """
    CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, path BLOB UNIQUE, version TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(text);
"""


def update(index: sqlite3.Connection, output: str) -> Counter[str]:
    """A text and its version are stored together, so a crash here loses nothing either."""
    known = {name(path): version for path, version in index.execute("SELECT path, version FROM documents")}
    counts: Counter[str] = Counter()
    with index:
        for change in unabridged.changes(output, known):
            path = change.path.encode(errors="surrogateescape")
            index.execute("DELETE FROM texts WHERE rowid = (SELECT id FROM documents WHERE path = ?)", [path])
            index.execute("DELETE FROM documents WHERE path = ?", [path])
            if change.version:
                row = index.execute("INSERT INTO documents VALUES (NULL, ?, ?)", [path, change.version]).lastrowid
                if change.complete:
                    index.execute("INSERT INTO texts (rowid, text) VALUES (?, ?)", [row, change.read()])
            counts[change.change] += 1
    return counts


def search(index: sqlite3.Connection, words: str) -> list[tuple[str, str]]:
    """Each word is quoted, so none is taken for an operator."""
    query = " ".join('"' + word.replace('"', '""') + '"' for word in words.split())
    statement = """SELECT path, snippet(texts, 0, '[', ']', '…', 12) FROM texts JOIN documents ON id = texts.rowid
        WHERE texts MATCH ? ORDER BY rank LIMIT 10"""
    return [(name(path), " ".join(passage.split())) for path, passage in index.execute(statement, [query])]


def name(path: bytes) -> str:
    """A file's name need not be valid UTF-8."""
    return path.decode(errors="surrogateescape")


def main(output: str, database: str, words: str = "") -> None:
    with closing(sqlite3.connect(database)) as index:
        index.executescript(SCHEMA)
        counts = update(index, output)
        print(", ".join(f"{number} {change}" for change, number in sorted(counts.items())) or "No change")
        for path, passage in search(index, words) if words.strip() else ():
            print(f"{path!r}: {passage}")


if __name__ == "__main__":
    main(*sys.argv[1:])
