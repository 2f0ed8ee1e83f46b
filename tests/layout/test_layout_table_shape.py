"""A table has to show that it is one. Each page here has print that lines up, and is wrongly proposed as one table."""

import pytest
from layout_pages import Pdf
from test_layout_proof import LEDGER, XS, column, lines_of, paragraph, questions, table, text_of


def all_in_one(pdf, place=lambda row, line: (row, column(line))):
    text = text_of(pdf)
    return questions(text, [table(lines_of(text), place)])


def ledger(**how):
    pdf = Pdf()
    return pdf, pdf.table(XS, 100, LEDGER, **how)


def test_a_heading_and_a_caption_that_stand_level_are_too_few_rows():
    pdf = Pdf()
    pdf.text(64, 100, "Moorings", 18)
    pdf.text(224, 100, "By season", 8)
    pdf.table(XS, 110, [["North quay", "41.00"]])
    assert all_in_one(pdf) == ["table"]


@pytest.mark.parametrize(("gap", "failed"), [(11, []), (30, ["table"])])
def test_a_cell_holds_no_blank_line(gap, failed):
    pdf, end = ledger()
    pdf.text(64, end - 6 + gap, "and spare rowlocks", 9)
    assert all_in_one(pdf, lambda row, line: (min(row, 5), column(line))) == failed


def test_the_title_of_the_next_rows_is_no_part_of_the_cell_above():
    pdf = Pdf()
    end = pdf.table([70, *XS[1:]], 100, LEDGER)
    pdf.text(64, end + 6, "Rigging", 9, "hebo")
    assert all_in_one(pdf, lambda row, line: (min(row, 5), column(line))) == ["table"]


@pytest.mark.parametrize("step", [-1, 1])
def test_the_rest_of_a_cell_is_not_left_outside(step):
    pdf = Pdf()
    end = pdf.table(XS, 100, [["Master", "Ann Reed"], ["Pilot", "Tom Vane"], ["Crew", "Ida Marsh"]])
    pdf.text(224, end + 5 if step > 0 else 101, "Ben Frith", 9)
    rows = lines_of(text := text_of(pdf))
    blocks = [table(rows[:3]), paragraph(rows[3])] if step > 0 else [paragraph(rows[0]), table(rows[1:])]
    assert questions(text, blocks) == ["table"]


def test_a_second_table_beneath_is_not_more_rows():
    pdf, end = ledger()
    pdf.table(XS, end + 20, [["Berth", "Length", "Draught"], ["North", "12.00", "3.50"]])
    assert all_in_one(pdf) == ["table"]


def test_text_beneath_the_closing_rule_is_not_another_row():
    pdf = Pdf()
    end = pdf.table(
        [200, *XS[1:]], 100, [["A", "Out", "In"], ["B", "1.50", "2.50"], ["C", "3.50", "4.50"]], across=(0, 1, 3)
    )
    pdf.text(64, end + 14, "and so it follows", 9)
    pdf.text(324, end + 14, "(12)", 9)
    assert all_in_one(pdf) == ["table"]


def test_two_ruled_tables_side_by_side_are_two():
    pdf = Pdf()
    left, right = (
        [["Rope", "11.50"], ["Tar", "31.25"], ["Oars", "52.90"]],
        [["Fees", "2.75"], ["Dues", "8.10"], ["Tolls", "9.40"]],
    )
    pdf.table([60, 140, 200], 100, left, across=range(4))
    pdf.table([240, 320, 380], 100, right, across=range(4))
    assert all_in_one(pdf, lambda row, line: (row, sum(line.box[0] > x for x in (140, 240, 320)))) == ["table"]
    assert pdf.tables() == [left, right]


def test_the_boxes_of_a_form_are_no_grid():
    pdf = Pdf()
    for number, (xs, row) in enumerate(
        [
            (XS, ["Vessel", "Flag", "Berth"]),
            ([60, 180, 420], ["Owner", "Agent"]),
            ([60, 270, 420], ["Cargo", "Origin"]),
            (XS, ["Arrived", "Sailed", "Pilot"]),
        ]
    ):
        pdf.table(xs, 100 + 18 * number, [row], across=(0, 1), down=True)
    assert all_in_one(pdf, lambda row, line: (row, (line.box[0] > 100) + (line.box[0] > 300))) == ["table"]


def test_the_first_rows_are_not_one_head():
    pdf = Pdf()
    pdf.table(XS, 100, [["Master", "Reed"], ["Pilot", "Vane"], ["Crew", "Marsh"], ["Cook", "Frith"], ["Mate", "Holt"]])
    assert all_in_one(pdf, lambda row, line: (max(row - 1, 0), column(line))) == ["table"]


def test_figures_in_close_columns_are_no_paragraphs():
    pdf = Pdf()
    for y, row in [(100, ("10.50", "20.25")), (112, ("30.75", "40.00")), (124, ("50.25", "60.50"))]:
        pdf.text(pdf.text(72, y, row[0]) + 5.5, y, row[1])
    text = text_of(pdf)
    assert questions(text, [*map(paragraph, lines_of(text))]) == ["paragraph"]
