"""A table's head, where headings wrap freely and stand over several columns."""

import re
from itertools import chain

from .columns import Columns
from .entries import Entry, Row
from .records import amount_columns
from .rows import are_pairs
from .ruling import Rule, Ruling, between

_MAX_LINES = 10
_MAX_WRAP_GAP_EMS = 1.2
_YEAR = re.compile(r"(?:19|20)\d\d\b.*|\(\d+\)")
_UNDERSCORE_REACH_EMS, _MAX_WIDENING_COLUMNS = 2.6, 20


def head_length(lines: list[Row], ruling: Ruling, columns: Columns) -> int:
    """How many lines stand above the first rule across the whole table, or else above the first row of figures."""
    data = _first_data(lines, len(columns))
    if index := _first_rule_across(lines, ruling, columns):
        if len(columns) == 2 and not lines[0][-1].phrases[0].bold and are_pairs(lines[:index], columns):
            return 0
        # A line of figures above the rule is a line of headings, unless each column has its heading already.
        if data is None or index <= data + (not _names_each_column(lines[:data], len(columns))):
            return index
    if data is None or data > _MAX_LINES:
        return 0
    while data and len(lines[data - 1]) == 1 and lines[data - 1][0].left == 0:
        data -= 1
    return data


def _first_rule_across(lines: list[Row], ruling: Ruling, columns: Columns) -> int | None:
    left, right = columns.centre(0), columns.centre(len(columns) - 1)
    for index in range(1, min(len(lines), _MAX_LINES + 1)):
        above, below = (lines[i][0].phrases[0].middle for i in (index - 1, index))
        if any(rule.start <= left and rule.end >= right for rule in between(ruling.across, above, below)):
            return index
    return None


def _names_each_column(lines: list[Row], columns: int) -> bool:
    entries = [*chain(*lines)]
    return all(entry.left == entry.right for entry in entries) and len({entry.left for entry in entries}) == columns


def _first_data(lines: list[Row], columns: int) -> int | None:
    """The first line that is mostly figures, or an earlier one that is no head and follows a full set of headings."""
    amounts = amount_columns(lines[1:])
    headed: set[int] = set()
    for index, line in enumerate(lines):
        if _is_data(line) or (index and _is_like_the_next(lines, index, amounts)):
            return index
        if _is_first_entry(lines, index, amounts):
            return 0
        if amounts and headed >= set(range(1, columns)) and _leaves_the_head(lines, index, amounts):
            return index
        headed |= {entry.left for entry in line if entry.left == entry.right}
    return None


def _is_first_entry(lines: list[Row], index: int, amounts: set[int]) -> bool:
    """Whether it has words and an amount, and the lines above only start those words. The table has no head then."""
    first = lines[index][0]
    has_words = not first.is_value and 0 < first.left == first.right
    is_entry = has_words and any(entry.is_value and entry.left in amounts for entry in lines[index])
    return is_entry and all(len(above) == 1 and above[0].left == first.left for above in lines[:index])


def _leaves_the_head(lines: list[Row], index: int, amounts: set[int]) -> bool:
    line, first = lines[index], lines[index][0].phrases[0]
    if over := [entry for entry in line if entry.left in amounts]:
        figures = any(entry.is_value and not _YEAR.fullmatch(entry.phrases[0].text) for entry in over)
        return figures and line[0].left < min(amounts)
    restyled = first.bold != lines[index - 1][0].phrases[0].bold
    runs_on = first.text[0].islower() or first.text[0] == "("
    return not runs_on and (len(line) != 1 or restyled or _is_nearer_next(lines, index))


def _is_like_the_next(lines: list[Row], index: int, amounts: set[int]) -> bool:
    """Whether the line has an amount, and has words and figures in just the columns where the next line has them."""
    line = lines[index]
    shapes = [[(entry.left, entry.is_value) for entry in each] for each in lines[index : index + 2]]
    has_amount = any(e.left in amounts and e.is_value and not _YEAR.fullmatch(e.phrases[0].text) for e in line)
    return has_amount and not line[0].left and shapes[1:] == shapes[:1]


_NEARER_SHARE = 0.9


def _is_nearer_next(lines: list[Row], index: int) -> bool:
    heights = [line[0].phrases[0].middle for line in lines[index - 1 : index + 2]]
    return len(heights) > 2 and heights[2] - heights[1] < _NEARER_SHARE * (heights[1] - heights[0])


def _is_data(line: Row) -> bool:
    figures = [entry for entry in line[1:] if entry.is_value and not _YEAR.fullmatch(entry.phrases[0].text)]
    return line[0].left == 0 and 2 * len(figures) >= max(1, len(line) - 1)


