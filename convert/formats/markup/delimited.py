"""CSV and TSV, as spreadsheets in any locale save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from ....contract import limits
from ..office.content import Content
from ..office.grid import Grid

_DELIMITERS = "\t;,|"
"""In the order that settles a tie: a comma in every row is more often a decimal mark than a tab is part of a text."""
_SAMPLE_CHARACTERS = 1 << 16
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n|$)', re.IGNORECASE)
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n)|[^\r\n]+")
_LAST_LINE = "\ufdd0"
_NUMBER = re.compile(r"[^\w,]{0,3}(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d[\d. ]*,\d+)[^\w,]{0,3}")
"""With commas between its thousands, or a decimal comma."""
_TIGHT_DELIMITER = re.compile("[;,|](?! )")
_QUOTED = re.compile('"((?:[^"]|"")*+)"')

csv.field_size_limit(limits.MAX_PART_BYTES)


def read(text: str) -> Content:
    if line := _SEPARATOR_LINE.match(text):
        delimiter, text = line[1], text[line.end() :]
    else:
        delimiter = _delimiter(text[:_SAMPLE_CHARACTERS])
    grid, closed = Grid(long=True), False
    # The parser takes an open quote to run to the end without complaint, which only a line of our own can show.
    lines = chain(_lines(text), [_LAST_LINE])
    if delimiter == "\t" and _has_stray_quotes(text):
        rows = ([*map(_unquoted, line.rstrip("\n").split("\t"))] for line in lines)
    else:
        if '"' in text:
            lines = chain(_lines(_with_quotes_as_text(text, delimiter)), [_LAST_LINE])
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row, fields in enumerate(rows):
        closed = fields == [_LAST_LINE]
        for column, field in enumerate(fields):
            grid.put(row, column, field.removesuffix(_LAST_LINE))
    doubt = None if closed else "a quoted field is never closed, so the file is cut short or its rows have run together"
    return Content([*grid.sheet()], doubt=doubt)


def _with_quotes_as_text(text: str, delimiter: str) -> str:
    """A field that goes on after its closing quote was never quoted, so it is quoted here with its marks inside."""
    edge = rf"[^{re.escape(delimiter)}\r\n]"
    field = re.compile(
        rf'(?<!{edge}) *(?:("[^"{re.escape(delimiter)}\r\n]*+"(?!")(?= *+{edge}){edge}*+)|"(?:[^"]++|"")*+")'
    )
    return field.sub(lambda own: '"{}"'.format(own[1].replace('"', '""')) if own[1] else own[0], text)


def _lines(text: str) -> Iterator[str]:
    """As `io.StringIO` gives them, without its copy of the text at four bytes a character."""
    return (line[0] if line[1] is None else line[1] + "\n" for line in _LINE.finditer(text))


def _delimiter(sample: str) -> str:
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(sample, candidate))
    return "\t" if delimiter == "," and _is_one_column(sample) else delimiter


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """The rows that this delimiter cuts, with those of the commonest width counted twice.

    Then, to settle a tie, how few other delimiters it leaves in the fields, apart from those of numbers and prose.
    """
    rows = list(csv.reader(_lines(sample), delimiter=delimiter, skipinitialspace=True))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    fields = (field for row in rows for field in row if delimiter != "\t" and not _NUMBER.fullmatch(field))
    return max(widths.values(), default=0) + widths.total(), -sum(
        len(_TIGHT_DELIMITER.findall(each)) for each in fields
    )


def _is_one_column(sample: str) -> bool:
    """Whether the head has no comma, and those below it are all parts of numbers, or all parts of prose."""
    head, *lines = [line for line in sample.splitlines() if line.strip()] or [""]
    lines = [line for line in lines[: -1 if len(sample) == _SAMPLE_CHARACTERS else None] if "," in line]
    if "," in head or any('"' in line for line in lines):
        return False
    numbered = any(field.strip().replace(".", "").isdecimal() for line in lines for field in line.split(","))
    return all(map(_NUMBER.fullmatch, lines)) or not (numbered or any(map(_TIGHT_DELIMITER.search, lines)))


def _has_stray_quotes(text: str) -> bool:
    """Whether a tab-separated file's quote marks are text: as quoting they would swallow rows, or close too soon."""
    if '"' not in text:
        return False
    try:
        rows = csv.reader(_lines(text), delimiter="\t", strict=True)
        return any("\t" in field and "\n" in field for row in rows for field in row)
    except csv.Error:
        # A file that is cut short inside a quoted field looks the same, but for the rows that are whole.
        return len({line.count("\t") for line in text.splitlines() if "\t" in line}) == 1 and text.endswith("\n")


def _unquoted(field: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(field)) else field
