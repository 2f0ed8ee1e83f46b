"""The questions about what is inside a table: is it one table, and could it be read another way?"""

from collections.abc import Callable, Collection, Iterator

from ...contract.page.blocks import Question
from . import table_cells, table_columns, table_rows, table_shape
from .grid import PlacedCell, PlacedTable

_Test = Callable[[PlacedTable], Iterator[PlacedCell]]

OBJECTIONS: tuple[tuple[_Test, Question], ...] = (
    (table_rows.parts_a_row, "neighbours"),
    (table_cells.cuts_a_phrase, "neighbours"),
    (table_cells.parts_a_sign, "neighbours"),
    (table_columns.has_no_columns, "table"),
    (table_columns.spans_a_gutter, "table"),
    (table_rows.cuts_prose, "table"),
    (table_rows.cuts_a_list, "table"),
    (table_rows.parts_a_cell, "table"),
    (table_rows.parts_a_ruled_row, "table"),
    (table_cells.holds_a_gap, "table"),
    (table_rows.joins_rows, "table"),
    (table_rows.spans_its_labels, "table"),
    (table_rows.takes_a_row_into_its_head, "table"),
    (table_columns.strays_from_its_column, "table"),
    (table_columns.joins_columns, "table"),
    (table_columns.misses_its_column, "table"),
    (table_columns.repeats_a_head, "table"),
    (table_columns.spans_too_little, "table"),
    (table_columns.spans_too_much, "table"),
    (table_cells.holds_two_texts, "table"),
    (table_shape.has_too_few_rows, "table"),
    (table_shape.is_a_form, "table"),
    (table_shape.has_rows_that_overlap, "table"),
    (table_shape.reaches_past_its_rules, "table"),
    (table_shape.has_a_head_like_its_rows, "table"),
    (table_shape.is_two_side_by_side, "table"),
    (table_shape.is_two_in_turn, "table"),
    (table_rows.is_ambiguous, "ambiguous"),
)


def failed(table: PlacedTable, but: Collection[_Test] = ()) -> Question | None:
    if table.loose or not table.cells:
        return "explained"
    return next(
        (question for objection, question in OBJECTIONS if objection not in but and any(objection(table))), None
    )
