"""Text that its program does not show: counted, and then left out or kept."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ....contract.page.blocks import Block, Run
from .grid import Grid
from .runs import cell_text, tidy


def count(blocks: Iterable[Block]) -> int:
    """The hidden passages: each unbroken stretch of a block or a cell is one."""
    texts = (runs for block in blocks for runs in (block.runs, *(cell.runs for cell in block.cells)) if runs)
    return sum(
        hidden and any(run.text.strip() for run in stretch)
        for runs in texts
        for hidden, stretch in groupby(runs, lambda run: run.hidden)
    )


def kept(blocks: Iterable[Block]) -> Iterator[Block]:
    """Code and formulas cannot hold the mark of hidden text, so those that have some become paragraphs."""
    for block in blocks:
        if block.kind in ("code", "formula") and any(run.hidden for run in block.runs):
            runs = (run.but(code=block.kind == "code", math=block.kind == "formula") for run in block.runs)
            yield block.but(kind="paragraph", runs=tuple(runs))
        else:
            yield block


def shown(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if any(run.hidden for cell in block.cells for run in cell.runs):
            yield from _table(block)
        elif not any(run.hidden for run in block.runs):
            yield block
        elif runs := _shown(block.runs):
            yield block.but(runs=runs)


def _table(block: Block) -> list[Block]:
    """Laid out anew, since whole rows and columns may go."""
    grid = Grid()
    for cell in block.cells:
        runs = _shown(cell.runs)
        grid.put(cell.row, cell.column, cell_text([Block(kind="paragraph", runs=runs)]) if cell.runs else cell.text)
        grid.styled[cell.row, cell.column] = runs
        grid.spans[cell.row, cell.column] = (cell.rows, cell.columns)
    return [each.but(range=block.range) for each in grid.table()]


def _shown(runs: Sequence[Run]) -> tuple[Run, ...]:
    left: list[Run] = []
    after_gap = False
    for run in runs:
        if not run.hidden:
            doubled = after_gap and left and left[-1].text[-1:] == run.text[:1] and run.text[:1].isspace()
            if text := run.text[1:] if doubled else run.text:
                left.append(run.but(text=text))
        after_gap = run.hidden
    # Footnote marks side by side must stay apart.
    return tidy(left, {run.text for run in left if run.raised})
