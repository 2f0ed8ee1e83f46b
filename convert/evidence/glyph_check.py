"""The cheap half of the check on a text layer: which glyphs do not look like the characters given for them."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..formats.pdf.paint_log import Face, PaintLog
from . import glyph_shapes

_ALIKE_SCORE = 0.75
"""Nearly every sound glyph scores above this, and seven in eight wrong ones below."""
_UNLIKE_SCORE = 0.6
_INKLESS_SCORE, _UNMAPPED_SCORE = 2.0, -1.0
_MIN_UNLIKE_SHARE = 0.02
_MOST_GLYPHS = 80
"""How many are checked of one font on one page, the commonest first. It bounds the cost of Chinese and Japanese."""
_FIRST_IDEOGRAPH = 0x2E80
_MOST_FONTS = 200
_CODE, _PAIR = (1 << 21) - 1, (1 << 42) - 1
"""A key holds a face, a glyph and a character, in 21 bits each."""
_LIGATURE_PARTS = "filt"
_ALLOWANCE_SCORE = 0.1
_FEW_GLYPHS = 3
_SAME_LINE_POINTS = 1


@dataclass(frozen=True, slots=True)
class GlyphSuspicion:
    suspect: NDArray[np.bool_]
    """Whether each glyph is suspect. Only fonts that set words count: a formula's lone symbols look like anything."""
    inkless: NDArray[np.bool_]


def is_unmapped(character: str) -> bool:
    return character == "\ufffd" or (
        unicodedata.category(character) in ("Cc", "Co", "Cn", "Cs") and not character.isspace()
    )


class GlyphExaminer:
    """Finds a page's suspect glyphs. It remembers each glyph's likeness, which depends on its font alone."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, bool], tuple[Face, dict[int, float]]] = {}

    def examine(self, paint: PaintLog) -> GlyphSuspicion:
        # A ligature's first character is followed by others that have no glyph of their own.
        whole = (paint.glyph > 0) & (paint.code >= 0) & np.append(paint.glyph[1:] >= 0, True)[: len(paint.glyph)]
        keys = paint.face << 42 | paint.glyph.astype(np.int64) << 21 | paint.code
        pairs, counts = np.unique(keys[whole], return_counts=True)
        known = [self._scores_of(face) for face in paint.faces]
        passed_over = _rare_ideographs(pairs, counts)
        scores: list[float] = []
        for key in pairs.tolist():
            face, pair = key >> 42, key & _PAIR
            score = 1.0 if key in passed_over else known[face].get(pair)
            if score is None:
                score = known[face][pair] = _likeness(paint.faces[face], pair >> 21, _character(pair))
            scores.append(score)
        likeness = np.ones(len(keys))
        if scores and not _ALIKE_SCORE <= min(scores) <= max(scores) < _INKLESS_SCORE:
            likeness[whole] = np.array(scores)[np.searchsorted(pairs, keys[whole])]
        inkless = likeness == _INKLESS_SCORE
        return GlyphSuspicion(_in_faulty_fonts(paint, likeness, inkless), inkless)

    def _scores_of(self, face: Face) -> dict[int, float]:
        if len(self._known) > _MOST_FONTS:
            self._known.clear()
        # Holding the font keeps its address from being given to another.
        return self._known.setdefault((face.address, face.mirrored), (face, {}))[1]


def _character(key: int) -> str:
    return chr(min(key & _CODE, 0x10FFFF))


def _rare_ideographs(keys: NDArray[np.int64], counts: NDArray[np.intp]) -> set[int]:
    if not len(keys) or (keys & _CODE).max() < _FIRST_IDEOGRAPH or np.bincount(keys >> 42).max() <= _MOST_GLYPHS:
        return set()
    rare: set[int] = set()
    checked: Counter[int] = Counter()
    for key in keys[np.argsort(-counts, kind="stable")].tolist():
        checked[key >> 42] += 1
        if checked[key >> 42] > _MOST_GLYPHS and key & _CODE >= _FIRST_IDEOGRAPH and not is_unmapped(_character(key)):
            rare.add(key)
    return rare


def _likeness(face: Face, glyph: int, character: str) -> float:
    drawn = [glyph_shapes.shape(face.font, glyph, flipped) for flipped in {False, face.mirrored}]
    if not (found := [each for each in drawn if each is not None]):
        return _INKLESS_SCORE
    if is_unmapped(character) or character.isspace():
        return _UNMAPPED_SCORE
    models = None if unicodedata.category(character)[0] in "MC" else glyph_shapes.models(character)
    return 1.0 if models is None else max(float((models @ each).max()) for each in found) + _allowance(character)


def _allowance(character: str) -> float:
    """What is added to a score in the scripts from Hebrew to Khmer: their faces vary, and MuPDF has one each."""
    return _ALLOWANCE_SCORE if "\u0590" <= character < "\u1800" or "\ufb1d" <= character < "\uff00" else 0.0


def _in_faulty_fonts(paint: PaintLog, likeness: NDArray[np.float64], inkless: NDArray[np.bool_]) -> NDArray[np.bool_]:
    unlike = (likeness < _ALIKE_SCORE) & ~paint.hidden
    suspect = np.zeros(len(unlike), bool)
    if not unlike.any():
        return suspect
    in_words = unlike & _in_runs(paint, inkless)
    alone = np.count_nonzero(~inkless & ~unlike) < _FEW_GLYPHS
    for face in np.unique(paint.face[unlike]).tolist():
        own = paint.face == face
        found = (unlike if alone else in_words) & own
        gross = {chr(code) for code in paint.code[found & (likeness < _UNLIKE_SCORE)].tolist()} - set(_LIGATURE_PARTS)
        many = found.sum() >= max(_FEW_GLYPHS, _MIN_UNLIKE_SHARE * own.sum()) and len(np.unique(paint.glyph[found])) > 1
        if many or any(alone or character.isalnum() or is_unmapped(character) for character in gross):
            suspect |= unlike & own
    return suspect


def _in_runs(paint: PaintLog, inkless: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The glyphs among three in a row of one font, on one line, and not all the same, as a leader's dots are."""
    face, glyph, step = paint.face, paint.glyph, np.abs(np.diff(paint.centres, axis=0)).min(axis=1)
    joined = (face[1:] == face[:-1]) & ~inkless[1:] & ~inkless[:-1] & (step < _SAME_LINE_POINTS)
    threes = joined[1:] & joined[:-1] & ((glyph[2:] != glyph[1:-1]) | (glyph[1:-1] != glyph[:-2]))
    runs = np.zeros(len(face), bool)
    for offset in range(3):
        runs[offset : offset + len(threes)] |= threes
    return runs
