"""Slides read in the order in which they are seen."""

import random

import pptx
import pytest
from lxml import etree
from office_files import saved, texts
from open_files import package
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Inches, Pt
from shown import markdown


def box(shapes, text, left, top, size=None):
    shape = shapes.add_textbox(Inches(left), Inches(top), Inches(2.5), Inches(0.6))
    shape.text_frame.text = text
    if size:
        shape.text_frame.paragraphs[0].runs[0].font.size = Pt(size)
    return shape


def slide(layout=6):
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[layout])


PROSE = "a sentence that goes on for a while"


@pytest.mark.parametrize(
    "places",
    [
        [("Sales", 1, 1), ("12", 6, 1), ("Staff", 1, 2), ("34", 6, 2), ("Sites", 1, 3), ("5", 6, 3)],
        [("Sales", 0, 1), ("12", 0, 3), ("Staff", 3, 1), ("34", 3, 3), ("Sites", 6, 1), ("5", 6, 3)],
        [("Intro", 3, 0), ("For", 0, 1), (f"First {PROSE}", 0, 2), ("Against", 6, 1), (f"Then {PROSE}", 6, 2)],
        [("Owner:", 1, 1), ("Ann", 4, 1.1), ("Place:", 1, 2), ("Hull", 4, 1.9)],
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_each_text_follows_its_label_however_the_boxes_were_made(files, places, seed):
    deck, page = slide()
    for place in random.Random(seed).sample(places, len(places)):
        box(page.shapes, *place)
    assert texts(files.record(saved(deck))) == [text for text, _, _ in places]


def test_placeholders_stand_where_their_layout_puts_them_and_groups_move_their_shapes(files):
    deck, page = slide(1)
    page.shapes.title.text, page.placeholders[1].text = "Title", "Body"
    group = page.shapes.add_group_shape()
    box(group.shapes, "Moved down", 1, 0)
    group.top = Inches(6.8)
    box(page.shapes, "Above", 1, 1.2)
    assert [text.removeprefix("• ") for text in texts(files.record(saved(deck)))] == [
        "Title",
        "Above",
        "Body",
        "Moved down",
    ]


@pytest.mark.parametrize(
    ("text", "size", "titles"), [("Outlook", 36, ["Outlook"]), ("Outlook", 18, []), ("42%", 60, [])]
)
def test_large_words_at_the_top_are_the_title(files, text, size, titles):
    deck, page = slide()
    box(page.shapes, PROSE, 1, 3)
    box(page.shapes, text, 1, 0.3, size)
    assert texts(files.record(saved(deck)), "heading") == titles


def test_a_box_off_the_slide_is_hidden_and_a_subscript_is_lowered(files):
    deck, page = slide()
    box(page.shapes, "Parked", -4, 1)
    lowered = box(page.shapes, "CO", 1, 1).text_frame.paragraphs[0].add_run()
    lowered.text = "2"
    lowered.font._element.set("baseline", "-25000")
    assert markdown(files, saved(deck)) == ["CO<sub>2</sub>"]
    assert markdown(files, saved(deck), keep_hidden=True)[-1] == "[hidden: Parked]"


def test_an_open_document_slide_is_read_in_the_same_order(files):
    frames = "".join(
        f'<draw:frame x="{x}cm" y="{y}cm" width="5cm" height="1cm"><draw:text-box><text:p>{text}</text:p>'
        "</draw:text-box></draw:frame>"
        for text, x, y in [("34", 9, 4), ("Staff", 1, 4), ("Sales", 1, 2), ("12", 9, 2)]
    )
    data = package("presentation", f"<draw:page><draw:g>{frames}</draw:g></draw:page>")
    assert texts(files.record(data)) == ["Sales", "12", "Staff", "34"]


def test_a_box_that_moves_onto_the_slide_is_shown(files):
    deck, page = slide()
    target = f'<spTgt spid="{box(page.shapes, "Arriving", -4, 1).shape_id}"/>'
    motion = f"<animMotion><cBhvr><tgtEl>{target}</tgtEl></cBhvr></animMotion>"
    page._element.append(etree.fromstring(f'<timing xmlns="{page._element.nsmap["p"]}">{motion}</timing>'))
    assert markdown(files, saved(deck)) == ["Arriving"]


def test_a_group_that_gives_no_inner_size_does_not_scale_its_shapes(files):
    deck, page = slide()
    group = page.shapes.add_group_shape()
    box(group.shapes, "Grouped", 1, 1)
    frame = group._element.grpSpPr.xfrm
    frame.chOff.x = frame.chOff.y = frame.chExt.cx = frame.chExt.cy = 0
    assert markdown(files, saved(deck)) == ["Grouped"]


@pytest.mark.parametrize("themed", [False, True])
@pytest.mark.parametrize("ground", ["none", "shape elsewhere", "shape", "own fill", "slide", "layout", "master shape"])
def test_white_text_is_hidden_only_with_nothing_behind_it(files, ground, themed):
    deck, page = slide()
    if "shape" in ground:
        panel = page.shapes.add_shape(1, 0, Inches(4 if ground == "shape elsewhere" else 0), Inches(5), Inches(2))
        if ground == "master shape":
            deck.slide_master.shapes._spTree.append(panel._element)
    shape = box(page.shapes, "Pale", 1, 1)
    colour = shape.text_frame.paragraphs[0].runs[0].font.color
    if themed:
        colour.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    else:
        colour.rgb = RGBColor(255, 255, 255)
    if filled := {"own fill": shape, "slide": page.background, "layout": page.slide_layout.background}.get(ground):
        filled.fill.solid()
        filled.fill.fore_color.rgb = RGBColor(0, 0, 90)
    assert markdown(files, saved(deck)) == ([] if ground in ("none", "shape elsewhere") else ["Pale"])
