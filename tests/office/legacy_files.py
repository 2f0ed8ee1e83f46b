"""Word 97, PowerPoint 97 and RTF files, written byte by byte."""

from struct import pack, pack_into

from office_files import SECTOR, compound

TEXT_START = 4 * SECTOR


def doc(body, *, margins="", comments="", boxes="", marked=None, version=0xC1, flags=0):
    """`marked` is a part of the body and the property that it has."""
    text, stream = body + margins + comments + boxes, bytearray(TEXT_START)
    pack_into("<6H", stream, 0, 0xA5EC, version, 0, 0x409, 0, flags)
    pack_into("<8I", stream, 0x4C, len(body), 0, len(margins), 0, len(comments), 0, len(boxes), 0)
    table = pack("<BI2IHIH", 2, 16, 0, len(text), 0, TEXT_START, 0)
    pack_into("<2I", stream, 0x1A2, 0, len(table))
    if marked:
        start = TEXT_START + 2 * body.index(marked[0])
        end = start + 2 * len(marked[0])
        pack_into("<2I", stream, 0xFA, len(table), 12)
        table += pack("<3I", start, end, 3)
        pack_into("<2IB", stream, 3 * SECTOR, start, end, 100)
        pack_into(f"{1 + len(marked[1])}p", stream, 3 * SECTOR + 200, marked[1])
        stream[4 * SECTOR - 1] = 1
    return compound({"WordDocument": bytes(stream) + text.encode("utf-16-le"), "0Table": table})


def atom(kind, body, head=0):
    return pack("<HHI", head, kind, len(body)) + body


def container(kind, *records):
    return atom(kind, b"".join(records), 0xF)


def ppt(*slides):
    """Each slide is its records."""
    data, offsets = b"", []
    listing = [atom(0x03F3, pack("<5I", index + 2, 0, 0, 256 + index, 0)) for index in range(len(slides))]
    for record in (container(0x03E8, container(0x0FF0, *listing)), *(container(0x03EE, *each) for each in slides)):
        offsets.append(len(data))
        data += record
    directory = atom(0x1772, pack(f"<{len(offsets) + 1}I", len(offsets) << 20 | 1, *offsets))
    edit = atom(0x0FF5, pack("<7I", 0, 0, 0, len(data), 1, 0, 0))
    user = atom(0x0FF6, pack("<3I", 20, 0xE391C05F, len(data + directory)))
    return compound({"PowerPoint Document": data + directory + edit, "Current User": user})


def shape(text, *records, title=False):
    return container(
        0xF004, *records, atom(0x0F9F, pack("<I", 0 if title else 4)), atom(0x0FA0, text.encode("utf-16-le"))
    )


def rtf(body):
    return rb"{\rtf1\ansi{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}}" + body + b"}"
