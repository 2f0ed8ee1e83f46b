"""Where a page's rows, or its columns, meet in a photo, and the view that makes both parallel again."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_TRIED_GUIDES = 16
_AGREEING_DEVIATIONS, _NEAREST_HORIZON_SHARE = 2.5, 0.1
_USUAL_SPREAD = 0.3
"""How far a fan's slope changes from the picture's middle to its corner, in a steep photo."""
_USUAL_FOCAL_LENGTH = 1.3
"""A phone's main camera, in halves of the picture's diagonal."""
_FOCAL_RATIOS, _FOCAL_LOG_DEVIATION, _RIGHT_ANGLE_DEVIATION = np.geomspace(0.5, 4, 61), 0.5, 0.02


@dataclass(frozen=True, slots=True)
class Fan:
    """Lines through one point. The one that crosses x = 0 at y has the slope `slope + spread * y`."""

    slope: float
    spread: float

    def crossing(self, x: Floats, y: Floats) -> Floats:
        """Where the lines through these points cross x = 0."""
        return (y - self.slope * x) / np.maximum(1 + self.spread * x, _NEAREST_HORIZON_SHARE)

    def slope_at(self, x: Floats, y: Floats) -> Floats:
        return self.slope + self.spread * self.crossing(x, y)


def fan_of(guides: Floats, slope: float, deviation: float) -> tuple[Fan, NDArray[np.bool_]]:
    """The fan that most of the guides agree on, and which do. `slope` is expected, give or take `deviation`.

    A guide is a line that should be in the fan: a point's x and y, the slope, its likely error, and the guide's weight.
    """
    x, y, slopes, errors, weights = guides.T
    terms = np.column_stack((np.ones(len(guides)), y - slopes * x))
    expected = np.diag([deviation**-2, _USUAL_SPREAD**-2])
    products = terms[:, :, None] * terms[:, None, :] / errors[:, None, None] ** 2
    pulls = terms * ((slopes - slope) / errors**2)[:, None]

    def fitted(chosen: Floats) -> tuple[Floats, Floats]:
        solved = np.linalg.solve(expected + np.tensordot(chosen, products, 1), (chosen @ pulls)[..., None])
        fans = solved[..., 0].astype(float)
        return fans, abs(fans @ terms.T + slope - slopes) / errors / _AGREEING_DEVIATIONS

    pairs = [(0, 0)][: len(guides)] + list(combinations(np.argsort(-weights, kind="stable")[:_TRIED_GUIDES], 2))
    chosen = np.zeros((len(pairs) + 1, len(guides)))
    for row, pair in zip(chosen, pairs, strict=False):
        row[list(pair)] = 1
    for _ in range(3):
        fans, misses = fitted(chosen)
        chosen = (misses < 1).astype(float)
    fans, misses = fitted(chosen)
    best = (np.maximum(1 - misses**2, 0) @ weights).argmax()
    return Fan(slope + float(fans[best, 0]), float(fans[best, 1])), misses[best] < 1


def view_of(rows: Fan, columns: Fan) -> Floats:
    """The homography from the flat page to the photo. `columns` has x and y exchanged.

    Both have their origin at the picture's middle, and half its diagonal as their unit. The page's proportions need the
    camera's focal length: it is the likeliest one at which the rows stand at right angles to the columns.
    """
    focal = _USUAL_FOCAL_LENGTH * _FOCAL_RATIOS
    across, down = np.array([1, rows.slope, -rows.spread]), np.array([columns.slope, 1, -columns.spread])
    wide, tall = (np.hypot(np.hypot(*way[:2]), way[2] * focal) for way in (across, down))
    cosine = (across[:2] @ down[:2] + across[2] * down[2] * focal**2) / (wide * tall)
    best = np.hypot(cosine / _RIGHT_ANGLE_DEVIATION, np.log(_FOCAL_RATIOS) / _FOCAL_LOG_DEVIATION).argmin()
    return np.column_stack((across / wide[best], down / tall[best], (0, 0, 1)))
