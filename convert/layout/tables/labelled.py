"""Blocks of labels with their values, which show themselves by their type and not by figures or rules."""

from collections.abc import Iterator
from itertools import pairwise

from ....text.markers import LONE_MARKER, has_leader, is_value
from ....text.wording import CAPTION
from ...page.pieces import Piece
from .unclaimed_text import Lines, UnclaimedText

_MAX_LABEL_CHARACTERS, _MAX_VALUE_CHARACTERS, _SMALL_LABEL_RATIO = 32, 45, 0.93
_SAME_SIZE_POINTS, _MIN_SIDE_PAIRS = 0.1, 3
_MAX_GAP_EMS, _FLUSH_EMS, _WRAP_GAP_EMS = 1.8, 0.5, 0.6


def labelled(unclaimed: UnclaimedText) -> Iterator[Lines]:
    """Runs of lines in which each value has its label before it, or in which lines of labels and values take turns."""
    for rows in _short_runs(unclaimed.rows):
        lines = list(unclaimed.lines_of(rows))
        start = 0
        while start < len(lines):
            block = max(_labels_beside(lines, start), labels_above(lines, start), key=len)
            start += len(block) or 1
            if len(block) > 1 and not (start < len(lines) and _wraps(lines[start], block[-1])):
                yield block


def labelled_at_the_side(unclaimed: UnclaimedText) -> Iterator[Lines]:
    """Runs of labels with their values at the ends of lines, beside other text such as an address."""
    runs: list[Lines] = []
    for pair in (row[-2:] for row in unclaimed.rows if len(row) > 1 and _is_pair(*row[-2:])):
        above = runs[-1][-1][0] if runs else None
        if above and is_flush(above, pair[0]) and pair[0].y0 - above.y1 < _MAX_GAP_EMS * above.size:
            runs[-1].append(pair)
        else:
            runs.append([pair])
    for run in (run for run in runs if len(run) >= _MIN_SIDE_PAIRS):
        lines = list(unclaimed.lines_of(run))
        label, value = run[0][0], max((pair[1] for pair in run), key=lambda piece: piece.x1)
        inside = unclaimed.pieces_in((label.x0, label.y0, value.x1, run[-1][0].y1))
        if len(inside) == 2 * len(run) == 2 * len(_labels_beside(lines, 0)):
            yield lines


def _short_runs(rows: Lines) -> Iterator[Lines]:
    """Runs of close rows that start with short pieces side by side, one of which may be a label."""
    run: Lines = []
    for row, following in pairwise([*rows, []]):
        if run or (len(row) > 1 and len(following) > 1 and _may_open(row, following)):
            run.append(row)
            long = all(len(piece.text) > _MAX_VALUE_CHARACTERS for piece in row)
            if (
                long
                or not following
                or following[0].y0 - row[0].y1 > _MAX_GAP_EMS * max(row[0].size, following[0].size)
            ):
                yield run
                run = []


def _may_open(row: list[Piece], following: list[Piece]) -> bool:
    if not is_flush(row[0], following[0]):
        return False
    beside = _is_pair(row[0], row[1]) and _is_pair(following[0], following[1])
    return beside or all(map(_is_pair, row, following))


def _is_pair(label: Piece, value: Piece) -> bool:
    if len(label.text) > _MAX_LABEL_CHARACTERS or len(value.text) > _MAX_VALUE_CHARACTERS or value.text[-1] == ":":
        return False
    if not _may_be_label(label.text) or has_leader(value.text) or (value.mono and not label.mono):
        return False
    smaller = label.size < _SMALL_LABEL_RATIO * value.size and bool(label.main.font)
    return label.text[-1] == ":" or (label.bold and not value.bold) or smaller


def _may_be_label(text: str) -> bool:
    capital = text[0].isalpha() and not text[0].islower()
    return capital and not (is_value(text) or LONE_MARKER.fullmatch(text) or CAPTION.match(text))


def is_flush(upper: Piece, lower: Piece) -> bool:
    """Whether the two share a left edge, a right edge or a centre."""
    offsets = upper.x0 - lower.x0, upper.x1 - lower.x1, upper.centre - lower.centre
    return min(map(abs, offsets)) < _FLUSH_EMS * upper.size


def _keeps_to(line: list[Piece], first: list[Piece]) -> bool:
    return len(line) <= len(first) and all(map(is_flush, first, line))


def are_labelled(line: list[Piece]) -> bool:
    """Whether the line is labels and their values in turn."""
    return len(line) % 2 == 0 and all(map(_is_pair, line[::2], line[1::2]))


def _labels_beside(lines: Lines, start: int) -> Lines:
    end = start
    while end < len(lines) and are_labelled(lines[end]) and _keeps_to(lines[end][::2], lines[start][::2]):
        end += 1
    return lines[start:end]


def labels_above(lines: Lines, start: int) -> Lines:
    """The lines from `start` on, as far as each line of labels has a line of values under it."""
    end = start
    while end + 1 < len(lines) and len(lines[start]) > 1:
        labels, values = lines[end : end + 2]
        paired = len(labels) == len(values) and _keeps_to(values, labels) and all(map(_is_pair, labels, values))
        alike = abs(labels[0].size - lines[start][0].size) < _SAME_SIZE_POINTS
        if not (paired and alike and _keeps_to(labels, lines[start])):
            break
        end += 2
    return lines[start:end]


def _wraps(line: list[Piece], last: list[Piece]) -> bool:
    """Whether the line goes on with the text of the block's last line, so that it is no block of single values."""
    close = line[0].y0 - last[0].y1 < _WRAP_GAP_EMS * line[0].size
    same = (above for above in last if is_flush(above, line[0]) and above.bold == line[0].bold)
    return close and any(above.text[-1] != ":" for above in same)
