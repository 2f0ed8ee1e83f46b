"""The model proposes a page's zones, and the page amends them.

A zone that is too large can still be preserved. One that is too small has parted a value from its label or its head,
so in doubt they are joined.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ....text.markers import LONE_MARKER, is_bullet, is_value
from ...page.channels import Channel, Geometry
from ...page.neighbours import Pair, Reach
from ...page.pieces import Piece, baselines
from ..learned.opinion import Opinion
from .overgrown import at_blanks, at_headings, tables_abreast
from .partings import apart_in, odds_by_model, odds_by_rules
from .settings import ZONING
from .torn import torn_tables
from .zone import Zone, Zones


@dataclass(frozen=True, slots=True)
class Proved:
    """A block of the rules' that has passed the proof."""

    phrases: Sequence[Piece]
    is_table: bool
    is_ruled: bool
    is_prose: bool


def zones_of(
    phrases: Sequence[Piece], opinions: Sequence[Opinion], near: Geometry, proved: Sequence[Proved]
) -> list[Zone]:
    zoner = _Zoner(phrases, opinions, near, proved)
    zones = Zones(phrases)
    zones.join_each(zoner.links())
    zones.close()
    zones.join_each([pair for pair in near.pairs if zoner.is_a_bare_answer(pair, zones)])
    zones.close()
    zones.join_each([*torn_tables(zoner.marked(zones), near)])
    zones.close()
    return [part for zone in zoner.marked(zones) for part in tables_abreast(zone, near)]


class _Zoner:
    def __init__(
        self, phrases: Sequence[Piece], opinions: Sequence[Opinion], near: Geometry, proved: Sequence[Proved]
    ) -> None:
        self._phrases, self._near, self._proved = phrases, near, proved
        groups = (group for each in opinions for group in each.groups())
        self._groups = [part for own, is_table in groups for part in (at_headings(own) if is_table else [(own, False)])]
        self._chances = {pair: min(each.together(*pair) for each in opinions) for pair in near.pairs}
        self._in_tables = {each for group, is_table in self._groups if is_table for each in group}
        self._block_of = {each: at for at, block in enumerate(proved) for each in block.phrases}
        self._apart = {pair for each in near.channels for pair in apart_in(each, partial(self._odds, each))}
        self._tables = [each.phrases for each in proved if each.is_table and self._is_borne_out(each)]
        self._in_tables.update(*self._tables)

    def _odds(self, channel: Channel, pair: Pair) -> float:
        one, other = map(self._block_of.get, pair)
        by_rules = odds_by_rules(pair, channel.parts, self._near, in_a_table=self._in_tables.issuperset(pair))
        return odds_by_model(self._chances[pair]) + by_rules + ZONING.proved_odds * (one is not None and one == other)

    def _is_borne_out(self, table: Proved) -> bool:
        believed = len(self._in_tables.intersection(table.phrases))
        return table.is_ruled or believed > ZONING.believed_share * len(table.phrases)

    def links(self) -> Iterator[Sequence[Piece]]:
        """Phrases that are in one zone. All that the model has not seen is."""
        near, seen = self._near, {each for group, _ in self._groups for each in group}
        yield [each for each in self._phrases if each not in seen]
        for group, is_table in self._groups:
            own = dict.fromkeys(group)
            is_parted = any(left in own and right in own for left, right in self._apart)
            yield from at_blanks(group) if is_table and not is_parted else self._neighbours(own)
        yield from self._tables
        for lines in (each.phrases for each in self._proved if each.is_prose):
            yield from ((line, after) for line in lines if (after := near.wraps_to(line)) and after in lines)
        yield from (pair for channel in near.channels for pair in channel.pairs if pair not in self._apart)
        yield from filter(_is_marked, near.pairs)

    def _neighbours(self, group: Collection[Piece]) -> Iterator[Pair]:
        """The model is surest of those that stand next to each other."""
        near = self._near
        for own in group:
            right = near.right.get(own)
            beside = [near.next(own, 1), near.next(own, -1), None if (own, right) in self._apart else right]
            if own.text[-1] == ":":
                reach = own.x1 + ZONING.set_in * own.size
                beside += (each for each in near.outward(own, 1, Reach.below) if own.x0 < each.x0 < reach)
            yield from ((own, each) for each in beside if each and each in group)

    def is_a_bare_answer(self, pair: Pair, zones: Zones) -> bool:
        """A zone of values or ticks alone means nothing without the words beside it."""
        (left, right), own = pair, zones.of(pair[1]).phrases
        if zones.of(left) is zones.of(right) or not self._near.are_bound(left, right):
            return False
        by_chance = self._near.passage(left).flows and self._chances[pair] < ZONING.least_chance_of_an_answer
        is_bare = all(is_value(each.text) or len(each.text) < 3 or each.text[0] == ":" for each in own)
        return is_bare and (len(own) > 1 or not by_chance)

    def marked(self, zones: Zones) -> list[Zone]:
        """Each in the file's order. A table has several lines, and several phrases on one of them."""
        for zone in zones.all():
            zone.phrases.sort(key=lambda each: (each.order, each.x0))
            believed = 2 * len(self._in_tables.intersection(zone.phrases)) > len(zone.phrases)
            zone.is_table = believed and 1 < len(baselines(zone.phrases)) < len(zone.phrases)
        return zones.all()


def _is_marked(pair: Pair) -> bool:
    """An item's bullet or number with its words, or a word with its note's mark."""
    left, right = pair
    gap = left.gap_to(right) / left.size
    if is_bullet(left.text) or LONE_MARKER.fullmatch(left.text):
        return gap < ZONING.marker_gap
    return gap < ZONING.mark_gap and min(len(left.text), len(right.text)) < 4
