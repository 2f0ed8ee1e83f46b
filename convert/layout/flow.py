"""Pieces to whole lines of print, and lines to the stacks in which they follow one another."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from math import inf
from statistics import median

from ...contract.page.blocks import Box
from ...text.markers import LONE_MARKER
from ..page.geometry import union
from ..page.pieces import Piece, baselines, joined
from .side_by_side import block_by_block
from .stray_values import with_their_labels

_WORD_GAP_EMS = 0.6
_MARKER_GAP_EMS = 3.0
_EDGE_GAP_EMS = 4.0
"""A wider gap keeps the parts of a running header apart, so that each is judged by itself."""
_COLUMN_LINE_CHARACTERS = 20
"""The fewest characters in a line of a column of prose."""
_GUTTER_STEP_POINTS = 4
_MAX_OVERLAP_EMS = 0.5


def whole_lines(pieces: list[Piece], rules: list[Box], *, backwards: bool) -> list[Piece]:
    """The pieces joined into lines: neighbours on a baseline that nearly touch, or follow each other in the source."""
    printed = [[joined(group) for group in _touching(row)] for row in baselines(_with_drop_caps(pieces))]
    touching = with_their_labels(block_by_block(printed, rules, backwards=backwards))
    gutters = _gutters(touching)
    rows: list[list[Piece]] = []
    for piece in touching:
        last = rows[-1][-1] if rows else None
        if last and _side_by_side(last, piece) and not _is_across(last, piece, gutters):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    lines = [joined(row) for row in rows]
    return _column_by_column(lines, gutters) if gutters else lines


def _is_across(last: Piece, piece: Piece, gutters: set[int]) -> bool:
    """Whether a column starts at the piece, or between the two."""
    start, end = round(last.x1 / _GUTTER_STEP_POINTS), round(piece.x0 / _GUTTER_STEP_POINTS)
    return end in gutters or any(start <= step < end and step - 1 not in gutters for step in gutters)


_GUTTER_SLACK_POINTS, _ACROSS_GUTTER_POINTS, _TITLE_SIZE_RATIO = 2, 6, 1.3


def _column_by_column(lines: list[Piece], gutters: set[int]) -> list[Piece]:
    """The lines with each column whole. Later columns wait for a line across the page, or for the page's end."""
    result: list[Piece] = []
    waiting: list[Piece] = []
    edge = _GUTTER_STEP_POINTS * min(gutters) - _GUTTER_SLACK_POINTS
    largest = _TITLE_SIZE_RATIO * median(line.size for line in lines)
    top = min((line.y0 for line in lines if line.x0 >= edge and line.size < largest and not line.edge), default=0)
    for line in lines:
        # A title set to the right stands above both columns.
        if line.x0 >= edge and line.y1 > top - line.size / 2:
            waiting.append(line)
            continue
        if line.x1 > edge + _ACROSS_GUTTER_POINTS:
            result += _after(result, waiting, gutters)
            waiting = []
        result.append(line)
    return result + _after(result, waiting, gutters)


def _after(placed: list[Piece], waiting: list[Piece], gutters: set[int]) -> list[Piece]:
    """The waiting lines, column by column, at the last placed line's place in the source's order."""
    starts = [_GUTTER_STEP_POINTS * step for step in gutters if step - 1 not in gutters]
    order = placed[-1].order if placed else 0
    return [
        replace(each, order=order) for each in sorted(waiting, key=lambda piece: sum(x <= piece.x0 for x in starts))
    ]


_MIN_SIZE_RATIO, _MAX_SIZE_RATIO = 0.55, 1.8


def _side_by_side(last: Piece, piece: Piece) -> bool:
    alike = _MIN_SIZE_RATIO < last.size / piece.size < _MAX_SIZE_RATIO
    reach = _EDGE_GAP_EMS if piece.edge else inf
    return alike and last.level_with(piece) and -_MAX_OVERLAP_EMS < last.gap_to(piece) / piece.size < reach


def _touching(row: list[Piece]) -> list[list[Piece]]:
    groups = [[row[0]]]
    for before, piece in pairwise(row):
        marker = len(groups[-1]) == 1 and LONE_MARKER.fullmatch(before.text)
        if marker and len(groups) > 1 and _numbers_formula(before, groups[-2][-1], piece):
            marker = False
        reach = (_MARKER_GAP_EMS if marker else _WORD_GAP_EMS) * min(before.size, piece.size)
        alike = before.size / 2 < piece.size < 2 * before.size
        if not (-_MAX_OVERLAP_EMS * piece.size < piece.x0 - before.x1 < reach and alike):
            groups.append([])
        groups[-1].append(piece)
    return groups


