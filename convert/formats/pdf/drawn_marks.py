"""Tick boxes, ticks and crosses that a page draws as paths, put among its lines as characters."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pymupdf
from numpy.typing import NDArray

from ....contract.page.blocks import Box
from ...ocr import preprocess
from ...page.geometry import Turn, holds_centre, is_in_any
from ...page.mark_shapes import UNREAD_BOX, Mark, mark_in
from ...page.page_text import Line
from .drawings import Vector
from .insertions import Insertion, height_of, inserted, tokens_within
from .path_clusters import MAX_SIDE_POINTS, MIN_SIDE_POINTS, bounds_of, mark_of, may_hold_marks, path_clusters, sides_of
from .raster import Raster
from .ruled_boxes import WRITTEN_IN, ruled_boxes

_MIN_BOX_POINTS, _MIN_BOX_EMS, _MAX_MARK_EMS = 5.5, 0.6, 2.6
"""A smaller square or ring is a bullet."""
_PAD_POINTS, _WALL_POINTS = 0.7, 0.8
_LABEL_GAP_EMS, _LEVEL_EMS, _HEAD_REACH_EMS = 2.5, 0.6, 1
_PLACED_SHARE = 0.7
"""Of the marks of one kind and size, this share must have a label. A chart's markers have one only by chance."""
_SAME_SIDE_POINTS = 1.5
_MAX_INK_LIGHTNESS = 0.35
_LIKE_KEYS = (Mark.FILLED_BOX, Mark.SLASHED_BOX, Mark.MARKED_BOX)
"""These are tick boxes where there is an empty one of their size. Elsewhere they may be keys or bullets."""
_RULED_ZOOM, _RULED_INSET_POINTS, _BLANK_GREYS = 4, 1.6, 40
_CHARACTERS = {
    **{Mark.TICK: "✓", Mark.CROSS: "✗", Mark.EMPTY_BOX: "☐", Mark.RING: "☐", Mark.TICKED_BOX: "☒"},
    **{Mark.CROSSED_BOX: "☒", Mark.FILLED_BOX: "☒", Mark.DOTTED_RING: "☒", Mark.DISC: "☒"},
    **{Mark.SLASHED_BOX: "☒", Mark.MARKED_BOX: UNREAD_BOX},
}


@dataclass(frozen=True, slots=True)
class _DrawnMark:
    box: Box
    mark: Mark
    row: list[Line]
    """The lines that are level with it, from the left."""

    @property
    def side(self) -> float:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1])


def with_drawn_marks(
    page: pymupdf.Page, lines: list[Line], rules: list[Box], vectors: list[Vector], turn: Turn, *, overlaid: bool
) -> tuple[list[Line], list[Box]]:
    """The lines with ☐, ☒, ✓, ✗ or `UNREAD_BOX` for each mark, and the rules without the marks' frames.

    On a page that is `overlaid` by a watermark or a stamp, a mark in which nothing is typed is seen without any text.
    """
    upright = sorted((line for line in lines if line.upright), key=lambda line: line.middle)
    back = Turn((page.rotation - turn.degrees) % 360, *turn.size)
    marks = _find(page, upright, turn, back, overlaid) if upright and may_hold_marks(vectors) else []
    boxed = [each.box for each in marks if each.mark not in (Mark.TICK, Mark.CROSS)]
    if len(boxes := [box for box in ruled_boxes(rules, upright) if not any(holds_centre(box, e) for e in boxed)]) > 1:
        ruled = _of_a_form([*_read_ruled(page, boxes, upright, back)])
        marks = [*(each for each in marks if not is_in_any(each.box, (own.box for own in ruled))), *ruled]
    return inserted(lines, rules, [Insertion(_CHARACTERS[each.mark], each.box, each.row) for each in marks])


