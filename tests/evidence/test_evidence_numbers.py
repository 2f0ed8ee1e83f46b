"""On a scan, every number is read twice, and what was seen and not read is marked in its place."""

import random
import re
import shutil

import cv2
import numpy as np
import pymupdf
import pytest
from evidence_pages import (
    ENGINE,
    OTHER,
    PROSE,
    encoded,
    half_legible,
    new_page,
    opened,
    paste,
    picture_of,
    read,
    read_all,
    says,
    scan,
    scribbles,
    text_of,
    write,
)
from PIL import Image, ImageDraw, ImageFilter

from unabridged.contract import models
from unabridged.contract.page.findings import Weight
from unabridged.contract.page.records import PageState
from unabridged.convert.ocr import paddle
from unabridged.render.structure.pages import render_pages

FIRMS = ("Quay Bakery", "Heron Garage", "Larch Dairy", "Tolley Books", "Fenwick Oil", "Alder Market", "Bexley Cafe")
HEAD = ("Date", "Details", "Paid out", "Paid in", "Balance")


def entries(seed, count=7):
    chance, rows = random.Random(seed), []
    for day in range(count):
        amount, balance = f"{chance.uniform(1, 2000):,.2f}", f"{chance.uniform(-900, 900):.2f}"
        paid = (amount, "") if day % 3 else ("", amount)
        rows.append((f"{day + 10}/03/2024", FIRMS[day % len(FIRMS)], *paid, balance))
    return rows


def statement(rows, font="helv", *, head=True, top=50, left=0, shaded=False, height=220):
    page = new_page(height=height)
    for index, row in enumerate([HEAD] * head + rows):
        y, face = top + 17 * index, "hebo" if row is HEAD else font
        if shaded and index % 2:
            page.draw_rect((20, y - 12, 410, y + 5), color=None, fill=(0.92, 0.92, 0.92))
        for x, text in zip((25, 90, -260, -325, -400), row, strict=True):
            start = x if x > 0 else -x - pymupdf.get_text_length(text, face, 9)
            page.insert_text((left + start, y), text, fontname=face, fontsize=9)
    return page


def worn(page, dpi=170, degrees=1.2):
    picture = picture_of(page, dpi).rotate(degrees, Image.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6))
    return encoded(picture, "JPEG", quality=60, dpi=(dpi, dpi))


def rows_of(record):
    (table,) = (block for block in record.blocks if block.cells)
    texts = {(cell.row, cell.column): cell.text for cell in table.cells}
    height, width = (max(place[axis] for place in texts) + 1 for axis in (0, 1))
    return [tuple(texts.get((row, column), "") for column in range(width)) for row in range(height)]


def doubts(record):
    return [finding for finding in record.findings if finding.weight is Weight.MATERIAL]


@pytest.mark.parametrize(("font", "shaded"), [("helv", False), ("tiro", True), ("cour", False)])
def test_a_scanned_statement_keeps_its_rows_its_empty_cells_and_its_signs(tmp_path, font, shaded):
    rows = entries(font)
    record = read(tmp_path, worn(statement(rows, font, shaded=shaded)))
    assert record.state is PageState.ACCEPTED
    assert rows_of(record) == [HEAD, *rows]


def test_a_table_goes_on_overleaf_though_the_next_sheet_lies_elsewhere_in_the_scanner(tmp_path):
    rows, pdf = entries(4, 14), pymupdf.open()
    for page in (statement(rows[:9]), statement(rows[9:], head=False, top=30, left=12)):
        paste(new_page(pdf), picture_of(page, 200))
    records = read_all(tmp_path, pdf)
    parts = [part for page in render_pages(lambda: records) for part in page.parts]
    assert [bool(part.repeats) for part in parts] == [False, True]
    assert "| " + " | ".join(rows[-1]) + " |" in parts[1].markdown


@pytest.mark.parametrize("profile", ["standard", "fast"])
def test_a_blotted_amount_makes_the_page_doubtful_and_the_finding_says_where(tmp_path, profile):
    picture, chance = picture_of(statement(entries(5)), 216), random.Random(5)
    for x in range(1125, 1200, 13):
        ImageDraw.Draw(picture).ellipse((x, 280 + chance.randint(0, 4), x + 10, 300 + chance.randint(0, 5)), fill=30)
    record = read(tmp_path, encoded(picture, dpi=(216, 216)), name=profile)
    assert record.state is PageState.DOUBTFUL
    assert any(each.region and pymupdf.Rect(each.region).intersects((1125, 279, 1200, 303)) for each in doubts(record))
    assert entries(5)[5][-1] in text_of(record)


