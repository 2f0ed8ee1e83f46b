"""Excel workbooks (.xlsx). Sheets are streamed, and only filled cells are kept, however far the used range runs."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ....contract import limits
from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ...interfaces import Enclosure
from ..office import cost, marks, number_formats, sheet_looks, stops
from ..office.content import MARKS, PART_LOST, Content, Noted, comment, plain
from ..office.grid import Grid
from ..office.package import Element, Package, attribute, local, whole_number
from . import graphics, sheet_drawings
from .cell_styles import CellStyles, marks_negatives
from .cell_text import RichText, string, unescaped

_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[^&LCR])')
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_SHEET_ELEMENTS = (
    "row",
    "mergeCell",
    "headerFooter",
    "drawing",
    "col",
    "conditionalFormatting",
    "tablePart",
    "picture",
    "filterColumn",
)
_ON = ("1", "true")
_DIGITS = "0123456789"

_LEAST_CELL_BYTES = len("<c><v>1</v></c>")


@dataclass
class _Gathered:
    """What is gathered while its rows go by."""

    content: Content = field(default_factory=Content)
    grid: Grid = field(default_factory=lambda: Grid(long=True))
    numbers: number_formats.NumberCells = field(default_factory=number_formats.NumberCells)
    uses: dict[tuple[int, int], tuple[str, RichText | None]] = field(default_factory=dict)
    """The style of each cell that may be struck, hidden or in symbols, and its text if that is rich."""
    indents: dict[tuple[int, int], float] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)
    unknown: list[Block] = field(default_factory=list)
    on_white: bool = True
    reddened: bool = False
    filtered: bool = False

    def account_for(self, element: Element) -> None:
        self.unknown += graphics.unknown_parts(element, self.content)


class Workbook:
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    unit: Unit = "sheet"

    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        root = package.xml(main)
        self._sheets = root.findall("{*}sheets/{*}sheet")
        self._from_1904 = attribute(root.find("{*}workbookPr"), "date1904") in _ON
        self._uncalculated = attribute(root.find("{*}calcPr"), "fullCalcOnLoad") in _ON
        """Its program may have saved 0 for each formula, and left the work to Excel."""
        self.total = len(self._sheets)
        self._strays = _Gathered()
        """What the table of strings holds beside them."""

    def members(self) -> list[Enclosure]:
        return graphics.embedded(self._package)

    def work(self, number: int) -> float:
        part = self._package.target(self._main, self._sheets[number - 1])
        if self._package.size(part) > _LEAST_CELL_BYTES * limits.MAX_SHEET_CELLS:
            Grid(long=True).make_room(self._values_in(part))
        shared = sum(map(self._package.size, self._package.related(self._main, "sharedStrings", "styles")))
        return shared * cost.SHEET / self.total + cost.of_part(self._package, part, cost.SHEET)

    def _values_in(self, part: str) -> int:
        """Counted without parsing, so that an estimate refuses what conversion would."""
        with self._package.open(part) as stream:
            chunks = iter(lambda: stream.read(1 << 20), b"")
            return sum(chunk.count(b"</v>") - chunk.count(b"<v></v>") + chunk.count(b"</is>") for chunk in chunks)

    def read(self, number: int) -> Content:
        entry, sheet, package = self._sheets[number - 1], _Gathered(), self._package
        part, content, grid = package.target(self._main, entry), sheet.content, sheet.grid
        with content.part():
            self._gather(part, sheet)
        with content.part():
            self._apply_styles(sheet)
        with content.part():
            tables = (package.xml(name) for name in package.related(part, "table") if sheet.hidden_rows)
            if sheet.filtered or any(table.find(".//{*}filterColumn/*") is not None for table in tables):
                sheet_looks.show_filter(grid, sheet.hidden_rows)
            for row, column, text in sheet_drawings.controls(package, part, content):
                grid.put(row, column, f"{grid.rows.get(row, {}).get(column, '')} {text}")
        if self._styles.lost:
            content.damage = PART_LOST
        grid.spans = {(top, left): span for (top, left), span in grid.spans.items() if left in grid.rows.get(top, ())}
        content.items += [*grid.sheet(first=1), *sheet.unknown, *sheet_drawings.items(package, part, content)]
        self._comments(part, content)
        if self._strings and self._strays.unknown:
            content.items.append(content.unread(Noted.PART))
        content.add_margins(sheet.margins)
        return named(
            content, entry.get("name", ""), alone=self.total == 1, hidden=entry.get("state", "visible") != "visible"
        )

    def _gather(self, part: str, sheet: _Gathered) -> None:
        row, content, grid = 0, sheet.content, sheet.grid
        for element in self._package.stream(part, *_SHEET_ELEMENTS, rest=sheet.account_for):
            if (name := local(element)) == "row":
                row = whole_number(element.get("r"), row + 1)
                self._row(element, row, sheet)
                if element.get("hidden") in _ON and element.find("*/*") is not None:
                    content.seen[Noted.FOLDED] += 1
                    sheet.hidden_rows.append(row)
                continue
            sheet.account_for(element)
            match name:
                case "col":
                    content.seen[Noted.FOLDED] += element.get("hidden") in _ON
                case "conditionalFormatting" | "tablePart" | "picture":
                    sheet.on_white = False
                    sheet.reddened |= any(map(marks_negatives, element.iterfind("{*}cfRule")))
                case "mergeCell" if len(corners := _REFERENCE.findall(element.get("ref", ""))) == 2:
                    (top, left), (bottom, right) = ((int(digits), _column(name)) for name, digits in corners)
                    grid.spans[top, left] = (bottom - top + 1, right - left + 1)
                    if len(grid.spans) > limits.MAX_UNIT_CELLS:
                        grid.hold(len(grid.spans))
                case "drawing" if self._package.target(part, element) not in self._package:
                    content.damage = PART_LOST
                case "headerFooter":
                    sheet.margins += [text for child in element for text in margin_texts(child.text or "")]
                case "filterColumn":
                    sheet.filtered |= len(element) > 0

    def _apply_styles(self, sheet: _Gathered) -> None:
        grid, styles = sheet.grid, self._styles
        looks = {place: styles.look(style, on_white=sheet.on_white) for place, (style, _) in sheet.uses.items()}
        for (row, column), (style, rich) in sheet.uses.items():
            if text := grid.rows.get(row, {}).get(column):
                look, font = looks[row, column], styles.fonts.get(style, "")
                grid.rows.opened(row)[column] = rich.in_font(look, font) if rich else marks.marked(text, look)
        codes = number_formats.reddened(styles.codes) if sheet.reddened else styles.codes
        for batch in sheet.numbers.batches():
            number_formats.fill(grid, batch, codes, from_1904=self._from_1904, looks=looks)
        sheet.numbers = number_formats.NumberCells()
        plain = ((place, style) for place, (style, rich) in sheet.uses.items() if style in styles.fonts and not rich)
        sheet_looks.spell_symbols(grid, {place: styles.fonts[style] for place, style in plain})
        sheet_looks.show_indents(grid, sheet.indents)

    def _row(self, cells: Element, row: int, sheet: _Gathered) -> None:
        column, styles, grid, content = 0, self._styles, sheet.grid, sheet.content
        for cell in cells:
            name = cell.get("r")
            if not name and local(cell) != "c":
                sheet.account_for(cell)
                continue
            column = _column(name.rstrip(_DIGITS)) if name else column + 1
            if not (size := len(cell)):
                continue
            style, text, kind, formula = cell.get("s", "0"), "", cell.get("t", "n"), None
            if size == 1 and local(first := cell[0]) == "v" and not len(first):
                value = first.text
            else:
                value, formula = cell.findtext("{*}v"), cell.findtext("{*}f")
                for each in cell:
                    for other in () if (own := local(each)) == "is" else each if own in ("v", "f") else [each]:
                        sheet.account_for(other)
            if formula is not None and (value == "0" if self._uncalculated and value else not value and kind != "str"):
                grid.put(row, column, f"={formula}")
                content.seen[Noted.FORMULA] += 1
            elif kind == "inlineStr":
                grid.put(row, column, text := next(map(string, cell.iterfind("{*}is")), "") or value or "")
            elif not value:
                continue
            elif kind == "s":
                if (index := whole_number(value.strip(), len(self._strings))) < len(self._strings):
                    grid.put(row, column, text := self._strings[index])
                else:
                    content.damage = "the text of some of its cells is missing from the file"
            elif kind == "n":
                sheet.numbers.latest[row, column] = (styles.formats.get(style, 0), value)
            elif kind == "e" and cell.get("vm") and (formula is None or "IMAGE(" in formula):
                grid.put(row, column, content.mark(Noted.DRAWING))
            else:
                grid.put(
                    row, column, {"0": "FALSE", "1": "TRUE"}.get(value, value) if kind == "b" else unescaped(value)
                )
            if isinstance(text, RichText):
                content.seen[Noted.PART] += text.count(MARKS[Noted.PART])
            if style in styles.telling:
                sheet.uses[row, column] = style, text if isinstance(text, RichText) else None
            if style in styles.indents and kind != "n" and len(sheet.indents) < limits.MAX_UNIT_CELLS:
                sheet.indents[row, column] = styles.indents[style]
        grid.make_room(sheet.numbers.end_row())
        if len(sheet.uses) > limits.MAX_UNIT_CELLS:
            grid.hold(len(sheet.uses))

    def _comments(self, part: str, content: Content) -> None:
        """Adds a sheet's comments, each once: a threaded one also has a plain stand-in, for older programs."""
        threaded: set[str | None] = set()
        with content.part():
            for name in self._package.related(part, "threadedComment"):
                for entry in self._package.xml(name).iterfind("{*}threadedComment"):
                    threaded.add(entry.get("ref"))
                    content.items += comment([entry.findtext("{*}text", "")], entry.get("ref"))
            for name in self._package.related(part, "comments"):
                for entry in self._package.xml(name).iter("{*}comment"):
                    if entry.get("ref") not in threaded:
                        content.items += comment(map(string, entry.iterfind("{*}text")), entry.get("ref"))

    @cached_property
    def _strings(self) -> list[str]:
        """The shared strings. Empty if their table is damaged, so that each sheet that needs it says so."""
        names = self._package.related(self._main, "sharedStrings")
        if sum(map(self._package.size, names)) > limits.MAX_PART_BYTES:
            raise stops.too_many_bytes("has a part that unpacks to", limits.MAX_PART_BYTES)
        try:
            entries = (
                entry for name in names for entry in self._package.stream(name, "si", rest=self._strays.account_for)
            )
            return [*map(self._string, entries)]
        except stops.Unreadable:
            return []

    def _string(self, entry: Element) -> str:
        if (parent := entry.getparent()) is not None and parent.getparent() is not None:
            self._strays.unknown.append(self._strays.content.unread(Noted.PART))
        return string(entry)

    @cached_property
    def _styles(self) -> CellStyles:
        """Empty if they are damaged, so that the cells are still read."""
        try:
            return CellStyles(map(self._package.xml, self._package.related(self._main, "styles")))
        except stops.Unreadable:
            return CellStyles((), lost=True)


def named(content: Content, name: str, *, alone: bool, hidden: bool) -> Content:
    """Head a sheet with its name, unless it is empty or the workbook's only one."""
    content.seen[Noted.HIDDEN] += hidden
    content.sheet = name or None
    if name and not alone and any(not isinstance(item, Block) or item.kind != "margin" for item in content.items):
        content.items.insert(0, plain("heading", name, level=2))
    return content


def margin_texts(code: str) -> list[str]:
    """The left, centre and right texts of a header or footer, without its fields and fonts."""
    sections = re.split("&[LCR]", _MARGIN_CODE.sub("", code.replace("&&", "\0")))
    return [section.replace("\0", "&") for section in sections]


@lru_cache(maxsize=1 << 14)
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:3].upper())))
