"""Runs of styled text: tidied for a paragraph, or flattened for a cell."""

from collections.abc import Container, Iterable, Sequence
from itertools import groupby

from ....contract.page.blocks import Block, Run

_RAISABLE = "0123456789+-−=()n "
_RAISED = str.maketrans(_RAISABLE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ ")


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


def cell_text(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_flat, blocks))


def cell_runs(blocks: Sequence[Block]) -> tuple[Run, ...]:
    """The same text with its styles, or nothing if it has none."""
    runs: list[Run] = []
    if not any(block.kind == "formula" or any(any(_style(run)) for run in block.runs) for block in blocks):
        return ()
    for block in blocks:
        runs += [Run(text="\n")] if runs else []
        runs += [Run(text=f"{block.marker} ")] if block.marker else []
        if block.cells:
            runs.append(Run(text=_flat(block)))
        else:
            runs += [run.but(math=True) for run in block.runs] if block.kind == "formula" else block.runs
    return tuple(runs)


def superscript(text: str) -> str:
    """Raised text in a form that plain text keeps, or 10 to the 6th would read as 106."""
    return text if text.strip(_RAISABLE) else text.translate(_RAISED)


def _style(run: Run) -> tuple[object, ...]:
    return run.bold, run.italic, run.code, run.raised, run.link, run.math, run.struck


def _flat(block: Block) -> str:
    if block.cells:
        return "\n".join(" ".join(cell.text for cell in row) for _, row in groupby(block.cells, lambda cell: cell.row))
    text = "".join(map(_plain, block.runs))
    return f"{block.marker} {text}" if block.marker else text


def _plain(run: Run) -> str:
    return superscript(run.text) if run.raised else run.text
