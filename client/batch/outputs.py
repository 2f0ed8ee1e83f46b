"""The files that one document leaves. Each appears whole or not at all, and the receipt last."""

import contextlib
import hashlib
import os
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ...contract.errors import NewerRelease, UsageError
from ...contract.job.callers import outdates_every_format, supersedes
from ...contract.page.ranges import PageSet
from ...contract.receipt.receipt import Output, Receipt
from ...render.output.formats import JSON_START, SUFFIXES, Form
from ...store.content import digest_of
from ..intake.intake import label_of
from ..result import Result

_LONGEST_RANGE = 40
# File systems allow 255 bytes, and the longest suffix takes 21.
_LONGEST_NAME = 234
_BESIDE = re.compile(r"(\.figures|\.tables)/([\d-]+\.(?:png|csv|csv\.partial))$")


@dataclass(frozen=True)
class Outputs:
    folder: Path
    name: str
    pages: PageSet | None
    form: Form

    def _path(self, suffix: str) -> Path:
        path = self.folder / f"{self.name}{_range_tag(self.pages)}"
        if len(name := os.fsencode(path.name)) > _LONGEST_NAME:
            start = name[: _LONGEST_NAME - 9].decode(errors="ignore")
            path = path.with_name(f"{start}~{hashlib.sha256(name).hexdigest()[:8]}")
        return path.with_name(path.name + suffix)

    @property
    def complete(self) -> Path:
        return self._path(self.form.suffix)

    @property
    def partial(self) -> Path:
        return self._path(f"{self.form.suffix}.partial")

    @property
    def receipt(self) -> Path:
        return self._path(".receipt.json")

    @property
    def watched(self) -> list[Path]:
        """The paths whose times change if any of its files does, the receipt's first."""
        folders = [self._path(suffix) for suffix in (".figures",) * self.form.figures + (".tables",) * self.form.tables]
        return [self.receipt, self.complete, self.partial, *folders]

    def described_by(self, receipt: Receipt) -> list[Path]:
        """The files that a receipt says were written with it, the text first."""
        if receipt.output is None:
            return []
        text = self._path(Form.labelled(receipt.output.form).suffix + ".partial" * (not receipt.complete))
        beside = (_BESIDE.search(name) for name in receipt.output.beside)
        return [text, *(self._path(found[1]) / found[2] for found in beside if found)]

    def write(self, result: Result) -> tuple[Receipt, Path | None]:
        """Give the receipt as it was written, and the text's path if there is text."""
        receipt, text = result.receipt, self.complete if result.complete else self.partial
        self.receipt.parent.mkdir(parents=True, exist_ok=True)
        described = receipt_at(self.receipt)
        has_output = described and described.output and (self.complete.exists() or self.partial.exists())
        if described and has_output and not supersedes(receipt, described):
            return receipt, None
        written = text if has_text(result) else None
        result.source = label_of(self.name)
        figures, tables = (self._write_figures(result), self._write_tables(result)) if written else ({}, [])
        links = {name: _from_its_folder(path) for name, path in figures.items()}
        beside = (*links.values(), *map(_from_its_folder, tables))
        draft = _draft(text, result.stream(self.form, partial=True, figures=links)) if written else None
        own = [self.form.suffix] if written else []
        suffixes = SUFFIXES.values() if described and outdates_every_format(receipt, described) else own
        stale = {self._path(suffix + ending) for suffix in suffixes for ending in ("", ".partial")}
        stale -= {path for path in stale if path.name.endswith(".json") and not _is_our_json(path)}
        try:
            # The old receipt goes first, so that no receipt ever stands beside text that it does not describe.
            for path in (self.receipt, *stale - {written}):
                path.unlink(missing_ok=True)
            if draft:
                receipt = receipt.but(
                    output=Output(
                        form=self.form.label, sha256=digest_of(draft), beside=tuple(filter(None, map(label_of, beside)))
                    )
                )
                draft.replace(text)
        finally:
            if draft:
                draft.unlink(missing_ok=True)
        write_atomically(self.receipt, [receipt.model_dump_json(indent=2), "\n"])
        return receipt, written

    def _write_figures(self, result: Result) -> dict[str, Path]:
        if not self.form.figures:
            return {}
        figures = result.write_figures(folder := self._path(".figures"))
        _remove_others(folder, r"\d+-\d+\.png", figures.values())
        return figures

    def _write_tables(self, result: Result) -> list[Path]:
        """Incomplete tables must not pass for the document's, any more than incomplete text."""
        if not self.form.tables:
            return []
        folder, ending = self._path(".tables"), ".csv" if result.complete else ".csv.partial"
        tables = {folder / f"{number}{ending}": table for number, table in enumerate(result.tables(partial=True), 1)}
        for path, table in tables.items():
            folder.mkdir(exist_ok=True)
            # Excel takes a file for UTF-8 only if it starts with this mark.
            write_atomically(path, ["\ufeff", table.to_csv()])
        _remove_others(folder, r"\d+\.csv(?:\.partial)?", tables)
        return [*tables]

    def finished(self) -> Receipt | None:
        """The receipt of complete text that is here in this form, unchanged since it was written."""
        receipt = receipt_at(self.receipt)
        if not (receipt and receipt.complete and self.complete.is_file()):
            return None
        beside = receipt.output.beside if receipt.output else ()
        same = receipt.output == Output(form=self.form.label, sha256=digest_of(self.complete), beside=beside)
        return receipt if same and all((self.receipt.parent / name).is_file() for name in beside) else None


def receipt_at(path: Path) -> Receipt | None:
    try:
        return Receipt.model_validate_json(path.read_bytes())
    except (OSError, ValidationError, NewerRelease):
        return None


def _from_its_folder(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _remove_others(folder: Path, ours: str, kept: Iterable[Path]) -> None:
    for path in set(folder.glob("*")) - set(kept):
        if re.fullmatch(ours, path.name):
            path.unlink()


def _is_our_json(path: Path) -> bool:
    """`NAME.json` is also what people call the sidecar of a file."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(64).startswith(JSON_START.encode())
    return False


def has_text(result: Result) -> bool:
    receipt = result.receipt
    return receipt.stop is None and receipt.continuation.state == "finished"


def write_atomically(path: Path, pieces: Iterable[str]) -> None:
    draft = _draft(path, pieces)
    try:
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _draft(path: Path, pieces: Iterable[str]) -> Path:
    draft = path.with_name(f".unabridged-{uuid.uuid4().hex[:12]}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    return draft


def _range_tag(pages: PageSet | None) -> str:
    if pages is None:
        return ""
    if len(text := str(pages)) > _LONGEST_RANGE:
        text = f"{pages.first}-etc-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return f".p{text}"


def output_folder(given: str) -> None:
    """Made and tried before any work is done for it."""
    folder = Path(given)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _draft(folder / "trial", ()).unlink()
    except OSError as error:
        problem = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UsageError(f"the output folder {folder} cannot be written: {problem}") from None
