"""An Outlook item, from a .msg file, a winmail.dat or a PST, as the MIME message that says the same."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

import compressed_rtf

from ..markup import decoding
from ..markup.code_pages import codec_of_language, codec_of_page
from ..office import stops
from .encapsulated import html_in
from .message import UNREAD_HEADER
from .parsing import POLICY

MOST_DEPTH = 16

# The ids of [MS-OXPROPS]. Those from 0x8000 on are the numbers of named properties.
CLASS, SUBJECT, SENT, BODY, RTF, HTML, DATA, _FILE_NAME = 0x001A, 0x0037, 0x0039, 0x1000, 0x1009, 0x1013, 0x3701, 0x3707
CODE_PAGE, FIRST_NAMED = 0x3FFD, 0x8000
_DELIVERED, _SENDER, _SENDER_ADDRESS = 0x0E06, (0x0C1A, 0x0042), (0x5D01, 0x0C1F, 0x0065)
_NAME, _ADDRESS, _RECIPIENT_TYPE = 0x3001, (0x39FE, 0x3003), 0x0C15
_HTML_CODE_PAGE, _LOCALE, SHORT_FILE_NAME, _CONTENT_ID, _LINK = 0x3FDE, 0x3FF1, 0x3704, 0x3712, (0x370D, 0x3708)
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_LISTED_RECIPIENTS = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}
_MEETING = {"Start": (0x820D, 0x0060), "End": (0x820E, 0x0061), "Location": (0x8208,), "Recurrence": (0x8232,)}
_CONTACT = {
    "Name": (_NAME,),
    "Nickname": (0x3A4F,),
    "Job title": (0x3A17,),
    "Profession": (0x3A46,),
    "Company": (0x3A16,),
    "Department": (0x3A18,),
    "Office": (0x3A19,),
    "Manager": (0x3A4E,),
    "Assistant": (0x3A30,),
    "Partner": (0x3A48,),
    "Email": (0x8084, 0x8083),
    "Second email": (0x8094, 0x8093),
    "Third email": (0x80A4, 0x80A3),
    "Messaging address": (0x8062,),
    "Web page": (0x802B, 0x3A51, 0x3A50),
    "Business phone": (0x3A08,),
    "Second business phone": (0x3A1B,),
    "Company phone": (0x3A57,),
    "Assistant's phone": (0x3A2E,),
    "Home phone": (0x3A09,),
    "Second home phone": (0x3A2F,),
    "Mobile phone": (0x3A1C,),
    "Other phone": (0x3A1F, 0x3A1A, 0x3A1E),
    "Pager": (0x3A21,),
    "Business fax": (0x3A24,),
    "Home fax": (0x3A25,),
    "Other fax": (0x3A23,),
    "Business address": (0x801B, 0x3A15),
    "Home address": (0x801A,),
    "Other address": (0x801C,),
    "Birthday": (0x80DE, 0x3A42),
    "Anniversary": (0x80DF, 0x3A41),
}
_TASK = {"Start": (0x8104,), "Due": (0x8105,), "Status": (0x8101,), "Done": (0x8102,), "Completed": (0x810F,)}
_DETAILS: dict[tuple[str, ...], Mapping[str, tuple[int, ...]]] = {
    ("ipm.appointment", "ipm.schedule", "ipm.microsoft schedule"): _MEETING,
    ("ipm.contact",): _CONTACT,
    ("ipm.task",): _TASK | {"Owner": (0x811F,)},
    ("ipm.note", "ipm.post", "ipm.stickynote", "ipm.document", "ipm.microsoft mail", "report."): {},
}
"""What each class of item shows beside its subject and its body."""
_STATUSES: dict[float, str] = {0: "not started", 1: "in progress", 2: "complete", 3: "waiting", 4: "deferred"}
_NEVER_YEAR = 4500


@dataclass
class OutlookItem:
    """A message, a recipient or an attachment. A string that is not in Unicode is still bytes."""

    values: Mapping[int, object]
    recipients: Iterable["OutlookItem"] = ()
    attachments: Iterable["OutlookItem"] = ()
    embedded: "OutlookItem | None" = field(default=None, kw_only=True)

    def first(self, *ids: int) -> object:
        return next((value for each in ids if (value := self.values.get(each)) not in (None, "", b"")), None)

    def number(self, *ids: int) -> int:
        return value if isinstance(value := self.first(*ids), int) else 0

    def data(self, id_: int) -> bytes:
        return value if isinstance(value := self.first(id_), bytes) else b""


def message_of(item: OutlookItem, asked: str | None, depth: int = 0, outer: str | None = None) -> EmailMessage:
    if depth > MOST_DEPTH:
        raise stops.too_large(f"nests its messages deeper than the limit of {MOST_DEPTH}")
    declared = codec_of_page(item.number(CODE_PAGE) & 0xFFFF) or codec_of_language(item.number(_LOCALE)) or outer
    usual = asked or ("cp1252" if item.number(_LOCALE) else codec_of_page(item.number(_HTML_CODE_PAGE)) or "cp1252")
    text, message = _Strings(declared or usual, asked), EmailMessage(POLICY)
    kind = text.line(item, CLASS).lower() or "ipm.note"
    for name, value in _headers(item, text):
        message.set_raw(name, value.encode().decode("ascii", "surrogateescape"))
    details = next((own for classes, own in _DETAILS.items() if kind.startswith(classes)), None)
    if details is None and kind != "ipm":
        message[UNREAD_HEADER] = "yes"
    message.make_mixed()
    message.set_boundary(f"=_{depth}")
    lines = (
        f"{label}: {value}" for label, ids in (details or {}).items() if (value := _detail(label, item, ids, text))
    )
    _add(message, "\n".join(lines).encode(), "text/plain", params={"charset": "utf-8"})
    _add_body(message, item, text)
    for each in item.attachments:
        name = text.line(each, _FILE_NAME, SHORT_FILE_NAME, _NAME) or "attachment"
        cid = text.line(each, _CONTENT_ID).strip("<>")
        if each.embedded:
            data, name = (
                message_of(each.embedded, asked, depth + 1, declared).as_bytes(),
                f"{name.removesuffix('.eml')}.eml",
            )
        elif not (data := each.data(DATA)) and (link := text.line(each, *_LINK)):
            _add(message, f"Linked file: {link}".encode(), "text/plain", params={"charset": "utf-8"})
            continue
        # The whole of a signed message is in its attachment.
        name = "signed.eml" if "smime" in kind else name
        _add(
            message,
            data,
            "application/octet-stream",
            filename=name,
            cid=(cid and f"<{cid}>") or None,
        )
    return message


@dataclass
class _Strings:
    declared: str
    asked: str | None

    def of(self, item: OutlookItem, *ids: int) -> str:
        value = item.first(*ids)
        if isinstance(value, bytes):
            return decoding.decode(value.rstrip(b"\0"), self.asked, self.declared)
        if isinstance(value, str) and "\0" * 32 in value.rstrip("\0"):
            raise stops.malformed()
        return value.rstrip("\0") if isinstance(value, str) else ""

    def line(self, item: OutlookItem, *ids: int) -> str:
        return " ".join(self.of(item, *ids).split())


def _headers(item: OutlookItem, text: _Strings) -> Iterator[tuple[str, str]]:
    subject = text.of(item, SUBJECT)
    # A PST starts it with the length of its prefix.
    yield "Subject", " ".join(subject[2 * subject.startswith("\x01") :].split())
    yield "From", _address(text.line(item, *_SENDER), text.line(item, *_SENDER_ADDRESS))
    recipients = [*item.recipients]
    for each in recipients:
        header = _RECIPIENTS.get(each.number(_RECIPIENT_TYPE) & 3, "To")
        yield header, _address(text.line(each, _NAME), text.line(each, *_ADDRESS))
    yield from ((header, text.line(item, id_)) for header, id_ in _LISTED_RECIPIENTS.items() if not recipients)
    if isinstance(sent := item.first(SENT, _DELIVERED), datetime):
        yield "Date", format_datetime(_in_utc(sent))


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _detail(label: str, item: OutlookItem, ids: tuple[int, ...], text: _Strings) -> str:
    value = item.first(*ids)
    if isinstance(value, datetime):
        moment = f"{_in_utc(value):%Y-%m-%d %H:%M} UTC"
        return (
            ""
            if value.year >= _NEVER_YEAR
            else moment
            if 0x820D in ids or 0x820E in ids
            else moment.removesuffix(" 00:00 UTC")
        )
    if isinstance(value, int | float):
        return _STATUSES.get(value, "") if label == "Status" else f"{value:.0%}"
    return ", ".join(filter(None, map(str.strip, text.of(item, *ids).splitlines())))


def _address(name: str, address: str) -> str:
    """Inside Exchange an address is a directory's path, which tells a reader nothing."""
    return f"{name} <{address}>" if name and "@" in address and address != name else name or address


def _add_body(message: EmailMessage, item: OutlookItem, text: _Strings) -> None:
    utf8, rich = {"charset": "utf-8"}, b""
    if packed := item.first(HTML) is None and item.data(RTF):
        with stops.by_a_library():
            rich = compressed_rtf.decompress(packed)
    if page := item.data(HTML):
        charset = codec_of_page(item.number(_HTML_CODE_PAGE))
        _add(message, page, "text/html", params={"charset": charset} if charset else {})
    elif page := text.of(item, HTML) or html_in(rich):
        _add(message, page.encode(errors="replace"), "text/html", params=utf8)
    elif rich and not (b"\\fromtext" in rich[:1024] and item.first(BODY)):
        _add(message, rich, "text/rtf")
    else:
        _add(message, text.of(item, BODY).encode(errors="replace"), "text/plain", params=utf8)


def _add(message: EmailMessage, data: bytes, kind: str, **how: Any) -> None:
    part = EmailMessage(POLICY)
    part.set_content(data, *kind.split("/"), **how)
    message.attach(part)
