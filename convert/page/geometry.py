"""Boxes and intervals."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...contract.page.blocks import Box

Interval = tuple[float, float]


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def rounded(box: Box) -> Box:
    """To a tenth of a point, which keeps a stored record short."""
    return round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def holds_centre(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]


def meet(one: Box, other: Box, slack: float = 0.0) -> bool:
    """Whether they overlap by more than `slack`."""
    return (
        one[0] + slack < other[2]
        and other[0] + slack < one[2]
        and one[1] + slack < other[3]
        and other[1] + slack < one[3]
    )


def is_in_any(box: Box, frames: Iterable[Box]) -> bool:
    return any(holds_centre(frame, box) for frame in frames)


def is_flush(one: Box, other: Box, slack: float) -> bool:
    """Whether they share their left edge, their right edge or their centre."""
    left, right = one[0] - other[0], one[2] - other[2]
    return min(abs(left), abs(right), abs(left + right) / 2) < slack


def merged(intervals: Iterable[Interval], slack: float = 0.0) -> list[Interval]:
    """In order, with those joined that overlap or lie within `slack` of each other."""
    result: list[Interval] = []
    for start, end in sorted(intervals):
        if result and start <= result[-1][1] + slack:
            if end > result[-1][1]:
                result[-1] = (result[-1][0], end)
        else:
            result.append((start, end))
    return result


@dataclass(frozen=True, slots=True)
class Turn:
    """Turns boxes clockwise with their page, whose size before the turn is given."""

    degrees: int
    width: float
    height: float

    @property
    def size(self) -> tuple[float, float]:
        return (self.height, self.width) if self.degrees % 180 else (self.width, self.height)

    def __call__(self, box: Box) -> Box:
        if not self.degrees:
            return box
        x0, y0, x1, y1 = box
        if self.degrees == 90:
            return self.height - y1, x0, self.height - y0, x1
        if self.degrees == 180:
            return self.width - x1, self.height - y1, self.width - x0, self.height - y0
        return y0, self.width - x1, y1, self.width - x0
