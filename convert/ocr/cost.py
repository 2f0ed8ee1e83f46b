"""The seconds that OCR will take, from a glance at a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...contract.page.ranges import PageSet
from ...contract.request.plan import plan_of
from ...contract.request.profile import Reading
from . import paddle, preprocess
from .components import components_of
from .measure import TypeMeasure, measure

GLANCE_PIXELS = 1_200_000
SAMPLES = 3
"""How many scanned pages get a glance. They are few, since conversion waits for the estimate."""

# Fitted to the time that reading takes: for a picture, and for each letter's height of its lines.
_BY_TESSERACT, _BY_BOTH, _FIGURE = (0.1, 0.0008), (1.4, 0.0038), (0.15, 0.0022)
_FEW_LETTERS, _LEAST_SHARE = 200, 0.25
"""With fewer, a picture has less than the whole of the second engine's fixed cost."""
_PROSE_LINE_LETTERS, _PROSE_SHARE, _MOST_SCRAPS = 30, 0.68, 24
_EVEN_LETTERS_SHARE = 0.25
"""The letters that stand evenly in a row, for each letter's height of line, in print that Tesseract reads well."""
_SPACE_LETTERS, _LINE_HEIGHT_LETTERS, _SHORTEST_LETTERS = 2.5, (0.7, 4), 2
_MIN_HEIGHT_PIXELS, _GUESSED_LETTER_PIXELS, _MIN_LINES_PER_PAGE, _MAX_ASPECT = 3, 8, 15, 15


def seconds_for(glance: preprocess.Pixels, reading: Reading, *, figure: bool = False) -> float:
    """The expected time, from the length of the lines. The second engine reads all but clean prose, and more slowly."""
    page = preprocess.whiten(glance)
    lines = _line_lengths(page, found := measure(page))
    length, long = float(lines.sum()), lines > _PROSE_LINE_LETTERS
    is_prose = lines[long].sum() > _PROSE_SHARE * length and np.count_nonzero(~long) <= _MOST_SCRAPS
    is_clean = found.letters >= _EVEN_LETTERS_SHARE * length
    if figure or (is_prose and is_clean) or not _has_second_engine(reading):
        fixed, each = _FIGURE if figure else _BY_TESSERACT
        return fixed + each * length
    return _BY_BOTH[0] * min(1, _LEAST_SHARE + length / _FEW_LETTERS) + _BY_BOTH[1] * length


def _has_second_engine(reading: Reading) -> bool:
    plan = plan_of(reading)
    return bool(plan and "pp_ocr" in plan.parts and paddle.installed())


def _line_lengths(page: preprocess.Pixels, found: TypeMeasure) -> NDArray[np.float64]:
    """Of each stretch of writing without a wide gap. They are in letters' heights, as OCR scales all type alike."""
    letter = found.height or _GUESSED_LETTER_PIXELS
    labels, components = components_of(preprocess.ink_of(page))
    _, _, width, height, _ = components.T
    tallest = max(page.shape) / _MIN_LINES_PER_PAGE
    sized = (height >= _MIN_HEIGHT_PIXELS) & (height < tallest) & (width < _MAX_ASPECT * height)
    writing = np.where(sized, 0, preprocess.WHITE).astype(np.uint8)[labels]
    level = preprocess.ink_of(preprocess.levelled(preprocess.turned(writing, 90 * found.sideways), found.skew))
    joined = cv2.morphologyEx(level, cv2.MORPH_CLOSE, np.ones((1, int(_SPACE_LETTERS * letter) | 1), np.uint8))
    _, _, width, height, _ = components_of(joined)[1][1:].T / letter
    return width[(height > _LINE_HEIGHT_LETTERS[0]) & (height < _LINE_HEIGHT_LETTERS[1]) & (width > _SHORTEST_LETTERS)]


def sample_of(pages: PageSet, count: int) -> list[int]:
    """Up to `count` pages, evenly spaced and away from the ends, where a book has its covers."""
    numbers = list(pages)
    count = min(count, len(numbers))
    return [numbers[(2 * index + 1) * len(numbers) // (2 * count)] for index in range(count)]
