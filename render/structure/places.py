"""Where a block stands on the page as a viewer shows it, and a table's cells as plain text."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from ...contract.page.blocks import Block, Box, Cell, Run
from ...contract.page.result import PlainCell
from .. import escape


def boxes_of(block: Block, to_shown: Sequence[float]) -> tuple[Box, ...]:
    return tuple(_shown(box, to_shown) for box in block.places) if to_shown else block.places


def _shown(box: Box, matrix: Sequence[float]) -> Box:
    a, b, c, d, e, f, g, h, i = matrix
    corners = [(x, y, g * x + h * y + i) for x in box[::2] for y in box[1::2]]
    across = [max(round((a * x + b * y + c) / w, 1), 0.0) for x, y, w in corners]
    down = [max(round((d * x + e * y + f) / w, 1), 0.0) for x, y, w in corners]
    return min(across), min(down), max(across), max(down)


def plain_cells(cells: Sequence[Cell]) -> tuple[PlainCell, ...]:
    """Counted by the rows that are written, as in the Markdown."""
    numbers = sorted({cell.row for cell in cells})
    rows = {number: index for index, number in enumerate(numbers)}
    return tuple(
        (
            rows[cell.row],
            cell.column,
            cell.rows if cell.rows == 1 else sum(cell.row + down in rows for down in range(cell.rows)),
            cell.columns,
            escape.clean("".join(_plain(*each) for each in _alike(cell.runs)) if cell.runs else cell.text).strip(),
        )
        for cell in cells
        if cell.text or cell.runs
    )


def _alike(runs: Sequence[Run]) -> Iterator[tuple[Run, str]]:
    for _, group in groupby(runs, key=attrgetter("math", "unbuilt", "raised", "lowered", "struck", "hidden")):
        own = list(group)
        yield own[0], "".join([run.text for run in own])


def _plain(run: Run, whole: str) -> str:
    """With marks where the bare text would mislead: 10 cubed is not 103."""
    if not (text := whole.strip()):
        return whole
    marked = f"${text}$" if run.math else f"[formula: {text}]" if run.unbuilt else text
    if run.raised or run.lowered:
        marked = "_^"[run.raised] + (marked if len(marked) == 1 else f"({marked})")
    marked = f"~~{marked}~~" if run.struck else marked
    return whole.replace(text, f"[hidden: {marked}]" if run.hidden else marked, 1)
