"""Every value keeps its row, its column and its label."""

import pymupdf
import pytest
from layout_pages import PROSE, Pdf, rows_of, wrapped

from unabridged.convert.layout.arrange import arrange
from unabridged.convert.page.page_text import Line, PageText, Span, Word
from unabridged.text.markers import is_value

FONTS = {"sans": ("helv", "hebo"), "serif": ("tiro", "tibo"), "typed": ("cour", "cobo")}


def put(pdf, xs, y, cells, font="helv", size=9):
    """Draws one line. A negative x is a right edge."""
    for x, cell in zip(xs, cells, strict=False):
        if cell:
            pdf.text(x if x > 0 else -x - pymupdf.get_text_length(cell, font, size), y, cell, size, font)


def flat(rows):
    return [[cell.replace("\n", " ") for cell in row] for row in rows]


LEDGER_XS = [50, 110, -390, -470, -550]
LEDGER = [
    ["Day", "Particulars", "Debit", "Credit", "Held"],
    ["4 June", "Standing order\nHarbour dues", "41.00", "", ""],
    ["", "Cheque", "7.25", "", "912.30"],
    ["9 June", "Refund\nChandlers\nOrder 5512", "", "18.00", ""],
    ["", "Direct debit\nPilot office", "120.00", "", "810.30"],
    ["11 June", "Cash\nQuay branch", "60.00", "", "750.30"],
]


def ledger(place, *, font="sans", padding=4, rules=False, rows=LEDGER):
    """`place` is where an entry's amounts stand among its lines: 0 on the first, 1 on the last."""
    pdf, (plain, bold) = Pdf(), FONTS[font]
    put(pdf, LEDGER_XS, 120, rows[0], bold)
    y = 138
    for day, words, *amounts in rows[1:]:
        height = 11 * words.count("\n")
        if rules:
            pdf.rule(46, y - 10, 554, y - 10)
        put(pdf, LEDGER_XS, y + (height * place if place < 1 else 0), [day], plain)
        pdf.lines(110, y, words.split("\n"), 9, plain, pitch=11 / 9)
        put(pdf, LEDGER_XS[2:], y + height * place, amounts, plain)
        y += height + 11 + padding
    pdf.paragraph(50, y + 20)
    return pdf


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize("rules", [False, True])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_an_entry_of_several_lines_is_one_row(place, rules, font):
    pdf = ledger(place, font=font, rules=rules)
    assert pdf.tables() == [flat(LEDGER)]
    assert pdf.markdown().endswith(f"\n\n{PROSE}")


@pytest.mark.parametrize("place", [0, 1])
def test_evenly_spaced_entries_part_where_their_columns_show(place):
    assert ledger(place, padding=0).tables(proof=False) == [flat(LEDGER)]


def test_a_column_with_a_heading_stays_though_it_is_empty():
    rows = [row for row in LEDGER if row[3] != "18.00"]
    assert ledger(0, rows=rows).tables() == [flat(rows)]


def test_figures_set_right_stay_under_headings_set_left():
    rows = [["Berth", "In", "Out", "Due"], ["North", "4", "", "7"], ["South", "", "2", "5"], ["East", "1", "", "6"]]
    pdf = Pdf()
    put(pdf, [50, 200, 290, 380], 120, rows[0], "hebo")
    for number, row in enumerate(rows[1:]):
        put(pdf, [50, -280, -370, -460], 136 + 14 * number, row)
    assert pdf.tables() == [rows]


def test_sparse_columns_inside_one_ruled_cell_stay_apart():
    rows = [["Gauge", "Low", "Mean", "High"], ["Draught", "", "", "9"], ["Beam", "", "3.5", ""], ["Speed", "2", "", ""]]
    pdf = Pdf()
    pdf.table([72, 200, 260, 320, 380], 100, rows, across=range(5))
    for x in (72, 200, 380):
        pdf.rule(x, 100, x, 172)
    assert pdf.tables() == [rows]


def test_group_rows_and_notes_do_not_cut_a_table():
    xs = [50, 200, -400, -470, -540]
    rows = [
        ["Cargo", "Hold", "Crates", "Spoilt", "Tonnes"],
        ["Perishables", "", "", "", ""],
        ["Lemons", "Aft", "40", "2", "1.6"],
        ["Note: weighed on the quay after the crates had been drained", "", "", "", ""],
        ["Figs", "Aft", "12", "", "0.4"],
        ["Dry goods", "", "", "", ""],
        ["Rope", "Fore", "9", "", "2.1"],
    ]
    pdf = Pdf()
    for number, row in enumerate(rows):
        put(pdf, xs, 120 + 15 * number, row, "hebo" if number in (0, 1, 5) else "helv")
    assert pdf.tables() == [rows]


