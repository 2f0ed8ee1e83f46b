"""An answer changes its value and nothing else, as if the page had been read so."""

import pytest
from support.jobs import NOW

from unabridged import PageState, UnabridgedError
from unabridged.contract.page import settling
from unabridged.contract.page.blocks import Block, Cell, LabelledValue, Run
from unabridged.contract.page.findings import MOST_FINDINGS, Finding, Weight
from unabridged.contract.page.records import PageRecord
from unabridged.contract.page.words import PlacedWord, unpack_words
from unabridged.render.settling.answering import Decision, answers_to, revised
from unabridged.render.settling.items import items_of
from unabridged.render.settling.mends import mended, refitted
from unabridged.render.settling.readback import blocks_in, record_of
from unabridged.render.settling.view import Backdrop, markup, text_view
from unabridged.render.structure.pages import render_pages

BLANK = settling.Review(page=1, action="accepted", by="Ada", at=NOW, whole=False)


def words_of(text):
    """Each character takes 6 by 10 points."""
    return tuple(
        PlacedWord.filling(word, (6 * (at := line.index(word, end)), 10 * row, 6 * (at + len(word)), 10 * row + 10))
        for row, line in enumerate(text.split("\n"))
        for end, word in ((sum(map(len, line.split(" ")[:n])) + n, w) for n, w in enumerate(line.split(" ")) if w)
    )


def doubt(word, *others):
    readings = (word.text, *others)
    return Finding(kind="unconfirmed", reason="they differ", weight=Weight.MATERIAL, region=word.box, readings=readings)


def scanned(block, printed, *doubted):
    words = words_of(printed)
    findings = tuple(doubt(words[at], "70") for at in doubted)
    block = block.but(box=(0, 0, 300, 100), size=10, lines=5)
    return PageRecord(number=1, state="doubtful", route="ocr", blocks=(block,), words=words, findings=findings)


def answered(record, *decisions, review=BLANK):
    items = items_of(record)
    for decision in decisions:
        review = revised(review, items, Decision(version="", **decision))
    return settling.reviewed(mended(record, review.answers), review)


def page_of(record):
    return next(render_pages(lambda: [record]))


def item(record, text):
    return next(at for at, each in enumerate(items_of(record)) if each.span and each.text == text)


def test_one_of_two_equal_values_is_mended_in_the_text_and_in_all_that_repeats_it():
    lines = "Rent:     10\nWater:    10\nNote: paid"
    fields = (LabelledValue(label="Rent", value="10"), LabelledValue(label="Water", value="10"))
    phrases = tuple(Cell(text=text, row=0, column=0) for text in ("Rent:", "10", "Water:", "10", "Note: paid"))
    run = Run(text=lines, code=True, printed=" ".join(lines.split()))
    record = scanned(Block(kind="layout", runs=(run,), fields=fields, phrases=phrases), lines, 3)
    new = answered(record, {"item": 0, "text": "1,070"})
    (block,) = new.blocks

    assert items_of(record)[0].readings == ["10", "70"]
    assert block.runs[0].text == "Rent:     10\nWater:  1,070\nNote: paid"
    assert block.text == "Rent: 10 Water: 1,070 Note: paid"
    assert ([each.value for each in block.fields], block.phrases[3].text) == (["10", "1,070"], "1,070")
    assert new.words == (*record.words[:3], record.words[3]._replace(text="1,070"), *record.words[4:])
    assert (new.state, new.findings[0].readings) == (PageState.FALLBACK, ("1,070", "10", "70"))


def test_styles_and_a_hyphen_at_a_line_end_outlast_a_mend_and_typed_markup_stays_text():
    runs = (Run(text="The "), Run(text="harh\u00adour", bold=True), Run(text=" is xx shut"))
    record = scanned(Block(kind="paragraph", runs=runs), "The harh-\nour is xx shut", 1)
    decisions = [{"item": 0, "text": "harb-"}, {"item": item(record, "xx"), "remove": True}]
    decisions.append({"item": item(record, "shut"), "text": "*shut*\n<b>"})

    assert page_of(answered(record, *decisions)).markdown == r"The **harbour** is \*shut\* &lt;b>"


