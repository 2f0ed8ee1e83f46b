"""What the model makes of some phrases: the tables among them, and which neighbours are no part of one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from ....contract.page.blocks import Block, Box
from ...page.geometry import union
from ...page.glyph_order import is_right_to_left
from ...page.neighbours import Pair
from ...page.phrases import Walls
from ...page.pieces import Piece
from ..tables.entries import Entry, FoundTable, phrases_in
from ..tables.grid import cells_of
from .features import features_of
from .grids import ReadGrid, grid_of
from .groups import Groups
from .network import Beliefs, beliefs_of
from .snippets import Snippet, snippets_of
from .trust import TRUST

MOST_SNIPPETS = 800
"""Time and memory grow with the square of their number."""
_WORDS_OF_A_NOTE = 6


class Opinion:
    def __init__(self, snippets: Sequence[Snippet], beliefs: Beliefs) -> None:
        self._snippets, self._beliefs = snippets, beliefs
        self._last = {each.phrase: at for at, each in enumerate(snippets)}
        self._first = {each.phrase: at for at, each in reversed([*enumerate(snippets)])}

    def together(self, left: Piece, right: Piece) -> float:
        """The chance that two level phrases are parts of one table or text. It is 1 if it has not seen them."""
        if left not in self._last or right not in self._first:
            return 1
        return float(self._beliefs.same_group[self._last[left], self._first[right]])

    def has_no_cells(self, pairs: Sequence[Pair]) -> bool:
        """Whether the gaps between all these level phrases are mere spaces."""
        ends = [(self._last[left], self._first[right]) for left, right in pairs]
        same, tabled = self._beliefs.same_cell, self._beliefs.in_table
        return bool(ends) and all(same[end] > TRUST.one_cell and tabled[end[0]] < TRUST.no_table for end in ends)

    def among(self, phrases: Sequence[Piece]) -> "Opinion | None":
        """What it believes of these alone. None unless it has seen them all."""
        if len(phrases) < 2 or not all(each in self._first for each in phrases):
            return None
        own = sorted(at for each in phrases for at in range(self._first[each], self._last[each] + 1))
        return Opinion([self._snippets[at] for at in own], self._beliefs.among(own))

    @cached_property
    def _groups(self) -> Groups:
        return Groups(self._snippets, self._beliefs)

    def groups(self) -> Iterator[tuple[list[Piece], bool]]:
        """The phrases of each thing that is read as one, and whether it is a table."""
        for group in self._groups.all:
            is_table = len(group) >= TRUST.fewest_snippets and self._beliefs.in_table[group].mean() > 0.5
            yield [self._snippets[at].phrase for at in group], bool(is_table)

    def as_a_table(self) -> "Opinion":
        """Given that all of it is in tables. Fields that cannot be proved as text may be so in rows."""
        return Opinion(self._snippets, self._beliefs._replace(in_table=np.ones_like(self._beliefs.in_table)))

    def tables(self) -> Iterator[FoundTable]:
        snippets, beliefs, groups = self._snippets, self._beliefs, self._groups
        for outer, *inner in groups.nests():
            if (extent := groups.doubt_of_extent([outer, *inner])) >= TRUST.to_prove.of_extent:
                continue
            parts = [outer, *groups.kinds(inner)]
            grids = [grid_of([snippets[at] for at in part], beliefs.among(part)) for part in parts]
            entries = _without_notes([*_in_steps(grids)] if inner else grids[0].entries)
            foot = max(each.y1 for each in phrases_in(entries))
            own = frozenset(snippets[at].phrase for part in parts for at in part if snippets[at].phrase.middle <= foot)
            block = Block(kind="table", cells=cells_of(entries), box=union(each.box for each in own))
            yield FoundTable(block, own, max(grid.doubt for grid in grids), extent)


def opinion_of(phrases: Sequence[Piece], rules: Sequence[Box]) -> Opinion | None:
    snippets = snippets_of(phrases, Walls(rules))
    if not 1 < len(snippets) <= MOST_SNIPPETS or is_right_to_left("".join([each.text for each in phrases])):
        return None
    return Opinion(snippets, beliefs_of(features_of(snippets, rules)))


def _without_notes(entries: list[Entry]) -> list[Entry]:
    """A sentence that has the last row to itself is a note, or the prose that follows."""
    last = max(each.bottom for each in entries)
    first, *others = (each for each in entries if each.bottom == last)
    rest = [each for each in entries if each.bottom < last]
    words = sum(len(each.text.split()) for each in first.phrases)
    is_note = rest and not others and not first.left and words >= _WORDS_OF_A_NOTE
    return _without_notes(rest) if is_note else entries


def _in_steps(grids: Sequence[ReadGrid]) -> Iterator[Entry]:
    """The rows keep their order. Each grid has columns of its own, so that no value is under another's head."""
    rows: list[tuple[float, list[Entry]]] = []
    first = 0
    for grid in grids:
        for _, row in groupby(sorted(grid.entries, key=lambda each: each.top), key=lambda each: each.top):
            own = [replace(each, left=each.left + first, right=each.right + first) for each in row]
            rows.append((min(phrase.y0 for each in own for phrase in each.phrases), own))
        first += max(each.right for each in grid.entries) + 1
    for number, (_, own) in enumerate(sorted(rows, key=lambda row: row[0])):
        yield from (replace(each, top=number, bottom=number + each.bottom - each.top) for each in own)
