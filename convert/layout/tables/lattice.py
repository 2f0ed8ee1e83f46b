"""Tables that rules alone cut into cells. Whatever they close in together is one cell, however it is set."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ....contract.page.blocks import Block, Box
from ....text.markers import is_value
from ...page.geometry import holds_centre, merged, union
from ...page.pieces import Piece, baselines
from .entries import Entry, FoundTable, share_a_place
from .grid import cells_of
from .ruling import Rule, RuledShape, Ruling

_DOUBLE_RULE_POINTS = 3


def lattices(phrases: Sequence[Piece], rules: Sequence[Box]) -> Iterator[FoundTable]:
    ruling = Ruling.of([*rules])
    for shape in (each for each in ruling.figures() if each.divided and len(each.across) > 2):
        own = [each for each in phrases if holds_centre(shape.box, each.box)]
        entries = [*_entries(own, shape, ruling.within(shape.box).down)]
        if _is_a_table(entries):
            yield FoundTable(
                Block(kind="table", cells=cells_of(entries), box=union(p.box for p in own)), frozenset(own)
            )


def _entries(phrases: Sequence[Piece], shape: RuledShape, down: Sequence[Rule]) -> Iterator[Entry]:
    left, top, right, bottom = shape.box
    columns, rows = _Strips(down, left, right), _Strips(shape.across, top, bottom)
    cells: dict[tuple[int, ...], list[Piece]] = defaultdict(list)
    for each in phrases:
        cells[*columns.around(each.centre, each.middle), *rows.around(each.middle, each.centre)].append(each)
    return (Entry(own, *place) for place, own in cells.items())


class _Strips:
    """The rows or the columns that some rules make."""

    def __init__(self, rules: Sequence[Rule], start: float, end: float) -> None:
        places = [start, *(each.at for each in rules), end]
        self._edges = [first for first, _ in merged(((at, at) for at in places), _DOUBLE_RULE_POINTS)]
        self._rules: list[list[Rule]] = [[] for _ in self._edges]
        for each in rules:
            self._rules[bisect_right(self._edges, each.at) - 1].append(each)

    def around(self, place: float, along: float) -> tuple[int, int]:
        """The first and the last of those that no rule parts from this point."""
        first = last = bisect_right(self._edges, place) - 1
        while first > 0 and not any(each.covers(along) for each in self._rules[first]):
            first -= 1
        while last < len(self._edges) - 2 and not any(each.covers(along) for each in self._rules[last + 1]):
            last += 1
        return first, last


def _is_a_table(entries: Sequence[Entry]) -> bool:
    """Its cells are rectangles in several rows and columns, and none hides a list of labels or a row of values."""
    several = len({each.top for each in entries}) > 1 and len({each.left for each in entries}) > 1
    return several and not share_a_place(entries) and not _hides_rows(entries)


def _hides_rows(entries: Sequence[Entry]) -> bool:
    """One cell may hold two telephone numbers. Where its neighbour holds two values as well, they are rows."""
    lists = [each.top for each in entries if sum(is_value(own.text) for own in each.phrases) > 1]
    labels = any(line[0].text.endswith(":") for each in entries for line in baselines(each.phrases)[1:])
    return labels or len(set(lists)) < len(lists) or 4 * len(lists) > len({each.top for each in entries})
