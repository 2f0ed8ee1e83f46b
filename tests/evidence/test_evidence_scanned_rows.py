"""A scan's tables stay whole, and what one engine loses the other finds."""

from dataclasses import replace

import numpy as np
from evidence_pages import new_page, picture_of, read, text_of
from layout_pages import Pdf, rows_of

from unabridged.contract.page.blocks import Block
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.arrange import arrange, plain
from unabridged.convert.layout.layouts import UnruledLayout
from unabridged.convert.ocr import paddle, search, survey
from unabridged.convert.ocr.attempt import Attempt
from unabridged.convert.ocr.hocr import join
from unabridged.convert.ocr.measure import measure
from unabridged.convert.proving.page import proved

XS = [60, 220, 300, 380, 460]
ROWS = [
    ["Item", "Price", "Tax", "Total"],
    *(
        [name, f"{at}1.50", f"{at}.30", f"{at}3.80"]
        for at, name in enumerate(("Rope", "Tar", "Oars", "Nets", "Cork"), 1)
    ),
]


def scanned(across=()):
    pdf = Pdf()
    pdf.table(XS, 100, ROWS, across=across)
    return replace(read_text_layer(pdf.reopened()[0]), scanned=True)


def stands(text, blocks):
    return tuple(proved(text, tuple(blocks), [lambda _: None])[0]) == tuple(blocks)


def test_a_whole_table_is_proved_and_a_torn_one_is_not():
    text = scanned()
    (table,) = arrange(text)
    assert stands(text, [table])
    assert not stands(text, [table.but(cells=tuple(cell for cell in table.cells if cell.text != "21.50"))])
    wide = [cell.but(columns=2) if cell.text == "21.50" else cell for cell in table.cells]
    assert not stands(text, [table.but(cells=tuple(wide))])
    body = tuple(cell for cell in table.cells if cell.row)
    heads = plain(replace(text, lines=text.lines[: len(ROWS[0])]))
    beheaded = Block(kind="table", cells=body, box=(table.box[0], body[0].box[1], *table.box[2:]))
    assert not stands(text, [*heads, beheaded])
    assert not stands(text, plain(text))


def test_a_scan_can_be_laid_out_without_its_ruling_and_a_digital_page_is_not():
    text = scanned(across=(0, 1, 3))
    assert [rows_of(block) for block in UnruledLayout().arrange(None, text)] == [ROWS]
    assert UnruledLayout().arrange(None, replace(text, scanned=False)) is None


def test_a_table_whose_ruling_faded_half_way_is_one_table():
    assert [rows_of(block) for block in arrange(scanned(across=(0, 1, 2, 3)))] == [ROWS]


def test_a_line_that_the_detector_lost_is_read_where_its_ink_is(monkeypatch):
    page, lines = new_page(height=120), ["Holiday pay for the month", "Gross pay before tax", "Net pay after tax"]
    for index, line in enumerate(lines):
        page.insert_text((30, 40 + 22 * index), line, fontsize=11)
    grey, spot_lines = np.asarray(picture_of(page)), survey.spot_lines
    monkeypatch.setattr(survey, "spot_lines", lambda *arguments: spot_lines(*arguments)[::2])
    second = survey.surveyed(Attempt(grey, search.setting_for(grey, measure(grey), "eng")), paddle.installed())
    assert sorted(join(line.words) for line in second.lines) == sorted(lines)


def test_a_lone_one_is_no_ideograph_and_a_light_m_on_a_dark_band_is_kept(tmp_path):
    page = new_page(height=160)
    page.draw_rect((20, 26, 400, 58), color=None, fill=(0.2, 0.2, 0.2))
    rows = [
        ("Commitment", "Number", "Amount"),
        *((name, "1", f"{at}4.25") for at, name in enumerate(("Rope", "Tar", "Oars", "Nets"), 1)),
    ]
    for index, row in enumerate(rows):
        for x, text in zip((28, 200, 320), row, strict=True):
            font, ink = ("helv", 0) if index else ("cobo", 1)
            page.insert_text((x, 54 + 18 * index if index else 45), text, fontname=font, fontsize=9, color=(ink,) * 3)
    assert text_of(read(tmp_path, picture_of(page))) == " ".join(" ".join(row) for row in rows)
