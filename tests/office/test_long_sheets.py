"""A long table's later rows are packed. Every output must be what it would be if they were not."""

import io

import openpyxl
import pytest
from openpyxl.styles import Font

from unabridged.contract import limits
from unabridged.convert.formats.office import grid, number_formats, sheet_rows
from unabridged.render.output.blocks import with_blocks
from unabridged.render.structure.pages import render_pages

ROWS = [[f"berth {n}", -n / 4, "a|b *c*\nd <i>" if n % 3 else None, "Zoë" if n % 7 else None] for n in range(60)]


def workbook(change):
    book = openpyxl.Workbook()
    for row in [["Berth", "Dues", "Note", "Master"], *ROWS]:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def struck(sheet):
    sheet["A30"].font = sheet["B31"].font = Font(strike=True)


def hidden(sheet):
    sheet["B3"].number_format = ";;;"


@pytest.fixture
def pack(monkeypatch):
    def lower_the_bounds():
        for module, name in ((grid, "_LOOSE_CELLS"), (grid, "_PACK_CELLS"), (sheet_rows, "_LOOSE_ROWS")):
            monkeypatch.setattr(module, name, 12)
        monkeypatch.setattr(number_formats, "_BATCH_NUMBERS", 7)

    return lower_the_bounds


def outputs(record):
    ((page, blocks),) = with_blocks(render_pages(lambda: [record]))
    return page.markdown, blocks, [block.text for block in record.blocks]


@pytest.mark.parametrize(
    ("change", "packed"),
    [
        (lambda sheet: None, True),
        (lambda sheet: sheet.merge_cells("A1:B1"), True),
        (lambda sheet: sheet.merge_cells("A20:A25"), True),
        (struck, True),
        (hidden, False),
    ],
)
def test_packing_changes_no_output(files, pack, change, packed):
    data = workbook(change)
    loose = files.record(data, ".xlsx")
    pack()
    record = files.record(data, ".xlsx")

    assert [any(block.more_rows for block in each.blocks) for each in (loose, record)] == [False, packed]
    assert outputs(record) == outputs(loose)


def test_a_merged_total_does_not_put_a_long_table_past_the_limit(files, pack, monkeypatch):
    def total(sheet):
        sheet.append(["Total dues", None, "442.50"])

    def merged_total(sheet):
        total(sheet)
        sheet.merge_cells("A62:B62")

    unmerged = files.record(workbook(total), ".xlsx")
    pack()
    monkeypatch.setattr(limits, "MAX_UNIT_CELLS", 40)

    assert outputs(files.record(workbook(merged_total), ".xlsx")) == outputs(unmerged)
    assert "merged downwards" in files.stop(workbook(lambda sheet: sheet.merge_cells("A50:A55")), ".xlsx").message


def test_packed_rows_count_against_the_sheets_limits_alone(files, pack, monkeypatch):
    pack()
    monkeypatch.setattr(limits, "MAX_UNIT_CELLS", 20)
    monkeypatch.setattr(limits, "MAX_SHEET_ROWS", 100)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 300)

    assert outputs(files.record("a,b,c\r\n" * 99 + "x,y,z", ".csv"))[0].endswith("| a | b | c |\n| x | y | z |")
    assert files.stop("a,b\n" * 101, ".csv").reason == "too_large"
    assert files.stop("a,b,c,d\n" * 76, ".csv").reason == "too_large"
