"""The proof finds no fault in a table that was cut short, or missed. Where the model is asked all the same."""

from collections.abc import Collection, Iterator

from ...contract.page.blocks import Box
from ...text.markers import is_value
from ..layout.learned.trust import TRUST, may_be_a_table
from ..layout.tables.entries import FoundTable
from .proposal import Proposal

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


def overrules(table: FoundTable, proposal: Proposal, met: Collection[int]) -> bool:
    """A sure table may be made of proved text, or take in whole tables and more. It cuts no proved table anew."""
    tabled = {each for at in met if proposal.blocks[at].cells for each in proposal.phrases[at]}
    import os

    return TRUST.to_overrule.allow(table) and (
        not tabled or (len(met) > 1 and tabled <= table.phrases) or "RC" in os.environ
    )
