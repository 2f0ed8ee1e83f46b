"""A picture gives text only where it is text, and a layer's numbers must be those of the picture beneath."""

import io

import docx
import numpy as np
import pymupdf
import pytest
from evidence_pages import (
    OTHER,
    PROSE,
    encoded,
    half_legible,
    new_page,
    paste,
    photograph,
    picture_of,
    read,
    remap,
    says,
    scan,
    text_of,
    write,
)
from PIL import Image

from unabridged.contract.page.records import PageState
from unabridged.convert.formats.picture.panels import without_panels
from unabridged.convert.ocr import tesseract

PLACE = (0, 140, 420, 360)
FARE = "The fare for the season came to {} in all."


def beside_text(picture, place=PLACE):
    return paste(write(new_page(height=400), OTHER), picture, place)


def of_the_picture(record):
    return [block for block in record.blocks if "orchard" not in block.text and "frost" not in block.text]


def doubts(record):
    return [each for each in record.findings if each.weight == "material"]


def bar_chart():
    page = new_page()
    page.draw_line((40, 180), (400, 180))
    for at, (name, value) in enumerate({"Grain": 42, "Coal": 88, "Timber": 17, "Salt": 64}.items()):
        left, top = 60 + 85 * at, 180 - 1.6 * value
        page.draw_rect((left, top, left + 45, 180), color=None, fill=(0.3, 0.4, 0.7))
        page.insert_text((left + 15, top - 6), str(value), fontsize=11)
        page.insert_text((left + 8, 197), name, fontsize=11)
    return picture_of(page, 150)


@pytest.mark.parametrize("profile", ["standard", "fast"])
def test_a_charts_labels_keep_their_positions_and_make_no_table(tmp_path, profile):
    record = read(tmp_path, beside_text(bar_chart()), name=profile)
    (block,) = of_the_picture(record)
    assert (record.state, block.kind) == (PageState.ACCEPTED, "layout")
    lines = block.runs[0].text.splitlines()
    assert lines[-1].split() == ["Grain", "Coal", "Timber", "Salt"]
    assert abs(lines[0].index("88") - lines[-1].index("Coal")) <= 2


def test_a_chart_in_an_office_file_makes_no_table(tmp_path):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph(OTHER[0])
    document.add_picture(io.BytesIO(encoded(bar_chart())))
    document.save(saved)
    assert [block.kind for block in read(tmp_path, saved.getvalue()).blocks] == ["paragraph", "figure", "layout"]


def test_a_pictured_table_with_a_dark_head_is_a_table(tmp_path):
    rows = [("Cargo", "Tonnes", "Berth"), ("Grain", "4210", "North"), ("Timber", "1730", "South")]
    page = new_page()
    page.draw_rect((30, 30, 390, 54), color=None, fill=(0.2, 0.3, 0.5))
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            page.draw_rect((30 + 120 * column, 30 + 24 * row, 150 + 120 * column, 54 + 24 * row), width=0.6)
            page.insert_text((36 + 120 * column, 46 + 24 * row), cell, fontsize=11, color=0 if row else 1)
    (block,) = of_the_picture(read(tmp_path, beside_text(picture_of(page, 150))))
    assert [cell.text for cell in block.cells] == [cell for cells in rows for cell in cells]


def test_a_heavy_letter_is_no_dark_panel():
    grey = np.asarray(scan(["B8 BD"], font="hebo", size=90, top=120))
    assert (without_panels(grey) == grey).all()


def test_a_logo_gives_a_note_and_no_words(tmp_path):
    page = new_page(width=120, height=80)
    page.draw_circle((60, 30), 26, fill=(0.2, 0.2, 0.5))
    page.insert_text((32, 74), "Quayside", fontsize=13)
    record = read(tmp_path, beside_text(picture_of(page), place := (150, 150, 270, 230)))
    assert of_the_picture(record) == []
    assert [(each.kind, each.region) for each in record.findings] == [("figure", pytest.approx(place, abs=0.1))]


def test_small_print_that_is_pictured_in_the_margin_is_read(tmp_path):
    terms = [
        "We warrant that the cargo was weighed at the north quay,",
        "in the presence of the master and of the harbour clerk,",
        "and that the figures above were copied from the ledger",
        "on the same day, before the evening tide had turned.",
    ]
    pictured = new_page(width=180, height=40)
    pictured.insert_text((4, 9), terms, fontsize=6.5)
    page = paste(
        write(new_page(width=612, height=792), [*PROSE, *OTHER]), picture_of(pictured, 400), (200, 720, 380, 760)
    )
    assert terms[2] in text_of(read(tmp_path, page))


