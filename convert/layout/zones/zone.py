"""Phrases gathered into zones that never overlap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ....contract.page.blocks import Box
from ...page.geometry import area, holds_centre, meet, union
from ...page.pieces import Piece


@dataclass(slots=True, eq=False)
class Zone:
    phrases: list[Piece]
    box: Box
    is_table: bool = False


class Zones:
    """At first each phrase is one."""

    def __init__(self, phrases: Sequence[Piece]) -> None:
        self._of = {each: Zone([each], each.box) for each in phrases}
        self._all = dict.fromkeys(self._of.values())

    def of(self, phrase: Piece) -> Zone:
        return self._of[phrase]

    def all(self) -> list[Zone]:
        return [*self._all]

    def join_each(self, groups: Iterable[Sequence[Piece]]) -> None:
        for group in groups:
            own = sorted(dict.fromkeys(map(self.of, group)), key=lambda each: len(each.phrases))
            for zone in own[:-1]:
                own[-1].phrases += zone.phrases
                own[-1].box = union((own[-1].box, zone.box))
                self._of |= dict.fromkeys(zone.phrases, own[-1])
                del self._all[zone]

    def close(self) -> None:
        """Each takes in what stands within its bounds."""
        for phrase in [each.phrases[0] for each in sorted(self._all, key=lambda each: -area(each.box))]:
            while len((zone := self.of(phrase)).phrases) > 1 and (inside := self._inside(zone)):
                self.join_each([[phrase, *inside]])

    def _inside(self, zone: Zone) -> list[Piece]:
        met = (each for each in self._all if each is not zone and meet(zone.box, each.box))
        return [own for each in met for own in each.phrases if holds_centre(zone.box, own.box)]
