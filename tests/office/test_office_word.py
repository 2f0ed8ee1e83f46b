import io
import struct

import docx
import pytest
from docx.oxml import parse_xml
from evidence_pages import encoded, scribbles
from office_files import edited, relating, saved, scan, tables, texts
from PIL import Image

from unabridged.contract.request.profile import Fallback

NAMESPACES = """xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
    xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
    xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" """
RELATIONS = "word/_rels/document.xml.rels"


def word(markup, changes=None):
    document = docx.Document()
    document.element.body[:0] = parse_xml(f"<w:body {NAMESPACES}>{markup}</w:body>")
    return edited(saved(document), changes or {})


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def test_headings_lists_styles_and_merged_cells_keep_their_structure(files):
    document = docx.Document()
    document.add_heading("Tides", 2)
    document.add_paragraph("High water ").add_run("twice").bold = True
    for step in ("Moor", "Wait"):
        document.add_paragraph(step, "List Number")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Port"
    table.cell(1, 0).text, table.cell(1, 1).text = "Hull", "7.5"
    record = files.record(saved(document))
    heading, prose, first, second, grid = record.blocks
    assert (record.state, record.notes) == ("accepted", ())
    assert (heading.kind, heading.level, heading.text) == ("heading", 2, "Tides")
    assert [(each.text, each.bold) for each in prose.runs] == [("High water ", False), ("twice", True)]
    assert (first.marker, second.marker) == ("1.", "2.")
    assert [(cell.text, cell.columns) for cell in grid.cells] == [("Port", 2), ("Hull", 1), ("7.5", 1)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (run("e") + "<w:r><w:noBreakHyphen/></w:r>" + run("mail"), "e-mail"),
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5 μg"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10⁶"),
        (f"<w:r><w:ruby><w:rt>{run('うみ')}</w:rt><w:rubyBase>{run('海')}</w:rubyBase></w:ruby></w:r>", "海(うみ)"),
        (f"<w:sdt><w:sdtContent>{run('Filled in')}</w:sdtContent></w:sdt>", "Filled in"),
        (
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>'
            f'</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>{run(" Agreed")}',
            "☒ Agreed",
        ),
    ],
)
def test_characters_stored_as_markup_are_spelled_out(files, markup, expected):
    record = files.record(word(f"<w:p>{markup}</w:p>"))
    assert (texts(record), record.notes) == ([expected], ())


def test_a_paragraph_in_an_unknown_element_is_read_in_its_place(files):
    lost = f"<w:unknown>{paragraph('Yes')}</w:unknown>"
    record = files.record(word(paragraph("Yes") + paragraph("Before") + lost + paragraph("After")))
    assert texts(record) == ["Yes", "Before", "Yes", "After"]
    assert (record.state, record.notes) == ("accepted", ())


def test_rows_inside_a_content_control_stay_in_their_table(files):
    def row(*cells):
        return f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"

    markup = f"<w:tbl>{row('a', 'b')}<w:sdt><w:sdtContent>{row('c', 'd')}</w:sdtContent></w:sdt></w:tbl>"
    assert tables(files.record(word(markup))) == [[["a", "b"], ["c", "d"]]]


def test_a_text_box_with_a_fallback_is_given_once(files):
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    branches = f'<mc:Choice Requires="w"><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict>'
    markup = f"<w:p><w:r><mc:AlternateContent>{branches}</mc:Fallback></mc:AlternateContent></w:r></w:p>"
    assert texts(files.record(word(markup))) == ["Boxed"]


def test_imported_html_stands_where_it_was_imported(files):
    changes = {RELATIONS: relating("aFChunk", "chunk.html"), "word/chunk.html": "<h1>Imported</h1><p>words"}
    record = files.record(word(f'{paragraph("Before")}<w:altChunk r:id="added"/>{paragraph("After")}', changes))
    assert texts(record) == ["Before", "Imported", "words", "After"]


