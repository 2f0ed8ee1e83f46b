"""The layouts, each of which proposes blocks for a page or for an unproved region of one."""

from collections.abc import Sequence
from dataclasses import replace

from ...contract.page.blocks import Block, Box
from ..interfaces import Layout, SourcePage
from ..page.page_text import PageText
from ..page.pieces import Piece
from .arrange import arrange
from .learned.network import weights_digest
from .learned.opinion import Opinion, opinion_of
from .tables.projection import projected
from .tables.tab_stops import ruled_at_tab_stops


class RuleLayout(Layout):
    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...]:
        return arrange(text, outline=text.outline)


class TabStopLayout(Layout):
    """The rules, with a line drawn wherever a gap runs down most of a region, however narrow it is."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        ruled = ruled_at_tab_stops(text) if text.is_part else None
        return ruled and arrange(ruled)


class ProjectionLayout(Layout):
    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        return projected(text) if text.is_part else None


class ModelLayout(Layout):
    """It lays out no page by itself. The proof asks it for the tables of a page that the rules have laid out."""

    def arrange(self, page: SourcePage, text: PageText) -> None:
        return None

    def opinion(self, phrases: Sequence[Piece], rules: Sequence[Box]) -> Opinion | None:
        return opinion_of(phrases, rules)

    def versions(self) -> dict[str, str]:
        return {"layout_weights": weights_digest()}


class UnruledLayout(Layout):
    """A scan's ruling fades in places and gains strokes from its print, so its words alone may show a table better."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        return RuleLayout().arrange(page, replace(text, rules=[])) if text.scanned and text.rules else None
