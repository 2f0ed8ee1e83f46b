"""What has changed in an output folder since an index last looked. The index keeps the versions, so none is missed."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from ...contract.errors import UsageError
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.stop import StopReason
from ...render.output.formats import SUFFIXES, Form
from ..intake.intake import is_url
from .manifest import FILE_NAME, Manifest
from .naming import RECEIPT, stem_of
from .opening import open_place
from .place import NO_FILE, OutputPlace
from .record import OutputRecord, record_at, stems_under
from .rendering import text_ending

_WATCHED = (RECEIPT, *(suffix + ending for suffix in SUFFIXES.values() for ending in ("", ".partial")))


@dataclass(frozen=True)
class Change:
    path: str
    """The document's name below the output folder, without `.md`."""
    change: Literal["added", "changed", "removed"]
    version: str | None = None
    """To be kept, and given back with the next question. None for one that is removed."""
    file: str | None = None
    """The path of its text below the output folder, if it has any."""
    complete: bool = False
    edited: bool = False
    """Someone has changed the text, or its receipt, since we wrote it."""
    receipt: Receipt | None = field(default=None, repr=False)
    _place: OutputPlace | None = field(default=None, repr=False, compare=False)

    def read(self) -> str:
        return self._place.read(self.file).decode(errors="replace") if self._place and self.file else ""


def changes(output: str | os.PathLike[str], known: Mapping[str, str] | None = None) -> Iterator[Change]:
    """`known` has the version that the index holds of each path. A document whose source has gone is removed."""
    place, unseen = open_place(os.fspath(output)), dict(known or {})
    if not (is_url(place.location) or os.path.isdir(place.location)):  # noqa: PTH112 - never raises
        raise UsageError(f"{place.location} is not a folder. Give what `extract` was given with -o")
    with place.surveyed():
        removed = [row.path for row in Manifest(place).rows() if row.change == "removed"]
        gone = cache(lambda pages: {stem_of(name, pages) for name in removed})
        for stem in _stems(place, expected=bool(unseen)):
            if stem in gone(None):
                continue
            before, look = unseen.get(stem), _look_at(place, stem)
            if before and before.endswith(look):
                del unseen[stem]
                continue
            record = record_at(place, stem)
            if record.receipt and (stem in gone(record.receipt.pages.asked) or _is_of_nothing(record.receipt)):
                continue
            unseen.pop(stem, None)
            yield from _news(place, stem, record, look, before)
    yield from (Change(path, "removed") for path in unseen)


def _stems(place: OutputPlace, *, expected: bool) -> list[str]:
    stems = [*dict.fromkeys(stems_under(place))]
    if (expected or is_url(place.location)) and not stems and not place.state(FILE_NAME):
        raise UsageError(f"{place.location} holds no outputs. If it is on a share, check that that is mounted")
    return stems


def _look_at(place: OutputPlace, stem: str) -> str:
    return _digest(*(place.state(stem + ending) for ending in _WATCHED))


def _news(place: OutputPlace, stem: str, record: OutputRecord, look: str, before: str | None) -> Iterator[Change]:
    """The document, unless its text is that of the version `before`."""
    if record.receipt:
        found = _change(place, stem, record.receipt, look, added=before is None)
    elif record.blocked and (record.claims or before):
        # Its receipt has been edited, so nothing vouches for the text beside it.
        found = Change(stem, "changed" if before else "added", f"{_digest(None)}-{look}", edited=True)
    else:
        return  # It is being written, and what the index has stands for now.
    if (found.version or "").partition("-")[0] != (before or "").partition("-")[0]:
        yield found


def _is_of_nothing(receipt: Receipt) -> bool:
    return receipt.stop is not None and receipt.stop.reason == StopReason.NOT_FOUND


def _change(place: OutputPlace, stem: str, receipt: Receipt, look: str, *, added: bool) -> Change:
    """A version is what the text is, and then the times by which it can be known again unread."""
    ending = receipt.output and text_ending(receipt, Form.labelled(receipt.output.form))
    withheld = receipt.files is not None and ending in receipt.files.withheld
    digest = place.digest(stem + ending) if ending and not withheld else None
    file = stem + ending if ending and digest not in (None, NO_FILE) else None
    edited = bool(file and receipt.output and digest != receipt.output.sha256)
    version = f"{_digest(file, digest, receipt.verdict)}-{look}"
    return Change(
        stem, "added" if added else "changed", version, file, receipt.complete and bool(file), edited, receipt, place
    )


def _digest(*parts: str | None) -> str:
    return hashlib.sha256(ascii([part and str(part) for part in parts]).encode()).hexdigest()[:16]
