"""Phrases: the stretches of a line that could each be in a cell of their own."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ..glyphs import RIGHT_TO_LEFT
from ..markers import BULLETS, LEADER, LONE_MARKER, is_value
from ..pieces import Piece, baselines, joined
from ..tokens import Token, sliced, tokens
from .ruling import Ruling, between

_CELL_GAP = 0.7
"""In ems. Word spaces are narrower, even in justified text."""
_MONO_CELL_GAP = 1.0
_PREFIX = re.compile(f"[{BULLETS}$€£]")
_FIGURE = re.compile(r"[-–−+$(]?\d*[.,]?\d[\d.,]*%?\)?")
_THOUSANDS = re.compile(r"[-–−+$(]?\d{1,3} \d{3}(?:[.,]\d+)?\D?")


def words_of(piece: Piece) -> list[Piece]:
    line = piece.line
    if not line.upright or " " not in piece.text or RIGHT_TO_LEFT.search(piece.text):
        return [piece]
    return [_word(piece, token) for token in tokens(line)]


def _word(piece: Piece, token: Token) -> Piece:
    spans = sliced(piece.line.spans, token.start, token.end)
    place = token.x0, piece.y0, token.x1, piece.y1
    return Piece(*place, token.text, spans, piece.main, piece.order, piece.line, (), piece.edge)


def phrase_lines(words: Iterable[Piece], ruling: Ruling) -> list[list[Piece]]:
    """Each line of print, as its phrases."""
    lines = []
    for row in baselines(words):
        groups = [[row[0]]]
        for before, word in pairwise(row):
            if _apart(before, word, len(groups[-1]) == 1, len(groups) == 1, ruling):
                groups.append([])
            groups[-1].append(word)
        lines.append([joined(group) for group in groups])
    return lines


def _apart(before: Piece, word: Piece, alone: bool, first: bool, ruling: Ruling) -> bool:
    size = max(before.size, word.size)
    gap = word.x0 - before.x1
    posts = between(ruling.down, max(before.centre, before.x1 - 3), min(word.centre, word.x0 + 3))
    if any(post.covers(word.middle) for post in posts) or not (before.line.upright and word.line.upright):
        return True
    if alone and _PREFIX.fullmatch(before.text):
        return gap > (8 if before.text in "$€£" else 3) * size
    if alone and first and LONE_MARKER.fullmatch(before.text) and not is_value(word.text):
        return gap > 3 * size
    if LEADER.search(before.text[-8:]) and not word.text.startswith("."):
        return True
    if word.text in ("%", ")"):
        return gap > 1.5 * size
    if gap > (_MONO_CELL_GAP if word.main.mono and before.main.mono else _CELL_GAP) * size:
        return True
    figures = alone and _FIGURE.fullmatch(before.text) and _FIGURE.fullmatch(word.text)
    return bool(figures) and gap > 0.4 * size and not _THOUSANDS.fullmatch(f"{before.text} {word.text}")
