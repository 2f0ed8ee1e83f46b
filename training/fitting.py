"""Fitting the network to batches, and writing it out for onnxruntime."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from unabridged.convert.layout.learned.features import Inputs

from .muon import Muon
from .network import Network

_RATE, _PAIR_RATE = 3e-3, 1.2e-2
_WARMING_SHARE, _COOLING_SHARE = 0.005, 0.6
_STEPS_IN_A_REPORT = 200
_log = logging.getLogger(__name__)


def fit(network: Network, lessons: Iterable[tuple[float, Sequence[Tensor]]]) -> None:
    """Each lesson is a batch, after the share of the training that is done."""
    named = dict(network.named_parameters())
    matrices = [named.pop(name) for name in [*named] if name.startswith("layers") and named[name].ndim == 2]
    of_pairs = [named.pop(name) for name in [*named] if name.startswith(("relate", "biases"))]
    groups = [{"params": [*named.values()], "lr": _RATE}, {"params": of_pairs, "lr": _PAIR_RATE}]
    muon, adam = Muon(matrices), torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
    recent = []
    for step, (done, batch) in enumerate(lessons, 1):
        share = max(min(done / _WARMING_SHARE, 1, (1 - done) / _COOLING_SHARE), 0.01)
        for group, rate in zip(adam.param_groups, (_RATE, _PAIR_RATE), strict=True):
            group["lr"] = share * rate
        *features, slots = batch
        losses = _losses(*network(*features, (slots[..., 0] < 0) * -1e4), slots)
        network.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        muon.step(share * _RATE)
        adam.step()
        recent.append(losses.detach())
        if len(recent) == _STEPS_IN_A_REPORT:
            _log.info("step %d, %.0f%%: %s", step, 100 * done, torch.stack(recent).mean(0).numpy().round(4))
            recent = []


def _losses(of_one: Tensor, of_two: Tensor, slots: Tensor) -> Tensor:
    group, row, column, rows, columns, head, in_table = slots.unbind(-1)
    real = group >= 0
    both = real[:, :, None] & real[:, None, :]
    together = _same(group) & both
    (in_row, tall), (in_column, wide) = _sharing(row, rows, together), _sharing(column, columns, together)
    truth = torch.stack([together, in_row, in_column, together & _same(row) & _same(column)], 1)
    # A large table has far more pairs than it has things to teach.
    scale = together.sum(-1).clamp(min=4).rsqrt()
    within = together * (scale * (0.3 + 0.7 * in_table))[:, :, None]
    # Nearly every mistake starts between two that follow each other.
    place = torch.arange(slots.shape[1])
    next_ = ((place[:, None] - place).abs() == 1) * both / 2
    across = both * scale[:, :, None] * scale[:, None, :] + next_ / 2
    weights = torch.stack([across, within, within, 2 * within + next_ * together * in_table[:, :, None]], 1)
    pairs = cross_entropy(of_two, truth.float(), weights, reduction="none").sum((0, 2, 3))
    flags = torch.stack([in_table > 0, head > 0, tall, wide], -1).float()
    single = cross_entropy(of_one, flags, real[..., None].float(), reduction="none").sum((0, 1))
    return torch.cat([single, pairs]) / real.sum()


def _same(values: Tensor) -> Tensor:
    return values[:, :, None] == values[:, None, :]


def _sharing(first: Tensor, count: Tensor, together: Tensor) -> tuple[Tensor, Tensor]:
    """Which share a row or column, and which span: they share one with two others that share none."""
    end = first + count
    shared = together & (first[:, :, None] < end[:, None, :]) & (first[:, None, :] < end[:, :, None])
    earliest_end = torch.where(shared, end[:, None, :], 1 << 20).amin(-1)
    return shared, earliest_end <= torch.where(shared, first[:, None, :], -1).amax(-1)


def export(network: Network, batch: Sequence[Tensor], path: Path) -> None:
    inputs = [*Inputs._fields]
    square = {"kinship": {1: "snippets", 2: "snippets"}, "of_two": {2: "snippets", 3: "snippets"}}
    torch.onnx.export(
        network.eval(),
        tuple(each[:1] for each in batch[: len(inputs)]),
        path,
        input_names=inputs,
        output_names=["of_one", "of_two"],
        dynamic_axes={name: {1: "snippets"} for name in (*inputs, "of_one")} | square,
        dynamo=False,
    )
