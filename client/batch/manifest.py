"""`manifest.jsonl`: one line for each file of an archive."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Literal

from ...contract.model import Frozen, Open
from ...contract.page.result import Scope
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict

FILE_NAME = "manifest.jsonl"

Change = Literal["added", "changed", "unchanged", "removed"]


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
    change: Open[Change] | None = None
    """Since the run before."""
    container: str | None = None
    """For a member, the path of the outermost file that holds it."""
    text: str | None = None
    """The SHA-256 of the text that stands in the output folder."""
    origin: str | None = None
    """Where the source was, as seen from the output folder."""
    stamp: str | None = None
    """A digest of the sizes and times by which the next run knows that nothing has changed."""

    def with_outcome(self, receipt: Receipt) -> "ManifestRow":
        return self.but(
            job=receipt.ids.job,
            verdict=receipt.verdict,
            scope=receipt.scope,
            reason=account.reason(receipt),
            next=account.next_step(receipt),
            text=receipt.output.sha256 if receipt.output else None,
            stamp=None,
        )

    @property
    def line(self) -> str:
        """By the standard library's encoder, which can write a name that is not valid UTF-8."""
        return json.dumps(self.__dict__)


def rows_in(lines: Iterable[str | bytes]) -> Iterator[ManifestRow]:
    for line in lines:
        with contextlib.suppress(ValueError, TypeError):
            yield ManifestRow(**json.loads(line))


def amended(rows: Iterable[ManifestRow], receipts: Iterable[Receipt], names: Iterable[str]) -> Iterator[ManifestRow]:
    """The rows, with those brought up to date whose outputs were written again. None is added."""
    written = dict(zip(names, receipts, strict=True))
    for row in rows:
        receipt = written.get(row.path)
        if receipt is None or row.job != receipt.ids.job or row.change == "removed":
            yield row
        else:
            new = row.with_outcome(receipt)
            yield new.but(change="changed") if row.change == "unchanged" and new.text != row.text else new
