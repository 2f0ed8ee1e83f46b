"""One small document for every format, route, fallback and state."""

import io

import docx
import evidence_pages as drawn
import legacy_files
import open_files
import openpyxl
import pptx
import pymupdf
import xlwt
from layout_pages import PROSE, Pdf
from office_files import saved, scan
from support import documents

ROWS = [["Port", "Ships", "Dues"], ["Leith", 12, 4310.5], ["Hull", 7, -905]]
NOTICE = "The ferry leaves at noon"


def handbook():
    pdf = Pdf()
    rows = [["Port", "Ships", "Tonnes"], ["Leith", "12", "4,310"], ["Hull", "7", "905"], ["Wick", "4", "260"]]
    for number, title in enumerate(("Tides", "Berths", "Dues"), 1):
        pdf.text(72, 45, "The Harbour Handbook", 9)
        pdf.text(300, 755, str(number), 9)
        pdf.text(72, 110, f"{number} {title}", 18, "hebo")
        x = pdf.text(72, 140, "Dues are *not* refunded [ever], says ")
        end = pdf.text(x, 140, "the office", font="heit")
        pdf.page.insert_link(
            {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(x, 130, end, 143), "uri": "https://example.org/"}
        )
        pdf.text(end, 136, "1", 6)
        pdf.text(72, 175, "In practice", 13, "hebo")
        y = max(pdf.paragraph(x, 195, PROSE, width=220) for x in (72, 320))
        y = pdf.lines(72, y + 20, ["1. Signal the office.", "2. Wait for the pilot."])
        y = pdf.lines(90, y, ["- by day at the buoy", "- by night at the light"])
        y = pdf.lines(90, y + 15, ["for ship in ledger:", "    print(ship.dues)"], font="cour")
        y = pdf.table([72, 200, 290, 380], y + 15, rows, across=[range(5), (0, 1, 4), ()][number - 1], down=number == 1)
        pdf.lines(
            72, y + 40, ["The clerk on duty copies each entry into a second vol-", "ume before the evening tide."]
        )
        pdf.text(pdf.text(72, 667, "1", 5), 670, " Except after a wreck.", 8)
        if number < 3:
            pdf.new_page()
    return pdf.document.tobytes()


def pdf_of(page):
    return page.parent.tobytes(deflate=True)


def prose():
    return drawn.write(drawn.new_page(), drawn.PROSE)


def scanned(picture=None):
    return drawn.paste(drawn.new_page(), picture or drawn.scan())


def with_a_figure():
    page = drawn.write(drawn.new_page(height=460), drawn.OTHER)
    return drawn.paste(page, drawn.scan(), (0, 110, 420, 330))


def word():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Harbour office"
    document.add_heading("Dues", 1)
    paragraph = document.add_paragraph("Berths of 40 m")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" pay double").bold = True
    for step in ("Signal.", "Wait."):
        document.add_paragraph(step, "List Number")
    for row, values in zip(document.add_table(3, 3).rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = str(value)
    document.add_picture(io.BytesIO(scan(NOTICE)))
    return saved(document)


def workbook():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["C2"].number_format = "#,##0.00"
    book.create_sheet("Empty")
    return saved(book)


def legacy_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Dues")
    for row, values in enumerate(ROWS):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    return saved(book)


def slides():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Tides", "High at six\nLow at noon"
    slide.notes_slide.notes_text_frame.text = "Mention the buoy"
    return saved(deck)


def open_sheet():
    rows = (f"<table:table-row>{''.join(map(open_files.cell, row))}</table:table-row>" for row in ROWS)
    return open_files.package("spreadsheet", open_files.sheet("Dues", "".join(rows)))


def open_slides():
    frame = f"<draw:frame><draw:text-box><text:p>{NOTICE}</text:p></draw:text-box></draw:frame>"
    return open_files.package("presentation", f"<draw:page>{frame}</draw:page>")


def web_page():
    rows = "".join("<tr>" + "".join(f"<td>{value}" for value in row) for row in ROWS)
    return f"<html><h1>Dues</h1><p>See <b>the</b> <a href='https://example.org/'>list</a><table>{rows}</table>".encode()


DOCUMENTS = {
    "handbook.pdf": (handbook, {}),
    "handbook-fast.pdf": (handbook, {"name": "fast"}),
    "prose-by-ocr.pdf": (lambda: pdf_of(prose()), {"name": "ocr"}),
    "prose-quick.pdf": (lambda: pdf_of(prose()), {"quick": True}),
    "blank.pdf": (lambda: pdf_of(drawn.new_page()), {}),
    "damaged.pdf": (lambda: documents.pdf(2, damaged=[2]), {}),
    "wrong-map.pdf": (lambda: pdf_of(drawn.remap(prose(), drawn.shifted)), {}),
    "one-wrong-letter.pdf": (lambda: pdf_of(drawn.remap(prose(), lambda sign: "5" if sign == "w" else sign)), {}),
    "outlined.pdf": (lambda: drawn.outlined(drawn.PROSE).tobytes(), {}),
    "scan.pdf": (lambda: pdf_of(scanned()), {}),
    "scan-quick.pdf": (lambda: pdf_of(scanned()), {"quick": True}),
    "stamped-scan.pdf": (lambda: pdf_of(drawn.write(scanned(), ["Filed 4 May"], top=20, font="helv")), {}),
    "figure.pdf": (lambda: pdf_of(with_a_figure()), {}),
    "embedded-ocr.pdf": (
        lambda: pdf_of(drawn.write(scanned(drawn.half_legible()), [*drawn.PROSE, *drawn.OTHER], render_mode=3)),
        {},
    ),
    "black.png": (lambda: drawn.encoded(drawn.scan().point(lambda _: 5)), {}),
    "scan.png": (lambda: drawn.encoded(drawn.scan()), {}),
    "scan.jpg": (lambda: drawn.encoded(drawn.scan(), "JPEG", quality=90), {}),
    "scan.tif": (
        lambda: drawn.encoded(drawn.scan(), "TIFF", save_all=True, append_images=[drawn.scan(drawn.OTHER)]),
        {},
    ),
    "dues.docx": (word, {}),
    "dues-quick.docx": (word, {"quick": True}),
    "dues.xlsx": (workbook, {}),
    "tides.pptx": (slides, {}),
    "log.doc": (lambda: legacy_files.doc("The log\rIt is kept daily\r", margins="Draft\r"), {}),
    "dues.xls": (legacy_workbook, {}),
    "tides.ppt": (lambda: legacy_files.ppt([legacy_files.shape("Tides", title=True), legacy_files.shape(NOTICE)]), {}),
    "log.odt": (lambda: open_files.package("text", f"<text:h>The log</text:h><text:p>{NOTICE}</text:p>"), {}),
    "dues.ods": (open_sheet, {}),
    "tides.odp": (open_slides, {}),
    "log.rtf": (lambda: legacy_files.rtf(rb"{\b The log}\par 10{\super 6} entries\par"), {}),
    "book.epub": (open_files.book, {}),
    "dues.csv": (lambda: "\n".join(",".join(map(str, row)) for row in ROWS).encode(), {}),
    "dues.html": (web_page, {}),
}
"""By name: what draws the document, and how it is read."""
