"""Places where rules mark out a table."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from ....contract.page.blocks import Box
from ....text.markers import is_caption, is_value
from ....text.wording import CAPTION
from ...page.geometry import merged, union
from ...page.pieces import Piece
from .header_rows import is_head
from .headings import headings_of
from .ruling import RuledShape, between
from .unclaimed_text import Lines, UnclaimedText

_MIN_WIDTH_POINTS = 60.0
_STUB_SHARE = 0.2


def framed(unclaimed: UnclaimedText) -> Iterator[tuple[Lines, bool]]:
    """Each frame's lines, and whether rules run down between its columns."""
    for box, gridded in _frames(unclaimed):
        if lines := _trimmed(unclaimed.lines_in(box), box):
            yield _grown(lines, box, unclaimed, gridded=gridded), gridded


_SAME_WIDTH_POINTS, _SAME_WIDTH_SHARE, _RECENT_STACKS, _MIN_HEIGHT_POINTS = 6, 0.02, 30, 10


def _frames(unclaimed: UnclaimedText) -> Iterator[tuple[Box, bool]]:
    """The box of each grid, or stack of equally wide rules that holds rows, and whether it has vertical rules."""
    stacks: list[list[RuledShape]] = []
    for figure in unclaimed.ruling.figures():
        x0, _, x1, _ = figure.box
        if x1 - x0 < _MIN_WIDTH_POINTS:
            continue
        parts = [figure] if figure.divided else [RuledShape((x0, y, x1, y), False, []) for y in _levels(figure)]
        for part in parts:
            stack = _stack_as_wide(stacks, x0, x1)
            if stack and _holds_rows(unclaimed, stack[-1], part):
                stack.append(part)
            else:
                stacks.append([part])
    frames = [(union(part.box for part in stack), any(part.divided for part in stack)) for stack in stacks]
    yield from sorted(
        (f for f in frames if f[0][3] - f[0][1] > _MIN_HEIGHT_POINTS), key=lambda f: (not f[1], f[0][2] - f[0][0])
    )


def _stack_as_wide(stacks: list[list[RuledShape]], x0: float, x1: float) -> list[RuledShape] | None:
    slack, recent = max(_SAME_WIDTH_POINTS, _SAME_WIDTH_SHARE * (x1 - x0)), stacks[:-_RECENT_STACKS:-1]
    return next((s for s in recent if abs(s[-1].box[0] - x0) < slack and abs(s[-1].box[2] - x1) < slack), None)


_FULL_RULE_SHARE = 0.9


def _levels(figure: RuledShape) -> list[float]:
    width = figure.box[2] - figure.box[0]
    return [rule.at for rule in figure.across if rule.end - rule.start > _FULL_RULE_SHARE * width]


_OVERLAP_POINTS, _EMPTY_GRID_GAP_POINTS, _EMPTY_GAP_POINTS = 3, 5, 14
_OVERHANG_EMS, _MAX_RULE_GAP_EMS, _MAX_ROW_GAP_EMS = 2, 2.6, 5
_MAX_TITLE_BAND_EMS = 3.2
_WIDE_PHRASE_SHARE, _MAX_WIDE_LINE_SHARE, _MIN_ROW_SHARE = 0.75, 0.1, 0.3


def _is_whole(shape: RuledShape, unclaimed: UnclaimedText) -> bool:
    """Whether the shape is a closed grid with more in it than a head or one row, and so a table by itself."""
    if not shape.closed:
        return False
    pieces = unclaimed.pieces_in(shape.box)
    several = bool(pieces) and pieces[-1].middle - pieces[0].middle > pieces[0].size
    return several and (len(shape.across) > 2 or any(any(map(str.isdigit, piece.text)) for piece in pieces))


