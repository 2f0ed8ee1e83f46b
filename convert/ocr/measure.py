"""The size, direction and skew of the type in a picture, from its components of ink and before any OCR."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels
from .components import components_of
from .preprocess import ink_of, resized

_MEASURED_PIXELS = 2_500_000
_SKEW_SAMPLE_COMPONENTS = 4000
_MANY_COMPONENTS = 1000
_MIN_HEIGHT_PIXELS = 4
_FULL_VOTE_PIXELS = 16
"""A component votes by its height up to this, so that a picture's specks or strokes do not outvote its caption."""
_MIN_CHARACTERS = 2
_ENOUGH_CHARACTERS = 100
_MIN_SKEW_CHARACTERS = 12
_MAX_SKEW_DEGREES = 30.0
_TALL_PIXELS, _SMALL_PIXELS, _WIDTH_PIXELS = 22, 12, 10.5
"""The pixels needed for the height of a letter with an ascender, that of the small print, and the usual width."""
_ASCENDER_LETTERS = 1.25
"""The least height of an ascender. Figures and capitals have none, and no width to spare, so are not narrowed."""
_WIDE_FACE_SHARE, _NARROWED_SHARE = 0.55, 0.86
"""A face whose letters are wider than this share of its ascenders' height keeps this share of its width."""
_MIN_SHRUNK_PIXELS, _FINER_GAIN_RATIO = 7, 1.2
_SIDEWAYS_VOTE_RATIO, _USUAL_QUANTILE, _LIKE_HEIGHT_RATIO = 1.3, 0.4, 1.7
_SMALL_PRINT_ONE_IN = 8
_SMALL_USUAL_TALL_PERCENTILES = (5, 40, 85)
_MAX_ASPECT, _MIN_FILL_SHARE = 8, 0.12
_GAPS_LETTERS = (0.7, 0.55, 0.4, 0.3, 0.2, 0.1)
_LEVEL_LETTERS, _TWIN_AREA_SHARE, _TWIN_AREA_PIXELS = 0.15, 0.1, 4
_MIN_CHAINED_SHARE = 0.1
_SPECK_PIXELS = 2 * _MIN_HEIGHT_PIXELS
_MIN_CHAINS = 3 * _MIN_CHARACTERS
_SKEW_GAIN_RATIO, _CHANCE_DEVIATIONS = 1.02, 2
_USUAL_SKEW_DEGREES, _USUAL_DEVIATIONS = 2.5, 0.7
"""Less is asked of a skew such as any scanner gives."""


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
    # Small type on a large sheet runs together when it is shrunk, and leaves few components or low ones.
    while shrink > 1 and (found.letters < _ENOUGH_CHARACTERS or (found.height or 0) < _MIN_SHRUNK_PIXELS * shrink):
        shrink //= 2
        finer = _measure(resized(grey, 1 / shrink), shrink)
        found = finer if finer.letters > _FINER_GAIN_RATIO * found.letters else found
    return found


