"""Where a table's columns part: at its rules, and at the white space that its lines leave in common."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from ....text.markers import is_value
from ...page.pieces import Piece, joined
from .headings import headings_of
from .ruling import Rule, Ruling

MAX_COLUMNS = 200
_OVERHANG_POINTS = 2
_OVERHANG_WIDTH_PARTS, _PHRASE_START_EMS = 3, 1.5
_GUTTER_SLACK_POINTS = 1
_WIDE_SPACE_EMS, _WIDE_SPACE_RATIO, _WIDE_ONLY_SPACE_EMS = 0.4, 1.4, 0.65


@dataclass(slots=True)
class Gutter:
    left: float
    right: float
    posts: list[Rule] = field(default_factory=list)

    def ruled_at(self, height: float) -> bool:
        return any(post.covers(height) for post in self.posts)

    def passes(self, phrase: Piece) -> bool:
        """Whether a rule runs beside the phrase, if only with a short break where a rule across meets it."""
        return self.ruled_at(phrase.middle) or (self.ruled_at(phrase.y0) and self.ruled_at(phrase.y1))


@dataclass(slots=True)
class _Column:
    x0: float
    x1: float
    lines: set[int]
    figures: bool
    """It holds nothing but values."""
    heading: Piece | None = None

    def take(self, other: "_Column") -> None:
        self.x0, self.x1 = min(self.x0, other.x0), max(self.x1, other.x1)
        self.lines |= other.lines
        self.heading = self.heading or other.heading


class Columns:
    def __init__(self, lines: list[list[Piece]], ruling: Ruling) -> None:
        ruled = _ruled_gutters(lines, ruling)[:MAX_COLUMNS]
        strips: list[list[list[Piece]]] = [[[] for _ in lines] for _ in range(len(ruled) + 1)]
        edges = [gutter.left for gutter in ruled]
        for number, line in enumerate(lines):
            for phrase in line:
                strip = bisect_right(edges, phrase.x0 + _OVERHANG_POINTS)
                if strip >= bisect_left(edges, phrase.x1 - _OVERHANG_POINTS):
                    strips[strip][number].append(phrase)
        head = set(headings_of(lines))
        white = [
            gutter for strip in strips for gutter in _white_gutters([*filter(None, strip)], head, strict=bool(ruled))
        ]
        self.gutters = sorted(ruled + white, key=lambda gutter: gutter.left)
        self._lefts = [gutter.left for gutter in self.gutters]
        self._rights = [gutter.right for gutter in self.gutters]
        self._starts = [min(line[0].x0 for line in lines), *self._rights]
        self._ends = [*self._lefts, max(phrase.x1 for line in lines for phrase in line)]

    def __len__(self) -> int:
        return len(self.gutters) + 1

    def extent(self, first: int, last: int) -> tuple[float, float]:
        return self._starts[first], self._ends[last]

    def centre(self, column: int) -> float:
        return (self._starts[column] + self._ends[column]) / 2

    def under(self, phrase: Piece) -> tuple[int, int]:
        """The first and last column that the phrase reaches into. A phrase in a gutter gets both neighbours."""
        slack = min(_OVERHANG_POINTS, phrase.width / _OVERHANG_WIDTH_PARTS)
        first, last = bisect_right(self._lefts, phrase.x0 + slack), bisect_left(self._rights, phrase.x1 - slack)
        if first < last:
            # Text that overruns a rule still belongs to the cell in which it starts.
            start = min(phrase.centre, phrase.x0 + _PHRASE_START_EMS * phrase.size)
            walls = [i for i in range(first, last) if self.gutters[i].ruled_at(phrase.middle)]
            first = max([first, *(i + 1 for i in walls if self._lefts[i] < start)])
            last = min([last, *(i for i in walls if self._lefts[i] >= start)])
        return min(first, last), max(first, last)

    def cut(self, phrase: Piece) -> list[Piece]:
        """The phrase, split at the gutters of the other lines where it holds cells that are set very close."""
        first, last = self.under(phrase)
        if first == last or not phrase.parts:
            return [phrase]
        spaces = [before.gap_to(word) for before, word in pairwise(phrase.parts)]
        groups = [[phrase.parts[0]]]
        for (before, word), space in zip(pairwise(phrase.parts), spaces, strict=True):
            in_gutter = any(
                before.x1 <= g.right + _GUTTER_SLACK_POINTS and g.left - _GUTTER_SLACK_POINTS <= word.x0
                for g in self.gutters[first:last]
            )
            wide = space > max(_WIDE_SPACE_EMS * word.size, _WIDE_SPACE_RATIO * min(spaces)) or (
                len(spaces) == 1 and space > _WIDE_ONLY_SPACE_EMS * word.size
            )
            if in_gutter and (wide or before.line is not word.line or (is_value(before.text) and is_value(word.text))):
                groups.append([])
            groups[-1].append(word)
        return [joined(group) for group in groups]


_DOUBLE_RULE_POINTS = 5


def _ruled_gutters(lines: list[list[Piece]], ruling: Ruling) -> list[Gutter]:
    centres = sorted(phrase.centre for line in lines for phrase in line)
    heights = sorted(line[0].middle for line in lines)
    gutters: dict[int, Gutter] = {}
    for post in ruling.down:
        before = bisect_left(centres, post.at)
        if 0 < before < len(centres) and bisect_left(heights, post.start) < bisect_right(heights, post.end):
            # Rules with no text between them, such as a double rule, part the same two columns.
            same = next(reversed(gutters), None)
            key = same if same is not None and post.at - gutters[same].left < _DOUBLE_RULE_POINTS else before
            gutters.setdefault(key, Gutter(post.at, post.at)).posts.append(post)
    return [g for g in gutters.values() if not _is_stray(g, lines)]


_STRAY_LINE_SHARE, _CUT_GAP_EMS = 0.25, 0.25


def _is_stray(gutter: Gutter, lines: list[list[Piece]]) -> bool:
    """Whether the rule belongs to a box around the last few rows, such as totals, and not to the table's columns."""
    ruled = [gutter.ruled_at(line[0].middle) for line in lines]
    if any(ruled[: round((1 - _STRAY_LINE_SHARE) * len(lines))]):
        return False
    # Where a cell's text is cut off against the next, the rule alone keeps the two apart.
    pairs = (pair for line, own in zip(lines, ruled, strict=True) if own for pair in pairwise(line))
    return not any(a.x0 < gutter.left < b.x1 and a.gap_to(b) < _CUT_GAP_EMS * a.size for a, b in pairs)


