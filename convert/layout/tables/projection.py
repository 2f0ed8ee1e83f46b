"""A region as the table that its white space makes of it. It shares no rule with the other finders of tables."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ....contract.page.blocks import Block, Cell
from ....text.markers import is_bullet, is_figure, is_sign, is_value
from ...page.geometry import Interval, is_flush, merged, rounded, union
from ...page.glyph_order import is_right_to_left
from ...page.neighbours import Neighbours
from ...page.page_text import PageText
from ...page.phrases import Walls, at_tab_stops, phrases_of
from ...page.pieces import Piece, baselines, joined
from ..inline import runs_of

_MOST_HEAD_LINES = 7
_LEAST_FILLED_SHARE = 0.4
_FULL_SHARE = 0.9
_FIGURE_SHARE = 0.125
_ColumnSpan = tuple[int, int]
"""A first and a last column."""


@dataclass(slots=True)
class _Stack:
    span: _ColumnSpan
    lines: list[list[Piece]]
    row: int
    rows: int = 1


def projected(text: PageText) -> tuple[Block, ...] | None:
    walls = Walls(text.rules)
    phrases = at_tab_stops(phrases_of(text, walls))
    if not _runs_across(phrases):
        return None
    lines = [_with_signs(line) for line in baselines(phrases)]
    near = Neighbours([each for line in lines for each in line], text.rules, walls)
    depth = _head_depth(lines, near)
    if len(columns := _columns([line for line in lines[depth:] if len(line) > 1])) < 2:
        return None
    columns = _with_empty_ones(columns, lines[depth - 1] if depth else ())
    head = _head(lines[:depth], columns, near)
    entries = [*head, *_body(lines[depth:], columns, near, max((each.row + each.rows for each in head), default=0))]
    cells = sorted(map(_cell, entries), key=lambda cell: (cell.row, cell.column))
    ruled = near.floors(lines[0][0].y0, lines[-1][0].y1, columns[0][1], columns[-1][0])
    if not _is_filled(cells, len(columns), phrases, ruled=bool(ruled)):
        return None
    return (Block(kind="table", cells=tuple(cells), box=union(each.box for each in phrases)),)


def _is_filled(cells: list[Cell], columns: int, phrases: Sequence[Piece], *, ruled: bool) -> bool:
    places = [(c.row + down, c.column + on) for c in cells for down in range(c.rows) for on in range(c.columns)]
    # Words alone that leave places empty may only stand side by side.
    figured = sum(is_figure(each.text) for each in phrases) >= _FIGURE_SHARE * len(phrases)
    least = (_LEAST_FILLED_SHARE if ruled or figured else _FULL_SHARE) * (cells[-1].row + 1) * columns
    return cells[-1].row > 0 and len(set(places)) >= max(len(places), least)


def _runs_across(phrases: Sequence[Piece]) -> bool:
    """From the left, and not turned or set letter under letter."""
    letters = sum(len(each.text) == 1 and each.text.isalpha() for each in phrases)
    upright = all(each.line.upright for each in phrases) and 2 * letters < len(phrases)
    return upright and not is_right_to_left("".join(each.text for each in phrases))


def _columns(lines: Sequence[list[Piece]]) -> list[Interval]:
    """The stretches that text covers. A phrase that reaches over a gap of most other lines makes no column."""
    gaps = sorted((a.x1, b.x0) for line in lines for a, b in pairwise(line))
    starts = [start for start, _ in gaps]

    def bridged(piece: Piece) -> int:
        return sum(end < piece.x1 for _, end in gaps[bisect_right(starts, piece.x0) : bisect_left(starts, piece.x1)])

    return merged((each.x0, each.x1) for line in lines for each in line if 2 * bridged(each) <= len(lines))


def _with_signs(line: list[Piece]) -> list[Piece]:
    """A currency sign or a bullet goes with what follows it, and a closing sign with what it closes."""
    groups: list[list[Piece]] = []
    for piece in line:
        last = groups[-1][-1] if groups else None
        opened = last and (is_bullet(last.text) or (is_sign(last.text) and is_value(piece.text)))
        if last and (
            opened
            or (piece.text in ("%", ")", "%)") and is_value(last.text))
            or (last.gap_to(piece) < piece.size / 4 and last.order != piece.order)
        ):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [*map(joined, groups)]


def _head_depth(lines: Sequence[list[Piece]], near: Neighbours) -> int:
    """The lines down to the last with several phrases above the first figures, or else the first row."""
    figured = (at for at, line in enumerate(lines) if any(is_figure(each.text) for each in line[len(line) > 1 :]))
    first = next(figured, _MOST_HEAD_LINES + 1)
    if first <= _MOST_HEAD_LINES and not any(near.passage(each).flows for line in lines[1:first] for each in line[1:]):
        return _depth_above(lines, first)
    depth = 1
    while depth < len(lines) and all(near.passage(each).lines[0] is not each for each in lines[depth]):
        depth += 1
    return depth


def _depth_above(lines: Sequence[list[Piece]], first: int) -> int:
    """The head's depth, where `first` is the first line with figures."""
    plain = (at for at in range(1, first) if not any(each.bold or each.text[0] == "(" for each in lines[at]))
    first = next((at for at in plain if lines[at - 1][0].bold), first)
    left = min(line[0].x0 for line in lines)
    return next((at for at in range(first, 0, -1) if lines[at - 1][-1].x0 > left + 4 * lines[at - 1][-1].size), 0)


