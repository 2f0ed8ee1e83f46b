"""Office files made for a test, and read back as the product reads them."""

import io
import struct
import zipfile
from dataclasses import dataclass

import pytest
from PIL import Image, ImageDraw, ImageFont

from unabridged.contract.page.ranges import PageSet
from unabridged.contract.receipt.stop import Stopped
from unabridged.contract.request import media
from unabridged.contract.request.profile import Reading
from unabridged.convert.engine import Engine

ENGINE = Engine()
SECTOR = 512
_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD
_SMALLEST_ORDINARY_STREAM = 4096


@dataclass
class Files:
    folder: object

    def open(self, data, suffix="", **reading):
        path = self.folder / "source"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return ENGINE.open(
            path, media.sniff(path.read_bytes()[: media.HEAD_BYTES], suffix, named=bool(suffix)), Reading(**reading)
        )

    def records(self, data, suffix="", **reading):
        document = self.open(data, suffix, **reading)
        try:
            document.survey(PageSet.span(1, document.shape.total))
            return [document.read(number) for number in range(1, document.shape.total + 1)]
        finally:
            document.close()

    def record(self, data, suffix="", **reading):
        (record,) = self.records(data, suffix, **reading)
        return record

    def stop(self, data, suffix="", **reading):
        with pytest.raises(Stopped) as stopped:
            self.records(data, suffix, **reading)
        return stopped.value.stop


def members(files, data, suffix="", **reading):
    document = files.open(data, suffix, **reading)
    try:
        return {each.name: b"".join(each.load()) for each in document.members()}
    finally:
        document.close()


def texts(record, kind=None):
    """The text of each block of one kind, or of each that is no margin and no picture."""
    return [b.text for b in record.blocks if (b.kind == kind if kind else b.kind not in ("margin", "figure"))]


def tables(record):
    found = []
    for block in (block for block in record.blocks if block.kind == "table"):
        width = max(cell.column for cell in block.cells) + 1
        rows = [[""] * width for _ in range(block.cells[-1].row + 1)]
        for cell in block.cells:
            rows[cell.row][cell.column] = cell.text
        found.append(rows)
    return found


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def edited(package, changes):
    """Each change is a part's new content, a function of its old content, or None to drop it."""
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, change in changes.items():
        parts[name] = change(parts[name]) if callable(change) else change
    return zipped({name: data for name, data in parts.items() if data is not None})


def relating(kind, target, key="added"):
    """A change to a relationships part that adds one entry."""
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    entry = f'<Relationship Id="{key}" Type="{schema}/{kind}" Target="{target}"/></Relationships>'
    return lambda old: old.replace(b"</Relationships>", entry.encode())


def scan(text):
    picture = Image.new("L", (1200, 240), 255)
    ImageDraw.Draw(picture).text((40, 90), text, font=ImageFont.load_default(48), fill=0)
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def _in_directory(path):
    return len(path), path.upper()


def compound(streams):
    """An OLE compound file. Streams are padded, so that it needs no table of short ones. A name may be a path."""
    paths = sorted(
        {name.rsplit("/", up)[0] for name in streams for up in range(name.count("/") + 1)}, key=_in_directory
    )
    sectors = max(2, -(-(len(paths) + 1) // 4))
    tables = 1 + sum(max(_SMALLEST_ORDINARY_STREAM, len(data)) // SECTOR + 1 for data in streams.values()) // 100
    fat, body, directory = [*[_FAT] * tables, *range(tables + 1, tables + sectors), _END], b"", b""

    def first_in(folder, after=-1):
        return next(
            (at + 1 for at, path in enumerate(paths) if at > after and path.rpartition("/")[0] == folder), _FREE
        )

    for index, path in enumerate(["", *paths], -1):
        folder, _, name = path.rpartition("/") if path else (None, "", "Root Entry")
        kind, start, size = 1 if path else 5, _END, 0
        if path in streams:
            kind, start, size = 2, len(fat), max(_SMALLEST_ORDINARY_STREAM, len(streams[path]))
            count = -(-size // SECTOR)
            fat += [*range(len(fat) + 1, len(fat) + count), _END]
            body += streams[path].ljust(count * SECTOR, b"\0")
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, first_in(folder, index), first_in(path))
        directory += struct.pack("<64sHBB3I36xIQ", *fields, start, size)
    directory += struct.pack("<68x3I48x", _FREE, _FREE, _FREE) * (4 * sectors - 1 - len(paths))
    fields = (0x3E, 3, 0xFFFE, 9, 6, 0, tables, tables, 0, _SMALLEST_ORDINARY_STREAM, _END, 0, _END, 0, *range(tables))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(f"<16x5H6x{9 + tables}I", *fields)
    return (
        header.ljust(SECTOR, b"\xff")
        + struct.pack(f"<{len(fat)}I", *fat).ljust(tables * SECTOR, b"\xff")
        + directory
        + body
    )
