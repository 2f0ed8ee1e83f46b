"""The two layouts: our own rules, and the same rules within the zones that a model finds."""

from ...contract.page.blocks import Block
from ..interfaces import Layout, SourcePage
from .arrange import arrange
from .overleaf import with_phrases
from .page_text import PageText


class RuleLayout(Layout):
    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...]:
        return with_phrases(arrange(text, outline=text.outline), text)


class ModelLayout(Layout):
    """It costs twenty times the rules and is worse on most tables, so it is asked only where they fail a check."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        zones = page.zones(text)
        return with_phrases(arrange(text, outline=text.outline, zones=zones), text) if zones else None
