"""What a caller gets: a receipt always, and text that cannot be taken for more than it is."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Unpack

from ..contract.job.callers import unknown
from ..contract.job.report import bare_receipt
from ..contract.page.about import About
from ..contract.page.findings import Weight
from ..contract.page.records import PageState
from ..contract.page.result import Page, ResultHeader
from ..contract.receipt import account
from ..contract.receipt.incomplete import IncompleteResult
from ..contract.receipt.receipt import Receipt
from ..render.output.blocks import Field, PlacedBlock, with_blocks, with_figures
from ..render.output.chunks import DEFAULT_SIZE, Chunk, Limit, chunks
from ..render.output.formats import Form, chunk_lines, json_of, shaped
from ..render.output.markdown import markdown
from ..store import pictures
from ..store.blobs import Corrupt
from ..store.tenant import Store
from . import about, tokens
from .forms import TextOptions, read_text_form
from .intake.unlocking import source_file

Links = Mapping[str, str | os.PathLike[str]]
"""The path or URL by which the Markdown links each figure's picture, by the figure's name."""


class Result:
    def __init__(
        self, receipt: Receipt, stored: bytes = b"", store: Store | None = None, password: str | None = None
    ) -> None:
        self.receipt, self._stored, self._store, self._password = receipt, stored, store, password
        self.name: str | None = None
        """For a member, its path inside its container."""
        self.source: str | None = None
        """The path or URL that it was asked for by, without any query or credential. Chunks carry it."""

    def __repr__(self) -> str:
        return f"<Result {self.receipt.verdict or 'still running'} {self.receipt.ids.job}>"

    @property
    def complete(self) -> bool:
        return self.receipt.complete

    @property
    def markdown(self) -> str:
        """Raises `IncompleteResult` unless the verdict is complete."""
        return self.to_markdown()

    @property
    def partial_markdown(self) -> str:
        """Whatever text there is. If it is incomplete, notices say so at its top and at each gap."""
        return self.to_markdown(partial=True)

    def to_markdown(
        self,
        *,
        page_markers: bool = False,
        keep_margins: bool = False,
        partial: bool = False,
        figures: Links | None = None,
    ) -> str:
        form = Form(page_markers=page_markers, keep_margins=keep_margins)
        return "".join(self.stream(form, partial=partial, figures=figures))

    @cached_property
    def pages(self) -> tuple[Page, ...]:
        """Each requested page with its state, the missing ones too. Empty if no page was read."""
        return tuple(self._pages())

    @cached_property
    def about(self) -> About:
        """The document's title, author, dates and language, each None if it is not known."""
        declared = self._header().about
        return declared.but(title=self._title(), language=about.language_of(declared, self._pages()))

    def members(self) -> Iterator["Result"]:
        """The documents directly inside a zip, a mail or a PDF. Its own text holds only their names."""
        if self._store and self.receipt.members and (batch := self.receipt.members.batch):
            for member in results_of(self._store, batch):
                member.source = f"{self.source}/{member.name}" if self.source else member.name
                yield member

    def walk(self) -> Iterator["Result"]:
        """This result, and then those of its members at any depth."""
        yield self
        for member in self.members():
            yield from member.walk()

    @property
    def skipped(self) -> list[str]:
        """The names of the files inside it that are no documents."""
        lines = self.receipt.members
        entries = (
            self._store.batch(lines.batch).entries() if self._store and lines and lines.batch and lines.skipped else ()
        )
        return [entry.name for _, entry in entries if not (entry.request or entry.stopped)]

    def page_pictures(self, numbers: Sequence[int], *, framed: bool = True) -> dict[int, bytes]:
        """These pages as PNG files, with their material findings framed. A slide or a sheet has none."""
        marks = {
            page.number: [f.region for f in page.findings if framed and f.region and f.weight is not Weight.NOTE]
            for page in self._pages()
            if page.number in numbers and page.state is not PageState.MISSING
        }
        if not marks or self.receipt.pages.unit != "page":
            return {}
        with self._source() as source:
            return pictures.page_pictures(source, self.receipt.ids.source or "", marks) if source else {}

    def blocks(self, *, partial: bool = False) -> list[PlacedBlock]:
        """The headings, paragraphs, tables, formulas and figures in reading order, each with its places."""
        self._allow(partial)
        return [block for _, own in with_blocks(with_figures(self._pages(), {})) for block in own]

    def tables(self, *, partial: bool = False) -> list[PlacedBlock]:
        return [block for block in self.blocks(partial=partial) if block.cells]

    def fields(self, *, partial: bool = False) -> list[Field]:
        """Each label with its value, whether it is a block by itself, or in a table or a preserved region."""
        return [field for block in self.blocks(partial=partial) for field in block.fields or ()]

    def write_figures(self, folder: str | os.PathLike[str]) -> dict[str, Path]:
        """Writes each figure as a PNG file, and gives the paths by the figures' names."""
        from .figure_pictures import write_figures

        return write_figures(self._pages(), self.receipt.ids, self._source, Path(folder))

    def write_searchable(self, path: str | os.PathLike[str], *, partial: bool = False) -> Path | None:
        """Writes a scanned PDF or a picture as a PDF with our words in their places. Raises as `markdown` does.

        Gives None, and writes nothing, for a document in which no page was read from its picture.
        """
        from .searchable_copy import write_searchable

        self._allow(partial)
        return write_searchable(self._pages(), self.receipt, self._source, Path(path))

    def chunks(
        self,
        size: int = DEFAULT_SIZE,
        *,
        partial: bool = False,
        tokenizer: tokens.TokenizerLike | None = None,
        max_tokens: int | None = None,
        overlap: int = 0,
    ) -> list[Chunk]:
        """With a tokenizer, `max_tokens` is the limit and `overlap` is in tokens. Else both are in characters."""
        return list(self.iter_chunks(tokens.limit_of(size, tokenizer, max_tokens, overlap), partial=partial))

    def iter_chunks(self, limit: Limit, *, partial: bool = False) -> Iterator[Chunk]:
        self._allow(partial)
        return chunks(self._pages(), self.receipt, limit, source=self.source, title=self._title())

    def stream(self, form: Form, *, partial: bool = False, figures: Links | None = None) -> Iterator[str]:
        """An output format in pieces, so that a long document is never held twice."""
        self._allow(partial)
        pages = shaped(self._pages(), form, {name: os.fspath(link) for name, link in (figures or {}).items()})
        if form.format == "json":
            return json_of(pages, self.receipt, self.about)
        if form.format == "chunks":
            limit = tokens.limit_of(form.chunk_size, form.tokenizer, form.max_tokens, form.overlap)
            return chunk_lines(chunks(pages, self.receipt, limit, source=self.source, title=self._title()))
        return markdown(pages, self.receipt, page_markers=form.page_markers)

    def export(self, *, partial: bool = False, **form: Unpack[TextOptions]) -> str:
        """The text of the file that the command writes with the same flags, in any format."""
        return "".join(self.stream(read_text_form(form), partial=partial))

    def _source(self) -> AbstractContextManager[Path | None]:
        return source_file(self._store, self.receipt.ids, self._password) if self._store else nullcontext()

    def _title(self) -> str | None:
        return about.title_of(self._header().about, self._pages())

    def _header(self) -> ResultHeader:
        """Refuses the format of a newer release."""
        if line := io.BytesIO(self._stored).readline():
            return ResultHeader.model_validate_json(line)
        return ResultHeader.model_construct(about=About())

    def _pages(self) -> Iterator[Page]:
        self._header()
        lines = io.BytesIO(self._stored)
        lines.readline()
        return map(Page.model_validate_json, lines)

    def _allow(self, partial: bool) -> None:
        if not (partial or self.complete):
            state = f"The verdict is {self.receipt.verdict}." if self.receipt.verdict else "The job is still running."
            advice = "What text there is, is in `partial_markdown`."
            raise IncompleteResult(" ".join([state, *account.faults(self.receipt)[:3], advice]), self.receipt)


def stored_result(store: Store, receipt: Receipt, password: str | None = None) -> Result:
    """The password is for drawing a locked file's figures and pages."""
    if receipt.ids.result is None or receipt.continuation.state != "finished":
        return Result(receipt)
    try:
        if receipt.members and receipt.members.batch:
            next(store.batch(receipt.members.batch).entries(), None)
        return Result(receipt, store.results.read(receipt.ids.result), store, password)
    except (OSError, Corrupt):
        return Result(
            unknown(receipt, "The job's result was pruned or quarantined, or the store is failing.", "closed")
        )


def results_of(store: Store, batch: str) -> Iterator[Result]:
    """Of the documents in a stored list."""
    stored = store.batch(batch)
    for index, entry in stored.entries():
        if entry.request:
            never = unknown(bare_receipt(entry.request), "Its batch has not converted it.", "closed")
            result = stored_result(store, stored.outcome(index) or never)
        elif entry.stopped:
            result = Result(entry.stopped)
        else:
            continue
        result.name = result.source = entry.name
        yield result
