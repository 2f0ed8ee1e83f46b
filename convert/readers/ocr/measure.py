"""The size, direction and skew of the type in a picture, from its blots of ink and before any OCR."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .components import components_of
from .preprocess import Pixels, ink_of, resized

_MEASURED_PIXELS = 2_500_000
_MOST_BLOTS = 4000
_MANY_BLOTS = 1000
_SMALLEST_LETTER = 4
_FULL_VOTE = 16
"""A blot counts by its height up to this, so that neither a picture's specks nor its strokes outvote its caption."""
_FEWEST_LETTERS = 2
_ENOUGH_LETTERS = 100
_FEWEST_FOR_SKEW = 12
_STEEPEST_SKEW = 30.0
_TALL_NEEDS, _SMALL_NEEDS, _WIDTH_NEEDS = 22, 12, 10.5
"""The pixels needed for the height of a letter with an ascender, that of the small print, and the usual width."""
_ASCENDER = 1.25
"""Over the usual height, at least. Figures and capitals, which are all of one height, have no width to spare."""
_WIDE_FACE, _NARROWED = 0.55, 0.86
"""A face whose letters are wider than this share of its ascenders' height keeps this share of its width."""


@dataclass(frozen=True, slots=True)
class TypeMeasure:
    height: float | None
    """The usual height of a letter in pixels, near the x-height. None where nothing stands in rows."""
    letters: int = 0
    sideways: bool = False
    skew: float = 0.0
    """Degrees by which the lines fall to the right, once they run across."""
    needs: tuple[float, float] | None = None
    """The least zooms, along the lines and across them, at which clean print like this reads as well as at any."""


def measure(grey: Pixels) -> TypeMeasure:
    shrink = max(1, round((grey.size / _MEASURED_PIXELS) ** 0.5))
    found = _measure(resized(grey, 1 / shrink), shrink)
    # Small type on a large sheet runs together when it is shrunk, and leaves few blots or low ones.
    while shrink > 1 and (found.letters < _ENOUGH_LETTERS or (found.height or 0) < 7 * shrink):
        shrink //= 2
        finer = _measure(resized(grey, 1 / shrink), shrink)
        found = finer if finer.letters > 1.2 * found.letters else found
    return found


def _measure(grey: Pixels, shrink: int) -> TypeMeasure:
    labels, blots = components_of(ink_of(grey))
    left, top, width, height, area = blots.T
    across = _in_rows(labels, left, top, width, height, area)
    down = _in_rows(labels.T, top, left, height, width, area)
    sideways = bool(np.minimum(width[down], _FULL_VOTE).sum() > 1.3 * np.minimum(height[across], _FULL_VOTE).sum())
    if sideways:
        letters, x, y, tall, wide = down, -(top + height / 2), left + width / 2, width, height
    else:
        letters, x, y, tall, wide = across, left + width / 2, top + height / 2, height, width
    if len(letters) < _FEWEST_LETTERS:
        return TypeMeasure(None)
    heights = np.sort(tall[letters])
    votes = np.minimum(heights, 2 * _FULL_VOTE).cumsum()
    usual = float(heights[np.searchsorted(votes, votes[-1] * 0.4)])
    # Small print under large type must not be shrunk away.
    usual = min(usual, 1.7 * float(heights[len(heights) // 8]))
    sample = letters[:: len(letters) // _MOST_BLOTS + 1]
    needs = _needs(wide[letters] * shrink, heights * shrink) if len(letters) >= _ENOUGH_LETTERS else None
    return TypeMeasure(usual * shrink, len(letters), sideways, _skew(x[sample], y[sample], usual), needs)


def _needs(widths: NDArray[np.int32], heights: NDArray[np.int32]) -> tuple[float, float]:
    """Tesseract's time goes by a line's width for its height, so wide faces are narrowed."""
    small, usual, tall = np.percentile(heights, (5, 40, 85)).tolist()
    # Letters that touch make wide blots, and the middle half leaves those out.
    usual_width = float(np.sort(widths)[len(widths) // 4 : -(len(widths) // 4)].mean())
    zoom = max(_SMALL_NEEDS / small, _TALL_NEEDS / tall, _WIDTH_NEEDS / usual_width)
    wide = usual_width > _WIDE_FACE * tall and tall > _ASCENDER * usual
    return zoom * (_NARROWED if wide else 1), zoom


def _in_rows(labels: NDArray[Any], *blots: NDArray[np.int32]) -> NDArray[np.intp]:
    """The blots that begin a chain of blots of like height, in line and close together, as letters do."""
    left, top, width, height, area = blots
    bottom = top + height
    plausible = (height >= _SMALLEST_LETTER) & (width < 8 * height) & (area > 0.12 * width * height)
    plausible[0] = False
    own = np.flatnonzero(plausible)
    following = np.zeros(len(left), np.intp)
    for reach in (0.7, 0.55, 0.4, 0.3, 0.2, 0.1):
        x = np.minimum(left[own] + width[own] + (reach * height[own]).astype(int), labels.shape[1] - 1)
        other = labels[top[own] + height[own] // 2, x]
        alike = (height[other] < 1.7 * height[own]) & (height[own] < 1.7 * height[other])
        level = np.minimum(abs(top[other] - top[own]), abs(bottom[other] - bottom[own])) <= 0.15 * height[own]
        # Dots, dashes and hatching repeat themselves, and letters seldom do.
        twins = (abs(width[other] - width[own]) <= 1) & (abs(height[other] - height[own]) <= 1)
        twins &= abs(area[other] - area[own]) <= 0.1 * area[own] + 4
        found = plausible[other] & alike & level & ~twins
        following[own[found]] = other[found]
    chained = np.flatnonzero(following[following])
    # Specks make short chains by chance, and the more of them there are, the longer.
    if len(chained) < 0.1 * len(own) and len(own) > _MANY_BLOTS:
        return np.flatnonzero(following[following[following[following]]] * (height >= 2 * _SMALLEST_LETTER))
    return chained if len(chained) >= 3 * _FEWEST_LETTERS else np.flatnonzero(following)


def _skew(x: NDArray[np.float64], y: NDArray[np.float64], height: float) -> float:
    """The angle from which the letters are seen to bunch most tightly into lines."""
    if len(x) < _FEWEST_FOR_SKEW:
        return 0.0

    def bunching(degrees: float) -> float:
        depth = (y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))) * 8 / height
        counts = np.convolve(np.bincount((depth - depth.min()).astype(int)), (1, 2, 3, 2, 1))
        return float(counts @ counts)

    rough = max(np.arange(-_STEEPEST_SKEW, _STEEPEST_SKEW + 0.1, 0.5), key=bunching)
    best = float(max(rough + np.arange(-0.4, 0.41, 0.05), key=bunching))
    # Chance alone makes some angle look best, and more so the fewer the letters.
    return best if bunching(best) > (1.02 + 2 / len(x) ** 0.5) * bunching(0) else 0.0
