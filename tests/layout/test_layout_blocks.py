import pymupdf
import pytest
from layout_pages import PROSE, Pdf


@pytest.mark.parametrize("pitch", [1.2, 1.5, 2.0])
def test_paragraphs_part_at_an_indent_at_any_line_spacing(pitch):
    pdf = Pdf()
    first, rest = (
        "The harbour office keeps a ledger of every vessel that passes the light,",
        [
            "and the clerk on duty copies each entry into a second book before the tide,",
            "so that no record of any arrival ever depends upon a single bound volume.",
        ],
    )
    y = 100
    for _ in range(3):
        pdf.text(92, y, first)
        y = pdf.lines(72, y + 10 * pitch, rest, pitch=pitch)
    assert pdf.markdown().split("\n\n") == [" ".join([first, *rest])] * 3


def test_lists_keep_their_numbers_their_nesting_and_their_further_paragraphs():
    pdf = Pdf()
    pdf.text(72, 200, "1.")
    y = pdf.paragraph(90, 200, width=440)
    y = pdf.lines(90, y, ["(a) Moor fore and aft.", "(b) Rig the gangway."])
    y = pdf.paragraph(90, y + 8, "Then report to the office.")
    pdf.text(72, y, "2.")
    pdf.text(90, y, "Pay the dues.")
    assert pdf.markdown() == (
        f"1. {PROSE}\n   - (a) Moor fore and aft.\n   - (b) Rig the gangway.\n\n"
        "   Then report to the office.\n2. Pay the dues."
    )


def test_bullets_that_are_drawn_make_a_list():
    pdf = Pdf()
    for y, item in ((200, "Rope"), (214, "Tar")):
        pdf.page.draw_circle((80, y - 3), 1.8, color=None, fill=0)
        pdf.text(90, y, item)
    assert pdf.markdown() == "- Rope\n- Tar"


def test_a_number_that_happens_to_open_a_line_starts_no_list():
    pdf = Pdf()
    lines = [
        "The clerk on duty copies each entry into the book described in section",
        "12. The second book is then locked away until the next morning's tide.",
    ]
    pdf.lines(72, 200, lines)
    assert pdf.markdown() == " ".join(lines)


def test_a_lone_asterisk_keys_a_note_and_is_no_bullet():
    pdf = Pdf()
    pdf.text(72, 200, "* Estimated.")
    assert pdf.markdown() == "\\* Estimated."


def test_code_keeps_its_indentation_its_blank_lines_and_its_columns():
    pdf = Pdf()
    code = [
        "def dues(tons):",
        "    if tons > 10:",
        "        return 2 * tons",
        "",
        "a   1   2",
        "b   3   4",
        "c   5   6",
    ]
    y = pdf.paragraph(72, 200)
    pdf.lines(90, y, code, font="cour")
    assert pdf.markdown() == PROSE + "\n\n```\n" + "\n".join(code) + "\n```"


def test_a_typewritten_page_is_prose():
    pdf = Pdf()
    lines = ["The harbour office keeps a ledger of every vessel", "that passes the outer light, and copies it daily."]
    pdf.lines(72, 200, lines, font="cour")
    assert pdf.markdown() == " ".join(lines)


def test_bold_italic_code_and_links_mark_only_their_own_words():
    pdf = Pdf()
    x = 72
    for text, font in (
        ("Run ", "helv"),
        ("tide -n", "cour"),
        (" only ", "helv"),
        ("after", "hebo"),
        (" the ", "helv"),
        ("ebb", "heit"),
        (", see ", "helv"),
    ):
        x = pdf.text(x, 200, text, font=font)
    end = pdf.text(x, 200, "the tables")
    pdf.text(end, 200, " for more.")
    pdf.page.insert_link(
        {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(x, 190, end, 203), "uri": "https://example.org/t"}
    )
    assert pdf.markdown() == "Run `tide -n` only **after** the *ebb*, see [the tables](https://example.org/t) for more."


def test_a_footnote_is_tied_to_its_mark():
    pdf = Pdf()
    x = pdf.text(72, 200, "The dues were raised twice that year.")
    pdf.text(x, 196, "7", 6)
    pdf.paragraph(72, 230)
    pdf.text(pdf.text(72, 597, "7", 5), 600, " In March and in October.", 8)
    assert pdf.markdown() == f"The dues were raised twice that year.[^7]\n\n[^7]: In March and in October.\n\n{PROSE}"


