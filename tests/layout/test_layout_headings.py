import pymupdf
import pytest
from layout_pages import PROSE, Pdf


def headings(pdf):
    return [part.heading for page in pdf.pages() for part in page.parts if part.heading]


def between_paragraphs(text, size, font, *, centred=False):
    pdf = Pdf()
    y = pdf.paragraph(72, 200) + 8
    pdf.text(300 - pymupdf.get_text_length(text, font, size) / 2 if centred else 72, y, text, size, font)
    pdf.paragraph(72, y + 18)
    return pdf


@pytest.mark.parametrize(
    ("text", "size", "font", "centred"),
    [
        ("II. HARBOUR DUES", 8, "helv", True),
        ("HARBOUR DUES", 8, "helv", True),
        ("IV. PILOTAGE", 9, "hebo", True),
        ("B. Tides and currents", 10, "heit", False),
        ("3. Tides and currents", 9, "heit", True),
        ("2.4 Tides and currents", 10, "helv", False),
        ("References", 9, "hebo", False),
    ],
)
def test_a_heading_no_larger_than_the_body_is_found(text, size, font, centred):
    assert headings(between_paragraphs(text, size, font, centred=centred)) == [text]


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("Yours faithfully", "heit"),
        ("1. Bring the ledger", "helv"),
        ("2.4 The clerk shall sign.", "helv"),
        ("TABLE II", "helv"),
        ("PO BOX 12", "helv"),
        ("A = B + C", "helv"),
    ],
)
def test_another_short_line_is_no_heading(text, font):
    assert headings(between_paragraphs(text, 10, font)) == []


def test_small_capitals_drawn_in_two_sizes_make_a_heading():
    pdf = Pdf()
    pdf.text(pdf.text(250, 200, "I. H"), 200, "ARBOUR DUES", 8)
    pdf.paragraph(72, 218)
    assert headings(pdf) == ["I. HARBOUR DUES"]


@pytest.mark.parametrize(
    ("lead", "gap", "expected"),
    [
        ("Night watch", 10, ["Night watch"]),
        ("2.1. Dues.", 3, ["2.1. Dues."]),
        ("Night watch", 3, []),
        ("Note:", 10, []),
    ],
)
def test_a_bold_opening_is_a_heading_only_if_it_is_set_off_or_numbered(lead, gap, expected):
    pdf = Pdf()
    pdf.text(pdf.text(72, 200, lead, font="hebo") + gap, 200, "The clerk on duty copies each entry into a second book")
    pdf.text(72, 212, "before the evening tide.")
    assert headings(pdf) == expected


@pytest.mark.parametrize("after", ["Abstract. " + PROSE, "University of Saltby"])
def test_authors_are_no_headings(after):
    pdf = Pdf()
    pdf.text(72, 150, "Ledgers of the coast:", 18, "hebo")
    pdf.text(72, 180, "A survey", 18, "hebo")
    pdf.text(72, 220, "Ann Reed and Bo van Lund", 12, "hebo")
    pdf.paragraph(72, pdf.paragraph(72, 245, after) + 20)
    assert headings(pdf) == ["Ledgers of the coast: A survey"]


def test_a_tables_head_is_no_heading():
    pdf = Pdf()
    for x, cell in ((72, "Vessel"), (250, "Berth"), (400, "Dues")):
        pdf.text(x, 200, cell, font="hebo")
    pdf.paragraph(72, 240)
    assert headings(pdf) == []


def test_a_drawings_labels_are_no_headings_but_the_heading_above_it_is():
    pdf = Pdf()
    y = pdf.paragraph(72, 150) + 20
    pdf.text(72, y, "Results", 14, "hebo")
    pdf.page.draw_rect((100, y + 40, 480, y + 200))
    pdf.text(230, y + 34, "Landings by port", 12, "hebo")
    pdf.text(200, y + 120, "Outer light", 14, "hebo")
    pdf.text(150, y + 225, "Figure 1: The harbour.")
    pdf.paragraph(72, y + 260)
    assert headings(pdf) == ["Results"]


def test_a_slide_has_its_title_for_a_heading_however_large_its_points_are():
    pdf = Pdf()
    pdf.document.delete_page(0)
    titles = {
        "Dues": (26, 24),
        "Berths": (26, 12),
        "Every ship pays its dues before it leaves the harbour, or it stays.": (20, 16),
    }
    for title, (size, points) in titles.items():
        pdf.new_page(720, 405).text(40, 60, title, size)
        pdf.text(40, 130, "What changes", points)
        pdf.lines(40, 180, ["- Pilots board at the outer light", "- Clerks copy the ledger"], points, pitch=1.6)
    assert headings(pdf) == list(titles)


@pytest.mark.parametrize(("size", "font"), [(10, "helv"), (11.8, "hebo")])
def test_a_heading_does_not_run_on_into_a_name_in_lower_case(size, font):
    pdf, heading = Pdf(), "3.3 Reading the tide tables of the harbour"
    y = pdf.paragraph(72, 200) + 14
    pdf.text(72, y, heading, 13, "hebo")
    pdf.text(72, y + 19, "tidecast reads them each morning.", size, font)
    pdf.paragraph(72, y + 40)

    assert headings(pdf)[0] == heading


def test_a_bold_line_with_a_colon_heads_the_list_beneath_it():
    pdf = Pdf()
    y = pdf.paragraph(72, 200) + 10
    pdf.text(72, y, "What to bring:", 10, "hebo")
    pdf.lines(72, y + 16, ["1. The ledger of the week", "2. The second book", "3. A lamp"])
    assert headings(pdf) == ["What to bring:"]


def test_a_chapters_number_is_a_heading_with_its_title():
    pdf = Pdf()
    pdf.text(72, 180, "Chapter 4", 10)
    pdf.text(72, 220, "Harbour dues", 20, "hebo")
    pdf.paragraph(72, 260)
    assert " ".join(headings(pdf)) == "Chapter 4 Harbour dues"


def test_a_parts_title_among_the_contents_is_no_heading():
    pdf, y = Pdf(), 200
    for title, page in [("The outer light", 3), ("The ledger", 9), ("Part two", 0), ("Tides", 21), ("Dues", 34)]:
        pdf.text(72, y, title, *((10, "helv") if page else (14, "hebo")))
        pdf.text(480, y, str(page or ""))
        y += 28
    pdf.paragraph(72, y + 60)
    assert "Part two" in pdf.markdown()
    assert headings(pdf) == []
