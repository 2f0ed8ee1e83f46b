"""A block's labels with their values."""

from itertools import pairwise

from ...contract.page.blocks import Block, LabelledValue, plain_text
from ...text.fields import field_in, label_in

_MOST_CELLS = 2000
"""A larger table is data, and no form."""


def fields_of(block: Block) -> tuple[LabelledValue, ...]:
    """Layout has found those of a digital page's text by their places. Elsewhere only a colon shows them."""
    if block.cells and len(block.cells) <= _MOST_CELLS:
        return tuple(
            LabelledValue(label=label, value=value.text, box=left.box and value.box and (*left.box[:2], *value.box[2:]))
            for left, value in pairwise(block.cells)
            if value.row == left.row and (label := label_in(left.text.strip())) and not value.text.endswith(":")
        )
    if block.kind != "paragraph" or block.font:
        return block.fields
    lines = [field_in(line) for line in plain_text(block.runs).split("\n")] if ":" in block.text else [None]
    return tuple(LabelledValue(label=each[0], value=each[1], box=block.box) for each in lines if each and all(lines))


def is_all_fields(block: Block, fields: tuple[LabelledValue, ...]) -> bool:
    said = sum(map(str.isalnum, "".join([each.label + each.value for each in fields])))
    return block.kind == "paragraph" and said >= sum(map(str.isalnum, block.text)) > 0