def test_a_diagram_is_a_list_of_its_texts(files):
    points = "".join(f"<pt><t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></t></pt>" for text in ("Plan", "Build"))
    changes = {RELATIONS: relating("diagramData", "data.xml"), "word/data.xml": f"<model {NAMESPACES}>{points}</model>"}
    record = files.record(word('<w:p><w:r><w:drawing><a:relIds r:dm="added"/></w:drawing></w:r></w:p>', changes))
    assert texts(record, "list_item") == ["• Plan", "• Build"]


def test_an_exponent_does_not_cite_the_footnote_of_its_number(files):
    notes = f'<w:footnotes {NAMESPACES}><w:footnote w:id="7">{paragraph("Measured")}</w:footnote></w:footnotes>'
    changes = {RELATIONS: relating("footnotes", "footnotes.xml"), "word/footnotes.xml": notes}
    markup = run("x") + run("1", '<w:vertAlign w:val="superscript"/>') + '<w:r><w:footnoteReference w:id="7"/></w:r>'
    prose, note = files.record(word(f"<w:p>{markup}</w:p>", changes)).blocks
    assert [(each.text, each.raised) for each in prose.runs] == [("x¹", False), ("1", True)]
    assert (note.kind, note.marker, note.runs[0].text) == ("footnote", "1", "Measured")


def test_an_equation_is_latex(files):
    fraction = "<m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f>"
    (block,) = files.record(word(f"<w:p><m:oMathPara><m:oMath>{fraction}</m:oMath></m:oMathPara></w:p>")).blocks
    assert (block.kind, block.text) == ("formula", r"\frac{a}{b}")


def test_deleted_text_is_left_out_and_counted(files):
    deleted = "<w:del><w:r><w:delText>not </w:delText></w:r></w:del>"
    record = files.record(word(f"<w:p>{run('It is ')}{deleted}<w:ins>{run('due')}</w:ins></w:p>"))
    assert (texts(record), record.notes) == (["It is due"], ("tracked deletions left out: 1",))


def annotated():
    document = docx.Document()
    document.add_comment(document.add_paragraph("Body").runs, text="Check this", author="Audit")
    document.sections[0].header.paragraphs[0].text = "Page 1 of 3"
    return saved(document)


def test_comments_follow_the_text_and_page_numbers_are_margins(files):
    record = files.record(annotated())
    assert (texts(record), texts(record, "margin")) == (
        ["Body", 'Comment (Audit) on "Body": Check this'],
        ["Page 1 of 3"],
    )


@pytest.mark.parametrize("changes", [{"word/header1.xml": None}, {"word/comments.xml": "<cut"}, {RELATIONS: None}])
def test_a_lost_part_damages_the_document_and_the_rest_is_kept(files, changes):
    record = files.record(edited(annotated(), changes))
    assert (record.state, texts(record)[0]) == ("damaged", "Body")


def test_a_document_with_text_only_in_its_header_is_not_empty(files):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Closed on Monday"
    assert texts(files.record(saved(document))) == ["Closed on Monday"]


def pasted_scan():
    document = docx.Document()
    document.add_picture(io.BytesIO(scan("The invoice is overdue today")))
    return saved(document)


def test_a_pasted_scan_is_read(files):
    record = files.record(pasted_scan())
    assert (record.state, record.route, texts(record)) == ("accepted", "office+ocr", ["The invoice is overdue today"])


def test_a_picture_that_is_read_only_in_part_is_noted(files):
    flyer = Image.new("L", (1200, 700), 255)
    flyer.paste(Image.open(io.BytesIO(scan("The fair opens on Saturday at nine"))))
    flyer.paste(scribbles(rows=1), (0, 400))
    document = docx.Document()
    document.add_paragraph("Please pin this up.")
    document.add_picture(io.BytesIO(encoded(flyer)))
    record = files.record(saved(document))

    assert texts(record) == ["Please pin this up.", "The fair opens on Saturday at nine"]
    assert record.notes == ("pictures with some writing that was not read: 1",)


