"""Sheets and delimited text read as a spreadsheet shows them."""

import openpyxl
import pytest
import xlwt
from office_files import compound, edited, saved, tables
from open_files import cell, package, sheet
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from shown import markdown

from unabridged.convert.formats.office.number_formats import shown
from unabridged.convert.formats.office.package import relationship

DAY_SECONDS = 86400


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("#,##0;[Red]#,##0", -1200, "-1,200"),
        ("$0.00;[Color 3]$0.00", -4, "-$4.00"),
        ("0;[Red](0)", -4, "(4)"),
        ("0;[Red]-0", -4, "-4"),
        ('0;[Red]0" loss"', -4, "4 loss"),
        ("0;[Red]0", 4, "4"),
        ("mm:ss.0", 90.72 / DAY_SECONDS, "01:30.7"),
        ("m:ss.00", 59.999 / DAY_SECONDS, "1:00.00"),
        ("[mm]:ss", 0.1, "144:00"),
        ("yyyy-mm-dd hh:mm:ss.000", 45000 + 0.75 / DAY_SECONDS + 0.5, "2023-03-15 12:00:00.750"),
    ],
)
def test_a_format_loses_no_sign_and_no_fraction(code, value, expected):
    assert shown([(164, repr(value))], {164: code}, from_1904=False) == [expected]


def test_built_in_asian_formats_are_dates_and_times():
    numbers = [(32, "0.5"), (33, "0.5"), (75, "0.5"), (71, "45000"), (72, "45000"), (81, "45000"), (47, "0.00105")]
    assert shown(numbers, {}, from_1904=False) == [*["12:00:00"] * 3, *["2023-03-15"] * 3, "01:30.7"]


def priced(font):
    book = openpyxl.Workbook()
    for row in (["Item", "Price"], ["Bolt", 7], ["Nut", 2]):
        book.active.append(row)
    book.active["A2"].font = book.active["B2"].font = font
    return book


def test_struck_cells_are_struck(files):
    assert markdown(files, saved(priced(Font(strike=True))))[2:] == ["| ~~Bolt~~ | ~~7~~ |", "| Nut | 2 |"]


def test_white_cells_leave_unless_something_may_colour_them(files):
    book = priced(Font(color="FFFFFF"))
    assert markdown(files, saved(book))[2:] == ["| Nut | 2 |"]
    assert markdown(files, saved(book), keep_hidden=True)[2] == "| [hidden: Bolt] | [hidden: 7] |"
    book.active["A2"].fill = PatternFill("solid", fgColor="203040")
    assert markdown(files, saved(book))[2] == "| Bolt |  |"
    book.active.conditional_formatting.add("B2", CellIsRule("greaterThan", ["0"], fill=PatternFill(bgColor="000000")))
    assert markdown(files, saved(book))[2] == "| Bolt | 7 |"


def test_an_open_document_sheet_keeps_its_red_signs_and_struck_cells(files):
    styles = """<n:number-style xmlns:n="n" style:name="N"><style:text-properties color="#ff0000"/></n:number-style>
        <style:style style:name="red" style:family="table-cell" style:data-style-name="N"/>
        <style:style style:name="old" style:family="table-cell">
        <style:text-properties style:text-line-through-style="solid"/></style:style>"""
    red = 'table:style-name="red" office:value="-4"'
    cells = cell("4.00", red) + cell("(4.00)", red) + cell("9", 'table:style-name="old"')
    data = package("spreadsheet", sheet("S", f"<table:table-row>{cells}</table:table-row>"), styles)
    assert markdown(files, data)[0] == "| -4.00 | (4.00) | ~~9~~ |"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('a\t"b\t1\nc\td\t2\ne\tf"\t3\n', [["a", '"b', "1"], ["c", "d", "2"], ["e", 'f"', "3"]]),
        ('a\t"2" thin\nb\t"c"\n', [["a", '"2" thin'], ["b", "c"]]),
        ('a\t"two\nlines"\nb\tc\n', [["a", "two\nlines"], ["b", "c"]]),
        ("who\nLee, Ann\nRay, Tom\n", [["who"], ["Lee, Ann"], ["Ray, Tom"]]),
        ("sum\n1,200\n13,450\n", [["sum"], ["1,200"], ["13,450"]]),
        ("Stock\nkind,count\nnail,4\n", [["kind", "count"], ["nail", "4"]]),
        ("7,Ann,x;y\n8,Tom,y;z\n", [["7", "Ann", "x;y"], ["8", "Tom", "y;z"]]),
        ("1,5;2,5\n3,5;4,5\n", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("Lee, Ann;2,5\nRay, Tom;4,5\n", [["Lee, Ann", "2,5"], ["Ray, Tom", "4,5"]]),
    ],
)
def test_delimiters_and_quotes_are_told_from_text(files, text, rows):
    record = files.record(text, ".tsv")
    assert (tables(record), record.state) == ([rows], "accepted")


