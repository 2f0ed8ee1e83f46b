"""A picture's rules and the edges of its shading, found in its greys: most are too faint to count as ink."""

import cv2
import numpy as np

from ...contract.page.blocks import Box
from ..page.pixels import Pixels

# `_LETTERS` are lengths in heights of a letter.
_ACROSS_LETTERS, _DOWN_LETTERS, _LONE_DOWN_LETTERS, _SHADE_LETTERS = 4, 2.1, 6, 7
"""The least lengths. A rule down the page that is not long must meet one across, or it is a letter's stem."""
_HALF_THICKNESS_LETTERS, _MEET_LETTERS, _SIDE_LETTERS, _HIDDEN_LETTERS = 0.25, 0.4, 1.5, 14
_RULE_GREYS, _SHADE_GREYS = 9, 5
_EVEN_GREYS, _EVEN_SHARE, _MAX_STEP_PIXELS = 8, 0.75, 7
_CLEAR_SHARE = 0.4
"""Of a rule, this much has paper on both sides. The serifs of a blurred line of text have letters on one."""


def find_rules(grey: Pixels, shaded: Pixels, panels: list[Box], letter: float) -> tuple[list[Box], Pixels]:
    """Each rule and edge by its two ends, which need not be quite level, and a mask of the rules' own pixels.

    `grey` is all dark on white. `shaded` is the same picture as it came, with dark `panels` that have these edges.
    """
    smooth = cv2.blur(grey, (3, 3))
    half = np.ascontiguousarray(cv2.blur(shaded, (3, 3))[::2, ::2])
    ground = cv2.medianBlur(half, int(0.7 * letter) | 1)
    mask = np.zeros(grey.shape, np.uint8)
    across = _ridges(smooth, letter, _ACROSS_LETTERS)
    down = [
        (_flipped(ends), (y, x), own.T) for ends, (x, y), own in _ridges(cv2.transpose(smooth), letter, _DOWN_LETTERS)
    ]
    rules = [ends for ends, *_ in across]
    rules += [ends for ends in _edges(ground, half, letter, _SHADE_LETTERS) if not _is_among(ends, rules, letter)]
    rules += [e for e in panels if e[2] - e[0] > _SHADE_LETTERS * letter and not _is_among(e, rules, letter)]
    sure = [ends for ends, *_ in down if ends[3] - ends[1] > _LONE_DOWN_LETTERS * letter or _meets(ends, rules, letter)]
    down = [each for each in down if each[0] in sure or _goes_on(each[0], sure, letter)]
    for _, (x, y), own in (*across, *down):
        mask[y : y + len(own), x : x + own.shape[1]] |= own
    posts = [_flipped(ends) for ends, *_ in down]
    sides = [
        ends
        for ends in _edges(cv2.transpose(ground), cv2.transpose(half), letter, _SIDE_LETTERS)
        if not _is_among(ends, posts, letter)
    ]
    sides = [ends for ends in map(_flipped, sides) if _is_side(ends, rules, letter)]
    return [*rules, *map(_flipped, posts), *sides], cv2.dilate(mask, np.ones((3, 3), np.uint8))


def _flipped(ends: Box) -> Box:
    return ends[1], ends[0], ends[3], ends[2]


def _runs(marked: Pixels, length: float) -> Pixels:
    kernel = np.ones((1, int(length) | 1), np.uint8)
    return cv2.morphologyEx(marked.view(np.uint8), cv2.MORPH_OPEN, kernel, borderValue=(0,))


def _bridged(runs: Pixels, printed: Pixels, letter: float) -> Pixels:
    """Print that stands close to an edge hides a stretch of it. The pictures are of half the size."""
    closed: Pixels = cv2.morphologyEx(
        runs, cv2.MORPH_CLOSE, np.ones((1, int(_HIDDEN_LETTERS * letter / 2) | 1), np.uint8)
    )
    return runs | (closed & cv2.dilate(printed.view(np.uint8), np.ones((3, int(2 * letter) | 1), np.uint8)))