def test_one_row_under_a_head_is_a_table():
    rows = [["Service", "Hours", "Rebate", "Charge"], ["Towage", "3", "", "450.00"]]
    pdf = Pdf()
    pdf.table([72, 260, 340, 420, 500], 120, rows, across=(1,))
    assert pdf.tables() == [rows]


def test_a_first_row_of_mostly_words_is_not_taken_into_the_head():
    rows = [["Ship", "Flag", "Note", "Berth", "Dues"], ["Tern", "Malta", "Late", "North", "12.50"]]
    rows += [[name, "Chile", "", "South", "8.00"] for name in ("Skua", "Auk", "Petrel")]
    pdf = Pdf()
    pdf.table([72, 160, 240, 320, 400], 120, rows, height=13)
    assert pdf.tables() == [rows]


def test_headings_that_almost_touch_part_where_their_columns_do():
    rows = [["Gauge", "Peak", "Unit"], ["Draught", "9.5", "metres"], ["Speed", "14", "knots"], ["Load", "310", "tons"]]
    pdf = Pdf()
    for number, row in enumerate(rows):
        put(pdf, [50, -300, 303], 120 + 14 * number, row, "helv" if number else "hebo")
    assert pdf.tables() == [rows]


def test_two_tables_under_rules_of_one_width_keep_their_own_columns():
    first = [["Port", "Agent", "Ships", "Dues"], ["Hull", "Marr", "7", "18.10"], ["Wick", "Bain", "4", "5.20"]]
    second = [["Port", "Calls", "Fines"], ["Oban", "3", "9.00"], ["Leith", "12", "1.50"]]
    pdf = Pdf()
    for top, xs, rows in ((120, [50, 200, -420, -500], first), (185, [50, -380, -500], second)):
        for number, row in enumerate(rows):
            put(pdf, xs, top + 14 * number, row, "helv" if number else "hebo")
        for y in (top - 10, top + 4):
            pdf.rule(46, y, 504, y)
    pdf.text(50, 168, "Last year", 9, "hebo")
    assert pdf.tables() == [first, second]


def test_a_grid_of_particulars_stays_apart_from_the_table_under_it():
    particulars = [["Voyage", "V-118"], ["Master", "R. Okoro"]]
    pdf = ledger(0, rules=True)
    pdf.table([46, 300, 554], 62, particulars, across=range(3), down=True)
    pdf.rule(46, 108, 554, 108)
    assert pdf.tables() == [particulars, flat(LEDGER)]


@pytest.mark.parametrize("degrees", [45, 60, 90])
def test_slanted_headings_stand_over_their_columns(degrees):
    rows = [
        ["Ship", "Oil", "Fresh water", "Stores"],
        ["Tern", "X", "", ""],
        ["Skua", "", "X", "X"],
        ["Auk", "X", "X", ""],
    ]
    pdf = Pdf()
    pdf.table([72, 170, 200, 230, 260], 200, rows[1:], across=range(4), down=True)
    pdf.text(76, 196, "Ship", 9)
    for x, heading in zip((182, 212, 242), rows[0][1:], strict=True):
        pdf.text(x, 196, heading, 9, morph=(pymupdf.Point(x, 196), pymupdf.Matrix(degrees)))
    pdf.paragraph(72, 300)
    assert pdf.tables() == [rows]


def test_the_characters_in_comb_boxes_are_one_value_after_their_label():
    pdf = Pdf()
    for y, label, value in ((100, "Tonnage", "  4310"), (130, "Call sign", "GB 7XQ")):
        pdf.text(72, y + 12, label)
        pdf.table([200 + 16 * box for box in range(7)], y, [list(value)], across=(0, 1), down=True)
    assert pdf.markdown().replace("|", " ").split() == ["Tonnage", "4310", "Call", "sign", "GB", "7XQ"]


def test_a_grid_of_single_digits_is_no_comb():
    rows = [list("4921"), list("3570"), list("8163")]
    pdf = Pdf()
    pdf.table([200 + 18 * box for box in range(5)], 100, rows, across=range(4), down=True)
    assert pdf.tables() == [rows]