def _holds_rows(unclaimed: UnclaimedText, upper: RuledShape, lower: RuledShape) -> bool:
    box = (upper.box[0], upper.box[3], upper.box[2], lower.box[1])
    divided, closed = upper.divided and lower.divided, upper.closed and lower.closed
    pieces = unclaimed.pieces_in(box)
    alike = 2 * len(upper.walls & lower.walls) > len(upper.walls | lower.walls)
    whole = not alike and (_is_whole(upper, unclaimed) or _is_whole(lower, unclaimed))
    if not pieces:
        return -_OVERLAP_POINTS < box[3] - box[1] < (_EMPTY_GRID_GAP_POINTS if whole or divided else _EMPTY_GAP_POINTS)
    # What the pieces alone can rule out is ruled out before they are cut into words.
    if whole or _overruns(box, pieces, unclaimed) or not _may_be_rows(box, pieces, unclaimed):
        return False
    lines = unclaimed.lines_in(box)
    return not _is_text(lines, box[2] - box[0], divided=divided, closed=closed) and _are_rows(lines, box, divided)


def _overruns(box: Box, pieces: list[Piece], unclaimed: UnclaimedText) -> bool:
    """Whether the text overhangs the box, or its rows are those of a wider table."""
    x0, y0, x1, y1 = box
    slack = _OVERHANG_EMS * pieces[0].size
    passed = between(unclaimed.ruling.across, y0 + _OVERLAP_POINTS, y1 - _OVERLAP_POINTS)
    wider = sum(rule.covers((x0 + x1) / 2) and rule.end - rule.start > x1 - x0 + slack for rule in passed)
    return wider > 1 or any(p.x0 < x0 - _OVERHANG_EMS * p.size or p.x1 > x1 + _OVERHANG_EMS * p.size for p in pieces)


def _may_be_rows(box: Box, pieces: list[Piece], unclaimed: UnclaimedText) -> bool:
    (x0, y0, x1, y1), size = box, pieces[0].size
    captions = is_caption if y1 - y0 < _MAX_RULE_GAP_EMS * size else CAPTION.match
    if any(captions(piece.text) for piece in pieces) or all(piece.mono for piece in pieces):
        return False
    gaps = [lower - upper for upper, lower in pairwise([y0, *(piece.middle for piece in pieces), y1])]
    if max(gaps[0], gaps[-1]) > _MAX_RULE_GAP_EMS * size or max(gaps) > _MAX_ROW_GAP_EMS * size:
        return False
    prose = [piece in unclaimed.prose for piece in pieces if piece.x0 < x0 + _STUB_SHARE * (x1 - x0)]
    return 2 * sum(prose) <= len(prose)


def _is_text(lines: Lines, width: float, *, divided: bool, closed: bool) -> bool:
    """Whether the lines are none, prose, or what stands between two tables that are both `divided` or `closed`."""
    if len(lines) < 2:
        return not lines
    justified = len(lines) > 2 and 2 * sum(_is_justified(line, width) for line in lines) > len(lines)
    lone = divided and 2 * sum(len(line) == 1 for line in lines) >= len(lines)
    return justified or lone or (closed and _holds_heading(lines))


def _are_rows(lines: Lines, box: Box, divided: bool) -> bool:
    x0, y0, x1, y1 = box
    wide = sum(line[0].width > _WIDE_PHRASE_SHARE * (x1 - x0) for line in lines)
    if len(lines) == 1 and (len(lines[0]) == 1 or divided):
        return not wide and y1 - y0 < _MAX_TITLE_BAND_EMS * lines[0][0].size
    several = sum(len(line) > 1 or line[0].x0 > x0 + _STUB_SHARE * (x1 - x0) for line in lines)
    in_columns = max(map(len, lines)) > 1 or len(merged((line[0].x0, line[0].x1) for line in lines)) > 1
    return wide <= _MAX_WIDE_LINE_SHARE * len(lines) and several >= _MIN_ROW_SHARE * len(lines) and in_columns


_HEADING_SIZE_RATIO = 1.1


