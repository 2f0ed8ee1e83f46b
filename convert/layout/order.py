"""Reading order: the page is cut along its white space, and the source's own order settles what that leaves open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ...contract.page.blocks import Box
from ..page.geometry import Interval, merged, union

T = TypeVar("T")

_MAX_NESTED_CUTS = 12
_MAX_CUT_UNITS = 1500
"""A page in more scraps than this is a map or a drawing, and has no order but its source's."""
_OVERLAP_POINTS = 1
_MAX_PROSE_GAP_POINTS = 15


@dataclass(slots=True)
class Area(Generic[T]):
    box: Box
    order: int
    is_prose: bool
    content: T


def in_reading_order(
    units: Sequence[Area[T]], *, backwards: bool, is_ruled: Callable[[Box], bool] = lambda _: False, depth: int = 0
) -> list[Area[T]]:
    """`is_ruled` says whether a rule runs right across a stretch of white space."""
    if len(units) < 2 or depth > _MAX_NESTED_CUTS or len(units) > _MAX_CUT_UNITS:
        return sorted(units, key=lambda unit: unit.order)
    sections = _sections(_cut(units, 1), is_ruled, backwards=backwards)
    if len(sections) == 1:
        sections = _cut(units, 0)[:: -1 if backwards else 1]
    if len(sections) == 1:
        return sorted(units, key=lambda unit: unit.order)
    parts = (in_reading_order(part, backwards=backwards, is_ruled=is_ruled, depth=depth + 1) for part in sections)
    return [unit for part in parts for unit in part]


def _cut(units: Sequence[Area[T]], axis: int) -> list[list[Area[T]]]:
    parts: list[list[Area[T]]] = []
    reach = float("-inf")
    for unit in sorted(units, key=lambda unit: unit.box[axis]):
        if unit.box[axis] >= reach - _OVERLAP_POINTS:
            parts.append([])
        parts[-1].append(unit)
        reach = max(reach, unit.box[axis + 2])
    return parts


def _sections(bands: list[list[Area[T]]], is_ruled: Callable[[Box], bool], *, backwards: bool) -> list[list[Area[T]]]:
    """The bands, with neighbours joined where the same columns run through both and white space crosses by chance."""
    sections: list[list[Area[T]]] = []
    for band in bands:
        sections.append(band)
        while len(sections) > 1 and _share_columns(sections[-2], sections[-1], backwards=backwards):
            (left, _, right, top), (start, foot, end, _) = (union(unit.box for unit in part) for part in sections[-2:])
            if is_ruled((min(left, start), top, max(right, end), foot)):
                break
            sections[-2:] = [sections[-2] + sections[-1]]
    return sections


def _share_columns(upper: list[Area[T]], lower: list[Area[T]], *, backwards: bool) -> bool:
    taken: list[Interval] = merged(((unit.box[0], unit.box[2]) for unit in upper + lower), -_OVERLAP_POINTS)
    return any(_share_gutter(upper, lower, edge - _OVERLAP_POINTS, backwards=backwards) for _, edge in taken[:-1])


def _share_gutter(upper: list[Area[T]], lower: list[Area[T]], x: float, *, backwards: bool) -> bool:
    late_above = [unit.order for unit in upper if (unit.box[0] >= x) != backwards]
    early_below = [unit.order for unit in lower if (unit.box[0] >= x) == backwards]
    if not (late_above and early_below):
        return False
    # Against the source's order, only prose in both columns, above and below, is reason enough.
    prose = (len({unit.box[0] >= x for unit in part if unit.is_prose}) == 2 for part in (upper, lower))
    return min(early_below) <= max(late_above) or (all(prose) and _gap(upper, lower) < _MAX_PROSE_GAP_POINTS)


def _gap(upper: list[Area[T]], lower: list[Area[T]]) -> float:
    return min(unit.box[1] for unit in lower) - max(unit.box[3] for unit in upper)
