"""Excel 5 to 2003 workbooks (.xls). xlrd reads the cells; the text beside them is taken from the records."""

import io
import re
from bisect import bisect
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cached_property, partial
from itertools import pairwise
from struct import unpack_from

import xlrd
from xlrd.biffh import XLRDError, unpack_unicode
from xlrd.formatting import XF, Font
from xlrd.sheet import Sheet

from ....contract.page.records import Unit
from ....text import symbols
from ...interfaces import Enclosure
from ..office import cost, marks, number_formats, objects, sheet_looks, stops
from ..office.content import Content, Noted, comment, paragraphs
from ..office.grid import Grid
from ..office.marks import Look
from ..ooxml.workbook import margin_texts, named
from . import compound
from .compound import Compound

STREAMS = ("Workbook", "Book")

_EXCEL_97 = 0x0600
_WORKSHEET = 0
_NOTE_OBJECT = 0x19
_NO_FILL, _SOLID_FILL = 0, 1
_WHITE = (255, 255, 255)
_PICTURE_PROPERTY = re.compile(rb"\x04\x41(..)\0\0", re.DOTALL)
_PICTURE_ENTRY = re.compile(rb"\x07\xf0.{22}[\0\xff]\0.{6}\0\0", re.DOTALL)


class _SheetRecordType(IntEnum):
    END = 0x000A
    HEADER = 0x0014
    FOOTER = 0x0015
    PASSWORD = 0x002F
    CONTINUE = 0x003C
    OBJECT = 0x005D
    SHEET = 0x0085
    FILTERED = 0x009B
    NUMBERS = 0x00BD
    BACKDROP = 0x00E9
    DRAWING_GROUP = 0x00EB
    DRAWING = 0x00EC
    SHARED_STRINGS = 0x00FC
    CONDITIONAL_FORMAT = 0x01B0
    TEXT_OBJECT = 0x01B6
    LABEL = 0x0204
    FORMULA_TEXT = 0x0207
    START = 0x0809
    TABLE = 0x0872
    LATER_TABLE = 0x0878
    LATER_CONDITIONAL_FORMAT = 0x0879
    CHART_TEXT = 0x100D


_WITH_VALUES = frozenset(
    _SheetRecordType[name] for name in ("NUMBERS", "SHARED_STRINGS", "TEXT_OBJECT", "LABEL", "FORMULA_TEXT")
)
"""The records with text or numbers that are long enough to hold a zeroed sector and keep their heads."""
_MAY_COLOUR = frozenset(
    _SheetRecordType[name]
    for name in ("BACKDROP", "CONDITIONAL_FORMAT", "LATER_CONDITIONAL_FORMAT", "TABLE", "LATER_TABLE")
)
_ZEROED_VALUES = bytes(192)
"""Longer than a few empty strings, and no longer than the larger part of a sector that two records share."""


