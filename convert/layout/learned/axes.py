"""A table's rows, or its columns, from the chance that each two cells share one. Either is called a line here."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .clusters import Cluster, clusters_of, shares
from .features import Numbers

Mask = NDArray[np.bool_]


class Axis:
    def __init__(self, chances: Numbers, spanning: Mask, places: Numbers, telling: Mask) -> None:
        """The `telling` cells that span nothing set the lines, in the order of their places."""
        self._chances, self._spanning = chances, spanning | _bridges(chances)
        plain = np.flatnonzero(~self._spanning & telling)
        plain = plain if len(plain) else np.arange(len(places))
        lines = [plain[each].tolist() for each in clusters_of(chances[plain][:, plain])]
        others = np.setdiff1d(np.flatnonzero(telling), plain)
        lines += [[at] for at in others[chances[others][:, plain].max(1) < 0.5].tolist()]
        self._lines = sorted(lines, key=lambda line: np.median(places[line]))
        self.ranges = np.zeros((len(places), 2), int)
        """The first and last line of each cell."""
        for at, belongs in enumerate(chances @ shares(self._lines, len(places)).T):
            own = np.flatnonzero(belongs > 0.5)
            self.ranges[at] = (own[0], own[-1]) if len(own) and self._spanning[at] else belongs.argmax()
        for number, line in enumerate(self._lines):
            self.ranges[line] = number
        self.sharing: Mask = (self.ranges[:, :1] <= self.ranges[:, 1]) & (self.ranges[:, 0] <= self.ranges[:, 1:])

    def homes(self, chances: Numbers, cells: Sequence[Cluster]) -> list[int]:
        """For each snippet, the line whose other cells claim it most, or else its cell's. `chances` are the snippets'."""
        in_cells = shares(cells, len(chances))
        cell_of, members = in_cells.argmax(0), np.sign(shares(self._lines, len(cells)))
        others = 1 - np.sign(in_cells).T
        claims = (chances @ in_cells.T * others) @ members.T / np.maximum(others @ members.T, 1)
        own = self.ranges[cell_of, 0]
        return np.where((claims.max(1) > 0.5) & ~self._spanning[cell_of], claims.argmax(1), own).tolist()

    def doubt(self, asked: Mask, across: "Axis") -> float:
        """How far the cell that fits worst is believed to be apart from its own line, or in another that has room."""
        asked = asked & ~np.eye(len(asked), dtype=bool)
        own = self.sharing & asked
        apart = ((1 - self._chances) * own).sum(1) / np.maximum(own.sum(1), 1)
        members = np.sign(shares(self._lines, len(asked))).T
        others = (~self.sharing & asked).astype(np.float32)
        elsewhere = (self._chances * others) @ members / np.maximum(others @ members, 1)
        return float(max(apart.max(), (elsewhere * (across.sharing @ members == 0)).max()))


def _bridges(chances: Numbers) -> Mask:
    """The cells that share a line with many others that share none among themselves."""
    shared = (chances > 0.5).astype(np.float32)
    return (shared @ (1 - shared) * shared).sum(1) > shared.sum(1) ** 2 / 4
