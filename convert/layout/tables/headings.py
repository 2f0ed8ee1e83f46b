"""The line of headings that names a table's columns, and headings that stand so close that they seem one."""

from itertools import pairwise, takewhile

from ....text.markers import is_value, values_in
from ...page.pieces import Piece, joined

_MAX_HEAD_LINES = 4


def headings_of(lines: list[list[Piece]]) -> list[Piece]:
    """The fullest of the lines of words that open a table of figures, with those half a line above or below it."""
    if not any(is_value(word.text) for line in lines for phrase in line for word in (phrase, *phrase.parts[:1])):
        return []
    words = list(takewhile(lambda line: not values_in([phrase.text for phrase in line]), lines[:_MAX_HEAD_LINES]))
    fullest = max(words, key=len, default=[])
    return [phrase for line in words if line[0].y0 < fullest[0].y1 and line[0].y1 > fullest[0].y0 for phrase in line]


def cut_at_rivers(lines: list[list[Piece]]) -> list[list[Piece]]:
    """The lines, cut where two headings stand close together and the white between them runs down the whole table."""
    if not lines[0][0].main.font:
        # The boxes that OCR gives are too rough to tell a wide space from an ordinary one.
        return lines
    head = headings_of(lines)
    pairs = [pair for each in head for pair in pairwise(each.parts)] if len(head) > 1 else []
    pairs += _signs_under_headings(lines, head)
    words = _words_in_rows(lines) if pairs else []
    for before, after in pairs:
        at = (before.x1 + after.x0) / 2
        clear = before.text not in "☐☑☒" and not any(word.x0 < at < word.x1 for word in words)
        if clear and _are_two_headings(before, after, words):
            lines = [_cut_at(line, at) for line in lines]
    return lines


def _words_in_rows(lines: list[list[Piece]]) -> list[Piece]:
    return [word for line in lines if len(line) > 1 for phrase in line for word in phrase.parts or (phrase,)]


def _cut_at(line: list[Piece], x: float) -> list[Piece]:
    return [half for phrase in line for half in _halves(phrase, x)] if len(line) > 1 else line


def _signs_under_headings(lines: list[list[Piece]], head: list[Piece]) -> list[tuple[Piece, Piece]]:
    """Each two headings of which one has a figure under it, and the other that figure's per cent sign."""
    ends = [phrase.parts[-2:] for line in lines for phrase in line if phrase.text.endswith(" %") and phrase.parts[1:]]
    return [(a, b) for a, b in pairwise(head) if any(a.overlaps(n) and b.overlaps(s) and a.x1 < s.x0 for n, s in ends)]


_WIDE_SPACE_EMS, _WIDE_SPACE_CHARACTERS, _SAME_WIDTH_POINTS, _FLUSH_POINTS = 0.42, 1.1, 0.05, 0.4


def _are_two_headings(before: Piece, after: Piece, words: list[Piece]) -> bool:
    """Whether more than a space parts the words, or figures end flush with one and words start with the other."""
    left, right = _words_under(before, words), _words_under(after, words)
    one, other = (word.width / len(word.text) for word in (before, after))
    space = _WIDE_SPACE_CHARACTERS * one if abs(one - other) < _SAME_WIDTH_POINTS else _WIDE_SPACE_EMS * after.size
    starts = [word for word in right if abs(word.x0 - after.x0) < _FLUSH_POINTS]
    if before.gap_to(after) > space:
        return bool(right and (left or starts))
    figures_end = any(abs(word.x1 - before.x1) < _FLUSH_POINTS and not word.text.isalpha() for word in left)
    words_start = sum(not is_value(word.text) for word in starts) >= (1 if len(left) == len(right) == 1 else 2)
    return after.text[0].isupper() and figures_end and words_start


def _words_under(heading: Piece, words: list[Piece]) -> list[Piece]:
    return [word for word in words if word.overlaps(heading) and word.middle > heading.y1]


def _halves(phrase: Piece, at: float) -> list[Piece]:
    if not phrase.x0 < at < phrase.x1:
        return [phrase]
    sides = [[part for part in phrase.parts if (part.centre > at) == after] for after in (False, True)]
    return [joined(side) for side in sides if side]
