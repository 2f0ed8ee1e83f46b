"""Which snippets make up each table, and which tables stand inside the records of another."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ....contract.page.blocks import Box
from ...page.geometry import holds_centre, union
from ..tables.phrases import is_typed_rule
from .clusters import Cluster, clusters_of
from .network import Beliefs
from .snippets import Snippet, lines_of

_FEWEST_SNIPPETS = 6


class Groups:
    def __init__(self, snippets: Sequence[Snippet], beliefs: Beliefs) -> None:
        self._snippets, self._beliefs = snippets, beliefs
        x, y, size = np.array([((s.x0 + s.x1) / 2, s.phrase.middle, s.phrase.size) for s in snippets], np.float32).T
        ems = (np.abs(x[:, None] - x) / 4 + np.abs(y[:, None] - y)) / max(float(np.median(size)), 1)
        self._nearness = 1 / (3 + ems) ** 2
        """What the model believes of neighbours counts for most."""
        np.fill_diagonal(self._nearness, 1e-9)
        self.all = sorted(clusters_of(beliefs.same_group, self._nearness), key=len, reverse=True)

    def nests(self) -> list[list[Cluster]]:
        """Each table, followed by those that start on a line of their own between its rows."""
        nests: list[list[Cluster]] = []
        for table in sorted(self._tables(), key=lambda each: self._box(each)[1]):
            outer = next((nest for nest in nests if self._is_inside(table, [at for own in nest for at in own])), None)
            if outer:
                outer.append(table)
            else:
                nests.append([table])
        return nests

    def kinds(self, inner: Sequence[Cluster]) -> list[Cluster]:
        """An inner table has its head again in each record. Those with one head are read together."""
        kinds: dict[str, Cluster] = defaultdict(list)
        for table in inner:
            head, in_head = "", False
            for line in lines_of(table, self._snippets):
                was_in_head, in_head = in_head, len(line) > 1 and self._beliefs.in_head[line].mean() > 0.5
                if not head or (in_head and not was_in_head):
                    head = " ".join([self._snippets[at].text for at in line])
                kinds[head] += line
        return [*kinds.values()]

    def doubt_of_extent(self, nest: Sequence[Cluster]) -> float:
        own = np.isin(np.arange(len(self._snippets)), np.concatenate(nest))
        weighted = self._beliefs.same_group * self._nearness
        belongs = np.max([weighted[table].sum(0) / self._nearness[table].sum(0) for table in nest], 0)
        return float(np.abs(own - belongs).max())

    def _tables(self) -> list[Cluster]:
        """Each takes in the scraps within its bounds, but for rules that are typed."""
        beliefs, tables = self._beliefs, list[Cluster]()
        for group in self.all:
            group = [at for at in group if beliefs.in_table[at] > 0.5 or not is_typed_rule([self._snippets[at].phrase])]
            if len(group) >= _FEWEST_SNIPPETS and len(lines_of(group, self._snippets)) > 1:
                tables += [group] * bool(beliefs.in_table[group].mean() > 0.5)
            elif group and (around := [each for each in tables if holds_centre(self._box(each), self._box(group))]):
                around[np.argmax([beliefs.same_group[group][:, each].mean() for each in around])] += group
        return tables

    def _is_inside(self, table: Cluster, outer: Cluster) -> bool:
        (left, _, right, _), (start, _, end, foot) = self._box(table), self._box(outer)
        first = self._snippets[lines_of(table, self._snippets)[0][0]].phrase
        alone = not any(first.level_with(self._snippets[at].phrase) for at in outer)
        return alone and start < right and left < end and first.middle < foot

    def _box(self, group: Cluster) -> Box:
        return union(self._snippets[at].phrase.box for at in group)
