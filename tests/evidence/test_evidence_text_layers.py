"""Text layers that are wrong are caught against what the page shows, and sound ones are left alone."""

import numpy as np
import pymupdf
import pytest
from evidence_pages import CHINESE, OTHER, PROSE, RUSSIAN, new_page, read, remap, says, shifted, text_of, write

from unabridged import StackError
from unabridged.contract.page.blocks import Block, Run
from unabridged.contract.page.records import PageState
from unabridged.contract.request.profile import Fallback
from unabridged.convert.formats.pdf import paint_log
from unabridged.convert.formats.pdf.document import PdfFormat
from unabridged.convert.formats.pdf.glyph_check import GlyphExaminer
from unabridged.convert.formats.pdf.paint_log import PaintLog
from unabridged.convert.formats.pdf.second_parser import SecondParser
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.interfaces import Candidate
from unabridged.convert.layout import layouts
from unabridged.convert.layout.arrange import plain
from unabridged.convert.proof import letter_count

NUMBERS = ("1,204 5,678 9,310", "2,457 8,036 7,195", "3,869 4,021 6,543")
SOUND = {
    "prose": (PROSE, "tiro"),
    "italic": (PROSE, "tibi"),
    "numbers": (NUMBERS, "helv"),
    "code": (("for (i = 0; i < n; ++i) {", "    x[i] ^= ~y[i] & 0xFF; }"), "cour"),
    "leaders": (("Harbours " + ". " * 40 + "12", "Ferries " + "." * 80 + " 31"), "tiro"),
    "chinese": (CHINESE, "cjk"),
    "russian": (RUSSIAN, "tiro"),
    "hebrew": (("םלועה לכל םולש", "בוט רקוב"), "tiro"),
}


@pytest.mark.parametrize("kind", SOUND)
def test_a_sound_layer_raises_no_suspicion_and_is_taken_as_it_is(tmp_path, kind):
    lines, font = SOUND[kind]
    page = write(new_page(), lines, font=font)
    assert not GlyphExaminer().examine(PaintLog(page)).suspect.any()
    record = read(tmp_path, page)
    assert (record.state, record.route, record.notes) == (PageState.ACCEPTED, "text", ())
    assert letter_count.letters([text_of(record)]) == letter_count.letters(lines)


def test_glyphs_are_read_from_mupdf_as_its_own_bindings_give_them():
    page = write(new_page(), ["Quay 7"])
    paint = PaintLog(page)
    (span,) = page.get_texttrace()
    assert list(zip(paint.code.tolist(), paint.glyph.tolist(), strict=True)) == [char[:2] for char in span["chars"]]
    assert all(
        pymupdf.Point(*centre) in pymupdf.Rect(char[3])
        for centre, char in zip(paint.centres, span["chars"], strict=True)
    )


@pytest.mark.parametrize(
    "wrong",
    [
        shifted,
        lambda letter: chr(0xE000 + ord(letter)),
        lambda letter: "\ufffd",
        lambda letter: chr(0x4E00 + ord(letter)),
    ],
    ids=["other letters", "private use", "unmapped", "another script"],
)
@pytest.mark.parametrize("profile", ["standard", "fast"])
def test_a_wrong_font_map_sends_the_page_to_ocr(tmp_path, wrong, profile):
    record = read(tmp_path, remap(write(new_page(), PROSE), wrong), name=profile)
    assert (record.state, record.route) == (PageState.ACCEPTED, "ocr")
    assert says(record, PROSE)


def test_wrong_digits_are_caught_though_they_make_no_nonsense(tmp_path):
    page = remap(write(new_page(), NUMBERS), lambda sign: str((int(sign) + 3) % 10) if sign.isdigit() else sign)
    assert sorted(text_of(read(tmp_path, page)).split()) == sorted(" ".join(NUMBERS).split())


@pytest.mark.parametrize(("lines", "font", "name"), [(RUSSIAN, "tiro", "Roman"), (CHINESE, "cjk", "Droid")])
def test_a_wrong_map_in_another_script_is_read_rightly_or_doubted(tmp_path, lines, font, name):
    record = read(tmp_path, remap(write(new_page(), lines, font=font, size=14), shifted, name))
    if record.state is PageState.DOUBTFUL:
        assert "--lang" in record.reason
    else:
        assert says(record, lines)


def test_one_wrong_letter_is_mended(tmp_path):
    record = read(tmp_path, remap(write(new_page(), PROSE), lambda letter: "5" if letter == "w" else letter))
    assert (record.state, record.route) == (PageState.ACCEPTED, "text")
    assert text_of(record) == " ".join(PROSE)


def test_an_unmapped_ligature_is_mended(tmp_path):
    lines = [*PROSE, "The ﬁrst ofﬁcer signed the ﬁnal list."]
    record = read(tmp_path, remap(write(new_page(), lines), lambda sign: "\ufffd" if sign == "ﬁ" else sign))
    assert "The first officer signed the final list." in text_of(record)


