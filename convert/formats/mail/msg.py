"""Outlook's file of one item (.msg)."""

import io
import logging
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any

from extract_msg import MSGFile
from extract_msg.enums import ErrorBehavior, PropertiesType
from extract_msg.properties import FixedLengthProp, PropertiesStore

from ..legacy.compound import Compound
from ..office import stops
from . import outlook
from .outlook import OutlookItem

MEDIA_TYPE = "application/vnd.ms-outlook"
PROPERTIES = "__properties_version1.0"

_STREAM = "__substg1.0_"
_HELD = f"{_STREAM}{outlook.DATA:04X}000D/"

# Its warnings quote the message.
logging.getLogger("extract_msg").propagate = False


def message_of(file: Compound, encoding: str | None) -> EmailMessage:
    with stops.by_a_library():
        stored = MSGFile(io.BytesIO(file.whole()), delayAttachments=True, errorBehavior=ErrorBehavior.SUPPRESS_ALL)
        with stored:
            item = _MsgFile(file, dict(_named(stored))).item("", PropertiesType.MESSAGE)
    if item.first(outlook.CLASS, outlook.SUBJECT, outlook.BODY) is None:
        raise stops.Unreadable
    return outlook.message_of(item, encoding)


def _named(stored: MSGFile) -> Iterator[tuple[int, int]]:
    """The id that this file gives each named property, with its number."""
    if stored.exists("__nameid_version1.0"):
        each: Any
        for each in stored.named.values():
            if number := int(getattr(each, "propertyID", "0"), 16):
                yield int(each.propertyStreamID, 16), number


class _MsgFile:
    """The streams come through `Compound`, which knows a damaged one."""

    def __init__(self, file: Compound, named: dict[int, int]) -> None:
        self._file, self._named = file, named

    def item(self, path: str, kind: PropertiesType) -> OutlookItem:
        file = self._file
        if path.count("/") > 2 * outlook.MOST_DEPTH + 2:
            raise stops.too_large(f"nests its messages deeper than the limit of {outlook.MOST_DEPTH}")
        fixed = PropertiesStore(file.stream(path + PROPERTIES), kind)
        values = {name: each.value for name, each in fixed.items() if isinstance(each, FixedLengthProp)}
        for name in (name.removeprefix(_STREAM) for name in file.streams(path) if name.startswith(_STREAM)):
            data = file.stream(path + _STREAM + name)
            values[name] = data.decode("utf-16-le", "replace") if name.endswith("001F") else data
        by_id: dict[int, object] = {self._number(int(name[:4], 16)): value for name, value in values.items()}
        inner, embedded = file.storages(path), None
        if path + _HELD + PROPERTIES in file:
            embedded = self.item(path + _HELD, PropertiesType.MESSAGE_EMBED)
        elif _HELD[:-1] in inner:
            contents = f"{path}{_HELD}CONTENTS"
            by_id[outlook.DATA] = file.stream(contents) if contents in file else file.as_file(path + _HELD)
        return OutlookItem(
            by_id,
            [self.item(f"{path}{name}/", PropertiesType.RECIPIENT) for name in inner if name.startswith("__recip_")],
            [self.item(f"{path}{name}/", PropertiesType.ATTACHMENT) for name in inner if name.startswith("__attach_")],
            embedded=embedded,
        )

    def _number(self, id_: int) -> int:
        return id_ if id_ < outlook.FIRST_NAMED else self._named.get(id_, 0)
