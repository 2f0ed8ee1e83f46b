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
XML = "application/xml"
TNEF = "application/vnd.ms-tnef"
PST = "application/vnd.ms-outlook-pst"
TAR = "application/x-tar"
GZIP = "application/gzip"
BZIP2 = "application/x-bzip2"
XZ = "application/x-xz"
SEVEN_ZIP = "application/x-7z-compressed"
RAR = "application/vnd.rar"
EARLY_EXCEL = "application/x-excel-biff"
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
    b'x\x9f>"': TNEF,
    b"\x1f\x8b\x08": GZIP,
    b"\xfd7zXZ\0": XZ,
    b"7z\xbc\xaf\x27\x1c": SEVEN_ZIP,
    b"Rar!\x1a\x07": RAR,
}
_HEADERS = {
    re.compile(rb"GIF8[79]a.*\0", re.DOTALL): GIF,
    re.compile(rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", re.DOTALL): BMP,
    re.compile(rb"RIFF.{4}WEBPVP8", re.DOTALL): WEBP,
    re.compile(rb"!BDN.{4}S[MO].\0", re.DOTALL): PST,
    re.compile(rb"BZh\d1AY&SY"): BZIP2,
    re.compile(rb".{257}ustar(?:\0|  \0)", re.DOTALL): TAR,
    re.compile(rb"\x09(?:\0\x04|[\x02\x04]\x06)\0..[\x10\0][\0\x01]", re.DOTALL): EARLY_EXCEL,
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
    ".xml": XML,
    ".mht": MAIL,
    ".mhtml": MAIL,
    ".mbox": MBOX,
}
_MAIL_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2}")
_MAIL_ONLY = re.compile(rb"^(?:from|received|message-id|mime-version):", re.IGNORECASE | re.MULTILINE)
COUNTED_MAIL = re.compile(rb"\d{1,10} *\n")
"""Apple Mail starts a message with its length, and adds notes of its own after it."""
_SEPARATOR = re.compile(rb"From\b(?!:).*\n(?:>From .*\n)*")
_XML = re.compile(rb"<\?xml\s|<[\w:]+\s[^<>]*xmlns")
_XHTML = re.compile(rb"(?is)(?>(?:<\?.*?\?>|<!--.*?-->)\s*)*+<(?:!doctype\s+)?html\b")
_NO_TEXT = re.compile(rb"[\0-\x07\x0e-\x19\x1c-\x1f]|\A%!PS")
_MIN_CSV_ROWS = 2
_SIGNED = """
    .pdf .png .jpg .jpeg .tif .tiff .rtf .epub .odt .ods .odp
    .doc .docx .docm .xls .xlsx .xlsm .ppt .pptx .pptm .pps .ppsx .zip .msg
    .dotx .dotm .xlsb .xltx .xltm .potx .potm .ppsm .ott .ots .otp .pst .ost .tar .tgz .gz .bz2 .xz .7z .rar
"""
_LATER_SIGNED = frozenset([".gif", ".bmp", ".webp", ".avif", ".heic", ".heif", ".hif"])
PLAIN_SUFFIXES = frozenset(suffix for suffix, media_type in _UNSIGNED.items() if media_type in (TEXT, MARKDOWN))
HTML_SUFFIXES = frozenset(suffix for suffix, media_type in _UNSIGNED.items() if media_type == HTML)
DOCUMENT_SUFFIXES = frozenset([*_SIGNED.split(), *_LATER_SIGNED, *_UNSIGNED])


def document_suffixes(plugins: Iterable[str] = ()) -> frozenset[str]:
    """A plugin's name counts as a suffix, since only a child loads a plugin and so could ask it."""
    return DOCUMENT_SUFFIXES | {f".{name.lower()}" for name in plugins}


