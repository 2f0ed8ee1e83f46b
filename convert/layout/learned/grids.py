"""One table's cells, rows and columns, from what the model believes of its snippets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ....text.markers import is_value
from ...page.geometry import union
from ...page.phrases import part_of
from ...page.pieces import Piece
from ..tables.entries import Entry, share_a_place
from .axes import Axis, in_order
from .clusters import Cluster, clusters_of, shares
from .network import Beliefs
from .snippets import Snippet, lines_of

_ASTRAY = 0.2


@dataclass(slots=True)
class ReadGrid:
    entries: list[Entry]
    doubt: float
    """The model's strongest belief in any other reading of it."""


def grid_of(snippets: list[Snippet], beliefs: Beliefs) -> ReadGrid:
    grid = _Arrangement(snippets, beliefs, clusters_of(beliefs.same_cell))
    grid = _Arrangement(snippets, beliefs, *_without_overhangs(grid.better_cells(), snippets))
    entries = grid.entries()
    return ReadGrid(entries, 1 if _collide(entries) else grid.doubt())


class _Arrangement:
    """Cells, in the rows and columns that suit them best. Each of the `remarks` gets a row to itself."""

    def __init__(
        self, snippets: list[Snippet], beliefs: Beliefs, cells: list[Cluster], remarks: Sequence[Cluster] = ()
    ) -> None:
        self._snippets, self._beliefs, self.cells = snippets, beliefs, [*cells, *remarks]
        mean = shares(self.cells, len(snippets))
        x, self._y = (mean @ np.array([((s.x0 + s.x1) / 2, s.phrase.middle) for s in snippets], np.float32)).T
        in_row, in_column = (mean @ each @ mean.T for each in (beliefs.same_row, beliefs.same_column))
        in_row[len(cells) :] = in_row[:, len(cells) :] = 0
        self._rows = Axis(in_row, mean @ beliefs.spans_rows > 0.5, self._y, np.ones(len(x), bool))
        worded = np.array([not is_value(snippets[cell[0]].text) for cell in self.cells])
        self._alone = worded & (self._rows.sharing.sum(1) == 1)
        self._columns = Axis(in_column, mean @ beliefs.spans_columns > 0.5, x, ~self._alone)
        body = self._rows.ranges[mean @ beliefs.in_head < 0.5, 0]
        self._in_head = self._rows.ranges[:, 1] < (body.min() if len(body) else 0)

    def better_cells(self) -> list[Cluster]:
        """Once the rows and columns are known, each snippet is asked again which are its own."""
        beliefs, cells = self._beliefs, defaultdict[tuple[int, ...], Cluster](list)
        rows = self._rows.claims(beliefs.same_row, self.cells).argmax(1)
        wide = np.array([beliefs.spans_columns[cell].mean() > 0.5 for cell in self.cells])
        tall = np.array([beliefs.spans_rows[cell].mean() > 0.5 for cell in self.cells])
        whole = self._alone | wide | (tall & ~self._in_head)
        columns = self._columns_of([at for number in np.flatnonzero(~whole) for at in self.cells[number]])
        for number, cell in enumerate(self.cells):
            for at in cell:
                row = -1 if self._in_head[number] else rows[at]
                cells[(number,) if whole[number] else (row, columns[at])].append(at)
        return [*cells.values()]

    def _columns_of(self, chosen: Cluster) -> dict[int, int]:
        """A column's claim counts for little against another that the snippet stands in."""
        x0, x1 = np.array([(each.x0, each.x1) for each in self._snippets]).T
        extents = np.array([(x0[cell].min(), x1[cell].max()) for cell in self.cells])
        starts, ends = np.array([np.median(extents[line], 0) for line in self._columns.lines]).T
        within = (x0[:, None] < ends) & (starts < x1[:, None])
        claims = self._columns.claims(self._beliefs.same_column, self.cells)
        claims *= np.where(within | ~within.any(1, keepdims=True), 1, _ASTRAY)
        found: dict[int, int] = {}
        for line in lines_of(chosen, self._snippets):
            found |= zip(line, in_order(claims[line], self._beliefs.same_cell[line[:-1], line[1:]]), strict=True)
        return found

    def doubt(self) -> float:
        """Neither a text that is alone in its row, nor the cutting of a head's lines into rows, can move a value."""
        placed, heads = ~(self._alone[:, None] | self._alone), self._in_head[:, None] & self._in_head
        return max(
            self._rows.doubt(placed & ~heads, self._columns),
            self._columns.doubt(placed, self._rows),
            _loosest(self.cells, self._beliefs),
            1 - float(self._beliefs.in_table.mean()),
        )

    def entries(self) -> list[Entry]:
        stacks: dict[tuple[int, ...], list[Snippet]] = defaultdict(list)
        for at in np.argsort(self._y, kind="stable"):
            place = (*self._columns.ranges[at], *((-1, -1) if self._in_head[at] else self._rows.ranges[at]))
            stacks[place] += [self._snippets[each] for each in self.cells[at]]
        entries = [Entry([*_pieces(own)], *map(int, place)) for place, own in stacks.items()]
        _narrow_spans(entries)
        _stack_heads(entries)
        return entries


