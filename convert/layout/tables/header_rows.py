"""Places where a row of short headings sets the columns for the lines below it, however sparse those are."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from math import inf

from ....text.markers import has_leader, is_caption, is_value, values_in
from ...page.geometry import is_flush
from ...page.pieces import Piece
from ..pitch import MAX_PADDED_GAP_EMS, is_padding
from .phrases import is_typed_rule
from .ruling import between
from .unclaimed_text import Lines, UnclaimedText

_MAX_HEADING_CHARACTERS, _MIN_HEADINGS, _MIN_HEADING_GAP_EMS = 32, 3, 2
_NEAR_LINES = 3
"""So many under a head may be a part of it."""


def headed(unclaimed: UnclaimedText) -> Iterator[Lines]:
    """Each head with the lines that keep to its columns, if figures stand under some of its headings."""
    rows = unclaimed.rows
    done = 0
    for index, row in enumerate(rows):
        if index < done or not _may_be_head(row) or not _figures_follow(rows[index + 1 : index + _MAX_UNSURE_LINES]):
            continue
        above = reversed(rows[max(done, index - _MAX_UNSURE_LINES) : index])
        if lines := _table(above, (rows[at] for at in range(index, len(rows))), unclaimed):
            yield lines
            done = next((at for at in range(index, len(rows)) if rows[at][0].middle > lines[-1][0].y1), len(rows))


def _table(above: Iterator[list[Piece]], rows: Iterator[list[Piece]], unclaimed: UnclaimedText) -> Lines:
    """The table whose head is on the first of the rows, if there is one. `above` gives the rows over it, upwards."""
    line = next(unclaimed.lines_of([next(rows)]), [])
    if not is_head(line) or (line[0].text[0].isdecimal() and not line[0].bold):
        return []
    marked = _is_marked(line, unclaimed)
    if line[0].mono and not (marked or _is_underlined(line, unclaimed, _NEAR_RULE_EMS)):
        return []
    near = list(islice(rows, _NEAR_LINES))
    following = list(unclaimed.lines_of(near))
    upper, lower = _upper_head(line, unclaimed.lines_of(above), following), _lower_head(line, following)
    if lower and line[0].main.font:
        marked = marked or _is_underlined(lower[-1], unclaimed, _UNDERLINE_REACH_EMS)
    head, foot = _headings(line, chain(*lower, *upper)), (lower[-1] if lower else line)[0].y1
    below = (row for row in chain(near, rows) if not lower or row[0].middle > foot)
    padded = not lower and bool(following) and ((marked and not upper) or is_padding([line, *following], 1))
    lines = unclaimed.lines_of(_within_reach(below, head, unclaimed), head)
    body = _body(head, foot, lines, marked=marked, padded=padded)
    return [*upper, line, *lower, *body] if body else []


def _is_marked(line: list[Piece], unclaimed: UnclaimedText) -> bool:
    marked = all(phrase.bold for phrase in line) or _is_underlined(line, unclaimed, _UNDERLINE_REACH_EMS)
    # OCR gives no weights, and takes the edges of a chart for rules.
    return marked and bool(line[0].main.font)


def _headings(line: list[Piece], others: Iterable[Piece]) -> list[Piece]:
    head = list(line)
    for phrase in others:
        if not any(map(phrase.overlaps, head)):
            insort(head, phrase, key=lambda heading: heading.x0)
    return head


def _may_be_head(row: list[Piece]) -> bool:
    """A quick test on whole pieces. Monospaced text that is padded with spaces is a listing."""
    if len(row) == 1:
        return "  " in row[0].text and not row[0].main.mono
    short = [piece for piece in row if len(piece.text) <= _MAX_HEADING_CHARACTERS]
    return len(short) > 1 and _are_headings(short) and not any(p.main.mono and "  " in p.text for p in short)


def _figures_follow(rows: Lines) -> bool:
    return any(_is_figure(piece) or is_value(piece.text.rpartition("  ")[2]) for row in rows for piece in row)


_BESIDE_EMS = 2


def _within_reach(rows: Iterator[list[Piece]], head: list[Piece], unclaimed: UnclaimedText) -> Iterator[list[Piece]]:
    """The rows without what stands beside the table: beyond a rule after the last heading, or words far beyond it."""
    last = head[-1]
    wall = next((post.at for post in between(unclaimed.ruling.down, last.x1, inf) if post.covers(last.middle)), inf)
    far = last.x1 + _BESIDE_EMS * last.size
    for row in rows:
        near = [piece for piece in row if piece.x0 < wall and (piece.x0 < far or _is_figure(piece))]
        # The head of a wider table is kept whole, so that it is known for one.
        wider = len(row) > len(head) if len(near) > 1 else bool(near) and row[0].bold
        yield row if wider and wall == inf and is_head(row) else near


def is_head(line: list[Piece]) -> bool:
    """Whether the line is short words in one weight, set well apart."""
    if len(line) < 2 or len({phrase.bold for phrase in line if any(map(str.isalpha, phrase.text))}) != 1:
        return False
    widest = max(left.gap_to(right) for left, right in pairwise(line))
    return widest > _MIN_HEADING_GAP_EMS * line[0].size and _are_headings(line)


def _are_headings(line: list[Piece]) -> bool:
    texts = [phrase.text for phrase in line if phrase.text != "#"]
    short = all(len(text) <= _MAX_HEADING_CHARACTERS and ":" not in text for text in texts)
    return short and not values_in(texts) and not any(map(has_leader, texts))


_UNDERLINE_REACH_EMS, _NEAR_RULE_EMS = 1.6, 3.5


def _is_underlined(head: list[Piece], unclaimed: UnclaimedText, reach_ems: float) -> bool:
    first = head[0]
    rules = between(unclaimed.ruling.across, first.middle, first.y1 + reach_ems * first.size)
    return all(any(rule.covers(phrase.centre) for rule in rules) for phrase in head)


_MAX_UNSURE_LINES, _MAX_NOTE_LINES, _TITLE_SIZE_RATIO = 8, 2, 1.2
_MAX_GAP_EMS, _USUAL_GAP_EMS, _GAP_RATIO, _MIN_PLAIN_ROWS = 3.5, 2, 1.6, 3
_SAME_GAP_RATIO = 1.1


def _body(head: list[Piece], foot: float, lines: Iterator[list[Piece]], *, marked: bool, padded: bool) -> Lines:
    """The lines down to the last with a figure in a column of figures, and those that finish its entry.

    A head that is `marked`, by bold type or a rule, needs only one row. If it is `padded`, the first row may stand
    far below it, and that gap sets the reach for the others.
    """
    body = _Body(head, marked)
    for line in lines:
        gap = line[0].y0 - (body.lines[-1][0].y1 if body.lines else foot)
        if (
            gap > body.reach(padded=padded)
            or len(body.lines) - body.sure > _MAX_UNSURE_LINES
            or is_caption(line[0].text)
        ):
            break
        if is_typed_rule(line):
            body.marked |= not body.lines
            body.lines.append(line)
            continue
        placed = [(heading_of(phrase, head), phrase) for phrase in line]
        amounts = body.amounts_in(placed)
        if len(set(amounts)) < len(amounts):
            return []
        if not amounts and body.ends_before(line, placed):
            break
        body.add(line, placed, gap, is_row=bool(amounts))
    return body.finished() if body.is_enough() else []


_UnderHeads = list[tuple[int | None, Piece]]
"""A line's phrases, each with the heading that it stands under."""


