"""Where the text shows that a table ends, though its rules or its columns go on."""

from collections.abc import Iterator
from itertools import pairwise

from ....text.markers import is_value
from ...page.pieces import Piece
from .header_rows import MAX_UNSURE_LINES, finishes, is_head
from .labelled import is_flush
from .ruling import Ruling, between
from .unclaimed_text import Lines


def cut_at_heads(lines: Lines) -> Iterator[Lines]:
    """The lines of a frame, cut where a head with other columns than the first, no rows or a gap, follows figures."""
    start = 0
    for index in range(2, len(lines)):
        if index >= start + 2 and (cut := _cut_before(lines, start, index)):
            yield lines[start : cut[0]]
            start = cut[1]
    yield lines[start:]


def _cut_before(lines: Lines, start: int, index: int) -> tuple[int, int] | None:
    """Where the table from `start` ends and the next begins, if the line at `index` is the next one's head."""
    line = lines[index]
    head = lines[start + 1] if len(lines[start]) < 2 <= len(lines[start + 1]) else lines[start]
    # Rows that go on from the page before have no head.
    headless = line[0].bold > head[0].bold and _has_figures([head])
    if line[0].text[0].islower() or not (headless or line[0].bold == head[0].bold) or not is_head(line):
        return None
    end, top = _title_before(lines, start, index, head)
    anew = end < top if headless else (end < top or line[0].bold) and _is_new_head(lines, start, end, top, index, head)
    return (end, top) if anew and _has_figures(lines[max(start, end - 2) : end]) and line[0].overlaps(head[0]) else None


def _has_figures(lines: Lines) -> bool:
    return any(is_value(phrase.text) for line in lines for phrase in line[1:])


def _title_before(lines: Lines, start: int, index: int, head: list[Piece]) -> tuple[int, int]:
    """Where the lone lines start and end that stand between the last row and the headings on the line at `index`."""
    top = index
    while top > start + 2 and _opens_headings(lines[top - 1], lines[top], lines[index]):
        top -= 1
    end = top
    while end > start + 1 and len(lines[end - 1]) == 1 and not finishes(lines[end - 1], [lines[end - 2]], head):
        end -= 1
    return end, top


def _is_new_head(lines: Lines, start: int, end: int, top: int, index: int, head: list[Piece]) -> bool:
    line = lines[index]
    other = len(line) != len(head) or not all(any(is_flush(phrase, heading) for heading in head) for phrase in line)
    rowless = all(len(below) == 1 for below in lines[index + 1 : index + MAX_UNSURE_LINES])
    gaps = [lower[0].y0 - upper[0].y1 for upper, lower in pairwise(lines[max(start, top - 3) : top + 1])]
    apart = gaps[-1] > max(gaps[:-1]) + _BLANK_EMS * line[0].size and line[0].text != head[0].text
    large_title = end < top and lines[end][0].size > _TITLE_SIZE_RATIO * line[0].size
    return (other or rowless or apart or large_title) and is_head(head)


_BLANK_EMS, _WRAP_GAP_EMS, _TITLE_SIZE_RATIO = 0.8, 0.4, 1.1


def _opens_headings(line: list[Piece], below: list[Piece], head: list[Piece]) -> bool:
    """Whether the line holds the first words of those of the head's headings that wrap."""
    close = below[0].y0 - line[0].y1 < _WRAP_GAP_EMS * line[0].size
    words = not any(is_value(phrase.text) for phrase in line)
    return close and words and line[0].bold == head[0].bold and line[0].x0 > head[0].x1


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
