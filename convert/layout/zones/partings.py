"""Where a white channel parts two things, by the model's chances and by what the rules make of the channel."""

from collections.abc import Callable
from math import log

from ....text.markers import has_leader, is_figure
from ...page.channels import Channel, Geometry
from ...page.gutters import Parting
from ...page.neighbours import Pair
from .settings import ZONING


def apart_in(channel: Channel, odds_of: Callable[[Pair], float]) -> list[Pair]:
    """The likeliest choice of its pairs, given that it seldom changes from parting things to running through one."""
    joined: tuple[float, list[Pair]] = (0, [])
    parted = joined
    for pair in channel.pairs:
        to_join, to_part = (
            own if own[0] >= other[0] + ZONING.change_odds else (other[0] + ZONING.change_odds, other[1])
            for own, other in ((joined, parted), (parted, joined))
        )
        joined, parted = (to_join[0] + odds_of(pair), to_join[1]), (to_part[0], [*to_part[1], pair])
    return (joined if joined[0] >= parted[0] else parted)[1]


def odds_by_model(chance: float) -> float:
    chance = min(max(chance, ZONING.surest), 1 - ZONING.surest)
    return log(chance / (1 - chance))


def odds_by_rules(pair: Pair, parts: Parting, near: Geometry, *, in_a_table: bool) -> float:
    """A wall stands between the cells of a row and between the boxes of a form alike, so only a table's counts."""
    left, right = pair
    odds = {
        "gutter": ZONING.gutter_odds,
        "stacks": ZONING.stacks_odds,
        "columns": ZONING.columns_odds,
        "ruled columns": ZONING.ruled_columns_odds,
    }[parts]
    if not near.are_bound(left, right):
        return min(odds, ZONING.unlevel_odds)
    if near.is_walled_off(left, right) and not in_a_table and left.text[-1] != ":":
        return 0
    return odds + ZONING.answer_odds * _is_answered(pair) + ZONING.in_turn_odds * (0 <= right.order - left.order <= 1)


def _is_answered(pair: Pair) -> bool:
    label, value = pair
    by_sign = has_leader(label.text) or value.text[0] == ":" or (label.text[-1] == ":" and ":" not in value.text)
    by_type = (label.bold and not value.main.bold) or (label.mono and not value.mono)
    return by_sign or by_type or is_figure(value.text)
