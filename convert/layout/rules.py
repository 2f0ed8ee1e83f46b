"""Our own layout, as a part of the pipeline."""

from ...contract.page.blocks import Block
from ..interfaces import Layout, SourcePage
from .arrange import arrange
from .overleaf import with_phrases
from .page_text import PageText


class RuleLayout(Layout):
    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...]:
        return with_phrases(arrange(text, outline=text.outline), text)
