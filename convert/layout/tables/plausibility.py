"""Whether aligned text is a table, or only a chart, an index, a listing or a list of contents."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

from ....text.markers import LEADER, LONE_MARKER
from ...page.pieces import Piece
from .entries import Entry, phrases_in

_MATH_FONT = re.compile(r"cmmi|cmsy|cmex|msbm|math|mtmi|mtsy", re.I)
_LONE_MATH_SIGNS = frozenset("[](){}√∑∫\ufffd")
_BULLET, _MAX_BULLET_SHARE = re.compile("[•◦▪]"), 0.25
_TICK = re.compile(r"[$€£]?([-−]?\d[\d, ]*(?:\.\d+)?)%?")
_SECTION_NUMBER = re.compile(r"[\dA-Z]{1,2}(?:\.\d+)*\.?")
_FORM_COLUMNS, _FORM_SPANNING_SHARE, _MAX_TEXT_BOX_ROWS, _MIN_FULL_ROWS = 8, 0.25, 6, 3
_MIN_GRID_FILLED_SHARE, _SCATTERED_FILLED_SHARE, _SCATTERED_FULL_ROW_SHARE = 0.3, 0.35, 0.3
_MIN_FILLED_SHARE, _MIN_FULL_ROW_SHARE, _MIN_TWO_ROW_FILLED_SHARE, _MIN_WORDY_FILLED_SHARE = 0.45, 0.4, 0.7, 0.75
_FEW_FIGURES_SHARE, _SOME_FIGURES_SHARE, _NUMERIC_SHARE = 0.3, 0.4, 0.5
_MANY_FIGURES_SHARE, _MOSTLY_FIGURES_SHARE = 0.6, 0.7
_SENTENCE_CHARACTERS, _MAX_SENTENCE_SHARE, _MAX_FORMULA_SHARE = 35, 0.15, 0.25
_MAX_RULED_MONO_SHARE, _MAX_WORDY_MONO_SHARE, _MAX_NUMERIC_MONO_SHARE = 0.8, 0.7, 0.5


Sign = Literal["given", "grid", "head", "rules", "alignment"]
"""What suggests that there is a table, from the strongest to the weakest."""


class _GridTraits(NamedTuple):
    rows: int
    columns: int
    full_rows: int
    """The rows with several entries."""
    full_columns: int
    filled: float
    """The share of the places that the entries cover."""
    occupied: float
    """The share of the places that an entry starts in."""
    figures: float
    """The share of the entries past the first column that are figures."""


def is_table(entries: list[Entry], sign: Sign) -> bool:
    """Whether the entries are a table. The weaker the sign, the more its text must look like one."""
    if sign == "given":
        return True
    if not (seen := _features(entries)) or _is_form(entries, seen) or _is_chart(entries, seen.occupied):
        return False
    if seen.columns == 2 and seen.rows <= _MAX_TEXT_BOX_ROWS and _are_text_boxes(entries):
        return False
    if sign == "grid":
        return _fills_grid(entries, seen)
    phrases = phrases_in(entries)
    if sign == "head":
        return not (_is_maths(phrases, seen) or _is_contents(entries, seen.columns) or _is_loose_prose(entries))
    if _is_sparse(seen) or _is_contents(entries, seen.columns) or _is_prose(entries, seen):
        return False
    return _is_ruled_table(phrases, seen) if sign == "rules" else _is_aligned_table(entries, phrases, seen)


def _features(entries: list[Entry]) -> _GridTraits | None:
    per_row, per_column = Counter(entry.top for entry in entries), Counter(entry.left for entry in entries)
    full_rows, full_columns = (sum(count > 1 for count in each.values()) for each in (per_row, per_column))
    if full_rows < 2 or full_columns < 2:
        return None
    area = sum(1 if e.is_value else (e.right - e.left + 1) * (e.bottom - e.top + 1) for e in entries)
    # Tick boxes stand beside their labels in any form.
    figures = [entry.is_value and entry.phrases[0].text not in "☐☑☒" for entry in entries if entry.left]
    rows, columns = len(per_row), len(per_column)
    filled, occupied = area / (rows * columns), len(entries) / (rows * columns)
    return _GridTraits(rows, columns, full_rows, full_columns, filled, occupied, sum(figures) / len(figures))


def _is_form(entries: list[Entry], seen: _GridTraits) -> bool:
    """A form's boxes line up with nothing, so most of its text spans the columns that they make."""
    spanning = sum(entry.right > entry.left for entry in entries) > _FORM_SPANNING_SHARE * len(entries)
    return seen.columns > _FORM_COLUMNS and spanning and seen.figures < _MANY_FIGURES_SHARE


