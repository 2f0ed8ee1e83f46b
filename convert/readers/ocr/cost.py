"""The seconds that OCR will take, from a glance at a picture."""

import numpy as np

from ....contract.page.ranges import PageSet
from . import preprocess
from .components import components_of
from .measure import measure

GLANCE_PIXELS = 1_200_000
SAMPLES = 3
"""How many scanned pages get a glance. They are few, since conversion waits for the estimate."""

# Fitted to the time that reading takes. A figure is enlarged further and nearly always gets a second pass.
_PAGE_SECONDS, _FIGURE_SECONDS, _LETTER_SECONDS = 0.15, 0.3, 0.00055
_PRINTED_SHARE = 0.16
"""The least share of the components that stand in even rows, in print that reads at the first attempt."""
_SEARCH_ATTEMPTS, _SIDEWAYS_ATTEMPTS = 4.5, 1.5
_MIN_HEIGHT_PIXELS, _MIN_LINES_PER_PAGE, _MAX_ASPECT = 3, 15, 15
_FEW_CHARACTERS = 100


def seconds_for(glance: preprocess.Pixels, *, figure: bool = False) -> float:
    """The expected time, from the number of letters. Their size is of no account, as OCR scales them all alike."""
    page = preprocess.whiten(glance)
    _, _, width, height, _ = components_of(preprocess.ink_of(page))[1][1:].T
    tallest = max(glance.shape) / _MIN_LINES_PER_PAGE
    sized = (height >= _MIN_HEIGHT_PIXELS) & (height < tallest) & (width < _MAX_ASPECT * height)
    letters = float(np.maximum(1, width / height)[sized].sum())
    if figure:
        return _FIGURE_SECONDS + _LETTER_SECONDS * letters
    found = measure(page)
    poor = letters > _FEW_CHARACTERS and found.letters < _PRINTED_SHARE * letters
    attempts = _SEARCH_ATTEMPTS if poor else _SIDEWAYS_ATTEMPTS if found.sideways else 1
    return attempts * (_PAGE_SECONDS + _LETTER_SECONDS * letters)


def sample_of(pages: PageSet, count: int) -> list[int]:
    """Up to `count` pages, evenly spaced and away from the ends, where a book has its covers."""
    numbers = list(pages)
    count = min(count, len(numbers))
    return [numbers[(2 * index + 1) * len(numbers) // (2 * count)] for index in range(count)]
