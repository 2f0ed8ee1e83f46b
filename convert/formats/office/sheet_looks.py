"""What a sheet says by how it shows its cells, written into them: indents, filters and fonts of symbols."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from ....text import symbols
from ....text.markers import is_value
from .grid import Grid

_RowAndColumn = tuple[int, int]

_INDENT, _FILTERED = "› ", "[hidden by a filter]"


def show_indents(grid: Grid, indents: Mapping[_RowAndColumn, float]) -> None:
    """Only where a column's words step in and out again, as items do under their subtotals. Elsewhere it is padding."""
    columns: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    wanted = {column for _, column in indents}
    for row in sorted(grid.rows) if wanted else ():
        for column in wanted.intersection(cells := grid.rows[row]):
            columns[column] += [] if is_value(cells[column]) else [(row, indents.get((row, column), 0))]
    for column, own in columns.items():
        if any(above > below for (_, above), (_, below) in pairwise(own[1:])):
            steps = sorted({indent for _, indent in own})
            for row, indent in own:
                grid.rows.opened(row)[column] = _INDENT * steps.index(indent) + grid.rows[row][column]


def show_filter(grid: Grid, hidden: Iterable[int]) -> None:
    """In a column of its own, since a subtotal leaves those rows out."""
    if rows := [row for row in hidden if row in grid.rows]:
        column = 1 + max(max(grid.rows[row]) for row in rows)
        while any(column in cells for cells in grid.rows.values()):
            column += 1
        for row in rows:
            grid.put(row, column, _FILTERED)


def spell_symbols(grid: Grid, fonts: Mapping[_RowAndColumn, str]) -> None:
    for (row, column), font in fonts.items():
        if text := grid.rows.get(row, {}).get(column):
            grid.rows.opened(row)[column] = symbols.spelled(text, font)
