"""How the checks on a page's structure say what they found, and where."""

from collections.abc import Sequence

from ...contract.page.blocks import Box
from ...contract.page.findings import Finding, Weight
from ..page.geometry import holds_centre, rounded, union
from ..page.page_text import PageText

_THIRDS = ("near its top", "in its middle", "near its foot")
_MAX_FIGURE_SHARE = 0.7


def structure_finding(kind: str, what: str, text: PageText, boxes: Sequence[Box]) -> Finding:
    """The reason gives only the third of the page, so that a receipt can still group many pages under one."""
    _, top, _, bottom = union(boxes)
    third = _THIRDS[min(max(int(len(_THIRDS) * (top + bottom) / 2 / text.height), 0), len(_THIRDS) - 1)]
    return Finding(kind=kind, reason=f"{third}, {what}", weight=Weight.MATERIAL, region=rounded(text.region_of(boxes)))


def in_a_figure(box: Box, text: PageText) -> bool:
    """A picture that fills the page is its background, and no figure."""
    return any(holds_centre(each, box) and each[3] - each[1] < _MAX_FIGURE_SHARE * text.height for each in text.figures)
