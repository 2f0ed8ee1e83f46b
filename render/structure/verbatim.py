"""Text that is Markdown already, cut into its blocks and otherwise left as it was written."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html.parser import HTMLParser
from typing import TYPE_CHECKING

from ...contract.page.result import Part, PlainCell
from .. import escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n(?:---|\.\.\.)\n+", re.DOTALL)
_SPAN = re.compile(r"[1-9][0-9]{0,2}")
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
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


def parts_of(markdown: str) -> Iterator[Part]:
    text = escape.verbatim(escape.clean(markdown))
    if matter := _FRONT_MATTER.match(text):
        yield Part(markdown=matter[0].rstrip(), kind="code")
        text = text[matter.end() :]
    lines, tokens = text.split("\n"), parser().parse(text)
    starts = [(at, token.map[0]) for at, token in enumerate(tokens) if token.level == 0 and token.map] or [(0, 0)]
    for index, (at, line) in enumerate(starts):
        following, end = starts[index + 1] if index + 1 < len(starts) else (len(tokens), len(lines))
        own, source = tokens[at:following], "\n".join(lines[line if index else 0 : end]).lstrip("\n").rstrip()
        if source:
            yield _part(own, source, "\n" if index and lines[line - 1].strip() else "\n\n")


def _part(tokens: Sequence["Token"], source: str, glue: str) -> Part:
    kind = _KINDS.get(tokens[0].type.removesuffix("_open"), "paragraph") if tokens else "paragraph"
    part = Part(markdown=source, kind=kind, glue=glue)
    if kind == "heading":
        return part.but(heading=_plain(tokens[1]), level=int(tokens[0].tag[1]))
    if kind == "table":
        return part.but(cells=tuple(_cells(tokens)))
    if source.startswith("<table") and source.endswith("</table>") and (cells := _TableCells(source).cells):
        return part.but(kind="table", cells=tuple(cells))
    return part


class _TableCells(HTMLParser):
    """Of a table whose cells span, which Markdown can only hold as HTML."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self._cells: list[PlainCell] = []
        self._tall: list[PlainCell] = []
        self._row, self._column = -1, 0
        self.feed(source)
        self.cells = [(*cell[:4], cell[4].strip()) for cell in self._cells if cell[4].strip()]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._row, self._column = self._row + 1, 0
            self._tall = sorted((cell for cell in self._tall if cell[0] + cell[2] > self._row), key=lambda c: c[1])
        elif tag in ("td", "th"):
            for _, column, _, columns, _ in self._tall:
                self._column = column + columns if column <= self._column < column + columns else self._column
            sizes = {name: int(size) for name, size in attrs if size and _SPAN.fullmatch(size)}
            cell = max(self._row, 0), self._column, sizes.get("rowspan", 1), sizes.get("colspan", 1), ""
            self._cells.append(cell)
            self._tall += [cell] * (cell[2] > 1)
            self._column += cell[3]
        else:
            self.handle_data({"br": "\n", "sup": "^", "sub": "_"}.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if self._cells:
            self._cells[-1] = (*self._cells[-1][:4], self._cells[-1][4] + data)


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
