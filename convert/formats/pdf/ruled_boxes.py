"""Tick boxes that a form draws with its ruling, so that each shares sides with the boxes around it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ....contract.page.blocks import Box
from ...layout.tables.ruling import Rule, Ruling, between
from ...page.page_text import Line
from .insertions import height_of, tokens_within

WRITTEN_IN = frozenset("xX×✓✔✕✖✗✘√•●■")
"""What people type into a box to tick it."""
_LEAST_POINTS, _MOST_POINTS, _MOST_ASPECT = 6, 18, 1.45
_SLACK_POINTS, _STACK_SIDES = 1.5, 6
_LABEL_GAP_EMS, _MOST_EMS = 1.3, 2.6


def ruled_boxes(rules: list[Box], lines: Sequence[Line]) -> list[Box]:
    """The small squares that have a label on their right. `lines` are upright, and in order from the top.

    Those that stand in a row are a comb or a timetable, and those in a stack that holds words are a narrow column.
    """
    squares = [*_squares(Ruling.of(rules))]
    middles = [line.middle for line in lines]
    rows = {box: lines[bisect_left(middles, box[1]) : bisect_right(middles, box[3])] for box in squares}
    written = [box for box in squares if not WRITTEN_IN.issuperset(_words_in(box, rows[box]))]
    return [
        box
        for box in squares
        if any(_labels(line, box) for line in rows[box])
        and not any(max(abs(box[0] - other[2]), abs(box[1] - other[1])) < _SLACK_POINTS for other in squares)
        and not any(_is_stacked_with(box, other) for other in written)
    ]


def _squares(ruling: Ruling) -> Iterator[Box]:
    for left in ruling.down:
        for right in between(ruling.down, left.at + _LEAST_POINTS, left.at + _MOST_POINTS):
            top, foot = max(left.start, right.start) - _SLACK_POINTS, min(left.end, right.end) + _SLACK_POINTS
            rungs = [each.at for each in between(ruling.across, top, foot) if _joins(each, left, right)]
            for upper, lower in pairwise(rungs):
                short, long = sorted((right.at - left.at, lower - upper))
                yield from [(left.at, upper, right.at, lower)] * (long < _MOST_ASPECT * short)


def _joins(rule: Rule, left: Rule, right: Rule) -> bool:
    return rule.start < left.at + _SLACK_POINTS and right.at - _SLACK_POINTS < rule.end


def _words_in(box: Box, row: Sequence[Line]) -> list[str]:
    inner = (box[0] + 1, box[1], box[2] - 1, box[3])
    return [
        word.text
        for line in row
        if line.box[0] < box[2] and box[0] < line.box[2]
        for word in tokens_within(line, inner)
    ]


def _labels(line: Line, box: Box) -> bool:
    _, top, right, foot = box
    size = height_of(line)
    if foot - top > _MOST_EMS * size or line.box[0] > right + _LABEL_GAP_EMS * size or line.box[2] < right:
        return False
    beside = tokens_within(line, (right, top, right + _LABEL_GAP_EMS * size + 1, foot))
    return bool(beside) and sum(map(str.isalnum, line.text[beside[0].start :])) > 1


def _is_stacked_with(box: Box, other: Box) -> bool:
    flush = max(abs(box[0] - other[0]), abs(box[2] - other[2])) < _SLACK_POINTS
    return flush and abs(box[1] - other[1]) < _STACK_SIDES * (box[3] - box[1])
