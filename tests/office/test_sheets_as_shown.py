"""What a sheet says by more than its values, and the rarer kinds of file that hold one."""

from struct import pack

import pytest
from legacy_files import doc
from office_files import compound, members, tables, texts, zipped
from test_shown_signs import workbook


def rows_from(rows, top=0, left=0):
    return lambda _, sheet: [sheet.write_row(top + number, left, row) for number, row in enumerate(rows)]


@pytest.mark.parametrize(("value", "state", "shown"), [(0, "doubtful", "=A1*2"), (14, "accepted", "14")])
def test_a_formula_that_was_never_calculated_is_no_zero(files, value, state, shown):
    record = files.record(
        workbook(lambda _, sheet: (sheet.write(0, 0, 7), sheet.write_formula(0, 1, "=A1*2", value=value)))
    )
    assert (record.state, tables(record)) == (state, [[["7", shown]]])


@pytest.mark.parametrize(
    "code", ['[$-411]ggge"年"m"月"d"日";@', r'm"月"d"日"\(aaa\)', "[$-107041E]d mmmm bbbb", "[$-404]e/m/d"]
)
def test_a_date_in_any_calendar_is_a_date(files, code):
    data = workbook(lambda own, sheet: sheet.write(0, 0, 45356, own.add_format({"num_format": code})))
    assert texts(files.record(data)) == ["2024-03-05"]


def test_ticks_and_tick_boxes(files):
    def fill(own, sheet):
        sheet.write_column(0, 0, ["Pumps", "Valves"])
        sheet.write(0, 1, "ü", own.add_format({"font_name": "Wingdings"}))
        sheet.write(1, 1, "O", own.add_format({"font_name": "Wingdings 2"}))
        sheet.insert_button(1, 2, {"caption": "Mend"})

    assert tables(files.record(workbook(fill))) == [[["Pumps", "✓", ""], ["Valves", "✗", "Mend"]]]


def test_rows_that_a_filter_hides_say_so(files):
    def fill(own, sheet):
        rows_from([["Region", "Sales"], ["East", 10], ["West", 200], ["Total", 10]])(own, sheet)
        sheet.autofilter(0, 0, 2, 1)
        sheet.filter_column(0, "x == East")
        sheet.set_row(2, options={"hidden": True})

    assert [row[2] for row in tables(files.record(workbook(fill)))[0]] == ["", "", "[hidden by a filter]", ""]


@pytest.mark.parametrize(("indents", "shown"), [([0, 2, 0, 2], ["East", "› Rope", "West", "› Tar"]), ([1] * 4, None)])
def test_indents_are_given_where_they_rank_the_rows(files, indents, shown):
    names = ["East", "Rope", "West", "Tar"]

    def fill(own, sheet):
        sheet.write_row(0, 0, ["Item", "Sum"])
        for row, (name, indent) in enumerate(zip(names, indents, strict=True), 1):
            sheet.write(row, 0, name, own.add_format({"indent": indent}))
            sheet.write(row, 1, row)

    assert [row[0] for row in tables(files.record(workbook(fill)))[0][1:]] == (shown or names)


CREW = [["Crew", "Age"], ["Ida", "31"], ["Tom", "44"]]


@pytest.mark.parametrize(
    ("left", "other", "apart"),
    [
        (4, [["Boat", "Length"], ["Tern", "12"], ["Gull", "9"]], True),
        (3, [["Boat", "Length"], ["Tern", "12"], ["Gull", "9"], ["Auk", "15"]], True),
        (3, [["Town", "Code"], ["Saltby", "12"], ["Hythe", "9"]], False),
        (4, [["Pay", "Tax"], ["100", "12"], ["200", "9"]], False),
    ],
)
def test_lists_side_by_side_are_two_tables_and_a_spacer_parts_none(files, left, other, apart):
    data = workbook(lambda *own: (rows_from(CREW)(*own), rows_from(other, left=left)(*own)))
    assert tables(files.record(data)) == (
        [CREW, other] if apart else [[a + b for a, b in zip(CREW, other, strict=True)]]
    )


def test_a_workbook_with_only_a_chart_gives_its_values(files):
    def fill(own, sheet):
        (chart := own.add_chart({"type": "bar"})).add_series(
            {"values": "=Gone!$A$1:$A$2", "values_data": [3, 4], "name": "Dues"}
        )
        own.add_chartsheet().set_chart(chart)

    record = files.records(workbook(fill))[1]
    assert (record.state, tables(record)) == ("accepted", [[["Dues"], ["3"], ["4"]]])


