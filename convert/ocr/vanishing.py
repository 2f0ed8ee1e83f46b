"""Where a page's rows, or its columns, meet in a photo. The origin is its middle, and the unit half its diagonal.

A line is a row of five: the x and y of its start, those of its end, and how far an end may be out of place.
"""

from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]

_TRIED_LINES = 16
_LEAST_ERROR_SLOPE = 0.002
_AGREEING_ERRORS = 2.5
_USUAL_SPREAD = 0.3
_PRIOR_SHARE = 0.03
_PHONE_FOCAL_LENGTH = 1.3


class Fan(NamedTuple):
    """Lines through one point. The one that crosses x = 0 at y has the slope `slope + spread * y`."""

    slope: float
    spread: float

    def crossing(self, x: Floats, y: Floats) -> Floats:
        return (y - self.slope * x) / np.maximum(1 + self.spread * x, 0.1)

    def agrees(self, lines: Floats, slack: float = 0.005) -> NDArray[np.bool_]:
        x0, y0, x1, y1, error = lines.T
        return abs(self.crossing(x1, y1) - self.crossing(x0, y0)) < _AGREEING_ERRORS * error + slack * abs(x1 - x0)


def lengths_of(lines: Floats) -> Floats:
    return abs(lines[:, 2] - lines[:, 0])


def fan_of(lines: Floats, slope: float, deviation: float) -> Fan:
    """The fan that most of the lines, by length, agree on. `slope` is expected, give or take `deviation`."""
    x0, y0, x1, y1, error = lines.T
    lengths, slopes = lengths_of(lines), (y1 - y0) / (x1 - x0)
    errors = np.hypot(error / lengths, _LEAST_ERROR_SLOPE)
    terms, wanted = np.array([1 / errors, (y0 - slopes * x0) / errors]), (slopes - slope) / errors
    prior, fans = np.array([deviation, _USUAL_SPREAD]) ** -2, np.zeros((1, 2))
    pairs = combinations_with_replacement(np.argsort(-lengths, kind="stable")[:_TRIED_LINES], 2)
    support = np.array([np.bincount(pair, minlength=len(lines)) for pair in pairs] + [np.zeros(len(lines))])
    # Each pair of long lines proposes a fan, which is fitted again to the lines that agree with it.
    for _ in range(4):
        chosen = (support > 0)[:, None] * terms
        fans = np.linalg.solve(np.diag(prior) + chosen @ terms.T, chosen @ wanted[:, None])[..., 0]
        support = np.maximum(1 - ((fans @ terms - wanted) / _AGREEING_ERRORS) ** 2, 0)
    return Fan(*fans[(support @ lengths / (1 + _PRIOR_SHARE * fans**2 @ prior)).argmax()] + (slope, 0))


def view_of(rows: Fan, columns: Fan) -> Floats:
    """The homography from the flat page to the photo. `columns` has x and y exchanged."""
    axes = np.array([[1, columns.slope], [rows.slope, 1], [-rows.spread, -columns.spread]])
    return np.column_stack((axes / np.linalg.norm(axes.T * (1, 1, _PHONE_FOCAL_LENGTH), axis=1), (0, 0, 1)))
