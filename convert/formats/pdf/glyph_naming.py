"""Which sign a glyph is, by its shape and its place on the line, where the font's map gives another or none."""

import re
import string
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

from ...page.mark_shapes import Mark, mark_in
from . import glyph_names, glyph_shapes
from .glyph_shapes import GlyphInk, GlyphShape

NO_CHARACTER = "\ufffd"

_LIGATURES = "ﬀﬁﬂﬃﬄ"
CURRENCY_SIGNS = "$¢£¥€₹₽₩₪₫₦₱₺₴"
_SIGNS = string.digits + CURRENCY_SIGNS + ".,+±×÷=≠≈<>≤≥°µ%‰()[]/→←↑↓➢►◆❖★©®™§†‡√∞αβγδΔΩλπσ“”‘’" + _LIGATURES
_RIVALS = string.ascii_letters + "!\"#&'*:;?@\\^_`{|}~·¶ßþðæøεζηθικνξρτυφχψωΓΘΛΞΠΣΦΨ∂∈∩∪⊂⊃∧∨⊕⊗"
"""A glyph that is most like one of these is not named. It is for OCR to read letters."""
_SURE_SCORE, _MARGIN_SCORE, _RIVAL_SCORE = 0.8, 0.17, 0.02
"""A sign must score this much, this much more than the character given, and this much more than any other."""
PLAIN_CURRENCY_SCORE, _CURRENCY_MARGIN_SCORE = 0.9, 0.07
"""A currency sign is a letter with a stroke, and often has that letter's code. One that scores this needs less lead."""
_AGREEING_SCORE = 0.62
"""Enough where the font's own name or encoding says the same."""
_GUESSED_SCORE, _GUESSED_HEIGHT_EMS = 0.85, 0.26
"""Needed where only the code hints at it: the score, and how near the glyph's middle must be to its model's."""
_UNLIKE_SCORE = 0.7
_LIKE_MARKS, _PLAIN_LETTER_SCORE = "xX×oO0°©®√", 0.9
"""These pass for crosses, rings and ticks, unless a glyph is as like one of them as this."""
_PLACE_SLACK_EMS = 0.22
"""A glyph's top and bottom may together be this far from its model's. Any more comes off the score."""
_BAR_ASPECT, _BAR_INK_SHARE, _BAR_MIDDLE_EMS = 2.5, 0.6, (0.15, 0.45)
_MAX_HYPHEN_EMS, _MAX_MINUS_EMS, _MAX_DASH_EMS, _MIN_MINUS_BEARING_EMS = 0.4, 0.85, 1.2, 0.05
_MIN_MARK_EMS, _MAX_MARK_EMS, _MIN_BULLET_EMS = 0.5, 1.3, 0.2
_BULLET_MIDDLE_EMS = (0.2, 0.55)
_MARKS = {
    **{Mark.TICK: "✓", Mark.CROSS: "✗", Mark.EMPTY_BOX: "☐", Mark.TICKED_BOX: "☑", Mark.CROSSED_BOX: "☒"},
    **{Mark.FILLED_BOX: "■", Mark.RING: "○", Mark.DOTTED_RING: "◉", Mark.DISC: "●"},
}
_BULLETS = {Mark.DISC: "•", Mark.FILLED_BOX: "▪", Mark.EMPTY_BOX: "▫"}
_PICTURE_FONT = re.compile("dingbat|wingding|webding", re.IGNORECASE)
BYTE_CHARACTERS = frozenset(bytes(range(256)).decode("cp1252", "ignore") + bytes(range(256)).decode("mac_roman"))
"""What a map gives that only repeats a glyph's code. Any other character was put there on purpose."""
_WRITTEN_ALIKE = ("-−–—\u00ad_¯", "()", "[]", "<>‹›", "≤≥", "•·∙.●■▪", "0Oo°º○", "1lI|", "xX×", "/⁄", "µμ", "'\"`´‘’“”")
"""Shape does not tell these apart. Brackets are mirrored in right-to-left text."""


def is_unmapped(character: str) -> bool:
    return character == NO_CHARACTER or (
        unicodedata.category(character) in ("Cc", "Co", "Cn", "Cs") and not character.isspace()
    )


def is_unknown(given: str) -> bool:
    """Whether the map says nothing of a glyph that has ink. Python takes some control codes for white space."""
    return is_unmapped(given) or unicodedata.category(given) == "Cc"


