"""The benchmark of generated documents: its scorer is strict about meaning only, and its documents are seeded."""

import sys
from html import escape
from pathlib import Path
from random import Random

import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench"))

from generated import report, truth
from generated.checks import wrong_values
from generated.kinds import FACES, KINDS, build
from generated.make import absent, make
from generated.model import Beside, Columns, Text
from generated.reading import read
from generated.truth import Truth, Value

HEAD = "| Details | Paid out | Paid in |\n|---|---|---|\n"
HTML = "<table><tr><th>Details</th><th>Paid out</th><th>Paid in</th></tr><tr><td>Elm Stores Ref 7</td>{}</tr></table>"
DEBIT = Value("cell", "−1,200.50", "Paid\nout", "Elm Stores\nRef 7", "Details\nPaid out\nPaid in")
PENSION = Value("cell", "40.00", "Amount", "Pension", "Earnings\nAmount\nDeductions")
PAYSLIP = "| Earnings | Amount | Deductions | Amount |\n|---|---|---|---|\n"
TOTAL = Value("pair", "12.50", "Total due")
COMB = Value("pair", "QK12", "Reference")
MILK = Value("tick", "☑", "Milk", "before", "Tea\nMilk")
TEA = Value("tick", "☐", "Tea", "after", "Tea\nMilk")
BILL_TO = Value("address", "Elm Stores\n4 Mill Lane", "Bill to", others="Ship to\nOak Motors\n9 Quay Road")


def is_right(value, markdown):
    return not wrong_values([value], read(markdown))


@pytest.mark.parametrize(
    ("value", "markdown"),
    [
        (DEBIT, HEAD + "| **Elm Stores**<br>Ref 7 | \\-1,200.50 | |"),
        (DEBIT, HEAD + "| Elm Stores | | |\n| Ref 7 | −1,200.50 | |"),
        (DEBIT, "| | Paid | Paid |\n|-|-|-|\n| Details | out | in |\n| Elm Stores Ref 7 | -1,200.50 | |"),
        (DEBIT, HEAD.replace("Paid out", "March Paid out") + "| Elm Stores Ref 7 | -1,200.50 | |"),
        (DEBIT, HTML.format("<td>-1,200.50</td><td></td>")),
        (DEBIT, HTML.format("<td></td><td>-1,200.50</td>").replace("<th>Paid out", '<th colspan="2">Paid out')),
        (PENSION, PAYSLIP + "| Bonus | 9.00 | Pension | 40.00 |"),
        (TOTAL, "**Total due:** 12.50"),
        (TOTAL, "Total due\n\n12.50"),
        (TOTAL, "| Total due | | 12.50 |\n|-|-|-|"),
        (TOTAL, "| Tax | Total due |\n|-|-|\n| 2.00 | 12.50 |"),
        (COMB, "| Reference | Q | K | 1 | 2 | |\n|-|-|-|-|-|-|"),
        (MILK, "☐ Tea ☒ Milk"),
        (MILK, "- [ ] Tea\n- [x] Milk"),
        (TEA, "Tea ☐ Milk ☑"),
        (TEA, "☐ Tea ☑ Milk"),
        (BILL_TO, "## Bill to\n\nElm Stores\n4 Mill Lane\n\nShip to\nOak Motors"),
        (BILL_TO, "| Bill to | Ship to |\n|-|-|\n| Elm Stores | Oak Motors |\n| 4 Mill Lane | 9 Quay Road |"),
    ],
)
def test_a_value_is_right_in_any_form_that_keeps_its_meaning(value, markdown):
    assert is_right(value, markdown)


