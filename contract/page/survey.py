"""What inspection finds out about a source."""

from __future__ import annotations

from ..model import Frozen
from .ranges import NO_PAGES, PageSet
from .records import PageClass, Unit


class Shape(Frozen):
    """What opening a source shows."""

    media_type: str
    unit: Unit = "page"
    total: int


class Survey(Frozen):
    """The class of each inspected page, and the work in each class."""

    classes: dict[PageClass, PageSet] = {}
    work: dict[PageClass, float] = {}
    """The seconds that all the pages of a class would take on the reference machine."""
    opening_seconds: float = 0.003

    @property
    def pages(self) -> PageSet:
        pages = NO_PAGES
        for members in self.classes.values():
            pages |= members
        return pages

    @property
    def classification(self) -> PageClass | None:
        found = [page_class for page_class, members in self.classes.items() if members]
        return PageClass.MIXED if len(found) > 1 else next(iter(found), None)

    def plus(self, other: Survey) -> Survey:
        found = [name for name in PageClass if name in self.classes or name in other.classes]
        return Survey(
            classes={name: self.classes.get(name, NO_PAGES) | other.classes.get(name, NO_PAGES) for name in found},
            work={name: self.work.get(name, 0.0) + other.work.get(name, 0.0) for name in found},
            opening_seconds=other.opening_seconds,
        )
