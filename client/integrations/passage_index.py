"""Passages in SQLite's FTS5. It is in memory alone, so it leaves no text on disk for `forget` to miss."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from .passages import Passage

_SCHEMA = """
    PRAGMA temp_store = MEMORY;
    CREATE TABLE passages (id INTEGER PRIMARY KEY, document INTEGER, page INTEGER, start INTEGER, headings, text);
    CREATE INDEX of_document ON passages (document);
    CREATE VIRTUAL TABLE words USING fts5 (
        headings, text, content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
    );
"""
_WORDS_OF = "id, spaced(headings), spaced(text) FROM passages WHERE document = ?"
_BEST = """
    SELECT document, page, start, passages.headings, passages.text FROM words CROSS JOIN passages ON id = words.rowid
    WHERE words MATCH ? AND document IN (SELECT value FROM json_each(?)) ORDER BY bm25(words), id LIMIT ? OFFSET ?
"""
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, where no space shows a word's end."""
_SIGN = re.compile(f"[{_UNSPACED}]")
_RUN = re.compile(f"[{_UNSPACED}]+|[^\\s\0{_UNSPACED}]+")
_ASKING = re.compile(
    r"(?:how|what|which|where|when|who|why|do|does|did|don't|is|are|can|i|my|me|you|a|an|the|of|to|in)\W*",
    re.IGNORECASE,
)
"""Questions are full of these. Some are rare in a manual, and would outweigh what is asked about."""


class PassageIndex:
    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.create_function("spaced", 1, _spaced, deterministic=True)
        self._database.executescript(_SCHEMA)

    @property
    def size(self) -> int:
        """In bytes."""
        used = "SELECT (page_count - freelist_count) * page_size"
        return self._database.execute(
            f"{used} FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()[0]

    def add(self, document: int, passages: Iterable[Passage]) -> None:
        with self._database as database:
            rows = ((document, *passage) for passage in passages)
            database.executemany("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", rows)
            database.execute(f"INSERT INTO words (rowid, headings, text) SELECT {_WORDS_OF}", [document])

    def drop(self, document: int) -> None:
        with self._database as database:
            database.execute(
                f"INSERT INTO words (words, rowid, headings, text) SELECT 'delete', {_WORDS_OF}", [document]
            )
            database.execute("DELETE FROM passages WHERE document = ?", [document])

    def best(self, query: str, documents: Iterable[int], count: int, start: int = 0) -> list[tuple[int, Passage]]:
        if not (expression := _expression(query)):
            return []
        rows = self._database.execute(_BEST, [expression, json.dumps([*documents]), count, start])
        return [(document, Passage(*rest)) for document, *rest in rows]

    def close(self) -> None:
        self._database.close()


def _spaced(text: str) -> str:
    """In a script without spaces each sign is a word, so that any run of them can be found as a phrase."""
    return _SIGN.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def _expression(query: str) -> str:
    """Any of the words, and any two neighbours. Each is quoted, so nothing in the query is taken for syntax."""
    runs = _RUN.findall(unicodedata.normalize("NFKC", query).encode(errors="replace").decode())
    terms = [
        f"{one} {other}" for one, other in pairwise(runs) if not (_ASKING.fullmatch(one) or _ASKING.fullmatch(other))
    ]
    for run in [run for run in runs if not _ASKING.fullmatch(run)] or runs:
        terms += [run, *map("".join, pairwise(run))] if _SIGN.match(run) else [run]
    quoted = ('"' + _spaced(term).replace('"', '""') + '"' for term in terms)
    return " OR ".join(dict.fromkeys(quoted))
