"""Take out a picture's rules, dot leaders and dark panels, which make Tesseract skip or misread text."""

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.pixels import Pixels
from .preprocess import WHITE, ink_of, square

# `_LETTERS` are lengths in heights of a letter.
_MIN_RULE_LETTERS = 2.5
_MIN_LONE_RULE_LETTERS = 10
"""Longer than the bar that joins a Devanagari or Arabic word."""
_MIN_GRID_LETTERS = 3
_MAX_THICKNESS_LETTERS = 0.45
_MAX_DOT_LETTERS = 0.42
_FEWEST_DOTS = 6
_MOST_CORNERS = 24
_LETTER_ASPECT, _HEADLINE_LETTERS, _HOLE_LETTERS = 2, 5, 2.5
_PANEL_HEIGHT_LETTERS, _PANEL_WIDTH_LETTERS, _CORNER_LETTERS = 1.5, 3, 0.4
_MAX_SLANT_SHARE, _MIN_OUTLINE_INK_SHARE, _MIN_PANEL_INK_SHARE = 0.05, 0.85, 0.65
_MAX_PANEL_INK_SHARE, _NARROW_SHARE = 0.995, 0.6
_MAX_GRID_INK_SHARE, _MIN_BAR_THINNESS, _GRID_STRAIGHT_SHARE = 0.4, 14, 0.7
_LINE_STRAIGHT_SHARE, _TABLE_STRAIGHT_SHARE = 0.3, 0.93
_MIN_DOT_SQUARE_LETTERS, _MAX_LEADER_INK_RATIO = 0.008, 1.6


def lift_panels(grey: Pixels, letter: float) -> list[Box]:
    """Inverts each dark, square-cornered area that holds light writing, in place, and gives the areas' edges."""
    step = max(1, int(letter / 5))
    ink = np.ascontiguousarray(ink_of(grey[::step, ::step]))
    solid = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, square(letter / step))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, square(_PANEL_HEIGHT_LETTERS * letter / step))
    _, labels, areas, _ = cv2.connectedComponentsWithStats(solid)
    edges: list[Box] = []
    for label, (x, y, width, height, _) in enumerate(areas.tolist()):
        if not label or width * step < _PANEL_WIDTH_LETTERS * letter or _may_be_a_letter(width, height, letter / step):
            continue
        dark: Pixels
        shape, dark = (
            (labels[y : y + height, x : x + width] == label).view(np.uint8),
            ink[y : y + height, x : x + width],
        )
        shape = _without_print(shape, dark)
        outline: Pixels = cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
        corners = cv2.approxPolyDP(outline, _CORNER_LETTERS * letter / step, True)[:, 0]
        sides = np.abs(corners - np.roll(corners, 1, axis=0))
        square_cornered = len(corners) <= _MOST_CORNERS and sides.min(axis=1).sum() < _MAX_SLANT_SHARE * sides.sum()
        # A heavy headline is solid too, but its outline is not all ink.
        if not square_cornered or dark[outline[:, 1], outline[:, 0]].mean() < _MIN_OUTLINE_INK_SHARE:
            continue
        if _MIN_PANEL_INK_SHARE < dark[shape > 0].mean() < _MAX_PANEL_INK_SHARE:
            whole = _with_letters(shape, letter / step)
            _invert(grey[y * step : (y + height) * step, x * step : (x + width) * step], whole, step)
            points = ((corners + np.array((x, y))) * step).tolist()
            for (x0, y0), (x1, y1) in zip(points, [*points[1:], points[0]], strict=True):
                across = abs(x1 - x0) > abs(y1 - y0)
                edges.append((min(x0, x1), y0, max(x0, x1), y0) if across else (x0, min(y0, y1), x0, max(y0, y1)))
    return edges


def _may_be_a_letter(width: int, height: int, letter: float) -> bool:
    """A headline's heavy m is as dark and as square as a small panel."""
    return width < _LETTER_ASPECT * height and height < _HEADLINE_LETTERS * letter


def _without_print(shape: Pixels, dark: Pixels) -> Pixels:
    """The area without the words that stand close above or below it, and have been taken for a part of it."""
    narrow = shape.sum(axis=1) < _NARROW_SHARE * shape.sum(axis=1).max()
    count, parts = cv2.connectedComponents(shape * narrow[:, None].view(np.uint8))
    printed = [part for part in range(1, count) if dark[parts == part].mean() < _MIN_PANEL_INK_SHARE]
    return shape * ~np.isin(parts, printed)


def _with_letters(shape: Pixels, letter: float) -> Pixels:
    """The area with its small holes filled. A heavy light letter, such as m, leaves one."""
    _, labels, holes, _ = cv2.connectedComponentsWithStats(1 - np.pad(shape, 1))
    return shape | (holes[:, 2:4].max(axis=1) < _HOLE_LETTERS * letter)[labels[1:-1, 1:-1]].view(np.uint8)


