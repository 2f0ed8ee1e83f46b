"""A page's lines, cut wherever a wide gap or a rule shows that they may be two things."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise

from ...contract.page.blocks import Box
from .geometry import Interval, holds_centre, merged
from .page_text import Line, PageText, Word
from .pieces import Piece, joined, piece_of
from .tokens import Token, sliced, tokens

WIDE_GAP_EMS = 0.8
"""MuPDF ends a line at such a gap, unless typed spaces fill it."""
NARROW_GAP_EMS = 0.37
"""Wider than a space."""
_EQUAL_GAP_EMS = 0.1
_SLACK_POINTS = 3
_LEAST_AT_A_STOP, _STOP_POINTS = 3, 0.15
_TOUCH_EMS, _WORD_SPACE_EMS = 0.1, 0.3


class Walls:
    """The upright rules of a page."""

    def __init__(self, rules: Sequence[Box]) -> None:
        self._walls = sorted(((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in rules if y1 - y0 > x1 - x0)
        self._places = [wall[0] for wall in self._walls]

    def between(self, left: float, right: float, height: float) -> list[float]:
        near = self._walls[bisect_left(self._places, left) : bisect_right(self._places, right)]
        return [x for x, top, bottom in near if top <= height <= bottom]

    @cached_property
    def _whole(self) -> list[tuple[int, float, float]]:
        """Those that are drawn in pieces are joined."""
        places: dict[int, list[Interval]] = defaultdict(list)
        for x, top, bottom in self._walls:
            places[round(x)].append((top, bottom))
        return [(x, *stretch) for x, own in places.items() for stretch in merged(own, _SLACK_POINTS)]

    def through(self, box: Box) -> list[float]:
        """Those that run from its top to its foot."""
        left, top, right, foot = box
        return [x for x, y0, y1 in self._whole if left <= x <= right and max(y0 - top, foot - y1) < _SLACK_POINTS]


def phrases_of(text: PageText, walls: Walls, uncut: Sequence[Box] = ()) -> list[Piece]:
    """Lines in the `uncut` boxes stay whole, which saves reading their words."""
    found: list[Piece] = []
    for order, line in enumerate(text.lines):
        if line.overlay or not (words := line.text.strip()):
            continue
        piece = piece_of(line, order)
        gapped = ("  " if piece.main.mono else "   ") in words
        walled = " " in words and walls.between(piece.x0 + 1, piece.x1 - 1, piece.middle)
        if line.upright and (gapped or walled) and not any(holds_centre(box, line.box) for box in uncut):
            found += cut(piece, _at_gaps_and(walled or [], piece.size))
        else:
            found.append(piece)
    return [*_justified(found, walls)]


def _justified(pieces: list[Piece], walls: Walls) -> Iterator[Piece]:
    """A line of prose that is stretched far comes word by word, at equal gaps. Here it is one phrase again."""
    start = 0
    for end in range(1, len(pieces) + 1):
        if (
            end < len(pieces)
            and pieces[end].y1 == pieces[end - 1].y1
            and " " not in pieces[end - 1].text + pieces[end].text
        ):
            gap = pieces[end].x0 - pieces[end - 1].x1
            if gap > 0 and abs(gap - (pieces[start + 1].x0 - pieces[start].x1)) < _EQUAL_GAP_EMS * pieces[end].size:
                continue
        run, start = pieces[start:end], end
        wordy = len(run) > 2 and sum(each.text[0].islower() for each in run) > 1 and not run[0].mono
        if wordy and not walls.between(run[0].x1, run[-1].x0, run[0].middle):
            whole = joined(run)
            words = [Word(each.text, each.box) for each in run]
            yield piece_of(replace(run[0].line, box=whole.box, spans=whole.spans, words=words), whole.order)
        else:
            yield from run


def close_columns(phrase: Piece) -> Iterator[Piece]:
    """Columns that stand close come as one line. Their gap is wider than a space, and than the line's other gaps."""
    if " " not in phrase.text or not phrase.line.upright:
        yield phrase
        return
    gaps = [after.x0 - before.x1 for before, after in pairwise(tokens(phrase.line))]
    spaces = min(gaps, default=0) if len(gaps) > 1 or phrase.mono else 0
    wide = max(NARROW_GAP_EMS * phrase.size, 1.4 * spaces)
    yield from cut(phrase, lambda before, after: after.x0 - before.x1 > wide and before.text[-1] not in ".,;")


def at_tab_stops(phrases: Sequence[Piece]) -> list[Piece]:
    """Cut also where a word starts, or a figure ends, just where whole phrases do on many other lines."""
    parts = [part for phrase in phrases for part in close_columns(phrase)]
    starts, ends = sorted(each.x0 for each in parts), sorted(each.x1 for each in parts)
    least = max(_LEAST_AT_A_STOP, len({round(each.y1) for each in parts}) / 8)

    def is_stop(places: list[float], x: float) -> bool:
        return bisect_right(places, x + _STOP_POINTS) - bisect_left(places, x - _STOP_POINTS) >= least

    def parted(part: Piece, before: Token, after: Token) -> bool:
        is_a_space = not part.mono and _TOUCH_EMS < (after.x0 - before.x1) / part.size < _WORD_SPACE_EMS
        if is_a_space and before.text[-1].isalpha() and after.text[0].isalpha():
            return False
        return is_stop(starts, after.x0) or (before.text[-1].isdigit() and is_stop(ends, before.x1))

    return [
        each
        for part in parts
        for each in (cut(part, partial(parted, part)) if part.line.upright and " " in part.text else (part,))
    ]


def _at_gaps_and(walls: list[float], size: float) -> Callable[[Token, Token], bool]:
    return lambda a, b: b.x0 - a.x1 > WIDE_GAP_EMS * size or any(a.x1 - 1 <= x <= b.x0 + 1 for x in walls)


def cut(piece: Piece, parts: Callable[[Token, Token], bool]) -> Iterator[Piece]:
    """Between each two words of which `parts` says so."""
    words = tokens(piece.line)
    ends = [at for at, (before, after) in enumerate(pairwise(words), 1) if parts(before, after)]
    if not ends:
        yield piece
        return
    for start, end in pairwise([0, *ends, len(words)]):
        yield piece_of(_line_of(piece, words[start:end]), piece.order)


def part_of(piece: Piece, words: Sequence[Token]) -> Piece:
    """These of its words, which follow one another."""
    whole = len(words) == len(piece.text.split())
    return piece if whole else piece_of(_line_of(piece, words), piece.order)


def _line_of(whole: Piece, words: Sequence[Token]) -> Line:
    """A line may hold words of two heights, as beside a cell of two rows."""
    spans = sliced(whole.line.spans, words[0].start, words[-1].end)
    own, main = spans[0], whole.main
    shift = own.baseline - main.baseline if own.baseline and main.baseline and own.size == main.size else 0
    top, bottom = whole.y0 + shift, whole.y1 + shift
    return replace(
        whole.line,
        box=(min(word.x0 for word in words), top, max(word.x1 for word in words), bottom),
        spans=spans,
        words=[Word(word.text, (word.x0, top, word.x1, bottom)) for word in words],
    )