def test_a_flyer_gives_its_words_and_none_from_its_photograph(tmp_path):
    lines = ["Harbour fair on Saturday", "Tickets at the gate from nine"]
    flyer = paste(write(new_page(), lines, size=16, top=30), photograph(), (30, 80, 390, 210))
    record = read(tmp_path, beside_text(picture_of(flyer, 150)))
    assert [(block.kind, block.text) for block in of_the_picture(record)] == [("figure", "; ".join(lines))]


def test_a_notice_that_is_pasted_askew_is_read(tmp_path):
    notice = scan(PROSE[:2], dpi=150).rotate(6, fillcolor=255)
    assert says(read(tmp_path, beside_text(notice)), [*OTHER, *PROSE[:2]])


def test_an_amount_pictured_over_another_takes_its_place_in_the_sentence(tmp_path):
    left = 30 + pymupdf.Font("tiro").text_length(FARE.partition("{")[0], 12)
    box = (left - 1, 75, left + 31, 89)
    patch = scan([*OTHER, FARE.format(33333)], dpi=216).crop([round(3 * side) for side in box])
    record = read(tmp_path, paste(write(new_page(), [*OTHER, FARE.format(11111)]), patch, box))
    assert text_of(record).endswith(FARE.format(33333))


def test_a_layer_painted_over_a_picture_of_other_numbers_is_doubtful(tmp_path):
    page = paste(new_page(), scan([OTHER[0], FARE.format("(S$) 33333")]))
    record = read(tmp_path, write(page, [OTHER[0], FARE.format("(5$) 11111")]))
    assert [each.readings for each in doubts(record)] == [("(5$)", "(S$)"), ("11111", "33333")]
    assert all(right - left < 35 for left, _, right, _ in (each.region for each in doubts(record)))


def test_a_number_of_an_old_layer_that_ocr_does_not_bear_out_stays_in_doubt(tmp_path):
    layer = [*PROSE, OTHER[0].replace("last", "12th"), OTHER[1]]
    record = read(tmp_path, write(paste(new_page(), half_legible()), layer, render_mode=3))
    assert "12th" in text_of(record)
    assert [each.readings[0] for each in doubts(record)] == ["12th"]


def test_letters_traced_from_a_scan_are_read_and_not_taken_at_their_word(tmp_path):
    page = remap(write(new_page(), [OTHER[0], FARE.format("(S$) 120")]), lambda each: each.replace("S", "5"))
    pdf = page.parent
    for xref in range(1, pdf.xref_length()):
        for key in {"BaseFont", "FontName"} & set(pdf.xref_get_keys(xref)):
            pdf.xref_set_key(xref, key, "/*Times-Roman-3719-Identity-H")
    record = read(tmp_path, page)
    assert record.route == "ocr" and "(5$)" not in text_of(record)


def thumbnail(dpi, points):
    """A page of 11-point prose under a large title, pictured at `dpi` and pasted so many points wide."""
    page = write(new_page(height=420), [*PROSE] * 4, top=110, size=11)
    page.insert_text((40, 70), "Harbour Ledger", fontsize=44)
    picture = picture_of(page).resize((round(420 * dpi / 72),) * 2, Image.Resampling.LANCZOS)
    return beside_text(picture, (20, 140, 20 + points, 140 + points))


def is_a_miniature(record):
    return any("too small for anyone" in each.reason for each in record.findings)


def test_a_thumbnail_that_nobody_can_read_is_noted_and_adds_no_nonsense(tmp_path):
    record = read(tmp_path, thumbnail(dpi=30, points=70))
    assert is_a_miniature(record) and record.state == PageState.ACCEPTED
    assert {word for block in of_the_picture(record) for word in block.text.split()} <= {"Harbour", "Ledger"}


def test_a_thumbnail_that_can_be_enlarged_is_read(tmp_path):
    record = read(tmp_path, thumbnail(dpi=150, points=70))
    assert not is_a_miniature(record) and PROSE[1] in text_of(record)


def test_a_coarse_picture_of_ordinary_type_is_no_miniature(tmp_path):
    assert not is_a_miniature(read(tmp_path, thumbnail(dpi=30, points=250)))


def test_a_picture_that_comes_again_is_read_once_and_placed_anew(tmp_path, monkeypatch):
    chart = bar_chart()
    (first,) = of_the_picture(read(tmp_path, beside_text(chart)))
    monkeypatch.delattr(tesseract, "hocr")
    (again,) = of_the_picture(read(tmp_path, beside_text(chart, (0, 164, 420, 384))))
    assert again.text == first.text and again.box[1] == pytest.approx(first.box[1] + 24, abs=0.5)
