"""The numbers that count a page's lines down a margin, as in a legal paper, a manuscript or a poem."""

from bisect import bisect_left
from collections import Counter
from itertools import chain, pairwise
from statistics import median

from ..page.geometry import merged
from ..page.page_text import PageText
from ..page.pieces import Piece, baselines

_MAX_DIGITS, _SCRAP_CHARACTERS, _PROSE_LINE_CHARACTERS = 5, 3, 45
_COLUMN_LINE_CHARACTERS = 30
_MAX_COLUMNS = 6
"""A page with more columns of numbers than this holds a table."""
_SPARSE_STEPS = (5, 10)
_MIN_COUNTING_SHARE = 0.7


def line_numbers(pieces: list[Piece], page_text: PageText) -> list[Piece]:
    """The pieces that number every line, or every fifth or tenth, on either side of the text."""
    numbers = [piece for piece in pieces if len(piece.text) <= _MAX_DIGITS and piece.text.isdecimal()]
    if len(numbers) < 2 or len(extents := merged((piece.x0, piece.x1) for piece in numbers)) > _MAX_COLUMNS:
        return []
    found: list[Piece] = []
    for left, right in extents:
        column = sorted((piece for piece in numbers if left <= piece.x0 <= right), key=lambda piece: piece.y0)
        found += _counting_lines(column, pieces, page_text)
    return found


def _counting_lines(column: list[Piece], pieces: list[Piece], page_text: PageText) -> list[Piece]:
    steps = [int(lower.text) - int(upper.text) for upper, lower in pairwise(column)]
    step, count = Counter(steps).most_common(1)[0] if steps else (0, 0)
    if step not in (1, *_SPARSE_STEPS) or count < _MIN_COUNTING_SHARE * (len(steps) - 1):
        return []
    # The page's own number may stand above or below them.
    column = column[steps.index(step) : len(column) - steps[::-1].index(step)]
    for lines in _texts_beside(column, pieces):
        if _counts_each(column, lines, page_text) if step == 1 else _counts_some(column, lines, step):
            return column
    return []


def _texts_beside(column: list[Piece], pieces: list[Piece]) -> list[list[list[Piece]]]:
    """The rows of each text that the numbers may count: one from a margin, two from a gutter, none from within."""
    left, right = min(piece.x0 for piece in column), max(piece.x1 for piece in column)
    text = _text_level_with(column, pieces)
    before, after = [p for p in text if p.x1 <= left], [p for p in text if p.x0 >= right]
    if not text or len(before) + len(after) < len(text):
        return []
    if before and after:
        # Between two columns of prose they may count lines. Between a table's cells they are values.
        return [baselines(before), baselines(after)] if _is_mostly_prose(before) and _is_mostly_prose(after) else []
    return [_nearer_column(column[0], text)]


def _text_level_with(column: list[Piece], pieces: list[Piece]) -> list[Piece]:
    top, bottom = column[0].y0 - column[0].size / 2, column[-1].y1 + column[-1].size / 2
    return [p for p in pieces if top < p.middle < bottom and len(p.text) > _SCRAP_CHARACTERS and not p.text.isdecimal()]


def _nearer_column(number: Piece, text: list[Piece]) -> list[list[Piece]]:
    """The text's rows. Of two columns, the nearer one is numbered."""
    rows = baselines(text)
    if 2 * sum(len(row) > 1 for row in rows) > len(rows) and _is_mostly_prose(text):
        nearest = min((piece for piece in text if len(piece.text) > _COLUMN_LINE_CHARACTERS), key=number.gap_to)
        reach = number.gap_to(nearest) + nearest.width
        if _is_mostly_prose([piece for piece in text if number.gap_to(piece) >= reach]):
            return baselines([piece for piece in text if number.gap_to(piece) < reach])
    return rows


def _is_mostly_prose(text: list[Piece]) -> bool:
    return 2 * sum(len(p.text) for p in text if len(p.text) > _COLUMN_LINE_CHARACTERS) > sum(len(p.text) for p in text)


_MIN_EXACT_SHARE = 0.5


def _counts_some(column: list[Piece], lines: list[list[Piece]], step: int) -> bool:
    """Whether there are as many lines from one number to the next as the numbers say."""
    middles = [row[0].middle for row in lines]
    places = [bisect_left(middles, number.y0 - number.size / 2) for number in column]
    exact = sum(lower - upper == step for upper, lower in pairwise(places))
    return int(column[0].text) % step in (0, 1) and exact >= _MIN_EXACT_SHARE * (len(column) - 1)


_MIN_RUN_ON_LINES, _MIN_RUN_ON_SHARE, _FULL_LINE_SHARE, _MAX_CELLED_SHARE = 2, 0.3, 0.85, 0.3
_MIN_LONG_COUNT, _MIN_HEIGHT_SHARE, _MIN_EMPTY_LINES = 10, 0.6, 3
_SMALLER_RATIO, _MIN_SMALL_NUMBERS, _MIN_GAP_EMS = 0.8, 5, 0.8


def _counts_each(column: list[Piece], lines: list[list[Piece]], page_text: PageText) -> bool:
    """Whether numbers that rise by one count lines, rather than a table's rows or a list's items."""
    text = [*chain(*lines)]
    if not any(len(piece.text) > _COLUMN_LINE_CHARACTERS and not piece.mono for piece in text):
        return False
    middles = [row[0].middle for row in lines]
    places = [min(bisect_left(middles, number.y0 - number.size / 2), len(lines) - 1) for number in column]
    numbered = [place for place, number in zip(places, column, strict=True) if lines[place][0].level_with(number)]
    uncelled = sum(len(row) > 1 for row in lines) <= _MAX_CELLED_SHARE * len(lines)
    if uncelled and (_run_on(lines, numbered, len(column)) or _are_set_small(column, text, page_text)):
        return True
    return _fill_the_margin(column, text, len(column) - len(numbered), page_text)


def _run_on(lines: list[list[Piece]], numbered: list[int], count: int) -> bool:
    """No row or item starts in the middle of a sentence."""
    full = _FULL_LINE_SHARE * max(piece.width for piece in chain(*lines))
    seams = ((lines[place - 1][-1], lines[place][0]) for place in numbered if place)
    run_on = sum(line.text[0].islower() and above.width > full and above.text[-1] not in ".;:" for above, line in seams)
    return run_on >= max(_MIN_RUN_ON_LINES, _MIN_RUN_ON_SHARE * count)


def _are_set_small(column: list[Piece], text: list[Piece], page_text: PageText) -> bool:
    size = median(piece.size for piece in text)
    small = not page_text.scanned and column[0].size < _SMALLER_RATIO * size and len(column) >= _MIN_SMALL_NUMBERS
    return small and _is_mostly_prose(text) and min(map(column[-1].gap_to, text)) > _MIN_GAP_EMS * size


def _fill_the_margin(column: list[Piece], text: list[Piece], empty_lines: int, page_text: PageText) -> bool:
    long = sum(len(piece.text) > _PROSE_LINE_CHARACTERS for piece in text)
    if (
        not long
        or len(column) <= _MIN_LONG_COUNT
        or column[-1].y1 - column[0].y0 < _MIN_HEIGHT_SHARE * page_text.height
    ):
        return False
    # Each of a table's numbers has its row. A margin's count runs past empty lines, or is printed by itself.
    by_itself = not page_text.scanned and column[-1].order - column[0].order == len(column) - 1
    return empty_lines >= _MIN_EMPTY_LINES or (by_itself and 2 * long > len(text))
