"""Signs, ticks and tick boxes come out as the page shows them, whatever the font's map says."""

import pymupdf
import pytest
from evidence_pages import PROSE, new_page, read, remap, text_of, write

from unabridged.contract.page.findings import Weight
from unabridged.contract.page.records import PageState
from unabridged.convert.formats.pdf import glyph_names
from unabridged.render import escape


def with_sign(before, sign, after, given, *, font="tibo", name="Bold"):
    """A line in which one glyph, in a font of its own, is mapped to `given`."""
    page = write(new_page(), PROSE[:2], font="helv")
    writer, place = pymupdf.TextWriter(page.rect), (30, 120)
    for text, face in ((before, "helv"), (sign, font), (after, "helv")):
        if text:
            _, place = writer.append(place, text, font=pymupdf.Font(face), fontsize=12)
    writer.write_text(page)
    return remap(page, lambda _: given, name)


@pytest.fixture(autouse=True)
def _no_glyph_names(request, monkeypatch):
    """The built-in fonts name their glyphs truly. Most tests leave the shape to speak alone."""
    if "standard_encoding" not in request.node.name:
        monkeypatch.setattr(glyph_names, "proposals", lambda font, glyph, given: [])


@pytest.mark.parametrize(
    ("sign", "given"),
    [*zip("−−−−+=±×<>≤≥°€£%7", "2 \ufffd\ue000" + "1563,.#$8`#&2", strict=True)],
)
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_sign_is_read_by_its_shape(tmp_path, sign, given, rotation):
    page = with_sign("It came to ", sign, "48.25 in all.", given)
    page.set_rotation(rotation)
    record = read(tmp_path, page)
    assert (record.state, record.route, record.notes) == (PageState.ACCEPTED, "text", ())
    assert text_of(record).endswith(f"It came to {sign}48.25 in all.")


@pytest.mark.parametrize("given", ["\ufffd", " "])
def test_a_decimal_point_without_a_character_is_no_space(tmp_path, given):
    assert text_of(read(tmp_path, with_sign("It came to 48", ".", "25", given))).endswith("48.25")


@pytest.mark.parametrize("given", "CEe")
def test_a_currency_sign_at_a_letters_code_is_read(tmp_path, given):
    page = with_sign("It came to ", "€", "48", given, font="hebo")
    assert text_of(read(tmp_path, page)).endswith("€48")


@pytest.mark.parametrize("given", ["\x0c", "\r", "\x1c", " ", "Þ", "i"])
def test_a_ligature_at_the_code_of_white_space_or_of_another_letter_stays_in_its_word(tmp_path, given):
    record = read(tmp_path, with_sign("Her ", "ﬁ", "rst crossing", given))
    assert (record.state, record.route, record.notes) == (PageState.ACCEPTED, "text", ())
    assert text_of(record).endswith("Her first crossing")


@pytest.mark.parametrize(("sign", "given", "written"), [("“", "\x10", "“"), ("‘", "`", "`"), ("T", "\uf774", "t")])
def test_quotation_marks_and_small_capitals_raise_no_doubt(tmp_path, sign, given, written):
    record = read(tmp_path, with_sign("Berth ", sign, "12", given))
    assert (record.state, record.notes, text_of(record).split()[-1]) == (PageState.ACCEPTED, (), f"{written}12")


def test_a_symbol_that_stands_apart_with_no_space_written_is_in_no_word(tmp_path):
    page = write(new_page(), PROSE[:1], font="helv")
    writer = pymupdf.TextWriter(page.rect)
    for x, text, font in ((30, "Flights", "helv"), (70, "✈", "zadb"), (83, "leave daily", "helv")):
        writer.append((x, 120), text, font=pymupdf.Font(font), fontsize=12)
    writer.write_text(page)
    record = read(tmp_path, remap(page, lambda _: "\ufffd", "Dingbats"))
    assert (record.state, text_of(record)) == (PageState.ACCEPTED, f"{PROSE[0]} Flights [unreadable] leave daily")


@pytest.mark.parametrize(("sign", "written"), [("✔", "✓"), ("✘", "✗")])
def test_ticks_and_crosses_are_read_by_their_shapes(tmp_path, sign, written):
    page = with_sign("Flood ", sign, " cover", "\ue001", font="zadb", name="Dingbats")
    assert text_of(read(tmp_path, page)).endswith(f"Flood {written} cover")


def test_dingbats_are_named_by_their_standard_encoding(tmp_path):
    page = write(new_page(), ["Flood", "Theft"])
    page.insert_text((62, 50), "4", fontname="zadb")
    page.insert_text((62, 68), "8", fontname="zadb")
    assert text_of(read(tmp_path, page)) == "Flood ✔ Theft ✘"


