"""What a table must show to be one table. Each gives the cells that fall short of it.

Print lines up by chance on any page, so these ask for more than that nothing is amiss.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ...text.markers import is_value
from ..page.geometry import merged
from ..page.gutters import Evidence
from ..page.neighbours import Reach
from .grid import Limits, PlacedCell, PlacedTable

_Cells = Sequence[PlacedCell]


def has_too_few_rows(table: PlacedTable) -> Iterator[PlacedCell]:
    """Without rules between its columns, it takes three full rows of one type, or two and little else."""
    rows = [*table.rows.values()]
    if 2 * sum(map(table.is_parted_by_walls, rows)) < len(rows):
        width = len({each.cell.column for each in table.cells})
        full = sum(2 * len(row) >= width and _is_even(row) for row in rows)
        others = sum(len(row) > 1 for row in table.body) + len(rows) - len(table.body) - full
        if full < 2 or (full < Evidence.rows and others > table.body_from):
            yield table.cells[0]


def _is_even(row: _Cells) -> bool:
    sizes = [each.size for each in row]
    return len(row) > 1 and max(sizes) < Limits.other_size * min(sizes) and all(map(_are_level, row, row[1:]))


def _are_level(one: PlacedCell, other: PlacedCell) -> bool:
    """The shorter is within the height of the taller."""
    short, tall = sorted((one.box, other.box), key=lambda box: box[3] - box[1])
    return max(tall[1] - short[1], short[3] - tall[3]) < max(one.size, other.size) / 2


def is_a_form(table: PlacedTable) -> Iterator[PlacedCell]:
    """A table's upright rules are those of its fullest row, or fewer. The boxes of a form have any widths."""
    (start, _, end, _), size = table.box, table.cells[0].size
    rows = [*table.rows.values()]
    walls = [
        merged(((x, x) for x in table.near.walls.between(start, end, row[0].phrases[0].middle)), size) for row in rows
    ]
    fullest = max(walls, key=len)
    odd = [row for row, own in zip(rows, walls, strict=True) if len(merged([*fullest, *own], size)) > len(fullest)]
    yield from (row[0] for row in odd if len(odd) > 1)


def has_a_head_like_its_rows(table: PlacedTable) -> Iterator[PlacedCell]:
    """The lines of its first row stand as far apart as its rows do, in their type, and no rule closes them."""
    head, rows = next(iter(table.rows.values())), [row for row in table.body if len(row) > 1]
    if len(rows) > 1 and len(head) > 1 and all(len(each.lines) > 1 for each in head):
        first, second, beneath = head[0].lines[0][0], head[0].lines[1][0], rows[0][0].phrases[0]
        pitch = min(row[0].box[1] - above[0].box[1] for above, row in pairwise(rows))
        alike = first.main.font == beneath.main.font and not table.near.is_ruled_off(second, beneath)
        yield from [head[0]] * (alike and second.y1 - first.y1 > max(pitch - 1, Reach.line_pitch * first.size * 0.8))


def has_rows_that_overlap(table: PlacedTable) -> Iterator[PlacedCell]:
    for above, row in pairwise(table.body):
        top = min(each.lines[0][0].middle for each in row)
        ended = (each for each in above if each.cell.row + each.cell.rows <= row[0].cell.row)
        yield from (each for each in ended if each.lines[-1][0].middle > top - Limits.overlap * each.size)


def reaches_past_its_rules(table: PlacedTable) -> Iterator[PlacedCell]:
    """Its rules are of one width, and beneath the last of them are rows that are wider."""
    size, rows = table.cells[0].size, [row for row in table.body if len(row) > 1]
    if rows:
        floors = table.near.floors(table.box[1] - size, table.box[3], rows[0][0].box[0] + 1, rows[0][-1].box[2] - 1)
        if len(floors) > 1 and floors[-1] > rows[0][0].box[3]:
            level = table.near.floors_within(floors[-1], floors[-1] + 1)
            start, end = next(own for own in level if own[0] <= rows[0][0].box[0] + 1 <= own[1])
            beneath = (each for each in table.cells if each.box[1] > floors[-1])
            yield from (each for each in beneath if max(start - each.box[0], each.box[2] - end) > size)


def is_two_side_by_side(table: PlacedTable) -> Iterator[PlacedCell]:
    """Rules run under several columns up to one gap, and none runs over it."""
    centres = {at: median(each.box[0] + each.box[2] for each in own) / 2 for at, own in sorted(table.columns.items())}
    size = table.cells[0].size
    floors = table.near.floors_within(table.box[1] - size, table.box[3] + size)
    spans = [under for start, end in floors if len(under := [at for at, x in centres.items() if start < x < end]) > 1]
    for left, right in pairwise(centres):
        if not any(span[0] <= left and right <= span[-1] for span in spans):
            ends = sum(span[-1] == left for span in spans), sum(span[0] == right for span in spans)
            own = table.columns[right][0]
            walled = table.near.walls.between(table.columns[left][0].box[2], own.box[0], own.phrases[0].middle)
            yield from [own] * (min(ends) > 1 or (max(ends) > 1 and bool(walled)))


def is_two_in_turn(table: PlacedTable) -> Iterator[PlacedCell]:
    """After a wider space than its rows have, words stand where figures stood."""
    rows = table.body
    gaps = [min(each.box[1] for each in row) - max(each.box[3] for each in above) for above, row in pairwise(rows)]
    least = median(gaps or [0]) + Limits.break_between_rows * table.cells[0].size
    for at in (at for at, gap in enumerate(gaps) if gap > least):
        figures = {
            each.cell.column for each in rows[at][1:] if each.is_figure and any(map(str.isdigit, each.cell.text))
        }
        after = next((row for row in rows[at + 1 :] if len(row) > 1), [])
        if not any(is_value(each.cell.text) for each in after):
            yield from (each for each in after if each.cell.columns == 1 and each.cell.column in figures)
