"""How a doubt about a page's structure says what it is, and where."""

from collections.abc import Sequence

from ...contract.page.blocks import Box
from ...contract.page.findings import Finding, Weight
from ..page.geometry import rounded, union
from ..page.page_text import PageText

_THIRDS = ("near its top", "in its middle", "near its foot")


def structure_finding(kind: str, what: str, text: PageText, boxes: Sequence[Box]) -> Finding:
    """The reason gives only the third of the page, so that a receipt can still group many pages under one."""
    _, top, _, bottom = union(boxes)
    third = _THIRDS[min(max(int(len(_THIRDS) * (top + bottom) / 2 / text.height), 0), len(_THIRDS) - 1)]
    return Finding(kind=kind, reason=f"{third}, {what}", weight=Weight.MATERIAL, region=rounded(text.region_of(boxes)))
