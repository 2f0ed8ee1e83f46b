"""What became of each page, in a form whose size follows the kinds of outcome and not the page count."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from ..model import Frozen
from ..request.profile import Fallback
from .ranges import NO_PAGES, PageSet
from .records import PageState, PageStatus

_Key = TypeVar("_Key")
_GroupKey = tuple[PageState, str | None, Fallback | None, str | None]


class Group(Frozen):
    """Pages that fared alike."""

    pages: PageSet
    state: PageState
    route: str | None = None
    fallback: Fallback | None = None
    reason: str | None = None

    @property
    def kind(self) -> _GroupKey:
        return self.state, self.route, self.fallback, self.reason


class Coverage(Frozen):
    """No page is in two groups."""

    groups: tuple[Group, ...] = ()

    @classmethod
    def of(cls, statuses: Iterable[PageStatus]) -> Coverage:
        """Where a page comes twice, the later status holds."""
        kinds = {page.number: (page.state, page.route, page.fallback, page.reason) for page in statuses}
        return cls._merged((kind, PageSet(1 << number)) for number, kind in kinds.items())

    @classmethod
    def gap(cls, pages: PageSet, reason: str, state: PageState = PageState.MISSING) -> Coverage:
        return cls._merged([((state, None, None, reason), pages)])

    @classmethod
    def _merged(cls, parts: Iterable[tuple[_GroupKey, PageSet]]) -> Coverage:
        merged: dict[_GroupKey, PageSet] = {}
        for kind, pages in parts:
            if pages:
                merged[kind] = merged.get(kind, NO_PAGES) | pages
        groups = [
            Group(pages=pages, state=state, route=route, fallback=fallback, reason=reason)
            for (state, route, fallback, reason), pages in merged.items()
        ]
        return cls(groups=tuple(sorted(groups, key=lambda group: group.pages.first)))

    def plus(self, later: Coverage) -> Coverage:
        """Where both have a page, `later` holds."""
        replaced = later.pages
        kept = [(group.kind, group.pages - replaced) for group in self.groups]
        return self._merged([*kept, *((group.kind, group.pages) for group in later.groups)])

    def within(self, pages: PageSet) -> Coverage:
        return self._merged((group.kind, group.pages & pages) for group in self.groups)

    def closed(self, requested: PageSet, reason: str = "it is not converted yet") -> Coverage:
        """Exactly the requested pages, with those that have no state as missing."""
        return Coverage.gap(requested, reason).plus(self.within(requested))

    def _by(self, key: Callable[[Group], _Key | None]) -> dict[_Key, PageSet]:
        found: dict[_Key, PageSet] = {}
        for group in self.groups:
            if (name := key(group)) is not None:
                found[name] = found.get(name, NO_PAGES) | group.pages
        return found

    def _where(self, holds: Callable[[Group], bool]) -> PageSet:
        return self._by(holds).get(True, NO_PAGES)

    def having(self, *states: PageState) -> PageSet:
        return self._where(lambda group: group.state in states)

    @property
    def pages(self) -> PageSet:
        return self._where(lambda _: True)

    @property
    def read(self) -> PageSet:
        return self._where(lambda group: group.state is not PageState.MISSING)

    @property
    def clock_shaped(self) -> PageSet:
        return self._where(lambda group: group.fallback is not None and group.fallback.cause == "deadline")

    @property
    def routes(self) -> dict[str, PageSet]:
        return self._by(lambda group: group.route)

    @property
    def fallbacks(self) -> dict[Fallback, PageSet]:
        return self._by(lambda group: group.fallback)
