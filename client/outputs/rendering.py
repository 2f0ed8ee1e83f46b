"""A result as the bytes of its files, before any of them is put in its place."""

import hashlib
import posixpath
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ...contract.receipt.receipt import Output, Receipt
from ...render.output.formats import Form
from ..intake.intake import label_of
from ..result import Result
from .naming import searchable_ending

_CHUNK_BYTES = 1 << 20


def has_text(receipt: Receipt) -> bool:
    return receipt.stop is None and receipt.continuation.state == "finished"


def text_ending(receipt: Receipt, form: Form) -> str:
    return form.suffix + ".partial" * (not receipt.complete)


def tables_of(result: Result) -> Iterator[tuple[str, list[str]]]:
    """Incomplete tables must not pass for the document's, any more than incomplete text."""
    for number, table in enumerate(result.tables(partial=True), 1):
        # Excel takes a file for UTF-8 only if it starts with this mark.
        yield f".tables/{number}.csv{'.partial' * (not result.complete)}", ["\ufeff", table.to_csv()]


def links_to(stem: str, endings: Iterable[str]) -> Mapping[str, str]:
    """For each figure among them, by its name."""
    own = posixpath.basename(stem)
    return {Path(ending).stem: own + ending for ending in endings if ending.startswith(".figures/")}


class Rendering:
    """They are held in one file that has no name, so a crash leaves no text behind."""

    def __init__(self) -> None:
        self._spool = tempfile.SpooledTemporaryFile(_CHUNK_BYTES)  # noqa: SIM115 - `close` closes it
        self._spans: dict[str, tuple[int, int]] = {}
        self.digests: dict[str, str] = {}

    def close(self) -> None:
        self._spool.close()

    def render(self, result: Result, stem: str, form: Form) -> Output:
        if form.figures:
            with tempfile.TemporaryDirectory(prefix="unabridged-") as folder:
                for path in result.write_figures(folder).values():
                    self._add(f".figures/{path.name}", [path.read_bytes()])
        if form.searchable:
            self._add_searchable(result, searchable_ending(stem, complete=result.complete))
        for ending, pieces in tables_of(result) if form.tables else ():
            self._add(ending, map(str.encode, pieces))
        beside = tuple(label_of(posixpath.basename(stem) + ending) or "" for ending in self.digests)
        pieces = result.stream(form, partial=True, figures=links_to(stem, self.digests))
        self._add(text := text_ending(result.receipt, form), map(str.encode, pieces))
        return Output(form=form.label, sha256=self.digests[text], beside=beside)

    def chunks(self, ending: str) -> Iterator[bytes]:
        start, end = self._spans[ending]
        self._spool.seek(start)
        return (self._spool.read(min(_CHUNK_BYTES, end - at)) for at in range(start, end, _CHUNK_BYTES))

    def _add_searchable(self, result: Result, ending: str) -> None:
        with tempfile.TemporaryDirectory(prefix="unabridged-") as folder:
            if copy := result.write_searchable(Path(folder, "copy.pdf"), partial=True):
                with copy.open("rb") as file:
                    self._add(ending, iter(lambda: file.read(_CHUNK_BYTES), b""))

    def _add(self, ending: str, chunks: Iterable[bytes]) -> None:
        start, digest = self._spool.tell(), hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            self._spool.write(chunk)
        self._spans[ending], self.digests[ending] = (start, self._spool.tell()), digest.hexdigest()