def head_cells(lines: list[Row], ruling: Ruling, columns: Columns) -> list[Entry]:
    """The head's cells. Phrases over the same columns are one heading, placed a row below the headings over it."""
    cells: list[Entry] = []
    lowest: list[Entry | None] = [None] * len(columns)
    for index, line in enumerate(lines):
        if index == len(lines) - 2:
            _widen_over_groups(line, lines[-1])
        for entry in line:
            if index < len(lines) - 1:
                _widen(entry, line, ruling, columns, lines[-1][0].phrases[0].middle)
            over = {cell for cell in lowest[entry.left : entry.right + 1] if cell}
            above = next(iter(over)) if len(over) == 1 else None
            if above and _is_one_heading(above, entry, line, ruling, last=index == len(lines) - 1):
                above.phrases += entry.phrases
                above.left, above.right = min(above.left, entry.left), max(above.right, entry.right)
                entry = above
            else:
                entry.top = entry.bottom = max((cell.top + 1 for cell in over), default=0)
                cells.append(entry)
            lowest[entry.left : entry.right + 1] = [entry] * (entry.right - entry.left + 1)
    depth = max((cell.top for cell in cells), default=0)
    for cell in cells:
        if all(other is cell for other in lowest[cell.left : cell.right + 1]):
            cell.bottom = depth
    return cells


def _widen_over_groups(line: Row, below: Row) -> None:
    """Widens each heading over its group, where the headings below come round once for each: 2025 2024 2025 2024."""
    upper, lower = ([entry for entry in each if entry.left] for each in (line, below))
    if len(upper) < 2 or len(lower) % len(upper) or (width := len(lower) // len(upper)) < 2:
        return
    groups = [lower[start : start + width] for start in range(0, len(lower), width)]
    alike = len({tuple(entry.phrases[0].text for entry in group) for group in groups}) == 1
    pairs = list(zip(upper, groups, strict=True))
    if alike and all(group[0].left <= entry.left and entry.right <= group[-1].right for entry, group in pairs):
        for entry, group in pairs:
            entry.left, entry.right = group[0].left, group[-1].right


def _is_one_heading(above: Entry, entry: Entry, line: Row, ruling: Ruling, *, last: bool) -> bool:
    upper, lower = above.phrases[-1], entry.phrases[0]
    if any(rule.covers(lower.centre) for rule in between(ruling.across, upper.middle, lower.middle)):
        return False
    if not ruling.down and lower.y0 - upper.y1 > _MAX_WRAP_GAP_EMS * lower.size:
        return False
    if (above.left, above.right) == (entry.left, entry.right):
        return True
    alone = not any(other is not entry and other.left <= above.right and other.right >= above.left for other in line)
    nested = (
        above.left <= entry.left <= entry.right <= above.right or entry.left <= above.left <= above.right <= entry.right
    )
    return alone and nested and not last and abs(upper.centre - lower.centre) < upper.size


def _widen(entry: Entry, line: Row, ruling: Ruling, columns: Columns, floor: float) -> None:
    """Widens a heading to the columns that the rule under it spans, or else to those over which it is centred."""
    phrase = entry.phrases[0]
    low, high = _room(entry, line, columns)
    if rule := _underscore(entry, line, ruling, min(floor, phrase.middle + _UNDERSCORE_REACH_EMS * phrase.size)):
        spanned = [column for column in range(low, high + 1) if rule.covers(columns.centre(column))]
        if spanned and not rule.covers(columns.centre(0)):
            entry.left, entry.right = min(entry.left, spanned[0]), max(entry.right, spanned[-1])
            return
    if entry.left < entry.right:
        _widen_to_centre(entry, line, columns, low, high)


def _room(entry: Entry, line: Row, columns: Columns) -> tuple[int, int]:
    """The first and last columns that neither another heading nor a rule keeps it from."""
    phrase = entry.phrases[0]
    low = max((other.right + 1 for other in line if other.right < entry.left), default=min(1, entry.left))
    high = min((other.left - 1 for other in line if other.left > entry.right), default=len(columns) - 1)
    while low < entry.left and any(gutter.ruled_at(phrase.middle) for gutter in columns.gutters[low : entry.left]):
        low += 1
    while high > entry.right and any(gutter.ruled_at(phrase.middle) for gutter in columns.gutters[entry.right : high]):
        high -= 1
    return low, high


def _widen_to_centre(entry: Entry, line: Row, columns: Columns, low: int, high: int) -> None:
    phrase = entry.phrases[0]
    reach = range(min(entry.left - low, high - entry.right, _MAX_WIDENING_COLUMNS) + 2)
    ranges = [(entry.left - a, entry.right + b) for a in reach for b in range(max(a - 1, 0), a + 2)]
    # A neighbour on the line has as good a claim to the columns between them.
    rivals = [other.phrases[0].centre for other in line if other is not entry and other.left > 0]
    for left, right in ranges:
        if low <= left and right <= high and abs(sum(columns.extent(left, right)) / 2 - phrase.centre) < phrase.size:
            ends = columns.centre(left), columns.centre(right)
            if all(abs(end - phrase.centre) <= abs(end - rival) for end in ends for rival in rivals):
                entry.left, entry.right = min(entry.left, left), max(entry.right, right)


def _underscore(entry: Entry, line: Row, ruling: Ruling, floor: float) -> Rule | None:
    phrase = entry.phrases[0]
    rule = next((rule for rule in between(ruling.across, phrase.middle, floor) if rule.covers(phrase.centre)), None)
    shared = rule and any(other is not entry and rule.covers(other.phrases[0].centre) for other in line)
    return None if shared else rule
