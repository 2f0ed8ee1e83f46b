"""A page's rules, mended into whole lines and gathered into the figures that they draw."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ....contract.page.blocks import Box
from ...page.geometry import merged

_SAME_LINE_POINTS = 1.6
_TOUCH_POINTS = 3.0
_MIN_LENGTH_POINTS = 6.0
MAX_RULES = 3000
"""A page with more horizontal or more vertical rules than this is a drawing."""
_END_SLACK_POINTS = 1
_INSIDE_POINTS = 9.0
_MAX_BREAK_POINTS = 2.5


class Rule(NamedTuple):
    at: float
    start: float
    end: float

    def covers(self, position: float) -> bool:
        return self.start - _END_SLACK_POINTS <= position <= self.end + _END_SLACK_POINTS


@dataclass(slots=True)
class Ruling:
    """A page's horizontal (`across`) and vertical (`down`) rules, each list in order of position."""

    across: list[Rule]
    down: list[Rule]

    @classmethod
    def of(cls, boxes: list[Box]) -> "Ruling":
        across = _whole(Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 >= y1 - y0)
        down = _whole(Rule((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in boxes if x1 - x0 < y1 - y0)
        return cls(across, down) if max(len(across), len(down)) <= MAX_RULES else cls([], [])

    def within(self, box: Box) -> "Ruling":
        x0, y0, x1, y1 = box
        return Ruling(
            [
                rule
                for rule in between(self.across, y0 - _TOUCH_POINTS, y1 + _TOUCH_POINTS)
                if rule.start < x1 and rule.end > x0
            ],
            [
                rule
                for rule in between(self.down, x0 - _TOUCH_POINTS, x1 + _TOUCH_POINTS)
                if rule.start < y1 and rule.end > y0
            ],
        )

    def figures(self) -> list["RuledShape"]:
        """The shapes that touching rules form, from the top. A lone horizontal rule is a shape of no height."""
        parents = list(range(len(self.across)))

        def root(index: int) -> int:
            while parents[index] != index:
                parents[index] = index = parents[parents[index]]
            return index

        heights = [rule.at for rule in self.across]
        posts: list[tuple[int, Rule]] = []
        for post in self.down:
            near = range(
                bisect_left(heights, post.start - _TOUCH_POINTS), bisect_right(heights, post.end + _TOUCH_POINTS)
            )
            met = [
                i for i in near if self.across[i].start - _TOUCH_POINTS <= post.at <= self.across[i].end + _TOUCH_POINTS
            ]
            for index in met[1:]:
                parents[root(index)] = root(met[0])
            if met:
                posts.append((met[0], post))
        groups: dict[int, Ruling] = defaultdict(lambda: Ruling([], []))
        for index, rule in enumerate(self.across):
            groups[root(index)].across.append(rule)
        for index, post in posts:
            groups[root(index)].down.append(post)
        return sorted(map(RuledShape.of, groups.values()), key=lambda figure: figure.box[1])


@dataclass(slots=True)
class RuledShape:
    box: Box
    divided: bool
    """A rule runs down its inside."""
    across: list[Rule]
    walls: frozenset[int] = frozenset()
    """Where the rules down its inside stand, to the nearest point."""
    closed: bool = False
    """It is a grid with a rule down each side."""

    @classmethod
    def of(cls, ruling: Ruling) -> "RuledShape":
        x0, x1 = min(rule.start for rule in ruling.across), max(rule.end for rule in ruling.across)
        y0 = min([ruling.across[0].at, *(post.start for post in ruling.down)])
        y1 = max([ruling.across[-1].at, *(post.end for post in ruling.down)])
        inner = frozenset(round(post.at) for post in ruling.down if x0 + _INSIDE_POINTS < post.at < x1 - _INSIDE_POINTS)
        sides = (
            sum(post.end - post.start for post in ruling.down if abs(post.at - x) < _TOUCH_POINTS) for x in (x0, x1)
        )
        closed = bool(inner) and min(sides) > y1 - y0 - _TOUCH_POINTS
        return cls((x0, y0, x1, y1), bool(inner), ruling.across, inner, closed)


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


def _whole(rules: Iterable[Rule]) -> list[Rule]:
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if lines and rule.at - lines[-1][0].at <= _SAME_LINE_POINTS:
            lines[-1].append(rule)
        else:
            lines.append([rule])
    return [
        Rule((line[0].at + line[-1].at) / 2, start, end)
        for line in lines
        for start, end in merged((rule[1:] for rule in line), _MAX_BREAK_POINTS)
        if end - start >= _MIN_LENGTH_POINTS
    ]
