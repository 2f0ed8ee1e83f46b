"""A photographed page comes back flat and whole, and a flat one is left alone."""

import cv2
import numpy as np
import pytest
from photo_pages import GROUNDS, KINDS, faults, ground, mapped, page, photo

from unabridged.convert.ocr.sheet import squared

QUARTER_LINE_PIXELS = 5.5


def assert_square(flat, shot, upright_pixels=QUARTER_LINE_PIXELS, proportions=0.05, ragged=False):
    sheet = squared(shot.grey)
    assert sheet is not None
    level, upright, stretch, lost = faults(flat, shot, sheet, ragged)
    assert level < QUARTER_LINE_PIXELS
    assert upright < upright_pixels
    assert stretch < proportions
    assert lost == 0
    return sheet


def shows(sheet, box):
    """Whether the picture still has the contrast of writing where this box of the photo went."""
    left, top, right, bottom = box
    corners = mapped(np.linalg.inv(np.reshape(sheet.back, (3, 3))), [(left, top), (right, bottom)]).round().astype(int)
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    inside = min(left, top) >= 0 and right <= sheet.grey.shape[1] and bottom <= len(sheet.grey)
    return inside and np.ptp(sheet.grey[top:bottom, left:right]) > 25


@pytest.mark.parametrize(("seed", "on"), list(enumerate(GROUNDS * 2)))
def test_a_sheet_on_a_ground_is_squared_and_cut_out_with_no_fringe(seed, on):
    flat = page(KINDS[(seed + seed // 5) % 5], seed)
    shot = photo(flat, seed, on, fill=0.62)
    sheet = assert_square(flat, shot)

    (height, width), margin = flat.shape, 8
    seen = cv2.contourArea(mapped(shot.forth, [(0, 0), (width, 0), (width, height), (0, height)]).astype(np.float32))
    assert sheet.grey.size == pytest.approx(seen, rel=0.08)
    for side in range(4):
        turned = cv2.blur(np.rot90(sheet.grey, side), (5, 1)).astype(float)
        assert (turned[:margin].min(axis=0) > 0.88 * turned[margin]).all()


@pytest.mark.parametrize("seed", range(20, 25))
@pytest.mark.parametrize("how", [{"thumb": True, "shadow": 0.5}, {"fill": 0.85, "shift": 0.2}], ids=["held", "cut"])
def test_a_thumb_a_shadow_or_a_side_out_of_the_frame_does_not_mislead(seed, how):
    flat = page(KINDS[seed % 5], seed)
    assert_square(flat, photo(flat, seed, GROUNDS[(seed + 2) % 5], **how), upright_pixels=12)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS * 2, 30)))
def test_a_page_that_fills_the_photo_is_squared_by_its_writing(seed, kind):
    flat = page(kind, seed)
    slack = {"upright_pixels": 12, "proportions": 0.08, "ragged": kind == "prose"}
    assert_square(flat, photo(flat, seed, "paper", fill=1, tilt=(10, 20), turn=5), **slack)


def test_a_sheet_that_lies_sideways_stays_sideways():
    flat = np.ascontiguousarray(np.rot90(page("bill", 1)))
    assert_square(flat, photo(flat, 1, fill=0.35, turn=10))


def test_the_same_photo_gives_the_same_bytes():
    shot = photo(page("table", 2), 2, "cloth")
    first, second = squared(shot.grey), squared(shot.grey.copy())
    assert first.back == second.back
    assert np.array_equal(first.grey, second.grey)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_flat_pages_are_left_alone(seed, kind):
    flat = page(kind, seed, dpi=200)
    height, width = flat.shape
    bordered = cv2.copyMakeBorder(flat, 50, 20, 70, 0, cv2.BORDER_CONSTANT, value=(10,))
    panel = cv2.copyMakeBorder(flat, 200, 200, 500, 500, cv2.BORDER_CONSTANT, value=(120,))
    pictures = [flat, 255 - flat, bordered, panel, np.ascontiguousarray(flat.T)]
    for degrees, around in ((1.5, 0), (-4, 0), (7, 255), (-20, 255)):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        pictures.append(cv2.warpAffine(flat, turn, (width, height), borderValue=(around,)))
    assert [index for index, picture in enumerate(pictures) if squared(picture)] == []


