"""The fast profile gives up the styles inside a line, and nothing else."""

import pymupdf
import pytest
from layout_pages import PROSE, Pdf, markdown_of

from unabridged.contract.request import media
from unabridged.contract.request.profile import Reading
from unabridged.convert.engine import Engine
from unabridged.render.structure.pages import render_pages

ROWS = [["Port", "Ships", "Tonnes"], ["Leith", "12", "4,310"], ["Hull", "7", "905"], ["Wick", "4", "260"]]
STYLED = "The pilot **must** board."


def both(tmp_path, draw):
    """The page under each profile. Its one bold word shows which way it was read."""
    pdf = Pdf()
    pdf.text(pdf.text(pdf.text(72, 140, "The pilot "), 140, "must", font="hebo"), 140, " board.")
    pdf.paragraph(72, 180)
    draw(pdf)
    pdf.document.save(tmp_path / "source")
    texts = []
    for name in ("standard", "fast"):
        document = Engine().open(tmp_path / "source", media.PDF, Reading(name=name))
        record = document.read(1)
        document.close()
        assert record.state == "accepted"
        texts.append(markdown_of(render_pages(lambda record=record: [record])))
    assert STYLED in texts[0]
    return texts


def raw(pdf, operators):
    stream = pdf.page.get_contents()[-1]
    pdf.document.update_stream(stream, pdf.document.xref_stream(stream) + f"\nq {operators} Q".encode())


def link(pdf):
    end = pdf.text(start := pdf.text(72, 300, "See "), 300, "the tide table")
    pdf.page.insert_link(
        {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(start, 290, end, 304), "uri": "https://a.test/"}
    )


def footnote(pdf):
    pdf.text(pdf.text(72, 300, "Dues are paid at the quay."), 296, "1", 6)
    pdf.text(pdf.text(72, 597, "1", 5), 600, " Except after a wreck.", 8)


def ligatures(pdf):
    writer = pymupdf.TextWriter(pdf.page.rect)
    writer.append((72, 300), "The \ufb01rst \ufb02ag is green.", font=pymupdf.Font("tiro"), fontsize=10)
    writer.write_text(pdf.page)


PLAIN = {
    "## Tides": lambda pdf: [pdf.text(72, 100, "Handbook", 24), pdf.text(72, 300, "Tides", 16, "hebo")],
    "1. Signal.\n2. Wait.": lambda pdf: pdf.lines(72, 300, ["1. Signal.", "2. Wait."]),
    "for ship in port:\n    pay()": lambda pdf: pdf.lines(72, 300, ["for ship in port:", "    pay()"], font="cour"),
    "| Leith | 12 | 4,310 |": lambda pdf: pdf.table([72, 200, 290, 380], 300, ROWS, across=(0, 1, 4)),
    "| Hull | 7 | 905 |": lambda pdf: pdf.table([72, 200, 290, 380], 300, ROWS),
    "10<sup>3</sup> tonnes": lambda pdf: pdf.text(pdf.text(pdf.text(72, 300, "10"), 296, "3", 6), 300, " tonnes"),
    "[the tide table](https://a.test/)": link,
    "[^1]: Except after a wreck.": footnote,
    "The first flag is green.": ligatures,
    "High water today": lambda pdf: raw(pdf, "BT /helv 10 Tf 72 400 Td [(High) -300 (wa) 20 (ter) -250 (today)] TJ ET"),
    f"{PROSE}\n\n{PROSE}": lambda pdf: [pdf.paragraph(x, 300, width=220) for x in (72, 320)],
    "\nNo mooring": lambda pdf: [pdf.text(x, 300, "No mooring") for x in (72, 72.3)],
}


@pytest.mark.parametrize("expected", PLAIN)
def test_a_plain_page_loses_only_the_styles_inside_its_lines(tmp_path, expected):
    standard, fast = both(tmp_path, PLAIN[expected])
    assert expected in fast
    assert fast == standard.replace(STYLED, "The pilot must board.")


def form(pdf):
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "ship", "Morning Star"
    field.rect = pymupdf.Rect(72, 290, 300, 305)
    pdf.page.add_widget(field)


SHOW = "BT /helv 10 Tf 72 400 Td (Berth nine) Tj ET"
NOT_PLAIN = {
    "a grid": lambda pdf: pdf.table([72, 200, 290, 380], 300, ROWS, across=range(5), down=True),
    "sideways text": lambda pdf: pdf.text(500, 600, "Berth nine", rotate=90),
    "invisible text": lambda pdf: pdf.text(72, 300, "Berth nine", render_mode=3),
    "text filled and stroked": lambda pdf: pdf.text(72, 300, "Berth nine", render_mode=2),
    "text off the page": lambda pdf: pdf.text(700, 300, "Berth nine"),
    "text clipped away": lambda pdf: raw(pdf, f"0 0 9 9 re W n {SHOW}"),
    "replacement text": lambda pdf: raw(pdf, f"/Span <</ActualText (Berth 9)>> BDC {SHOW} EMC"),
    "glyphs on one another": lambda pdf: raw(pdf, "BT /helv 10 Tf 72 400 Td [(B) 660 (Berth)] TJ ET"),
    "another script": lambda pdf: pdf.text(72, 300, "港口", font="china-s"),
    "a form": form,
    "a strike": lambda pdf: pdf.rule(72, 297, pdf.text(72, 300, "Closed on Sundays"), 297),
    "narrowed type": lambda pdf: raw(pdf, "BT /helv 1 Tf 7 0 0 12 72 400 Tm [(Pay) -250 (12) -250 (50)] TJ ET"),
    "a point printed twice": lambda pdf: raw(pdf, "BT /helv 10 Tf 72 400 Td [(12.) 270 (.50)] TJ ET"),
    "a large bullet before a power": lambda pdf: raw(
        pdf, "BT /helv 16 Tf 72 400 Td (*) Tj /helv 10 Tf ( Dose is 10) Tj /helv 7 Tf 3 Ts (3) Tj ET"
    ),
    "a drop cap": lambda pdf: raw(pdf, "BT /helv 20 Tf 72 400 Td -6 Ts (T) Tj /helv 10 Tf 0 Ts (he sum) Tj ET"),
}


@pytest.mark.parametrize("kind", NOT_PLAIN)
def test_any_other_page_is_read_as_the_standard_profile_reads_it(tmp_path, kind):
    standard, fast = both(tmp_path, NOT_PLAIN[kind])
    assert fast == standard
