"""Ticks and whole numbers that say something only by the heading above them, and are in no table."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from ...contract.page.blocks import Block, Box
from ..page.geometry import holds_centre
from ..page.page_text import Line, PageText
from .structure import in_a_figure

_MARK = re.compile(r"[Xx✓✔✗✘]|[-−+±]?\d{1,4}")
_MAX_MARK_CHARACTERS, _MAX_HEADING_CHARACTERS = 7, 32
_MIN_HEADINGS, _MIN_ROWS, _MOST_MARKS = 3, 2, 400
_MAX_ROW_GAP_EMS, _FLUSH_POINTS, _ROW_STEP_POINTS = 8, 1.5, 2


def loose_marks(text: PageText, blocks: Sequence[Block]) -> list[Box]:
    """The marks under a row of bold headings, if labelled rows fill different columns and no table holds them."""
    marks = [
        line
        for line in text.lines
        if len(line.spans) == 1 and len(line.text) < _MAX_MARK_CHARACTERS and _MARK.fullmatch(line.text.strip())
    ]
    if not _MIN_ROWS <= len(marks) <= _MOST_MARKS:
        return []
    kept = [block.box for block in blocks if block.box and (block.cells or block.kind == "code")]
    loose = {id(m) for m in marks if not in_a_figure(m.box, text) and not any(holds_centre(b, m.box) for b in kept)}
    if len(loose) < _MIN_ROWS:
        return []
    by_height: dict[int, list[Line]] = defaultdict(list)
    for line in text.lines:
        if line.upright and line.text.strip():
            by_height[round(line.box[3] / _ROW_STEP_POINTS)].append(line)
    head: list[Line] = []
    found: list[Box] = []
    filled: set[frozenset[int]] = set()
    floor = 0.0
    for height in sorted(by_height):
        label, *cells = row = sorted(by_height[height], key=lambda line: line.box[0])
        if _is_head(row):
            head, found, filled, floor = row, [], set(), label.box[3]
        elif head and id(label) not in loose and label.box[1] - floor < _MAX_ROW_GAP_EMS * label.spans[0].size:
            under = {at: cell.box for cell in cells if id(cell) in loose and (at := _heading_of(cell.box, head))}
            if under:
                found, floor = found + list(under.values()), label.box[3]
                filled.add(frozenset(under))
            if len(filled) >= _MIN_ROWS:
                return found
    return []


def _is_head(row: list[Line]) -> bool:
    return len(row) >= _MIN_HEADINGS and all(
        line.spans[0].bold and len(line.text) <= _MAX_HEADING_CHARACTERS and line.text.strip()[0].isalpha()
        for line in row
    )


def _heading_of(mark: Box, head: list[Line]) -> int:
    """The place of the heading with which the mark shares an edge or its centre. 0 for the first one or none."""
    at = max(bisect_right(head, mark[2], key=lambda line: line.box[0]) - 1, 0)
    left, right = head[at].box[0] - mark[0], head[at].box[2] - mark[2]
    return at if min(abs(left), abs(right), abs(left + right) / 2) < _FLUSH_POINTS else 0