def _read_ruled(page: pymupdf.Page, boxes: list[Box], lines: list[Line], back: Turn) -> Iterator[_DrawnMark]:
    """Each is looked at without the page's text, and within its sides."""
    raster, middles = Raster(page, [(0, 0, page.rect.width, page.rect.height)]), [line.middle for line in lines]
    for box in boxes:
        row, inset = _row_of(box, lines, middles), np.array([1, 1, -1, -1]) * _RULED_INSET_POINTS
        grey = preprocess.turned(raster.draw(back(tuple((box + inset).tolist())), _RULED_ZOOM), -back.degrees % 360)
        if _typed_in(tuple((box + inset / 2).tolist()), row):
            yield _DrawnMark(box, Mark.CROSSED_BOX, row)
        elif np.ptp(grey) > _BLANK_GREYS:
            ticked = mark_in(grey, int(grey.max())) in (Mark.TICK, Mark.CROSS)
            yield _DrawnMark(box, Mark.CROSSED_BOX if ticked else Mark.MARKED_BOX, row)
        else:
            yield _DrawnMark(
                box, Mark.EMPTY_BOX if grey.min() > preprocess.WHITE - _BLANK_GREYS else Mark.FILLED_BOX, row
            )


def _of_a_form(seen: list[_DrawnMark]) -> list[_DrawnMark]:
    """Those of a size at which several are plainly empty or ticked. A legend's keys are shaded; an icon is alone."""
    kept = []
    for each in seen:
        kin = [other.mark for other in seen if abs(other.side - each.side) < _SAME_SIDE_POINTS]
        plain = kin.count(Mark.EMPTY_BOX) + kin.count(Mark.CROSSED_BOX)
        kept += [each] * (plain > 1 and plain >= _PLACED_SHARE * len(kin))
    return kept


def _find(page: pymupdf.Page, upright: list[Line], turn: Turn, back: Turn, overlaid: bool) -> list[_DrawnMark]:
    """The marks that stand beside a label, or in a row and under a head."""
    paths = [path for path in page.get_cdrawings() or () if path.get("items")]
    middles = [line.middle for line in upright]
    clusters = path_clusters(paths, turn)
    rows = [_row_of(cluster.box, upright, middles) for cluster in clusters]
    if not any(rows):
        return []
    raster = Raster(page)
    bare = Raster(page, [(0, 0, page.rect.width, page.rect.height)]) if overlaid else raster
    marks = (
        (mark_of(cluster, raster if _typed_in(cluster.box, row) else bare, back), row)
        for cluster, row in zip(clusters, rows, strict=True)
    )
    seen = [_DrawnMark(*found, row) for found, row in marks if found]
    return _meant(seen, upright, paths, turn)


def _row_of(box: Box, lines: list[Line], middles: list[float]) -> list[Line]:
    middle = (box[1] + box[3]) / 2
    near = lines[bisect_left(middles, box[1] - MAX_SIDE_POINTS) : bisect_right(middles, box[3] + MAX_SIDE_POINTS)]
    level = [line for line in near if abs(line.middle - middle) < _LEVEL_EMS * max(height_of(line), box[3] - box[1])]
    # In a tall cell a mark stands between the lines of its row's label.
    row = level or [line for line in near if abs(line.middle - middle) < 2 * height_of(line)]
    return sorted(row, key=lambda line: line.box[0])


def _meant(seen: list[_DrawnMark], lines: list[Line], paths: list[Vector], turn: Turn) -> list[_DrawnMark]:
    """The marks that answer something: not bullets, a chart's markers, or the keys of its legend."""
    boxes = np.array([line.box for line in lines])
    drawn = np.array([turn(path["rect"]) for path in paths])
    placed = [each for each in seen if _has_label(each, boxes) and not _is_walled(each, drawn)]
    keys = {each.box for each in seen if each.mark in _LIKE_KEYS and _is_key(each, paths, turn)}
    answers = _inked_in(placed, keys, paths, turn)
    meant = []
    for each in placed:
        kin, fellows = (
            [other.mark for other in own if abs(other.side - each.side) < _SAME_SIDE_POINTS] for own in (seen, placed)
        )
        if fellows.count(each.mark) < _PLACED_SHARE * kin.count(each.mark):
            continue
        # A legend has one white key at most, for one or more of the others.
        is_form = fellows.count(Mark.EMPTY_BOX) > len(keys) or Mark.TICKED_BOX in fellows or Mark.CROSSED_BOX in fellows
        if each.mark in (Mark.RING, Mark.DISC):
            # Rings alone are bullets, or a question that nobody answered.
            wanted = each.mark is Mark.RING and Mark.DOTTED_RING in fellows
        elif each.mark in _LIKE_KEYS:
            wanted = (is_form or each.box not in keys) if Mark.EMPTY_BOX in fellows else each.box in answers
        else:
            wanted = each.mark is not Mark.EMPTY_BOX or is_form or _nearest(each, seen).box not in keys
        meant += [each] * wanted
    return meant


