"""Phrases: the stretches of a line that could each be in a cell of their own."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ....text.markers import BULLETS, LEADER, LONE_MARKER, is_value
from ...page.geometry import merged
from ...page.glyph_order import RIGHT_TO_LEFT
from ...page.pieces import Piece, baselines, joined
from ...page.tokens import Token, sliced, tokens
from .ruling import Ruling, between

_CELL_GAP_EMS = 0.7
"""Word spaces are narrower, even in justified text."""
_MONO_CELL_GAP_EMS, _OTHER_ROW_EMS = 1.0, 0.5
_PREFIX = re.compile(f"[{BULLETS}$€£]")
_SECTION = re.compile(r"[\dA-Z]{1,2}(?:\.\d+)+\.?")
_FIGURE = re.compile(r"[-–−+$(]?\d*[.,]?\d[\d.,]*%?\)?")
_THOUSANDS = re.compile(r"[-–−+$(]?\d{1,3} \d{3}(?:[.,]\d+)?\D?")


def words_of(piece: Piece) -> list[Piece]:
    line = piece.line
    if not line.upright or " " not in piece.text:
        return [piece]
    if not RIGHT_TO_LEFT.search(piece.text):
        return [_word(piece, token) for token in tokens(line)]
    if len(line.words) != len(line.text.split()):
        return [piece]
    # Words of two directions cannot be put in order again by their places, so they part only at a wide gap.
    runs: list[Token] = []
    for token in tokens(line):
        if runs and max(token.x0 - runs[-1].x1, runs[-1].x0 - token.x1) < _CELL_GAP_EMS * piece.size:
            run = runs.pop()
            token = Token(
                line.text[run.start : token.end], run.start, token.end, min(run.x0, token.x0), max(run.x1, token.x1)
            )
        runs.append(token)
    apart = len(merged((run.x0, run.x1) for run in runs)) == len(runs) > 1
    return [_word(piece, run) for run in runs] if apart else [piece]


def _word(piece: Piece, token: Token) -> Piece:
    spans = sliced(piece.line.spans, token.start, token.end)
    own, main = spans[0], piece.main
    drop = own.baseline - main.baseline if own.baseline and main.baseline and own.size == main.size else 0
    # A cell over two rows stands between them, near enough to either for the source to make one line of both.
    drop = drop if abs(drop) > _OTHER_ROW_EMS * main.size and not own.formula and not main.formula else 0
    place = token.x0, piece.y0 + drop, token.x1, piece.y1 + drop
    return Piece(*place, token.text, spans, piece.main, piece.order, piece.line, (), piece.edge)


_OVERPRINT_POINTS = 1


def phrase_lines(words: Iterable[Piece], ruling: Ruling) -> list[list[Piece]]:
    """Each line of print, as its phrases."""
    lines = []
    for row in baselines(words):
        if any(word.x0 < before.x1 - _OVERPRINT_POINTS for before, word in pairwise(row)):
            # Text that overruns its cell is printed over the next cell's.
            row.sort(key=lambda word: (word.line.box[0], word.x0))
        groups = [[row[0]]]
        justified = _is_justified(row)
        for before, word in pairwise(row):
            if _ruled_apart(before, word, ruling) or (
                not justified and _apart(before, word, len(groups[-1]) == 1, len(groups) == 1)
            ):
                groups.append([])
            groups[-1].append(word)
        lines.append([joined(group) for group in groups])
    return lines


_MAX_DASH_CHARACTERS = 3


def is_typed_rule(line: list[Piece]) -> bool:
    return all(len(phrase.text) > _MAX_DASH_CHARACTERS and not phrase.text.strip("-−—_= ") for phrase in line)


_FEW_GAPS, _MAX_SPACE_EMS, _MIN_LOWER_CASE_SHARE = 3, 3, 1 / 3
_MAX_GAP_RATIO, _MEDIAN_GAP_RATIO = 1.6, 1.1


def _is_justified(words: list[Piece]) -> bool:
    """Whether the words are justified prose, whose gaps may be as wide as a table's but are all alike."""
    gaps = sorted(word.x0 - before.x1 for before, word in pairwise(words))
    if len(gaps) <= _FEW_GAPS:
        return False
    narrow, median, widest = gaps[len(gaps) // 4], gaps[len(gaps) // 2], gaps[-1]
    even = widest < min(_MAX_GAP_RATIO * narrow, _MAX_SPACE_EMS * words[0].size) and median < _MEDIAN_GAP_RATIO * narrow
    return even and sum(word.text.islower() and len(word.text) > 1 for word in words) > _MIN_LOWER_CASE_SHARE * len(
        words
    )


_OVERHANG_POINTS = 3


def _ruled_apart(before: Piece, word: Piece, ruling: Ruling) -> bool:
    size = before.size
    posts = between(
        ruling.down, before.x0 + min(before.width / 2, size), word.x0 + min(word.width / 2, _OVERHANG_POINTS)
    )
    return any(post.covers(word.middle) for post in posts)


_AFFIX_GAP_EMS, _MARKER_GAP_EMS, _CURRENCY_GAP_EMS, _FIGURE_GAP_EMS = 1.5, 3, 8, 0.4
_LEADER_END_CHARACTERS = 8


_TYPED_CHARACTER_EMS, _TYPED_SLACK_EMS = 0.6, 0.01


def _is_typed_space(before: Piece, gap: float) -> bool:
    """Whether the gap is one space of a typewriter's font, which is as wide as a gap between figures elsewhere."""
    widths = gap, before.width / len(before.text)
    return all(abs(width / before.size - _TYPED_CHARACTER_EMS) < _TYPED_SLACK_EMS for width in widths)


def _apart(before: Piece, word: Piece, alone: bool, first: bool) -> bool:
    """Whether `word` starts a new phrase. `alone`: `before` is a whole phrase. `first`: and it opens the line."""
    size = max(before.size, word.size)
    gap = word.x0 - before.x1
    if gap < -size or not (before.line.upright and word.line.upright):
        return True
    if alone and (ems := _gap_after_marker(before, word, first)):
        return gap > ems * size
    if word.text == ".":
        return gap > _MARKER_GAP_EMS * size
    if LEADER.search(before.text[-_LEADER_END_CHARACTERS:]) and not word.text.startswith("."):
        return True
    if word.text in ("%", ")"):
        return gap > _AFFIX_GAP_EMS * size
    if gap > (_MONO_CELL_GAP_EMS if word.main.mono and before.main.mono else _CELL_GAP_EMS) * size:
        return True
    return alone and _are_two_figures(before, word, gap, size)


def _gap_after_marker(before: Piece, word: Piece, first: bool) -> float | None:
    """The ems that may follow a section's number, a bullet or a currency's sign within its phrase."""
    if first and before.main.bold and _SECTION.fullmatch(before.text) and word.text[0].isalpha():
        return _AFFIX_GAP_EMS
    if _PREFIX.fullmatch(before.text) and word.text != before.text:
        return _CURRENCY_GAP_EMS if before.text in "$€£" else _MARKER_GAP_EMS
    return _MARKER_GAP_EMS if first and LONE_MARKER.fullmatch(before.text) and not is_value(word.text) else None


def _are_two_figures(before: Piece, word: Piece, gap: float, size: float) -> bool:
    if gap <= _FIGURE_GAP_EMS * size or (before.line is word.line and _is_typed_space(before, gap)):
        return False
    figures = _FIGURE.fullmatch(before.text) and _FIGURE.fullmatch(word.text)
    return bool(figures) and not _THOUSANDS.fullmatch(f"{before.text} {word.text}")
