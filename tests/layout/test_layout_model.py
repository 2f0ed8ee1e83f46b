"""Our layout model finds tables that the rules cannot, and the proof still decides."""

from dataclasses import replace
from functools import partial

import numpy as np
from layout_pages import Pdf, rows_of

from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.layouts import ModelLayout, RuleLayout
from unabridged.convert.layout.learned import opinion
from unabridged.convert.layout.learned.clusters import clusters_of
from unabridged.convert.page.phrases import Walls, phrases_of
from unabridged.convert.proof.letter_count import fault_in
from unabridged.convert.proving.page import proved

XS = [60, 220, 320, 420, 520]
DUES = [
    ["Harbour", "Ships", "Tonnage", "Dues"],
    ["Hull", "71", "4,310", "1,318.10"],
    ["Wick", "14", "920", "205.20"],
    ["Oban", "32", "2,675", "809.00"],
    ["Leith", "58", "3,140", "1,027.45"],
]


def dues():
    pdf = Pdf()
    pdf.paragraph(60, 80)
    pdf.paragraph(60, pdf.table(XS, 140, DUES, across=(0, 1, 5)) + 30)
    return read_text_layer(pdf.reopened()[0])


def order():
    """Each record has a table of its own weeks, in other columns."""
    pdf, xs, inner = Pdf(), [40, 80, 150, 300, 400, 480], [95, 175, 250, 345]
    for x, head in zip(xs, ["Line", "Station", "Programme", "Starts", "Spots", "Amount"], strict=True):
        pdf.text(x, 100, head, 9, "hebo")
    for at, name in enumerate(["Morning tides", "Harbour news", "Late forecast", "Coast watch"]):
        y = 118 + 42 * at
        pdf.rule(36, y - 12, 540, y - 12)
        rows = [
            (xs, [f"{at + 1}", "WQX", name, f"03/0{at + 2}/24", f"{at + 3}", f"${at + 2}50.00"]),
            (inner, ["From", "Until", "Weekdays", "Rate"]),
            (inner, [f"03/0{at + 2}/24", f"03/1{at + 2}/24", "MTW----", f"${at + 4}0.00"]),
        ]
        for line, (places, texts) in enumerate(rows):
            for x, text in zip(places, texts, strict=True):
                pdf.text(x, y + 12 * line, text, 9)
    return read_text_layer(pdf.reopened()[0])


def found(text):
    return [*ModelLayout().opinion(phrases_of(text, Walls(text.rules)), text.rules).tables()]


def laid_out(text, model):
    rules = partial(RuleLayout().arrange, None)
    return proved(text, rules(text), [rules], model)[0]


def test_it_finds_a_table_among_prose_and_finds_the_same_again():
    (table,), (again,) = found(dues()), found(dues())
    assert rows_of(table.block) == DUES
    assert (table.block, table.doubt) == (again.block, again.doubt)


def test_the_tables_inside_records_get_columns_of_their_own():
    text = order()
    assert [block.kind for block in laid_out(text, None)] == ["layout"]
    (table,) = laid_out(text, ModelLayout().opinion)
    assert fault_in([table], text) is None
    assert rows_of(table)[1:4] == [
        ["1", "WQX", "Morning tides", "03/02/24", "3", "$250.00", *[""] * 4],
        [*[""] * 6, "From", "Until", "Weekdays", "Rate"],
        [*[""] * 6, "03/02/24", "03/12/24", "MTW----", "$40.00"],
    ]


def changed(monkeypatch, change):
    tables = opinion.Opinion.tables
    monkeypatch.setattr(opinion.Opinion, "tables", lambda own: map(change, tables(own)))
    return ModelLayout().opinion


def test_a_table_that_it_doubts_is_preserved(monkeypatch):
    doubting = changed(monkeypatch, partial(replace, doubt=1))
    assert [block.kind for block in laid_out(order(), doubting)] == ["layout"]


def test_no_belief_passes_a_figure_under_the_wrong_head(monkeypatch):
    def mistaken(table):
        moved = {"$450.00": 4, "5": 5}
        cells = [cell.but(column=moved.get(cell.text, cell.column)) for cell in table.block.cells]
        block = table.block.but(cells=tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))))
        return replace(table, block=block, doubt=0, doubt_of_extent=0)

    assert [block.kind for block in laid_out(order(), changed(monkeypatch, mistaken))] == ["layout"]


def test_a_sure_table_mends_a_proved_one_and_a_doubted_table_does_not(monkeypatch):
    text, rules = dues(), partial(RuleLayout().arrange, None)
    text.rules = []
    before, table, after = rules(text)
    shifted = [cell.but(column=cell.column + (cell.column > 0)) for cell in table.cells]
    proposal = [before, table.but(cells=tuple(shifted)), after]

    def rows(model):
        return rows_of(proved(text, proposal, [rules], model)[0][1])

    assert rows(None)[0] == ["Harbour", "", "Ships", "Tonnage", "Dues"]
    assert rows(ModelLayout().opinion) == DUES
    assert rows(changed(monkeypatch, partial(replace, doubt=0.4))) == rows(None)


def test_it_passes_over_more_text_than_it_can_afford(monkeypatch):
    monkeypatch.setattr(opinion, "MOST_SNIPPETS", 10)
    assert [block.kind for block in laid_out(order(), ModelLayout().opinion)] == ["layout"]


def test_one_mistaken_pair_neither_joins_two_sets_nor_parts_one():
    chances = np.kron(np.eye(2), np.full((3, 3), 0.8)).astype(np.float32) + 0.1
    chances[0, 1] = chances[1, 0] = 0.3
    chances[2, 3] = chances[3, 2] = 0.7
    assert clusters_of(chances) == [[0, 1, 2], [3, 4, 5]]


def test_the_weights_are_in_the_fingerprint():
    assert len(ModelLayout().versions()["layout_weights"]) == 12