def test_a_table_with_spans_stays_one_and_an_empty_cell_can_be_filled():
    places = [("Dues", 0, 0, 2), ("Heron", 1, 0, 1), ("10", 1, 1, 1), ("Petrel", 2, 0, 1)]
    words = words_of(printed := "Dues\nHeron   10\nPetrel")
    cells = (Cell(text=t, row=r, column=c, columns=n, box=w.box) for (t, r, c, n), w in zip(places, words, strict=True))
    record = scanned(Block(kind="table", cells=tuple(cells)), printed, 2)
    before, after = page_of(record), page_of(answered(record, {"item": 0, "text": "70"}))
    filled = page_of(answered(record, {"item": item(record, ""), "text": "5"}))

    assert after.markdown == before.markdown.replace("10", "70")
    assert (after.parts[0].cell_boxes, after.parts[0].boxes) == (before.parts[0].cell_boxes, before.parts[0].boxes)
    assert (filled.parts[0].cells[-1], filled.state) == ((2, 1, 1, 1, "5"), PageState.DOUBTFUL)
    assert unpack_words(filled.words)[-1].box == (48, 20, 60, 30)
    assert page_of(settling.with_text(record, before.markdown)).parts[0].cells == before.parts[0].cells
    shown = record_of(before)
    assert '<td><span data-item="0" class="doubt">10</span></td>' in markup(
        text_view(shown.blocks, items_of(shown, doubts_only=True), {})
    )


def test_a_page_is_settled_by_its_last_answer_and_opened_again_by_an_undo():
    record = scanned(Block(kind="paragraph", runs=(Run(text="10 of 20"),)), "10 of 20", 2, 0)
    both = [{"item": 0, "text": "10"}, {"item": 1, "text": "70"}]

    assert [each.text for each in items_of(record)] == ["10", "20", "of"]
    assert answered(record, both[0]).state is PageState.DOUBTFUL
    assert answered(record, both[0], {"item": 1}).reason == "a person accepted its text"
    assert answered(record, *both).reason == "a person corrected its text"
    assert answered(record, *both, {"item": 1, "undo": True}).blocks == record.blocks
    assert answered(record, *both, {"item": 1, "undo": True}).state is PageState.DOUBTFUL


def test_a_page_with_more_doubts_than_are_listed_is_not_settled_by_those():
    text = " ".join(map(str, range(MOST_FINDINGS)))
    record = scanned(Block(kind="paragraph", runs=(Run(text=text),)), text, *range(MOST_FINDINGS))

    assert "more doubts" in answered(record, *({"item": at} for at in range(MOST_FINDINGS))).reason


@pytest.mark.parametrize("decision", [{"item": 0, "text": " \n"}, {"text": ""}, {"item": 9}, {"item": -1}], ids=str)
def test_an_empty_text_and_an_unknown_value_are_refused(decision):
    with pytest.raises(UnabridgedError):
        answered(scanned(Block(kind="paragraph", runs=(Run(text="10"),)), "10", 0), decision)


def test_a_review_of_the_first_format_settles_the_whole_page_and_can_be_undone():
    stored = '{"page":1,"action":"corrected","by":"Bo","at":"2030-01-01T00:00:00Z","format":1,"markdown":"Paid 7"}'
    old = settling.Review.model_validate_json(stored)
    record = scanned(Block(kind="paragraph", runs=(Run(text="10"),)), "10", 0)

    assert (page_of(answered(record, review=old)).markdown, answers_to(items_of(record), old)) == ("Paid 7", {})
    assert answered(record, {"undo": True}, review=old) == record.but(reason="they differ")


def test_a_value_of_a_record_without_words_is_found_if_it_stands_only_once():
    record = scanned(Block(kind="paragraph", runs=(Run(text="10 110 20 20"),)), "10 110 20 20", 0, 2).but(words=())

    assert [each.span and each.span.start for each in items_of(record, doubts_only=True)] == [0, None]


def test_a_page_that_is_written_anew_has_its_new_words_in_the_old_places():
    record = scanned(Block(kind="paragraph", runs=(Run(text="Pald 10 in full"),)), "Pald 10 in full", 1)
    words = refitted(record, "**Paid** 70 in full").words

    assert [(each.text, each.box) for each in words] == [
        (text, old.box) for text, old in zip(("Paid", "70", "in", "full"), record.words, strict=True)
    ]
    assert [(each.kind, each.text) for each in blocks_in("# A\n\n2. b\\*")] == [
        ("heading", "A"),
        ("paragraph", "2. b*"),
    ]


def test_a_sideways_page_is_shown_upright():
    sideways = scanned(Block(kind="paragraph", runs=(Run(text="10"),)), "10", 0).but(
        to_shown=(0, 1, 0, -1, 0, 1000, 0, 0, 1)
    )
    page = page_of(sideways)
    frame = Backdrop("", 500, 1000, page.turn).frame(unpack_words(page.words)[0].box)

    assert (page.turn, frame) == (90, {"x": "-5.0", "y": "-5.0", "width": "22.0", "height": "20.0"})
