"""Outlook's winmail.dat, which packs a message's rich body and its attachments."""

import logging
from collections.abc import Iterable
from email.message import EmailMessage
from typing import Any

from tnefparse import TNEF
from tnefparse.mapi import decode_mapi

from ....contract.request import media
from ..office import stops
from . import outlook
from .outlook import Item

_ATTRIBUTES = {TNEF.ATTSUBJECT: outlook.SUBJECT, TNEF.ATTMESSAGECLASS: outlook.CLASS, TNEF.ATTDATESENT: outlook.SENT}
_OF_AN_ATTACHMENT = {TNEF.ATTATTACHDATA: outlook.DATA, TNEF.ATTATTACHTITLE: outlook.SHORT_FILE_NAME}
_HEADER_BYTES, _LEAST_ATTRIBUTE_BYTES, _INTERFACE_BYTES = 6, 11, 16
_BINARY = (0x000D, 0x0102)
_OF_AN_OBJECT = bytes.fromhex("00000000c000000000000046")
"""How the id of an interface ends, which stands before an attached message or storage."""

logging.getLogger(TNEF.__module__.partition(".")[0]).disabled = True


def message_of(data: bytes, encoding: str | None) -> EmailMessage:
    # The library takes a cut attribute for a short one.
    end = _HEADER_BYTES
    while end + _LEAST_ATTRIBUTE_BYTES <= len(data):
        end += _LEAST_ATTRIBUTE_BYTES + int.from_bytes(data[end + 5 : end + 9], "little")
    if end > len(data) or data[end : end + 1] in (b"\x01", b"\x02"):
        raise stops.malformed()
    with stops.by_a_library():
        item = _item(TNEF(data, do_checksum=False))
    return outlook.message_of(item, encoding)


def _item(packed: Any) -> Item:
    values = {_ATTRIBUTES[each.name]: each.data for each in packed.msgprops if each.name in _ATTRIBUTES}
    values |= {outlook.BODY: packed.body}
    if (page := (packed.codepage or "").removeprefix("cp")).isdecimal():
        values[outlook.CODE_PAGE] = int(page)
    attachments: list[dict[int, object]] = []
    for each in packed.objects:
        attachments += [{}] * (each.name == TNEF.ATTATTACHRENDDATA)
        if each.name in (TNEF.ATTMAPIPROPS, TNEF.ATTATTACHMENT):
            own = values if each.name == TNEF.ATTMAPIPROPS else attachments[-1]
            own |= _values(decode_mapi(each.data, packed.codepage))
        elif each.name in _OF_AN_ATTACHMENT:
            attachments[-1].setdefault(_OF_AN_ATTACHMENT[each.name], each.data)
    rows = (row for each in packed.msgprops if each.name == TNEF.ATTRECIPTABLE for row in each.data)
    return Item(values, [Item(_values(row)) for row in rows], [*map(_attachment, attachments)])


def _attachment(values: dict[int, object]) -> Item:
    data = Item(values).data(outlook.DATA)
    if data.startswith(_OF_AN_OBJECT, 4):
        values[outlook.DATA] = data = data[_INTERFACE_BYTES:]
        return Item(
            values, embedded=_item(TNEF(data, do_checksum=False)) if media.sniff(data[:4]) == media.TNEF else None
        )
    return Item(values)


def _values(properties: Iterable[Any]) -> dict[int, object]:
    """The library's own reading of bytes drops the zeros at their end, which a zip needs."""
    return {
        each.guid_prop or each.name: b"".join(each.raw_data) if each.attr_type in _BINARY else each.data
        for each in properties
    }
