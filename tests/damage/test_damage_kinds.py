"""Each kind of damage gets its own name, and sound files that look like it are read."""

import struct
import zlib
from types import SimpleNamespace

import evidence_pages as drawn
import legacy_files
import pytest
import xlwt
from damage_files import LINES, WITH_TEXT, book, legacy_workbook, remark, revised, scan, zeroed
from office_files import SECTOR, Files, compound, saved
from PIL import Image

from unabridged.convert.formats.picture import integrity
from unabridged.convert.ocr.doubt import doubt_of


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def states(files, data, suffix=""):
    return [record.state for record in files.records(data, suffix)]


def test_a_pdf_cut_within_its_last_revision_is_not_the_revision_before(files):
    data = revised(files.folder, remark)
    assert states(files, data[: data.index(b"%%EOF") + 60]) == ["damaged"] * 3


def test_zeros_in_one_page_of_a_pdf_damage_that_page_alone(files):
    pdf = book()
    data = pdf.tobytes(deflate=True)
    start = data.index(b"\n%d 0 obj" % pdf[1].get_contents()[0])
    assert states(files, zeroed(data, start + 200, 100)) == ["accepted", "damaged", "accepted"]


def with_zeros_attached():
    pdf = book()
    pdf.embfile_add("inner.pdf", book().tobytes() + bytes(2000))
    return pdf.tobytes(expand=255)


def with_signature():
    pdf = book()
    xref = pdf.get_new_xref()
    pdf.update_object(xref, f"<</Type/Sig/Contents(0{'Z' * 400})>>")
    pdf.xref_set_key(pdf[0].xref, "Annots", f"[<</Subtype/Widget/FT/Sig/T(s)/Rect[0 0 0 0]/V {xref} 0 R>>]")
    return pdf.tobytes().replace(b"Z" * 300 + b")", bytes(300) + b")")


SOUND_PDFS = {
    "a signature that is filled up with zeros": with_signature,
    "padding after its end": lambda: book().tobytes() + bytes(3000),
    "a web page after its end": lambda: book().tobytes() + b"<html>200 OK</html>",
    "no last marker": lambda: book().tobytes().rpartition(b"%%EOF")[0],
    "an attachment with zeros and an end of its own": with_zeros_attached,
}


@pytest.mark.parametrize("kind", SOUND_PDFS)
def test_a_pdf_that_has_lost_nothing_is_accepted(files, kind):
    assert states(files, SOUND_PDFS[kind]()) == ["accepted"] * 3


@pytest.mark.parametrize("how", [{"optimize": True}, {"progressive": True}])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_blank_paper_that_a_jpeg_codes_as_zeros_is_no_damage(mode, how):
    page = Image.new(mode, (1700, 2200), "white")
    page.paste(scan().crop((0, 100, 300, 150)), (200, 200))
    data = drawn.encoded(page, "JPEG", **how)
    assert bytes(SECTOR) in data
    assert not integrity.is_corrupt(data)


def test_padding_at_the_end_of_a_jpeg_or_a_fax_is_no_damage():
    data = drawn.encoded(scan(), "JPEG")
    assert not integrity.is_corrupt(data + bytes(900))
    assert not integrity.is_corrupt(data[:-2] + bytes(900) + data[-2:])
    assert not integrity.has_wiped_codes(b"\x97\xff\x00\x10\x01" + bytes(900))
    assert integrity.has_wiped_codes(b"\x97\xff" + bytes(900))


def test_blank_pixels_that_deflate_codes_as_zeros_are_no_damage_with_or_without_a_checksum():
    data = zlib.compress(bytes(1_000_000))
    assert integrity.WIPED in data
    assert [integrity.fails_to_inflate(each) for each in (data, data[:-4], data[:-40])] == [False, False, True]


def test_a_zeroed_picture_damages_a_word_97_document(files):
    png = drawn.encoded(scan().resize((300, 160)))
    record = struct.pack("<HHI17x", 0x6E00, 0xF01E, len(png) + 17) + zeroed(png, 2000, SECTOR)
    data = legacy_files.doc("Words\r")
    word = data[4 * SECTOR + 8 * SECTOR :]
    table = data[4 * SECTOR : 12 * SECTOR]
    assert states(files, compound({"WordDocument": word, "0Table": table, "Data": record})) == ["damaged"]


