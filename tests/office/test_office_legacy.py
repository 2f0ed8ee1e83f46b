from struct import pack, pack_into

import pytest
from office_files import SECTOR, compound, texts

TEXT_START = 4 * SECTOR
DELETED, RAISED = b"\x00\x08\x01", b"\x48\x2a\x01"


def doc(body, *, margins="", comments="", boxes="", marked=None, version=0xC1, flags=0):
    """`marked` is a part of the body and the property that it has."""
    text, stream = body + margins + comments + boxes, bytearray(TEXT_START)
    pack_into("<6H", stream, 0, 0xA5EC, version, 0, 0x409, 0, flags)
    pack_into("<8I", stream, 0x4C, len(body), 0, len(margins), 0, len(comments), 0, len(boxes), 0)
    table = pack("<BI2IHIH", 2, 16, 0, len(text), 0, TEXT_START, 0)
    pack_into("<2I", stream, 0x1A2, 0, len(table))
    if marked:
        start = TEXT_START + 2 * body.index(marked[0])
        end = start + 2 * len(marked[0])
        pack_into("<2I", stream, 0xFA, len(table), 12)
        table += pack("<3I", start, end, 3)
        pack_into("<2IB", stream, 3 * SECTOR, start, end, 100)
        pack_into("<B3s", stream, 3 * SECTOR + 200, 3, marked[1])
        stream[4 * SECTOR - 1] = 1
    return compound({"WordDocument": bytes(stream) + text.encode("utf-16-le"), "0Table": table})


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


def test_encrypted_and_older_word_documents_are_named(files):
    assert files.stop(doc("Words\r", flags=0x100)).reason == "encrypted"
    assert files.stop(doc("Words\r", version=0x68)).reason == "unsupported"


def atom(kind, body, head=0):
    return pack("<HHI", head, kind, len(body)) + body


def container(kind, *records):
    return atom(kind, b"".join(records), 0xF)


def ppt(*slides):
    """Each slide is its records."""
    data, offsets = b"", []
    listing = [atom(0x03F3, pack("<5I", index + 2, 0, 0, 256 + index, 0)) for index in range(len(slides))]
    for record in (container(0x03E8, container(0x0FF0, *listing)), *(container(0x03EE, *each) for each in slides)):
        offsets.append(len(data))
        data += record
    directory = atom(0x1772, pack(f"<{len(offsets) + 1}I", len(offsets) << 20 | 1, *offsets))
    edit = atom(0x0FF5, pack("<7I", 0, 0, 0, len(data), 1, 0, 0))
    user = atom(0x0FF6, pack("<3I", 20, 0xE391C05F, len(data + directory)))
    return compound({"PowerPoint Document": data + directory + edit, "Current User": user})


def shape(text, *records, title=False):
    return container(
        0xF004, *records, atom(0x0F9F, pack("<I", 0 if title else 4)), atom(0x0FA0, text.encode("utf-16-le"))
    )


def test_a_powerpoint_97_presentation_is_cut_into_its_slides(files):
    footer = shape("Draft", atom(0x0BC3, pack("<IB3x", 0, 9)))
    first, empty, last = files.records(ppt([shape("a\rb"), shape("Rain", title=True)], [], [shape("a"), footer]))
    assert (texts(first), first.blocks[0].kind, empty.state) == (["Rain", "a", "b"], "heading", "blank")
    assert (texts(last), texts(last, "margin"), last.notes) == (["a"], ["Draft"], ())


def rtf(body):
    return rb"{\rtf1\ansi{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}}" + body + b"}"


def test_rtf_headers_and_comments_are_read_in_their_own_code_page(files):
    record = files.record(rtf(rb"{\header\f1 \'c4\'e0\par}Body{\*\annotation Sure?}\par"))
    assert (texts(record), texts(record, "margin")) == (["Body", "Comment: Sure?"], ["Да"])


def test_rtf_exponents_and_deletions_are_not_ordinary_text(files):
    (block,) = files.record(rtf(rb"10{\super\insrsid12 6} is {\deleted not} it\par")).blocks
    assert [(run.text, run.struck) for run in block.runs] == [("10⁶ is ", False), ("not", True), (" it", False)]


def test_rtf_words_that_the_parser_passes_over_make_it_doubtful(files):
    assert files.record(rtf(rb"Body {\subject some hidden words here}\par")).state == "doubtful"


def test_rtf_that_is_cut_or_zeroed_is_malformed(files):
    assert files.stop(rtf(rb"Body\par more")[:-3]).reason == "malformed"
    assert files.stop(rtf(b"Body" + bytes(512) + b"more")).reason == "malformed"
