"""What a font itself says that a glyph is, apart from the PDF's map: its name, or its place in a standard encoding."""

import re
import string
import unicodedata
from functools import cache

from pymupdf import mupdf

from ....text import symbols

_SIZED = re.compile(r"(?:[bB]igg?|display|text|wide(?:r|st)?|low)\d*$")
_TEX = {
    **{"parenleft": "(", "parenright": ")", "bracketleft": "[", "bracketright": "]", "braceleft": "{"},
    **{"braceright": "}", "angbracketleft": "⟨", "angbracketright": "⟩", "floorleft": "⌊", "floorright": "⌋"},
    **{"ceilingleft": "⌈", "ceilingright": "⌉", "slash": "/", "backslash": "\\", "radical": "√", "summation": "∑"},
    **{"product": "∏", "coproduct": "∐", "integral": "∫", "contintegral": "∮", "union": "⋃", "intersection": "⋂"},
    **{"unionsq": "⨆", "unionmulti": "⨄", "logicaland": "⋀", "logicalor": "⋁", "circleplus": "⨁", "circledot": "⨀"},
    **{"circlemultiply": "⨂", "hat": "^", "tilde": "~"},
}
"""TeX's delimiters and operators, each of which comes in several sizes."""
_PIECES = {
    **{"parenlefttp": "⎛", "parenleftex": "⎜", "parenleftbt": "⎝", "parenrighttp": "⎞", "parenrightex": "⎟"},
    **{"parenrightbt": "⎠", "bracketlefttp": "⎡", "bracketleftex": "⎢", "bracketleftbt": "⎣", "bracketrighttp": "⎤"},
    **{"bracketrightex": "⎥", "bracketrightbt": "⎦", "bracelefttp": "⎧", "braceleftmid": "⎨", "braceleftbt": "⎩"},
    **{"bracerighttp": "⎫", "bracerightmid": "⎬", "bracerightbt": "⎭", "braceex": "⎪", "radicalbt": "√"},
    **{"radicalvertex": "⏐", "radicaltp": "⏐", "vextendsingle": "|", "vextenddouble": "‖", "barex": "|"},
    **{"arrowvertex": "⏐", "bracehtipdownleft": "⏞", "bracehtipdownright": "⏞", "bracehtipupleft": "⏟"},
    **{"bracehtipupright": "⏟", "mapsto": "↦", "arrowhookleft": "↪", "arrowhookright": "↩", "nequal": "≠"},
    **{"simequal": "≃", "negationslash": "\u0338"},
}
"""TeX's names for the parts of built-up signs, and for signs that Adobe's list names otherwise."""
_STYLED_LETTER = re.compile(r"([A-Za-z])(?:cal|bbb|scr|frak)")
_DIGIT_STYLE = re.compile(r"(?<=[a-z]{3})(?:oldstyle|small|fitted)$")
_FONT_PAGE = 0xF000
_DINGBATS = range(0x2190, 0x27C0)


def _from(first: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, first))


_TEX_ENCODINGS = (
    _from(0, "ΓΔΘΛΞΠΣΥΦΨΩﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ") | {0x3C: "¡", 0x3E: "¿", 0x5C: "“", 0x7B: "–", 0x7C: "—"},
    _from(0, "`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»") | _from(0x1B, "ﬀﬁﬂﬃﬄ") | {0x19: "ı", 0xD7: "Œ", 0xF7: "œ", 0xFF: "ß"},
    _from(0x80, "ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"),
)
"""OT1, and the two halves of T1, where they differ from Latin-1. TeX's bitmap fonts give nothing but these codes."""
_USUAL_CODES = {
    **{code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)},
    **_from(0xF639, string.digits[:1] + string.digits[2:]),
    **_from(0xF643, string.digits),
    **_from(0xF6DC, "1"),
    **_from(0xF730, string.digits),
    **_from(0xF761, string.ascii_lowercase),
    **{0xF700 + code: chr(code) for code in range(0xE0, 0x100)},
}
"""Windows' signs read as Latin-1, and Adobe's private codes for other forms of digits and for small capitals."""


def by_tex_name(font: mupdf.FzFont, glyph: int) -> str | None:
    """These names are never given by accident, and their glyphs are stretched past comparing."""
    name = mupdf.fz_get_glyph_name2(font, glyph)
    if styled := _STYLED_LETTER.fullmatch(name):
        return styled[1]
    return _PIECES.get(name) or (_TEX.get(name[: size.start()]) if (size := _SIZED.search(name)) else None)


def proposals(font: mupdf.FzFont, glyph: int, given: str) -> list[str]:
    """The characters that the glyph may be. Any may be false, so its shape has to agree."""
    name = mupdf.fz_get_glyph_name2(font, glyph)
    found = [_dingbats().get(name)]
    if code := mupdf.fz_unicode_from_glyph_name_strict(_DIGIT_STYLE.sub("", name)):
        found.append(unicodedata.normalize("NFKC", chr(code)) if chr(code) >= "\U0001d400" else chr(code))
    family = mupdf.fz_font_name(font).lower()
    # A glyph with no better name is often called by its code, as in `C223` or `G6D`.
    numbered = re.fullmatch(r"[Cca](\d{2,3})|G([0-9A-F]{2})", name)
    codes = [ord(given), *([int(numbered[1]) if numbered[1] else int(numbered[2], 16)] if numbered else [])]
    for encoding in ("symbol", "wingdings"):
        if encoding in family or ord(given) & ~0xFF == _FONT_PAGE:
            found += [symbols.table_of(encoding).get(code) for code in codes]
    return [each for each in found if each and len(each) == 1 and each != given and each.isprintable() and each != " "]


def guesses(given: str, *, type3: bool) -> list[str]:
    """What fonts often keep at this code. The font does not say so, and the shape has to agree closely."""
    return [each for codes in (_USUAL_CODES, *_TEX_ENCODINGS * type3) if (each := codes.get(ord(given)))]


@cache
def _dingbats() -> dict[str, str]:
    """ZapfDingbats' names, `a1` to `a206`, from the copy that is built into MuPDF."""
    font = mupdf.fz_new_base14_font("ZapfDingbats")
    glyphs = {chr(code): mupdf.fz_encode_character(font, code) for code in _DINGBATS}
    return {mupdf.fz_get_glyph_name2(font, glyph): character for character, glyph in glyphs.items() if glyph}