class _Body:
    """The lines under a head so far, and how many figures and words stand under each heading."""

    def __init__(self, head: list[Piece], marked: bool) -> None:
        self.head, self.marked, self.lines = head, marked, list[list[Piece]]()
        self.figures, self.words = Counter[int](), Counter[int]()
        self.sure = self.rows = self.notes = 0
        self.widest_gap = 0.0

    def reach(self, *, padded: bool) -> float:
        size, widest = self.head[0].size, self.widest_gap
        reach = max(_USUAL_GAP_EMS * size, min(_MAX_GAP_EMS * size, _GAP_RATIO * widest), _SAME_GAP_RATIO * widest)
        return MAX_PADDED_GAP_EMS * size if padded and not self.lines else min(reach, MAX_PADDED_GAP_EMS * size)

    def amounts_in(self, placed: _UnderHeads) -> list[int]:
        values = [(place, phrase) for place, phrase in placed if place and _is_figure(phrase)]
        # A unit whose figure is left out stands alone in the column of figures with their units.
        with_units = {place for place, phrase in values if phrase.text[-1].isalpha()}
        return [p for p, _ in values if self.figures[p] >= self.words[p] or (self.figures[p] and p in with_units)]

    def ends_before(self, line: list[Piece], placed: _UnderHeads) -> bool:
        """Whether a line without amounts is stray text, a new head, one note too many or a title."""
        texts = (place for place, phrase in placed if place and not _opens_with_figure(phrase))
        strays = len(line) > 1 and any(self.figures[place] > self.words[place] for place in texts)
        notes = self.notes + any(place is None for place, _ in placed)
        is_title = line[0].size > _TITLE_SIZE_RATIO * self.head[0].size
        return strays or self._starts_anew(line) or notes > _MAX_NOTE_LINES or is_title

    def _starts_anew(self, line: list[Piece]) -> bool:
        alike = self.marked and not self.lines and len(line) >= len(self.head) and line[0].bold == self.head[0].bold
        after_values = bool(self.lines) and line[0].bold > self.lines[-1][0].bold
        return (alike or (not self.rows and (len(line) > len(self.head) or after_values))) and is_head(line)

    def add(self, line: list[Piece], placed: _UnderHeads, gap: float, *, is_row: bool) -> None:
        self.lines.append(line)
        self.widest_gap = max(self.widest_gap, gap)
        under = [(place, phrase) for place, phrase in placed if place is not None]
        self.figures.update(place for place, phrase in under if _is_figure(phrase))
        if len(line) > 2 or not is_row:
            self.words.update(place for place, phrase in under if not _opens_with_figure(phrase))
        if is_row:
            self.sure, self.rows, self.notes = len(self.lines), self.rows + 1, 0
        else:
            self.notes += len(under) < len(placed)

    def is_enough(self) -> bool:
        count = sum(n for place, n in self.figures.items() if place and n > 2 * self.words[place])
        wide = len(self.head) > _MIN_HEADINGS
        if self.marked:
            return self.rows > 0 and count >= (1 if wide else 2)
        if len(self.head) < _MIN_HEADINGS or self.rows < (1 if wide else _MIN_PLAIN_ROWS):
            return False
        flush = wide and all(
            any(is_flush(h.box, p.box, h.size / 2) for h in self.head) for p in chain(*self.lines[: self.sure])
        )
        return count >= (2 if flush else _MIN_PLAIN_ROWS)

    def finished(self) -> Lines:
        lines, sure = self.lines, self.sure
        while sure < len(lines) and _finishes(lines[sure], lines[max(sure - 2, 0) : sure], self.head):
            sure += 1
        return lines[:sure]


