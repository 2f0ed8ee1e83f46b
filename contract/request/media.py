"""The media type that a source's first bytes show. Inspection refines the two containers."""

PDF = "application/pdf"
PNG = "image/png"
JPEG = "image/jpeg"
TIFF = "image/tiff"
ZIP = "application/zip"
OLE = "application/x-ole-storage"
RTF = "application/rtf"
HTML = "text/html"
CSV = "text/csv"
UNKNOWN = "application/octet-stream"

PICTURES = (PNG, JPEG, TIFF)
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
_UNSIGNED = {".csv": CSV, ".tsv": CSV, ".html": HTML, ".htm": HTML, ".xhtml": HTML}
_SIGNED = """
    .pdf .png .jpg .jpeg .tif .tiff .rtf .epub .odt .ods .odp
    .doc .docx .docm .xls .xlsx .xlsm .ppt .pptx .pptm .pps .ppsx
"""
HTML_SUFFIXES = frozenset(suffix for suffix, media_type in _UNSIGNED.items() if media_type == HTML)
DOCUMENT_SUFFIXES = frozenset([*_SIGNED.split(), *_UNSIGNED])


def sniff(head: bytes, suffix: str = "") -> str:
    """The suffix decides only for the text formats, which have no signature."""
    for signature, media_type in _SIGNATURES.items():
        if head.startswith(signature):
            return media_type
    unsigned = _UNSIGNED.get(suffix.lower())
    # PDF readers accept junk before the header, but a web page may also just mention one.
    if head.startswith(b"%PDF-") or (b"%PDF-" in head and not unsigned):
        return PDF
    return unsigned or (HTML if looks_like_html(head) and suffix.lower() not in _NEVER_HTML else UNKNOWN)


# Web applications export HTML tables as .xls and .doc; under the other names HTML is an error page.
EXPORTED_AS_HTML = frozenset([".xls", ".doc"])
_NEVER_HTML = DOCUMENT_SUFFIXES - EXPORTED_AS_HTML


def looks_like_html(head: bytes) -> bool:
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    return start.startswith(b"<") and any(tag in start for tag in (b"<!doctype html", b"<html", b"<body", b"<table"))
