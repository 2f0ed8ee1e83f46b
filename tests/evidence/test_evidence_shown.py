"""What a viewer shows is what is written: hidden text, overlays, repeated strikes, subscripts and fractions."""

import re

import pymupdf
import pytest
from evidence_pages import (
    OTHER,
    PROSE,
    half_legible,
    new_page,
    outlined,
    paste,
    photograph,
    read,
    says,
    scan,
    text_of,
    write,
)
from PIL import Image

from unabridged.client.searchable_copy import overlay_of
from unabridged.contract.page.records import PageState
from unabridged.render.structure.pages import render_pages

BODY = " ".join(PROSE)
SECRET, SPOT = "Code 4471 opens it", pymupdf.Rect(26, 146, 170, 166)
WHITE, BLACK, NAVY = (1, 1, 1), (0, 0, 0), (0.1, 0.1, 0.4)
ROWS = [("Item", "Count", "Price"), *((f"Crate of pears {n}", f"{n}5", f"{n}.40") for n in range(1, 6))]


def put(page, x, y, text, size=12, font="helv", **how):
    page.insert_text((x, y), text, fontsize=size, fontname=font, **how)
    return x + pymupdf.get_text_length(text, font, size)


def secret(page, **how):
    put(page, 30, 160, SECRET, **how)


def fill(page, colour, box=SPOT, **how):
    page.draw_rect(box, color=None, fill=colour, **how)


def clipped(page, path, draw):
    draw()
    xref = page.get_contents()[-1]
    page.parent.update_stream(xref, f"q {path} W n\n".encode() + page.parent.xref_stream(xref) + b"\nQ")


def markdown(record):
    return "".join(part.glue + part.markdown for page in render_pages(lambda: [record]) for part in page.parts)


def notes(record):
    return [finding for finding in record.findings if finding.kind == "hidden_text"]


def rows_of(record):
    (table,) = (block for block in record.blocks if block.kind == "table")
    return [tuple(c.text for c in table.cells if c.row == row) for row in range(table.cells[-1].row + 1)]


def ledger(page):
    for number, row in enumerate(ROWS):
        for x, cell in zip((30, 200, 300), row, strict=True):
            put(page, x, 50 + 20 * number, cell, 10)


