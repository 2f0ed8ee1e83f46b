"""Text in drawn boxes that stand side by side. Each box is read by itself, whatever order the file has."""

from dataclasses import replace
from itertools import chain

from ...contract.page.blocks import Box
from ...text.markers import is_value
from ..page.geometry import holds_centre
from ..page.pieces import Piece, baselines
from .tables.ruling import Ruling

_MAX_BOXES = 40
"""More make a diagram or a sheet of labels."""
_MIN_WIDTH_POINTS, _TOUCH_POINTS, _MIN_SIDE_SHARE = 100, 3, 0.9
_SIDES_OF_TWO_BOXES, _COLUMN_LINE_CHARACTERS = 4, 20


def by_box(pieces: list[Piece], rules: list[Box]) -> dict[Box, list[Piece]]:
    """The pieces of each box that has another beside it."""
    if sum(x1 - x0 < y1 - y0 for x0, y0, x1, y1 in rules) < _SIDES_OF_TWO_BOXES:
        return {}
    boxes = _boxes(Ruling.of(rules))
    if not 1 < len(boxes) <= _MAX_BOXES:
        return {}
    held: dict[Box, list[Piece]] = {box: [] for box in sorted(boxes, key=lambda box: box[2] - box[0])}
    for piece in pieces:
        if box := next((box for box in held if holds_centre(box, piece.box)), None):
            held[box].append(piece)
    rows = {box: baselines(own) for box, own in held.items() if own}
    beside = [(a, b) for a in rows for b in rows if a[2] <= b[0] and a[1] < b[3] and b[1] < a[3]]
    apart = {box for pair in beside for box in pair}
    apart -= {box for a, b in beside if _are_labels_and_values(rows[a], rows[b]) for box in (a, b)}
    return {box: held[box] for box in rows if box in apart}


def from_the_top(pieces: list[Piece]) -> list[Piece]:
    """A box's pieces, numbered as if the file had them line by line. Columns of text keep the file's order."""
    rows, first = baselines(pieces), min(piece.order for piece in pieces)
    if any(sum(len(piece.text) >= _COLUMN_LINE_CHARACTERS for piece in row) > 1 for row in rows):
        return pieces
    return [replace(piece, order=order) for order, piece in enumerate(chain(*rows), first)]


def _boxes(ruling: Ruling) -> list[Box]:
    """The shapes with a rule down each side and none down their inside."""

    def is_walled(x: float, top: float, bottom: float) -> bool:
        posts = ruling.within((x, top, x, bottom)).down
        return sum(min(post.end, bottom) - max(post.start, top) for post in posts) > _MIN_SIDE_SHARE * (bottom - top)

    open_inside = (shape.box for shape in ruling.figures() if not shape.divided)
    return [
        (x0, y0, x1, y1)
        for x0, y0, x1, y1 in open_inside
        if x1 - x0 > _MIN_WIDTH_POINTS and y1 - y0 > _TOUCH_POINTS and is_walled(x0, y0, y1) and is_walled(x1, y0, y1)
    ]


def _are_labels_and_values(left: list[list[Piece]], right: list[list[Piece]]) -> bool:
    """Whether the two boxes' lines pair off, so that they must be read across."""
    if len(left) != len(right) or not all(a[0].level_with(b[0]) for a, b in zip(left, right, strict=True)):
        return False
    tied = sum(
        is_value(b[0].text) or (a[-1].text[-1] == ":" and b[-1].text[-1] != ":")
        for a, b in zip(left, right, strict=True)
    )
    has_own_values = any(character.isdigit() for row in left for piece in row for character in piece.text)
    return 2 * tied > len(left) or not (has_own_values or left[0][0].bold == right[0][0].bold != left[-1][0].bold)
