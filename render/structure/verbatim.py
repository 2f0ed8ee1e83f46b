"""Text that is Markdown already, cut into its blocks and otherwise left as it was written."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ...contract.page.result import Part, PlainCell
from .. import escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n(?:---|\.\.\.)\n+", re.DOTALL)
_KINDS = {
    "heading": "heading",
    "table": "table",
    "fence": "code",
    "code_block": "code",
    "blockquote": "quote",
    "bullet_list": "list_item",
    "ordered_list": "list_item",
}


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


def parts_of(markdown: str) -> Iterator[Part]:
    text = escape.verbatim(escape.clean(markdown))
    if matter := _FRONT_MATTER.match(text):
        yield Part(markdown=matter[0].rstrip(), kind="code")
        text = text[matter.end() :]
    lines, tokens = text.split("\n"), _parser().parse(text)
    starts = [(at, token.map[0]) for at, token in enumerate(tokens) if token.level == 0 and token.map] or [(0, 0)]
    for index, (at, line) in enumerate(starts):
        following, end = starts[index + 1] if index + 1 < len(starts) else (len(tokens), len(lines))
        own, source = tokens[at:following], "\n".join(lines[line if index else 0 : end]).lstrip("\n").rstrip()
        kind = _KINDS.get(own[0].type.removesuffix("_open"), "paragraph") if own else "paragraph"
        part = Part(markdown=source, kind=kind, glue="\n" if index and lines[line - 1].strip() else "\n\n")
        if kind == "heading":
            part = part.but(heading=_plain(own[1]), level=int(own[0].tag[1]))
        yield from [part.but(cells=tuple(_cells(own))) if kind == "table" else part] if source else []


def _plain(inline: "Token") -> str:
    return "".join(each.content for each in inline.children or () if each.type in ("text", "code_inline")).strip()


def _cells(tokens: Sequence["Token"]) -> Iterator[PlainCell]:
    row, column = -1, 0
    for token in tokens:
        if token.type == "tr_open":
            row, column = row + 1, 0
        elif token.type == "inline":
            yield from [(row, column, 1, 1, text)] if (text := _plain(token)) else []
            column += 1