def sniff(head: bytes, suffix: str = "", *, named: bool = False) -> str:
    """The suffix decides only for the text formats, which have no signature.

    A `named` file is someone's own, so any text in it is a document. From a pipe or a server it is likelier an error.
    """
    for signature, media_type in _SIGNATURES.items():
        if head.startswith(signature):
            return media_type
    suffix = suffix.lower()
    unsigned = _UNSIGNED.get(suffix)
    if head.startswith(b"%PDF-") or (not unsigned and _is_pdf_after_junk(head, suffix)):
        return PDF
    if found := _by_header(head):
        return found
    if _is_html(head, unsigned) and (unsigned in (TEXT, XML) or suffix not in _NEVER_HTML):
        return HTML
    return unsigned or _as_mail(head) or _as_text(head, suffix, named=named)


def _is_pdf_after_junk(head: bytes, suffix: str) -> bool:
    """PDF readers accept junk before the header, but a web page may also just mention one."""
    return (
        b"%PDF-" in head
        and (suffix in (".pdf", "") or b" obj" in head)
        and (suffix == ".pdf" or not _by_header(head))
        and not _as_mail(head)
    )


def _as_text(head: bytes, suffix: str, *, named: bool) -> str:
    """For what has no signature, and no suffix of a text format."""
    if suffix in DOCUMENT_SUFFIXES:
        return XML if suffix in EXPORTED_AS_HTML and _XML.match(_start(head)) else UNKNOWN
    if _XML.match(_start(head)) and (named or b"<Error" not in head[:200]):
        return XML
    if not suffix and _has_even_rows(head):
        return CSV
    is_text = (head.startswith((b"\xff\xfe", b"\xfe\xff")) and b"\0" in head) or not _NO_TEXT.search(head)
    return TEXT if named and is_text else UNKNOWN


def _as_mail(head: bytes) -> str | None:
    """Mailboxes and the messages of a maildir have no suffix, and wikis save pages as mail under that of Word."""
    if not _MAIL_ONLY.search(head := head.removeprefix(b"\xef\xbb\xbf")):
        return None
    head = head[counted.end() :] if (counted := COUNTED_MAIL.match(head)) else head
    separator = _SEPARATOR.match(head)
    return (MBOX if separator else MAIL) if _MAIL_HEADERS.match(head, separator.end() if separator else 0) else None


def _has_even_rows(head: bytes) -> bool:
    rows = re.sub(rb'"[^"]*(?:"|$)', b"", head).splitlines()[: -1 if len(head) == HEAD_BYTES else None]
    counts = ({row.count(mark) for row in rows if row.strip()} for mark in (b",", b";", b"\t"))
    even = len(rows) >= _MIN_CSV_ROWS and any(len(found) == 1 and 0 not in found for found in counts)
    return even and b"\0" not in head


def _by_header(head: bytes) -> str | None:
    if head[4:8] == b"ftyp" and head.startswith(b"\0\0"):
        brands = (head[at : at + 4] for at in range(8, min(int.from_bytes(head[:4]), len(head)), 4))
        return next((_BRANDS[brand] for brand in brands if brand in _BRANDS), None)
    return next((media_type for header, media_type in _HEADERS.items() if header.match(head)), None)


# Web applications export HTML tables as .xls and .doc; under the other names HTML is an error page.
EXPORTED_AS_HTML = frozenset([".xls", ".doc"])
MAYBE_HTML = EXPORTED_AS_HTML | _LATER_SIGNED
"""HTML under these names is read, unless it is a login or an error page. The type is in job ids that users hold."""
_NEVER_HTML = DOCUMENT_SUFFIXES - MAYBE_HTML


def _start(head: bytes) -> bytes:
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _is_html(head: bytes, by_name: str | None) -> bool:
    """XML may have tables and bodies of its own, so there the root decides."""
    if by_name == XML or _start(head).startswith(b"<?xml"):
        return _XHTML.match(_start(head)) is not None
    return looks_like_html(head)


def looks_like_html(head: bytes) -> bool:
    start = _start(head).lower()
    return start.startswith(b"<") and any(tag in start for tag in (b"<!doctype html", b"<html", b"<body", b"<table"))
