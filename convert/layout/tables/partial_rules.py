"""Where the text overrules the rules, which often mark out only a part of a table, or two tables as one."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ....text.markers import is_value
from ...page.geometry import merged, union
from ...page.pieces import Piece
from .header_rows import MAX_UNSURE_LINES, finishes, heading_of, is_head
from .labelled import are_labelled, is_flush
from .phrases import phrase_lines
from .ruling import Ruling, between
from .unclaimed_text import Lines, words_in

_TITLED_HEAD_LINES = 2


def overruling(lines: Lines, frames: list[set[Piece]], ruling: Ruling, *, sideways: bool) -> Lines:
    """The table that the lines make in place of the frames whose words they share, or none if the frames stand.

    The lines must add to a frame, or part it from another block above. Its last rows stay with them.
    What they add beside a frame counts only with `sideways`, since it may be another table.
    """
    words = words_in(lines)
    _, top, _, bottom = union(word.box for word in words)
    boxes = [union(word.box for word in frame) for frame in frames]
    if not sideways and len(merged((box[1], box[3]) for box in boxes)) < len(boxes):
        return []
    last_rows: Lines = []
    for frame, (left, _, right, _) in zip(frames, boxes, strict=True):
        rest = frame - words
        above = phrase_lines((word for word in rest if word.middle < top), ruling)
        below = phrase_lines((word for word in rest if word.middle > bottom), ruling)
        if any(top <= word.middle <= bottom for word in rest):
            return []
        if above:
            if not _starts_afresh(lines, above):
                return []
        elif not any(sideways or (word.x0 < right and word.x1 > left) for word in words - frame):
            return []
        if not any(map(is_head, below[:_TITLED_HEAD_LINES])):
            last_rows += below
    return lines + phrase_lines(words_in(last_rows), ruling) if last_rows else lines


def cut_at_heads(lines: Lines) -> Iterator[Lines]:
    """The lines of a frame, cut where a head with other columns than the first, no rows or a gap, follows figures."""
    start = 0
    for index, line in enumerate(lines):
        head = next((each for each in lines[start : start + 2] if len(each) > 1), lines[start])
        # Rows that go on from the page before have no head.
        headless = line[0].bold > head[0].bold and any(is_value(phrase.text) for phrase in head[1:])
        alike = line[0].bold == head[0].bold or headless
        if index < start + 2 or line[0].text[0].islower() or not alike or not is_head(line):
            continue
        top = index
        while top > start + 2 and _opens_headings(lines[top - 1], lines[top], line):
            top -= 1
        end = top
        while end > start + 1 and len(lines[end - 1]) == 1 and not finishes(lines[end - 1], [lines[end - 2]], head):
            end -= 1
        titled = end < top or line[0].bold
        other = not all(any(is_flush(phrase, heading) for heading in head) for phrase in line) or len(line) != len(head)
        rowless = all(len(below) == 1 for below in lines[index + 1 : index + MAX_UNSURE_LINES])
        figures = any(is_value(phrase.text) for row in lines[max(start, end - 2) : end] for phrase in row[1:])
        gaps = [lower[0].y0 - upper[0].y1 for upper, lower in pairwise(lines[max(start, top - 3) : top + 1])]
        apart = gaps[-1] > max(gaps[:-1]) + _BLANK_EMS * line[0].size and line[0].text != head[0].text
        apart = apart or (end < top and lines[end][0].size > _TITLE_SIZE_RATIO * line[0].size)
        anew = end < top if headless else (other or rowless or apart) and is_head(head)
        if titled and figures and anew and line[0].overlaps(head[0]):
            yield lines[start:end]
            start = top
    yield lines[start:]


_BLANK_EMS, _WRAP_GAP_EMS, _TITLE_SIZE_RATIO = 0.8, 0.4, 1.1


def _opens_headings(line: list[Piece], below: list[Piece], head: list[Piece]) -> bool:
    """Whether the line holds the first words of those of the head's headings that wrap."""
    close = below[0].y0 - line[0].y1 < _WRAP_GAP_EMS * line[0].size
    words = not any(is_value(phrase.text) for phrase in line)
    return close and words and line[0].bold == head[0].bold and line[0].x0 > head[0].x1


_VALUE_SIGN = re.compile(r"[\d:]")
_SAME_COLUMNS_SHARE, _MAX_HEAD_LINES = 0.75, 4


def _starts_afresh(lines: Lines, above: Lines) -> bool:
    """Whether the lines above a headed table hold values of their own, in other columns than the table's."""
    head = max(lines[:_MAX_HEAD_LINES], key=len)
    filled = any(_VALUE_SIGN.search(phrase.text) for line in above for phrase in line)
    return filled and not any(
        len({heading_of(phrase, head) for phrase in line if any(map(phrase.overlaps, head))} - {None})
        > _SAME_COLUMNS_SHARE * len(head)
        for line in above
        if not are_labelled(line)
    )


_SMALL_PRINT_RATIO, _MIN_SMALL_PRINT_LINES = 0.92, 3


def without_small_print(lines: Lines, ruling: Ruling) -> Lines:
    """The lines without a footer in columns: several lines of smaller type that a rule parts from the table's end."""
    size = lines[0][0].size
    end = len(lines)
    while end and all(phrase.main.font and phrase.size < _SMALL_PRINT_RATIO * size for phrase in lines[end - 1]):
        end -= 1
    if end < _MIN_SMALL_PRINT_LINES or len(lines) - end < _MIN_SMALL_PRINT_LINES:
        return lines
    ruled = between(ruling.across, lines[end - 1][0].middle, lines[end][0].middle)
    has_figures = any(is_value(phrase.text) for line in lines[1:end] for phrase in line)
    return lines[:end] if ruled and has_figures else lines
