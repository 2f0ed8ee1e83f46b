"""Bytes to text. Nothing is guessed: what is not marked, declared, asked for or UTF-8 stops the job."""

from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

from ..office import stops

_MAX_ZEROS_SHARE = 0.05
"""A larger share is UTF-16 without its mark, which is often valid in other encodings."""
_ZEROED_END = "\0" * 4
"""More than ends a string. After a whole line it is padding, and in the middle of one it stands for lost text."""


def codec_of(label: str | None) -> str | None:
    """As browsers take a charset's name, since programs name GB2312 for its larger heirs, and so on."""
    if label and "utf-7" in label.lower():
        return "utf-7"
    known = label and resolve_encoding(label)
    return label if known == "replacement" else known or None


def shows_utf8(data: bytes) -> bool:
    """Whether it is valid UTF-8 and more than ASCII, which text in another encoding hardly ever is."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data


def decode_page(page: bytes, asked: str | None) -> str:
    return decode(page, asked, html_body_declared_encoding(page))


def decode(data: bytes, asked: str | None, declaration: str | None = None) -> str:
    """UTF-8 that shows itself wins over any name: programs change bytes and not labels, and folders are mixed."""
    if stops.ZEROED in data:
        raise stops.malformed()
    marked, mark = read_bom(data)
    is_plain = data.isascii() and b"\x1b" not in data and asked != "utf-7"
    named = (marked or ("utf-8" if shows_utf8(data) else declaration), "utf-8" if is_plain else None, asked or "utf-8")
    for encoding in filter(None, named):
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
