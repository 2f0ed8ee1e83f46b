"""The files attached to a PDF or to its pages."""

from collections.abc import Iterator
from functools import partial

import pymupdf
from pymupdf import mupdf

from ....contract.receipt.stop import Stopped, StopReason
from ...interfaces import Enclosure
from . import damage
from .opening import entry, root_of

_LOST = "The attached file is cut short or damaged. Get a new copy of the PDF."


def is_portfolio(pdf: pymupdf.Document) -> bool:
    return bool(entry(root_of(pdf), "Collection").pdf_is_dict())


def of_document(pdf: pymupdf.Document) -> list[Enclosure]:
    return _enclosures(_listed(pdf))


def with_those_of_pages(pdf: pymupdf.Document) -> list[Enclosure]:
    specifications, document = _listed(pdf), mupdf.pdf_specifics(pdf.this)
    for number in range(pdf.page_count):
        annotations = entry(mupdf.pdf_lookup_page_obj(document, number), "Annots")
        each = (annotations.pdf_array_get(index) for index in range(annotations.pdf_array_len()))
        specifications += [entry(one, "FS") for one in each if entry(one, "Subtype").pdf_to_name() == "FileAttachment"]
    return _enclosures(specifications)


def _listed(pdf: pymupdf.Document) -> list[mupdf.PdfObj]:
    """PyMuPDF's own list misses those of a name tree with several levels."""
    tree = mupdf.pdf_load_name_tree(mupdf.pdf_specifics(pdf.this), mupdf.pdf_new_name("EmbeddedFiles"))
    return [tree.pdf_dict_get_val(index) for index in range(tree.pdf_dict_len())]


def _enclosures(specifications: list[mupdf.PdfObj]) -> list[Enclosure]:
    found: dict[int, Enclosure] = {}
    for each in specifications:
        stream = next((one for key in ("EF/F", "EF/UF") if (one := entry(each, key)).pdf_is_indirect()), None)
        name = entry(each, "UF").pdf_to_text_string() or entry(each, "F").pdf_to_text_string() or "attachment"
        if stream is not None:
            # A portfolio starts a name with the number of its folder.
            plain = name.partition(">")[2] if name.startswith("<") and ">" in name else name
            found.setdefault(
                stream.pdf_to_num(), Enclosure(plain.replace("\\", "/").rpartition("/")[2], partial(_read, stream))
            )
    return [*found.values()]


def _read(stream: mupdf.PdfObj) -> Iterator[bytes]:
    damage.take_warnings()
    try:
        with damage.parsing():
            data = mupdf.fz_buffer_extract_copy(mupdf.pdf_load_stream(stream))
    except damage.Unparsable:
        raise Stopped(StopReason.MALFORMED, _LOST) from None
    if len(data) < entry(stream, "Params/Size").pdf_to_int() or "premature" in damage.take_warnings():
        raise Stopped(StopReason.MALFORMED, _LOST)
    yield data
