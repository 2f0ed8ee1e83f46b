"""A zone of a few short lines that are read as one: an address, or a form's small label over its answer."""

from collections.abc import Sequence

from ....contract.page.blocks import Block, LabelledValue, plain_text
from ....text.markers import is_bullet
from ...page.pieces import Piece, baselines
from ..compose import placement
from ..inline import runs_of
from .settings import ZONING


def as_one_block(phrases: Sequence[Piece]) -> Block | None:
    """Its lines keep their breaks, and none of them is taken for a heading or an item. A listing is no such zone."""
    if not 1 < len(phrases) <= ZONING.address_lines or not all(map(_stands_alone, phrases)):
        return None
    first, *rest = lines = [line[0] for line in baselines(phrases)]
    if len(lines) < len(phrases) or all(each.mono for each in lines):
        return None
    runs = runs_of([each.spans for each in lines], breaks=True)
    block = Block(kind="paragraph", runs=runs, **placement(lines))
    if _is_its_label(first, rest[0]):
        label, *answer = plain_text(runs).split("\n")
        return block.but(fields=(LabelledValue(label=label.rstrip(": "), value=" ".join(answer), box=block.box),))
    has_title = first.size > ZONING.larger_ratio * rest[0].size or (first.bold and not rest[0].bold)
    has_numbers = any(sign.isdigit() for each in rest for sign in each.text)
    return block if len(rest) > 1 and has_numbers and not has_title else None


def _stands_alone(line: Piece) -> bool:
    is_plain = line.line.upright and not line.line.heading and not any(span.formula for span in line.spans)
    starts_afresh = (not line.text[0].islower() or " " not in line.text) and not is_bullet(line.text.split()[0])
    return is_plain and starts_afresh and len(line.text) <= ZONING.address_characters


def _is_its_label(label: Piece, answer: Piece) -> bool:
    """A chapter's number over its title is none."""
    is_worded = label.text[0].isalpha() and label.text[-1] not in "0123456789."
    return is_worded and ZONING.larger_ratio * label.size < answer.size < 2 * label.size
