"""One line as PP-OCR reads it, with its words in their places."""

from dataclasses import replace

import numpy as np

from ...contract.page.blocks import Box
from ...contract.page.findings import UNREADABLE
from ...text.wording import UNSPACED_SCRIPT
from ..page.geometry import union
from ..page.pixels import Pixels
from .hocr import DESCENT_EMS, SeenLine, SeenWord
from .line_ink import CAPITAL_EMS, LineInk
from .paddle import Character, Paddle
from .preprocess import FAINTEST_INK, stretched
from .spotting import Spot
from .word_gaps import words_of

_UPRIGHT_DEGREES, _SIDEWAYS_PITCH_HEIGHTS = 12, 0.95
_STROKES = set("一二三")
"""A column of ones, read on its side."""
_COMB_WALLS, _COMB_BOX_HEIGHTS, _KEPT_SHARE = 3, 3, 0.07


def transcribe(engine: Paddle, grey: Pixels, spot: Spot, posts: list[Box]) -> SeenLine | None:
    """`posts` are the rules down the page, which part words whatever the engine says."""
    cutting, (left, top) = spot.cut(grey), spot.matrix()[:, 2].tolist()
    if abs(spot.degrees) > _UPRIGHT_DEGREES:
        return _turned(engine, cutting, spot)
    walls = sorted(post[0] - left for post in posts if post[1] < spot.y < post[3] and 0 < post[0] - left < spot.length)
    is_comb = len(walls) >= _COMB_WALLS and np.median(np.diff(walls)) < _COMB_BOX_HEIGHTS * spot.height
    characters = _closed_up(engine, stretched(cutting)) if is_comb else engine.read(stretched(cutting))
    if not _text_of(characters):
        return None
    ink = LineInk(cutting, characters)
    size, slope = ink.capital / CAPITAL_EMS, np.tan(np.radians(spot.degrees))
    words = []
    for own, start, end in words_of(ink.accounted_for(characters), ink.marks, walls, ink.capital):
        foot = top + ink.baseline + slope * (start + end) / 2
        box = left + start, foot - (1 - DESCENT_EMS) * size, left + end, foot + DESCENT_EMS * size
        words.append(SeenWord(ink.spelt(_text_of(own), start, end), box, _confidence(own), ink.stroke(start, end)))
    return SeenLine(words, union(word.box for word in words), size, 0, measured=True)


def words_in(engine: Paddle, cutting: Pixels) -> list[SeenWord]:
    height, width = cutting.shape
    line = transcribe(engine, cutting, Spot.around(0, 0, width, height), [])
    return line.words if line else []


def _closed_up(engine: Paddle, cutting: Pixels) -> list[Character]:
    """A comb's characters read as one word, in which a letter has a case and an O is no nought."""
    inked = cutting.min(axis=0) < FAINTEST_INK * 2 // 3
    kept = np.flatnonzero(np.convolve(inked, np.ones(2 * int(_KEPT_SHARE * len(cutting)) + 1), "same"))
    characters = engine.read(np.ascontiguousarray(cutting[:, kept])) if len(kept) else []
    return [replace(each, x=float(kept[min(int(each.x), len(kept) - 1)])) for each in characters]


def _turned(engine: Paddle, cutting: Pixels, spot: Spot) -> SeenLine | None:
    ways = [engine.read(stretched(np.ascontiguousarray(each))) for each in (cutting, cutting[::-1, ::-1])]
    best = max(ways, key=lambda way: sum(each.confidence - 1 / 2 for each in way))
    # The detector takes a column of lone figures for a line that runs down the page. They are read one by one later.
    is_column = abs(
        abs(spot.degrees) - 90
    ) < _UPRIGHT_DEGREES and spot.length > _SIDEWAYS_PITCH_HEIGHTS * spot.height * len(best)
    if not _text_of(best) or (is_column and len({*UNSPACED_SCRIPT.findall(_text_of(best))} - _STROKES) == 0):
        return None
    degrees = spot.degrees + 180 * (best is ways[1])
    corners = spot.matrix() @ [[0, spot.length, 0, spot.length], [0, 0, spot.height, spot.height], [1, 1, 1, 1]]
    box = (*corners.min(axis=1).tolist(), *corners.max(axis=1).tolist())
    size, slanted = (1 - DESCENT_EMS) * spot.height, abs(degrees % 180 - 90) > _UPRIGHT_DEGREES
    word = SeenWord(_text_of(best), box, _confidence(best))
    return SeenLine([word], box, size, 0, upright=False, degrees=degrees, overlay=slanted)


def _text_of(characters: list[Character]) -> str:
    return "".join(each.text for each in characters).strip()


def _confidence(characters: list[Character]) -> float:
    return min((each.confidence for each in characters if each.text != UNREADABLE), default=0)
