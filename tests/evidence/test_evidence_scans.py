"""Pictures of pages: read where they can be, doubted where they cannot, and blank only when they are."""

import base64
import os
import shutil

import numpy as np
import pymupdf
import pytest
from evidence_pages import (
    CHINESE,
    FRENCH,
    OTHER,
    PROSE,
    RUSSIAN,
    encoded,
    engraving,
    new_page,
    opened,
    photograph,
    picture_of,
    read,
    read_all,
    says,
    scan,
    scribbles,
    text_of,
    write,
)
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageOps

from unabridged.contract.page.records import PageState
from unabridged.contract.receipt.stop import Stopped, StopReason
from unabridged.contract.request.profile import Fallback
from unabridged.convert.formats.picture import document
from unabridged.convert.formats.picture.document import embedded_page
from unabridged.convert.ocr import tesseract


def speckled(picture, share):
    pixels = np.array(picture)
    flipped = np.random.default_rng(3).random(pixels.shape) < share
    return Image.fromarray(np.where(flipped, 255 - pixels, pixels))


def shadowed(picture):
    return Image.fromarray((np.array(picture) * np.linspace(0.45, 0.95, picture.width)).astype(np.uint8))


def with_exif_turn(picture):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 5
    return picture.transpose(Image.Transpose.TRANSPOSE), exif


def on_clear_ground(picture, shade):
    return Image.merge("LA", (Image.new("L", picture.size, shade), ImageOps.invert(picture)))


