"""Which of a picture's ink is writing. It is the witness against OCR, which says nothing of what it skips."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from ...contract.page.blocks import Box
from ..page.pixels import Pixels
from .components import components_of
from .preprocess import WHITE, deepened, ink_of, square
from .rules import lift_leaders, lift_panels, lift_rules

Chosen = NDArray[np.bool_]

# `_LETTERS` are lengths in heights of a letter. `_FILL_SHARE` is how much of a component's box is ink.
_MIN_HEIGHT_LETTERS, _MAX_HEIGHT_LETTERS, _MAX_WIDTH_LETTERS = 0.45, 7.0, 25.0
_WORD_GAP_LETTERS = 1.3
_CELL_PIXELS = 4
_MAX_CLUTTER_SHARE, _CLEAN_CLUTTER_SHARE = 0.3, 0.075
_MAX_TEXT_INK_SHARE = 0.33
_SHADE_GREY = 225
_MIN_SIDEWAYS_COMPONENTS = 6
_MIN_AREA_SQUARE_LETTERS, _MAX_THINNESS, _SOLID_FILL_SHARE = 0.04, 12, 0.8
_MASS_FILL_SHARE = 0.12
_NEAR_LETTERS = (2, 1.2)
_FAR_LETTERS = (4, 4)
_MAX_SIDEWAYS_PITCH_LETTERS = 1.1
_ALIKE_SIZE_SHARE, _MIN_DOTS, _ALIKE_DOTS_SHARE = 0.05, 8, 0.85
_MAX_DOT_LETTERS, _MAX_ROW_LETTERS = 1.1, 2.6


class Ink:
    """The components of about a letter's size, in parallel arrays. `grey` is the picture without its rules."""

    def __init__(self, grey: Pixels, letter: float) -> None:
        self.grey, self.letter = deepened(grey, letter), letter
        self.rules = lift_panels(self.grey, letter)
        ink = ink_of(self.grey)
        labels, components = components_of(ink)
        rules, drawings = lift_rules(self.grey, labels, components, letter)
        drawn = np.isin(labels, drawings, kind="sort") if drawings else None
        if lift_leaders(self.grey, ink, components, letter) or rules:
            self.rules += rules
            ink = ink_of(self.grey)
            labels, components = components_of(ink)
        left, top, width, height, area = components.T
        letter_high = (height >= _MIN_HEIGHT_LETTERS * letter) & (height <= _MAX_HEIGHT_LETTERS * letter)
        sized = letter_high & (width <= _MAX_WIDTH_LETTERS * letter)
        substantial = (area > _MIN_AREA_SQUARE_LETTERS * letter**2) & (width > height / _MAX_THINNESS)
        sized &= substantial & (area < _SOLID_FILL_SHARE * (_MAX_HEIGHT_LETTERS * letter / 2) ** 2)
        sized[0] = False
        if drawn is not None:
            sized[labels[drawn]] = False
        self.boxes = np.column_stack((left, top, left + width, top + height))[sized]
        self.characters = np.maximum(1, width / np.maximum(height, letter))[sized]
        """How many characters each component may be: in handwriting, one component is a whole word."""
        large = np.minimum(width, height) > _MAX_HEIGHT_LETTERS * letter
        large[0] = False
        dense = large & (area > _MASS_FILL_SHARE * width * height)
        self.masses: list[Box] = np.column_stack((left, top, left + width, top + height))[dense].tolist()
        """Large dark components and dense areas: parts of pictures, or a scanner's black border."""
        self.drawings: list[Box] = np.column_stack((left, top, left + width, top + height))[large].tolist()
        """The components that are too large to be letters, however light."""
        self.masses += _dense_areas(ink, letter)
        cells = (slice(None, None, 2), slice(None, None, 2))
        lettering = sized[labels[cells]].view(np.uint8)
        shaded = cv2.morphologyEx((self.grey[cells] < _SHADE_GREY).view(np.uint8), cv2.MORPH_OPEN, square(3))
        shaded = cv2.subtract(cv2.max(shaded, ink[cells]), cv2.dilate(lettering, square(3)))
        self._lettering, self._clutter = cv2.integral(lettering), cv2.integral(shaded)
        self.writing: Chosen = self.clutter(self.boxes) < _MAX_CLUTTER_SHARE
        """The components on clean paper, as against those in a photograph or an engraving."""

    def clutter(self, boxes: NDArray[np.number]) -> NDArray[np.float64]:
        """The share of the ink in and around each box that is not of a letter's size, or 1 where ink is dense."""
        other, own, _ = self._sums(boxes, _NEAR_LETTERS)
        far_other, far_own, cells = self._sums(boxes, _FAR_LETTERS)
        return np.where(far_other + far_own > _MAX_TEXT_INK_SHARE * cells, 1, other / np.maximum(other + own, 1))

    def is_clean(self, box: Box) -> bool:
        """Whether it stands on bare paper or among other writing, and not among a drawing's strokes."""
        return bool(self.clutter(np.array([box]))[0] <= _CLEAN_CLUTTER_SHARE)

    def _sums(self, boxes: NDArray[np.number], reach: tuple[float, float]) -> tuple[NDArray[np.number], ...]:
        """The cells of clutter, of lettering and in all, out to this many letters across and down."""
        grown = boxes + np.array((-reach[0], -reach[1], *reach)) * self.letter
        x0, y0, x1, y1 = np.clip(grown / 2, 0, np.tile(np.array(self._clutter.shape[::-1]) - 1, 2)).astype(int).T
        sums = (each[y1, x1] - each[y0, x1] - each[y1, x0] + each[y0, x0] for each in (self._clutter, self._lettering))
        return *sums, (x1 - x0) * (y1 - y0)

    def owners(self, boxes: Iterable[Box]) -> NDArray[np.int32]:
        """For each component, the index of a box that holds its middle, or -1."""
        canvas = np.full((self.grey.shape[0] // _CELL_PIXELS + 1, self.grey.shape[1] // _CELL_PIXELS + 1), -1, np.int32)
        cells = np.maximum(np.array(list(boxes)).reshape(-1, 4), 0).astype(int) // _CELL_PIXELS
        for index, (left, top, right, bottom) in enumerate(cells.tolist()):
            canvas[top : bottom + 1, left : right + 1] = index
        x, y = ((self.boxes[:, :2] + self.boxes[:, 2:]) // (2 * _CELL_PIXELS)).T
        return canvas[y, x]

    def rows(self, chosen: Chosen) -> list[tuple[Box, int]]:
        """The chosen components chained into pieces of lines, each with its number of components."""
        return _chained(self.boxes[chosen], self.letter)

    def sideways_rows(self, chosen: Chosen) -> list[Box]:
        """The boxes of the chosen components' lines that run up or down, as on a chart's axis."""
        rows = _chained(self.boxes[chosen][:, (1, 0, 3, 2)], self.letter)
        return [
            (left, top, right, bottom)
            for (top, left, bottom, right), components in rows
            # A column of one-letter cells is looser than a word.
            if components >= _MIN_SIDEWAYS_COMPONENTS
            and bottom - top < _MAX_SIDEWAYS_PITCH_LETTERS * components * (right - left)
        ]


def _dense_areas(ink: Pixels, letter: float) -> list[Box]:
    step = max(2, round(letter))
    size = (max(1, ink.shape[1] // step), max(1, len(ink) // step))
    density = cv2.blur(cv2.resize(ink[::2, ::2] * WHITE, size, interpolation=cv2.INTER_AREA), (9, 9))
    dense = cv2.dilate((density > _MAX_TEXT_INK_SHARE * WHITE).view(np.uint8), square(5))
    areas = cv2.connectedComponentsWithStats(dense)[2][1:, :4] * step
    return [(left, top, left + width, top + height) for left, top, width, height in areas.tolist()]


def _chained(boxes: NDArray[np.int32], letter: float) -> list[tuple[Box, int]]:
    if not len(boxes):
        return []
    canvas = np.zeros((boxes[:, 3].max() // 2 + 1, boxes[:, 2].max() // 2 + 1), np.uint8)
    for left, top, right, bottom in (boxes // 2).tolist():
        reach, trim = int(_WORD_GAP_LETTERS / 2 * max(bottom - top, letter / 2)), (bottom - top) // 3
        canvas[top + trim : bottom - trim + 1, max(0, left - reach) : right + reach] = 1
    x, y = ((boxes[:, :2] + boxes[:, 2:]) // 4).T
    members: dict[int, list[int]] = {}
    for index, label in enumerate(cv2.connectedComponents(canvas)[1][y, x].tolist()):
        members.setdefault(label, []).append(index)
    rows: list[tuple[Box, int]] = []
    for row in (boxes[indices] for indices in members.values()):
        (left, top), (right, bottom) = row[:, :2].min(0).tolist(), row[:, 2:].max(0).tolist()
        sizes = row[:, 2:] - row[:, :2]
        usual = np.median(sizes, axis=0)
        alike = (abs(sizes - usual) <= 1 + _ALIKE_SIZE_SHARE * usual).all(axis=1).mean()
        dotted = len(row) >= _MIN_DOTS and alike > _ALIKE_DOTS_SHARE and usual[1] < _MAX_DOT_LETTERS * letter
        if bottom - top <= _MAX_ROW_LETTERS * usual[1] and not dotted:
            rows.append(((left, top, right, bottom), len(row)))
    return rows
