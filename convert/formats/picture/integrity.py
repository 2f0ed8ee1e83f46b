"""Damage in compressed pictures, of which their decoders make pixels without raising anything."""

import os
import re
import struct
import tempfile
import zlib
from collections.abc import Callable

import cv2
import numpy as np

from . import containers

WIPED = bytes(64)
"""What a failed copy or a bad disk leaves. Sound data may have it too, so it only says where to look closer."""

_SECTOR = bytes(512)
_WIPED_CODES = bytes(128)
"""Longer than the padding that a fax machine puts after a line."""
_TWO_LINE_ENDS = "000000000001" * 2
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_JPEG_SEQUENTIAL, _JPEG_TABLES = (b"\xff\xc0", b"\xff\xc1"), b"\xff\xc4"
_LUMINANCE_DETAIL, _END_OF_BLOCK = 0x10, 0
_JPEG_SPARE_BYTES = re.compile(rb"(\d+) extraneous bytes")
_MAX_SPARE_BYTES = 8
"""Some scanners leave a few spare bytes in front of a marker."""
_COMPLAINT_BYTES = 10_000
_PIECE_BYTES = 1 << 14


def is_corrupt(picture: bytes) -> bool:
    """Whether a picture file has lost some of its pixels. False for a TIFF, and for what is no picture."""
    if picture.startswith(b"\x89PNG"):
        return _fails_png_checksum(picture)
    if picture.startswith(b"GIF8"):
        return containers.is_broken_gif(picture)
    if picture.startswith((b"BM", b"RIFF")):
        return containers.has_wiped_sectors(picture)
    if picture[4:8] == b"ftyp":
        return containers.is_broken_heif(picture)
    return picture.startswith(b"\xff\xd8") and _is_wiped_jpeg(picture)


def has_wiped_codes(data: bytes) -> bool:
    """For fax, LZW and run-length data, in which no encoder writes a long run of zeros, but as padding after a fax."""
    codes = data.rstrip(b"\0")
    if _WIPED_CODES in codes or not data.endswith(_WIPED_CODES):
        return _WIPED_CODES in codes
    bits = [f"{byte:08b}" for byte in codes[-4:]]
    either_order = ("".join(bits), "".join(each[::-1] for each in bits))
    return not any(each.rstrip("0").endswith(_TWO_LINE_ENDS) for each in either_order)


def fails_to_inflate(data: bytes) -> bool:
    """Whether zlib data breaks off or fails its checksum. Some programs write none."""
    inflater, checksum = zlib.decompressobj(-zlib.MAX_WBITS), zlib.adler32(b"")
    for start in range(2, len(data), _PIECE_BYTES):
        try:
            checksum = zlib.adler32(inflater.decompress(data[start : start + _PIECE_BYTES]), checksum)
        except zlib.error:
            break
        if inflater.eof:
            stated = (inflater.unused_data + data[start + _PIECE_BYTES : start + _PIECE_BYTES + 4])[:4]
            return len(stated) == 4 and int.from_bytes(stated) != checksum
    return True


def complaints_of(decode: Callable[[], object]) -> bytes:
    """What a call writes to standard error, the only place where libtiff and libjpeg tell of corrupt data."""
    with tempfile.TemporaryFile() as complaints:
        usual = os.dup(2)
        try:
            os.dup2(complaints.fileno(), 2)
            decode()
        finally:
            os.dup2(usual, 2)
            os.close(usual)
        complaints.seek(0)
        return complaints.read(_COMPLAINT_BYTES)


def _fails_png_checksum(png: bytes) -> bool:
    """Only the chunks of pixels count: editors leave wrong checksums on the others."""
    start, view = 8, memoryview(png)
    while start + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, start)
        end = start + 8 + length
        if kind == b"IEND":
            break
        if not kind.isalpha() or (
            kind in (b"IDAT", b"fdAT") and zlib.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4])
        ):
            return True
        start = end + 4
    return False


def _is_wiped_jpeg(jpeg: bytes) -> bool:
    """Zeros are a Huffman table's shortest code, over and over. Only if that says "blank" can they be sound."""
    if WIPED not in jpeg:
        return False
    scan, shortest, sequential = 2, 0, False
    while jpeg[scan : scan + 1] == b"\xff" and (marker := jpeg[scan : scan + 2]) != _JPEG_SCAN:
        start, scan = scan, scan + (1 if marker == b"\xff\xff" else 2 + int.from_bytes(jpeg[scan + 2 : scan + 4]))
        sequential |= marker in _JPEG_SEQUENTIAL
        if marker == _JPEG_TABLES:
            shortest = _shortest_codes(jpeg[start + 4 : scan]).get(_LUMINANCE_DETAIL, shortest)
    if (end := jpeg.find(_JPEG_END, scan)) < 0 and jpeg.rstrip(b"\r\n").endswith(WIPED):
        return True
    if jpeg.find(WIPED, scan, end) < 0:
        return False
    if sequential and shortest != _END_OF_BLOCK and WIPED in jpeg[scan:end].rstrip(b"\0"):
        return True
    if not sequential and _has_wiped_detail(jpeg, scan, end):
        return True
    # Zeros in place of other codes give too many blocks, or too few. Zeros before the end marker may be padding.
    coded = np.frombuffer(jpeg, np.uint8)
    try:
        said = complaints_of(lambda: cv2.imdecode(coded, cv2.IMREAD_REDUCED_GRAYSCALE_8))
    except cv2.error:
        return False
    if spare := _JPEG_SPARE_BYTES.search(said):
        padding = end - len(jpeg[:end].rstrip(b"\0"))
        return int(spare[1]) > padding + _MAX_SPARE_BYTES
    return b"Corrupt JPEG" in said


def _has_wiped_detail(jpeg: bytes, start: int, end: int) -> bool:
    """A progressive JPEG counts its blank blocks in the scans of detail, so those never have a sector of zeros."""
    for scan in jpeg[start:end].rstrip(b"\0").split(_JPEG_SCAN)[1:]:
        head = int.from_bytes(scan[:2])
        if _SECTOR in scan and any(scan[head - 3 : head - 2]):
            return True
    return False


def _shortest_codes(tables: bytes) -> dict[int, int]:
    """By each Huffman table's class and number, the symbol that its shortest code stands for."""
    found, start = {}, 0
    while start + 17 < len(tables):
        found[tables[start]] = tables[start + 17]
        start += 17 + sum(tables[start + 1 : start + 17])
    return found