class LegacyWorkbook:
    media_type = "application/vnd.ms-excel"
    unit: Unit = "sheet"

    def __init__(self, file: Compound, encoding: str | None) -> None:
        self._data, self._encoding = file.stream(next(name for name in STREAMS if name in file)), encoding
        self._file = file
        self._sheets: list[tuple[int, int, int]] = []
        """Each sheet's offset, whether it is hidden, and its kind."""
        self._drawings: list[bytes] = []
        with compound.strictly():
            self._unicode = unpack_from("<H", self._data, 4)[0] >= _EXCEL_97
            for kind, pieces in self._records(0):
                if kind == _SheetRecordType.PASSWORD:
                    raise stops.encrypted()
                if kind == _SheetRecordType.SHEET:
                    self._sheets.append(unpack_from("<IBB", pieces[0]))
                elif kind == _SheetRecordType.DRAWING_GROUP:
                    self._drawings += pieces
        self.total = len(self._sheets)

    def work(self, number: int) -> float:
        return self._work / self.total

    def read(self, number: int) -> Content:
        offset, hidden, kind = self._sheets[number - 1]
        content, name = Content(), ""
        if kind == _WORKSHEET:
            with content.part():
                name = self._cells(sum(sheet[2] == _WORKSHEET for sheet in self._sheets[: number - 1]), offset, content)
        with content.part(), compound.strictly():
            self._beside_cells(offset, content)
        for _, load in self._objects() if number == 1 else ():
            content.items += objects.shown(load(), content, has_face=True)
        return named(content, name, alone=self.total == 1, hidden=bool(hidden & 3))

    def members(self) -> list[Enclosure]:
        return objects.members(self._objects())

    def _objects(self) -> list[tuple[str, Callable[[], bytes]]]:
        names = (name for name in self._file.storages("") if name.startswith("MBD"))
        return [(f"object{at}", partial(self._file.as_file, f"{name}/")) for at, name in enumerate(names, 1)]

    @cached_property
    def _work(self) -> float:
        return cost.DOCUMENT + len(self._data) * cost.LEGACY_SHEET + cost.of_bitmaps(self._bitmaps.values())

    @cached_property
    def _bitmaps(self) -> dict[int, memoryview]:
        """The bitmaps by their number in the workbook's store of pictures, which counts other kinds too."""
        store = b"".join(self._drawings)
        entries = [entry.start() for entry in _PICTURE_ENTRY.finditer(store)]
        return {bisect(entries, offset): bitmap for offset, bitmap in compound.bitmaps(store).items()}

    @cached_property
    def _book(self) -> xlrd.Book:
        with _xlrd_errors():
            return xlrd.open_workbook(
                file_contents=self._data,
                logfile=io.StringIO(),
                encoding_override=None if self._unicode else self._encoding,
                formatting_info=True,
                on_demand=True,
                ragged_rows=True,
            )

    def _cells(self, index: int, offset: int, content: Content) -> str:
        """Add a worksheet's tables, and give its name."""
        with _xlrd_errors():
            sheet = self._book.sheet_by_index(index)
            self._book.unload_sheet(index)
            unseen = _white_on_white(self._book)
            if unseen and any(kind in _MAY_COLOUR for kind, _ in self._records(offset)):
                unseen.clear()
            grid = _grid_of(self._book, sheet, unseen)
            hidden = [row for row, own in sheet.rowinfo_map.items() if own.hidden]
            content.seen[Noted.FOLDED] += len(hidden)
            if hidden and any(kind == _SheetRecordType.FILTERED for kind, _ in self._records(offset)):
                sheet_looks.show_filter(grid, hidden)
        content.items += grid.sheet()
        return sheet.name

    def _beside_cells(self, offset: int, content: Content) -> None:
        shape, margins, chart_texts = 0, [], []
        for kind, (body, *more) in self._records(offset):
            if kind == _SheetRecordType.OBJECT:
                (shape,) = unpack_from("<H", body, 4)
            elif kind == _SheetRecordType.DRAWING:
                for index in _PICTURE_PROPERTY.findall(body):
                    content.items.append(compound.picture(self._bitmaps.get(int.from_bytes(index, "little"))))
            elif kind == _SheetRecordType.TEXT_OBJECT:
                text = _object_text(unpack_from("<H", body, 10)[0], more)
                content.items += comment([text]) if shape == _NOTE_OBJECT else paragraphs([text])
            elif kind == _SheetRecordType.CHART_TEXT and self._unicode:
                chart_texts.append(unpack_unicode(body, 2, lenlen=1))
            elif kind in (_SheetRecordType.HEADER, _SheetRecordType.FOOTER) and body and self._unicode:
                margins += margin_texts(unpack_unicode(body, 0))
        content.items += paragraphs(dict.fromkeys(chart_texts))
        content.add_margins(margins)

    def _records(self, offset: int) -> Iterator[tuple[int, list[bytes]]]:
        """One substream's records, each with those that continue it. A chart's are nested in its sheet's."""
        depth, kind, pieces = 0, 0, []
        while True:
            following, length = unpack_from("<HH", self._data, offset)
            body = self._data[offset + 4 : (offset := offset + 4 + length)]
            if not following and not length:
                raise stops.Unreadable
            if following == _SheetRecordType.CONTINUE:
                pieces.append(body)
                continue
            if kind in _WITH_VALUES and any(_ZEROED_VALUES in piece for piece in pieces):
                raise stops.Unreadable
            if pieces:
                yield kind, pieces
            kind, pieces = following, [body]
            depth += (kind == _SheetRecordType.START) - (kind == _SheetRecordType.END)
            if depth <= 0:
                return


class EarlyWorkbook:
    """Excel 4 and earlier saved the bare records, with no container."""

    media_type = LegacyWorkbook.media_type
    unit: Unit = "sheet"

    def __init__(self, data: bytes, encoding: str | None) -> None:
        with _xlrd_errors():
            self._book = xlrd.open_workbook(
                file_contents=data,
                logfile=io.StringIO(),
                encoding_override=encoding,
                formatting_info=True,
                ragged_rows=True,
            )
        self.total, self._bytes = self._book.nsheets, len(data)

    def work(self, number: int) -> float:
        return self._bytes * cost.LEGACY_SHEET / self.total

    def read(self, number: int) -> Content:
        with _xlrd_errors():
            content = Content([*_grid_of(self._book, sheet := self._book.sheet_by_index(number - 1)).sheet()])
        return named(content, sheet.name, alone=self.total == 1, hidden=False)