@pytest.mark.parametrize(
    ("before", "after", "written", "state"),
    [
        ("It came to ", "48.25", "It came to [unreadable]48.25", PageState.DOUBTFUL),
        ("The har", "our", "The har[unreadable]our", PageState.DOUBTFUL),
        ("The end ", "", "The end [unreadable]", PageState.ACCEPTED),
        ("", " 12 ferries sailed", "• 12 ferries sailed", PageState.ACCEPTED),
    ],
    ids=["beside a number", "in a word", "an ornament", "a bullet"],
)
def test_a_glyph_that_cannot_be_named_is_marked_and_weighed(tmp_path, before, after, written, state):
    record = read(tmp_path, with_sign(before, "✈", after, "\ufffd", font="zadb", name="Dingbats"))
    assert (record.state, record.fallback) == (state, None)
    assert text_of(record) == " ".join([*PROSE[:2], written])
    assert [finding.kind for finding in record.findings if finding.region] == ["unmapped"]


def test_a_glyph_beside_a_digit_that_is_nothing_like_its_character_is_doubted(tmp_path):
    record = read(tmp_path, with_sign("It came to ", "¶", "48.25", "-"))
    assert [(finding.kind, finding.weight) for finding in record.findings] == [("wrong_sign", Weight.MATERIAL)]


@pytest.mark.parametrize("unit", [0.001, 0.01])
def test_a_minus_in_a_type_3_font_is_read_whatever_its_units(tmp_path, unit):
    page = write(new_page(), PROSE[:1])
    page.insert_text((39.5, 120), "48.25", fontsize=12)
    pdf = page.parent
    drawing, font, contents = (pdf.get_new_xref() for _ in range(3))
    for xref, stream in (
        (drawing, "780 0 80 230 700 280 d1 80 230 620 50 re f"),
        (contents, f"BT /T3 {0.012 / unit} Tf 30 100 Td <00> Tj ET"),
    ):
        pdf.update_object(xref, "<<>>")
        pdf.update_stream(xref, stream.encode())
    pdf.update_object(
        font,
        f"<</Type/Font/Subtype/Type3/FontBBox[0 0 780 700]/FontMatrix[{unit} 0 0 {unit} 0 0]/FirstChar 0/LastChar 0"
        f"/Widths[780]/Encoding<</Differences[0/s0]>>/CharProcs<</s0 {drawing} 0 R>>>>",
    )
    resources = int(pdf.xref_get_key(page.xref, "Resources")[1].split()[0])
    pdf.xref_set_key(resources, "Font/T3", f"{font} 0 R")
    first, *rest = page.get_contents()
    pdf.xref_set_key(page.xref, "Contents", f"[{' '.join(f'{xref} 0 R' for xref in (first, contents, *rest))}]")
    assert text_of(read(tmp_path, page)).replace("− ", "−") == f"{PROSE[0]} −48.25"


def test_digits_drawn_in_the_form_of_the_pages_script_keep_their_value(tmp_path):
    page = write(new_page(), ["مالس", "۲۳۴۶ ۷۸۹۵"], size=14)
    latin = dict(zip("۰۱۲۳۴۵۶۷۸۹", "0123456789", strict=True))
    record = read(tmp_path, remap(page, lambda sign: latin.get(sign, sign), "Naskh"))
    assert (record.state, record.notes) == (PageState.ACCEPTED, ())
    assert sorted(filter(str.isdigit, text_of(record))) == list("23456789")


@pytest.mark.parametrize(
    ("text", "markdown"),
    [("a [unreadable] b", "a [unreadable] b"), ("[unreadable](x)", r"\[unreadable\](x)")],
)
def test_the_placeholder_is_escaped_only_where_it_would_be_a_link(text, markdown):
    assert escape.inline(text) == markdown


def test_a_replacement_character_from_any_source_is_written_as_the_placeholder():
    assert escape.clean("caf\ufffd") == "caf[unreadable]"


def tick(page, x, y, side=10, **how):
    page.draw_polyline([(x, y + 0.55 * side), (x + 0.35 * side, y + 0.9 * side), (x + side, y + 0.1 * side)], **how)


def cross(page, x, y, side=9, **how):
    page.draw_line((x, y), (x + side, y + side), **how)
    page.draw_line((x, y + side), (x + side, y), **how)


def square(page, x, y, side=10, **how):
    page.draw_rect((x, y, x + side, y + side), **how)


