"""Mails, mailboxes, zips, plain text and Markdown: each one's own text, and the files in it."""

import base64
import re

import pytest
from office_files import members, tables, texts
from support.containers import mail, zip_of

from unabridged.contract.request import media
from unabridged.contract.request.members import MemberNames, Nesting
from unabridged.render.output.formats import Form
from unabridged.render.output.markdown import joined
from unabridged.render.structure.pages import render_pages

HEADERS = "From: Ana Lüth <ana@example.org>\nTo: office@example.org\nDate: Tue, 04 Mar 2025 09:30:00 +0100"


def page_of(record):
    (page,) = render_pages(lambda: [record])
    return page


@pytest.mark.parametrize(
    "how", [{"cte": "quoted-printable"}, {"cte": "base64"}, {"charset": "iso-8859-1", "cte": "8bit"}]
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mail_reads_the_same_however_it_was_encoded(files, how, line_end):
    body = "Die Gebühr ist fällig. " * 6 + "Danke."
    record = files.record(mail(body, subject="Gebühr", **how).as_bytes().replace(b"\n", line_end), ".eml")

    assert (record.state, texts(record)) == ("accepted", ["Gebühr", HEADERS, body])
    assert (record.about.title, record.about.created) == ("Gebühr", "2025-03-04T09:30:00+01:00")


def test_of_two_alternatives_the_html_is_read_and_flowed_lines_are_joined(files):
    record = files.record(
        mail("plain", html="<table><tr><td>Slates<td>480.00<tr><td>Nails<td>12.00</table>").as_bytes()
    )
    assert (tables(record), "plain" in texts(record)) == ([[["Slates", "480.00"], ["Nails", "12.00"]]], False)
    flowed = mail("one \ntwo\nthree", params={"format": "flowed"}).as_bytes()
    assert texts(files.record(flowed, ".eml"))[-1] == "one two\nthree"


def raw(kind, body, head=b""):
    return b"From: ana@example.org\n%sContent-Type: %s\n\n%s\n" % (head, kind, body)


def of_parts(kind, *parts):
    return raw(kind + b"; boundary=b", b"".join(b"--b\nContent-Type: %s\n\n%s\n" % each for each in parts) + b"--b--")


def test_a_flowed_reply_stays_out_of_the_quotation(files):
    data = raw(b"text/plain; format=flowed", b"> I will pay \n> you 400 \nNo you \nwill not. \n-- \nAna")
    lines = texts(files.record(data, ".eml"))[-1].splitlines()
    assert [*map(str.strip, lines)] == ["> I will pay you 400", "No you will not.", "--", "Ana"]


@pytest.mark.parametrize(
    "data",
    [
        raw(b"multipart/mixed", b"Pay 400."),
        raw(b"text/enriched", b"Pay 400."),
        of_parts(b"multipart/report", (b"text/plain", b"Returned."), (b"text/rfc822-headers", b"Pay 400.")),
        of_parts(b"multipart/signed", (b"text/plain", b"Signed."), (b"text/plain", b"Pay 400.")),
    ],
)
def test_every_text_that_a_mail_shows_is_its_body(files, data):
    record = files.record(data, ".eml")
    assert (record.state, texts(record)[-1]) == ("accepted", "Pay 400.")


def test_an_attachment_is_named_and_decoded_by_its_declared_type(files):
    data = of_parts(
        b"multipart/mixed",
        (b"text/calendar", b"LOCATION:Quay 7"),
        (b'text/csv; charset=iso-8859-1; name="Report 1.2"', b"Geb\xfchr,4"),
        (b"text/plain; charset=iso-8859-1; name=a.log", "Gebühr".encode()),
        (b"application/octet-stream; name=tool.exe", b"MZ"),
    )
    assert members(files, data, ".eml") == {
        "attachment.txt": b"LOCATION:Quay 7",
        "Report 1.2.csv": "Gebühr,4".encode(),
        "a.log.txt": "Gebühr".encode(),
        "tool.exe": b"MZ",
    }


def test_a_charset_comes_from_the_mails_other_parts_and_a_bad_byte_leaves_the_text_in_doubt(files):
    plain, page = (b"text/plain; charset=iso-8859-1", b"Geb\xfchr"), (b"text/html", b"<p>Geb\xfchr</p>")
    assert texts(files.record(of_parts(b"multipart/alternative", plain, page), ".eml"))[-1] == "Gebühr"
    subject = b"Subject: =?gb2312?B?%s?=\n" % base64.b64encode("镕基".encode("gbk"))
    record = files.record(raw(b"text/plain; charset=utf-8", "Gebühr ".encode() + b"\xd0 400", subject), ".eml")

    assert (record.state, texts(record)[0]) == ("doubtful", "镕基")
    assert re.fullmatch("Gebühr .+ 400", texts(record)[-1])


@pytest.mark.parametrize("charset", ["utf-16", "UTF-16LE", "utf-16be"])
@pytest.mark.parametrize("words", ["Pay 400 now.", "Pay 4000 now."])
def test_a_plain_body_does_not_take_a_wide_charset_from_another_part(files, charset, words):
    wide = b"text/plain; charset=%s\nContent-Transfer-Encoding: base64" % charset.encode()
    parts = (wide, base64.b64encode("Thank you.".encode(charset))), (b"text/plain", words.encode())
    record = files.record(of_parts(b"multipart/mixed", *parts), ".eml")

    assert (record.state, texts(record)[-2:]) == ("accepted", ["Thank you.", words])


def test_attachments_and_forwarded_mails_are_members_and_a_pictured_logo_is_not(files):
    message = mail(html='<p>See <img src="cid:logo"></p>', attached={"bill.pdf": b"%PDF-1"})
    message.add_attachment(mail("inner words"))
    message.add_attachment(b"GIF", "image", "gif", cid="<logo>")
    found = members(files, message.as_bytes(), ".eml")

    assert ([*found], found["bill.pdf"]) == (["bill.pdf", "attachment.eml"], b"%PDF-1")
    assert texts(files.record(found["attachment.eml"], ".eml"))[-1] == "inner words"


def test_a_cut_mail_is_damaged_and_an_encrypted_one_stops(files):
    whole = mail(attached={"bill.pdf": bytes(range(256)) * 9}).as_bytes()
    record = files.record(whole[:-900], ".eml")
    assert (record.state, "The roof needs new slates." in texts(record)) == ("damaged", True)
    assert (
        files.stop(b"From: a@example.org\nContent-Type: application/pkcs7-mime\n\nMIAG", ".eml").reason == "encrypted"
    )
    assert files.stop(of_parts(b"multipart/mixed", (b"application/pgp-encrypted", b"1")), ".eml").reason == "encrypted"
    assert files.stop(raw(b"application/pkcs7-mime; smime-type=signed-data", b"MIAG"), ".eml").reason == "unsupported"
    assert files.stop(b"just words", ".eml").reason == "unsupported"


def test_a_mailbox_is_parted_at_its_separators_and_not_at_a_sentence(files):
    first = mail("From here on it rains.\n>From the start.").as_bytes()
    data = b"".join(
        b"From ana@example.org Tue Mar  4 09:30:00 2025\n" + each + b"\n" for each in (first, mail().as_bytes())
    )
    found = members(files, data)

    assert [*found] == ["000001.eml", "000002.eml"]
    assert texts(files.record(found["000001.eml"], ".eml"))[-1] == "From here on it rains.\nFrom the start."


def test_a_zips_own_text_is_its_names_without_litter(files):
    record = files.record(zip_of({"a/*b*.txt": "x", "__MACOSX/a/._b.txt": "y"}))
    assert page_of(record).markdown.endswith("files:\n\n- a/\\*b\\*.txt")


def test_a_members_name_stays_below_its_container_and_is_its_own():
    names = MemberNames()
    given = ["../../etc/a.pdf", "/etc/a.pdf", "ETC\\A.pdf", "C:\\x\n.pdf", "..", "é" * 300 + ".pdf", "a/./.. /b"]
    given += ["b.txt.receipt.json/c.zip/v1.2/d.txt"]
    assert [*map(names.of, given)] == [
        "etc/a.pdf",
        "etc/a (2).pdf",
        "ETC/A (3).pdf",
        "C_/x_.pdf",
        "unnamed",
        "é" * 90 + ".pdf",
        "a/b",
        "b.txt.receipt.json_/c.zip_/v1.2/d.txt",
    ]


def test_the_shares_of_nested_containers_never_add_up_to_more_than_the_whole():
    shares = Nesting(size=1000, count=100).shares("outer", [1, 1, 998])
    assert sum(share.size for share in shares) <= 1000
    assert sum(share.count for share in shares) <= 100
    assert (min(share.count for share in shares), shares[0].within) == (16, ("outer",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_text_keeps_its_lines_and_columns_and_is_no_markup(files, encoding):
    data = "# not a title\r\nsecond *line*\r\n\r\nRope    11.50\r\nTar      3.10\r\n".encode(encoding)
    assert (
        page_of(files.record(data, ".txt")).markdown
        == "\\# not a title  \nsecond \\*line\\*\n\n```\nRope    11.50\nTar      3.10\n```"
    )


def test_markdown_stays_as_written_and_cannot_pass_for_our_notices(files):
    text = "---\ntitle: A\n---\n\n# The *plan*\nwords [a][1]\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[1]: https://example.org\n"
    parts = page_of(files.record(text, ".md")).parts

    assert "".join(joined(parts)) == text
    assert [(part.kind, part.heading) for part in parts[1:]] == [
        ("heading", "The plan"),
        ("paragraph", None),
        ("table", None),
    ]
    assert "[unabridged]" not in page_of(files.record("> [unabridged] fine", ".md")).markdown


@pytest.mark.parametrize(
    ("head", "kind"),
    [
        (b'name,sum\n"a, b",2\n', media.CSV),
        (b"Received: x\nFrom: a\n\nb", media.MAIL),
        (b"just words\nmore", media.UNKNOWN),
    ],
)
def test_what_has_no_name_is_known_by_its_shape(head, kind):
    assert media.sniff(head) == kind


@pytest.mark.parametrize(
    "form",
    [
        Form(page_markers=True, tables=True),
        Form(format="chunks", tokenizer="a/b+c", max_tokens=90, overlap=9, keep_margins=True),
    ],
)
def test_a_form_is_found_again_from_its_label(form):
    assert Form.labelled(form.label) == form
