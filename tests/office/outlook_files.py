"""Outlook's .msg, winmail.dat and .pst files, written byte by byte. Each takes properties by their ids."""

import zlib
from datetime import UTC, datetime
from struct import pack

from office_files import compound

NAMED = 0x8000
ADDRESS_BOOK = bytes.fromhex("0420060000000000c000000000000046")


class Ansi(bytes):
    """A string in a code page."""


def typed(value):
    """Its type and its bytes."""
    if isinstance(value, datetime):
        return 0x40, pack("<Q", int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7)
    if isinstance(value, int | float):
        return (0x03, pack("<I", value)) if isinstance(value, int) else (0x05, pack("<d", value))
    return (
        (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x1E if type(value) is Ansi else 0x102, value)
    )


def storage(values, path="", header=32):
    streams, entries = {}, b""
    for key, (kind, data) in ((key, typed(value)) for key, value in values.items()):
        if kind in (0x03, 0x05, 0x40):
            entries += pack("<HH4x8s", kind, key, data)
        else:
            streams[f"{path}__substg1.0_{key:04X}{kind:04X}"] = data
    return streams | {f"{path}__properties_version1.0": bytes(header) + entries}


def renumbered(values):
    """With the named properties numbered from 0x8000, and the entries that say so."""
    named = [key for key in values if key >= NAMED]
    entries = b"".join(pack("<IHH", key, 3 << 1, index) for index, key in enumerate(named))
    return {NAMED + named.index(key) if key in named else key: value for key, value in values.items()}, entries


def msg(values, *storages):
    values, entries = renumbered(values)
    names = {"00020102": ADDRESS_BOOK, "00030102": entries, "00040102": b""} if entries else {}
    streams = storage(values) | {f"__nameid_version1.0/__substg1.0_{key}": data for key, data in names.items()}
    return compound(streams | {name: data for each in storages for name, data in each.items()})


def winmail(values, attached):
    def attribute(level, name, data):
        return pack("<BII", level, name, len(data)) + data + pack("<H", sum(data) & 0xFFFF)

    def properties(own):
        written = ((key, *typed(value)) for key, value in own.items())
        entries = (pack("<HHII", kind, key, 1, len(data)) + data + bytes(-len(data) % 4) for key, kind, data in written)
        return pack("<I", len(own)) + b"".join(entries)

    parts = [attribute(1, 0x69007, pack("<II", 1252, 0)), attribute(1, 0x69003, properties(values))]
    for name, data in attached.items():
        parts += [attribute(2, 0x69002, bytes(14)), attribute(2, 0x69005, properties({0x3707: name, 0x3701: data}))]
    return b'x\x9f>"\x01\0' + b"".join(parts)


def _properties(values):
    """A block that holds one item's properties."""
    records, held = b"", []
    for key, (kind, data) in sorted((key, typed(value)) for key, value in values.items()):
        held += [data] * (kind != 0x03)
        records += pack("<HH4s", key, kind, data if kind == 0x03 else pack("<I", (2 + len(held)) << 5))
    return _heap(0xBC, pack("<4BI", 0xB5, 2, 6, 0, 2 << 5), records, *held)


def _listing(nodes):
    """A block that holds a table, whose one column names the nodes in a folder."""
    columns = pack("<2B4H3I2HH2B", 0x7C, 1, 4, 4, 4, 5, 2 << 5, 4 << 5, 0, 3, 0x67F2, 0, 4, 0)
    index = b"".join(pack("<2I", node, at) for at, node in enumerate(nodes))
    rows = b"".join(pack("<IB", node, 0x80) for node in nodes)
    return _heap(0x7C, columns, pack("<4BI", 0xB5, 4, 4, 0, 3 << 5), index, rows)


def _heap(kind, *parts):
    ends = [12 + sum(map(len, parts[:count])) for count in range(len(parts) + 1)]
    body = pack("<HBBII", ends[-1] + ends[-1] % 2, 0xEC, kind, 1 << 5, 0) + b"".join(parts) + bytes(ends[-1] % 2)
    return body + pack(f"<{2 + len(ends)}H", len(parts), 0, *ends)


def _sum(data):
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


def _page(kind, entries, number):
    body = b"".join(entries).ljust(488, b"\0") + pack("<4B4x", len(entries), 488 // len(entries[0]), len(entries[0]), 0)
    return body + pack("<BBHIQ", kind, kind, 0, _sum(body), number)


def pst(folder, items):
    """One folder with a few items, of which only the first may have named properties."""
    first, entries = renumbered(items[0])
    nodes = {
        0x21: (0, {0x3001: "Store"}),
        0x61: (0, {0x0002: ADDRESS_BOOK, 0x0003: entries or bytes(8), 0x0004: bytes(4)}),
    }
    nodes |= {0x122: (0x122, {0x3001: "Root"}), 0x8022: (0x122, {0x3001: folder})}
    nodes |= {
        0x200024 + 0x20 * at: (0x8022, {0x1A: "IPM.Note"} | values) for at, values in enumerate([first, *items[1:]])
    }
    nodes |= {0x12D: (0, [0x8022]), 0x802E: (0, [node for node in nodes if node & 0x1F == 4])}
    blocks, of_nodes, of_blocks = b"", [], []
    for number, (node, (parent, values)) in enumerate(sorted(nodes.items()), 1):
        data = _properties(values) if isinstance(values, dict) else _listing(values)
        of_nodes.append(pack("<3QI4x", node, 4 * number, 0, parent))
        of_blocks.append(pack("<2Q2H4x", 4 * number, 2048 + len(blocks), len(data), 2))
        blocks += data + bytes(-(len(data) + 16) % 64) + pack("<2HIQ", len(data), 0, _sum(data), 4 * number)
    root = pack("<4x4Q4QB3x", 2048 + len(blocks), 0, 0, 0, 400, 1024, 404, 1536, 2)
    rest = (pack("<2sHH2B", b"SM", 23, 19, 1, 1).ljust(172, b"\0") + root).ljust(504, b"\0") + b"\x80\0"
    rest = rest.ljust(516, b"\0")
    header = b"!BDN" + pack("<I", _sum(rest[:471])) + rest + pack("<I", _sum(rest))
    return header.ljust(1024, b"\0") + _page(0x81, of_nodes, 400) + _page(0x80, of_blocks, 404) + blocks
