from layout_pages import Pdf, rows_of

from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.convert.layout.tables.find import find_tables
from unabridged.convert.page.pieces import piece_of

WORDS = [["Blue", "About to sail"], ["Red", "Loading fuel"]]
FIGURES = [["Port", "Ships", "Dues"], ["Hull", "7", "18.10"], ["Wick", "4", "5.20"], ["Oban", "3", "9.00"]]


def found(areas):
    pdf = Pdf()
    pdf.table([72, 200, 330], 100, WORDS)
    pdf.table([72, 200, 330, 400], 300, FIGURES, across=range(5), down=True)
    text = read_text_layer(pdf.reopened()[0])
    tables, rest = find_tables([piece_of(line, n) for n, line in enumerate(text.lines)], text.rules, areas)
    return [rows_of(table) for table in tables], len(rest)


def test_a_given_area_is_a_table_and_nothing_else_is():
    assert found(None) == ([FIGURES], 4)
    assert found([(70, 98, 330, 138)]) == ([WORDS], 12)
    assert found([]) == ([], 16)


def test_an_area_without_columns_keeps_its_text():
    assert found([(70, 98, 150, 138), (400, 600, 500, 700)]) == ([], 16)
