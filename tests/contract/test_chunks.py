from hypothesis import given
from hypothesis import strategies as st

from unabridged import Page, Receipt, Verdict
from unabridged.contract.page.result import Part
from unabridged.render.output.chunks import chunks

COMPLETE = Receipt(verdict=Verdict.COMPLETE_DECLARED_QUALITY)


def heading(level, text):
    return Part(markdown=f"{'#' * level} {text}", heading=text, level=level)


def cut(*pages, size=200):
    return list(
        chunks([Page(number=n, state="accepted", parts=parts) for n, parts in enumerate(pages, 1)], COMPLETE, size)
    )


def test_chunks_are_cut_at_headings_and_carry_their_path_and_pages():
    first = [heading(1, "Tides"), heading(2, "Spring"), Part(markdown="High and")]
    second = [Part(markdown="low.", glue=" "), heading(2, "Neap"), Part(markdown="Mild."), heading(1, "Winds")]

    assert [(chunk.headings, chunk.pages, chunk.text) for chunk in cut(first, second)] == [
        (("Tides", "Spring"), (1, 2), "# Tides\n\n## Spring\n\nHigh and low."),
        (("Tides", "Neap"), (2,), "## Neap\n\nMild."),
        (("Winds",), (2,), "# Winds"),
    ]


def test_each_piece_of_a_long_table_or_listing_is_still_one():
    rows = [f"| port {number} | {number} m |" for number in range(40)]
    tables = cut([Part(markdown="\n".join(["| Port | Depth |", "|---|---|", *rows]))])
    listings = cut([Part(markdown="\n".join(["```", *rows, "```"]))])

    assert len(tables) > 1
    assert {tuple(chunk.text.splitlines()[:2]) for chunk in tables} == {("| Port | Depth |", "|---|---|")}
    assert [row for chunk in tables for row in chunk.text.splitlines()[2:]] == rows
    assert [row for chunk in listings for row in chunk.text.splitlines()[1:-1]] == rows


texts = st.text("abc .\n", min_size=1, max_size=500).map(lambda text: "x" + text)
parts = st.builds(Part, markdown=texts) | st.builds(heading, st.integers(1, 4), texts)


@given(st.lists(parts, max_size=12), st.integers(100, 400))
def test_chunks_keep_to_their_size_and_lose_nothing(page, size):
    found = cut(page, size=size)

    assert all(len(chunk.text) <= size for chunk in found)
    assert "".join("".join(c.text for c in found).split()) == "".join("".join(p.markdown for p in page).split())
