"""Examples, invented and real, in batches of like size. Each round's are set by the seed and its number alone."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .examples import Example, example_of
from .pages.compose import excerpt
from .pages.drawing import Drawing

PAGES_IN_A_ROUND = 64
_REAL_SHARE = 0.06
_PAIRS_IN_A_BATCH = 50_000
_MOST_SNIPPETS_AT_FIRST = 170
_MOST_SNIPPETS = 460
_FIRST_SHARE = 0.7
_ROUNDS_BEFORE_A_REPEAT = 40

_Round = TypeVar("_Round")
Batch = list[NDArray]
"""The features and the slots. Padding has the group -1."""


class Rounds:
    def __init__(self, real: Sequence[Drawing], seed: int, count: int) -> None:
        self._real, self._seed, self._count = real, seed, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> list[Batch]:
        rng = Random(f"{self._seed} {number}")
        most = _MOST_SNIPPETS_AT_FIRST if number < _FIRST_SHARE * self._count else _MOST_SNIPPETS
        examples = filter(None, (self._example(rng, most) for _ in range(PAGES_IN_A_ROUND)))
        groups: list[list[Example]] = []
        for example in sorted(examples, key=lambda each: -len(each.slots)):
            if not groups or len(groups[-1]) * len(groups[-1][0].slots) ** 2 > _PAIRS_IN_A_BATCH:
                groups.append([])
            groups[-1].append(example)
        rng.shuffle(groups)
        return [*map(_padded, groups)]

    def _example(self, rng: Random, most: int) -> Example | None:
        """About one page in 40,000 has prints that run into each other, and must not end an hour's work."""
        try:
            return example_of(self._page(rng, most), rng, most)
        except (LookupError, ValueError) as error:
            logging.warning("passed over a page: %r", error)
            return None

    def _page(self, rng: Random, most: int) -> Drawing:
        if not self._real or rng.random() > _REAL_SHARE:
            return excerpt(rng, most)
        real, kept = rng.choice(self._real), rng.choice(["all", "level", "level", "none"])
        level = [rule for rule in real.rules if rule[2] - rule[0] > rule[3] - rule[1]]
        return replace(real, rules={"all": real.rules, "level": level, "none": []}[kept])


def twice(rounds: Iterable[_Round]) -> Iterator[_Round]:
    """Making a page costs more than half as much as learning from it, so each round comes again a little later."""
    past: deque[_Round] = deque()
    for each in rounds:
        yield each
        past.append(each)
        if len(past) > _ROUNDS_BEFORE_A_REPEAT:
            yield past.popleft()
    yield from past


def _padded(examples: Sequence[Example]) -> Batch:
    """The first is the longest."""
    parts = zip(*((*each.features, each.slots) for each in examples), strict=True)
    batch = []
    for part in parts:
        batch.append(stack := np.full((len(part), *part[0].shape), -(part[0].dtype.kind == "i"), part[0].dtype))
        for place, each in zip(stack, part, strict=True):
            place[: each.shape[0], : each.shape[1]] = each
    return batch
