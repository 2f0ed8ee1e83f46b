"""Rules where a table has none: down the gaps at which its words start or end on line after line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ....text.markers import is_sign
from ...page.geometry import merged, union
from ...page.glyph_order import is_right_to_left
from ...page.page_text import PageText
from ...page.phrases import Walls, at_tab_stops, phrases_of
from ...page.pieces import Piece, baselines

_LEAST_LINES = 3
_CROSSING_SHARE = 0.15


def ruled_at_tab_stops(text: PageText) -> PageText | None:
    phrases = at_tab_stops(phrases_of(text, Walls(text.rules)))
    walls = _walls(phrases)
    if not walls or is_right_to_left("".join(each.text for each in phrases)):
        return None
    _, top, _, bottom = union(each.box for each in phrases)
    drawn = []
    for x in walls:
        crossing = merged((each.y0, each.y1) for each in phrases if each.x0 < x < each.x1)
        ends = [top - 2, *(y for stretch in crossing for y in stretch), bottom + 2]
        drawn += [(x, start, x, end) for start, end in zip(ends[::2], ends[1::2], strict=True) if end - start > 4]
    return replace(text, lines=[each.line for each in phrases], rules=[*text.rules, *drawn])


def _walls(phrases: Sequence[Piece]) -> list[float]:
    lines = baselines(each for each in phrases if each.line.upright)
    gaps = sorted((b.x0, a.x1) for line in lines for a, b in pairwise(line) if a.x1 < b.x0 and not is_sign(a.text))
    walls: list[float] = []
    for end, start in gaps:
        x = max(end - 0.7, (start + end) / 2)
        if (not walls or walls[-1] < start) and (parted := sum(a <= x <= b for b, a in gaps)) >= _LEAST_LINES:
            walls += [x] * (sum(each.x0 < x < each.x1 for each in phrases) <= _CROSSING_SHARE * parted)
    return walls
