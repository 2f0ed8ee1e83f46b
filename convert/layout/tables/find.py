"""Finding the tables on a page: first those that rules mark out, then those that only alignment shows."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ....contract.blocks import Box, Cell
from ..geometry import merged, union
from ..markers import CAPTION, LEADER, is_value
from ..pieces import Piece, baselines, joined
from .grid import cells_of, entries_of
from .judge import is_table
from .phrases import phrase_lines, words_of
from .prose import prose_of
from .ruling import Figure, Rule, Ruling, between

_Lines = list[list[Piece]]

_MIN_WIDTH = 60.0
_MAX_ROW_GAP = 3.0
"""In ems, between lines of one table that no rules hold together."""
_MAX_LONE_LINES = 4
_CONTENTS_LINE = re.compile(r"\. ?\. ?\d+$")
_SEVERAL_CELLS = re.compile(r" (?: [-$(]?\d|  |[-$(]?[\d.,]+[%)]? +[-$(]?[\d.,]+[%)]? +[-$(]?\d)|\.\.\. ?\d")


@dataclass(slots=True)
class Table:
    box: Box
    cells: tuple[Cell, ...]
    order: int


def find_tables(pieces: list[Piece], rules: list[Box]) -> tuple[list[Table], list[Piece]]:
    """The tables, and the pieces that are in none of them."""
    page = _Page(pieces, Ruling.of(rules))
    for box, gridded in _frames(page):
        lines = _trimmed(page.lines_in(box), box)
        if lines:
            page.claim(_grown(lines, box, page), gridded=gridded, ruled=True)
    for lines in _aligned(page):
        page.claim(lines, gridded=False, ruled=False)
    return page.tables, page.rest()


class _Page:
    def __init__(self, pieces: list[Piece], ruling: Ruling) -> None:
        self.ruling = ruling
        self.tables: list[Table] = []
        self._pieces = pieces
        self._by_height = sorted(pieces, key=lambda piece: piece.middle)
        self._heights = [piece.middle for piece in self._by_height]
        self._words: dict[Piece, list[Piece]] = {}
        self._claimed: set[Piece] = set()
        self._prose: set[Piece] | None = None

    @property
    def prose(self) -> set[Piece]:
        if self._prose is None:
            self._prose = prose_of(self._pieces)
        return self._prose

    def pieces_in(self, box: Box) -> list[Piece]:
        level = self._by_height[bisect_left(self._heights, box[1]) : bisect_right(self._heights, box[3])]
        return [piece for piece in level if piece.x0 < box[2] and piece.x1 > box[0]]

    def words(self, piece: Piece) -> list[Piece]:
        if piece not in self._words:
            self._words[piece] = words_of(piece)
        return [word for word in self._words[piece] if word not in self._claimed]

    def lines_in(self, box: Box) -> _Lines:
        pieces = self.pieces_in(box)
        whole = {piece for piece in pieces if box[0] <= piece.centre <= box[2] and piece.main.font}
        words = (w for piece in pieces for w in self.words(piece) if piece in whole or box[0] <= w.centre <= box[2])
        return phrase_lines(words, self.ruling)

    def claim(self, lines: _Lines, *, gridded: bool, ruled: bool) -> None:
        words = [word for line in lines for phrase in line for word in phrase.parts or (phrase,)]
        if len(lines) < 2 or not self._claimed.isdisjoint(words):
            return
        box = union(word.box for word in words)
        ruling = self.ruling.within(box)
        ruling.across = sorted(
            ruling.across + [Rule(p.middle, p.x0, p.x1) for line in lines if _is_typed_rule(line) for p in line]
        )
        lines = [line for line in lines if not _is_typed_rule(line)]
        entries = entries_of(lines, ruling) if lines else []
        if entries and is_table(entries, gridded=gridded and _is_regular(ruling, box), ruled=ruled):
            self.tables.append(Table(box, cells_of(entries), min(word.order for word in words)))
            self._claimed.update(words)

    def rest(self) -> list[Piece]:
        if not self.tables:
            return self._pieces
        rest = []
        for piece in self._pieces:
            if piece not in self._words or len(free := self.words(piece)) == len(self._words[piece]):
                rest.append(piece)
            elif free:
                rest.append(joined(free))
        return rest


def _is_regular(ruling: Ruling, box: Box) -> bool:
    """Most of a grid's inner rules run most of its height. The sides of a chart's bars do not."""
    lengths: dict[int, float] = defaultdict(float)
    for post in ruling.down:
        if box[0] < post.at < box[2]:
            lengths[round(post.at / 3)] += post.end - post.start
    return 2 * sum(length > 0.6 * (box[3] - box[1]) for length in lengths.values()) >= len(lengths)


def _is_typed_rule(line: list[Piece]) -> bool:
    return all(len(phrase.text) > 3 and not phrase.text.strip("-_= ") for phrase in line)


def _frames(page: _Page) -> Iterator[tuple[Box, bool]]:
    """Grids, and stacks of rules of one width with rows between them."""
    stacks: list[list[Figure]] = []
    for figure in page.ruling.figures():
        x0, _, x1, _ = figure.box
        if x1 - x0 < _MIN_WIDTH:
            continue
        parts = [figure] if figure.divided else [Figure((x0, y, x1, y), False, []) for y in _levels(figure)]
        for part in parts:
            slack = max(6, 0.02 * (x1 - x0))
            same = (s for s in stacks[:-30:-1] if abs(s[-1].box[0] - x0) < slack and abs(s[-1].box[2] - x1) < slack)
            stack = next(same, None)
            if stack and _holds_rows(page, stack[-1], part):
                stack.append(part)
            else:
                stacks.append([part])
    frames = [(union(part.box for part in stack), any(part.divided for part in stack)) for stack in stacks]
    yield from sorted((f for f in frames if f[0][3] - f[0][1] > 10), key=lambda f: (not f[1], f[0][2] - f[0][0]))


def _levels(figure: Figure) -> list[float]:
    width = figure.box[2] - figure.box[0]
    return [rule.at for rule in figure.across if rule.end - rule.start > 0.9 * width]


def _holds_rows(page: _Page, upper: Figure, lower: Figure) -> bool:
    box = (upper.box[0], upper.box[3], upper.box[2], lower.box[1])
    x0, y0, x1, y1 = box
    pieces = page.pieces_in(box)
    if not pieces:
        return -3 < y1 - y0 < (5 if upper.divided and lower.divided else 14)
    if any(CAPTION.match(p.text) or p.x0 < x0 - 2 * p.size or p.x1 > x1 + 2 * p.size for p in pieces):
        return False
    # What the pieces alone can rule out is ruled out before they are cut into words.
    size = pieces[0].size
    gaps = [lower - upper for upper, lower in pairwise([y0, *(piece.middle for piece in pieces), y1])]
    if max(gaps[0], gaps[-1]) > 2.6 * size or max(gaps) > 5 * size or all(piece.mono for piece in pieces):
        return False
    first = [piece for piece in pieces if piece.x0 < x0 + 0.2 * (x1 - x0)]
    if 2 * sum(piece in page.prose for piece in first) > len(first):
        return False
    lines = page.lines_in(box)
    if not lines:
        return False
    if upper.divided and lower.divided and len(lines) > 1 and 2 * sum(len(line) == 1 for line in lines) >= len(lines):
        return False
    wide = sum(line[0].width > 0.75 * (x1 - x0) for line in lines)
    several = sum(len(line) > 1 or line[0].x0 > x0 + 0.2 * (x1 - x0) for line in lines)
    if len(lines) == 1 and (len(lines[0]) == 1 or (upper.divided and lower.divided)):
        return not wide and y1 - y0 < 2.6 * lines[0][0].size
    return wide <= 0.1 * len(lines) and several >= 0.3 * len(lines) and any(len(line) > 1 for line in lines)


def _trimmed(lines: _Lines, box: Box) -> _Lines:
    """Without the title and the notes that a frame often holds too."""
    several = [index for index, line in enumerate(lines) if len(line) > 1]
    if not several:
        return []
    width = box[2] - box[0]

    def is_text(line: list[Piece]) -> bool:
        wide = line[0].width > 0.6 * width and line[0].x0 < box[0] + 0.2 * width
        return wide or line[0].size > 1.3 * lines[several[0]][0].size or bool(CAPTION.match(line[0].text))

    start = several[0] if any(map(is_text, lines[: several[0]])) else 0
    end = next((index for index in range(several[-1] + 1, len(lines)) if is_text(lines[index])), len(lines))
    return lines[start:end]


def _grown(lines: _Lines, box: Box, page: _Page) -> _Lines:
    """With a head above the first rule, and rows below the last."""
    x0, y0, x1, y1 = box
    size = lines[0][0].size
    fullest = max(map(len, lines))
    stub_end = max(line[0].x1 for line in lines if len(line) == fullest)

    def is_inside(line: list[Piece]) -> bool:
        running = line[0].edge and len(line) < fullest - 1
        return line[0].x0 > x0 - size and line[-1].x1 < x1 + size and not running and not CAPTION.match(line[0].text)

    def is_row(line: list[Piece]) -> bool:
        return len(line) >= max(2, fullest / 2) and all(phrase.width < 0.45 * (x1 - x0) for phrase in line)

    above: _Lines = []
    sure = 0
    for line in reversed(page.lines_in((x0, y0 - 7 * size, x1, y0 - 0.1))):
        floor = above[-1][0].y0 if above else y0
        if floor - line[0].y1 > 1.2 * size or not is_inside(line) or not (is_row(line) or line[0].x0 > stub_end):
            break
        above.append(line)
        rules = between(page.ruling.across, line[0].middle, floor)
        if is_row(line) or any(x0 + size < rule.start <= line[0].x0 and line[0].x1 <= rule.end for rule in rules):
            sure = len(above)
    grown = [*reversed(above[:sure]), *lines]
    while below := page.lines_in((x0, y1 + 0.1, x1, y1 + 2 * size)):
        line = below[0]
        if not (is_inside(line) and is_row(line) and all(is_value(phrase.text) for phrase in line[1:])):
            break
        grown.append(line)
        y1 = max(phrase.middle for phrase in line) + 0.3 * size
    return grown


def _aligned(page: _Page) -> Iterator[_Lines]:
    """Runs of lines that each have several phrases, with the lone ones that stand among them."""
    free = [piece for piece in page.rest() if piece.line.upright]
    rows = baselines(free)
    if not _has_rows(rows):
        return
    loose = [kept for row in rows if (kept := [piece for piece in row if piece not in page.prose])]
    if not _has_rows(loose):
        return
    run: _Lines = []
    for line in phrase_lines(
        (w for row in loose for p in row for w in ([p] if p.parts else page.words(p))), page.ruling
    ):
        if run and not _goes_on(run, line, page):
            yield _without_lone_ends(run)
            run = []
        run.append(line)
    yield _without_lone_ends(run)


def _has_rows(rows: _Lines) -> bool:
    """Three likely rows, near enough to be one table."""
    likely = [index for index, row in enumerate(rows) if _may_be_row(row)]
    return any(third - first <= 2 * _MAX_LONE_LINES for first, third in zip(likely, likely[2:], strict=False))


def _may_be_row(row: list[Piece]) -> bool:
    if row[-1].text[-1].isdecimal() and _CONTENTS_LINE.search(" ".join([piece.text for piece in row[-3:]])[-16:]):
        return False
    if len(row) > 2 or (len(row) == 2 and is_value(row[1].text)):
        return not all(piece.mono for piece in row)
    return any(not piece.main.mono and _SEVERAL_CELLS.search(piece.text) for piece in row)


def _goes_on(run: _Lines, line: list[Piece], page: _Page) -> bool:
    last = run[-1]
    size = min(last[0].size, line[0].size)
    reach = _MAX_ROW_GAP if line[0].edge == last[0].edge else 1.2
    if line[0].y0 - last[0].y1 > reach * size or CAPTION.match(line[0].text) or CAPTION.match(last[0].text):
        return False
    recent = [each for each in run[-_MAX_LONE_LINES - 1 :] if len(each) > 1]
    if not recent:
        return len(line) > 1 or len(run) < _MAX_LONE_LINES
    left, right = min(each[0].x0 for each in recent), max(each[-1].x1 for each in recent)
    passed = page.pieces_in((left, last[0].y1, right, line[0].y0))
    if any(piece in page.prose or not page.words(piece) for piece in passed):
        return False
    if _is_typed_rule(line):
        return True
    fullest = max(recent, key=len)
    # A head that starts over, after figures and a gap, starts another table.
    if len(run) > 3 and line[0].y0 - last[0].y1 > size and len(last) > 1 and line[-1].x0 > fullest[1].x0 - size:
        was, now = (sum(is_value(phrase.text) for phrase in each[1:]) for each in (last, line))
        if was > 1 and not now and (len(line) > 1 or any(map(_is_typed_rule, run))):
            return False
    if len(line) == 1:
        text = LEADER.sub("", line[0].text)
        return not (line[0].x0 < fullest[0].x1 and line[0].x1 > fullest[1].x1 and len(text) > 45)
    taken = merged((phrase.x0, phrase.x1) for phrase in (*fullest, *line))
    return len(taken) > 1


def _without_lone_ends(run: _Lines) -> _Lines:
    several = [index for index, line in enumerate(run) if len(line) > 1]
    if len(several) < 3:
        return []
    start, end = several[0], several[-1] + 1
    stub_end = min(run[index][1].x0 for index in several)
    stub_start = min(run[index][0].x0 for index in several)

    def is_close(upper: int) -> bool:
        return run[upper + 1][0].y0 - run[upper][0].y1 < 0.9 * run[upper][0].size

    while start and is_close(start - 1) and run[start - 1][0].x0 > stub_end - 2 * run[start][0].size > stub_start:
        start -= 1
    while end < len(run) and is_close(end - 1) and run[end][0].text[0].islower():
        end += 1
    return run[start:end]
