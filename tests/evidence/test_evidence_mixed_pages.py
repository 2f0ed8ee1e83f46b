"""Text that a PDF shows outside its text layer is found, and comes once."""

import numpy as np
import pymupdf
import pytest
from evidence_pages import (
    OTHER,
    PROSE,
    half_legible,
    new_page,
    opened,
    outlined,
    paste,
    photograph,
    read,
    read_all,
    says,
    scan,
    scribbles,
    text_of,
    write,
)
from PIL import Image

from unabridged.contract.page.ranges import PageSet
from unabridged.contract.page.records import PageClass, PageState
from unabridged.contract.request.profile import Fallback

STAMP = "Filed 4 May, case 118"


def test_a_scan_under_a_stamp_is_read_and_the_stamp_comes_once(tmp_path):
    record = read(tmp_path, write(paste(new_page(), scan()), [STAMP], top=20, font="helv"))
    assert (record.state, record.route) == (PageState.ACCEPTED, "text+ocr")
    assert says(record, [STAMP, *PROSE])


def test_a_watermark_across_a_scan_hides_none_of_it(tmp_path):
    page = paste(new_page(), scan())
    page.insert_text((60, 150), "DRAFT", fontsize=80, morph=(pymupdf.Point(60, 150), pymupdf.Matrix(15)))
    found = text_of(read(tmp_path, page))
    assert found.count("DRAFT") == 1
    assert all(line in found for line in PROSE)


def test_a_sideways_scan_under_an_upright_stamp_is_read(tmp_path):
    page = paste(new_page(width=220, height=420), scan().rotate(90, expand=True))
    found = text_of(read(tmp_path, write(page, [STAMP], top=15, font="helv")))
    assert STAMP in found and all(line in found for line in PROSE)


def test_a_scan_cut_into_strips_is_read_whole(tmp_path):
    page, picture = new_page(), scan(dpi=216)
    for top in range(0, 220, 10):
        paste(page, picture.crop((0, top * 3, picture.width, top * 3 + 30)), (0, top, 420, top + 10))
    assert says(read(tmp_path, page), PROSE)


def test_outlined_text_is_read_alone_and_beside_real_text(tmp_path):
    assert says(read(tmp_path, outlined(PROSE)), PROSE)
    pdf = outlined(PROSE)
    assert says(read(tmp_path, write(pdf[0], OTHER, top=150)), [*PROSE, *OTHER])


def test_a_picture_of_text_takes_its_place_between_the_paragraphs(tmp_path):
    page = write(write(new_page(height=500), OTHER, top=90), ["And so the season ended."], top=400)
    record = read(tmp_path, paste(page, scan(), (0, 140, 420, 360)))
    assert (record.state, record.route) == (PageState.ACCEPTED, "text+ocr")
    assert says(record, [*OTHER, *PROSE, "And so the season ended."])


def test_a_photograph_beside_text_is_noted_and_adds_no_words(tmp_path):
    record = read(tmp_path, paste(write(new_page(height=500), PROSE), photograph(), (30, 150, 390, 390)))
    assert (record.state, record.route, text_of(record)) == (PageState.ACCEPTED, "text", " ".join(PROSE))
    assert record.notes == ("a picture or drawing was not read as text",)


def test_a_slide_on_a_photograph_is_accepted(tmp_path):
    record = read(tmp_path, write(paste(new_page(), photograph()), OTHER))
    assert (record.state, text_of(record)) == (PageState.ACCEPTED, " ".join(OTHER))


def test_a_page_of_handwriting_beside_text_is_doubtful(tmp_path):
    page = paste(write(new_page(height=600), PROSE * 2), scribbles(10, (1100, 900)), (20, 220, 400, 530))
    assert read(tmp_path, page).state is PageState.DOUBTFUL


def test_handwriting_under_a_stamp_is_doubtful(tmp_path):
    assert read(tmp_path, write(paste(new_page(), scribbles()), [STAMP], top=12)).state is PageState.DOUBTFUL


def test_a_black_scan_under_a_stamp_is_doubtful_and_a_black_slide_is_not(tmp_path):
    black = Image.new("L", (840, 440), 10)
    assert read(tmp_path, write(paste(new_page(), black), [STAMP], top=15, color=(1, 0, 0))).state is PageState.DOUBTFUL
    assert read(tmp_path, write(paste(new_page(), black), OTHER, top=100, color=(1, 1, 1))).state is PageState.ACCEPTED


JUNK = ["1- l1 I ,., rn1 tlie vvl1ee1 ;; II ~~ 0f 1- l1 I ,., rn1 tlie"] * 4
LAYERS = {
    "invisible junk": lambda page: write(paste(page, scan()), JUNK, render_mode=3),
    "transparent junk": lambda page: write(paste(page, scan()), JUNK, opacity=0),
    "junk under the picture": lambda page: paste(write(page, JUNK), scan()),
    "a sound invisible layer": lambda page: write(paste(page, scan()), PROSE, render_mode=3),
    "a sound layer painted over the picture": lambda page: write(paste(page, scan()), PROSE),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_scan_with_a_text_layer_gives_what_it_shows_once(tmp_path, layer):
    record = read(tmp_path, LAYERS[layer](new_page()))
    assert record.state is PageState.ACCEPTED
    assert says(record, PROSE)


def test_a_scans_own_layer_stands_in_for_doubtful_ocr_only_if_ocr_bears_it_out(tmp_path):
    record = read(tmp_path, write(paste(new_page(), half_legible()), [*PROSE, *OTHER], render_mode=3))
    assert (record.state, record.fallback) == (PageState.FALLBACK, Fallback.EMBEDDED_OCR)
    assert says(record, [*PROSE, *OTHER])
    assert read(tmp_path, write(paste(new_page(), half_legible()), JUNK, render_mode=3)).state is PageState.DOUBTFUL


def test_a_page_is_blank_only_if_it_shows_nothing(tmp_path):
    pdf = pymupdf.open()
    new_page(pdf)
    new_page(pdf).draw_rect((0, 0, 420, 220), color=None, fill=(1, 1, 1))
    paste(new_page(pdf), Image.fromarray(np.full((300, 500), 235, np.uint8)))
    new_page(pdf).draw_circle((200, 100), 60)
    states = [record.state for record in read_all(tmp_path, pdf)]
    assert states == [PageState.BLANK, PageState.BLANK, PageState.BLANK, PageState.ACCEPTED]


def test_a_vast_page_is_read_at_its_pictures_own_resolution(tmp_path):
    record = read(tmp_path, paste(new_page(width=12600, height=6600), scan()))
    assert record.state is PageState.ACCEPTED
    assert says(record, PROSE)


def test_the_survey_finds_one_scan_among_many_pages_and_weighs_it_by_its_text(tmp_path):
    pdf = pymupdf.open()
    for _ in range(40):
        new_page(pdf).insert_text((30, 50), "\n".join(PROSE))
    write(paste(new_page(pdf), scan(OTHER)), [STAMP], top=20)
    write(paste(new_page(pdf), scan(PROSE * 2)), PROSE, render_mode=3)
    paste(write(new_page(pdf, height=500), PROSE), scan(), (0, 140, 420, 360))
    document = opened(tmp_path, pdf)
    survey = document.survey(PageSet.span(1, 43))
    assert {name: str(pages) for name, pages in survey.classes.items()} == {
        PageClass.DIGITAL: "1-40",
        PageClass.SCANNED: "41-42",
        PageClass.MIXED: "43",
    }
    digital, short, long = (sum(document.survey(PageSet.of([number])).work.values()) for number in (1, 41, 42))
    assert 5 * digital < short < long
    document.close()
