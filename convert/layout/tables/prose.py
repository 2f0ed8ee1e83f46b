"""Finding running text, which a table may take only where rules mark the table out."""

import re
from bisect import bisect_left

from ....text.markers import has_leader
from ....text.wording import UNSPACED_SCRIPT
from ...page.pieces import Piece

_LONG_LINE_CHARACTERS = 26
_TABULAR = re.compile(r" (?<=\S ) {2,}\S|\d[%)]? +[-$(]?[\d.,]+[%)]? +[-$(]?\d")
_MIN_PROSE_LINES, _NEAR_EMS, _LEVEL_EMS = 3, 2.8, 0.3


def prose_of(pieces: list[Piece]) -> set[Piece]:
    """Long lines that follow one another down the page, and the short ones among them."""
    prose: set[Piece] = set()
    run: list[Piece] = []
    long = set(filter(_is_long, pieces))
    for piece in pieces:
        if run and not (run[-1] in long and _follows(run[-1], piece, piece in long)):
            if len(run) >= _MIN_PROSE_LINES:
                prose.update(run)
            run = []
        run.append(piece)
    if len(run) >= _MIN_PROSE_LINES:
        prose.update(run)
    ordered = sorted(prose, key=lambda piece: piece.y0)
    tops = [piece.y0 for piece in ordered]

    def is_near(piece: Piece, low: float, high: float) -> bool:
        near = ordered[bisect_left(tops, piece.y0 + low * piece.size) : bisect_left(tops, piece.y0 + high * piece.size)]
        return any(other.x0 - piece.size <= piece.x0 and piece.x1 <= other.x1 + piece.size for other in near)

    return prose | {
        p
        for p in pieces
        if p not in prose and is_near(p, -_NEAR_EMS, _LEVEL_EMS) and is_near(p, -_LEVEL_EMS, _NEAR_EMS)
    }


def _is_long(piece: Piece) -> bool:
    text = piece.text
    long = len(text) * (2 if UNSPACED_SCRIPT.match(text) else 1) >= _LONG_LINE_CHARACTERS
    return long and not _TABULAR.search(text) and not has_leader(text)


_MAX_INDENT_EMS, _MIN_STEP_EMS, _MAX_STEP_EMS, _MAX_SHORT_LINE_STEP_EMS = 4, 0.5, 2.5, 1.6


def _follows(above: Piece, below: Piece, is_long: bool) -> bool:
    size = above.size
    aligned = abs(below.x0 - above.x0) < _MAX_INDENT_EMS * size or abs(below.x1 - above.x1) < size
    return (
        aligned
        and _MIN_STEP_EMS * size < below.y0 - above.y0 < (_MAX_STEP_EMS if is_long else _MAX_SHORT_LINE_STEP_EMS) * size
    )
