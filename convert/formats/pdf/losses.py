"""Where a PDF's bytes are cut off or zeroed, and which pages that touches.

A parser takes zeros for white space and a lost object for an empty one, and it falls back on an earlier revision
without a word. So the bytes themselves are examined, once for each file.
"""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from ..picture import integrity
from ..picture.integrity import WIPED

_OBJECT = re.compile(rb"(?<!\d)(\d{1,10})\s+\d{1,5}\s+obj")
_OBJECT_HEAD_BYTES, _LINEARIZATION_BYTES, _MAX_DICTIONARY_BYTES = 24, 1024, 1 << 16
_REVISION_END = re.compile(rb"startxref\s+0*[1-9]\d*\s*(?:%%EOF)?")
"""The table of a linearized file's first page ends with an offset of 0, and ends no revision."""
_EARLIER_TABLE = re.compile(rb"/Prev\s+(\d{1,12})\s*[/>]")
_LINEARIZED_LENGTH = re.compile(rb"/Linearized\b[^>]*?/L\s+(\d{1,12})")
_NEXT_REVISION = re.compile(rb"\s*\d[\d\s]*(?:ob?)?\0*\Z")
_TABLE_ALONE = re.compile(rb"\s*(?:\Z|x|trailer)")
_STREAM = re.compile(rb">>\s*stream(?:\r\n|\n|\r)")
_NOT_ZERO = re.compile(rb"[^\0]|\Z")
_FIRST_FILTER = re.compile(rb"/Filter\s*\[?\s*/(\w+)")
_LENGTH = re.compile(rb"/Length\s+([1-9]\d{0,11})\s*(?:/|\Z)")
_SIGNATURE = re.compile(rb"/Contents\s*\(0")
"""A signature's bytes open with 0x30."""
_IMAGE = re.compile(rb"/Subtype\s*/Image")

_NAMED_MEMBERS = frozenset(["Font", "XObject", "Pattern", "CharProcs"])
_WITH_WORDS = _NAMED_MEMBERS | {
    *("Contents", "Resources", "SMask", "Mask", "DecodeParms", "JBIG2Globals"),
    *("Annots", "AP", "N", "V", "Opt", "Parent"),
    *("DescendantFonts", "FontDescriptor", "FontFile", "FontFile2", "FontFile3"),
    *("ToUnicode", "Encoding", "Differences", "CIDToGIDMap", "Widths", "W"),
}
"""The keys that lead from a page to all that its words depend on."""


class Losses:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._wiped: set[int] = set()
        """The objects of which a part is zeroed."""
        self._pictures: dict[int, tuple[bytes, slice]] = {}
        """The filter and the place of each picture that has zeros. It is decoded only for a page that shows it."""
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            ends = [end for at in _places(data, b"startxref") if (end := _REVISION_END.match(data, at))]
            rest = ends[-1].end() if ends else 0
            self._unfinished = bool(_OBJECT.search(data, rest) or _NEXT_REVISION.match(data, rest))
            """The file stops before the end of a revision."""
            self._cut = self._unfinished and _lacks_objects(data)
            gaps = list(self._gaps(data))
            self._has_gaps = bool(gaps)
            updates = min([*(end.end() for end in ends[:1]), *_earlier_tables(data), rest]) if gaps else rest
            self._revision_lost = bool(ends) and (
                self._unfinished or any(updates < gap.stop and gap.start < rest for gap in gaps)
            )

    def of(self, page: pymupdf.Page) -> str | None:
        """The reason, if the page may have lost words."""
        pdf = page.parent
        assert pdf is not None
        if self._revision_lost:
            return "the file's latest changes are cut short or overwritten, so this may be an earlier version of it"
        # A sound file may list objects that it dropped as unused. One that is cut, zeroed or mended has lost them.
        unsound = self._unfinished or self._has_gaps or pdf.is_repaired
        if not (unsound or self._pictures):
            return None
        for part in parts_of(mupdf.pdf_page_from_fz_page(page.this).obj()):
            if self._is_wiped(part.pdf_to_num()) or self._is_wiped(_container(pdf, part.pdf_to_num())):
                return "part of its data has been overwritten with zeros"
            if unsound and part.pdf_resolve_indirect().pdf_is_null():
                return "the file does not hold all of this page's fonts, pictures or fields; it may be cut short"
        if self._unfinished and page.first_widget:
            return "the file is cut short, and a form's answers are often saved at its end"
        if self._cut and page.number == pdf.page_count - 1:
            return "the file is cut short, and what followed is not known"
        return None

    def _is_wiped(self, number: int) -> bool:
        if picture := self._pictures.get(number):
            with self._path.open("rb") as file:
                file.seek(picture[1].start)
                return _is_broken(picture[0], file.read(picture[1].stop - picture[1].start))
        return number in self._wiped

    def _gaps(self, data: mmap.mmap) -> Iterator[range]:
        """The runs of zeros that stand in place of something. Notes the objects that they begin in."""
        position = 0
        while (start := data.find(WIPED, position)) >= 0:
            owner, after = _owner(data, position, start), _NOT_ZERO.search(data, start)
            position = after.start() if after else len(data)
            gap = range(start, position)
            if owner is None:
                if b"%%EOF" not in data[max(start - 8, 0) : start]:
                    yield gap
                continue
            number = int(owner[1])
            stream = _STREAM.search(data, owner.end(), min(start, owner.end() + _MAX_DICTIONARY_BYTES))
            keys = data[owner.end() : stream.start() if stream else min(start, owner.end() + _MAX_DICTIONARY_BYTES)]
            if stream and (end := _stream_end(data, keys, stream.end(), position)):
                coding, place, position = _FIRST_FILTER.search(keys), slice(stream.end(), end), end
                if coding and _IMAGE.search(keys):
                    self._pictures[number] = coding[1], place
                    continue
                if not (_is_broken(coding[1], data[place]) if coding else _is_text(data[place])):
                    continue
            elif not stream and (b"/Indexed" in keys or (_SIGNATURE.search(keys) and after and after[0] == b")")):
                # A palette may be written as a string of raw bytes, and so may a signature, which zeros fill up.
                continue
            self._wiped.add(number)
            yield gap


