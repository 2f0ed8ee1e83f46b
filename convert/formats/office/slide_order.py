"""The order in which a slide is read, and its title. Files store shapes from back to front, which tells neither."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ....contract.page.blocks import Box
from .marks import unmarked

USUAL_SIZE_POINTS = 18.0

_ACROSS, _DOWN = 0, 1
_PADDING_SHARES = (0.1, 0.2)
"""Of a shape's width and height, at each side. Boxes are drawn larger than their text, and overlap by this much."""
_MAX_NESTED_CUTS = 24
_LONGEST_LABEL_WORDS = 5
_LONGEST_TITLE_WORDS = 20
_TITLE_SIZE_RATIO = 1.15
_FIGURE = re.compile(r"\W{0,3}\d")


class SlideShape(NamedTuple):
    stored: int
    """Its place in the file."""
    box: Box
    texts: Sequence[str]
    size: float = USUAL_SIZE_POINTS
    bold: bool = False


def title_of(shapes: Sequence[SlideShape]) -> SlideShape | None:
    """For a slide that declares none: a short text at the top, in larger type than any other words."""
    worded = sorted((shape for shape in shapes if shape.texts and not _is_figure(shape)), key=lambda each: each.box[1])
    if not worded:
        return None
    largest = max(worded[:2], key=lambda shape: shape.size)
    others = max((shape.size for shape in worded if shape is not largest), default=USUAL_SIZE_POINTS)
    short = len(largest.texts) == 1 and len(largest.texts[0].split()) <= _LONGEST_TITLE_WORDS
    return largest if short and largest.size >= _TITLE_SIZE_RATIO * others else None


def in_order(shapes: Sequence[SlideShape], cuts: int = 0) -> list[SlideShape]:
    """From the top down, with what stands side by side read by rows or by columns, whichever belong together."""
    if len(shapes) < 2 or cuts > _MAX_NESTED_CUTS:
        return sorted(shapes, key=lambda shape: (shape.box[1], shape.box[0]))
    sections = _sections(_split(shapes, _DOWN))
    if len(sections) > 1:
        parts = [[shape for row in rows for shape in row] for rows in sections]
    else:
        rows, columns = sections[0], _split(shapes, _ACROSS)
        parts = columns if len(rows) == 1 else max(rows, columns, key=_coherence)
    if len(parts) == 1:
        # They overlap. The largest is a backdrop, and comes first.
        backdrop = max(shapes, key=lambda shape: (shape.box[2] - shape.box[0]) * (shape.box[3] - shape.box[1]))
        rest = [shape for shape in shapes if shape is not backdrop]
        above = [shape for shape in rest if backdrop.texts and shape.box[1] < backdrop.box[1]]
        parts = [above, [backdrop], [shape for shape in rest if not backdrop.texts or shape.box[1] >= backdrop.box[1]]]
    return [shape for part in parts for shape in in_order(part, cuts + 1)]


def _split(shapes: Sequence[SlideShape], axis: int) -> list[list[SlideShape]]:
    """The groups between which a straight gap runs."""

    def extent(shape: SlideShape) -> tuple[float, float]:
        padding = _PADDING_SHARES[axis] * (shape.box[axis + 2] - shape.box[axis])
        return shape.box[axis] + padding, shape.box[axis + 2] - padding

    groups: list[list[SlideShape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=extent):
        start, end = extent(shape)
        if not groups or start > reach:
            groups.append([])
            reach = end
        groups[-1].append(shape)
        reach = max(reach, end)
    return groups


def _sections(rows: list[list[SlideShape]]) -> list[list[list[SlideShape]]]:
    """The rows, with those together that go on in the columns of the first."""
    sections: list[list[list[SlideShape]]] = []
    for row in rows:
        head = sections[-1][0] if sections else []
        if 1 < len(_split(head, _ACROSS)) <= len(_split(head + row, _ACROSS)):
            sections[-1].append(row)
        else:
            sections.append([row])
    return sections


def _coherence(groups: list[list[SlideShape]]) -> tuple[float, int]:
    """A label belongs with its figure or its prose, not with the next label. Failing that, the file's order tells."""
    mixed = sum(len({_kind(shape) for shape in group if shape.texts}) > 1 for group in groups)
    stored = sorted((shape.stored, index) for index, group in enumerate(groups) for shape in group)
    return mixed / len(groups), sum(one[1] == other[1] for one, other in pairwise(stored))


def _kind(shape: SlideShape) -> tuple[object, ...]:
    return _is_short(shape), _is_figure(shape), shape.texts[-1].endswith(":"), shape.size, shape.bold


def _is_short(shape: SlideShape) -> bool:
    return len(shape.texts) == 1 and len(shape.texts[0].split()) <= _LONGEST_LABEL_WORDS


def _is_figure(shape: SlideShape) -> bool:
    text = unmarked(shape.texts[0])
    return _is_short(shape) and _FIGURE.match(text) is not None and len(text.split()) <= 2
