"""Outlook's store of folders (.pst, .ost), whose members are its items, each as a mail."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from struct import iter_unpack
from typing import IO, Any

import pypff  # pyright: ignore[reportMissingImports]

from ....contract import limits
from ...interfaces import Enclosure
from ..office import stops
from . import outlook
from .outlook import OutlookItem

_NAME_ENTRIES, _METHOD, _EMBEDDED, _MOST_FOLDERS_DEEP = 0x0003, 0x3705, 5, 64
_READERS = {0x02: "integer", 0x03: "integer", 0x05: "floating_point", 0x40: "datetime"}
_UNICODE = 0x1F
_DAMAGE: dict[type[Exception], Any] = {MemoryError: stops.malformed}
"""The library says so of an item that it cannot make sense of."""


def messages(file: IO[bytes], encoding: str | None) -> list[Enclosure]:
    with stops.by_a_library(_DAMAGE):
        (store := pypff.file()).open_file_object(file)
        entries = _values(store.name_to_id_map, {}).get(_NAME_ENTRIES) if store.name_to_id_map else None
        rows = iter_unpack("<IHH", entries) if isinstance(entries, bytes) else ()
        named = {outlook.FIRST_NAMED + index: number for number, kind, index in rows if not kind & 1}
        found = islice(_in_folder(store.root_folder, ""), limits.MAX_MEMBERS + 1)
        return [Enclosure(name, partial(_message, store, folder, at, named, encoding)) for name, folder, at in found]


def _in_folder(folder: Any, path: str) -> Iterator[tuple[str, Any, int]]:
    if path.count("/") > _MOST_FOLDERS_DEEP:
        raise stops.too_large(f"nests its folders deeper than the limit of {_MOST_FOLDERS_DEEP}")
    yield from ((f"{path}{at + 1:06}.eml", folder, at) for at in range(folder.number_of_sub_messages))
    for each in folder.sub_folders:
        yield from _in_folder(each, f"{path}{(each.name or 'folder').replace('/', '_')}/")


def _message(store: Any, folder: Any, at: int, named: dict[int, int], encoding: str | None) -> Iterator[bytes]:
    """It is given the store to keep that open."""
    with stops.by_a_library(_DAMAGE):
        item = _item(folder.get_sub_message(at), named)
    yield outlook.message_of(item, encoding).as_bytes()


def _item(message: Any, named: dict[int, int]) -> OutlookItem:
    rows = message.recipients.record_sets if message.recipients else ()
    attachments = [_attachment(each, named) for each in message.attachments]
    return OutlookItem(_values(message, named), [OutlookItem(_of_record(row, named)) for row in rows], attachments)


def _attachment(stored: Any, named: dict[int, int]) -> OutlookItem:
    values = _values(stored, named)
    if values.get(_METHOD) == _EMBEDDED:
        return OutlookItem(values, embedded=_item(stored.get_sub_item(0), named))
    return OutlookItem(values | {outlook.DATA: stored.read_buffer(stored.size)} if outlook.DATA in values else values)


def _values(item: Any, named: dict[int, int]) -> dict[int, object]:
    return _of_record(item.get_record_set(0), named)


def _of_record(record: Any, named: dict[int, int]) -> dict[int, object]:
    values: dict[int, object] = {}
    for entry in record.entries:
        if (data := entry.data) is not None and entry.value_type in _READERS:
            data = getattr(entry, f"data_as_{_READERS[entry.value_type]}")
        elif data is not None and entry.value_type == _UNICODE:
            data = data.decode("utf-16-le", "replace")
        id_ = entry.entry_type
        values[id_ if id_ < outlook.FIRST_NAMED else named.get(id_, 0)] = data
    return values
