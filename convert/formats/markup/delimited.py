"""CSV and TSV, as spreadsheets in any locale save them."""

import csv
import io
import re
from collections import Counter
from itertools import chain

from ....contract import limits
from ..office.content import Content
from ..office.grid import Grid

_DELIMITERS = "\t;,|"
"""In the order that settles a tie: a comma in every row is more often a decimal mark than a tab is part of a text."""
_SAMPLE_CHARACTERS = 1 << 16
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n|$)', re.IGNORECASE)
_LAST_LINE = "\ufdd0"

csv.field_size_limit(limits.MAX_PART_BYTES)


def read(text: str) -> Content:
    if line := _SEPARATOR_LINE.match(text):
        delimiter, text = line[1], text[line.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text[:_SAMPLE_CHARACTERS], candidate))
    grid, closed = Grid(), False
    # The parser takes an open quote to run to the end without complaint, which only a line of our own can show.
    lines = chain(io.StringIO(text, newline=None), [_LAST_LINE])
    for row, fields in enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)):
        closed = fields == [_LAST_LINE]
        for column, field in enumerate(fields):
            grid.put(row, column, field.removesuffix(_LAST_LINE))
    doubt = None if closed else "a quoted field is never closed, so the file is cut short or its rows have run together"
    return Content([*grid.sheet()], doubt=doubt)


def _fit(sample: str, delimiter: str) -> int:
    """The rows that this delimiter cuts, with those of the commonest width counted twice."""
    rows = list(csv.reader(io.StringIO(sample, newline=None), delimiter=delimiter, skipinitialspace=True))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) + widths.total()
