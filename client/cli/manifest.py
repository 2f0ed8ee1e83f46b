"""`manifest.jsonl`: one line for each file of an archive."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from ...contract import account
from ...contract.model import Frozen
from ...contract.receipt import Receipt
from ...contract.verdict import Verdict
from .outputs import write_atomically

FILE_NAME = "manifest.jsonl"


class Row(Frozen):
    format: int = 1
    path: str
    job: str | None = None
    verdict: Verdict | None = None
    reason: str | None = None
    """Why the file has no complete text."""
    next: str | None = None

    @classmethod
    def of(cls, path: str, receipt: Receipt) -> "Row":
        reason, step = account.reason(receipt), account.next_step(receipt)
        return cls(path=path, job=receipt.ids.job, verdict=receipt.verdict, reason=reason, next=step)


class Manifest:
    """Rows are appended as files finish, so a killed run loses none. `compact` keeps each path's last."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def add(self, *rows: Row) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(_line(row) + "\n" for row in rows)

    def compact(self, defaults: Iterable[Row] = ()) -> None:
        lines = {row.path: _line(row) for row in defaults}
        for line in self.path.read_text("utf-8", errors="replace").splitlines() if self.path.exists() else ():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                lines[json.loads(line)["path"]] = line
        write_atomically(self.path, (lines[path] + "\n" for path in sorted(lines)))


def _line(row: Row) -> str:
    """By the standard library's encoder, which can write a name that is not valid UTF-8."""
    return json.dumps(row.model_dump())
