"""The proof sees a page and a proposal. What fails it goes to the next proposer, and then keeps its positions."""

import random
import re
from collections import Counter

import pytest
from layout_pages import PROSE, Pdf, laid_out, record_of, rows_of, wrapped

from unabridged.contract.page.blocks import Block, Cell, Run
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.parts import parts_of
from unabridged.convert.page.channels import Geometry
from unabridged.convert.page.geometry import union
from unabridged.convert.page.phrases import Walls, cut, phrases_of
from unabridged.convert.proof.grid import PlacedTable
from unabridged.convert.proof.proposal import Proposal
from unabridged.convert.proof.regions import unproved
from unabridged.convert.proof.table_cells import parts_a_sign
from unabridged.convert.proof.table_rows import cuts_a_list
from unabridged.convert.proving.page import proved
from unabridged.render.output.blocks import with_blocks
from unabridged.render.output.splitting import Cutter
from unabridged.render.structure.pages import render_pages

XS = [60, 220, 320, 420]
LEDGER = [
    ["Item", "Out", "In"],
    ["Rope", "11.50", ""],
    ["Fees", "", "27.75"],
    ["Tar", "31.25", ""],
    ["Dues", "", "48.10"],
    ["Oars", "52.90", ""],
]


def text_of(pdf):
    return read_text_layer(pdf.reopened()[0])


def ledger(rows=LEDGER, **how):
    pdf = Pdf()
    pdf.table(XS, 100, rows, **how)
    return text_of(pdf)


def lines_of(text):
    rows = {}
    for line in text.lines:
        rows.setdefault(round(line.box[3]), []).append(line)
    return [rows[height] for height in sorted(rows)]


def column(line):
    return sum(line.box[0] > x for x in XS[1:])


def paragraph(lines):
    runs = (Run(text=" ".join(line.text for line in lines)),)
    return Block(kind="paragraph", runs=runs, box=union(line.box for line in lines))


def table(rows, place=lambda row, line: (row, column(line))):
    held = {}
    for number, row in enumerate(rows):
        for line in row:
            held.setdefault(place(number, line), []).append(line)
    cells = (
        Cell(text=" ".join(line.text for line in own), row=row, column=at, box=union(line.box for line in own))
        for (row, at), own in sorted(held.items())
    )
    return Block(kind="table", cells=tuple(cells), box=union(line.box for row in rows for line in row))


def questions(text, blocks):
    walls = Walls(text.rules)
    phrases = phrases_of(text, walls)
    return [each.question for each in unproved(Proposal(blocks, phrases, Geometry(phrases, text.rules, walls)))]


def with_no_other_proposer(text, blocks):
    return proved(text, blocks, [lambda part: None])


WRONG = {
    "two columns in one": (lambda rows: [table(rows, lambda row, line: (row, min(column(line), 1)))], "table"),
    "a value in the next column": (
        lambda rows: [table(rows, lambda row, line: (row, column(line) + (row == 3 and column(line))))],
        "table",
    ),
    "a value in the next row": (
        lambda rows: [table(rows, lambda row, line: (row + (row == 2 and column(line) > 0), column(line)))],
        "neighbours",
    ),
    "the head left outside": (lambda rows: [paragraph(rows[0]), table(rows[1:])], "table"),
    "the last row left outside": (lambda rows: [table(rows[:-1]), paragraph(rows[-1])], "table"),
    "torn in two": (lambda rows: [table(rows[:3]), table(rows[3:])], "table"),
    "a line for each row": (lambda rows: [*map(paragraph, rows)], "paragraph"),
    "one paragraph": (lambda rows: [paragraph([line for row in rows for line in row])], "paragraph"),
    "column by column": (
        lambda rows: [paragraph([line]) for line in sorted((line for row in rows for line in row), key=column)],
        "neighbours",
    ),
}


def test_the_right_table_is_proved():
    text = ledger()
    assert questions(text, [table(lines_of(text))]) == []


@pytest.mark.parametrize("way", WRONG)
def test_a_wrong_proposal_fails_its_question_and_the_next_proposer_or_the_positions_mend_it(way):
    text, (propose, question) = ledger(), WRONG[way]
    blocks = propose(lines_of(text))
    (kept,), doubts = with_no_other_proposer(text, blocks)
    head, *rows = [line for line in kept.runs[0].text.splitlines() if line]

    assert (questions(text, blocks), kept.kind, kept.unproved, doubts) == ([question], "layout", question, [])
    for row, (label, out, in_) in zip(rows, LEDGER[1:], strict=True):
        assert (row.split(), row.index(out or in_)) == ([label, out or in_], head.index("Out" if out else "In"))
    assert [rows_of(block) for block in laid_out(text, blocks)] == [LEDGER]


