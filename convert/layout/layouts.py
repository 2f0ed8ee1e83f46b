"""The layouts: our own rules, the same within the zones that a model finds, and the same without a scan's ruling."""

from dataclasses import replace

from ...contract.page.blocks import Block
from ..interfaces import Layout, SourcePage
from ..page.page_text import PageText
from .arrange import arrange
from .tables.table_continuation import with_phrases


class RuleLayout(Layout):
    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...]:
        return with_phrases(arrange(text, outline=text.outline), text)


class ModelLayout(Layout):
    """It costs twenty times the rules and is worse on most tables, so it is asked only where they fail a check."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        zones = page.zones(text)
        return with_phrases(arrange(text, outline=text.outline, zones=zones), text) if zones else None


class UnruledLayout(Layout):
    """A scan's ruling fades in places and gains strokes from its print, so its words alone may show a table better."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        return RuleLayout().arrange(page, replace(text, rules=[])) if text.scanned and text.rules else None
