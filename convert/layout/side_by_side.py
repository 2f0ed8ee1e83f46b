"""Blocks that stand side by side, such as two addresses, put one after the other whatever order the file has."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from ...contract.page.blocks import Box
from ...text.markers import LONE_MARKER, has_leader, is_value
from ..page.pieces import Piece
from .pitch import is_padding

_MIN_CHANNEL_EMS, _MAX_ROW_GAP_EMS, _MAX_SIGNING_GAP_EMS = 1.0, 3.2, 5.0
_MAX_CHANNELS, _MAX_PIECES = 24, 1500
"""Past these the page is a table or a drawing, and is left in its source's order."""
_Rows = list[list[Piece]]
_Split = list[tuple[list[Piece], list[Piece]]]
"""Rows, each as its pieces on the one side of a channel and on the other."""


def block_by_block(rows: _Rows, rules: list[Box], *, backwards: bool) -> list[Piece]:
    """The rows' pieces in the source's order, except that each of the blocks side by side is whole and in its turn."""
    pieces = [piece for row in rows for piece in row]
    places: dict[Piece, float] = {piece: piece.order for piece in pieces}
    moved = False
    for beside in _neighbours(rows, rules) if len(pieces) <= _MAX_PIECES else ():
        split = [(right, left) for left, right in beside] if backwards else beside
        for part in [split] if _is_reversed_prose(split, places) else _passages(split, rules):
            moved |= _put_in_turn(part, places, rules)
    pieces.sort(key=places.__getitem__)
    return [replace(piece, order=int(places[piece])) for piece in pieces] if moved else pieces


def _put_in_turn(part: _Split, places: dict[Piece, float], rules: list[Box]) -> bool:
    """Changes `places` so that one side follows the other, if they are blocks and do not yet. Says whether it did."""
    first, second = (sorted(side, key=places.__getitem__) for side in _sides(part))
    if not (first and second) or places[first[-1]] < places[second[0]]:
        return False
    if not (_is_reversed_prose(part, places) or _are_blocks(part, rules)):
        return False
    start, in_turn = min(places[first[0]], places[second[0]]), first + second
    places |= {piece: start + index / len(in_turn) for index, piece in enumerate(in_turn)}
    return True


_OFF_CENTRE_SHARE, _PAGE_DIGITS = 0.01, 4


def facing_pages(pieces: list[Piece], width: float, height: float) -> list[list[Piece]]:
    """The pieces of each page, if the sheet holds two that each have their number. Otherwise all of them as one."""
    if width <= height:
        return [pieces]
    left = [piece for piece in pieces if piece.x1 < width * (0.5 - _OFF_CENTRE_SHARE)]
    right = [piece for piece in pieces if piece.x0 > width * (0.5 + _OFF_CENTRE_SHARE)]
    first, second = (
        {(p.edge, int(p.text)) for p in side if p.edge and p.text.isdecimal() and len(p.text) < _PAGE_DIGITS}
        for side in (left, right)
    )
    numbered = len(first) == len(second) == 1 and second == {(edge, number + 1) for edge, number in first}
    return [left, right] if numbered and len(left) + len(right) == len(pieces) else [pieces]


def _neighbours(rows: _Rows, rules: list[Box]) -> Iterator[_Split]:
    """The rows that each channel of white space runs down through, split into left and right."""
    channels: list[tuple[int, float, float]] = []
    """The last row and the extent of each channel found."""
    for index, row in enumerate(rows):
        for before, after in pairwise(row):
            if after.x0 - before.x1 < _MIN_CHANNEL_EMS * after.size or len(channels) >= _MAX_CHANNELS:
                continue
            if any(index <= end and before.x1 <= x0 and x1 <= after.x0 for end, x0, x1 in channels):
                continue
            end, x0, x1 = _followed(rows, index, 1, before.x1, after.x0, rules)
            start, x0, x1 = _followed(rows, index, -1, x0, x1, rules)
            channels.append((end, x0, x1))
            if end > start:
                through = rows[start : end + 1]
                yield [([p for p in each if p.x1 <= x0], [p for p in each if p.x1 > x0]) for each in through]


def _followed(rows: _Rows, index: int, step: int, x0: float, x1: float, rules: list[Box]) -> tuple[int, float, float]:
    """How far a channel goes from this row, down or up, and what is left of its width."""
    while 0 <= index + step < len(rows):
        row, size = rows[index + step], rows[index][0].size
        upper, lower = (rows[index], row)[::step]
        gap = (lower[0].y0 - upper[0].y1) / size
        if gap > _MAX_ROW_GAP_EMS and (gap > _MAX_SIGNING_GAP_EMS or not _is_signed(lower, rules)):
            break
        # A ragged line narrows the channel from the left. The block on the right keeps its edge.
        left = max([x0, *(piece.x1 for piece in row if piece.x0 <= x0)])
        right = min([x1, *(piece.x0 for piece in row if piece.x0 > x0)])
        if right - left < _MIN_CHANNEL_EMS * size:
            break
        index, x0, x1 = index + step, left, right
    return index, x0, x1


_SIGNING_LINE_EMS, _MAX_COMPARED_RULES = 2, 60


