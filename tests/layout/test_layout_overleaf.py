"""A table that runs over pages is one table, with one head and the same columns."""

import pytest
from layout_pages import PROSE, Pdf, markdown_of

HEAD = ["Date", "Payee", "Out", "In", "Balance"]
XS = [60, 130, 290, 370, 450, 540]
OUT = [[f"0{day}/05", "Rope and tar", f"{day}1.50", "", f"9{day}0.25"] for day in range(1, 5)]
IN = [[f"1{day}/05", "Mooring fees", "", f"{day}7.75", f"8{day}5.10"] for day in range(1, 5)]


def statement(*later, first=(HEAD, *OUT, IN[0]), shift=0, **how):
    pdf = Pdf()
    pdf.table(XS, 600, first, **how)
    for rows in later:
        pdf.new_page().table([x + shift for x in XS], 60, rows)
    return pdf


def piped(*rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


@pytest.mark.parametrize("overleaf", [IN, IN[:1], IN[:2], OUT], ids=["credits", "one row", "two rows", "debits"])
def test_rows_without_a_head_keep_the_columns_of_the_page_before(overleaf):
    assert statement(overleaf).markdown() == piped(HEAD, *OUT, IN[0], *overleaf)


@pytest.mark.parametrize("shift", [0, 18], ids=["in place", "on a facing page"])
def test_a_repeated_head_comes_once_over_three_pages(shift):
    assert statement([HEAD, *IN], [HEAD, *OUT], shift=shift).markdown() == piped(HEAD, *OUT, IN[0], *IN, *OUT)


def test_each_page_by_itself_has_its_rows_under_the_head():
    assert statement(IN).pages()[1].markdown == piped(HEAD, *IN)


def test_an_entry_of_two_lines_overleaf_is_one_row():
    pdf = statement([["15/05", "Mooring fees,\nwinter quarter", "", "7.75", "805.10"]])
    assert pdf.markdown().endswith("| 15/05 | Mooring fees, winter quarter |  | 7.75 | 805.10 |")


def test_text_under_the_last_row_stays_out_of_the_table():
    pdf = statement(IN[:1])
    pdf.text(64, 100, "Notes", 12, "hebo")
    pdf.paragraph(64, 120)
    table, title, prose = pdf.markdown().split("\n\n")
    assert (table, title.strip("# "), prose) == (piped(HEAD, *OUT, IN[0], IN[0]), "Notes", PROSE)


def test_a_table_with_another_head_is_another_table():
    years = ["Date", "Payee", "2030", "2031", "Change"]
    full = [[*row[:3], "4.00", row[4]] for row in OUT]
    assert statement([years, *full]).markdown() == f"{piped(HEAD, *OUT, IN[0])}\n\n{piped(years, *full)}"


def test_rows_under_a_page_title_still_get_the_head():
    pdf = statement().new_page()
    pdf.text(60, 70, "Account 4471, second sheet", 14, "hebo")
    pdf.table(XS, 100, IN)
    assert pdf.markdown().endswith(f"second sheet\n\n{piped(HEAD, *IN)}")


def test_a_table_in_html_is_opened_and_closed_once():
    pdf = Pdf()
    pdf.text(340, 594, "Movements", 9)
    pdf.rule(290, 598, 440, 598)
    pdf.rule(60, 580, 540, 580)
    pdf.table(XS, 600, [HEAD, *OUT, IN[0]], across=(1, 6))
    pdf.new_page().table(XS, 60, IN)
    pages = pdf.pages()
    whole = markdown_of(pages)

    assert [whole.count(each) for each in ("<table>", "</table>", "Movements", "<tr>")] == [1, 1, 1, 11]
    assert "<td>Mooring fees</td><td></td><td>47.75</td>" in whole
    assert [pages[1].markdown.count(each) for each in ("<table>", "</table>", "Movements")] == [1, 1, 1]


def test_a_total_under_a_single_row_overleaf_stays_in_its_column():
    total = ["", "Carried forward", "", "", "815.10"]
    assert statement([IN[1], total]).markdown() == piped(HEAD, *OUT, IN[0], IN[1], total)


def test_rows_get_the_head_though_a_remark_closed_the_page_before():
    pdf = Pdf()
    pdf.table(XS, 450, [HEAD, *OUT, IN[0]])
    pdf.text(60, 590, "Please check every entry", 9)
    pdf.new_page().table(XS, 60, IN)
    assert pdf.markdown().endswith(f"every entry\n\n{piped(HEAD, *IN)}")


def test_another_table_close_under_the_last_rows_is_not_taken_with_them():
    rates = [
        ["Band", "Holder", "From", "To", "Rate"],
        *([f"B{n}", "Any", f"{n}00", f"{n}99", f"{n}.5"] for n in range(1, 4)),
    ]
    pdf = statement(IN[:2])
    pdf.table(XS, 125, rates)
    assert pdf.markdown() == f"{piped(HEAD, *OUT, IN[0], *IN[:2])}\n\n{piped(*rates)}"


def test_a_large_title_and_page_number_on_both_pages_do_not_part_a_table():
    pdf = Pdf()
    for page, count in ((1, 32), (2, 4)):
        pdf.text(240, 50, "Harbour dues", 14, "hebo")
        rows = [["Cargo", "Crates", "Dues"], *(["Figs", f"{page}{n}", f"{n * n}.50"] for n in range(count))]
        pdf.table([72, 250, 400, 540], 110, rows, across=(0, 1, count + 1), down=True)
        pdf.text(303, 755, str(page), 12)
        if page == 1:
            pdf.new_page()
    text = pdf.markdown()
    assert (text.count("Harbour dues"), text.count("Cargo"), text.count("Figs")) == (1, 1, 36)
