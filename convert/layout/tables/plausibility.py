"""Whether aligned text is a table, or only a chart, an index, a listing or a list of contents."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from ..markers import LEADER, LONE_MARKER
from ..pieces import Piece
from .rows import Entry

_MATH_FONT = re.compile(r"cmmi|cmsy|cmex|msbm|math|mtmi|mtsy", re.I)
_TICK = re.compile(r"[$€£]?([-−]?\d[\d, ]*(?:\.\d+)?)%?")
_SECTION_NUMBER = re.compile(r"[\dA-Z]{1,2}(?:\.\d+)*\.?")


def is_table(entries: list[Entry], *, gridded: bool, ruled: bool) -> bool:
    """The fewer rules it has, the more its text must show."""
    per_row, per_column = Counter(entry.top for entry in entries), Counter(entry.left for entry in entries)
    full_rows = sum(count > 1 for count in per_row.values())
    columns = sum(count > 1 for count in per_column.values())
    if full_rows < 2 or columns < 2:
        return False
    area = sum(1 if e.is_value else (e.right - e.left + 1) * (e.bottom - e.top + 1) for e in entries)
    filled = area / (len(per_row) * len(per_column))
    data = [entry for entry in entries if entry.left]
    figures = sum(entry.is_value for entry in data) / len(data)
    # A form's boxes line up with nothing, so most of its text spans the columns that they make.
    is_form = len(per_column) > 8 and sum(entry.right > entry.left for entry in entries) > 0.25 * len(entries)
    if (is_form and figures < 0.6) or _is_chart(entries, len(entries) / (len(per_row) * len(per_column))):
        return False
    if len(per_column) == 2 and len(per_row) <= 6 and _are_text_boxes(entries):
        return False
    if gridded:
        scattered = len(entries) < 0.35 * len(per_row) * len(per_column) or full_rows < 0.3 * len(per_row)
        return filled > 0.3 and not (scattered and figures > 0.7)
    phrases = [phrase for entry in entries for phrase in entry.phrases]
    if filled < 0.45 or full_rows < 0.4 * len(per_row) or _is_contents(entries, len(per_column)):
        return False
    sentences = sum(not e.left and e.right > 0 and len(e.phrases[0].text) > 35 for e in entries)
    if figures < 0.5 and (sentences > 0.15 * len(per_row) or _read_by_columns(entries)):
        return False
    if figures < 0.3 and _is_loose_prose(entries):
        return False
    mono = sum(phrase.mono for phrase in phrases)
    if ruled:
        return mono < 0.8 * len(phrases) and (full_rows >= 3 or filled > 0.7)
    if full_rows < 3 or mono > len(phrases) * (0.7 if figures < 0.5 else 0.5):
        return False
    formulas = sum(any(_MATH_FONT.search(span.font) for span in phrase.spans) for phrase in phrases)
    if formulas > 0.25 * len(phrases) and figures < 0.6:
        return False
    if columns == 2:
        return figures >= 0.7 and not all(LONE_MARKER.fullmatch(entry.phrases[0].text) for entry in data)
    return figures >= 0.4 or filled >= 0.75


def _are_text_boxes(entries: list[Entry]) -> bool:
    """Paragraphs on both sides, with no label for either, are two columns of text."""
    return len({entry.left for entry in entries if sum(len(phrase.text) for phrase in entry.phrases) > 100}) == 2


def _is_loose_prose(entries: list[Entry]) -> bool:
    """The wide spaces of justified lines happen to line up, but leave only narrow gaps."""
    gaps = [
        left.phrases[0].gap_to(right.phrases[0]) / left.phrases[0].size
        for left, right in pairwise(entries)
        if left.top == right.top
    ]
    return bool(gaps) and median(gaps) < 1.3


def _is_chart(entries: list[Entry], filled: float) -> bool:
    """An axis counts down in equal steps, and little else stands level with its figures."""
    by_column: dict[int, list[Piece]] = defaultdict(list)
    for entry in entries:
        by_column[entry.left] += entry.phrases
    axes = [axis for phrases in by_column.values() if (axis := _axis(phrases))]
    ticks = {phrase for axis in axes for phrase in axis}
    others = Counter(round(p.middle / 2) for entry in entries for p in entry.phrases if p not in ticks)
    level = [any(others[round(tick.middle / 2) + step] for step in (-1, 0, 1)) for tick in ticks]
    return bool(axes) and (filled < 0.75 or sum(level) < 0.8 * len(level))


def _axis(phrases: list[Piece]) -> list[Piece]:
    ticks = [(phrase, match) for phrase in phrases if (match := _TICK.fullmatch(phrase.text))]
    values = [float(re.sub("[, ]", "", match[1]).replace("−", "-")) for _, match in ticks]
    steps = Counter(round(upper - lower, 6) for upper, lower in pairwise(values))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    return [phrase for phrase, _ in ticks] if step > 0 and count >= max(3, 0.7 * steps.total()) else []


def _is_contents(entries: list[Entry], columns: int) -> bool:
    last = max(entry.left for entry in entries)
    pages = [entry.phrases[0].text for entry in entries if entry.left == last]
    numbers = [int(text) for text in pages if text.isdecimal() and len(text) < 6]
    leaders = sum(LEADER.search(entry.phrases[-1].text) is not None for entry in entries)
    rising = sum(a <= b for a, b in pairwise(numbers)) >= 0.9 * (len(numbers) - 1)
    numbered = 2 * sum(bool(_SECTION_NUMBER.match(e.phrases[0].text)) for e in entries if not e.left) > len(pages)
    if leaders and columns > 2 and sum(entry.is_value for entry in entries) < (2 / 3) * len(entries):
        return leaders > (1 / 3) * len(pages)
    return columns <= 4 and len(numbers) >= 0.7 * len(pages) and rising and (leaders > 0 or (numbered and columns <= 3))


def _read_by_columns(entries: list[Entry]) -> bool:
    """The source gives one column to its end before the next, as it would for an index."""
    if not entries[0].phrases[0].main.font:
        return sum(len(phrase.text) for entry in entries for phrase in entry.phrases) > 25 * len(entries)
    ordered = sorted(entries, key=lambda entry: entry.phrases[0].order)
    return 2 * sum(a.left == b.left for a, b in pairwise(ordered)) > len(ordered)
