"""Rows of placed cells, as the joining of tables over a page break sees them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import inf

from ...contract.page.blocks import Box, Cell, Run

WRAP_GAP_LINES, _SAME_GAP_LINES = 0.9, 0.05
_YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d\D{0,3}")

CellRow = list[Cell]
"""From the left."""


def rows_of(cells: Sequence[Cell]) -> list[CellRow]:
    rows: dict[int, CellRow] = defaultdict(list)
    for cell in cells:
        rows[cell.row] += [cell] * bool(cell.text)
    return [sorted(rows[number], key=lambda cell: cell.column) for number in sorted(rows) if rows[number]]


def unspanned(rows: list[CellRow]) -> list[CellRow]:
    """The rows, with each cell that spans several put in the one that it is printed nearest to."""
    result: list[CellRow] = [[] for _ in rows]
    for index, row in enumerate(rows):
        for cell in row:
            spanned = (
                i for i in range(index, index + cell.rows) if i < len(rows) and rows[i][0].row < cell.row + cell.rows
            )
            place = min(spanned, key=lambda i: _distance(cell, rows[i])) if cell.rows > 1 else index
            result[place].append(cell.but(rows=1, columns=1))
    return [sorted(row, key=lambda cell: cell.column) for row in result if row]


def _distance(cell: Cell, row: CellRow) -> float:
    return min((abs(box_of(cell)[1] - box_of(other)[1]) for other in row if other.rows == 1), default=inf)


def lines_of(phrases: list[Cell]) -> list[CellRow]:
    lines: list[CellRow] = []
    for phrase in sorted(phrases, key=lambda phrase: box_of(phrase)[1]):
        _, top, _, bottom = box_of(phrase)
        if not lines or (top + bottom) / 2 > box_of(lines[-1][0])[3]:
            lines.append([])
        lines[-1].append(phrase)
    return [sorted(line, key=box_of) for line in lines]


def gap_between(upper: CellRow, lower: CellRow) -> float:
    """In heights of a line."""
    _, top, _, bottom = box_of(lower[0])
    return (top - max(box_of(cell)[3] for cell in upper)) / max(bottom - top, 1)


def box_of(cell: Cell) -> Box:
    return cell.box or (0, 0, 0, 0)


def words_of(row: CellRow) -> list[str]:
    return " ".join(cell.text for cell in row).split()


def kind_of(text: str) -> str:
    """`number`, `text`, `mark` for what may stand in either, or `year`, which heads a column of numbers."""
    if not any(map(str.isalnum, text)):
        return "mark"
    if _YEAR.fullmatch(text):
        return "year"
    return "number" if sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) else "text"


def one_row(cells: CellRow) -> CellRow:
    """The cells, with those of one column joined."""
    by_column: dict[int, Cell] = {}
    for cell in cells:
        if above := by_column.get(cell.column):
            runs = [*(above.runs or [Run(text=above.text)]), Run(text=" "), *(cell.runs or [Run(text=cell.text)])]
            cell = above.but(text=f"{above.text} {cell.text}", runs=runs if above.runs or cell.runs else ())
        by_column[cell.column] = cell
    return [by_column[number] for number in sorted(by_column)]


def unwrapped(rows: list[CellRow], loose: list[bool]) -> list[CellRow]:
    """The rows, with each loose line that holds no number joined to the nearer of the rows that it touches."""
    joined: list[CellRow] = []
    waiting: CellRow = []
    for index, row in enumerate(rows):
        above = gap_between(rows[index - 1], row) if index else WRAP_GAP_LINES
        below = gap_between(row, rows[index + 1]) if index + 1 < len(rows) else WRAP_GAP_LINES
        wordy = all(kind_of(cell.text) == "text" for cell in row[1:]) and (
            len(row) <= 2 or kind_of(row[0].text) == "text"
        )
        if not (loose[index] and wordy and min(above, below) < WRAP_GAP_LINES) or len(row) >= max(map(len, rows)):
            joined.append(one_row([*waiting, *row]))
            waiting = []
        elif joined and not waiting and above <= below + _SAME_GAP_LINES:
            joined[-1] = one_row([*joined[-1], *row])
        else:
            waiting += row
    return joined + [one_row(waiting)] * bool(waiting)
