"""When the readings of a word confirm it."""

import pytest

from unabridged.convert.ocr.agreement import settled
from unabridged.convert.ocr.likeness import WordReading, bears_out, counterparts, meaning, respelt


def readings(spec):
    """As in "P 12.50 .9, T 12.5O .4": by PP-OCR or Tesseract, the text and the confidence. The first leads."""
    parts = (each.split() for each in spec.split(", "))
    return [WordReading(text.strip("_"), float(confidence), engine == "T") for engine, text, confidence in parts]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("-48.00", "48.00"),
        ("48.00-", "48.00"),
        ("(48.00)", "48.00"),
        ("4.80", "480"),
        ("1,234", "1.234"),
        ("€450", "£450"),
        ("10⁶", "106"),
        ("10°", "10"),
        ("6%", "6"),
        ("03/04/21", "03/04/27"),
        (".50", "50"),
        ("(1,250)", "1,250"),
        ("100CR", "100DR"),
        ("12Jan2024", "12Jun2024"),
        ("5mg", "5g"),
    ],
)
def test_a_sign_a_point_a_figure_or_a_letter_makes_another_number(one, other):
    assert meaning(one) != meaning(other)


@pytest.mark.parametrize(("one", "other"), [("−4.80", "-4,80"), ("1,o0o", "1,000"), ("1915,", "1915."), ("(a)", "a")])
def test_engines_may_spell_the_same_print_differently(one, other):
    assert meaning(one) == meaning(other)


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("P 12.50 .7, T 12.50 .1", "12.50"),
        ("T 48.00 .95, P -48.00 .99, T -48.00 .6", "-48.00"),
        ("P 0.40 .9, T @.4@ .3, P 0.40 .8", "0.40"),
        ("P 2.8 .99, T 28 .95", "2.8"),
        ('P 58th .99, T 58" .9', "58th"),
        ("P ₹450 .99, T %450 .9", "₹450"),
        ("P $0 .7, T $O .8", "$0"),
        ("T 10° .9, P 10⁶ .95, T 10° .9, P 10⁶ .9", "10⁶"),
        ("P 42/I .8, T 42/1 .9", "42/1"),
        ("P mw .8, T mW .4", "mW"),
        ("T 1874 .9, T 1874 .6, T _ 0", "1874"),
    ],
)
def test_two_readings_confirm_a_word(spec, text):
    assert settled(readings(spec)) == (text, True)


@pytest.mark.parametrize(
    "spec",
    [
        "P 12.50 1",
        "P Section(3) .91, T Section(8) .96",
        "P 1,250 .91, T 1.250 .96",
        "P ₹500 .91, T -500 .96",
        "P ≤5 .91, T >5 .96",
        "P 4th .91, T 4000 .96",
        "P 10 .66, T to .9, P 10 .66, T to .9",
        "P 45.00 .92, T 145.00 .97, T 45.00 .2",
        "P Room[unreadable] .99, T _ 0",
        "P RM9.30 .5, T 9.30 .6, P RM9.30 .6",
        "P 12.50 1, T _ 0, P 12.50 1, P 12.50 1",
        "P 0.40 .99, T 9.40 .9, T 9.40 .9, P 0.40 .99",
        "P 038771 .99, T 03877/ .9, T 038771 .9, P 038771 .99",
        "P 2.8 .8, T 28 .95",
        "P 48.00 .99, T -48.00 .9, T 48.00 .9",
        "T 12.50 1",
        "P 12.50 1, T 12.56 .9",
        "P 12.50 .5, T ic.ou .1, P 12.50 .5",
        "P 12.50 .9, T 12.56 .9, T 12.56 .9, P 12.50 .9",
        "P 85.20 .8, T _ 0, P 85.20 .7, P 35.20 .8",
        "P 18.00 .7, T 13.00 .96, P 18.00 .7",
        "P 100CR .9, T 100DR .9",
        "P 0.72 .99, T 0. .9, P 0. .99",
        "T 1874 .9, T 1874 .9, T 1374 .8",
        "T 1874 .6, T 1874 .7",
    ],
)
def test_one_reading_a_weak_one_or_a_disputed_one_confirms_nothing(spec):
    assert settled(readings(spec)) == (spec.split()[1], False)


@pytest.mark.parametrize(
    ("own", "theirs", "spelt"),
    [
        ("k0hm", "kOhm", "kOhm"),
        ("ofwinter,", "of winter", "of winter,"),
        ("office", "Office", "office"),
        ("100", "lOO", "100"),
        ("C", "°C", "°C"),
    ],
)
def test_tesseract_spells_the_letters_that_look_like_others(own, theirs, spelt):
    assert respelt(own, WordReading(theirs, 0.96, True)) == spelt


def test_a_sign_that_only_the_other_reading_has_counts_against_the_word_that_it_touches():
    other = "Total -48.00 due"
    parts = ["".join(other[place] for place in own) for own in counterparts(["Total", "48.00", "due"], other)]
    assert parts == ["Total", "-48.00", "due"]


def test_a_long_run_of_signs_that_tesseract_lacks_is_compared_at_once():
    assert not bears_out("x" * 200, WordReading("漢" * 150 + "." * 40 + "8", 0.95, False))
