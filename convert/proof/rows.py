"""The check that a scan's rows of amounts stay whole, and with their headings. A faded rule can tear a table."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ...contract.page.blocks import Block, Box
from ...contract.page.findings import Finding
from ..interfaces import Candidate, Check, SourcePage
from ..page.geometry import holds_centre
from ..page.page_text import Line, PageText
from .columns import is_amount
from .structure import in_a_figure, structure_finding

_MIN_HEADINGS, _MIN_AMOUNTS, _MAX_HEADING_CHARACTERS = 4, 2, 24
_MAX_HEAD_GAP_EMS, _FLUSH_EMS = 5.5, 0.4


class RowsKept(Check):
    of_layout = True

    def examine(self, page: SourcePage, candidate: Candidate) -> Iterator[Finding]:
        if (text := candidate.text) is None or not text.scanned:
            return
        tables = [block for block in candidate.blocks or () if block.cells and block.box]
        amounts = [line for line in text.lines if is_amount(line) and not in_a_figure(line.box, text)]
        for fault, what in (
            (_out_of_their_rows(amounts, tables), "values are missing from their rows"),
            (_between_columns(amounts, tables), "a value stands under two headings"),
            (_without_their_head(amounts, tables, text), "values are parted from their headings"),
        ):
            if fault:
                yield structure_finding("columns", what, text, fault)
                return


def _out_of_their_rows(amounts: Sequence[Line], tables: Sequence[Block]) -> list[Box]:
    """Those that lie within a table, and in none of its cells."""
    return [
        amount.box
        for table in tables
        for amount in amounts
        if holds_centre(table.box or amount.box, amount.box)
        and not any(cell.box and holds_centre(cell.box, amount.box) for cell in table.cells)
    ]


def _between_columns(amounts: Sequence[Line], tables: Sequence[Block]) -> list[Box]:
    """Those whose cell spans columns that hold amounts of their own."""
    found: list[Box] = []
    for table in tables:
        boxed = ((cell, cell.box) for cell in table.cells if cell.box and cell.row)
        own = [
            (cell, box) for cell, box in boxed if any(a.text == cell.text and holds_centre(box, a.box) for a in amounts)
        ]
        filled = {cell.column for cell, _ in own if cell.columns == 1}
        found += [box for cell, box in own if len(filled & set(range(cell.column, cell.column + cell.columns))) > 1]
    return found


def _without_their_head(amounts: Sequence[Line], tables: Sequence[Block], text: PageText) -> list[Box]:
    """The first amounts under a row of headings, if they line up with those and no table holds both."""
    upright = sorted((line for line in text.lines if line.upright and not line.overlay), key=_foot)
    head: list[Line] = []
    for _, lines in groupby(upright, _foot):
        row = list(lines)
        if own := [line for line in row if line in amounts]:
            near = bool(head) and _foot(row[0]) - _foot(head[0]) < _MAX_HEAD_GAP_EMS * row[0].spans[0].size
            under = [amount.box for amount in own if near and any(_is_flush(amount, heading) for heading in head)]
            if len(under) >= _MIN_AMOUNTS and not any(
                holds_centre(table.box or under[0], under[0]) and holds_centre(table.box or under[0], head[-1].box)
                for table in tables
            ):
                return under
            head = []
        elif len(row) >= _MIN_HEADINGS and all(map(_is_a_heading, row)):
            head = row
    return []


def _foot(line: Line) -> int:
    return round(line.box[3])


def _is_a_heading(line: Line) -> bool:
    return (
        len(line.text) <= _MAX_HEADING_CHARACTERS and line.text[:1].isalpha() and not any(map(str.isdigit, line.text))
    )


def _is_flush(one: Line, other: Line) -> bool:
    left, right = one.box[0] - other.box[0], one.box[2] - other.box[2]
    return min(abs(left), abs(right), abs(left + right) / 2) < _FLUSH_EMS * one.spans[0].size
