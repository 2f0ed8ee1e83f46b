"""The question about what is around a table: is it the whole table?"""

from collections.abc import Iterator

from ...text.markers import is_caption, is_sign, is_value
from ..page.geometry import holds_centre, is_flush
from ..page.gutters import Evidence
from ..page.neighbours import Reach, words_in
from ..page.pieces import Piece, baselines
from .grid import Limits, PlacedCell, PlacedTable
from .proposal import Proposal
from .ties import SMALL_PRINT_RATIO

_NEXT_ROW_EMS = 2.5
_HEAD_EMS = 12
"""How far above a table that has no head its head may have been left."""


def left_outside(proposal: Proposal, at: int, table: PlacedTable) -> list[int]:
    """The blocks that stand in line with its rows or its columns."""
    found = (each for side in (_beside, _above, _beneath, _rest_of_a_cell) for each in side(proposal, at, table))
    return [*dict.fromkeys(proposal.owner[each] for each in found)]


def _rest_of_a_cell(proposal: Proposal, at: int, table: PlacedTable) -> Iterator[Piece]:
    """A line straight under its last row or over its first, in the type and at the edge of a cell."""
    near, rows = table.near, [*table.rows.values()]
    for own, step in (*((each, -1) for each in rows[0]), *((each, 1) for each in rows[-1])):
        line = own.lines[-1 if step > 0 else 0][0]
        other = near.next(line, step)
        if other is None or (owner := proposal.owner.get(other, at)) == at:
            continue
        upper, lower = (line, other)[::step]
        alike = (
            not is_caption(other.text) and abs(other.size - line.size) < line.size / 8 and abs(other.x0 - line.x0) < 1
        )
        close = lower.y0 - upper.y1 < line.size / 2 and not near.is_ruled_off(upper, lower)
        in_its_column = other.x0 > table.box[0] + 2 * line.size or near.wraps_to(upper) is lower
        runs_in = (
            step < 0
            and line.text[0].islower()
            and near.wraps_to(other) is line
            and words_in(other.text) > Reach.line_words
        )
        if runs_in or (
            alike and close and in_its_column and not (proposal.blocks[owner].edge or proposal.blocks[owner].cells)
        ):
            yield other


def _lines(proposal: Proposal, at: int, table: PlacedTable, top: float, bottom: float) -> list[list[Piece]]:
    x0, _, x1, _ = table.box
    near = (each for each in table.near.between(top, bottom) if each.x0 < x1 and x0 < each.x1)
    return baselines(each for each in near if proposal.owner.get(each, at) != at)


def _in_columns(proposal: Proposal, table: PlacedTable, line: list[Piece]) -> dict[Piece, list[PlacedCell]]:
    """The short phrases past its first column, each with the cells that it is in line with."""
    later = [each for each in table.cells if each.cell.column and each.cell.columns == 1]
    start = max(min((each.box[0] - 2 * each.size for each in later), default=table.box[2]), table.box[0] + line[0].size)
    return {
        phrase: [each for each in later if each.overlap(phrase.x0, phrase.x1) > 0]
        for phrase in line
        if phrase.x0 > start
        and ":" not in phrase.text
        and proposal.claims(proposal.owner[phrase])
        and not table.near.passage(phrase).flows
    }


def _above(proposal: Proposal, at: int, table: PlacedTable) -> Iterator[Piece]:
    x0, top, x1, _ = table.box
    size, wide = table.cells[0].size, max(each.cell.column for each in table.cells) > 1
    reach = _HEAD_EMS if table.headless and wide else _NEXT_ROW_EMS
    for step, line in enumerate(_lines(proposal, at, table, top - reach * size, top)[::-1]):
        if wide and not step and _are_titles_abreast(proposal, line, table):
            yield from line
            return
        heads = _in_columns(proposal, table, line)
        blocks = [proposal.blocks[proposal.owner[each]] for each in heads]
        if any(is_caption(each.text) or table.near.passage(each).flows for each in line) and len(heads) < 2:
            return
        if len(heads) > 1 and all(heads.values()) and (table.headless or not any(block.cells for block in blocks)):
            yield from heads
            return
        if len(heads) == 1 and not step and not blocks[0].edge and not blocks[0].cells:
            ((head, under),) = heads.items()
            off_centre = abs(head.centre - (x0 + x1) / 2) > 2 * size and head.text[0] != "(" and head.size < 1.1 * size
            if (table.headless and under) or (wide and off_centre and top - head.y1 < 0.8 * size):
                yield head
        if not table.headless:
            return


