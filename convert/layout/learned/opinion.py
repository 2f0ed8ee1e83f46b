"""What the model makes of some phrases: the tables among them, and which neighbours are no part of one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ....contract.page.blocks import Block, Box
from ...page.geometry import union
from ...page.glyph_order import is_right_to_left
from ...page.phrases import Walls
from ...page.pieces import Piece
from ..tables.entries import Entry, FoundTable, phrases_in
from ..tables.grid import cells_of
from .features import features_of
from .grids import ReadGrid, grid_of
from .groups import Groups
from .network import Beliefs, beliefs_of
from .snippets import Snippet, snippets_of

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

    def tables(self) -> Iterator[FoundTable]:
        snippets, beliefs = self._snippets, self._beliefs
        groups = Groups(snippets, beliefs)
        for outer, *inner in groups.nests():
            parts = [outer, *groups.kinds(inner)]
            grids = [grid_of([snippets[at] for at in part], beliefs.among(part)) for part in parts]
            entries = _without_notes([*_in_steps(grids)] if inner else grids[0].entries)
            foot = max(each.y1 for each in phrases_in(entries))
            own = frozenset(snippets[at].phrase for part in parts for at in part if snippets[at].phrase.middle <= foot)
            block = Block(kind="table", cells=cells_of(entries), box=union(each.box for each in own))
            yield FoundTable(block, own, max(grid.doubt for grid in grids), groups.doubt_of_extent([outer, *inner]))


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