def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_is_the_words_own():
    pdf = Pdf()
    lines = [
        "A deep-water berth is kept for each of the larger kinds of ves-",
        "sel, and the pilots will take no such ship to any but a deep-",
        "water berth, as was agreed long ago under the old Anglo-",
        "Dutch treaty.",
    ]
    pdf.lines(72, 200, lines)
    assert pdf.markdown() == (
        "A deep-water berth is kept for each of the larger kinds of vessel, and the pilots will take no such ship "
        "to any but a deep-water berth, as was agreed long ago under the old Anglo-Dutch treaty."
    )


def test_contents_keep_a_line_each_and_lose_their_leaders():
    pdf = Pdf()
    entries = [("Tides", 3), ("Berths", 9), ("Dues", 14), ("Pilots", 20)]
    for number, (title, page) in enumerate(entries):
        pdf.text(72, 200 + 12 * number, title + " ." * 60)
        pdf.text(450, 200 + 12 * number, str(page))
    assert pdf.markdown().split("\n\n") == [f"{title} … {page}" for title, page in entries]


def test_labels_and_their_values_keep_a_line_each():
    pdf = Pdf()
    pairs = [("master", "is to sign the ledger on arrival"), ("pilot", "is to sign it before he leaves")]
    for number, (label, value) in enumerate(pairs):
        pdf.text(72, 200 + 12 * number, label)
        pdf.text(160, 200 + 12 * number, value)
    assert pdf.markdown().split("\n\n") == [" ".join(pair) for pair in pairs]


def test_an_address_keeps_its_lines():
    pdf = Pdf()
    pdf.lines(72, 200, ["Harbour Office", "14 Quay Street", "Port Ellery"])
    assert pdf.markdown() == "Harbour Office  \n14 Quay Street  \nPort Ellery"


def test_a_tall_initial_joins_its_word():
    pdf = Pdf()
    x = pdf.text(72, 212, "T", 28)
    pdf.lines(
        x + 1,
        200,
        [
            "he harbour office keeps a ledger of every vessel that",
            "passes the outer light, and the clerk copies it daily.",
        ],
    )
    assert pdf.markdown().startswith("The harbour office keeps a ledger of every vessel that passes")


def test_an_accent_printed_apart_joins_its_letter():
    pdf = Pdf()
    x = pdf.text(72, 200, "The caf")
    pdf.text(x + 1, 200, "´")
    pdf.text(x, 200, "e is shut.")
    assert pdf.markdown() == "The café is shut."


def test_a_line_printed_twice_for_weight_reads_once():
    pdf = Pdf()
    for shift in (0, 0.4):
        pdf.lines(72 + shift, 200, ["No berthing after dark"])
    assert pdf.markdown() == "No berthing after dark"


def test_form_values_are_whole_and_follow_their_labels():
    pdf = Pdf()
    long_name = "The Merry Widow of the Western Approaches"
    pdf.text(72, 200, "Vessel:")
    pdf.text(90, 240, "Pilot needed")
    pdf.text(90, 280, "Tug needed")
    for name, kind, box, value in (
        ("vessel", pymupdf.PDF_WIDGET_TYPE_TEXT, (110, 189, 170, 204), long_name),
        ("pilot", pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (72, 231, 83, 242), True),
        ("tug", pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (72, 271, 83, 282), False),
    ):
        widget = pymupdf.Widget()
        widget.field_name, widget.field_type, widget.field_value = name, kind, value
        widget.rect, widget.text_fontsize = pymupdf.Rect(box), 10
        pdf.page.add_widget(widget)
    assert pdf.markdown() == f"Vessel: {long_name}\n\n☒ Pilot needed\n\n☐ Tug needed"


def headings(pdf):
    return [(part.level, part.heading) for page in pdf.pages() for part in page.parts if part.heading]


def test_a_heading_has_the_same_level_on_a_page_that_lacks_the_larger_ones():
    pdf = Pdf()
    for titles in ((("Harbours", 20), ("Tides", 14), ("Neaps", 10)), (("Springs", 10), ("Berths", 14))):
        y = 150
        for title, size in titles:
            pdf.text(72, y, title, size, "hebo")
            y = pdf.paragraph(72, y + 22) + 20
        pdf.new_page()
    assert headings(pdf) == [(1, "Harbours"), (2, "Tides"), (3, "Neaps"), (3, "Springs"), (2, "Berths")]


