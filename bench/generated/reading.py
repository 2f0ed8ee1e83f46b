"""Markdown as a reader sees it once it is rendered: lines of text, and tables of cells."""

import re
import unicodedata
from dataclasses import dataclass

from lxml import html
from markdown_it import MarkdownIt

Table = list[list[str]]
"""Rows of equal length. A cell that spans columns stands in the first; one that spans rows stands in each."""


class Spanned(str):
    """The empty place that the cell to its left reaches over."""


_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_BLOCKS = {"p", "div", "li", "br", "pre", "blockquote", "caption", "dt", "dd", "tr", "h1", "h2", "h3", "h4", "h5", "h6"}
_SAME = str.maketrans("−–—‐‑’☒✓✔✗✘☓□", "-----'☑☑☑☑☑☑☐")


def plain(text: str) -> str:
    """Text on one line, with one spelling for spaces, dashes, ligatures and tick boxes."""
    text = unicodedata.normalize("NFKC", text).translate(_SAME)
    return " ".join(re.sub(r"\[\s?\]", "☐", re.sub(r"\[[xX☑]\]", "☑", text)).split())


@dataclass(frozen=True)
class Reading:
    lines: list[str]
    """Every line in order. A table's row is one line."""
    tables: list[Table]
    flow: str
    """All the lines as one text, with a mark around each row of a table."""


def _table(element: html.HtmlElement) -> Table:
    rows = element.xpath("./tr | ./*/tr")
    cells: dict[tuple[int, int], str] = {}
    for top, row in enumerate(rows):
        left = 0
        for cell in row.xpath("./td | ./th"):
            while (top, left) in cells:
                left += 1
            for down in range(int(cell.get("rowspan", 1))):
                for right in range(int(cell.get("colspan", 1))):
                    cells[top + down, left + right] = Spanned() if right else plain(cell.text_content())
    width = max((column + 1 for _, column in cells), default=0)
    return [[cells.get((row, column), "") for column in range(width)] for row in range(len(rows))]


def read(markdown: str) -> Reading:
    root = html.fragment_fromstring(_MARKDOWN.render(markdown), create_parent="div")
    for comment in root.xpath("//comment()"):
        comment.drop_tree()
    for element in root.iter(*_BLOCKS, "td", "th"):
        element.tail = ("\n" if element.tag in _BLOCKS else " ") + (element.tail or "")
    for item in root.xpath("//ol/li"):
        # A number that opens a line is still shown when Markdown takes it for a list's.
        item.text = f"{int(item.getparent().get('start', 1)) + item.getparent().index(item)}. {item.text or ''}"
    tables = [_table(element) for element in root.iter("table")]
    for row in root.xpath("//tr[not(ancestor::tr)]"):
        text, tail = plain(row.text_content()), row.tail
        row.clear()
        row.text, row.tail = f"¦ {text} ¦", tail
    lines = [line for line in map(plain, root.text_content().splitlines()) if line]
    return Reading([line.strip("¦ ") for line in lines], tables, " ".join(lines))
