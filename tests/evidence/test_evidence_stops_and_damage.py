"""Files that are not the document stop with advice, and damage names its pages."""

import io
import itertools
import re
import struct
import zlib

import pymupdf
import pytest
from evidence_pages import OTHER, PROSE, encoded, new_page, opened, paste, read, read_all, says, scan, text_of, write

from unabridged.contract.page.ranges import PageSet
from unabridged.contract.page.records import PageState
from unabridged.contract.receipt.stop import Stopped, StopReason

ACCEPTED, DAMAGED = PageState.ACCEPTED, PageState.DAMAGED


def book(pages=3):
    pdf = pymupdf.open()
    for _ in range(pages):
        new_page(pdf).insert_text((30, 50), "\n".join(PROSE))
    return pdf


def with_keys(lines=PROSE, **keys):
    pdf = write(new_page(), lines).parent
    pdf.embfile_add("inner.pdf", book(1).tobytes())
    for key, value in keys.items():
        pdf.xref_set_key(pdf.pdf_catalog(), key, value)
    return pdf


def locked(user, permissions=-1):
    return book().tobytes(
        encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner", user_pw=user, permissions=permissions
    )


def counted(count):
    return book().tobytes().replace(b"/Count 3", b"/Count %d" % count)


def png_declaring(side):
    data = bytearray(encoded(scan()))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def pdf_declaring(side):
    page = paste(new_page(), scan())
    for key in ("Width", "Height"):
        page.parent.xref_set_key(page.get_images()[0][0], key, str(side))
    return page


XFA = "<</Fields[]/XFA[(template) null]>>"
NOTICE = (
    "Si ce message ne fait pas place au contenu du document, votre logiciel",
    "ne sait pas afficher ce type de fichier. Installez Adobe Reader.",
)
STOPS = {
    "a password": (lambda: locked("secret"), StopReason.ENCRYPTED, "--ask-password or in UNABRIDGED_PASSWORD"),
    "no copying": (lambda: locked("", pymupdf.PDF_PERM_PRINT), StopReason.COPY_RESTRICTED, "owner"),
    "a certificate": (
        lambda: locked("x").replace(b"/Filter/Standard", b"/Filter/PubSec  "),
        StopReason.ENCRYPTED,
        "rights",
    ),
    "rights management": (
        lambda: with_keys(AF="[<</AFRelationship/EncryptedPayload>>]"),
        StopReason.ENCRYPTED,
        "rights",
    ),
    "dynamic XFA": (lambda: with_keys(AcroForm=XFA, NeedsRendering="true"), StopReason.UNSUPPORTED, "XFA"),
    "dynamic XFA that does not say so": (lambda: with_keys(NOTICE, AcroForm=XFA), StopReason.UNSUPPORTED, "XFA"),
    "dynamic XFA with a bare cover": (lambda: with_keys(["Laden"], AcroForm=XFA), StopReason.UNSUPPORTED, "XFA"),
    "only a header": (lambda: b"%PDF-1.7\n%%EOF\n", StopReason.MALFORMED, "again"),
    "too low a count": (lambda: counted(2), StopReason.PAGE_COUNT_UNKNOWN, "3-3"),
    "too high a count": (lambda: counted(7), StopReason.PAGE_COUNT_UNKNOWN, "4-7"),
    "no pages": (lambda: re.sub(rb"/Kids\[.*?\]", b"/Kids[]", counted(0)), StopReason.PAGE_COUNT_UNKNOWN, "No pages"),
    "a picture's header alone": (lambda: encoded(scan())[:20], StopReason.MALFORMED, "again"),
}


@pytest.mark.parametrize("kind", STOPS)
def test_a_file_that_cannot_be_converted_stops_with_what_to_do(tmp_path, kind):
    source, reason, advice = STOPS[kind]
    with pytest.raises(Stopped, match=advice) as raised:
        opened(tmp_path, source())
    assert raised.value.stop.reason is reason


def test_a_page_of_text_cut_from_an_xfa_form_is_read(tmp_path):
    record = read(tmp_path, with_keys(AcroForm=XFA))
    assert (record.state, text_of(record)) == (PageState.ACCEPTED, " ".join(PROSE))


@pytest.mark.parametrize(
    ("map_lacks", "content_lacks", "state"),
    [(1, 0, "accepted"), (4, 4, "accepted"), (60, 0, "damaged"), (60, 4, "damaged"), (4, 30, "damaged")],
)
def test_a_checksum_may_be_short_in_any_stream_and_the_data_in_none(tmp_path, map_lacks, content_lacks, state):
    page = write(new_page(), PROSE)
    pdf = page.parent
    character_map = int(pdf.xref_get_key(page.get_fonts()[0][0], "ToUnicode")[1].split()[0])
    for xref, lacks in ((character_map, map_lacks), (page.get_contents()[0], content_lacks)):
        data = zlib.compress(pdf.xref_stream(xref))
        pdf.update_stream(xref, data[: len(data) - lacks], compress=False)
        pdf.xref_set_key(xref, "Filter", "/FlateDecode")
    assert read(tmp_path, pdf.tobytes()).state == state