def test_the_outline_sets_levels_that_sizes_cannot_tell():
    pdf = Pdf()
    for y, title in ((150, "1 Tides"), (300, "Neaps")):
        pdf.text(72, y, title, 12, "hebo")
        pdf.paragraph(72, y + 22)
    pdf.document.set_toc([[1, "Tides", 1], [2, "Neaps", 1]])
    assert headings(pdf) == [(1, "1 Tides"), (2, "Neaps")]


def test_tags_make_a_heading_of_text_that_looks_like_any_other():
    pdf = Pdf()
    pdf.text(72, 150, "Neap tides")
    document, page = pdf.document, pdf.page
    stream = page.get_contents()[0]
    document.update_stream(stream, b"/H3 <</MCID 0>> BDC " + document.xref_stream(stream) + b" EMC")
    root, element = document.get_new_xref(), document.get_new_xref()
    document.update_object(element, f"<</Type/StructElem/S/H3/P {root} 0 R/Pg {page.xref} 0 R/K 0>>")
    document.update_object(root, f"<</Type/StructTreeRoot/K[{element} 0 R]/ParentTree<</Nums[0[{element} 0 R]]>>>>")
    document.xref_set_key(document.pdf_catalog(), "StructTreeRoot", f"{root} 0 R")
    document.xref_set_key(page.xref, "StructParents", "0")
    pdf.paragraph(72, 180)
    assert headings(pdf) == [(3, "Neap tides")]


@pytest.mark.parametrize("amount", ["- 15.00", "- $1,200", "- 3,5 %"])
def test_a_dash_before_a_lone_value_is_its_sign(amount):
    pdf = Pdf()
    pdf.lines(72, 200, ["Fees", amount, "Interest", amount], pitch=2.5)
    assert pdf.markdown().count("\\" + amount[:2]) == 2


@pytest.mark.parametrize(
    ("end", "start"), [("billing-", "team@example.com"), ("jo@north-", "ern.example"), ("example.org/pay-", "ing")]
)
@pytest.mark.parametrize("over_page", [False, True])
def test_an_address_keeps_the_hyphen_at_which_it_breaks(end, start, over_page):
    pdf = Pdf()
    pdf.text(72, 400, f"Please send the payment as the contract says, and then tell the clerk at {end}")
    (pdf.new_page() if over_page else pdf).text(72, 412, f"{start} that it is on its way.")
    assert end + start in pdf.markdown()


@pytest.mark.parametrize("annotated", [False, True])
def test_struck_words_are_marked_and_underlined_ones_are_not(annotated):
    pdf = Pdf()
    start = pdf.text(72, 200, "The fee is ")
    end = pdf.text(start, 200, "500 pounds")
    pdf.text(end, 200, " 300 pounds.")
    pdf.rule(72, 201.5, start, 201.5)
    if annotated:
        pdf.page.add_strikeout_annot(pdf.page.search_for("500 pounds"))
    else:
        pdf.rule(start, 197, end, 197)
    assert pdf.markdown() == "The fee is ~~500 pounds~~ 300 pounds."


def test_a_struck_cell_is_marked():
    pdf = Pdf()
    pdf.table([72, 200, 300, 400], 200, [["Port", "Ships", "Dues"], ["Hull", "7", "905"], ["Wick", "4", "260"]])
    pdf.rule(304, 227, 319, 227)
    assert "| Hull | 7 | ~~905~~ |" in pdf.markdown()


def test_the_numbers_of_a_statutes_sentences_cite_no_footnote():
    pdf = Pdf()
    for y, opening in ((200, "Each vessel pays. "), (260, "")):
        x = pdf.text(72, y, opening) if opening else 72
        for number, sentence in (("1", "Dues are paid on arrival. "), ("2", "The master answers for them.")):
            x = pdf.text(pdf.text(x, y - 4, number, 7), y, sentence)
    assert pdf.markdown().count("<sup>1</sup>Dues") == 2


def test_a_list_in_small_type_is_not_the_footnote_of_its_number():
    pdf = Pdf()
    pdf.paragraph(72, 130)
    pdf.text(pdf.text(72, 200, "Each vessel pays its dues"), 196, "1", 7)
    pdf.lines(72, 230, ["1. Moor the vessel.", "2. Call the office."], 9)
    pdf.text(pdf.text(72, 597, "1", 6), 600, "Lifeboats are exempt.", 8)
    assert "1. Moor the vessel." in pdf.markdown()
    assert "[^1]: Lifeboats" in pdf.markdown()
