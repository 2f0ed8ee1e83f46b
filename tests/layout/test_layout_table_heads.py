"""A table keeps its own head and its own rows, whatever stands above it or beside it."""

import pytest
from layout_pages import Pdf
from test_layout_table_values import put

LANDED = [["Landed", "Net value"], ["Herring", "41.50"], ["Cod", "12.00"], ["Ling", "3.20"]]
SHIPPED = [["Shipped", "Net value"], ["Salt", "90.00"], ["Ice", "14.00"], ["Rope", "7.00"]]


def rows_at(pdf, xs, y, rows, pitch=14):
    for number, row in enumerate(rows):
        put(pdf, xs, y + number * pitch, row)


def test_unruled_tables_side_by_side_are_two_when_one_head_wraps():
    pdf = Pdf()
    put(pdf, [50, -260, 310, -520], 100, ["Landed", "Net value", "Shipped", "Net"], "hebo")
    put(pdf, [-520], 111, ["value"], "hebo")
    rows_at(pdf, [50, -260], 114, LANDED[1:])
    rows_at(pdf, [310, -520], 125, SHIPPED[1:])
    assert pdf.tables() == [LANDED, SHIPPED]


def test_a_plain_head_stays_with_rows_that_are_set_wide_apart():
    pdf = Pdf()
    rows_at(pdf, [50, -260], 100, LANDED, pitch=26)
    for y in (136, 162, 188):
        pdf.rule(46, y, 264, y)
    assert pdf.tables() == [LANDED]


def test_a_head_after_a_gap_starts_another_table_in_the_same_columns():
    pdf, xs = Pdf(), [50, -400]
    put(pdf, xs, 100, LANDED[0], "hebo")
    rows_at(pdf, xs, 114, LANDED[1:])
    put(pdf, xs, 168, ["", "Net"], "hebo")
    put(pdf, xs, 179, ["Shipped", "value"], "hebo")
    rows_at(pdf, xs, 193, SHIPPED[1:])
    for y in (89, 103, 145, 158, 182, 225):
        pdf.rule(46, y, 404, y)
    assert pdf.tables() == [LANDED, SHIPPED]


def test_addresses_close_above_a_grid_are_not_its_head():
    rows = [["Cargo", "Crates", "Rate", "Dues"], ["Figs", "12", "0.40", "4.80"]]
    pdf = Pdf()
    pdf.lines(54, 100, ["Marr and Sons", "Ada Marr", "North Quay"], 9)
    pdf.lines(300, 100, ["Tern Lines", "Ivo Brandt", "South Dock"], 9)
    pdf.table([50, 280, 380, 450, 520], 128, rows, across=(0, 1, 2), down=True)
    assert pdf.tables() == [rows]


def test_one_row_that_is_flush_with_a_plain_head_is_a_table():
    rows = [["Day", "Particulars", "Debit", "Credit", "Held"], ["4 June", "Cheque", "", "7.25", "912.30"]]
    pdf = Pdf()
    rows_at(pdf, [50, 110, -390, -470, -550], 100, rows)
    assert pdf.tables() == [rows]


@pytest.mark.parametrize("unit", ["%", "mA"])
def test_a_single_row_keeps_its_unit_apart(unit):
    rows = [["Quantity", "Least", "Usual", "Most", "Unit"], ["Drift", "1.0", "2.5", "9.5", unit]]
    pdf, xs = Pdf(), [50, -300, -370, -440, 447]
    put(pdf, xs, 100, rows[0], "hebo")
    put(pdf, xs, 114, rows[1])
    assert pdf.tables() == [rows]


def test_an_empty_column_keeps_its_heading_beside_one_that_wraps():
    rows = [["Cargo", "Crates", "Net rate", "Rebate", "Dues"], *[["Figs", "12", "0.40", "", "4.80"]] * 3]
    pdf, xs = Pdf(), [50, -300, -370, -410, -510]
    put(pdf, xs, 100, ["", "", "Net"], "hebo")
    put(pdf, xs, 105.5, ["Cargo", "Crates", "", "Rebate", "Dues"], "hebo")
    put(pdf, xs, 111, ["", "", "rate"], "hebo")
    rows_at(pdf, xs, 126, rows[1:])
    assert pdf.tables() == [rows]


def test_a_comb_of_wide_boxes_is_one_word():
    pdf = Pdf()
    pdf.text(50, 113, "Vessel")
    pdf.table(range(120, 290, 28), 100, [list("PETREL")], across=(0, 1), down=True)
    assert "PETREL" in pdf.markdown()
