"""Objections to where a table's cells start and end. Each gives the cells that it holds against."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from ...text.markers import LONE_MARKER, has_leader, is_bullet, is_value
from ..page.phrases import NARROW_GAP_EMS, close_columns
from ..page.pieces import Piece
from .grid import Limits, PlacedCell, PlacedTable

_SIGN = re.compile(r"[^\w\s]{1,3}|[A-Z]{1,3}\$?|\(?[a-z\d]\)")
"""A currency, a unit's sign or a note's mark, which is often set well apart from its number."""
_MINUS = frozenset("-−–")
_RECENT_ROWS = 16
_STOP_POINTS = 0.3


def cuts_a_phrase(table: PlacedTable) -> Iterator[PlacedCell]:
    """Two cells are parted by a mere space: in a group's head, or where no other cell of theirs starts or ends."""
    for (one, left), (other, right) in table.cuts:
        if left.gap_to(right) >= NARROW_GAP_EMS * left.size or table.near.is_walled_off(left, right, 1):
            continue
        starts = (each.box[0] - right.x0 for each in table.cells if each.cell.column == other.cell.column)
        ends = (each.box[2] - left.x1 for each in table.cells if each.cell.column == one.cell.column)
        at_a_stop = any(sum(abs(miss) < _STOP_POINTS for miss in misses) > 1 for misses in (starts, ends))
        spans = one.cell.columns + other.cell.columns > 2
        in_a_group = one.cell.row < table.body_from - (not spans)
        if (in_a_group or not at_a_stop) and not (is_value(left.text) and is_value(right.text)):
            yield one


def parts_a_sign(table: PlacedTable) -> Iterator[PlacedCell]:
    """A minus stands close before a number, and is not in its cell. A dash for no value stands further off."""
    cut = ((left, one, right) for (one, left), (_, right) in table.cuts)
    for left, own, right in chain(cut, (each[:3] for each in table.level_cells())):
        close = left.gap_to(right) < Limits.sign_to_its_number * left.size
        if left.text in _MINUS and close and is_value(right.text) and not table.near.is_walled_off(left, right, 1):
            yield own


def holds_a_gap(table: PlacedTable) -> Iterator[PlacedCell]:
    """A rule or a wide gap runs through a cell, or a narrow one through cell after cell."""
    narrow: dict[int, list[float]] = defaultdict(list)
    least = max(Limits.rows_of_a_gap, min(len(table.rows), _RECENT_ROWS) / 2)
    parted_heads = {each.cell.column for each in table.cells if each.cell.row < table.body_from and any(_gaps(each))}
    for own in table.cells:
        for line, before, after in _gaps(own):
            gap = before.gap_to(after) / own.size
            if table.near.is_walled_off(before, after, 1):
                yield own
            elif _is_justified(own, line):
                continue
            elif gap > Limits.gap_in_a_cell:
                others = (each for each in own.phrases if each not in line)
                if not any(each.x0 < before.x1 and after.x0 < each.x1 + Limits.word * own.size for each in others):
                    yield own
            elif (
                gap > Limits.overlap
                and own.cell.columns == 1
                and (own.cell.column in parted_heads or not table.is_walled_in(own))
            ):
                (ends := narrow[own.cell.column]).append(after.x0)
                yield from [own] * (sum(abs(end - after.x0) < 1 for end in ends[-_RECENT_ROWS:]) >= least)


def holds_two_texts(table: PlacedTable) -> Iterator[PlacedCell]:
    """Unless rules close it in, a cell is one text: no blank line, no heading and no row of bullets is in it."""
    for own in (each for each in table.cells if len(each.lines) > 1 and not table.is_walled_in(each)):
        in_the_body = own.cell.row >= table.body_from
        for above, line in pairwise(own.lines):
            sizes = [max(each.size for each in one) for one in (above, line)]
            blank = min(each.y0 for each in line) - max(each.y1 for each in above) > Limits.blank_line * min(sizes)
            heads = sizes[0] > Limits.other_size * sizes[1] and not is_value(above[0].text)
            starts_afresh = line[0].bold and not above[0].main.bold and line[0].x0 < above[0].x0 - own.size / 2
            if blank or (in_the_body and (heads or starts_afresh)) or is_bullet(line[-1].text):
                yield own


def _gaps(own: PlacedCell) -> Iterator[tuple[list[Piece], Piece, Piece]]:
    """But for those beside a sign, a leader, a bullet or a row's number."""
    for line in own.lines:
        for before, after in pairwise([part for phrase in line for part in close_columns(phrase)]):
            signed = any(_SIGN.fullmatch(each.text) or has_leader(each.text) for each in (before, after))
            numbered = before.text.isdecimal() and not own.cell.column and not is_value(after.text)
            listed = is_bullet(before.text) or LONE_MARKER.fullmatch(before.text)
            if not (signed or numbered or listed) and len(before.text + after.text) > 2:
                yield line, before, after


def _is_justified(own: PlacedCell, line: list[Piece]) -> bool:
    """It fills its cell word by word, and goes on in the next line."""
    gaps = [before.gap_to(after) for before, after in pairwise(line)] or [0]
    fills = line is not own.lines[-1] and max(max(gaps) - min(gaps), own.box[2] - line[-1].x1) < own.size / 2
    return fills and not any(is_value(each.text) for each in line[1:]) and all(" " not in e.text for e in line[:-1])
