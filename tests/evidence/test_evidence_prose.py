"""Clean prose is read from fewer pixels, and whatever needs them all gets them."""

import cv2
import numpy as np
import pytest
from evidence_pages import OTHER, PROSE, read, says, scan, text_of

from unabridged.convert.ocr import hocr, tesseract
from unabridged.convert.ocr.components import components_of
from unabridged.convert.ocr.proofread import proofread

PAGE = (*PROSE, *OTHER)


@pytest.fixture
def widths(monkeypatch):
    """Of each whole page that Tesseract is handed."""
    seen, real = [], tesseract.hocr

    def watched(grey, lang, segmentation=tesseract.AUTOMATIC):
        seen.extend([grey.shape[1]] * (segmentation == tesseract.AUTOMATIC))
        return real(grey, lang, segmentation)

    monkeypatch.setattr(tesseract, "hocr", watched)
    return seen


def test_fine_prose_is_read_from_fewer_pixels_than_coarse_and_keeps_its_place(tmp_path, widths):
    coarse, fine = (read(tmp_path, scan(PAGE, dpi=dpi)) for dpi in (220, 330))
    assert says(fine, PAGE) and text_of(fine) == text_of(coarse)
    assert widths[1] < widths[0]
    places = [np.array(record.blocks[0].box) / record.width for record in (coarse, fine)]
    assert np.allclose(*places, atol=0.01)


def test_a_page_of_many_numbers_is_read_at_full_size(tmp_path, widths):
    lines = [*PROSE, *OTHER, "Tides were 1.1 2.4 3.7 4.3 5.9 6.2 7.5 8.8 9.6 metres", "and 1.4 2.7 3.1 4.9 5.2 6.6 7.3"]
    assert "1.1 2.4 3.7 4.3 5.9" in text_of(read(tmp_path, scan(lines, dpi=330)))
    assert widths[-1] > 1.2 * widths[0]


def test_proofreading_finds_a_lost_point_a_lost_space_and_a_wrong_letter():
    text = "The tide rose 4.3 metres above the harbour wall"
    grey = np.asarray(scan([text], dpi=270))
    (line,) = hocr.parse(tesseract.hocr(grey, "eng")).lines
    number, above, the, harbour = (line.words[index] for index in (3, 5, 6, 7))
    number.text, harbour.text, harbour.confidence = "43", "harhour", 0.6
    line.words[5:7] = [hocr.SeenWord("abovethe", (*above.box[:2], *the.box[2:]), 0.9)]
    proofread([line], grey, 20, "eng")
    assert hocr.join(line.words) == text


@pytest.mark.parametrize("font", ["tiro", "helv"])
def test_proofreading_never_splits_a_number_at_its_narrow_ones(font):
    lines = [
        "They paid $3,126.93 on 13/3/2020 and",
        "then 411.17 on 10/12/2028 at 11:15",
        "for 2,118 of the 1.11 metre planks",
    ]
    grey = np.asarray(scan(lines, dpi=300, font=font))
    seen = hocr.parse(tesseract.hocr(grey, "eng")).lines
    proofread(seen, grey, 23, "eng")
    assert [hocr.join(line.words) for line in seen] == lines


@pytest.mark.parametrize("share", [0.02, 0.4, 0.9])
def test_blots_are_measured_as_opencv_measures_them(share):
    ink = (np.random.default_rng(5).random((70, 90)) < share).view(np.uint8)
    _, labels, blots, _ = cv2.connectedComponentsWithStats(ink)
    assert np.array_equal(components_of(ink)[0], labels)
    assert np.array_equal(components_of(ink)[1][1:], blots[1:])
