from struct import pack

import pytest
from legacy_files import atom, doc, ppt, rtf, shape
from office_files import SECTOR, scan, texts

DELETED, RAISED = b"\x00\x08\x01", b"\x48\x2a\x01"


def test_a_word_97_document_gives_all_its_stories(files):
    body = "Page \x13 PAGE \x147\x15 of the log\r"
    record = files.record(doc(body, margins="Draft\r", comments="\x05Sure?\r", boxes="Boxed\r"))
    assert (texts(record), texts(record, "margin")) == (["Page 7 of the log", "Boxed", "Comment: Sure?"], ["Draft"])
    assert (record.state, record.notes) == ("accepted", ())


def test_deleted_text_in_a_word_97_document_is_left_out(files):
    record = files.record(doc("It is not due\r", marked=("not ", DELETED)))
    assert (texts(record), record.notes) == (["It is due"], ("tracked deletions left out: 1",))


def test_an_exponent_in_a_word_97_document_stays_one(files):
    assert texts(files.record(doc("106 cells\r", marked=("6", RAISED)))) == ["10⁶ cells"]


def test_a_word_97_document_that_is_cut_or_zeroed_is_malformed(files):
    assert files.stop(doc("Words. " * 500 + "\r")[:-2000]).reason == "malformed"
    assert files.stop(doc("Words" + "\0" * 256 + "more\r")).reason == "malformed"


@pytest.mark.parametrize("offset", [30, 46, 74, 2 * SECTOR + 123, SECTOR + 4 * 4 + 3])
def test_a_wild_size_or_sector_number_in_the_container_is_malformed(files, offset):
    data = bytearray(doc("It is not due\r", marked=("not ", DELETED)))
    data[offset] = 0x1F
    assert files.stop(bytes(data)).reason == "malformed"


def test_an_encrypted_word_document_is_named(files):
    assert files.stop(doc("Words\r", flags=0x100)).reason == "encrypted"


def test_a_powerpoint_97_presentation_is_cut_into_its_slides(files):
    footer = shape("Draft", atom(0x0BC3, pack("<IB3x", 0, 9)))
    first, empty, last = files.records(ppt([shape("a\rb"), shape("Rain", title=True)], [], [shape("a"), footer]))
    assert (texts(first), first.blocks[0].kind, empty.state) == (["Rain", "a", "b"], "heading", "blank")
    assert (texts(last), texts(last, "margin"), last.notes) == (["a"], ["Draft"], ())


def test_rtf_headers_and_comments_are_read_in_their_own_code_page(files):
    record = files.record(rtf(rb"{\header\f1 \'c4\'e0\par}Body{\*\annotation Sure?}\par"))
    assert (texts(record), texts(record, "margin")) == (["Да", "Body", "Comment: Sure?"], [])


def test_rtf_exponents_and_deletions_are_not_ordinary_text(files):
    (block,) = files.record(rtf(rb"10{\super\insrsid12 6} is {\deleted not} it\par")).blocks
    assert [(run.text, run.struck) for run in block.runs] == [("10⁶ is ", False), ("not", True), (" it", False)]


def test_rtf_words_that_the_parser_passes_over_make_it_doubtful(files):
    assert files.record(rtf(rb"Body {\subject some hidden words here}\par")).state == "doubtful"


def test_rtf_that_is_cut_or_zeroed_is_malformed(files):
    assert files.stop(rtf(rb"Body\par more")[:-3]).reason == "malformed"
    assert files.stop(rtf(b"Body" + bytes(512) + b"more")).reason == "malformed"


def test_a_picture_in_an_rtf_header_is_read(files):
    picture = rb"{\pict\pngblip " + scan("Harbour office of the north").hex().encode() + b"}"
    assert texts(files.record(rtf(rb"{\header " + picture + b"}Body"))) == ["Harbour office of the north", "Body"]
