"""Passages in SQLite's FTS5. It is in memory alone, so it leaves no text on disk for `forget` to miss."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from .passages import TextPassage

_SCHEMA = """
    PRAGMA temp_store = MEMORY;
    CREATE TABLE passages (id INTEGER PRIMARY KEY, document INTEGER, page INTEGER, start INTEGER, headings, text);
    CREATE INDEX of_document ON passages (document);
    CREATE VIRTUAL TABLE words USING fts5 (
        headings, text, content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
    );
"""
_WORDS_OF = "id, spaced(headings) || ' ' || unstemmed(headings), spaced(text) FROM passages WHERE document = ?"
_HEADING_WEIGHT = 2
_BEST = f"""
    WITH covered AS (
        SELECT words.rowid AS id, count(*) AS terms FROM json_each(:terms) CROSS JOIN words
        WHERE words MATCH value GROUP BY 1
    )
    SELECT document, page, start, passages.headings, passages.text
    FROM words CROSS JOIN passages ON passages.id = words.rowid CROSS JOIN covered ON covered.id = words.rowid
    WHERE words MATCH :any AND document IN (SELECT value FROM json_each(:documents))
    ORDER BY terms * bm25(words, {_HEADING_WEIGHT}, 1), passages.id LIMIT :count OFFSET :start
"""
"""By BM25 alone, one rare word would outweigh all the others together."""
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, where no space shows a word's end."""
_TAG = re.compile(r"</?(?:t[dhr]|table|br|su[bp])\b[^<>]*>")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_STEMMED = re.compile("[A-Za-z]+")
_PRIVATE_MARK = "\ue000"
_SIGN = re.compile(f"[{_UNSPACED}]")
_RUN = re.compile(f"[{_UNSPACED}]+|[^\\s\0{_UNSPACED}]+")
_ASKING = re.compile(
    r"(?:how|what|which|where|when|who|why|many|much|do|does|did|don't|is|are|was|can|use|i|my|me|you|it|one|there|that"
    r"|a|an|the|of|to|in|by|for|from|and|or|if)\W*",
    re.IGNORECASE,
)
"""Questions are full of these. Some are rare in a manual, and would outweigh what is asked about."""


class PassageIndex:
    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.create_function("spaced", 1, _spaced, deterministic=True)
        self._database.create_function("unstemmed", 1, _unstemmed, deterministic=True)
        self._database.executescript(_SCHEMA)

    @property
    def size(self) -> int:
        """In bytes."""
        used = "SELECT (page_count - freelist_count) * page_size"
        return self._database.execute(
            f"{used} FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()[0]

    def add(self, document: int, passages: Iterable[TextPassage]) -> None:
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

    def best(self, query: str, documents: Iterable[int], count: int, start: int = 0) -> list[tuple[int, TextPassage]]:
        terms, hints = _terms(query)
        values = {"terms": json.dumps(terms), "any": " OR ".join(terms + hints), "documents": json.dumps([*documents])}
        rows = self._database.execute(_BEST, values | {"count": count, "start": start}) if terms else ()
        return [(document, TextPassage(*rest)) for document, *rest in rows]

    def close(self) -> None:
        self._database.close()


def _spaced(text: str) -> str:
    """In a script without spaces each sign is a word, so that any run of them can be found as a phrase."""
    return _SIGN.sub(r" \g<0> ", _TAG.sub(" ", unicodedata.normalize("NFKC", text)))


def _unstemmed(text: str) -> str:
    """Each word with a mark that stops the stemmer, so that a heading `optim` outranks one about optimization."""
    return " ".join(word + _PRIVATE_MARK for word in _STEMMED.findall(text))


def _terms(query: str) -> tuple[list[str], list[str]]:
    """What a passage needs one of, and what only raises its rank: the very word, and two words side by side."""
    runs = _RUN.findall(_POSSESSIVE.sub("", unicodedata.normalize("NFKC", query).encode(errors="replace").decode()))
    words = [run for run in runs if not _ASKING.fullmatch(run)] or runs
    signs = ["".join(two) for word in words if _SIGN.match(word) for two in pairwise(word)]
    pairs = [" ".join(two) for two in pairwise(runs) if set(two) <= set(words)]
    return _quoted([*words, *signs]), _quoted([*pairs, *map(_unstemmed, words)])


def _quoted(phrases: Iterable[str]) -> list[str]:
    """So that nothing in a query is taken for syntax."""
    return [*dict.fromkeys('"' + _spaced(phrase).replace('"', '""') + '"' for phrase in phrases if phrase)]
