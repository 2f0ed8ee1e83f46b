"""Excel workbooks (.xlsx). Sheets are streamed, and only filled cells are kept, however far the used range runs."""

import re
from functools import cached_property, lru_cache

from ....contract import limits
from ....contract.page.blocks import Block
from ....contract.page.records import Unit
from ..office import cost, marks, number_formats, stops, witness
from ..office.content import PART_LOST, Content, Noted, comment, paragraphs, plain
from ..office.grid import Grid
from ..office.package import Element, Package, attribute, local, whole_number
from . import graphics, slide_shapes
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
)
_ON = ("1", "true")
_DIGITS = "0123456789"

_LEAST_CELL_BYTES = len("<c><v>1</v></c>")


class Workbook:
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    unit: Unit = "sheet"

    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        root = package.xml(main)
        self._sheets = root.findall("{*}sheets/{*}sheet")
        self._from_1904 = attribute(root.find("{*}workbookPr"), "date1904") in _ON
        self.total = len(self._sheets)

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
        sheet, content = self._sheets[number - 1], Content()
        part = self._package.target(self._main, sheet)
        grid, numbers, margins, row = Grid(long=True), number_formats.NumberCells(), [], 0
        uses: dict[tuple[int, int], tuple[str, RichText | None]] = {}
        on_white, reddened = True, False
        with content.part():
            for element in self._package.stream(part, *_SHEET_ELEMENTS):
                match local(element):
                    case "row":
                        row = whole_number(element.get("r"), row + 1)
                        self._row(element, row, grid, numbers, uses, content)
                        content.seen[Noted.FOLDED] += element.get("hidden") in _ON and element.find("*/*") is not None
                    case "col":
                        content.seen[Noted.FOLDED] += element.get("hidden") in _ON
                    case "conditionalFormatting" | "tablePart" | "picture":
                        on_white = False
                        reddened = reddened or any(map(marks_negatives, element.iterfind("{*}cfRule")))
                    case "mergeCell" if len(corners := _REFERENCE.findall(element.get("ref", ""))) == 2:
                        (top, left), (bottom, right) = ((int(digits), _column(name)) for name, digits in corners)
                        grid.spans[top, left] = (bottom - top + 1, right - left + 1)
                        if len(grid.spans) > limits.MAX_UNIT_CELLS:
                            grid.hold(len(grid.spans))
                    case "drawing" if self._package.target(part, element) not in self._package:
                        content.damage = PART_LOST
                    case "headerFooter":
                        margins += [text for child in element for text in margin_texts(child.text or "")]
        with content.part():
            looks = {place: self._styles.look(style, on_white=on_white) for place, (style, _) in uses.items()}
            for (row, column), (_, rich) in uses.items():
                if text := grid.rows.get(row, {}).get(column):
                    look = looks[row, column]
                    grid.rows.opened(row)[column] = rich.in_font(look) if rich else marks.marked(text, look)
            codes = number_formats.reddened(self._styles.codes) if reddened else self._styles.codes
            for batch in numbers.batches():
                number_formats.fill(grid, batch, codes, from_1904=self._from_1904, looks=looks)
        if self._styles.lost:
            content.damage = PART_LOST
        del numbers
        grid.spans = {(top, left): span for (top, left), span in grid.spans.items() if left in grid.rows.get(top, ())}
        content.items += grid.sheet(first=1)
        content.seen[Noted.OBJECT] += len(self._package.related(part, "oleObject", "package", "control"))
        self._drawings(part, content)
        self._comments(part, content)
        content.add_margins(margins)
        return named(
            content, sheet.get("name", ""), alone=self.total == 1, hidden=sheet.get("state", "visible") != "visible"
        )

    def _row(
        self,
        cells: Element,
        row: int,
        grid: Grid,
        numbers: number_formats.NumberCells,
        uses: dict[tuple[int, int], tuple[str, RichText | None]],
        content: Content,
    ) -> None:
        """`uses` takes the style of each cell that may be struck or hidden, and its text if that is rich."""
        column, styles = 0, self._styles
        for cell in cells:
            name = cell.get("r")
            column = _column(name.rstrip(_DIGITS)) if name else column + 1
            if not len(cell):
                continue
            style, text = cell.get("s", "0"), ""
            kind, value = cell.get("t", "n"), cell[0].text if local(cell[0]) == "v" else cell.findtext("{*}v")
            if kind == "inlineStr":
                grid.put(row, column, text := next(map(string, cell.iterfind("{*}is")), "") or value or "")
            elif not value:
                if kind != "str" and (formula := cell.findtext("{*}f")) is not None:
                    grid.put(row, column, f"={formula}")
                    content.seen[Noted.FORMULA] += 1
            elif kind == "s":
                if (index := whole_number(value.strip(), len(self._strings))) < len(self._strings):
                    grid.put(row, column, text := self._strings[index])
                else:
                    content.damage = "the text of some of its cells is missing from the file"
            elif kind == "n":
                numbers.latest[row, column] = (styles.formats.get(style, 0), value)
            elif kind == "e" and cell.get("vm"):
                content.seen[Noted.DRAWING] += 1
            else:
                grid.put(
                    row, column, {"0": "FALSE", "1": "TRUE"}.get(value, value) if kind == "b" else unescaped(value)
                )
            if style in styles.telling:
                uses[row, column] = style, text if isinstance(text, RichText) else None
        grid.make_room(numbers.end_row())
        if len(uses) > limits.MAX_UNIT_CELLS:
            grid.hold(len(uses))

    def _drawings(self, part: str, content: Content) -> None:
        # Some programs list a drawing for every sheet, and write only those that are used.
        for name in filter(self._package.__contains__, self._package.related(part, "drawing")):
            with content.part():
                slide_shapes.spell_out(root := graphics.load(self._package, name))
                for anchor in root:
                    content.items += paragraphs(witness.passages(anchor))
                    content.items += graphics.attachments(self._package, name, anchor, content)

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
            return [string(entry) for name in names for entry in self._package.stream(name, "si")]
        except stops.Unreadable:
            return []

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
