"""What goes when a document is forgotten, and what is another's. It is decided from the links alone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from .links import NAMELESS, Link, LinkKind


@dataclass(frozen=True)
class ForgetScope:
    versions: set[str]
    sources: set[str]
    """The documents, their earlier versions, their locked originals, and their members that nobody else has."""
    places: set[str]
    """The paths and URLs whose versions these were."""
    containers: set[str]
    """The outermost of those that stay, and hold a document or one of its versions."""
    others: set[str]
    """The places and containers for whose sake a version or a member stays."""


class Lineage:
    def __init__(self, links: Iterable[Link]) -> None:
        self._from: dict[tuple[str, LinkKind], dict[str, float]] = defaultdict(dict)
        self._to: dict[tuple[str, LinkKind], set[str]] = defaultdict(set)
        for holder, kind, target, at in links:
            self._from[holder, kind][target] = max(at, self._from[holder, kind].get(target, 0.0))
            self._to[target, kind].add(holder)

    def targets(self, holders: Iterable[str], kind: LinkKind) -> set[str]:
        return {target for holder in holders for target in self._from.get((holder, kind), ())}

    def holders(self, targets: Iterable[str], kind: LinkKind) -> set[str]:
        return {holder for target in targets for holder in self._to.get((target, kind), ())}

    def scope(self, sources: Collection[str], place: str | None, is_vacated: Callable[[str], bool]) -> ForgetScope:
        """For the file at `place`, which has one of these digests now; or with no place, for a digest wherever it was.

        A vacated place is one whose file has gone, as it does when it is renamed.
        """
        named = {*sources, *self.holders(sources, "locked")}
        places = {place} if place else self.holders(named, "version") - {NAMELESS}
        versions, others = self._versions(named, place, places, is_vacated)
        return self._around(versions, places, others)

    def together(self, scopes: Collection[ForgetScope]) -> ForgetScope:
        """What each leaves for another's sake goes too, if that other is among them."""
        versions = {each for scope in scopes for each in scope.versions}
        places = {each for scope in scopes for each in scope.places}
        return self._around(versions, places, {each for scope in scopes for each in scope.others} - places)

    def _around(self, versions: set[str], places: set[str], others: set[str]) -> ForgetScope:
        members, holding = self._members(versions, places)
        gone = versions | members
        return ForgetScope(
            versions,
            gone | self.targets(gone, "locked"),
            places,
            self._outermost(versions, gone),
            (others | holding) - gone,
        )

    def _versions(
        self, named: set[str], place: str | None, places: set[str], is_vacated: Callable[[str], bool]
    ) -> tuple[set[str], set[str]]:
        """Adds to `places` those that the document has left. A version that is another file now is that file's."""
        found, others = set[str](), set[str]()
        waiting = [*named, *self.targets([place] if place else [], "version")]
        while waiting:
            if (version := waiting.pop()) in found:
                continue
            holders = self.holders([version], "version") - {NAMELESS}
            last_with_it = {each for each in holders - places if self._latest(each) == version}
            vacated = set(filter(is_vacated, last_with_it))
            if (living := last_with_it - vacated) and version not in named:
                others |= living
                continue
            found.add(version)
            places |= vacated
            for each in holders & places:
                times = self._from[each, "version"]
                waiting += (earlier for earlier, at in times.items() if at <= times[version])
        return found, others

    def _latest(self, place: str) -> str:
        return max(times := self._from[place, "version"], key=times.__getitem__)

    def _members(self, versions: set[str], places: set[str]) -> tuple[set[str], set[str]]:
        members, others = self._closure(versions, lambda some: self.targets(some, "member")) - versions, set[str]()
        while True:
            own = places | versions | members
            holders = {
                each: (self.holders([each], "version") | self.holders([each], "member")) - own for each in members
            }
            if not (spared := {each for each, outside in holders.items() if outside}):
                return members, others
            inside = self._closure(versions, lambda some: self.targets(some, "member"))
            others.update(holder for each in spared for holder in holders[each] - inside)
            members -= spared

    def _outermost(self, versions: set[str], gone: set[str]) -> set[str]:
        around = self._closure(versions, lambda some: self.holders(some, "member") - gone) - gone
        return {each for each in around if self.holders([each], "version") or not self.holders([each], "member")}

    @staticmethod
    def _closure(start: set[str], step: Callable[[set[str]], set[str]]) -> set[str]:
        found, fresh = set(start), start
        while fresh := step(fresh) - found:
            found |= fresh
        return found