def _holds_heading(lines: Lines) -> bool:
    usual = median(phrase.size for line in lines for phrase in line)
    return any(len(line) == 1 and line[0].bold and line[0].size > _HEADING_SIZE_RATIO * usual for line in lines)


_JUSTIFIED_INK_SHARE, _MIN_LOWER_CASE_SHARE = 0.88, 0.5


def _is_justified(line: list[Piece], width: float) -> bool:
    """Whether the line is running text that fills the width, though its wider spaces may have cut it into phrases."""
    words = [word for phrase in line for word in phrase.text.split()]
    full = sum(phrase.width for phrase in line) > _JUSTIFIED_INK_SHARE * width
    return full and sum(word.islower() for word in words) > _MIN_LOWER_CASE_SHARE * len(words)


_TEXT_WIDTH_SHARE, _TITLE_SIZE_RATIO = 0.6, 1.3


def _trimmed(lines: Lines, box: Box) -> Lines:
    """The lines without the title and the notes that a frame often holds too."""
    several = [index for index, line in enumerate(lines) if len(line) > 1]
    if not several:
        return []
    width = box[2] - box[0]

    def is_text(line: list[Piece]) -> bool:
        wide = line[0].width > _TEXT_WIDTH_SHARE * width and line[0].x0 < box[0] + _STUB_SHARE * width
        return wide or line[0].size > _TITLE_SIZE_RATIO * lines[several[0]][0].size or bool(CAPTION.match(line[0].text))

    start = several[0] if any(map(is_text, lines[: several[0]])) else 0
    end = next((index for index in range(several[-1] + 1, len(lines)) if is_text(lines[index])), len(lines))
    return lines[start:end]


_MAX_CELL_WIDTH_SHARE, _HEAD_REACH_EMS, _MAX_HEAD_GAP_EMS = 0.45, 7, 1.2
_HEAD_TIER_GAP_EMS, _WRAP_GAP_EMS, _HALF_LINE_EMS, _ROW_GAP_RATIO = 0.6, 0.4, 0.8, 1.2
_FOOT_REACH_EMS, _BELOW_MIDDLE_EMS, _CLEARANCE_POINTS = 2, 0.3, 0.1


def _starts_further_left(line: list[Piece], left: float, unclaimed: UnclaimedText) -> bool:
    """Whether the line is only the end of a wider table's row."""
    before = unclaimed.pieces_in((0, line[0].middle - 1, left - line[0].size, line[0].middle + 1))
    return any(piece not in unclaimed.prose and unclaimed.words(piece) for piece in before)


def _share_height(one: Piece, other: Piece) -> bool:
    return abs(one.middle - other.middle) < _HALF_LINE_EMS * min(one.size, other.size)


def _grown(lines: Lines, box: Box, unclaimed: UnclaimedText, *, gridded: bool) -> Lines:
    """The lines, with any head above the frame's first rule and any rows below its last."""
    frame = _Frame(lines, box, unclaimed, gridded)
    return [*frame.head_above(), *lines, *frame.rows_below()]