WAYS = {
    "upside down": lambda page: page.rotate(180),
    "on its left side": lambda page: page.rotate(90, expand=True),
    "on its right side and skewed": lambda page: page.rotate(274, Image.BICUBIC, expand=True, fillcolor=255),
    "skewed": lambda page: page.rotate(-9, Image.BICUBIC, expand=True, fillcolor=255),
    "coarse": lambda page: page.resize((page.width // 2, page.height // 2), Image.LANCZOS),
    "very fine": lambda page: page.resize((page.width * 5, page.height * 5), Image.BICUBIC),
    "faint": lambda page: page.point(lambda tone: 170 + tone // 3),
    "in shadow": shadowed,
    "white on black": ImageOps.invert,
    "speckled": lambda page: speckled(page, 0.04),
    "black on a clear ground": lambda page: on_clear_ground(page, 0),
    "white on a clear ground": lambda page: on_clear_ground(page, 255),
    "sixteen bits": lambda page: Image.fromarray(np.array(page, np.uint16) * 200 + 3000),
    "cmyk": lambda page: encoded(page.convert("CMYK"), "JPEG", quality=90),
    "mirrored by exif in a jpeg": lambda page: encoded(with_exif_turn(page)[0], "JPEG", exif=with_exif_turn(page)[1]),
    "mirrored by exif in a tiff": lambda page: encoded(with_exif_turn(page)[0], "TIFF", exif=with_exif_turn(page)[1]),
    "a fax with oblong pixels": lambda page: encoded(
        page.resize((page.width * 2, page.height)), "TIFF", dpi=(400, 200)
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_scan_reads_the_same_however_it_was_made(tmp_path, way):
    record = read(tmp_path, WAYS[way](scan()))
    assert (record.state, record.route) == (PageState.ACCEPTED, "ocr")
    assert says(record, PROSE)
    assert record.confidence > 0.8


def test_each_frame_of_a_tiff_is_a_page(tmp_path):
    frames = [scan(), Image.new("L", (800, 500), 255), scan(OTHER).convert("RGB")]
    first, second, third = read_all(tmp_path, encoded(frames[0], "TIFF", save_all=True, append_images=frames[1:]))
    assert says(first, PROSE) and says(third, OTHER)
    assert second.state is PageState.BLANK


def test_a_frame_reads_the_same_whichever_was_read_before(tmp_path):
    frames = [scan(OTHER, dpi=150).convert("P"), scan(OTHER, dpi=120).convert("RGB"), scan(OTHER[:1])]
    document = opened(tmp_path, encoded(frames[0], "TIFF", save_all=True, append_images=frames[1:], dpi=(150, 150)))
    forwards = [document.read(number) for number in (1, 2, 3)]
    assert [document.read(number) for number in (3, 2, 1)] == forwards[::-1]
    document.close()


UNREADABLE = {
    "handwriting": scribbles,
    "noise": lambda: Image.fromarray(np.random.default_rng(4).integers(0, 256, (400, 500), np.uint8)),
    "drowned in specks": lambda: speckled(scan(dpi=130), 0.3),
    "out of focus": lambda: scan().filter(ImageFilter.GaussianBlur(5)),
    "too coarse": lambda: scan(dpi=30),
    "black": lambda: Image.new("L", (800, 500), 5),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_may_hold_text_and_cannot_be_read_is_doubtful(tmp_path, kind):
    assert read(tmp_path, UNREADABLE[kind]()).state is PageState.DOUBTFUL


def test_handwriting_under_print_is_not_passed_over(tmp_path):
    page = Image.new("L", (1200, 1100), 255)
    page.paste(scan())
    page.paste(scribbles(), (0, 450))
    record = read(tmp_path, page)
    assert record.state is PageState.DOUBTFUL
    assert "harbour pilot" in text_of(record)


@pytest.mark.parametrize("art", [photograph, engraving])
def test_a_picture_without_text_is_accepted_and_gives_no_words(tmp_path, art):
    record = read(tmp_path, art())
    assert (record.state, record.blocks) == (PageState.ACCEPTED, ())
    assert record.notes == ("a picture or drawing was not read as text",)


def test_an_engraving_gives_its_caption_and_nothing_more(tmp_path):
    page = Image.new("L", (1200, 1000), 255)
    page.paste(scan(OTHER), (0, 620))
    page.paste(engraving(), (100, 60))
    record = read(tmp_path, page)
    assert record.state is PageState.ACCEPTED
    assert says(record, OTHER)


def test_a_sideways_label_on_an_upright_page_is_read(tmp_path):
    page = write(new_page(), PROSE)
    page.insert_text((400, 200), "Depth in fathoms", rotate=90, fontsize=11)
    assert "Depth in fathoms" in text_of(read(tmp_path, picture_of(page)))


def test_a_pale_heading_over_black_text_is_read(tmp_path):
    page = write(write(new_page(), ["Crossing by night"], top=30, font="hebo", color=(0.68, 0.68, 0.68)), PROSE, top=60)
    assert says(read(tmp_path, picture_of(page)), ["Crossing by night", *PROSE])


def test_dot_leaders_on_a_scan_make_no_words(tmp_path):
    entries = [("Harbours", "12"), ("Ferries", "31"), ("Lighthouses", "48")]
    record = read(tmp_path, scan([f"{title} {'. ' * 45}{page}" for title, page in entries]))
    assert record.state is PageState.ACCEPTED
    assert sorted(text_of(record).split()) == sorted(word for entry in entries for word in entry)


def test_small_type_on_a_large_sheet_is_not_shrunk_away(tmp_path):
    page_text = Image.new("L", (7000, 5000), 255)
    page_text.paste(scan(dpi=120), (300, 200))
    assert says(read(tmp_path, page_text), PROSE)


def test_tinted_dusty_paper_is_blank_and_one_small_word_is_not(tmp_path):
    paper = shadowed(Image.new("L", (1200, 1600), 255))
    for x in range(100, 1100, 170):
        ImageDraw.Draw(paper).ellipse((x, x, x + 2, x + 2), fill=0)
    assert read(tmp_path, paper).state is PageState.BLANK
    record = read(tmp_path, picture_of(write(new_page(height=600), ["Finis"], top=300, size=9)))
    assert (record.state, text_of(record)) == (PageState.ACCEPTED, "Finis")


def test_every_cell_of_a_ruled_table_is_read(tmp_path):
    rows = [("Berth", "Ships", "Cranes"), ("North", "7", "12"), ("South", "4", "3"), ("Inner", "25", "6")]
    page = new_page()
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            box = pymupdf.Rect(40 + 100 * x, 40 + 24 * y, 140 + 100 * x, 64 + 24 * y)
            page.draw_rect(box, fill=None if y else (0.15, 0.15, 0.15))
            page.insert_text((box.x0 + 8, box.y1 - 8), cell, fontsize=11, color=(0, 0, 0) if y else (1, 1, 1))
    (table,) = read(tmp_path, picture_of(page, 300).rotate(1, Image.BICUBIC, fillcolor=255)).blocks
    assert {(cell.row, cell.column): cell.text for cell in table.cells} == {
        (y, x): cell for y, row in enumerate(rows) for x, cell in enumerate(row)
    }


@pytest.fixture
def only_english(tmp_path_factory, monkeypatch):
    """Tesseract as Debian installs it."""
    folder = tmp_path_factory.mktemp("tessdata")
    for code in ("eng", "osd"):
        (folder / f"{code}.traineddata").symlink_to(tesseract.installed()[code])
    monkeypatch.setenv("TESSDATA_PREFIX", str(folder))
    tesseract.installed.cache_clear()
    yield folder
    tesseract.installed.cache_clear()


FOREIGN = {"fra": (FRENCH, "tiro"), "rus": (RUSSIAN, "tiro"), "chi_sim": (CHINESE * 2, "cjk")}


@pytest.mark.parametrize("code", FOREIGN)
def test_another_language_is_read_with_its_own_data_where_that_is_installed(tmp_path, code):
    lines, font = FOREIGN[code]
    record = read(tmp_path, scan(lines, font=font, size=13))
    if code in tesseract.installed():
        assert record.state is PageState.ACCEPTED and says(record, lines)
    else:
        assert record.state is PageState.DOUBTFUL and "--lang" in record.reason


@pytest.mark.parametrize("code", ["fra", "rus"])
def test_without_its_data_another_language_is_doubtful_and_the_option_is_named(tmp_path, only_english, code):
    lines, font = FOREIGN[code]
    record = read(tmp_path, scan(lines, font=font, size=13))
    assert record.state is PageState.DOUBTFUL
    assert f"--lang {code}" in record.reason


def test_a_language_that_is_not_installed_stops_on_opening(tmp_path, only_english):
    for source in (scan(), write(new_page(), PROSE)):
        with pytest.raises(Stopped, match="deu") as raised:
            opened(tmp_path, source, lang="eng+deu")
        assert raised.value.stop.reason is StopReason.LANGUAGE_MISSING


def test_the_versions_follow_the_language_data_and_not_its_place(only_english, tmp_path, monkeypatch):
    here = tesseract.versions()
    shutil.copytree(only_english, tmp_path / "moved", symlinks=True)
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path / "moved"))
    tesseract.installed.cache_clear()
    assert tesseract.versions() == here
    (tmp_path / "moved" / "osd.traineddata").unlink()
    tesseract.installed.cache_clear()
    assert tesseract.versions()["tessdata"] != here["tessdata"]


@pytest.mark.parametrize("mishap", ["ulimit -f 0", "trap '' XFSZ; ulimit -f 0", "kill -9 $$"])
def test_a_tesseract_that_is_killed_or_cannot_write_an_orientation_blames_the_machine(tmp_path, monkeypatch, mishap):
    document = opened(tmp_path, scan(OTHER).rotate(180))
    wrapper = tmp_path / "tesseract"
    wrapper.write_text(f'#!/bin/sh\n{mishap}\nexec "{shutil.which("tesseract")}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(OSError, match="Tesseract"):
        document.read(1)
    document.close()


def test_type_that_needs_more_pixels_than_the_cap_is_a_declared_fallback(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_OCR_PIXELS", 500_000)
    record = read(tmp_path, scan(dpi=260))
    assert (record.state, record.fallback) == (PageState.FALLBACK, Fallback.REDUCED_RESOLUTION)
    assert says(record, PROSE)


def test_quick_ocr_says_so_even_when_it_is_doubtful(tmp_path):
    record = read(tmp_path, scan(), quick=True)
    assert (record.state, record.fallback) == (PageState.FALLBACK, Fallback.QUICK_OCR)
    assert says(record, PROSE)
    doubtful = read(tmp_path, scribbles(), quick=True)
    assert doubtful.state is PageState.DOUBTFUL and doubtful.clock_shaped


def test_a_picture_inside_an_office_file_is_read_if_it_can_hold_text(tmp_path):
    def inside(data):
        return read(tmp_path, b'<html><img src="data:image/png;base64,%s">' % base64.b64encode(data))

    assert says(inside(encoded(scan(), "GIF")), PROSE)
    assert [(block.kind, block.text) for block in inside(encoded(photograph())).blocks] == [("figure", "")]
    assert embedded_page(encoded(Image.new("L", (8, 8)))) is None
    assert embedded_page(b"\x01\0\0\0 not a picture") is None
