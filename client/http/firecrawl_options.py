"""Firecrawl's options and metadata, in our terms."""

import mimetypes
import re
from typing import Any, Literal, cast

from pydantic import ConfigDict, Field, field_validator
from pydantic.alias_generators import to_camel

from ...contract.model import Frozen
from ...contract.page.ranges import LAST_NUMBER
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt
from ...contract.request import media
from ...contract.request.profile import ProfileName

_LONGEST_MS = 2**53
_BARE_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?#]|$)")
_OFFICE = "application/vnd.openxmlformats-officedocument"
_OTHER_TYPES = {
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".webp": media.WEBP,
    ".hif": media.HEIF,
}
"""Those that Python's own table lacks, or has only in later releases."""
_NO_BROWSER = "documents are fetched without a browser"
_REFUSED_WHEN_SET = {
    "actions": _NO_BROWSER,
    "mobile": _NO_BROWSER,
    "profile": _NO_BROWSER,
    "includeTags": "the whole document is always converted",
    "excludeTags": "the whole document is always converted",
    "location": "documents are fetched from where this service runs",
    "lockdown": "the URL is always fetched",
    "minAge": "the URL is always fetched",
    "redactPII": "nothing is redacted",
    "checkPromptInjection": "the text is not screened",
    "threatProtection": "URLs are not screened against threat lists",
    "zeroDataRetention": "Temporal keeps each job's history; storeInCache: false keeps no file and no text",
    "useMock": "there are no mocks",
    "domainTools": "there are no domain tools",
}


class _Wire(Frozen):
    """Clients send keys of their own, so unknown ones are kept and looked at, not refused."""

    model_config = ConfigDict(alias_generator=to_camel, extra="allow")


class Parser(_Wire):
    type: Literal["pdf", "image"]
    mode: Literal["fast", "auto", "ocr"] | None = None
    max_pages: int | None = Field(
        default=None, ge=1, description="Convert this many pages of a PDF, as a declared range."
    )
    pages: bool | None = Field(default=None, description="Also give each page's Markdown.")
    page_markdown: bool | None = Field(default=None, description="The earlier name of pages.")
    page_markers: bool | None = None
    blocks: bool | None = None

    @property
    def profile(self) -> ProfileName:
        return "standard" if self.mode is None or self.mode == "auto" else self.mode

    @property
    def by_page(self) -> bool:
        return bool(self.page_markdown if self.pages is None else self.pages)

    @property
    def range(self) -> str | None:
        return f"1-{min(self.max_pages, LAST_NUMBER)}" if self.max_pages else None


class ParseOptions(_Wire):
    formats: list[str | dict[str, Any]] | None = Field(default=None, examples=[["markdown"]])
    parsers: list[Parser] | None = None
    timeout: float | None = Field(default=None, gt=0, le=_LONGEST_MS, description="In milliseconds.")
    max_age: float | None = Field(default=None, ge=0, le=_LONGEST_MS, description="0 converts again.")
    only_main_content: bool | None = Field(default=None, description="False keeps running headers and page numbers.")
    store_in_cache: bool | None = Field(default=None, description="False keeps nothing once the answer is given.")
    proxy: str | None = None

    @field_validator("parsers", mode="before")
    @classmethod
    def _names_as_objects(cls, parsers: object) -> object:
        if not isinstance(parsers, list):
            return parsers
        return [{"type": parser} if isinstance(parser, str) else parser for parser in cast(list[object], parsers)]

    @property
    def pdf(self) -> Parser:
        return next((parser for parser in self.parsers or () if parser.type == "pdf"), Parser(type="pdf"))

    def unhonoured(self) -> str | None:
        """The first option that would change the answer and that we cannot follow, with the reason."""
        for name, why in _REFUSED_WHEN_SET.items():
            if (self.model_extra or {}).get(name):
                return f"{name} is not supported: {why}."
        if any((form if isinstance(form, str) else form.get("type")) != "markdown" for form in self.formats or ()):
            return "formats: only markdown is supported."
        if self.parsers is not None and not any(parser.type == "pdf" for parser in self.parsers):
            return "parsers: a list without pdf asks for the file unparsed, which is not supported."
        if self.pdf.blocks:
            return "parsers: blocks is not supported; pages gives each page's Markdown."
        if self.proxy not in (None, "basic", "auto"):
            return "proxy is not supported: a server's refusal is reported, and never routed around."
        return None


class ScrapeOptions(ParseOptions):
    url: str = Field(examples=["https://example.org/report.pdf"])
    headers: dict[str, str] | None = Field(default=None, description="Sent to the URL's own origin only.")

    @field_validator("url")
    @classmethod
    def _with_scheme(cls, url: str) -> str:
        return f"http://{url.strip()}" if _BARE_HOST.match(url.strip()) else url


def formats() -> list[dict[str, Any]]:
    """What `parse` reads, a suffix at a time."""
    types = mimetypes.MimeTypes().types_map[True] | _OTHER_TYPES
    return [
        {
            "format": suffix[1:],
            "kind": "image" if types.get(suffix, "").startswith("image/") else "document",
            "extensions": [suffix],
            "mimeTypes": [types[suffix]] if suffix in types else [],
            "available": True,
        }
        for suffix in sorted(media.DOCUMENT_SUFFIXES)
    ]


def metadata(receipt: Receipt, source: str) -> dict[str, Any]:
    return {
        "sourceURL": source,
        "url": source,
        "statusCode": 200,
        "contentType": receipt.media_type,
        "numPages": len(receipt.pages.requested),
        "totalPages": receipt.pages.total,
        "cacheState": "hit" if receipt.cache.lookup == "hit" else "miss",
        "scrapeId": receipt.ids.job,
        "receipt": receipt.model_dump(mode="json"),
    }


def warning(receipt: Receipt) -> str | None:
    """What a caller who never opens the receipt must still be told of a success."""
    lines: list[str] = []
    if len(receipt.pages.requested) < (receipt.pages.total or 0):
        pages = account.name_pages(receipt.pages.requested, receipt.pages.unit)
        lines.append(f"maxPages makes this a range: {pages} of {receipt.pages.total}.")
    lines += account.faults(receipt)
    if receipt.media_type == media.HTML:
        lines.append("The HTML was read as a file: no script ran, and the whole page is kept.")
    return " ".join(lines) or None
