"""A picture file's frames as upright grey pixels."""

import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from ....contract.limits import MAX_PAGES, MAX_PICTURE_PIXELS
from ....contract.receipt.stop import Stopped, StopReason
from ...readers.ocr import preprocess
from . import integrity

# The limit is checked here, for each frame, with a message.
Image.MAX_IMAGE_PIXELS = None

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


class CorruptPicture(Exception):
    pass


@contextmanager
def decoding() -> Iterator[None]:
    """Turns Pillow's many errors for bad data into `CorruptPicture`. An `OSError` with a number is the machine's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, struct.error) as error:
        if getattr(error, "errno", None):
            raise
        raise CorruptPicture from None


def too_many_pixels(number: int) -> Stopped:
    return Stopped(
        StopReason.TOO_LARGE,
        f"Page {number} holds a picture that is too large to decode: the limit is {MAX_PICTURE_PIXELS:,} pixels, and "
        "a quarter of that for a colour PNG or TIFF. Save it at a lower resolution, or leave it out with --pages.",
    )


def pages_of(file: Image.Image) -> Iterator[int]:
    """The frames that are pages. A JPEG's further ones are previews or depth maps, and a TIFF may mark some so."""
    for index in range(1 if file.format == "MPO" else min(getattr(file, "n_frames", 1), _MOST_FRAMES)):
        if index and file.format == "TIFF":
            file.seek(index)
            if file.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                continue
        yield index


def grey_of(file: Image.Image, number: int, most: int) -> tuple[preprocess.Pixels, tuple[float, float], bool]:
    """The frame upright and with square pixels, its size in points, and whether it was shrunk to `most` pixels."""
    width, height = file.size
    shrink = math.ceil((width * height / most) ** 0.5)
    file.draft("L", (-(-width // shrink), -(-height // shrink)))
    pixel_bytes = 1 if file.mode in "1LP" else _COLOUR_PIXEL_BYTES
    if max(width * height, file.width * file.height * pixel_bytes) > MAX_PICTURE_PIXELS:
        raise too_many_pixels(number)
    across, down = (
        float(dpi) if dpi and _MIN_DPI <= dpi <= _MAX_DPI else _USUAL_DPI for dpi in file.info.get("dpi", (0, 0))
    )
    drafted = width / file.width
    _load(file)
    step = math.ceil((file.width * file.height / most) ** 0.5)
    rows = step * max(1, _BAND_PIXELS // file.width // step)
    deep = np.asarray(file) if file.mode.startswith(("I", "F")) else np.zeros(1)
    low, high = float(deep.min()), float(deep.max())
    bands = (file.crop((0, top, file.width, min(top + rows, file.height))) for top in range(0, file.height, rows))
    grey = np.vstack([np.asarray(_flat(band, low, high).reduce(step)) for band in bands])
    if abs(across / down - 1) > _SQUARE_SLACK_SHARE:
        # A fax has twice as many pixels to the inch across as down.
        grey = np.asarray(Image.fromarray(grey).resize((grey.shape[1], max(1, round(len(grey) * across / down)))))
    turns, mirrored = _UPRIGHT.get(file.getexif().get(ExifTags.Base.Orientation, 1), (0, False))
    grey = np.rot90(grey, turns)[:, :: -1 if mirrored else 1].copy()
    points = 72 * step * drafted / across
    return grey, (grey.shape[1] * points, len(grey) * points), shrink > 1


def _load(file: Image.Image) -> None:
    """Decodes the frame. Raises `CorruptPicture` where the decoder would make pixels of damaged data."""
    if isinstance(file, TiffImageFile):
        if _has_wiped_piece(file) or b"Decode" in integrity.complaints_of(file.load):
            raise CorruptPicture
        return
    if isinstance(file, ImageFile) and file.fp:
        file.fp.seek(0)
        if integrity.is_corrupt(file.fp.read()):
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