def _places(data: mmap.mmap, word: bytes) -> Iterator[int]:
    at = -1
    while (at := data.find(word, at + 1)) >= 0:
        yield at


def _earlier_tables(data: mmap.mmap) -> Iterator[int]:
    """The offsets of earlier revisions' tables of objects, but for that of a linearized file's first page."""
    found = (_EARLIER_TABLE.match(data, at) for at in _places(data, b"/Prev"))
    return (int(each[1]) for each in found if each and int(each[1]) > _LINEARIZATION_BYTES)


def _lacks_objects(data: mmap.mmap) -> bool:
    """Whether a file without its end has lost more than its table of objects, which can be rebuilt."""
    declared = _LINEARIZED_LENGTH.search(data, 0, _LINEARIZATION_BYTES)
    if (declared and len(data) < int(declared[1])) or data[-len(WIPED) :] == WIPED:
        return True
    return not _TABLE_ALONE.match(data, data.rfind(b"endobj", 0) + len(b"endobj"))


def _owner(data: mmap.mmap, since: int, offset: int) -> re.Match[bytes] | None:
    """The head of the object that is open at an offset, if it comes after `since`."""
    while (offset := data.rfind(b"obj", since, offset)) >= 0 and data[offset - 3 : offset] != b"end":
        if head := _OBJECT.search(data, max(offset - _OBJECT_HEAD_BYTES, 0), offset + 3):
            return head
    return None


def _stream_end(data: mmap.mmap, keys: bytes, start: int, gap_end: int) -> int | None:
    """Where a stream ends, or None if its end is among zeros that reach to `gap_end`."""
    end, length = data.find(b"endstream", start), _LENGTH.search(keys)
    overrun = length and start + int(length[1]) < gap_end
    return None if end < gap_end or overrun or data.find(b"endobj", gap_end, end) >= 0 else end


def _is_broken(coding: bytes, stored: bytes) -> bool:
    """Whether the zeros in a stream are no part of its data. Encrypted data never has any, and fails here."""
    match coding:
        case b"FlateDecode":
            return integrity.fails_to_inflate(stored)
        case b"DCTDecode":
            return not stored.lstrip().startswith(b"\xff\xd8") or integrity.is_corrupt(stored.lstrip())
        case b"JPXDecode" | b"Crypt":
            # JPEG 2000 writes a zero for each empty packet, so only its decoder can tell.
            return False
    return integrity.has_wiped_codes(stored.rstrip(b"\r\n"))


def _is_text(stored: bytes) -> bool:
    """Whether a stream without a filter is instructions that show or map text, and not a font's or picture's bytes."""
    return stored.isascii() and bool(re.search(rb"\bT[jJf]\b|bfchar|bfrange|begincmap", stored)) and b"BI" not in stored


def _container(pdf: pymupdf.Document, number: int) -> int:
    """The stream of objects that holds an object, or 0."""
    if not 0 < number < pdf.xref_length():
        return 0
    entry = mupdf.ll_pdf_get_xref_entry_no_null(mupdf.pdf_specifics(pdf.this).m_internal, number)
    return entry.ofs if entry.type == "o" else 0


def parts_of(page: mupdf.PdfObj) -> Iterator[mupdf.PdfObj]:
    """A reference to the page, and one to each object that its words depend on."""
    seen, waiting = set[int](), [(page, False)]
    while waiting:
        part, has_named_members = waiting.pop()
        if part.pdf_is_indirect():
            if part.pdf_to_num() in seen:
                continue
            seen.add(part.pdf_to_num())
            yield part
        waiting += [(part.pdf_array_get(index), False) for index in range(part.pdf_array_len())]
        for index in range(part.pdf_dict_len()):
            key = part.pdf_dict_get_key(index).pdf_to_name()
            if has_named_members or key in _WITH_WORDS:
                waiting.append((part.pdf_dict_get_val(index), key in _NAMED_MEMBERS and not has_named_members))
