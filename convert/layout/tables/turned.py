"""Headings that are turned or slanted to fit over narrow columns."""

from dataclasses import replace
from itertools import pairwise

from ...page.pieces import Piece

_MIN_HEADINGS, _SAME_FOOT_EMS, _MAX_PITCH_EMS = 2, 0.5, 10
_FOOT_START_EMS, _FOOT_END_EMS = 0.3, 1.0


def feet_of(pieces: list[Piece]) -> dict[Piece, Piece]:
    """For turned pieces that rise side by side from one line, a small piece with the same text where each begins.

    The box of a slanted heading reaches over other columns, and its middle depends on its length. Its foot does not.
    """
    turned = sorted((piece for piece in pieces if not piece.line.upright), key=lambda piece: piece.y1)
    cuts = [i for i, (a, b) in enumerate(pairwise(turned), 1) if b.y1 - a.y1 > _SAME_FOOT_EMS * a.size]
    feet = {}
    for start, end in pairwise([0, *cuts, len(turned)]):
        row = sorted(turned[start:end], key=lambda piece: piece.x0)
        if len(row) >= _MIN_HEADINGS and all(b.x0 - a.x0 < _MAX_PITCH_EMS * a.size for a, b in pairwise(row)):
            for piece in row:
                x0, x1 = (piece.x0 + ems * piece.size for ems in (_FOOT_START_EMS, _FOOT_END_EMS))
                feet[piece] = replace(piece, x0=x0, x1=x1, y0=piece.y1 - piece.size, edge=None)
    return feet
