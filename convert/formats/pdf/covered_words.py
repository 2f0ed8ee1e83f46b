"""The words of a scan's own text layer that the page no longer shows, since they were blacked or whited out later."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pymupdf

from ....contract.page.blocks import Box
from ....contract.page.findings import REDACTED
from ...ocr import preprocess
from ...page.page_text import Line, PageText, Word
from ...page.pixels import Pixels
from ...page.tokens import tokens
from .raster import Raster, largest_zoom

_ZOOM = 2
_CORE, _BODY = (0.4, 0.7), (0.15, 0.85)
"""Of a word's height: what a bar must blacken, and what must be bare before a misplaced word counts as gone."""
_PIECE_HEIGHTS = 0.5
_BLACK_LEVEL = 80
_WRITING_LEVELS = 16
"""Of 255: the least contrast of faint writing."""


def uncovered(page: pymupdf.Page, text: PageText, lines: list[Line]) -> list[Line]:
    """The lines as the page shows them. `text` says how they are turned."""
    box = (0, 0, page.rect.width, page.rect.height)
    grey = Raster(page).draw(box, zoom := min(_ZOOM, largest_zoom(box)))

    def pixels(region: Box) -> Pixels:
        left, top, right, bottom = (max(round(side * zoom), 0) for side in text.region_of([region]))
        return preprocess.turned(grey[top:bottom, left:right], text.turn)

    seen = (_rewritten(line, [Word(_shown(word, pixels), word.box) for word in _words_of(line)]) for line in lines)
    return [line for line in seen if line.text.strip()]


def _shown(word: Word, pixels: Callable[[Box], Pixels]) -> str:
    letters = sum(map(str.isalnum, word.text))
    if letters and any(piece.max() < _BLACK_LEVEL for piece in _pieces(word.box, _CORE, pixels)):
        return REDACTED
    # A rule that runs through a piece is no writing.
    blank = [bool(np.ptp(piece, axis=1).max() < _WRITING_LEVELS) for piece in _pieces(word.box, _BODY, pixels)]
    return "" if letters > 1 and 2 * sum(blank) > len(blank) else word.text


def _pieces(box: Box, shares: tuple[float, float], pixels: Callable[[Box], Pixels]) -> list[Pixels]:
    """Each about a letter wide, since a box may cover only a part of a word."""
    left, top, right, bottom = box
    height = max(bottom - top, 1)
    edges = np.linspace(left, right, 1 + max(round((right - left) / (_PIECE_HEIGHTS * height)), 0)).tolist()
    parts = (pixels((x0, top + shares[0] * height, x1, top + shares[1] * height)) for x0, x1 in pairwise(edges))
    return [part for part in parts if part.size]


def _words_of(line: Line) -> Sequence[Word]:
    if [word.text for word in line.words] == line.text.split():
        return line.words
    return [Word(token.text, (token.x0, line.box[1], token.x1, line.box[3])) for token in tokens(line)]


def _rewritten(line: Line, words: list[Word]) -> Line:
    if [word.text for word in words] == line.text.split():
        return line
    kept = [word for word in words if word.text]
    spans = [replace(line.spans[0], text=" " * bool(at) + word.text, box=word.box) for at, word in enumerate(kept)]
    return replace(line, spans=spans, words=kept)
