"""Where what the model takes for one table holds more than that."""

from collections.abc import Sequence
from itertools import groupby

from ....text.markers import is_value
from ...page.geometry import merged, union
from ...page.neighbours import Neighbours
from ...page.pieces import Piece, baselines
from .settings import ZONING
from .zone import Zone


def at_headings(table: list[Piece]) -> list[tuple[list[Piece], bool]]:
    """Its parts, and whether each is a table. The sentence that leads up to it is none.

    Bold lines to the left of all its rows are headings if one is its first line. Under heads they are row labels.
    """
    lines = baselines([*dict.fromkeys(table)])
    first, *beside = lines[0]
    if len(lines) > 1 and not beside and first.text[-1] == "." and len(first.text.split()) >= ZONING.sentence_words:
        return [([first], False), *at_headings([each for each in table if each is not first])]
    left = min((line[0].x0 for line in lines if len(line) > 1), default=0)

    def is_heading(line: Sequence[Piece]) -> bool:
        return len(line) == 1 and line[0].bold and line[0].x0 < left - line[0].size

    if not is_heading(lines[0]):
        return [(table, True)]
    runs = [[*own] for _, own in groupby(lines, is_heading)]
    return [([each for line in run for each in line], sum(len(line) > 1 for line in run) > 1) for run in runs]


def at_blanks(table: Sequence[Piece]) -> list[Sequence[Piece]]:
    """What stands far beneath a table is no part of it, unless it is a row of totals."""
    size = table[0].size
    bands = merged(((each.y0, each.y1) for each in table), ZONING.longest_blank * size)
    if bands[-1][1] - bands[-1][0] < 2 * size:
        return [table]
    return [[each for each in table if top <= each.y0 <= foot] for top, foot in bands]


def tables_abreast(zone: Zone, near: Neighbours) -> list[Zone]:
    """It is several where no rule runs from one to the next, and each has rules, labels and values of its own."""
    (left, top, right, foot), size = zone.box, zone.phrases[0].size
    rules = near.floors_within(top - size, foot + size) if zone.is_table else ()
    spans = merged(((start, end) for start, end in rules if start < right and left < end), size)
    parts = [[each for each in zone.phrases if start <= each.centre <= end] for start, end in spans]
    if len(parts) > 1 and sum(map(len, parts)) == len(zone.phrases) and all(map(_is_whole, parts)):
        return [Zone(own, union(each.box for each in own), is_table=True) for own in parts]
    return [zone]


def _is_whole(phrases: Sequence[Piece]) -> bool:
    rows = [line for line in baselines(phrases) if len(line) > 1][1:]
    return bool(rows) and all(not is_value(row[0].text) and is_value(row[-1].text) for row in rows)