def _without_overhangs(cells: list[Cluster], snippets: list[Snippet]) -> tuple[list[Cluster], list[Cluster]]:
    """A cell's later lines may run on beneath its neighbours. Gives the cells without such lines, and the lines."""
    x0, x1, y = np.array([(each.x0, each.x1, each.phrase.middle) for each in snippets]).T
    x, half = (x0 + x1) / 2, np.array([each.phrase.size for each in snippets]) / 2
    kept, remarks = [], []
    for cell in cells:
        own = np.array(cell)
        first = own[y[own] < y[own].min() + half[own]]
        beside = np.setdiff1d(np.flatnonzero(np.abs(y - y[first[0]]) < half), own) if len(first) < len(own) else own[:0]
        over = own[((x0[own, None] < x[beside]) & (x[beside] < x1[own, None])).any(1) & ~np.isin(own, first)]
        later = y[own] > (y[over] - half[over]).min(initial=np.inf)
        kept += [own[~later].tolist()] * (not later.all())
        remarks += [own[later].tolist()] * bool(later.any())
    return kept, remarks


def _narrow_spans(entries: Sequence[Entry]) -> None:
    """A span stops short of the cells that stand level with it."""
    for wide in (each for each in entries if each.left < each.right):
        own = wide.phrases[0]
        for other in entries:
            if other is not wide and other.left <= wide.right and wide.left <= other.right:
                level = next((each for each in other.phrases if any(map(each.level_with, wide.phrases))), None)
                if level and level.centre > own.centre:
                    wide.right = max(other.left - 1, wide.left)
                elif level:
                    wide.left = min(other.right + 1, wide.right)


def _loosest(cells: Sequence[Cluster], beliefs: Beliefs) -> float:
    """How far a snippet is believed to be in another column than the rest of its cell, or in another row of a body."""
    held = (
        np.minimum(
            beliefs.same_column[cell][:, cell], np.maximum(beliefs.same_row[cell][:, cell], beliefs.in_head[cell].min())
        )
        for cell in cells
        if len(cell) > 1
    )
    return max((float((1 - each).sum(1).max()) / (len(each) - 1) for each in held), default=0)


def _collide(entries: Sequence[Entry]) -> bool:
    """Two cells take one place in the grid, or one stands within another's bounds on the page."""
    boxes = np.array([union(each.box for each in entry.phrases) for entry in entries])
    centres = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    within = ((boxes[:, :2] < centres) & (centres < boxes[:, 2:])).all(2) & ~np.eye(len(boxes), dtype=bool)
    return share_a_place(entries) or bool(within.any())


def _pieces(snippets: Sequence[Snippet]) -> Iterator[Piece]:
    in_turn = sorted(snippets, key=lambda each: (each.phrase.order, each.phrase.x0, each.words[0].start))
    for phrase, own in groupby(in_turn, key=lambda each: each.phrase):
        yield part_of(phrase, [word for each in own for word in each.words])


def _stack_heads(entries: list[Entry]) -> None:
    """A head is in the row after those above it, and reaches down to the body if no other is beneath it."""
    heads = [each for each in entries if each.top < 0]
    for at, head in enumerate(heads):
        above = (each for each in heads[:at] if each.left <= head.right and head.left <= each.right)
        head.top = max((each.top + 1 for each in above), default=-len(heads))
    last = max((each.top for each in heads), default=0)
    for at, head in enumerate(heads):
        beneath = (each for each in heads[at + 1 :] if each.left <= head.right and head.left <= each.right)
        head.bottom = min((each.top - 1 for each in beneath), default=last)
