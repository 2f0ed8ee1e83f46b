"""Which of a chart's labels are its scale, which the names on its axis, and which the values of each name."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from ...contract.page.blocks import Box
from ...text.markers import is_figure
from ..page.geometry import holds_centre, is_flush, merged, union
from ..page.pieces import Piece

ACROSS, DOWN = 0, 1
_EVEN_SHARE = 0.15
"""The labels on an axis are evenly spaced, within this share of their pitch."""
_WRAP_EMS = 0.6
"""The lines of one label are closer together than this."""
_LEAST_TICKS = 3
_NUMBER = re.compile(r"([-−–]?)[$€£¥]?(\d[\d,]*(?:\.\d+)?) ?[%a-zA-Z]?")


class Label(NamedTuple):
    lines: list[Piece]
    box: Box

    @property
    def size(self) -> float:
        return self.lines[0].size

    def centre(self, axis: int) -> float:
        return (self.box[axis] + self.box[axis + 2]) / 2


class Scale(NamedTuple):
    ticks: list[Label]
    """From the least."""
    axis: int


Category = tuple[Label, list[Label]]


def single(piece: Piece) -> Label:
    return Label([piece], piece.box)


def wrapped(words: Sequence[Piece]) -> list[Label]:
    stacks: list[list[Piece]] = []
    for piece in sorted(words, key=lambda each: each.y0):
        reach = _WRAP_EMS * piece.size
        over = (s for s in stacks if abs(piece.y0 - s[-1].y1) < reach and is_flush(s[-1].box, piece.box, reach))
        if stack := next(over, None):
            stack.append(piece)
        else:
            stacks.append([piece])
    return [Label(stack, union(each.box for each in stack)) for stack in stacks]


def _number(text: str) -> float | None:
    match = _NUMBER.fullmatch(text)
    return float(match[2].replace(",", "")) * (-1 if match[1] else 1) if match else None


def scales_in(pieces: Sequence[Piece]) -> Iterator[Scale]:
    """Numbers that are painted in turn, and rise in equal steps upwards or to the right."""
    run: list[tuple[Piece, float]] = []
    for piece in (*pieces, None):
        value = _number(piece.text) if piece else None
        if value is None or (len(run) > 1 and round(value - 2 * run[-1][1] + run[-2][1], 6)):
            if len(run) >= _LEAST_TICKS and run[0][1] != run[1][1]:
                yield from _as_scale([single(each) for each, _ in sorted(run, key=lambda each: each[1])])
                run = []
            run = [] if value is None else run[-1:]
        if piece and value is not None:
            run.append((piece, value))


def _as_scale(ticks: list[Label]) -> Iterator[Scale]:
    first, last = ticks[0], ticks[-1]
    if not all(is_figure(each.lines[0].text) for each in (first, last)):
        return
    if first.lines[0].level_with(last.lines[0]):
        yield from [Scale(ticks, ACROSS)] * is_even(ticks, ACROSS)
    elif is_flush(first.box, last.box, first.size / 2) and is_even(ticks[::-1], DOWN):
        yield Scale(ticks, DOWN)


def is_even(row: Sequence[Label], axis: int) -> bool:
    """By their starts, their centres or their ends."""
    for places in zip(*((each.box[axis], each.centre(axis), each.box[axis + 2]) for each in row), strict=True):
        steps = [after - before for before, after in pairwise(places)]
        if steps and max(steps) - min(steps) < _EVEN_SHARE * min(steps):
            return True
    return False


def categories_in(names: list[Label], values: list[Label]) -> list[Category]:
    """Those of the longest row or column of names that has any."""
    readings: list[list[Category]] = []
    for axis in (ACROSS, DOWN):
        for start, end in merged((each.box[1 - axis], each.box[3 - axis]) for each in names):
            row = sorted((each for each in names if start <= each.box[1 - axis] <= end), key=lambda e: e.centre(axis))
            readings += [_with_values(row, axis, values, names)] if is_even(row, axis) else []
    return max(readings, key=len, default=[])


def _with_values(row: list[Label], axis: int, values: list[Label], words: list[Label]) -> list[Category]:
    """None unless most names have the same number of values, centred on them and with no other word between."""
    reach = (row[-1].centre(axis) - row[0].centre(axis)) / (len(row) - 1) / 2
    found: list[Category] = [(name, []) for name in row]
    for value in values:
        name, own = min(found, key=lambda each: abs(value.centre(axis) - each[0].centre(axis)))
        own += [value] * (abs(value.centre(axis) - name.centre(axis)) < reach)
    counts = sorted(len(own) for _, own in found)
    if not 0 < counts[-1] == counts[(len(counts) - 1) // 2] or _is_table(found, axis):
        return []
    if not all(_are_its_own(name, own, axis, words, whole=len(own) == counts[-1]) for name, own in found):
        return []
    crossing = all(_rise_with_their_places(own, axis) for _, own in found)
    return [(name, _in_series(name, own, axis, crossing=crossing)) for name, own in found]


def _are_its_own(name: Label, values: list[Label], axis: int, words: list[Label], *, whole: bool) -> bool:
    stretch = union(each.box for each in (name, *values))
    off_centre = whole and abs(mean(each.centre(axis) for each in values) - name.centre(axis)) > name.size
    return not off_centre and not any(each is not name and holds_centre(stretch, each.box) for each in words)


def _rise_with_their_places(values: list[Label], axis: int) -> bool:
    """As the points of lines do, and the parts of a stacked bar seldom."""
    numbers = [_number(each.lines[0].text) or 0 for each in sorted(values, key=lambda each: each.centre(1 - axis))]
    return numbers == sorted(numbers, reverse=axis == ACROSS)


def _in_series(name: Label, values: list[Label], axis: int, *, crossing: bool) -> list[Label]:
    """Bars side by side are read in turn, and a stack from its foot. Where lines cross, only the file's order holds."""
    if len(merged(((each.centre(axis), each.centre(axis)) for each in values), name.size / 2)) == len(values):
        return sorted(values, key=lambda each: each.centre(axis))
    return sorted(
        values, key=lambda v: v.lines[0].order if crossing else abs(v.centre(1 - axis) - name.centre(1 - axis))
    )


def _is_table(categories: list[Category], axis: int) -> bool:
    """Whether the values line up from name to name. A chart's stand at the ends of their bars."""
    lines = merged((each.box[1 - axis], each.box[3 - axis]) for _, own in categories for each in own)
    longest = max(each.box[3 - axis] - each.box[1 - axis] for _, own in categories for each in own)
    slack = categories[0][0].size / 2
    return len(lines) <= max(len(own) for _, own in categories) and all(b - a < longest + slack for a, b in lines)
