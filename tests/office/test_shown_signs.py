"""Signs, fields, formulas and objects that a file shows without holding them as plain text."""

import io
import struct

import pytest
import xlsxwriter
import xlwt
from legacy_files import atom, container, doc, ppt, rtf
from office_files import compound, edited, members, relating, tables, texts, zipped
from open_files import book, content, package, repeated, sheet
from shown import markdown
from test_office_word import RELATIONS, paragraph, run, word
from test_unknown_parts import a_deck

MESH = "≤ 5 μm"


def workbook(fill):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as own:
        fill(own, own.add_worksheet())
    return buffer.getvalue()


def old_workbook():
    own = xlwt.Workbook()
    symbol = xlwt.easyfont("name Symbol")
    own.add_sheet("a").write_rich_text(0, 0, [("£", symbol), " 5 ", ("m", symbol), "m"])
    own.save(buffer := io.BytesIO())
    return buffer.getvalue()


def in_symbol(text):
    return run(text, '<w:rFonts w:ascii="Symbol"/>')


def rich_cell(own, sheet):
    symbol = own.add_format({"font_name": "Symbol"})
    sheet.write_rich_string(0, 0, symbol, "£", " 5 ", symbol, "m", "m")


ON_A_SLIDE = '<a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>\uf0a3 5 \uf06dm'.encode()
IN_SYMBOL = {
    "html": lambda: (
        '<html><body><font face="Symbol">£</font> 5 <span style="font-family:\'symbol\',serif">m</span>m'.encode()
    ),
    "docx": lambda: word(
        f'<w:p><w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>{run(" 5 ")}{in_symbol("m")}{run("m")}</w:p>'
    ),
    "rtf": lambda: rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}}{\f1\'a3} 5 {\f1 m}m\par}",
    "pptx": lambda: edited(a_deck(), {"ppt/slides/slide1.xml": lambda old: old.replace(b"<a:t>Tides", ON_A_SLIDE)}),
    "xlsx": lambda: workbook(rich_cell),
    "xls": old_workbook,
}


@pytest.mark.parametrize("kind", IN_SYMBOL)
def test_letters_in_a_font_of_symbols_are_those_symbols(files, kind):
    record = files.record(IN_SYMBOL[kind]())
    assert (record.state, texts(record)[0]) == ("accepted", MESH)


def test_a_symbol_in_a_word_97_document_is_not_its_placeholder(files):
    data = doc("Over 90(\r", marked=("(", struct.pack("<3H", 0x6A09, 0, 0xB0)))
    assert texts(files.record(data)) == ["Over 90°"]


@pytest.mark.parametrize(
    ("font", "state", "sign"), [("Wingdings 2", "accepted", "☑"), ("Harbour Signs", "doubtful", "[unreadable]")]
)
def test_a_symbol_is_known_or_in_doubt(files, font, state, sign):
    data = word(f'<w:p><w:r><w:sym w:font="{font}" w:char="F052"/></w:r>{run(" Paid")}</w:p>')
    assert (files.record(data).state, markdown(files, data)) == (state, [f"{sign} Paid"])


def with_field(kind, instruction):
    if kind == "doc":
        return doc(f"a \x13{instruction}\x15 z\r")
    if kind == "rtf":
        return rtf(rb"a {\field{\*\fldinst %s}} z\par" % instruction.replace("\\", "\\\\").encode())
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    field = f"{mark('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{mark('end')}"
    return word(f"<w:p>{run('a ')}{field}{run(' z')}</w:p>")


@pytest.mark.parametrize("kind", ["docx", "doc", "rtf"])
@pytest.mark.parametrize(
    ("instruction", "shown"),
    [
        (r"EQ \f(x+1,4)", "(x+1)/4"),
        (r'SYMBOL 177 \f "Symbol" \s 12', "±"),
        (r"EQ \f(1,2)3", "1/2 3"),
        (r'QUOTE "x" \* MERGEFORMAT', "x"),
        (r"SEQ Table \c", "[field not read]"),
        ("AUTONUM", "1."),
        (r"SEQ Table \* ROMAN", "I"),
        ('XE "tides"', ""),
        (r"EQ \i(0,1,x)", "[field not read]"),
        ("DOCPROPERTY Client", "[field not read]"),
    ],
)
def test_a_field_with_no_saved_result_is_worked_out_or_marked(files, kind, instruction, shown):
    record = files.record(with_field(kind, instruction))
    assert texts(record)[0].split() == f"a {shown} z".split()
    assert record.state == ("doubtful" if "not read" in shown else "accepted")


