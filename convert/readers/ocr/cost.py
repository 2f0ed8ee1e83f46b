"""The seconds that OCR will take, from a glance at a picture."""

import numpy as np

from ....contract.page.ranges import PageSet
from . import preprocess
from .components import components_of
from .measure import measure

GLANCE_PIXELS = 1_200_000
SAMPLES = 3
"""How many scanned pages get a glance. No page is converted until they have had it."""

# Seconds, fitted to the time that reading takes. A figure is enlarged further and nearly always gets a second pass.
_PAGE, _FIGURE, _FOR_EACH_LETTER = 0.15, 0.3, 0.00055
_PRINTED = 0.16
"""The least share of the blots that stand in even rows, in print that reads at the first attempt."""
_SEARCH, _WRONG_TURN = 4.5, 1.5


def seconds_for(glance: preprocess.Pixels, *, figure: bool = False) -> float:
    """Tesseract's time goes by the number of letters, whatever their size, as pictures are scaled to their type."""
    page = preprocess.whiten(glance)
    _, _, width, height, _ = components_of(preprocess.ink_of(page))[1][1:].T
    sized = (height >= 3) & (height < max(glance.shape) / 15) & (width < 15 * height)
    letters = float(np.maximum(1, width / height)[sized].sum())
    if figure:
        return _FIGURE + _FOR_EACH_LETTER * letters
    found = measure(page)
    attempts = _SEARCH if letters > 100 and found.letters < _PRINTED * letters else _WRONG_TURN if found.sideways else 1
    return attempts * (_PAGE + _FOR_EACH_LETTER * letters)


def sample_of(pages: PageSet, count: int) -> list[int]:
    """Evenly spaced, and away from the ends, where a book has its covers."""
    numbers = list(pages)
    count = min(count, len(numbers))
    return [numbers[(2 * index + 1) * len(numbers) // (2 * count)] for index in range(count)]
