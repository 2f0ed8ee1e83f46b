"""Sets a fraction such as ¾ out again as 3/4. Both engines may read the small figures round its slash as 34."""

import cv2
import numpy as np

from ..page.pixels import Pixels
from .preprocess import WHITE

# `_SHARE` is of the height of the fraction, which its slash spans.
_SLANT_SHARES = np.arange(0.35, 1.05, 0.05)
_SLASH_INK_SHARE, _SLASH_WIDTH_SHARE, _CLEAR_SHARE, _OVERHANG_SHARE = 0.95, 0.075, 0.1, 0.2
_TOUCHING_SHARE, _LONE_STROKE_SHARE = 0.2, 0.35
_FIGURE_SHARES, _OWN_HALF_SHARE, _MIN_PIXELS = (0.3, 0.66), 0.7, 14


def set_out(cutting: Pixels) -> Pixels | None:
    """The word with its fraction in figures of full size, or None if it has no fraction."""
    ink = cv2.threshold(cutting, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    for label in (np.argsort(-stats[1:, 3], kind="stable")[:2] + 1).tolist():
        _, top, _, height, _ = stats[label].tolist()
        slash = _slash(labels[top : top + height] == label) if height >= _MIN_PIXELS else None
        parts = _parts(ink[top : top + height], *slash) if slash else None
        # The stroke of a letter has its letter on both sides. A slash touches one of its figures at most.
        if slash and parts and min((labels[top : top + height][a] == label).mean() for a in parts) < _TOUCHING_SHARE:
            return _in_a_line(cutting[top : top + height], slash, *parts)
    return None


def _slash(own: Pixels) -> tuple[float, float] | None:
    """Where the straight stroke that rises through the whole of a component starts and ends."""
    height, width = own.shape
    rows, feet = np.arange(1, height - 1), np.flatnonzero(own[-3:].any(axis=0))
    heads = feet[:, None] + _SLANT_SHARES * height
    columns = heads[..., None] + (feet[:, None, None] - heads[..., None]) * rows / (height - 1)
    inked = own[rows, columns.round().astype(int).clip(max=width - 1)].mean(axis=2)
    foot, slant = np.nonzero(inked >= max(inked.max(), _SLASH_INK_SHARE))
    return (float(feet[foot].mean()), float(heads[foot, slant].mean())) if len(foot) else None


def _parts(ink: Pixels, foot: float, head: float) -> tuple[Pixels, Pixels] | None:
    """Masks of the figures above and below the slash."""
    height = len(ink)
    y, x = np.indices(ink.shape)
    across = x - (head + (foot - head) * y / (height - 1))
    near = abs(abs(across) - _CLEAR_SHARE * height) < 1
    if (ink & near).any(axis=1).mean() > 1 - _LONE_STROKE_SHARE:
        return None
    parts = []
    for side in (-1, 1):
        own = np.where(side * across > _SLASH_WIDTH_SHARE * height + 1, ink, np.uint8(0))
        labels: Pixels
        _, labels, stats, middles = cv2.connectedComponentsWithStats(own)
        beside = (middles[:, 0] > foot - _OVERHANG_SHARE * height) & (middles[:, 0] < head + _OVERHANG_SHARE * height)
        beside[0] = False
        part = (beside & (stats[:, 4] > height / 4))[labels]
        _, top, _, tall = cv2.boundingRect(part.view(np.uint8))
        reach = top + tall if side < 0 else height - top
        if not _FIGURE_SHARES[0] < tall / height < _FIGURE_SHARES[1] or reach > _OWN_HALF_SHARE * height:
            return None
        parts.append(part)
    return parts[0], parts[1]


def _in_a_line(grey: Pixels, slash: tuple[float, float], above: Pixels, below: Pixels) -> Pixels:
    height = len(grey)
    figures = []
    for part in (above, below):
        x, y, width, tall = cv2.boundingRect(part.view(np.uint8))
        own = np.where(part, grey, np.uint8(WHITE))[y : y + tall, x : x + width]
        figures.append(
            cv2.resize(own, (max(round(width * height / tall * 0.85), 2), height), interpolation=cv2.INTER_CUBIC)
        )
    stroke = np.full((height, round(0.85 * height)), WHITE, np.uint8)
    cv2.line(
        stroke, (height // 4, height - 1), (stroke.shape[1] - height // 4, 0), (0,), max(height // 10, 1), cv2.LINE_AA
    )
    start = min(int(slash[0]), int(np.flatnonzero(above.any(axis=0))[0])) - 2
    end = max(int(slash[1]), int(np.flatnonzero(below.any(axis=0))[-1])) + 3
    space = np.full((height, height * 3 // 4), WHITE, np.uint8)
    line = np.hstack((grey[:, : max(start, 0)], space, figures[0], stroke, figures[1], grey[:, end:], space))
    return np.pad(line, ((height // 4, height // 4), (0, 0)), constant_values=WHITE)