def _with_empty_ones(columns: list[Interval], heads: Sequence[Piece]) -> list[Interval]:
    """A head may stand beside its column, as over figures that are set to the right, or over no cells at all."""
    headed = {at for head in heads for at in _under(head, columns)}
    columns = [*columns]
    for head in (each for each in heads if not _under(each, columns)):
        after = sum(end < head.x0 for _, end in columns)
        if (
            own := next((at for at in (after, after - 1) if 0 <= at < len(columns) and at not in headed), None)
        ) is None:
            headed = {at + (at >= after) for at in headed} | {after}
            columns.insert(after, (head.x0, head.x1))
        else:
            headed.add(own)
            columns[own] = min(columns[own][0], head.x0), max(columns[own][1], head.x1)
    return columns


def _under(piece: Piece, columns: Sequence[Interval]) -> list[int]:
    return [
        at
        for at, (start, end) in enumerate(columns)
        if min(end, piece.x1) - max(start, piece.x0) > min(piece.size / 4, piece.width / 2)
    ]


def _span(piece: Piece, columns: Sequence[Interval]) -> _ColumnSpan:
    under = _under(piece, columns) or [
        min(range(len(columns)), key=lambda at: abs(sum(columns[at]) / 2 - piece.centre))
    ]
    return under[0], under[-1]


def _group_span(piece: Piece, columns: Sequence[Interval], near: Neighbours) -> _ColumnSpan:
    """What the rule beneath a head covers, or else the columns over which it is centred."""
    before = near.walls.between(columns[0][0], piece.x0 + 1, piece.middle)
    after = near.walls.between(piece.x1 - 1, columns[-1][1], piece.middle)
    for start, end in [(before[-1], after[0])] if before and after else near.underlines(piece):
        covered = [at for at, (left, right) in enumerate(columns) if start <= (left + right) / 2 <= end]
        if 0 < len(covered) < len(columns):
            return covered[0], covered[-1]
    (first, last), below = _span(piece, columns), near.next(piece, 1)
    if len(_under(piece, columns)) == 1 and below and is_flush(piece.box, below.box, piece.size / 2):
        return first, last

    def fit(span: _ColumnSpan) -> tuple[int, int]:
        off_centre = abs(columns[span[0]][0] + columns[span[1]][1] - 2 * piece.centre) / 2
        return round(off_centre / 2 / piece.size), span[1] - span[0]

    return min(((a, b) for a in range(min(first, 1), first + 1) for b in range(last, len(columns))), key=fit)


def _head(lines: Sequence[list[Piece]], columns: Sequence[Interval], near: Neighbours) -> list[_Stack]:
    entries: list[_Stack] = []
    for line in lines:
        for piece in line:
            is_own = line is lines[-1] or piece.x0 <= columns[0][1]
            span = _span(piece, columns) if is_own else _group_span(piece, columns, near)
            above = _sharing(span, entries)
            if above and above[-1].span == span:
                _add(above[-1], piece)
            else:
                entries.append(_Stack(span, [[piece]], max((each.row + 1 for each in above), default=0)))
    depth = max((each.row + 1 for each in entries), default=0)
    for entry in entries:
        if all(other.row <= entry.row for other in _sharing(entry.span, entries)):
            entry.rows = depth - entry.row
    return entries


def _sharing(span: tuple[int, int], entries: list[_Stack]) -> list[_Stack]:
    return [each for each in entries if each.span[0] <= span[1] and span[0] <= each.span[1]]


def _add(entry: _Stack, piece: Piece) -> None:
    if entry.lines[-1][-1].level_with(piece):
        entry.lines[-1].append(piece)
    else:
        entry.lines.append([piece])


def _body(lines: Sequence[list[Piece]], columns: Sequence[Interval], near: Neighbours, row: int) -> Iterator[_Stack]:
    """A line is a row of its own unless a wrapped text runs through it, or rules part all the rows."""
    open_row: dict[int, _Stack] = {}
    ruled, above = _is_ruled_throughout(lines, columns, near), None
    for line in lines:
        spans = [_span(piece, columns) for piece in line]
        second_value = any(
            first in open_row and is_value(piece.text) and near.passage(piece).lines[0] is piece
            for piece, (first, _) in zip(line, spans, strict=True)
        )
        ends = (near.passage(a).lines[-1].y1 - a.size / 4 for each in open_row.values() for a in each.lines[-1])
        reach = max(ends, default=0)
        parted = above is not None and bool(near.floors(above.middle, line[0].middle, line[0].x0 + 1, line[0].x0 + 2))
        above = line[0]
        if open_row and (second_value or (parted if ruled else reach < line[0].y0 + line[0].size / 4)):
            yield from open_row.values()
            open_row, row = {}, row + 1
        for piece, span in zip(line, spans, strict=True):
            if span[0] in open_row:
                _add(open_row[span[0]], piece)
            else:
                open_row[span[0]] = _Stack(span, [[piece]], row)
    yield from open_row.values()


def _is_ruled_throughout(lines: Sequence[list[Piece]], columns: Sequence[Interval], near: Neighbours) -> bool:
    floors = near.floors(lines[0][0].middle, lines[-1][0].middle, columns[0][1], columns[-1][0])
    full = sum(2 * len(line) > len(columns) and near.passage(line[0]).lines[0] is line[0] for line in lines)
    return len({round(y / 4) for y in floors}) >= max(2, 0.8 * (full - 1))


def _cell(entry: _Stack) -> Cell:
    runs = runs_of([joined(line).spans for line in entry.lines])
    return Cell(
        text="".join(run.printed or run.text for run in runs),
        row=entry.row,
        column=entry.span[0],
        rows=entry.rows,
        columns=entry.span[1] - entry.span[0] + 1,
        runs=runs if any(run.changes_meaning for run in runs) else (),
        box=rounded(union(piece.box for line in entry.lines for piece in line)),
    )
