"""Draws PDF pages for the layout tests, in the fonts that come with PyMuPDF."""

from functools import partial

import pymupdf

from unabridged.contract.page.records import PageRecord, PageState
from unabridged.convert.formats.pdf.paint_log import PaintLog
from unabridged.convert.formats.pdf.shown_text import read_as_shown
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.arrange import arrange
from unabridged.convert.layout.layouts import ModelLayout, ProjectionLayout, RuleLayout, TabStopLayout
from unabridged.convert.layout.tables.table_continuation import with_phrases
from unabridged.convert.proving.page import proved
from unabridged.render.output.markdown import joined
from unabridged.render.structure.pages import render_pages

PROSE = (
    "The harbour office keeps a ledger of every vessel that passes the outer light, and the clerk on duty copies "
    "each entry into a second book before the evening tide, so that no record depends on a single volume."
)


class Pdf:
    def __init__(self):
        self.document = pymupdf.open()
        self.new_page()

    def new_page(self, width=612, height=792):
        self.page = self.document.new_page(width=width, height=height)
        return self

    def text(self, x, y, text, size=10, font="helv", **more):
        self.page.insert_text((x, y), text, fontsize=size, fontname=font, **more)
        return x + pymupdf.get_text_length(text, font, size)

    def lines(self, x, y, lines, size=10, font="helv", pitch=1.2):
        for line in lines:
            if line:
                self.text(x, y, line, size, font)
            y += pitch * size
        return y

    def paragraph(self, x, y, text=PROSE, width=460, size=10, pitch=1.2):
        return self.lines(x, y, wrapped(text, width, size), size, pitch=pitch) + 0.8 * size

    def rule(self, x0, y0, x1, y1):
        self.page.draw_line((x0, y0), (x1, y1), width=0.6)

    def table(self, xs, y, rows, *, height=18, across=(), down=False):
        """`xs` are the columns' edges, and `across` the numbers of the row edges that are ruled."""
        for number, row in enumerate(rows):
            for x, cell in zip(xs, row, strict=False):
                self.lines(x + 4, y + number * height + 12, cell.split("\n"), 9)
        for number in across:
            self.rule(xs[0], y + number * height, xs[-1], y + number * height)
        for x in xs if down else ():
            self.rule(x, y, x, y + len(rows) * height)
        return y + len(rows) * height

    def reopened(self):
        return pymupdf.open(stream=self.document.tobytes())

    def pages(self, *, fast=False):
        document = self.reopened()
        records = []
        for page in document:
            page_text, _ = read_as_shown(page, PaintLog(page), ())
            outline = [(level, title) for level, title, number in document.get_toc() if number == page.number + 1]
            records.append(record_of(page_text, page.number + 1, outline, fast=fast))
        return list(render_pages(lambda: records))

    def markdown(self):
        return markdown_of(self.pages())

    def tables(self, *, proof=True):
        """Each table as rows of cell texts."""
        text = read_text_layer(self.reopened()[0])
        return [rows_of(block) for block in (laid_out(text) if proof else arrange(text)) if block.kind == "table"]


def laid_out(text, first=None, *, fast=False):
    """As the default profile does it. `first` takes the place of what the rules propose for the whole page."""
    proposers = [partial(each().arrange, None) for each in (RuleLayout, TabStopLayout, ProjectionLayout)]
    blocks = proposers[0](text) if first is None else first
    return blocks if text.scanned else proved(text, blocks, proposers, None if fast else ModelLayout().opinion)[0]


def record_of(page_text, number=1, outline=(), *, fast=False):
    page_text.outline = outline
    blocks = with_phrases(laid_out(page_text, fast=fast), page_text)
    return PageRecord(
        number=number, state=PageState.ACCEPTED, width=page_text.width, height=page_text.height, blocks=blocks
    )


def markdown_of(pages):
    return "".join(joined(part for page in pages for part in page.parts)).removesuffix("\n")


def rows_of(table):
    rows = [[""] * (max(c.column for c in table.cells) + 1) for _ in range(max(c.row for c in table.cells) + 1)]
    for cell in table.cells:
        rows[cell.row][cell.column] = cell.text
    return rows


def wrapped(text, width, size=10):
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".strip()
        if pymupdf.get_text_length(longer, "helv", size) <= width:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines
