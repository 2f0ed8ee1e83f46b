"""Nothing enters a sentence: no line number, stamp or float."""

import pytest
from layout_pages import PROSE, Pdf, markdown_of, wrapped

LONG = " ".join([PROSE] * 6)


@pytest.mark.parametrize("height", [400, 792, 1400])
@pytest.mark.parametrize("x", [40, 560])
@pytest.mark.parametrize(("step", "first"), [(1, 1), (1, 996), (5, 1), (5, 213)])
@pytest.mark.parametrize("size", [6, 10])
def test_line_numbers_leave_the_text(height, x, step, first, size):
    pdf = Pdf()
    pdf.document.delete_page(0)
    pdf.new_page(height=height)
    for row, line in enumerate(wrapped(LONG, 440)):
        if (first + row) % step == 0:
            pdf.text(x, 90 + 16 * row, str(first + row), size)
        pdf.text(80, 90 + 16 * row, line)
    assert pdf.markdown() == LONG


@pytest.mark.parametrize("second_margin", [292, 560])
def test_each_of_two_columns_loses_its_line_numbers(second_margin):
    pdf, number = Pdf(), 100
    for x, margin in ((72, 40), (316, second_margin)):
        for row, line in enumerate(wrapped(LONG, 185)):
            number += 1
            pdf.text(x, 150 + 13 * row, line)
            pdf.text(margin, 150 + 13 * row, str(number), 7)
    assert pdf.markdown() == f"{LONG}\n\n{LONG}"


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("x", [50, 540])
def test_numbers_that_belong_to_their_rows_stay(step, x):
    pdf = Pdf()
    for row in range(1, 9):
        pdf.text(x, 200 + 14 * row, str(row * step))
        pdf.text(80, 200 + 14 * row, f"Inspect the mooring lines and the fenders at berth {'ABCDEFGHI'[row]} for wear")
    assert {str(row * step) for row in range(1, 9)} <= set(pdf.markdown().split())


@pytest.mark.parametrize(
    "stamp",
    ["File 88-102 Entered 03/04/26 Page: {n}", "Record 7 Page {n} of 4 PageID.{m}", "Bundle C Sheet {m}", "HBR00{m}"],
)
def test_a_sentence_is_whole_past_a_stamp_and_a_running_head(stamp):
    pdf, lines = Pdf(), wrapped(LONG, 460)
    for page in range(4):
        pdf.text(90, 22, stamp.format(n=page + 1, m=page + 4711))
        pdf.text(270, 84, "No. 88-102")
        pdf.lines(72, 130, lines[4 * page : 4 * page + 4])
        if page < 3:
            pdf.new_page()
    assert pdf.markdown().count(PROSE) == 6


def test_a_stamps_page_counters_do_not_keep_it_in_the_body():
    pdf = Pdf()
    for page in range(1, 5):
        pdf.text(90, 22, f"Record 7 Filed 03/04/26 Page: {page} PageID #: {page + 310}")
        pdf.paragraph(72, 200)
        pdf.new_page()
    assert pdf.markdown().count("Record 7") == 1


def float_at(pdf, y, kind):
    if kind == "table":
        pdf.table([72, 200, 330], y, [["Port", "Ships"], ["Leith", "12"], ["Hull", "7"]], across=range(4), down=True)
    else:
        pdf.page.draw_rect((120, y, 420, y + 70))
        pdf.text(200, y + 30, "Outer light", 9, "hebo")
    pdf.text(72, y + 90, f"{kind.title()} 2: Vessels in a year.")


@pytest.mark.parametrize("kind", ["table", "figure"])
@pytest.mark.parametrize("where", ["within", "foot", "head"])
def test_a_sentence_is_whole_past_a_float(kind, where):
    pdf, text = Pdf(), f"{PROSE[:-1]}, and {PROSE.lower()}"
    lines = wrapped(text, 460)
    pdf.lines(72, 300, lines[:2])
    if where != "head":
        float_at(pdf, 340, kind)
    if where != "within":
        pdf.new_page()
    if where == "head":
        float_at(pdf, 340, kind)
    pdf.lines(72, 480, lines[2:])
    assert text in pdf.markdown()
    assert "2: Vessels in a year." in pdf.markdown()


