"""Where the rules leave a question open, the page is cut into zones, and each is read and proved by itself."""

import random

import pytest
from layout_pages import PROSE, Pdf, laid_out, rows_of, wrapped

from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.zones.order import in_order
from unabridged.convert.layout.zones.overgrown import at_headings
from unabridged.convert.layout.zones.partings import apart_in, odds_by_model
from unabridged.convert.layout.zones.zone import Zone, Zones
from unabridged.convert.page.channels import Geometry
from unabridged.convert.page.phrases import Walls, phrases_of

ADDRESS = ["Marsh Chandlers Ltd", "4 Rope Walk", "Saltby SB1 9XW"]
FIELDS = [("Order", "5571"), ("Vessel", "Tern of Wick"), ("Berth", "North quay"), ("Terms", "Thirty days")]
DATES = [("Entered", "04/21/24"), ("Changed", "05/02/24"), ("Clerk", "Ann Reed"), ("Total", "$1,583.25")]


def flat(pdf):
    return " ".join(" ".join(block.text for block in laid_out(read_text_layer(pdf.reopened()[0]))).split())


def geometry(pdf):
    text = read_text_layer(pdf.reopened()[0])
    phrases = phrases_of(text, walls := Walls(text.rules))
    return phrases, Geometry(phrases, text.rules, walls)


def shuffled(prints, seed):
    pdf = Pdf()
    for each in random.Random(seed).sample(prints, len(prints)):
        pdf.text(*each)
    return pdf


@pytest.mark.parametrize("seed", range(3))
def test_an_address_and_two_stacks_of_fields_are_read_in_turn_whatever_the_files_order(seed):
    prints = [(40, 100 + 13 * row, line, 9) for row, line in enumerate(ADDRESS)]
    for x, stack in ((210, FIELDS), (410, DATES)):
        for row, (label, value) in enumerate(stack):
            prints += [(x, 100 + 13 * row, f"{label}:", 9, "hebo"), (x + 60, 100 + 13 * row, value, 9)]
    text = flat(shuffled(prints, seed))
    assert " ".join(ADDRESS) in text
    assert all(f"{label}: {value}" in text for label, value in (*FIELDS, *DATES))


@pytest.mark.parametrize("seed", range(3))
def test_each_card_keeps_its_figure_with_its_words(seed):
    cards = [("4,310", "Ships berthed"), ("93%", "Dues collected"), ("27", "Pilots on call")]
    prints = []
    for at, (figure, words) in enumerate(cards):
        prints += [(60 + 170 * at, 200, figure, 26, "hebo"), (60 + 170 * at, 218, words, 10)]
        prints.append((60 + 170 * at, 231, "in the year to March"[: 11 + 9 * (at % 2)], 10))
    pdf = shuffled(prints, seed)
    pdf.paragraph(60, 100)
    assert all(f"{figure} {words} in the year" in flat(pdf) for figure, words in cards)


def test_the_wide_spaces_of_justified_prose_part_nothing():
    pdf, lines = Pdf(), wrapped(f"{PROSE} {PROSE}", 150)
    for row, line in enumerate(lines):
        words = line.split()
        widths = [Pdf().text(0, 0, word) for word in words]
        space, x = (200 - sum(widths)) / (len(words) - 1) if row < len(lines) - 1 else 3, 60
        for word, width in zip(words, widths, strict=True):
            pdf.text(x, 200 + 12 * row, word)
            x += width + space
    (block,) = laid_out(read_text_layer(pdf.reopened()[0]))
    assert (block.kind, block.text) == ("paragraph", f"{PROSE} {PROSE}")


def test_a_table_beside_a_column_of_prose_is_whole_and_so_is_the_prose():
    pdf = Pdf()
    rows = [["Port", "Ships", "Dues"], *([name, f"{7 + at}", f"{at + 3}18.10"] for at, name in enumerate("ABCDE"))]
    pdf.paragraph(50, 112, width=190, pitch=1.8)
    pdf.table([290, 380, 450, 520], 100, rows)
    assert [rows_of(each) if each.cells else each.text for each in laid_out(read_text_layer(pdf.reopened()[0]))] == [
        PROSE,
        rows,
    ]


def two_stacks(rows=8):
    pdf = Pdf()
    pdf.lines(60, 100, ["Harbour"] * rows)
    pdf.lines(200, 100, ["Station"] * rows)
    return geometry(pdf)


@pytest.mark.parametrize(
    ("chances", "apart"),
    [
        ([0.01, 0.01, 0.01, 0.9, 0.01, 0.01, 0.01, 0.01], range(8)),
        ([0.99, 0.99, 0.99, 0.05, 0.99, 0.99, 0.99, 0.99], []),
        ([0.001] * 4 + [0.999] * 4, range(4)),
    ],
)
def test_a_channel_parts_whole_stretches_and_no_one_pair_changes_that(chances, apart):
    _, near = two_stacks()
    (channel,) = near.channels
    odds = dict(zip(channel.pairs, map(odds_by_model, chances), strict=True))
    assert apart_in(channel, odds.get) == [channel.pairs[at] for at in apart]


