"""A font's style, from its name and its flags."""

import re
from functools import lru_cache

import pymupdf

_MONO = re.compile(
    r"mono(?!type)|courier|consol|typewriter|menlo|monaco|code|^(cm|sf|ec|tx|t1x)(sl|i|b)?tt|nimbusmon", re.I
)
_NEVER_MONO = re.compile(r"gothic|mincho|song|simsun|simhei|ming|batang|gulim|dotum|cjk|glyphless|unicode", re.I)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi($|ital)|^(cm|sf|ec)(ss)?bx|^cmb\d|[-.]bd?$", re.I)
_ITALIC = re.compile(r"ital|oblique|^(cm|sf|ec)(bx)?(ti|sl)\d|-(bold)?it$", re.I)


@lru_cache(maxsize=1024)
def style_of(font: str, flags: int) -> tuple[str, bool, bool, bool]:
    """A font's name, and whether it is bold, italic and monospaced.

    The name counts beside the flags, since many fonts set none and CJK fonts declare a fixed pitch.
    """
    return (
        font or "?",
        bool(flags & pymupdf.TEXT_FONT_BOLD or _BOLD.search(font)),
        bool(flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC.search(font)),
        bool(flags & pymupdf.TEXT_FONT_MONOSPACED or _MONO.search(font)) and not _NEVER_MONO.search(font),
    )