def test_a_heading_in_a_wrong_font_is_mended_and_the_body_is_kept(tmp_path):
    page = write(write(new_page(), ["Crossing by night"], top=30, font="hebo", size=14), PROSE, top=60)
    record = read(tmp_path, remap(page, shifted, "Bold"))
    assert (record.state, record.route) == (PageState.ACCEPTED, "text")
    assert text_of(record) == " ".join(["Crossing by night", *PROSE])


def test_a_wrong_layer_on_a_turned_page_is_caught(tmp_path):
    page = remap(write(new_page(), PROSE), shifted)
    page.set_rotation(90)
    assert says(read(tmp_path, page), PROSE)


def test_signs_that_ocr_cannot_read_either_are_doubtful(tmp_path):
    record = read(
        tmp_path,
        remap(
            write(new_page(), ["✁✈✉✍✎✒✔✘✚ ✜✠✡✢✤✦✩✪✰ ✱✵✹✿❀❄❉❍❏"] * 4, font="zadb"),
            lambda sign: chr(97 + ord(sign) % 26),
            "Dingbats",
        ),
    )
    assert record.state is PageState.DOUBTFUL


def test_ocr_that_accounts_for_few_of_the_glyphs_does_not_replace_a_wrong_layer(tmp_path):
    page = write(write(new_page(), PROSE[:1]), PROSE, top=100, color=(0.93, 0.93, 0.93))
    assert read(tmp_path, remap(page, shifted)).state is PageState.DOUBTFUL


def test_invisible_text_over_the_same_shown_text_comes_once(tmp_path):
    page = write(write(new_page(), PROSE), PROSE, top=51.5, font="helv", size=12, render_mode=3)
    assert text_of(read(tmp_path, page)) == " ".join(PROSE)


@pytest.mark.parametrize(
    "faulty",
    [lambda blocks: blocks[1:], lambda blocks: blocks * 2, lambda blocks: blocks[99]],
    ids=["loses", "repeats", "fails"],
)
def test_a_faulty_layout_falls_back_to_the_words_in_order(tmp_path, monkeypatch, faulty):
    monkeypatch.setattr(layouts, "arrange", lambda page_text, **_: faulty(plain(page_text)))
    record = read(tmp_path, write(new_page(), PROSE))
    assert (record.state, record.fallback) == (PageState.FALLBACK, Fallback.PLAIN_TEXT)
    assert text_of(record) == " ".join(PROSE)


def test_one_lost_digit_is_a_lost_word():
    page_text = read_text_layer(write(new_page(), ["Berth 17"]))
    laid = Candidate("text", page_text, (Block(kind="paragraph", runs=(Run(text="Berth 1"),)),))
    assert [finding.reason for finding in letter_count.LettersKept().examine(None, laid)] == ["its layout lost words"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_the_second_parser_gives_shown_text_that_the_first_lacks_and_not_text_off_the_page(tmp_path, rotation):
    page = write(write(new_page(), PROSE), OTHER, top=400)
    page.set_rotation(rotation)
    page.parent.save(tmp_path / "source")
    witness, page_text = SecondParser(tmp_path / "source"), read_text_layer(page)
    assert witness.overlooked(page, page_text) == []
    del page_text.lines[1]
    assert [line.text for line in witness.overlooked(page, page_text)] == [PROSE[1]]
    witness.close()


def test_form_values_are_kept(tmp_path):
    page = write(new_page(), ["Name of vessel:"])
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "vessel", "Kittiwake"
    field.rect = pymupdf.Rect(120, 36, 260, 56)
    page.add_widget(field)
    assert text_of(read(tmp_path, page)).count("Kittiwake") == 1


def test_attachments_are_noted(tmp_path):
    page = write(new_page(), PROSE)
    page.parent.embfile_add("tides.txt", b"high water")
    page.add_file_annot((380, 180), b"low water", "ebb.txt")
    record = read(tmp_path, page)
    assert record.state is PageState.ACCEPTED
    assert [each.reason for each in record.findings if each.kind.startswith("attach")] == [
        "the text of the 1 file(s) attached to it is given apart",
        "the text of an attached file is given apart",
    ]


def test_the_quick_route_says_so(tmp_path):
    record = read(tmp_path, write(new_page(), PROSE), quick=True)
    assert (record.state, record.fallback) == (PageState.FALLBACK, Fallback.QUICK_TEXT)
    assert says(record, PROSE)


def test_the_ocr_profile_reads_a_digital_page_from_its_picture(tmp_path):
    record = read(tmp_path, write(new_page(), PROSE), name="ocr")
    assert (record.state, record.route) == (PageState.ACCEPTED, "ocr")
    assert says(record, PROSE)


def test_a_mupdf_whose_structs_have_changed_is_refused_at_the_start(monkeypatch):
    fields = [("x", "f4"), ("y", "f4"), ("advance", "f4"), ("code", "i4"), ("glyph", "i4"), ("cid", "i4")]
    PdfFormat()
    monkeypatch.setattr(paint_log, "GLYPH_ITEM", np.dtype(fields))
    with pytest.raises(StackError, match="Install the PyMuPDF version"):
        PdfFormat()
