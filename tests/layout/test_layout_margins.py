import pytest
from layout_pages import PROSE, Pdf, markdown_of


def document(count, decorate):
    pdf = Pdf()
    for number in range(1, count + 1):
        pdf.paragraph(72, 200)
        decorate(pdf, number)
        if number < count:
            pdf.new_page()
    return pdf.pages()


def test_running_headers_and_page_numbers_move_to_the_margins():
    def decorate(pdf, number):
        pdf.text(72, 50, "Harbour Regulations")
        pdf.text(280, 750, f"Page {number} of 4")

    assert [page.markdown for page in document(12, decorate)] == [PROSE] * 12
    pages = document(4, decorate)
    assert [page.markdown for page in pages] == [f"Harbour Regulations\n\n{PROSE}", *[PROSE] * 3]
    assert pages[2].margins == ("Harbour Regulations", "Page 3 of 4")


def test_a_header_that_changes_on_every_page_goes_with_the_page_number_if_the_page_names_its_topic():
    topics = ["anchors", "berths", "cargo", "dues"]

    def decorate(pdf, number):
        pdf.text(72, 90, topics[number - 1])
        pdf.text(72, 170, topics[number - 1].title(), 14, "hebo")
        pdf.text(520, 90, str(number + 20))

    assert [page.margins for page in document(4, decorate)] == [(t, str(n + 21)) for n, t in enumerate(topics)]


def test_one_page_loses_its_number_and_its_publishers_stamp():
    def decorate(pdf, _):
        pdf.text(72, 30, "Downloaded from https://example.org on 3 May", 8)
        pdf.text(300, 750, "17")

    [page] = document(1, decorate)
    assert (page.markdown, len(page.margins)) == (PROSE, 2)


@pytest.mark.parametrize(("words", "stays"), [(2, False), (20, True)])
def test_a_long_line_that_merely_ends_in_a_copyright_notice_stays(words, stays):
    line = " ".join(PROSE.split()[:words]) + " © 2019 Harbour Press"
    [page] = document(1, lambda pdf, _: pdf.text(72, 760, line, 8))
    assert (line in page.markdown, line in page.margins) == (stays, not stays)


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(
    ("y", "line"),
    [
        (50, "Invoice no. 100{n}"),
        (50, "Table {n}"),
        (50, "Account of vessel {n}{n}7 for May"),
        (750, "Total due: {n}4.50"),
        (750, "Signed on {n} March by the master."),
    ],
)
def test_content_at_the_edge_of_every_page_stays(count, y, line):
    text = markdown_of(document(count, lambda pdf, number: pdf.text(72, y, line.format(n=number))))
    assert all(line.format(n=number) in text for number in range(1, count + 1))


def test_a_total_at_the_foot_of_a_page_is_no_page_number():
    def decorate(pdf, _):
        pdf.text(72, 750, "Total")
        pdf.text(500, 750, "120")

    [page] = document(1, decorate)
    assert not page.margins
    assert "120" in page.markdown


def test_the_units_under_a_tables_title_stay_though_every_page_has_them():
    def decorate(pdf, number):
        pdf.text(72, 45, f"Table {number}. Landings at each of the ports of the east coast", font="hebo")
        pdf.text(200, 66, "Thousands of tonnes", 8)

    assert all("Thousands of tonnes" in page.markdown for page in document(4, decorate))


def test_a_title_that_slides_repeat_stays():
    pages = document(2, lambda pdf, _: pdf.text(72, 60, "Results", 24))
    assert [page.parts[0].heading for page in pages] == ["Results"] * 2


def test_a_page_with_only_a_number_keeps_it():
    pdf = Pdf()
    pdf.text(300, 750, "42")
    assert pdf.markdown() == "42"


def test_the_count_down_a_court_papers_margin_leaves_its_sentences_whole():
    pdf = Pdf()
    for number in range(1, 29):
        pdf.text(40, 60 + 24 * number, str(number))
    pdf.paragraph(90, 60 + 24 * 5, pitch=2.4)
    assert pdf.markdown() == PROSE