def test_labels_and_values_inside_one_ruled_row_are_rows_of_their_own():
    pairs = [["Vessel", "Tern"], ["Flag", "Malta"], ["Agent", "Marr and Sons"]]
    others = [["Berth", "North"], ["Pilot", "None"], ["Tug", "Samson"]]
    pdf = Pdf()
    pdf.table(
        [72, 200, 400], 100, [["\n".join(each) for each in zip(*pairs, strict=True)]], height=40, across=(0,), down=True
    )
    pdf.table([72, 200, 400], 140, others, across=range(4), down=True)
    assert pdf.tables() == [pairs + others]


def test_bold_labels_keep_their_values_though_drawn_column_by_column():
    rows = [["Vessel", "Tern", "Master", "R. Okoro"], ["Flag", "Malta", "Agent", "Marr and Sons"]]
    pdf = Pdf()
    for column, x in enumerate((72, 140, 300, 370)):
        pdf.lines(x, 120, [row[column] for row in rows], font="helv" if column % 2 else "hebo", pitch=1.5)
    lines = [" ".join(line.split()) for line in pdf.markdown().splitlines() if line and not line.startswith("```")]
    assert lines == ["Vessel Tern", "Flag Malta", "Master R. Okoro", "Agent Marr and Sons"]


def test_small_labels_keep_the_values_under_them():
    rows = [["Vessel", "Master"], ["Tern", "R. Okoro"], ["Flag", "Agent"], ["Malta", "Marr and Sons"]]
    pdf = Pdf()
    for number, row in enumerate(rows):
        put(pdf, [72, 300], 120 + 14 * number, row, size=10 if number % 2 else 7)
    lines = [line.strip() for line in pdf.markdown().splitlines() if line]
    assert dict(zip(lines[::2], lines[1::2], strict=True)) == dict(
        zip(rows[0] + rows[2], rows[1] + rows[3], strict=True)
    )


def test_two_titles_side_by_side_over_their_paragraphs_are_no_table():
    pdf = Pdf()
    for x, title in ((72, "Arrivals"), (320, "Departures")):
        pdf.text(x, 120, title, font="hebo")
        pdf.paragraph(x, 134, width=110)
    assert pdf.tables() == []


def test_a_label_in_the_middle_of_its_rows_spans_them():
    rows = [
        ["Coast", "Port", "Ships"],
        ["", "Hull", "7"],
        ["East", "Leith", "12"],
        ["", "Wick", "4"],
        ["West", "Oban", "3"],
    ]
    pdf = Pdf()
    pdf.table([72, 160, 260, 340], 100, rows, across=(0, 1, 4, 5))
    assert '<tr><td rowspan="3">East</td><td>Hull</td>' in pdf.markdown()


def test_a_title_in_the_middle_of_a_row_spans_the_table():
    rows = [["Port", "Ships", "Dues"], [], ["Hull", "7", "18.10"], ["Wick", "4", "5.20"]]
    pdf = Pdf()
    pdf.table([72, 200, 290, 380], 100, rows, across=(0, 1, 2, 4))
    pdf.text(176, 130, "East coast", 9)
    assert '<tr><td colspan="3">East coast</td></tr>' in pdf.markdown()


def test_a_chart_beside_a_table_stays_out_of_it():
    rows = [["Port", "Ships", "Dues"], *([port, "7", "18.10"] for port in ("Hull", "Wick", "Oban", "Leith", "Ayr"))]
    pdf = Pdf()
    pdf.table([72, 200, 260, 320], 100, rows, across=(0, 1, 6))
    for x in (72, 320, 540):
        pdf.rule(x, 100, x, 208)
    for y in (100, 208):
        pdf.rule(320, y, 540, y)
    pdf.lines(330, 126, ["80", "60", "40", "20", "0"], 7, pitch=2.1)
    assert pdf.tables() == [rows]


def test_two_facing_pages_in_one_frame_are_no_table():
    pdf = Pdf().new_page(900, 400)
    lines = wrapped(f"{PROSE} {PROSE} {PROSE}", 330)
    for x in (60, 500):
        pdf.lines(x, 60, lines, pitch=1.6)
    pdf.table([20, 450, 880], 20, [[]], height=360, across=(0, 1), down=True)
    assert pdf.tables() == []


