"""Runs of styled text: tidied for a paragraph, or flattened for a cell."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import groupby
from typing import TypeVar

from ....contract.page.blocks import Block, Run
from .marks import superscript

T = TypeVar("T")


def tidy(runs: Iterable[Run], labels: Container[str] = ()) -> tuple[Run, ...]:
    """Neighbours in one style become one run, and white space leaves both ends. Footnote `labels` stay apart."""
    merged: list[Run] = []
    for _, group in groupby(runs, _style):
        alike = list(group)
        if len(alike) == 1 or alike[0].math or (alike[0].raised and alike[0].text in labels):
            merged += alike
        else:
            merged.append(alike[0].but(text="".join(run.text for run in alike)))
    filled = [index for index, run in enumerate(merged) if run.text.strip()]
    if not filled:
        return ()
    merged = merged[filled[0] : filled[-1] + 1]
    if merged[0].text[0].isspace():
        merged[0] = merged[0].but(text=merged[0].text.lstrip())
    if merged[-1].text[-1].isspace():
        merged[-1] = merged[-1].but(text=merged[-1].text.rstrip())
    return tuple(merged)


def as_footnote(label: str, items: Sequence[T], labels: Container[str]) -> list[T | Block]:
    """Its blocks as one, and then its pictures."""
    runs: list[Run] = []
    for block in (item for item in items if isinstance(item, Block)):
        flat = (cell_runs([block]) or [Run(text=cell_text([block]))]) if block.cells or block.marker else block.runs
        runs += [Run(text="\n"), *(run.but(math=True) if block.kind == "formula" else run for run in flat)]
    note = [Block(kind="footnote", marker=label, runs=tidy(runs, labels))] if runs else []
    return [*note, *(item for item in items if not isinstance(item, Block))]


def cell_text(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_flat, blocks))


def cell_runs(blocks: Sequence[Block]) -> tuple[Run, ...]:
    """The same text with its styles, or nothing if it has none."""
    runs: list[Run] = []
    if not any(map(_is_styled, blocks)):
        return ()
    for block in blocks:
        runs += [Run(text="\n")] if runs else []
        runs += [Run(text=f"{block.marker} ")] if block.marker else []
        if block.cells:
            runs += _nested(block)
        else:
            runs += [run.but(math=True) for run in block.runs] if block.kind == "formula" else block.runs
    return tuple(runs)


def _is_styled(block: Block) -> bool:
    styled = any(any(_style(run)) for run in block.runs) or any(cell.runs for cell in block.cells)
    return styled or block.kind == "formula"


def _nested(table: Block) -> list[Run]:
    """A table inside a cell, a row to a line. Its empty cells keep their edges, so that each value keeps its column."""
    runs: list[Run] = []
    for _, row in groupby(table.cells, lambda cell: cell.row):
        runs += [Run(text="\n")] if runs else []
        column = 0
        for cell in row:
            runs += [Run(text=" |" * (cell.column - column) + " ")] if cell.column > column else []
            runs += cell.runs or [Run(text=cell.text)]
            column = cell.column
    return runs


def _style(run: Run) -> tuple[object, ...]:
    return run.bold, run.italic, run.code, run.raised, run.lowered, run.link, run.math, run.struck, run.hidden


def _flat(block: Block) -> str:
    text = "".join(map(_plain, _nested(block) if block.cells else block.runs))
    return f"{block.marker} {text}" if block.marker else text


def _plain(run: Run) -> str:
    return superscript(run.text) if run.raised else run.text


def rewritten(block: Block, change: Callable[[str], str]) -> Block:
    """With that change to all its text."""

    def runs(own: Sequence[Run]) -> tuple[Run, ...]:
        return tuple(run.but(text=change(run.text)) for run in own)

    cells = tuple(cell.but(text=change(cell.text), runs=runs(cell.runs)) for cell in block.cells)
    return block.but(runs=runs(block.runs), cells=cells, more_rows=tuple(map(change, block.more_rows)))
