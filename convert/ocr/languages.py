"""Which of Tesseract's language data a script or a text calls for."""

import re
import unicodedata
from collections import Counter

from ...caches.language_model import certain_language
from .tesseract import installed

_BY_SCRIPT = {
    "latin": "eng",
    "fraktur": "frk",
    "cyrillic": "rus",
    "greek": "ell",
    "arabic": "ara",
    "hebrew": "heb",
    "armenian": "hye",
    "georgian": "kat",
    "ethiopic": "amh",
    "han": "chi_sim chi_tra jpn",
    "cjk": "chi_sim chi_tra jpn",
    "japanese": "jpn chi_sim chi_tra",
    "hiragana": "jpn",
    "katakana": "jpn",
    "korean": "kor",
    "hangul": "kor",
    "devanagari": "hin",
    "bengali": "ben",
    "gujarati": "guj",
    "gurmukhi": "pan",
    "kannada": "kan",
    "malayalam": "mal",
    "oriya": "ori",
    "sinhala": "sin",
    "tamil": "tam",
    "telugu": "tel",
    "thai": "tha",
    "lao": "lao",
    "khmer": "khm",
    "myanmar": "mya",
    "tibetan": "bod",
}
"""Tesseract's language codes, by the script names of its own detection and of Unicode's characters."""

# Languages that share a script but have letters of their own. English data reads Latin, Malay or Swahili whole.
_OWN_LETTERS = """
    af:afr az:aze be:bel bg:bul bs:bos ca:cat cs:ces cy:cym da:dan de:deu es:spa et:est fa:fas fi:fin fr:fra ga:gle
    gl:glg hr:hrv hu:hun is:isl it:ita kk:kaz lt:lit lv:lav mk:mkd mr:mar mt:mlt ne:nep nl:nld nb:nor nn:nor no:nor
    pl:pol pt:por ro:ron ru:rus sk:slk sl:slv sq:sqi sr:srp sv:swe tr:tur uk:ukr ur:urd vi:vie
"""
_BY_LANGUAGE = dict[str, str](re.findall(r"(\w+):(\w+)", _OWN_LETTERS))
_ENGLISH = frozenset({"the", "and", "of", "that", "with", "this", "from", "which", "are", "you", "his", "her", "it"})
_FEWEST_WORDS = 12
_ENGLISH_WORDS_SHARE = 0.04


def for_script(script: str) -> list[str]:
    return _BY_SCRIPT.get(script.lower(), "").split()


def _script_of(text: str) -> str:
    """The script of most of the letters. Kana make a text Japanese, however many more ideographs it has."""
    scripts = Counter(unicodedata.name(letter, "?").split()[0].lower() for letter in text if letter.isalpha())
    if scripts["cjk"] and (kana := scripts["hiragana"] + scripts["katakana"]):
        scripts["japanese"] = scripts["cjk"] + kana
    return max(scripts, key=scripts.__getitem__, default="latin")


def for_text(text: str) -> list[str]:
    """The language codes with which to check a text. They go by its script too, since it may be nonsense."""
    codes = for_script(_script_of(text))
    return [language, *codes] if codes != ["eng"] and (language := language_of(text)) else codes


def advice(code: str) -> str:
    return f"try --lang {code}" if code in installed() else f"install Tesseract's data for it and try --lang {code}"


def usable(codes: list[str]) -> list[str]:
    return [code for code in codes if code in installed()]


def language_of(text: str) -> str | None:
    """Tesseract's code for a language with letters of its own, where the text is long enough to be sure of it."""
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    if len(set(words)) < _FEWEST_WORDS or sum(word in _ENGLISH for word in words) > _ENGLISH_WORDS_SHARE * len(words):
        return None
    return _BY_LANGUAGE.get(certain_language(" ".join(words)) or "")
