"""Which lines of print make up each row of a table's body."""

import re
from itertools import chain, pairwise

from ....text.markers import LONE_MARKER, MARKER, is_value
from ....text.wording import CONNECTIVES
from ...page.pieces import Piece
from .columns import Columns
from .entries import Row
from .records import amount_columns, joins

_UNFINISHED = re.compile(rf"(?:[-,/&]|\b(?:{CONNECTIVES}|per))$")

_MIN_RULED_BANDS, _MIN_ONE_ROW_BAND_SHARE, _MAX_WRAPPED_ROWS = 3, 1 / 3, 3


def rows_of(bands: list[list[Row]], columns: Columns) -> list[list[Row]]:
    """Each band's lines, joined into rows. A band is what lies between two rules."""
    lines = [*chain(*bands)]
    widths, amounts = _widths(lines, len(columns)), amount_columns(lines)
    split = [_split(band, widths, amounts) for band in bands]
    whole = sum(len(rows) == 1 for rows in split)
    result = []
    for band, rows in zip(bands, split, strict=True):
        # Where rules part most rows, only figures one above another show that a band holds several.
        ruled = len(bands) >= _MIN_RULED_BANDS and (
            whole >= _MIN_ONE_ROW_BAND_SHARE * len(bands) or len(rows) <= _MAX_WRAPPED_ROWS
        )
        several = _stacks_figures(rows) or (_is_plain_list(rows) and not ruled) or are_pairs(rows, columns)
        unruled = len(bands) == 1 and not _is_one_entry(band)
        result.append(rows if several or unruled else [[*chain(*band)]])
    return result


def _widths(lines: list[Row], columns: int) -> list[float]:
    widths = [0.0] * columns
    for entry in chain(*lines):
        if entry.left == entry.right:
            widths[entry.left] = max(widths[entry.left], entry.phrases[0].width)
    return widths


def _is_one_entry(lines: list[Row]) -> bool:
    """Whether one line fills the columns, half way down the lines of a cell that is not the first."""
    middle = len(lines) // 2
    others = lines[:middle] + lines[middle + 1 :]
    wrapped = all(len(line) == 1 and line[0].left == lines[0][0].left > 0 and not line[0].is_value for line in others)
    return wrapped and len(lines) % 2 == 1 and lines[middle][0].left == 0


def _stacks_figures(rows: list[Row]) -> bool:
    labelled = [row for row in rows if len({entry.left for entry in row}) > 1]
    figures = [{entry.left for entry in row if entry.is_value and entry.left} for row in labelled]
    stacked = sum(bool(upper & lower) for upper, lower in pairwise(figures))
    around_head = len(figures) > 2 and not stacked and bool(figures[0] & figures[-1]) and not figures[1]
    return around_head or (stacked > 0 and 2 * stacked >= len(labelled) - 1 and not _is_bracketed_pair(rows))


def _is_bracketed_pair(rows: list[Row]) -> bool:
    """Whether the second of two rows only gives, in brackets, more about the figures of the first."""
    bracketed = len(rows) == 2 and all(entry.phrases[0].text[0] in "([" for entry in rows[1] if entry.is_value)
    return bracketed and not rows[1][0].phrases[0].text[0].isupper()


def are_pairs(rows: list[Row], columns: Columns) -> bool:
    """Whether each row is a label with its value, and no label is so long that the next could be the rest of it."""
    if len(rows) < 2 or any(row[0].left or MARKER.match(row[0].phrases[0].text) for row in rows):
        return False
    labels = [row[0].phrases[0] for row in rows]
    titled = len(rows[0]) == 1 and not labels[1].bold and (labels[0].bold or labels[0].main.italic)
    filled = [{entry.left for entry in row} for row in rows[titled:]]
    alike = len(filled) > 2 or filled[0] == filled[-1]
    room = columns.gutters[0].right - labels[0].x0 - labels[0].size
    return alike and min(map(len, filled)) > 1 and not _any_wraps(labels[titled:], room)


def _any_wraps(labels: list[Piece], room: float) -> bool:
    return any(_is_full(above, below, room) and above.text[-1] != ":" for above, below in pairwise(labels))


def _is_plain_list(rows: list[Row]) -> bool:
    return sum(len({entry.left for entry in row}) > 1 for row in rows) > 1


