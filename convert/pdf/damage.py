"""What a PDF has lost. MuPDF raises nothing for it: it warns, and gives what is left as if it were all."""

import re

import pymupdf
from pymupdf import mupdf

_BROKEN_DATA = re.compile(
    r"zlib error|premature end|read error|truncated|unknown filter|bad data in|in faxd|lzw decode|not a stream"
    r"|jpeg error|corrupt jpeg|openjpeg error|jbig2dec error|cannot decode|cannot render image|cannot find XObject"
    r"|failed to (decode|read) jpx|ignoring error|corrupt object stream",
    re.IGNORECASE,
)
_BAD_SYNTAX = re.compile(r"syntax error in|too many syntax errors|unknown keyword|page may not be correct")
_KEYWORD = re.compile(r"unknown keyword: '(.*)'")
_REPAIR = "repairing PDF document"
_MOST_STRAY_KEYWORDS = 3
_DEEPEST_FORM = 3


def take_warnings() -> str:
    """Those since the last call."""
    return pymupdf.TOOLS.mupdf_warnings(reset=True)


def leaves_a_trace(warnings: str) -> bool:
    """MuPDF keeps a mended font, picture or table of objects, and would not warn the next page that uses it."""
    return _REPAIR in warnings or bool(_BROKEN_DATA.search(warnings))


def is_held(page: pymupdf.Page) -> bool:
    """MuPDF gives an empty page for one that the page tree lists and the file lacks."""
    return bool(mupdf.pdf_page_from_fz_page(page.this).obj().pdf_is_dict())


def lost_parts(page: pymupdf.Page) -> str | None:
    """The reason, if the page refers to objects that the file does not have."""
    found = mupdf.pdf_page_from_fz_page(page.this).obj()
    if not is_held(page):
        return "the file does not hold this page; it may be cut short"
    contents = found.pdf_dict_gets("Contents")
    streams = [contents.pdf_array_get(index) for index in range(contents.pdf_array_len())]
    if any(part.pdf_is_indirect() and not part.pdf_is_stream() for part in streams) or (
        contents.pdf_is_indirect() and not contents.pdf_is_array() and not contents.pdf_is_stream()
    ):
        return "the file does not hold this page's content; it may be cut short"
    # A sound file may list resources that it dropped as unused. A mended one has lost them.
    if page.parent.is_repaired and _lacks_resources(mupdf.pdf_dict_gets_inheritable(found, "Resources"), set()):
        return "the file does not hold this page's fonts or pictures; it may be cut short"
    return None


def _lacks_resources(resources: mupdf.PdfObj, seen: set[int], depth: int = 0) -> bool:
    groups = [resources.pdf_dict_gets(kind) for kind in ("Font", "XObject")]
    if any(_is_lost(each) for each in (resources, *groups)):
        return True
    for member in (group.pdf_dict_get_val(index) for group in groups for index in range(group.pdf_dict_len())):
        if _is_lost(member):
            return True
        if depth < _DEEPEST_FORM and member.pdf_to_num() not in seen:
            seen.add(member.pdf_to_num())
            if _lacks_resources(member.pdf_dict_gets("Resources"), seen, depth + 1):
                return True
    return False


def _is_lost(member: mupdf.PdfObj) -> bool:
    return bool(member.pdf_is_indirect()) and not member.pdf_is_dict()


def reported(page: pymupdf.Page, warnings: str) -> str | None:
    """The reason, if the warnings raised while the page was read show a loss."""
    if _BROKEN_DATA.search(warnings):
        return "some of its data is corrupt or cut short"
    if _BAD_SYNTAX.search(warnings) and not _only_stray_keywords(page, warnings):
        return "its drawing instructions are corrupt, so text may be lost"
    return None


def _only_stray_keywords(page: pymupdf.Page, warnings: str) -> bool:
    """Some programs write an operator of their own. It costs nothing unless it took the place of one that shows text."""
    keywords = set(_KEYWORD.findall(warnings))
    if not 0 < len(keywords) <= _MOST_STRAY_KEYWORDS or re.search("syntax error in|too many", warnings):
        return False
    content = page.read_contents()
    for keyword in keywords:
        stray = re.escape(keyword.encode(errors="replace"))
        if (
            not re.fullmatch(r"[A-Za-z*]+", keyword)
            or keyword.startswith(("T", "Do"))
            or keyword.endswith(("Tj", "TJ"))
        ):
            return False
        if not re.search(stray, content) or re.search(rb"[)\]>]\s*" + stray, content):
            return False
    return True
