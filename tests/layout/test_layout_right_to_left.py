"""Hebrew and Arabic: a line takes its paragraph's direction, and ends at its cell's rule."""

import pymupdf
import pytest
from layout_pages import Pdf

from unabridged.convert.page.glyph_order import Glyph, mend
from unabridged.convert.page.page_text import Line, Span

HEBREW, LATIN = pymupdf.Font(script=pymupdf.mupdf.UCDN_SCRIPT_HEBREW), pymupdf.Font("helv")
OPENING = ["דמי", "השכירות", "ישולמו", "בכל", "חודש", "מראש", "והמסמך", "החתום", "נשלח", "בקובץ"]


def font_of(word):
    return LATIN if word.isascii() else HEBREW


def from_the_left(pdf, x, y, words):
    writer = pymupdf.TextWriter(pdf.page.rect)
    for word in words:
        writer.append((x, y), word if word.isascii() else word[::-1], font=font_of(word), fontsize=12)
        x += font_of(word).text_length(word, 12) + 3
    writer.write_text(pdf.page)


def from_the_right(pdf, x, y, words):
    from_the_left(pdf, x + 3 - sum(font_of(word).text_length(word, 12) + 3 for word in words), y, words[::-1])


@pytest.mark.parametrize(
    ("shown", "read"),
    [
        (["PDF", "אל", "Harbour Ltd", "ביום", ".12.03.2025"], "PDF אל Harbour Ltd ביום 12.03.2025."),
        (["Portable Document", "אל", "Harbour Ltd"], "Portable Document אל Harbour Ltd"),
        ([".Harbour Ltd"], "Harbour Ltd."),
    ],
)
def test_a_line_of_mostly_latin_words_reads_as_its_hebrew_paragraph_does(shown, read):
    pdf = Pdf()
    from_the_right(pdf, 500, 200, OPENING)
    from_the_right(pdf, 500, 215, shown)
    assert pdf.markdown() == f"{' '.join(OPENING)} {read}"


def test_a_line_of_mostly_hebrew_words_reads_as_its_english_paragraph_does():
    pdf = Pdf()
    from_the_left(pdf, 72, 200, ["The first words of the lease, which all of them learn,"])
    from_the_left(pdf, 72, 215, ["are", *OPENING[5::-1]])
    assert f"are {' '.join(OPENING[:6])}" in pdf.markdown()


@pytest.mark.parametrize("padding", [1, 4])
def test_close_cells_part_at_their_rules(padding):
    pdf, rows = Pdf(), [["פריט", "כמות", "יתרה"], ["חבל", "12", "340.50"], ["זפת", "7", "1,200.00"]]
    edges = [500]
    for column in zip(*rows, strict=True):
        edges.append(edges[-1] - max(font_of(each).text_length(each, 12) for each in column) - 2 * padding)
    pdf.table(edges[::-1], 200, [[]] * 3, across=range(4), down=True)
    for number, row in enumerate(rows):
        for edge, cell in zip(edges, row, strict=False):
            from_the_right(pdf, edge - padding, 213 + 18 * number, [cell])
    assert pdf.tables() == [rows]


def mended(*glyphs):
    """Each is a character with its left and right edge, in the order in which MuPDF gives them."""
    span = Span("".join(each[0] for each in glyphs), (0, 0, 200, 10), 10)
    placed = [Glyph(text, (left, 0, right, 10), span) for text, left, right in glyphs]
    return [line.text for line in mend([(Line(span.box, [span], ()), placed)], lambda *_: False)]


def test_a_vowel_that_is_painted_before_its_word_stays_with_it():
    first, second = [("م", 195, 200), ("ن", 190, 195), (" ", 187, 190)], [("ج", 20, 25), ("د", 15, 20), ("ا", 10, 15)]
    assert mended(*first, ("\u064b", 190, 190), *second) == ["من", "جدا\u064b"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_ligature_keeps_its_letters_in_order_whichever_comes_first(step):
    ligature = [("ل", 20, 27), ("أ", 27, 27)][::step]
    assert mended(("ا", 27, 30), *ligature, ("ب", 12, 20)) == ["الأب"]
