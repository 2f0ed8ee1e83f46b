"""The record of which files are ours. It is a document's receipt, and while that is being replaced, a log beside it."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from ...contract.errors import NewerRelease
from ...contract.model import Frozen
from ...contract.receipt.receipt import Receipt
from . import seals
from .naming import HIDDEN, PENDING, RECEIPT, is_ending, pending_of
from .place import OutputPlace

Claims = dict[str, list[str]]
"""For each ending, the digests of what we may have left there, the latest first."""


class _Intent(Frozen):
    format: int = 1
    claims: Claims


@dataclass
class OutputRecord:
    receipt: Receipt | None = None
    """Ours, as we wrote it."""
    blocked: bool = False
    """Another's file has the receipt's name, or ours has been edited."""
    claims: Claims = field(default_factory=Claims)
    interrupted: bool = False
    """A write was begun and not ended."""

    def claim(self, digests: Mapping[str, str]) -> None:
        for ending, digest in digests.items():
            if is_ending(ending) and digest not in self.claims.setdefault(ending, []):
                self.claims[ending].append(digest)


def record_at(place: OutputPlace, stem: str) -> OutputRecord:
    data = place.read(stem + RECEIPT)
    receipt = _receipt_in(data)
    intact = receipt is not None and (receipt.files is None or seals.is_intact([data]))
    record = OutputRecord(receipt if intact else None, blocked=not intact and bool(data or place.state(stem + RECEIPT)))
    record.claim(receipt.files.ours if receipt and receipt.files else {})
    for intent in _intents(place, pending_of(stem)):
        record.interrupted = True
        for ending, digests in intent.claims.items():
            for digest in digests:
                record.claim({ending: digest})
    return record


def announce(place: OutputPlace, stem: str, claims: Claims) -> None:
    """Before any file is touched, so that a crash leaves none of ours unclaimed."""
    # On a line of its own, even if the last was cut short.
    place.append(pending_of(stem), f"\n{_Intent(claims=claims).model_dump_json()}\n".encode())


def stems_under(place: OutputPlace, folder: str = "") -> Iterator[str]:
    """Of all that may have a record, each perhaps twice."""
    for path in place.walk(folder):
        parent, name = posixpath.split(path)
        if name.endswith(RECEIPT):
            yield path.removesuffix(RECEIPT)
        elif name.startswith(HIDDEN) and name.endswith(PENDING):
            yield posixpath.join(parent, name[len(HIDDEN) : -len(PENDING)])


def _receipt_in(data: bytes) -> Receipt | None:
    """Every field of a receipt has a default, so any JSON object would pass for one."""
    with suppress(ValueError, NewerRelease):
        if {"schema_version", "ids", "continuation"} <= (found := Receipt.model_validate_json(data)).model_fields_set:
            return found
    return None


def _intents(place: OutputPlace, log: str) -> Iterator[_Intent]:
    for line in place.read(log).splitlines():
        with suppress(ValueError):
            yield _Intent.model_validate_json(line)