def test_a_stamp_over_an_amount_is_marked_in_its_sentence(tmp_path):
    page = write(write(new_page(), PROSE), ["The fare that was agreed is 2,735 crowns each way."], top=150)
    page.insert_text(
        (110, 160), "APPROVED", fontname="hebo", fontsize=30, morph=(pymupdf.Point(110, 160), pymupdf.Matrix(9))
    )
    record = read(tmp_path, picture_of(page))
    assert record.state is PageState.DOUBTFUL
    assert "[unreadable]" in text_of(record) and PROSE[0] in text_of(record)


def test_a_signature_that_hides_nothing_leaves_the_page_accepted(tmp_path):
    picture = picture_of(write(new_page(height=300), [*PROSE, *OTHER]))
    picture.paste(scribbles(1, (420, 110)).resize((630, 165)), (500, 560))
    record = read(tmp_path, picture)
    assert record.state is PageState.ACCEPTED and record.notes
    assert says(record, [*PROSE, *OTHER])


def test_smeared_lines_are_not_taken_for_a_watermark(tmp_path):
    assert read(tmp_path, half_legible()).state is PageState.DOUBTFUL


def test_a_pale_watermark_leaves_the_amounts_under_it(tmp_path):
    rows = entries(6)
    page = statement(rows)
    turn = (pymupdf.Point(140, 160), pymupdf.Matrix(20))
    page.insert_text(turn[0], "DRAFT", fontname="hebo", fontsize=55, color=(0.85,) * 3, morph=turn, overlay=False)
    record = read(tmp_path, picture_of(page))
    assert (record.state, rows_of(record)) == (PageState.ACCEPTED, [HEAD, *rows])
    assert record.blocks[-1].text == "DRAFT"


def short_bill(height=220):
    page, rows = (
        new_page(height=height),
        [(firm.split()[0], f"{7.35 * (n + 2):.2f}") for n, firm in enumerate(FIRMS[:5])],
    )
    page.insert_text((30, 30), "Harbour chandlery invoice", fontsize=13)
    for index, (label, amount) in enumerate(rows):
        page.insert_text((30, 70 + 20 * index), label, fontsize=11)
        page.insert_text((310, 70 + 20 * index), amount, fontsize=11)
    return page, rows


@pytest.mark.parametrize("degrees", [18, -25])
def test_a_slanted_stamp_is_read_and_does_not_tilt_a_sparse_page(tmp_path, degrees):
    page, rows = short_bill(height=400)
    turn = (pymupdf.Point(90, 280), pymupdf.Matrix(degrees))
    page.insert_text(turn[0], "RECEIVED 04.11.2023 GBP 75.00", fontsize=14, morph=turn)
    record = read(tmp_path, picture_of(page))
    assert (record.state, rows_of(record)) == (PageState.ACCEPTED, rows)
    assert "04.11.2023 GBP 75.00" in text_of(record)


def test_a_short_minus_that_stands_apart_from_its_amount_is_kept(tmp_path):
    page, _ = short_bill()
    page.draw_line((291, 106.5), (296, 106.5), width=0.8)
    assert re.search("Larch [-—] ?29.40", " ".join(text_of(read(tmp_path, picture_of(page))).split()))


def test_an_amount_whose_point_has_faded_is_not_given_as_two_numbers(tmp_path):
    rows = entries(7)
    rows[3] = (*rows[3][:4], "418 25")
    record = read(tmp_path, picture_of(statement(rows)))
    assert record.state is PageState.DOUBTFUL or rows_of(record)[4][-1] == "418.25"


def test_an_exponent_stays_raised(tmp_path):
    page = write(write(new_page(), PROSE), ["The tank on the quay holds 3 x 10"], top=122)
    end = 30 + pymupdf.get_text_length("The tank on the quay holds 3 x 10", "tiro", 12)
    page.insert_text((end, 117), "5", fontname="tiro", fontsize=8)
    page.insert_text((end + 7, 122), "litres of fresh water for the ferry.", fontname="tiro", fontsize=12)
    record = read(tmp_path, picture_of(page, 300))
    assert record.state is PageState.ACCEPTED and "10⁵ litres" in text_of(record)


@pytest.mark.parametrize(("sign", "written"), [("¾", "3/4"), ("½", "1/2")])
def test_a_fraction_is_not_read_as_two_figures(tmp_path, sign, written):
    record = read(tmp_path, scan([*PROSE, f"The planks of the deck are {sign} in. thick, and tarred."], dpi=300))
    assert record.state is PageState.ACCEPTED and f"are {written} in." in text_of(record)