def four_rules(page, x, y):
    for box in ((0, 0, 10, 0.6), (0, 9.4, 10, 10), (0, 0, 0.6, 10), (9.4, 0, 10, 10)):
        page.draw_rect(pymupdf.Rect(box) + (x, y, x, y), color=None, fill=0)  # noqa: RUF005


def four_lines(page, x, y):
    corners = [(x, y), (x + 10, y), (x + 10, y + 10), (x, y + 10)]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        page.draw_line(start, end, width=0.3)


def ring(page, x, y):
    page.draw_circle((x + 5, y + 5), 5)


ANSWERS = {
    "crossed": (square, lambda page, x, y: cross(page, x, y, 10, width=0.5)),
    "ticked": (square, lambda page, x, y: tick(page, x + 2, y + 2, 6)),
    "ticked past the frame": (square, lambda page, x, y: tick(page, x + 2, y - 4, 13, width=1.3)),
    "filled": (square, lambda page, x, y: square(page, x, y, fill=0)),
    "coloured in": (square, lambda page, x, y: square(page, x, y, fill=(0.1, 0.4, 0.8))),
    "slashed": (square, lambda page, x, y: page.draw_line((x, y + 10), (x + 10, y))),
    "typed into": (square, lambda page, x, y: page.insert_text((x + 2, y + 8), "X", fontsize=9)),
    "of four rules": (four_rules, lambda page, x, y: cross(page, x + 2, y + 2, 6)),
    "of four lines": (four_lines, lambda page, x, y: page.insert_text((x + 2, y + 8), "x", fontsize=10)),
    "round": (ring, lambda page, x, y: page.draw_circle((x + 5, y + 5), 2.5, color=None, fill=0)),
}


@pytest.mark.parametrize("kind", ANSWERS)
@pytest.mark.parametrize("rotation", [0, 270])
def test_a_drawn_tick_box_comes_before_its_label(tmp_path, kind, rotation):
    frame, answer = ANSWERS[kind]
    page = write(new_page(), ["Is the hull sound?"])
    for x, label in ((130, "Yes"), (180, "No")):
        frame(page, x, 41)
        page.insert_text((x + 17, 50), label)
    answer(page, 180, 41)
    page.set_rotation(rotation)
    assert text_of(read(tmp_path, page)) == "Is the hull sound? ☐ Yes ☒ No"


@pytest.mark.parametrize("pitch", [28, 70])
def test_drawn_ticks_and_crosses_stand_in_their_cells(tmp_path, pitch):
    page = write(new_page(), ["Cover", "Flood", "Theft", "Frost"])
    rows = ("✓✗✓", " ✓✓", "✗✗✓")
    for column, head in enumerate("ABC"):
        page.insert_text((122 + pitch * column, 50), head)
        for row, marks in enumerate(rows):
            if draw := {"✓": tick, "✗": cross}.get(marks[column]):
                draw(page, 120 + pitch * column, 59 + 18 * row, width=1.5, color=(0, 0.5, 0))
    (block,) = read(tmp_path, page).blocks
    assert {(cell.row - 1, cell.column - 1): cell.text for cell in block.cells if cell.text in ("✓", "✗")} == {
        (row, column): mark for row, marks in enumerate(rows) for column, mark in enumerate(marks) if mark != " "
    }


def test_a_tick_box_shares_its_cell_with_its_label(tmp_path):
    page = write(new_page(), ["Is the hull sound?", "Is the deck dry?", "Is the mast up?"])
    for y in (41, 59, 77):
        for x, label in ((180, "Yes"), (240, "No")):
            square(page, x, y)
            page.insert_text((x + 15, y + 9), label)
        cross(page, 180, y, 10)
    (block,) = read(tmp_path, page).blocks
    assert [cell.text for cell in block.cells if cell.column] == ["☒ Yes", "☐ No"] * 3


def comb(page):
    for x in range(120, 200, 13):
        square(page, x, 41, 11)


def legend(page):
    square(page, 15, 41, fill=0)
    square(page, 15, 59)
    page.draw_rect((200, 40, 220, 160), fill=0)


def coloured_legend(page):
    square(page, 15, 41, fill=(1, 0, 0))
    square(page, 15, 59)
    page.draw_rect((200, 40, 220, 160), fill=(1, 0, 0))


def hatched_legend(page):
    square(page, 15, 41)
    square(page, 15, 59)
    for x in (17.5, 20, 22.5):
        page.draw_line((x, 41), (x, 51), width=0.5)


def scatter(page):
    for step in range(9):
        cross(page, 90 + 25 * step, 42 + 17 * step, 6)


