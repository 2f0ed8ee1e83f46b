"""A block's labels with their values."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ...contract.page.blocks import Block, Cell, LabelledValue, plain_text
from ...text.fields import field_in, is_answer, label_in
from ...text.markers import is_figure, is_sign, is_value
from .places import cell_text

_MOST_CELLS = 2000
"""A larger table is data, and no form."""


def fields_of(block: Block) -> tuple[LabelledValue, ...]:
    """Layout has found those of a digital page's text by their places. Elsewhere only a colon shows them."""
    if block.cells and len(block.cells) <= _MOST_CELLS:
        rows = [[*row] for _, row in groupby(block.cells, key=lambda cell: cell.row)]
        return tuple(field for row in rows[_are_heads(rows) :] for field in _in_row(row))
    if block.kind != "paragraph" or block.font:
        return block.fields
    lines = [field_in(line) for line in plain_text(block.runs).split("\n")] if ":" in block.text else [None]
    return tuple(LabelledValue(label=each[0], value=each[1], box=block.box) for each in lines if each and all(lines))


def _are_heads(rows: Sequence[Sequence[Cell]]) -> bool:
    """Whether the first row is words over the figures of rows that have no labels."""
    if len(rows) < 2 or any(is_value(each.text) for each in rows[0]):
        return False
    return not any(label_in(each.text) for each in rows[1]) and any(is_figure(each.text) for each in rows[1])


def _in_row(row: Sequence[Cell]) -> Iterator[LabelledValue]:
    """A label's colon, or a value's currency, may have a cell of its own. An empty cell is an answer left out."""
    for at, left in enumerate(row[:-1]):
        rest = row[at + 1 : at + 4]
        colon = rest[0].text.strip() == ":"
        if rest[0].column != left.column + left.columns or not (label := label_in(cell_text(left) + ":" * colon)):
            continue
        rest = rest[colon:]
        own = rest[: 2 if len(rest) > 1 and is_sign(rest[0].text) and is_value(rest[1].text) else 1]
        if is_answer(value := " ".join(map(cell_text, own))):
            yield LabelledValue(
                label=label, value=value, box=left.box and own[-1].box and (*left.box[:2], *own[-1].box[2:])
            )


def is_all_fields(block: Block, fields: tuple[LabelledValue, ...]) -> bool:
    said = sum(map(str.isalnum, "".join([each.label + each.value for each in fields])))
    return block.kind == "paragraph" and said >= sum(map(str.isalnum, block.text)) > 0