@pytest.mark.parametrize("declaring", [png_declaring, pdf_declaring])
def test_a_vast_picture_is_refused_at_the_survey(tmp_path, declaring):
    document = opened(tmp_path, declaring(40_000))
    with pytest.raises(Stopped) as raised:
        document.survey(PageSet.of([1]))
    assert raised.value.stop.reason is StopReason.TOO_LARGE
    document.close()


def with_content(change, **keys):
    """The second of three pages has `change(content)` as the stored bytes of its content."""
    pdf = book()
    (xref,) = pdf[1].get_contents()
    pdf.update_stream(xref, change(pdf.xref_stream(xref)), compress=False)
    for key, value in keys.items():
        pdf.xref_set_key(xref, key, value)
    return pdf.tobytes()


def with_page_key(key, value):
    pdf = book()
    pdf.xref_set_key(pdf[1].xref, key, value)
    return pdf.tobytes()


def flipped(data):
    return data[:60] + bytes(byte ^ 0x55 for byte in data[60:70]) + data[70:]


HARMLESS = {
    "an owner's password that allows copying": lambda: locked(""),
    "junk before the header": lambda: b"From: a mail gateway\n" + book().tobytes(),
    "a lost table of objects": lambda: book().tobytes().rpartition(b"\nxref")[0],
    "an operator of the producer's own": lambda: with_content(lambda content: b"1 zz " + content),
    "a stream without its checksum": lambda: with_content(
        lambda content: zlib.compress(content)[:-4], Filter="/FlateDecode"
    ),
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_fault_that_loses_nothing_is_no_damage(tmp_path, kind):
    records = read_all(tmp_path, HARMLESS[kind]())
    assert [record.state for record in records] == [ACCEPTED] * 3
    assert all(says(record, PROSE) for record in records)


LOSSES = {
    "a corrupt stream": lambda: with_content(lambda content: flipped(zlib.compress(content)), Filter="/FlateDecode"),
    "a cut stream": lambda: with_content(lambda content: zlib.compress(content)[:150], Filter="/FlateDecode"),
    "an unknown filter": lambda: with_content(zlib.compress, Filter="/Squeeze"),
    "a mangled operator": lambda: with_content(lambda content: content.replace(b"TJ", b"zJ", 1)),
    "zeros in place of the content": lambda: with_content(lambda content: bytes(len(content))),
    "lost content": lambda: with_page_key("Contents", "900 0 R"),
    "a lost part of the content": lambda: with_page_key("Contents", f"[{book()[1].get_contents()[0]} 0 R 900 0 R]"),
    "a lost picture": lambda: with_content(lambda content: content + b" q 400 0 0 100 0 0 cm /Scan Do Q"),
}


@pytest.mark.parametrize("kind", LOSSES)
def test_lost_content_damages_its_own_page_only(tmp_path, kind):
    assert [record.state for record in read_all(tmp_path, LOSSES[kind]())] == [ACCEPTED, DAMAGED, ACCEPTED]


def test_a_file_cut_anywhere_is_never_passed_with_less_text(tmp_path):
    data = book(4).tobytes(deflate=True)
    for length in range(20, len(data), 41):
        try:
            records = read_all(tmp_path, data[:length])
        except Stopped:
            continue
        assert len(records) == 4
        assert all(record.state is DAMAGED or says(record, PROSE) for record in records), length


def test_damage_in_what_pages_share_is_found_whatever_was_read_before(tmp_path):
    pdf = pymupdf.open()
    whole = encoded(scan(OTHER), "JPEG")
    xref = new_page(pdf).insert_image((0, 0, 420, 220), stream=whole)
    write(new_page(pdf), PROSE)
    new_page(pdf).insert_image((0, 0, 420, 220), xref=xref)
    pdf.update_stream(xref, whole[: len(whole) // 3], compress=False)
    pdf.xref_set_key(xref, "Filter", "/DCTDecode")
    outcomes = []
    for order in itertools.islice(itertools.permutations((1, 2, 3)), 0, 6, 5):
        document = opened(tmp_path, pdf.tobytes())
        document.survey(PageSet.of(order[:1]))
        outcomes.append({number: document.read(number) for number in order})
        document.close()
    assert outcomes[0] == outcomes[1]
    assert [outcomes[0][number].state for number in (1, 2, 3)] == [DAMAGED, ACCEPTED, DAMAGED]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_cut_picture_is_damaged(tmp_path, kind):
    data = encoded(scan(), kind)
    assert read(tmp_path, data[: len(data) // 2]).state is DAMAGED


@pytest.mark.parametrize("compression", ["raw", "group4"])
def test_a_tiff_cut_between_its_frames_is_not_a_shorter_document(tmp_path, compression):
    frame, data = scan(OTHER, dpi=150).point(lambda tone: 255 * (tone > 150), "1"), io.BytesIO()
    frame.save(data, "TIFF", save_all=True, append_images=[frame, frame], compression=compression)
    with pytest.raises(Stopped) as raised:
        opened(tmp_path, data.getvalue()[: data.tell() // 2])
    assert raised.value.stop.reason is StopReason.MALFORMED


def test_a_corrupt_fax_frame_is_not_accepted(tmp_path):
    data = bytearray(encoded(scan().point(lambda tone: 255 * (tone > 150), "1"), "TIFF", compression="group4"))
    data[len(data) // 2 : len(data) // 2 + 40] = bytes(40)
    assert read(tmp_path, bytes(data)).state in (DAMAGED, PageState.DOUBTFUL)