def _white_gutters(lines: list[list[Piece]], head: set[Piece], *, strict: bool) -> list[Gutter]:
    """The gutters that white space shows. The fullest lines go first, so that a spanning heading joins no columns."""
    columns: list[_Column] = []
    spanning: list[Piece] = []
    # Headings with subscripts fall into more phrases than they have columns, so they go after the fullest row.
    fullest = max((len(line) for line in lines if head.isdisjoint(line)), default=0)
    for number in sorted(range(len(lines)), key=lambda number: (-min(len(lines[number]), fullest), -number)):
        spanning += _add_line(columns, lines[number], number, head)
        if len(columns) > 2 * MAX_COLUMNS:
            return []
    kept = _merged(_under_their_headings(columns), lines, spanning, strict=strict)
    return [Gutter(left.x1, right.x0) for left, right in pairwise(kept)]


def _add_line(columns: list[_Column], line: list[Piece], number: int, head: set[Piece]) -> list[Piece]:
    """Starts or widens a column with each phrase. Gives those that span several."""
    spanning: list[Piece] = []
    for phrase in line:
        first = bisect_right(columns, phrase.x0, key=lambda column: column.x1)
        end = bisect_left(columns, phrase.x1, key=lambda column: column.x0)
        if end - first > 1:
            # A note across the table says nothing about its columns.
            is_note = not first and end > 2 and len(line) == 1 and number > 0
            spanning += [] if is_note else [phrase]
            continue
        if end <= first:
            columns.insert(first, _Column(phrase.x0, phrase.x1, {number}, is_value(phrase.text)))
        else:
            column = columns[first]
            column.lines.add(number)
            column.figures = column.figures and is_value(phrase.text)
            if len(line) > 1 or _stays_near(phrase, columns, first):
                column.x0, column.x1 = min(column.x0, phrase.x0), max(column.x1, phrase.x1)
        if phrase in head:
            columns[first].heading = phrase
    return spanning