def test_a_line_that_may_belong_to_either_row_is_proved_only_by_a_rule():
    rows = [LEDGER[0], ["Rope", "11.50", ""], ["Cash", "", ""], ["Fees", "", "27.75"], ["Tar", "31.25", ""]]

    def asked(**how):
        text = ledger(rows, **how)
        return questions(text, [table(lines_of(text), lambda row, line: (row - (row > 2), column(line)))])

    assert (asked(), asked(across=(0, 1, 2, 4, 5))) == (["ambiguous"], [])


@pytest.mark.parametrize("gutter", [4, 40])
def test_two_columns_that_were_read_across_are_read_in_turn(gutter):
    pdf, texts = Pdf(), (PROSE, f"Beside it {PROSE.lower()}")
    for x, words in zip((60, 230 + gutter), texts, strict=True):
        pdf.lines(x, 400, wrapped(words, 170))
    text = text_of(pdf)
    blocks = [paragraph([line for row in lines_of(text) for line in row])]

    assert [block.text for block in laid_out(text, blocks)] == [*texts]


def form():
    pdf = Pdf()
    y = pdf.paragraph(72, 130) + 20
    rows = [
        [(72, "Surname"), (200, "Given name"), (400, "Born")],
        [(76, "Reed"), (204, "Ann"), (404, "3 May 1980")],
        [(72, "Street and number"), (300, "Town"), (470, "Code")],
        [(76, "4 Rope Walk, behind the old chandlery"), (304, "Saltby on the Marsh, Kent"), (474, "SB1")],
        [(72, "Berth:"), (120, "North 12"), (250, "Dues:"), (300, "41.50")],
    ]
    for number, row in enumerate(rows):
        for x, words in row:
            pdf.text(x, y + 14 * number, words)
    pdf.paragraph(72, y + 110, f"Later. {PROSE}")
    return pdf


def test_a_form_keeps_its_positions_with_a_note_and_the_prose_around_it_stays_prose():
    (page,) = form().pages(fast=True)
    before, kept, after = page.parts
    lines = kept.markdown.splitlines()
    (note,) = page.findings

    assert (before.markdown, lines[0], after.markdown) == (PROSE, "```layout", f"Later. {PROSE}")
    for heads, values, pairs in ((1, 2, [("Given name", "Ann"), ("Born", "3 May")]), (3, 4, [("Code", "SB1")])):
        assert all(abs(lines[heads].index(head) - lines[values].index(value)) <= 2 for head, value in pairs)
    assert (page.state, note.kind, note.weight, note.region) == ("accepted", "preserved", "note", kept.boxes[0])


def test_the_model_reads_a_form_field_by_field():
    lines = [line.strip() for line in form().markdown().splitlines() if line]
    assert lines[1:-1] == [
        *("Surname", "Reed", "Given name", "Ann", "Born", "3 May 1980"),
        *("Street and number", "4 Rope Walk, behind the old chandlery", "Town", "Saltby on the Marsh, Kent"),
        *("Code", "SB1", "Berth: North 12", "Dues: 41.50"),
    ]


def test_columns_of_spaces_that_no_line_needs_are_squeezed_out():
    text = ledger()
    (kept,), _ = with_no_other_proposer(text, [*map(paragraph, lines_of(text))])

    assert [line for line in kept.runs[0].text.splitlines() if line][:3] == [
        "Item  Out    In",
        "Rope  11.50",
        "Fees         27.75",
    ]


def test_a_preserved_region_keeps_what_is_struck_or_raised():
    pdf = Pdf()
    pdf.table(XS, 100, LEDGER)
    pdf.rule(224, 127, 247, 127)
    pdf.text(pdf.text(324, 130, "10", 9), 126, "3", 6)
    text = text_of(pdf)
    (kept,), _ = with_no_other_proposer(text, [paragraph(text.lines)])

    assert "Rope ~~11.50~~ 10^3" in " ".join(kept.runs[0].text.split())


