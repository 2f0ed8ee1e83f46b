"""A region cut into the parts that a gutter or a frame shows to be apart, in reading order."""

from collections.abc import Sequence
from itertools import chain, pairwise
from statistics import median

from ...contract.page.blocks import Block
from ..page.channels import Channel, Geometry
from ..page.geometry import Interval, merged
from ..page.gutters import Evidence
from ..page.pieces import Piece, baselines

_BAND_EMS = 1.5
_TITLE_RATIO = 1.3
_HEADING_RATIO = 1.1


def parts_of(phrases: Sequence[Piece], page: Geometry, *, across: bool, stacks: bool = False) -> list[list[Piece]]:
    """Cut at the tallest gutter, and if asked also `across` at white space, or between `stacks` of any height.

    No cut goes through a table's columns, or down through its ruled rows.
    """
    own = set(phrases)
    inner = {each: pairs for each in page.channels if (pairs := [a for a, b in each.pairs if a in own and b in own])}
    columns = [_height_of(lefts) for each, lefts in inner.items() if not each.is_gutter]
    apart = {each: lefts for each, lefts in inner.items() if each.parts in ("gutter", "stacks")}
    unruled = {each: lefts for each, lefts in apart.items() if not _is_ruled_across(lefts, page)}
    if parts := _at_a_gutter(phrases, unruled, columns, stacks=stacks):
        return [each for part in parts for each in parts_of(part, page, across=across, stacks=stacks)]
    return _cut_across(phrases, page, columns) if across else [[*phrases]]


def _is_ruled_across(lefts: Sequence[Piece], page: Geometry) -> bool:
    """Then a channel's two sides are parts of the same rows, however their lines are set."""
    size, (top, bottom) = lefts[0].size, _height_of(lefts)
    reach, start = Evidence.longest_blank * size, max(each.x1 for each in lefts) - size
    floors = page.floors(top - reach, bottom + reach, start, min(page.right[each].x0 for each in lefts) + size)
    return len({round(y / size) for y in floors}) >= Evidence.rows


def _height_of(phrases: Sequence[Piece]) -> Interval:
    return min(each.y0 for each in phrases), max(each.y1 for each in phrases)


def _crossed(columns: list[Interval], y: float) -> int:
    return sum(top < y < bottom for top, bottom in columns)


def _at_a_gutter(
    phrases: Sequence[Piece], inner: dict[Channel, list[Piece]], columns: list[Interval], *, stacks: bool
) -> list[list[Piece]]:
    # The tops of stacks are one line only by chance.
    gutters = (a for a in inner if a.is_gutter or (a.parts == "stacks" and (stacks or len(inner[a]) == 1)))
    for gutter in sorted(gutters, key=lambda each: -len(inner[each])):
        above, left, right, beneath = parts = _around(gutter, phrases)
        edges = [max(each.y1 for each in above)] if above else []
        edges += [min(each.y0 for each in beneath)] if beneath else []
        if left and right and all(_crossed(columns, y) < 2 for y in edges):
            return [*filter(None, parts)]
    return []


def _cut_across(phrases: Sequence[Piece], page: Geometry, columns: list[Interval]) -> list[list[Piece]]:
    size, bands = median(each.size for each in phrases), merged((each.y0, each.y1) for each in phrases)
    for gap, y in sorted(((below[0] - above[1], below[0]) for above, below in pairwise(bands)), reverse=True):
        if gap > _BAND_EMS * size and not _crossed(columns, y - gap / 2):
            halves = [[each for each in phrases if (each.y0 >= y) == lower] for lower in (False, True)]
            return [part for half in halves for part in parts_of(half, page, across=True)]
    first, *rest = baselines(phrases)
    if rest and len(first) == 1 and first[0].size > _HEADING_RATIO * size:
        return [first, *parts_of([*chain(*rest)], page, across=True)]
    return [[*phrases]]


def _around(gutter: Channel, phrases: Sequence[Piece]) -> list[list[Piece]]:
    """What is above it, on its left, on its right and beneath it. It reaches as far as nothing crosses it."""
    crossing = [each.middle for each in phrases if each.x0 < gutter.x < each.x1]
    y = gutter.pairs[0][0].middle
    top = max((each for each in crossing if each < y), default=-1e9)
    bottom = min((each for each in crossing if each > y), default=1e9)
    parts: list[list[Piece]] = [[], [], [], []]
    for phrase in phrases:
        parts[0 if phrase.y0 <= top else 3 if phrase.y1 >= bottom else 1 + (phrase.centre > gutter.x)].append(phrase)
    _lift_titles(*parts[:3])
    _lower_heading(*parts[1:])
    return parts


def _lift_titles(above: list[Piece], left: list[Piece], right: list[Piece]) -> None:
    if left and right:
        start, size = min(each.y0 for each in left), median(each.size for each in right)
        above += (titles := [each for each in right if each.y1 < start and each.size > _TITLE_RATIO * size])
        right[:] = [each for each in right if each not in titles]


def _lower_heading(left: list[Piece], right: list[Piece], beneath: list[Piece]) -> None:
    """A heading over the text beneath may be too short to cross the gutter."""
    if left and right and beneath:
        last, floor = max(left, key=lambda each: each.y1), min(each.y0 for each in beneath)
        above = max((each.y1 for each in (*left, *right) if each is not last), default=0)
        if last.y0 - above > floor - last.y1 and (last.bold or last.size > beneath[0].size):
            left.remove(last)
            beneath.insert(0, last)


def by_gutters(
    blocks: Sequence[Block], phrases: Sequence[Sequence[Piece]], spans: Sequence[Interval], page: Geometry
) -> list[Block]:
    """Within each span of their places, the blocks go part by part, and from the top within a part."""
    order = [*range(len(blocks))]
    for first, last in spans:
        own = [at for at in range(int(first), int(last) + 1) if phrases[at] and not blocks[at].edge]
        own += [at for at in range(min(own, default=0), int(last)) if phrases[at] and blocks[at].edge == "top"]
        parts = parts_of([each for at in own for each in phrases[at]], page, across=False, stacks=True)
        part_of = {each: number for number, part in enumerate(parts) for each in part}
        for place, at in zip(
            sorted(own),
            sorted(own, key=lambda at: (part_of[phrases[at][0]], round(min(each.y1 for each in phrases[at]) / 4), at)),
            strict=True,
        ):
            order[place] = at
    return [blocks[at] for at in order]
