"""The seconds that OCR will take, from a glance at a picture."""

import cv2
import numpy as np

from ...contract.ranges import PageSet
from . import paper

GLANCE_PIXELS = 1_200_000
_START = 0.25
_FOR_EACH_BLOT = 0.0006


def seconds_for(glance: paper.Pixels) -> float:
    """Tesseract's time goes by the number of letters, whatever their size, as pictures are scaled to their type."""
    blots = cv2.connectedComponentsWithStats(paper.ink_of(paper.whiten(glance)))[2][1:]
    width, height = blots[:, 2], blots[:, 3]
    letters = (height >= 3) & (height < max(glance.shape) / 15) & (width < 15 * height)
    return _START + _FOR_EACH_BLOT * float(np.maximum(1, width / height)[letters].sum())


def sample_of(pages: PageSet, count: int) -> list[int]:
    """Evenly spaced, and away from the ends, where a book has its covers."""
    numbers = list(pages)
    count = min(count, len(numbers))
    return [numbers[(2 * index + 1) * len(numbers) // (2 * count)] for index in range(count)]
