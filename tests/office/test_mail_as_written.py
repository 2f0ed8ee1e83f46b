"""Mail as programs really write it, which is often not as the standards say."""

import base64
import mailbox
import tracemalloc

import pytest
from office_files import members, tables, texts
from shown import markdown
from support.containers import mail

HEAD = b"From: ana@example.org\nSubject: Roof\n"


def part(kind, body, *headers):
    return b"\n".join([b"Content-Type: " + kind, *headers, b"", body])


def multipart(kind, *parts, edge=b"A", closed=True):
    body = b"".join(b"--%s\n%s\n" % (edge, each) for each in parts) + b"--%s--\n" % edge * closed
    return part(b"multipart/%s; boundary=%s" % (kind, edge), body)


def body_of(files, data, **reading):
    record = files.record(HEAD + data, ".eml", **reading)
    return record.state, texts(record)[2:]


@pytest.mark.parametrize(
    "separator", [b"From \n", b"From MAILER-DAEMON\n", b"From - Tue Mar  4 09:30:00 2025\n>From ana Tue Mar  4\n"]
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mailbox_has_as_many_messages_as_pythons_own_reader_finds(files, tmp_path, separator, line_end):
    each = [mail(f"Number {number}.", {"a.txt": b"x"}).as_bytes() for number in range(3)]
    (path := tmp_path / "box").write_bytes(b"".join(separator + one + b"\n" for one in each).replace(b"\n", line_end))
    box = mailbox.mbox(path)
    found = [*members(files, path.read_bytes()).values()]
    assert len(found) == len(box) == 3
    assert [texts(files.record(one, ".eml"))[2] for one in found] == [f"Number {number}." for number in range(3)]
    box.close()


def test_what_follows_the_last_part_is_not_lost(files):
    assert body_of(files, multipart(b"mixed", part(b"text/plain", b"Hello")) + b"A footer\n")[1] == [
        "Hello",
        "A footer",
    ]


def test_an_attachment_inside_the_alternative_that_is_not_read_is_a_member(files):
    bill = part(b"application/pdf; name=bill.pdf", b"%PDF-1")
    plain = multipart(b"mixed", part(b"text/plain", b"plain"), bill, edge=b"B")
    data = multipart(b"alternative", plain, part(b"text/html", b"<p>rich"))
    assert (body_of(files, data)[1][0], members(files, HEAD + data)) == ("rich", {"bill.pdf": b"%PDF-1"})


@pytest.mark.parametrize("page", [b"<html><body></body></html>", b"<style>p{top:0}</style><p>&nbsp;</p>"])
def test_an_empty_alternative_gives_way_to_one_with_text(files, page):
    data = multipart(b"alternative", part(b"text/plain", b"It ships on Friday."), part(b"text/html", page))
    assert body_of(files, data) == ("accepted", ["It ships on Friday."])


def test_a_related_style_sheet_is_applied_and_is_no_text(files):
    page = part(b"text/html", b"<link rel=stylesheet href=cid:s><p>Fee <span class=old>40</span> 55")
    sheet = part(b"text/css", b".old{text-decoration:line-through}", b"Content-ID: <s>")
    assert markdown(files, HEAD + multipart(b"related", page, sheet))[2:] == ["Fee ~~40~~ 55"]


@pytest.mark.parametrize("suffix", [".mht", ".doc", ""])
def test_a_page_that_is_saved_as_a_mail_is_a_page(files, suffix):
    page = part(
        b"text/html", b"<link rel=stylesheet href=s.css><h1>Fees</h1><p>40<i>7</i>", b"Content-Location: http://a/b/"
    )
    sheet = part(b"text/css", b"i{display:none}", b"Content-Location: http://a/b/s.css")
    data = b"From: <Saved by Blink>\nMIME-Version: 1.0\n" + multipart(b"related", page, sheet)
    assert markdown(files, data, suffix) == ["# Fees", "40"]


def encoded_word(data):
    return b"=?utf-8?B?" + base64.b64encode(data) + b"?="


@pytest.mark.parametrize(
    ("subject", "kind", "asked", "expected"),
    [
        ("Счёт".encode("cp1251"), b"text/plain; charset=windows-1251", None, "Счёт"),
        ("Счёт".encode("cp1251"), b"text/plain", "cp1251", "Счёт"),
        ("Счёт".encode(), b"text/plain; charset=windows-1251", None, "Счёт"),
        (encoded_word("三月".encode()[:4]) + b"\n " + encoded_word("三月".encode()[4:]), b"text/plain", None, "三月"),
        (b"Re: =?iso-8859-1?q?Geb=FChr_f=FCr?= =?utf-8?q?_M=C3=A4rz?= x", b"text/plain", None, "Re: Gebühr für März x"),
    ],
)
def test_a_subject(files, subject, kind, asked, expected):
    record = files.record(b"Subject: " + subject + b"\n" + part(kind, b"Hello"), ".eml", encoding=asked)
    assert (record.state, texts(record)[0]) == ("accepted", expected)


def test_a_subject_in_an_encoding_that_nothing_names_says_so(files):
    record = files.record(b"Subject: " + "Счёт".encode("cp1251") + b"\n\nHello", ".eml")
    assert (record.state, "--encoding" in record.reason) == ("doubtful", True)


@pytest.mark.parametrize(
    ("label", "codec"), [(b"utf-7", "utf-7"), (b"iso-8859-1", "utf-8"), (b"iso-2022-kr", "iso2022_kr")]
)
def test_a_body_is_read_as_its_bytes_are(files, label, codec):
    words = "요금 45" if "kr" in codec else "Gebühr 45 €"
    assert body_of(files, part(b"text/plain; charset=" + label, words.encode(codec))) == ("accepted", [words])


def test_a_mail_in_utf16_reads_as_its_twin(files):
    text = mail("Gebühr", cte="8bit").as_bytes().decode()
    assert texts(files.record(text.encode("utf-16"), ".eml")) == texts(files.record(text.encode(), ".eml"))


def test_an_attached_mail_may_be_in_base64(files):
    inner = mail("Earlier words.").as_bytes()
    attached = part(b"message/rfc822", base64.encodebytes(inner), b"Content-Transfer-Encoding: base64")
    assert members(files, HEAD + multipart(b"mixed", part(b"text/plain", b"See"), attached)) == {
        "attachment.eml": inner
    }


@pytest.mark.parametrize(
    ("last", "state"),
    [
        (part(b"text/plain", b"The roof is done.\n"), "accepted"),
        (part(b"text/html", b"<html><p>Done</p></html>"), "accepted"),
        (part(b"image/png", base64.b64encode(b"1234"), b"Content-Transfer-Encoding: base64"), "accepted"),
        (part(b"text/plain", b"The roof of the long shed by the north quay is to be mended before the"), "damaged"),
        (part(b"text/html", b"<html><p>Done.</p>"), "damaged"),
        (part(b"image/png", base64.b64encode(bytes(range(57))), b"Content-Transfer-Encoding: base64"), "damaged"),
    ],
)
def test_without_a_closing_line_a_mail_is_whole_only_if_its_last_part_is(files, last, state):
    assert body_of(files, multipart(b"mixed", part(b"text/plain", b"Hello"), last, closed=False))[0] == state


def test_thousands_of_encoded_names_take_memory_by_their_length(files):
    names = b",\n ".join(encoded_word(f"Jörg {n}".encode()) + b" <j%d@example.org>" % n for n in range(8000))
    tracemalloc.start()
    record = files.record(HEAD + b"To: " + names + b"\n\nHello", ".eml")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (texts(record)[1].count("Jörg"), peak < 60 * len(names)) == (8000, True)


def test_quotes_keep_their_depth(files):
    page = b"<blockquote><blockquote>Still 18?</blockquote>I hope so.</blockquote>It is 21."
    assert markdown(files, HEAD + part(b"text/html", page))[2:] == ["> > Still 18?", "> I hope so.", "It is 21."]


@pytest.mark.parametrize("around", ["{}", "<tr><td>{}</td></tr>"])
def test_rows_that_are_each_a_table_are_one_table(files, around):
    rows = [["Item", "Off", "Price"], ["Rope", "2", "14"], ["Tar", "", "6"]]
    page = "".join(around.format(f"<table><tr><td>{'<td>'.join(row)}</table>") for row in rows)
    page = page if around == "{}" else f"<table>{page}</table>"
    assert tables(files.record(HEAD + part(b"text/html", page.encode()))) == [rows]


@pytest.mark.parametrize(
    ("page", "header"), [(b"<a href=cid:s>scan</a>", b"Content-ID: <s>"), (b"See", b"Content-Location: s")]
)
def test_a_picture_that_the_body_does_not_show_is_a_member(files, page, header):
    data = multipart(b"related", part(b"text/html", page), part(b"image/png; name=scan.png", b"x", header))
    assert [*members(files, HEAD + data)] == ["scan.png"]


@pytest.mark.parametrize(
    "header", [b"Content-Disposition: inline; filename*", b"Content-Disposition: inline " + b"(" * 2000]
)
def test_a_header_that_the_library_cannot_parse_stops_nothing(files, header):
    assert body_of(files, part(b"text/plain", b"Hello", header)) == ("accepted", ["Hello"])


def test_a_stub_gives_way_to_the_alternative_that_says_it_all(files):
    data = multipart(
        b"alternative", part(b"text/plain", b"It ships on Friday. " * 9), part(b"text/html", b"<p>View online")
    )
    assert body_of(files, data)[1][0].startswith("It ships")


def test_apple_mails_file_is_its_message(files):
    data = mail().as_bytes()
    assert texts(files.record(b"%d  \n%s<plist/>" % (len(data), data), ".emlx")) == texts(files.record(data))
