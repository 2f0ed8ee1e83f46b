"""The ink that a detector of lines passes over or garbles: bullets, lone dashes, and signs at a line's ends."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ...contract.page.blocks import Box
from ..page.pixels import Pixels
from .components import components_of
from .preprocess import WHITE, ink_of
from .spotting import Spot

# `_LETTERS` are lengths in heights of a letter.
_SPECK_SQUARE_LETTERS, _REACH_LETTERS, _PAD_LETTERS = 0.03, 0.5, 0.35
_DASH_LETTERS, _MAX_DASH_HEIGHT_LETTERS, _CLEAR_LETTERS = (0.4, 2.6), 0.4, 1.5
_DASH_ASPECT, _MOST_SIGNS = 2.2, 2000
_BULLET_LETTERS, _BULLET_ASPECT, _ALIKE_SHARE = (0.35, 1.15), 1.25, 0.75
_INDENT_LETTERS = (0.8, 6)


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


def bullets(grey: Pixels, pieces: NDArray[np.int32], letter: float) -> list[Box]:
    """Small discs, rings and squares that open a row of writing. The engines read them as e, 0 or I."""
    short, long = np.sort(pieces[:, 2:] - pieces[:, :2]).T / letter
    even = pieces[(short > _BULLET_LETTERS[0]) & (long < _BULLET_LETTERS[1]) & (long < _BULLET_ASPECT * short)]
    found: list[Box] = []
    for left, top, right, bottom in even[:_MOST_SIGNS].tolist():
        row = pieces[(pieces[:, 1] < bottom) & (top < pieces[:, 3]), ::2]
        after = row[row[:, 0] >= right, 0].min(initial=grey.shape[1] * 2) - right
        before = left - row[row[:, 0] < left, 1].max(initial=-grey.shape[1])
        if _INDENT_LETTERS[0] < after / letter < _INDENT_LETTERS[1] and before > 2 * _CLEAR_LETTERS * letter:
            found += [(left, top, right, bottom)] * _is_a_bullet(grey[top:bottom, left:right])
    return found


def _is_a_bullet(cutting: Pixels) -> bool:
    """Whether it is alike on all sides, and solid or hollow. An x or an asterisk is neither."""
    ink = cv2.resize(cutting, (9, 9), interpolation=cv2.INTER_AREA) < (int(cutting.min()) + 2 * WHITE) / 3
    alike = min((ink == other).mean() for other in (ink[::-1], ink[:, ::-1], ink.T)) > _ALIKE_SHARE
    return bool(alike and ink[[0, 4, 4, 8], [4, 0, 8, 4]].sum() > 2 and (ink[3:6, 3:6].all() or not ink[4, 4]))


def _is_alone(box: Box, pieces: NDArray[np.int32], across: float, down: float) -> bool:
    """Whether no other ink is this near, but for what the box itself holds."""
    near = (
        (pieces[:, 2:] > (box[0] - across, box[1] - down)) & (pieces[:, :2] < (box[2] + across, box[3] + down))
    ).all(1)
    held = ((pieces[:, :2] >= box[:2]) & (pieces[:, 2:] <= box[2:])).all(axis=1)
    return not (near & ~held).any()