@pytest.mark.parametrize("count", [1, 3, 12])
@pytest.mark.parametrize("y", [50, 750])
@pytest.mark.parametrize("page_number", ["Page 1 of 1", "Page {n}", "{n}"])
@pytest.mark.parametrize("line", ["Net pay 1,85{n}.20", "Due {n} April 2026", "Ann {name}", "INV-2041{n}"])
def test_what_differs_from_page_to_page_stays_beside_a_page_number(count, y, page_number, line):
    lines = [line.format(n=n, name="ABCDEFGHIJKL"[n - 1] + "ott") for n in range(1, count + 1)]

    def decorate(pdf, number):
        pdf.text(72, y, lines[number - 1])
        pdf.text(480, y, page_number.format(n=number))

    assert all(line in page.markdown for line, page in zip(lines, document(count, decorate), strict=True))


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("y", [50, 100, 750])
@pytest.mark.parametrize(
    "row",
    [
        ("Acme Marine", "PO-447{n}"),
        ("Dose in mg", "25{n}"),
        ("Tax invoice 104{n}",),
        ("Delivery note 104{n}",),
        ("Order", "{n}"),
        ("Client {n}7{n} owes 3{n}.10 Page {n} of 4",),
        ("Take {n} tablets, volume 200 ml, twice daily",),
    ],
)
def test_a_number_that_is_not_the_pages_stays_with_its_row(count, y, row):
    def decorate(pdf, number):
        for x, cell in zip((72, 480), row, strict=False):
            pdf.text(x, y, cell.format(n=number))

    for number, page in enumerate(document(count, decorate), 1):
        assert all(cell.format(n=number) in page.markdown for cell in row)


@pytest.mark.parametrize("count", [2, 12])
def test_repeated_particulars_stay_on_their_first_page(count):
    lines = {50: "Invoice INV-20417, 3 March 2026", 760: "Pay to IBAN GB00 TEST 1234 5678 9012 34"}
    first, *rest = document(count, lambda pdf, _: [pdf.text(72, y, line) for y, line in lines.items()])
    assert all(line in first.markdown for line in lines.values())
    assert {page.markdown for page in rest} == {PROSE}


def test_a_value_that_comes_back_after_another_stays():
    states = ["Status: paid", "Status: due"] * 2
    pages = document(4, lambda pdf, number: pdf.text(72, 50, states[number - 1]))
    assert [page.parts[0].markdown for page in pages] == states


@pytest.mark.parametrize("head", [["Date", "Payee", "Debit"], ["", "Payee", "Debit"]])
def test_a_tables_head_stays_at_the_top_of_every_page(head):
    def decorate(pdf, number):
        pdf.table([72, 200, 400], 40, [head])
        pdf.table([72, 200, 400], 64, [[f"0{day}/0{number}", "Grocer", f"{day}.50"] for day in range(1, 6)], height=13)

    assert all("Payee" in page.markdown and "Debit" in page.markdown for page in document(3, decorate))


def test_a_word_that_the_body_only_contains_is_no_running_title():
    def decorate(pdf, _):
        pdf.text(72, 50, "Copies")
        pdf.text(480, 50, "Page 1")

    assert [page.margins for page in document(1, decorate)] == [("Page 1",)]


def test_a_topic_that_opens_an_entry_leaves_from_its_first_page_on():
    def decorate(pdf, number):
        pdf.text(72, 50, "anchors" if number < 3 else "berths")
        pdf.text(520, 50, str(number))
        if number % 2:
            pdf.text(72, 170, "anchors and their chains" if number < 3 else "berths and their dues")

    assert [page.margins[0] for page in document(4, decorate)] == ["anchors", "anchors", "berths", "berths"]


@pytest.mark.parametrize(("label", "y"), [("Amount due in euros:", 735), ("Total in euros", 500), ("Crates", 735)])
def test_a_bare_number_at_the_foot_stays_if_it_is_the_value_of_a_label(label, y):
    pdf = Pdf()
    pdf.paragraph(72, 200)
    pdf.text(72, y, label)
    pdf.text(72, 760, "480")
    assert pdf.markdown().endswith("480")


def test_a_bare_number_at_the_top_stays_if_the_page_before_ends_in_its_label():
    pdf = Pdf()
    pdf.text(72, pdf.paragraph(72, 500), "Amount due in euros:")
    pdf.new_page().text(72, 50, "480")
    pdf.paragraph(72, 200)
    assert "480" in pdf.markdown()


def test_page_numbers_leave_though_each_page_ends_in_a_colon():
    pdf = Pdf()
    for number in (480, 481):
        pdf.text(72, pdf.paragraph(72, 500), "It runs as follows:")
        pdf.text(300, 760, str(number))
        pdf.new_page()
    assert "48" not in pdf.markdown()


@pytest.mark.parametrize(
    ("count", "x", "y"), [(1, 300, 450), (1, 72, 700), (1, 72, 100), (1, 480, 690), (2, 300, 760), (5, 72, 50)]
)
def test_a_lone_number_stays_unless_it_stands_where_a_single_page_has_its_own(count, x, y):
    first, *_ = document(count, lambda pdf, number: number == 1 and pdf.text(x, y, "45"))
    assert ("45" in first.markdown, first.margins) == (True, ())


def test_a_number_that_closely_follows_the_text_into_the_foot_stays():
    pdf = Pdf()
    pdf.text(72, pdf.paragraph(72, 710), "45")
    assert pdf.markdown().endswith("45")
