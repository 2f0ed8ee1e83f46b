"""Momentum whose steps are made orthogonal, which fits a small transformer in about half the steps of Adam.

PyTorch's own works in 16 bits, which most processors have to emulate, and takes the matrices one at a time.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.95, 0.05
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon:
    def __init__(self, matrices: Sequence[Tensor]) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        self._stacks = [(own, torch.zeros_like(torch.stack(own))) for own in by_shape.values()]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """The rate means what Adam's does."""
        for matrices, momentum in self._stacks:
            slopes = torch.stack([each.grad for each in matrices])
            steps = _orthogonal(slopes.lerp(momentum.lerp_(slopes, 1 - _MOMENTUM), _MOMENTUM))
            for matrix, step in zip(matrices, steps * (0.2 * rate * max(steps.shape[1:]) ** 0.5), strict=True):
                matrix.mul_(1 - rate * _DECAY).sub_(step)


def _orthogonal(stack: Tensor) -> Tensor:
    if stack.shape[1] > stack.shape[2]:
        return _orthogonal(stack.mT).mT
    (a, b, c), x = _NEWTON_SCHULZ, stack / (stack.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
