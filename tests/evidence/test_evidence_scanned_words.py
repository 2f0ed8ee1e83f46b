"""A scan's words: names and codes are read twice, and a stroke through one is seen."""

import pymupdf
import pytest
from evidence_pages import PROSE, new_page, picture_of, read, text_of

from unabridged.convert.ocr.agreement import is_in_doubt, settled
from unabridged.convert.ocr.lexicon import is_ordinary, is_rare
from unabridged.convert.ocr.likeness import WordReading


def tesseracts(text, sure=0.9):
    return WordReading(text, sure, by_tesseract=True)


def paddles(text, sure=0.99):
    return WordReading(text, sure, by_tesseract=False)


def letter(last, font="helv"):
    page = new_page(height=150)
    for row, line in enumerate((*PROSE, last)):
        page.insert_text((30, 40 + 18 * row), line, fontname=font, fontsize=11)
    return page


@pytest.mark.parametrize(
    "text", ["harbour", "Harbour,", "HARBOUR", "“don’t”", "—Extracts", "half-time", "Amount (net):"]
)
def test_listed_words_are_ordinary_with_the_usual_signs(text):
    assert is_ordinary(text, "eng") and not is_rare(text, "eng")


@pytest.mark.parametrize("text", ["harbcur", "harBour", "Washlngton", "the.harbour", "pilot@quay.example", "YesX"])
def test_slips_and_addresses_are_rare(text):
    assert is_rare(text, "eng")


def test_each_language_has_its_own_words_and_other_scripts_are_never_rare():
    assert is_rare("Grundstück", "eng") and not is_rare("Grundstück", "eng+deu")
    assert not is_rare("рыбак", "eng")


def test_a_slip_gives_way_to_an_ordinary_word_that_is_near_it_and_to_no_other():
    assert settled([paddles("minlster"), tesseracts("minister")]) == ("minister", True)
    assert settled([tesseracts("Oxrorp", 0.6), paddles("OXFORD")]) == ("OXFORD", True)
    others = [tesseracts("monitor"), tesseracts("minister", 0.4), tesseracts("Minister")]
    assert settled([paddles("minlster"), *others]) == ("minlster", False)


@pytest.mark.parametrize(
    ("own", "theirs", "text"),
    [("Smlth", "Smith", "Smith"), ("Ostrawski", "Ostrawsky", "Ostrawski"), ("ceeelle", "wal", "ceeelle")],
)
def test_one_engine_does_not_confirm_a_name_and_nor_does_the_list_against_a_sure_reading(own, theirs, text):
    readings = [paddles(own), tesseracts(theirs), paddles(own)]
    assert settled(readings) == (text, False) and is_in_doubt(text, readings)


def test_a_speck_makes_no_accent_and_a_true_one_stays():
    assert settled([paddles("MALÈ", 0.7), tesseracts("MALE")]) == ("MALE", True)
    assert settled([paddles("Müller"), tesseracts("Muller")]) == ("Müller", True)


def test_a_doubled_point_is_no_dispute():
    assert settled([paddles("355.35"), tesseracts("355..35"), tesseracts("355.35")]) == ("355.35", True)


def test_only_a_sure_reading_with_other_letters_contradicts_a_name():
    assert is_in_doubt("Moerner", [paddles("Moerner"), tesseracts("Moemer")])
    assert not is_in_doubt("Moerner", [paddles("Moerner,"), tesseracts("Moemer", 0.5), tesseracts("Moern")])


@pytest.mark.parametrize(("bare", "pointed"), [("429", ".429"), ("100", "1.00")])
def test_a_point_that_one_reading_is_sure_of_is_not_outvoted(bare, pointed):
    readings = [paddles(bare), tesseracts(pointed), tesseracts(bare), paddles(bare)]
    assert settled(readings) == (bare, False)
    assert settled([*readings, paddles(pointed)]) == (pointed, True)


@pytest.mark.parametrize("font", ["helv", "tiro"])
@pytest.mark.parametrize(("word", "fall"), [("not", 0), ("always", 1.5), ("1250", -1)])
def test_a_stroke_through_a_word_is_a_doubt_in_its_place(tmp_path, font, word, fall):
    page = letter(f"The tenant may {word} keep dogs in the yard behind the house.", font)
    (box,) = page.search_for(f" {word} ")
    page.draw_line((box.x0 + 2, 109 - fall / 2), (box.x1 - 2, 109 + fall / 2), width=0.7)
    picture = picture_of(page)
    record = read(tmp_path, picture)
    doubts = [each for each in record.findings if each.weight == "material"]

    assert record.state == "doubtful"
    assert all(pymupdf.Rect(each.region).intersects(box * (picture.width / page.rect.width)) for each in doubts)


def test_an_underlined_address_keeps_its_tails_and_is_not_struck(tmp_path):
    line = "Write to the agency for a copy of the hygiene strategy by July."
    page = letter(line)
    (box,) = page.search_for("agency for a copy of the hygiene strategy")
    page.draw_line((box.x0, 113.4), (box.x1, 113.4), width=0.8)
    record = read(tmp_path, picture_of(page))
    assert (record.state, text_of(record)) == ("accepted", " ".join((*PROSE, line)))


def test_the_word_i_is_no_bar(tmp_path):
    line = "I confirm that I own the boat, and that I am its only pilot."
    assert text_of(read(tmp_path, picture_of(letter(line)))).endswith(line)


def test_a_one_and_a_bar_among_words_are_not_the_word_i(tmp_path):
    text = text_of(read(tmp_path, picture_of(letter("Room 1 is free, x | y is set, and see page 1"))))
    assert "Room 1 is" in text and text.endswith("page 1") and " I " not in text


def test_words_that_ran_together_are_parted_as_the_other_engine_read_them():
    assert settled([tesseracts("forexamination"), paddles("for examination")]) == ("for examination", True)