def test_what_is_typed_into_an_equation_with_changes_tracked_stands(files):
    changed = "<m:r><w:del><m:t>3</m:t></w:del></m:r><m:r><w:ins><m:t>5</m:t></w:ins></m:r>"
    data = word(f"<w:p>{run('So ')}<m:oMath><m:r><m:t>y=</m:t></m:r>{changed}</m:oMath></w:p>")
    assert markdown(files, data) == ["So $y=5$"]


def old_metafile(text):
    drawn = struct.pack("<H", len(text)) + text + bytes(len(text) % 2) + struct.pack("<2h", 5, 5)
    return (
        b"\x01\0\x09\0" + bytes(14) + struct.pack("<IH", 3 + len(drawn) // 2, 0x0521) + drawn + struct.pack("<IH", 3, 0)
    )


def with_object(data):
    def related(old):
        return relating("image", "face.wmf", "face")(relating("oleObject", "embeddings/one.bin")(old))

    markup = (
        f'{paragraph("Fees")}<w:p><w:r><w:object><a:blip r:embed="face"/><w:ole r:id="added"/></w:object></w:r></w:p>'
    )
    return word(
        markup, {RELATIONS: related, "word/embeddings/one.bin": data, "word/face.wmf": old_metafile(b"North 4100")}
    )


DROPPED = b"\0\0\0\0\x02\0dues.txt\0C:\\dues.txt\0\0\0\x03\0" + struct.pack("<I2sI", 2, b"t", 4) + b"Dues"


@pytest.mark.parametrize(
    ("streams", "held"),
    [
        ({"CONTENTS": b"%PDF-1".ljust(5000)}, {"one.pdf": b"%PDF-1".ljust(5000)}),
        ({"Package": zipped({"xl/workbook.xml": ""}).ljust(5000)}, None),
        ({"\x01Ole10Native": DROPPED}, {"dues.txt": b"Dues"}),
        ({"Drawing": b"lines"}, {}),
    ],
)
def test_an_objects_face_is_read_in_its_place_and_its_document_is_a_member(files, streams, held):
    record = files.record(data := with_object(compound(streams)))
    assert (record.state, texts(record)) == ("accepted", ["Fees", "North 4100"])
    assert members(files, data) == ({"one.xlsx": streams["Package"]} if held is None else held)
    assert any(finding.kind == "attached" for finding in record.findings) == (held != {})


def test_an_old_equation_is_marked(files):
    record = files.record(with_object(compound({"Equation Native": b"\x1c\0"})))
    assert (record.state, "[object not read]" in texts(record)) == ("doubtful", True)


def test_a_sheet_in_an_opendocument_text_is_a_member(files):
    inner = content(
        "spreadsheet",
        sheet("a", repeated("4100", 1, 1)),
    )
    data = package(
        "text",
        '<text:p>Fees<draw:frame><draw:object href="./Object 1"/></draw:frame></text:p>',
        **{"Object 1/content.xml": inner},
    )
    assert texts(files.record(members(files, data)["Object 1.ods"])) == ["4100"]


FORMULA = "<math><msup><mn>10</mn><mn>4</mn></msup></math>"
COUNTED = "body{counter-reset:n}h2{counter-increment:n}h2::before{content:'Art. ' counter(n,upper-roman) ' '}"


@pytest.mark.parametrize(
    ("sheet", "body", "expected"),
    [
        ("", "<ol reversed><li>c<li>b<li>a</ol>", ["3. c", "2. b", "1. a"]),
        ("", "<ol reversed start=9><li>c<li>b</ol>", ["9. c", "8. b"]),
        ("ol{list-style:upper-roman inside}", "<ol><li>a<li>b</ol>", ["I. a", "II. b"]),
        (r'.neg:before{content:"\2212"}', "<p>By <span class=neg>4</span>", ["By −4"]),
        ("[data-unit]::after{content:' ' attr(data-unit)}", "<p data-unit=kg>4", ["4 kg"]),
        ("p::after{content:'.';visibility:hidden}a::after{content:' › '}", "<p><a>4</a>", ["4"]),
        ("ol{list-style:none}li::before{content:counter(list-item) ')'}", "<ol><li>a<li>b</ol>", ["1) a", "2) b"]),
        ("p::after{content:'{'}i{display:none}", "<p>4<i>7</i>", ["4{"]),
        ("", "<p><img alt=yes src=i/yes.png> <img alt=a.png src=a.png>", ["yes"]),
        (
            "",
            "<svg><text><tspan y=1>12</tspan><tspan y=9>34</tspan></text><text display=none>5</text></svg>",
            ["12 34"],
        ),
        (COUNTED, "<h2>Dues</h2><h2>Berths</h2>", ["## Art. I Dues", "## Art. II Berths"]),
        ("", f"<p>Of <span>{FORMULA}</span><span class=katex-html aria-hidden=true>104</span> l", ["Of ${10}^{4}$ l"]),
        (
            "",
            f"<p>Of <mjx-math aria-hidden=true>104</mjx-math>{FORMULA}<script type=math/tex>10^4</script> l",
            ["Of ${10}^{4}$ l"],
        ),
        ("", r"<p>At a rate of <script type='math/tex'>\frac{3}{7}</script> l", [r"At a rate of $\frac{3}{7}$ l"]),
        ("", "<p><ruby>東京<rp>[</rp><rt>とうきょう</rt><rp>]</rp></ruby>へ", ["東京(とうきょう)へ"]),
    ],
)
def test_a_page(files, sheet, body, expected):
    shown = markdown(files, f"<style>{sheet}</style>{body}", ".html")
    assert [line.removeprefix("- ").replace("\\.", ".") for line in shown] == expected


@pytest.mark.parametrize(
    ("icon", "said"),
    [
        ("<svg><title>No</title></svg>", "No"),
        ("<i class='fa fa-x' aria-label=No></i>", "No"),
        ("<i class='fa fa-x'></i>", "[drawing not read]"),
    ],
)
def test_an_icon_in_a_cell_gives_its_label_or_a_mark(files, icon, said):
    record = files.record(f"<table><tr><th>Plan<th>Basic<tr><td>Backups<td>{icon}</table>", ".html")
    assert (tables(record)[0][1][1], record.state) == (said, "accepted" if said == "No" else "doubtful")


@pytest.mark.parametrize(("style", "state"), [("font-size:0", "accepted"), ("color:white", "doubtful")])
def test_a_linked_sheet_does_not_show_what_the_page_itself_hides(files, style, state):
    record = files.record(f"<link rel=stylesheet href=site.css><p>Shown <span style={style}>secret</span>", ".html")
    assert (record.state, texts(record)) == (state, ["Shown"])


def test_a_books_own_sheets_are_applied(files):
    page = "<link rel='stylesheet' href='css/a.css'/><p>12<i epub:type='pagebreak'>47</i> of 10<u class='up'>4</u>"
    sheets = {"book/css/a.css": ".up{vertical-align:super}[epub|type~=pagebreak]{display:none}"}
    assert markdown(files, book(**sheets, **{"book/b.xhtml": page}))[0] == "12 of 10<sup>4</sup>"


@pytest.mark.parametrize("rule", ["b:last-child::before{content:'not '}", "b::after{content:var(--unit)}"])
def test_text_that_a_rule_may_set_which_is_not_understood_is_in_doubt(files, rule):
    states = [files.record(f"<style>{rule}</style><p>It is <{tag}>7", ".html").state for tag in "bi"]
    assert states == ["doubtful", "accepted"]


def test_the_boxes_and_menus_of_a_form_in_rich_text_and_opendocument(files):
    field = rb"{\field{\*\fldinst FORM%s {\*\formfield{%s}}}{\fldrslt }}"
    menu = field % (b"DROPDOWN", rb"\ffres1{\*\ffl Basic}{\*\ffl Gold}")
    box = '<text:fieldmark text:type="x.FORMCHECKBOX"><text:param text:name="Checkbox_Checked" text:value="true"/>'
    assert texts(files.record(rtf(b"Paid " + field % (b"CHECKBOX", rb"\ffres25\ffdefres1") + b" " + menu))) == [
        "Paid ☒ Gold"
    ]
    assert texts(files.record(package("text", f"<text:p>Paid {box}</text:fieldmark></text:p>"))) == ["Paid ☒"]


def test_a_power_on_an_old_slide_is_in_doubt(files):
    styles = struct.pack("<IHI", 4, 0, 0) + struct.pack("<2I", 2, 0) + struct.pack("<2Ih", 2, 0x80000, 30)
    box = container(0xF004, container(0xF00D, atom(0x0F9F, bytes(4)), atom(0x0FA8, b"106"), atom(0x0FA1, styles)))
    assert files.record(ppt([box])).state == "doubtful"


def test_word_shows_only_the_top_of_merged_cells_and_a_drop_capital_with_its_word(files):
    def row(merge, *cells):
        own = "".join(
            f"<w:tc><w:tcPr>{merge * (not at)}</w:tcPr>{paragraph(text)}</w:tc>" for at, text in enumerate(cells)
        )
        return f"<w:tr>{own}</w:tr>"

    merged = row('<w:vMerge w:val="restart"/>', "Top", "a") + row("<w:vMerge/>", "Stale", "b")
    initial = f'<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{run("D")}</w:p>{paragraph("ues")}'
    assert texts(files.record(word(f"<w:tbl>{merged}</w:tbl>{initial}"))) == ["Top a b", "Dues"]
