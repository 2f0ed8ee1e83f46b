"""Vertical text that is painted a character at a time, and furigana."""

import pytest
from layout_pages import Pdf

COLUMNS = ["港の事務所は灯台を通る全ての船を台帳に記", "録し、当番の書記が夕方の潮の前に別の帳面", "へ"]


def down(pdf, x, y, text, size=12, pitch=1.0):
    for at, character in enumerate(text):
        pdf.text(x, y + at * pitch * size, character, size, "japan")


@pytest.mark.parametrize("pitch", [1.0, 1.3])
def test_upright_characters_in_columns_read_down_and_from_the_right(pitch):
    pdf = Pdf()
    for number, column in enumerate(COLUMNS):
        down(pdf, 400 - 22 * number, 200, column, pitch=pitch)
    assert pdf.markdown() == "".join(COLUMNS)


def test_a_number_set_across_a_column_and_furigana_beside_it_keep_their_places():
    pdf = Pdf()
    down(pdf, 400, 200, "港の工事は令和")
    pdf.text(399, 284, "12", 12)
    down(pdf, 400, 296, "年に始まる︒")
    down(pdf, 412.5, 192, "みなと", 6)
    assert pdf.markdown() == "港(みなと)の工事は令和12年に始まる。"


def test_a_vertical_passage_on_a_horizontal_page_is_whole():
    pdf = Pdf()
    pdf.lines(72, 150, [COLUMNS[0]] * 5, 12, "japan")
    for number, column in enumerate(COLUMNS):
        down(pdf, 300 - 20 * number, 300, column)
    assert pdf.markdown().endswith("\n\n" + "".join(COLUMNS))


def test_a_table_of_single_characters_that_is_painted_by_columns_stays_a_table():
    pdf, columns = Pdf(), ["組甲乙丙丁", "性男女男女", "評優良可良"]
    pdf.table([72, 112, 152, 192], 200, [[]] * 5, across=range(6), down=True)
    for number, column in enumerate(columns):
        down(pdf, 80 + 40 * number, 213, column, pitch=1.5)
    assert pdf.tables() == [[list(row) for row in zip(*columns, strict=True)]]


def test_furigana_follow_their_words_and_cut_no_sentence():
    pdf = Pdf()
    pdf.lines(72, 200, COLUMNS[:2], 12, "japan", pitch=2)
    for x, y, reading in ((69, 189, "みなと"), (102, 189, "じむしょ"), (108, 213, "とうばん")):
        pdf.text(x, y, reading, 6, "japan")
    plain = "".join(COLUMNS[:2])
    assert pdf.markdown() == plain.replace("港", "港(みなと)").replace("事務所", "事務所(じむしょ)").replace(
        "当番", "当番(とうばん)"
    )


def test_small_kana_that_stand_clear_of_the_text_are_no_furigana():
    pdf = Pdf()
    pdf.text(72, 175, "おしらせ", 6, "japan")
    pdf.text(72, 200, COLUMNS[0], 12, "japan")
    assert pdf.markdown().split() == ["おしらせ", COLUMNS[0]]
