"""The white channels that run down between level phrases, and so which of those phrases are one row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from ...text.markers import is_bullet, is_figure
from .gutters import Evidence, Parting, parting, start_a_row
from .neighbours import Neighbours, Pair, Reach
from .pieces import Piece

_INITIAL_RATIO = 1.5


@dataclass(eq=False)
class Channel:
    x: float
    top: float
    bottom: float
    pairs: list[Pair] = field(default_factory=list)
    parts: Parting = "columns"

    @property
    def is_gutter(self) -> bool:
        return self.parts == "gutter"

    def runs_between(self, left: Piece, right: Piece) -> bool:
        return left.x1 <= self.x <= right.x0 and self.top <= left.middle <= self.bottom


class Geometry(Neighbours):
    """All that the proof knows of a page. Most pages of prose never need their channels."""

    _is_one_table = False

    def among(self, phrases: Sequence[Piece], *, is_one_table: bool) -> "Geometry":
        """As if the page had no other phrases. No gutter runs through a table."""
        other = Geometry(phrases, (), self.walls)
        other._floors, other._is_one_table = self._floors, is_one_table
        return other

    def are_apart(self, left: Piece, right: Piece) -> bool:
        return (left, right) in self._parted["gutter"] and not _are_figures_in_turn(left, right)

    def are_bound(self, left: Piece, right: Piece) -> bool:
        """Whether two level phrases may be one row, since no gutter and no frame shows them to be apart."""
        if (left, right) not in self._bound:
            one, other = self.passage(left), self.passage(right)
            # Between rules, a short cell may stand at any height.
            is_short = " " not in right.text and len(other.lines) == 1
            level = start_a_row(one, other, self) or (is_short and (left, right) in self._parted["ruled columns"])
            free = level and (
                _has_initial(left, right) or self.are_apart(left, right) or (left, right) in self._parted["stacks"]
            )
            self._bound[left, right] = level and not free
        return self._bound[left, right]

    def has_bound_left(self, piece: Piece) -> bool:
        return (before := self.left.get(piece)) is not None and self.are_bound(before, piece)

    def bound_to(self, piece: Piece) -> Iterator[Piece]:
        if (before := self.left.get(piece)) and self.are_bound(before, piece):
            yield before
        if (after := self.right.get(piece)) and self.are_bound(piece, after):
            yield after

    @cached_property
    def channels(self) -> list[Channel]:
        """The narrowest gaps set them, so that an empty cell cannot make two of them one."""
        found: list[Channel] = []
        wide = [(a, b) for a, b in self.pairs if a.gap_to(b) > Evidence.narrowest * a.size]
        for left, right in sorted(wide, key=lambda pair: pair[0].gap_to(pair[1])):
            if is_bullet(left.text) or _has_initial(left, right):
                continue
            if not (crossed := [each for each in found if each.runs_between(left, right)]):
                found.append(self._channel(left, right))
            for channel in crossed or found[-1:]:
                channel.pairs.append((left, right))
        found = [stretch for channel in found for stretch in self._stretches(channel)]
        for each in found:
            each.parts = parting(each.pairs, each.top, each.bottom, self)
            if self._is_one_table and each.parts != "ruled columns":
                each.parts = "columns"
        return found

    @cached_property
    def _bound(self) -> dict[Pair, bool]:
        return {}

    @cached_property
    def _parted(self) -> dict[Parting, set[Pair]]:
        kinds: tuple[Parting, ...] = "gutter", "ruled columns", "stacks"
        return {kind: {pair for each in self.channels if each.parts == kind for pair in each.pairs} for kind in kinds}

    def _channel(self, left: Piece, right: Piece) -> Channel:
        """Up and down, as far as no line crosses the gap and there is text beside it."""
        start, end, reach = left.x1, right.x0, [left.y0, left.y1]
        least = min(Evidence.narrow * left.size, Evidence.level_share * (end - start))
        for way, step in enumerate((-1, 1)):
            for other in self.outward(left, step, float("inf")):
                if abs(other.middle - reach[way]) > Evidence.longest_blank * left.size:
                    break
                if other.x1 > start and other.x0 < end:
                    nearer_the_end = not other.overlaps(left) and other.x0 - start > end - other.x1
                    narrowed = (start, other.x0) if other.overlaps(right) or nearer_the_end else (other.x1, end)
                    if narrowed[1] - narrowed[0] < least:
                        break
                    start, end = narrowed
                if other.x1 > left.x0 and other.x0 < right.x1:
                    reach[way] = other.y1 if way else other.y0
        return Channel((start + end) / 2, reach[0], reach[1])

    def _stretches(self, channel: Channel) -> Iterator[Channel]:
        """A table's gap may go on as the gutter of the text beneath it. Space and another kind of text part them."""
        pairs, start, top = sorted(channel.pairs, key=lambda pair: pair[0].y1), 0, channel.top
        for at, (above, pair) in enumerate(pairwise(pairs), 1):
            spaced = pair[0].y0 - above[0].y1 > Evidence.between_texts * pair[0].size
            if at - start > 1 and spaced and self._differ(above, pair):
                yield Channel(channel.x, top, above[0].y1, pairs[start:at])
                start, top = at, pair[0].y0
        yield Channel(channel.x, top, channel.bottom, pairs[start:])

    def _differ(self, one: Pair, other: Pair) -> bool:
        resized = all(abs(a.size - b.size) > a.size / 20 for a, b in zip(one, other, strict=True))
        flowing = {sum(self.passage(each).flows for each in pair) for pair in (one, other)}
        is_alone = one[0] not in self.left and one[1] not in self.right and not is_figure(one[1].text)
        if is_alone and other[1] in self.right and other[0].bold and not one[0].bold:
            return True  # The heads of a wider table begin.
        return resized or flowing == {0, 2} or self.is_walled_off(*one) != self.is_walled_off(*other)


def _are_figures_in_turn(left: Piece, right: Piece) -> bool:
    """A table may have a gap just where the text above it has its gutter."""
    level = abs(left.y1 - right.y1) < Reach.exactly_level * left.size
    return level and right.order == left.order + 1 and is_figure(left.text) and is_figure(right.text)


def _has_initial(*pair: Piece) -> bool:
    """A drop capital belongs to its word, and says nothing of rows."""
    letter, other = sorted(pair, key=lambda each: -each.size)
    return len(letter.text) == 1 and letter.text.isalpha() and letter.size > _INITIAL_RATIO * other.size
