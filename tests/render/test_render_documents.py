import pytest
from render_blocks import Read, block, document, found, markdown, record

from unabridged.contract.page.blocks import LINE_END_HYPHEN, Cell, Run
from unabridged.contract.page.records import PageState
from unabridged.render.structure.pages import render_pages

CUT = found("The clerk copies each entry into a second", full=True)
REST = found("book before the tide.")


def test_every_record_gives_one_page_with_its_status():
    records = [record(2, CUT), record(3, state=PageState.BLANK), record(9, REST, state=PageState.DOUBTFUL)]
    pages = list(render_pages(lambda: records))
    assert [(page.number, page.state) for page in pages] == [(each.number, each.state) for each in records]


def test_a_page_is_written_before_the_pages_far_after_it_are_read():
    read = []

    def records():
        read.clear()
        for number in range(1, 100):
            read.append(number)
            yield record(number, REST)

    next(render_pages(records))
    assert read == [1, 2]


def test_a_sentence_goes_on_over_the_page_and_footnotes_stand_aside():
    cited = found("Dues rose.", Run(text="1", raised=True))
    note = found("Twice.", kind="footnote", marker="1", size=8)
    assert document(record(1, cited, CUT, note), record(2, REST)) == (
        "Dues rose.[^1]\n\n[^1]: Twice.\n\nThe clerk copies each entry into a second book before the tide."
    )


@pytest.mark.parametrize("following", [record(3, REST), record(2, REST, state=PageState.DOUBTFUL)])
def test_a_sentence_does_not_go_on_over_a_gap_or_into_doubtful_text(following):
    assert "second\n\nbook" in document(record(1, CUT), following)


def test_nothing_is_inferred_for_blocks_that_their_file_declared():
    slide = (
        block("heading", "Results", level=4),
        block("paragraph", f"co{LINE_END_HYPHEN}op and"),
        block("margin", "7"),
    )
    pages = list(render_pages(lambda: [record(number, *slide) for number in (1, 2, 3)]))
    assert [(page.markdown, page.margins) for page in pages] == [("#### Results\n\ncoop and", ("7",))] * 3


@pytest.mark.parametrize(
    ("broken", "elsewhere", "mended"),
    [
        ("ves~sel", "", "vessel"),
        ("co~operate", "we co-operate", "co-operate"),
        ("sea~water", "Sea and water and seawater", "seawater"),
        ("deep~water", "Deep is the water", "deep-water"),
        ("self~taught", "", "self-taught"),
        ("PDF~based", "", "PDF-based"),
        ("HAR~BOUR", "", "HARBOUR"),
        ("in~ter~na~tional", "", "international"),
    ],
)
def test_the_documents_own_spelling_settles_a_hyphen(broken, elsewhere, mended):
    text = document(record(1, found(f"A {broken.replace('~', LINE_END_HYPHEN)}.")), record(2, found(elsewhere)))
    assert text.startswith(f"A {mended}.")


def test_footnotes_with_the_same_label_on_two_pages_stay_apart():
    def page(number):
        return record(
            number, block("paragraph", "See", Run(text="1", raised=True)), block("footnote", "Note", marker="1")
        )

    assert document(page(1), page(2)) == "See[^1]\n\n[^1]: Note\n\nSee[^1-2]\n\n[^1-2]: Note"


def test_a_footnote_that_nothing_cites_is_not_one_that_readers_would_hide():
    assert markdown(block("footnote", "Note", marker="4")) == "<sup>4</sup> Note"


def test_lists_nest_for_a_reader_whatever_their_markers_and_depths():
    items = [("10.", 0, "a"), ("3.", 4, "b"), (None, 1, "more"), ("iv.", 2, "c"), ("11.", 0, "d")]
    read = Read(markdown(*(block("list_item", text, marker=marker, level=level) for marker, level, text in items)))
    assert [tag for tag in read.tags if tag != "p"] == ["ol", "li", "ol", "li", "ul", "li", "li"]
    assert read.text.split() == ["a", "b", "more", "iv.", "c", "d"]


def test_a_list_goes_on_over_the_page():
    first, second = (found(text, kind="list_item", marker="•", level=0) for text in ("Rope.", "Tar."))
    assert document(record(1, first), record(2, second)) == "- Rope.\n- Tar."


def test_styles_that_office_files_declare_are_written():
    runs = (Run(text="old", struck=True), " is ", Run(text=r"\pi r^2", math=True), "\nnext")
    assert markdown(block("quote", *runs)) == "> ~~old~~ is $\\pi r^2$  \n> next"


def test_emphasis_that_markdown_cannot_mark_is_written_as_html():
    assert markdown(block("paragraph", "注", Run(text="「重要」", bold=True), "です")) == "注<b>「重要」</b>です"


def test_empty_cells_keep_the_others_in_their_columns():
    cells = (Cell(text="a", row=0, column=0), Cell(text="b\nc", row=0, column=2), Cell(text="d", row=5, column=1))
    assert markdown(block("table", cells=cells)) == "| a |  | b<br>c |\n| --- | --- | --- |\n|  | d |  |"


def test_a_span_over_rows_that_are_left_out_does_not_reach_the_next():
    cells = (Cell(text="a", row=0, column=0, rows=3), Cell(text="b", row=0, column=1), Cell(text="c", row=3, column=0))
    assert markdown(block("table", cells=cells)).split("\n")[1:3] == [
        "<tr><th>a</th><th>b</th></tr>",
        "<tr><td>c</td><td></td></tr>",
    ]


def test_a_sparse_table_grows_with_its_cells_and_not_with_its_area():
    cells = tuple(Cell(text="x", row=number, column=number) for number in range(5000))
    assert len(markdown(block("table", cells=cells))) < 100 * len(cells)
