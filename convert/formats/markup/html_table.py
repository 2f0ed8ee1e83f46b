"""An HTML table, which may hold data or only lay out a page."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ....contract.page.blocks import Block
from ..office.content import Item, Placed
from ..office.grid import arranged
from ..office.package import whole_number

_MAX_SPAN_CELLS = 1000
"""The HTML standard's own bound."""
_FRAMED = ("table", "heading", "code")
"""A table without heads that holds any of these only lays out its page."""


class LoneRow(NamedTuple):
    """A table of one row. Mails set each row of a table as one, so it waits for those after it."""

    cells: list[Placed]


HtmlItem = Item | LoneRow


def with_rows_joined(entries: Sequence[HtmlItem]) -> Iterator[Item]:
    for width, group in groupby(entries, lambda each: len(each.cells) if isinstance(each, LoneRow) else 0):
        own: list[Any] = [*group]
        rows = enumerate(own if width else ())
        cells = [cell._replace(row=number, rows=1) for number, row in rows for cell in row.cells]
        yield from arranged(cells, layout=False) if width else own


class HtmlTable:
    def __init__(self, *, layout: bool) -> None:
        self._layout, self.headed = layout, False
        self._cells: list[Placed] = []
        self._row = self._column = 0
        self._covered_until: dict[int, int] = {}

    def start_row(self) -> None:
        self._row, self._column = self._row + 1, 0

    def start_cell(self, tag: str, attributes: Mapping[str, str]) -> list[Any]:
        """The list that takes the cell's content."""
        while self._covered_until.get(self._column, 0) > self._row:
            self._column += 1
        rows = max(1, whole_number(attributes.get("rowspan")))
        columns = min(_MAX_SPAN_CELLS, max(1, whole_number(attributes.get("colspan"))))
        self._cells.append(cell := Placed(self._row, self._column, rows, columns, []))
        if rows > 1:
            self._covered_until |= dict.fromkeys(range(self._column, self._column + columns), self._row + rows)
        self._column += columns
        self.headed |= tag == "th"
        return cell.items

    def last_cell(self, otherwise: list[HtmlItem]) -> list[Any]:
        """The list that takes the content of a hidden cell, which has no column of its own."""
        return self._cells[-1].items if self._cells else otherwise

    def items(self) -> Sequence[HtmlItem]:
        inside: list[HtmlItem] = [item for cell in self._cells for item in cell.items]
        framing = (isinstance(each, LoneRow) or (isinstance(each, Block) and each.kind in _FRAMED) for each in inside)
        if self._layout or (not self.headed and any(framing)):
            return inside
        cells = [cell._replace(items=[*with_rows_joined(cell.items)]) if cell.items else cell for cell in self._cells]
        if len(cells) > 1 and inside and cells[0].row == cells[-1].row:
            return [LoneRow(cells)]
        return arranged(cells, layout=False)
