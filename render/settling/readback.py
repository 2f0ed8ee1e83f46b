"""Finished Markdown as blocks again, so that any page can be shown without its markup."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...contract.page.blocks import Block, Cell, Run
from ...contract.page.records import PageRecord, PageState
from ...contract.page.result import Page, Part
from ...contract.page.words import unpack_words
from ..structure.verbatim import parser, parts_of

if TYPE_CHECKING:
    from markdown_it.token import Token

_STYLES = {"strong": "bold", "em": "italic", "sup": "raised", "sub": "lowered", "del": "struck"}
_TAG = re.compile(r"<(/?)(\w+)>")


def record_of(page: Page) -> PageRecord:
    """All its places are on the page as a viewer shows it. Its state tells only whether it is in doubt."""
    return PageRecord(
        number=page.number,
        state=PageState.DOUBTFUL if page.state in (PageState.DOUBTFUL, PageState.DAMAGED) else PageState.ACCEPTED,
        reason=page.reason,
        blocks=tuple(_blocks_of(page.parts)),
        findings=page.findings,
        words=unpack_words(page.words),
    )


def blocks_in(markdown: str) -> Iterator[Block]:
    return _blocks_of(parts_of(markdown))


def _blocks_of(parts: Iterable[Part]) -> Iterator[Block]:
    for part in parts:
        if part.cells:
            boxes = part.cell_boxes or [None] * len(part.cells)
            cells = (
                Cell(text=text, row=row, column=column, rows=rows, columns=columns, box=box)
                for (row, column, rows, columns, text), box in zip(part.cells, boxes, strict=True)
            )
            box = next(iter(part.boxes), None)
            yield Block(kind="table", cells=tuple(cells), more_rows=part.more_rows, box=box, boxes=part.boxes)
        else:
            yield from (block.but(boxes=part.boxes) for block in _prose(part.markdown.lstrip(" ")))


def _prose(markdown: str) -> Iterator[Block]:
    marker, heading, tokens = None, False, parser().parse(markdown)
    for token in tokens:
        if token.type == "list_item_open":
            marker = token.info + token.markup if token.info else "•"
        elif token.type in ("fence", "code_block", "html_block"):
            yield Block(kind="code", runs=(Run(text=token.content.rstrip("\n")),))
        elif token.type == "inline":
            yield Block(kind="heading" if heading else "paragraph", marker=marker, runs=tuple(_runs(token)))
            marker = None
        heading = token.type == "heading_open"
    # The parser takes a short footnote for the definition of a link.
    yield from [Block(kind="paragraph", runs=(Run(text=markdown),))] if markdown and not tokens else ()


def _runs(inline: "Token") -> Iterator[Run]:
    styles: dict[str, bool] = {}
    for token in inline.children or ():
        tag = _TAG.fullmatch(token.content) if token.type == "html_inline" else None
        if style := _STYLES.get(tag[2] if tag else token.tag):
            styles[style] = not tag[1] if tag else token.nesting > 0
        elif text := {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content):
            yield Run(text=text).but(**styles)
