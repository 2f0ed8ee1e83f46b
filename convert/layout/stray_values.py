"""Values that stand beside their labels on the page, and far from them in the file."""

import re
from bisect import bisect_left, bisect_right

from ...text.markers import LONE_MARKER, is_value
from ..page.pieces import Piece, joined

_LABEL = re.compile(r"[^\W\d_a-z][^:]{1,30}:")
_MAX_OFF_LINE_EMS, _MAX_GAP_EMS, _MAX_LEVEL_PIECES = 0.8, 10, 40


def with_their_labels(pieces: list[Piece]) -> list[Piece]:
    """The pieces, with a label joined to a figure that alone stands to its right, though up to half a line off."""
    labels = [at for at, piece in enumerate(pieces) if _is_label(piece.text)]
    if not labels:
        return pieces
    by_height = sorted(pieces, key=lambda piece: piece.middle)
    heights = [piece.middle for piece in by_height]
    values: dict[Piece, Piece] = {}
    taken: set[Piece] = set()
    for at in labels:
        label, reach = pieces[at], _MAX_OFF_LINE_EMS * pieces[at].size
        first, end = bisect_left(heights, label.middle - reach), bisect_right(heights, label.middle + reach)
        right = [piece for piece in by_height[first : min(end, first + _MAX_LEVEL_PIECES)] if piece.x0 >= label.x1]
        if len(right) != 1 or (value := right[0]) in taken or value in pieces[at + 1 : at + 2]:
            continue
        if _is_its_figure(label, value):
            values[label] = value
            taken.add(value)
    return [joined([piece, values[piece]]) if piece in values else piece for piece in pieces if piece not in taken]


def _is_label(text: str) -> bool:
    return text[-1] == ":" and _LABEL.fullmatch(text) is not None


def _is_its_figure(label: Piece, value: Piece) -> bool:
    is_figure = is_value(value.text) and not LONE_MARKER.fullmatch(value.text)
    return is_figure and value.edge == label.edge and label.gap_to(value) < _MAX_GAP_EMS * label.size
