"""A table that was cut into two zones, one over the other, so that its later rows would lose their heads."""

import re
from collections.abc import Iterator, Sequence

from ....text.markers import is_figure
from ...page.neighbours import Neighbours, Pair
from ...page.pieces import Piece, baselines
from .settings import ZONING
from .zone import Zone

_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST = 0.75
_LAST_LINES = 4
_Baselines = Sequence[Sequence[Piece]]


def torn_tables(zones: Sequence[Zone], near: Neighbours) -> Iterator[Pair]:
    """A phrase of each two that are one."""
    for lower in (each for each in zones if len(each.phrases) > 1):
        above = _next_above(lower, zones)
        are_titles = _are_its_titles(above, lower)
        for upper in above:
            if are_titles or ((upper.is_table or lower.is_table) and _are_one(upper, lower, near)):
                yield upper.phrases[0], lower.phrases[0]


def _next_above(lower: Zone, zones: Sequence[Zone]) -> list[Zone]:
    (left, top, right, _), size = lower.box, lower.phrases[0].size
    over = (each for each in zones if each is not lower and each.box[0] < right and left < each.box[2])
    above = [each for each in over if top - ZONING.under_its_rows * size < each.box[3] < top + size / 2]
    foot = max((each.box[3] for each in above), default=0)
    return [each for each in above if each.box[3] > foot - size]


def _are_its_titles(above: Sequence[Zone], lower: Zone) -> bool:
    """Level bold titles each belong to the columns beneath them. Read in turn, the last would claim them all."""
    titles = [each for zone in above for each in zone.phrases]
    if not lower.is_table or len(titles) < 2 or len(baselines(titles)) > 1:
        return False
    is_close = lower.box[1] - titles[0].y1 < ZONING.under_its_heads * lower.phrases[0].size
    return is_close and all(each.bold and each.size == titles[0].size and _may_head(each, each.size) for each in titles)


def _are_one(upper: Zone, lower: Zone, near: Neighbours) -> bool:
    above, beneath, size = baselines(upper.phrases), baselines(lower.phrases), lower.phrases[0].size
    width, missed = lower.box[2] - lower.box[0], sum(abs(upper.box[at] - lower.box[at]) for at in (0, 2))
    if missed < (1 - _MOST) * width and _share_walls(above, beneath, near):
        return True
    if not lower.is_table:
        return False
    may_head = len(above) <= ZONING.head_lines and all(_may_head(each, size) for each in upper.phrases)
    is_close = lower.box[1] - upper.box[3] < ZONING.under_its_heads * size
    if may_head and is_close and max(map(len, above)) > 2 and 2 * missed < width:
        return True
    return _has_no_heads(beneath, above, may_head=may_head, is_table=upper.is_table)


def _may_head(phrase: Piece, size: float) -> bool:
    is_short = len(phrase.text) <= ZONING.head_characters
    return is_short and ":" not in phrase.text and phrase.size <= ZONING.larger_ratio * size


def _has_no_heads(beneath: _Baselines, above: _Baselines, *, may_head: bool, is_table: bool) -> bool:
    """Its first row has figures, and they stand under the upper's heads or cells."""
    first = next((line for line in beneath if len(line) > 1), ())
    figures = [each for each in first[1:] if is_figure(each.text) and not _YEAR.fullmatch(each.text)]
    cells = [each for line in above[-_LAST_LINES:] for each in line if len(each.text) <= ZONING.head_characters]
    if len(first) < 3 or not (under := sum(any(map(each.overlaps, cells)) for each in figures)):
        return False
    return (may_head and 2 * len(figures) >= len(first)) or (is_table and under >= _MOST * len(figures))


def _share_walls(above: _Baselines, beneath: _Baselines, near: Neighbours) -> bool:
    """The rules between the cells of the one's last row run on between those of the other's first."""
    upper, lower = (next((line for line in lines if len(line) > 1), None) for lines in (reversed(above), beneath))
    if not (upper and lower):
        return False
    between = max(upper[0].x1, lower[0].x1), upper[0].middle, min(upper[-1].x0, lower[-1].x0), lower[0].middle
    most = max(len(near.walls.between(line[0].x1, line[-1].x0, line[0].middle)) for line in (upper, lower))
    return len(near.walls.through(between)) >= max(1, _MOST * most)
