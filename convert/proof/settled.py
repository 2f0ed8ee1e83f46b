"""The questions that remain for a table whose proposer weighs readings, and finds no other likely.

That answers the objections that only suspect another reading. What stands around it is asked about as for any table.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ...contract.page.blocks import Block, Cell, Question
from ...text.markers import is_value
from ..page.geometry import merged, union
from . import table_cells, table_columns, table_rows, table_shape, tables
from .grid import PlacedTable
from .proposal import Proposal

_ANSWERED = (
    table_rows.is_ambiguous,
    table_rows.parts_a_ruled_row,
    table_columns.spans_a_gutter,
    table_cells.holds_two_texts,
    table_cells.cuts_a_phrase,
)


def failed(proposal: Proposal, at: int) -> Question | None:
    grids = Proposal([*map(_table, _grids(proposal.blocks[at].cells))], proposal.phrases[at], proposal.near)
    # A page may begin or end within a record.
    but = _ANSWERED if len(grids.blocks) == 1 else (*_ANSWERED, table_shape.has_too_few_rows)
    for each, grid in enumerate(grids.blocks):
        if (grid.cells[-1].row or not each) and (question := tables.failed(PlacedTable(grids, each), but=but)):
            return question
    return None


def has_heads(table: Block) -> bool:
    """Then it needs none of those above it."""
    first = [each for each in table.cells if not each.row]
    return len(first) > 2 and not any(is_value(each.text) for each in first)


def _grids(cells: Sequence[Cell]) -> Iterator[list[list[Cell]]]:
    """Rows that share no column with the others are a table inside the table, and a new one where its head returns."""
    rows = [[*row] for _, row in groupby(cells, key=lambda cell: cell.row)]
    spans = merged((row[0].column, row[-1].column + row[-1].columns - 1) for row in rows)
    if len(spans) == 1 or any(first == last for first, last in spans):
        yield rows
        return
    for first, last in spans:
        own = [row for row in rows if first <= row[0].column <= last]
        heads = [at for at, row in enumerate(own) if [each.text for each in row] == [each.text for each in own[0]]]
        yield from (own[start:end] for start, end in pairwise([*heads, len(own)]))


def _table(rows: Sequence[list[Cell]]) -> Block:
    first = min(row[0].column for row in rows)
    cells = tuple(cell.but(row=at, column=cell.column - first) for at, row in enumerate(rows) for cell in row)
    return Block(kind="table", cells=cells, box=union(cell.box for cell in cells if cell.box))
