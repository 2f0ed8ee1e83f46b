"""Cells to a pipe table, or to an HTML table where they span."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...contract.page.blocks import Cell, Run, unpacked
from .. import escape
from . import spans

_MAX_PADDING_CELLS = 20
"""Empty cells for each filled one. A sparser table is written in HTML, where one cell can stand for many."""
_FREE_PADDING_CELLS = 10_000


def table(cells: Sequence[Cell], notes: spans.Notes, *, width: int = 0, html: bool | None = None) -> str:
    """`width` and `html` are given for the rest of a table whose form an earlier page has settled."""
    rows = _by_row(cells)
    width = width or max(cell.column + cell.columns for cell in cells)
    if is_html(cells) if html is None else html:
        return "\n".join(["<table>", *_html_rows(rows, width), "</table>"])
    lines: list[str] = []
    for number in sorted(rows):
        texts = [""] * width
        for cell in rows[number]:
            texts[cell.column] = spans.markdown(cell.runs, notes) if cell.runs else _plain(cell.text)
        lines.append(_pipe_row(texts))
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def long_table(cells: Sequence[Cell], more_rows: Sequence[str], notes: spans.Notes) -> str:
    """The same text as `table` would give, with one pack of its rows unpacked at a time."""
    width, html = len(next(unpacked(more_rows))[0]), any(cell.rows > 1 or cell.columns > 1 for cell in cells)
    pieces = [table(cells, notes, width=width, html=html).removesuffix("\n</table>" * html)]
    for rows in unpacked(more_rows):
        if html:
            texts = ((row, column, text) for row, own in enumerate(rows) for column, text in enumerate(own) if text)
            body = _by_row([Cell(text=text, row=row, column=column) for row, column, text in texts])
            pieces.append("\n".join(_html_rows(body, width, headed=False)))
        else:
            pieces.append("\n".join([_pipe_row(map(_plain, row)) for row in rows]))
    return "\n".join(pieces + ["</table>"] * html)


def _by_row(cells: Sequence[Cell]) -> dict[int, list[Cell]]:
    rows: dict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    return rows


def _plain(text: str) -> str:
    return escape.inline(escape.clean(text))


def _pipe_row(texts: Iterable[str]) -> str:
    return "| " + " | ".join([text.strip().replace("|", "\\|").replace("\n", "<br>") for text in texts]) + " |"


def is_html(cells: Sequence[Cell]) -> bool:
    places = len({cell.row for cell in cells}) * max(cell.column + 1 for cell in cells)
    spanning = any(cell.rows > 1 or cell.columns > 1 for cell in cells)
    return places > _MAX_PADDING_CELLS * len(cells) + _FREE_PADDING_CELLS or spanning


def _html_rows(rows: dict[int, list[Cell]], width: int, *, headed: bool = True) -> list[str]:
    numbers = sorted(rows)
    head = max(cell.row + cell.rows for cell in rows[numbers[0]]) if headed else 0
    lines: list[str] = []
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
    return lines


def _gap(tag: str, columns: int) -> str:
    return (
        f"<{tag}></{tag}>" * columns if columns <= _MAX_PADDING_CELLS else f"<{tag}{_size('colspan', columns)}></{tag}>"
    )


def _size(name: str, count: int) -> str:
    return f' {name}="{count}"' if count > 1 else ""