@pytest.mark.parametrize(("font", "expected"), [(Font(strike=True), "~~12~~ 9"), (Font(color="FFFFFF"), "9")])
def test_a_part_in_a_font_of_its_own_does_not_look_as_its_cell_does(files, font, expected):
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("12", TextBlock(InlineFont(color="000000"), " 9"))
    book.active["A1"].font = font
    assert markdown(files, saved(book)) == [expected]


def test_the_parts_of_a_legacy_cell_keep_their_own_looks(files):
    book, raised = xlwt.Workbook(), xlwt.easyfont("escapement superscript")
    parts = ["12", (" 10", xlwt.Font()), ("6", raised)]
    book.add_sheet("Dues").write_rich_text(0, 0, parts, xlwt.easyxf("font: struck_out on"))
    assert markdown(files, saved(book)) == ["~~12~~ 10⁶"]


@pytest.mark.parametrize(("code", "expected"), [("0;0", "-7"), ("0;(0)", "(7)"), ('0";";0";"', "-7;"), ("0.0", "-7.0")])
def test_a_negative_that_only_a_rule_colours_gets_its_sign(files, code, expected):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1"].number_format = -7, code
    book.active.conditional_formatting.add("A1", CellIsRule("lessThan", ["0"], font=Font(color="FF0000")))
    assert files.record(saved(book)).blocks[0].text == expected


def test_a_drawing_that_is_listed_but_never_used_is_not_missed(files):
    listed = relationship("drawing", "xl/drawings/drawing1.xml")
    data = edited(saved(priced(Font())), {"xl/worksheets/_rels/sheet1.xml.rels": listed})
    assert files.record(data).state == "accepted"


@pytest.mark.parametrize(
    ("fill", "code", "expected"),
    [
        ("", "0", ["Dues"]),
        ("pattern: pattern solid, fore_colour white", "0", ["Dues"]),
        ("pattern: pattern solid, fore_colour dark_blue", "0", ["Dues", "Code", "7"]),
        ("", "[Blue]0;[Blue]@", ["Dues", "Code", "7"]),
    ],
)
def test_white_on_white_is_hidden_in_an_old_workbook_too(files, fill, code, expected):
    book, white = xlwt.Workbook(), xlwt.easyxf(f"font: colour white; {fill}", code)
    (own := book.add_sheet("Dues")).write(0, 0, "Dues")
    own.write(1, 0, "Code", white)
    own.write(2, 0, 7, white)
    record = files.record(saved(book))
    assert " ".join(block.text for block in record.blocks).split() == expected
    assert bool(record.notes) == (len(expected) == 1)


def test_a_black_part_of_a_white_cell_shows_in_an_old_workbook(files):
    book = xlwt.Workbook()
    book.add_sheet("Dues").write_rich_text(0, 0, ["12", (" 9", xlwt.Font())], xlwt.easyxf("font: colour white"))
    assert markdown(files, saved(book)) == ["9"]


def test_white_text_stays_in_an_old_workbook_whose_rules_may_colour_it(files):
    book = xlwt.Workbook()
    book.add_sheet("Dues").write(0, 0, "Late", xlwt.easyxf("font: colour white"))
    records, end = book.get_biff_data(), b"\x0a\0\0\0"
    ruled = records.removesuffix(end) + b"\xb0\x01\x0e\0" + bytes(14) + end
    assert markdown(files, compound({"Workbook": ruled})) == ["Late"]
