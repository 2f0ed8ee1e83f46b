"""Whatever a file holds that we do not know is read, or keeps it from being complete."""

import io
import random
import zipfile

import docx
import pptx
import pytest
import xlsxwriter
from legacy_files import rtf
from lxml import etree
from office_files import edited, members, saved
from open_files import book, cell, package, sheet
from support.containers import mail

from unabridged.contract.receipt.stop import Stopped

WORDS = "quayside marrow"


def a_document():
    document = docx.Document()
    document.add_heading("Tides", 1)
    document.add_paragraph("High water ", "List Number").add_run("twice").bold = True
    for each in document.add_table(2, 2)._cells:
        each.text = "Rope"
    document.sections[0].header.paragraphs[0].text = "Harbour office"
    return saved(document)


def a_deck():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Tides", "High water"
    slide.shapes.add_table(1, 2, 0, 0, 900000, 300000).table.cell(0, 0).text = "Rope"
    return saved(deck)


def a_workbook():
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as workbook:
        own = workbook.add_worksheet()
        own.write_row(0, 0, ["Rope", 2])
        own.write_formula(1, 1, "=B1*2", value=4)
        own.insert_textbox(4, 1, "Boxed")
    return buffer.getvalue()


ROW = f"<table:table-row>{cell('Rope')}{cell('2')}</table:table-row>"
SLIDE = "<draw:page><draw:frame><draw:text-box><text:p>Tides</text:p></draw:text-box></draw:frame></draw:page>"
PACKAGES = {
    "docx": (a_document, ["word/document.xml", "word/header1.xml"]),
    "pptx": (a_deck, ["ppt/slides/slide1.xml"]),
    "xlsx": (a_workbook, ["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/drawings/drawing1.xml"]),
    "odt": (
        lambda: package("text", f"<text:p>High <text:span>water</text:span></text:p>{sheet('a', ROW)}"),
        ["content.xml"],
    ),
    "ods": (lambda: package("spreadsheet", sheet("a", ROW * 2)), ["content.xml"]),
    "odp": (lambda: package("presentation", SLIDE), ["content.xml"]),
    "epub": (book, ["book/b.xhtml"]),
}
PAGE = b"<html><body><ul><li>High <b>water</b></li></ul><table><tr><td>a</td><td>b</td></tr></table></body></html>"


def planted(markup, chance):
    """Anywhere in the body, with its words bare or in the elements in which the format has its own."""
    root = etree.fromstring(markup)
    body = next(root.iter("{*}body"), root)
    parent = chance.choice([each for each in body.iter() if not str(each.tag).endswith(("}t", "}v", "}f", "extLst"))])
    space = chance.choice([etree.QName(parent).namespace, "urn:example:later"])
    parent.insert(chance.randrange(len(parent) + 1), holder := etree.Element(etree.QName(space, "novelty")))
    model = next((each for each in body.iter() if (each.text or "").strip()), None)
    for name in [model.getparent().tag, model.tag] * chance.randrange(2):
        holder = etree.SubElement(holder, name)
    holder.text = WORDS
    return etree.tostring(root)


def is_accounted_for(files, data, suffix=""):
    try:
        records = files.records(data, suffix)
    except Stopped:
        return True
    return any(
        record.state not in ("accepted", "blank") or WORDS in block.text
        for record in records
        for block in record.blocks
    )


@pytest.mark.parametrize("kind", PACKAGES)
def test_in_a_package(files, kind):
    make, parts = PACKAGES[kind]
    data = make()
    assert not is_accounted_for(files, data)
    for seed in range(40):
        name = (chance := random.Random(seed)).choice(parts)
        changed = planted(zipfile.ZipFile(io.BytesIO(data)).read(name), chance)
        found = is_accounted_for(files, edited(data, {name: changed}))
        assert found, (
            seed,
            changed[max(changed.find(b"novelty") - 200, 0) :][:500],
        )


@pytest.mark.parametrize("seed", range(10))
def test_in_a_page_a_mail_and_any_xml(files, seed):
    page = planted(PAGE, random.Random(seed))
    assert is_accounted_for(files, page, ".html")
    assert is_accounted_for(files, mail(html=page.decode()).as_bytes(), ".eml")
    assert is_accounted_for(
        files, page.replace(b"html>", b"order>").replace(b"table>", b"x>").replace(b"body>", b"y>"), ".xml"
    )


def test_in_rich_text_and_among_a_mails_parts(files):
    assert is_accounted_for(files, rtf(rb"Tides {\novelty some quayside marrow here}\par"))
    message = mail()
    message.add_related(WORDS.encode(), "application", "x-novelty", disposition="inline")
    assert [*members(files, message.as_bytes()).values()] == [WORDS.encode()]
