"""The lines of one table to its cells."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ....contract.page.blocks import Cell, Run
from ....text.markers import has_leader
from ...page.geometry import rounded, union
from ...page.glyph_order import is_right_to_left
from ...page.pieces import Piece, baselines, joined
from ..inline import runs_of
from .columns import MAX_COLUMNS, Columns
from .entries import Entry, Row, phrases_in
from .head import head_cells, head_length
from .headings import cut_at_rivers
from .rows import rows_of
from .ruling import Rule, Ruling, between

_MIN_PLACED_SHARE = 0.7
_UNDERLINE_DROP_EMS, _UNDERLINE_LEAD_POINTS, _UNDERLINE_TRAIL_EMS = 0.15, 2, 0.5
_OFF_CENTRE_SHARE = 0.1
_MAX_TEXT_PITCH_EMS = 1.5
_CENTRED_EMS, _FLUSH_POINTS = 0.8, 1


def entries_of(lines: list[list[Piece]], ruling: Ruling) -> list[Entry]:
    """The table's entries, or none if it has no columns. Each phrase is in exactly one, and no two overlap."""
    if max(map(len, lines)) > MAX_COLUMNS:
        return []
    ruling = Ruling(_without_underlines(ruling.across, lines), ruling.down)
    lines = cut_at_rivers(lines)
    columns = Columns(lines, ruling)
    if not 2 <= len(columns) <= MAX_COLUMNS:
        return []
    if len(columns) > 2:
        # The edge of a shaded label parts no rows.
        beyond = {rule.at for rule in ruling.across if rule.end > columns.centre(1)}
        ruling.across = [rule for rule in ruling.across if rule.at in beyond]
    placed = [_placed(line, columns) for line in lines]
    if sum(map(len, placed)) < _MIN_PLACED_SHARE * sum(map(len, lines)) and not ruling.down:
        # So many phrases share a column with their neighbour that the lines have no columns in common.
        return []
    length = head_length(placed, ruling, columns)
    for index, line in enumerate(placed):
        _widen_to_rules(line, columns, placed, in_head=index < length)
    for line in placed[length:]:
        _widen_title(line, columns)
    head = head_cells(placed[:length], ruling, columns)
    body = _body(placed[length:], ruling, columns, first_row=max((cell.bottom + 1 for cell in head), default=0))
    return _disjoint(head + body)


def cells_of(entries: list[Entry]) -> tuple[Cell, ...]:
    tops, lefts = sorted({entry.top for entry in entries}), sorted({entry.left for entry in entries})
    backwards = is_right_to_left("".join([phrase.text for phrase in phrases_in(entries)]))
    cells = []
    for entry in entries:
        text, styled = _text_of(entry.phrases)
        row, column = bisect_right(tops, entry.top) - 1, bisect_right(lefts, entry.left) - 1
        rows, width = bisect_right(tops, entry.bottom) - row, bisect_right(lefts, entry.right) - column
        column = len(lefts) - column - width if backwards else column
        box = rounded(union([phrase.box for phrase in entry.phrases]))
        cells.append(Cell(text=text, row=row, column=column, rows=rows, columns=width, runs=styled, box=box))
    return tuple(sorted(cells, key=lambda cell: (cell.row, cell.column)))


def _text_of(phrases: list[Piece]) -> tuple[str, tuple[Run, ...]]:
    """A cell's text, and its runs if their styles change what it means."""
    runs = runs_of([joined(line).spans for line in ([phrases] if len(phrases) == 1 else baselines(phrases))])
    text = "".join([run.printed or run.text for run in runs])
    if any(has_leader(phrase.text) for phrase in phrases):
        return text.strip(" …"), ()
    return text, runs if any(run.changes_meaning for run in runs) else ()


def _without_underlines(rules: list[Rule], lines: list[list[Piece]]) -> list[Rule]:
    underlines = {
        rule
        for line in lines
        for rule in between(rules, line[0].middle, line[0].y1 + _UNDERLINE_DROP_EMS * line[0].size)
        if any(
            phrase.x0 - _UNDERLINE_LEAD_POINTS <= rule.start
            and rule.end <= phrase.x1 + _UNDERLINE_TRAIL_EMS * phrase.size
            for phrase in line
        )
    }
    return [rule for rule in rules if rule not in underlines]


