"""The proof of a page's blocks, and the regions that fail it. Each is as small as it can be and still be whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...contract.page.blocks import Box, Question
from ...text.markers import is_figure
from ..page.geometry import holds_centre, is_flush, union
from ..page.gutters import Evidence
from ..page.neighbours import Reach
from ..page.phrases import WIDE_GAP_EMS
from ..page.pieces import Piece, baselines
from . import prose, settled, tables
from .grid import PlacedTable
from .proposal import Objection, Proposal
from .surroundings import left_outside
from .ties import SMALL_PRINT_RATIO, ties

_JOINING_EMS = 2.0
"""Rows this close to an unproved region may depend on its columns, or give them their heads."""
_LAST_CELLS = 40


@dataclass(slots=True, eq=False)
class Unproved:
    question: Question
    """The first that it failed."""
    blocks: set[int]
    phrases: list[Piece]
    box: Box


def unproved(proposal: Proposal) -> list[Unproved]:
    found, blocks = [*failures(proposal)], proposal.blocks
    tied: dict[int, set[int]] = defaultdict(set)
    for upper, lower in dict.fromkeys(ties(proposal)) if found or any(each.cells for each in blocks) else ():
        is_set_off = (
            proposal.box(lower)[1] - proposal.box(upper)[3] > proposal.phrases[lower][0].size or not blocks[upper].cells
        )
        if lower in proposal.settled and is_set_off and settled.has_heads(blocks[lower]):
            continue
        tied[upper].add(lower)
        tied[lower].add(upper)
        found += [Objection("table", (upper, lower))] * bool(blocks[upper].cells)
    regions: list[Unproved] = []
    for failure in found:
        if not any(region.blocks.issuperset(failure.blocks) for region in regions):
            grown = _grown(failure, regions, proposal, tied)
            regions = [*(each for each in regions if each.blocks.isdisjoint(grown.blocks)), grown]
    return sorted(regions, key=lambda region: min(region.blocks))


def failures(proposal: Proposal) -> Iterator[Objection]:
    for at, block in enumerate(proposal.blocks):
        if block.cells and proposal.phrases[at]:
            table = PlacedTable(proposal, at)
            if question := settled.failed(proposal, at) if at in proposal.settled else tables.failed(table):
                yield Objection(question, (at,))
            if table.cells and (outside := left_outside(proposal, at, table)):
                yield Objection("table", (at, *outside))
    yield from prose.failures(proposal)
    yield from proposal.strays


def _grown(failure: Objection, others: Sequence[Unproved], proposal: Proposal, tied: dict[int, set[int]]) -> Unproved:
    """With all that stands within its bounds, in its rows or in its columns."""
    region, more = Unproved(failure.question, set(), [], proposal.box(failure.blocks[0])), set(failure.blocks)
    asked: set[int] = set()
    while more:
        while fresh := {other for at in more for other in tied[at]} - more - region.blocks:
            more |= fresh
        region.blocks |= more
        new = [phrase for at in sorted(more - asked) for phrase in proposal.phrases[at]]
        region.phrases = [phrase for at in sorted(region.blocks) for phrase in proposal.phrases[at]]
        region.box = union(map(proposal.box, region.blocks))
        met = [each for each in others if each.blocks & region.blocks or _adjoin(region, each.box)]
        region.question = met[0].question if met else region.question
        asked.update(*(each.blocks for each in met))
        more = {*_attached(proposal, region, new), *asked} - region.blocks
        if not (more or proposal.is_exact(region.blocks)):
            # Where print runs into print, a phrase may have been counted to the wrong block.
            placed = (at for at, block in enumerate(proposal.blocks) if block.edge != "side" or proposal.phrases[at])
            more = {at for at in placed if not proposal.is_exact([at])} - region.blocks
    return region


def _adjoin(region: Unproved, other: Box) -> bool:
    """One stands just under the other, and may have its heads there."""
    one, size = region.box, region.phrases[0].size if region.phrases else 0
    reach = Evidence.longest_blank if abs(one[0] - other[0]) + abs(one[2] - other[2]) < size else _JOINING_EMS
    near = max(one[1], other[1]) - min(one[3], other[3]) < reach * size
    return near and 2 * (min(one[2], other[2]) - max(one[0], other[0])) > max(one[2] - one[0], other[2] - other[0])


def _attached(proposal: Proposal, region: Unproved, new: Sequence[Piece]) -> Iterator[int]:
    """Its other phrases have been asked for their neighbours already."""
    near, box, owner, blocks = proposal.near, region.box, proposal.owner, proposal.blocks

    def counts(piece: Piece) -> bool:
        return piece in owner and blocks[owner[piece]].edge != "side"

    yield from (owner[each] for each in near.between(box[1], box[3]) if holds_centre(box, each.box) and counts(each))
    pairs = [(own, other) for own in new for other in near.bound_to(own) if counts(other)]
    # A table has been asked about what stands beside it as a whole, and one row may be level by chance.
    yield from (owner[other] for own, other in pairs if not (blocks[owner[own]].cells or blocks[owner[other]].cells))
    level = Counter(owner[other] for own, other in pairs if is_figure(own.text) and is_figure(other.text))
    yield from (at for at, rows in level.items() if rows >= max(Evidence.rows, len(proposal.rows(at)) / 2))
    for own in new if any(any(near.bound_to(each)) for each in region.phrases) else ():
        for other in filter(None, (near.next(own, -1), near.next(own, 1))):
            if counts(other) and not holds_centre(box, other.box):
                joins = _shares_its_columns if blocks[owner[other]].cells else _is_one_of_its_rows
                yield from [owner[other]] * joins(proposal, region, other, own)


def _shares_its_columns(proposal: Proposal, region: Unproved, piece: Piece, own: Piece) -> bool:
    """Whether the region has further rows of a table above it, or the heads of one beneath it."""
    if piece.y0 >= region.box[1]:
        heads = not any(is_figure(each.text) for each in proposal.phrases[proposal.owner[own]])
        return heads and piece.y1 > region.box[3] and (piece.y0 - own.y1 < piece.size or _is_one_line(region))
    if region.box[1] - piece.y1 >= _JOINING_EMS * piece.size:
        return False
    cells = [cell.box for cell in proposal.blocks[proposal.owner[piece]].cells[-_LAST_CELLS:] if cell.box]
    return any(
        sum(any(is_flush(each.box, cell, each.size / 2) for cell in cells) for each in row)
        >= max(Evidence.rows, len(row) - 1)
        for row in baselines(region.phrases)
        if row[0].size > SMALL_PRINT_RATIO * piece.size
    )


def _is_one_of_its_rows(proposal: Proposal, region: Unproved, piece: Piece, own: Piece) -> bool:
    near, at = proposal.near, proposal.owner[piece]
    far = max(piece.y0 - own.y1, own.y0 - piece.y1) > _JOINING_EMS * piece.size
    if far or proposal.blocks[at].edge or not proposal.claims(at):
        return False
    if near.passage(piece).flows:  # Prose joins only a row of heads, one of which is its own.
        under = piece.y0 > own.y0 and region.box[3] - region.box[1] < Reach.below * own.size
        return under and near.has_bound_left(own) and is_flush(own.box, piece.box, own.size / 2)
    in_a_later_column = own in near.left and piece.x0 > region.box[0] + Reach.tab * piece.size
    gapped = any(piece.gap_to(each) > 2 * WIDE_GAP_EMS * piece.size for each in near.bound_to(piece))
    return gapped or (in_a_later_column and (piece.size <= 1.2 * own.size or _is_one_line(region)))


def _is_one_line(region: Unproved) -> bool:
    """Such a line is often the heads of what is beneath it."""
    return region.box[3] - region.box[1] < _JOINING_EMS * region.phrases[0].size
