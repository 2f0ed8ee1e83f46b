"""An HTML table, which may hold data or only lay out a page."""

from collections.abc import Mapping

from ....contract.page.blocks import Block
from ..office.content import Item, Placed
from ..office.grid import arranged
from ..office.package import whole_number

_MAX_SPAN_CELLS = 1000
"""The HTML standard's own bound."""


class HtmlTable:
    def __init__(self, *, layout: bool) -> None:
        self._layout, self._headed = layout, False
        self._cells: list[Placed] = []
        self._row = self._column = 0
        self._covered_until: dict[int, int] = {}

    def start_row(self) -> None:
        self._row, self._column = self._row + 1, 0

    def start_cell(self, tag: str, attributes: Mapping[str, str]) -> list[Item]:
        """The list that takes the cell's content."""
        while self._covered_until.get(self._column, 0) > self._row:
            self._column += 1
        rows = max(1, whole_number(attributes.get("rowspan")))
        columns = min(_MAX_SPAN_CELLS, max(1, whole_number(attributes.get("colspan"))))
        self._cells.append(cell := Placed(self._row, self._column, rows, columns, []))
        if rows > 1:
            self._covered_until |= dict.fromkeys(range(self._column, self._column + columns), self._row + rows)
        self._column += columns
        self._headed |= tag == "th"
        return cell.items

    def last_cell(self, otherwise: list[Item]) -> list[Item]:
        """The list that takes the content of a hidden cell, which has no column of its own."""
        return self._cells[-1].items if self._cells else otherwise

    def items(self) -> list[Item]:
        kinds = {item.kind for cell in self._cells for item in cell.items if isinstance(item, Block)}
        layout = self._layout or (not self._headed and not kinds.isdisjoint(("table", "heading", "code")))
        return arranged(self._cells, layout=layout)