def test_print_over_print_is_in_doubt():
    pdf = Pdf()
    pdf.table(XS, 100, LEDGER)
    pdf.text(224.5, 130, "99.99", 9)
    text = text_of(pdf)
    _, (doubt,) = with_no_other_proposer(text, [paragraph(text.lines)])

    assert (doubt.weight, 220 < doubt.region[0] < doubt.region[2] < 260) == ("material", True)


def test_answers_that_the_file_has_last_stay_with_their_labels():
    pdf, fields = Pdf(), [("Holder", "Ann Reed"), ("Berth", "North 12"), ("Dues paid", "41.50")]
    for number, (label, _) in enumerate(fields):
        pdf.text(72, 200 + 40 * number, f"{label}:")
    pdf.paragraph(72, 340)
    for number, (_, value) in enumerate(fields):
        pdf.text(180, 198 + 40 * number, value, 11, "cour")
    blocks = [block for _, own in with_blocks(pdf.pages()) for block in own]

    assert [(each.label, each.value) for block in blocks for each in block.fields or ()] == fields
    assert blocks[-1].markdown == PROSE


def test_each_card_keeps_its_heading():
    pdf, cards = (
        Pdf(),
        [
            (name, f"{name} are counted by the clerk on duty before the evening tide.")
            for name in ("Ships", "Crews", "Dues")
        ],
    )
    for x, (name, _) in zip((60, 240, 420), cards, strict=True):
        pdf.text(x, 200, name, 13, "hebo")
    for x, (_, words) in zip((60, 240, 420), cards, strict=True):
        pdf.lines(x, 222, wrapped(words, 130))

    assert re.sub("[#*]", "", pdf.markdown()).split() == " ".join(each for card in cards for each in card).split()


@pytest.mark.parametrize("seed", range(40))
def test_whatever_is_proposed_every_word_is_given_once(seed):
    chance, pdf = random.Random(seed), Pdf()
    for number in range(40):
        pdf.text(chance.choice(XS) + chance.choice((0, 0, 0, 25)), 100 + 13 * chance.randrange(20), f"w{number}x")
    text = text_of(pdf)
    blocks = [paragraph(text.lines[at : at + 4]) for at in range(0, len(text.lines), 4)]
    written = " ".join(plain for block in laid_out(text, blocks) for plain in (block.text,))

    assert Counter(re.findall(r"w\d+x", written)) == Counter(
        re.findall(r"w\d+x", " ".join(line.text for line in text.lines))
    )


def test_a_stroke_through_single_characters_strikes_only_those():
    pdf = Pdf()
    start = pdf.text(72, 200, "The fee is $1")
    end = pdf.text(start, 200, "2")
    pdf.text(end, 200, "5,000 a year.")
    pdf.rule(start, 197, end, 197)

    assert re.fullmatch(r"The fee is \\?\$1(~~|<s>)2(~~|</s>)5,000 a year\.", pdf.markdown())


def test_each_cell_and_each_field_has_its_place():
    pdf = Pdf()
    pdf.text(72, 200, "Invoice number: 4711")
    pdf.paragraph(72, 230, "Note: the clerk has copied each entry into a second book, as the rules ask of him.")
    pdf.table(XS, 300, LEDGER, across=range(7), down=True)
    ((_, (field, sentence, grid)),) = with_blocks(pdf.pages())
    (found,), (place,) = field.fields, next(cell for cell in grid.cells if cell.text == "27.75").regions

    assert (field.kind, found.label, found.value, found.regions) == ("field", "Invoice number", "4711", field.regions)
    assert (sentence.kind, sentence.fields) == ("paragraph", None)
    assert (place.page, 320 < place.box[0] < place.box[2] < 420, 336 < place.box[1] < place.box[3] < 354) == (
        1,
        True,
        True,
    )


def test_a_figure_under_two_columns_does_not_join_the_table_of_the_page_before():
    def markdown(value):
        pdf = Pdf()
        pdf.table([60, 220, 260, 320], 640, LEDGER, across=range(7))
        pdf.new_page().table([60, 220, 260, 320], 60, [["Pitch", value], ["Nets", "12.00"], ["Floats", "13.00"]])
        return pdf.markdown()

    assert "| Oars | 52.90 |  |\n| Pitch | 10.00 |  |" in markdown("10.00")
    assert "| Oars | 52.90 |  |\n| Pitch" not in markdown("1,000,000,000.00")


