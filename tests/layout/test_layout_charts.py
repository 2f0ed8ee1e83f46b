"""A chart's values stand with their names."""

import pymupdf
import pytest
from layout_pages import PROSE, Pdf

CARGO = {"Grain": (42, 55), "Coal": (88, 31), "Sawn timber": (17, 64), "Salt": (73, 26)}
READ = "Grain: 42, 55; Coal: 88, 31; Sawn timber: 17, 64; Salt: 73, 26]"


def centred(pdf, x, y, text):
    pdf.text(x - pymupdf.get_text_length(str(text), "helv", 8) / 2, y, str(text), 8)


def upright_chart(kind, *, scale, caption):
    pdf = Pdf()
    pdf.paragraph(72, 150)
    pdf.rule(100, 220, 100, 400)
    pdf.rule(100, 400, 420, 400)
    for tick in range(0, 121, 20) if scale else ():
        pdf.text(96 - pymupdf.get_text_length(str(tick), "helv", 8), 403 - 1.4 * tick, str(tick), 8)
    for series in (0, 1):
        for number, values in enumerate(CARGO.values()):
            x = 140 + 80 * number + (24 * series - 12) * (kind == "bars")
            height = sum(values[:series]) + values[series] / 2 if kind == "stacks" else values[series]
            centred(pdf, x, 397 - 1.4 * height, values[series])
    for number, name in enumerate(CARGO):
        for line, word in enumerate(name.split()):
            centred(pdf, 140 + 80 * number, 412 + 9 * line, word)
    if caption:
        pdf.text(72, 445, "Figure 1. Cargo by kind")
    pdf.paragraph(72, 480)
    return pdf


@pytest.mark.parametrize("kind", ["bars", "stacks", "lines"])
@pytest.mark.parametrize("caption", [True, False])
def test_each_name_is_followed_by_its_values_in_the_order_of_the_series(kind, caption):
    first, chart, *_, last = upright_chart(kind, scale=True, caption=caption).markdown().split("\n\n")
    assert (first, chart, last) == (PROSE, f"[figure: 0; 20; 40; 60; 80; 100; 120; {READ}", PROSE)


def test_a_chart_with_a_caption_needs_no_scale():
    pdf = upright_chart("bars", scale=False, caption=True)
    for number, value in enumerate(value for values in CARGO.values() for value in values):
        left = 117 + 80 * (number // 2) + 24 * (number % 2)
        pdf.page.draw_rect((left, 400 - 1.4 * value, left + 22, 400), fill=(0, 0.3, 0.6))
    assert f"[figure: {READ}" in pdf.markdown()


def test_bars_that_lie_flat_are_read_from_the_top():
    pdf = Pdf()
    for tick in range(0, 101, 25):
        centred(pdf, 150 + 3 * tick, 372, tick)
    for number, (name, values) in enumerate(CARGO.items()):
        pdf.text(145 - pymupdf.get_text_length(name, "helv", 8), 223 + 40 * number, name, 8)
        for series, value in enumerate(values):
            pdf.text(153 + 3 * value, 217 + 40 * number + 12 * series, str(value), 8)
    assert pdf.markdown() == f"[figure: 0; 25; 50; 75; 100; {READ}"


def test_a_table_whose_first_column_counts_down_is_no_chart():
    pdf = Pdf()
    rows = [["40", "12", "71"], ["30", "35", "18"], ["20", "27", "64"], ["10", "93", "55"], ["Depth", "Ebb", "Flow"]]
    pdf.table([72, 132, 192, 252], 200, [[]] * 5, across=range(6), down=True)
    for number, column in enumerate(zip(*rows, strict=True)):
        pdf.lines(76 + 60 * number, 212, column, 9, pitch=2)
    assert pdf.tables() == [rows]
