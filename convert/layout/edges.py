"""Marks the lines that stand apart at a page's edges. Rendering decides which of them are running headers."""

from itertools import chain

from ...text.markers import is_value
from ..page.geometry import Interval
from ..page.page_text import PageText
from ..page.pieces import Piece, baselines
from .line_numbers import line_numbers

_ZONE_SHARE = 0.16
"""The share of the page's height, at top and bottom, in which a header or footer may stand."""
_SIDE_ZONE_SHARE = 0.09
_MAX_LINES = 3
_NEAREST_PIECES = 16
"""Only this many pieces at the top and the bottom are grouped into rows, which is enough for the outermost."""
_MIN_GAP_EMS = 0.55
_MIN_HEAD_CELLS = 3
_NEAREST_ROWS, _OFF_CENTRE_SHARE, _TABLE_ROW_VALUES = 6, 0.06, 2


def mark_edges(pieces: list[Piece], page_text: PageText) -> None:
    upright = [piece for piece in pieces if piece.line.upright]
    for piece in line_numbers(upright, page_text):
        piece.edge = "side"
    ordered = sorted((piece for piece in upright if not piece.edge), key=lambda piece: piece.y1)
    rows = baselines(
        ordered if len(ordered) < 2 * _NEAREST_PIECES else ordered[:_NEAREST_PIECES] + ordered[-_NEAREST_PIECES:]
    )
    for piece in pieces:
        if not piece.line.upright and _is_in_side_margin(piece, ordered, page_text):
            piece.edge = "side"
    top, bottom = _apart(rows, page_text, from_top=True), _apart(rows[::-1], page_text, from_top=False)
    for piece in bottom or _close_page_number(rows, page_text):
        piece.edge = "bottom"
    for piece in _above_any_head(top, rows):
        piece.edge = "top"


def _close_page_number(rows: list[list[Piece]], page_text: PageText) -> list[Piece]:
    """A page number may follow the text closely, or stand high on paper larger than the page was set for."""
    if len(rows) < 2 or len(rows[-1]) != 1 or not rows[-1][0].text.isdecimal():
        return []
    last, before = rows[-1][0], rows[-2]
    centred = abs(last.centre - page_text.width / 2) < _OFF_CENTRE_SHARE * page_text.width
    low = last.y0 > max(page_text.height / 2, before[0].y1)
    return [last] if centred and low and sum(is_value(p.text) for p in before) < _TABLE_ROW_VALUES else []


def _above_any_head(pieces: list[Piece], rows: list[list[Piece]]) -> list[Piece]:
    for index, row in enumerate(rows[:_MAX_LINES]):
        if _heads_columns(row, rows[index + 1 : _NEAREST_ROWS]):
            return [piece for piece in pieces if piece.y1 < min(cell.y1 for cell in row)]
    return pieces


_MAX_HEAD_GAP_EMS, _ALIGNED_POINTS = 3, 2


def _heads_columns(row: list[Piece], below: list[list[Piece]]) -> bool:
    """Whether the row lines up with the cells just below. It then stays unmarked, for a table to take as its head."""
    if len(row) < _MIN_HEAD_CELLS or not below or below[0][0].y0 - row[0].y1 > _MAX_HEAD_GAP_EMS * row[0].size:
        return False
    cells = [cell for other in below if len(other) >= _MIN_HEAD_CELLS for cell in other]
    aligned = sum(
        any(min(abs(p.x0 - c.x0), abs(p.x1 - c.x1), abs(p.centre - c.centre)) < _ALIGNED_POINTS for c in cells)
        for p in row
    )
    return aligned >= _MIN_HEAD_CELLS and not any(piece.text.isdecimal() for piece in (row[0], row[-1]))


_SIDE_CLEARANCE_POINTS, _MAX_COMPARED_PIECES = 50, 500


def _is_in_side_margin(piece: Piece, upright: list[Piece], page_text: PageText) -> bool:
    if (
        _SIDE_ZONE_SHARE * page_text.width < piece.centre < (1 - _SIDE_ZONE_SHARE) * page_text.width
        or piece.y1 - piece.y0 < piece.width
    ):
        return False
    return not any(
        piece.overlaps(other) and piece.y0 - _SIDE_CLEARANCE_POINTS < other.y1 < piece.y1 + _SIDE_CLEARANCE_POINTS
        for other in upright[:_MAX_COMPARED_PIECES]
    )


_MAX_ROW_PIECES, _FURTHER_ROW_ZONE_SHARE, _MIN_NUMBERED_GAP_EMS = 5, 0.1, 0.3
_RIM_SHARE = 0.045
"""A row this near the edge was stamped on the finished page, whose own header or footer may follow."""


def _apart(rows: list[list[Piece]], page_text: PageText, *, from_top: bool) -> list[Piece]:
    """The rows, counted from the edge, up to the last clear gap within the zone."""
    count, has_own, height = 0, False, page_text.height
    depths = [*(_depths(row, height, from_top=from_top) for row in rows[:_NEAREST_ROWS]), (height, height)]
    for index, row in enumerate(rows[:_MAX_LINES]):
        far, following = depths[index][1], depths[index + 1][0]
        too_far = index and far > _FURTHER_ROW_ZONE_SHARE * height and (has_own or (count and len(row) > 1))
        if far > _ZONE_SHARE * height or len(row) > _MAX_ROW_PIECES or too_far:
            break
        if following - far > _clear_gap(row, outermost=not index):
            count, has_own = index + 1, far > _RIM_SHARE * height
    return [*chain(*rows[:count])]


def _depths(row: list[Piece], height: float, *, from_top: bool) -> Interval:
    """How far from the edge the row starts and ends."""
    top, bottom = min(piece.y0 for piece in row), max(piece.y1 for piece in row)
    return (top, bottom) if from_top else (height - bottom, height - top)


def _clear_gap(row: list[Piece], *, outermost: bool) -> float:
    numbered = outermost and len(row) > 1 and (row[0].text.isdecimal() or row[-1].text.isdecimal())
    return (_MIN_NUMBERED_GAP_EMS if numbered else _MIN_GAP_EMS) * min(piece.size for piece in row)
