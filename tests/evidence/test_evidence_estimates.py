"""The survey's weights follow what makes a page costly."""

import pytest
from evidence_pages import OTHER, PROSE, new_page, opened, picture_of, write
from PIL import Image

from unabridged.contract.job.estimate import ESTIMATE_MODEL, Costs, Lesson
from unabridged.contract.page.ranges import PageSet
from unabridged.contract.page.records import PageClass


def work(tmp_path, source, **reading):
    document = opened(tmp_path, source, **reading)
    try:
        return sum(document.survey(PageSet.of([1])).work.values())
    finally:
        document.close()


def prose(lines=24):
    return picture_of(write(new_page(height=600), ((PROSE + OTHER) * 4)[:lines]))


def table():
    page = new_page(height=600)
    for row, word in enumerate(" ".join(PROSE).split()[:24]):
        for column, cell in enumerate((f"{word} freight", f"{row * 3719 + 1042:,}.50", f"lot {row * 53 + 107} north")):
            page.insert_text((30 + 130 * column, 50 + 18 * row), cell, fontname="tiro", fontsize=12)
    return picture_of(page)


def test_a_scanned_table_weighs_more_than_longer_prose_unless_one_engine_reads_both(tmp_path):
    assert work(tmp_path, table()) > 2 * work(tmp_path, prose())
    assert work(tmp_path, table(), name="fast") < work(tmp_path, prose(), name="fast")


def test_a_scans_weight_goes_by_its_writing_and_not_by_its_size_or_turn(tmp_path):
    page = prose()
    weight = work(tmp_path, page)

    assert work(tmp_path, prose(6)) < 0.5 * weight
    for other in (page.resize((page.width * 2, page.height * 2)), page.rotate(90, expand=True)):
        assert work(tmp_path, other) == pytest.approx(weight, rel=0.2)


@pytest.mark.parametrize("size", [(1, 1), (3, 9000), (9000, 3), (900, 900)])
@pytest.mark.parametrize("colour", [0, 255])
def test_a_picture_with_no_writing_weighs_little(tmp_path, size, colour):
    assert 0 < work(tmp_path, Image.new("L", size, colour)) < 0.5


def test_lessons_about_an_earlier_models_weights_are_dropped():
    lesson = {PageClass.SCANNED: Lesson(ratio=5, pages=1000)}
    earlier, later = Costs().learning(lesson), Costs().current().learning(lesson)

    assert earlier.current().factor(PageClass.SCANNED) == 1
    assert later.current().factor(PageClass.SCANNED) == pytest.approx(5, rel=0.01)
    assert (earlier.version, later.version) == ("1.1", f"{ESTIMATE_MODEL}.1")
