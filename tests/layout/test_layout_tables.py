import pytest
from layout_pages import PROSE, Pdf, markdown_of, record_of, rows_of

from unabridged.contract.request import media
from unabridged.contract.request.profile import Reading
from unabridged.convert.engine import Engine
from unabridged.convert.formats.pdf.text_layer import read_text_layer
from unabridged.render.structure.pages import render_pages

XS = [72, 200, 290, 380, 470]
ROWS = [
    ["Port", "Ships", "Tonnes", "Dues paid"],
    ["North Leith", "12", "4,310", "86.20"],
    ["Hull", "", "905", "18.10"],
    ["Great Yarmouth", "31", "12,077", "241.54"],
    ["Wick", "4", "260", "5.20"],
]
RULINGS = {
    "grid": {"across": range(6), "down": True},
    "columns only": {"across": (0, 1, 5), "down": True},
    "rows only": {"across": range(6)},
    "three rules": {"across": (0, 1, 5)},
    "one rule": {"across": (1,)},
    "none": {},
}


def between_paragraphs(rows=ROWS, xs=XS, **ruling):
    pdf = Pdf()
    bottom = pdf.table(xs, pdf.paragraph(72, 150), rows, **ruling)
    pdf.paragraph(72, bottom + 25)
    return pdf


@pytest.mark.parametrize("ruling", RULINGS)
def test_a_table_has_the_same_cells_however_it_is_ruled(ruling):
    pdf = between_paragraphs(**RULINGS[ruling])
    assert pdf.tables() == [ROWS]
    assert pdf.markdown().split("\n\n")[::2] == [PROSE, PROSE]


@pytest.mark.parametrize("ruling", ["grid", "three rules", "none"])
def test_a_scanned_table_has_the_same_cells(ruling, tmp_path):
    between_paragraphs(**RULINGS[ruling]).page.get_pixmap(dpi=300, colorspace="gray").save(tmp_path / "scan.png")
    source = tmp_path / "scan.png"
    document = Engine().open(source, media.sniff(source.read_bytes(), ".png"), Reading())
    tables = [rows_of(block) for block in document.read(1).blocks if block.kind == "table"]
    document.close()
    assert tables == [ROWS]


def test_a_table_drawn_column_by_column_is_read_row_by_row():
    pdf = Pdf()
    for column, x in enumerate(XS[:-1]):
        pdf.lines(x, 200, [row[column] for row in ROWS], pitch=1.6)
    assert pdf.tables() == [ROWS]


def test_a_typewritten_table_is_cut_at_its_spaces_and_loses_its_dashes():
    pdf = Pdf()
    typed = [f"{a:<18}{b:>6}{c:>9}{d:>12}" for a, b, c, d in ROWS]
    pdf.lines(72, 200, [typed[0], "-" * 45, *typed[1:]], font="cour")
    assert pdf.tables() == [ROWS]


def test_shading_alone_marks_out_a_table_of_words():
    pdf = Pdf()
    rows = [["Flag", "Meaning"], ["Blue", "About to sail"], ["Yellow", "Asks for clearance"], ["Red", "Loading fuel"]]
    for number in (0, 2):
        pdf.page.draw_rect((72, 200 + 18 * number, 330, 218 + 18 * number), color=None, fill=0.85)
    pdf.rule(72, 272, 330, 272)
    pdf.table([72, 200, 330], 200, rows)
    assert pdf.tables() == [rows]


@pytest.mark.parametrize("ruling", [{"across": range(5), "down": True}, {"across": (0, 1, 4)}])
def test_text_that_wraps_stays_in_its_cell(ruling):
    rows = [
        ["Signal", "Meaning"],
        ["One blast", "The vessel is altering her\ncourse to starboard"],
        ["Two blasts", "The vessel is altering her\ncourse to port"],
        ["Three blasts", "Engines are going astern"],
    ]
    pdf = between_paragraphs(rows, [72, 200, 340], height=30, **ruling)
    assert pdf.tables() == [[[cell.replace("\n", " ") for cell in row] for row in rows]]


def test_a_heading_spans_the_columns_that_its_rule_spans():
    pdf = Pdf()
    pdf.text(272, 212, "Landed", 9)
    pdf.rule(200, 217, 372, 217)
    pdf.table(XS, 218, ROWS, across=(-1, 1, 5))
    assert pdf.markdown().split("\n")[:3] == [
        "<table>",
        '<tr><th rowspan="2">Port</th><th colspan="2">Landed</th><th rowspan="2">Dues paid</th></tr>',
        "<tr><th>Ships</th><th>Tonnes</th></tr>",
    ]


