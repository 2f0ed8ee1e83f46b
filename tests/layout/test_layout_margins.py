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

    pages = document(4, decorate)
    assert [page.markdown for page in pages] == [PROSE] * 4
    assert pages[2].margins == ("Harbour Regulations", "Page 3 of 4")


def test_a_header_that_changes_on_every_page_is_known_by_the_page_number_beside_it():
    topics = ["anchors", "berths", "cargo", "dues"]

    def decorate(pdf, number):
        pdf.text(72, 90, topics[number - 1])
        pdf.text(520, 90, str(number + 40))

    assert [page.margins for page in document(4, decorate)] == [(t, str(n + 41)) for n, t in enumerate(topics)]


def test_one_page_loses_its_number_and_its_publishers_stamp():
    def decorate(pdf, _):
        pdf.text(72, 30, "Downloaded from https://example.org on 3 May", 8)
        pdf.text(300, 750, "17")

    [page] = document(1, decorate)
    assert (page.markdown, len(page.margins)) == (PROSE, 2)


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