def _inked_in(marks: list[_DrawnMark], keys: set[Box], paths: list[Vector], turn: Turn) -> set[Box]:
    """The filled boxes, if each has a frame and all have one dark ink. A bullet has no frame, and keys differ."""
    filled = {each.box for each in marks if each.mark is Mark.FILLED_BOX and not keys}
    inks = {_ink_in_frame(box, paths, turn) for box in filled}
    return filled if len(inks) == 1 and max(inks.pop()) < _MAX_INK_LIGHTNESS else set()


def _ink_in_frame(box: Box, paths: list[Vector], turn: Turn) -> tuple[float, ...]:
    """White where there is no frame."""
    small = (path for path in paths if max(sides_of(path["rect"])) <= MAX_SIDE_POINTS)
    own = [path for path in small if holds_centre(box, turn(path["rect"]))]
    fills = [tuple(path["fill"]) for path in own if path.get("fill")]
    return fills[-1] if fills and any("s" in path["type"] for path in own) else (1,)


def _is_walled(mark: _DrawnMark, paths: NDArray[np.float64]) -> bool:
    """Whether a box shares a side with a taller shape, as a chart's shortest bar or a table's smallest cell does."""
    _, top, _, bottom = mark.box
    tall = paths[:, 3] - paths[:, 1] > max(MAX_SIDE_POINTS, bottom - top)
    walls = paths[tall & (paths[:, 1] < bottom + _PAD_POINTS) & (paths[:, 3] > top - _PAD_POINTS)][:, ::2]
    shared = (np.abs(walls[..., None] - mark.box[::2]) < _WALL_POINTS).any()
    return bool(shared) and mark.mark not in (Mark.TICK, Mark.CROSS)


def _nearest(mark: _DrawnMark, marks: list[_DrawnMark]) -> _DrawnMark:
    others = (each for each in marks if each is not mark)
    return min(others, key=lambda each: math.dist(each.box, mark.box), default=mark)


def _has_label(mark: _DrawnMark, lines: NDArray[np.float64]) -> bool:
    left, top, right, _ = mark.box
    words = [line for line in mark.row if any(map(str.isalnum, line.text))]
    if not words or mark.side > _MAX_MARK_EMS * (size := height_of(words[0])):
        return False
    if mark.mark not in (Mark.TICK, Mark.CROSS) and mark.side < max(_MIN_BOX_POINTS, _MIN_BOX_EMS * size):
        return False
    if not WRITTEN_IN.issuperset(_typed_in(mark.box, mark.row)):
        return False
    if any(max(line.box[0] - right, left - line.box[2]) < _LABEL_GAP_EMS * size for line in words):
        return True
    reach = _HEAD_REACH_EMS * size
    headed = ((lines[:, 3] < top) & (lines[:, 0] < right + reach) & (lines[:, 2] > left - reach)).any()
    # A row that is named by a bare number may be level with a chart's axis.
    named = any(letter.isalpha() for line in words for letter in line.text)
    return named and (bool(headed) or mark.mark not in (Mark.TICK, Mark.CROSS))


def _typed_in(box: Box, row: list[Line]) -> list[str]:
    """The words in the box, other than the bullet that a small box is itself taken for."""
    inside = (token for line in row if _overlaps(line, box) for token in tokens_within(line, box))
    return [token.text for token in inside if token.text != "•" or token.x0 > box[0] + _PAD_POINTS]


def _is_key(mark: _DrawnMark, paths: list[Vector], turn: Turn) -> bool:
    """Whether a square may be a legend's key: a larger shape has its fill, or it is filled with no plain colour."""
    fills = [(turn(bounds_of(path)), path["fill"]) for path in paths if path.get("fill")]
    own = [fill for box, fill in fills if holds_centre(mark.box, box) and max(sides_of(box)) <= MAX_SIDE_POINTS]
    if not own or min(own[-1]) == 1:
        return mark.mark is Mark.FILLED_BOX
    shapes = (sides_of(bounds) for bounds, fill in fills if fill == own[-1])
    return any(min(sides) > MIN_SIDE_POINTS and max(sides) > MAX_SIDE_POINTS for sides in shapes)


def _overlaps(line: Line, box: Box) -> bool:
    return line.box[0] < box[2] and box[0] < line.box[2] and box[1] < line.middle < box[3]