def on_a_curve(page):
    page.draw_line((70, 46), (300, 46))
    square(page, 80, 41, fill=1)


def short_bar(page):
    page.draw_line((15, 20), (15, 120))
    square(page, 15, 41)


def bullets(page):
    for y in (41, 59):
        ring(page, 15, y)


@pytest.mark.parametrize("draw", [comb, legend, coloured_legend, scatter, on_a_curve, short_bar, bullets])
def test_other_small_shapes_are_no_marks(tmp_path, draw):
    page = write(new_page(), ["Ferries", "Barges"])
    draw(page)
    assert text_of(read(tmp_path, page)) == "Ferries Barges"


def test_a_hatched_key_is_no_answer(tmp_path):
    page = write(new_page(), ["Ferries", "Barges"])
    hatched_legend(page)
    record = read(tmp_path, page)
    assert (record.state, text_of(record).split()[0]) == (PageState.ACCEPTED, "Ferries")


def test_a_list_keeps_its_ticks_and_crosses(tmp_path):
    record = read(tmp_path, write(new_page(), ["✓ Flood cover", "✗ Fire cover"]))
    assert [block.text for block in record.blocks] == ["✓ Flood cover", "✗ Fire cover"]


def test_a_box_whose_mark_cannot_be_named_is_doubted(tmp_path):
    page = write(new_page(), ["Is the hull sound?"])
    for x, label in ((130, "Yes"), (180, "No")):
        square(page, x, 41)
        page.insert_text((x + 17, 50), label)
    page.draw_polyline([(182, 43), (188, 43), (182, 46), (188, 46), (182, 49), (188, 49)], width=0.6)
    record = read(tmp_path, page)
    assert (record.state, text_of(record)) == (PageState.DOUBTFUL, "Is the hull sound? ☐ Yes [unreadable] No")
    (finding,) = record.findings
    assert finding.kind == "unread_mark"
    assert pymupdf.Rect(finding.region).contains((185, 46))


def test_a_tick_box_is_seen_through_a_watermark(tmp_path):
    page = write(new_page(), ["Is the hull sound?", *["The clerk copies each entry into a second book"] * 3])
    page.insert_text((120, 95), "SAMPLE", fontsize=80, fontname="hebo", color=(0.75,) * 3)
    for x, label in ((130, "Yes"), (180, "No")):
        square(page, x, 41)
        page.insert_text((x + 17, 50), label)
    cross(page, 180, 41, 10)
    assert "☐ Yes ☒ No" in text_of(read(tmp_path, page))


@pytest.mark.parametrize(("shown", "state"), [(" ", PageState.ACCEPTED), ("7", PageState.DOUBTFUL)])
def test_a_control_code_given_for_a_space_is_no_lost_symbol_but_one_given_for_ink_is(tmp_path, shown, state):
    page = new_page()
    page.insert_text((30, 60), "x", fontname="helv")
    mark = f"/Span<</ActualText<FEFF0007>>> BDC ({shown}) Tj EMC"
    stream = f"BT /helv 11 Tf 30 60 Td (Table 3.) Tj {mark} (Dues by berth) Tj ET"
    page.parent.update_stream(page.get_contents()[-1], stream.encode())
    record = read(tmp_path, page)
    assert record.state is state
    assert (text_of(record) == "Table 3. Dues by berth") is (state is PageState.ACCEPTED)


def test_an_underscore_that_is_drawn_as_a_rule_joins_its_words(tmp_path):
    page = new_page()
    x = 30
    for part in ("Set the max", "tide", "level here"):
        page.insert_text((x, 50), part, fontname="tiro", fontsize=12)
        x += pymupdf.get_text_length(part, "tiro", 12) + 4.4
        if part != "level here":
            page.draw_line((x - 3.7, 49.8), (x, 49.8), width=0.4)
    assert text_of(read(tmp_path, page)) == "Set the max_tide_level here"


def test_borders_with_slanted_ends_part_a_tables_cells(tmp_path):
    page, rows = new_page(), [["Item", "Q1", "Q2"], ["Rope", "-5", "n/a"], ["Net", "+3 kg", "-.5"]]
    for top, row in zip((40, 58, 76), rows, strict=True):
        for left, text in zip((30, 63, 96), row, strict=True):
            page.insert_text((left + 2, top + 12), text, fontname="tiro", fontsize=12)
            for y in (top, top + 16):
                page.draw_rect((left, y, left + 31.5, y + 0.75), color=None, fill=(0.3, 0.3, 0.3))
            for x in (left, left + 30.75):
                side = [(x, top), (x + 0.75, top + 0.75), (x + 0.75, top + 16), (x, top + 16.75)]
                page.draw_polyline(side, color=None, fill=(0.6, 0.6, 0.6), closePath=True)
    (table,) = read(tmp_path, page).blocks
    assert [cell.text for cell in table.cells] == [text for row in rows for text in row]


