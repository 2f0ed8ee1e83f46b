"""Where a scan's table was torn: a faded rule or a misjudged size of type ends a table that its rows go on with."""

from collections import defaultdict
from collections.abc import Sequence

from ....contract.page.blocks import Box, Cell
from ....text.markers import is_value
from ...page.geometry import union
from ...page.pieces import Piece
from .unclaimed_text import Lines

_MIN_COLUMNS, _MIN_ROWS_BESIDE = 3, 3
_ALIGNED_EMS, _MAX_GAP_EMS, _WRAP_GAP_EMS, _TITLE_RATIO = 0.35, 1.9, 0.6, 1.15


def whole_area(box: Box, cells: Sequence[Cell], rows: Lines) -> Box:
    """The table's box, grown over the figures beside it and the rows that keep to its columns above and below."""
    columns = _boxes_by_column(cells)
    own = [row for row in rows if box[1] < row[0].middle < box[3]]
    beside = _figures_beside(box, own)
    if len(columns) < _MIN_COLUMNS or not own:
        return union([box, *beside])
    above = [row for row in reversed(rows) if row[0].middle <= box[1]]
    below = [row for row in rows if row[0].middle >= box[3]]
    extents = [*filter(None, columns)]
    taken = _going_on(own[-1], below, extents, with_head=False)
    taken += _going_on(own[0], above, extents, with_head=True) if _has_figures(own[0]) else []
    return union([box, *beside, *(piece.box for row in taken for piece in row)])


def _boxes_by_column(cells: Sequence[Cell]) -> list[list[Box]]:
    columns: dict[int, list[Box]] = defaultdict(list)
    for cell in cells:
        columns[cell.column] += [cell.box] if cell.box and cell.columns == 1 else []
    return [*columns.values()]


def _has_figures(row: list[Piece]) -> bool:
    return any(is_value(piece.text) for piece in row[1:])


def _figures_beside(box: Box, rows: Lines) -> list[Box]:
    """Those to the right of the table, if they are level with its rows and have no labels of their own."""
    outside = [own for row in rows if (own := [piece for piece in row if piece.x0 > box[2]]) and row[0].x0 < box[2]]
    bare = [own for own in outside if all(is_value(piece.text) for piece in own)]
    return [p.box for own in outside for p in own] if len(bare) >= max(_MIN_ROWS_BESIDE, len(outside) - 1) else []


def _going_on(last: list[Piece], rows: Lines, columns: list[list[Box]], *, with_head: bool) -> Lines:
    """The rows, up to the last that fills most columns, and the lines that finish its entry."""
    taken: Lines = []
    sure = 0
    for row in rows:
        size = last[0].size
        gap = max(row[0].y0 - last[0].y1, last[0].y0 - row[0].y1) / size
        if gap > _MAX_GAP_EMS or row[0].size > _TITLE_RATIO * size:
            break
        figures = _has_figures(row)
        if not figures and len(row) >= _MIN_COLUMNS:
            return [*taken, row] if with_head and 2 * len(row) > len(columns) else taken[:sure]
        if not _keeps_to(row, columns):
            break
        taken.append(last := row)
        finishes = sure == len(taken) - 1 and gap < _WRAP_GAP_EMS and not row[0].bold and not with_head
        fills = len(row) >= max(_MIN_COLUMNS, len(columns) / 2)
        if (figures and fills) or (finishes and (sure or figures)):
            sure = len(taken)
    return taken[:sure]


def _keeps_to(row: list[Piece], columns: list[list[Box]]) -> bool:
    return all(any(_is_aligned(piece, cell) for column in columns for cell in column) for piece in row)


def _is_aligned(piece: Piece, cell: Box) -> bool:
    left, right = piece.x0 - cell[0], piece.x1 - cell[2]
    return min(abs(left), abs(right), abs(left + right) / 2) < _ALIGNED_EMS * piece.size
