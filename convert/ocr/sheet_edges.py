"""The straight edges of a sheet against its ground, and the marks that must not be cut away with the ground."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from ..page.pixels import Pixels
from .preprocess import square
from .vanishing import Floats

_GREYS_PER_LOG, _BLACK_GREYS = 80, 12
_LOG_GREYS = (_GREYS_PER_LOG * np.log1p(np.arange(256) / _BLACK_GREYS)).astype(np.float32)
"""On this scale a step is as high in a shadow as in the light."""
_BLUR_PIXELS, _GRADIENT_SCALE = 1.5, 16
_FAINT_GRADIENT, _CLEAR_GRADIENT = 28, 45
"""What Canny's detector follows and what it starts from: steps of about 2% and 3% in brightness."""
_STRONG_GRADIENT, _MOST_WEIGHT_RATIO = 200, 3
_VOTE_DEGREES = np.arange(-8, 9)
_MOST_VOTERS, _MOST_TRIES, _MOST_EDGES = 12_000, 20, 12
_ON_LINE_PIXELS, _ALONG_LINE_COSINE = (4, 2, 1.5), 0.9
_MIN_EDGE_SHARE = 0.1
"""Of the picture's shorter side."""
_STEP_PIXELS = 3
_UNSEEN_COST = 0.6
"""What a stretch of outline without an edge costs, where a stretch with one gains 1."""
_CORNER_COSINE = 0.6
_MARK_WINDOW_PIXELS = 15
_MARK_CONTRAST_SHARE, _MARK_GREYS, _MARK_ROUGHNESS_RATIO = 0.08, 12, 7
_MARK_STEP_SHARE, _MIN_BEND_SHARE, _MIN_MARK_PIXELS = 0.6, 0.12, 5


@dataclass(frozen=True, slots=True)
class SheetEdge:
    line: Floats
    """A point's distance inside the edge is the product of this and (x, y, 1)."""
    ends: Floats
    """The two ends of the part that was seen."""


