import base64

import pytest
from office_files import scan, tables, texts
from open_files import book


def test_structure_is_kept_and_scripts_are_not_text(files):
    page = """<title>Tab</title><style>p{}</style><nav><a href=/>Home</a></nav><h2>Tides</h2>
        <p>Read <a href="https://example.org/t">the   <b>table</b></a><script>run()</script> before you sail out.
        <ol start=3 type=a><li>Moor<p>gently</p><ul><li>bow</ul><li>Wait</ol><pre>if x:\n  go()</pre><blockquote>Ebb"""
    record = files.record(page, ".html")
    assert [(block.kind, block.level, block.text) for block in record.blocks] == [
        ("margin", None, "Tab"),
        ("margin", None, "Home"),
        ("heading", 2, "Tides"),
        ("paragraph", None, "Read the table before you sail out."),
        ("list_item", 0, "c. Moor"),
        ("list_item", 0, "gently"),
        ("list_item", 1, "• bow"),
        ("list_item", 0, "d. Wait"),
        ("code", None, "if x:\n  go()"),
        ("quote", None, "Ebb"),
    ]
    assert [each.link for each in record.blocks[3].runs] == [None, *["https://example.org/t"] * 2, None]


def test_spanning_cells_push_the_others_aside(files):
    record = files.record("<table><tr><th rowspan=2>a<th colspan=2>b<tr><td>c<td>d</table>", ".html")
    assert tables(record) == [[["a", "b", ""], ["", "c", "d"]]]


def test_a_table_that_lays_out_the_page_gives_way_to_its_content(files):
    inner = "<table><tr><td>a<td>b</table>"
    record = files.record(f"<table><tr><td>Menu<td><h1>News</h1>{inner}</table>", ".html")
    assert [block.kind for block in record.blocks] == ["paragraph", "heading", "table"]


def test_text_in_sloppy_markup_is_kept(files):
    page = "<html><body><table>stray<tr><td>cell</table>" + "<font>a " * 400 + "</body></html><p>late"
    assert " ".join(texts(files.record(page, ".html"))).split() == ["stray", "cell", *["a"] * 400, "late"]


def test_mathml_is_latex(files):
    (block,) = files.record("<p>So <math><mfrac><mi>a</mi><mi>b</mi></mfrac></math>", ".html").blocks
    assert [(each.text, each.math) for each in block.runs] == [("So ", False), (r"\frac{a}{b}", True)]


@pytest.mark.parametrize(
    "data",
    [
        "<p>Café “au lait”".encode(),
        "<p>Café “au lait”".encode("utf-16"),
        "<meta charset=iso-8859-1><p>Café “au lait”".encode("cp1252"),
        "<meta charset=iso-8859-1><p>Café “au lait”".encode(),
        "<meta charset=iso-8859-1><p>Café “au lait”".encode("utf-8-sig"),
    ],
)
def test_a_marked_declared_or_utf8_page_is_read(files, data):
    assert texts(files.record(data, ".html")) == ["Café “au lait”"]


@pytest.mark.parametrize("head", ["", "<meta charset=utf-8>"])
def test_a_page_in_another_encoding_stops_until_it_is_named(files, head):
    data = f"{head}<p>Привет".encode("cp1251")
    assert files.stop(data, ".html").reason == "unknown_encoding"
    assert texts(files.record(data, ".html", encoding="cp1251")) == ["Привет"]


def test_a_page_that_scripts_would_fill_is_doubtful(files):
    page = (
        "<title>App</title><noscript>You need to turn on JavaScript to run this fine app.</noscript><script></script>"
    )
    assert files.record(page, ".html").state == "doubtful"
    assert files.record("<html><body></body></html>", ".html").state == "blank"


def test_a_picture_in_the_page_is_read_and_a_linked_one_is_noted(files):
    inline = base64.b64encode(scan("The ferry leaves at noon")).decode()
    record = files.record(f'<img src="data:image/png;base64,{inline}"><img src="other.png">', ".html")
    assert (texts(record), record.notes) == (
        ["The ferry leaves at noon"],
        ("linked pictures or frames not fetched: 1",),
    )


def test_a_book_is_read_in_the_order_of_its_spine(files):
    assert texts(files.record(book())) == ["First", "Last words"]


def test_a_book_that_lacks_a_chapter_is_damaged(files):
    assert files.record(book(**{"book/b.xhtml": None})).state == "damaged"


def test_encrypted_chapters_stop_a_book_and_encrypted_fonts_do_not(files):
    def encrypting(name):
        return book(**{"META-INF/encryption.xml": f'<encryption><CipherReference URI="{name}"/></encryption>'})

    assert files.stop(encrypting("book/b.xhtml")).reason == "encrypted"
    assert files.record(encrypting("book/font.otf")).state == "accepted"


@pytest.mark.parametrize(
    ("menu", "shown"),
    [
        ("<select><option>No<option selected>Yes</select>", "Yes"),
        ("<select><optgroup><option>No<option>Yes</optgroup></select>", "No"),
        ("<select multiple><option selected>A<option>B<option selected>C</select>", "A, C"),
    ],
)
def test_a_menu_gives_only_what_is_chosen(files, menu, shown):
    assert texts(files.record(f"<html><p>Insured: {menu} today</p>", ".html")) == [f"Insured: {shown} today"]
