"""An attempt's lines as placed text, in the points of its page."""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from statistics import median

from ...contract.page.blocks import Box
from ..page.geometry import Turn, union
from ..page.page_text import Line, PageText, Span, Word
from .attempt import Attempt
from .hocr import SeenLine, SeenWord, join
from .line_order import in_order
from .typesetting import is_bold, regular

_MEASURED_FONT = "?"
"""Text with no font has sizes that are guesses and no weights. This says that both can be relied on."""
_SAME_SIZE_SHARE, _CELL_GAP_EMS = 0.2, 0.9
_WIDE_GAP_LETTERS = 2.5
"""Justified prose stays under it, and the columns of a table do not."""


def placing(attempt: Attempt, frame: Box, page: tuple[float, float]) -> tuple[Callable[[Box], Box], float]:
    """From the attempt's pixels to the page, turned as the picture was, and the points to a pixel.

    `frame` is the part of the page that the picture showed.
    """
    scale = (frame[2] - frame[0]) / attempt.source_width / attempt.setting.zoom
    left, top, right, bottom = Turn(attempt.setting.turn, *page)(frame)
    # Levelling grows a picture about its middle.
    x = attempt.origin[0] + ((left + right) / scale - attempt.size[0]) / 2
    y = attempt.origin[1] + ((top + bottom) / scale - attempt.size[1]) / 2

    def placed(box: Box) -> Box:
        left, top, right, bottom = (float(side) * scale for side in (box[0] + x, box[1] + y, box[2] + x, box[3] + y))
        return left, top, right, bottom

    return placed, scale


def to_page_text(attempt: Attempt, frame: Box, page: tuple[float, float]) -> PageText:
    turn, (placed, scale) = Turn(attempt.setting.turn, *page), placing(attempt, frame, page)
    measured = any(line.measured for line in attempt.lines)
    seen, rules = (
        regular(attempt.lines, attempt.rules, attempt.tilt)
        if measured
        else (_evenly_sized(attempt.lines), attempt.rules)
    )
    uprights = [rule for rule in rules if rule[0] == rule[2]]
    seen = [line.with_words(words) for line in seen for words in _pieces(line, uprights, attempt.ink.letter)]
    if measured:
        seen = in_order([line for line in seen if line.upright]) + [line for line in seen if not line.upright]
    lines: list[Line] = []
    for index, line in enumerate(seen):
        box = placed(line.box)
        words = [Word(word.text, _within(placed(word.box), box)) for word in line.words]
        span = Span(join(line.words), box, float(line.size) * scale)
        span = replace(span, font=_MEASURED_FONT, bold=is_bold(line.words)) if measured else span
        lines.append(
            Line(box, [span], words, index if measured else line.paragraph, line.upright, overlay=line.overlay)
        )
    text = PageText(*turn.size, lines, [placed(rule) for rule in rules], scanned=True, turn=turn.degrees)
    text.art = [placed(box) for box in attempt.art]
    if (tilt := attempt.tilt * measured) or attempt.setting.levelling:
        text.unlevelled = partial(_unlevelled, tilt, placed((0, 0, 0, 0)), attempt.setting.levelling, turn(frame))
    return text


def _unlevelled(tilt: float, origin: Box, degrees: float, frame: Box, box: Box) -> Box:
    """Undoes the slope that `regular` took out about the origin, and then the turn about the frame's middle."""
    start, middle = complex(*origin[:2]), complex(frame[0] + frame[2], frame[1] + frame[3]) / 2
    corners = (start + (complex(x, y) - start) / complex(1, -tilt) for x in box[::2] for y in box[1::2])
    points = [middle + (corner - middle) * cmath.rect(1, math.radians(degrees)) for corner in corners]
    return union((point.real, point.imag, point.real, point.imag) for point in points)


def _evenly_sized(lines: list[SeenLine]) -> list[SeenLine]:
    sizes: dict[int, list[float]] = {}
    for line in lines:
        sizes.setdefault(line.paragraph, []).append(line.size)
    usual = ((line, median(sizes[line.paragraph])) for line in lines)
    return [
        replace(line, size=size) if abs(line.size - size) < _SAME_SIZE_SHARE * size else line for line, size in usual
    ]


def _within(word: Box, line: Box) -> Box:
    top, bottom = max(word[1], line[1]), min(word[3], line[3])
    return (word[0], top, word[2], bottom) if top < bottom else (word[0], line[1], word[2], line[3])


def _pieces(line: SeenLine, uprights: list[Box], letter: float) -> Iterator[list[SeenWord]]:
    """The line, cut at wide gaps and where a rule crosses it."""
    middle = (line.box[1] + line.box[3]) / 2
    crossing = [rule[0] for rule in uprights if rule[1] <= middle <= rule[3]]
    piece = line.words[:1]
    for before, word in pairwise(line.words):
        start, end = min(before.box[2], word.box[2]), max(before.box[0], word.box[0])
        wide = end - start > (
            _CELL_GAP_EMS * line.size if line.measured else _WIDE_GAP_LETTERS * max(letter, line.size / 2)
        )
        if line.upright and (wide or any(start - letter / 2 < x < end + letter / 2 for x in crossing)):
            yield piece
            piece = []
        piece.append(word)
    yield piece
