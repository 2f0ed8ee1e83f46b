"""Where a picture has lines of text: PP-OCR's detector says so, and the ink adds what that leaves out."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.geometry import union
from ..page.pixels import Pixels
from .paddle import Paddle
from .preprocess import resized

_LETTER_PIXELS, _AMPLE_LETTER_PIXELS = 9, 14
"""The height of a letter at which the detector looks. A small picture affords the larger, which parts close lines."""
_CHEAP_PIXELS, _MOST_PIXELS = 700_000, 12_000_000
_CORE_LIKELIHOOD, _LINE_LIKELIHOOD, _GROWTH = 0.25, 0.45, 1.5
_LEVEL_DEGREES, _TILTED_ASPECT, _SIDEWAYS_ASPECT = 0.7, 3, 2.2
_SHORT_HEIGHTS, _STEP_HEIGHTS, _SKIPPED_STEPS, _FEWEST_STEPS = 1.5, 3.4, 2.2, 2
_BLANK_GREY, _MARGIN_LETTERS = 238, 2


@dataclass(frozen=True, slots=True)
class Spot:
    """A rectangle around one line, by its middle."""

    x: float
    y: float
    length: float
    height: float
    degrees: float = 0.0
    """By how much the line falls to the right."""

    @classmethod
    def around(cls, left: float, top: float, right: float, bottom: float) -> "Spot":
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    @property
    def box(self) -> Box:
        """Its bounds, if it is level."""
        return self.x - self.length / 2, self.y - self.height / 2, self.x + self.length / 2, self.y + self.height / 2

    def matrix(self) -> Pixels:
        """From the pixels of its cutting to those of the picture."""
        cosine, sine = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        turn = np.array([[cosine, -sine], [sine, cosine]])
        corner = np.array((self.x, self.y)) - turn @ (self.length / 2, self.height / 2)
        return np.column_stack((turn, corner.round()))

    def cut(self, grey: Pixels) -> Pixels:
        size = max(round(self.length), 2), max(round(self.height), 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(grey, self.matrix(), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def spot_lines(engine: Paddle, grey: Pixels, letter: float) -> list[Spot]:
    zoom = float(np.clip((_CHEAP_PIXELS / grey.size) ** 0.5, _LETTER_PIXELS / letter, _AMPLE_LETTER_PIXELS / letter))
    zoom = min(zoom, (_MOST_PIXELS / grey.size) ** 0.5)
    small = resized(grey, zoom)
    x, y, width, height = cv2.boundingRect((cv2.blur(small, (3, 3)) < _BLANK_GREY).view(np.uint8))
    margin = _MARGIN_LETTERS * _LETTER_PIXELS
    left, top = max(x - margin, 0), max(y - margin, 0)
    likely = engine.text_map(small[top : y + height + margin, left : x + width + margin])
    spots: list[Spot] = []
    cores = (likely > _CORE_LIKELIHOOD).view(np.uint8)
    for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][::-1]:
        x, y, width, height = cv2.boundingRect(outline)
        own = np.s_[y : y + height, x : x + width]
        if min(width, height) < 2 or likely[own][cores[own] > 0].mean() < _LINE_LIKELIHOOD:
            continue
        core = _rectangle(outline)
        pad = _GROWTH * core.length * core.height / (core.length + core.height)
        x, y, length, tall = (
            side / zoom for side in (core.x + left, core.y + top, core.length + pad, core.height + pad)
        )
        spots.append(Spot(x, y, length, tall, core.degrees))
    return spots


def with_short_ones_joined(spots: list[Spot]) -> list[Spot]:
    """A letter alone has no case, and is an O or a nought. So those in a row, as in a comb's boxes, are read as one."""
    short = sorted((s for s in spots if s.length < _SHORT_HEIGHTS * s.height and not s.degrees), key=lambda s: s.x)
    runs: list[list[Spot]] = []
    for spot in short:
        near = (run for run in runs if spot.x - run[-1].x < _STEP_HEIGHTS * spot.height)
        if run := next((run for run in near if abs(spot.y - run[-1].y) < spot.height / 4), None):
            run.append(spot)
        else:
            runs.append([spot])
    for run in runs[::-1]:
        # An apostrophe or a hyphen in a box of its own is no spot, and leaves a step of twice the width.
        reach = _SKIPPED_STEPS * (run[-1].x - run[0].x) / (len(run) - 1) if len(run) > _FEWEST_STEPS else 0
        level = (other for other in runs if abs(other[-1].y - run[0].y) < run[0].height / 4)
        if before := next((other for other in level if 0 < run[0].x - other[-1].x < reach), None):
            before += run
            runs.remove(run)
    joined = set(short)
    return [spot for spot in spots if spot not in joined] + [Spot.around(*union(s.box for s in run)) for run in runs]


def _rectangle(outline: Pixels) -> Spot:
    """Level, unless the outline is long and plainly tilted, or runs down the page."""
    (x, y), (length, height), degrees = cv2.minAreaRect(outline)
    if length < height:
        length, height, degrees = height, length, degrees + 90
    degrees = (degrees + 90) % 180 - 90
    if abs(degrees) > _LEVEL_DEGREES and length > (_TILTED_ASPECT if abs(degrees) < 60 else _SIDEWAYS_ASPECT) * height:
        return Spot(x + 0.5, y + 0.5, length + 1, height + 1, degrees)
    left, top, width, tall = cv2.boundingRect(outline)
    return Spot.around(left, top, left + width, top + tall)
