"""Word documents and their OpenDocument, RTF and Word 97 twins read as their programs show them."""

import docx
import pytest
from legacy_files import doc, rtf
from office_files import saved, texts
from open_files import NAMESPACES as OPEN_NAMESPACES
from open_files import package
from shown import markdown
from test_office_word import NAMESPACES, paragraph, run, word

from unabridged.convert.formats.office.numbering import written

DELETED_END = "<w:rPr><w:del/></w:rPr>"
WHITE = '<w:color w:val="FFFFFF"/>'


def level(depth, pattern, kind="decimal", more=""):
    inner = f'<w:start w:val="1"/><w:numFmt w:val="{kind}"/>{more}<w:lvlText w:val="{pattern}"/>'
    return f'<w:lvl w:ilvl="{depth}">{inner}</w:lvl>'


def numbered(body, *levels, second="", styles=""):
    """Lists 1 and 2 share these levels. `second` holds the overrides of list 2."""
    lists = "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{own}</w:num>' for key, own in ((1, ""), (2, second))
    )
    definition = f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
    parts = {
        "word/numbering.xml": f"<w:numbering {NAMESPACES}>{definition}{lists}</w:numbering>",
        "word/styles.xml": f"<w:styles {NAMESPACES}>{styles}</w:styles>",
    }
    return word(body, parts)


def member(depth=0, key=1):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>'


def clause(depth=0, key=1, more="", inside=None):
    return f"<w:p><w:pPr>{member(depth, key)}{more}</w:pPr>{run('x') if inside is None else inside}</w:p>"


def markers(files, data):
    return [block.marker for block in files.record(data).blocks]


def table(*rows):
    cells = ("".join(f"<w:tc>{cell or '<w:p/>'}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


@pytest.mark.parametrize(
    ("kind", "number", "expected"),
    [
        ("ordinal", 12, "12th"),
        ("ordinal", 23, "23rd"),
        ("cardinalText", 142, "One hundred forty-two"),
        ("ordinalText", 12, "Twelfth"),
        ("ordinalText", 20, "Twentieth"),
        ("chineseCounting", 12, "十二"),
        ("chineseCountingThousand", 105, "一百零五"),
        ("japaneseCounting", 110, "百十"),
        ("upperLetter", 28, "BB"),
        ("lowerAlpha", 28, "ab"),
        ("hebrew1", 15, "טו"),
        ("decimalZero", 7, "07"),
        ("decimalEnclosedCircle", 21, "21"),
        ("unheardOf", 4, "4"),
    ],
)
def test_numbers_are_written_in_their_format(kind, number, expected):
    assert written(number, kind) == expected


def test_levels_count_on_and_start_anew(files):
    levels = level(0, "Part %1", "upperRoman"), level(1, "%1.%2", more="<w:isLgl/>")
    endless = level(2, "(%3)", "lowerLetter", '<w:lvlRestart w:val="0"/>')
    data = numbered("".join(map(clause, (0, 1, 2, 1, 2, 0, 1))), *levels, endless)
    assert markers(files, data) == ["Part I", "1.1", "(a)", "1.2", "(b)", "Part II", "2.1"]


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("", ["1.", "2.", "3."]),
        ('<w:startOverride w:val="7"/>', ["1.", "7.", "8."]),
        (level(0, "第%1条", "chineseCounting"), ["1.", "第二条", "第三条"]),
    ],
)
def test_a_second_list_of_one_definition_goes_on_unless_it_overrides(files, override, expected):
    second = f'<w:lvlOverride w:ilvl="0">{override}</w:lvlOverride>'
    assert markers(files, numbered(clause() + clause(key=2) * 2, level(0, "%1."), second=second)) == expected


def test_a_style_gives_its_list_and_level_to_those_based_on_it(files):
    styles = f"""<w:style w:type="paragraph" w:styleId="A"><w:pPr>{member()}</w:pPr></w:style>
        <w:style w:type="paragraph" w:styleId="B"><w:basedOn w:val="A"/>
        <w:pPr><w:numPr><w:ilvl w:val="1"/></w:numPr></w:pPr></w:style>"""
    uses = [("A", ""), ("B", ""), ("B", member(key=0)), ("B", ""), ("A", "")]
    body = "".join(f'<w:p><w:pPr><w:pStyle w:val="{name}"/>{own}</w:pPr>{run("x")}</w:p>' for name, own in uses)
    data = numbered(body, level(0, "%1"), level(1, "%1.%2"), styles=styles)
    assert markers(files, data) == ["1", "1.1", None, "1.2", "2"]


def test_a_deleted_or_hidden_clause_takes_no_number(files):
    deleted = clause(more=DELETED_END, inside="<w:del><w:r><w:delText>old</w:delText></w:r></w:del>")
    hidden = clause(more="<w:rPr><w:vanish/></w:rPr>", inside=run("unseen", "<w:vanish/>"))
    assert markers(files, numbered(clause() + deleted + hidden + clause(), level(0, "%1."))) == ["1.", "2."]


def test_a_number_alone_in_its_cell_is_kept(files):
    body = table(*([clause(inside=""), paragraph(name)] for name in ("Oak", "Ash")))
    assert markdown(files, numbered(body, level(0, "%1")))[::2] == ["| 1 | Oak |", "| 2 | Ash |"]