def _are_titles_abreast(proposal: Proposal, line: list[Piece], table: PlacedTable) -> bool:
    """The one starts where its first column does, and the others where later columns of words do."""
    starts = [each.box[0] for each in table.cells if not each.is_figure]
    are_loose = len(line) > 1 and not any(proposal.blocks[proposal.owner[each]].cells for each in line)
    return are_loose and all(each.bold and any(abs(each.x0 - x) < 1 for x in starts) for each in line)


def _beneath(proposal: Proposal, at: int, table: PlacedTable) -> Iterator[Piece]:
    bottom, size = table.box[3], table.cells[0].size
    for line in _lines(proposal, at, table, bottom, bottom + _NEXT_ROW_EMS * size)[:1]:
        if line[0].size < SMALL_PRINT_RATIO * table.cells[-1].size:
            return
        cells = proposal.blocks[proposal.owner[line[0]]].cells
        columns = (
            {each.cell.column for phrase in line for each in table.body[-1] if is_flush(phrase.box, each.box, size / 4)}
            if table.body
            else ()
        )
        if (
            len(columns) == len(line) > 2
            and not line[0].bold
            and (not cells or not any(each.row and is_value(each.text) for each in cells))
        ):
            yield from line
        labelled = len(line) > 1 and sum(is_value(each.text) for each in line if not is_sign(each.text)) < 2
        for phrase, over in () if labelled else _in_columns(proposal, table, line).items():
            if is_value(phrase.text) and any(each.is_figure and abs(each.box[2] - phrase.x1) < size for each in over):
                yield from [phrase] * (not proposal.blocks[proposal.owner[phrase]].edge or len(line) > 1)


def _beside(proposal: Proposal, at: int, table: PlacedTable) -> Iterator[Piece]:
    """What is within its bounds, and a side on which nearly everything is level with its rows."""
    near, owner, box = table.near, proposal.owner, table.box
    others = [each for each in near.between(box[1], box[3]) if owner.get(each, at) != at and each.text not in ".,"]
    others = [each for each in others if proposal.blocks[owner[each]].edge != "side"]
    yield from (each for each in others if holds_centre(box, each.box))
    others = [each for each in others if not proposal.blocks[owner[each]].in_figure]
    unlabelled = 2 * sum(row[0].is_figure for row in table.rows.values()) >= len(table.rows) - 1 > 0
    for on_the_left, beside in ((True, near.right), (False, near.left)):
        pairs = [(each, own) for each in others if (own := beside.get(each)) and owner.get(own) == at]
        pairs = [pair for pair in pairs if abs(pair[0].y1 - pair[1].y1) < Reach.level * pair[1].size]
        level = [each for each, own in pairs if near.are_bound(*((each, own) if on_the_left else (own, each)))]
        column = {near.passage(each) for each in others if any(each.overlaps(other) for other in level)}
        if not unlabelled and on_the_left and all(proposal.blocks[owner[each]].cells for each in level):
            continue
        if not on_the_left and all(proposal.blocks[owner[each]].cells and not is_value(each.text) for each in level):
            continue
        missed = unlabelled if on_the_left else any(is_value(each.text) for each in level)
        least = min(2, len(table.rows) / 2) if missed else max(Evidence.rows, Limits.most * len(table.rows))
        if len({near.passage(each) for each in level}) >= max(Limits.most * len(column), least):
            yield from level
