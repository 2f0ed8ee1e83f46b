"""All of a scan's ink is explained: boxes, bullets, blots, signs and spaces."""

import numpy as np
import pymupdf
import pytest
from evidence_pages import OTHER, PROSE, encoded, new_page, picture_of, read, text_of, write
from PIL import ImageDraw

from unabridged.contract.page.records import PageState
from unabridged.convert.ocr import paddle
from unabridged.convert.ocr.hocr import SeenLine, SeenWord
from unabridged.convert.ocr.line_ink import LineInk
from unabridged.convert.ocr.witness import respace


def line_picture(text):
    page = pymupdf.open().new_page(width=150, height=17)
    page.insert_text((6, 13), text, fontsize=12)
    return picture_of(page, 204)


def test_tick_boxes_among_prose_are_read_though_a_tick_runs_out_of_its_box(tmp_path):
    page = write(new_page(height=240), [*PROSE, *OTHER])
    for top, label in ((190, "I agree to these terms of carriage"), (210, "Send me news of other crossings")):
        page.draw_rect((30, top - 9, 39, top), width=0.7)
        page.insert_text((48, top), label, fontsize=11)
    page.draw_polyline([(32, 185), (34.5, 188), (42, 177)], width=0.8, closePath=False)
    text = text_of(read(tmp_path, picture_of(page)))
    assert "☒ I agree to these terms" in text and "☐ Send me news" in text


@pytest.mark.parametrize("fill", [None, (0, 0, 0)])
def test_bullets_make_a_list_and_are_no_letters(tmp_path, fill):
    page, items = write(new_page(height=200), PROSE), ("ropes and fenders", "lamps and oil", "charts of the sound")
    for row, item in enumerate(items):
        page.draw_circle((42, 126 + 18 * row), 2, width=0.5, fill=fill)
        page.insert_text((56, 130 + 18 * row), item, fontsize=11)
    record = read(tmp_path, picture_of(page))
    assert record.state is PageState.ACCEPTED
    assert [block.text for block in record.blocks if block.kind == "list_item"] == [f"• {item}" for item in items]


@pytest.mark.parametrize("digit", [0, 1, 2, 4])
def test_a_blot_on_one_figure_is_a_doubt_in_its_place(tmp_path, digit):
    page = new_page(height=110)
    for row, (label, amount) in enumerate((("Ropes", "148.35"), ("Harbour dues", "537.93"), ("Lamps", "610.29"))):
        page.insert_text((30, 40 + 20 * row), label, fontsize=11)
        page.insert_text((200, 40 + 20 * row), amount, fontsize=11)
    picture, x = picture_of(page, 216), 3 * (200 + pymupdf.get_text_length("537.93"[:digit], fontsize=11))
    ImageDraw.Draw(picture).ellipse((x - 1, 155, x + 19, 181), fill=25)
    record = read(tmp_path, encoded(picture, dpi=(216, 216)))
    assert record.state is PageState.DOUBTFUL and "148.35" in text_of(record) and "610.29" in text_of(record)
    assert any(each.region and pymupdf.Rect(each.region).contains((x + 9, 168)) for each in record.findings)


@pytest.mark.parametrize(("lost", "marked"), [("£", "Total?450due"), ("5", "Total£4?0due"), (None, "Total£450due")])
def test_ink_that_no_character_stands_on_is_marked(lost, marked):
    cutting = np.asarray(line_picture("Total £450 due"))
    characters = [each for each in paddle.installed().read(cutting) if each.text != lost]
    text = "".join(each.text for each in LineInk(cutting, characters).accounted_for(characters))
    assert text.replace("[unreadable]", "?").replace(" ", "") == marked


@pytest.mark.parametrize(
    ("own", "theirs", "gap", "words"),
    [
        ("4/17/2011:35", "4/17/20 11:35", 8, ["4/17/20", "11:35"]),
        ("IN46208", "IN 46208", 8, ["IN", "46208"]),
        ("IN46208", "IN 46208", 2, ["IN46208"]),
        ("1,250", "1, 250", 8, ["1,250"]),
        ("3500", "3 500", 8, ["3500"]),
        ("-45.00", "- 45.00", 8, ["-45.00"]),
        ("14,2021", "14, 2021", 8, ["14,", "2021"]),
        ("IN46208", "IN 46203", 8, ["IN46208"]),
    ],
)
def test_a_space_that_only_tesseract_sees_parts_the_same_characters(own, theirs, gap, words):
    first, second = theirs.split()
    seen = [SeenWord(first, (0, 0, 50, 20), 0.9), SeenWord(second, (50 + gap, 0, 120, 20), 0.9)]
    line = SeenLine([SeenWord(own, (0, 0, 120, 20), 0.99)], (0, 0, 120, 20), 20, 0)
    respace([line], [SeenLine(seen, line.box, 20, 0)])
    assert [word.text for word in line.words] == words
