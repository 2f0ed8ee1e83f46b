"""Open a PDF, or stop with the reason why its pages are not the document."""

import re
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from ....contract.receipt.stop import Stopped, StopReason
from . import damage

_FETCH_AGAIN = "Fetch or export it again."
_NO_PAGES = f"No pages can be found in the PDF, which may be cut short. {_FETCH_AGAIN}"
_NEEDS_PASSWORD = "The PDF needs a password. Give it with --ask-password or in UNABRIDGED_PASSWORD."
_RIGHTS_MANAGED = (
    "The PDF is locked by a certificate or by rights management. "
    "Open it in a reader that has your rights, and save an unprotected copy."
)
_ASKS_FOR_VIEWER = re.compile(r"adobe|acrobat|\b(?:pdf|xfa|reader|viewer)\b|please wait", re.IGNORECASE)
"""In any language, the notice in the place of a dynamic form names the program that would show it."""
_NOTICE_WORDS = range(20, 250)
"""Adobe's own has about 100. Fewer words than these are no form's page whatever they say, and more are no notice."""


def open_pdf(path: Path) -> pymupdf.Document:
    pymupdf.TOOLS.mupdf_display_errors(False)
    damage.take_warnings()
    try:
        with damage.parsing():
            pdf = pymupdf.open(path, filetype="pdf")
    except damage.Unparsable:
        raise Stopped(StopReason.PAGE_COUNT_UNKNOWN, _NO_PAGES) from None
    except pymupdf.FileDataError as error:
        if "encryption" in str(error.__cause__):
            raise Stopped(StopReason.ENCRYPTED, _RIGHTS_MANAGED) from None
        raise Stopped(StopReason.MALFORMED, f"The PDF is too damaged to open. {_FETCH_AGAIN}") from None
    try:
        with damage.parsing():
            _check_access(pdf)
            _check_wrappers(pdf)
            _check_page_tree(pdf)
    except damage.Unparsable:
        pdf.close()
        raise Stopped(StopReason.PAGE_COUNT_UNKNOWN, _NO_PAGES) from None
    except Stopped:
        pdf.close()
        raise
    return pdf


def reopen_pdf(path: Path, pdf: pymupdf.Document, repaired: bool) -> pymupdf.Document:
    """The file as `open_pdf` gave it. The checks are slow on a long file, and change it only by causing a repair."""
    pdf.close()
    return open_pdf(path) if repaired else pymupdf.open(path, filetype="pdf")


def entry(holder: mupdf.PdfObj, path: str) -> mupdf.PdfObj:
    """The object at a path of keys, such as `Root/AcroForm`. It is null where there is none."""
    return mupdf.pdf_dict_getp(holder, path)


def root_of(pdf: pymupdf.Document) -> mupdf.PdfObj:
    return entry(mupdf.pdf_trailer(mupdf.pdf_specifics(pdf.this)), "Root")


def _check_access(pdf: pymupdf.Document) -> None:
    if pdf.needs_pass:
        raise Stopped(StopReason.ENCRYPTED, _NEEDS_PASSWORD)
    if not pdf.permissions & pymupdf.PDF_PERM_COPY:
        raise Stopped(
            StopReason.COPY_RESTRICTED,
            "The PDF's owner does not allow its text to be copied. Ask for a copy that does, "
            "or give the owner's password with --ask-password or in UNABRIDGED_PASSWORD.",
        )


def _check_wrappers(pdf: pymupdf.Document) -> None:
    """Stops at a rights-managed wrapper or a dynamic form: each shows only a cover sheet."""
    root = root_of(pdf)
    attached = entry(root, "AF")
    payloads = (mupdf.pdf_array_get(attached, index) for index in range(mupdf.pdf_array_len(attached)))
    if any(entry(payload, "AFRelationship").pdf_to_name() == "EncryptedPayload" for payload in payloads) or (
        entry(root, "Collection/D").pdf_to_text_string().startswith("MicrosoftIRMServices")
    ):
        raise Stopped(StopReason.ENCRYPTED, _RIGHTS_MANAGED)
    xfa = entry(root, "AcroForm/XFA")
    if (xfa.pdf_is_array() or xfa.pdf_is_stream()) and (entry(root, "NeedsRendering").pdf_to_bool() or _is_cover(pdf)):
        raise Stopped(
            StopReason.UNSUPPORTED,
            "The PDF is a dynamic XFA form: its pages hold only a notice, and Adobe Reader draws the form itself. "
            "Print it to a PDF from Adobe Reader, and convert that.",
        )


def _is_cover(pdf: pymupdf.Document) -> bool:
    """Whether the PDF is one notice with no fields. A page cut from a static form may have none either."""
    root = root_of(pdf)
    if entry(root, "Pages/Count").pdf_to_int() != 1 or entry(root, "AcroForm/Fields").pdf_array_len():
        return False
    text = pdf[0].get_textpage().extractText()
    words = len(text.split())
    return words < _NOTICE_WORDS.start or (words in _NOTICE_WORDS and bool(_ASKS_FOR_VIEWER.search(text)))


def _check_page_tree(pdf: pymupdf.Document) -> None:
    declared = entry(root_of(pdf), "Pages/Count").pdf_to_int()
    found = _leaves(entry(root_of(pdf), "Pages"))
    if not found or not pdf.page_count:
        raise Stopped(StopReason.PAGE_COUNT_UNKNOWN, _NO_PAGES)
    if found != declared:
        low, high = sorted((max(declared, 0), found))
        raise Stopped(
            StopReason.PAGE_COUNT_UNKNOWN,
            f"The PDF declares {declared} page(s) and lists {found}, so pages {low + 1}-{high} cannot be "
            f"accounted for. {_FETCH_AGAIN}",
        )


def _leaves(top: mupdf.PdfObj) -> int:
    """How many pages the tree lists. Both parsers take the declared count on trust, and drop the pages beyond it."""
    count, seen = 0, set[int]()
    waiting = [top] if entry(top, "Kids").pdf_is_array() else []
    while waiting:
        node = waiting.pop()
        kids = entry(node, "Kids")
        if not (length := kids.pdf_array_len()):
            count += entry(node, "Type").pdf_to_name() != "Pages"
        elif (number := node.pdf_to_num()) not in seen:
            seen.update([number] if number else [])
            waiting += [kids.pdf_array_get(index) for index in range(length)]
    return count
