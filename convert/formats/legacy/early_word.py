"""Word 6 and Word 95 documents. No library reads their formatting, so their bare text is given, in doubt."""

from struct import unpack_from

from ....contract.page.records import Unit
from ..markup import decoding
from ..markup.code_pages import codec_of_language
from ..office import cost, stops
from ..office.content import Content, paragraphs
from . import compound
from .compound import Compound
from .legacy_word import STREAM, paragraphs_of

_WORD_6, _WORD_97 = 0x65, 0xC0
_SAVED_FAST, _ENCRYPTED = 0x4, 0x100
_TEXT_BOUNDS = 0x18
_UNFORMATTED = (
    "it is from Word 95 or earlier, whose tables, numbers, pictures and deletions are not read, so save it as .docx"
)


def is_early(file: Compound) -> bool:
    return _WORD_6 <= int.from_bytes(file.stream(STREAM)[2:4], "little") < _WORD_97


class EarlyWord:
    media_type = "application/msword"
    unit: Unit = "file"
    total = 1

    def __init__(self, file: Compound, encoding: str | None) -> None:
        data, self._encoding = file.stream(STREAM), encoding
        with compound.strictly():
            self._language, _, flags = unpack_from("<3H", data, 6)
            start, end = unpack_from("<2I", data, _TEXT_BOUNDS)
        if flags & _ENCRYPTED:
            raise stops.sealed()
        if flags & _SAVED_FAST:
            raise stops.unsupported("a fast-saved document of Word 95 or earlier")
        if not start <= end <= len(data):
            raise stops.Unreadable
        self._text = data[start:end]

    def work(self, number: int) -> float:
        return cost.of_text(self._text)

    def read(self, number: int) -> Content:
        text = decoding.decode(self._text, self._encoding or "cp1252", codec_of_language(self._language))
        return Content([*paragraphs(paragraphs_of(text))], doubt=_UNFORMATTED)
