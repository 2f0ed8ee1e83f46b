"""Page records to pages of Markdown."""

from collections.abc import Callable, Iterable, Iterator

from ..contract.records import PageRecord, PageStatus
from ..contract.result import Page, Part


def render_pages(records: Callable[[], Iterable[PageRecord]]) -> Iterator[Page]:
    for record in records():
        status = {name: getattr(record, name) for name in PageStatus.model_fields}
        yield Page(**status, parts=tuple(Part(markdown=block.text) for block in record.blocks))
