"""HEIC, WebP, AVIF, GIF and BMP files are read as PNG files are."""

import base64
import io
import struct

import numpy as np
import pillow_heif
import pytest
from evidence_pages import OTHER, PROSE, encoded, opened, read, read_all, says, scan
from picture_files import animated, heic
from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageOps

from unabridged.contract.page.findings import Weight
from unabridged.contract.receipt.stop import Stopped, StopReason
from unabridged.contract.request import media
from unabridged.convert.formats.picture import frames
from unabridged.convert.formats.picture.animation import MOST_STILLS
from unabridged.convert.interfaces import Damaged

TYPES = {"HEIF": media.HEIF, "WEBP": media.WEBP, "AVIF": media.AVIF, "GIF": media.GIF, "BMP": media.BMP}
ANIMATIONS = ["GIF", "PNG", "WEBP", "AVIF"]


def saved(picture, kind, **how):
    return heic(picture, **how) if kind == "HEIF" else encoded(picture, kind, speed=10, **how)


def card(words, mode="L", paper="white", ink="black", cursor=False):
    picture = Image.new(mode, (400, 120), paper)
    draw = ImageDraw.Draw(picture)
    draw.text((10, 20), words, ink, ImageFont.load_default(22))
    if cursor:
        draw.rectangle((370, 20, 380, 44), ink)
    return picture


def pages(tmp_path, data):
    """Each page's pixels, and what the format says of it."""
    document, found = opened(tmp_path, data)._document, []
    try:
        for number in range(1, document.shape.total + 1):
            with document.page(number) as page:
                found.append((page.picture().grey, list(page.findings())))
    finally:
        document.close()
    return found


def shows(grey, picture):
    return grey.shape == picture.size[::-1] and np.abs(grey.astype(int) - picture.convert("L")).max() < 90


@pytest.mark.parametrize("kind", TYPES)
def test_each_format_is_known_by_its_content_and_read(tmp_path, kind):
    data = saved(scan(dpi=150), kind)
    assert {media.sniff(data[: media.HEAD_BYTES], suffix) for suffix in ("", ".png", ".csv")} == {TYPES[kind]}
    assert f".{kind.lower()}" in media.DOCUMENT_SUFFIXES
    record = read(tmp_path, data)
    assert record.state == "accepted"
    assert says(record, PROSE)


