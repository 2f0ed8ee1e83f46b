import textwrap

import pytest
from layout_pages import PROSE, Pdf, wrapped

LEFT = "Alpha opens the first column, where " + PROSE.lower().replace(".", ",") + " and there the first column ends."
RIGHT = "Omega opens the second column, where " + PROSE.lower().replace(".", ",") + " and there the second one ends."


def test_columns_are_read_in_turn_between_a_title_and_a_closing_paragraph_whatever_order_they_were_drawn_in():
    pdf = Pdf()
    pdf.paragraph(72, 400)
    pdf.paragraph(320, 200, RIGHT, width=220)
    pdf.paragraph(72, 200, LEFT, width=220)
    pdf.text(72, 160, "A title that stretches across both of the columns", 18)
    assert pdf.markdown().split("\n\n") == ["# A title that stretches across both of the columns", LEFT, RIGHT, PROSE]


def test_columns_written_straight_across_are_still_read_in_turn():
    pdf = Pdf()
    for x, y, line in sorted(
        (
            (x, 200 + 12 * number, line)
            for x, text in ((72, LEFT), (320, RIGHT))
            for number, line in enumerate(wrapped(text, 220))
        ),
        key=lambda each: (each[1], each[0]),
    ):
        pdf.text(x, y, line)
    assert pdf.markdown().split("\n\n") == [LEFT, RIGHT]


def test_white_space_that_happens_to_cross_both_columns_does_not_cut_them():
    pdf = Pdf()
    for x, name in ((72, "Left"), (320, "Right")):
        pdf.paragraph(x, 200, f"{name} upper. {PROSE}", width=220)
        pdf.paragraph(x, 320, f"{name} lower. {PROSE}", width=220)
    starts = [paragraph.split(".")[0] for paragraph in pdf.markdown().split("\n\n")]
    assert starts == ["Left upper", "Left lower", "Right upper", "Right lower"]


def test_each_term_of_a_definition_list_stays_with_its_meaning():
    pdf = Pdf()
    y = 200
    for term in ("Berth", "Draught", "Fathom"):
        pdf.text(72, y, term)
        y = pdf.paragraph(160, y, width=370)
    assert pdf.markdown().split("\n\n") == [f"{term} {PROSE}" for term in ("Berth", "Draught", "Fathom")]


def test_a_paragraph_is_whole_across_columns_and_its_footnote_follows_it():
    pdf = Pdf()
    lines = wrapped(LEFT, 220)
    pdf.lines(72, 200, lines[:4])
    pdf.text(72, 280, "Small print at the foot of the column.", 7)
    pdf.lines(320, 200, lines[4:])
    assert pdf.markdown() == f"{LEFT}\n\nSmall print at the foot of the column."


def test_a_paragraph_is_whole_across_pages_and_so_is_its_cut_word():
    pdf = Pdf()
    pdf.lines(
        72,
        600,
        [
            "The harbour office keeps a ledger of every vessel that passes the",
            "outer light, and the clerk on duty copies each entry into a second vol-",
        ],
    )
    pdf.new_page().lines(72, 200, ["ume before the evening tide."])
    assert pdf.markdown().endswith("into a second volume before the evening tide.")
    assert pdf.pages()[1].markdown == "before the evening tide."


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_a_page_reads_the_same_however_it_is_turned(drawn, rotation):
    upright = Pdf()
    upright.paragraph(72, 200)
    upright.table([72, 200, 330], 300, [["Port", "Ships"], ["Leith", "12"], ["Hull", "7"]], across=range(4), down=True)
    turned = Pdf()
    turned.page.show_pdf_page(turned.page.rect, upright.document, rotate=drawn)
    turned.page.set_rotation(rotation)
    assert turned.markdown() == upright.markdown()


def test_sideways_text_beside_upright_text_is_kept():
    pdf = Pdf()
    pdf.paragraph(72, 200)
    pdf.text(300, 500, "Tonnes landed", rotate=90)
    assert pdf.markdown() == f"{PROSE}\n\nTonnes landed"


