"""The words of a scan's own text layer that the page no longer shows, since they were blacked or whited out later."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pymupdf

from ....contract.page.findings import REDACTED
from ...page.page_text import Line, PageText, Word
from ...page.pixels import Pixels
from ...page.tokens import Token, sliced, tokens
from .raster import Raster, largest_zoom

_ZOOM = 2
_CORE = (0.35, 0.7)
"""Of a line's height, from its top: where all small letters have ink."""
_BLACK_LEVEL = 80
_WRITING_LEVELS = 16
"""Of 255: the least contrast of faint writing."""


def uncovered(page: pymupdf.Page, text: PageText, lines: list[Line]) -> list[Line]:
    """The lines as the page shows them. `text` says how they are turned."""
    box = (0, 0, page.rect.width, page.rect.height)
    grey = Raster(page).draw(box, zoom := min(_ZOOM, largest_zoom(box)))

    def pieces(line: Line, token: Token) -> list[Pixels]:
        """Each an em or two wide, since a box may cover only a part of a word."""
        height = max(line.box[3] - line.box[1], 1)
        top, bottom = (line.box[1] + share * height for share in _CORE)
        edges = np.linspace(token.x0, token.x1, 1 + max(int((token.x1 - token.x0) / height), 1)).tolist()
        regions = np.array([text.region_of([(left, top, right, bottom)]) for left, right in pairwise(edges)])
        parts = (grey[y0 : y1 + 1, x0:x1] for x0, y0, x1, y1 in np.rint(regions * zoom).clip(0).astype(int).tolist())
        return [part for part in parts if part.size]

    seen = (_rewritten(line, {each: _shown(each.text, pieces(line, each)) for each in tokens(line)}) for line in lines)
    return [line for line in seen if line.text.strip()]


def _shown(word: str, pieces: list[Pixels]) -> str:
    if not any(map(str.isalnum, word)):
        return word
    if any(piece.max() < _BLACK_LEVEL for piece in pieces):
        return REDACTED
    blank = sum(bool(np.ptp(piece) < _WRITING_LEVELS) for piece in pieces)
    return "" if blank and 2 * blank >= len(pieces) else word


def _rewritten(line: Line, words: dict[Token, str]) -> Line:
    if all(token.text == word for token, word in words.items()):
        return line
    _, top, _, bottom = line.box
    kept = {token: Word(word, (token.x0, top, token.x1, bottom)) for token, word in words.items() if word}
    spans = [
        replace(sliced(line.spans, token.start, token.end)[0], text=" " * bool(at) + word.text, box=word.box)
        for at, (token, word) in enumerate(kept.items())
    ]
    return replace(line, spans=spans, words=[*kept.values()])
