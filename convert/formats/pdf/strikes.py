"""Text that a rule runs through: whole words, or single characters of one, as when a digit is amended."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray

from ....contract.page.blocks import Box
from ...ocr import preprocess
from ...page.geometry import Turn, holds_centre
from ...page.page_text import Line, Span
from ...page.tokens import Token, sliced, tokens
from .annotations import ByHeight
from .drawings import Stroke
from .insertions import height_of
from .raster import Raster, largest_zoom

_LEAST_POINTS = 2.0
_MOST_STRIKES = 5_000
_REACH_POINTS = 4
_THROUGH = (0.35, 0.68)
"""Of a line's height, from its top."""
_FULL_SIZE_SHARE = 0.9
_CHARACTER_SLACK_EMS = 0.2
_ON_LETTERS = (0.1, 0.8)
"""Where a slanted stroke may be at the middle of its first and its last word."""
_SAME_END_POINTS, _GRID_RULES = 2, 2
_LOOK_PIXELS = 24
"""For a line's height."""
_INK_LEVELS, _FAINTEST_LEVELS, _INKED_SHARE = 80, 16, 0.75


class _Crossing(NamedTuple):
    line: Line
    words: list[Token]


class BarePage:
    """The page's pixels without its text, drawn only when a stroke is in question."""

    def __init__(self, page: pymupdf.Page, turn: Turn) -> None:
        self._raster = cache(lambda: Raster(page, [(0, 0, page.rect.width, page.rect.height)]))
        self._to_shown = Turn((page.rotation - turn.degrees) % 360, *turn.size)

    def contrast(self, box: Box) -> tuple[NDArray[np.float64], float]:
        """How far each pixel of a stretch of a line is from its ground, and the pixels in a point."""
        zoom = min(_LOOK_PIXELS / (box[3] - box[1]), largest_zoom(box))
        drawn = self._raster().draw(self._to_shown(box), zoom)
        grey = preprocess.turned(drawn, -self._to_shown.degrees % 360).astype(int)
        return np.abs(grey - np.median(grey)), zoom


def add_strikes(bare: BarePage, lines: list[Line], rules: list[Box], characters: Callable[[], Sequence[Box]]) -> None:
    """A StrikeOut annotation draws such a rule too. `characters` gives the boxes of all but spaces, and is slow."""
    if not (across := _level(rules)):
        return
    index = ByHeight(lines)
    for x0, y, x1, _ in across:
        for line in index.level_with((x0, y - _REACH_POINTS, x1, y + _REACH_POINTS)):
            left, top, right, bottom = line.box
            height = bottom - top
            through = _THROUGH[0] * height < y - top < _THROUGH[1] * height
            if through and left - height < x0 < right and left < x1 < right + height:
                size = max(span.size for span in line.spans)
                found = _characters(line, x0, x1, size, characters) or _words(line, x0, x1, size)
                if found and _is_uncovered((max(x0, left), top, min(x1, right), bottom), bare):
                    _strike(line, *found, size)


