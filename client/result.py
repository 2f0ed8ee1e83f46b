"""What a caller gets: a receipt always, and text that cannot be taken for more than it is."""

import io
from collections.abc import Iterator
from functools import cached_property

from ..contract.errors import IncompleteResult
from ..contract.page.result import Page, ResultHeader
from ..contract.receipt import account
from ..contract.receipt.receipt import Receipt
from ..render.output import chunks
from ..render.output.formats import Form, text_of


class Result:
    def __init__(self, receipt: Receipt, stored: bytes = b"") -> None:
        self.receipt, self._stored = receipt, stored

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

    def to_markdown(self, *, page_markers: bool = False, keep_margins: bool = False, partial: bool = False) -> str:
        return "".join(self.stream(Form(page_markers=page_markers, keep_margins=keep_margins), partial=partial))

    @cached_property
    def pages(self) -> tuple[Page, ...]:
        """Each requested page with its state, the missing ones too. Empty if no page was read."""
        return tuple(self._pages())

    def chunks(self, size: int = chunks.DEFAULT_SIZE, *, partial: bool = False) -> list[chunks.Chunk]:
        self._allow(partial)
        return list(chunks.chunks(self._pages(), self.receipt, size))

    def stream(self, form: Form, *, partial: bool = False) -> Iterator[str]:
        """An output format in pieces, so that a long document is never held twice."""
        self._allow(partial)
        return text_of(self._pages(), self.receipt, form)

    def _pages(self) -> Iterator[Page]:
        lines = io.BytesIO(self._stored)
        if header := lines.readline():
            ResultHeader.model_validate_json(header)  # Refuses the format of a newer release.
        return map(Page.model_validate_json, lines)

    def _allow(self, partial: bool) -> None:
        if not (partial or self.complete):
            state = f"The verdict is {self.receipt.verdict}." if self.receipt.verdict else "The job is still running."
            advice = "What text there is, is in `partial_markdown`."
            raise IncompleteResult(" ".join([state, *account.faults(self.receipt)[:3], advice]), self.receipt)