def _placed(line: list[Piece], columns: Columns) -> Row:
    row: Row = []
    for phrase in (part for whole in line for part in columns.cut(whole)):
        left, right = columns.under(phrase)
        if row and left <= row[-1].right < right:
            left = row[-1].right + 1
        elif row and row[-1].left < left <= row[-1].right:
            row[-1].right = left - 1
        if row and left <= row[-1].right:
            row[-1].phrases = [joined([*row[-1].phrases, phrase])]
        else:
            row.append(Entry([phrase], left, right))
    return row


def _widen_to_rules(line: Row, columns: Columns, lines: list[Row], *, in_head: bool) -> None:
    """Widens the line's entries over neighbouring columns wherever the rule between them breaks off."""
    for index, entry in enumerate(line):
        low = line[index - 1].right + 1 if index else 0
        high = line[index + 1].left - 1 if index + 1 < len(line) else len(columns) - 1
        left, right = _between_rules(entry, columns)
        crossed = columns.gutters[left:right]
        if not crossed or left < low or right > high:
            continue
        if all(gutter.posts for gutter in crossed):
            spans = in_head or (not entry.is_value and all(_mostly_ruled(gutter.posts, lines) for gutter in crossed))
        else:
            start, end = columns.extent(left, right)
            off_centre = abs((start + end) / 2 - entry.phrases[0].centre)
            spans = in_head and left > 0 and off_centre < _OFF_CENTRE_SHARE * (end - start)
        if spans:
            entry.left, entry.right = left, right


def _between_rules(entry: Entry, columns: Columns) -> tuple[int, int]:
    phrase = entry.phrases[0]
    left, right = entry.left, entry.right
    while left > 0 and not columns.gutters[left - 1].passes(phrase):
        left -= 1
    while right < len(columns) - 1 and not columns.gutters[right].passes(phrase):
        right += 1
    return left, right


def _widen_title(line: Row, columns: Columns) -> None:
    """Widens a group's title that stands alone in the middle of a row over all the columns between its rules."""
    entry, phrase = line[0], line[0].phrases[0]
    if len(line) > 1 or not entry.left or entry.is_value:
        return
    walls = [index for index, gutter in enumerate(columns.gutters) if gutter.ruled_at(phrase.middle)]
    first = max((wall + 1 for wall in walls if wall < entry.left), default=0)
    last = min((wall for wall in walls if wall >= entry.right), default=len(columns) - 1)
    flush = abs(phrase.x0 - columns.extent(entry.left, last)[0]) < _FLUSH_POINTS
    if abs(sum(columns.extent(first, last)) / 2 - phrase.centre) < _CENTRED_EMS * phrase.size and not flush:
        entry.left, entry.right = first, last


def _mostly_ruled(posts: list[Rule], lines: list[Row]) -> bool:
    height = lines[-1][0].phrases[0].y1 - lines[0][0].phrases[0].y0
    return sum(post.end - post.start for post in posts) > height / 2


def _body(lines: list[Row], ruling: Ruling, columns: Columns, *, first_row: int) -> list[Entry]:
    heights = [rule.at for rule in ruling.across]
    by_band: dict[int, list[Row]] = defaultdict(list)
    for line in lines:
        parts: dict[int, Row] = defaultdict(list)
        for entry in line:
            parts[bisect_right(heights, entry.phrases[0].middle)].append(entry)
        for band, part in parts.items():
            by_band[band].append(part)
    keys = sorted(by_band)
    entries: list[Entry] = []
    extents: list[tuple[int, int]] = []
    for rows in rows_of([by_band[key] for key in keys], columns):
        extents.append((first_row, first_row + len(rows) - 1))
        for row in rows:
            for entry in row:
                entry.top = entry.bottom = first_row
            entries += row
            first_row += 1
    borders = [ruling.across[upper:lower] for upper, lower in pairwise(keys)]
    _span_rows(entries, extents, borders, columns)
    return entries


def _span_rows(entries: list[Entry], bands: list[tuple[int, int]], borders: list[list[Rule]], columns: Columns) -> None:
    """Extends entries over several rows where the rule between the rows breaks off and they hold one text."""
    places = _Places(entries)
    for column in range(len(columns)):
        walled = any(gutter.posts for gutter in columns.gutters[max(column - 1, 0) : column + 1])
        for rows, ruled in _between_borders(bands, borders, columns.centre(column), walled=walled):
            inside = places.entries_in(column, rows)
            alone = len(inside) == 1 or (inside and walled and _are_one_text(inside))
            if alone and (ruled or places.is_label_of(inside, column, rows)):
                for entry in inside:
                    entry.top, entry.bottom = rows[0], rows[-1]


