"""A picture file's pages as a PDF. What a PDF can hold as it is stays so, and only a lossy format loses more."""

import io
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import pymupdf
from PIL import ExifTags, Image, ImageOps
from PIL.TiffImagePlugin import ROWSPERSTRIP, STRIPBYTECOUNTS, STRIPOFFSETS, TiffImageFile

from .frames import CorruptPicture, decoding, opened, pages_of, resolution_of

_UPRIGHT = {
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}
"""By EXIF orientation, the matrix that sets a picture upright in the unit square."""
_SPACES = {"1": "/DeviceGray", "L": "/DeviceGray", "RGB": "/DeviceRGB"}
_LOSSY = ("JPEG", "MPO", "HEIF", "AVIF")
_JPEG_QUALITY = 85
_PNG_HEADER = slice(24, 29)
_TRUECOLOUR, _INDEXED = 2, 3

_Encoded = tuple[str, bytes]
"""The entries of a picture's dictionary that describe its data, and the data."""


def as_pdf(source: Path, kind: str, numbers: Sequence[int]) -> tuple[pymupdf.Document, dict[int, tuple[int, int]]]:
    """With each page's size in pixels. A frame that is corrupt becomes an empty page."""
    pdf, sizes = pymupdf.open(), dict[int, tuple[int, int]]()
    with source.open("rb") as data, decoding(), opened(data, [kind]) as file:
        frames = pages_of(file).frames
        for index, number in enumerate(numbers):
            try:
                with decoding():
                    if kind == "TIFF" and frames[number - 1] != file.tell():
                        # Pillow would give a frame without a resolution that of the frame before.
                        file.info.clear()
                    file.seek(frames[number - 1])
                    sizes[number] = _add_page(pdf, file, source)
            except CorruptPicture:
                if len(pdf) == index:
                    pdf.new_page()
    return pdf, sizes


def _add_page(pdf: pymupdf.Document, file: Image.Image, source: Path) -> tuple[int, int]:
    (across, down), turn, picture = map(round, resolution_of(file)), (1, 0, 0, 1, 0, 0), file
    orientation = file.getexif().get(ExifTags.Base.Orientation, 1)
    if file.format in ("JPEG", "MPO") and file.mode in _SPACES:
        turn, (entries, data) = _UPRIGHT.get(orientation, turn), _jpeg(source.read_bytes(), file.mode)
    else:
        picture = _plain(ImageOps.exif_transpose(file))
        entries, data = min(_encodings(file, picture, source), key=lambda each: len(each[1]))
    width, height = picture.size if turn[0] else picture.size[::-1]
    across, down = (down, across) if _UPRIGHT.get(orientation, turn)[1] else (across, down)
    page = pdf.new_page(width=72 * width / across, height=72 * height / down)
    image, drawing = pdf.get_new_xref(), pdf.get_new_xref()
    if (profile := file.info.get("icc_profile")) and file.mode == picture.mode == "RGB":
        pdf.update_object(space := pdf.get_new_xref(), "<</N 3>>")
        pdf.update_stream(space, profile)
        entries = entries.replace(_SPACES["RGB"], f"[/ICCBased {space} 0 R]")
    pdf.update_object(image, "<<>>")
    pdf.update_stream(image, data, compress=False)
    size = f"/Width {picture.width}/Height {picture.height}/Length {len(data)}"
    pdf.update_object(image, f"<</Type/XObject/Subtype/Image{size}{entries}>>")
    pdf.update_object(drawing, "<<>>")
    fitted = " ".join(f"{each:.3f}" for each in pymupdf.Matrix(turn) * pymupdf.Matrix(*page.rect.br))
    pdf.update_stream(drawing, f"q {fitted} cm/Page Do Q".encode())
    pdf.xref_set_key(page.xref, "Resources", f"<</XObject<</Page {image} 0 R>>>>")
    pdf.xref_set_key(page.xref, "Contents", f"{drawing} 0 R")
    return width, height


def _plain(picture: Image.Image) -> Image.Image:
    """On white, in a mode that a PDF has."""
    if picture.mode.startswith("I"):
        return picture.convert("I").point(lambda value: value / 256).convert("L")
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        red, green, blue, _ = picture.split()
        picture = red if red == green == blue else picture
    return picture if picture.mode in (*_SPACES, "P") else picture.convert("RGB")


def _encodings(file: Image.Image, picture: Image.Image, source: Path) -> Iterator[_Encoded]:
    is_lossy_webp = file.format == "WEBP" and b"VP8L" not in source.read_bytes()
    if picture.mode in ("L", "RGB") and (
        file.format in _LOSSY or file.info.get("compression") == "jpeg" or is_lossy_webp
    ):
        yield _jpeg(_saved(picture, "JPEG", quality=_JPEG_QUALITY, optimize=True), picture.mode)
        return
    is_still = file.format == "PNG" and not (getattr(file, "is_animated", False) or file.has_transparency_data)
    if is_still and picture.mode == file.mode and file.getexif().get(ExifTags.Base.Orientation, 1) == 1:
        own = source.read_bytes()
        yield from [] if own[_PNG_HEADER][-1] else [_png(own)]
    yield _png(_saved(picture, "PNG"))
    if picture.mode == "1":
        fax = _saved(picture, "TIFF", compression="group4", tiffinfo={ROWSPERSTRIP: picture.height})
        with TiffImageFile(io.BytesIO(fax)) as saved:
            (start,), (length,) = saved.tag_v2[STRIPOFFSETS], saved.tag_v2[STRIPBYTECOUNTS]
        how = f"/DecodeParms<</K -1/BlackIs1 true/Columns {picture.width}/Rows {picture.height}>>"
        yield f"/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/CCITTFaxDecode{how}", fax[start : start + length]


def _saved(picture: Image.Image, kind: str, **how: object) -> bytes:
    picture.save(data := io.BytesIO(), kind, **how)
    return data.getvalue()


def _jpeg(data: bytes, mode: str) -> _Encoded:
    return f"/ColorSpace{_SPACES[mode]}/BitsPerComponent 8/Filter/DCTDecode", data


def _png(data: bytes) -> _Encoded:
    """Of one that is not interlaced, and has no transparency."""
    chunks, at = dict[bytes, bytearray](), 8
    while at + 8 <= len(data) and b"IEND" not in chunks:
        length, name = struct.unpack_from(">I4s", data, at)
        chunks.setdefault(name, bytearray()).extend(data[at + 8 : at + 8 + length])
        at += length + 12
    width, _, depth, colour = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    space = _SPACES["RGB" if colour == _TRUECOLOUR else "L"]
    if colour == _INDEXED:
        space = f"[/Indexed/DeviceRGB {len(chunks[b'PLTE']) // 3 - 1}<{chunks[b'PLTE'].hex()}>]"
    rows = f"/Predictor 15/Colors {3 if colour == _TRUECOLOUR else 1}/BitsPerComponent {depth}/Columns {width}"
    entries = f"/ColorSpace{space}/BitsPerComponent {depth}/Filter/FlateDecode/DecodeParms<<{rows}>>"
    return entries, bytes(chunks[b"IDAT"])
