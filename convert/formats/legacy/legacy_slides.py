"""PowerPoint 97-2003 presentations (.ppt). anydoc gives their text in one run; the records say whose slide it is."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cached_property, partial
from itertools import pairwise
from struct import error, iter_unpack, unpack_from
from typing import NamedTuple

from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import cost, objects, stops, witness
from ..office.anydoc_blocks import Builder, parse
from ..office.content import Content, Noted, comment, paragraphs, text_of
from ..ooxml.slides import title_first
from . import compound, slide_styles
from .compound import Compound

STREAM = "PowerPoint Document"

_ENCRYPTED_TOKEN = 0xF3D1C4DF
_CONTAINER = 0xF
_POWER = re.compile(r"\d[-−]?\d")
_SLIDE_LIST, _NOTES_LIST = 0, 2
_PICTURE_PROPERTIES = (0x4104, 0x4186)
_WORD_ART_PROPERTY = 0xC0
_COMPLEX = 0x8000
_MARGIN_PLACEHOLDERS = range(7, 11)
"""The date, the slide number, the footer and the header."""


class _SlideRecordType(IntEnum):
    NOTES_ATOM = 0x03F1
    SLIDE_PERSIST = 0x03F3
    OBJECT_REFERENCE = 0x0BC1
    OBJECT = 0x0FC3
    PLACEHOLDER = 0x0BC3
    WIDE_TEXT = 0x0FA0
    TEXT_STYLES = 0x0FA1
    NARROW_TEXT = 0x0FA8
    STRING = 0x0FBA
    SLIDE_NUMBER = 0x0FD8
    HEADERS_FOOTERS = 0x0FD9
    SLIDE_LIST = 0x0FF0
    TAG_DATA = 0x138B
    COMMENT = 0x2EE0
    SHAPE = 0xF004
    PICTURE_ENTRY = 0xF007
    SHAPE_PROPERTIES = 0xF00B


class _Record(NamedTuple):
    type: int
    instance: int
    container: bool
    body: memoryview


class LegacySlides:
    media_type = "application/vnd.ms-powerpoint"
    unit: Unit = "slide"

    def __init__(self, file: Compound) -> None:
        self._file, data = file, memoryview(file.stream(STREAM))
        with compound.strictly():
            token, edit = unpack_from("<2I", file.stream("Current User"), 12)
            if token == _ENCRYPTED_TOKEN:
                raise stops.encrypted()
            self._data, self._offsets = data, (offsets := _directory(data, edit))
            self._document = _record(data, offsets[unpack_from("<I", _record(data, edit).body, 16)[0]])
            self._slides = self._pages(_SLIDE_LIST, data, offsets)
            for notes in self._pages(_NOTES_LIST, data, offsets).values():
                for atom in (record for record in _children(notes[-1]) if record.type == _SlideRecordType.NOTES_ATOM):
                    self._slides.get(unpack_from("<I", atom.body)[0], []).extend(notes)
        self.total = len(self._slides)
        self._bytes = len(data)

    def work(self, number: int) -> float:
        return cost.SLIDE + self._work / self.total

    def read(self, number: int) -> Content:
        return self._contents[number - 1]

    def members(self) -> list[Enclosure]:
        return objects.members((f"object{key}", load) for key, load in self._objects.items())

    @cached_property
    def _objects(self) -> dict[int, Callable[[], bytes]]:
        with compound.strictly():
            atoms = (record for record in _descendants([self._document]) if record.type == _SlideRecordType.OBJECT)
            keys = (unpack_from("<8xI4xI", atom.body) for atom in atoms)
            return {
                key: partial(_stored, _record(self._data, self._offsets[at])) for key, at in keys if at in self._offsets
            }

    @cached_property
    def _work(self) -> float:
        return self._bytes * cost.LEGACY_SLIDES + cost.of_bitmaps(self._bitmaps.values())

    @cached_property
    def _bitmaps(self) -> dict[int, memoryview]:
        return compound.bitmaps(self._file.stream("Pictures")) if "Pictures" in self._file else {}

    def _pages(self, kind: int, data: memoryview, offsets: dict[int, int]) -> dict[int, list[_Record]]:
        """By slide id, the outline text of each slide or notes page, and last its own container."""
        pages: dict[int, list[_Record]] = {}
        page: list[_Record] = []
        for listing in _children(self._document):
            for record in (
                _children(listing) if (listing.type, listing.instance) == (_SlideRecordType.SLIDE_LIST, kind) else ()
            ):
                if record.type == _SlideRecordType.SLIDE_PERSIST:
                    reference, _, _, key = unpack_from("<4I", record.body)
                    page = pages[key if key not in pages else -len(pages)] = [_record(data, offsets[reference])]
                else:
                    page.insert(-1, record)
        return pages

    @cached_property
    def _contents(self) -> list[Content]:
        document = parse(self._file.whole(), "ppt")
        blocks, contents = deque(document.blocks), []
        with compound.strictly():
            shared = list(_descendants([self._document]))
            entries = [record for record in shared if record.type == _SlideRecordType.PICTURE_ENTRY]
            pictures = [self._bitmaps.get(unpack_from("<I", entry.body, 28)[0]) for entry in entries]
            margins = _margins(shared)
            for slide in self._slides.values():
                records = list(_descendants(slide))
                texts = [line for record in records for line in _text(record).replace("\v", "\n").split("\r")]
                builder, wanted = Builder(content := Content()), sum(map(_letters, texts))
                while blocks and wanted > 0:
                    known = len(builder.heard)
                    builder.add(document, [blocks.popleft()])
                    wanted -= sum(_letters(text) for text, _ in builder.heard[known:])
                witness.recover(builder, texts)
                content.seen[Noted.POWER] = _powers(records)
                title_first(content)
                _move_placeholders(records, content)
                _add_attachments(records, pictures, content)
                for atom in (record for record in records if record.type == _SlideRecordType.OBJECT_REFERENCE):
                    load = self._objects.get(unpack_from("<I", atom.body)[0])
                    content.items += objects.shown(load(), content, has_face=True) if load else []
                    content.seen[Noted.MEDIA] += not load
                content.add_margins(_margins(records) or margins)
                contents.append(content)
        return contents


def _powers(records: list[_Record]) -> int:
    """anydoc gives raised text as any other, so that 10 to the 6th reads as 106."""
    styled = (
        (_text(text), styles.body) for text, styles in pairwise(records) if styles.type == _SlideRecordType.TEXT_STYLES
    )
    count = 0
    with suppress(error):
        for text, styles in styled:
            count += sum(
                bool(_POWER.match(text, run.start - 1)) for run in slide_styles.raised(styles, len(text)) if run.start
            )
    return count


def _stored(storage: _Record) -> bytes:
    return compound.inflated(storage.body[4:]) if storage.instance else bytes(storage.body)


def _add_attachments(records: list[_Record], pictures: list[memoryview | None], content: Content) -> None:
    for record in records:
        if record.type == _SlideRecordType.COMMENT:
            strings = _strings(record)
            content.items += comment([strings.get(1, "")], strings.get(0))
        elif record.type == _SlideRecordType.SHAPE_PROPERTIES:
            position = 6 * record.instance
            for key, value in iter_unpack("<HI", record.body[:position]):
                if key in _PICTURE_PROPERTIES and 0 < value <= len(pictures):
                    content.items.append(compound.picture(pictures[value - 1]))
                elif key & _COMPLEX:
                    if key & 0x3FFF == _WORD_ART_PROPERTY:
                        content.items += paragraphs([_wide(record.body[position : position + value])])
                    position += value


def _move_placeholders(records: list[_Record], content: Content) -> None:
    """Moves the date, number, header and footer to the margin. One with only a field has an asterisk for its text."""
    texts: set[str] = set()
    for shape in (list(_descendants([record])) for record in records if record.type == _SlideRecordType.SHAPE):
        if any(record.type == _SlideRecordType.SLIDE_NUMBER for record in shape):
            texts.add("*")
        if any(
            record.type == _SlideRecordType.PLACEHOLDER and record.body[4] in _MARGIN_PLACEHOLDERS for record in shape
        ):
            texts.update(_text(record).strip() for record in shape)
    content.items = [item for item in content.items if text_of([item]) not in texts]
    content.add_margins(sorted(texts - {"*"}))


def _margins(records: list[_Record]) -> list[str]:
    return [
        text
        for record in records
        if record.type == _SlideRecordType.HEADERS_FOOTERS
        for text in _strings(record).values()
    ]


def _directory(data: memoryview, edit: int) -> dict[int, int]:
    """The offset of each object's newest version. Each save appends an edit that points to the one before."""
    offsets: dict[int, int] = {}
    visited = {0}
    while edit not in visited:
        visited.add(edit)
        edit, start = unpack_from("<2I", _record(data, edit).body, 8)
        values = (value for (value,) in iter_unpack("<I", _record(data, start).body))
        for head in values:
            first, count = head & 0xFFFFF, head >> 20
            for key, offset in zip(range(first, first + count), values, strict=False):
                offsets.setdefault(key, offset)
    return offsets


