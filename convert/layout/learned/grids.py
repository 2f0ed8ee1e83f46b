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
from ..tables.entries import Entry
from .clusters import Cluster, clusters_of, shares
from .features import Numbers
from .network import Beliefs
from .snippets import Snippet


@dataclass(slots=True)
class ReadGrid:
    entries: list[Entry]
    doubt: float
    """The model's strongest belief in any other reading of it."""


def grid_of(snippets: list[Snippet], beliefs: Beliefs) -> ReadGrid:
    cells = clusters_of(beliefs.same_cell)
    mean = shares(cells, len(snippets))
    x, y = (mean @ np.array([((s.x0 + s.x1) / 2, s.phrase.middle) for s in snippets], np.float32)).T
    in_row, in_column = (mean @ each @ mean.T for each in (beliefs.same_row, beliefs.same_column))
    rows = _ranges(in_row, mean @ beliefs.spans_rows > 0.5, y, np.ones(len(cells), bool))
    alone = np.array([not is_value(snippets[cell[0]].text) for cell in cells]) & (_sharing(rows).sum(1) == 1)
    columns = _ranges(in_column, mean @ beliefs.spans_columns > 0.5, x, ~alone)
    # The lines of a head may be cut into cells in several ways that all say the same.
    body = rows[mean @ beliefs.in_head < 0.5, 0]
    in_head = rows[:, 1] < (body.min() if len(body) else 0)
    asked = ~(in_head[:, None] & in_head), ~(alone[:, None] | alone)
    doubts = [_doubt(in_row, _sharing(rows), asked[0]), _doubt(in_column, _sharing(columns), asked[1])]
    doubts += [_loosest(cells, beliefs), 1 - float(beliefs.in_table.mean())]
    stacks: dict[tuple[int, ...], list[Snippet]] = defaultdict(list)
    for at in np.argsort(y, kind="stable"):
        stacks[(*columns[at], *((-1, -1) if in_head[at] else rows[at]))] += [snippets[each] for each in cells[at]]
    entries = [Entry([*_pieces(own)], *map(int, place)) for place, own in stacks.items()]
    _stack_heads(entries)
    return ReadGrid(entries, 1 if _collide(entries) else max(doubts))


def _ranges(chances: Numbers, spanning: np.ndarray, places: Numbers, telling: np.ndarray) -> np.ndarray:
    """The first and last row, or column, of each cell. Those that span none set them, in the order of their places."""
    spanning = spanning | _bridges(chances)
    plain = np.flatnonzero(~spanning & telling)
    plain = plain if len(plain) else np.arange(len(places))
    lines = [plain[each].tolist() for each in clusters_of(chances[plain][:, plain])]
    lines += [[at] for at in np.flatnonzero(spanning & telling) if at not in plain and chances[at, plain].max() < 0.5]
    lines.sort(key=lambda line: np.median(places[line]))
    found = np.zeros((len(places), 2), int)
    for at, belongs in enumerate(chances @ shares(lines, len(places)).T):
        own = np.flatnonzero(belongs > 0.5)
        found[at] = (own[0], own[-1]) if len(own) and spanning[at] else belongs.argmax()
    for number, line in enumerate(lines):
        found[line] = number
    return found


def _bridges(chances: Numbers) -> np.ndarray:
    """The cells that share a line with many others that share none among themselves."""
    shared = (chances > 0.5).astype(np.float32)
    return (shared @ (1 - shared) * shared).sum(1) > shared.sum(1) ** 2 / 4


def _sharing(ranges: np.ndarray) -> np.ndarray:
    return (ranges[:, :1] <= ranges[:, 1]) & (ranges[:, 0] <= ranges[:, 1:])


def _doubt(chances: Numbers, sharing: np.ndarray, asked: np.ndarray) -> float:
    """How far the cell that fits worst is believed to be apart from its own line, or to be in another."""
    asked = asked & ~np.eye(len(chances), dtype=bool)
    own = np.maximum((sharing & asked).sum(1), 1)
    apart = ((1 - chances) * (sharing & asked)).sum(1) / own
    lines = np.unique(sharing[sharing.sum(1) > 0], axis=0).T.astype(np.float32)
    others = (~sharing & asked).astype(np.float32)
    elsewhere = (chances * others) @ lines / np.maximum(others @ lines, 1)
    return float(max(apart.max(), elsewhere.max()))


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
    places = [(y, x) for e in entries for y in range(e.top, e.bottom + 1) for x in range(e.left, e.right + 1)]
    boxes = np.array([union(each.box for each in entry.phrases) for entry in entries])
    centres = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    within = ((boxes[:, :2] < centres) & (centres < boxes[:, 2:])).all(2) & ~np.eye(len(boxes), dtype=bool)
    return len(set(places)) < len(places) or bool(within.any())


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
