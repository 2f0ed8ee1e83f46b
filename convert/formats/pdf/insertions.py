"""Text for what a page draws and does not write, put at its place among the lines."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ....contract.page.blocks import Box
from ...page.geometry import union
from ...page.glyph_order import is_right_to_left
from ...page.page_text import Line, Span, Word
from ...page.tokens import Token, sliced, tokens

_OVERLAP_POINTS, _EDGE_POINTS = 0.7, 0.8
_SAME_LINE_EMS, _JOINED_GAP_EMS, _SPACE_EMS = 0.3, 1.6, 0.25


class Insertion(NamedTuple):
    text: str
    box: Box
    row: list[Line]
    """The lines beside it, from the left. There is at least one."""


def inserted(lines: list[Line], rules: list[Box], insertions: list[Insertion]) -> tuple[list[Line], list[Box]]:
    """The lines with the insertions, and the rules without the edges of what they stand for, which part no cells."""
    if not insertions:
        return lines, rules
    boxes = np.array([each.box for each in insertions])
    starts, ends = boxes[:, :2] - _EDGE_POINTS, boxes[:, 2:] + _EDGE_POINTS
    kept = [rule for rule in rules if not ((starts <= rule[:2]) & (ends >= rule[2:])).all(axis=1).any()]
    return _placed(lines, insertions), kept


def height_of(line: Line) -> float:
    return line.box[3] - line.box[1]


def _tokens(line: Line) -> list[Token]:
    """As `tokens`, but a lone word has its own box: its line's may take in spaces, and so the mark beside it."""
    found = tokens(line)
    if len(found) == len(line.words) == 1:
        return [found[0]._replace(x0=line.words[0].box[0], x1=line.words[0].box[2])]
    return found


def tokens_within(line: Line, box: Box) -> list[Token]:
    return [
        token for token in _tokens(line) if token.x0 < box[2] - _OVERLAP_POINTS and box[0] + _OVERLAP_POINTS < token.x1
    ]


def _placed(lines: list[Line], marks: list[Insertion]) -> list[Line]:
    """Each mark goes into the line that it opens or stands in, and otherwise makes a line beside the nearest."""
    before: dict[int, list[Line]] = defaultdict(list)
    after: dict[int, list[Line]] = defaultdict(list)
    for each in sorted(marks, key=lambda mark: mark.box[0]):
        character, (left, top, right, bottom) = each.text, each.box
        level = [line for line in each.row if top < line.middle < bottom]
        if hosts := [line for line in level if _opens_or_stands_in(each, line)]:
            label = max(hosts, key=lambda line: len(line.text.strip()))
            for line in hosts:
                _put(line, each.box, character if line is label else "")
            continue
        row = level or each.row
        neighbour = min(row, key=lambda line: max(line.box[0] - right, left - line.box[2]))
        size = height_of(neighbour)
        middle = (top + bottom) / 2
        middle = neighbour.middle if abs(neighbour.middle - middle) < _SAME_LINE_EMS * size else middle
        box = (left, middle - size / 2, right, middle + size / 2)
        span = Span(character, box, size, neighbour.spans[0].font)
        beside = after if neighbour.box[0] < left else before
        beside[id(neighbour)].append(Line(box, [span], [Word(character, box)], neighbour.group))
    return [each for line in lines for each in (*before[id(line)], line, *after[id(line)]) if each.text.strip()]


def _opens_or_stands_in(mark: Insertion, line: Line) -> bool:
    gap = _JOINED_GAP_EMS * height_of(line)
    before, after = (0, gap) if is_right_to_left(line.text) else (gap, 0)
    return line.box[0] - before < mark.box[2] and mark.box[0] < line.box[2] + after


def _put(line: Line, box: Box, character: str) -> None:
    """Puts the character at its place in the line, in the place of any that was typed into the box."""
    typed, backwards = tokens_within(line, box), is_right_to_left(line.text)
    if not (typed or character):
        return
    kept = [token for token in _tokens(line) if token not in typed]
    count = sum((token.x0 < box[0]) != backwards for token in kept)
    before, rest = kept[:count], kept[count:]
    _, top, _, bottom = line.box
    left, right, space = box[0], box[2], _SPACE_EMS * height_of(line)
    if rest:
        # It reaches to a space from its label, so that layout does not make a column of it.
        left, right = (min(left, rest[0].x1 + space), right) if backwards else (left, max(right, rest[0].x0 - space))
    place = (left, top, right, bottom)
    head = sliced(line.spans, 0, before[-1].end) if before else []
    tail = sliced(line.spans, rest[0].start, len(line.text)) if rest else []
    written = " " * bool(before) + character + " " * bool(rest)
    line.spans = [*head, Span(written, place, height_of(line), line.spans[-1].font), *tail]
    words = [Word(token.text, (token.x0, top, token.x1, bottom)) for token in kept]
    line.words = [*words[:count], *[Word(character, place)] * bool(character), *words[count:]]
    line.box = union([place, *(word.box for word in words)])
