"""Tick boxes that a form draws with its ruling, so that each shares sides with the boxes around it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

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

    Those that stand in a row are a comb or a timetable. A stack is a table's narrow column if it holds words, or if it
    starts in the table's first row.
    """
    ruling = Ruling.of(rules)
    squares = [*_squares(ruling)]
    middles = [line.middle for line in lines]
    corners = {(round(box[0]), round(box[1])) for box in squares}
    found: list[Box] = []
    for stack in _stacks(squares):
        rows = {box: lines[bisect_left(middles, box[1]) : bisect_right(middles, box[3])] for box in stack}
        alone = (box for box in stack if corners.isdisjoint(_around(box[2], box[1])))
        labelled = [box for box in alone if any(_labels(line, box) for line in rows[box])]
        if labelled and all(WRITTEN_IN.issuperset(_words_in(box, rows[box])) for box in stack):
            found += [] if len(stack) > 1 and _is_in_a_first_row(stack[0], ruling) else labelled
    return found


def _around(x: float, y: float) -> Iterator[tuple[int, int]]:
    return product(range(round(x) - 1, round(x) + 2), range(round(y) - 1, round(y) + 2))


def _stacks(squares: Sequence[Box]) -> list[list[Box]]:
    stacks: list[list[Box]] = []
    open_at: dict[tuple[int, int], list[Box]] = {}
    for box in sorted(squares, key=lambda each: each[1]):
        stack = next((open_at[key] for key in _around(box[0], box[2]) if key in open_at), None)
        if not stack or box[1] - stack[-1][1] > _STACK_SIDES * (box[3] - box[1]):
            stacks.append(stack := [])
            for key in _around(box[0], box[2]):
                open_at.pop(key, None)
            open_at[round(box[0]), round(box[2])] = stack
        stack.append(box)
    return stacks


def _is_in_a_first_row(box: Box, ruling: Ruling) -> bool:
    """The rules above and beneath it run on over its label, and no wall comes down to the upper."""
    left, top, right, foot = box
    upper, lower = (
        next((e for e in between(ruling.across, y - 1, y + 1) if e.start < right < e.end - (right - left)), None)
        for y in (top, foot)
    )
    walls = between(ruling.down, upper.start - _SLACK_POINTS, upper.end + _SLACK_POINTS) if upper else ()
    return bool(upper and lower) and not any(wall.start + _SLACK_POINTS < top < wall.end + 1 for wall in walls)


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
