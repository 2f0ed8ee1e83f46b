"""The cheap half of the check on a text layer: which glyphs are not the characters given for them."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import glyph_names, glyph_shapes
from .glyph_naming import CURRENCY_SIGNS, NO_CHARACTER, PLAIN_CURRENCY_SCORE, is_unknown, is_unmapped, true_character
from .paint_log import PaintLog
from .painted import Face

_ALIKE_SCORE = 0.75
"""Nearly every sound glyph scores above this, and seven in eight wrong ones below."""
_LOOKED_AT_UNDER = dict.fromkeys("0123456789", 0.82) | dict.fromkeys("CEeLY$£", PLAIN_CURRENCY_SCORE)
"""A digit may pass for another, and these for a currency sign, so they are held against the others up to this score."""
_UNLIKE_SCORE, _NOTHING_LIKE_SCORE = 0.6, 0.5
MANY_SIGNS = 7
"""A font with this many different wrong glyphs is wrong throughout."""
_NATIVE_ZEROS = (0x660, 0x6F0, *range(0x966, 0xD67, 0x80), 0xE50, 0xED0, 0x1040, 0x17E0)
"""Arabic's and Persian's, those of India's scripts, and those of Thai, Lao, Burmese and Khmer."""
_ARABIC_SIGNS = {".": "٫/", ",": "،٬", "%": "٪", "?": "؟", ";": "؛"}
_NATIVE_SIGNS = {*"0123456789", *_ARABIC_SIGNS}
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
    code: NDArray[np.int32]
    """Each glyph's character: the map's, unless the glyph is plainly another."""
    unlike: NDArray[np.bool_]
    """The glyphs that are nothing like their characters, and could not be named."""


class _Examined(NamedTuple):
    likeness: float
    """To the character that the map gives."""
    code: int
    """The character that the glyph shows."""


class GlyphExaminer:
    """Corrects a page's signs and finds its suspect glyphs. What it remembers of a glyph depends on its font alone."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, bool], tuple[Face, dict[int, _Examined]]] = {}

    def examine(self, paint: PaintLog) -> GlyphSuspicion:
        # A ligature's first character is followed by others that have no glyph of their own.
        shown = (paint.glyph > 0) | ((paint.glyph == 0) & np.isin(paint.code, (0, ord(NO_CHARACTER))))
        whole = shown & (paint.code >= 0) & np.append(paint.glyph[1:] >= 0, True)[: len(paint.glyph)]
        keys = paint.face << 42 | paint.glyph.astype(np.int64) << 21 | paint.code
        pairs, counts = np.unique(keys[whole], return_counts=True)
        known = [self._examined_in(face) for face in paint.faces]
        passed_over = _rare_ideographs(pairs, counts)
        found: dict[int, _Examined] = {}
        for key in pairs.tolist():
            face, pair = key >> 42, key & _PAIR
            if key in passed_over:
                continue
            if (each := known[face].get(pair)) is None:
                each = known[face][pair] = _examined(paint.faces[face], pair >> 21, _character(pair))
            if not _ALIKE_SCORE <= each.likeness < _INKLESS_SCORE or each.code != key & _CODE:
                found[key] = each
        likeness, code = np.ones(len(keys)), paint.code.copy()
        if found:
            found = _with_native_digits(found, paint)
            odd = np.array(list(found))
            places = np.searchsorted(odd, keys).clip(max=len(odd) - 1)
            among = whole & (odd[places] == keys)
            likeness[among], code[among] = np.array(list(found.values()))[places[among]].T
            code = _with_letters_of_words(paint, code)
        return _suspicion(paint, likeness, code)

    def _examined_in(self, face: Face) -> dict[int, _Examined]:
        if len(self._known) > _MOST_FONTS:
            self._known.clear()
        # Holding the font keeps its address from being given to another.
        return self._known.setdefault((face.address, face.mirrored), (face, {}))[1]


def _examined(face: Face, glyph: int, character: str) -> _Examined:
    likeness = _likeness(face, glyph, character)
    if likeness == _INKLESS_SCORE and is_unmapped(character):
        character = " "
    elif likeness < _LOOKED_AT_UNDER.get(character, _ALIKE_SCORE):
        character = true_character(face.font, glyph, character, likeness, flipped=face.mirrored)
    return _Examined(likeness, ord(character))


def _with_native_digits(found: dict[int, _Examined], paint: PaintLog) -> dict[int, _Examined]:
    """A font may draw 0 to 9 in the form of the page's own script. The text has their value, so it is right."""
    if not (digits := [key for key in found if _character(key) in _NATIVE_SIGNS]):
        return found
    blocks = {ord(unicodedata.normalize("NFKC", _character(code))[0]) >> 7 for code in np.unique(paint.code).tolist()}
    for zero in (
        zero for zero in _NATIVE_ZEROS if (_NATIVE_ZEROS[0] if zero in _NATIVE_ZEROS[:2] else zero) >> 7 in blocks
    ):
        for key in digits:
            given = _character(key)
            forms = chr(zero + int(given)) if given.isdigit() else _ARABIC_SIGNS[given] * (zero in _NATIVE_ZEROS[:2])
            scores = [_likeness(paint.faces[key >> 42], (key & _PAIR) >> 21, form) for form in forms]
            # A native digit may be a dot or a ring, so only a sign is believed to be something else.
            if chr(found[key].code) not in "−–-+=±":
                found[key] = _Examined(max([found[key].likeness, *scores]), key & _CODE)
    return found


def _with_letters_of_words(paint: PaintLog, code: NDArray[np.int32]) -> NDArray[np.int32]:
    """An ornate letter may look like a currency sign. It stays a letter if another of its font ever follows it."""
    for index in np.flatnonzero((code != paint.code)[:-1] & (paint.face[1:] == paint.face[:-1])).tolist():
        given, following = map(_character, paint.code[index : index + 2].tolist())
        if _character(code[index]) in CURRENCY_SIGNS and given.isalpha() and following.islower():
            own = (paint.face == paint.face[index]) & (paint.glyph == paint.glyph[index])
            code = np.where(own, paint.code, code)
    return code


def _suspicion(paint: PaintLog, likeness: NDArray[np.float64], code: NDArray[np.int32]) -> GlyphSuspicion:
    inkless, changed = likeness == _INKLESS_SCORE, code != paint.code
    if changed.any():
        for face in np.unique(paint.face[_in_faulty_fonts(paint, likeness, inkless)]).tolist():
            own = paint.face == face
            wrong = np.unique(np.column_stack((paint.glyph, paint.code, code))[own & (likeness < _ALIKE_SCORE)], axis=0)
            # A font that is wrong in many letters is wrong in some that look right, and is for OCR to read whole.
            if sum(not _is_settled(_character(given), _character(true)) for _, given, true in wrong) >= MANY_SIGNS:
                code[own], changed[own] = paint.code[own], False
        named = changed & (code != ord(NO_CHARACTER))
        likeness = np.where(named & ~inkless, 1, likeness)
    suspect = _in_faulty_fonts(paint, likeness, inkless)
    return GlyphSuspicion(suspect, inkless, code, (likeness < _NOTHING_LIKE_SCORE) & ~paint.hidden)


def _is_settled(given: str, true: str) -> bool:
    """Whether a wrong glyph has been named, and is no evidence that its font's letters and digits are shuffled."""
    if true in (given, NO_CHARACTER):
        return False
    if true.isalpha():
        return true in glyph_names.guesses(given, type3=True)
    return is_unknown(given) or not (given.isalpha() or true.isdigit())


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
        if many or any(alone or character.isalnum() or is_unknown(character) for character in gross):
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
