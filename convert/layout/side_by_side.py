"""Blocks that stand side by side, such as two addresses, put one after the other whatever order the file has."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...contract.page.blocks import Box
from .markers import LONE_MARKER, has_leader, is_value
from .pieces import Piece, baselines

_MIN_CHANNEL_EMS, _MAX_ROW_GAP_EMS, _MAX_SIGNING_GAP_EMS = 1.0, 2.2, 5.0
_MAX_CHANNELS, _MAX_PIECES = 24, 1500
"""Past these the page is a table or a drawing, and is left in its source's order."""
_Rows = list[list[Piece]]


def block_by_block(rows: _Rows, rules: list[Box], *, backwards: bool) -> list[Piece]:
    """The rows' pieces in the source's order, except that each of the blocks side by side is whole and in its turn."""
    pieces = [piece for row in rows for piece in row]
    places: dict[Piece, float] = {piece: piece.order for piece in pieces}
    moved = False
    for left, right in _neighbours(rows, rules) if len(pieces) <= _MAX_PIECES else ():
        first, second = (right, left) if backwards else (left, right)
        early, late = [places[piece] for piece in first], [places[piece] for piece in second]
        if max(early) < min(late):
            continue
        if (max(late) < min(early) and _are_prose(left, right)) or _are_blocks(first, second, rules):
            in_turn = [*sorted(first, key=places.__getitem__), *sorted(second, key=places.__getitem__)]
            start = min(early + late)
            places |= {piece: start + index / len(in_turn) for index, piece in enumerate(in_turn)}
            moved = True
    pieces.sort(key=places.__getitem__)
    return [replace(piece, order=int(places[piece])) for piece in pieces] if moved else pieces


def _neighbours(rows: _Rows, rules: list[Box]) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """The text to the left and to the right of each channel of white space that runs down through several rows."""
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
                within = [piece for each in rows[start : end + 1] for piece in each]
                yield [piece for piece in within if piece.x1 <= x0], [piece for piece in within if piece.x1 > x0]


def _followed(rows: _Rows, index: int, step: int, x0: float, x1: float, rules: list[Box]) -> tuple[int, float, float]:
    """How far a channel goes from this row, down or up, and what is left of its width."""
    while 0 <= index + step < len(rows):
        row, size = rows[index + step], rows[index][0].size
        upper, lower = (rows[index], row)[::step]
        gap = (lower[0].y0 - upper[0].y1) / size
        if gap > _MAX_ROW_GAP_EMS and (
            gap > _MAX_SIGNING_GAP_EMS
            or not (_is_signed(lower, rules) or (len(lower) == 2 and all("___" in piece.text for piece in lower)))
        ):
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
    """Whether each of two pieces has a line of its own just above it, to sign on."""
    if len(row) != 2 or len(rules) > _MAX_COMPARED_RULES:
        return False
    left, right = row
    above = [rule for rule in rules if 0 <= left.y0 - rule[1] < _SIGNING_LINE_EMS * left.size and rule[3] <= left.y0]
    above.sort()
    return (
        len(above) == 2
        and above[1][0] - above[0][2] > _SIGNING_LINE_EMS * left.size
        and all(rule[0] < piece.centre < rule[2] for rule, piece in zip(above, (left, right), strict=True))
    )


_MIN_PROSE_LINES, _PROSE_LINE_CHARACTERS = 3, 30


def _are_prose(*sides: list[Piece]) -> bool:
    return all(sum(len(piece.text) > _PROSE_LINE_CHARACTERS for piece in side) >= _MIN_PROSE_LINES for side in sides)


_MAX_BLOCK_LINES = 16
_LABELLED = re.compile(r"[^\W\d_][^:：]{0,30}(?:: |：)\s*\S")
_POSTAL = re.compile(
    r"\d{1,5}[A-Za-z]?,? (?:[A-Z][\w.'’-]+ )+[A-Z]\w+|\d{1,4},? (?:rue|avenue|place|via|calle) "
    r"|.*\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\d?\b|.*\b[A-Z]{2,3},? \d{4,5}(?:-\d{4})?$"
    r"|(?:[A-Z]{1,2}-)?\d{4,5}(?: [A-Z]{2})? [^\W\d_a-z][^\W\d_]{2}|(?i:p\.? ?o\.? box) \d"
)
"""A street with its number, or a town with its postcode."""


def _are_blocks(first: list[Piece], second: list[Piece], rules: list[Box]) -> bool:
    """Whether each side can be read by itself. Otherwise a row may be a label and its value, and must stay whole."""
    rows = baselines(first + second)
    if len(rows) > _MAX_BLOCK_LINES or any(has_leader(piece.text) and piece.text[0] != "." for piece in first):
        return False
    own = set(first)
    halves = [([p for p in row if p in own], [p for p in row if p not in own]) for row in rows]
    level = [(one, other) for one, other in halves if one and other]
    texts = [(" ".join([p.text for p in one]), " ".join([p.text for p in other])) for one, other in level]
    tied = sum(
        is_value(other) or bool(LONE_MARKER.fullmatch(one)) or (one[-1] in ":：" and ":" not in other)
        for one, other in texts
    )
    if 2 * tied > len(texts) or any(piece.mono for piece in first):
        return False
    lines = [" ".join([piece.text for piece in one]) for one, _ in halves if one]
    postal = [bool(_POSTAL.match(line)) for line in lines]
    return (
        (any(postal) and not postal[0] and len(lines) > 2 and not _are_prose(first))
        or sum(bool(_LABELLED.match(other)) for _, other in texts) >= max(2, 2 * len(texts) / 3)
        or any((one[-1] == other[-1] == ":") or ("___" in one and "___" in other) for one, other in texts)
        or any(_is_signed(one + other, rules) for one, other in level)
    )
