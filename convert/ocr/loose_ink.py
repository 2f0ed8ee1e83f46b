"""The ink that a detector of lines passes over or garbles: tick boxes, lone dashes, and signs at a line's ends."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ...contract.page.blocks import Box
from ..page.mark_shapes import Mark, mark_in
from ..page.pixels import Pixels
from .components import components_of
from .preprocess import WHITE, ink_of
from .spotting import Spot

# `_LETTERS` are lengths in heights of a letter.
_SPECK_SQUARE_LETTERS, _REACH_LETTERS, _PAD_LETTERS = 0.03, 0.5, 0.35
_DASH_LETTERS, _MAX_DASH_HEIGHT_LETTERS, _CLEAR_LETTERS = (0.4, 2.6), 0.4, 1.5
_DASH_ASPECT, _MOST_SIGNS = 2.2, 2000
_BOX_LETTERS, _MAX_BOX_ASPECT, _BOX_GAP_SHARE = (0.8, 3.6), 1.2, 0.22
_SQUARE_SHARE, _LETTER_GAP_SHARE, _SAME_FOOT_SHARE = 0.93, 0.45, 0.09
_KIN_SHARE, _BROKEN_SIDE_INK_SHARE = 0.15, 0.55
_SIDE_INK_SHARE, _BLANK_SHARE, _FRAME_SHARE = 0.8, 0.04, 0.26


def pieces_of(grey: Pixels, letter: float) -> NDArray[np.int32]:
    """The left, top, right and bottom of each component that is more than a speck."""
    left, top, width, height, area = components_of(ink_of(grey))[1][1:].T
    return np.column_stack((left, top, left + width, top + height))[area > _SPECK_SQUARE_LETTERS * letter**2]


def outside(spots: list[Spot], pieces: NDArray[np.int32], shape: tuple[int, ...]) -> NDArray[np.int32]:
    claimed = np.zeros(shape, np.uint8)
    for spot in spots:
        corners = cv2.boxPoints(((spot.x, spot.y), (spot.length, spot.height), spot.degrees))
        cv2.fillConvexPoly(claimed, corners.round().astype(np.int32), (1,))
    x, y = ((pieces[:, :2] + pieces[:, 2:]) // 2).T
    return pieces[claimed[y, x] == 0]


def grown(spot: Spot, loose: NDArray[np.int32], letter: float) -> Spot:
    """The spot, stretched over the loose ink that goes on from either end of its line."""
    if spot.degrees:
        return spot
    level = abs((loose[:, 1] + loose[:, 3]) / 2 - spot.y) < spot.height / 4
    own = loose[level & (loose[:, 3] - loose[:, 1] < spot.height) & (loose[:, 2] - loose[:, 0] < 2 * spot.height)]
    left, right = spot.x - spot.length / 2, spot.x + spot.length / 2
    for start, _, end, _ in own[np.argsort(abs(own[:, 0] - spot.x), kind="stable")].tolist():
        if left - _REACH_LETTERS * letter < end and start < right + _REACH_LETTERS * letter:
            left, right = min(left, start - _PAD_LETTERS * letter), max(right, end + _PAD_LETTERS * letter)
    return replace(spot, x=(left + right) / 2, length=right - left)


def lone_dashes(pieces: NDArray[np.int32], letter: float) -> list[Box]:
    """Level strokes with nothing near them, such as stand in a table for no value."""
    width, height = (pieces[:, 2:] - pieces[:, :2]).T / letter
    flat = (width > _DASH_LETTERS[0]) & (width < _DASH_LETTERS[1]) & (height < _MAX_DASH_HEIGHT_LETTERS)
    dashes = pieces[flat & (width > _DASH_ASPECT * height)][:_MOST_SIGNS].tolist()
    return [box for box in dashes if _is_alone(box, pieces, _CLEAR_LETTERS * letter, letter / 2)]


def tick_boxes(grey: Pixels, pieces: NDArray[np.int32], letter: float) -> list[tuple[Box, str]]:
    """Each square frame that stands apart, with ☐ or ☒."""
    short, long = np.sort(pieces[:, 2:] - pieces[:, :2]).T
    square = (short > _BOX_LETTERS[0] * letter) & (long < _BOX_LETTERS[1] * letter) & (long < _MAX_BOX_ASPECT * short)
    squares = pieces[square][:_MOST_SIGNS].tolist()
    apart = [box for box in squares if _is_alone(box, pieces, _BOX_GAP_SHARE * (box[2] - box[0]), 0)]
    apart = [box for box in apart if not _is_in_a_word(box, pieces)]
    signs = [_in_frame(grey[top:bottom, left:right]) for left, top, right, bottom in apart]
    sides = {box[3] - box[1] for box, sign in zip(apart, signs, strict=True) if sign in ("☐", "☒")}
    found: list[tuple[Box, str]] = []
    for box, sign in zip(apart, signs, strict=True):
        # A solid square is a bullet, and a broken one a letter, unless it has the size of the page's other boxes.
        kin = any(abs(box[3] - box[1] - side) < _KIN_SHARE * side for side in sides)
        if sign is None and kin and _is_alone(box, pieces, _CLEAR_LETTERS * letter / 2, 0):
            sign = _in_frame(grey[box[1] : box[3], box[0] : box[2]], _BROKEN_SIDE_INK_SHARE)
        if sign and (kin or sign != "■"):
            found.append((box, sign.replace("■", "☒")))
    return found


def _is_in_a_word(box: Box, pieces: NDArray[np.int32]) -> bool:
    """Whether a letter stands close beside it on the same baseline. A typewriter's B, D and o are nearly square."""
    side = box[3] - box[1]
    gaps = np.maximum(pieces[:, 0] - box[2], box[0] - pieces[:, 2])
    level = (abs(pieces[:, 3] - box[3]) <= max(_SAME_FOOT_SHARE * side, 1)) & (pieces[:, 3] - pieces[:, 1] > side / 2)
    return bool((level & (gaps >= 0) & (gaps < _LETTER_GAP_SHARE * side)).any())


def _in_frame(cutting: Pixels, side_share: float = _SIDE_INK_SHARE) -> str | None:
    level = (int(cutting.min()) + 2 * WHITE) / 3
    ink, edge = cutting < level, max(2, round(len(cutting) / 8)) + (side_share < _SIDE_INK_SHARE)
    sides: list[Pixels] = [strip.max(axis=0) for strip in (ink[:edge], ink[-edge:], ink.T[:edge], ink.T[-edge:])]
    if min(min(side.mean(), side[len(side) // 3 : -len(side) // 3].mean()) for side in sides) < side_share:
        return None
    # A D has four sides too, and two round corners.
    hull = cv2.convexHull(cv2.findNonZero(ink.view(np.uint8)))
    (_, _), (width, height), _ = cv2.minAreaRect(hull)
    if cv2.contourArea(hull) < _SQUARE_SHARE * width * height:
        return None
    frame = round(_FRAME_SHARE * len(cutting))
    if ink[frame:-frame, frame:-frame].mean() < _BLANK_SHARE:
        return "☐"
    return "■" if mark_in(cutting, WHITE) is Mark.FILLED_BOX else "☒"


def _is_alone(box: Box, pieces: NDArray[np.int32], across: float, down: float) -> bool:
    """Whether no other ink is this near, but for what the box itself holds."""
    near = (
        (pieces[:, 2:] > (box[0] - across, box[1] - down)) & (pieces[:, :2] < (box[2] + across, box[3] + down))
    ).all(1)
    held = ((pieces[:, :2] >= box[:2]) & (pieces[:, 2:] <= box[2:])).all(axis=1)
    return not (near & ~held).any()
