"""A table's rows, or its columns, from the chance that each two cells share one. Either is called a line here."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .clusters import Cluster, clusters_of, shares
from .features import Numbers

_LEAST_CHANCE = 0.02


class Axis:
    def __init__(
        self, chances: Numbers, spanning: NDArray[np.bool_], places: Numbers, telling: NDArray[np.bool_]
    ) -> None:
        """The `telling` cells that span nothing set the lines, in the order of their places."""
        self._chances, spanning = chances, spanning | _bridges(chances)
        plain = np.flatnonzero(~spanning & telling)
        plain = plain if len(plain) else np.arange(len(places))
        lines = [plain[each].tolist() for each in clusters_of(chances[plain][:, plain])]
        others = np.setdiff1d(np.flatnonzero(telling), plain)
        lines += [[at] for at in others[chances[others][:, plain].max(1) < 0.5].tolist()]
        self.lines = sorted(lines, key=lambda line: np.median(places[line]))
        self.ranges = np.zeros((len(places), 2), int)
        """The first and last line of each cell."""
        for at, belongs in enumerate(chances @ shares(self.lines, len(places)).T):
            own = np.flatnonzero(belongs > 0.5)
            self.ranges[at] = (own[0], own[-1]) if len(own) and spanning[at] else belongs.argmax()
        for number, line in enumerate(self.lines):
            self.ranges[line] = number
        self.sharing: NDArray[np.bool_] = (self.ranges[:, :1] <= self.ranges[:, 1]) & (
            self.ranges[:, 0] <= self.ranges[:, 1:]
        )

    def claims(self, chances: Numbers, cells: Sequence[Cluster]) -> Numbers:
        """For each snippet, how strongly each line's other cells claim it. `chances` are the snippets'."""
        in_cells = shares(cells, len(chances))
        members, others = np.sign(shares(self.lines, len(cells))).T, 1 - np.sign(in_cells).T
        counts = others @ members
        claims = (chances @ in_cells.T * others) @ members / np.maximum(counts, 1)
        return np.where(counts > 0, claims, 1 - claims.max(1, keepdims=True))

    def doubt(self, asked: NDArray[np.bool_], across: "Axis") -> float:
        """How far the cell that fits worst is believed to be apart from its own line, or in another that has room."""
        asked = asked & ~np.eye(len(asked), dtype=bool)
        own = self.sharing & asked
        apart = ((1 - self._chances) * own).sum(1) / np.maximum(own.sum(1), 1)
        members = np.sign(shares(self.lines, len(asked))).T
        others = (~self.sharing & asked).astype(np.float32)
        elsewhere = (self._chances * others) @ members / np.maximum(others @ members, 1)
        return float(max(apart.max(), (elsewhere * (across.sharing @ members == 0)).max()))


def in_order(claims: Numbers, joined: Numbers) -> list[int]:
    """The likeliest column for each of some snippets in a row, if none is left of the one before it.

    `joined` is the chance that each is in one cell with the next.
    """
    scores, (stays, moves) = np.log(claims + _LEAST_CHANCE), np.log(np.array([joined, 1 - joined]) + _LEAST_CHANCE)
    best, steps = scores[0], []
    for score, stay, move in zip(scores[1:], stays, moves, strict=True):
        ways = best + np.where(np.eye(len(best)), stay, np.where(np.tri(len(best)), move, -np.inf))
        best = ways.max(1) + score
        steps.append(ways.argmax(1))
    columns = [int(best.argmax())]
    for step in reversed(steps):
        columns.append(int(step[columns[-1]]))
    return columns[::-1]


def _bridges(chances: Numbers) -> NDArray[np.bool_]:
    """The cells that share a line with many others that share none among themselves."""
    shared = (chances > 0.5).astype(np.float32)
    return (shared @ (1 - shared) * shared).sum(1) > shared.sum(1) ** 2 / 4