def _is_uncovered(stretch: Box, bare: BarePage) -> bool:
    """A filled-in value is often set on a white patch, over the form's own line."""
    contrast, _ = bare.contrast(stretch)
    middle = contrast[len(contrast) // 4 : len(contrast) * 3 // 4 + 1]
    return bool((middle >= _FAINTEST_LEVELS).any(axis=0).mean() >= _INKED_SHARE)


def add_loose_strikes(bare: BarePage, lines: list[Line], rules: list[Box], slanted: list[Stroke]) -> None:
    """Strokes that are slanted, or run on past their words. So do lines behind a label, so their pixels are asked."""
    if not (strokes := [*_level(rules), *slanted[:_MOST_STRIKES]]):
        return
    index = ByHeight(lines)
    crossed = {stroke: _crossings(stroke, index) for stroke in strokes}
    idle = np.array([(stroke.x0, stroke.x1) for stroke in crossed if not crossed[stroke]]).reshape(-1, 2)
    for stroke, crossings in crossed.items():
        fresh = [each for each in crossings if not any(span.struck for span in _spans_of(each))]
        if fresh and not _is_of_a_grid(stroke, crossings, idle):
            for line, words in (each for each in fresh if _shows(stroke, each, bare)):
                _strike(line, words[0].start, words[-1].end, max(span.size for span in line.spans))


def _level(rules: list[Box]) -> list[Stroke]:
    across = [rule for rule in rules if rule[2] - rule[0] > max(_LEAST_POINTS, rule[3] - rule[1])][:_MOST_STRIKES]
    return [Stroke(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2) for x0, y0, x1, y1 in across]


def _crossings(stroke: Stroke, index: ByHeight) -> list[_Crossing]:
    top, bottom = sorted((stroke.y0, stroke.y1))
    found = []
    for line in index.level_with((0, top - _REACH_POINTS, 0, bottom + _REACH_POINTS)):
        left, right = max(stroke.x0, line.box[0]), min(stroke.x1, line.box[2])
        if right - left > _LEAST_POINTS and _is_within(_THROUGH, stroke.y_at((left + right) / 2), line):
            middles = ((token, (token.x0 + token.x1) / 2) for token in tokens(line))
            words = [
                each for each, x in middles if left <= x <= right and _is_within(_ON_LETTERS, stroke.y_at(x), line)
            ]
            found += [_Crossing(line, words)] if words else []
    return found


def _is_within(shares: tuple[float, float], y: float, line: Line) -> bool:
    return shares[0] * height_of(line) < y - line.box[1] < shares[1] * height_of(line)


def _spans_of(crossing: _Crossing) -> list[Span]:
    return sliced(crossing.line.spans, crossing.words[0].start, crossing.words[-1].end)


def _is_of_a_grid(stroke: Stroke, crossings: list[_Crossing], idle: NDArray[np.float64]) -> bool:
    """Whether `idle` rules, which cross nothing, have its ends. A table's struck row has them too, but is named."""
    alike = (np.abs(idle - (stroke.x0, stroke.x1)).max(axis=1) < _SAME_END_POINTS).sum()
    is_row = len(crossings) > 1 and any(each.isalpha() for line, _ in crossings for each in line.text)
    return alike >= _GRID_RULES and not is_row


def _shows(stroke: Stroke, crossing: _Crossing, bare: BarePage) -> bool:
    """Whether, without the text, a strong line runs through the words, with one ground above and below it."""
    line, words = crossing
    box = (max(words[0].x0, stroke.x0), line.box[1], min(words[-1].x1, stroke.x1), line.box[3])
    contrast, zoom = bare.contrast(box)
    ink = contrast >= _INK_LEVELS
    reach = len(ink) // 5
    middles = (stroke.y_at(x) - box[1] for x in np.linspace(box[0], box[2], ink.shape[1]).tolist())
    off = np.abs(np.arange(len(ink))[:, None] - np.fromiter(middles, float) * zoom)
    through = (ink & (off <= reach)).any(axis=0) & ~(ink & (off > reach) & (off <= reach + 1)).any(axis=0)
    return bool(through.mean() >= _INKED_SHARE)


def _words(line: Line, x0: float, x1: float, size: float) -> tuple[int, int] | None:
    inside = [token for token in tokens(line) if x0 <= (token.x0 + token.x1) / 2 <= x1]
    ends_with_them = inside and abs(inside[0].x0 - x0) <= size and abs(inside[-1].x1 - x1) <= size
    return (inside[0].start, inside[-1].end) if ends_with_them and x1 - x0 > 2 * _LEAST_POINTS else None


def _characters(
    line: Line, x0: float, x1: float, size: float, characters: Callable[[], Sequence[Box]]
) -> tuple[int, int] | None:
    """If the rule starts or ends inside a word, and at the edges of characters."""
    slack = _CHARACTER_SLACK_EMS * size
    if not any(token.x0 + slack < x < token.x1 - slack for token in tokens(line) for x in (x0, x1)):
        return None
    boxes = sorted(box for box in characters() if holds_centre(line.box, box))
    places = [at for at, each in enumerate(line.text) if not each.isspace()]
    inside = [at for at, box in enumerate(boxes) if x0 <= (box[0] + box[2]) / 2 <= x1]
    if len(boxes) != len(places) or not inside:
        return None
    at_edges = abs(boxes[inside[0]][0] - x0) < slack and abs(boxes[inside[-1]][2] - x1) < slack
    return (places[inside[0]], places[inside[-1]] + 1) if at_edges else None


def _strike(line: Line, start: int, end: int, size: float) -> None:
    crossed = sliced(line.spans, start, end)
    # A fraction's bar stands at the same height, between figures that are smaller or off the line.
    levels = [span.baseline for span in crossed if span.baseline and span.size > _FULL_SIZE_SHARE * size] or [0]
    on_line = crossed[0].size > _FULL_SIZE_SHARE * size and max(levels) - min(levels) < size / 2
    if on_line and any(map(str.isalnum, line.text[start:end])):
        struck = [replace(span, struck=True) for span in crossed]
        line.spans = [*sliced(line.spans, 0, start), *struck, *sliced(line.spans, end, len(line.text))]
