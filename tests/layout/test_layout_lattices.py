"""Tables whose rules close every cell in."""

from layout_pages import Pdf, laid_out, rows_of

from unabridged.contract.page.blocks import Block, Cell
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.tables.lattice import lattices
from unabridged.convert.page.geometry import union
from unabridged.convert.page.phrases import Walls, phrases_of

XS = [60, 200, 340, 440]


def closed_in(pdf):
    text = read_text_layer(pdf.reopened()[0])
    return text, [each.block for each in lattices(phrases_of(text, Walls(text.rules)), text.rules)]


def ruled(rows, short):
    """The row edges in `short` are ruled only from the second column on."""
    pdf = Pdf()
    pdf.table(XS, 100, rows, across=set(range(len(rows) + 1)) - short, down=True)
    for edge in short:
        pdf.rule(XS[1], 100 + 18 * edge, XS[-1], 100 + 18 * edge)
    return pdf


def test_a_cell_spans_the_rows_that_no_rule_parts_it_from():
    rows = [["Harbour", "Ship", "Dues"], ["", "Heron", "71"], ["Hull", "Tern", "14"], ["", "Skua", "32"]]
    _, (table,) = closed_in(ruled(rows, {2, 3}))
    assert [(cell.text, cell.row, cell.rows) for cell in table.cells if cell.rows > 1] == [("Hull", 1, 3)]
    assert [row[1:] for row in rows_of(table)] == [row[1:] for row in rows]


def test_columns_of_values_in_one_box_are_no_cells():
    pdf = Pdf()
    rows = [["Harbour", "Ship", "Dues"], ["Hull\nWick", "Heron\nTern", "71\n14"]]
    pdf.table(XS, 100, rows, height=30, across=(0, 1, 2), down=True)
    assert closed_in(pdf)[1] == []


def test_labels_that_no_rules_part_are_not_proved_as_one_cell():
    rows = [["Item", "Rate", "Amount"], ["Pilotage", "4", "40.00"], ["Towage", "6", "90.00"], ["Berth", "2", "15.00"]]
    text, (merged,) = closed_in(ruled(rows, {2, 3}))
    assert rows_of(merged)[1][0] == "Pilotage Towage Berth"
    cells = [cell.text for block in laid_out(text, [merged]) for cell in block.cells]
    assert "Pilotage Towage Berth" not in cells


def test_a_table_that_cuts_a_wrapped_text_into_rows_gives_way_to_the_ruling():
    pdf = Pdf()
    remark = "The pilot was called and\nthe ship was held at\nthe outer light"
    rows = [["Harbour", "Remark", "Dues"], ["Hull", remark, "71"], ["Wick", "None", "14"]]
    pdf.table(XS, 100, rows, height=42, across=range(4), down=True)
    text, (right,) = closed_in(pdf)
    lines = [each for each in phrases_of(text, Walls(text.rules)) if each.text in remark.split("\n")]
    whole = next(cell for cell in right.cells if cell.text.startswith("The pilot"))
    cells = [cell.but(row=4) if cell.row == 2 else cell for cell in right.cells if cell is not whole]
    cells += [whole.but(row=1 + at, text=each.text, runs=(), box=each.box) for at, each in enumerate(lines)]
    cut = Block(kind="table", cells=tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))), box=right.box)
    (table,) = laid_out(text, [cut])
    assert rows_of(table) == [[cell.replace("\n", " ") for cell in row] for row in rows]


def test_a_note_that_runs_over_several_columns_is_not_the_start_of_the_cell_beneath():
    pdf, note = Pdf(), "Note: land it at the north quay before noon on a working day"
    rows = [["Order", "Article", "State", "Cost"], ["K-7", "", "Shipped"], ["", note], ["", "Gate hinge", "", "11.40"]]
    pdf.table([60, 140, 260, 440, 520], 100, [*rows, ["", "Latch set", "", "18.40"]], height=12, across=(0, 1, 5))
    assert "Gate hinge" in [cell for row in pdf.tables()[0] for cell in row]


def proposed(text, rows):
    """A table with these texts in its cells, each of which is one line of the page."""
    boxes = {line.text: line.box for line in text.lines}
    cells = [
        Cell(text=own, row=row, column=column, box=boxes[own])
        for row, texts in enumerate(rows)
        for column, own in enumerate(texts)
        if own
    ]
    return Block(kind="table", cells=tuple(cells), box=union(boxes.values()))


def test_the_lines_in_one_ruled_row_are_not_proved_as_two_rows():
    pdf = Pdf()
    rows = [["Trip", "Boat", "Quay"], ["41", "Heron\nOf Hull", "North\nSteps"], ["42", "Tern\nOf Wick", "Old\nBasin"]]
    pdf.table(XS, 100, rows, height=32, across=range(4), down=True)
    text, _ = closed_in(pdf)
    cut = [rows[0], ["41", "Heron", "North"], ["", "Of Hull", "Steps"], ["42", "Tern", "Old"], ["", "Of Wick", "Basin"]]
    (table,) = laid_out(text, [proposed(text, cut)], fast=True)
    assert rows_of(table) == [[cell.replace("\n", " ") for cell in row] for row in rows]


def test_one_cell_may_hold_two_numbers():
    pdf = Pdf()
    rows = [
        ["Harbour", "Master", "Call"],
        ["Hull", "Reed", "4471\n4472"],
        ["Wick", "Lund", "310"],
        ["Oban", "Marr", "88"],
    ]
    pdf.table(XS, 100, rows, height=30, across=range(5), down=True)
    assert rows_of(closed_in(pdf)[1][0])[1] == ["Hull", "Reed", "4471 4472"]
