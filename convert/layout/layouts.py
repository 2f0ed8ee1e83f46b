"""The layouts, each of which proposes blocks for a page or for an unproved region of one."""

from dataclasses import replace

from ...contract.page.blocks import Block
from ...text.markers import has_leader, is_value
from ..interfaces import Layout, SourcePage
from ..page.geometry import holds_centre
from ..page.page_text import PageText
from .arrange import arrange
from .tables.projection import projected
from .tables.tab_stops import ruled_at_tab_stops

_LEAST_VALUES, _VALUE_SHARE = 8, 0.25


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
    """It costs twenty times the rules, so a region goes to it only if it has the figures of a table."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        values = sum(is_value(line.text.strip()) for line in text.lines)
        is_contents = 3 * sum(has_leader(line.text) for line in text.lines) > values
        if text.is_part and (is_contents or values < max(_LEAST_VALUES, _VALUE_SHARE * len(text.lines))):
            return None
        zones = [zone for zone in page.zones(text) if any(holds_centre(zone.box, line.box) for line in text.lines)]
        gridded = replace(text, rules=[*text.rules, *(rule for zone in zones for rule in zone.rules)])
        return arrange(gridded, outline=text.outline, zones=zones) if zones else None


class UnruledLayout(Layout):
    """A scan's ruling fades in places and gains strokes from its print, so its words alone may show a table better."""

    def arrange(self, page: SourcePage, text: PageText) -> tuple[Block, ...] | None:
        return RuleLayout().arrange(page, replace(text, rules=[])) if text.scanned and text.rules else None
