"""Outlook's items say the same from a .msg file, a winmail.dat and a PST."""

from datetime import UTC, datetime

import compressed_rtf
import pytest
from office_files import members, tables, texts
from outlook_files import Ansi, msg, pst, storage, winmail

MORNING = datetime(2025, 3, 4, 8, 30, tzinfo=UTC)
MAIL = {0x37: "Roof repair", 0x39: MORNING, 0x0C1A: "Ana Lüth", 0x5D01: "ana@example.org", 0x1000: "Slates."}
ITEMS = {
    "IPM.Appointment": (
        {0x820D: MORNING, 0x820E: MORNING.replace(hour=9), 0x8208: "North quay"},
        "Start: 2025-03-04 08:30 UTC\nEnd: 2025-03-04 09:30 UTC\nLocation: North quay",
    ),
    "IPM.Contact": (
        {0x3001: "Ida Marsh", 0x3A1C: "0171 555", 0x8083: "ida@example.org", 0x801A: "4 Rope Walk\r\nSaltby"},
        "Name: Ida Marsh\nEmail: ida@example.org\nMobile phone: 0171 555\nHome address: 4 Rope Walk, Saltby",
    ),
    "IPM.Task": (
        {0x8105: MORNING.replace(hour=0, minute=0), 0x8101: 1, 0x8102: 0.25},
        "Due: 2025-03-04\nStatus: in progress\nDone: 25%",
    ),
}


def test_a_message_gives_what_its_mime_twin_does(files):
    attach = "__attach_version1.0_#0000000"
    rich = compressed_rtf.compress(rb"{\rtf1 Only rich text.}")
    data = msg(
        MAIL,
        storage({0x0C15: 1, 0x3001: "office@example.org"}, "__recip_version1.0_#00000000/", 8),
        storage({0x3707: "bill.pdf", 0x3701: b"%PDF-1".ljust(5000)}, f"{attach}0/", 8),
        storage({0x3001: "Earlier"}, f"{attach}1/", 8),
        storage({0x37: "Earlier", 0x1009: rich}, f"{attach}1/__substg1.0_3701000D/", 24),
    )
    found = members(files, data, ".msg")

    assert texts(files.record(data, ".msg"))[:3] == [
        "Roof repair",
        "From: Ana Lüth <ana@example.org>\nTo: office@example.org\nDate: Tue, 04 Mar 2025 08:30:00 +0000",
        "Slates.",
    ]
    assert ([*found], found["bill.pdf"]) == (["bill.pdf", "Earlier.eml"], b"%PDF-1".ljust(5000))
    assert texts(files.record(found["Earlier.eml"], ".eml")) == ["Earlier", "Only rich text."]
    assert members(files, data, ".msg") == found


@pytest.mark.parametrize("kind", ITEMS)
@pytest.mark.parametrize("stored", ["msg", "pst"])
def test_an_item_that_is_no_mail_gives_its_details(files, kind, stored):
    values = {0x1A: kind, 0x37: "Roof", 0x1000: "Bring a ladder.", **ITEMS[kind][0]}
    data = msg(values) if stored == "msg" else members(files, pst("Work", [values]))["Work/000001.eml"]
    record = files.record(data, ".msg" if stored == "msg" else ".eml")
    assert (record.state, texts(record)) == ("accepted", ["Roof", ITEMS[kind][1], "Bring a ladder."])


def test_an_item_of_an_unknown_class_is_marked(files):
    record = files.record(msg({0x1A: "IPM.DistList", 0x37: "Crew"}))
    assert (record.state, texts(record)) == ("doubtful", ["Crew", "[part not read]"])


@pytest.mark.parametrize(
    ("said", "asked", "codec", "words"),
    [
        ({0x3FFD: 1251}, "cp1252", "cp1251", "Счёт за март"),
        ({0x3FF1: 0x0419}, None, "cp1251", "Счёт за март"),
        ({0x3FF1: 0x0411, 0x3FDE: 50220}, "cp1252", "cp932", "三月の請求書"),
        ({0x3FDE: 950}, None, "big5", "三月帳單"),
        ({0x3FF1: 0x0409}, "cp1253", "cp1253", "Λογαριασμός"),
        ({0x3FF1: 0x0407}, None, "cp1252", "Gebühr"),
    ],
)
def test_ansi_text_is_in_its_code_page_or_that_of_its_language_or_the_one_asked_for(files, said, asked, codec, words):
    data = msg({0x37: Ansi(words.encode(codec)), 0x1000: Ansi(words.encode(codec)), **said})
    assert texts(files.record(data, encoding=asked)) == [words, words]


def test_html_inside_the_rich_text_keeps_its_table(files):
    def tag(markup):
        return rb"{\*\htmltag64 " + markup + b"}"

    rich = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}}"
        + tag(rb"<style>p \{color:black\}</style><table><tr><td>")
        + rb"\htmlrtf {\b only for RTF\par\htmlrtf0 Geb\'fchr\htmlrtf }\htmlrtf0 "
        + tag(b"<td>")
        + rb"\u8364?12"
        + tag(b"<tr><td>")
        + rb"\htmlrtf{\f1\htmlrtf0 \'c4\'e0\htmlrtf}\htmlrtf0 {\*\mhtmltag84 <img src=x>}"
        + tag(b"<td>7</table>")
        + b"}"
    )
    record = files.record(msg({0x37: "Fees", 0x1000: "flat", 0x1009: compressed_rtf.compress(rich)}))
    assert (tables(record), len(texts(record))) == ([[["Gebühr", "€12"], ["Да", "7"]]], 2)


def test_a_winmail_dat_gives_its_body_and_its_attachments_to_the_last_zero(files):
    attached = {"terms.zip": b"PK\x05\x06" + bytes(20), "März.txt": b"Dues"}
    data = winmail({0x1009: compressed_rtf.compress(rb"{\rtf1 See the terms.}")}, attached)
    assert (texts(files.record(data, ".dat"))[0], members(files, data, ".dat")) == ("See the terms.", attached)
    assert {files.stop(each, ".dat").reason for each in (data[:-30], data.replace(b"Dues", b"Fees"))} == {"malformed"}


def test_a_psts_members_are_its_items_by_their_folders(files):
    data = pst("In/box", [MAIL, {0x37: "\x01\x05Re: Roof", 0x1000: "Agreed."}])
    found = members(files, data, ".pst")
    assert [*found] == ["In_box/000001.eml", "In_box/000002.eml"]
    assert texts(files.record(found["In_box/000002.eml"], ".eml")) == ["Re: Roof", "Agreed."]
    assert files.stop(data[:1500], ".pst").reason == "malformed"
