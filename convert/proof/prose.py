"""The questions about all that is no table: do neighbours stay neighbours, and is a paragraph a paragraph?"""

import re
from collections.abc import Iterator

from ...text.markers import LONE_MARKER, has_leader, is_figure, is_value
from ..page.channels import Geometry
from ..page.geometry import holds_centre, is_flush
from ..page.gutters import Evidence
from ..page.neighbours import Reach, words_in
from ..page.phrases import WIDE_GAP_EMS, close_columns
from ..page.pieces import Piece
from .proposal import Objection, Proposal

_OPENS_A_LINE = re.compile(r"[\dA-Z]{1,3}(?:[.-]\d{1,3})*[.):]?|[^\w\s]{1,3}|\(?\w{1,4}\)|\[\w{1,12}\]|o")
"""A bullet, a tick box, or the number of an item, a note or a section."""
_ENDS_A_FIGURE = "0123456789%)"
_PAGE_NUMERAL = re.compile("[ivxl]{1,6}")


def failures(proposal: Proposal) -> Iterator[Objection]:
    for left, right in proposal.near.pairs:
        one, other = proposal.owner.get(left), proposal.owner.get(right)
        if one is None or other is None or proposal.blocks[one].cells or proposal.blocks[other].cells:
            continue
        if one == other and _holds_a_gap(proposal, one, left, right):
            yield Objection("paragraph", (one,))
        elif one != other and _are_parted(proposal, one, other, left, right):
            yield Objection("neighbours", (one, other))
    for at, block in enumerate(proposal.blocks):
        if len(proposal.phrases[at]) > 1 and proposal.claims(at) and not block.cells:
            yield from (Objection("paragraph", (at, other)) for other in _intruders(proposal, at))
    for phrase, at in proposal.owner.items():
        if phrase.text[-1] in _ENDS_A_FIGURE and not proposal.blocks[at].cells and proposal.claims(at):
            beneath = proposal.near.next(phrase, 1)
            if beneath in proposal.owner and _are_rows_of_figures(phrase, beneath):
                yield Objection("paragraph", (at, proposal.owner[beneath]))


def _are_rows_of_figures(*lines: Piece) -> bool:
    """Columns that stand close come as one phrase. Its figures end where those of the next do."""
    if not all(sum(map(is_figure, line.text.split()[-2:])) == 2 for line in lines):
        return False
    upper, lower = ([each.x1 for each in close_columns(line)][-2:] for line in lines)
    return len(upper) == len(lower) == 2 and all(abs(a - b) < 1 for a, b in zip(upper, lower, strict=True))


def _holds_a_gap(proposal: Proposal, at: int, left: Piece, right: Piece) -> bool:
    """Whether a gutter, or a gap between columns, runs through the block here."""
    gap, words = left.gap_to(right) / left.size, min(words_in(left.text), words_in(right.text))
    if gap < (Evidence.narrowest if words >= Reach.line_words - 1 else Evidence.narrow):
        return False
    beneath = proposal.near.next(right, 1) if proposal.blocks[at].edge == "top" else None
    heads = beneath and beneath.y0 - right.y1 < right.size and abs(beneath.x0 - right.x0) < 1
    if (
        (proposal.blocks[at].edge and not heads)
        or not proposal.claims(at)
        or has_leader(left.text)
        or has_leader(right.text)
    ):
        return False
    if words > 1 and proposal.near.are_apart(left, right):
        return True
    is_gap = gap >= WIDE_GAP_EMS and _is_column_gap(left, right, proposal.near, sure=False)
    return is_gap and not (_has_one_label(proposal, at, left, right) and is_labelled(left, right, proposal.near))


def _are_parted(proposal: Proposal, one: int, other: int, left: Piece, right: Piece) -> bool:
    """Whether a row is in two blocks, unless they are a label and what it labels, one after the other."""
    near, pair = proposal.near, (proposal.blocks[one], proposal.blocks[other])
    in_the_margin = all(block.edge for block in pair) and (other == one + 1 or not left.text.endswith(":"))
    unplaced = all(block.in_figure for block in pair) or any(b.edge == "side" or b.kind == "formula" for b in pair)
    if in_the_margin or unplaced or not near.are_bound(left, right):
        return False
    label, rows = near.passage(left).lines, proposal.rows(one)
    in_turn = proposal.follows(one, other) and rows[0][0] in label and rows[-1][-1] in label
    if not (in_turn and right in proposal.rows(other)[0]):
        return True
    return _is_column_gap(left, right, near, sure=True) and not is_labelled(left, right, near)


def _is_column_gap(left: Piece, right: Piece, near: Geometry, *, sure: bool) -> bool:
    """Whether the gap goes on into the line above or beneath, so that what stands there may depend on it.

    Unless it is `sure` to be a gap, it may be a space of a justified line.
    """
    size = max(left.size, right.size)
    is_tab = left.gap_to(right) > Reach.tab * size
    opens = _OPENS_A_LINE.fullmatch(left.text) and not near.has_bound_left(left)
    if (opens and not is_value(right.text)) or (LONE_MARKER.fullmatch(left.text) and not is_tab):
        return False
    after = near.right.get(right)
    if is_tab and after and right.gap_to(after) > Reach.tab * size and near.are_bound(right, after):
        return True
    for step in (-1, 1):
        other = near.next(right, step)
        if other and other.x0 > left.x1 - size and near.next(left, step) is not other:
            if sure or is_tab:
                return True
            alone = not near.passage(right).flows and len(near.passage(left).lines) == 1
            if alone and is_flush(other.box, right.box, size / 8):
                return True
    return False


def _has_one_label(proposal: Proposal, at: int, left: Piece, right: Piece) -> bool:
    """Several labels may share a block only where colons or leaders show which value is whose."""
    own, label = proposal.phrases[at], proposal.near.passage(left).lines
    if left.text.endswith(":") or right.text[0] == ":" or proposal.has_leaders(at):
        return True
    return all(each in label or each.x1 > right.x0 for each in own if each.overlaps(left))


def is_labelled(left: Piece, right: Piece, near: Geometry) -> bool:
    """Whether a row is a label and its value, and cannot be two heads or two values."""
    before, after = near.left.get(left), near.right.get(right)
    if before and near.are_bound(before, left) and not _OPENS_A_LINE.fullmatch(before.text):
        return False
    if after and near.are_bound(right, after) and right.gap_to(after) > WIDE_GAP_EMS * right.size:
        return False
    if right.text.endswith(":"):
        return False
    if left.text.endswith(":") or right.text[0] == ":" or has_leader(left.text) or has_leader(right.text):
        return True
    if is_value(right.text) or _PAGE_NUMERAL.fullmatch(right.text):
        return not is_value(left.text)
    set_apart = (left.main.font, left.main.bold) != (right.main.font, right.main.bold)
    return not near.passage(left).flows and (near.passage(right).flows or (set_apart and words_in(right.text) > 1))


def _intruders(proposal: Proposal, at: int) -> Iterator[int]:
    """The blocks that stand between two of its lines."""
    near, box = proposal.near, proposal.box(at)
    for other in near.between(box[1], box[3]):
        owner = proposal.owner.get(other, at)
        if owner != at and len(other.text) > 2 and proposal.claims(owner) and holds_centre(box, other.box):
            around = near.next(other, -1), near.next(other, 1)
            if all(each and proposal.owner.get(each) == at for each in around):
                yield owner
