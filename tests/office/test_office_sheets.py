import datetime

import openpyxl
import pytest
import xlwt
from office_files import edited, relating, saved, tables, texts
from openpyxl.comments import Comment

CLEAN = [["item", "price"], ["tea, green", "4.5"], ["rye", "12"]]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    "data",
    [
        b'item,price\n"tea, green",4.5\nrye,12\n',
        b'item,price\r\n"tea, green",4.5\r\nrye,12',
        b'item,price\r"tea, green",4.5\rrye,12\r\x1a',
        b'\xef\xbb\xbf"item", "price"\n"tea, green", 4.5\nrye, 12\n',
        b"item;price\ntea, green;4.5\nrye;12\n",
        b"item\tprice\ntea, green\t4.5\nrye\t12\n",
        b"sep=:\r\nitem:price\r\ntea, green:4.5\r\nrye:12\r\n",
        b"\nitem;price;;\n;;;\ntea, green;4.5;;\n\nrye;12\n;;;\n",
        "item\tprice\r\ntea, green\t4.5\r\nrye\t12\r\n".encode("utf-16"),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(files, data):
    record = files.record(data, ".csv")
    assert (record.state, tables(record), len(record.blocks)) == ("accepted", [CLEAN], 1)


def test_titles_and_remarks_stand_outside_the_table(files):
    record = files.record("Prices, in euros;\n\nitem;price\ntea, green;4.5\nrye;12\n\nSource: the till\n", ".csv")
    assert (tables(record), texts(record, "paragraph")) == ([CLEAN], ["Prices, in euros", "Source: the till"])


def test_named_values_above_a_table_do_not_become_its_header(files):
    record = files.record("Account;Main\nOwner;Lee\n\nday;to;for;sum\n1;Kim;tea;4\n", ".csv")
    assert [table[0] for table in tables(record)] == [["Account", "Main"], ["day", "to", "for", "sum"]]


def test_a_stray_zero_byte_is_dropped_and_a_zeroed_stretch_is_damage(files):
    assert tables(files.record('item,price\n"tea, green",4.5\nry\0e,12\n', ".csv")) == [CLEAN]
    assert files.stop("a,b\n" + "\0" * 512 + "c,d\n", ".csv").reason == "malformed"


def test_decimal_commas_do_not_split_cells(files):
    assert tables(files.record("1,5;2,5\n3,5;4,5\n", ".csv")) == [[["1,5", "2,5"], ["3,5", "4,5"]]]


def test_ragged_rows_and_unnamed_columns_lose_nothing(files):
    assert tables(files.record(",b\n1,2,3\n4\n", ".csv")) == [[["", "b", ""], ["1", "2", "3"], ["4", "", ""]]]


def test_a_quote_that_is_never_closed_is_doubtful(files):
    assert files.record('a,b\n"two\nlines",2\n', ".csv").state == "accepted"
    assert files.record('a,b\n"cut,2\n3,4\n', ".csv").state == "doubtful"


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
def test_text_in_an_unmarked_encoding_stops_until_it_is_named(files, encoding):
    data = "name,city\n佐藤,東京\n".encode(encoding)
    stop = files.stop(data, ".csv")
    assert (stop.reason, "--encoding" in stop.message) == ("unknown_encoding", True)
    assert tables(files.record(data, ".csv", encoding=encoding)) == [[["name", "city"], ["佐藤", "東京"]]]


def test_numbers_are_given_as_they_are_shown(files):
    book = workbook([1599.99, 0.025, datetime.date(2020, 2, 29), True, 3])
    for name, code in {"A1": "#,##0.00", "B1": "0.0%", "E1": ";;;"}.items():
        book.active[name].number_format = code
    assert tables(files.record(saved(book))) == [[["1,599.99", "2.5%", "2020-02-29", "TRUE"]]]
    assert tables(files.record(saved(book), keep_hidden=True))[0][0][-1] == "3"


def test_a_range_that_runs_to_the_last_cell_gives_only_what_is_filled(files):
    book = workbook(["a", "b"], [1, 2])
    book.active["XFD1048576"] = "far"
    record = files.record(saved(book))
    assert (tables(record), texts(record, "paragraph")) == ([[["a", "b"], ["1", "2"]]], ["far"])


def test_tables_above_and_beside_each_other_are_kept_apart(files):
    rows = [["a", "b"], [1, 2], [3, 4, None, "e", "f"], [5, 6, None, 7, 8], [], ["c", "d"], [9, 10]]
    assert tables(files.record(saved(workbook(*rows)))) == [
        [["a", "b"], ["1", "2"], ["3", "4"], ["5", "6"]],
        [["e", "f"], ["7", "8"]],
        [["c", "d"], ["9", "10"]],
    ]


def test_hidden_rows_and_sheets_are_included(files):
    book = workbook(["a", "b"], [1, 2])
    book.active.row_dimensions[2].hidden = True
    book.create_sheet("Empty")
    book.create_sheet("Secret").append(["kept"])
    book["Secret"].sheet_state = "hidden"
    first, empty, hidden = files.records(saved(book))
    assert (tables(first), empty.state) == ([[["a", "b"], ["1", "2"]]], "blank")
    assert (texts(hidden), hidden.notes) == (
        ["Secret", "kept"],
        ("hidden slides or sheets included: 1",),
    )


def test_a_formula_without_a_saved_value_is_given_as_written(files):
    record = files.record(saved(workbook([1, "=A1*2"])))
    assert (tables(record), record.state) == ([[["1", "=A1*2"]]], "doubtful")


def test_comments_text_boxes_and_headers_are_read(files):
    book = workbook(["a"])
    book.active["A1"].comment = Comment("Rounded", "Audit")
    book.active.oddHeader.left.text = "R&&D"
    changes = {
        "xl/worksheets/_rels/sheet1.xml.rels": relating("drawing", "../box.xml"),
        "xl/box.xml": "<wsDr><anchor><sp><txBody><p><r><t>Boxed</t></r></p></txBody></sp></anchor></wsDr>",
    }
    record = files.record(edited(saved(book), changes))
    assert (texts(record), texts(record, "margin")) == (["a", "Boxed", "Comment (A1): Rounded"], ["R&D"])


def test_a_cut_sheet_is_damaged(files):
    assert (
        files.record(edited(saved(workbook([1, 2])), {"xl/worksheets/sheet1.xml": lambda old: old[:-40]})).state
        == "damaged"
    )


def test_a_sheet_whose_strings_are_lost_is_damaged(files):
    changes = {"xl/worksheets/sheet1.xml": lambda old: old.replace(b't="n"', b't="s"')}
    assert files.record(edited(saved(workbook([7, 8])), changes)).state == "damaged"


def test_a_legacy_workbook_gives_formats_merges_hidden_rows_and_headers(files):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Stock")
    sheet.write(0, 0, "item")
    sheet.write_merge(0, 0, 1, 2, "price")
    sheet.write(1, 0, "rye")
    sheet.write(1, 1, 1599.99, xlwt.easyxf(num_format_str="#,##0.00"))
    sheet.write(1, 2, 7)
    sheet.row(1).hidden = True
    sheet.header_str, sheet.footer_str = b"&CDraft", b""
    book.add_sheet("Other").write(0, 0, "more")
    first, second = files.records(saved(book))
    assert tables(first) == [[["item", "price", ""], ["rye", "1,599.99", "7"]]]
    assert (first.blocks[1].cells[1].columns, texts(first, "margin")) == (2, ["Draft"])
    assert texts(second) == ["Other", "more"]