def straight_edges(paper: Pixels) -> list[tuple[Floats, Floats]]:
    """The long straight steps in the brightness of a picture without ink: each one's line, and its points."""
    half = cv2.resize(paper, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    level = cv2.GaussianBlur(cv2.LUT(half, _LOG_GREYS), (0, 0), _BLUR_PIXELS)
    dx, dy = (cv2.Sobel(level, cv2.CV_32F, *way, scale=_GRADIENT_SCALE).astype(np.int16) for way in ((1, 0), (0, 1)))
    at = np.flatnonzero(cv2.Canny(dx, dy, _FAINT_GRADIENT, _CLEAR_GRADIENT, L2gradient=True) > 0)
    at = at[:: len(at) // _MOST_VOTERS + 1]
    y, x = np.divmod(at, half.shape[1])
    points, facing = np.column_stack((x, y)).astype(float), np.arctan2(dy.ravel()[at], dx.ravel()[at])
    normals = np.column_stack((np.cos(facing), np.sin(facing)))
    # Each point votes for the lines through it that face about as its gradient does.
    degrees = (np.rint(np.degrees(facing)).astype(int)[:, None] + _VOTE_DEGREES) % 360
    turn, reach = np.radians(np.arange(360)), int(np.hypot(*half.shape)) // 2 + 1
    cells = (x[:, None] * np.cos(turn)[degrees] + y[:, None] * np.sin(turn)[degrees]) / 2 + reach
    cells = degrees * 2 * reach + cells.astype(int)
    # A high step counts for more, or a desk's grain would crowd out the short ends of a till receipt.
    strengths = np.hypot(dx.ravel()[at], dy.ravel()[at]).astype(float)
    weights = np.clip(strengths / _STRONG_GRADIENT, 1, _MOST_WEIGHT_RATIO) ** 2
    weights = np.repeat(weights.astype(int), len(_VOTE_DEGREES)).reshape(cells.shape)
    votes, free = np.bincount(cells.ravel(), weights.ravel(), minlength=1), np.ones(len(at), bool)
    least, found = _MIN_EDGE_SHARE * min(half.shape), []
    for _ in range(_MOST_TRIES):
        if votes[best := int(votes.argmax())] < least / 2 or len(found) == _MOST_EDGES:
            break
        voters = free & (cells == best).any(axis=1)
        line, on = _fitted(points, normals, strengths, voters, free)
        if on.sum() >= least:
            found.append((line * (1, 1, 2) - (0, 0, line[:2].sum() / 2), 2 * points[on] + 0.5))
        np.subtract.at(votes, cells[on | voters].ravel(), weights[on | voters].ravel().astype(float))
        free &= ~(on | voters)
    return found


def _fitted(
    points: Floats, normals: Floats, strengths: Floats, on: NDArray[np.bool_], free: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.bool_]]:
    """The line through the points that are `on`, and the free points that lie on it and face as it does."""
    line = np.zeros(3)
    for slack in _ON_LINE_PIXELS:
        if on.sum() < 2:
            break
        # Unweighted, faint specks of the ground that lie on the line, far from the edge, would tilt it.
        weights = strengths[on] ** 2
        middle = weights @ points[on] / weights.sum()
        normal = np.linalg.eigh((points[on] - middle).T * weights @ (points[on] - middle))[1][:, 0]
        normal *= np.sign(normals[on].sum(axis=0) @ normal)
        line = np.append(normal, -normal @ middle)
        on = free & (abs(points @ normal + line[2]) < slack) & (normals @ normal > _ALONG_LINE_COSINE)
    return line, on


def outline(edges: list[tuple[Floats, Floats]], writing: Floats, shape: tuple[int, ...]) -> list[SheetEdge]:
    """The edges, four at most, that best close around the writing. The picture's own frame stands in for the rest.

    A shadow's edge or a joint in the desk loses to the sheet's, as the sides that would meet it stop short or run on.
    `writing` has a row for each place with ink: its x and y, and how much it counts.
    """
    lines, weights = np.array([line for line, _ in edges]), writing[:, 2] / writing[:, 2].sum()
    depths = writing[:, :2] @ lines[:, :2].T + lines[:, 2]
    flipped = weights @ (depths < 0) > 0.5
    lines = np.where(flipped[:, None], -lines, lines)
    left_out, which = np.unique(((depths < 0) != flipped) @ (1 << np.arange(len(lines))), return_inverse=True)
    reach = float(np.hypot(shape[0], shape[1]))
    steps = np.arange(-reach, reach, 2 * _STEP_PIXELS)
    stretches = []
    for index, (line, (_, points)) in enumerate(zip(lines, edges, strict=True)):
        along = line[[1, 0]] * (-1, 1)
        places = steps[:, None] * along - line[2] * line[:2]
        seen = np.histogram(points @ along, np.append(steps, reach + 2 * _STEP_PIXELS) - _STEP_PIXELS)[0] > 0
        framed = ((places >= 0) & (places < shape[::-1])).all(axis=1)
        beyond = (places[framed] @ lines[:, :2].T + lines[:, 2] < 0) & (np.arange(len(lines)) != index)
        stretches.append((places[framed], seen[framed], beyond @ (1 << np.arange(len(lines)))))
    meet = lines[:, :2] @ lines[:, :2].T < _CORNER_COSINE
    choices = [
        sum(1 << index for index in chosen)
        for count in range(5)
        for chosen in combinations(range(len(lines)), count)
        if all(meet[pair] for pair in combinations(chosen, 2))
    ]
    sets, gains = np.array(choices), np.zeros(len(choices))
    for index, (_, seen, beyond) in enumerate(stretches):
        gains += (sets >> index & 1) * ((sets[:, None] & beyond == 0) @ np.where(seen, 1, -_UNSEEN_COST))
    held = (sets[:, None] & left_out == 0) @ np.bincount(which, weights)
    best = choices[(gains * held**2).argmax()]
    sides = [
        (line, places[seen & (beyond & best == 0)])
        for line, (places, seen, beyond) in zip(lines, stretches, strict=True)
    ]
    return [
        SheetEdge(line, seen[[0, -1]])
        for index, (line, seen) in enumerate(sides)
        if best >> index & 1 and len(seen) > 1
    ]


def marks_of(grey: Pixels) -> Pixels:
    """1 for whatever might be writing, dark or light: it stands out from the texture around it, and is not straight."""
    ground = cv2.medianBlur(grey, _MARK_WINDOW_PIXELS)
    contrast = cv2.absdiff(grey, ground)
    roughness = cv2.dilate(cv2.medianBlur(contrast, 2 * _MARK_WINDOW_PIXELS + 1), square(7)).astype(np.float32)
    least = np.maximum(
        np.maximum(_MARK_CONTRAST_SHARE * ground, _MARK_GREYS), _MARK_ROUGHNESS_RATIO * (roughness + 0.5)
    )
    # Beside a shadow's edge or a step in the ground, the median is off and the texture seems to stand out.
    steps = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, square(_MARK_WINDOW_PIXELS))
    least = np.maximum(least, _MARK_STEP_SHARE * steps)
    bends = cv2.cornerEigenValsAndVecs(contrast, 7, 3)
    marks = ((contrast > least) & (bends[..., 1] > _MIN_BEND_SHARE * bends[..., 0])).view(np.uint8)
    count, found = cv2.connectedComponents(cv2.dilate(marks, square(3)))
    labels: Pixels = found
    return marks & (np.bincount(labels[marks > 0], minlength=count) >= _MIN_MARK_PIXELS)[labels]
