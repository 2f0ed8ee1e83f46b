"""What a glyph is to a formula, by its font and its character: a variable, a sign, a digit or a letter of a word."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ...layout.formulas.node import Variable
from ...layout.formulas.symbols import PLAIN_FORMS, ROLES, UNKNOWN, Role
from .font_styles import style_of
from .glyph_naming import is_unmapped


class Use(Enum):
    TEXT = auto()
    CODE = auto()
    SYMBOLS = auto()
    """Prose takes its bullets and its Greek from it too."""
    MATH = auto()


class Typeface(NamedTuple):
    use: Use
    style: str
    """The LaTeX command for its Latin letters. Empty for the italic of mathematics."""
    is_unicode: bool = False
    """It is one font for all of mathematics, as Word's is."""


class Meaning(NamedTuple):
    sign: str
    role: Role
    style: str = ""
    variable: Variable = Variable.NO
    in_math_font: bool = False


_MATH_STYLES = {
    "mathbb": r"^msbm|^bbm|^bbold|^dsrom|^[tp]xsyb|-M-Syb|^katex_ams|^mathjax_ams|blackboard",
    "mathfrak": r"^euf[mb]|^[tp]xmia|_fraktur",
    "mathcal": r"^cmb?sy|^eus[mb]|^rsfs|^n?[tp]xb?sy|^mtb?sy|^mt2sy|-M-Sy|math.*(?:sy|cal+igraph|script)|_cal+igraphic",
    "boldsymbol": r"^cmmib|^eurb|^r?[tp]xbmi|^n[tp]xbmi|^mtmib|-M-.*bold.*ital|math.*bold.*ital|mathitalic.*bold",
    "": r"^cmmi|^eurm|^[rn]?[tp]xmi|^r?mtmi|^mt2mi|-M-Ital|math.*ital|^new[tp]xmi|mathmi",
    "mathrm": r"math(?!ilde|ias|is)|^cmex|^euex|^msam|^n?[tp]xex|^mt2?ex|^mt-?extra|-M-|^stmary|^esint|^mnsymbol"
    r"|^stix(?:size|integrals|variants)|^katex_(?:main|size)|^mathjax_|^mjx",
}
_SYMBOLS = re.compile(r"^(?:open|standard|euclid)?sym(?:bol|l)", re.I)
_UNICODE_STYLES = {
    "DOUBLE-STRUCK": "mathbb",
    "FRAKTUR": "mathfrak",
    "BLACK-LETTER": "mathfrak",
    "SCRIPT": "mathcal",
    "MONOSPACE": "mathtt",
    "SANS-SERIF": "mathsf",
    "BOLD ITALIC": "boldsymbol",
    "BOLD": "mathbf",
}
_STYLED_LETTERS = re.compile("[ℂℊ-ℎℐℒℕℙ-ℛℝℤℨℬℭℯ-ℱℳℴⅅ-ⅉ\U0001d400-\U0001d7ff]")
_GREEK = re.compile("[Α-ϵ]")
_LATIN = re.compile("[A-Za-zÀ-ÖØ-öø-ɏﬀ-ﬄ]+")
_BY_NAME = {"phi1": "φ", "simequal": "≅", "muchless": "⋘", "muchgreater": "⋙"}
"""TeX's fonts mean other signs by these names than the glyph list does."""
_STIX_CAPITALS = range(0xE22D, 0xE247)


@lru_cache(maxsize=1024)
def typeface_of(font: str, flags: int) -> Typeface:
    name = font.rpartition("+")[2]
    for style, pattern in _MATH_STYLES.items():
        if re.search(pattern, name, re.I):
            return Typeface(Use.MATH, style, style == "mathrm" and "math" in name.lower())
    _, bold, italic, mono = style_of(name, flags)
    use = Use.SYMBOLS if _SYMBOLS.search(name) else Use.CODE if mono else Use.TEXT
    return Typeface(use, "mathbf" if bold else "mathit" if italic else "mathrm")


def is_styled_letter(character: str) -> bool:
    """Whether it is one of the letters that Unicode keeps for mathematics."""
    return bool(_STYLED_LETTERS.match(character))


@lru_cache(maxsize=8192)
def meaning_of(text: str, name: str, face: Typeface) -> Meaning:
    """`text` is what the glyph of this name stands for: one character, or the letters of a ligature."""
    is_math = face.use is Use.MATH
    if face.use is Use.CODE:
        return Meaning(text, Role.TEXT, "mathtt")
    if is_math and face.style == "mathcal" and re.fullmatch("uniE2[0-9A-F]{2}", name):
        code = int(name[3:], 16)
        text = chr(ord("A") + _STIX_CAPITALS.index(code)) if code in _STIX_CAPITALS else text
    if is_styled_letter(text):
        return _styled(text[0])
    if is_unmapped(text[0]):
        return Meaning(UNKNOWN, Role.SYMBOL if is_math else Role.TEXT)
    if _LATIN.fullmatch(text) and not (is_math and text == "ħ"):
        return _latin(text, name, face)
    if text.isascii() and text.isdigit():
        return Meaning(text, Role.NUMBER)
    sign = text[0].translate(PLAIN_FORMS)
    if is_math:
        sign = "ϕ" if name == "phi" and face.style in ("", "boldsymbol") else sign
        sign = sign if face.is_unicode else _BY_NAME.get(name, sign)
    role = ROLES.get(sign)
    if role is Role.LETTER:
        style = face.style if face.style == "boldsymbol" else ""
        return Meaning(sign, role, style, Variable.YES if is_math else Variable.PERHAPS, is_math)
    if role is None:
        is_sign = face.use is not Use.TEXT and unicodedata.category(sign) == "Sm"
        return Meaning(sign, Role.RELATION, in_math_font=True) if is_sign else Meaning(text, Role.TEXT)
    return Meaning(sign, role, in_math_font=face.use is not Use.TEXT and role is not Role.PUNCTUATION)


def _styled(letter: str) -> Meaning:
    name = unicodedata.name(letter, "")
    style = next((style for words, style in _UNICODE_STYLES.items() if words in name), "")
    # One step only: the next would turn each variant of a Greek letter into the usual form.
    plain = chr(int(steps.split()[-1], 16)) if (steps := unicodedata.decomposition(letter)) else letter
    if plain.isdigit():
        return Meaning(plain, Role.NUMBER, style)
    role = ROLES.get(plain, Role.LETTER)
    style = "boldsymbol" if style == "mathbf" and _GREEK.match(plain) else style
    return Meaning(plain, role, style, Variable.YES if role is Role.LETTER else Variable.NO, role is not Role.LETTER)


def _latin(letters: str, name: str, face: Typeface) -> Meaning:
    style = "mathbb" if name[1:] == "bbb" else face.style
    if face.use is Use.MATH and style != "mathrm":
        return Meaning(letters, Role.LETTER, style, Variable.YES)
    variable = Variable.NO if style == "mathrm" else Variable.PERHAPS
    return Meaning(unicodedata.normalize("NFKC", letters), Role.WORD, style, variable)
