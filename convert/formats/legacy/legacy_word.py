"""Word 97-2003 documents (.doc). The witness is the piece table, which holds the text of every story."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from operator import methodcaller
from struct import unpack_from

from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import cost, objects, stops, witness
from ..office.anydoc_blocks import Builder, parse
from ..office.content import Content, Noted, comment, paragraphs
from ..office.letterhead import PageEdge, add_page_edges
from ..office.marks import Look, marked
from ..office.runs import rewritten
from . import compound
from .compound import Compound
from .stand_ins import StandIns
from .word_properties import WordProperties

STREAM = "WordDocument"

_OBJECTS = "ObjectPool/"
_WORD_97 = 0xC0
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_STORY_LENGTHS, _PIECE_TABLE = 0x4C, 0x1A2
_FORMATTING_INDEXES = (0xFA, 0x102)
"""Where the header locates the lists of the pages that format characters and paragraphs."""
_NUMBERING_TABLES = ((0xAA, 0xAA), (0x20A, 0x20A), (0x2E2, 0x2EA))
"""Where it locates the first and last table of the footnotes' marks, of the endnotes' marks, and of the lists."""
_STYLE_SHEET = 0xA2
_IN_LIST = re.compile(rb"\x0b\x46[^\0]\0")
"""The property that makes a paragraph an item of one of the lists."""
_PAGE_BYTES, _PAGE_NUMBER = 512, 0x3FFFFF
_STORIES = ("body", "footnotes", "margins", "macros", "comments", "endnotes", "boxes", "margin boxes")
_MARGIN_BOUNDS = 0xF2
_FIRST_EDGES = {7: True, 9: False, 10: True, 11: False}
"""Among the margins, the usual and the first-page header and footer of the first section, and which are headers."""
_ONE_BYTE_CHARACTERS = 1 << 30
_FIELD_MARK = re.compile("([\x13\x14\x15])")
_PARAGRAPH_END = re.compile("[\r\x07\x0c\x0e]")
_CONTROLS = dict.fromkeys(range(9)) | {0x02: " ", 0x0B: "\n", 0x1E: "-", 0x1F: None, 0xAD: None}


class LegacyWord:
    media_type = "application/msword"
    unit: Unit = "file"
    total = 1

    def __init__(self, file: Compound) -> None:
        self._file, self._text = file, file.stream(STREAM)
        with compound.strictly():
            _, version, _, _, _, self._flags = unpack_from("<6H", self._text)
        if version < _WORD_97:
            raise stops.Unreadable
        if self._flags & _ENCRYPTED:
            raise stops.encrypted()

    def work(self, number: int) -> float:
        return len(self._text) * cost.LEGACY_WORD + cost.of_bitmaps(self._bitmaps())

    def read(self, number: int) -> Content:
        content, text = Content(), bytearray(self._text)
        table = self._file.stream("1Table" if self._flags & _SECOND_TABLE else "0Table")
        with compound.strictly():
            self._check_formatting(table)
            marks = WordProperties(self._text, table, self._file.stream("Data") if "Data" in self._file else b"")
            pieces = [*self._pieces(table)]
            stand_ins = StandIns(_units(text, pieces).decode("utf-16-le", "replace"), content)
            for piece in pieces:
                marks.spell_out(text, *piece, stand_ins)
                marks.erase_deleted(text, *piece)
            stories = self._stories(_units(text, pieces), table)
        content.seen[Noted.DELETION] += len(marks.deleted)
        if marks.struck:
            content.seen[Noted.LOWERED] += len(marks.raised)
        else:
            marks.strike_raised(text)
        builder = Builder(content, struck_is_raised=bool(marks.raised) and not marks.struck)
        builder.add(parse(self._file.whole({} if text == self._text else {STREAM: bytes(text)}), "doc"))
        witness.recover(builder, stories["body"] + stories["footnotes"] + stories["endnotes"])
        content.items += paragraphs(stories["boxes"])
        # anydoc places only the pictures that stand in the text. A picture that comes twice is read once.
        content.items += [compound.picture(bitmap) for bitmap in self._bitmaps()]
        content.items += [block for text in stories["comments"] for block in comment([text])]
        content.items += paragraphs(marked(text, Look.HIDDEN) for text in paragraphs_of("".join(marks.hidden_text)))
        edges = [PageEdge(paragraphs(stories[f"edge {index}"]), top) for index, top in _FIRST_EDGES.items()]
        add_page_edges(content, edges)
        placed = {block.text for edge in edges for block in edge.blocks}
        content.add_margins(text for text in stories["margins"] + stories["margin boxes"] if text not in placed)
        for _, load in self._objects():
            content.items += objects.shown(load(), content, has_face=True)
        if letters := stand_ins.table():
            spelled = methodcaller("translate", letters)
            content.items = [rewritten(item, spelled) if isinstance(item, Block) else item for item in content.items]
        return content

    def members(self) -> list[Enclosure]:
        return objects.members(self._objects())

    def _objects(self) -> list[tuple[str, Callable[[], bytes]]]:
        names = self._file.storages(_OBJECTS)
        return [(f"object{at}", partial(self._file.as_file, f"{_OBJECTS}{name}/")) for at, name in enumerate(names, 1)]

    def _check_formatting(self, table: bytes) -> None:
        """Raises if the formatting is zeroed, since it holds the clause numbers, the tables and the deletions."""
        # A simple document may leave the header's second sector empty, but lists and endnotes are located there.
        blank = not any(self._text[_PAGE_BYTES : 2 * _PAGE_BYTES])
        start, length = unpack_from("<2I", self._text, _STYLE_SHEET)
        endnotes = unpack_from("<8I", self._text, _STORY_LENGTHS)[_STORIES.index("endnotes")]
        if blank and (endnotes or _IN_LIST.search(table, start, start + length)):
            raise stops.Unreadable
        for field in _FORMATTING_INDEXES:
            start, length = unpack_from("<2I", self._text, field)
            count = max(length - 4, 0) // 8
            for page in unpack_from(f"<{count}I", table, start + length - 4 * count) if count else ():
                runs = self._text[(page := page & _PAGE_NUMBER) * _PAGE_BYTES + _PAGE_BYTES - 1]
                numbered = blank and _IN_LIST.search(self._text, page * _PAGE_BYTES, (page + 1) * _PAGE_BYTES)
                if not page or not runs or numbered:
                    raise stops.Unreadable
        for first, last in _NUMBERING_TABLES:
            (start, length), (after, more) = (unpack_from("<2I", self._text, field) for field in (first, last))
            end = max(start + length, after + more if more else 0)
            reach = _PAGE_BYTES - min(end - start, len(stops.ZEROED))
            if length and table.find(bytes(_PAGE_BYTES), max(start - reach, 0), end + reach) >= 0:
                raise stops.Unreadable

    def _bitmaps(self) -> list[memoryview]:
        streams = [self._text, self._file.stream("Data") if "Data" in self._file else b""]
        return [bitmap for stream in streams for bitmap in compound.bitmaps(stream).values()]

    def _pieces(self, table: bytes) -> Iterator[tuple[int, int, int]]:
        """Where each starts and ends, and the bytes that its characters take."""
        (position,) = unpack_from("<I", self._text, _PIECE_TABLE)
        while table[position] == 1:
            position += 3 + unpack_from("<H", table, position + 1)[0]
        count = (unpack_from("<I", table, position + 1)[0] - 4) // 12
        starts = unpack_from(f"<{count + 1}I", table, position + 5)
        if list(starts) != sorted(starts) or starts[-1] > len(self._text):
            raise stops.Unreadable
        for index, (start, end) in enumerate(pairwise(starts)):
            (offset,) = unpack_from("<I", table, position + 5 + 4 * len(starts) + 8 * index + 2)
            offset, width = ((offset - _ONE_BYTE_CHARACTERS) // 2, 1) if offset & _ONE_BYTE_CHARACTERS else (offset, 2)
            yield offset, offset + width * (end - start), width

    def _stories(self, units: bytes, table: bytes) -> dict[str, list[str]]:
        """The paragraphs of each story."""
        bounds = [0, *accumulate(2 * length for length in unpack_from("<8I", self._text, _STORY_LENGTHS))]
        if len(units) < bounds[-1] or stops.ZEROED in units[: bounds[-1]]:
            raise stops.Unreadable
        texts = (units[start:end].decode("utf-16-le", "replace") for start, end in pairwise(bounds))
        stories: dict[str, list[str]] = dict(zip(_STORIES, map(paragraphs_of, texts), strict=True))
        position, length = unpack_from("<2I", self._text, _MARGIN_BOUNDS)
        limits, margins = (
            unpack_from(f"<{length // 4}I", table, position if length else 0),
            units[bounds[2] : bounds[3]],
        )
        for index in _FIRST_EDGES:
            start, end = limits[index : index + 2] if index + 1 < len(limits) else (0, 0)
            stories[f"edge {index}"] = paragraphs_of(margins[2 * start : 2 * end].decode("utf-16-le", "replace"))
        return stories


def _units(text: bytearray, pieces: list[tuple[int, int, int]]) -> bytes:
    """Positions count UTF-16 units, so the text stays in that form until it is cut."""
    parts = ((text[start:end], width) for start, end, width in pieces)
    return b"".join(
        part if width == 2 else part.decode("cp1252", "replace").encode("utf-16-le") for part, width in parts
    )


def paragraphs_of(story: str) -> list[str]:
    """A story's paragraphs, with each field's result and without its instruction."""
    shown: list[str] = []
    instructions: list[bool] = []
    open_instructions = 0
    for piece in _FIELD_MARK.split(story):
        if piece == "\x13":
            instructions.append(True)
            open_instructions += 1
        elif piece in ("\x14", "\x15") and instructions:
            open_instructions -= instructions.pop()
            instructions += [False] if piece == "\x14" else []
        elif not open_instructions:
            shown.append(piece)
    texts = (text.translate(_CONTROLS).strip() for text in _PARAGRAPH_END.split("".join(shown)))
    return [text for text in texts if text]