def test_pictures_with_no_page_are_left_alone():
    random = np.random.default_rng(0)
    pictures = [ground(on, (900, 700), random).clip(0, 255).astype(np.uint8) for on in GROUNDS]
    pictures += [random.integers(0, 256, shape, np.uint8) for shape in ((1, 1), (3, 5000), (64, 64), (700, 900))]
    pictures.append(photo(np.full((1400, 1000), 255, np.uint8), 0).grey)
    assert [index for index, picture in enumerate(pictures) if squared(picture)] == []


@pytest.mark.parametrize(
    ("words", "size", "shade", "on"),
    [
        ("Paid 12.50", 1, 240, "dark"),
        ("7", 1, 40, "faint"),
        ("copy", 1, 135, "faint"),
        ("PAID", 4, 20, "faint"),
        ("Table 12", 1.5, 250, "wood"),
        ("Table 12", 1.5, 250, "cloth"),
    ],
)
def test_writing_beside_the_sheet_is_kept(words, size, shade, on):
    shot = photo(page("bill", 3), 3, on, fill=0.6, turn=8)
    (width, height), _ = cv2.getTextSize(words, cv2.FONT_HERSHEY_SIMPLEX, size, 2)
    cv2.putText(shot.grey, words, (500, 1700), cv2.FONT_HERSHEY_SIMPLEX, size, (shade,), 2, cv2.LINE_AA)
    sheet = squared(shot.grey)
    assert sheet is None or shows(sheet, (500, 1700 - height, 500 + width, 1700))


@pytest.mark.parametrize("seed", range(4))
def test_a_second_receipt_is_kept(seed):
    flats = [page("receipt", seed), page("receipt", seed + 9)]
    shots = [
        photo(flats[0], seed, fill=0.6, shift=-0.22, turn=6),
        photo(flats[1], seed + seed % 2, fill=0.3 + 0.1 * seed, shift=0.25, turn=6),
    ]
    sheet = squared(np.maximum(shots[0].grey, shots[1].grey))
    assert sheet is None or [faults(flat, shot, sheet)[3] for flat, shot in zip(flats, shots, strict=True)] == [0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_a_facing_page_and_a_page_around_a_panel_are_kept(seed):
    prose = page("prose", seed)
    spread = np.hstack((page("bill", seed), (prose[:, 100:] * 0.7).astype(np.uint8)))
    framed = (prose * 0.75).astype(np.uint8)
    framed[300:1200, 250:850] = page("bill", seed)[100:1000, 80:680]
    for flat, fill in ((spread, 0.5), (framed, 1.1)):
        shot = photo(flat, seed, fill=fill, turn=5)
        sheet = squared(shot.grey)
        assert sheet is None or faults(np.where(flat < 100, 0, 255), shot, sheet)[3] == 0


def test_a_slanted_label_on_a_flat_page_is_no_sheet():
    flat = (page("prose", 5) * 0.8).astype(np.uint8)
    label = page("bill", 5)[100:600, 80:680]
    turn = cv2.getRotationMatrix2D((0, 0), 9, 1) + np.array([[0, 0, 200], [0, 0, 500]])
    cv2.warpAffine(label, turn, flat.shape[::-1], flat, borderMode=cv2.BORDER_TRANSPARENT)
    assert squared(flat) is None


def test_writing_at_the_very_edge_of_a_sheet_keeps_its_ink():
    flat = page("bill", 6)[:, 104:-104].copy()
    shot = photo(flat, 6, fill=0.7)
    sheet = squared(shot.grey)
    y, x = np.nonzero(flat < 60)
    seen = mapped(shot.forth, np.column_stack((x, y)))
    placed = mapped(np.linalg.inv(np.reshape(sheet.back, (3, 3))), seen).round().astype(int)
    before = shot.grey[tuple(seen.round().astype(int).T[::-1])].astype(int)
    assert (cv2.erode(sheet.grey, np.ones((3, 3)))[tuple(placed.T[::-1])] < before + 25).all()
