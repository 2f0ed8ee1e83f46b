"""What a PDF has lost. MuPDF raises nothing for it: it warns, and gives what is left as if it were all."""

import errno
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import pymupdf
from pymupdf import mupdf

from ..picture.integrity import WIPED
from .losses import parts_of

_BROKEN_DATA = re.compile(
    r"zlib error|premature end|read error|truncated|unknown filter|bad data in|in faxd|lzw decode|not a stream"
    r"|jpeg error|corrupt jpeg|openjpeg error|jbig2dec error|cannot decode|cannot render image|cannot find XObject"
    r"|failed to (decode|read) jpx|ignoring error|corrupt object stream",
    re.IGNORECASE,
)
_BAD_SYNTAX = re.compile(r"syntax error in|too many syntax errors|unknown keyword|page may not be correct")
_KEYWORD = re.compile(r"unknown keyword: '(.*)'")
_UNKNOWN_STATE = re.compile(r"syntax error: cannot find ExtGState resource '[!-~]+'")
_NO_MEMORY = re.compile(r"\b(m|re|c)alloc (of array )?\(.*\) failed|out of memory|failed to allocate")
_CUT_FLATE = "premature end of data in flate filter"
_FLUSHED = b"\0\0\xff\xff"
_CHECKSUM_BYTES = 4
_PIECE_BYTES = 1 << 14
"""A piece of this size inflates to 17 MB at most."""
_REPAIR = "repairing PDF document"
_MOST_STRAY_KEYWORDS = 3


class Unparsable(Exception):
    pass


def take_warnings() -> str:
    """MuPDF's warnings since the last call. Raises `MemoryError` if it ran short, which is not the file's fault."""
    warnings = pymupdf.TOOLS.mupdf_warnings(reset=True)
    if _NO_MEMORY.search(warnings):
        raise MemoryError
    return warnings


@contextmanager
def parsing() -> Iterator[None]:
    """Sorts MuPDF's errors into the file's fault and the machine's. PyMuPDF passes some on with only their code."""
    try:
        yield
    except IndexError as error:
        # A repair on the way may leave fewer pages than the file had when it was opened.
        if "not in document" in str(error):
            raise Unparsable from None
        raise
    except (mupdf.FzErrorBase, RuntimeError) as error:
        if _NO_MEMORY.search(str(error)):
            raise MemoryError from None
        if str(error).startswith(f"code={mupdf.FZ_ERROR_SYSTEM}:"):
            raise OSError(errno.EIO, "MuPDF could not read the source") from None
        if str(error).startswith("code="):
            raise Unparsable from None
        raise


def was_repaired(warnings: str) -> bool:
    return _REPAIR in warnings


def leaves_a_trace(warnings: str) -> bool:
    """Whether MuPDF now holds a mended font, picture or table of objects, of which it would not warn the next page."""
    return was_repaired(warnings) or bool(_BROKEN_DATA.search(warnings) or _BAD_SYNTAX.search(warnings))


def is_held(page: pymupdf.Page) -> bool:
    """Whether the file has the page. MuPDF gives an empty one where the page tree lists it and the file lacks it."""
    return bool(mupdf.pdf_page_from_fz_page(page.this).obj().pdf_is_dict())


def lost_parts(page: pymupdf.Page) -> str | None:
    """The reason, if the page or its content is not in the file."""
    if not is_held(page):
        return "the file does not hold this page; it may be cut short"
    for stream in _streams(page):
        if stream.pdf_is_indirect() and not stream.pdf_is_stream():
            return "the file does not hold this page's content; it may be cut short"
        # Zero bytes are white space to a parser, but only a picture has many on purpose.
        plain = stream.pdf_is_stream() and stream.pdf_dict_gets("Filter").pdf_is_null()
        if plain and WIPED in (content := _stored(stream)) and b"BI" not in content:
            return "part of its content has been overwritten with zeros"
    return None


def _streams(page: pymupdf.Page) -> list[mupdf.PdfObj]:
    contents = mupdf.pdf_page_from_fz_page(page.this).obj().pdf_dict_gets("Contents")
    return [*map(contents.pdf_array_get, range(contents.pdf_array_len()))] if contents.pdf_is_array() else [contents]


def _stored(stream: mupdf.PdfObj) -> bytes:
    return mupdf.pdf_load_raw_stream(stream).fz_buffer_extract_copy()


def reported(page: pymupdf.Page, warnings: str) -> str | None:
    """The reason, if the warnings raised while the page was read show a loss."""
    if _CUT_FLATE in warnings and _lacks_only_checksums(page):
        warnings = re.sub(rf".*({_CUT_FLATE}|read error).*", "", warnings)
    if _BROKEN_DATA.search(warnings):
        return "some of its data is corrupt or cut short"
    if _BAD_SYNTAX.search(warnings) and not (_only_unknown_states(warnings) or _only_stray_keywords(page, warnings)):
        return "its drawing instructions are corrupt, so text may be lost"
    return None


def _lacks_only_checksums(page: pymupdf.Page) -> bool:
    """Whether all that the page's words depend on is whole, and some of it lacks a checksum, as some programs write."""
    unchecked = False
    for part in parts_of(mupdf.pdf_page_from_fz_page(page.this).obj()):
        coding = part.pdf_dict_gets("Filter")
        names = [coding.pdf_array_get(at).pdf_to_name() for at in range(coding.pdf_array_len())] or [
            coding.pdf_to_name()
        ]
        if part.pdf_is_stream() and "FlateDecode" in names:
            checksum = _checksum_bytes(_stored(part)) if names[0] == "FlateDecode" else None
            if checksum is None:
                return False
            unchecked |= checksum < _CHECKSUM_BYTES
    return unchecked


def _checksum_bytes(stored: bytes) -> int | None:
    """How many bytes follow zlib's data. None if the data itself breaks off."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        for start in range(2, len(stored), _PIECE_BYTES):
            inflater.decompress(stored[start : start + _PIECE_BYTES])
    except zlib.error:
        return None
    return len(inflater.unused_data) if inflater.eof or stored.endswith(_FLUSHED) else None


def _only_unknown_states(warnings: str) -> bool:
    """Whether the only faults are graphics states that the file never defined. All is drawn without them.

    A state may also choose a font, but then MuPDF warns that it cannot draw the text.
    """
    rest, count = _UNKNOWN_STATE.subn("", warnings)
    return count > 0 and not re.search("syntax error(?!s; page may)|unknown keyword|cannot", rest)


def _only_stray_keywords(page: pymupdf.Page, warnings: str) -> bool:
    """Whether the only faults are a few operators of a program's own, none in place of one that shows text."""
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
