"""Running text, which no table may claim without rules to show for it."""

import re
from bisect import bisect_left

from ....contract.page.wording import UNSPACED_SCRIPT
from ..markers import has_leader
from ..pieces import Piece

_LONG_LINE = 26
_TABULAR = re.compile(r" (?<=\S ) {2,}\S|\d[%)]? +[-$(]?[\d.,]+[%)]? +[-$(]?\d")


def prose_of(pieces: list[Piece]) -> set[Piece]:
    """Long lines that follow one another down the page, and the short ones among them."""
    prose: set[Piece] = set()
    run: list[Piece] = []
    long = set(filter(_is_long, pieces))
    for piece in pieces:
        if run and not (run[-1] in long and _follows(run[-1], piece, piece in long)):
            if len(run) >= 3:
                prose.update(run)
            run = []
        run.append(piece)
    if len(run) >= 3:
        prose.update(run)
    ordered = sorted(prose, key=lambda piece: piece.y0)
    tops = [piece.y0 for piece in ordered]

    def is_near(piece: Piece, low: float, high: float) -> bool:
        near = ordered[bisect_left(tops, piece.y0 + low * piece.size) : bisect_left(tops, piece.y0 + high * piece.size)]
        return any(other.x0 - piece.size <= piece.x0 and piece.x1 <= other.x1 + piece.size for other in near)

    return prose | {p for p in pieces if p not in prose and is_near(p, -2.8, 0.3) and is_near(p, -0.3, 2.8)}


def _is_long(piece: Piece) -> bool:
    text = piece.text
    long = len(text) >= _LONG_LINE or (2 * len(text) >= _LONG_LINE and UNSPACED_SCRIPT.match(text) is not None)
    return long and not _TABULAR.search(text) and not has_leader(text)


def _follows(above: Piece, below: Piece, is_long: bool) -> bool:
    size = above.size
    aligned = abs(below.x0 - above.x0) < 4 * size or abs(below.x1 - above.x1) < size
    return aligned and 0.5 * size < below.y0 - above.y0 < (2.5 if is_long else 1.6) * size