def true_character(font: mupdf.FzFont, glyph: int, given: str, likeness: float, *, flipped: bool) -> str:
    """The character that a glyph shows: `given`, unless it is plainly another, or `NO_CHARACTER`.

    `likeness` is how much it looks like `given`.
    """
    pictured = bool(_PICTURE_FONT.search(mupdf.fz_font_name(font))) and given.isalnum() and likeness < _SURE_SCORE
    unknown = is_unknown(given) or pictured
    if unknown and (named := glyph_names.by_tex_name(font, glyph)):
        return named
    otherwise = NO_CHARACTER if unknown else given
    if not glyph and not glyph_shapes.is_type3(font):
        # It is the font's sign for a missing glyph, and no tick box.
        return otherwise
    shape, ink = glyph_shapes.shape(font, glyph, flipped), glyph_shapes.ink(font, glyph, flipped)
    if shape is None or ink is None or not (unknown or given in BYTE_CHARACTERS):
        return otherwise
    floor = 0 if unknown else likeness + _MARGIN_SCORE
    agreeing = [(_score(shape, each), each) for each in glyph_names.proposals(font, glyph, given)]
    guesses = glyph_names.guesses(given, type3=glyph_shapes.is_type3(font))
    guessed = [(_score(shape, each), each) for each in guesses if _is_as_high(ink, each)]
    score, named = max(agreeing + [each for each in guessed if each[0] >= _GUESSED_SCORE], default=(0, None))
    if score < max(floor, _AGREEING_SCORE):
        nearest, score, lead = _nearest_sign(shape, ink)
        if nearest in CURRENCY_SIGNS and score >= PLAIN_CURRENCY_SCORE and not unknown:
            floor = likeness + _CURRENCY_MARGIN_SCORE
        sure = nearest in _SIGNS and score >= max(_SURE_SCORE, floor) and lead >= _RIVAL_SCORE
        named = nearest if sure else None
        if unknown or likeness < _UNLIKE_SCORE:
            is_character = nearest in _LIKE_MARKS and (sure or score >= _PLAIN_LETTER_SCORE)
            named = _bar(ink) or (None if is_character else _mark(ink)) or named
    if not named or unknown:
        return named or otherwise
    same = any({given, named} <= {*alike} for alike in _WRITTEN_ALIKE)
    # Some maps keep only one of a ligature's letters. Any other letter is more likely an ornate form of itself.
    ornate = named in _LIGATURES and given in string.ascii_letters and given not in unicodedata.normalize("NFKC", named)
    return given if same or ornate or named in string.ascii_letters else named


def _score(shape: GlyphShape, character: str) -> float:
    models = glyph_shapes.models(character)
    return 0.0 if models is None else float((models @ shape).max())


def _is_as_high(ink: GlyphInk, character: str) -> bool:
    """Shape alone does not tell a macron from a dash, or a comma from an apostrophe."""
    models = filter(None, (glyph_shapes.ink(*each) for each in glyph_shapes.built_in(character)))
    return any(abs(each.top + each.bottom - ink.top - ink.bottom) < 2 * _GUESSED_HEIGHT_EMS for each in models)


def _bar(ink: GlyphInk) -> str | None:
    """A level stroke at half the height of a figure. A minus sign has room at its sides, which a dash has not."""
    if ink.width < _BAR_ASPECT * (ink.top - ink.bottom) or ink.pixels.mean() < _BAR_INK_SHARE * ink.pixels.max():
        return None
    if not _BAR_MIDDLE_EMS[0] < (ink.top + ink.bottom) / 2 < _BAR_MIDDLE_EMS[1] or ink.width > _MAX_DASH_EMS:
        return None
    if not _MAX_HYPHEN_EMS < ink.width < _MAX_MINUS_EMS:
        return "-" if ink.width <= _MAX_HYPHEN_EMS else "—"
    return "−" if ink.advance - ink.width > _MIN_MINUS_BEARING_EMS else "–"


def _mark(ink: GlyphInk) -> str | None:
    side, mark = max(ink.width, ink.top - ink.bottom), mark_in(ink.pixels, 0)
    if mark and _MIN_MARK_EMS <= side < _MAX_MARK_EMS:
        return _MARKS.get(mark)
    level = _BULLET_MIDDLE_EMS[0] < (ink.top + ink.bottom) / 2 < _BULLET_MIDDLE_EMS[1]
    return _BULLETS.get(mark) if mark and level and _MIN_BULLET_EMS < side < _MIN_MARK_EMS else None


def _nearest_sign(shape: GlyphShape, ink: GlyphInk) -> tuple[str, float, float]:
    """The sign or rival that a glyph is most like, its score, and its lead over the next."""
    characters, shapes, places = _vocabulary()
    misplaced = np.abs(places - (ink.top, ink.bottom)).sum(axis=1)
    scores = shapes @ shape - np.maximum(misplaced - _PLACE_SLACK_EMS, 0)
    best = str(characters[scores.argmax()])
    return best, float(scores.max()), float(scores.max() - scores[characters != best].max())


def draw_models() -> None:
    """Draws ahead of need the models that nearly every document asks for. They cost as much as fifteen pages."""
    _vocabulary()
    for character in string.ascii_letters + string.digits + string.punctuation:
        glyph_shapes.models(character)


@cache
def _vocabulary() -> tuple[NDArray[np.str_], GlyphShape, NDArray[np.float64]]:
    """A row for each way in which a sign or a rival may look: the character, its shape, and its top and bottom."""
    rows = [
        (character, shape, (ink.top, ink.bottom))
        for character in _SIGNS + _RIVALS
        for font, glyph in glyph_shapes.built_in(character, symbols=True)
        if (shape := glyph_shapes.shape(font, glyph)) is not None and (ink := glyph_shapes.ink(font, glyph))
    ]
    characters, shapes, places = map(np.array, zip(*rows, strict=True))
    return characters, shapes, places
