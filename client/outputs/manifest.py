"""`manifest.jsonl`: one line for each file of an archive."""

import contextlib
import json
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from ...contract.model import Frozen, Open
from ...contract.page.result import Scope
from ...contract.receipt import account
from ...contract.receipt.verdict import Verdict
from ..intake.intake import is_url
from . import seals
from .destination import Written
from .naming import draft_of
from .place import OutputPlace

FILE_NAME = "manifest.jsonl"
OUTPUT_KEPT = "output_kept"

_MOVE_IT = "is not ours, or has been edited. Move it away, or add --overwrite."
NOT_OURS = f"The output's {FILE_NAME} {_MOVE_IT}"

_FIRST_FIELDS = {"format", "path", "job", "verdict", "scope", "reason", "next"}

RowChange = Literal["added", "changed", "unchanged", "removed"]


class ManifestRow(Frozen):
    format: int = 1
    path: str
    job: str | None = None
    verdict: Open[Verdict] | None = None
    scope: Open[Scope] = "document"
    """With `range`, the verdict speaks only of the pages that were asked for."""
    reason: str | None = None
    """Why the file has no complete text."""
    next: str | None = None
    change: Open[RowChange] | None = None
    """Since the run before."""
    container: str | None = None
    """For a member, the path of the outermost file that holds it."""
    text: str | None = None
    """The SHA-256 of the text that stands in the output folder."""
    kept: tuple[str, ...] = ()
    """The user's own or edited files that stand where its outputs would."""
    endings: tuple[str, ...] = ()
    """Of its files, but for the receipt."""
    origin: str | None = None
    """Where the source was, as seen from the output folder."""
    root: str | None = None
    """A digest of the source that the command named. It holds when the output folder has moved."""
    stamp: str | None = None
    """A digest of the sizes and times by which the next run knows that nothing has changed."""

    def with_outcome(self, written: Written) -> "ManifestRow":
        if (receipt := written.receipt) is None:
            return self.but(reason="skipped")
        step = f"{', '.join(written.withheld)} {_MOVE_IT}"
        return self.but(
            job=receipt.ids.job,
            verdict=receipt.verdict,
            scope=receipt.scope,
            reason=OUTPUT_KEPT if written.withheld else account.reason(receipt),
            next=step if written.withheld else account.next_step(receipt),
            text=written.digest,
            kept=written.kept,
            endings=written.endings,
            stamp=None,
        )

    @property
    def line(self) -> str:
        """By the standard library's encoder, which can write a name that is not valid UTF-8."""
        return f"{json.dumps(self.__dict__)[:-1]}, {seals.BLANK}}}"


def rows_in(lines: Iterable[str | bytes]) -> Iterator[ManifestRow]:
    for line in lines:
        with contextlib.suppress(ValueError, TypeError):
            yield ManifestRow(**json.loads(line))


def origin_of(label: str, output: str) -> str:
    if is_url(label) or is_url(output):
        return label
    folder, name = os.path.split(label)
    return os.path.normpath(f"{_relative(folder or '.', output)}/{name}")


_relative = lru_cache(64)(os.path.relpath)


class Manifest:
    def __init__(self, place: OutputPlace, *, overwrite: bool = False) -> None:
        self._place, self._overwrite = place, overwrite
        self._saved: str | None = None
        self._turn = threading.Lock()

    def _lines(self) -> Iterator[bytes]:
        with self._place.opened(FILE_NAME) as file:
            yield from file

    def rows(self) -> Iterator[ManifestRow]:
        """It is a file that anyone may have written, and must not lead out of its folder."""
        for row in rows_in(self._lines()):
            if not (row.path.startswith("/") or "/../" in f"/{row.path}/" or "\0" in row.path):
                yield row

    def save(self, lines: Iterable[str]) -> bool:
        """False, with nothing written, if the file there is the user's."""
        with self._turn:
            if not (self._overwrite or self._place.state(FILE_NAME) in (None, self._saved) or self._is_ours()):
                return False
            self._place.put(FILE_NAME, seals.sealed(line + "\n" for line in lines), draft_of(FILE_NAME))
            self._saved = self._place.state(FILE_NAME)
        return True

    def holds(self, lines: Iterable[str]) -> bool:
        """Whether it is still the file that was last saved here, with just these lines."""
        with self._turn:
            if self._saved is None or self._place.state(FILE_NAME) != self._saved:
                return False
            wanted = filter(None, seals.sealed(line + "\n" for line in lines))
            return all(ours == theirs for ours, theirs in zip_longest(wanted, self._lines()))

    def amend(self, written: Sequence[Written], origin: str | None = None) -> None:
        """Bring the rows of these up to date, and add none. With `origin`, they have come from that file anew."""
        news = {each.name: each for each in written if each.stands}
        if news and self._place.state(FILE_NAME):
            self.save((_amended(row, news[row.path], origin) if row.path in news else row).line for row in self.rows())

    def _is_ours(self) -> bool:
        return seals.is_intact(self._lines()) or all(map(_is_unsealed_row, self._lines()))


def _amended(row: ManifestRow, written: Written, origin: str | None) -> ManifestRow:
    new = row.with_outcome(written)
    if row.change == "removed":
        return row if origin is None or new.scope != row.scope else new.but(change="added")
    if new.job != row.job and (origin is None or "range" in (new.scope, row.scope)):
        return row
    if origin and not row.container and row.origin != origin:
        new = new.but(origin=origin, root=None)
    return new.but(change="changed") if row.change == "unchanged" and new.text != row.text else new


def _is_unsealed_row(line: bytes) -> bool:
    """As the releases wrote them that had no seal."""
    with contextlib.suppress(ValueError, TypeError):
        return _FIRST_FIELDS <= set(json.loads(line)) <= ManifestRow.model_fields.keys()
    return False
