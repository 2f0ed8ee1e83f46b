"""Objections to a table's rows. Each gives the cells that it holds against."""

from collections.abc import Iterator
from itertools import pairwise

from ...text.markers import is_bullet, is_value
from ..page.neighbours import Reach, words_in
from ..page.pieces import Piece
from .grid import Limits, PlacedCell, PlacedTable


def parts_a_row(table: PlacedTable) -> Iterator[PlacedCell]:
    """Two phrases on one baseline are in different rows."""
    for left, own, right, other in table.level_cells():
        one, two = own.cell, other.cell
        # A head that spans no columns may stand at any height among the others.
        counts = one.row >= table.body_from or (one.columns > 1 and two.column < one.column + one.columns)
        if counts and abs(right.y1 - left.y1) < Reach.exactly_level * left.size:
            yield from [own] * (one.row + one.rows <= two.row or two.row + two.rows <= one.row)


def cuts_prose(table: PlacedTable) -> Iterator[PlacedCell]:
    """A sentence runs on out of the table, or sentences do so from row to row."""
    cuts = 0
    for own in table.cells:
        last = own.lines[-1][-1]
        after = table.near.next(last, 1) if " " in last.text and last.text[-1] not in ".:;)" else None
        if after and after.text[0].islower() and words_in(after.text) > 1 and table.near.wraps_to(last) is after:
            cuts += words_in(last.text) >= Reach.line_words and last.x1 + Limits.word * last.size > after.x1
            if cuts > 1 or (own.cell.column and after not in table.cell_of):
                yield own


def cuts_a_list(table: PlacedTable) -> Iterator[PlacedCell]:
    """A cell's list goes on beneath the table."""
    for own in table.cells:
        item = next((line[0] for line in reversed(own.lines) if is_bullet(line[0].text.split()[0])), None)
        after = item and table.near.next(own.lines[-1][0], 1)
        if item and after and after not in table.cell_of and after.text.split()[0] == item.text.split()[0]:
            yield own


def parts_a_cell(table: PlacedTable) -> Iterator[PlacedCell]:
    """A text is wrapped within its columns from one row into the next, and one of the two rows has nothing else."""
    for own in (each for each in table.cells if each.cell.column and each.cell.row >= table.body_from):
        after = table.near.wraps_to(own.lines[-1][-1])
        other = table.cell_of.get(after, own) if after else own
        alone = min(len(table.rows[each.cell.row]) for each in (own, other)) == 1
        if alone and other.cell.row > own.cell.row and other.columns == own.columns:
            yield own


def parts_a_ruled_row(table: PlacedTable) -> Iterator[PlacedCell]:
    """Rules close in each row that has a first cell, and one that has none is in the same boxes as its neighbour."""
    near, rows = table.near, [*table.rows.values()]

    def is_ruled_off(upper: list[PlacedCell], lower: list[PlacedCell]) -> bool:
        own = lower[-1]
        top = min(each.phrases[-1].middle for each in upper)
        return bool(near.floors(top, own.phrases[0].middle, own.box[0] + 1, own.box[0] + 2))

    open_ = [(a, b) for a, b in pairwise(rows) if a[0].cell.row >= table.body_from and not is_ruled_off(a, b)]
    if all(a[0].cell.column or b[0].cell.column for a, b in open_) and 3 * len(open_) <= 2 * len(table.body):
        for pair in open_:
            fewer, fuller = sorted(pair, key=len)
            taken = {each.cell.column for each in fuller if not each.is_figure}
            if table.is_parted_by_walls(fuller) and taken.issuperset(each.cell.column for each in fewer):
                yield fewer[0]


def spans_its_labels(table: PlacedTable) -> Iterator[PlacedCell]:
    """A cell over several rows holds several texts, each on the line of another row's value."""
    near = table.near
    for own in (each for each in table.cells if each.cell.rows > 1 and each.cell.row >= table.body_from):
        ends = (line[-1] for line in own.lines if not near.wraps_to(line[-1]))
        beside = (each for line in ends if (each := near.right.get(line)) and is_value(each.text))
        if len({table.cell_of.get(each, own) for each in beside} - {own}) > 1:
            yield own


def joins_rows(table: PlacedTable) -> Iterator[PlacedCell]:
    """A rule runs through a cell, or the lines of one row are each a label with its value."""
    near = table.near
    for row in table.rows.values():
        stacked = [each for each in row if len(each.lines) > 1 and each.cell.rows == 1]
        for own in stacked:
            ends = (line[-1] for line in own.lines if near.passage(line[-1]).lines[-1] is line[-1])
            pairs = ((a, b) for a in ends if (b := near.right.get(a)) and table.cell_of.get(b) in stacked)
            labelled = sum(
                a.text.endswith(":") or (own.cell.row >= table.body_from and _labels(a, b, first=own is row[0]))
                for a, b in pairs
            )
            ruled = own.cell.row >= table.body_from and any(
                near.is_ruled_off(a[0], b[0]) for a, b in pairwise(own.lines)
            )
            if labelled > 1 or ruled:
                yield own


def takes_a_row_into_its_head(table: PlacedTable) -> Iterator[PlacedCell]:
    """Under bold heads, the first column's own goes on in plain type, and so does another."""
    head = (each for each in table.cells if each.cell.row < table.body_from and len(each.lines) > 1)
    mixed = [each for each in head if each.lines[0][0].bold and not each.lines[-1][0].bold]
    mixed = [each for each in mixed if not each.lines[-1][0].text.startswith("(")]
    if len(mixed) > 1 and not mixed[0].cell.column:
        yield from mixed


def _labels(left: Piece, right: Piece, *, first: bool) -> bool:
    """A figure in brackets under another is a part of it, such as its error."""
    is_own_figure = is_value(right.text) and right.text[0] not in "(["
    return is_own_figure and (first or not is_value(left.text))


def is_ambiguous(table: PlacedTable) -> Iterator[PlacedCell]:
    """A label's first line is no nearer to its row than to the one above, and neither words nor a rule decide."""
    near = table.near
    for row in (row for row in table.body if len(row) > 1):
        for own in (each for each in row if len(each.lines) > 1 and each.cell.rows == 1):
            first, second = own.lines[0][0], own.lines[1][0]
            others = [each.box for each in row if each is not own]
            if first.middle > min(box[1] for box in others) or own.lines[-1][0].middle > max(box[3] for box in others):
                continue  # The others start level with it, or are centred on it.
            rival = near.next(first, -1)
            if rival is None or rival not in table.cell_of or table.cell_of[rival].cell.row < table.body_from:
                continue
            ruled = near.floors(rival.middle, first.middle, first.x0 + 1, first.x0 + 2)
            closer = (first.y1 - rival.y1) - (second.y1 - first.y1) > Limits.closer * first.size
            if not (ruled or closer or second.x0 > first.x0 + 1 or near.wraps_to(first) is second):
                yield own
