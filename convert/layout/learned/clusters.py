"""From the chance that each two things belong together, to the sets that do."""

from collections.abc import Sequence

import numpy as np

from .features import Numbers

Cluster = list[int]


def clusters_of(chances: Numbers, weights: Numbers | None = None) -> list[Cluster]:
    """The two likeliest to be one are joined, while they are likelier to be than not. `weights` are the pairs'."""
    clusters = _beyond_doubt(chances)
    members = np.sign(shares(clusters, len(chances)))
    weights = np.ones_like(chances) if weights is None else weights
    held, whole = members @ (chances * weights) @ members.T, members @ weights @ members.T
    np.fill_diagonal(held, 0)
    means = held / whole
    while True:
        one, other = divmod(int(means.argmax()), len(means))
        if means[one, other] <= 0.5:
            return [sorted(each) for each in clusters if each]
        clusters[one], clusters[other] = clusters[one] + clusters[other], []
        held[one] += held[other]
        whole[one] += whole[other]
        held[other] = held[:, other] = means[other] = means[:, other] = held[one, one] = 0
        held[:, one], whole[:, one] = held[one], whole[one]
        means[one] = means[:, one] = held[one] / whole[one]


def _beyond_doubt(chances: Numbers) -> list[Cluster]:
    """These leave few to be joined one by one."""
    free, found = np.ones(len(chances), bool), []
    for first in range(len(chances)):
        if free[first]:
            free[first] = False
            others = np.flatnonzero(free & (chances[first] > 0.95))
            free[others] = False
            found.append([first, *others.tolist()])
    return found


def shares(clusters: Sequence[Cluster], count: int) -> Numbers:
    """The matrix that takes the mean of each cluster."""
    found = np.zeros((len(clusters), count), np.float32)
    for at, members in enumerate(clusters):
        found[at, members] = 1 / len(members)
    return found
