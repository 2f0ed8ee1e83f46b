"""The question about the order of blocks: is each followed by what stands straight beneath it?"""

from collections.abc import Iterator

from ...text.markers import is_value
from ..page.channels import Geometry
from ..page.neighbours import Passage, Reach
from ..page.pieces import Piece
from .proposal import Proposal
from .prose import is_labelled

_LARGER_RATIO = 1.15
_SET_IN_EMS = 4
"""An address is often set in under its label, to show in an envelope's window."""


def out_of_order(proposal: Proposal) -> Iterator[tuple[int, int]]:
    """Each such block, with the one that should follow it."""
    near, blocks = proposal.near, proposal.blocks

    def is_read(at: int) -> bool:
        return proposal.claims(at) and not (blocks[at].edge or blocks[at].cells or blocks[at].kind == "footnote")

    for at in filter(is_read, range(len(blocks))):
        if not (rows := proposal.rows(at)):
            continue
        last = max(rows[-1], key=lambda each: each.width)
        if after := near.next(last, 1) or _under_a_label(last, near):
            other = proposal.owner.get(after, at)
            if (
                other != at
                and not proposal.follows(at, other)
                and is_read(other)
                and _must_follow(proposal, last, after)
            ):
                yield at, other


def _must_follow(proposal: Proposal, last: Piece, after: Piece) -> bool:
    near, size = proposal.near, max(last.size, after.size)
    in_line = min(abs(after.x0 - last.x0) / 2, abs(after.centre - last.centre)) < size
    close = in_line and after.y0 - last.y1 < size and not near.is_ruled_off(last, after)
    heads = _heads(near.passage(last), after)
    if not (close or heads):
        return False
    if near.wraps_to(last) is after:
        return True
    at, other = proposal.owner[last], proposal.owner[after]
    between = range(min(at, other) + 1, max(at, other))
    rows = (sorted((own, each), key=lambda piece: piece.x0) for own in (last, after) for each in near.bound_to(own))
    if any(
        is_labelled(a, b, near) and (proposal.owner.get(a) in between or proposal.owner.get(b) in between)
        for a, b in rows
    ):
        return False
    # Under the foot of two columns, a wide block waits for both.
    wide, own = proposal.box(other), proposal.box(at)
    beside = (box for box in map(proposal.box, between) if box[0] > own[2] or box[2] < own[0])
    waits = any(wide[0] < box[2] and box[0] < wide[2] and box[3] <= after.y0 + size for box in beside)
    return heads or other < at or not waits


def _under_a_label(label: Piece, near: Geometry) -> Piece | None:
    beside = near.right.get(label)
    if label.text[-1] != ":" or (
        beside and near.are_bound(label, beside) and label.gap_to(beside) < Reach.far_answer * label.size
    ):
        return None
    under = near.outward(label, 1, Reach.below)
    return next((each for each in under if label.x0 < each.x0 < label.x1 + _SET_IN_EMS * label.size), None)


def _heads(label: Passage, after: Piece) -> bool:
    last = label.lines[-1]
    if label.flows or is_value(last.text):
        return False
    stands_out = last.size > _LARGER_RATIO * after.size or (last.bold and not after.bold and last.size >= after.size)
    return last.text[-1] == ":" or (stands_out and last.text[-1] != ".")