_MAX_UNIT_CHARACTERS, _WIDE_SPACE_EMS = 6, 0.4


def _is_figure(phrase: Piece) -> bool:
    """Whether the phrase is a value, with or without a short word for its unit."""
    number, _, unit = phrase.text.rpartition(" ")
    return is_value(phrase.text) or (len(unit) <= _MAX_UNIT_CHARACTERS and not unit.istitle() and is_value(number))


def _opens_with_figure(phrase: Piece) -> bool:
    """Whether the phrase is a figure, or one that stands close before the next column's words."""
    first, *rest = phrase.parts or (phrase,)
    apart = bool(rest) and not first.main.mono and first.gap_to(rest[0]) > _WIDE_SPACE_EMS * first.size
    return _is_figure(phrase) or (apart and is_value(first.text))


def heading_of(phrase: Piece, head: list[Piece]) -> int | None:
    """The number of the heading that the phrase belongs to, or None if it runs under several."""
    over = [index for index, heading in enumerate(head) if heading.overlaps(phrase)]
    if over:
        return over[0] if len(over) == 1 else None
    return max(sum(heading.x0 < phrase.x0 for heading in head) - 1, 0)


_WRAP_GAP_EMS = 0.65


def _finishes(line: list[Piece], above: Lines, head: list[Piece]) -> bool:
    """Whether the line is set close under the text of the lines above, in the same columns."""
    close = line[0].y0 - above[-1][0].y1 < _WRAP_GAP_EMS * line[0].size
    texts = [phrase for each in above for phrase in each]
    return close and all(heading_of(phrase, head) is not None and any(map(phrase.overlaps, texts)) for phrase in line)


_MAX_UPPER_LINES, _HEAD_GAP_EMS = 3, 0.9


def _lower_head(head: list[Piece], lines: Lines) -> Lines:
    """The lines that hold the rest of headings that wrap, or headings that are set half a line lower."""
    lower: Lines = [head]
    for line in lines:
        first = line[0]
        gap = first.y0 - lower[-1][0].y1
        runs_on = first.bold or all(phrase.text[0].islower() for phrase in line) or gap < 0
        group = first.overlaps(head[0]) and len(line) == 1 and gap >= 0
        if group or not runs_on or gap > _WRAP_GAP_EMS * first.size or first.bold != head[0].bold:
            break
        if not _are_headings(line):
            break
        lower.append(line)
    return lower[1:]


def _upper_head(head: list[Piece], lines: Iterator[list[Piece]], below: Lines) -> Lines:
    """The lines, given upwards, that hold the first words of the headings or headings over several of them."""
    upper: Lines = [head]
    for line in islice(lines, _MAX_UPPER_LINES):
        first = line[0]
        near = upper[0][0].y0 - first.y1 <= _HEAD_GAP_EMS * first.size
        is_tier = 1 < len(line) < len(head) and bool(below) and first.x0 > below[0][0].x1 and _are_headings(line)
        if not _may_stand_over(line, head) or not (near or (is_tier and is_padding([line, *upper, *below], 1))):
            break
        upper.insert(0, line)
    return upper[:-1]


def _may_stand_over(line: list[Piece], head: list[Piece]) -> bool:
    first = line[0]
    if first.bold != head[0].bold or any(":" in phrase.text for phrase in line):
        return False
    return first.x0 >= head[0].x1 or (len(line) > 1 and heading_of(first, head) is not None and _are_headings(line))
