"""Binary Excel workbooks (.xlsb). calamine reads the cells' values, and the drawings are XML as in any workbook."""

import datetime
import io
from functools import cached_property

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import cost, stops
from ..office.content import Content, Noted
from ..office.grid import Grid
from ..office.package import Package, pack
from . import graphics, sheet_drawings
from .workbook import named

_SHEETS = ("worksheet", "chartsheet", "dialogsheet", "xlMacrosheet")
_EXCEL_DIGITS = 15


class BinaryWorkbook:
    media_type = "application/vnd.ms-excel.sheet.binary.macroEnabled.12"
    unit: Unit = "sheet"

    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        self.total = len(self._book.sheet_names)

    @cached_property
    def _book(self) -> CalamineWorkbook:
        """It is given only parts that have passed the package's checks and limits."""
        parts = {name: self._package.read(name) for name in self._package if name.endswith((".bin", ".rels"))}
        with stops.by_a_library():
            return CalamineWorkbook.from_filelike(io.BytesIO(pack(parts)))

    def work(self, number: int) -> float:
        return sum(map(self._package.size, self._package.related(self._main, *_SHEETS))) * cost.SHEET / self.total

    def members(self) -> list[Enclosure]:
        return graphics.embedded(self._package)

    def read(self, number: int) -> Content:
        sheet, content, grid = self._book.sheets_metadata[number - 1], Content(), Grid(long=True)
        if sheet.typ == SheetTypeEnum.WorkSheet:
            with stops.by_a_library():
                cells = self._book.get_sheet_by_index(number - 1, load_merged_cells=True)
                for (top, left), (bottom, right) in cells.merged_cell_ranges or ():
                    grid.spans[top + 1, left + 1] = bottom - top + 1, right - left + 1
                grid.make_room(cells.height * cells.width)
                top, left = cells.start or (0, 0)
                for row, values in enumerate(cells.to_python(preserve_errors=True), top + 1):
                    for column, value in enumerate(values, left + 1):
                        if value != "":
                            grid.put(row, column, _written(value))
            content.seen[Noted.UNFORMATTED] = bool(grid.rows)
        content.items += grid.sheet(first=1)
        for part in self._parts[number - 1 : number]:
            content.items += sheet_drawings.items(self._package, part, content)
            content.items += [content.unread(Noted.PART) for _ in self._package.related(part, "comments")]
        return named(content, sheet.name, alone=self.total == 1, hidden=sheet.visible != SheetVisibleEnum.Visible)

    @cached_property
    def _parts(self) -> list[str]:
        """In the order in which the workbook names their ids, each after its length."""
        data, links = self._package.read(self._main), self._package.relations(self._main).items()
        places = ((data.find(len(key).to_bytes(4, "little") + key.encode("utf-16-le")), link) for key, link in links)
        return [link.target for _, link in sorted(places) if link.kind in _SHEETS]


def _written(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return f"{value:.{_EXCEL_DIGITS}g}" if isinstance(value, float) else str(value)