def _fills_grid(entries: list[Entry], seen: _GridTraits) -> bool:
    sparse = len(entries) < _SCATTERED_FILLED_SHARE * seen.rows * seen.columns
    scattered = sparse or seen.full_rows < _SCATTERED_FULL_ROW_SHARE * seen.rows
    return seen.filled > _MIN_GRID_FILLED_SHARE and not (scattered and seen.figures > _MOSTLY_FIGURES_SHARE)


def _is_maths(phrases: list[Piece], seen: _GridTraits) -> bool:
    formulas = (any(span.formula or _MATH_FONT.search(span.font) for span in phrase.spans) for phrase in phrases)
    return seen.figures < _MANY_FIGURES_SHARE and sum(formulas) > _MAX_FORMULA_SHARE * len(phrases)


def _is_prose(entries: list[Entry], seen: _GridTraits) -> bool:
    sentences = sum(not e.left and e.right > 0 and len(e.phrases[0].text) > _SENTENCE_CHARACTERS for e in entries)
    if seen.figures < _NUMERIC_SHARE and sentences > _MAX_SENTENCE_SHARE * seen.rows:
        return True
    boxed = len({entry.top for entry in entries if entry.left and entry.phrases[0].text in "☐☑☒"}) == seen.rows
    return seen.figures < _FEW_FIGURES_SHARE and not boxed and _is_loose_prose(entries)


def _is_sparse(seen: _GridTraits) -> bool:
    return seen.filled < _MIN_FILLED_SHARE or seen.full_rows < _MIN_FULL_ROW_SHARE * seen.rows


def _is_ruled_table(phrases: list[Piece], seen: _GridTraits) -> bool:
    enough = seen.full_rows >= _MIN_FULL_ROWS or seen.filled > _MIN_TWO_ROW_FILLED_SHARE
    return enough and sum(phrase.mono for phrase in phrases) < _MAX_RULED_MONO_SHARE * len(phrases)


def _is_aligned_table(entries: list[Entry], phrases: list[Piece], seen: _GridTraits) -> bool:
    if seen.full_rows < _MIN_FULL_ROWS or _is_maths(phrases, seen) or _is_listing(phrases, seen):
        return False
    if seen.full_columns == 2:
        markers = all(LONE_MARKER.fullmatch(entry.phrases[0].text) for entry in entries if entry.left)
        return seen.figures >= _MOSTLY_FIGURES_SHARE and not markers
    return seen.figures >= _SOME_FIGURES_SHARE or seen.filled >= _MIN_WORDY_FILLED_SHARE


def _is_listing(phrases: list[Piece], seen: _GridTraits) -> bool:
    """Whether they are code, or lists of equations or of points."""
    mono_share = _MAX_WORDY_MONO_SHARE if seen.figures < _NUMERIC_SHARE else _MAX_NUMERIC_MONO_SHARE
    equations = sum("=" in phrase.text or phrase.text in _LONE_MATH_SIGNS for phrase in phrases)
    bullets = sum(_BULLET.match(phrase.text) is not None for phrase in phrases)
    listed = equations > _MAX_FORMULA_SHARE * len(phrases) or bullets > _MAX_BULLET_SHARE * len(phrases)
    return (listed and seen.figures < _FEW_FIGURES_SHARE) or sum(p.mono for p in phrases) > len(phrases) * mono_share


_PARAGRAPH_CHARACTERS = 100


def _are_text_boxes(entries: list[Entry]) -> bool:
    """Whether both columns hold paragraphs, which makes them columns of text and not labels with values."""
    long = {e.left for e in entries if sum(len(phrase.text) for phrase in e.phrases) > _PARAGRAPH_CHARACTERS}
    return len(long) == 2


