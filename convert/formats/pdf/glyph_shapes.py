"""Whether a glyph looks like the character that the text layer gives for it, by the fonts built into MuPDF."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

GlyphShape = NDArray[np.float32]

_DRAWN_PIXELS = 40
_SCISSOR = mupdf.FzIrect(-2000, -2000, 2000, 2000)
_SIDE_PIXELS = 24
_SPREAD_PIXELS = 5.2
"""The standard deviation to which a glyph's ink is scaled."""
_ANGLES = np.arange(8) * np.pi / 4
_DIRECTIONS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES), np.full(8, -0.707))).astype(np.float32)
"""Applied to an edge's two slopes and its strength, each row is positive only within 45 degrees of its direction."""
_BELL = np.exp(-(((np.arange(_SIDE_PIXELS) - np.linspace(2.5, _SIDE_PIXELS - 3.5, 5)[:, None]) / 2.2) ** 2) / 2)
_POOL = np.kron(_BELL, _BELL).T.astype(np.float32, order="C")
_UNTURNED = mupdf.ll_fz_scale(1, 1)
_REMEMBERED_DRAWINGS = 4096
"""Drawings are remembered by their pixels, since documents share typefaces though each has its own copy."""
_LATIN_FONTS = ("Times-Roman", "Times-Italic", "Times-Bold", "Helvetica", "Helvetica-Bold", "Courier")
_DRAWN_AS = {"'": "‘’", "`": "‘", '"': "“”", "v": "υ"}
"""Older fonts draw ASCII's quotation marks curly, and many italics draw a round v."""
_MATH_ITALIC_A = 0x1D44E
_ARABIC_FORMS = range(0xFB50, 0xFF00)
_MIN_EXTENT_EMS, _MAX_EXTENT_EMS, _MOST_DRAWINGS = 1e-4, 1e4, 3
_MIN_DRAWN_SHARE = 0.75
_MAX_EM_PIXELS = 250
"""MuPDF draws no outline font's glyph larger, and a full stop would pass for a space."""
_MAX_REMEMBERED_PIXELS = 2 * _DRAWN_PIXELS
_MAX_SLANT_SLOPE, _MIN_SPREAD_PIXELS = 0.4, 0.3
_EM_PIXELS, _MAX_INK_EMS = 80, 8
_LIKELY_ADVANCE_EMS, _SIGN_ADVANCE_EMS = (0.15, 1.6), 0.7


@dataclass(frozen=True, slots=True)
class GlyphInk:
    """A glyph as drawn, light on black. Its measures are in ems, and upwards from the baseline."""

    pixels: NDArray[np.uint8]
    width: float
    top: float
    bottom: float
    advance: float


def is_type3(font: mupdf.FzFont) -> bool:
    return not mupdf.fz_font_ft_face(font)


