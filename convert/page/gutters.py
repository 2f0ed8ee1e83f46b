"""Whether a white channel parts two texts, or only two columns of one table.

Rows start together on both sides, all the way down. Texts that stand side by side do so only by chance.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...text.markers import is_value
from .neighbours import Neighbours, Pair, Passage, Reach
from .pieces import Piece

_NO_LABEL = re.compile(r"\d.*[^\W\d]|[^\W\d].*\d|: \w|___")
"""A number among words, a label that has its value, or a line to sign on."""

Parting = Literal["gutter", "columns", "ruled columns", "stacks"]
"""`stacks` are short texts of one kind, such as two addresses. Read in turn or as columns, they say the same."""


class Evidence:
    """Distances are in ems."""

    narrowest = 0.25
    """A gap that is no wider is a space."""
    narrow = 0.6
    """Up to here it is a gutter only between lines of prose."""
    longest_blank = 6.0
    """A channel ends where nothing stands beside it for so long."""
    between_texts = 1.3
    rows = 3
    """So many paragraphs that start level are rows, as are so many rules across a channel. Fewer may be chance."""
    level_share = 0.7
    long_list = 8


@dataclass(frozen=True, slots=True)
class _Features:
    fewer: int
    """The passages on the side that has fewer."""
    meetings: int
    rows: int
    """Of those, the ones that start level with one on the other side."""
    exact_rows: int
    flowing: int
    """How many of the two sides are mostly prose."""
    listed: int
    in_turn: bool
    """The file has most rows left and then right."""
    floors: int
    """Rules that run from one side into the other."""
    walled: bool
    gridded: bool
    ruled_apart: bool
    """Each side has rules under several columns, and they end at the channel."""
    answers: bool
    """Most rows look like a label and its value."""
    addresses: bool
    stacks: bool
    one_list: bool


def parting(pairs: Sequence[Pair], top: float, bottom: float, near: Neighbours) -> Parting:
    size = pairs[0][0].size
    if all(a.gap_to(b) < Evidence.narrow * size for a, b in pairs):
        prose = len(pairs) >= Evidence.rows and all(map(_flows, _sides(pairs, near)))
        return "gutter" if prose else "columns"
    seen = _features(pairs, top, bottom, near)
    if seen.listed == 2 or (seen.ruled_apart and not seen.floors):
        return "gutter"
    ruled = seen.floors >= max(Evidence.rows, seen.fewer / 3)
    if (ruled and 2 * seen.rows >= seen.fewer) or ((ruled or seen.gridded) and seen.flowing < 2):
        return "ruled columns"
    return "gutter" if _is_gutter(seen) else "stacks" if seen.stacks and not seen.floors else "columns"


def _is_gutter(seen: _Features) -> bool:
    most = Evidence.level_share * seen.fewer
    if seen.flowing == 2:
        return seen.rows < 2 or (not seen.in_turn and (seen.listed > 0 or seen.rows < max(Evidence.rows, most)))
    if seen.addresses and not seen.floors:
        return True
    if seen.in_turn:
        return False
    if seen.answers:
        return seen.rows < most / 2
    if seen.walled and seen.fewer > 1 and seen.floors < 2:
        return True
    if seen.flowing:
        return seen.exact_rows < most or seen.rows < 2 <= seen.meetings
    staggered = seen.fewer > Evidence.rows and seen.exact_rows < seen.fewer / 3 and seen.rows < most
    return staggered or (seen.one_list and not seen.floors)


def _features(pairs: Sequence[Pair], top: float, bottom: float, near: Neighbours) -> _Features:
    size, sides = pairs[0][0].size, _sides(pairs, near)
    fewer, reach = min(map(len, sides)), Evidence.longest_blank * size
    met = [*dict.fromkeys((near.passage(a), near.passage(b)) for a, b in pairs)]
    level = [(a, b) for a, b in met if start_a_row(a, b, near)]
    rows = min(len({a for a, _ in level}), len({b for _, b in level}))
    walls = [own[0] for a, b in pairs if (own := near.walls.between(a.x1, b.x0, a.middle))]
    walled = 2 * len(walls) > len(pairs)
    beside_rows = (near.floors(a.y0 - 2 * size, a.y1 + 2 * size, a.x1 - size, b.x0 + size) for a, b in pairs)
    through_wall = near.floors(top - reach, bottom + reach, min(walls) - size, min(walls) + size) if walled else ()
    stacks = [[line for each in side for line in each.lines] for side in sides]
    by_columns = max(line.order for line in stacks[0]) < min(line.order for line in stacks[1])
    return _Features(
        fewer=fewer,
        meetings=len(met),
        rows=rows,
        exact_rows=min(rows, sum(a.is_level_with(b, Reach.exactly_level) for a, b in level)),
        flowing=sum(map(_flows, sides)),
        listed=sum(2 * sum(each.listed for each in side) > len(side) for side in sides),
        in_turn=2 * sum(_are_in_turn(a, b) for a, b in level) > fewer,
        floors=len({round(y / size) for own in beside_rows for y in own}),
        walled=walled,
        gridded=len({round(y / size) for y in through_wall}) >= Evidence.rows,
        ruled_apart=_are_ruled_apart(pairs, near),
        answers=2 * sum(_answers(a, b, by_type=not walled) for a, b in level) >= max(len(level), 1),
        addresses=by_columns and all(map(_is_an_address, stacks)) and not any(is_value(p.text) for p in stacks[1]),
        stacks=_are_stacks(stacks[0], stacks[1], near),
        one_list=by_columns and fewer >= Evidence.long_list,
    )


def _are_ruled_apart(pairs: Sequence[Pair], near: Neighbours) -> bool:
    def is_ruled_with(one: Piece, other: Piece | None) -> bool:
        ends = sorted((one.centre, other.centre)) if other else None
        return bool(ends and near.floors(one.middle, one.y1 + one.size, *ends))

    ruled = (is_ruled_with(a, near.left.get(a)) and is_ruled_with(b, near.right.get(b)) for a, b in pairs)
    return sum(ruled) >= Evidence.rows


def start_a_row(left: Passage, right: Passage, near: Neighbours) -> bool:
    """Prose starts a row at its first line, and not straight under other prose or in mid-sentence."""
    first = right.lines[0]
    if not (left.flows or right.flows):
        return left.is_level_with(right, Reach.answer if is_value(first.text) else Reach.level)
    if _is_under_prose(left.lines[0], near) and _is_under_prose(first, near):
        return False
    if left.flows and right.flows:
        return left.is_level_with(right, Reach.exactly_level) and not first.text[0].islower()
    at_its_foot = right.flows and left.lines[0].y0 > first.y1 and left.lines[-1].y1 > right.lines[-1].middle
    return left.is_level_with(right, Reach.level) and (_are_in_turn(left, right) or not at_its_foot)


def _sides(pairs: Sequence[Pair], near: Neighbours) -> list[list[Passage]]:
    return [[*dict.fromkeys(map(near.passage, side))] for side in zip(*pairs, strict=True)]


def _flows(side: Sequence[Passage]) -> bool:
    return 2 * sum(len(each.lines) for each in side if each.flows) >= sum(len(each.lines) for each in side)


def _are_in_turn(left: Passage, right: Passage) -> bool:
    return 0 <= right.lines[0].order - left.lines[-1].order <= 1


def _is_under_prose(line: Piece, near: Neighbours) -> bool:
    above = near.next(line, -1)
    if above is None or line.y0 - above.y1 >= line.size / 2:
        return False
    return len(near.passage(above).lines) > 1 and not near.is_ruled_off(above, line)


def _answers(label: Passage, value: Passage, *, by_type: bool) -> bool:
    last, first = label.lines[-1], value.lines[0]
    set_apart = by_type and last.bold and not first.bold and not label.flows
    return set_apart or last.text.endswith(":") or is_value(first.text)


def _is_an_address(lines: Sequence[Piece]) -> bool:
    """A short stack with numbers among its words, as labels have not."""
    numbered = sum(not is_value(line.text) and any(map(str.isdigit, line.text)) for line in lines)
    return numbered > 1 and len(lines) < Evidence.long_list


def _are_stacks(left: Sequence[Piece], right: Sequence[Piece], near: Neighbours) -> bool:
    """The right has no values, and the left shows that it is no list of labels. Or both are such lists."""
    values = [near.right.get(line) for line in right]
    if all(each and is_value(each.text) for each in (*left, *values)) and not any(is_value(p.text) for p in right):
        return len(left) > 1 and not any(each in near.right for each in values)
    if max(len(left), len(right)) >= Evidence.long_list or 3 * sum(
        is_value(line.text) for line in (*left, *right)
    ) > len(left):
        return False
    tops = left[0], right[0]
    headed = all(top.text.endswith(":") for top in tops) or (all(top.bold for top in tops) and not left[-1].bold)
    signed = all(near.floors(top.y0 - top.size, top.y0 + 1, top.x0 + 1, top.x0 + 2) for top in tops)
    whole = sum(bool(_NO_LABEL.search(line.text)) for line in left)
    return len(left) > 1 and (headed or signed or (3 * whole >= len(left) and left[-1].text[-1] != ":"))
