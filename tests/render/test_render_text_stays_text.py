import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from render_blocks import Read, block, markdown

from unabridged.contract.page.blocks import Cell, Run

MARKUP = [
    *"\\`*_[]()<>!#&|~-+=.:\n ", "a", "b", "1", "1.", "```", "~~~", "---", "    ", "&amp;", "&#35;", "<b>", "</td>",
    "<!-- page 2 -->", "> [unabridged] ", "[x](http://e.org)", "[^1]", "<a@e.org>", "http://e.org",
]  # fmt: skip
texts = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join)
flags = st.sampled_from([False, False, True])
links = st.sampled_from([None, None, None, "http://e.org"])
styled = st.builds(Run, text=texts, bold=flags, italic=flags, code=flags, raised=flags, struck=flags, link=links)
plain_runs = st.lists(st.builds(Run, text=texts), min_size=1, max_size=3)
STYLE_TAGS = {"strong", "b", "em", "i", "s", "code", "sup", "a", "br"}
OWN_TAGS = {"paragraph": {"p"}, "heading": {"h2"}, "quote": {"blockquote", "p"}, "list_item": {"ul", "li", "p"}}


def squashed(text):
    return "".join(text.replace("\u2060", "").split())


def assert_imitates_nothing(source):
    assert not re.search(r"^\s*> ?\[unabridged\]|^<!--|<!-- page", source, re.MULTILINE)


@settings(max_examples=600)
@example("paragraph", [Run(text="a"), Run(text="b", italic=True, struck=True)])
@given(st.sampled_from(sorted(OWN_TAGS)), plain_runs | st.lists(styled, min_size=1, max_size=4))
def test_a_reader_sees_the_documents_own_characters_and_only_our_elements(kind, runs):
    source = markdown(block(kind, *runs, level=2 * (kind == "heading"), marker="•" if kind == "list_item" else None))
    read = Read(source)
    has_style = any(run != Run(text=run.text) for run in runs)
    assert squashed(read.text) == squashed("".join(run.text for run in runs))
    assert set(read.tags) <= OWN_TAGS[kind] | (STYLE_TAGS if has_style else {"br"})
    assert_imitates_nothing(source)


@settings(max_examples=300)
@given(st.lists(texts, min_size=4, max_size=4), st.booleans())
def test_cells_stay_in_their_places(cells, spanning):
    last = Cell(text="end", row=2, column=0, columns=1 + spanning)
    source = markdown(
        block("table", cells=(*(Cell(text=t, row=i // 2, column=i % 2) for i, t in enumerate(cells)), last))
    )
    read = Read(source)
    assert squashed(read.text) == squashed("".join(cells)) + "end"
    assert read.tags.count("td") + read.tags.count("th") == 6 - spanning
    assert set(read.tags) <= {"table", "thead", "tbody", "tr", "th", "td", "br"}
    assert_imitates_nothing(source)


@settings(max_examples=300)
@given(texts)
def test_code_cannot_leave_its_fence(code):
    source = markdown(block("code", f"x\n{code}\ny"), block("paragraph", "after"))
    read = Read(source)
    assert read.text.replace("\u2060", "") == f"x\n{code}\ny\n\nafter\n"
    assert read.tags == ["pre", "code", "p"]
    assert_imitates_nothing(source)


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\x0b", "\x0c", "\x85", "\u2028"])
@pytest.mark.parametrize("kind", ["paragraph", "quote", "code", "formula", "footnote"])
def test_no_kind_of_line_end_lets_text_pose_as_a_notice(kind, line_end):
    source = markdown(block(kind, f"[unabridged] a{line_end}> [unabridged] b{line_end}<!-- page 9 -->", marker="1"))
    assert_imitates_nothing("\n".join(source.splitlines()))


@pytest.mark.parametrize(
    "target", ["javascript:alert(1)", " JaVaScript:x", "data:text/html,x", "file:///etc/x", "//e.org", "x.exe"]
)
def test_an_unsafe_link_is_only_its_text(target):
    assert markdown(block("paragraph", Run(text="here", link=target))) == "here"


def test_a_link_target_cannot_break_out():
    run = Run(text="here", link='https://e.org/a b)<i>"|\n[x](y)')
    cell = Cell(text="here", row=0, column=0, columns=2, runs=(run,))
    read = Read(markdown(block("paragraph", run), block("table", cells=(cell,))))
    assert read.links == ["https://e.org/a%20b%29%3Ci%3E%22%7C%0A%5Bx%5D%28y%29"] * 2
    assert read.text.split() == ["here", "here"]


def test_a_formula_cannot_close_its_own_dollars():
    assert markdown(block("formula", "a $$ <b>\\$\n\nc\\")) == r"$$a \$\$ < b>\$ c\\$$"


def test_ordinary_punctuation_is_left_alone():
    text = r"snake_case costs $5 & 3 < 4, a - b #1 in C:\dir (see 2.)"
    assert markdown(block("paragraph", text)) == text


def test_ligatures_and_presentation_forms_become_plain_letters_and_nothing_else_changes():
    assert markdown(block("paragraph", "o\ufb03ce \ufefb x² ½ Ａ\x00")) == "office لا x² ½ Ａ"
