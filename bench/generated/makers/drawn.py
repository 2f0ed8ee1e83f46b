"""Draw each string at its place with PyMuPDF, as report writers do: across the rows, or one column after another."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import pymupdf

from ..model import SMALL_SCALE, Beside, Cell, Columns, Document, Grid, Text, font, height, row_height


def _rgb(colour: str) -> tuple[float, ...]:
    return tuple(byte / 255 for byte in bytes.fromhex(colour[1:]))


@dataclass(frozen=True)
class _String:
    order: tuple[float, ...]
    x: float
    y: float
    text: str
    font: str
    size: float
    colour: str


@dataclass
class _Page:
    strings: list[_String] = field(default_factory=list)
    fills: list[tuple[pymupdf.Rect, str]] = field(default_factory=list)
    lines: list[tuple[list[tuple[float, float]], str]] = field(default_factory=list)


class _Layout:
    """Places a document's blocks on pages."""

    def __init__(self, document: Document, by_column: bool) -> None:
        self.look, self.by_column = document.look, by_column
        self.pages, self.y, self.block = [_Page()], self.look.margin_y, 0
        self.bottom = self.look.margin_y + self.look.height
        for block in document.blocks:
            self.block += 1
            if isinstance(block, Columns):
                self.columns(block)
            elif isinstance(block, Grid):
                self.grid(block, self.look.margin_x + block.indent)
            elif isinstance(block, Beside):
                self.beside(block)
            else:
                self.text(block)
            self.y += self.look.gap
        for number, page in enumerate(self.pages, 1):
            footer = document.footer and f"{document.footer} {number}"
            for text, y in ((document.header, self.look.margin_y - 20), (footer, self.bottom + 24)):
                page.strings.append(_String((0,), self.look.margin_x, y, text, self.look.face.regular, 7.5, "#444444"))

    def need(self, room: float) -> bool:
        """Starts a new page unless this one has the room, and says whether it did."""
        if full := self.y + room > self.bottom:
            self.pages.append(_Page())
            self.y = self.look.margin_y
        return full

    def put(self, line: Text, x: float, y: float, width: float, column: float | None, colour: str = "#000000") -> None:
        """One line whose top is at `y`. With no `column`, it is drawn in the order of the calls."""
        look = self.look
        x += {"left": 0, "center": 0.5, "right": 1}[line.align] * (
            width - look.measure(line.text, line.bold) * line.scale
        )
        y += (look.leading / 2 + look.size * 0.3) * max(line.scale, 1)
        place = () if column is None else (column, y) if self.by_column else (y, x)
        name = look.face.bold if line.bold else look.face.regular
        self.pages[-1].strings.append(
            _String((self.block, *place), x, y, line.text, name, look.size * line.scale, colour)
        )

    def text(self, block: Text) -> None:
        for line in self.look.wrap(block.text, self.look.width / block.scale, block.bold):
            self.need(self.look.leading * block.scale)
            self.put(
                Text(line, block.scale, block.bold, block.align), self.look.margin_x, self.y, self.look.width, None
            )
            self.y += self.look.leading * block.scale

    def beside(self, block: Beside) -> None:
        room = height(self.look, block) - self.look.gap
        self.need(room)
        top = self.y
        for grid, x in ((block.left, 0), (block.right, block.split)):
            self.y = top
            self.grid(grid, self.look.margin_x + x)
        self.y = top + room

    def grid(self, grid: Grid, left: float) -> None:
        for index, row in enumerate(grid.rows):
            if self.need(row_height(self.look, row)) and index and grid.repeats_head:
                self.row(grid, grid.rows[0], left)
            self.row(grid, row, left)

    def row(self, grid: Grid, row: list[Cell], x: float) -> None:
        tall, column = row_height(self.look, row), 0
        for cell in row:
            width = sum(grid.widths[column : column + cell.span])
            self.cell(cell, pymupdf.Rect(x, self.y, x + width, self.y + tall))
            x, column = x + width, column + cell.span
        self.y += tall

    def cell(self, cell: Cell, box: pymupdf.Rect) -> None:
        look, page, lines = self.look, self.pages[-1], cell.text.splitlines()
        if cell.fill:
            page.fills.append((box, cell.fill))
        sides = {"t": (box.tl, box.tr), "b": (box.bl, box.br), "l": (box.tl, box.bl), "r": (box.tr, box.br)}
        page.lines += [
            ([(end.x, end.y) for end in ends], look.ink) for side, ends in sides.items() if side in cell.borders
        ]
        spare = box.height - 2 * look.pad_y - len(lines) * look.leading
        top = box.y0 + look.pad_y + spare * {"top": 0, "middle": 0.5, "bottom": 1}[cell.valign]
        for index, text in enumerate(lines):
            line = Text(text, SMALL_SCALE if cell.small else 1, cell.bold, cell.align)
            self.put(
                line, box.x0 + look.pad_x, top + index * look.leading, box.width - 2 * look.pad_x, box.x0, cell.colour
            )
        if cell.tick is not None:
            strokes = [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]]
            if cell.tick:
                cross = [[(0.15, 0.15), (0.85, 0.85)], [(0.85, 0.15), (0.15, 0.85)]]
                strokes += cross if look.ticks == "cross" else [[(0.2, 0.5), (0.4, 0.8), (0.85, 0.2)]]
            side = look.size * 0.9
            x, y = box.x0 + look.pad_x, (box.y0 + box.y1 - side) / 2
            page.lines += [([(x + u * side, y + v * side) for u, v in stroke], "#000000") for stroke in strokes]

    def columns(self, block: Columns) -> None:
        look, width = self.look, (self.look.width - block.gutter) / 2
        lines: list[tuple[Text, float, bool]] = []
        for paragraph in block.paragraphs:
            indent = "mm" if block.indented and not paragraph.bold else ""
            wrapped = look.wrap(indent + paragraph.text, width, paragraph.bold)
            lines += [(Text(""), 0, False)] * bool(lines and not indent and not lines[-1][0].bold)
            for index, text in enumerate(wrapped):
                lead = "" if index else indent
                stretched = block.justified and index < len(wrapped) - 1
                lines.append((Text(text[len(lead) :], bold=paragraph.bold), look.measure(lead), stretched))
        while lines:
            self.need(look.leading)
            count = min(int((self.bottom - self.y) / look.leading), (len(lines) + 1) // 2)
            for index, (line, indent, stretched) in enumerate(lines[: 2 * count]):
                x = look.margin_x + index // count * (width + block.gutter) + indent
                self.prose(line, x, self.y + index % count * look.leading, width - indent if stretched else 0)
            if block.ruled:
                middle = look.paper[0] / 2
                self.pages[-1].lines.append(([(middle, self.y), (middle, self.y + count * look.leading)], look.ink))
            lines, self.y = lines[2 * count :], self.y + count * look.leading

    def prose(self, line: Text, x: float, y: float, stretch_to: float) -> None:
        words = line.text.split() if stretch_to else [line.text]
        space = (stretch_to - self.look.measure("".join(words))) / max(len(words) - 1, 1)
        for word in words:
            self.put(Text(word, bold=line.bold), x, y, 0, None)
            x += self.look.measure(word) + space


def _watermark(page: pymupdf.Page, document: Document) -> None:
    middle, writer = (page.rect.tl + page.rect.br) / 2, pymupdf.TextWriter(page.rect)
    start = middle + pymupdf.Point(-font("hebo").text_length(document.watermark, 72) / 2, 24)
    writer.append(start, document.watermark, font("hebo"), 72)
    writer.write_text(page, color=_rgb("#dddddd"), morph=(middle, pymupdf.Matrix(document.watermark_degrees)))


def _paint(page: pymupdf.Page, placed: _Page, document: Document) -> None:
    shape = page.new_shape()
    for box, colour in placed.fills:
        shape.draw_rect(box)
        shape.finish(color=None, fill=_rgb(colour), width=0)
    for points, colour in placed.lines:
        shape.draw_polyline(points)
        shape.finish(color=_rgb(colour), width=0.6, closePath=False)
    shape.commit()
    if document.watermark:
        _watermark(page, document)
    strings = sorted((string for string in placed.strings if string.text), key=lambda string: string.order)
    for colour, run in groupby(strings, lambda string: string.colour):
        writer = pymupdf.TextWriter(page.rect)
        for string in run:
            writer.append((string.x, string.y), string.text, font(string.font), string.size)  # type: ignore
        writer.write_text(page, color=_rgb(colour))


def write(jobs: list[tuple[Document, Path]], by_column: bool) -> None:
    for document, path in jobs:
        with pymupdf.open() as pdf:
            for placed in _Layout(document, by_column).pages:
                _paint(pdf.new_page(-1, *document.look.paper), placed, document)
            pdf.save(path, garbage=3, deflate=True, no_new_id=True)
