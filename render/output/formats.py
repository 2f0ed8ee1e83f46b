"""The output formats. Each is cut from the stored result, so none converts again."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from ...contract.errors import NewerRelease
from ...contract.model import Frozen
from ...contract.page.about import About
from ...contract.page.result import Page
from ...contract.receipt.receipt import Receipt
from .blocks import with_blocks, with_figures
from .chunks import DEFAULT_SIZE, DEFAULT_TOKENS, Chunk
from .markdown import with_margins

SUFFIXES = {"markdown": ".md", "json": ".json", "chunks": ".chunks.jsonl"}
_NOT_IN_JSON = {"parts", "headers", "wordless", "sheet", "words", "replaces_layer", "turn"}
_LABEL = re.compile(
    r"(?P<format>markdown|json|chunks)(?::(?P<size>\d+)(?:@(?P<tokenizer>.+?))?(?:\+overlap:(?P<overlap>\d+))?)?"
    r"(?P<flags>(?:\+(?:page-markers|margins|figures|tables|searchable))*)"
)


class Form(Frozen):
    format: Literal["markdown", "json", "chunks"] = "markdown"
    page_markers: bool = False
    keep_margins: bool = False
    chunk_size: int = DEFAULT_SIZE
    tokenizer: str | None = None
    max_tokens: int | None = None
    overlap: int = 0
    figures: bool = False
    tables: bool = False
    searchable: bool = False
    """These three are files that the command line writes beside the text."""

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format]

    @property
    def label(self) -> str:
        """Equal labels give equal bytes."""
        size = f"{self.max_tokens or DEFAULT_TOKENS}@{self.tokenizer}" if self.tokenizer else self.chunk_size
        chunking = f":{size}" + f"+overlap:{self.overlap}" * bool(self.overlap)
        detail = {"markdown": "+page-markers" * self.page_markers, "chunks": chunking}.get(self.format, "")
        beside = "+figures" * self.figures + "+tables" * self.tables + "+searchable" * self.searchable
        return self.format + detail + "+margins" * self.keep_margins + beside

    @classmethod
    def labelled(cls, label: str) -> "Form":
        """The form that has this label."""
        flags = {"page_markers": "page-markers", "keep_margins": "margins", "figures": "figures", "tables": "tables"}
        flags["searchable"] = "searchable"
        found = _LABEL.fullmatch(label)
        if found is None:
            raise NewerRelease("an output's form")
        size = {"max_tokens" if found["tokenizer"] else "chunk_size": found["size"]} if found["size"] else {}
        chosen = {name: f"+{flag}" in found["flags"] for name, flag in flags.items()}
        named = {name: found[name] for name in ("format", "tokenizer", "overlap") if found[name]}
        return cls.model_validate(named | size | chosen)


def shaped(pages: Iterable[Page], form: Form, links: Mapping[str, str]) -> Iterable[Page]:
    """The pages with the figures and margins that the form asks for."""
    pages = with_figures(pages, links) if links or form.format == "json" else pages
    return with_margins(pages) if form.keep_margins else pages


def chunk_lines(chunks: Iterable[Chunk]) -> Iterator[str]:
    for chunk in chunks:
        fields = chunk.model_dump(mode="json")
        fields["regions"] = [region.model_dump(exclude_none=True) for region in chunk.regions]
        yield json.dumps(fields, ensure_ascii=False, separators=(",", ":")) + "\n"


def json_of(pages: Iterable[Page], receipt: Receipt, about: About) -> Iterator[str]:
    head = {
        "format": 1,
        "verdict": receipt.verdict,
        "scope": receipt.scope,
        "artifact": receipt.ids.artifact,
        "unit": receipt.pages.unit,
        "total": receipt.pages.total,
        **about.model_dump(),
    }
    yield json.dumps(head).removesuffix("}") + ', "pages": ['
    for index, (page, blocks) in enumerate(with_blocks(pages)):
        fields = page.model_dump(mode="json", exclude=_NOT_IN_JSON)
        fields |= {"markdown": page.markdown, "blocks": [block.model_dump(exclude_none=True) for block in blocks]}
        yield ("," if index else "") + "\n" + json.dumps(fields, ensure_ascii=False)
    yield "\n]}\n"