def _ridges(smooth: Pixels, letter: float, least: float) -> list[tuple[Box, tuple[int, int], Pixels]]:
    """The thin dark lines from left to right: the ends of each, and its pixels with their top left corner."""
    reach = max(2, round(_HALF_THICKNESS_LETTERS * letter))
    depth = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, np.ones((2 * reach + 1, 1), np.uint8))
    thin = _runs(depth > _RULE_GREYS, min(least, _DOWN_LETTERS) * letter)
    # A rule that crosses it leaves a short gap.
    thin = cv2.morphologyEx(thin, cv2.MORPH_CLOSE, np.ones((1, 2 * reach + 3), np.uint8))
    thin = _runs(thin, least * letter)
    found = []
    for ends, (x, y), own in _strokes(thin):
        columns = np.arange(x, x + own.shape[1])
        rows = np.interp(columns, ends[::2], ends[1::2]).round().astype(int)
        middle, above, below = (
            smooth[np.clip(rows + offset, 0, len(smooth) - 1), columns].astype(int) for offset in (0, -reach, reach)
        )
        clear = (np.minimum(above, below) - middle > _RULE_GREYS / 2)[None]
        if _runs(clear, 1.5 * letter).mean() > _CLEAR_SHARE:
            found.append((ends, (x, y), own))
    return found


def _edges(ground: Pixels, half: Pixels, letter: float, least: float) -> list[Box]:
    """The straight steps in the ground of a picture of half the size, in the coordinates of the whole."""
    if len(ground) < 5:
        return []
    upper, lower = ground[:-4], ground[4:]
    # Heavy type darkens the ground too, but unlike shading it is nowhere even.
    even = cv2.absdiff(half, ground) < _EVEN_GREYS
    even = even[:-4] & even[4:]
    steps = (cv2.subtract(*pair) > _SHADE_GREYS for pair in ((upper, lower), (lower, upper)))
    return [
        (2 * x0, 2 * y0 + 4, 2 * x1, 2 * y1 + 4)
        for step in steps
        for (x0, y0, x1, y1), (x, y), own in _strokes(_bridged(_runs(step, least * letter / 2), ~even, letter))
        if own.sum(axis=0).mean() < _MAX_STEP_PIXELS
        and (even[y : y + len(own), x : x + own.shape[1]] & own).any(axis=0).mean() > _EVEN_SHARE
    ]


def _strokes(marked: Pixels) -> list[tuple[Box, tuple[int, int], Pixels]]:
    strokes = []
    for outline in cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0][::-1]:
        x, y, width, height = cv2.boundingRect(outline)
        own = marked[y : y + height, x : x + width]
        if width > 2 * height and cv2.contourArea(outline, True) <= 0:
            rows, columns = np.nonzero(own)
            slope, first = np.polyfit(columns, rows, 1)
            strokes.append(((x, y + first, x + width, y + first + slope * width), (x, y), own))
    return strokes


def _height_at(rule: Box, x: float) -> float:
    return rule[1] + (rule[3] - rule[1]) * (x - rule[0]) / (rule[2] - rule[0])


def _is_among(ends: Box, rules: list[Box], letter: float) -> bool:
    x, y = (ends[0] + ends[2]) / 2, (ends[1] + ends[3]) / 2
    return any(rule[0] < x < rule[2] and abs(_height_at(rule, x) - y) < _MEET_LETTERS * letter for rule in rules)


def _meets(post: Box, rules: list[Box], letter: float) -> bool:
    """Whether an end of the post lies on a rule."""
    reach = _MEET_LETTERS * letter
    return any(
        rule[0] - reach < x < rule[2] + reach and abs(_height_at(rule, x) - y) < reach
        for x, y in (post[:2], post[2:])
        for rule in rules
    )


def _goes_on(post: Box, others: list[Box], letter: float) -> bool:
    """Whether it is a short stretch of another post, from which a row across the table has parted it."""
    return any(
        abs(other[0] + other[2] - post[0] - post[2]) < _MEET_LETTERS * letter
        and max(other[1] - post[3], post[1] - other[3]) < _LONE_DOWN_LETTERS * letter
        for other in others
    )


def _is_side(post: Box, rules: list[Box], letter: float) -> bool:
    """Whether an edge down the page joins the ends of two across it, as the side of a shaded band does."""
    corners = [corner for rule in rules for corner in (rule[:2], rule[2:])]
    return all(any(max(abs(x - a), abs(y - b)) < letter for a, b in corners) for x, y in (post[:2], post[2:]))
