"""The encodings that Windows names by a number: that of a code page, of a font's charset, or of a language."""

from .decoding import codec_of

OF_CHARSETS = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
OF_CHARSETS |= {186: 1257, 204: 1251, 222: 874, 238: 1250}

_NAMES = {65001: "utf-8", 20127: "cp1252", 50220: "iso2022_jp", 50221: "iso2022_jp", 51932: "euc_jp", 51949: "cp949"}
_NAMES |= {20866: "koi8_r", 21866: "koi8_u", 54936: "gb18030", **{28590 + n: f"iso8859_{n}" for n in range(1, 16)}}
_LANGUAGES = {
    874: (0x1E,),
    932: (0x11,),
    936: (0x0804, 0x1004),
    949: (0x12,),
    950: (0x04,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0x40, 0x44, 0x50, 0x0C1A),
    1253: (0x08,),
    1254: (0x1F, 0x2C, 0x43),
    1255: (0x0D,),
    1256: (0x01, 0x20, 0x29),
    1257: (0x25, 0x26, 0x27),
    1258: (0x2A,),
}
_OF_LANGUAGES = {language: page for page, own in _LANGUAGES.items() for language in own}


def codec_of_page(page: int) -> str | None:
    return codec_of(_NAMES.get(page, f"cp{page}"))


def codec_of_language(locale: int) -> str | None:
    """None for a Western one, which is also what a machine has that was never set up."""
    return codec_of_page(_OF_LANGUAGES.get(locale & 0xFFFF) or _OF_LANGUAGES.get(locale & 0x3FF, 0))
