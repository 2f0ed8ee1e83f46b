"""Cut one block of Markdown into pieces that each still read as that kind of block."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import islice

from ...text.fields import field_in, label_in
from ...text.markers import is_figure

Fits = Callable[[str], bool]

_FENCE = re.compile(r"( ?(?:`{3,}|~{3,})).*\n")
_PRESERVED = re.compile(r" ?`{3,}layout\n")
_MOST_HEAD_LINES = 6
_TABLE_HEAD = re.compile(r"\|.*\n\|[-:| ]+\n")
_HTML_HEAD = re.compile(r"<table>\n(?:<tr><th.*\n)*")
_FORMULA = re.compile(r"\$\$(?:\\.|[^$\\])+\$\$|(?<!\\)\$(?!\s)(?:\\.|[^$\n\\])+(?<!\s)\$(?!\d)|!\[.*\]\(\S+\)")
_ROWSPAN = re.compile(r'<t[dh] rowspan="(\d+)"')
_ROW = re.compile(r".*\n")
_FILLED_CELL = re.compile(r"<td[^>]*>(?!</td>)(.+?)</td>")
_BREAKS = ("\n", ". ", "。", " ")
_FIRST_TRY_CHARACTERS = 256


class Cutter:
    """Each piece of a table or a preserved region repeats its head, and code its fences, where there is room."""

    def __init__(self, block: str, start: int = 0) -> None:
        """`start` is an earlier cutter's `position`."""
        head, tail = _frame(block)
        self.head, self._tail = ("", "") if 0 < start < len(head) else (head, tail)
        self._body = block[len(self.head) : len(block) - len(self._tail)]
        self._is_table = self.head.startswith(("|", "<table>")) or _PRESERVED.match(block) is not None
        self._whole = [] if self.head else [match.span() for match in _FORMULA.finditer(block)]
        self._start = max(0, start - len(self.head))
        self.forced = False
        """The last piece starts or ends inside a row or a formula, which was too long for any chunk."""
        self._inside, self._head_given = False, start > 0

    @property
    def position(self) -> int:
        """Where in the block the next piece starts."""
        return len(self.head) + self._start if self._start or self._head_given else 0

    @property
    def done(self) -> bool:
        return self._start >= len(self._body)

    def take(self, fits: Fits) -> str | None:
        """The longest next piece that fits and cuts no word, row or formula. None if there is none."""
        return self._cut(fits, self.head, self._tail, self._clean_break)

    def force(self, fits: Fits) -> str:
        """The next piece, without its frame if that takes the room, or else cut wherever it must be."""
        if self.head and not (self._start or self._head_given):
            # The head must stand somewhere: alone, or else as text like the rest.
            self._head_given = True
            if self._is_table and fits(alone := self.head.rstrip() + self._tail):
                return alone
            self._body, self.head, self._tail = self.head + self._body + self._tail, "", ""
        piece = self._cut(fits, "", "", self._clean_break) or self._cut(fits, "", "", self._any_break)
        if piece is None:
            piece, self._start = self._body[self._start], self._start + 1
        return piece

    def _cut(self, fits: Fits, head: str, tail: str, choose: Callable[[int], int]) -> str | None:
        body, start = self._body, self._start

        def piece(end: int) -> str:
            return head + body[start:end].rstrip() + tail

        limit = _furthest(lambda end: fits(piece(end)), start, len(body))
        # A break may lie just past the limit, and fewer characters can be more tokens.
        while (end := limit if limit == len(body) else choose(limit)) > start and not fits(piece(end)):
            limit = min(limit, end) - 1
        if end <= start:
            return None
        inside = end < len(body) and (body[end - 1] != "\n" if self._is_table else self._outside(end) < end)
        self._start, self.forced, self._inside = end, inside or self._inside, inside
        return piece(end)

    def _outside(self, place: int) -> int:
        """The start of the formula that the place is in, or else the place."""
        start, end = self._whole[bisect_right(self._whole, (place, 0)) - 1] if self._whole else (0, 0)
        return start if start < place < end else place

    def _clean_break(self, limit: int) -> int:
        if self._is_table:
            return self._row_break(limit)
        for earliest in ((self._start + limit) // 2, self._start):
            for mark in _BREAKS:
                found = self._body.rfind(mark, self._start + 1 if mark == "\n" else earliest, limit + 1)
                if found >= 0 and (end := self._outside(found + len(mark))) > self._start:
                    return end if end <= limit + 1 and self._body[self._start : end].strip() else self._start
        return self._start

    def _row_break(self, limit: int) -> int:
        """Rows that a merged cell spans stay together, if they fit."""
        place = last = free = self._start
        spanned = 0
        while 0 < (end := self._body.find("\n", place) + 1) <= limit + 1:
            spanned = max(spanned, *map(int, _ROWSPAN.findall(self._body, place, end)), 1) - 1
            place, last, free = end, end, free if spanned else end
        return free if free > self._start else last

    def _any_break(self, limit: int) -> int:
        return self._body.rfind(" ", self._start + 1, limit) + 1 or limit


def ending(text: str, fits: Fits) -> str:
    """The longest end of a paragraph that fits, from the start of a word."""
    least = len(text) - _furthest(lambda length: fits(text[len(text) - length :]), 0, len(text))
    whole = [match.span() for match in _FORMULA.finditer(text)]
    starts = (match.start() for match in re.compile(r"(?<!\S)\S").finditer(text, least))
    return next((text[at:] for at in starts if not any(a < at < b for a, b in whole) and fits(text[at:])), "")


def _furthest(fits: Callable[[int], bool], start: int, end: int) -> int:
    """By doubling and then halving, so that a piece costs what it is long, however long the rest is."""
    good, step = start, _FIRST_TRY_CHARACTERS
    while fits(bad := min(good + step, end)):
        if bad == end:
            return end
        good, step = bad, 2 * step
    while bad - good > 1:
        good, bad = (middle, bad) if fits(middle := (good + bad) // 2) else (good, middle)
    return good


def is_framed(block: str) -> bool:
    """Whether it is a table or code."""
    return bool(_frame(block)[0])


def _heads(lines: str) -> str:
    """The lines of a preserved region above its first figures, down to the last that names several columns.

    With no figures near, it is down to the first such line. A form, whose labels have values, has no heads.
    """
    top, named = lines.split("\n", _MOST_HEAD_LINES)[:-1], list[int]()
    for number, line in enumerate(top, 1):
        phrases = re.split(" {2,}", line.strip())
        if any(map(is_figure, phrases)) or any(map(field_in, phrases)) or any(map(label_in, phrases[:-1])):
            return "".join(f"{each}\n" for each in top[: max(named, default=0)])
        named += [number] * (len(phrases) > 1)
    return "".join(f"{each}\n" for each in top[: min(named, default=0)]) if len(top) > 1 else ""


def _column_names(head: str, table: str) -> str:
    """A head that ends in a merged cell is only a title. The rows between it and the first figures name the columns."""
    names = ""
    if "colspan" in head.rstrip().rpartition("\n")[2]:
        for row in islice(_ROW.finditer(table, len(head)), _MOST_HEAD_LINES):
            if any(map(is_figure, cells := _FILLED_CELL.findall(row[0]))):
                return names
            if len(cells) < 2 or "rowspan" in row[0]:
                break
            names += row[0]
    return ""


def _frame(block: str) -> tuple[str, str]:
    if (fence := _FENCE.match(block)) and block.endswith("\n" + fence[1]):
        heads = _heads(block[fence.end() : -len(fence[1])]) if _PRESERVED.match(block) else ""
        return fence[0] + heads, "\n" + fence[1]
    if table := _TABLE_HEAD.match(block):
        return table[0], ""
    if (table := _HTML_HEAD.match(block)) and block.endswith("\n</table>"):
        head = table[0] + _column_names(table[0], block)
        return head if len(head) < len(block) - len("</table>") else "<table>\n", "\n</table>"
    return "", ""