def _numbers_formula(label: Piece, before: Piece, after: Piece) -> bool:
    """Whether a label such as "(3)" closes the line to its left, rather than opening an item in the next column."""
    if label.text[0] != "(" or not label.text[1].isdecimal():
        return False
    return label.order != after.order - 1 or (before.gap_to(label) > label.gap_to(after) and after.text[0].islower())


_MIN_WIDTH_RATIO, _MAX_WIDTH_RATIO = 0.7, 1.4
_MIN_GUTTER_LINES, _GUTTER_STEPS = 4, 6


def _gutters(pieces: list[Piece]) -> set[int]:
    """Where further columns start, in steps, if the source runs straight across: lines start mid-sentence there."""
    starts = Counter(
        round(right.x0 / _GUTTER_STEP_POINTS)
        for left, right in pairwise(pieces)
        if left.level_with(right)
        and min(len(left.text), len(right.text)) >= _COLUMN_LINE_CHARACTERS
        and _MIN_WIDTH_RATIO < left.width / max(right.width, 1) < _MAX_WIDTH_RATIO
        and left.text[0].islower()
        and right.text[0].islower()
        and not left.spans[0].mono
    )
    return {
        start + step
        for start, count in starts.items()
        if count >= _MIN_GUTTER_LINES
        for step in range(-1, _GUTTER_STEPS)
    }


_MIN_DROP_CAP_POINTS, _MIN_DROP_CAP_RATIO, _DROP_CAP_SLACK_POINTS, _MAX_DROP_CAPS = 18, 1.8, 2, 10


def _with_drop_caps(pieces: list[Piece]) -> list[Piece]:
    """The pieces, with each drop cap joined to the first of the lines beside it."""
    initials = [
        piece for piece in pieces if len(piece.text) == 1 and piece.text.isupper() and piece.size > _MIN_DROP_CAP_POINTS
    ]
    for initial in initials[:_MAX_DROP_CAPS]:
        beside = [
            piece
            for piece in pieces
            if -_DROP_CAP_SLACK_POINTS < piece.x0 - initial.x1 < piece.size < initial.size / _MIN_DROP_CAP_RATIO
            and initial.y0 - _DROP_CAP_SLACK_POINTS < piece.middle < initial.y1
        ]
        if len(beside) > 1:
            first = min(beside, key=lambda piece: piece.y0)
            spans = [replace(first.spans[0], text=initial.text), *first.spans]
            changed = {piece: replace(piece, x0=initial.x0) for piece in beside}
            changed[first] = replace(first, x0=initial.x0, text=initial.text + first.text, spans=spans)
            pieces = [changed.get(piece, piece) for piece in pieces if piece is not initial]
    return pieces


def stacks(lines: list[Piece], *, reach: float) -> list[list[Piece]]:
    """Runs of lines, in the order given, with each at most `reach` ems under the one before."""
    result: list[list[Piece]] = []
    left = right = 0.0
    for line in lines:
        last = result[-1][-1] if result else None
        under = last and last.y0 < line.middle and line.y0 - last.y1 < reach * min(line.size, last.size)
        if under and line.x0 < right and left < line.x1:
            result[-1].append(line)
            left, right = min(left, line.x0), max(right, line.x1)
        else:
            result.append([line])
            left, right = line.x0, line.x1
    return result


_MIN_COLUMN_LINES, _MAX_COMPARED_STACKS = 3, 60


def parted_at_columns(runs: list[list[Piece]]) -> list[list[Piece]]:
    """The stacks, with lines across the page cut from a column that they stand close above or under."""
    long = [run for run in runs if len(run) >= _MIN_COLUMN_LINES]
    if len(long) > _MAX_COMPARED_STACKS:
        return runs
    boxes = [union([line.box for line in run]) for run in long]
    return [part for run in runs for part in (_parted(run, boxes) if len(run) > _MIN_COLUMN_LINES else [run])]


def _parted(run: list[Piece], boxes: list[Box]) -> list[list[Piece]]:
    for left, top, right, bottom in boxes:
        if top >= run[-1].middle or bottom <= run[0].middle:
            continue
        across = [line.x0 < right and left < line.x1 for line in run]
        start = sum(line.middle < top for line in run)
        end = len(run) - sum(line.middle > bottom for line in run)
        if end - start < _MIN_COLUMN_LINES or any(across[start:end]):
            continue
        # Text that is wide both above and below flows round something, and stays whole.
        if any(across[:start]) != any(across[end:]):
            cut = start if any(across[:start]) else across.index(True)
            return [run[:cut], run[cut:]]
    return [run]
