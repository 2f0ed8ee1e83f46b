"""Whether a reader of the Markdown would find each value where it belongs: strict on meaning, not on form."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from .reading import Reading, Spanned, Table, plain
from .truth import Value

_NO_SIGN_AFTER = r"(?![-)%]|[.,']\d| ?(?:CR|DR)\b)"


@lru_cache(maxsize=1 << 16)
def _bare(text: str) -> str:
    return plain(text).replace(" ", "").removesuffix(":")


def _spelled(text: str) -> str:
    """A pattern for this text however it is spaced, since a comb's characters come one by one."""
    return " ?".join(map(re.escape, _bare(text)))


@lru_cache(maxsize=1 << 12)
def _whole(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){_spelled(text)}(?!\w)")


def _entries(table: Table, key: str) -> Iterator[tuple[range, int]]:
    """The rows and the column where this key stands. Its later lines may have rows of their own, as on the page."""
    first, whole = key.split("\n")[0], _bare(key)
    for top, row in enumerate(table):
        for column, cell in enumerate(row):
            if _bare(first) in _bare(cell) and _whole(first).search(cell):
                end, seen = top + 1, _bare(cell)
                while end < len(table) and (more := _bare(table[end][column])) and whole.startswith(seen + more):
                    end, seen = end + 1, seen + more
                yield range(top, end), column


def _is_heading(text: str, value: Value) -> bool:
    """A head cell may have taken in other text, but with a second heading in it, it names neither."""
    if _bare(text) == _bare(value.label):
        return True
    others = [other for other in value.others.splitlines() if _bare(other) != _bare(value.label)]
    return bool(_whole(value.label).search(text)) and not any(_whole(other).search(text) for other in others)


def _reach(row: list[str], column: int) -> range:
    end = column + 1
    while end < len(row) and isinstance(row[end], Spanned):
        end += 1
    return range(column, end)


def _head_above(table: Table, value: Value, row: int) -> tuple[list[str], list[int]]:
    """The nearest row above with the value's heading, and its columns that have it. A head may take two rows."""
    for at in reversed(range(row)):
        over = table[at - 1] if at else [""] * len(table[at])
        if columns := [
            column
            for column, (upper, lower) in enumerate(zip(over, table[at], strict=True))
            if _is_heading(lower, value) or (lower and _bare(upper + lower) == _bare(value.label))
        ]:
            return table[at], columns
    return [], []


def _cell(value: Value, reading: Reading) -> bool:
    for table in reading.tables:
        for rows, key_column in _entries(table, value.key):
            head, columns = _head_above(table, value, rows.start)
            if len(columns) > 1:
                # Tables side by side repeat their headings: a key's own is the first to its right.
                columns = [column for column in columns if column >= key_column]
            if not columns:
                continue
            under = _reach(head, columns[0])
            cells = [(table[row], column) for row in rows for column in under if table[row][column]]
            straddles = any(any(head[under.stop : _reach(row, at).stop]) for row, at in cells if at != key_column)
            if not straddles and "".join(_bare(row[at]) for row, at in cells) == _bare(value.text):
                return True
    return False


def _pair(value: Value, reading: Reading) -> bool:
    follows = rf"(?<!\w){_spelled(value.label)}(?:[: ]|\.\.+)+{_spelled(value.text)}(?!\w){_NO_SIGN_AFTER}"
    return bool(re.search(follows, reading.flow)) or any(
        _bare(label) == _bare(value.label) and _bare(under) == _bare(value.text)
        for table in reading.tables
        for above, below in pairwise(table)
        for label, under in zip(above, below, strict=True)
    )


def _tick(value: Value, reading: Reading) -> bool:
    """In "☐ Tea ☑ Milk" a box stands on each side of Tea, so the ends of the line say which side the boxes are on."""
    for line in reading.lines:
        found = {label: match for label in value.others.split("\n") if (match := _whole(label).search(line))}
        if value.label in found:
            marks = {
                "before": {label: line[: match.start()].rstrip()[-1:] for label, match in found.items()},
                "after": {label: line[match.end() :].lstrip(": ")[:1] for label, match in found.items()},
            }
            sides = [side for side, beside in marks.items() if set(beside.values()) <= {"☐", "☑"}]
            if sides and marks[value.key if value.key in sides else sides[0]][value.label] == value.text:
                return True
    return False


def _address(value: Value, reading: Reading) -> bool:
    columns = [" ".join(column) for table in reading.tables for column in zip(*table, strict=True)]
    block = re.compile(".*?".join(_whole(line).pattern for line in [value.label, *value.text.split("\n")]))
    return any(
        not any(_whole(other).search(match[0]) for other in value.others.splitlines())
        for text in [reading.flow, *columns]
        if (match := block.search(text))
    )


def _in_order(places: dict[int, int]) -> set[int]:
    """The longest run of keys whose places rise, so that one stray sentence counts as one."""
    ends: list[int] = []
    runs: list[tuple[int, ...]] = [()]
    for key, place in places.items():
        length = bisect_left(ends, place)
        ends[length : length + 1], runs[length + 1 : length + 2] = [place], [(*runs[length], key)]
    return set(runs[-1])


_CHECKS = {"cell": _cell, "pair": _pair, "tick": _tick, "address": _address}


def wrong_values(values: list[Value], reading: Reading) -> list[Value]:
    places = {i: reading.flow.find(plain(value.text)) for i, value in enumerate(values) if value.type == "sentence"}
    ordered = _in_order({index: place for index, place in places.items() if place >= 0})
    return [
        value
        for index, value in enumerate(values)
        if not (index in ordered if value.type == "sentence" else _CHECKS[value.type](value, reading))
    ]