def _record(data: memoryview, offset: int) -> _Record:
    head, kind, length = unpack_from("<HHI", data, offset)
    if offset + 8 + length > len(data) or not kind:
        raise stops.Unreadable
    return _Record(kind, head >> 4, head & 0xF == _CONTAINER, data[offset + 8 : offset + 8 + length])


def _children(parent: _Record) -> Iterator[_Record]:
    offset = 0
    while offset + 8 <= len(parent.body):
        yield (record := _record(parent.body, offset))
        offset += 8 + len(record.body)


def _descendants(records: Iterable[_Record]) -> Iterator[_Record]:
    for record in records:
        yield record
        if record.container:
            yield from _descendants(_children(record))
        elif record.type == _SlideRecordType.TAG_DATA:
            # Later versions keep their own records in tags, where other programs may keep anything.
            with suppress(stops.Unreadable):
                yield from (child for child in _children(record) if child.type == _SlideRecordType.COMMENT)


def _text(record: _Record) -> str:
    if record.type in (_SlideRecordType.WIDE_TEXT, _SlideRecordType.NARROW_TEXT) and stops.ZEROED in bytes(record.body):
        raise stops.Unreadable
    if record.type == _SlideRecordType.WIDE_TEXT:
        return _wide(record.body)
    return str(record.body, "latin-1") if record.type == _SlideRecordType.NARROW_TEXT else ""


def _strings(parent: _Record) -> dict[int, str]:
    return {
        record.instance: _wide(record.body) for record in _children(parent) if record.type == _SlideRecordType.STRING
    }


def _wide(data: memoryview) -> str:
    return str(data, "utf-16-le", "replace").rstrip("\0")


def _letters(text: str) -> int:
    return sum(map(len, witness.words(text)))
