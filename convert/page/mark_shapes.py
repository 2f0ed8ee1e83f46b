"""Whether a small picture shows a tick, a cross or a tick box. It serves glyphs and drawn paths alike."""

from enum import Enum, auto

import cv2
import numpy as np
from numpy.typing import NDArray

_INK_CONTRAST = 35
"""Grey levels by which ink differs from the paper around it."""
_FAINT_CONTRAST = 15
"""The tick of a box that is greyed out differs from the box by this much."""
_MIN_PIXELS = 5
_SQUARE_SHARE, _ROUND_OVERLAP = 0.9, 0.9
"""Of its bounds, a square covers this much even with round corners. A circle overlaps a true one by this much."""
_MAX_FRAME_ASPECT, _MAX_STROKES_ASPECT = 1.3, 2.0
_FRAME_SHARE = 0.17
"""How much of a box's side, at each edge, may be its frame."""
_LIGHT_GREY = 200
_BLOCK_SHARE = 0.7
_DIAGONAL_SHARE, _ON_DIAGONAL = 0.2, 0.85
_CORNER_SHARE, _NOTCH_SHARE, _MAX_STROKES_INK = 0.3, 0.12, 0.68
_TICK_ELBOW = (0.1, 0.52)
"""Where a tick's lowest point may lie, as shares of its width."""
_MIN_SHORT_ARM, _MIN_ARM_DIFFERENCE, _MAX_WAVER = 0.12, 0.17, 0.06
"""All three are shares of a tick's height."""
_ONE_STROKE_SHARE = 0.85
_MOST_STROKES, _MOST_GAPS = 2, 8

UNREAD_BOX = "\ufdd0"
"""Stands in a line for a `MARKED_BOX`. It is one of the codes that Unicode keeps for a program's own use."""


class Mark(Enum):
    TICK = auto()
    CROSS = auto()
    EMPTY_BOX = auto()
    TICKED_BOX = auto()
    CROSSED_BOX = auto()
    SLASHED_BOX = auto()
    MARKED_BOX = auto()
    """It holds something that is none of the others, and no pattern."""
    FILLED_BOX = auto()
    RING = auto()
    DOTTED_RING = auto()
    DISC = auto()


def mark_in(grey: NDArray[np.uint8], paper: int) -> Mark | None:
    """What the picture shows, on paper of this grey. None for anything but a `Mark`."""
    ink = np.abs(grey.astype(int) - paper) > _INK_CONTRAST
    left, top, width, height = cv2.boundingRect(ink.astype(np.uint8))
    if min(width, height) < _MIN_PIXELS:
        return None
    bounds = np.s_[top : top + height, left : left + width]
    ink, grey = ink[bounds], grey[bounds]
    if max(width, height) > _MAX_FRAME_ASPECT * min(width, height):
        return _strokes(ink)
    solid = np.zeros(ink.shape, np.uint8)
    cv2.drawContours(solid, cv2.findContours(ink.astype(np.uint8), cv2.RETR_EXTERNAL, 1)[0], -1, 1, cv2.FILLED)
    x, y = _places(ink)
    radius = np.hypot(x - 0.5, y - 0.5)
    if solid.mean() > _SQUARE_SHARE:
        return _in_frame(grey, np.maximum(abs(x - 0.5), abs(y - 0.5)), paper, square=True)
    if (solid & (radius < 0.5)).sum() > _ROUND_OVERLAP * (solid | (radius < 0.5)).sum():
        return _in_frame(grey, radius, paper, square=False)
    return _strokes(ink)


