import re

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from search_files import SENTENCE, tokenizer_file

from unabridged import Page, Receipt, UnabridgedError, Verdict
from unabridged.client.tokens import counter
from unabridged.contract.page.findings import Finding
from unabridged.contract.page.result import Part
from unabridged.render.output.chunks import Limit, chunks

COMPLETE = Receipt(verdict=Verdict.COMPLETE_DECLARED_QUALITY)
FORMULA = r"$a + b = \frac{c}{d} + e$"


def count(text):
    return 2 + len(re.findall(r"\w{1,4}|\S", text))


def cut(*parts, size=40, overlap=0, findings=()):
    parts = [Part(markdown=part) if isinstance(part, str) else part for part in parts]
    page = Page(number=1, state="accepted", parts=parts, findings=findings)
    return list(chunks([page], COMPLETE, Limit(size, overlap, count)))


def test_a_tokenizer_counts_its_special_tokens_and_neither_cuts_nor_pads(tmp_path):
    path = tokenizer_file(tmp_path)
    loaded = tokenizers.Tokenizer.from_file(str(path))

    for each in (path, str(tmp_path), loaded, loaded.compile()):
        assert [counter(each)(text) for text in ("the sea", "of " * 100)] == [6, 102]
    assert counter(str.split)("a b c") == counter(len)("abc") == 3


def test_a_tokenizer_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(UnabridgedError, match=r"none\.json cannot be loaded"):
        counter(tmp_path / "none.json")


words = st.lists(st.sampled_from(["the", "harbour", "x.", FORMULA, "12,500", "\n"]), max_size=60)


@given(st.lists(words.map(lambda own: " ".join(["Go", *own, "on"])), max_size=6), st.integers(24, 80))
def test_no_chunk_passes_its_limit_no_word_is_lost_and_no_formula_is_cut(paragraphs, size):
    found = cut(*paragraphs, size=size)

    assert all(chunk.tokens == count(chunk.text) <= size for chunk in found)
    assert [word for chunk in found for word in chunk.text.split()] == " ".join(paragraphs).split()
    assert sum(chunk.text.count(FORMULA) for chunk in found) == "".join(paragraphs).count(FORMULA)
    assert len({chunk.id for chunk in found}) == len(found)


@given(st.integers(30, 60), st.integers(4, 15))
def test_each_chunk_starts_with_the_end_of_the_one_before(size, overlap):
    numbers = [f"w{number}" for number in range(150)]
    found = [chunk.text.split() for chunk in cut(" ".join(numbers), size=size, overlap=overlap)]
    shared = overlap - 2

    assert all(len(own) + 2 <= size for own in found)
    assert [*found[0], *(word for own in found[1:] for word in own[shared:])] == numbers


def test_each_piece_of_a_table_with_merged_cells_has_the_head_and_whole_groups_of_rows():
    head = '<table>\n<tr><th colspan="2">Port</th></tr>\n'
    groups = [f'<tr><td rowspan="2">{n}</td><td>a</td></tr>\n<tr><td>b</td></tr>\n' for n in range(9)]
    found = cut(f"{head}{''.join(groups)}</table>", size=100)

    assert [chunk.text for chunk in found] == [f"{head}{group}</table>" for group in groups]


def test_rows_do_not_overlap_even_where_they_have_no_room_for_their_head():
    rows = [f"| Quay {number} | calm sea and light wind |" for number in range(4)]
    found = cut("\n".join(["| Port | Note |", "| --- | --- |", *rows, "| A | B |"]), size=26, overlap=12)

    assert [line for chunk in found for line in chunk.text.splitlines() if "wind" in line] == rows
    assert all(line.count("|") == 3 for chunk in found for line in chunk.text.splitlines())


def test_a_row_that_no_chunk_can_hold_is_cut_and_its_chunks_say_so():
    rows = ["| Port | Note |", "| --- | --- |", "| A | calm |", f"| B | {SENTENCE} {SENTENCE} |", "| C | calm |"]
    found = cut("\n".join(rows))

    assert all(chunk.tokens <= 40 for chunk in found)
    assert (found[0].text, found[0].findings) == ("\n".join(rows[:3]), ())
    assert {finding.kind for chunk in found if "vessel" in chunk.text for finding in chunk.findings} == {"cut"}


def test_a_chunk_has_the_findings_that_touch_it_and_an_id_that_others_do_not_move():
    upper, lower = (
        Part(markdown=text, kind="paragraph", boxes=[(0, top, 90, top + 20)])
        for text, top in ((SENTENCE, 0), (SENTENCE.upper(), 50))
    )
    findings = Finding(kind="here", reason="", region=(5, 55, 9, 60)), Finding(kind="anywhere", reason="")
    found = cut(upper, lower, findings=findings)

    assert [[each.kind for each in chunk.findings] for chunk in found] == [["anywhere"], ["here", "anywhere"]]
    assert [chunk.regions[0].box for chunk in found] == [*upper.boxes, *lower.boxes]
    assert cut(lower)[0].id == found[1].id != found[0].id


@pytest.mark.parametrize("size", range(100, 108))
def test_text_without_spaces_is_cut_after_its_own_full_stops(size):
    text = "港の潮は高い。" * 60
    page = Page(number=1, state="accepted", parts=[Part(markdown=text)])
    found = [chunk.text for chunk in chunks([page], COMPLETE, size)]

    assert "".join(found) == text
    assert all(len(each) <= size and each.endswith("。") for each in found)
