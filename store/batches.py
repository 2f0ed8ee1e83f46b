"""A batch's list, the outcome of each of its documents, and its receipt."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, islice

from pydantic import ValidationError

from ..contract.job.batch import ListEntry
from ..contract.model import Frozen
from ..contract.receipt.batch import BatchReceipt
from ..contract.receipt.receipt import Receipt
from .blobs import Blobs

_ENTRIES_A_PART = 100


class _ListPart(Frozen):
    format: int = 1
    entries: tuple[ListEntry, ...]


class StoredBatch:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self.prefix = blobs, prefix

    def save_list(self, entries: Iterable[ListEntry]) -> None:
        """A part that is not full ends it."""
        waiting = iter(entries)
        for number in count():
            part = _ListPart(entries=tuple(islice(waiting, _ENTRIES_A_PART)))
            self._blobs.put(f"{self.prefix}/list.{number}.json", part.model_dump_json(exclude_none=True).encode())
            if len(part.entries) < _ENTRIES_A_PART:
                return

    def entries(self, start: int = 0) -> Iterator[tuple[int, ListEntry]]:
        """Each with its place. Raises `FileNotFoundError` where the list was pruned."""
        for number in count(start // _ENTRIES_A_PART):
            part = _ListPart.model_validate_json(self._blobs.get(f"{self.prefix}/list.{number}.json"))
            yield from (each for each in enumerate(part.entries, number * _ENTRIES_A_PART) if each[0] >= start)
            if len(part.entries) < _ENTRIES_A_PART:
                return

    def sources(self) -> set[str]:
        found: set[str] = set()
        with suppress(FileNotFoundError):
            found.update(entry.request.source.digest for _, entry in self.entries() if entry.request)
        return found

    def save_outcome(self, index: int, receipt: Receipt) -> None:
        self._blobs.put(f"{self.prefix}/outcome.{index}.json", receipt.model_dump_json().encode())

    def drop_outcome(self, index: int) -> None:
        self._blobs.delete(f"{self.prefix}/outcome.{index}.json")

    def outcome(self, index: int) -> Receipt | None:
        with suppress(FileNotFoundError, ValidationError):
            return Receipt.model_validate_json(self._blobs.get(f"{self.prefix}/outcome.{index}.json"))
        return None

    def save_receipt(self, receipt: BatchReceipt) -> None:
        self._blobs.put(f"{self.prefix}/batch.json", receipt.model_dump_json().encode())

    def receipt(self) -> BatchReceipt | None:
        with suppress(FileNotFoundError, ValidationError):
            return BatchReceipt.model_validate_json(self._blobs.get(f"{self.prefix}/batch.json"))
        return None
