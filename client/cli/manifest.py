"""`manifest.jsonl`: one line for each file of an archive."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from ...contract.model import Frozen, Open
from ...contract.page.result import Scope
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.receipt.verdict import Verdict
from .outputs import write_atomically

FILE_NAME = "manifest.jsonl"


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

    @classmethod
    def of(cls, path: str, receipt: Receipt) -> "ManifestRow":
        reason, step = account.reason(receipt), account.next_step(receipt)
        return cls(
            path=path, job=receipt.ids.job, verdict=receipt.verdict, scope=receipt.scope, reason=reason, next=step
        )


class Manifest:
    """Rows are appended as files finish, so a killed run loses none. `compact` keeps each path's last."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def amend(self, rows: Iterable[ManifestRow]) -> None:
        """Bring up to date the rows that name these jobs, and add none."""
        text = self.path.read_text("utf-8", errors="replace") if self.path.exists() else ""
        if named := [row for row in rows if json.dumps(row.job) in text]:
            self.add(*named)
            self.compact()

    def add(self, *rows: ManifestRow) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(_line(row) + "\n" for row in rows)

    def begin(self, rows: Iterable[ManifestRow]) -> None:
        """A manifest speaks of one run: an earlier run's rows may be of files that have since changed."""
        write_atomically(self.path, (_line(row) + "\n" for row in rows))

    def compact(self) -> None:
        lines: dict[str, str] = {}
        for line in self.path.read_text("utf-8", errors="replace").splitlines() if self.path.exists() else ():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                lines[json.loads(line)["path"]] = line
        write_atomically(self.path, (lines[path] + "\n" for path in sorted(lines)))


def _line(row: ManifestRow) -> str:
    """By the standard library's encoder, which can write a name that is not valid UTF-8."""
    return json.dumps(row.model_dump())