@pytest.mark.parametrize(
    ("value", "markdown"),
    [
        (DEBIT, HEAD + "| Elm Stores Ref 7 | | -1,200.50 |"),
        (DEBIT, HEAD + "| Elm Stores Ref 7 | 1,200.50 | |"),
        (DEBIT, HEAD + "| Elm Stores Ref 7 | -1,200.50 DRAFT | |"),
        (DEBIT, HEAD + "| Elm Stores Ref 7 | | |\n| Oak Motors | -1,200.50 | |"),
        (DEBIT, HEAD + "| Oak Motors | 1.00 | |\n\n| | | |\n|-|-|-|\n| Elm Stores Ref 7 | -1,200.50 | |"),
        (DEBIT, "| Details | Paid out Paid in |\n|-|-|\n| Elm Stores Ref 7 | -1,200.50 |"),
        (DEBIT, "Details Paid out Paid in\n\nElm Stores Ref 7 -1,200.50"),
        (DEBIT, HTML.format("<td></td><td>-1,200.50</td>")),
        (DEBIT, HTML.format('<td colspan="2">-1,200.50</td>')),
        (PENSION, PAYSLIP + "| Bonus | 40.00 | Pension | |"),
        (TOTAL, "Total due -12.50"),
        (TOTAL, "Total due 12.50 CR"),
        (TOTAL, "Total due 112.50"),
        (TOTAL, "Tax Total due\n\n2.00 12.50"),
        (TOTAL, "| Tax | Total due |\n|-|-|\n| 12.50 | 2.00 |"),
        (TOTAL, "<!-- Total due 12.50 -->"),
        (COMB, "Reference Q K 2 1"),
        (MILK, "☒ Tea ☐ Milk"),
        (MILK, "Tea ☒ Milk ☐"),
        (MILK, "Tea Milk"),
        (TEA, "☑ Tea ☐ Milk"),
        (BILL_TO, "Bill to Ship to\n\nElm Stores Oak Motors\n4 Mill Lane 9 Quay Road"),
        (BILL_TO, "| Ship to | Bill to |\n|-|-|\n| Elm Stores | Oak Motors |\n| 4 Mill Lane | 9 Quay Road |"),
        (BILL_TO, "Bill to\n4 Mill Lane\nElm Stores"),
    ],
)
def test_a_value_that_a_reader_would_misread_is_wrong(value, markdown):
    assert not is_right(value, markdown)


@pytest.mark.parametrize(
    ("markdown", "wrong"),
    [
        ("It rained. The river\n\n<!-- page 2 -->\n\nrose. We left.", []),
        ("We left. It rained. The river rose.", ["We left."]),
        ("It rained. The river Page 1 rose. We left.", ["The river rose."]),
    ],
)
def test_sentences_must_be_unbroken_and_in_order(markdown, wrong):
    values = [Value("sentence", text) for text in ("It rained.", "The river rose.", "We left.")]
    assert [value.text for value in wrong_values(values, read(markdown))] == wrong


def test_values_count_whatever_the_verdict_and_only_complete_documents_are_complete_and_wrong(tmp_path):
    truth.save(tmp_path, [Truth(name, "invoice", "drawn_rows", [], [TOTAL]) for name in "abcd"])
    for name, total in {"a.md": "12.50", "b.md": "2.50", "c.md.partial": "12.50"}.items():
        (tmp_path / name).write_text(f"Total due {total}")
    overall = list(report.figures(report.score(tmp_path, tmp_path)))[1]
    assert overall.split() == ["all", "4", "4", "0.5000", "0.500", "1", "(0.250)"]


def transcript(block):
    if isinstance(block, Text):
        return block.text
    if isinstance(block, Beside | Columns):
        return "\n\n".join(
            map(transcript, block.paragraphs if isinstance(block, Columns) else (block.left, block.right))
        )
    marks = {None: "", False: "☐", True: "☑"}
    rows = ("".join(f'<td colspan="{c.span}">{escape(c.text)}{marks[c.tick]}</td>' for c in row) for row in block.rows)
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


@pytest.mark.parametrize("kind", KINDS)
def test_a_faithful_transcript_has_every_value_right(kind):
    for seed in range(8):
        built = build(kind, Random(seed), FACES, ["glyph"])
        assert built.values
        assert not wrong_values(built.values, read("\n\n".join(map(transcript, built.document.blocks))))


def test_the_same_seed_draws_the_same_files(tmp_path):
    def files(name, seed):
        make(tmp_path / name, seed, 12, ["drawn_rows", "drawn_columns"])
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    first = files("first", 5)
    assert len(first) == 13
    assert files("again", 5) == first
    assert not set(files("other", 6)) & set(first)


def test_a_value_that_is_not_on_the_page_is_noticed(tmp_path):
    (made,) = make(tmp_path, 5, 1, ["drawn_rows"])
    assert absent(tmp_path / made.path, [*made.values, Value("pair", "no such value")]) == ["no such value"]


def test_a_missing_program_is_named_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"soffice.*PATH"):
        make(tmp_path, 5, 1, ["drawn_rows", "libreoffice"])
    assert not any(tmp_path.iterdir())