def _merged(columns: list[_Column], lines: list[list[Piece]], spanning: list[Piece], *, strict: bool) -> list[_Column]:
    """The columns, with each that is not distinct from the one before made part of a neighbour."""
    kept = columns[:1]
    for column, following in zip(columns[1:], [*columns[2:], None], strict=False):
        beside = len(kept) == 1 and all(_is_between_rows(lines, number) for number in kept[0].lines)
        if beside or _distinct(kept[-1], column, spanning, len(lines), strict=strict):
            kept.append(column)
            continue
        nearer_next = following and following.x0 - column.x1 < column.x0 - kept[-1].x1
        if following and nearer_next and not column.lines & following.lines and kept[-1].lines & following.lines:
            following.take(column)
        else:
            kept[-1].take(column)
    return kept


_HALF_LINE_EMS = 0.9


def _is_between_rows(lines: list[list[Piece]], number: int) -> bool:
    """Whether the line is a lone label half way between two close rows, as one that stands beside several does."""
    phrase = lines[number][0]
    if len(lines[number]) > 1 or not 0 < number < len(lines) - 1:
        return False
    return all(abs(lines[n][0].middle - phrase.middle) < _HALF_LINE_EMS * phrase.size for n in (number - 1, number + 1))


def _under_their_headings(columns: list[_Column]) -> list[_Column]:
    """The columns, with each heading that stands over nothing joined to a neighbour that has no heading.

    Headings that are set left or centred often miss figures that are set right.
    """
    kept: list[_Column] = []
    for column in columns:
        before = kept[-1] if kept else None
        if before and before.heading and len(before.lines) == 1 and not column.heading and column.figures:
            before.take(column)
        else:
            kept.append(column)
    return kept


_NEAR_COLUMN_EMS = 2


def _stays_near(phrase: Piece, columns: list[_Column], index: int) -> bool:
    """Whether the phrase may widen its column. Alone on its line, it may be a heading that crosses the gutter."""
    return index == 0 or abs(phrase.x0 - columns[index].x0) < _NEAR_COLUMN_EMS * phrase.size


_MIN_SHARED_LINE_SHARE, _MIN_SHARED_LINES = 0.3, 3
_SPARSE_COLUMN_LINES, _MIN_UNSHARED_GAP_POINTS, _MIN_FIGURES_GAP_POINTS = 2, 20, 4
_HEADING_GAP_EMS = 1.5
"""Headings that are further apart than this have a column each, however empty."""
_EMPTY_RULED_HEADING_GAP_EMS = 2.5
"""Between two rules, one heading may be spaced out."""


def _distinct(left: _Column, right: _Column, spanning: list[Piece], lines: int, *, strict: bool) -> bool:
    together = len(left.lines & right.lines)
    crossing = sum(phrase.x0 < left.x1 and phrase.x1 > right.x0 for phrase in spanning)
    if _headings_are_apart(left, right, strict=strict) and not (strict and crossing):
        return True
    if strict:
        return together >= max(2, _MIN_SHARED_LINE_SHARE * lines) and together > crossing
    if not together:
        return not crossing and _are_distinct_unshared(left, right)
    return together >= crossing or together >= max(_MIN_SHARED_LINES, crossing / 2)


def _headings_are_apart(left: _Column, right: _Column, *, strict: bool) -> bool:
    first, second = left.heading, right.heading
    ems = _EMPTY_RULED_HEADING_GAP_EMS if strict and min(len(left.lines), len(right.lines)) == 1 else _HEADING_GAP_EMS
    return bool(first and second and first.gap_to(second) > ems * first.size)


def _are_distinct_unshared(left: _Column, right: _Column) -> bool:
    if left.heading and right.heading:
        # A heading of one line stands half a line below one of two.
        return True
    # No row fills both debit and credit, and a single entry in the wrong one changes its sign.
    if left.figures and right.figures:
        return right.x0 - left.x1 > _MIN_FIGURES_GAP_POINTS
    return (
        min(len(left.lines), len(right.lines)) > _SPARSE_COLUMN_LINES and right.x0 - left.x1 > _MIN_UNSHARED_GAP_POINTS
    )