def test_an_old_workbook_with_only_a_chart_gives_its_words(files):
    def record(kind, body=b""):
        return pack("<HH", kind, len(body)) + body

    start = (
        record(0x0809, pack("<HH12x", 0x0600, 5)) + record(0x0085, pack("<IBBBB", 37, 0, 2, 1, 0) + b"C") + record(0x0A)
    )
    chart = record(0x0809, pack("<HH12x", 0x0600, 0x20)) + record(0x100D, b"\0\0\x04\0Dues") + record(0x0A)
    assert texts(files.record(compound({"Workbook": start + chart}))) == ["Dues"]


def test_excel_4(files):
    records = [
        (0x0409, pack("<3H", 0, 0x10, 0)),
        (0x0042, pack("<H", 1252)),
        (0x0231, pack("<3HB", 200, 0, 0, 1) + b"A"),
        (0x041E, b"\0\0\x07General"),
        (0x0443, bytes(12)),
    ]
    records += [(0x0204, pack("<4H", 0, 0, 0, 4) + b"Rope"), (0x0203, pack("<3Hd", 0, 1, 0, 2.5)), (0x0A, b"")]
    data = b"".join(pack("<HH", kind, len(body)) + body for kind, body in records)
    assert tables(files.record(data, ".xls")) == [[["Rope", "2.5"]]]


def test_a_binary_workbook(files):
    def record(kind, body=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    def links(kind, target):
        schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        return f'<Relationships><Relationship Id="rId1" Type="{schema}/{kind}" Target="{target}"/></Relationships>'

    cells = (
        record(0, bytes(17)) + record(6, pack("<2I", 0, 0) + text("Rope")) + record(5, pack("<2Id", 1, 0, 0.1 + 0.2))
    )
    cells += record(3, pack("<2IB", 2, 0, 7))
    parts = {
        "_rels/.rels": links("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links("worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": record(156, pack("<2I", 0, 1) + text("rId1") + text("Dues")) + record(144) + record(132),
        "xl/worksheets/sheet1.bin": record(129)
        + record(148, pack("<4I", 0, 0, 0, 1))
        + record(145)
        + cells
        + record(146)
        + record(130),
    }
    found = files.record(zipped(parts), ".xlsb")
    assert (found.state, found.sheet, tables(found)) == ("accepted", "Dues", [[["Rope", "0.3", "#DIV/0!"]]])


def test_word_6_gives_its_words_in_doubt(files):
    words = "Gebühr\rfällig\r".encode("cp1252")
    data = compound({"WordDocument": pack("<6H12x2I", 0xA5DC, 0x65, 0, 0x407, 0, 0, 32, 32 + len(words)) + words})
    assert (files.record(data).state, texts(files.record(data))) == ("doubtful", ["Gebühr", "fällig"])
    assert files.stop(doc("Words\r", version=0x68, flags=4)).reason == "unsupported"


@pytest.mark.parametrize(
    ("field", "value"), [('"2" thin', '"2" thin'), ('"a, ""b"" c"', 'a, "b" c'), ('5" wide', '5" wide')]
)
def test_quote_marks_that_quote_no_field_are_text(files, field, value):
    assert tables(files.record(f"Item,Size\nRope,{field}\nTar,1\n", ".csv"))[0][1] == ["Rope", value]


@pytest.mark.parametrize("asked", ["cp1252", "utf-16", "cp932"])
@pytest.mark.parametrize("words", ["Müller", "Miller"])
def test_an_encoding_that_is_asked_for_spoils_no_utf8(files, asked, words):
    assert texts(files.record(words, ".txt", encoding=asked)) == [words]


def test_an_electronic_invoice_gives_each_value_with_its_names_and_its_attachment_as_a_member(files):
    data = """<Invoice xmlns="urn:example" xmlns:b="urn:basic"><b:ID>4711</b:ID>
      <LegalMonetaryTotal><b:PayableAmount currencyID="EUR">480.00</b:PayableAmount></LegalMonetaryTotal>
      <b:EmbeddedDocumentBinaryObject filename="hours.csv">YSxi</b:EmbeddedDocumentBinaryObject></Invoice>"""
    assert texts(files.record(data, ".xml"))[1:3] == [
        "• ID: 4711",
        "• Legal Monetary Total / Payable Amount (currencyID: EUR): 480.00",
    ]
    assert members(files, data, ".xml") == {"hours.csv": b"a,b"}


def test_xml_is_never_taken_for_a_page_and_its_values_stay_apart(files):
    record = files.record("<table><line>Bolts<qty>12</qty><price cur='EUR'>34</price></line></table>", ".xml")
    assert texts(record) == ["• table / line: Bolts [qty: 12] [price (cur: EUR): 34]"]
