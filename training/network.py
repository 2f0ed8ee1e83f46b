"""A small transformer over a page's snippets. Its attention and its answers depend on how each two stand."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH = 112
_HEADS = 4
_LAYERS = 4
_PAIR_WIDTH = 24
_LIKENESSES = 8
_ANSWERS = 4
"""Of a snippet: in a table, in a head, spans rows, spans columns. Of a pair: same group, row, column, cell."""


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.into, self.out = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.rest = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (_in_heads(each, _HEADS) for each in self.into(self.norm(x)).chunk(3, -1))
        seen = functional.scaled_dot_product_attention(query, key, value, bias)
        x = x + self.out(seen.transpose(1, 2).flatten(2))
        return x + self.rest(x)


class _OverPairs(nn.Linear):
    """A linear map of channels that come before the two axes of the pairs, so that nothing has to be transposed."""

    def forward(self, input: Tensor) -> Tensor:
        operands = self.weight.expand(input.shape[0], -1, -1), input.flatten(2)
        mapped = torch.bmm(*operands) if self.bias is None else torch.baddbmm(self.bias[:, None], *operands)
        return mapped.reshape(input.shape[0], self.out_features, input.shape[2], input.shape[3])


def _in_heads(x: Tensor, heads: int) -> Tensor:
    return x.reshape(x.shape[0], x.shape[1], heads, -1).transpose(1, 2)


def _offsets(marks: Tensor, places: Tensor) -> Tensor:
    return places.transpose(1, 2)[:, :, None, :] - marks.transpose(1, 2)[:, :, :, None]


class Network(nn.Module):
    def __init__(self, features: int, relations: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(features, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, _WIDTH))
        self.relate = _OverPairs(relations, _PAIR_WIDTH)
        self.biases = _OverPairs(_PAIR_WIDTH, _LAYERS * _HEADS, bias=False)
        # Attention has to single out one neighbour among hundreds, and small biases take long to grow that far.
        nn.init.normal_(self.relate.weight, std=0.4)
        nn.init.normal_(self.biases.weight, std=0.4)
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_WIDTH)
        self.of_one = nn.Linear(_WIDTH, _ANSWERS)
        self.likeness = nn.Linear(_WIDTH, 2 * _LIKENESSES * 24)
        self.ends = nn.Linear(_WIDTH, 2 * _PAIR_WIDTH)
        self.mix = _OverPairs(_PAIR_WIDTH + _LIKENESSES, _PAIR_WIDTH, bias=False)
        self.of_two = _OverPairs(_PAIR_WIDTH, _ANSWERS)

    def forward(
        self, own: Tensor, marks: Tensor, places: Tensor, keys: Tensor, kinship: Tensor, padding: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits: snippets by answers, and answers by snippets by snippets."""
        standing = [
            functional.softsign(_offsets(marks, places)),
            1 / (1 + _offsets(keys, keys).abs()),
            kinship[:, None],
        ]
        x = self.embed(own)
        pairs = self.relate(torch.cat(standing, 1)).relu()
        for layer, bias in zip(self.layers, self.biases(pairs).split(_HEADS, 1), strict=True):
            x = layer(x, bias if padding is None else bias + padding[:, None, None, :])
        x = self.norm(x)
        one, other = (_in_heads(each, _LIKENESSES) for each in self.likeness(x).chunk(2, -1))
        first, second = self.ends(x).transpose(1, 2).chunk(2, 1)
        mixed = self.mix(torch.cat([pairs, (one / 4) @ other.transpose(2, 3)], 1))
        answers = self.of_two((mixed + first[:, :, :, None]).add_(second[:, :, None, :]).relu_())
        return self.of_one(x), answers + answers.transpose(2, 3)
