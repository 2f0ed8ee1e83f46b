"""A region as lines whose spaces keep its positions. It claims no more than the page does."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from ...contract.page.blocks import Block, Box, Question, Run, plain_text
from ...text.markers import has_leader, is_value
from ..page.geometry import rounded, union
from ..page.glyph_order import is_right_to_left
from ..page.neighbours import Neighbours
from ..page.phrases import at_tab_stops
from ..page.pieces import Piece, joined
from .inline import runs_of

_SPACES_APART = 2
_WORD_GAP_EMS, _TOUCH_EMS = 0.3, 0.1
_SLANTED_EMS = 2.5
_COVERED_SHARE = 0.9
_ROW_EMS = 0.65
_BLANK_LINE_EMS = 0.9
_FLUSH_POINTS = 1.5
_DENSEST = 1.1
"""Smaller print takes its room at its end, and does not widen all that stands over and under it."""


@dataclass(slots=True, eq=False)
class _Spaced:
    text: str
    start: float
    end: float
    before: "_Spaced | None" = None

    @property
    def density(self) -> float:
        return self.width / max(self.end - self.start, 1)

    @property
    def width(self) -> int:
        if self.text.isascii():
            return len(self.text)
        return sum((not unicodedata.combining(c)) + (unicodedata.east_asian_width(c) in "WF") for c in self.text)


def preserved(phrases: Sequence[Piece], near: Neighbours, question: Question) -> Block:
    rows = _rows_at_tab_stops(phrases, near)
    backwards = is_right_to_left("".join([each.text for each in phrases]))
    lines = [_spaced(row, backwards=backwards) for row in rows]
    texts = [text for line in lines for text in line]
    columns, edges = _columns(texts), _edges(texts)
    written = _squeezed([_line(line, columns, edges) for line in lines])
    text = "\n".join(
        f"\n{line}" if above and _stand_apart(above, row, near) else line
        for above, row, line in zip([None, *rows], rows, written, strict=False)
    )
    printed = "\n".join(" ".join(each.text for each in row) for row in rows)
    main = max(phrases, key=lambda each: len(each.text))
    return Block(
        kind="layout",
        runs=(Run(text=text, code=True, printed=printed),),
        box=rounded(union([each.box for each in phrases])),
        font=main.main.font,
        size=round(main.size, 1),
        lines=len(rows),
        unproved=question,
    )


def _rows_at_tab_stops(phrases: Sequence[Piece], near: Neighbours) -> list[list[Piece]]:
    parts: dict[int, list[Piece]] = defaultdict(list)
    for part in at_tab_stops(phrases):
        parts[part.order].append(part)
    return [
        _words_joined([part for each in row for part in parts[each.order] if each.x0 <= part.centre <= each.x1], near)
        for row in _rows(phrases, near)
    ]


def unplaceable(phrases: Sequence[Piece], near: Neighbours) -> list[Box]:
    """Words at a slant, whose column is not where they start, and words that are printed over others."""
    own, turned = set(phrases), (each for each in phrases if not each.line.upright)
    slanted = [each.box for each in turned if min(each.width, each.y1 - each.y0) > _SLANTED_EMS * each.size]
    over = [b.box for a in phrases if (b := near.right.get(a)) and b in own and _is_overprinted(a, b)]
    return (slanted if len(slanted) > 1 else []) + over


def _is_overprinted(one: Piece, other: Piece) -> bool:
    """An answer may be typed over a leader, or over a line to write on."""
    both = one.text + other.text
    wordy = min(len(each.text.strip("_. ")) for each in (one, other)) > 3 and not has_leader(both) and "__" not in both
    covers = -one.gap_to(other) > _COVERED_SHARE * min(one.width, other.width)
    return wordy and covers and abs(one.y1 - other.y1) < one.size / 4


def _rows(phrases: Sequence[Piece], near: Neighbours) -> list[list[Piece]]:
    """The most level neighbours join first, so that a text beside a row cannot part it. None may run into another."""
    row_of = {phrase: [phrase] for phrase in phrases}
    pairs = [(a, b) for a, b in near.pairs if a in row_of and b in row_of]
    for left, right in sorted(pairs, key=lambda pair: (round(abs(pair[0].y1 - pair[1].y1)), pair[0].gap_to(pair[1]))):
        one, other = row_of[left], row_of[right]
        if one is not other and _fit(one, other):
            one += other
            row_of |= dict.fromkeys(other, one)
    rows: list[list[Piece]] = []
    distinct = {id(row): row for row in row_of.values()}.values()
    for row in sorted(distinct, key=lambda row: fmean(each.middle for each in row)):
        if rows and _fit(rows[-1], row):
            rows[-1] += row
        else:
            rows.append(row)
    return rows


def _words_joined(row: Sequence[Piece], near: Neighbours) -> list[Piece]:
    """A word may come in pieces, as with a superscript. Two heads that touch stay two, as do code and prose."""
    groups: list[list[Piece]] = []
    for piece in sorted(row, key=lambda each: each.x0):
        last = groups[-1][-1] if groups else None
        reach = _WORD_GAP_EMS if last and piece.order == last.order + 1 else _TOUCH_EMS
        close = last and piece.x0 - last.x1 < reach * piece.size and piece.order != last.order
        starts_afresh = last and (piece.mono != last.mono or (piece.text[0].isupper() and piece.size == last.size))
        if last and close and not starts_afresh and not near.is_walled_off(last, piece, 1):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [*map(joined, groups)]


def _spaced(row: Sequence[Piece], *, backwards: bool) -> list[_Spaced]:
    """Text that runs from the right is mirrored, since a viewer turns it back."""
    line: list[_Spaced] = []
    for each in reversed(row) if backwards else row:
        start, end = (-each.x1, -each.x0) if backwards else (each.x0, each.x1)
        line.append(_Spaced(plain_text(runs_of([each.spans])).strip(), start, end, line[-1] if line else None))
    return line


def _fit(one: Sequence[Piece], other: Sequence[Piece]) -> bool:
    both = (*one, *other)
    spread = min(max(edges) - min(edges) for edges in ([each.middle for each in both], [each.y1 for each in both]))
    apart = all(a.gap_to(b) > -a.size / 2 for a in one for b in other)
    return apart and spread < _ROW_EMS * max(each.size for each in both)


def _columns(texts: Sequence[_Spaced]) -> dict[float, int]:
    """The column of each place at which a text starts or ends. Their order is kept, and so is all that overlaps."""
    starting: dict[float, list[_Spaced]] = {}
    ending: dict[float, list[_Spaced]] = {}
    for text in texts:
        starting.setdefault(text.start, []).append(text)
        ending.setdefault(text.end, []).append(text)
    found: dict[float, float] = {}
    densities: dict[_Spaced, float] = {}
    last, at, usual = None, 0.0, _DENSEST * median(text.density for text in texts)
    for x in sorted(starting.keys() | ending.keys()):
        if last is not None:
            at += (x - last) * max(densities.values()) if densities else _SPACES_APART * (x - last > _FLUSH_POINTS)
        for text in starting.get(x, ()):
            densities[text] = min(text.density, usual)
            at = max(at, round(found.get(text.before.end, at)) + _SPACES_APART) if text.before else at
        for text in ending.get(x, ()):
            densities.pop(text, None)
            at = max(at, round(found.get(text.start, at)) + text.width)
        found[x], last = at, x
    return {x: round(column) for x, column in found.items()}


def _edges(texts: Sequence[_Spaced]) -> Counter[tuple[int, int]]:
    return Counter(key for text in texts for key in _keys(text))


def _keys(text: _Spaced) -> list[tuple[int, int]]:
    return [(at, round(x / _FLUSH_POINTS)) for at, x in enumerate((text.start, (text.start + text.end) / 2, text.end))]


def _line(
    texts: Sequence[_Spaced], columns: dict[float, int], edges: Counter[tuple[int, int]]
) -> list[tuple[int, _Spaced]]:
    """Each text keeps the edge that it shares with most others."""
    placed, free = [], 0
    for text in texts:
        shared = [sum(edges[side, at + step] for step in (-1, 0, 1)) for side, at in _keys(text)]
        side = max((2, 0, 1) if is_value(text.text) else (0, 2, 1), key=shared.__getitem__)
        side = 0 if text.text.endswith("…") else side
        side = 1 if max(shared) == 1 and len(texts) > 1 and text.before else side
        start = max(columns[text.start] + (columns[text.end] - columns[text.start] - text.width) * side // 2, free)
        placed.append((start, text))
        free = start + text.width + _SPACES_APART
    return placed


def _squeezed(lines: Sequence[list[tuple[int, _Spaced]]]) -> Iterator[str]:
    """Without the columns of spaces that no line needs."""
    used = {at for line in lines for start, text in line for at in range(start, start + text.width + _SPACES_APART)}
    columns = {old: new for new, old in enumerate(sorted(used))}
    for line in lines:
        written, end = "", 0
        for start, text in line:
            written, end = written + " " * (columns[start] - end) + text.text, columns[start] + text.width
        yield written


def _stand_apart(above: Sequence[Piece], row: Sequence[Piece], near: Neighbours) -> bool:
    """A blank line stands for a wide gap, or for a rule that parts rows of several lines."""
    top, bottom = max(each.y1 for each in above), min(each.y0 for each in row)
    if bottom - top > _BLANK_LINE_EMS * row[0].size:
        return True
    return len(above) != len(row) and bool(near.floors(above[0].middle, row[0].middle, row[0].x0 + 1, row[-1].x1 - 1))