HIDDEN = {
    "covered": lambda page: (secret(page), fill(page, WHITE)),
    "blacked out": lambda page: (secret(page), fill(page, BLACK)),
    "under a round patch": lambda page: (secret(page), fill(page, NAVY, radius=0.2)),
    "under a marker's stroke": lambda page: (secret(page), page.draw_line((26, 156), (170, 156), width=18)),
    "under a picture": lambda page: (secret(page), paste(page, photograph((90, 20)), SPOT)),
    "under an annotation": lambda page: (secret(page), page.add_rect_annot(SPOT).update(fill_color=BLACK)),
    "black on black": lambda page: (fill(page, BLACK), secret(page)),
    "navy on navy": lambda page: (fill(page, NAVY), secret(page, color=NAVY)),
    "on a black picture": lambda page: (paste(page, Image.new("L", (2, 2)), SPOT), secret(page)),
    "white": lambda page: secret(page, color=WHITE),
    "nearly white": lambda page: secret(page, color=(0, 0, 0, 0.01)),
    "invisible": lambda page: secret(page, render_mode=3),
    "invisible on a plain picture": lambda page: (
        paste(page, Image.new("L", (90, 20), 200), SPOT),
        secret(page, render_mode=3),
    ),
    "transparent": lambda page: secret(page, fill_opacity=0),
    "of half a point": lambda page: secret(page, size=0.5),
    "of one point": lambda page: secret(page, size=1),
    "of a little over one point": lambda page: secret(page, size=1.2),
    "of nearly two points": lambda page: secret(page, size=1.8),
    "clipped": lambda page: clipped(page, "0 0 20 20 re", lambda: secret(page)),
    "clipped by a shape": lambda page: clipped(page, "0 20 m 300 20 l 300 90 l h", lambda: secret(page)),
    "in a layer that is off": lambda page: secret(page, oc=page.parent.add_ocg("Notes", on=False)),
}
SHOWN = {
    "white on navy": lambda page: (fill(page, NAVY), secret(page, color=WHITE)),
    "white on a round patch": lambda page: (fill(page, NAVY, radius=0.4), secret(page, color=WHITE)),
    "white on a picture": lambda page: (paste(page, photograph((90, 20)), SPOT), secret(page, color=WHITE)),
    "red on a green as light": lambda page: (fill(page, (0, 0.5, 0), radius=0.2), secret(page, color=(1, 0, 0))),
    "highlighted": lambda page: (secret(page), page.add_highlight_annot(SPOT)),
    "under a veil": lambda page: (secret(page), fill(page, BLACK, fill_opacity=0.5)),
    "in a thick frame": lambda page: (secret(page), page.draw_rect(SPOT + (-4, -4, 4, 4), width=4)),  # noqa: RUF005
    "in small print": lambda page: secret(page, size=3),
    "pale": lambda page: secret(page, color=(0.85, 0.85, 0.85)),
    "white with an outline": lambda page: secret(page, fill=WHITE, color=BLACK, render_mode=2),
    "covered and written again": lambda page: (secret(page), fill(page, WHITE), secret(page)),
    "with an invisible copy": lambda page: (secret(page), secret(page, render_mode=3)),
    "over an invisible copy, in white with an outline": lambda page: (
        secret(page, render_mode=3),
        secret(page, fill=WHITE, color=BLACK, render_mode=2),
    ),
    "under a sticky note": lambda page: (secret(page), page.add_text_annot((60, 148), "")),
    "in a layer that is on": lambda page: secret(page, oc=page.parent.add_ocg("Notes")),
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("way", HIDDEN)
def test_hidden_text_leaves_the_body_with_a_note_at_its_place(tmp_path, way, rotation):
    page = write(new_page(), PROSE)
    HIDDEN[way](page)
    page.set_rotation(rotation)
    record = read(tmp_path, page)
    assert (record.state, text_of(record)) == (PageState.ACCEPTED, BODY)
    (note,) = notes(record)
    assert (SPOT * page.rotation_matrix).contains(note.region)
    assert markdown(read(tmp_path, page, keep_hidden=True)).strip().endswith(f"timber.\n\n[hidden: {SECRET}]")


@pytest.mark.parametrize("way", SHOWN)
def test_text_that_shows_stays_once_and_has_no_note(tmp_path, way):
    page = write(new_page(), PROSE)
    SHOWN[way](page)
    record = read(tmp_path, page, keep_hidden=True)
    assert (text_of(record), notes(record)) == (f"{BODY} {SECRET}", [])


def test_a_page_that_was_shrunk_as_a_whole_keeps_its_text(tmp_path):
    assert text_of(read(tmp_path, write(new_page(), PROSE[:1], size=0.8))) == PROSE[0]


def test_a_hidden_space_draws_no_word_out_of_its_sentence(tmp_path):
    page = new_page()
    put(page, 30, 200, "old", color=WHITE)
    put(page, 30, 68, " ", color=WHITE)
    put(page, 30, 50, "The ferry left the quay at seven and")
    put(page, 30, 68, "it came back at noon.")
    assert text_of(read(tmp_path, page)) == "The ferry left the quay at seven and it came back at noon."


def test_a_hidden_digit_is_no_copy_of_one_in_the_number_beside_it(tmp_path):
    page = write(new_page(), PROSE)
    put(page, 30, 160, "Paid 1705")
    put(page, 60, 160, "5", color=WHITE)
    assert len(notes(read(tmp_path, page))) == 1


def with_gap(words="", after="on Monday."):
    """A page, and the box of a gap in its last sentence."""
    page = write(new_page(), PROSE)
    start = put(page, 30, 160, "It was paid to ")
    put(page, start, 160, words)
    put(page, start + 63, 160, after)
    return page, pymupdf.Rect(start, 149, start + 60, 163)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("way", ["covered", "annotated", "removed"])
def test_blacked_out_words_leave_a_trace_in_their_sentence(tmp_path, way, rotation):
    page, gap = with_gap("" if way == "removed" else "Ann Lowe")
    if way == "annotated":
        page.add_rect_annot(gap).update(fill_color=BLACK)
    else:
        fill(page, BLACK, gap)
    page.set_rotation(rotation)
    assert markdown(read(tmp_path, page)).strip().endswith("It was paid to [redacted] on Monday.")


@pytest.mark.parametrize("way", ["a chart's bar", "a label", "a field"])
def test_other_black_bars_are_no_redactions(tmp_path, way):
    page, gap = with_gap(after="42" if way == "a chart's bar" else "on Monday.")
    fill(page, BLACK, gap)
    if way == "a label":
        put(page, gap.x0 + 2, 160, "Ann Lowe", color=WHITE)
    if way == "a field":
        fill(page, WHITE, gap + (1, 1, -1, -1))  # noqa: RUF005
    assert "redacted" not in text_of(read(tmp_path, page))


def test_text_outside_the_crop_box_is_hidden(tmp_path):
    page = write(new_page(), PROSE)
    secret(page)
    page.set_cropbox((10, 10, 410, 130))
    record = read(tmp_path, page)
    assert text_of(record) == BODY
    assert notes(record)[0].region[3] == 120


def test_a_page_of_nothing_but_hidden_text_gives_it_on_request(tmp_path):
    secret(page := new_page(), color=WHITE)
    assert not text_of(record := read(tmp_path, page))
    assert notes(record)
    assert markdown(read(tmp_path, page, keep_hidden=True)).strip() == f"[hidden: {SECRET}]"


@pytest.mark.parametrize(("old", "new"), [("1,250.00", "1,475.50"), ("3", "8"), ("12,000.00", "95")])
def test_what_is_typed_over_a_patch_takes_the_place_of_what_was_there(tmp_path, old, new):
    page = write(new_page(), PROSE)
    put(page, 30, 160, f"The fee is {old} in all.")
    left, right = (30 + pymupdf.get_text_length(text, "helv", 12) for text in ("The fee is ", f"The fee is {old}"))
    fill(page, WHITE, (left - 1, 148, right + 1, 164))
    put(page, left, 160, new)
    assert text_of(read(tmp_path, page)) == f"{BODY} The fee is {new} in all."


def test_the_text_that_a_file_gives_for_its_glyphs_outlives_hidden_text(tmp_path):
    page = write(new_page(), PROSE)
    put(page, 30, 130, "Quay 1")
    xref = page.get_contents()[-1]
    page.parent.update_stream(xref, b"/Span <</ActualText (Quay 7)>> BDC " + page.parent.xref_stream(xref) + b" EMC")
    secret(page, color=WHITE)
    assert text_of(read(tmp_path, page)) == f"{BODY} Quay 7"


@pytest.mark.parametrize("edge", [192, 194, 196, 198])
def test_text_that_is_cut_at_its_cell_stays_out_of_the_next(tmp_path, edge):
    page = new_page()
    ledger(page)
    clipped(
        page, f"0 0 {edge} 220 re", lambda: put(page, 30, 170, "Crate of late pears from the orchard 123456789", 10)
    )
    put(page, edge + 2, 170, "75", 10)
    put(page, 300, 170, "9.10", 10)
    *_, (name, count, price) = rows_of(read(tmp_path, page))
    assert (name[:36], count, price) == ("Crate of late pears from the orchard", "75", "9.10")


def slanted(degrees):
    return {"morph": (pymupdf.Point(60, 130), pymupdf.Matrix(degrees))}


OVERLAYS = {
    "level": lambda page: put(page, 60, 110, "DRAFT", 60, color=(0.85, 0.85, 0.85)),
    "translucent": lambda page: put(page, 60, 110, "DRAFT", 60, fill_opacity=0.2),
    "between the columns": lambda page: put(page, 112, 110, "DRAFT", 26, color=(0.8, 0.8, 0.8)),
    "slanted": lambda page: put(page, 60, 130, "DRAFT", 50, color=(0.8, 0.8, 0.8), **slanted(30)),
    "a little askew": lambda page: put(page, 120, 130, "DRAFT", 18, color=(1, 0, 0), **slanted(6)),
    "red": lambda page: put(page, 40, 110, "DRAFT", 20, color=(1, 0, 0)),
    "an annotation": lambda page: page.add_stamp_annot((120, 90, 190, 115), stamp=pymupdf.STAMP_Draft),
}


@pytest.mark.parametrize("in_front", [False, True])
@pytest.mark.parametrize("way", OVERLAYS)
def test_a_watermark_or_a_stamp_stays_out_of_the_cells(tmp_path, way, in_front):
    page = new_page()
    for draw in (ledger, OVERLAYS[way])[:: 1 if in_front else -1]:
        draw(page)
    record = read(tmp_path, page)
    assert rows_of(record) == ROWS
    assert (record.blocks[-1].text, record.blocks[-1].edge) == ("DRAFT", "side")


def test_a_large_pale_title_is_no_watermark(tmp_path):
    put(page := new_page(), 30, 45, "Harbour", 36, color=(0.7, 0.7, 0.7))
    assert text_of(read(tmp_path, write(page, PROSE, top=62))) == f"Harbour {BODY}"


@pytest.mark.parametrize("pieces", [["Full bill: 1100"], ["Full bill: ", "1100"], list("Full bill: 1100")])
@pytest.mark.parametrize("shift", [0, 0.25, 0.7])
def test_text_that_is_struck_several_times_comes_once(tmp_path, pieces, shift):
    page, x = write(new_page(), PROSE), 30
    for piece in pieces:
        x = [put(page, x + dx, 160 + dy, piece) for dx in (0, shift) for dy in (0, shift)][0]  # noqa: RUF015
    assert text_of(read(tmp_path, page)) == f"{BODY} Full bill: 1100"


def test_subscripts_and_exponents_are_marked(tmp_path):
    page, x = write(new_page(), PROSE), 30
    for text, drop in (("Take log", 0), ("10", 2), ("5 of H", 0), ("2", 3), ("O per m", 0), ("3", -4), (" now.", 0)):
        x = put(page, x, 160 + drop, text, 8 if drop else 12)
    assert "Take log<sub>10</sub>5 of H<sub>2</sub>O per m<sup>3</sup> now." in markdown(read(tmp_path, page))


def fraction(page, x, y, over, under, size):
    widths = [pymupdf.get_text_length(part, "helv", size) for part in (over, under)]
    put(page, x + (max(widths) - widths[0]) / 2, y - 3 - 0.25 * size, over, size)
    page.draw_line((x, y - 3), (x + max(widths), y - 3), width=0.4)
    put(page, x + (max(widths) - widths[1]) / 2, y - 3 + 0.95 * size, under, size)
    return x + max(widths)


@pytest.mark.parametrize("size", [7, 9, 12])
def test_built_up_fractions_read_on_one_line(tmp_path, size):
    page = write(new_page(), PROSE)
    x = fraction(page, put(page, 30, 160, "Cut 2"), 160, "3", "8", size)
    x = fraction(page, put(page, x, 160, " by "), 160, "11", "16", size)
    put(page, x, 160, ", then sand.")
    assert "Cut 2 3/8 by 11/16, then sand." in markdown(read(tmp_path, page))


def test_a_fraction_keeps_its_cell_and_its_terms(tmp_path):
    ledger(page := new_page())
    put(page, 30, 170, "Crate of figs", 10)
    fraction(page, 200, 170, "1", "4", 7)
    fraction(page, put(page, 300, 170, "5", 10), 170, "n+1", "2", 7)
    assert rows_of(read(tmp_path, page))[-1] == ("Crate of figs", "1/4", "5 (n+1)/2")


def test_an_underlined_amount_over_its_total_is_no_fraction(tmp_path):
    page = new_page()
    for y, label, amount in ((50, "Pears", "12"), (63, "Figs", "34"), (76, "Total", "46")):
        put(page, 30, y, label)
        end = put(page, 70, y, amount)
    page.draw_line((70, 65), (end, 65), width=0.5)
    assert text_of(read(tmp_path, page)) == "Pears 12 Figs 34 Total 46"


@pytest.mark.parametrize("drawn", [lambda: outlined(PROSE)[0], lambda: paste(new_page(), scan())])
def test_invisible_text_over_the_same_words_is_not_hidden(tmp_path, drawn):
    record = read(tmp_path, write(drawn(), PROSE, render_mode=3), keep_hidden=True)
    assert says(record, PROSE)
    assert not notes(record)


@pytest.mark.parametrize("rotation", [0, 90])
def test_illegible_type_stays_as_the_label_of_a_shrunken_drawing(tmp_path, rotation):
    page = write(new_page(), PROSE)
    page.draw_rect((28, 157, 52, 162), width=0.1)
    secret(page, size=1.5)
    page.set_rotation(rotation)
    assert text_of(read(tmp_path, page)) == f"{BODY} {SECRET}"


def test_a_shrunken_poster_keeps_the_text_under_its_title(tmp_path):
    page = write(write(new_page(), ["Harbour"], top=30), PROSE, size=1.5)
    assert text_of(read(tmp_path, page)) == f"Harbour {BODY}"


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(
    ("before", "after", "rise", "bow"), [(0, 40, 0, 0), (20, 200, 0, 0), (0, 0, 3, 0), (4, 25, -5, 0), (0, 0, 1, 2)]
)
def test_a_stroke_strikes_though_it_runs_on_or_slants_or_bends(tmp_path, before, after, rise, bow, rotation):
    page = write(new_page(), PROSE)
    put(page, 30, 160, "The fee is")
    left, right = 110 - before, put(page, 110, 160, "500 pounds") + after
    page.draw_curve((left, 156.5 + rise / 2), ((left + right) / 2, 156.5 - bow), (right, 156.5 - rise / 2))
    page.set_rotation(rotation)
    assert "~~500 pounds~~" in (text := markdown(read(tmp_path, page)))
    assert text.count("~~") == 2


def ruled(page, *heights, **how):
    for y in heights:
        page.draw_line((20, y), (400, y), **how)


NO_STRIKES = {
    "a long underline": lambda page: ruled(page, 161.5),
    "a slanted underline": lambda page: page.draw_line((26, 163), (170, 160.5)),
    "a rule that the label's ground covers": lambda page: (ruled(page, 156.5), fill(page, WHITE)),
    "a pale rule": lambda page: ruled(page, 156.5, color=(0.85, 0.85, 0.85)),
    "a chart's grid": lambda page: ruled(page, 136.5, 156.5, 176.5),
    "the edge of a shade": lambda page: fill(page, (0.5, 0.5, 0.5), (20, 156.5, 400, 200)),
    "a steep line": lambda page: page.draw_line((40, 186), (120, 126)),
}


@pytest.mark.parametrize("way", NO_STRIKES)
def test_other_lines_strike_nothing(tmp_path, way):
    page = write(new_page(), PROSE)
    NO_STRIKES[way](page)
    secret(page)
    assert SECRET in (text := markdown(read(tmp_path, page)))
    assert "~~" not in text


@pytest.mark.parametrize(("covered", "given"), [(True, "built 2021"), (False, "built ~~2021~~")])
def test_a_forms_line_strikes_no_value_whose_patch_covers_it(tmp_path, covered, given):
    page = write(new_page(), PROSE)
    x = put(page, 30, 160, "Year built ")
    page.draw_line((x, 156.5), (x + 26, 156.5), color=(0.8, 0.8, 0.8), width=0.5)
    if covered:
        fill(page, WHITE, (x - 1, 148, x + 30, 164))
    put(page, x, 160, "2021")
    assert given in markdown(read(tmp_path, page))


def test_a_stroke_across_a_ruled_table_strikes_its_row(tmp_path):
    ledger(page := new_page())
    ruled(page, *range(36, 160, 20), 87)
    text = markdown(read(tmp_path, page))
    assert re.findall("~~(.+?)~~", text) == list(ROWS[2])


@pytest.mark.parametrize("way", ["drawn", "in the picture", "white"])
def test_words_that_are_covered_on_a_scan_do_not_come_back_from_its_layer(tmp_path, way):
    picture, (box,) = half_legible(), write(new_page(), PROSE).search_for("harbour pilot")
    if way == "in the picture":
        picture.paste(0, [round(side * 200 / 72) for side in box])
    page = write(paste(new_page(), picture), [*PROSE, *OTHER], render_mode=3)
    if way != "in the picture":
        fill(page, WHITE if way == "white" else BLACK, box)
    page.add_underline_annot(box).set_info(content="Who?")
    record = read(tmp_path, page)
    assert "boarded the ferry" in text_of(record)
    assert not re.search("harbour|pilot", f"{record!r} {overlay_of(*render_pages(lambda: [record]))}")


@pytest.mark.parametrize(("ground", "shows"), [(3, False), (70, True)])
def test_black_text_on_a_dark_part_of_the_background_is_hidden_if_it_cannot_be_seen(tmp_path, ground, shows):
    picture = Image.new("L", (420, 220), 255)
    picture.paste(ground, (0, 130, 420, 220))
    secret(page := write(paste(new_page(), picture), PROSE))
    record = read(tmp_path, page)
    assert (text_of(record), len(notes(record))) == ((f"{BODY} {SECRET}", 0) if shows else (BODY, 1))


def test_a_layer_that_stands_half_a_line_off_its_words_keeps_them(tmp_path):
    page = write(paste(new_page(), scan(PROSE[:1])), PROSE[:1], top=55, render_mode=3)
    page.add_underline_annot(page.search_for("harbour pilot")[0]).set_info(content="Who?")
    assert 'on "harbour pilot": Who?' in text_of(read(tmp_path, page))
