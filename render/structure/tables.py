"""Cells to a pipe table, or to an HTML table where they span."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from ...contract.page.blocks import Cell, Run
from .. import escape
from . import spans

_MAX_PADDING_CELLS = 20
"""Empty cells for each filled one. A sparser table is written in HTML, where one cell can stand for many."""
_FREE_PADDING_CELLS = 10_000


def table(cells: Sequence[Cell], notes: spans.Notes, *, width: int = 0, html: bool | None = None) -> str:
    """`width` and `html` are given for the rest of a table whose form an earlier page has settled."""
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    width = width or max(cell.column + cell.columns for cell in cells)
    if is_html(cells) if html is None else html:
        return _html(rows, width)
    lines: list[str] = []
    for number in sorted(rows):
        texts = [""] * width
        for cell in rows[number]:
            text = spans.markdown(cell.runs, notes) if cell.runs else escape.inline(escape.clean(cell.text))
            texts[cell.column] = text.strip().replace("|", "\\|").replace("\n", "<br>")
        lines.append(f"| {' | '.join(texts)} |")
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def is_html(cells: Sequence[Cell]) -> bool:
    places = len({cell.row for cell in cells}) * max(cell.column + 1 for cell in cells)
    spanning = any(cell.rows > 1 or cell.columns > 1 for cell in cells)
    return places > _MAX_PADDING_CELLS * len(cells) + _FREE_PADDING_CELLS or spanning


def _html(rows: dict[int, list[Cell]], width: int) -> str:
    numbers = sorted(rows)
    head = max(cell.row + cell.rows for cell in rows[numbers[0]])
    lines = ["<table>"]
    tall: list[Cell] = []
    for index, number in enumerate(numbers):
        tall = [cell for cell in tall if cell.row + cell.rows > number]
        tag = "th" if number < head else "td"
        line: list[str] = []
        column = 0
        for cell in sorted((*tall, *rows[number]), key=lambda cell: cell.column):
            line.append(_gap(tag, cell.column - column))
            column = max(column, cell.column + cell.columns)
            if cell.row == number:
                # Rows that hold nothing are left out, so a span counts only those that are written.
                height = bisect_left(numbers, cell.row + cell.rows) - index
                sizes = _size("rowspan", height) + _size("colspan", cell.columns)
                line.append(f"<{tag}{sizes}>{spans.as_html(cell.runs or (Run(text=cell.text),))}</{tag}>")
        lines.append(f"<tr>{''.join(line)}{_gap(tag, width - column)}</tr>")
        tall += [cell for cell in rows[number] if cell.rows > 1]
    return "\n".join([*lines, "</table>"])


def _gap(tag: str, columns: int) -> str:
    return (
        f"<{tag}></{tag}>" * columns if columns <= _MAX_PADDING_CELLS else f"<{tag}{_size('colspan', columns)}></{tag}>"
    )


def _size(name: str, count: int) -> str:
    return f' {name}="{count}"' if count > 1 else ""