_LOOSE_SPACE_EMS = 1.3


def _is_loose_prose(entries: list[Entry]) -> bool:
    """Whether the gaps between cells are so narrow that they are only word spaces that happen to line up."""
    gaps = [
        left.phrases[0].gap_to(right.phrases[0]) / left.phrases[0].size
        for left, right in pairwise(entries)
        if left.top == right.top
    ]
    return bool(gaps) and median(gaps) < _LOOSE_SPACE_EMS


_LEVEL_POINTS, _CHART_FILLED_SHARE, _CHART_LEVEL_TICK_SHARE = 2, 0.75, 0.8


def _is_chart(entries: list[Entry], filled: float) -> bool:
    """Whether a column is a chart's axis: it counts down in equal steps, and little stands level with its figures."""
    by_column: dict[int, list[Piece]] = defaultdict(list)
    for entry in entries:
        by_column[entry.left] += entry.phrases
    axes = [axis for phrases in by_column.values() if (axis := _axis(phrases))]
    ticks = {phrase for axis in axes for phrase in axis}
    others = Counter(round(p.middle / _LEVEL_POINTS) for entry in entries for p in entry.phrases if p not in ticks)
    level = [any(others[round(tick.middle / _LEVEL_POINTS) + step] for step in (-1, 0, 1)) for tick in ticks]
    return bool(axes) and (filled < _CHART_FILLED_SHARE or sum(level) < _CHART_LEVEL_TICK_SHARE * len(level))


_MIN_EQUAL_STEPS, _MIN_EQUAL_STEP_SHARE = 3, 0.7


def _axis(phrases: list[Piece]) -> list[Piece]:
    ticks = [(phrase, match) for phrase in phrases if (match := _TICK.fullmatch(phrase.text))]
    values = [float(re.sub("[, ]", "", match[1]).replace("−", "-")) for _, match in ticks]
    steps = Counter(round(upper - lower, 6) for upper, lower in pairwise(values))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    # A balance that falls by equal payments is no axis, whose ticks are multiples of its step.
    is_round = step > 0 and 2 * sum(round(value / step, 3).is_integer() for value in values) > len(values)
    return (
        [phrase for phrase, _ in ticks]
        if is_round and count >= max(_MIN_EQUAL_STEPS, _MIN_EQUAL_STEP_SHARE * steps.total())
        else []
    )


_PAGE_NUMBER_DIGITS, _MIN_PAGE_NUMBER_SHARE, _MIN_RISING_SHARE = 6, 0.7, 0.9
_MAX_VALUE_SHARE, _MIN_LEADER_SHARE = 2 / 3, 1 / 3
_MAX_CONTENTS_COLUMNS, _MAX_LEADERLESS_COLUMNS = 4, 3


def _is_contents(entries: list[Entry], columns: int) -> bool:
    last = max(entry.left for entry in entries)
    pages = [entry.phrases[0].text for entry in entries if entry.left == last]
    leaders = sum(LEADER.search(entry.phrases[-1].text) is not None for entry in entries)
    if leaders and columns > 2 and sum(entry.is_value for entry in entries) < _MAX_VALUE_SHARE * len(entries):
        return leaders > _MIN_LEADER_SHARE * len(pages)
    if columns > _MAX_CONTENTS_COLUMNS or not _are_page_numbers(pages):
        return False
    numbered = 2 * sum(bool(_SECTION_NUMBER.match(e.phrases[0].text)) for e in entries if not e.left) > len(pages)
    return leaders > 0 or (numbered and columns <= _MAX_LEADERLESS_COLUMNS)


def _are_page_numbers(pages: list[str]) -> bool:
    numbers = [int(text) for text in pages if text.isdecimal() and len(text) < _PAGE_NUMBER_DIGITS]
    rising = sum(a <= b for a, b in pairwise(numbers)) >= _MIN_RISING_SHARE * (len(numbers) - 1)
    return rising and len(numbers) >= _MIN_PAGE_NUMBER_SHARE * len(pages)
