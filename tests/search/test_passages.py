"""What an agent reads and searches, without a server."""

import re
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unabridged import Page, Receipt, Verdict
from unabridged.client.integrations import answers
from unabridged.client.integrations.passage_index import PassageIndex
from unabridged.client.integrations.passages import TextPassage, passages, stretch
from unabridged.client.integrations.searching import Searched, SearchOutcome
from unabridged.client.integrations.shelf import Shelf
from unabridged.contract.page.result import Part

TEXTS = [
    "The fuel berth is four metres deep.",
    "Dredging NEAR the quay is NOT planned.",
    "東京都の港湾局は燃料を管理する。",
    "京都に行く。",
    "北京的港口很深。",
    "ท่าเรือลึกสี่เมตร",
    "Le café de Mexico.",
    "<table>\n<tr><td>pear</td></tr>\n</table>",
]


def page_of(*blocks, number=1):
    levels = (len(block) - len(block.lstrip("#")) for block in blocks)
    parts = (
        Part(markdown=block, heading=block.lstrip("# ") if level else None, level=level or None)
        for block, level in zip(blocks, levels, strict=True)
    )
    return Page(number=number, state="accepted", parts=tuple(parts))


@pytest.fixture
def index():
    with closing(PassageIndex()) as index:
        for number, text in enumerate(TEXTS):
            index.add(number, [TextPassage(1, 0, "", text)])
        yield index


def found(index, query):
    return [number for number, _ in index.best(query, range(len(TEXTS)), 9)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("How deep are the berths?", [0]),
        ("東京都", [2, 3]),
        ("燃料はどこ", [2]),
        ("深", [4]),
        ("港口", [4]),
        ("เมตร", [5]),
        ("CAFE", [6]),
        ("Mexico's", [6]),
        ("table td", []),
        ("NOT", [1]),
        ("fuel NOT berth", [0, 1]),
        ('"dredg* text:', [1]),
        ("* ( ^", []),
    ],
)
def test_a_query_is_words_in_any_script_and_never_syntax(index, query, expected):
    assert found(index, query) == expected


@settings(max_examples=50)
@given(st.text(st.sampled_from("\"*^:(){}-+, \0\ud800'東") | st.characters(categories=["P", "S", "C"]), max_size=12))
def test_no_query_is_an_error_or_hides_a_word(index, noise):
    assert 0 in found(index, f"{noise} fuel {noise}")


def test_only_the_documents_that_are_named_and_held_are_searched(index):
    assert index.best("fuel", [1], 9) == []
    index.drop(0)
    assert found(index, "fuel quay") == [1]


@pytest.mark.parametrize("room", [100, 130, 400])
@pytest.mark.parametrize("head", ["sum", "s" * 150])
def test_a_page_read_in_stretches_loses_nothing_and_repeats_only_a_head(room, head):
    table = f"| name | {head} |\n|---|---|\n" + "\n".join(f"| w{number} | 1 |" for number in range(30, 90))
    page = page_of(" ".join(f"w{number}" for number in range(30)), table, "w90")
    texts, offset = [], 0
    while offset is not None and len(texts) < 99:
        text, offset = stretch(page, offset, room)
        texts.append(text)

    assert re.findall(r"w(\d+)", " ".join(texts)) == [str(number) for number in range(91)]
    assert max(map(len, texts)) <= room and "".join(texts).count("s") >= head.count("s")
    assert len(head) > room or all(f"| name | {head} |" in text for text in texts if "| w" in text)


def test_an_offset_inside_a_row_gives_that_row_whole_unless_it_cannot_fit():
    head, long = "| ship | state |\n|---|---|\n", " ".join(f"w{number}" for number in range(99))
    page = page_of(table := f"{head}| Heron | Paid |\n| Petrel | Open |\n| Gannet | {long} |")
    text, offset = stretch(page, table.index("| Open"), 100)
    assert text == f"{head}| Petrel | Open |"

    while offset is not None and len(text) < 9999:
        more, offset = stretch(page, offset, 100)
        text += f" {more}"
    assert re.findall(r"w\d+", text) == long.split()


def test_a_passage_has_its_headings_its_tables_column_names_and_an_offset_that_leads_to_it():
    head = '<table>\n<tr><th colspan="2">Fees</th></tr>\n<tr><td>Vessel</td><td>Sum</td></tr>\n'
    rows = "".join(f"<tr><td>ship{number}</td><td>{number}.50</td></tr>\n" for number in range(99))
    page = page_of("# Port", "## Tides", "Mild.", "## Winds", "Calm.", "# Money", f"{head}{rows}</table>")
    first, *_, last = passages([page])

    assert first == (1, 0, "Port > Tides", "# Port\n\n## Tides\n\nMild.\n\n## Winds\n\nCalm.")
    assert last.headings == "Money" and last.text.startswith(head) and "ship98" in last.text
    assert stretch(page, last.offset, 9999) == (last.text, None)


def test_an_outline_has_the_levels_that_fit_and_says_how_to_get_the_rest():
    pages = [page_of(f"# Part {n}", *(f"## Topic {n}.{m}" for m in range(50)), number=n) for n in range(1, 10)]
    receipt = Receipt(verdict=Verdict.COMPLETE_DECLARED_QUALITY)
    top, deep = answers.outline(pages, receipt, None, 0), answers.outline(pages, receipt, 2, 0)
    rest = answers.outline(pages, receipt, 2, int(re.search(r"start=(\d+)", deep)[1]))

    assert "# Part 9 (page 9)" in top and "Topic" not in top and "450 headings below level 1" in top
    assert "## Topic 3.7 (page 3)" in answers.outline(pages[2:3], receipt, None, 0)
    assert (deep + rest).count("## Topic") == 450


def test_a_path_that_leaves_the_folder_and_returns_tells_nothing_of_what_is_outside(tmp_path):
    for name in ("allowed", "private"):
        (tmp_path / name).mkdir()
    (file := tmp_path / "allowed/a.txt").touch()
    found = {Shelf([file.parent]).find(f"../{name}/../allowed/a.txt") for name in ("private", "absent")}
    assert found == {(file, "")}


def test_two_searches_stay_within_8000_characters_and_say_where_the_rest_starts():
    document = Searched("manual.pdf", Receipt(verdict=Verdict.COMPLETE_DECLARED_QUALITY))
    hits = [(0, TextPassage(page, 0, "Port > Tides", "tide " * 180)) for page in range(1, 6)]
    answer = answers.ranked(SearchOutcome({0: document}, hits=hits), 0)

    assert (2 * len(answer) <= 8000, answer.count("<!--"), answer.endswith("add start=4.")) == (True, 4, True)