def test_a_value_beside_a_cell_of_two_rows_stays_in_its_own_row(tmp_path):
    page = new_page()
    for x, y, text in (
        *((32, 52, "Item"), (68, 52, "Q1"), (100, 52, "Q2"), (32, 79, "Rope"), (62, 70, "-5"), (100, 70, "14")),
        *((62, 88, "-7"), (100, 88, "31"), (32, 106, "Net"), (62, 106, "-2"), (100, 106, "45")),
    ):
        page.insert_text((x, y), text, fontname="tiro", fontsize=12)
    for y in (39, 57, 75, 93, 111):
        page.draw_line((60 if y == 75 else 30, y), (130, y))
    for x in (30, 60, 96, 130):
        page.draw_line((x, 39), (x, 111))
    (table,) = read(tmp_path, page).blocks
    assert [(cell.text, cell.row, cell.rows) for cell in table.cells[3:6]] == [
        ("Rope", 1, 2),
        ("-5", 1, 1),
        ("14", 1, 1),
    ]


@pytest.mark.parametrize(
    ("inks", "frame", "expected"),
    [
        ([0], 0, "☒ Ferries Barges"),
        ([0, 0], 0, "☒ Ferries ☒ Barges"),
        ([0, 0], None, "Ferries Barges"),
        ([0, (0, 0, 0.3)], 0, "Ferries Barges"),
        ([(1, 0, 0)], 0, "Ferries Barges"),
    ],
    ids=["one answer", "all answered", "bullets", "keys", "a coloured key"],
)
def test_an_inked_box_is_ticked_though_no_box_is_empty(tmp_path, inks, frame, expected):
    page = write(new_page(), ["Ferries", "Barges"])
    for y, ink in zip((41, 59), inks, strict=False):
        square(page, 15, y, fill=ink, color=frame)
    assert text_of(read(tmp_path, page)) == expected


def ruled_form(pitch=12):
    """Its tick boxes are cut off from the boxes of their labels by one long rule."""
    page = new_page()
    for row, label in enumerate(["Owner", "Tenant", "Lodger"]):
        page.insert_text((46, 50 + pitch * row), label, fontsize=8)
    for row in range(4):
        page.draw_line((30, 41 + pitch * row), (42 if row % 3 else 200, 41 + pitch * row), width=0.5)
    for x in (30, 42, 200):
        page.draw_line((x, 10), (x, 120), width=0.5)
    return page


RULED_ANSWERS = {
    "crossed": lambda page: cross(page, 32, 55, 8),
    "ticked": lambda page: tick(page, 32.5, 55.5, 7),
    "typed into": lambda page: page.insert_text((33, 62), "X", fontsize=9),
}


@pytest.mark.parametrize("kind", RULED_ANSWERS)
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_tick_box_may_be_a_part_of_the_ruling(tmp_path, kind, rotation):
    RULED_ANSWERS[kind](page := ruled_form())
    page.set_rotation(rotation)
    assert " ".join(text_of(read(tmp_path, page)).split()) == "☐ Owner ☒ Tenant ☐ Lodger"


def test_the_empty_cells_of_a_narrow_column_are_no_tick_boxes(tmp_path):
    page = ruled_form()
    page.insert_text((34, 50), "7", fontsize=8)
    assert " ".join(text_of(read(tmp_path, page)).split()) == "7 Owner Tenant Lodger"


@pytest.mark.parametrize("sign", ["", "x"])
def test_a_square_column_that_starts_among_a_tables_heads_is_no_stack_of_tick_boxes(tmp_path, sign):
    page = new_page()
    for row, cells in enumerate([("Count", "", "Part"), ("4", sign, "Shackle"), ("2", sign, "Cleat")]):
        for x, cell in zip((22, 64, 75), cells, strict=True):
            page.insert_text((x, 50 + 12 * row), cell, fontsize=8)
    for row in range(4):
        page.draw_line((20, 41 + 12 * row), (200, 41 + 12 * row), width=0.5)
    for x in (20, 60, 72, 200):
        page.draw_line((x, 41), (x, 77), width=0.5)
    assert text_of(read(tmp_path, page)).split() == f"Count Part 4 {sign} Shackle 2 {sign} Cleat".split()
