"""The media type that a source's first bytes show. Inspection refines the two containers."""

import re
from collections.abc import Iterable

PDF = "application/pdf"
PNG = "image/png"
JPEG = "image/jpeg"
TIFF = "image/tiff"
GIF = "image/gif"
BMP = "image/bmp"
WEBP = "image/webp"
AVIF = "image/avif"
HEIF = "image/heif"
ZIP = "application/zip"
OLE = "application/x-ole-storage"
RTF = "application/rtf"
HTML = "text/html"
CSV = "text/csv"
TEXT = "text/plain"
MARKDOWN = "text/markdown"
MAIL = "message/rfc822"
MBOX = "application/mbox"
UNKNOWN = "application/octet-stream"

HEAD_BYTES = 4096

_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": PNG,
    b"\xff\xd8\xff": JPEG,
    b"II*\0": TIFF,
    b"MM\0*": TIFF,
    b"II+\0": TIFF,
    b"MM\0+": TIFF,
    b"PK\x03\x04": ZIP,
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": OLE,
    b"{\\rtf": RTF,
}
_HEADERS = {
    re.compile(rb"GIF8[79]a.*\0", re.DOTALL): GIF,
    re.compile(rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", re.DOTALL): BMP,
    re.compile(rb"RIFF.{4}WEBPVP8", re.DOTALL): WEBP,
}
"""Their signatures are letters, with which a text may start too, so each takes in bytes that no text has."""
_BRANDS = {
    **dict.fromkeys((b"avif", b"avis"), AVIF),
    **dict.fromkeys((b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs"), HEIF),
}
_UNSIGNED = {
    ".csv": CSV,
    ".tsv": CSV,
    ".html": HTML,
    ".htm": HTML,
    ".xhtml": HTML,
    ".txt": TEXT,
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".eml": MAIL,
    ".mbox": MBOX,
}
_MAIL_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2}")
_MAIL_ONLY = re.compile(rb"^(?:from|received|message-id|mime-version):", re.IGNORECASE | re.MULTILINE)
_CLOSED_ARCHIVE = re.compile(
    rb"x\x9f>\"|7z\xbc\xaf|Rar!\x1a|\x1f\x8b\x08|BZh\d1AY|\xfd7zXZ|!BDN|.{257}ustar[\0 ]", re.DOTALL
)
"""Outlook's winmail.dat, 7z, RAR, gzip, bzip2, xz, Outlook's PST and tar."""
_MIN_CSV_ROWS = 2
_SIGNED = """
    .pdf .png .jpg .jpeg .tif .tiff .rtf .epub .odt .ods .odp
    .doc .docx .docm .xls .xlsx .xlsm .ppt .pptx .pptm .pps .ppsx .zip .msg
"""
_LATER_SIGNED = frozenset([".gif", ".bmp", ".webp", ".avif", ".heic", ".heif", ".hif"])
PLAIN_SUFFIXES = frozenset(suffix for suffix, media_type in _UNSIGNED.items() if media_type in (TEXT, MARKDOWN))
HTML_SUFFIXES = frozenset(suffix for suffix, media_type in _UNSIGNED.items() if media_type == HTML)
DOCUMENT_SUFFIXES = frozenset([*_SIGNED.split(), *_LATER_SIGNED, *_UNSIGNED])


def document_suffixes(plugins: Iterable[str] = ()) -> frozenset[str]:
    """A plugin's name counts as a suffix, since only a child loads a plugin and so could ask it."""
    return DOCUMENT_SUFFIXES | {f".{name.lower()}" for name in plugins}


def sniff(head: bytes, suffix: str = "") -> str:
    """The suffix decides only for the text formats, which have no signature."""
    for signature, media_type in _SIGNATURES.items():
        if head.startswith(signature):
            return media_type
    unsigned = _UNSIGNED.get(suffix.lower())
    # PDF readers accept junk before the header, but a web page may also just mention one.
    if head.startswith(b"%PDF-") or (b"%PDF-" in head and not unsigned):
        return PDF
    if picture := _picture(head):
        return picture
    if looks_like_html(head) and (unsigned == TEXT or suffix.lower() not in _NEVER_HTML):
        return HTML
    return unsigned or (UNKNOWN if suffix else _nameless(head))


def is_document_by_its_bytes(head: bytes, suffix: str) -> bool:
    """Mailers give PDFs any name, and mail programs give their mailboxes and messages no suffix."""
    return head.startswith(b"%PDF-") or sniff(head[:HEAD_BYTES], suffix) in (MAIL, MBOX)


def is_closed_archive(head: bytes) -> bool:
    """Whether it can hold documents, in a form that is not read."""
    return _CLOSED_ARCHIVE.match(head) is not None


def _nameless(head: bytes) -> str:
    """What comes through a pipe has no suffix, and neither have many mailboxes and the messages of a maildir."""
    if _MAIL_ONLY.search(head):
        if _MAIL_HEADERS.match(head):
            return MAIL
        if head.startswith(b"From ") and _MAIL_HEADERS.match(head.partition(b"\n")[2]):
            return MBOX
    rows = re.sub(rb'"[^"]*(?:"|$)', b"", head).splitlines()[: -1 if len(head) == HEAD_BYTES else None]
    counts = ({row.count(mark) for row in rows if row.strip()} for mark in (b",", b";", b"\t"))
    even = len(rows) >= _MIN_CSV_ROWS and any(len(found) == 1 and 0 not in found for found in counts)
    return CSV if even and b"\0" not in head else UNKNOWN


def _picture(head: bytes) -> str | None:
    if head[4:8] == b"ftyp" and head.startswith(b"\0\0"):
        brands = (head[at : at + 4] for at in range(8, min(int.from_bytes(head[:4]), len(head)), 4))
        return next((_BRANDS[brand] for brand in brands if brand in _BRANDS), None)
    return next((media_type for header, media_type in _HEADERS.items() if header.match(head)), None)


# Web applications export HTML tables as .xls and .doc; under the other names HTML is an error page.
EXPORTED_AS_HTML = frozenset([".xls", ".doc"])
MAYBE_HTML = EXPORTED_AS_HTML | _LATER_SIGNED
"""HTML under these names is read, unless it is a login or an error page. The type is in job ids that users hold."""
_NEVER_HTML = DOCUMENT_SUFFIXES - MAYBE_HTML


def looks_like_html(head: bytes) -> bool:
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    return start.startswith(b"<") and any(tag in start for tag in (b"<!doctype html", b"<html", b"<body", b"<table"))