def _is_signed(row: list[Piece], rules: list[Box]) -> bool:
    """Whether each of two pieces is a line to sign on, or has one of its own just above it."""
    if len(row) != 2:
        return False
    if all("___" in piece.text for piece in row):
        return True
    if len(rules) > _MAX_COMPARED_RULES or any(is_value(piece.text) for piece in row):
        return False
    left, right = row
    above = [rule for rule in rules if 0 <= left.y0 - rule[1] < _SIGNING_LINE_EMS * left.size and rule[3] <= left.y0]
    above.sort()
    return (
        len(above) == 2
        and above[1][0] - above[0][2] > _SIGNING_LINE_EMS * left.size
        and all(r[0] - p.size < p.x0 and p.x1 < r[2] + p.size for r, p in zip(above, (left, right), strict=True))
    )


_MIN_PROSE_LINES, _PROSE_LINE_CHARACTERS = 3, 30


def _sides(split: _Split) -> tuple[list[Piece], list[Piece]]:
    return [piece for one, _ in split for piece in one], [piece for _, other in split for piece in other]


def _is_prose(side: list[Piece]) -> bool:
    return sum(len(piece.text) > _PROSE_LINE_CHARACTERS for piece in side) >= _MIN_PROSE_LINES


def _is_reversed_prose(split: _Split, places: dict[Piece, float]) -> bool:
    """Whether these are two columns of prose, of which the file has the later one first."""
    first, second = _sides(split)
    if not (first and second) or max(map(places.__getitem__, second)) > min(map(places.__getitem__, first)):
        return False
    return _is_prose(first) and _is_prose(second)


_PASSAGE_GAP_EMS, _PASSAGE_GAP_RATIO, _MAX_ROW_PIECES = 1.0, 1.6, 2


def _passages(split: _Split, rules: list[Box]) -> list[_Split]:
    """The runs of rows that belong together: a table's row ends one, as does a blank line not under its head."""
    rows = [one + other for one, other in split]
    gaps = [(lower[0].y0 - upper[0].y1) / lower[0].size for upper, lower in pairwise(rows)]
    blank = max(_PASSAGE_GAP_EMS, _PASSAGE_GAP_RATIO * median_low(gaps))
    passages: list[_Split] = [[]]
    for index, ((one, other), gap) in enumerate(zip(split, (0, *gaps), strict=True)):
        under_head = len(passages[-1]) == 1 and all(passages[-1][0])
        celled = max(len(one), len(other)) > _MAX_ROW_PIECES
        apart = gap > blank and not under_head and not _is_signed(one + other, rules)
        if celled or (apart and not (_are_twin_fields(one, other) and is_padding(rows, index))):
            passages.append([])
        if not celled:
            passages[-1].append((one, other))
    return [passage for passage in passages if len(passage) > 1]


_MAX_BLOCK_LINES = 16
_LABEL = re.compile(r"[^\W\d_][^:：\d]{0,30}(?::(?: |$)|：)")
_POSTAL = re.compile(
    r"\d{1,5}[A-Za-z]?,? (?:[A-Z][\w.'’-]+ )+[A-Z]\w+|\d{1,4},? (?:rue|avenue|place|via|calle) "
    r"|.*\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\d?\b|.*\b[A-Z]{2,3},? \d{4,5}(?:-\d{4})?$"
    r"|(?:[A-Z]{1,2}-)?\d{4,5}(?: [A-Z]{2})? [^\W\d_a-z][^\W\d_]{2}|(?i:p\.? ?o\.? box) \d"
)
"""A street with its number, or a town with its postcode."""


def _are_twin_fields(one: list[Piece], other: list[Piece]) -> bool:
    """Whether both sides open with the same label, as the blocks of two parties do."""
    first, second = (_LABEL.match(side[0].text) if side else None for side in (one, other))
    return bool(first and second and first[0] == second[0])


def _are_blocks(split: _Split, rules: list[Box]) -> bool:
    """Whether each side can be read by itself. Otherwise a row may be a label and its value, and must stay whole."""
    first, second = _sides(split)
    if len(split) > _MAX_BLOCK_LINES or any(piece.mono for piece in first):
        return False
    level = [pair for pair in split if all(pair)]
    texts = [(_text(one), _text(other)) for one, other in level]
    if _are_tied(texts):
        return False
    if any(_is_signed(one + other, rules) for one, other in level) or any(a[-1] == b[-1] == ":" for a, b in texts):
        return True
    return not any(has_leader(piece.text) for piece in first + second) and _one_is_a_block(split, texts)


def _text(row: list[Piece]) -> str:
    return " ".join([piece.text for piece in row])


def _are_tied(texts: list[tuple[str, str]]) -> bool:
    tied = sum(is_value(other) or is_value(one) or bool(LONE_MARKER.fullmatch(one)) for one, other in texts)
    return 2 * tied > len(texts) or any(one[-1] in ":：" and not _LABEL.match(other) for one, other in texts)


def _one_is_a_block(split: _Split, texts: list[tuple[str, str]]) -> bool:
    """Whether a side is a list of labelled values, or an address."""
    if len(texts) > 2 and all(_LABEL.match(other) and " " in one for one, other in texts[1:]):
        return True
    left, right = ([row for row in side if row] for side in zip(*split, strict=True))
    in_pairs = all(len(row) == _MAX_ROW_PIECES or _LABEL.match(row[0].text) for row in left)
    return _is_address(left) or (in_pairs and _is_address(right))


def _is_address(rows: _Rows) -> bool:
    """Whether the rows are single lines, with a name first and then a street or a postcode."""
    postal = [bool(_POSTAL.match(row[0].text)) for row in rows]
    single = len(rows) > 2 and all(len(row) == 1 for row in rows)
    return single and any(postal) and not postal[0] and not _is_prose([row[0] for row in rows])
