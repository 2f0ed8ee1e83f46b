"""An embedded object. The picture of its face is what its page shows, and a document inside it is a member."""

import io
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from struct import error, unpack_from
from typing import NamedTuple

from ....contract.page.blocks import Block
from ...interfaces import Enclosure
from ..legacy.compound import SIGNATURE, Compound
from .content import Content, Noted
from .stops import Unreadable

_WRAPPED, _EQUATION = "\x01Ole10Native", "Equation Native"
_OWN_STREAMS = {"WordDocument": ".doc", "PowerPoint Document": ".ppt", "Workbook": ".xls", "Book": ".xls"}
_HOLDING_STREAMS = ("Package", "package_stream", "CONTENTS")
_GRAPH = b"\x09\x08\x10\0\x80\x06"
"""Microsoft Graph keeps its chart in a stream that has the name of Excel's."""
_PACKAGE_FOLDERS = {b"word/": ".docx", b"xl/": ".xlsx", b"ppt/": ".pptx"}


class _Held(NamedTuple):
    name: str
    """Its file's name, or only a suffix."""
    data: bytes


def shown(data: bytes, content: Content, *, has_face: bool) -> list[Block]:
    """A mark, unless it is read in one of the two ways. An equation's face is only its characters, in no order."""
    if _held(data):
        content.seen[Noted.ATTACHED] += 1
        return []
    return [content.unread(Noted.OBJECT)] if not has_face or _EQUATION.encode("utf-16-le") in data else []


def members(objects: Iterable[tuple[str, Callable[[], bytes]]]) -> list[Enclosure]:
    """By each object's name and bytes. They are loaded twice, so that only one is held at a time."""
    found = []
    for name, load in objects:
        with suppress(Unreadable):
            if held := _held(load()):
                own = posixpath.splitext(name)[0] + held.name if held.name.startswith(".") else held.name or name
                found.append(Enclosure(own, partial(_contents, load)))
    return found


def _contents(load: Callable[[], bytes]) -> Iterator[bytes]:
    yield from (_held(load()) or ())[1:]


def _held(data: bytes) -> _Held | None:
    if not data.startswith(SIGNATURE):
        return _Held("", data) if data.startswith((b"PK", b"%PDF")) else None
    with suppress(Unreadable, error, ValueError):
        file = Compound(io.BytesIO(data))
        for stream in (file.stream(name) for name in _HOLDING_STREAMS if name in file):
            if stream.startswith(b"%PDF"):
                return _Held(".pdf", stream)
            if stream.startswith(b"PK"):
                return _Held(next((end for part, end in _PACKAGE_FOLDERS.items() if part in stream), ".zip"), stream)
        for name in filter(file.__contains__, _OWN_STREAMS):
            return None if file.stream(name).startswith(_GRAPH) else _Held(_OWN_STREAMS[name], data)
        if _WRAPPED in file and (stream := file.stream(_WRAPPED))[4:6] == b"\x02\0":
            return _unwrapped(stream)
    return None


def _unwrapped(stream: bytes) -> _Held:
    """A file that was dropped on the page: its label and two of its paths, and then its bytes."""
    label, _, rest = stream[6:].split(b"\0", 2)
    start = 8 + unpack_from("<I", rest, 4)[0]
    name = label.decode("cp1252", "replace").rpartition("\\")[2]
    return _Held(name, rest[start + 4 : start + 4 + unpack_from("<I", rest, start)[0]])
