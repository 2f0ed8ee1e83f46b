"""A picture file's frames as upright grey pixels."""

import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
import pi_heif
from PIL import AvifImagePlugin, ExifTags, Image
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from ....contract.limits import MAX_PAGES, MAX_PICTURE_PIXELS
from ....contract.receipt.stop import Stopped, StopReason
from ....contract.request import media
from ...interfaces import PagePicture
from ...ocr import preprocess
from . import containers, integrity
from .animation import FRAMES_UNREAD, Stills, stills_of

# The limit is checked here, for each frame, with a message.
Image.MAX_IMAGE_PIXELS = None
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
# libheif turns a picture as its container says, and the plugin then clears the Exif tag that says the same.
pi_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)

FORMATS = {
    media.PNG: "PNG",
    media.JPEG: "JPEG",
    media.TIFF: "TIFF",
    media.GIF: "GIF",
    media.BMP: "BMP",
    media.WEBP: "WEBP",
    media.AVIF: "AVIF",
    media.HEIF: "HEIF",
}
"""Pillow's name for each."""
ANIMATED = ("PNG", "GIF", "WEBP", "AVIF")
_MOST_ANIMATION_PIXELS, _LEAST_FRAME_PIXELS, _COMPARED_PIXELS = 500_000_000, 50_000, 4_000_000
"""How much of an animation is looked through, what the smallest frame counts for, and the size they are compared at."""

_USUAL_DPI = 300
_BAND_PIXELS = 4_000_000
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_UPRIGHT = {2: (0, True), 3: (2, False), 4: (2, True), 5: (3, True), 6: (3, False), 7: (1, True), 8: (1, False)}
"""By EXIF orientation: the quarter turns anticlockwise, and whether to mirror after them."""
_MOST_FRAMES = 2 * MAX_PAGES + 1
_MIN_DPI, _MAX_DPI, _COLOUR_PIXEL_BYTES = 50, 5000, 4
_SQUARE_SLACK_SHARE = 0.05
_TIFF_PIECES = ((273, 279), (324, 325))
"""The tags that give the offsets and lengths of a frame's strips, and of its tiles."""
_JPEG_TABLES = 347
_WITHOUT_ZERO_RUNS = ("group3", "group4", "tiff_ccitt", "tiff_lzw", "packbits")
_BACKDROP_RGB = (200, 200, 200)
_OUT_OF_MEMORY = ("Out of memory", "Memory allocation error")
"""How libavif and libheif say it."""


class CorruptPicture(Exception):
    pass


@contextmanager
def decoding() -> Iterator[None]:
    """Turns Pillow's many errors for bad data into `CorruptPicture`. An `OSError` with a number is the machine's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, RuntimeError, struct.error) as error:
        if getattr(error, "errno", None):
            raise
        if any(words in str(error) for words in _OUT_OF_MEMORY):
            raise MemoryError from None
        raise CorruptPicture from None


def too_many_pixels(number: int) -> Stopped:
    return Stopped(
        StopReason.TOO_LARGE,
        f"Page {number} holds a picture that is too large to decode: the limit is {MAX_PICTURE_PIXELS:,} pixels, and "
        "a quarter of that in colour, except in a JPEG. Save it at a lower resolution, or leave it out with --pages.",
    )


def opened(data: IO[bytes], formats: list[str]) -> Image.Image:
    """The file with no frame decoded. Call it while `decoding`."""
    if media.sniff(head := data.read(media.HEAD_BYTES)) == media.WEBP:
        _check_size(math.prod(containers.webp_size(head)) * _COLOUR_PIXEL_BYTES, 1)
    data.seek(0)
    return Image.open(data, formats=formats)


def _check_size(decoded_bytes: int, number: int) -> None:
    if decoded_bytes > MAX_PICTURE_PIXELS:
        raise too_many_pixels(number)


def pages_of(file: Image.Image) -> Stills:
    """The frames that are pages, and what is to be said of the others."""
    if file.format == "HEIF":
        film = containers.has_track(_bytes_of(file))
        return Stills(tuple(_stored_pages(file)), (FRAMES_UNREAD,) if film else ())
    if file.format not in ANIMATED or (count := getattr(file, "n_frames", 1)) == 1:
        return Stills(tuple(_stored_pages(file)))
    if integrity.is_corrupt(_bytes_of(file)):
        raise CorruptPicture
    return stills_of(_played(file, count), count)


def _played(file: Image.Image, count: int) -> Iterator[preprocess.Pixels]:
    """An animation's frames as a viewer shows them, up to the limit on its pixels."""
    spent = 0
    for index in range(count):
        file.seek(index)
        _check_size((pixels := file.width * file.height) * _COLOUR_PIXEL_BYTES, 1)
        if (spent := spent + max(pixels, _LEAST_FRAME_PIXELS)) > _MOST_ANIMATION_PIXELS:
            return
        file.load()
        yield _grey(file, math.ceil((pixels / _COMPARED_PIXELS) ** 0.5))


def _stored_pages(file: Image.Image) -> Iterator[int]:
    """A JPEG's further frames are previews or depth maps, and a TIFF may mark some so."""
    for index in range(1 if file.format == "MPO" else min(getattr(file, "n_frames", 1), _MOST_FRAMES)):
        if index and file.format == "TIFF":
            file.seek(index)
            if file.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                continue
        yield index