def _invert(panel: Pixels, shape: Pixels, step: int) -> None:
    outer = np.kron(shape, np.ones((step, step), np.uint8))[: len(panel), : panel.shape[1]]
    inner = cv2.erode(outer, square(2 * step), borderValue=(0,)) > 0
    ground = int(np.median(panel[outer > 0]))
    inverted = WHITE - cv2.convertScaleAbs(np.maximum(panel, ground) - ground, alpha=WHITE / max(1, WHITE - ground))
    panel[cv2.dilate(outer, square(2 * step)) > 0] = WHITE
    panel[inner] = inverted[inner]


def lift_rules(grey: Pixels, labels: np.ndarray, components: np.ndarray, letter: float) -> tuple[list[Box], list[int]]:
    """Erases the straight thin lines of the components that are mostly such, in place.

    Gives the lines, and the labels of the components that have too much left over to be tables: they are drawings.
    """
    _, _, widths, heights, areas = components.T
    hollow = areas < _MAX_GRID_INK_SHARE * widths * heights
    grids = (np.minimum(widths, heights) > _MIN_GRID_LETTERS * letter) & hollow
    long = np.maximum(widths, heights) > _MIN_LONE_RULE_LETTERS * letter
    bars = (heights > _MIN_RULE_LETTERS * letter) & (heights > _MIN_BAR_THINNESS * widths)
    rules: list[Box] = []
    drawings: list[int] = []
    for label in np.flatnonzero((grids | long | bars)[1:]) + 1:
        x, y, width, height, area = components[label].tolist()
        component = (labels[y : y + height, x : x + width] == label).view(np.uint8)
        transposed = np.ascontiguousarray(component.T)
        across, down = _straight(component, letter), np.ascontiguousarray(_straight(transposed, letter).T)
        # An underline carries the letters that touch it.
        straight, is_tall = np.count_nonzero((across | down) & component) / area, height > _MIN_GRID_LETTERS * letter
        if straight < (_GRID_STRAIGHT_SHARE if is_tall else _LINE_STRAIGHT_SHARE):
            continue
        rows, columns = (cv2.connectedComponentsWithStats(lines)[2][1:, :4].tolist() for lines in (across, down))
        # An engraver's curves are straight only here and there.
        if any(2 * row[2] > width for row in rows) or any(2 * column[3] > height for column in columns):
            drawings += [int(label)] if is_tall and straight < _TABLE_STRAIGHT_SHARE else []
            grey[y : y + height, x : x + width][cv2.dilate(cv2.max(across, down), square(3)) > 0] = WHITE
            rules += [
                (x + left, y + top + tall / 2, x + left + wide, y + top + tall / 2) for left, top, wide, tall in rows
            ]
            rules += [
                (x + left + wide / 2, y + top, x + left + wide / 2, y + top + tall) for left, top, wide, tall in columns
            ]
    return rules, drawings


def lift_leaders(grey: Pixels, ink: Pixels, components: np.ndarray, letter: float) -> bool:
    """Erases rows of dots, in place. Tesseract reads them as nonsense, and doubts the whole line."""
    small = components[:, 2:4].max(axis=1) < _MAX_DOT_LETTERS * letter
    dots = components[small & (components[:, 4] > _MIN_DOT_SQUARE_LETTERS * letter**2)]
    if len(dots) < _FEWEST_DOTS:
        return False
    x, y = (dots[:, :2] + dots[:, 2:4] // 2).T // 2
    canvas = np.zeros((len(grey) // 2 + 1, grey.shape[1] // 2 + 1), np.uint8)
    canvas[y, x] = 1
    _, labels, rows, _ = cv2.connectedComponentsWithStats(cv2.dilate(canvas, np.ones((3, int(letter) | 1), np.uint8)))
    owners = labels[y, x]
    counts, areas = np.bincount(owners, minlength=len(rows)), np.bincount(owners, dots[:, 4], len(rows))
    lifted = False
    for row in np.flatnonzero((counts >= _FEWEST_DOTS) & (2 * rows[:, 3] < letter)):
        own = dots[owners == row]
        (left, top), (right, bottom) = own[:, :2].min(axis=0), (own[:, :2] + own[:, 2:4]).max(axis=0)
        # The dots of i and of Arabic letters have their letters close by.
        around = ink[max(0, top - int(letter / 2)) : bottom + int(letter / 3), left:right].sum()
        if around < _MAX_LEADER_INK_RATIO * areas[row]:
            for dot_left, dot_top, width, height, _ in own.tolist():
                grey[max(0, dot_top - 2) : dot_top + height + 2, max(0, dot_left - 2) : dot_left + width + 2] = WHITE
            lifted = True
    return lifted


def _straight(component: Pixels, letter: float) -> Pixels:
    """The thin runs from left to right. A scanned line wanders, so it is thickened before it is followed."""

    def opened(pixels: Pixels, rows: float, columns: float) -> Pixels:
        kernel = np.ones((int(rows) | 1, int(columns) | 1), np.uint8)
        return cv2.morphologyEx(pixels, cv2.MORPH_OPEN, kernel, borderValue=(0,))

    runs = opened(cv2.dilate(component, np.ones((3, 1), np.uint8)), 1, _MIN_RULE_LETTERS * letter)
    return runs - opened(runs, _MAX_THICKNESS_LETTERS * letter + 3, 1)
