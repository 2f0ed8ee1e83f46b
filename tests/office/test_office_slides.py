import io

import pptx
from office_files import edited, saved, scan, tables, texts
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from unabridged.contract.page.ranges import PageSet

PLACE = (0, 0, 3_000_000, 3_000_000)


def deck(*titles):
    presentation = pptx.Presentation()
    for title in titles:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        if title:
            slide.shapes.title.text = title
            slide.placeholders[1].text = f"About {title}"
            slide.notes_slide.notes_text_frame.text = f"Say {title}"
    return presentation


def test_each_slide_is_a_unit_with_its_own_notes(files):
    first, empty, last = files.records(saved(deck("Rain", "", "Snow")))
    assert [(block.kind, block.text) for block in first.blocks] == [
        ("heading", "Rain"),
        ("list_item", "• About Rain"),
        ("quote", "Say Rain"),
    ]
    assert (empty.state, texts(last, "quote")) == ("blank", ["Say Snow"])


def test_a_slide_reads_the_same_alone_as_among_the_others(files):
    data = saved(deck("Rain", "Hail", "Snow"))
    together = files.records(data)
    document = files.open(data)
    assert (document.shape.unit, document.shape.total) == ("slide", 3)
    assert [document.read(3), document.read(3), document.read(1)] == [together[2], together[2], together[0]]
    document.close()


def test_a_cut_or_missing_slide_is_damaged_and_the_others_are_read(files):
    changes = {"ppt/slides/slide1.xml": lambda old: old[:-200], "ppt/slides/slide3.xml": None}
    records = files.records(edited(saved(deck("Rain", "Hail", "Snow")), changes))
    assert [record.state for record in records] == ["damaged", "accepted", "damaged"]


def test_a_gap_in_a_chart_does_not_shift_its_values(files):
    presentation, data = deck(""), CategoryChartData(number_format="0%")
    data.categories = ["North", "South", "West"]
    data.add_series("Share", [0.25, None, 0.5])
    chart = presentation.slides[0].shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *PLACE, data).chart
    chart.chart_title.text_frame.text = "By region"
    record = files.record(saved(presentation))
    assert texts(record, "paragraph") == ["By region"]
    assert tables(record) == [[["", "Share"], ["North", "25%"], ["South", ""], ["West", "50%"]]]


def test_a_scatter_chart_gives_both_coordinates(files):
    presentation, data = deck(""), XyChartData()
    data.add_series("Depth").add_data_point(1.5, 7)
    presentation.slides[0].shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *PLACE, data)
    assert tables(files.record(saved(presentation))) == [[["", "Depth"], ["1.5", "7"]]]


def test_a_picture_is_read_on_its_own_slide_and_weighs_on_it_alone(files):
    presentation = deck("Rain", "")
    presentation.slides[1].shapes.add_picture(io.BytesIO(scan("Only a picture is on this slide")), 0, 0)
    document = files.open(saved(presentation))
    light, heavy = (sum(document.survey(PageSet.of([number])).work.values()) for number in (1, 2))
    assert heavy > 5 * light > 0
    assert texts(document.read(2)) == ["Only a picture is on this slide"]
    document.close()
