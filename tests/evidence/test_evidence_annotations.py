"""Comments on a PDF are given, and so is the text that any other annotation shows."""

import pymupdf
import pytest
from evidence_pages import CHINESE, PROSE, new_page, read, text_of, write

from unabridged.contract.page.records import PageState

BODY = " ".join(PROSE)


def comments(record):
    return [block.text for block in record.blocks if block.kind == "quote"]


def signed(annotation, text, author=""):
    annotation.set_info(content=text, title=author)
    return annotation


def with_annotation(keys):
    page = write(new_page(), PROSE)
    pdf = page.parent
    look, annotation = pdf.get_new_xref(), pdf.get_new_xref()
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    pdf.update_object(look, f"<</Subtype/Form/BBox[0 0 200 30]/Resources<</Font<</F{font}>>>>>>")
    pdf.update_stream(look, b"BT /F 12 Tf 4 10 Td (Pay only 900) Tj ET")
    pdf.update_object(annotation, f"<</Type/Annot/Rect[30 20 230 50]{keys.replace('LOOK', f'/AP<</N {look} 0 R>>')}>>")
    pdf.xref_set_key(page.xref, "Annots", f"[{annotation} 0 R]")
    return page


@pytest.mark.parametrize("rotation", [0, 90])
def test_comments_are_given_from_the_top_with_their_authors_words_and_replies(tmp_path, rotation):
    page = write(new_page(), PROSE)
    page.add_text_annot((340, 180), "Do not sign.\rAsk first.")
    first = signed(page.add_highlight_annot(page.search_for("the wheel. Fog")), "Which one?", "Ida")
    signed(page.add_underline_annot(page.search_for("half speed")), "Too fast")
    signed(page.add_text_annot((340, 200), ""), "The big one.", "Tom").set_irt_xref(first.xref)
    page.add_highlight_annot(page.search_for("cranes"))
    page.set_rotation(rotation)
    record = read(tmp_path, page)
    assert (record.state, record.notes) == (PageState.ACCEPTED, ())
    assert comments(record) == [
        'Comment (Ida) on "the wheel. Fog": Which one?',
        "Comment (Tom): The big one.",
        'Comment on "half speed": Too fast',
        "Comment: Do not sign.\nAsk first.",
    ]


def test_a_comment_on_unspaced_text_quotes_only_what_is_marked(tmp_path):
    page = write(new_page(), CHINESE, font="cjk")
    signed(page.add_highlight_annot(page.search_for("河边")), "Where?")
    assert comments(read(tmp_path, page)) == ['Comment on "河边": Where?']


def test_a_comment_quotes_nothing_that_is_hidden(tmp_path):
    page = write(write(new_page(), PROSE), ["Code 4471"], top=160, color=(1, 1, 1))
    signed(page.add_underline_annot(page.search_for("Code 4471")), "Gone")
    assert comments(read(tmp_path, page)) == ["Comment: Gone"]


def test_a_text_box_is_given_once(tmp_path):
    page = write(new_page(), PROSE)
    page.add_freetext_annot(pymupdf.Rect(30, 150, 100, 200), "Pay only what we agreed on")
    assert text_of(read(tmp_path, page)) == f"{BODY} Pay only what we agreed on"


@pytest.mark.parametrize(
    ("keys", "added"),
    [
        ("/Subtype/Acme LOOK", " Pay only 900"),
        ("/Subtype/Acme LOOK/Contents(Pay only 900)", " Pay only 900"),
        ("/Subtype/Acme/Contents(Pay only 900)", " Comment: Pay only 900"),
        ("/Subtype/Text/RC(<body><p>Pay &amp; go</p></body>)", " Comment: Pay & go"),
        ("/Subtype/Text/F 2/Contents(Accepted set by Ida)", ""),
        ("/Subtype/Link", ""),
    ],
)
def test_an_annotation_of_any_kind_gives_what_it_shows(tmp_path, keys, added):
    record = read(tmp_path, with_annotation(keys))
    assert (record.state, text_of(record)) == (PageState.ACCEPTED, BODY + added)


@pytest.mark.parametrize("kind", ["Link", "Widget"])
def test_text_that_only_a_viewer_draws_makes_the_page_doubtful(tmp_path, kind):
    record = read(tmp_path, with_annotation(f"/Subtype/{kind} LOOK"))
    assert record.state is PageState.DOUBTFUL
    assert [(each.kind, each.region) for each in record.findings] == [("annotation", (30, 170, 230, 200))]