def _places(picture: NDArray[np.bool_]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each pixel's place across and down the picture, from 0 to 1."""
    rows, columns = np.indices(picture.shape)
    return (columns + 0.5) / picture.shape[1], (rows + 0.5) / picture.shape[0]


def _in_frame(grey: NDArray[np.uint8], distance: NDArray[np.float64], paper: int, *, square: bool) -> Mark | None:
    """What a square or a circle holds. `distance` is each pixel's from the middle, and 0.5 at the frame."""
    within = distance < 0.5 - _FRAME_SHARE
    darkest, lightest = int(grey[within].min()), int(grey[within].max())
    if lightest - darkest > _FAINT_CONTRAST and (mark := _sign_in(grey < (darkest + lightest) / 2, within, square)):
        return mark
    if lightest - darkest > _INK_CONTRAST:
        return _other_sign(grey < (darkest + lightest) / 2, within) if square else None
    framed = np.abs(grey[distance < 0.5 - 1 / len(grey)].astype(int) - lightest).max() > _INK_CONTRAST
    if abs(lightest - paper) < _INK_CONTRAST or (darkest > _LIGHT_GREY and framed):
        return Mark.EMPTY_BOX if square else Mark.RING
    return Mark.FILLED_BOX if square else Mark.DISC


def _sign_in(dark: NDArray[np.bool_], within: NDArray[np.bool_], square: bool) -> Mark | None:
    """The sign may be dark on light, or light on a filled shape."""
    for sign in (dark & within, ~dark & within):
        left, top, width, height = cv2.boundingRect(sign.astype(np.uint8))
        drawn = sign[top : top + height, left : left + width]
        if strokes := _strokes(drawn):
            return {Mark.TICK: Mark.TICKED_BOX, Mark.CROSS: Mark.CROSSED_BOX}[strokes] if square else strokes
        even = max(width, height) < _MAX_FRAME_ASPECT * min(width, height)
        if even and drawn.mean() > _BLOCK_SHARE and drawn[height // 2, width // 2] and sign.sum() < within.sum():
            return Mark.CROSSED_BOX if square else Mark.DOTTED_RING
    return None


def _other_sign(dark: NDArray[np.bool_], within: NDArray[np.bool_]) -> Mark | None:
    """None for hatching or dots, which cut a legend's key into many parts."""
    inks, papers = (cv2.connectedComponents((each & within).astype(np.uint8))[0] - 1 for each in (dark, ~dark))
    if inks > _MOST_STROKES or papers > _MOST_GAPS:
        return None
    x, y = (each[dark & within] for each in _places(dark))
    on_diagonal = max((abs(x - y) < _DIAGONAL_SHARE).mean(), (abs(x + y - 1) < _DIAGONAL_SHARE).mean())
    is_slash = inks == 1 and on_diagonal > _ON_DIAGONAL and min(np.ptp(x), np.ptp(y)) > _CORNER_SHARE
    return Mark.SLASHED_BOX if is_slash else Mark.MARKED_BOX


def _strokes(ink: NDArray[np.bool_]) -> Mark | None:
    """A tick or a cross that fills these bounds."""
    short, long = sorted(ink.shape)
    if short < _MIN_PIXELS or long > _MAX_STROKES_ASPECT * short or ink.mean() > _MAX_STROKES_INK:
        return None
    x, y = (each[ink] for each in _places(ink))
    corners = [((abs(x - a) < _CORNER_SHARE) & (abs(y - b) < _CORNER_SHARE)).any() for a in (0, 1) for b in (0, 1)]
    on_diagonals = (np.minimum(abs(x - y), abs(x + y - 1)) < _DIAGONAL_SHARE + ink.mean() / 8).mean()
    middle = ink[len(ink) // 2, ink.shape[1] // 2]
    notches = [np.hypot(x - a, y - b).min() > _NOTCH_SHARE for a, b in ((0.5, 0), (0.5, 1), (0, 0.5), (1, 0.5))]
    if all(corners) and all(notches) and middle and on_diagonals > _ON_DIAGONAL:
        return Mark.CROSS
    return Mark.TICK if _is_tick(ink) else None


def _is_tick(ink: NDArray[np.bool_]) -> bool:
    """One stroke that falls a short way from the left, and then rises further."""
    if not ink.any(axis=0).all() or ((ink[1:] & ~ink[:-1]).sum(axis=0) + ink[0] == 1).mean() < _ONE_STROKE_SHARE:
        return False
    depth = (_places(ink)[1] * ink).sum(axis=0) / ink.sum(axis=0)
    elbow = int(depth.argmax())
    falling, rising = depth[: elbow + 1], depth[elbow:]
    waver = max((np.maximum.accumulate(falling) - falling).max(), (rising - np.minimum.accumulate(rising)).max())
    return bool(
        _TICK_ELBOW[0] < elbow / len(depth) < _TICK_ELBOW[1]
        and depth[elbow] - depth[0] > _MIN_SHORT_ARM
        and depth[0] - depth[-1] > _MIN_ARM_DIFFERENCE
        and waver < _MAX_WAVER
    )
