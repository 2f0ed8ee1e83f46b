"""OpenDocument spreadsheets (.ods), streamed: a run of empty rows or cells costs nothing, however long."""

import re
from bisect import bisect
from functools import cached_property

from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import sheet_looks
from ..office.content import Content, Noted, paragraphs
from ..office.grid import Grid
from ..office.package import Element, Package, attribute, local, whole_number
from ..ooxml.workbook import named
from . import open_objects, opendocument
from .open_styles import OpenStyle, OpenStyles
from .opendocument import CONTENT, passages

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STREAMED = ("table", "table-row", "table-column", "shapes", "automatic-styles", "font-face-decls")
_UNSHOWN = ("content-validations", "tracked-changes", "scripts")
_VALUES = ("string-value", "value", "date-value", "time-value", "boolean-value")
_NONZERO = re.compile("[1-9]")
_SIGN = re.compile(r"[-−–(<▲△▼]|\b[CD]R\b", re.IGNORECASE)

_ColumnStyles = list[tuple[int, str]]
"""Where each run of columns ends, and the style of its cells."""


class Spreadsheet:
    media_type = opendocument.MEDIA_TYPE + "spreadsheet"
    unit: Unit = "sheet"

    def __init__(self, package: Package) -> None:
        self._package = package
        self.total = sum(map(_is_sheet, package.stream(CONTENT, "table", "table-row")))

    def work(self, number: int) -> float:
        return self._work / self.total

    def members(self) -> list[Enclosure]:
        return open_objects.members(self._package)

    def read(self, number: int) -> Content:
        return self._sheets[number - 1]

    @cached_property
    def _work(self) -> float:
        return opendocument.open_document_work(self._package)

    @cached_property
    def _sheets(self) -> list[Content]:
        """All the sheets. They share one part, so they are read at once and share the limits on cells."""
        sheets: list[Content] = []
        grid, content, row = Grid(), Content(), 0
        margins = opendocument.margin_texts(self._package, shared := Content())
        opendocument.check_manifest(self._package, shared)
        styles = opendocument.styles_of(*opendocument.style_sheets(self._package, shared))
        columns: _ColumnStyles = []
        filtered: list[int] = []

        def account_for(element: Element) -> None:
            if local(element) not in _UNSHOWN:
                content.items += [*open_objects.unknown_parts(element, content), *paragraphs(passages(element))]

        for element in self._package.stream(CONTENT, *_STREAMED, rest=account_for):
            content.seen[Noted.FOLDED] += element.get(_TABLE + "visibility", "visible") != "visible"
            if _is_sheet(element):
                account_for(element)
                sheet_looks.show_filter(grid, filtered)
                filtered.clear()
                content.items[:0] = grid.sheet()
                content.add_margins(margins if content.items else ())
                content.damage = content.damage or shared.damage
                hidden = styles.of("table", attribute(element, "style-name")).get("display") == "false"
                sheets.append(named(content, attribute(element, "name"), alone=self.total == 1, hidden=hidden))
                grid, content, row, columns = grid.successor(), Content(), 0, []
            elif local(element) in ("automatic-styles", "font-face-decls"):
                styles.add(element)
                # Rules that come after a sheet's rows may colour them.
                styles.on_white = False
            elif local(element) == "table-column":
                end = (columns[-1][0] if columns else 0) + whole_number(element.get(_TABLE + "number-columns-repeated"))
                columns.append((end, element.get(_TABLE + "default-cell-style-name", "")))
            elif local(element) == "shapes":
                self._drawings(element, content)
            elif local(element) == "table-row":
                repeats = whole_number(element.get(_TABLE + "number-rows-repeated"))
                self._row(element, range(row, row + repeats), grid, content, styles, columns)
                filtered += (
                    range(row, row + min(repeats, len(grid.rows)))
                    if attribute(element, "visibility") == "filter"
                    else ()
                )
                row += repeats
        for last in sheets[-1:]:
            last.items += last.absorb(content)
        return sheets

    def _row(
        self, cells: Element, rows: range, grid: Grid, content: Content, styles: OpenStyles, defaults: _ColumnStyles
    ) -> None:
        column = 0
        for cell in cells:
            columns = range(column, column := column + whole_number(cell.get(_TABLE + "number-columns-repeated")))
            name = cell.get(_TABLE + "style-name") or cells.get(_TABLE + "default-cell-style-name")
            if not name and (index := bisect(defaults, columns.start, key=lambda run: run[0])) < len(defaults):
                name = defaults[index][1]
            style = styles.of("table-cell", name or "")
            if len(cell) == 1 and not len(cell[0]) and local(cell[0]) == "p":
                text = styles.spelled(_signed(cell[0].text or "", cell, style, styles), style)
            else:
                content.items += open_objects.unknown_parts(cell, content) if len(cell) or cell.text else ()
                styles.spell_out(cell, style)
                content.items += opendocument.take_comments(cell)
                self._drawings(cell, content)
                text = "\n".join(passages(cell)) or next(filter(None, (attribute(cell, name) for name in _VALUES)), "")
                text = _signed(text, cell, style, styles)
                if not text and not len(cell) and (formula := cell.get(_TABLE + "formula")):
                    text = formula.partition(":")[2]
                    content.seen[Noted.FORMULA] += 1
            if not text.strip():
                continue
            grid.make_room(len(rows) * len(columns))
            for row in rows:
                for place in columns:
                    grid.put(row, place, text)
            span = [whole_number(cell.get(f"{_TABLE}number-{way}-spanned")) for way in ("rows", "columns")]
            if span != [1, 1]:
                grid.spans[rows.start, columns.start] = (span[0], span[1])

    def _drawings(self, parent: Element, content: Content) -> None:
        for shape in [child for child in parent if ":drawing:" in str(child.tag)]:
            for frame in reversed(list(shape.iter("{*}frame"))):
                if (items := opendocument.framed(self._package, frame, content)) is not None:
                    content.items += items
                    frame.clear()
            content.items += [
                *paragraphs(passages(shape)),
                *(content.unread(Noted.OBJECT) for _ in shape.iter("{*}control")),
            ]
            parent.remove(shape)


def _signed(text: str, cell: Element, style: OpenStyle, styles: OpenStyles) -> str:
    """With a minus sign, if it is a negative amount that only its colour tells from a positive one."""
    coloured = style.get("data-style-name") in styles.coloured_numbers
    return f"-{text.strip()}" if coloured and attribute(cell, "value")[:1] == "-" and _is_unsigned(text) else text


def _is_unsigned(text: str) -> bool:
    return _NONZERO.search(text) is not None and _SIGN.search(text) is None


def _is_sheet(element: Element) -> bool:
    return (
        element.tag == _TABLE + "table"
        and (parent := element.getparent()) is not None
        and local(parent) == "spreadsheet"
    )
