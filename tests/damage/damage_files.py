"""A file of every format, long enough to lose a part. No word comes twice, so any loss shows."""

import io
import random
import re
import zipfile
from collections import Counter

import docx
import evidence_pages as drawn
import legacy_files
import open_files
import openpyxl
import pptx
import pymupdf
import xlwt
from office_files import Files, saved
from picture_files import animated, heic

from unabridged.contract.receipt.stop import Stopped

_CHANCE = random.Random(7)
ROWS = [["".join(_CHANCE.choices("bdklmnprst", k=3)) + f"a{row}o{n}" for n in range(5)] for row in range(120)]
LINES = [" ".join(row) for row in ROWS]
THIRDS = [LINES[:40], LINES[40:80], LINES[80:]]


def zeroed(data, start, length):
    return data[:start] + bytes(len(data[start : start + length])) + data[start + length :]


def words_if_complete(folder, data, suffix):
    """The words, or None if the file is stopped or any of its pages is not accepted."""
    try:
        records = Files(folder).records(data, suffix)
    except Stopped:
        return None
    if any(record.state in ("damaged", "doubtful") for record in records):
        return None
    return Counter(re.findall(r"\w+", " ".join(block.text for record in records for block in record.blocks)))


def book():
    pdf = pymupdf.open()
    for lines in THIRDS:
        pdf.new_page().insert_text((50, 60), "\n".join(lines))
    return pdf


def fill(pdf):
    for number in range(12):
        field = pymupdf.Widget()
        field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, f"field{number}"
        field.field_value, field.rect = f"answer{number}", pymupdf.Rect(400, 50 + 40 * number, 550, 70 + 40 * number)
        pdf[0].add_widget(field)
    return pdf


def remark(pdf):
    for page in pdf:
        page.insert_text((50, 760), f"Amended{page.number} by the office")
    return pdf


def revised(folder, change):
    """The book with a change appended to it, as a reader saves one."""
    book().save(path := folder / "revised.pdf", deflate=True)
    with pymupdf.open(path) as pdf:
        change(pdf).saveIncr()
    return path.read_bytes()


def nested():
    pdf, inner = pymupdf.open(), book()
    pdf.new_page().show_pdf_page(pymupdf.paper_rect("a4"), inner)
    return pdf.tobytes()


def word():
    document = docx.Document()
    for line in LINES:
        document.add_paragraph(line)
    return saved(document)


def workbook():
    sheets = openpyxl.Workbook()
    for row in ROWS:
        sheets.active.append(row)
    return saved(sheets)


def legacy_workbook():
    sheets = xlwt.Workbook()
    words, numbers = sheets.add_sheet("Words"), sheets.add_sheet("Numbers")
    for row, values in enumerate(ROWS):
        for column, value in enumerate(values):
            words.write(row, column, value)
    for cell in range(750):
        numbers.write(*divmod(cell, 250), 1000 + cell)
    return saved(sheets)


def slides():
    deck = pptx.Presentation()
    for lines in THIRDS:
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "\n".join(lines)
    return saved(deck)


def marked_up(tag, lines=LINES):
    return "".join(f"<{tag}>{line}</{tag}>" for line in lines)


def open_sheet():
    rows = marked_up("table:table-row", ["".join(map(open_files.cell, row)) for row in ROWS])
    return open_files.package("spreadsheet", open_files.sheet("Words", rows))


def open_slides():
    boxes = [marked_up("draw:text-box", [marked_up("text:p", lines)]) for lines in THIRDS]
    return open_files.package("presentation", marked_up("draw:page", [marked_up("draw:frame", [b]) for b in boxes]))


def epub():
    with zipfile.ZipFile(io.BytesIO(open_files.book())) as short, zipfile.ZipFile(data := io.BytesIO(), "w") as long:
        for name in short.namelist():
            long.writestr(name, short.read(name).replace(b"</body>", marked_up("p").encode() + b"</body>"))
    return data.getvalue()


def scan():
    return drawn.scan([*drawn.PROSE, *drawn.OTHER])


def bilevel(compression):
    frame = scan().point(lambda tone: 255 * (tone > 150), "1")
    return drawn.encoded(frame, "TIFF", compression=compression, save_all=True, append_images=[frame.rotate(180)])


def scanned_pdf(picture):
    page = drawn.new_page()
    page.insert_image(page.rect, stream=picture)
    return page.parent.tobytes(deflate=True)


WITH_TEXT = {
    "plain.pdf": lambda _: book().tobytes(expand=255),
    "compressed.pdf": lambda _: book().tobytes(deflate=True),
    "locked.pdf": lambda _: book().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner"),
    "nested.pdf": lambda _: nested(),
    "form.pdf": lambda _: fill(book()).tobytes(),
    "packed-form.pdf": lambda _: fill(book()).tobytes(deflate=True, use_objstms=True),
    "filled-later.pdf": lambda folder: revised(folder, fill),
    "amended.pdf": lambda folder: revised(folder, remark),
    "words.docx": lambda _: word(),
    "words.xlsx": lambda _: workbook(),
    "words.pptx": lambda _: slides(),
    "words.doc": lambda _: legacy_files.doc("\r".join(LINES) + "\r"),
    "words.xls": lambda _: legacy_workbook(),
    "words.ppt": lambda _: legacy_files.ppt(*([legacy_files.shape("\r".join(lines))] for lines in THIRDS)),
    "words.odt": lambda _: open_files.package("text", marked_up("text:p")),
    "words.ods": lambda _: open_sheet(),
    "words.odp": lambda _: open_slides(),
    "words.rtf": lambda _: legacy_files.rtf("\\par ".join(LINES).encode()),
    "words.epub": lambda _: epub(),
    "words.html": lambda _: f"<html><head></head><body><div>{marked_up('p')}</div></body></html>".encode(),
    "words.csv": lambda _: "".join(",".join(row) + "\n" for row in ROWS).encode(),
}
PICTURED = {
    "scan.png": lambda: drawn.encoded(scan()),
    "scan.jpg": lambda: drawn.encoded(scan(), "JPEG"),
    "optimized.jpg": lambda: drawn.encoded(scan(), "JPEG", optimize=True),
    "progressive.jpg": lambda: drawn.encoded(scan(), "JPEG", progressive=True),
    **{f"{name}.tif": lambda name=name: bilevel(name) for name in ("group4", "group3", "tiff_lzw", "packbits")},
    **{
        f"{name}.tif": lambda name=name: drawn.encoded(scan(), "TIFF", compression=name)
        for name in ("tiff_adobe_deflate", "jpeg")
    },
    **{f"scan.{kind.lower()}": lambda kind=kind: drawn.encoded(scan(), kind) for kind in ("GIF", "BMP", "WEBP")},
    "lossless.webp": lambda: drawn.encoded(scan(), "WEBP", lossless=True),
    "scan.avif": lambda: drawn.encoded(scan(), "AVIF", speed=10),
    "scan.heic": lambda: heic(scan(), scan().rotate(180)),
    **{
        f"animated.{kind.lower()}": lambda kind=kind: animated(kind, [scan().reduce(2), scan().reduce(2).rotate(180)])
        for kind in ("GIF", "PNG", "WEBP", "AVIF")
    },
    "jpeg.pdf": lambda: scanned_pdf(drawn.encoded(scan(), "JPEG")),
    "optimized-jpeg.pdf": lambda: scanned_pdf(drawn.encoded(scan(), "JPEG", optimize=True)),
    "flate.pdf": lambda: scanned_pdf(drawn.encoded(scan())),
}