def _white_on_white(book: xlrd.Book) -> set[int]:
    """The numbers of such styles."""
    white = {index for index, colour in book.colour_map.items() if colour == _WHITE}
    fonts = {index for index, font in enumerate(book.font_list) if font.colour_index in white}
    coloured = {each.format_key for each in book.format_list if number_formats.COLOUR.search(each.format_str or "")}

    def is_unfilled(style: XF) -> bool:
        fill = style.background
        return bool(fill) and (
            fill.fill_pattern == _NO_FILL or (fill.fill_pattern == _SOLID_FILL and fill.pattern_colour_index in white)
        )

    return {
        index
        for index, style in enumerate(book.xf_list)
        if style.font_index in fonts and style.format_key not in coloured and is_unfilled(style)
    }


def _grid_of(book: xlrd.Book, sheet: Sheet, unseen: Container[int] = ()) -> Grid:
    """`unseen` are the styles whose text does not show."""
    grid, numbers, indents = Grid(), {}, {}
    looks: dict[tuple[int, int], Look] = {}
    in_symbols: dict[tuple[int, int], str] = {}
    fonts = dict(enumerate(book.font_list))
    for row in range(sheet.nrows):
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            style = book.xf_list[number := sheet.cell_xf_index(row, column)]
            font = fonts.get(style.font_index)
            hidden = Look.HIDDEN if number in unseen else Look.PLAIN
            look = hidden | _look(font) & Look.STRUCK if font else hidden
            if changes := sheet.rich_text_runlist_map.get((row, column)):
                grid.put(row, column, _in_fonts(str(value), [(0, style.font_index), *changes], fonts, hidden))
                continue
            if font and symbols.table_of(font.name):
                in_symbols[row, column] = font.name
            if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                numbers[row, column] = (style.format_key, repr(value))
                if look:
                    looks[row, column] = look
            elif kind == xlrd.XL_CELL_BOOLEAN:
                grid.put(row, column, marks.marked("TRUE" if value else "FALSE", look))
            else:
                text = xlrd.error_text_from_code[int(value)] if kind == xlrd.XL_CELL_ERROR else str(value)
                grid.put(row, column, marks.marked(text, look))
                if style.alignment and style.alignment.indent_level:
                    indents[row, column] = style.alignment.indent_level
        grid.make_room(len(numbers))
    grid.spans = {(top, left): (bottom - top, right - left) for top, bottom, left, right in sheet.merged_cells}
    codes = {entry.format_key: entry.format_str for entry in book.format_list}
    number_formats.fill(grid, numbers, codes, from_1904=bool(book.datemode), looks=looks)
    sheet_looks.spell_symbols(grid, in_symbols)
    sheet_looks.show_indents(grid, indents)
    return grid


def _look(font: Font) -> Look:
    shift = {1: Look.RAISED, 2: Look.LOWERED}.get(font.escapement, Look.PLAIN)
    return shift | Look.STRUCK if font.struck_out else shift


def _in_fonts(text: str, changes: list[tuple[int, int]], fonts: dict[int, Font], hidden: Look) -> str:
    """`changes` are the offsets at which the font changes, each with the number of the new one.

    The first is the cell's own font, and `hidden` goes for all that has its colour.
    """
    first = fonts.get(changes[0][1])

    def marked(own: str, font: Font) -> str:
        is_alike = first and font.colour_index == first.colour_index
        return marks.marked(symbols.spelled(own, font.name), _look(font) | hidden if is_alike else _look(font))

    starts = sorted(changes, key=lambda each: each[0])
    pieces = ((text[start:end], fonts.get(font)) for (start, font), (end, _) in pairwise([*starts, (None, 0)]))
    return "".join(marked(own, font) if font else own for own, font in pieces)


def _object_text(length: int, pieces: list[bytes]) -> str:
    """A text object's text. Each piece says for itself whether its characters take one byte or two."""
    units = b""
    for piece in pieces:
        if len(units) < 2 * length:
            units += piece[1:] if piece[0] & 1 else piece[1:].decode("latin-1").encode("utf-16-le")
    return units[: 2 * length].decode("utf-16-le", "replace")


@contextmanager
def _xlrd_errors() -> Iterator[None]:
    with compound.strictly():
        try:
            yield
        except (XLRDError, AssertionError):
            raise stops.Unreadable from None