def test_a_table_that_is_part_of_a_sentence_stays_in_it():
    pdf = Pdf()
    pdf.lines(72, 200, wrapped(PROSE, 460)[:2])
    pdf.table([72, 200, 330], 240, [["Port", "Ships"], ["Leith", "12"], ["Hull", "7"]], across=range(4), down=True)
    pdf.text(72, 330, "where each ship counts once.")
    assert pdf.markdown().endswith("|\n\nwhere each ship counts once.")


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("pre-", "and post-war", "pre- and post-war"),
        ("Ein-", "und Ausfuhr", "Ein- und Ausfuhr"),
        ("two-", "or three-masted", "two- or three-masted"),
        ("10-", "to 20-metre", "10- to 20-metre"),
        ("import-", "och exportvaror", "import- och exportvaror"),
        ("col-", "or charts", "color charts"),
        ("in-", "to well-kept", "into well-kept"),
        ("har\u00ad", "bour-side", "harbour-side"),
    ],
)
@pytest.mark.parametrize("overleaf", [False, True])
def test_a_suspended_hyphen_stays(end, start, expected, overleaf):
    pdf = Pdf()
    pdf.text(
        72, 300, f"The clerk on duty copies each of the entries that the office holds on {end.replace(chr(173), '-')}"
    )
    (pdf.new_page() if overleaf else pdf).text(72, 312, f"{start} ships for a second book.")
    assert expected in pdf.markdown()


def batch(decorate):
    pdf = Pdf()
    for number in range(5):
        decorate(pdf, number)
        pdf.paragraph(72, 260)
        pdf.new_page()
    return pdf.pages()[:5]


@pytest.mark.parametrize(
    "lines",
    [
        ["Status: settled"] * 5,
        ["Amount due 40.00"] * 5,
        ["PAID"] * 5,
        ["Berth: north", "Berth: north", "Berth: south", "Berth: north", "Berth: north"],
    ],
)
def test_a_total_or_a_status_stays_though_it_repeats(lines):
    pages = batch(lambda pdf, number: pdf.text(72, 750, lines[number]))
    assert all(line in page.markdown for line, page in zip(lines, pages, strict=True))


def test_each_letter_of_a_batch_keeps_its_letterhead():
    def decorate(pdf, number):
        pdf.text(72, 50, "Marsh Chandlers, Rope Walk, Saltby")
        pdf.text(72, 220, f"Dear Captain {'ABCDE'[number]}ott,")

    assert markdown_of(batch(decorate)).count("Marsh Chandlers") == 5


def test_a_decimal_point_that_the_file_gives_as_actual_text_stays_in_its_number():
    pdf = Pdf()
    pdf.text(72, 200, "x")
    # The font's map gives the point a space before it, and ActualText takes that away.
    cmap = pdf.document.get_new_xref()
    pdf.document.update_object(cmap, "<<>>")
    mapping = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <2E> <0020002E> endbfchar"
    pdf.document.update_stream(cmap, mapping)
    pdf.document.xref_set_key(pdf.page.get_fonts()[0][0], "ToUnicode", f"{cmap} 0 R")
    point = "/Span<</ActualText<FEFF002E>>> BDC (.) Tj EMC"
    stream = f"BT /helv 10 Tf 72 500 Td (Total 11,062) Tj {point} (6) Tj ET"
    pdf.document.update_stream(pdf.page.get_contents()[0], stream.encode())
    assert pdf.markdown() == "Total 11,062.6"


def test_a_last_line_that_stands_apart_at_the_foot_keeps_its_place_in_the_sentence():
    pdf = Pdf()
    first, second, third, *rest = wrapped(PROSE, 220)
    pdf.lines(72, 712, [first, second])
    pdf.text(72, 750, third)
    pdf.new_page().lines(72, 100, rest)
    assert pdf.markdown() == PROSE


@pytest.mark.parametrize(
    ("base", "written"),
    [
        *((base, "²") for base in ("300 m", "12km", "9 kg/cm", "4 in", "an area in m", "5 × 10", "x")),
        *((base, "[^2]") for base in ("the firm", "4,200", "what came in", "the firm's")),
    ],
)
def test_a_power_cites_no_footnote(base, written):
    pdf = Pdf()
    y = pdf.paragraph(72, 200)
    for text in ("The dues rose last year", f"The survey gives {base}"):
        x = pdf.text(72, y, text)
        pdf.text(pdf.text(x, y - 4, "2", 6), y, " in all.")
        y += 24
    pdf.text(pdf.text(72, 697, "2", 5), 700, " The last full year.", 8)
    markdown = pdf.markdown()
    assert "year[^2] in all." in markdown
    assert f"{base}{written} in all." in markdown
