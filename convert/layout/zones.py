"""A page's text, shared out among the zones that a layout model found."""

from collections.abc import Sequence

from ...contract.page.blocks import Box
from ..page.page_text import Zone
from ..page.pieces import Piece
from .tables.find import Table


def by_zone(pieces: list[Piece], tables: list[Table], zones: Sequence[Zone]) -> list[tuple[list[Piece], list[Table]]]:
    """What each zone holds, in the zones' order. Text that the model missed goes to the nearest."""
    parts: list[tuple[list[Piece], list[Table]]] = [([], []) for _ in zones]
    for piece in pieces:
        parts[_nearest(piece.box, zones)][0].append(piece)
    for table in tables:
        parts[_nearest(table.box, zones)][1].append(table)
    return [part for part in parts if any(part)]


def _nearest(box: Box, zones: Sequence[Zone]) -> int:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2

    def distance(index: int) -> tuple[float, float]:
        left, top, right, bottom = zones[index].box
        return max(left - x, 0, x - right) + max(top - y, 0, y - bottom), (right - left) * (bottom - top)

    return min(range(len(zones)), key=distance)
