"""The proof finds no fault in a table that was cut short, or missed. Where the model is asked all the same."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from ...contract.page.blocks import Block, Box
from ...text.markers import is_value
from ..layout.learned.trust import TRUST, may_be_a_table
from ..layout.tables.entries import FoundTable
from ..page.geometry import holds_centre
from .proposal import Proposal, solid

_RULE_WITHIN_EMS = 1.2
_FEWEST_LOOSE_VALUES = 3


def open_to_question(proposal: Proposal) -> Iterator[Box]:
    """The tables that rules do not close above and beneath, and the bands with a column of values in no table."""
    yield from _open_tables(proposal)
    in_text = {phrase for phrase, at in proposal.owner.items() if not proposal.blocks[at].cells}
    for channel in (each for each in proposal.near.channels if not each.is_gutter):
        loose = sum(right in in_text and is_value(right.text) for _, right in channel.pairs)
        if loose >= _FEWEST_LOOSE_VALUES and may_be_a_table([each for pair in channel.pairs for each in pair]):
            yield 0, channel.top, 0, channel.bottom


def _open_tables(proposal: Proposal) -> Iterator[Box]:
    for block, phrases in zip(proposal.blocks, proposal.phrases, strict=True):
        if block.cells and block.box:
            left, top, right, bottom = block.box
            size = phrases[0].size if phrases else 0
            reach = _RULE_WITHIN_EMS * size
            if not all(proposal.near.floors(y - reach, y + reach, left + size, right - size) for y in (top, bottom)):
                yield block.box


def is_ruled(proposal: Proposal, at: int) -> bool:
    """Two rules or more run across the block."""
    left, top, right, bottom = proposal.box(at)
    size = proposal.phrases[at][0].size if proposal.phrases[at] else 0
    return len(proposal.near.floors(top - size, bottom + size, left + size, right - size)) >= 2


def overrules(table: FoundTable, proposal: Proposal, met: Collection[int]) -> bool:
    """A sure table may take the place of proved blocks, and part their cells, but it joins no two of one row."""
    return TRUST.to_overrule.allow(table) and not any(_joins_cells(table.block, proposal.blocks[at]) for at in met)


def _joins_cells(new: Block, old: Block) -> bool:
    """A sign by itself does not count."""
    rows = [(cell.row, cell.box) for cell in old.cells if cell.box and solid(cell.text)]
    pairs = [(left, right) for (row, left), (other, right) in pairwise(rows) if row == other]
    same = {cell.box for cell in old.cells}
    boxes = (cell.box for cell in new.cells if cell.box and cell.box not in same)
    return any(holds_centre(box, left) and holds_centre(box, right) for box in boxes for left, right in pairs)