@pytest.mark.parametrize("name", ["words.doc", "words.xls", "words.ppt"])
def test_a_zeroed_legacy_file_is_never_called_another_kind_of_file(files, name):
    data = WITH_TEXT[name](files.folder)
    directory = SECTOR * (1 + struct.unpack_from("<I", data, 48)[0])
    assert files.stop(zeroed(data, directory, SECTOR)).reason == "malformed"
    assert files.stop(zeroed(data, directory + 128, SECTOR - 128)).reason == "malformed"


def test_a_zeroed_header_is_not_word_95_and_a_sound_message_is_not_damaged(files):
    assert files.stop(legacy_files.doc("Words\r", version=0)).reason == "malformed"
    properties = {"__properties_version1.0": b"x"}
    assert files.record(compound(properties | {"__substg1.0_0037001E": b"Roof"})).state == "accepted"
    assert files.stop(compound(properties)).reason == "malformed"


def test_zeros_among_a_workbooks_strings_are_malformed(files):
    data = legacy_workbook()
    assert files.stop(zeroed(data, data.index(LINES[30].split()[0].encode()), SECTOR)).reason == "malformed"


def test_struck_cells_of_a_legacy_workbook_stay_struck(files):
    sheets, struck = xlwt.Workbook(), xlwt.easyxf("font: struck_out on")
    sheet = sheets.add_sheet("Dues")
    for row, values in enumerate([("Port", "Dues"), ("Leith", 12), ("Hull", 7)]):
        for column, value in enumerate(values):
            sheet.write(row, column, value, *[struck] * (row == 1))
    (table,) = (block for block in files.record(saved(sheets)).blocks if block.kind == "table")
    assert [cell.text for cell in table.cells if any(run.struck for run in cell.runs)] == ["Leith", "12"]


@pytest.mark.parametrize("data", [bytes(40), b"a,b\n1,2\n3," + bytes(9), b"a,b\n1,2\n" + bytes(600)])
def test_text_that_ends_in_zeros_is_malformed(files, data):
    assert files.stop(data, ".csv").reason == "malformed"


ROWS = "a,b,c\n" * 9


@pytest.mark.parametrize(
    ("text", "suffix", "state"),
    [
        (ROWS + "1,2", ".csv", "doubtful"),
        (ROWS + "1,2,3", ".csv", "accepted"),
        (ROWS + "Total,2\n", ".csv", "accepted"),
        (ROWS + "9 rows", ".csv", "accepted"),
        (ROWS + '1,"x,\ny",3\n\0\0\0\0', ".csv", "accepted"),
        ("<head></head><p>The ferry lea", ".html", "doubtful"),
        ("<head></head><table><tr><td>4</td></tr>", ".html", "doubtful"),
        ("<p>The ferry <a hre", ".html", "doubtful"),
        ("<title>Log</title><p>The ferry leaves", ".html", "accepted"),
        ("<head></head><div><p>The ferry leaves</p>", ".html", "accepted"),
    ],
)
def test_a_text_file_is_doubted_only_where_its_end_shows_a_cut(files, text, suffix, state):
    assert states(files, text, suffix) == [state]


@pytest.mark.parametrize(
    ("chart", "read", "unread", "doubted"),
    [
        *((False, 0, 149, False), (False, 0, 150, True), (False, 900, 299, False), (False, 900, 300, True)),
        *((True, 0, 299, False), (True, 0, 300, True), (True, 1100, 1003, False), (True, 1000, 1003, True)),
    ],
)
def test_a_figure_is_doubted_by_its_unread_characters_and_by_their_share(chart, read, unread, doubted):
    figure = SimpleNamespace(read=read, unread=unread, art=chart, ink=SimpleNamespace(rules=[]), lines=[])
    assert bool(doubt_of(figure, figure=True)) is doubted


def test_a_word_97_list_item_in_a_file_whose_header_locates_no_lists_is_malformed(files):
    data = legacy_files.doc("Pay the dues\r", marked=("Pay", b"\x0b\x46\x01"))
    assert files.stop(data).reason == "malformed"


def test_word_97_endnotes_in_a_file_whose_header_locates_none_are_malformed(files):
    data = legacy_files.doc("Pay\r", comments="Soon\r")
    as_comments, as_endnotes = struct.pack("<6I", 4, 0, 0, 0, 5, 0), struct.pack("<6I", 4, 0, 0, 0, 0, 5)
    assert files.record(data).state == "accepted"
    assert files.stop(data.replace(as_comments, as_endnotes)).reason == "malformed"
