"""A scan's tick boxes, found by their straight sides, so that a cross or a label may touch them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...contract.page.blocks import Box
from ..page.geometry import holds_centre
from ..page.pixels import Pixels
from .components import components_of
from .preprocess import FAINTEST_INK

_SIDE_LETTERS = (0.85, 3.6)
_MAX_ASPECT = 1.25
_MOST_BOXES = 2000
# `_SHARE` is of a box's side or area.
_WHOLE_SIDE_SHARE, _BROKEN_SIDE_SHARE = 0.88, 0.55
_OUTLINE_SHARE = 0.3
_FRAME_SHARE = 0.26
_BLANK_SHARE, _FILLED_SHARE = 0.04, 0.97
_MARK_SPAN_SHARE = 0.3
"""Of the inside, both ways. What is less is a speck."""
_KIN_SHARE = 0.12
_LETTER_GAP_SHARE, _WORD_GAP_SHARE = 0.22, 0.4
_STROKE_SHARE = 0.35


def frames_in(grey: Pixels, letter: float) -> NDArray[np.int32]:
    """The boxes of the components that are left when only level and upright strokes are kept."""
    ink, least = (grey < FAINTEST_INK).view(np.uint8), int(_SIDE_LETTERS[0] * letter) | 1
    sides = [cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) for shape in ((1, least), (least, 1))]
    left, top, width, height, _ = components_of(cv2.max(*sides))[1][1:].T
    return np.column_stack((left, top, left + width, top + height))


def tick_boxes(grey: Pixels, frames: NDArray[np.int32], letter: float) -> list[tuple[Box, str]]:
    """Those of the frames that are tick boxes, each with ☐ or ☒."""
    short, long = np.sort(frames[:, 2:] - frames[:, :2]).T / letter
    squares = frames[(short >= _SIDE_LETTERS[0]) & (long < _SIDE_LETTERS[1]) & (long < _MAX_ASPECT * short)].tolist()
    seen = [(box, *_frame_in(grey[box[1] : box[3], box[0] : box[2]])) for box in squares]
    seen = [each for each in seen if each[1] >= _BROKEN_SIDE_SHARE and _stands_apart(each[0], grey)][:_MOST_BOXES]
    # A solid square is a bullet, and a broken one a letter, unless it is in line with a box of its size.
    sure = [box for box, whole, marked in seen if whole >= _WHOLE_SIDE_SHARE and marked < _FILLED_SHARE]
    found: list[tuple[Box, str]] = []
    for box, whole, marked in sorted(seen, key=lambda each: -each[1]):
        known = any(_are_kin(box, other) for other in sure)
        new = not any(holds_centre(other, box) for other, _ in found)
        if known and new and (whole >= _WHOLE_SIDE_SHARE or _stands_apart(box, grey, _WORD_GAP_SHARE)):
            found.append((box, "☐" if marked < _BLANK_SHARE else "☒"))
    return found


def _are_kin(box: Box, other: Box) -> bool:
    slack = _KIN_SHARE * (other[3] - other[1])
    in_line = min(abs(box[0] - other[0]), abs(box[1] - other[1])) <= 2 * slack
    return in_line and abs(box[3] - box[1] - other[3] + other[1]) <= slack


def _frame_in(cutting: Pixels) -> tuple[float, float]:
    """How much of its weakest side is straight, which for a D or an O is little. And how much of it is marked."""
    ink, edge = cutting < (int(cutting.min()) + 2 * int(cutting.max())) / 3, max(3, len(cutting) // 5)
    sides: list[Pixels] = [side[:edge] for side in (ink, ink[::-1], ink.T, ink.T[::-1])]
    depth = max(2, round(len(cutting) / 9))
    drawn = [side[int(np.argmax(side.mean(axis=1) > _OUTLINE_SHARE)) :][:depth].max(axis=0) for side in sides]
    frame = round(_FRAME_SHARE * len(cutting))
    whole = min(min(side.mean(), side[len(side) // 3 : -len(side) // 3].mean()) for side in drawn)
    inside = ink[frame:-frame, frame:-frame]
    return whole, inside.mean() * (min(inside.any(axis=0).mean(), inside.any(axis=1).mean()) > _MARK_SPAN_SHARE)


def _stands_apart(box: Box, grey: Pixels, gap_share: float = _LETTER_GAP_SHARE) -> bool:
    """Whether there is paper on both sides, but for the end of a stroke. A heavy letter is square within its word."""
    left, top, right, bottom = map(int, box)
    gap = round(gap_share * (bottom - top)) + 2
    beside = grey[top:bottom, max(left - gap, 0) : max(left - 1, 0)], grey[top:bottom, right + 1 : right + gap]
    return all((each < FAINTEST_INK).any(axis=1).mean() < _STROKE_SHARE for each in beside)