@pytest.mark.parametrize(
    "sentence", ["שלום עולם 123 אבג (hello big world) דהו, סוף", "המחיר עלה 45.6% השנה.", "Before שלום עולם and after."]
)
def test_right_to_left_text_comes_out_in_the_order_of_reading(sentence):
    pdf = Pdf()
    direction = "ltr" if sentence.startswith("Before") else "rtl"
    pdf.page.insert_htmlbox((72, 200, 540, 300), f'<p dir="{direction}">{sentence}</p>')
    assert pdf.markdown() == sentence


def test_japanese_lines_join_without_a_space():
    pdf = Pdf()
    lines = ["港の事務所は灯台を通る全ての船を台帳に記", "録し、当番の書記が夕方の潮の前に別の帳面", "へ書き写す。"]
    pdf.lines(72, 200, lines, font="japan")
    assert pdf.markdown() == "".join(lines)


def test_vertical_japanese_reads_down_and_from_the_right():
    pdf = Pdf()
    pdf.text(0, 0, " ", font="japan")
    pdf.document.xref_set_key(pdf.page.get_fonts()[0][0], "Encoding", "/UniJIS-UTF16-V")
    columns = ["港の事務所は全ての船を台帳に記", "録し、書記が別の帳面へ書き写す"]
    shown = "".join(
        f"1 0 0 1 {400 - 15 * i} 600 Tm <{text.encode('utf-16-be').hex()}> Tj " for i, text in enumerate(columns)
    )
    pdf.document.update_stream(pdf.page.get_contents()[0], f"BT /japan 10 Tf {shown} ET".encode())
    assert pdf.markdown() == "".join(columns)


def straight_across(pdf, left, right, y=200):
    lines = [
        (y + 12 * n, x, line) for x, text in ((72, left), (320, right)) for n, line in enumerate(wrapped(text, 220))
    ]
    for top, x, line in sorted(lines):
        pdf.text(x, top, line)


def test_a_title_set_to_the_right_comes_before_columns_that_were_written_straight_across():
    pdf = Pdf()
    pdf.text(360, 160, "Harbour ledgers", 18)
    straight_across(pdf, LEFT, RIGHT)
    assert pdf.markdown().split("\n\n") == ["# Harbour ledgers", LEFT, RIGHT]


def test_a_paragraph_close_above_two_columns_does_not_take_the_top_of_the_first():
    pdf = Pdf()
    y = pdf.paragraph(72, 160)
    pdf.paragraph(72, pdf.paragraph(72, y, LEFT, width=220) + 20, f"Later. {PROSE}", width=220)
    pdf.paragraph(320, pdf.paragraph(320, y, RIGHT, width=220) + 20, f"Last. {PROSE}", width=220)
    assert pdf.markdown().split("\n\n") == [PROSE, LEFT, f"Later. {PROSE}", RIGHT, f"Last. {PROSE}"]


def test_a_paragraph_whose_first_line_ends_a_column_goes_on_in_the_next():
    pdf = Pdf()
    first, *rest = wrapped(PROSE, 220)
    pdf.text(72, pdf.paragraph(72, 200, f"{LEFT} {PROSE}", width=220), first)
    pdf.lines(320, 200, rest)
    assert pdf.markdown().split("\n\n") == [f"{LEFT} {PROSE}", PROSE]


@pytest.mark.parametrize("characters", range(28, 37, 2))
def test_justified_typewriting_in_two_columns_is_no_table(characters):
    pdf = Pdf()
    lines = textwrap.wrap(" ".join([PROSE] * 6), characters)
    for number in range(16):
        for x, words in ((72, lines[number].split()), (320, lines[16 + number].split())):
            gap = (220 - 6 * len("".join(words))) / (len(words) - 1)
            for word in words:
                x = pdf.text(x, 200 + 13 * number, word, 10, "cour") + gap
    assert pdf.tables() == []