class _Frame:
    """Judges the lines around a frame by those in it."""

    def __init__(self, lines: Lines, box: Box, unclaimed: UnclaimedText, gridded: bool) -> None:
        self.lines, self.unclaimed, self.gridded = lines, unclaimed, gridded
        self.x0, self.y0, self.x1, self.y1 = box
        self.size, self.fullest = lines[0][0].size, max(map(len, lines))
        self.stub_end = max(line[0].x1 for line in lines if len(line) == self.fullest)
        head = sorted(headings_of(lines), key=lambda phrase: phrase.x0) if gridded else []
        head = head if head and head[0].x1 < lines[0][0].x0 else lines[0]
        self.head = head
        self.has_head = is_head(head) and 2 * len(head) > self.fullest and all(head[0].x0 < a[0].x1 for a in lines)

    def rows_below(self) -> Iterator[list[Piece]]:
        y, reach = self.y1, _FOOT_REACH_EMS * self.size
        while below := self.unclaimed.lines_in((self.x0, y + _CLEARANCE_POINTS, self.x1, y + reach)):
            line = below[0]
            if not (self._is_inside(line) and self._is_row(line) and all(is_value(p.text) for p in line[1:])):
                return
            yield line
            y = max(phrase.middle for phrase in line) + _BELOW_MIDDLE_EMS * self.size

    def head_above(self) -> Lines:
        above: Lines = []
        sure, top = 0, self.y0 - _HEAD_REACH_EMS * self.size
        near = self.unclaimed.lines_in((self.x0, top, self.x1, self.y0 - _CLEARANCE_POINTS))
        for line in reversed(near):
            # Beside a heading of two lines, those of one often stand half a line lower.
            level = [phrase for other in near if _share_height(other[0], line[0]) for phrase in other]
            in_row, floor = self._is_row(level), above[-1][0].y0 if above else self.y0
            gap = floor - line[0].y1
            if not (self._is_near(level, above, gap) and self._may_head(line, gap, in_row=in_row)):
                break
            wrapped = self._is_wrapped(line, above[-1:] if sure == len(above) else [], gap)
            above.append(line)
            if in_row or wrapped or self._is_underscored(line[0], floor):
                sure = len(above)
        return above[:sure][::-1]

    def _is_inside(self, line: list[Piece]) -> bool:
        running = line[0].edge and len(line) < self.fullest - 1
        within = line[0].x0 > self.x0 - self.size and line[-1].x1 < self.x1 + self.size
        return within and not running and not CAPTION.match(line[0].text)

    def _is_row(self, line: list[Piece]) -> bool:
        widest = _MAX_CELL_WIDTH_SHARE * (self.x1 - self.x0)
        return len(line) >= max(2, self.fullest / 2) and all(phrase.width < widest for phrase in line)

    def _is_near(self, level: list[Piece], above: Lines, gap: float) -> bool:
        if gap <= _MAX_HEAD_GAP_EMS * self.size:
            return True
        # Where rows are set wide apart, so is the head.
        row_gap = max((b[0].y0 - a[0].y1 for a, b in pairwise([*reversed(above), *self.lines[:2]])), default=0)
        headless = not self.has_head and not any(map(is_head, above))
        return headless and is_head(sorted(level, key=lambda phrase: phrase.x0)) and gap < _ROW_GAP_RATIO * row_gap

    def _may_head(self, line: list[Piece], gap: float, *, in_row: bool) -> bool:
        if not (self._is_inside(line) and (in_row or line[0].x0 > self.stub_end)) or self._is_other_text(line):
            return False
        if not self.has_head or line[0].x0 >= self.head[0].x1:
            return True
        # Over a head that has a heading for the first column too, only headings over several others can stand.
        is_tier = is_head(line) and gap < _HEAD_TIER_GAP_EMS * self.size and line[0].bold >= self.head[0].bold
        return is_tier and (not self.gridded or 2 * len(line) > self.fullest)

    def _is_other_text(self, line: list[Piece]) -> bool:
        labels = line[0].bold > line[-1].bold or any(":" in phrase.text for phrase in line)
        if self.gridded and labels and is_head(self.lines[0]):
            return True
        figures = any(is_value(phrase.text) for phrase in (line if self.gridded else line[:1]))
        return figures and _starts_further_left(line, self.x0, self.unclaimed)

    def _is_wrapped(self, line: list[Piece], sure_below: Lines, gap: float) -> bool:
        under_head = any(map(is_head, sure_below))
        below = sure_below[0] if under_head else self.lines[0]
        return (self.has_head or under_head) and gap < _WRAP_GAP_EMS * self.size and line[0].bold == below[0].bold

    def _is_underscored(self, phrase: Piece, floor: float) -> bool:
        rules = between(self.unclaimed.ruling.across, phrase.middle, floor)
        return any(self.x0 + self.size < rule.start <= phrase.x0 and phrase.x1 <= rule.end for rule in rules)
