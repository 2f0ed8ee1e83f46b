"""Bring a picture of a page to dark ink on even white paper."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels

WHITE = 255
FAINTEST_INK = 215
"""The lightest grey that is ink. Lighter marks are stains, or print that shows through from the other side."""
_PALE_INK_GREYS = (90, 195)
_CLEAN_PAPER_GREY = 235
_LIGHT_CELLS = 300
_LIGHT_REACH_CELLS = 9
_DARKEST_PAPER_SHARE = 0.45
"""Of the usual paper's brightness. Anything darker is ink, and is not brightened to white."""
_RANGE_PERCENTILES = (0.2, 50, 99.8)
_INVERTED_RATIO, _INVERTED_GREYS, _LIGHT_PERCENTILE = 2, 40, 90
_PAPER_PERCENTILE = 60
_BROAD_PIXELS, _STROKES_PER_PAGE, _MAX_BROAD_SHARE = 5, 60, 0.1
_STAIN_REACH_LETTERS, _STAINED_ONE_IN = 3, 4
_SURE_INK_GREY = 127
_MIN_LINEAR_ZOOM = 0.6

cv2.setNumThreads(0)


@contextmanager
def memory_errors() -> Iterator[None]:
    """Raises `MemoryError` where OpenCV runs out of memory, since its own error would blame the page."""
    try:
        yield
    except cv2.error as error:
        if "bad_alloc" in str(error) or "Insufficient memory" in str(error):
            raise MemoryError from None
        raise


def whiten(grey: Pixels) -> Pixels:
    """Takes out tinted paper, shadows and shaded boxes, and inverts light writing on a dark ground."""
    sample = grey[::4, ::4]
    darkest, usual, lightest = np.percentile(sample, _RANGE_PERCENTILES)
    if np.count_nonzero((sample > 0) & (sample < WHITE)) == 0 and usual == WHITE:
        return grey
    dark_ground = lightest - usual > _INVERTED_RATIO * (usual - darkest) + _INVERTED_GREYS
    if dark_ground and _is_finely_marked(sample > (usual + lightest) / 2):
        grey = WHITE - grey
    height, width = grey.shape
    step = max(3, max(height, width) // _LIGHT_CELLS)
    cells = cv2.resize(grey, (max(1, width // step), max(1, height // step)), interpolation=cv2.INTER_AREA)
    light = cv2.morphologyEx(cells, cv2.MORPH_CLOSE, square(_LIGHT_REACH_CELLS))
    light = np.maximum(light, max(1, int(_DARKEST_PAPER_SHARE * np.percentile(light, _LIGHT_PERCENTILE))))
    even = cv2.divide(grey, cv2.resize(light, (width, height), interpolation=cv2.INTER_LINEAR), scale=WHITE)
    paper_grey = max(float(np.percentile(even[::4, ::4], _PAPER_PERCENTILE)), FAINTEST_INK)
    return cv2.convertScaleAbs(even, alpha=WHITE / paper_grey)


def _is_finely_marked(marked: NDArray[np.bool_]) -> bool:
    """Whether the marks are strokes, and not the broad light area of a page that lies on a dark desk."""
    broad = cv2.erode(marked.astype(np.uint8), square(max(_BROAD_PIXELS, max(marked.shape) // _STROKES_PER_PAGE)))
    return bool(np.count_nonzero(broad) < _MAX_BROAD_SHARE * np.count_nonzero(marked))


def deepened(grey: Pixels, letter: float) -> Pixels:
    """A copy with pale writing made dark. One threshold for the whole page would lose a coloured heading."""
    darkest = cv2.erode(grey[::2, ::2], square(3))[::2, ::2]
    darkest = cv2.erode(darkest, np.ones((int(letter / 4) | 1, int(letter / 2) | 1), np.uint8))
    pale = (darkest > _PALE_INK_GREYS[0]) & (darkest < _PALE_INK_GREYS[1])
    if pale.any():
        # On stained paper the pale marks are stains.
        bare = darkest >= _PALE_INK_GREYS[1]
        reach = (int(_STAIN_REACH_LETTERS * letter) | 1,) * 2
        stained, unmarked = (
            cv2.blur(cells.view(np.uint8) * WHITE, reach) for cells in (bare & (darkest < _CLEAN_PAPER_GREY), bare)
        )
        pale &= stained < unmarked // _STAINED_ONE_IN
    if not pale.any():
        return grey.copy()
    depth = np.where(pale, WHITE - darkest, WHITE).astype(np.uint8)
    depth = cv2.resize(depth, None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST)[: len(grey), : grey.shape[1]]
    return WHITE - cv2.divide(WHITE - grey, depth, scale=WHITE)


def ink_of(grey: Pixels) -> Pixels:
    """1 where there is ink, and 0 where there is paper."""
    level, _ = cv2.threshold(np.ascontiguousarray(grey[::3, ::3]), 0, 1, cv2.THRESH_OTSU)
    return (grey <= min(max(level, _SURE_INK_GREY), FAINTEST_INK)).view(np.uint8)


def square(side: float) -> Pixels:
    """A square kernel. Its side is made odd, since OpenCV shifts what it opens or closes with an even one."""
    return np.ones((int(side) | 1, int(side) | 1), np.uint8)


def resized(grey: Pixels, zoom: float) -> Pixels:
    size = (max(1, round(grey.shape[1] * zoom)), max(1, round(grey.shape[0] * zoom)))
    how = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR if zoom > _MIN_LINEAR_ZOOM else cv2.INTER_AREA
    return grey if zoom == 1 else cv2.resize(grey, size, interpolation=how)


def turned(grey: Pixels, degrees: int) -> Pixels:
    """The picture turned clockwise by a multiple of 90 degrees."""
    return np.ascontiguousarray(np.rot90(grey, -degrees // 90))


def levelled(grey: Pixels, skew: float) -> Pixels:
    """Lines that fall by `skew` degrees come out level, on a canvas that grows to keep the corners."""
    height, width = grey.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), skew, 1)
    cosine, sine = abs(matrix[0, 0]), abs(matrix[0, 1])
    size = (round(width * cosine + height * sine), round(width * sine + height * cosine))
    matrix[:, 2] += ((size[0] - width) / 2, (size[1] - height) / 2)
    return cv2.warpAffine(grey, matrix, size, flags=cv2.INTER_LINEAR, borderValue=(WHITE,))


def stretched(strip: Pixels) -> Pixels:
    """A cutting on one ground, of whatever shade, as black on white."""
    ground = int(np.median(strip))
    darker, lighter = ground - int(strip.min()), int(strip.max()) - ground
    depth = np.maximum(strip, ground) - ground if lighter > darker else ground - np.minimum(strip, ground)
    return WHITE - cv2.convertScaleAbs(depth, alpha=WHITE / max(darker, lighter, WHITE - FAINTEST_INK))