def _measure(grey: Pixels, shrink: int) -> TypeMeasure:
    labels, components = components_of(ink_of(grey))
    left, top, width, height, area = components.T
    across = _in_rows(labels, left, top, width, height, area)
    down = _in_rows(labels.T, top, left, height, width, area)
    across_votes = np.minimum(height[across], _FULL_VOTE_PIXELS).sum()
    sideways = bool(np.minimum(width[down], _FULL_VOTE_PIXELS).sum() > _SIDEWAYS_VOTE_RATIO * across_votes)
    if sideways:
        letters, x, y, tall, wide = down, -(top + height / 2), left + width / 2, width, height
    else:
        letters, x, y, tall, wide = across, left + width / 2, top + height / 2, height, width
    if len(letters) < _MIN_CHARACTERS:
        return TypeMeasure(None)
    heights = np.sort(tall[letters])
    votes = np.minimum(heights, 2 * _FULL_VOTE_PIXELS).cumsum()
    usual = float(heights[np.searchsorted(votes, votes[-1] * _USUAL_QUANTILE)])
    # Small print under large type must not be shrunk away.
    usual = min(usual, _LIKE_HEIGHT_RATIO * float(heights[len(heights) // _SMALL_PRINT_ONE_IN]))
    sample = letters[:: len(letters) // _SKEW_SAMPLE_COMPONENTS + 1]
    needs = _needs(wide[letters] * shrink, heights * shrink) if len(letters) >= _ENOUGH_CHARACTERS else None
    return TypeMeasure(usual * shrink, len(letters), sideways, _skew(x[sample], y[sample], usual), needs)


def _needs(widths: NDArray[np.int32], heights: NDArray[np.int32]) -> tuple[float, float]:
    """The zooms for `TypeMeasure.needs`. Wide faces are narrowed, since Tesseract's time goes by a line's width."""
    small, usual, tall = np.percentile(heights, _SMALL_USUAL_TALL_PERCENTILES).tolist()
    # Letters that touch make wide components, and the middle half leaves those out.
    usual_width = float(np.sort(widths)[len(widths) // 4 : -(len(widths) // 4)].mean())
    zoom = max(_SMALL_PIXELS / small, _TALL_PIXELS / tall, _WIDTH_PIXELS / usual_width)
    wide = usual_width > _WIDE_FACE_SHARE * tall and tall > _ASCENDER_LETTERS * usual
    return zoom * (_NARROWED_SHARE if wide else 1), zoom


def _in_rows(labels: NDArray[Any], *components: NDArray[np.int32]) -> NDArray[np.intp]:
    """The components that begin a chain of components of like height, in line and close together, as letters do."""
    left, top, width, height, area = components
    bottom = top + height
    filled = area > _MIN_FILL_SHARE * width * height
    plausible = (height >= _MIN_HEIGHT_PIXELS) & (width < _MAX_ASPECT * height) & filled
    plausible[0] = False
    own = np.flatnonzero(plausible)
    following = np.zeros(len(left), np.intp)
    for reach in _GAPS_LETTERS:
        x = np.minimum(left[own] + width[own] + (reach * height[own]).astype(int), labels.shape[1] - 1)
        other = labels[top[own] + height[own] // 2, x]
        alike = (height[other] < _LIKE_HEIGHT_RATIO * height[own]) & (height[own] < _LIKE_HEIGHT_RATIO * height[other])
        level = np.minimum(abs(top[other] - top[own]), abs(bottom[other] - bottom[own])) <= _LEVEL_LETTERS * height[own]
        # Dots, dashes and hatching repeat themselves, and letters seldom do.
        twins = (abs(width[other] - width[own]) <= 1) & (abs(height[other] - height[own]) <= 1)
        twins &= abs(area[other] - area[own]) <= _TWIN_AREA_SHARE * area[own] + _TWIN_AREA_PIXELS
        found = plausible[other] & alike & level & ~twins
        following[own[found]] = other[found]
    chained = np.flatnonzero(following[following])
    # Specks make short chains by chance, and the more of them there are, the longer.
    if len(chained) < _MIN_CHAINED_SHARE * len(own) and len(own) > _MANY_COMPONENTS:
        return np.flatnonzero(following[following[following[following]]] * (height >= _SPECK_PIXELS))
    return chained if len(chained) >= _MIN_CHAINS else np.flatnonzero(following)


def _skew(x: NDArray[np.float64], y: NDArray[np.float64], height: float) -> float:
    """The angle from which the letters are seen to bunch most tightly into lines."""
    if len(x) < _MIN_SKEW_CHARACTERS:
        return 0.0

    def bunching(degrees: float) -> float:
        depth = (y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))) * 8 / height
        counts = np.convolve(np.bincount((depth - depth.min()).astype(int)), (1, 2, 3, 2, 1))
        return float(counts @ counts)

    rough = max(np.arange(-_MAX_SKEW_DEGREES, _MAX_SKEW_DEGREES + 0.1, 0.5), key=bunching)
    best = float(max(rough + np.arange(-0.4, 0.41, 0.05), key=bunching))
    # Chance alone makes some angle look best, and more so the fewer the letters.
    deviations = _CHANCE_DEVIATIONS if abs(best) > _USUAL_SKEW_DEGREES else _USUAL_DEVIATIONS
    return best if bunching(best) > (_SKEW_GAIN_RATIO + deviations / len(x) ** 0.5) * bunching(0) else 0.0
