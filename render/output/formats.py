"""The output formats. Each is cut from the stored result, so none converts again."""

import json
from collections.abc import Iterable, Iterator
from typing import Literal

from ...contract.model import Frozen
from ...contract.page.result import Page
from ...contract.receipt.receipt import Receipt
from .chunks import DEFAULT_SIZE, chunks
from .markdown import markdown, with_margins

JSON_START = '{"format": 1, "verdict": '
SUFFIXES = {"markdown": ".md", "json": ".json", "chunks": ".chunks.jsonl"}


class Form(Frozen):
    format: Literal["markdown", "json", "chunks"] = "markdown"
    page_markers: bool = False
    keep_margins: bool = False
    chunk_size: int = DEFAULT_SIZE

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format]

    @property
    def label(self) -> str:
        """Equal labels give equal bytes."""
        detail = {"markdown": "+page-markers" if self.page_markers else "", "chunks": f":{self.chunk_size}"}
        return self.format + detail.get(self.format, "") + "+margins" * self.keep_margins


def text_of(pages: Iterable[Page], receipt: Receipt, form: Form) -> Iterator[str]:
    pages = with_margins(pages) if form.keep_margins else pages
    if form.format == "json":
        return _json(pages, receipt)
    if form.format == "chunks":
        return (chunk.model_dump_json() + "\n" for chunk in chunks(pages, receipt, form.chunk_size))
    return markdown(pages, receipt, page_markers=form.page_markers)


def _json(pages: Iterable[Page], receipt: Receipt) -> Iterator[str]:
    head = {
        "format": 1,
        "verdict": receipt.verdict,
        "scope": receipt.scope,
        "artifact": receipt.ids.artifact,
        "unit": receipt.pages.unit,
        "total": receipt.pages.total,
    }
    yield json.dumps(head).removesuffix("}") + ', "pages": ['
    for index, page in enumerate(pages):
        fields = page.model_dump(mode="json", exclude={"parts", "headers"}) | {"markdown": page.markdown}
        yield ("," if index else "") + "\n" + json.dumps(fields, ensure_ascii=False)
    yield "\n]}\n"
