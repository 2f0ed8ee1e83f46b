"""The order in which parts are asked, and what the judge makes of their findings."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from evidence_pages import OTHER, PROSE, new_page, paste, read, scan, write

from unabridged.convert.pipeline import Pipeline
from unabridged.convert.proof.judge import judge, succeeding
from unabridged.convert.registry import Parts
from unabridged.plugins import Block, Candidate, Check, Enricher, Finding, Reader, Reading, Run, SourcePage

NOTE = Finding(kind="logo", reason="a note")
DOUBT = Finding(kind="sign", reason="a doubt", weight="material")
DAMAGE = Finding(kind="damage", reason="a loss", weight="damage")
PLAIN = Finding(kind="layout", reason="plain", fallback="plain_text")
QUICK = Finding(kind="layout", reason="quick", fallback="quick_text")


@pytest.mark.parametrize(
    ("findings", "state", "reason", "fallback"),
    [
        ((), "accepted", None, None),
        ((NOTE,), "accepted", None, None),
        ((NOTE, PLAIN), "fallback", "plain", "plain_text"),
        ((QUICK, PLAIN), "fallback", "quick", "quick_text"),
        ((PLAIN, DOUBT), "doubtful", "a doubt", None),
        ((QUICK, DOUBT), "doubtful", "a doubt", "quick_text"),
        ((DOUBT, DAMAGE), "damaged", "a loss", None),
    ],
)
def test_the_worst_finding_decides(findings, state, reason, fallback):
    record = judge(1, Candidate("text", findings=findings), (), ocr_asked=False)
    assert (record.state, record.reason, record.fallback) == (state, reason, fallback)
    assert record.notes == ("a note",) * (NOTE in findings)


def test_a_page_that_no_reader_took_is_doubtful_and_a_doubt_outweighs_blankness():
    assert judge(1, None, (), ocr_asked=False).state == "doubtful"
    assert judge(1, Candidate("ocr", blank=True), (), ocr_asked=True).state == "blank"
    assert judge(1, Candidate("ocr", blank=True), (DOUBT,), ocr_asked=True).state == "doubtful"


class Says(Reader):
    def __init__(self, text):
        self.text, self.asked = text, False

    def read(self, page, earlier, context):
        self.asked = True
        return self.text and Candidate("said", blocks=(Block(kind="paragraph", runs=(Run(text=self.text),)),))


class Signed(Check):
    def examine(self, page, candidate):
        return [NOTE] if candidate.blocks[0].text.startswith("-") else [DOUBT]


class Measured(Enricher):
    def enrich(self, page, block):
        return block.but(runs=(*block.runs, Run(text=" kg")))


def converted(*readers):
    document = SimpleNamespace(shape=None, page=lambda number: nullcontext(SourcePage(number)))
    parts = Parts([], [*readers], [*readers[1:]], [], [Measured()], [Signed()])
    return Pipeline(document, parts, Reading()).read(1)


def test_the_next_reader_is_asked_only_while_a_material_finding_stands():
    readers = [Says("48"), Says(None), Says("-48"), Says("-4")]
    record = converted(*readers)

    assert [reader.asked for reader in readers] == [True, True, True, False]
    assert (record.state, record.blocks[0].text, record.notes) == ("accepted", "-48 kg", ("a note",))
    assert (record.ocr_asked, converted(Says("-48"), Says("-4")).ocr_asked) == (True, False)


def test_a_finding_that_stands_after_the_last_reader_makes_the_page_doubtful():
    record = converted(Says("48"), Says(None))
    assert (record.state, record.reason, record.blocks[0].text) == ("doubtful", "a doubt", "48 kg")


def test_a_finding_gives_its_region_on_the_page_as_a_viewer_shows_it(tmp_path):
    page = paste(write(new_page(height=460), PROSE + OTHER), scan([" "]), (40, 200, 240, 300))
    page.set_rotation(90)
    (finding,) = read(tmp_path, page).findings
    assert finding.region == pytest.approx((160, 40, 260, 240), abs=0.01)


def said(text, *findings):
    return Candidate("said", blocks=(Block(kind="paragraph", runs=(Run(text=text),)),), findings=findings)


def test_a_later_reader_clears_a_doubt_but_not_damage_or_haste():
    assert succeeding(said("48", DOUBT, PLAIN, QUICK, DAMAGE), said("-48")) == said("-48", QUICK, DAMAGE)


def test_an_answer_without_text_clears_no_doubt():
    assert succeeding(said("48", DOUBT), said(" ")) == said("48", DOUBT)
    assert succeeding(said("", DOUBT), said("")) == said("", DOUBT)
