"""A field is a label with its own value, whole, and nothing that only stands near it."""

import pytest
from layout_pages import Pdf

from unabridged.render.output.blocks import with_blocks
from unabridged.render.output.splitting import Cutter


def fields(pdf):
    blocks = (block for _, own in with_blocks(pdf.pages()) for block in own)
    return [(each.label, each.value) for block in blocks for each in block.fields or ()]


def ruled(rows):
    pdf = Pdf()
    pdf.table([60, 160, 260, 400], 100, rows, across=range(len(rows) + 1), down=True)
    return pdf


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [
        (["Total:", "$", "1,200.00"], [("Total", "$ 1,200.00")]),
        (["Name:", "Date: 3 May 2024"], [("Date", "3 May 2024")]),
        (["Signature: ______________"], []),
    ],
)
def test_a_line(phrases, expected):
    pdf = Pdf()
    for number, phrase in enumerate(phrases):
        pdf.text(72 + 60 * number, 300, phrase)
    assert fields(pdf) == expected


def test_a_label_over_its_address_does_not_take_what_is_far_beside_it():
    pdf = Pdf()
    pdf.lines(72, 300, ["Bill to:", "Ann Reed", "4 Rope Walk"])
    pdf.text(440, 300, "Invoice 4711")
    assert ("Bill to", "Invoice 4711") not in fields(pdf)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["Net:", "EUR", "1,000.00"], ["Tax:", "EUR", "70.00"]], [("Net", "EUR 1,000.00"), ("Tax", "EUR 70.00")]),
        ([["Name", ":", "Ann Reed"], ["Berth", ":", "North"]], [("Name", "Ann Reed"), ("Berth", "North")]),
        (
            [["Name:", "", "Approved"], ["Phone:", "Fax: 555 1234", "Open"], ["Town:", "Saltby", "Shut"]],
            [("Town", "Saltby")],
        ),
        ([["Item:", "Out", "In"], ["Rope", "1.50", "2.50"], ["Tar", "3.50", "4.50"]], []),
    ],
)
def test_a_table(rows, expected):
    assert fields(ruled(rows)) == expected


def test_a_struck_value_stays_struck():
    pdf = ruled([["Fee:", "120.00", "Old"], ["Dues:", "95.00", "New"]])
    pdf.rule(164, 109, 192, 109)
    assert fields(pdf) == [("Fee", "~~120.00~~"), ("Dues", "95.00")]


def test_a_table_has_its_fields_on_every_page():
    pdf, rows = (
        Pdf(),
        [
            [f"{name}:", f"{number}.50"]
            for number, name in enumerate(["Rope", "Tar", "Oars", "Nets", "Fees", "Dues", "Tolls", "Pitch"])
        ],
    )
    pdf.table([60, 220, 320], 660, rows[:5], across=range(6), down=True)
    pdf.new_page().table([60, 220, 320], 60, rows[5:], across=range(4), down=True)
    assert (pdf.markdown().count("| --- |"), fields(pdf)) == (1, [(label[:-1], value) for label, value in rows])


def pieces(lines, indent=""):
    cutter, found = Cutter("\n".join(indent + line for line in ["```layout", *lines, "```"])), []
    while not cutter.done:
        found.append(cutter.take(lambda piece: len(piece) <= 110).splitlines())
    assert len(found) > 1 and all((each[0], each[-1]) == (f"{indent}```layout", f"{indent}```") for each in found)
    return [each[1:-1] for each in found]


def test_the_pieces_of_a_form_repeat_none_of_its_answers():
    lines = ["Name: Ann Reed    Status: Rejected", *(f"Berth {n}:    {n}.50" for n in range(12))]
    assert [line for piece in pieces(lines) for line in piece] == lines


def test_heads_under_a_title_are_repeated_without_any_figures():
    lines = ["Harbour crew", "Name    Post", *["Reed    Mate"] * 14]
    assert all(piece[:2] == lines[:2] for piece in pieces(lines))


def test_a_block_that_is_set_in_to_keep_a_comment_shut_keeps_its_fences():
    assert pieces(["Item   Sum", *["<!--   1.50"] * 14], " ")[-1][0] == " Item   Sum"
