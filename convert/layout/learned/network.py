"""The one place that runs the model."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .features import Inputs, Numbers

WEIGHTS = Path(__file__).with_name("weights.onnx")
_MOST_SNIPPETS_KEPT_FOR = 450
"""Asking for memory anew takes longer than the network does, so it is kept, but for that of a crowded page."""


class Beliefs(NamedTuple):
    """Probabilities: four for each snippet, and four for each pair of them."""

    in_table: Numbers
    in_head: Numbers
    spans_rows: Numbers
    spans_columns: Numbers
    same_group: Numbers
    """A table, or whatever else is read as one. The others mean something only within a group."""
    same_row: Numbers
    same_column: Numbers
    same_cell: Numbers

    def among(self, chosen: list[int]) -> "Beliefs":
        return Beliefs(*(each[chosen] if each.ndim == 1 else each[chosen][:, chosen] for each in self))


def beliefs_of(features: Inputs) -> Beliefs:
    import onnxruntime

    options = onnxruntime.RunOptions()
    if len(features.own) > _MOST_SNIPPETS_KEPT_FOR:
        options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    inputs = {name: each[None] for name, each in features._asdict().items()}
    of_one, of_two = _session().run(None, inputs, options)
    return Beliefs(*_chances(of_one[0].T), *_chances(of_two[0]))


def weights_digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12]


def _chances(logits: Numbers) -> Numbers:
    return (1 + np.tanh(logits / 2)) / 2


@cache
def _session() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(WEIGHTS, options, providers=["CPUExecutionProvider"])
