"""Objections to a table's columns and heads. Each gives the cells that it holds against."""

from collections import defaultdict
from collections.abc import Iterator

from ...text.markers import is_bullet, is_value
from ..page.geometry import Interval, is_flush, merged
from ..page.neighbours import Reach, words_in
from .grid import Limits, PlacedCell, PlacedTable


def has_no_columns(table: PlacedTable) -> Iterator[PlacedCell]:
    """Few of its cells line up with the one above."""
    last: dict[int, PlacedCell] = {}
    in_line = []
    for own in (each for each in table.cells if each.cell.columns == 1 and each.cell.column):
        if above := last.get(own.cell.column):
            flush = is_flush(own.box, above.box, own.size) or own.is_figure or not above.cell.row
            in_line.append(flush and own.overlap(above.box[0], above.box[2]) > 0)
        last[own.cell.column] = own
    if not in_line or 2 * sum(in_line) < len(in_line):
        yield table.cells[0]


def spans_a_gutter(table: PlacedTable) -> Iterator[PlacedCell]:
    """Two of its columns are texts that only stand side by side, or a list and its bullets."""
    apart: dict[int, list[bool]] = defaultdict(list)
    for left, own, right, other in table.level_cells():
        wordy = words_in(own.cell.text) + words_in(other.cell.text) >= Reach.line_words
        texts = wordy and not is_value(left.text) and not is_value(right.text)
        apart[own.cell.column].append(is_bullet(own.cell.text) or (texts and table.near.are_apart(left, right)))
    parted = {column for column, own in apart.items() if sum(own) > Limits.most * len(own)}
    yield from (each for each in table.cells if each.cell.column in parted)


def strays_from_its_column(table: PlacedTable) -> Iterator[PlacedCell]:
    """A figure or a head stands over or under a column that is not its own. A unit in brackets may."""
    cores = {column: _core(own) for column, own in table.columns.items()}
    for own in table.cells:
        is_head = own.cell.row < table.body_from and own.cell.column and not own.cell.text.startswith("(")
        if own.is_figure or is_head:
            slack = own.size * (Limits.overlap if own.is_figure else 1)
            others = (core for column, core in cores.items() if column not in own.columns)
            yield from [own] * any(own.overlap(start, end) > min(slack, (end - start) / 2) for start, end in others)


def _core(column: list[PlacedCell]) -> Interval:
    """The stretch of the page that its usual cell takes. One long text may run on under empty neighbours."""
    middle = len(column) // 2
    return sorted(each.box[0] for each in column)[middle], sorted(each.box[2] for each in column)[-1 - middle]


def joins_columns(table: PlacedTable) -> Iterator[PlacedCell]:
    """The figures of one column stand in two places."""
    for column in table.columns.values():
        figures = [each for each in column if each.is_figure and any(map(str.isdigit, each.cell.text))]
        if figures and len(merged(((each.box[0], each.box[2]) for each in figures), figures[0].size)) > 1:
            yield figures[0]


def spans_too_much(table: PlacedTable) -> Iterator[PlacedCell]:
    """A figure is given several columns of figures, and stands in line with those of an outer one."""
    for own in (each for row in table.body for each in row if each.is_figure and each.cell.columns > 1):
        columns = [[each for each in table.columns.get(at, ()) if each.is_figure] for at in own.columns]
        if all(columns) and not table.is_walled_in(own):
            yield from [own] * any(is_flush(own.box, columns[at][0].box, own.size / 2) for at in (0, -1))


def misses_its_column(table: PlacedTable) -> Iterator[PlacedCell]:
    """A head has no cells, and the column beside it has no head."""
    heads = {column: own for own in table.cells if own.cell.row < table.body_from for column in own.columns}
    headless = table.columns.keys() - heads.keys() - {0}
    for column in heads.keys() - {column for row in table.body for own in row for column in own.columns}:
        own = heads[column]
        if headless & {column - 1, column + 1} and len(table.rows[own.cell.row]) > 1 and not table.is_walled_in(own):
            yield own


def repeats_a_head(table: PlacedTable) -> Iterator[PlacedCell]:
    """Two columns have one name, and the group's head that would tell them apart stops just short of one."""
    heads = [each for each in table.cells if each.cell.row < table.body_from]
    groups = [
        each for each in heads if any(o.cell.row > each.cell.row and o.cell.column in each.columns for o in heads)
    ]
    lowest = [each for each in heads if each not in groups and each.cell.column]
    for own in lowest:
        above = [each for each in groups if own.cell.column in each.columns]
        twins = [each for each in lowest if each is not own and each.cell.text == own.cell.text]
        if any(above == [each for each in groups if twin.cell.column in each.columns] for twin in twins):
            beside = (
                each
                for each in groups
                if each.columns.start - 1 == own.cell.column or each.columns.stop == own.cell.column
            )
            yield from [own] * any(each not in above for each in beside)


def spans_too_little(table: PlacedTable) -> Iterator[PlacedCell]:
    """The rules on both sides of a head enclose more columns than it is given."""
    walls, (start, _, end, _) = table.near.walls, table.box
    for own in (each for each in table.cells if each.cell.row + each.cell.rows < table.body_from):
        y = own.phrases[0].middle
        left, right = walls.between(start, own.box[0] + 1, y), walls.between(own.box[2] - 1, end, y)
        if left and right and all(e is own or e.overlap(left[-1], right[0]) <= 1 for e in table.rows[own.cell.row]):
            inside = (e for row in table.body[:3] for e in row if left[-1] < e.box[0] and e.box[2] < right[0])
            yield from [own] * any(each.cell.column not in own.columns for each in inside)