def test_tick_boxes_are_read_and_a_lone_d_in_a_comb_is_none(tmp_path):
    page = new_page()
    for index, (label, ticked) in enumerate((("Mornings", False), ("Evenings", True), ("Weekends", False))):
        box = pymupdf.Rect(30, 40 + 20 * index, 39, 49 + 20 * index)
        page.draw_rect(box, width=0.7)
        for line in ((box.tl, box.br), (box.bl, box.tr)) * ticked:
            page.draw_line(*line, width=0.7)
        page.insert_text((48, box.y1), label, fontsize=11)
    page.insert_text((30, 133), "Card name", fontsize=11)
    for index, letter in enumerate("DODDS"):
        page.draw_rect((110 + 18 * index, 120, 128 + 18 * index, 138), width=0.6)
        page.insert_text((115 + 18 * index, 133), letter, fontsize=11)
    record = read(tmp_path, worn(page, 200))
    assert text_of(record) == "☐ Mornings ☒ Evenings ☐ Weekends Card name DODDS"


def test_two_columns_of_a_scan_are_read_one_after_the_other(tmp_path):
    page, texts = new_page(height=260), (" ".join(PROSE), " ".join([*OTHER, *PROSE[:2]]))
    for left, text in zip((20, 215), texts, strict=True):
        page.insert_textbox((left, 30, left + 183, 250), text, fontname="tiro", fontsize=11, align=3)
    record = read(tmp_path, worn(page, 200, -0.8))
    assert record.state is PageState.ACCEPTED and says(record, texts)


def test_a_photo_at_an_angle_keeps_its_rows_and_places_its_findings_in_the_photo(tmp_path):
    rows = entries(8)
    sheet = np.array(picture_of(statement(rows, height=300), 200))
    ImageDraw.Draw(blotted := Image.fromarray(sheet)).line([(1040 + 9 * i, 262 + i % 2 * 18) for i in range(9)], 0, 4)
    corners = np.float32([(0, 0), (1167, 0), (1167, 834), (0, 834)])
    view = cv2.getPerspectiveTransform(corners, np.float32([(260, 150), (1330, 210), (1420, 1060), (140, 1010)]))
    clean, spoilt = (
        read(tmp_path, Image.fromarray(cv2.warpPerspective(np.array(each), view, (1560, 1200), borderValue=70)))
        for each in (sheet, blotted)
    )
    assert (clean.state, rows_of(clean)) == (PageState.ACCEPTED, [HEAD, *rows])
    place = cv2.perspectiveTransform(np.float32([[(1076, 271)]]), view)[0, 0]
    assert any(pymupdf.Rect(each.region).contains(place.tolist()) for each in doubts(spoilt) if each.region)


def test_a_page_reads_the_same_whichever_pages_were_read_before(tmp_path):
    pdf = pymupdf.open()
    for seed in (9, 10):
        paste(new_page(pdf), picture_of(statement(entries(seed, 4)), 150))
    document = opened(tmp_path, pdf)
    assert [document.read(number) for number in (1, 2)] == [document.read(number) for number in (2, 1)][::-1]
    document.close()


@pytest.fixture
def models_in(monkeypatch):
    def use(folder):
        monkeypatch.setenv(models.FOLDER_VARIABLE, str(folder))
        paddle.installed.cache_clear()

    yield use
    paddle.installed.cache_clear()


def test_without_the_second_engine_clean_numbers_are_confirmed_by_reading_again(tmp_path, models_in):
    lines = [*PROSE, "The crossing of 1874 cost 35 crowns, and took 12 hours."]
    assert "pp-ocr" in ENGINE.inventory().versions
    models_in(tmp_path / "nothing")
    assert "pp-ocr" not in ENGINE.inventory().versions
    record = read(tmp_path, scan(lines))
    assert record.state is PageState.ACCEPTED and text_of(record).endswith(lines[-1])


def test_the_weights_count_by_their_own_bytes_and_are_not_used_once_changed(tmp_path, models_in):
    before = paddle.installed()
    shutil.copytree(before.folder, copy := tmp_path / "copy")
    models_in(copy)
    assert paddle.installed().version == before.version
    with (copy / models.ALPHABET).open("a") as alphabet:
        alphabet.write("# edited\n")
    with pytest.raises(OSError, match="changed"):
        read(tmp_path, scan(["Berth 12 is free."]))
    models_in(copy)
    assert paddle.installed().version != before.version


def test_handwriting_is_not_said_to_be_in_another_script(tmp_path):
    record = read(tmp_path, scribbles(8, (1400, 800)))
    assert record.state is PageState.DOUBTFUL and "try --lang" not in record.reason