def ink(font: mupdf.FzFont, glyph: int, flipped: bool = False) -> GlyphInk | None:
    """None if it has no ink, or is many ems large."""
    bounds, advance = mupdf.ll_fz_bound_glyph(font.m_internal, glyph, _UNTURNED), mupdf.fz_advance_glyph(font, glyph, 0)
    # A Type 3 font may have units of its own, and then only the glyph's advance hints at the em.
    own_units = advance > 0 and is_type3(font) and not _LIKELY_ADVANCE_EMS[0] < advance < _LIKELY_ADVANCE_EMS[1]
    em = advance / _SIGN_ADVANCE_EMS if own_units else 1
    if max(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0) > _MAX_INK_EMS * em:
        return None
    matrix = mupdf.FzMatrix(mupdf.ll_fz_scale(_EM_PIXELS / em, _EM_PIXELS / (em if flipped else -em)))
    drawn = mupdf.fz_render_glyph_pixmap(font, glyph, matrix, _SCISSOR, 8)
    if not drawn.m_internal or not drawn.w() or not drawn.h():
        return None
    pixels = np.array(drawn.fz_pixmap_samples_memoryview(), np.uint8).reshape(drawn.h(), drawn.w(), -1)[..., -1]
    left, top, width, height = cv2.boundingRect((pixels > pixels.max() // 2).astype(np.uint8))
    if not width:
        return None
    above = -(drawn.y() + top) / _EM_PIXELS
    pixels = pixels[top : top + height, left : left + width]
    return GlyphInk(pixels, width / _EM_PIXELS, above, above - height / _EM_PIXELS, advance / em)


def shape(font: mupdf.FzFont, glyph: int, flipped: bool = False) -> GlyphShape | None:
    """Which way the glyph's edges run in each part of it, whatever its size and slant. None if it has no ink."""
    # The bounds that a font declares may be those of its largest glyph, so the first drawing only sets the size.
    bounds = mupdf.ll_fz_bound_glyph(font.m_internal, glyph, _UNTURNED)
    extent = max(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0)
    if not _MIN_EXTENT_EMS < extent < _MAX_EXTENT_EMS:
        return None
    most = math.inf if is_type3(font) else _MAX_EM_PIXELS
    zoom = min(_DRAWN_PIXELS / extent, most)
    for _ in range(_MOST_DRAWINGS):
        matrix = mupdf.FzMatrix(mupdf.ll_fz_scale(zoom, zoom if flipped else -zoom))
        drawn = mupdf.fz_render_glyph_pixmap(font, glyph, matrix, _SCISSOR, 8)
        if not drawn.m_internal or not (width := drawn.w()) or not (height := drawn.h()):
            return None
        if max(width, height) > _MIN_DRAWN_SHARE * _DRAWN_PIXELS or zoom == most:
            # A Type 3 glyph may paint far outside its bounds, and is then too large to be worth remembering.
            describe = _edges if max(width, height) < _MAX_REMEMBERED_PIXELS else _edges.__wrapped__
            return describe(bytes(drawn.fz_pixmap_samples_memoryview()), width, height)
        zoom = min(zoom * _DRAWN_PIXELS / max(width, height), most)
    return None


@lru_cache(maxsize=_REMEMBERED_DRAWINGS)
def _edges(pixels: bytes, width: int, height: int) -> GlyphShape | None:
    drawn = np.frombuffer(pixels, np.uint8).reshape(height, width, -1)[..., -1]
    moments = cv2.moments(drawn)
    if not (mass := moments["m00"]) or not moments["mu02"]:
        return None
    slant = min(max(moments["mu11"] / moments["mu02"], -_MAX_SLANT_SLOPE), _MAX_SLANT_SLOPE)
    tall = (moments["mu02"] / mass) ** 0.5
    wide = max(0.0, (moments["mu20"] - 2 * slant * moments["mu11"] + slant**2 * moments["mu02"]) / mass) ** 0.5
    # Narrow and flat glyphs are stretched only part of the way, so that a bar stays unlike a dot.
    across, down = ((max(side, _MIN_SPREAD_PIXELS) * max(wide, tall)) ** 0.5 / _SPREAD_PIXELS for side in (wide, tall))
    middle = (_SIDE_PIXELS - 1) / 2
    x, y = moments["m10"] / mass - (across + slant * down) * middle, moments["m01"] / mass - down * middle
    padded = np.zeros((height + 4, width + 4), np.float32)
    padded[2:-2, 2:-2] = drawn
    back = np.array([[across, slant * down, x + 2], [0, down, y + 2]])
    smooth = cv2.GaussianBlur(padded, (5, 5), 1)
    even = cv2.warpAffine(smooth, back, (_SIDE_PIXELS, _SIDE_PIXELS), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    slopes = cv2.Sobel(even, -1, 1, 0), cv2.Sobel(even, -1, 0, 1)
    edges = np.array([*slopes, np.hypot(*slopes)]).reshape(3, -1)
    features = np.sqrt(np.maximum(_DIRECTIONS @ edges, 0) @ _POOL).ravel()
    features -= features.sum() / features.size
    return features / (np.sqrt(features @ features) or 1)


@cache
def _base_font(name: str) -> mupdf.FzFont:
    return mupdf.fz_new_base14_font(name)


@cache
def _joined_forms() -> dict[str, str]:
    """The initial, medial and final forms of each Arabic letter."""
    forms: dict[str, str] = defaultdict(str)
    for code in _ARABIC_FORMS:
        forms[unicodedata.normalize("NFKC", chr(code))] += chr(code)
    return dict(forms)


def _in_formulas(character: str) -> str:
    """The italic of mathematics, whose v, x and y are unlike any text face's."""
    return chr(_MATH_ITALIC_A + ord(character) - ord("a")) if "a" <= character <= "z" else ""


def built_in(character: str, *, symbols: bool = False) -> Iterator[tuple[mupdf.FzFont, int]]:
    """The character's glyph in each built-in font that has it. `symbols` adds the Symbol font, with its wide signs."""
    for name in (*_LATIN_FONTS, *["Symbol"] * symbols):
        if glyph := mupdf.fz_encode_character(_base_font(name), ord(character)):
            yield _base_font(name), glyph
    if not character.isascii():
        glyph, font = mupdf.FzFont_fz_encode_character_with_fallback_outparams_fn(
            _base_font("Times-Roman"), ord(character), 0, 0
        )
        if glyph:
            yield font, glyph


@lru_cache(maxsize=8192)
def models(character: str) -> GlyphShape | None:
    """The ways in which a character may look, a row for each. None if no built-in font has it."""
    forms = character + character.upper()[:1] + _in_formulas(character) + _joined_forms().get(character, "")
    forms += _DRAWN_AS.get(character, "")
    found = [shape(*each) for form in dict.fromkeys(forms) for each in built_in(form, symbols=not form.isalnum())]
    rows = [row for row in found if row is not None]
    return np.array(rows) if rows else None