@pytest.mark.parametrize(
    ("head", "suffix", "media_type"),
    [
        (b"BMI,Height,Weight\n22,180,71\n", ".csv", media.CSV),
        ("BM,Height,Weight\n22,180,71\n".encode("utf-16-le"), ".csv", media.CSV),
        (b"GIF89a,1989\nGIF87a,1987\n", ".csv", media.CSV),
        (b"RIFF,12,WEBP,3\n", ".csv", media.CSV),
        (b"the ftypheic brand,1\n", ".csv", media.CSV),
        (b"GIF89a\1\0\1\0\0\0\0;%PDF-1.4", ".pdf", media.PDF),
        (b"<html><body>A picture's page", ".gif", media.HTML),
        (b"RIFF\0\0\0\0WAVEfmt ", "", media.UNKNOWN),
        (b"\0\0\0\x14ftypisom\0\0\0\0mp41\0\0\0\0heic", "", media.UNKNOWN),
        (b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", "", media.AVIF),
        (b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic", "", media.HEIF),
    ],
)
def test_what_only_starts_like_a_picture_keeps_its_type(head, suffix, media_type):
    assert media.sniff(head, suffix) == media_type


@pytest.mark.parametrize("kind", ["HEIF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(tmp_path, kind, orientation):
    stored, exif = card("Paid 12.50"), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(stored, exif=exif))))
    ((grey, _),) = pages(tmp_path, saved(stored, kind, exif=exif.tobytes()))
    assert shows(grey, upright)


@pytest.mark.parametrize("kind", ["HEIF", "WEBP", "AVIF", "GIF"])
@pytest.mark.parametrize("ink", ["black", "white"])
def test_writing_on_a_clear_ground_shows(tmp_path, kind, ink):
    clear = Image.new("RGBA", (400, 120), ink)
    clear.putalpha(card("Paid 12.50", paper="black", ink="white"))
    ((grey, _),) = pages(tmp_path, saved(clear, kind))
    assert np.ptp(grey[:60]) > 40
    assert np.ptp(grey[70:]) < 10


def test_ten_bits_keep_their_greys(tmp_path):
    picture, data = card("Paid 12.50", "RGB", paper=(180, 180, 180)), io.BytesIO()
    pillow_heif.from_bytes("RGB;16", picture.size, (np.asarray(picture).astype("<u2") * 257).tobytes()).save(data)
    assert pillow_heif.open_heif(data).info["bit_depth"] == 10
    ((grey, _),) = pages(tmp_path, data.getvalue())
    assert shows(grey, picture)
    assert abs(np.median(grey) - 180) < 4


def test_a_heic_has_a_page_for_each_picture_and_none_for_thumbnails_or_padded_metadata(tmp_path):
    pictures, exif = [card("First"), card("Second").rotate(90, expand=True), card("Third")], Image.Exif()
    exif[ExifTags.Base.MakerNote] = bytes(4000)
    found = pages(tmp_path, heic(*pictures, primary_index=1, thumbnails=[64], exif=exif.tobytes()))
    assert [shows(grey, picture) for (grey, _), picture in zip(found, pictures, strict=True)] == [True] * 3


@pytest.mark.parametrize("kind", ANIMATIONS)
def test_an_animation_has_a_page_for_each_frame_with_something_of_its_own(tmp_path, kind):
    typed = [card(words) for words in ("", "Total", "Total due", "Total due 38.20")]
    blinking = [card("Total due 88.20", cursor=bool(frame % 2)) for frame in range(60)]
    (first, _), (second, said) = pages(tmp_path, animated(kind, typed + blinking))
    assert shows(first, typed[-1])
    assert shows(second, blinking[1])
    assert [finding.weight for finding in said] == [Weight.NOTE]


def test_an_animation_with_too_many_different_frames_is_in_doubt(tmp_path):
    found = pages(tmp_path, animated("GIF", [card(f"Step {number}") for number in range(100, 200)]))
    assert len(found) == MOST_STILLS
    assert [finding.weight for finding in found[-1][1]] == [Weight.MATERIAL]


def test_an_animation_too_long_to_look_through_is_in_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_MOST_ANIMATION_PIXELS", 500_000)
    data = animated("GIF", [card("Please wait", cursor=bool(frame % 2)) for frame in range(30)])
    assert [record.state for record in read_all(tmp_path, data)] == ["doubtful"]


def test_a_gif_cut_between_its_frames_is_not_a_shorter_one(tmp_path):
    data = animated("GIF", [card("First"), card("Second")])
    with pytest.raises((Damaged, Stopped)):
        pages(tmp_path, data[: data.rindex(b"\x21\xf9\x04")])
    assert len(pages(tmp_path, encoded(card("First"), "GIF")[:-1])) == 1


@pytest.mark.parametrize(("kind", "how"), [("BMP", {}), ("WEBP", {"lossless": True, "method": 0, "quality": 0})])
def test_black_is_no_damage(tmp_path, kind, how):
    picture = ImageOps.invert(scan(dpi=100).convert("RGB"))
    ((grey, _),) = pages(tmp_path, encoded(picture, kind, **how))
    assert shows(grey, picture)


def claiming(kind, side):
    data = bytearray(saved(card("Large", "RGB"), kind))
    if kind == "BMP":
        struct.pack_into("<ii", data, 18, side, side)
    elif kind == "GIF":
        struct.pack_into("<HH", data, 6, 2 * side, 2 * side)
    elif kind == "WEBP":
        struct.pack_into("<HH", data, 26, side, side)
    else:
        struct.pack_into(">II", data, data.index(b"ispe") + 8, side, side)
    return bytes(data)


@pytest.mark.parametrize("kind", TYPES)
def test_too_many_pixels_are_refused_before_they_are_decoded(tmp_path, kind):
    with pytest.raises(Stopped) as raised:
        pages(tmp_path, claiming(kind, 16_000))
    assert raised.value.stop.reason is StopReason.TOO_LARGE


def inside_a_web_page(tmp_path, data):
    return read(tmp_path, b'<html><img src="data:image/png;base64,%s">' % base64.b64encode(data))


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
def test_a_picture_inside_another_file_is_read(tmp_path, kind):
    assert says(inside_a_web_page(tmp_path, saved(scan(dpi=150), kind)), PROSE)


def test_each_frame_of_an_animation_inside_another_file_is_read(tmp_path):
    record = inside_a_web_page(tmp_path, animated("GIF", [scan(dpi=150), scan(OTHER, dpi=150)]))
    assert says(record, [*PROSE, *OTHER])