def test_a_zone_takes_in_what_stands_within_its_bounds():
    phrases, _ = two_stacks(3)
    zones = Zones(phrases)
    zones.join_each([(phrases[0], phrases[4])])
    zones.close()
    assert sorted(len(zone.phrases) for zone in zones.all()) == [1, 1, 4]


def in_turn(pdf):
    phrases, near = geometry(pdf)
    return [zone.phrases[0].text for zone in in_order([Zone([each], each.box) for each in phrases], near)]


def test_what_one_box_holds_is_read_together():
    pdf = Pdf()
    for y, texts in ((110, ("Agent", "Carrier")), (150, ("Marr", "Tern"))):
        for x, text in zip((64, 204), texts, strict=True):
            pdf.text(x, y, text)
    assert in_turn(pdf) == ["Agent", "Carrier", "Marr", "Tern"]
    pdf.table([60, 200, 340], 98, [[]], height=60, across=(0, 1), down=True)
    assert in_turn(pdf) == ["Agent", "Marr", "Carrier", "Tern"]


ARGUMENTS = [
    ("berth", "the quay at which the vessel lies."),
    ("draught", "its depth in metres, when laden."),
    ("dues", "a logical. Whether they have been paid."),
    ("flag", "the state in which it is registered."),
    ("master", "the name of whoever commands it."),
]


def manual_page():
    pdf = Pdf()
    pdf.lines(72, 100, ["$ date", "Thu 20 May 2021", "$ date -R", "Thu, 20 May 2021 +0900"], 9, "cour")
    y = pdf.paragraph(72, 170) + 20
    pdf.text(72, y, "Arguments", 10, "hebo")
    for row, (name, words) in enumerate(ARGUMENTS, 1):
        pdf.text(90, y + 4 + 16 * row, name, 10, "cour")
        pdf.text(170, y + 4 + 16 * row, words, 10)
    pdf.text(72, y + 112, "Details", 10, "hebo")
    y = pdf.paragraph(90, y + 132) + 30
    pdf.table([90, 200, 280, 360], y, [["Catch", "Boxes", "Price"], ["Cod", "12", "4.50"], ["Ling", "3", "2.25"]])
    return pdf


def test_headings_and_the_sentence_before_stay_out_of_a_table():
    pdf = manual_page()
    pdf.text(72, 215, "These are all that the harbour office asks for.", 10)
    phrases = sorted(geometry(pdf)[0], key=lambda each: (each.y1, each.x0))
    texts = [each.text for each in phrases]
    parts = at_headings(phrases[texts.index("Arguments") - 1 : texts.index("Details") + 1])
    assert [(own[0].text.split()[0], is_table) for own, is_table in parts] == [
        ("These", False),
        ("Arguments", False),
        ("berth", True),
        ("Details", False),
    ]


def test_a_short_listing_is_no_address():
    assert manual_page().markdown().startswith("```\n$ date\nThu 20 May 2021\n$ date -R\n")


@pytest.mark.parametrize("font", ["helv", "cour"])
@pytest.mark.parametrize("gap", [24, 30, 40])
def test_each_signatory_stays_under_the_words_that_bring_them_in(font, gap):
    pdf, sides = Pdf(), [["For the Owner,", "Ida Marr", "Director"], ["For the Hirer,", "Ben Okoro", "Partner"]]
    pdf.lines(
        60, 100, ["Both sign here, and so accept the terms of the hire,", "of which each keeps a copy."], 11, font
    )
    for row, drop in enumerate((0, gap, gap + 14)):
        for x, side in zip((60, 320), sides, strict=True):
            pdf.text(x, 160 + drop, side[row], 11, font)
    in_a_table = pdf.tables() == [[[*row] for row in zip(*sides, strict=True)]]
    assert in_a_table or flat(pdf).endswith(" ".join(sides[0] + sides[1]))


def test_titles_side_by_side_stay_over_their_own_columns():
    pdf = Pdf()
    for x, title, heads, rows in (
        (50, "Fuel", ["Litre", "Drum"], [["Diesel", "1.20", "210"], ["Petrol", "1.60", "290"], ["Oil", "4.10", "700"]]),
        (320, "Rope", ["Metre", "Coil"], [["Hemp", "2.00", "350"], ["Nylon", "2.40", "410"], ["Wire", "5.00", "900"]]),
    ):
        pdf.text(x, 110, title, 13, "hebo")
        for number, row in enumerate([["", *heads], *rows]):
            for step, text in zip((0, 140, 190), row, strict=True):
                pdf.text(x + step, 130 + 16 * number, text, 10)
    (whole,) = laid_out(read_text_layer(pdf.reopened()[0]))
    assert whole.text.split()[:2] == ["Fuel", "Rope"]
