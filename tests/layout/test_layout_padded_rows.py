"""Tables without rules whose rows stand far apart, and the blocks around them."""

import pytest
from layout_pages import Pdf
from test_layout_table_values import put

XS = [50, -330, -400, -470, -540]
CHECKS = [
    ["Check", "Pass", "Fail", "N/A"],
    ["Bilge is dry", "", "X", ""],
    ["Lamps burn", "X", "", ""],
    ["Horn sounds", "", "", "X"],
    ["Lines are coiled", "", "X", ""],
]
LIMITS = [
    ["Quantity", "Least", "Usual", "Most", "Unit"],
    ["Supply", "4", "", "36", "V"],
    ["Drift", "", "2", "", "mV"],
    ["Draw", "", "", "12", "mA"],
    ["Gain", "70", "", "", "dB"],
]
YEARS = [
    ["", "2024", "2023", "2024", "2023"],
    ["Dues", "1,310", "1,270", "4,020", "3,880"],
    ["Wages", "(510)", "(498)", "(1,610)", "(1,575)"],
    ["Grants", "", "", "64", ""],
    ["Result", "800", "772", "2,474", "2,305"],
]
PITCHES = pytest.mark.parametrize("pitch", [2.4, 3.1, 4.2])


def padded(pdf, y, rows, pitch, head="hebo"):
    for number, row in enumerate(rows):
        put(pdf, XS, y + 9 * pitch * number, row, "helv" if number else head)
    return pdf


def flat(pdf):
    return " ".join(pdf.markdown().replace("*", "").replace("#", "").split())


@PITCHES
@pytest.mark.parametrize("top", [40, 300])
@pytest.mark.parametrize("head", ["hebo", "helv"])
@pytest.mark.parametrize("rows", [CHECKS, LIMITS])
def test_sparse_values_keep_their_columns(rows, head, top, pitch):
    assert padded(Pdf(), top, rows, pitch, head).tables() == [rows]


@PITCHES
@pytest.mark.parametrize("top", [40, 300])
def test_periods_span_their_years(top, pitch):
    pdf = Pdf()
    put(pdf, [-365, -505], top, ["Quarter", "Whole year"], "hebo")
    padded(pdf, top + 9 * pitch, YEARS, pitch, "helv")
    assert pdf.tables() == [[["", "Quarter", "", "Whole year", ""], *YEARS]]
    assert pdf.markdown().count('colspan="2"') == 2


@PITCHES
def test_addresses_above_stay_out_of_the_head(pitch):
    pdf, blocks = Pdf(), (["Paid to", "Ann Reed", "4 Rope Walk"], ["Paid by", "Tern Lines", "2 Dock Street"])
    for y, pair in zip((200, 200 + 9 * pitch, 211 + 9 * pitch), zip(*blocks, strict=True), strict=True):
        put(pdf, [50, 300], y, pair)
    assert padded(pdf, 211 + 18 * pitch, LIMITS, pitch).tables() == [LIMITS]
    assert "Paid to Ann Reed 4 Rope Walk Paid by Tern Lines 2 Dock Street" in flat(pdf)


@pytest.mark.parametrize("pitch", [2.4, 3.1, 4])
def test_two_parties_sign_in_turn_under_close_lines(pitch):
    pdf = Pdf()
    y = pdf.lines(50, 200, ["Dues are paid monthly.", "Berths are let.", "Keys go back.", "No fires.", "No dogs."], 9)
    rows = [["Owner", "Hirer"], ["Name: Ann Reed", "Name: Bo Lund"], ["Place: North Quay", "Place: Old Dock"]]
    for number, row in enumerate(rows):
        put(pdf, [50, 320], y + 20 + 9 * pitch * number, row)
    assert "Owner Name: Ann Reed Place: North Quay Hirer Name: Bo Lund Place: Old Dock" in flat(pdf)


def test_close_rows_far_under_their_head_start_with_the_first():
    rows = [["2 May", "Chandlers", "Saltby", "UK", f"{amount}.20"] for amount in (4, 17, 9, 31)]
    pdf, xs = Pdf(), [50, 150, 280, 380, -540]
    put(pdf, xs, 200, ["Day", "Particulars", "", "", "Amount"], "hebo")
    for number, row in enumerate(rows):
        put(pdf, xs, 238 + 11 * number, row)
    assert pdf.tables() == [[["Day", "Particulars", "", "", "Amount"], *rows]]
