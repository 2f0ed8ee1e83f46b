"""The checks on a layout: its letters and numbers, and the proof of a scan's order and columns."""

from dataclasses import replace
from functools import partial

import pytest
from evidence_pages import read
from layout_pages import PROSE, Pdf, rows_of, wrapped

from unabridged.contract.page.blocks import Block, Cell, Run
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.interfaces import Candidate
from unabridged.convert.layout.arrange import arrange
from unabridged.convert.layout.layouts import ProjectionLayout, RuleLayout, TabStopLayout
from unabridged.convert.page.geometry import union
from unabridged.convert.proof.letter_count import LettersKept
from unabridged.convert.proving.page import proved
from unabridged.render.structure.pages import render_pages

XS = [60, 220, 320, 420]
ROWS = [
    ["Item", "Out", "In"],
    ["Rope", "11.50", ""],
    ["Fees", "", "27.75"],
    ["Tar", "31.25", ""],
    ["Dues", "", "48.10"],
    ["Oars", "52.90", ""],
]
LONG = ROWS + ROWS[1:]


def text_of(pdf):
    return replace(read_text_layer(pdf.reopened()[0]), scanned=True)


def found(check, text, blocks):
    return list(check.examine(None, Candidate("text", text, tuple(blocks))))


def kinds(text, blocks):
    """What the proof makes of these blocks, with no other proposer to ask."""
    return [block.kind for block in proved(text, tuple(blocks), [lambda _: None])[0]]


def paragraph(lines):
    return Block(
        kind="paragraph", runs=(Run(text=" ".join(line.text for line in lines)),), box=union(line.box for line in lines)
    )


def row_by_row(text):
    rows = {}
    for line in text.lines:
        rows.setdefault(round(line.box[3]), []).append(line)
    return [rows[height] for height in sorted(rows)]


def ledger(rows=ROWS):
    pdf = Pdf()
    pdf.table(XS, 100, rows)
    return text_of(pdf)


def table(text, column_of):
    cells = (
        Cell(text=line.text, row=number, column=column_of(number, line), box=line.box)
        for number, row in enumerate(row_by_row(text))
        for line in row
    )
    return [Block(kind="table", cells=tuple(cells), box=union(line.box for line in text.lines))]


def column(line):
    return sum(line.box[0] > x for x in XS[1:])


@pytest.mark.parametrize(
    ("laid", "sound"), [("Due -1.900", True), ("Due 91,00", False), ("Due 1.900", False), ("Due -19.00", False)]
)
def test_a_number_keeps_its_sign_and_the_order_of_its_digits(laid, sound):
    pdf = Pdf()
    pdf.text(72, 100, "Due -1.900")
    assert (not found(LettersKept(), text_of(pdf), [Block(kind="paragraph", runs=(Run(text=laid),))])) == sound


def test_values_in_their_own_columns_pass():
    text = ledger()
    assert kinds(text, table(text, lambda _, line: column(line))) == ["table"]


@pytest.mark.parametrize(
    "laid",
    [
        lambda text: table(text, lambda _, line: min(column(line), 1)),
        lambda text: table(text, lambda row, line: column(line) + (row == 3 and column(line))),
        lambda text: map(paragraph, row_by_row(text)),
        lambda text: (paragraph([line]) for line in sorted(text.lines, key=column)),
    ],
    ids=["merged", "shifted", "a line for each row", "column by column"],
)
def test_values_that_would_lose_their_column_keep_their_positions(laid):
    text = ledger()
    assert kinds(text, laid(text)) == ["layout"]


def test_two_columns_are_not_read_across():
    pdf = Pdf()
    for x, words in ((60, PROSE), (320, "Beside it " + " ".join(reversed(PROSE.lower().split())))):
        pdf.lines(x, 400, wrapped(words, 170))
    text = text_of(pdf)

    assert kinds(text, map(paragraph, row_by_row(text))) == ["layout"] * 2
    assert kinds(text, arrange(text)) == ["paragraph"] * 2


def read_across(monkeypatch):
    """Our own rules then give a line of text for each row, and only the model is left to ask."""
    for layout in (TabStopLayout, ProjectionLayout):
        monkeypatch.setattr(layout, "arrange", lambda *_: None)
    monkeypatch.setattr(RuleLayout, "arrange", lambda self, page, text: tuple(map(paragraph, row_by_row(text))))
    monkeypatch.setattr("unabridged.convert.proving.trial.lattices", lambda *_: ())


def statement(rotation=0):
    pdf = Pdf()
    pdf.text(60, 70, "Cash book", 16, "hebo")
    pdf.table(XS, 100, LONG, across=range(len(LONG) + 1), down=True)
    pdf.page.set_rotation(rotation)
    return pdf.document


@pytest.mark.parametrize("rotation", [0, 90])
def test_the_model_lays_out_a_region_that_the_others_leave_unproved(tmp_path, monkeypatch, rotation):
    read_across(monkeypatch)
    record = read(tmp_path, statement(rotation))
    assert (record.state, [rows_of(block) for block in record.blocks if block.cells]) == ("accepted", [LONG])


def test_where_no_layout_holds_the_region_keeps_its_positions(tmp_path, monkeypatch):
    read_across(monkeypatch)
    (page,) = render_pages(partial(list, [read(tmp_path, statement(), name="fast")]))

    assert (page.state, [each.kind for each in page.findings]) == ("accepted", ["preserved"])
    assert "Item  Out    In\nRope  11.50\nFees         27.75\n" in page.markdown.replace("\n\n", "\n")


def test_a_preserved_block_with_no_place_as_in_an_office_files_picture_is_noted_for_the_page(tmp_path, monkeypatch):
    read_across(monkeypatch)
    record = read(tmp_path, statement(), name="fast")
    placeless = record.but(blocks=tuple(block.but(box=None, boxes=()) for block in record.blocks))
    (page,) = render_pages(partial(list, [placeless]))
    assert [(each.kind, each.region) for each in page.findings] == [("preserved", None)]


@pytest.mark.parametrize("mark", ["X", "40"])
@pytest.mark.parametrize("places", [(1, 2, 1), (1, 1, 1)])
def test_marks_that_only_their_column_explains_are_never_paragraphs(mark, places):
    pdf = Pdf()
    for x, heading in zip(XS, ("Check", "Pass", "Fail"), strict=False):
        pdf.text(x, 200, heading, font="hebo")
    for row, place in enumerate(places, 1):
        pdf.text(XS[0], 200 + 30 * row, "Lamps burn")
        pdf.text(XS[place], 200 + 30 * row, mark)
    text = text_of(pdf)
    assert kinds(text, map(paragraph, row_by_row(text))) == ["layout"]
