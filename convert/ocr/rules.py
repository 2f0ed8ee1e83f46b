"""Take a picture's ruling lines and dark panels out, since Tesseract skips or misreads what stands in them."""

import cv2
import numpy as np

from ...contract.blocks import Box
from .paper import WHITE, Pixels, ink_of, square

# Lengths are in heights of a letter.
_SHORTEST_RULE = 2.5
_SHORTEST_LONE_RULE = 10
"""Longer than the bar that joins a Devanagari or Arabic word."""
_SMALLEST_GRID = 3
_THICKEST_RULE = 0.45


def lift_panels(grey: Pixels, letter: float) -> list[Box]:
    """Inverts each dark box that holds light writing, in place, and gives the boxes' edges."""
    step = max(1, int(letter / 5))
    ink = np.ascontiguousarray(ink_of(grey[::step, ::step]))
    solid = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, square(letter / step))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, square(1.5 * letter / step))
    edges: list[Box] = []
    for x, y, width, height, area in cv2.connectedComponentsWithStats(solid)[2][1:].tolist():
        box = ink[y : y + height, x : x + width]
        if area < 0.93 * box.size or width * step < 3 * letter or not 0.65 < box.mean() < 0.995:
            continue
        if min(box[1].mean(), box[-2].mean()) < 0.9:
            continue
        left, top, right, bottom = x * step, y * step, (x + width) * step, (y + height) * step
        panel = grey[top:bottom, left:right]
        ground = float(np.median(panel))
        panel[:] = WHITE - cv2.convertScaleAbs(
            np.maximum(panel, int(ground)) - int(ground), alpha=WHITE / (WHITE - ground)
        )
        for rim in (0, -1):
            cv2.rectangle(grey, (left + rim * step, top + rim * step), (right, bottom), (WHITE,), 2 * step)
        edges += [(left, top, right, top), (left, bottom, right, bottom)]
        edges += [(left, top, left, bottom), (right, top, right, bottom)]
    return edges


def lift_rules(grey: Pixels, labels: np.ndarray, blots: np.ndarray, letter: float) -> list[Box]:
    """Erases the blots that are mostly straight thin lines, in place, and gives the lines."""
    _, _, widths, heights, areas = blots.T
    grids = (np.minimum(widths, heights) > _SMALLEST_GRID * letter) & (areas < 0.4 * widths * heights)
    long = np.maximum(widths, heights) > _SHORTEST_LONE_RULE * letter
    bars = (heights > _SHORTEST_RULE * letter) & (heights > 14 * widths)
    rules: list[Box] = []
    for label in np.flatnonzero((grids | long | bars)[1:]) + 1:
        x, y, width, height, area = blots[label].tolist()
        blot = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        across, down = _straight(blot, letter), _straight(np.ascontiguousarray(blot.T), letter).T
        straight = across | down
        if np.count_nonzero(straight & blot) < (0.7 if height > _SMALLEST_GRID * letter else 0.3) * area:
            continue
        grey[y : y + height, x : x + width][cv2.dilate(straight, square(3)) > 0] = WHITE
        for lines in (across, down):
            for left, top, wide, tall, _ in cv2.connectedComponentsWithStats(np.ascontiguousarray(lines))[2][
                1:
            ].tolist():
                if lines is across:
                    rules.append((x + left, y + top + tall / 2, x + left + wide, y + top + tall / 2))
                else:
                    rules.append((x + left + wide / 2, y + top, x + left + wide / 2, y + top + tall))
    return rules


def _straight(blot: Pixels, letter: float) -> Pixels:
    """The thin runs from left to right. A scanned line wanders, so it is thickened before it is followed."""

    def opened(pixels: Pixels, rows: float, columns: float) -> Pixels:
        kernel = np.ones((int(rows) | 1, int(columns) | 1), np.uint8)
        return cv2.morphologyEx(pixels, cv2.MORPH_OPEN, kernel, borderValue=(0,))

    runs = opened(cv2.dilate(blot, np.ones((3, 1), np.uint8)), 1, _SHORTEST_RULE * letter)
    return runs - opened(runs, _THICKEST_RULE * letter + 3, 1)
