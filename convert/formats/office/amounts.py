"""Amounts whose currency sign, closing bracket or per cent sign has a column of its own, only to line them up."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from ....contract.page.blocks import Block
from .content import Placed
from .runs import tidy

_BEFORE = re.compile(r"\(? ?[A-Z]{0,3}[$€£¥₹₩₽₪₺] ?\(?|\(")
_AFTER = re.compile(r"\) ?%?|% ?\)?|\)? ?[€£¥₽]")
_AMOUNT = re.compile(r"\W{0,3}\d[\d\W]*|[-–—−]+")


def rejoined(cells: Sequence[Placed]) -> Sequence[Placed]:
    """The cells of a table, with each column that holds only such signs merged into the amounts beside it."""
    blocks = {
        (cell.row, cell.column): cell.items[0]
        for cell in cells
        if len(cell.items) == 1 and isinstance(cell.items[0], Block) and cell.items[0].runs
    }
    ends = {(cell.row, cell.column + cell.columns): cell.column for cell in cells}
    columns: defaultdict[int, list[int]] = defaultdict(list)
    for cell in cells:
        if cell.items and cell.columns == 1:
            columns[cell.column].append(cell.row)

    def holds(pattern: re.Pattern[str], row: int, column: int) -> bool:
        return (row, column) in blocks and pattern.fullmatch(blocks[row, column].text) is not None

    joined: dict[tuple[int, int], Block] = {}
    gone: list[int] = []
    for column, rows in sorted(columns.items()):
        for sign, places in (
            (_BEFORE, [(row, column + 1) for row in rows]),
            (_AFTER, [(row, ends.get((row, column), -1)) for row in rows]),
        ):
            if all(holds(sign, row, column) and holds(_AMOUNT, row, place) for row, place in places):
                for row, place in places:
                    amount, own = joined.get((row, place), blocks[row, place]), blocks[row, column].runs
                    runs = own + amount.runs if sign is _BEFORE else amount.runs + own
                    joined[row, place] = amount.but(runs=tidy(runs))
                gone.append(column)
                break
    if not gone:
        return cells
    kept: list[Placed] = []
    for cell in cells:
        left, right = (edge - bisect_left(gone, edge) for edge in (cell.column, cell.column + cell.columns))
        if right > left or (cell.items and cell.columns > 1):
            items = [joined[place]] if (place := (cell.row, cell.column)) in joined else cell.items
            kept.append(cell._replace(column=left, columns=max(1, right - left), items=[*items]))
    return kept