def test_a_right_to_left_line_that_runs_over_two_cells_is_cut_between_them():
    rows = [["שם הנמל", "סוג מטען"], ["חיפה צפון", "עץ וברזל"], ["אילת", "מלח גס"]]
    lines = []
    for number, row in enumerate(rows):
        y = 104 + 20 * number
        words = [
            Word(word, (right - 30 * place - 27, y, right - 30 * place, y + 10))
            for cell, right in zip(row, (395, 245), strict=True)
            for place, word in enumerate(cell.split())
        ]
        span = Span(" ".join(row), (words[-1].box[0], y, 395, y + 10), 10, "Sans")
        lines.append(Line(span.box, [span], words))
    rules = [(100, y, 400, y) for y in (100, 120, 140, 160)] + [(x, 100, x, 160) for x in (100, 250, 400)]
    assert [rows_of(block) for block in arrange(PageText(612, 792, lines, rules))] == [rows]


@pytest.mark.parametrize("text", ["₹1,20,000", "CHF 1'250.00", "1 250,00 kr", "(USD 5)", "0.2E+02", "7.6∗∗", "✓"])
def test_amounts_of_any_country_are_values(text):
    assert is_value(text)


@pytest.mark.parametrize("drop", [0, 5.5, 11])
def test_headings_that_wrap_are_one_head_wherever_the_others_stand(drop):
    rows = [["Cargo", "Crates", "Net weight", "Rebate", "Dues paid"], ["Figs", "12", "0.4", "", "9.10"]]
    xs, pdf = [50, -300, -370, -440, -510], Pdf()
    put(pdf, xs, 120, ["", "", "Net", "", "Dues"], "hebo")
    put(pdf, xs, 120 + drop, ["Cargo", "Crates", "", "Rebate"], "hebo")
    put(pdf, xs, 131, ["", "", "weight", "", "paid"], "hebo")
    put(pdf, xs, 148, rows[1])
    assert pdf.tables() == [rows]


def test_two_tables_side_by_side_stay_two():
    left = [["Landed", "Tonnes"], ["Herring", "41.5"], ["Cod", "12.0"], ["Ling", "3.2"]]
    right = [["Shipped", "Value"], ["Salt", "90.00"], ["Ice", "14.00"]]
    pdf = Pdf()
    pdf.table([50, 200, 270], 100, left, across=(1,))
    pdf.table([300, 450, 520], 100, right, across=(1,))
    assert pdf.tables() == [left, right]


def test_labels_beside_an_address_keep_their_values():
    rows = [["Vessel:", "Tern"], ["Flag:", "Malta"], ["Agent:", "Marr and Sons"]]
    pdf = Pdf()
    pdf.lines(50, 116, ["Harbour Office", "North Quay", "Leith"], pitch=1.25)
    for column, x in enumerate((340, 420)):
        pdf.lines(x, 100, [row[column] for row in rows], pitch=2.2)
    assert pdf.tables() == [rows]


def test_entries_that_open_a_table_without_a_head_or_a_date_stay_apart():
    rows = [["", "Cheque\nNumber 18", "7.25", "", "912.30"], ["", "Refund\nChandlers", "", "8.00", "920.30"]]
    rows += [[f"{day} June", "Cash\nQuay branch", "1.00", "", f"9{day}.30"] for day in (19, 18, 17)]
    pdf = ledger(1, rows=[[""], *rows])
    for y in (128, 180, 206, 232, 258):
        pdf.rule(46, y, 554, y)
    assert pdf.tables() == [flat(rows)]


def test_a_head_above_the_first_rule_keeps_headings_that_stand_half_a_line_apart():
    pdf = Pdf()
    pdf.text(64, 188, "Deductions", 9)
    pdf.lines(244, 182.5, ["This", "period"], 9)
    rows = [["Income tax", "11.65"], ["Pension", "9.89"], ["Total", "21.54"]]
    pdf.table([60, 240, 300], 200, rows, across=range(4))
    assert pdf.tables() == [[["Deductions", "This period"], *rows]]


def test_a_footer_in_columns_under_a_rule_is_no_part_of_the_table_above():
    pdf = Pdf()
    rows = [[str(number), "Rope and tar", "2", f"{number}.50"] for number in range(1, 7)]
    foot = pdf.table([60, 200, 380, 480, 540], 600, rows, height=14)
    pdf.rule(60, foot + 3, 540, foot + 3)
    for number, line in enumerate(
        [("Quay Ltd", "A. Moor", "Bank"), ("Saltby", "Court 12", "4471"), ("Mole", "Tax", "90")]
    ):
        for x, text in zip((64, 204, 384), line, strict=True):
            pdf.text(x, foot + 13 + 9 * number, text, 8)
    assert pdf.tables()[0] == rows
