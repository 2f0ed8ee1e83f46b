"""Outlook's winmail.dat, which packs a message's rich body and its attachments."""

import logging
from collections.abc import Iterable, Iterator
from email.message import EmailMessage
from typing import Any

from tnefparse import TNEF, TNEFObject
from tnefparse.mapi import decode_mapi

from ....contract.request import media
from ..markup.code_pages import codec_of_page
from ..office import stops
from . import outlook
from .outlook import OutlookItem

_ATTRIBUTES = {
    TNEF.ATTSUBJECT: outlook.SUBJECT,
    TNEF.ATTMESSAGECLASS: outlook.CLASS,
    TNEF.ATTBODY: outlook.BODY,
    TNEF.ATTATTACHDATA: outlook.DATA,
    TNEF.ATTATTACHTITLE: outlook.SHORT_FILE_NAME,
}
_LEVELS = (b"\x01", b"\x02")
_HEADER_BYTES, _LEAST_ATTRIBUTE_BYTES, _INTERFACE_BYTES = 6, 11, 16
_BINARY = (0x000D, 0x0102)
_OF_AN_OBJECT = bytes.fromhex("00000000c000000000000046")
"""How the id of an interface ends, which stands before an attached message or storage."""

logging.getLogger("tnefparse").propagate = False


def message_of(data: bytes, encoding: str | None) -> EmailMessage:
    with stops.by_a_library():
        item = _item(data)
    return outlook.message_of(item, encoding)


def _attributes(data: bytes) -> Iterator[TNEFObject]:
    """The library's own loop takes a cut one for a short one, and copies the rest of the file for each."""
    start = _HEADER_BYTES
    while data[start : start + 1] in _LEVELS:
        end = start + _LEAST_ATTRIBUTE_BYTES + int.from_bytes(data[start + 5 : start + 9], "little")
        if end > len(data):
            raise stops.malformed()
        found = TNEFObject(data[start : (start := end)], do_checksum=True)
        # Old versions of Outlook get the sum of a message's class wrong.
        if not found.good_checksum and found.name not in (TNEF.ATTMESSAGECLASS, TNEF.ATTORIGNINALMESSAGECLASS):
            raise stops.malformed()
        yield found
    if data[start:].strip(b"\0\r\n")[_LEAST_ATTRIBUTE_BYTES:]:
        raise stops.malformed()


def _item(data: bytes) -> OutlookItem:
    values: dict[int, object] = {}
    attachments: list[dict[int, object]] = []
    for each in _attributes(data):
        attachments += [{}] * (each.name == TNEF.ATTATTACHRENDDATA)
        own = attachments[-1] if each.level == TNEF.LVL_ATTACHMENT else values
        if each.name == TNEF.ATTOEMCODEPAGE:
            own[outlook.CODE_PAGE] = int.from_bytes(each.data[:4], "little")
        elif each.name in (TNEF.ATTMAPIPROPS, TNEF.ATTATTACHMENT):
            codec = codec_of_page(OutlookItem(values).number(outlook.CODE_PAGE))
            own |= _values(decode_mapi(each.data, codec or "ascii"))
        elif each.name in _ATTRIBUTES:
            own.setdefault(_ATTRIBUTES[each.name], each.data)
    return OutlookItem(values, attachments=[*map(_attachment, attachments)])


def _attachment(values: dict[int, object]) -> OutlookItem:
    data = OutlookItem(values).data(outlook.DATA)
    if data.startswith(_OF_AN_OBJECT, 4):
        values[outlook.DATA] = data = data[_INTERFACE_BYTES:]
        return OutlookItem(values, embedded=_item(data) if media.sniff(data[:4]) == media.TNEF else None)
    return OutlookItem(values)


def _values(properties: Iterable[Any]) -> dict[int, object]:
    """The library's own reading of bytes drops the zeros at their end, which a zip needs."""
    return {
        each.guid_prop or each.name: b"".join(each.raw_data) if each.attr_type in _BINARY else each.data
        for each in properties
    }