def resolution_of(file: Image.Image) -> tuple[float, ...]:
    """The frame's pixels to the inch, across and down."""
    given = file.info.get("dpi", (0, 0))
    return tuple(float(dpi) if dpi and _MIN_DPI <= dpi <= _MAX_DPI else _USUAL_DPI for dpi in given)


def grey_of(file: Image.Image, number: int, most: int) -> PagePicture:
    """The frame upright and with square pixels, shrunk to `most` of them if it has more."""
    width, height = file.size
    shrink = math.ceil((width * height / most) ** 0.5)
    file.draft("L", (-(-width // shrink), -(-height // shrink)))
    pixel_bytes = 1 if file.mode in "1LP" else _COLOUR_PIXEL_BYTES
    _check_size(max(width * height, file.width * file.height * pixel_bytes), number)
    across, down = resolution_of(file)
    drafted = width / file.width
    _load(file)
    step = math.ceil((file.width * file.height / most) ** 0.5)
    grey = _grey(file, step)
    if abs(across / down - 1) > _SQUARE_SLACK_SHARE:
        # A fax has twice as many pixels to the inch across as down.
        grey = np.asarray(Image.fromarray(grey).resize((grey.shape[1], max(1, round(len(grey) * across / down)))))
    turns, mirrored = _UPRIGHT.get(file.getexif().get(ExifTags.Base.Orientation, 1), (0, False))
    grey = np.rot90(grey, turns)[:, :: -1 if mirrored else 1].copy()
    points = 72 * step * drafted / across
    pixels = (height, width) if turns % 2 else (width, height)
    return PagePicture(grey, (grey.shape[1] * points, len(grey) * points), shrink > 1, pixels)


def _grey(file: Image.Image, step: int) -> preprocess.Pixels:
    """The decoded frame, `step` times smaller. It goes a band at a time, to spare a second copy in colour."""
    rows = step * max(1, _BAND_PIXELS // file.width // step)
    deep = np.asarray(file) if file.mode.startswith(("I", "F")) else np.zeros(1)
    low, high = float(deep.min()), float(deep.max())
    bands = (file.crop((0, top, file.width, min(top + rows, file.height))) for top in range(0, file.height, rows))
    return np.vstack([np.asarray(_flat(band, low, high).reduce(step)) for band in bands])


def _bytes_of(file: Image.Image) -> bytes:
    """The whole file, or nothing once Pillow has let go of it."""
    if not (isinstance(file, ImageFile) and file.fp):
        return b""
    at = file.fp.tell()
    file.fp.seek(0)
    data = file.fp.read()
    file.fp.seek(at)
    return data


def _load(file: Image.Image) -> None:
    """Decodes the frame. Raises `CorruptPicture` where the decoder would make pixels of damaged data."""
    if isinstance(file, TiffImageFile):
        if _has_wiped_piece(file) or b"Decode" in integrity.complaints_of(file.load):
            raise CorruptPicture
        return
    if integrity.is_corrupt(_bytes_of(file)):
        raise CorruptPicture
    file.load()


def _has_wiped_piece(file: TiffImageFile) -> bool:
    """Whether a strip or tile is lost or partly zeroed. Without compression, zeros are pixels like any others."""
    coding = file.info.get("compression", "raw")
    if file.fp is None or coding == "raw":
        return False
    if not any(offsets in file.tag_v2 and lengths in file.tag_v2 for offsets, lengths in _TIFF_PIECES):
        return True
    for offsets, lengths in _TIFF_PIECES:
        for offset, length in zip(file.tag_v2.get(offsets, ()), file.tag_v2.get(lengths, ()), strict=False):
            file.fp.seek(offset)
            if integrity.WIPED not in (piece := file.fp.read(min(length, MAX_PICTURE_PIXELS))):
                continue
            if "deflate" in coding and integrity.fails_to_inflate(piece):
                return True
            if coding in _WITHOUT_ZERO_RUNS and integrity.has_wiped_codes(piece):
                return True
            if coding == "jpeg" and integrity.is_corrupt(_with_tables(piece, file.tag_v2.get(_JPEG_TABLES))):
                return True
    return False


def _with_tables(jpeg: bytes, tables: bytes | None) -> bytes:
    """A TIFF keeps the tables that its JPEG strips share apart, between a start and an end marker of their own."""
    return tables[:-2] + jpeg[2:] if tables else jpeg


def _flat(band: Image.Image, low: float, high: float) -> Image.Image:
    """Eight bits of grey. `low` and `high` are the range of a picture that has more."""
    if band.mode.startswith(("I", "F")):
        floor = min(low, 0)
        return Image.fromarray(((np.asarray(band, np.float32) - floor) * (255 / (high - floor or 1))).astype(np.uint8))
    if band.has_transparency_data:
        # Light writing on a clear ground would vanish on white paper, and dark writing on black.
        return Image.alpha_composite(Image.new("RGBA", band.size, _BACKDROP_RGB), band.convert("RGBA")).convert("L")
    return band.getchannel("L") if band.mode == "LAB" else band.convert("L")