def test_a_deleted_paragraph_mark_joins_two_paragraphs(files):
    body = f"<w:p><w:pPr>{DELETED_END}</w:pPr>{run('Pay within ')}</w:p>{paragraph('ten days')}"
    assert texts(files.record(word(body))) == ["Pay within ten days"]
    assert texts(files.record(doc("Pay within \rten days\r", marked=("\r", b"\x00\x08\x01")))) == [
        "Pay within ten days"
    ]


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ('<w:position w:val="6"/>', "10³ m"),
        ('<w:position w:val="-3pt"/>', "10<sub>3</sub> m"),
        ('<w:position w:val="1"/>', "103 m"),
        ('<w:vertAlign w:val="subscript"/>', "10<sub>3</sub> m"),
        ('<w:rStyle w:val="Up"/>', "10³ m"),
        ('<w:rStyle w:val="Up"/><w:vertAlign w:val="baseline"/>', "103 m"),
        ("<w:dstrike/>", "10~~3~~ m"),
        ("<w:vanish/>", "10 m"),
        ('<w:vanish w:val="0"/>', "103 m"),
        (WHITE, "10 m"),
        (WHITE + '<w:shd w:val="clear" w:fill="003366"/>', "103 m"),
    ],
)
def test_a_run_looks_as_its_properties_and_style_say(files, style, expected):
    up = '<w:style w:type="character" w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    assert markdown(files, numbered(f"<w:p>{run('10')}{run('3', style)}{run(' m')}</w:p>", styles=up)) == [expected]


def test_a_line_that_is_moved_as_a_whole_is_no_exponent(files):
    assert markdown(files, word(f"""<w:p>{run("2031", '<w:position w:val="8"/>')}</w:p>""")) == ["2031"]


def test_white_text_in_a_shaded_cell_is_shown(files):
    head = f'<w:tcPr><w:shd w:val="clear" w:fill="000000"/></w:tcPr><w:p>{run("Head", WHITE)}</w:p>'
    assert markdown(files, word(table([head, paragraph("b")])))[0] == "| Head | b |"


HIDDEN_STYLE = (
    '<style:style style:name="h" style:family="text"><style:text-properties text:display="none"/></style:style>'
)


@pytest.mark.parametrize(
    "data",
    [
        word(f"<w:p>{run('It is ')}{run('not ', '<w:vanish/>')}{run('due')}</w:p>"),
        package("text", '<text:p>It is <text:span text:style-name="h">not </text:span>due</text:p>', HIDDEN_STYLE),
        rtf(rb"It is \v not \v0 due\par"),
    ],
    ids=["docx", "odt", "rtf"],
)
def test_hidden_text_leaves_with_a_note_or_stays_marked(files, data):
    assert (markdown(files, data), files.record(data).notes) == (["It is due"], ("hidden text passages left out: 1",))
    assert markdown(files, data, keep_hidden=True) == ["It is [hidden: not] due"]


def test_hidden_text_of_a_word_97_document_is_kept_after_the_rest(files):
    data = doc("It is not due\r", marked=("not ", b"\x3c\x08\x01"))
    assert markdown(files, data) == ["It is due"]
    assert markdown(files, data, keep_hidden=True) == ["It is due", "[hidden: not]"]


def test_a_nested_table_keeps_its_empty_cells(files):
    inner = table(map(paragraph, ("Kind", "In", "Out")), [paragraph("Fee"), "", paragraph("9")])
    record = files.record(word(table([paragraph("May"), inner + "<w:p/>"])))
    assert record.blocks[0].cells[1].text == "Kind | In | Out\nFee | | 9"


@pytest.mark.parametrize(
    ("paragraphs", "footer", "kept"), [(1, "Mill Lane", True), (400, "Mill Lane", False), (400, "IBAN 1234 5678", True)]
)
def test_a_footer_is_content_in_a_letter_or_if_it_holds_particulars(files, paragraphs, footer, kept):
    document = docx.Document()
    document.add_paragraph("Words of a long report. " * paragraphs)
    document.sections[0].footer.paragraphs[0].text = footer
    record = files.record(saved(document))
    assert (texts(record)[1:], texts(record, "margin")) == (([footer], []) if kept else ([], [footer]))


def test_open_document_lists_and_headings_are_numbered(files):
    scheme = """<text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="一, 二, 三, ..." style:num-suffix="、"/>
        </text:list-style>"""
    outline = "".join(
        f'<text:outline-level-style text:level="{n}" style:num-format="1" text:display-levels="{n}"/>' for n in (1, 2)
    )
    sheet = f"<office:document-styles {OPEN_NAMESPACES}><text:outline-style>{outline}</text:outline-style>"
    item = "<text:list-item><text:p>x</text:p></text:list-item></text:list>"
    body = f"""<text:h text:outline-level="1">A</text:h><text:list text:style-name="L">{item}
        <text:h text:outline-level="2">B</text:h><text:list text:style-name="L" text:continue-numbering="true">{item}"""
    data = package("text", body, scheme, **{"styles.xml": f"{sheet}</office:document-styles>"})
    assert texts(files.record(data)) == ["1 A", "一、 x", "1.1 B", "二、 x"]


def test_rtf_markers_are_those_that_the_program_wrote_out(files):
    items = rb"{\listtext\pard\plain Third:\tab}\pard\ls1 a\par{\listtext\f1 \'b7\tab}\pard\ls2\ilvl1 b\par\pard c\par"
    blocks = files.record(rtf(items)).blocks
    assert [(each.marker, each.level) for each in blocks] == [("Third:", 0), ("•", 1), (None, None)]


def test_rtf_text_is_raised_and_lowered_by_word_or_position(files):
    data = rtf(rb"10{\up6 4} of H\sub 2\nosupersub O on the 1{\super st}\par")
    assert markdown(files, data) == ["10⁴ of H<sub>2</sub>O on the 1<sup>st</sup>"]


def test_white_text_with_a_shadow_is_shown(files):
    assert markdown(files, word(f"<w:p>{run('Sale', WHITE + '<w:shadow/>')}</w:p>")) == ["Sale"]
