"""An order for lines that came with none: row by row, but a column of prose whole before the next."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from .hocr import SeenLine

_MOST_GUTTERS, _FEWEST_ROWS, _PROSE_CHARACTERS, _RUNNING_SHARE = 12, 3, 20, 0.4
_GUTTER_EMS, _BREAK_EMS, _TITLE_RATIO = 0.5, 2.5, 1.25
_EVEN_RATIO, _TITLE_ROWS, _FLUSH_EMS, _NARROWEST_GUTTER_EMS = 1.6, 3, 0.5, 0.6

_LineRow = list[SeenLine]


def in_order(lines: list[SeenLine]) -> list[SeenLine]:
    """The lines of a row must have the same baseline."""
    ordered = sorted(lines, key=lambda line: (round(line.baseline), line.box[0]))
    rows = [list(row) for _, row in groupby(ordered, lambda line: round(line.baseline))]
    if len(rows) < _FEWEST_ROWS:
        return ordered
    size = median(line.size for line in lines)
    starts = Counter(round(line.box[0] / size * 2) for line in lines)
    gutters = [(start / 2 - _GUTTER_EMS) * size for start, count in starts.most_common(_MOST_GUTTERS) if count > 1]
    ways = [
        [(band, _columns(band, gutter)) for band in _bands(_cut(rows, gutter, size), gutter, size)]
        for gutter in gutters
    ]
    # Spaces that happen to line up in justified text part a few rows too.
    bands = max(ways, key=lambda bands: sum(len(band) for band, columns in bands if columns), default=[])
    if not any(columns for _, columns in bands):
        return ordered
    parts = (part for band, columns in bands for part in columns or [[line for row in band for line in row]])
    return [line for part in parts for line in in_order(part)]


def _cut(rows: list[_LineRow], gutter: float, size: float) -> list[_LineRow]:
    """The rows, with each line parted that the detector ran across the gutter, next to rows that leave it free."""
    free = [not _crosses(row, gutter) and row[0].box[0] < gutter < row[-1].box[0] for row in rows]

    def parts(line: SeenLine) -> list[SeenLine]:
        for at, (before, word) in enumerate(pairwise(line.words), 1):
            flush = abs(word.box[0] - gutter - _GUTTER_EMS * size) < _FLUSH_EMS * size
            if flush and word.box[0] - before.box[2] > _NARROWEST_GUTTER_EMS * size and before.box[2] < gutter:
                return [line.with_words(line.words[:at]), line.with_words(line.words[at:])]
        return [line]

    return [
        [part for line in row for part in parts(line)] if any(free[max(at - 2, 0) : at + 3]) else row
        for at, row in enumerate(rows)
    ]


def _bands(rows: list[_LineRow], gutter: float, size: float) -> Iterator[list[_LineRow]]:
    """Runs of rows that all cross the gutter or all leave it free, with no wide break between them."""
    band: list[_LineRow] = []
    for row in rows:
        titled = 0 < len(band) <= _TITLE_ROWS and band[-1][0].size > _TITLE_RATIO * size and band[-1][0].box[0] > gutter
        if band and (
            titled
            or _crosses(row, gutter) != _crosses(band[-1], gutter)
            or row[0].box[1] - band[-1][0].box[3] > _BREAK_EMS * size
        ):
            yield band
            band = []
        band.append(row)
    yield band


def _crosses(row: _LineRow, gutter: float) -> bool:
    return any(line.box[0] < gutter < line.box[2] for line in row)


def _columns(band: list[_LineRow], gutter: float) -> list[list[SeenLine]] | None:
    """The lines on each side of the gutter, if both are running text."""
    if _crosses(band[0], gutter):
        return None
    sides = [
        [own for row in band if (own := [a for a in row if (a.box[0] > gutter) == right])] for right in (False, True)
    ]
    # The last column may hold no more than the end of a paragraph.
    prose = _is_prose(sides[0], _FEWEST_ROWS) and _is_prose(sides[1], 1 if len(sides[0]) > 2 * _FEWEST_ROWS else 2)
    return [[line for row in side for line in _as_one(row)] for side in sides] if prose else None


def _as_one(row: _LineRow) -> _LineRow:
    """A justified line whole. Its spaces may be as wide as a table's gaps, but are all alike."""
    words = [word for line in row for word in line.words]
    gaps = [after.box[0] - before.box[2] for before, after in pairwise(words)]
    even = (
        len(gaps) > 1 and max(gaps) < _EVEN_RATIO * min(gaps) and 2 * sum(w.text.islower() for w in words) > len(words)
    )
    return [row[0].with_words(words)] if even else row


def _is_prose(rows: list[_LineRow], fewest: int) -> bool:
    long = [row for row in rows if sum(len(word.text) for line in row for word in line.words) >= _PROSE_CHARACTERS]
    running = sum(first.isalpha() and not first.isupper() for row in long for first in row[0].words[0].text[:1])
    return len(long) >= max(fewest, len(rows) / 2) and running >= _RUNNING_SHARE * len(long)