def _between_borders(
    bands: list[tuple[int, int]], borders: list[list[Rule]], x: float, *, walled: bool
) -> Iterator[tuple[range, bool]]:
    """The rows between each two rules that cross `x`, and whether the rules that break off show them to be one cell."""
    closed = [any(rule.covers(x) for rule in border) for border in borders]
    start = 0
    for index, (_, last) in enumerate(bands):
        if index >= len(borders) or closed[index]:
            first, count, start = bands[start][0], index + 1 - start, index + 1
            yield range(first, last + 1), (walled or sum(closed) > 1) and 1 < count == last + 1 - first


class _Places:
    """Where the entries stood before any was extended."""

    def __init__(self, entries: list[Entry]) -> None:
        self._by_place: dict[tuple[int, int], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._by_place[entry.left, entry.top].append(entry)
        self._heights = {entry.top: entry.phrases[0].middle for entry in entries}
        self._figured = {round(entry.phrases[0].middle) for entry in entries if entry.left and entry.is_value}

    def entries_in(self, column: int, rows: range) -> list[Entry]:
        return [entry for row in rows for entry in self._by_place.get((column, row), ())]

    def is_label_of(self, inside: list[Entry], column: int, rows: range) -> bool:
        # Labels for several rows stand to the left of those for one.
        if 2 * len(inside) > len(rows) or (column and len(inside) > 1 and all((0, a) in self._by_place for a in rows)):
            return False
        # Half way down two rows, a label is level with the figures of neither.
        level = len(rows) == 2 and any(round(entry.phrases[0].middle) in self._figured for entry in inside)
        return not level and _is_centred(inside, self._heights[rows[0]], self._heights[rows[-1]])


def _is_centred(entries: list[Entry], top: float, bottom: float) -> bool:
    """Whether the entries are a label that stands half way between the middles of two rows, as one for them all."""
    phrases = phrases_in(entries)
    _, y0, _, y1 = union(phrase.box for phrase in phrases)
    size = phrases[0].size
    off = abs((y0 + y1) / 2 - (top + bottom) / 2)
    is_label = entries[0].left == entries[0].right <= 1 and not (entries[0].left and entries[0].is_value)
    return is_label and bottom - top > size and off < min(_CENTRED_EMS * size, (bottom - top) / 4)


def _are_one_text(entries: list[Entry]) -> bool:
    """Whether the entries are lines of one cell. Where a scan's rule has only faded, each starts with a capital."""
    phrases = [entry.phrases[0] for entry in entries]
    close = all(lower.middle - upper.middle < _MAX_TEXT_PITCH_EMS * upper.size for upper, lower in pairwise(phrases))
    afresh = not phrases[0].main.font and all(phrase.text[0].isupper() for phrase in phrases) if phrases else False
    return close and not afresh and not any(entry.is_value and entry.left for entry in entries[:-1])


def _disjoint(entries: list[Entry]) -> list[Entry]:
    """The entries without overlaps: those that start in one place merge, and a span stops short of any other cell."""
    cells: dict[tuple[int, int], Entry] = {}
    taken: dict[tuple[int, int], Entry] = {}
    for entry in sorted(entries, key=lambda entry: (entry.top, entry.left)):
        if owner := taken.get((entry.top, entry.left)):
            if owner.top == entry.top:
                owner.phrases += entry.phrases
                continue
            for place in [
                (row, column)
                for row in range(entry.top, owner.bottom + 1)
                for column in range(owner.left, owner.right + 1)
            ]:
                del taken[place]
            owner.bottom = entry.top - 1
        blocked = (column for column in range(entry.left, entry.right + 1) if (entry.top, column) in taken)
        entry.right = next(blocked, entry.right + 1) - 1
        cells[entry.top, entry.left] = entry
        for row in range(entry.top, entry.bottom + 1):
            taken |= {(row, column): entry for column in range(entry.left, entry.right + 1)}
    return list(cells.values())
