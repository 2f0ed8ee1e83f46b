"""The order of a page's zones. What one frame holds is read together, and so is what stands in one stack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....contract.page.blocks import Box
from ...page.geometry import area, holds_centre, meet, union
from ...page.neighbours import Neighbours
from ...page.pieces import baselines
from ..order import Area, in_reading_order
from .frames import frame_around
from .settings import ZONING
from .zone import Zone

_ZoneRun = Area[list[Zone]]
_StackLink = tuple[tuple[bool, float], _ZoneRun, _ZoneRun]
_SLACK_POINTS, _SHORT_OF_THE_SIDES_POINTS = 2, 20
_PROSE_LINES = 3


def in_order(zones: Sequence[Zone], near: Neighbours) -> list[Zone]:
    units = [Area(zone.box, zone.phrases[0].order, _is_prose(zone, near), [zone]) for zone in zones]
    frames = {frame for zone in zones if (frame := frame_around(zone.box, near))}
    for frame in sorted(frames, key=lambda each: (area(each), each)):
        if inside := [each for each in units if holds_centre(frame, each.box)]:
            framed = _together(_ordered(inside, near))
            # Prose may flow round a frame, and is then read by its own bounds.
            framed = framed if framed.is_prose else replace(framed, box=frame)
            units = [*(each for each in units if not holds_centre(frame, each.box)), framed]
    return [zone for unit in _ordered(units, near) for zone in unit.content]


def _is_prose(zone: Zone, near: Neighbours) -> bool:
    passages = map(near.passage, zone.phrases[:_PROSE_LINES])
    is_long = len(zone.phrases) >= _PROSE_LINES and not zone.is_table
    return is_long and any(each.flows and len(each.lines) >= _PROSE_LINES for each in passages)


def _together(units: Sequence[_ZoneRun]) -> _ZoneRun:
    box, order = union(each.box for each in units), min(each.order for each in units)
    return Area(box, order, any(each.is_prose for each in units), [zone for each in units for zone in each.content])


def _ordered(units: Sequence[_ZoneRun], near: Neighbours) -> list[_ZoneRun]:
    def is_ruled(gap: Box) -> bool:
        left, right = gap[0] + _SHORT_OF_THE_SIDES_POINTS, gap[2] - _SHORT_OF_THE_SIDES_POINTS
        return bool(near.floors(gap[1] - _SLACK_POINTS, gap[3] + _SLACK_POINTS, left, right))

    return in_reading_order(_stacked(units, near), backwards=False, is_ruled=is_ruled)


def _stacked(units: Sequence[_ZoneRun], near: Neighbours) -> list[_ZoneRun]:
    """Titles join their texts first, and then the closest. Nothing else may stand within a stack's bounds."""
    by_first, by_last = ({each.content[end]: each for each in units} for end in (0, -1))
    for _, upper, lower in sorted(_links(units, near), key=lambda link: link[0]):
        one, other = by_last.get(upper.content[-1]), by_first.get(lower.content[0])
        if one and other and one is not other:
            stack = _together((one, other))
            rest = (each for each in by_first.values() if each is not one and each is not other)
            if not any(meet(stack.box, each.box, 1) for each in rest):
                del by_last[one.content[-1]], by_first[other.content[0]]
                by_first[stack.content[0]] = by_last[stack.content[-1]] = stack
    return [*by_first.values()]


def _links(units: Sequence[_ZoneRun], near: Neighbours) -> Iterator[_StackLink]:
    """Each with the one close beneath it, after their rank."""
    for upper in units:
        (left, _, right, foot), own = upper.box, upper.content[-1].phrases
        last = max(own, key=lambda each: each.y1)
        is_label = last.text[-1] == ":"
        right += ZONING.set_in * last.size * is_label
        under = (e for e in units if e.box[1] > foot - last.size / 2 and e.box[0] < right and left < e.box[2])
        if not (lower := min((each for each in under if each is not upper), key=lambda e: e.box[1], default=None)):
            continue
        first, gap = lower.content[0].phrases[0], lower.box[1] - foot
        is_title = len(upper.content) == 1 and len(own) < _PROSE_LINES and (last.bold or is_label)
        reach = ZONING.under_a_title if is_title else ZONING.under_a_text
        if len(own) == 1 < len(baselines(lower.content[0].phrases)) and abs(lower.box[0] - left) < _SLACK_POINTS:
            reach = ZONING.under_a_line
        if gap >= reach * last.size:
            continue
        is_read_across = first.order != last.order + 1 and all(_is_in_a_row_of_fields(e, units) for e in (upper, lower))
        if is_title or not (is_read_across or _are_in_two_rows(upper.box, lower.box, last.size, near)):
            yield (not is_title, gap), upper, lower


def _is_in_a_row_of_fields(unit: _ZoneRun, units: Sequence[_ZoneRun]) -> bool:
    """A label over its answer, with another that starts and ends level with it."""
    level = (each for each in units if all(abs(each.box[at] - unit.box[at]) < _SLACK_POINTS for at in (1, 3)))
    return [len(zone.phrases) for zone in unit.content] == [2] and any(each is not unit for each in level)


def _are_in_two_rows(upper: Box, lower: Box, size: float, near: Neighbours) -> bool:
    (left, _, right, _), past = union((upper, lower)), ZONING.overhang * size
    floors = near.floors_within(upper[3] - _SLACK_POINTS, lower[1] + _SLACK_POINTS)
    return any(start < right and left < end and max(left - start, end - right) > past for start, end in floors)