def test_a_small_picture_is_read_when_it_is_all_there_is(files):
    Image.open(io.BytesIO(scan("Payment is overdue"))).crop((20, 80, 480, 160)).save(small := io.BytesIO(), "PNG")
    document = docx.Document()
    document.add_picture(small)
    assert texts(files.record(saved(document))) == ["Payment is overdue"]
    document.add_paragraph("Signed")
    assert files.record(saved(document)).notes == ("pictures in which no text was read: 1",)


def metafile(*pieces, options=0):
    """Each piece is a position and a text, whose characters are ten units wide."""
    records = [struct.pack("<2I32x4s44x", 1, 88, b" EMF")]
    for x, y, text in pieces:
        count = len(text)
        body = struct.pack("<28x2i3I16xI", x, y, count, 76 + 4 * count, options, 76) + struct.pack("<i", 10) * count
        records.append(struct.pack("<2I", 84, 76 + 6 * count) + body + text.encode("utf-16-le"))
    changes = {RELATIONS: relating("image", "a.emf"), "word/a.emf": b"".join(records) + struct.pack("<2I", 14, 8)}
    return word('<w:p><w:r><w:drawing><a:blip r:embed="added"/></w:drawing></w:r></w:p>', changes)


def test_a_table_pasted_as_a_metafile_gives_its_words(files):
    pieces = [(0, 0, "It"), (20, 0, "em"), (90, 0, "Price"), (0, 20, "Rye"), (90, 20, "12")]
    assert texts(files.record(metafile(*pieces))) == ["Item Price\nRye 12"]


def test_a_metafile_that_numbers_its_glyphs_is_not_taken_for_text(files):
    record = files.record(metafile((0, 0, "Lwhp"), options=0x10))
    assert (record.state, texts(record)) == ("doubtful", ["[drawing not read]"])


def test_a_quick_read_that_skips_a_picture_says_so(files):
    document = files.open(pasted_scan())
    record = document.read(1, quick=True)
    document.close()
    assert (record.state, record.fallback) == ("fallback", Fallback.QUICK_TEXT)


def test_only_a_document_that_holds_nothing_is_blank(files):
    changes = {RELATIONS: relating("oleObject", "object.bin"), "word/object.bin": b"?"}
    record = files.record(word('<w:p><w:r><w:object><w:ole r:id="added"/></w:object></w:r></w:p>', changes))
    assert (record.state, texts(record)) == ("doubtful", ["[object not read]"])
    assert files.record(word("<w:p/>")).state == "blank"


@pytest.mark.parametrize("shown", [True, False])
def test_a_header_and_footer_of_the_first_page_alone_are_content(files, shown):
    document = docx.Document()
    document.add_paragraph("Body")
    section = document.sections[0]
    section.different_first_page_header_footer = shown
    section.first_page_header.paragraphs[0].text = "Letterhead"
    section.first_page_footer.paragraphs[0].text = "Bank details"
    section.header.paragraphs[0].text = "Running"
    assert texts(files.record(saved(document))) == (
        ["Letterhead", "Body", "Bank details"] if shown else ["Running", "Body"]
    )


@pytest.mark.parametrize("shown", [True, False])
def test_the_pictures_of_headers_and_footers_are_read_if_a_page_shows_them(files, shown):
    document = docx.Document()
    document.add_paragraph("Body")
    section = document.sections[0]
    section.different_first_page_header_footer = shown
    for edge, words in ((section.header, "Harbour office of the north"), (section.first_page_footer, "Pay by Monday")):
        edge.paragraphs[0].add_run().add_picture(io.BytesIO(scan(words)))
    assert texts(files.record(saved(document))) == ["Harbour office of the north", "Body", *["Pay by Monday"] * shown]
