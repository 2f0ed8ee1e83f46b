"""A page's figures among its blocks. Each takes its labels out of the body, and stands next to its caption."""

from collections.abc import Sequence

from ...contract.page.blocks import Block, Box, FigureFrame, Run

_LEAST_LABELS = 3
"""Fewer words on a picture that has no caption are a title or a slogan set over it."""


def with_figures(blocks: list[Block], figures: Sequence[FigureFrame], *, first: int, last: int) -> list[Block]:
    """Only `blocks[first:last]` may change. Those around them go on from the page before, or on the next."""
    inner = blocks[first:last]
    for figure in figures:
        labels = _labels_of(figure, inner)
        at = next((at for at, block in enumerate(inner) if labels and block is labels[0]), None)
        taken = set(map(id, labels))
        inner = [block for block in inner if id(block) not in taken]
        caption = next((at for at, block in enumerate(inner) if figure.caption in block.places), None)
        if caption is not None and figure.caption:
            inner[caption] = inner[caption].but(kind="caption", level=None)
            at = caption + (figure.caption[1] < figure.box[1])
        own = _figure(figure, labels, "" if caption is None else inner[caption].text)
        inner.insert(_after_what_is_above(inner, figure.box) if at is None else at, own)
    return [*blocks[:first], *inner, *blocks[last:]]


def _labels_of(figure: FigureFrame, blocks: list[Block]) -> list[Block]:
    labels = [block for block in blocks if _is_label(block, figure)]
    enough = figure.caption or len(labels) >= _LEAST_LABELS or any(each.kind == "figure" for each in labels)
    return labels if enough else []


def _is_label(block: Block, figure: FigureFrame) -> bool:
    if not (block.in_figure and block.box) or block.kind not in ("paragraph", "list_item", "heading", "figure"):
        return False
    (left, top, right, bottom), box = figure.box, block.box
    return box != figure.caption and left <= (box[0] + box[2]) / 2 <= right and top <= (box[1] + box[3]) / 2 <= bottom


def _figure(figure: FigureFrame, labels: list[Block], caption: str) -> Block:
    runs: list[Run] = []
    for label in labels:
        runs += [Run(text="; ")] * bool(runs) + [Run(text=f"{label.marker} ")] * bool(label.marker)
        runs += [run.but(text=run.text.replace("\n", " "), bold=False, italic=False) for run in label.runs]
    return Block(kind="figure", runs=tuple(runs), box=figure.box, caption=caption)


def _after_what_is_above(blocks: list[Block], figure: Box) -> int:
    above = [
        (box[0] < figure[2] and figure[0] < box[2], box[3], at + 1)
        for at, block in enumerate(blocks)
        if (box := block.box) and box[1] + box[3] < 2 * figure[1]
    ]
    return max(above)[2] if above else 0
