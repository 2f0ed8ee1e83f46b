"""Keeps the index in step with the files and the store. A search looks only in what it has just found current."""

import itertools
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ...contract.errors import NewerRelease
from ...contract.receipt.receipt import Receipt
from ..result import Result, stored_result
from .conversions import Conversions
from .passage_index import PassageIndex
from .passages import TextPassage, passages
from .shelf import Shelf

MOST_INDEX_BYTES = 512 * 1024**2

_PASSAGES_AT_ONCE = 5

Omission = Literal["unconverted", "late", "full"]


class Searched(NamedTuple):
    name: str
    receipt: Receipt


@dataclass
class SearchOutcome:
    documents: dict[int, Searched] = field(default_factory=dict)
    omitted: dict[Omission, list[str]] = field(default_factory=dict)
    hits: list[tuple[int, TextPassage]] = field(default_factory=list)
    has_more: bool = False


class Searching:
    def __init__(self, shelf: Shelf, conversions: Conversions) -> None:
        self._shelf, self._conversions, self._index = shelf, conversions, PassageIndex()
        self._held: dict[tuple[Path, str], dict[int, Searched]] = {}
        """By file and member: that document, and then those inside it."""
        self._numbers, self._turn = itertools.count(), threading.Lock()

    def in_document(self, query: str, file: Path, member: str, result: Result, start: int) -> SearchOutcome:
        with self._turn:
            if not self._is_current((file, member), result.receipt):
                if self._index.size > MOST_INDEX_BYTES:
                    self._drop([*self._held])
                self._add((file, member), result)
            return self._ranked(query, SearchOutcome(self._held[file, member]), start)

    def in_folders(self, query: str, folders: Sequence[Path], start: int, wait: float) -> SearchOutcome:
        """Hashing and indexing stop after `wait`, and go on at the next search."""
        deadline, files, outcome = time.monotonic() + wait, self._shelf.files(folders), SearchOutcome()
        with self._turn:
            if folders == self._shelf.folders or self._index.size > MOST_INDEX_BYTES:
                self._drop([*self._held.keys() - {(file, "") for file in files}])
            late = False
            for file in files:
                try:
                    omission, worked = self._take_in(file, late=late)
                except (FileNotFoundError, PermissionError, NewerRelease):
                    omission, worked = "unconverted", False
                late |= worked and time.monotonic() > deadline
                if omission:
                    outcome.omitted.setdefault(omission, []).append(self._shelf.name(file))
                else:
                    outcome.documents |= self._held[file, ""]
            return self._ranked(query, outcome, start)

    def _take_in(self, file: Path, *, late: bool) -> tuple[Omission | None, bool]:
        """Why it cannot be searched, and whether it had to be hashed or indexed."""
        if not (hashed := self._conversions.is_hashed(file)) and late:
            return "late", False
        receipt = self._conversions.stored(file)
        if self._is_current((file, ""), receipt):
            return None, not hashed
        if receipt is None:
            return "unconverted", not hashed
        if late or self._index.size > MOST_INDEX_BYTES:
            return "late" if late else "full", not hashed
        self._add((file, ""), stored_result(self._conversions.store, receipt))
        return None, True

    def _is_current(self, key: tuple[Path, str], receipt: Receipt | None) -> bool:
        """One that is not is dropped. A member may have been forgotten by itself."""
        held = [each.receipt for each in self._held.get(key, {}).values()]
        if held and receipt and _version(held[0]) == _version(receipt):
            results = filter(None, (each.ids.result for each in held[1:] if each.continuation.state == "finished"))
            if all(map(self._conversions.store.results.has, results)):
                return True
        self._drop([key])
        return False

    def _add(self, key: tuple[Path, str], result: Result) -> None:
        result.source, documents = "/".join(filter(None, (self._shelf.name(key[0]), key[1]))), dict[int, Searched]()
        for each in result.walk():
            documents[number := next(self._numbers)] = Searched(each.source or "", each.receipt)
            self._index.add(number, passages(each.pages))
        self._held[key] = documents

    def _drop(self, keys: Sequence[tuple[Path, str]]) -> None:
        for key in keys:
            for number in self._held.pop(key, ()):
                self._index.drop(number)

    def _ranked(self, query: str, outcome: SearchOutcome, start: int) -> SearchOutcome:
        found = self._index.best(query, outcome.documents, _PASSAGES_AT_ONCE + 1, start)
        outcome.hits, outcome.has_more = found[:_PASSAGES_AT_ONCE], len(found) > _PASSAGES_AT_ONCE
        return outcome


def _version(receipt: Receipt) -> tuple[object, ...]:
    """A container's own text stays the same when its members' changes."""
    return receipt.ids.source, receipt.ids.result, receipt.verdict, receipt.members and receipt.ids.run