def test_a_cell_spans_the_rows_between_which_its_rule_breaks_off():
    pdf = Pdf()
    rows = [["Coast", "Port", "Ships"], ["East", "Hull", "7"], ["", "Leith", "12"], ["West", "Oban", "3"]]
    pdf.table(XS[:4], 200, rows, across=(0, 1, 3, 4), down=True)
    pdf.rule(XS[1], 236, XS[3], 236)
    assert '<tr><td rowspan="2">East</td><td>Hull</td><td>7</td></tr>\n<tr><td>Leith</td>' in pdf.markdown()


def test_a_footnote_mark_does_not_become_a_digit():
    pdf = between_paragraphs(**RULINGS["grid"])
    word = next(word for word in pdf.page.get_text("words") if word[4] == "905")
    pdf.text(word[2], word[3] - 6, "2", 5)
    assert "| 905<sup>2</sup> |" in pdf.markdown()


def test_text_that_overruns_its_cell_stays_in_its_own_column():
    rows = [
        ["File", "Use"],
        ["/var/lib/harbour/ledger.current.db", ""],
        ["/etc/tides", "Tables"],
        ["/tmp/a", "Scratch"],
    ]
    assert between_paragraphs(rows, [72, 170, 400], across=range(5), down=True).tables() == [rows]


def test_two_tables_with_a_caption_between_them_stay_two():
    pdf = Pdf()
    bottom = pdf.table(XS, 200, ROWS, across=(0, 1, 5))
    pdf.text(72, bottom + 18, "Table 2. The year after", 9)
    pdf.table(XS, bottom + 26, ROWS, across=(0, 1, 5))
    assert pdf.tables() == [ROWS, ROWS]


def test_a_table_in_one_column_leaves_the_other_column_alone():
    pdf = Pdf()
    pdf.paragraph(72, 200, f"{PROSE} {PROSE}", width=200)
    pdf.table([300, 380, 420, 470, 540], 195, ROWS)
    assert pdf.tables() == [ROWS]
    assert pdf.markdown().startswith(f"{PROSE} {PROSE}\n\n")


def test_a_chart_is_no_table():
    pdf = Pdf()
    for step in range(5):
        pdf.rule(100, 200 + 30 * step, 400, 200 + 30 * step)
        pdf.text(80, 203 + 30 * step, str(80 - 20 * step), 8)
        pdf.text(405, 203 + 30 * step, str(4 - step), 8)
    for number, height in enumerate((35, 100, 70)):
        pdf.page.draw_rect((130 + 90 * number, 320 - height, 170 + 90 * number, 320), fill=0.5)
        pdf.text(140 + 90 * number, 316 - height, str(height * 2 // 3), 8)
    assert pdf.tables() == []


def test_an_index_in_three_columns_is_no_table():
    pdf = Pdf()
    entries = [f"{word}, {number}" for number, word in enumerate(PROSE.replace(",", "").split()[:24], 3)]
    for column in range(3):
        pdf.lines(72 + 160 * column, 200, entries[8 * column : 8 * column + 8])
    assert pdf.tables() == []
    assert pdf.markdown().split("\n\n") == entries


def test_loosely_justified_prose_between_two_rules_is_no_table():
    pdf = Pdf()
    words = PROSE.split()[:24]
    for row in range(4):
        x = 72
        for word in words[6 * row : 6 * row + 6]:
            x = pdf.text(x, 212 + 12 * row, word) + 11
    for y in (200, 254):
        pdf.rule(72, y, 300, y)
    assert pdf.tables() == []


def test_a_page_of_ten_thousand_cells_comes_out_whole():
    pdf = Pdf().new_page(3200, 2200)
    writer = pdf.page.new_shape()
    for row in range(200):
        for column in range(50):
            writer.insert_text((40 + 60 * column, 60 + 10 * row), str(row * 50 + column), fontsize=7)
    writer.commit()
    record = record_of(read_text_layer(pdf.page))
    lines = markdown_of(render_pages(lambda: [record])).split("\n")
    assert len(lines) == 201
    assert lines[-1] == "| " + " | ".join(map(str, range(9950, 10_000))) + " |"


@pytest.mark.parametrize("credits_at", [(2,), (2, 6)])
def test_debits_and_credits_stay_apart_without_a_head(credits_at):
    rows = [[f"0{n + 1}/03", "Grocer", *(["", "27.50"] if n in credits_at else ["13.20", ""])] for n in range(8)]
    pdf = Pdf()
    pdf.table([72, 170, 400, 480], 200, rows)
    assert pdf.tables() == [rows]
