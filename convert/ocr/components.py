"""The connected components of a picture's ink."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels


def components_of(ink: Pixels) -> tuple[Pixels, NDArray[np.int32]]:
    """Each pixel's label, and each label's left, top, width, height and area. Label 0 is the paper.

    OpenCV's own statistics visit every pixel. These visit the runs of ink, in half the time.
    """
    count, found = cv2.connectedComponents(ink)
    labels: Pixels = found
    height, width = ink.shape
    framed = cv2.copyMakeBorder(ink, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(0,)).ravel()
    edges = np.flatnonzero(framed[1:] != framed[:-1]).astype(np.int32)
    y, x = np.divmod(edges[::2], width + 2)
    lengths = edges[1::2] - edges[::2]
    owners = labels[y, x].astype(np.intp)
    left, top = np.full((2, count), max(height, width), np.int32)
    right, bottom, area = np.zeros((3, count), np.int32)
    np.minimum.at(left, owners, x)
    np.minimum.at(top, owners, y)
    np.maximum.at(right, owners, x + lengths)
    np.maximum.at(bottom, owners, y + 1)
    np.add.at(area, owners, lengths)
    components = np.column_stack((left, top, right - left, bottom - top, area))
    components[0] = 0, 0, width, height, ink.size - lengths.sum()
    return labels, components