@pytest.mark.parametrize("size", [70, 100, 160])
def test_a_preserved_block_is_cut_between_its_lines_and_repeats_its_heads(size):
    text = ledger([LEDGER[0], *LEDGER[1:] * 4])
    blocks, _ = with_no_other_proposer(text, [paragraph(text.lines)])
    (page,) = render_pages(lambda: [record_of(text).but(blocks=tuple(blocks))])
    cutter, pieces = Cutter(page.markdown), []
    while not cutter.done:
        pieces.append(cutter.take(lambda piece: len(piece) <= size).splitlines())

    assert len(pieces) > 1 and all(
        (*piece[:2], piece[-1]) == ("```layout", "Item  Out    In", "```") for piece in pieces
    )
    assert [line for piece in pieces for line in piece[2:-1] if line] == [
        line for line in page.markdown.splitlines()[2:-1] if line
    ]


@pytest.mark.parametrize(("beneath", "objected"), [("· Tar", ["· Rope"]), ("Tar is sold at the quay.", [])])
def test_a_table_may_not_end_within_a_cells_list(beneath, objected):
    rows = [["Store", "Stock"], ["North", "None"], ["South", "· Rope"], ["", beneath]]
    phrases = phrases_of(ledger(rows, height=14), Walls([]))
    boxes = {each.text: each.box for each in phrases}
    places = [(row, column, text) for row, own in enumerate(rows[:3]) for column, text in enumerate(own)]
    cells = tuple(Cell(text=text, row=row, column=column, box=boxes[text]) for row, column, text in places)
    table = Block(kind="table", cells=cells, box=union(cell.box for cell in cells))
    proposal = Proposal([table], phrases, Geometry(phrases, [], Walls([])))

    assert [each.cell.text for each in cuts_a_list(PlacedTable(proposal, 0))] == objected


@pytest.mark.parametrize(("ruled", "parts"), [((), 2), ((90, 150, 210), 1)])
def test_a_region_is_not_cut_at_a_gutter_that_its_rows_rules_cross(ruled, parts):
    pdf = Pdf()
    for y in (104, 164):
        pdf.paragraph(60, y, width=230, size=8)
        pdf.paragraph(310, y + 2, width=230, size=8)
    for y in ruled:
        pdf.rule(56, y, 544, y)
    text = text_of(pdf)
    phrases = phrases_of(text, walls := Walls(text.rules))
    near = Geometry(phrases, text.rules, walls)
    for channel in near.channels:
        channel.parts = "gutter"

    assert len(parts_of(phrases, near, across=False)) == parts


@pytest.mark.parametrize(("x", "parted"), [(229, True), (290, False)])
def test_a_minus_may_not_be_a_cell_beside_its_number(x, parted):
    pdf = Pdf()
    pdf.table(XS, 100, [["Probe", "Potential"], ["North", "-"]])
    pdf.text(x, 130, "0.93", 9)
    phrases = phrases_of(text_of(pdf), Walls([]))
    words = {word.text: word.box for each in phrases for word in cut(each, lambda *_: True)}
    places = [("Probe", 0, 0), ("Potential", 0, 1), ("North", 1, 0), ("-", 1, 1), ("0.93", 1, 2)]
    cells = tuple(Cell(text=text, row=row, column=column, box=words[text]) for text, row, column in places)
    table = Block(kind="table", cells=cells, box=union(words.values()))

    assert any(parts_a_sign(PlacedTable(Proposal([table], phrases, Geometry(phrases, [], Walls([]))), 0))) == parted


@pytest.mark.parametrize(("first", "count", "failed"), [(1, 3, []), (2, 1, ["table"])])
def test_a_groups_head_covers_all_the_columns_that_it_tells_apart(first, count, failed):
    pdf, xs = Pdf(), [60, 150, 210, 270, 330, 390, 450, 510]
    body = [[name, *(f"{at + 2}{column}.5" for column in range(6))] for at, name in enumerate(["Hull", "Wick", "Oban"])]
    pdf.table(xs, 100, [["", "", "In", "", "", "Out", ""], ["Port", *["Low", "Mean", "High"] * 2], *body])
    text = text_of(pdf)
    whole = table(lines_of(text), lambda row, line: (row, sum(line.box[0] > x for x in xs[1:])))
    cells = [c.but(column=c.column - 2 + first, columns=count) if not c.row else c for c in whole.cells]
    assert questions(text, [whole.but(cells=tuple(cells))]) == failed
