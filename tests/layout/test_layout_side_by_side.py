import pytest
from layout_pages import PROSE, Pdf, wrapped

BILL_TO = ["Bill to", "Marsh Chandlers", "4 Rope Walk", "Saltby SB1 9XW"]
SHIP_TO = ["Ship to", "Ebb Tide Stores", "Unit C, Old Dock", "Kelpham KP3 2AA"]
LETTERHEAD = ["Nordkai GmbH", "Hafenweg 3", "24103 Kiel", "Germany"]
REFERENCES = ["Our ref: NK/77", "Your ref: none", "Date: 3 May 2026"]
SIGNATURES = (
    ["For the seller", "", "", "______________", "Ann Reed"],
    ["For the buyer", "", "", "______________", "Bo Lund"],
)
ORDERS = {
    "across": lambda x, y: (y, x),
    "left first": lambda x, y: (x, y),
    "right first": lambda x, y: (-x, y),
    "across from the right": lambda x, y: (y, -x),
}


def drawn(left, right, order, size=10, pitch=1.3):
    pdf = Pdf()
    pdf.paragraph(72, 130)
    cells = [
        (x, 200 + pitch * size * row, text) for x, side in ((72, left), (330, right)) for row, text in enumerate(side)
    ]
    for x, y, text in sorted(cells, key=lambda cell: ORDERS[order](*cell[:2])):
        if text:
            pdf.text(x, y, text, size)
    pdf.paragraph(72, 520)
    return pdf


def flat(pdf):
    return " ".join(pdf.markdown().replace("\\", "").split())


def whole(lines):
    return " ".join(filter(None, lines))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("size", "pitch"), [(9, 1.2), (10, 1.8)])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        (BILL_TO, SHIP_TO),
        (LETTERHEAD, REFERENCES),
        (["From:", "", "Ann Reed", "Harbour office"], ["To:", "", "Bo Lund", "Pilots' lodge"]),
        SIGNATURES,
    ],
)
def test_blocks_side_by_side_are_read_in_turn(left, right, order, size, pitch):
    text = flat(drawn(left, right, order, size, pitch))
    as_table = f"| {left[0]} | {right[0]} |" in text and right is not REFERENCES
    assert as_table or f"{whole(left)} {whole(right)}" in text


def test_names_under_drawn_lines_stay_with_their_titles():
    pdf = drawn(["Ann Reed", "Harbour master"], ["Bo Lund", "Pilot"], "across")
    pdf.rule(72, 186, 220, 186)
    pdf.rule(330, 186, 480, 186)
    assert "Ann Reed Harbour master Bo Lund Pilot" in flat(pdf)


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["Name", "Street", "Town"], ["Marsh Chandlers", "4 Rope Walk", "Saltby SB1 9XW"]),
        (["Holder:", "Berth:", "Remark:"], ["Ann Reed", "North quay", "Note: paid"]),
        (["3.1.1", "3.1.2", "3.1.3"], ["Stage one: the lock", "Stage two: the basin", "Stage three: the quay"]),
        (["Dues", "2024 Harbour levy", "Pilotage"], ["12.50", "7.00", "31.25"]),
    ],
)
def test_a_label_keeps_the_value_beside_it(labels, values):
    text = flat(drawn(labels, values, "across")).replace(" | ", " ")
    assert all(f"{label} {value}" in text for label, value in zip(labels, values, strict=True))


@pytest.mark.parametrize("order", ["left first", "right first", "across"])
def test_formulas_level_in_two_columns_do_not_interleave_them(order):
    pdf, cells = Pdf(), []
    for x, name in ((72, "Left"), (306, "Right")):
        for top, part in ((200, "upper"), (310, "lower")):
            lines = wrapped(f"{name} {part} {PROSE.lower()}", 220)
            cells += [(x, top + 12 * row, line) for row, line in enumerate(lines)]
        cells += [(x + 70, 282, "a = b + c"), (x + 208, 282, f"({1 + (x > 72)})")]
    side = {"left first": 1, "right first": -1, "across": 0}[order]
    for x, y, text in sorted(cells, key=lambda cell: (side * (cell[0] > 300), cell[1], cell[0])):
        pdf.text(x, y, text)
    text = flat(pdf)
    places = [text.index(each) for each in ("Left upper", "(1)", "Left lower", "Right upper", "(2)", "Right lower")]
    assert places == sorted(places)


def test_a_formulas_number_does_not_open_the_line_beside_it():
    pdf = Pdf()
    pdf.paragraph(72, 200, width=220)
    pdf.text(140, 272, "a = b + c")
    pdf.text(280, 272, "(1)")
    pdf.paragraph(72, 296, width=220)
    pdf.paragraph(306, 200, f"{PROSE} {PROSE}", width=220)
    assert pdf.markdown().split("\n\n") == [PROSE, "a = b + c (1)", PROSE, f"{PROSE} {PROSE}"]


@pytest.mark.parametrize("colon", [":", ""])
def test_an_address_is_no_column_of_the_fields_beside_it(colon):
    pdf = Pdf()
    fields = [("Account", "5241"), ("Opening balance", "324.97"), ("Branch", "5728"), ("Sheet", "12")]
    for row, (line, (label, value)) in enumerate(zip(BILL_TO, fields, strict=True)):
        for x, text in ((72, line), (330, label + colon), (450, value)):
            pdf.text(x, 200 + 13 * row, text)
    text = flat(pdf).replace(" | ", " ")
    assert whole(BILL_TO) in text
    assert all(f"{label}{colon} {value}" in text for label, value in fields)


def test_facing_pages_on_one_sheet_are_read_in_turn():
    pdf = Pdf()
    pdf.document.delete_page(0)
    pdf.new_page(1000, 700)
    for x, name, number in ((60, "West", "16"), (560, "East", "17")):
        rows = [[f"{name} {port}", "12"] for port in ("Leith", "Hull", "Wick")]
        pdf.table([x, x + 200, x + 300], 200, rows)
        pdf.text(x + 180, 670, number)
    text = flat(pdf)
    assert text.rindex("West") < text.index("East")


def boxed(left, right):
    pdf = drawn(left, right, "across")
    for x in (66, 324):
        pdf.page.draw_rect((x, 186, x + 230, 250), width=0.6)
    return pdf


def test_drawn_boxes_are_read_in_turn():
    left, right = ["Our marks", "Berth 12", "Order 5512"], ["Your marks", "Hull 88", "Flag red", "Crew 9"]
    assert f"{whole(left)} {whole(right)}" in flat(boxed(left, right))


def test_a_box_of_labels_keeps_to_its_box_of_values():
    text = flat(boxed(["Dues", "Berth 12", "Pilotage"], ["12.50", "7.00", "31.25"]))
    assert "Berth 12 7.00" in text.replace("| ", "")


def test_a_value_that_the_file_has_last_stays_with_its_label():
    pdf = Pdf()
    pdf.text(380, 200, "Already paid:")
    pdf.paragraph(72, 212, width=280)
    pdf.text(72, 200, "Terms")
    pdf.text(500, 206, "14.00")
    assert "Already paid: 14.00" in flat(pdf)