_MIN_PITCH_EMS = 0.9


def _split(lines: list[Row], widths: list[float], amounts: set[int]) -> list[Row]:
    rows: list[Row] = []
    latest: dict[int, Piece] = {}
    pitches = [lower[0].phrases[0].middle - upper[0].phrases[0].middle for upper, lower in pairwise(lines)]
    tightest = min(
        (p for p, line in zip(pitches, lines, strict=False) if p > _MIN_PITCH_EMS * line[0].phrases[0].size), default=0
    )
    for index, (line, joined) in enumerate(zip(lines, [False, *joins(lines, amounts)], strict=True)):
        if not (_continues(latest, line, pitches[index - 1], tightest, widths) if joined is None else joined):
            rows.append([])
            latest = {}
        rows[-1] += line
        latest |= {entry.left: entry.phrases[0] for entry in line}
    return rows


_SAME_ROW_PITCH_EMS, _WRAP_PITCH_EMS, _WRAP_PITCH_RATIO, _MAX_WRAP_PITCH_EMS = 0.8, 1.3, 1.25, 2
_STAGGERED_PITCH_EMS, _OUTDENT_EMS, _HANGING_EMS = 1.4, 2, 0.3


def _continues(row: dict[int, Piece], line: Row, pitch: float, tightest: float, widths: list[float]) -> bool:
    """Whether the line belongs to the row above it. `row` holds that row's last phrase in each column."""
    size = line[0].phrases[0].size
    under = [(row[entry.left], entry.phrases[0], entry.left) for entry in line if entry.left in row]
    if any(column and is_value(above.text) and is_value(below.text) for above, below, column in under):
        return False
    if pitch < _SAME_ROW_PITCH_EMS * size:
        return True
    if pitch > min(max(_WRAP_PITCH_RATIO * tightest, _WRAP_PITCH_EMS * size), _MAX_WRAP_PITCH_EMS * size):
        return False
    if not under:
        return line[0].left > 0 and max(row) < line[0].left and pitch < _STAGGERED_PITCH_EMS * size
    if line[0].left == 0:
        return 0 in row and _continues_from_stub(row, line, under, widths)
    return _continues_cells(line, under, widths)


_Under = list[tuple[Piece, Piece, int]]
"""Each phrase of a row that has one beneath it, that one, and their column."""


def _continues_from_stub(row: dict[int, Piece], line: Row, under: _Under, widths: list[float]) -> bool:
    above, below = row[0], line[0].phrases[0]
    outdented = below.x0 < above.x0 - _OUTDENT_EMS * below.size
    if above.bold != below.bold or above.text.endswith(":") or is_value(below.text) or outdented:
        return False
    if min(len(row), len(line)) == 1:
        hangs = _is_full(above, below, widths[0]) and below.x0 > above.x0 + _HANGING_EMS * below.size
        return _runs_on(above, below) or (hangs and len(row) > 1)
    return len(under) == len(line) and all(
        _runs_on(above, below) and (above.text[0].isupper() or _is_full(above, below, widths[column]))
        for above, below, column in under
    )


def _continues_cells(line: Row, under: _Under, widths: list[float]) -> bool:
    bulleted = any(LONE_MARKER.match(below.text) for _, below, _ in under)
    wraps = (_runs_on(above, below) or _is_full(above, below, widths[column]) for above, below, column in under)
    return len(under) == len(line) and (bulleted or all(wraps)) and not all(entry.is_value for entry in line)


_CONNECTIVE_CHARACTERS = 12


def _runs_on(above: Piece, below: Piece) -> bool:
    lower_case = below.text[0].islower() and (not above.text[0].islower() or " " in above.text)
    bracket = below.text[0] == "(" and not LONE_MARKER.match(below.text)
    return lower_case or bracket or _UNFINISHED.search(above.text[-_CONNECTIVE_CHARACTERS:]) is not None


_SPACE_EMS = 0.3


def _is_full(above: Piece, below: Piece, width: float) -> bool:
    """Whether `above` fills its column, so that the first word of `below` would not have fitted after it."""
    return above.width + (below.parts[0] if below.parts else below).width + _SPACE_EMS * above.size > width
