"""Bytes to text. Nothing is guessed: what is not marked, declared, asked for or UTF-8 stops the job."""

from w3lib.encoding import html_body_declared_encoding, read_bom

from ..office import stops

_MAX_ZEROS_SHARE = 0.05
"""A larger share is UTF-16 without its mark, which is often valid in other encodings."""
_ZEROED_END = "\0" * 4
"""More than ends a string. After a whole line it is padding, and in the middle of one it stands for lost text."""


def shows_utf8(data: bytes) -> bool:
    """Whether it is valid UTF-8 and more than ASCII, which text in another encoding hardly ever is."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data


def decode_page(page: bytes, asked: str | None) -> str:
    """An HTML page's text. UTF-8 wins over the charset that it names: editors change the bytes and not the name."""
    return decode(page, asked, "utf-8" if shows_utf8(page) else html_body_declared_encoding(page))


def decode(data: bytes, asked: str | None, declaration: str | None = None) -> str:
    if stops.ZEROED in data:
        raise stops.malformed()
    marked, mark = read_bom(data)
    for encoding in filter(None, (marked or declaration, asked or "utf-8")):
        try:
            text = data[len(mark or b"") :].decode(encoding)
        except (UnicodeError, LookupError):
            continue
        padded, text = text, text.rstrip("\0\x1a")
        if padded.endswith(_ZEROED_END) and not text.endswith(("\n", "\r", ">")):
            raise stops.malformed()
        if text.count("\0") <= _MAX_ZEROS_SHARE * len(text):
            return text.replace("\0", "")
    raise stops.unknown_encoding()
